//! A chapter's `scenes.md` and `beats.md`: planned in one call, and read back however they were written.

use schemars::JsonSchema;
use serde::Deserialize;

use super::length;
use crate::config::Role;
use crate::error::Result;
use crate::plan::{self, Header, Progress, Refusal, Step};
use crate::project::{Book, layout};
use crate::roles::reply::{self, inert_line};
use crate::roles::{Keep, Problems, Prompt, context};
use crate::text;

const MOST_SCENES: usize = 12;
const MOST_BEATS: usize = 12;
const FEWEST_BEATS: usize = 4;

/// One scene's part of a plan file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub text: String,
    pub words: Option<usize>,
}

/// Splits a plan at each line that opens "Scene N". A plan with none is a single scene.
pub fn parts(plan: &str) -> Vec<Part> {
    let mut texts: Vec<String> = Vec::new();
    for line in plan.lines() {
        let bare = line
            .trim_start_matches(|c: char| !c.is_alphabetic())
            .to_lowercase();
        let number = bare
            .strip_prefix("scene ")
            .and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
        if number.and_then(|digits| digits.parse().ok()) == Some(texts.len() + 1) {
            texts.push(String::new());
        }
        if let Some(text) = texts.last_mut() {
            text.extend([line, "\n"]);
        }
    }
    if texts.is_empty() {
        texts.push(plan.to_owned());
    }
    let stated = |text: &str| {
        let mut counts = text.split(" words").filter_map(|before| {
            let digits = before
                .rsplit(|c: char| !c.is_ascii_digit() && c != ',')
                .next()?;
            digits
                .replace(',', "")
                .parse::<u32>()
                .ok()
                .filter(|words| *words > 0)
        });
        counts.next().map(|words| words as usize)
    };
    texts
        .into_iter()
        .map(|text| Part {
            words: stated(&text),
            text,
        })
        .collect()
}

pub fn read(book: &Book, chapter: u32, file: &str) -> Result<Vec<Part>> {
    let plan = book
        .text(&layout::chapter_file(chapter, file))?
        .unwrap_or_default();
    Ok(parts(&text::without_notes(&plan)))
}

pub fn progress(book: &Book, chapter: u32) -> Result<Progress> {
    let has = |file| book.has_text(&layout::chapter_file(chapter, file));
    let drafted = book.draft(chapter)?.has_prose();
    Ok(if drafted && book.meta(chapter)?.imported {
        Progress::Settled
    } else if !has(layout::SCENES)? {
        Progress::step(PlanScenes {
            chapter,
            drafted,
            words: length::aim(book, chapter)?,
        })
    } else if !has(layout::BEATS)? {
        let scenes = read(book, chapter, layout::SCENES)?.len();
        Progress::step(PlanBeats {
            chapter,
            drafted,
            scenes,
        })
    } else {
        Progress::Settled
    })
}

#[derive(Deserialize, JsonSchema)]
struct Scenes {
    #[schemars(length(min = 1, max = MOST_SCENES))]
    scenes: Vec<Scene>,
}

#[derive(Deserialize, JsonSchema)]
struct Scene {
    title: String,
    pov: String,
    location: String,
    characters: Vec<String>,
    /// What the viewpoint character wants here and now.
    goal: String,
    conflict: String,
    /// What is different afterwards.
    outcome: String,
    #[schemars(range(min = 1, max = 100_000))]
    words: usize,
    #[schemars(length(min = FEWEST_BEATS, max = MOST_BEATS))]
    beats: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Beats {
    #[schemars(length(min = 1))]
    scenes: Vec<SceneBeats>,
}

#[derive(Deserialize, JsonSchema)]
struct SceneBeats {
    #[schemars(length(min = FEWEST_BEATS, max = MOST_BEATS))]
    beats: Vec<String>,
}

struct PlanScenes {
    chapter: u32,
    drafted: bool,
    words: usize,
}

impl PlanScenes {
    /// Three to seven scenes suit a chapter of ordinary size; a short one has room for fewer.
    fn range(&self) -> (usize, usize) {
        let fewest = (self.words / 700)
            .clamp(1, 3)
            .max(self.words / 2_500)
            .min(MOST_SCENES);
        (fewest, (self.words / 350).clamp(2, 7).max(fewest))
    }
}

impl Step for PlanScenes {
    fn header(&self) -> Header {
        let summary = format!("Plan the scenes and beats of chapter {}", self.chapter);
        Header::new("scenes", Role::Architect, summary)
            .chapter(self.chapter)
            .target_words(self.words)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let (fewest, most) = self.range();
        let prompt = planning_prompt(book, "scenes", self.chapter, self.drafted)?;
        Ok((prompt
            .var("fewest", fewest)
            .var("most", most)
            .var("words", self.words))
        .var("chapters", book.state().chapters.len())
        .json::<Scenes>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Scenes { scenes } = reply::json(raw)?;
        if !(1..=MOST_SCENES).contains(&scenes.len()) {
            let (fewest, most) = self.range();
            return Err(Refusal::because(format!("Give {fewest} to {most} scenes.")));
        }
        let total: usize = scenes.iter().map(|scene| scene.words).sum();
        let mut page = format!("# Chapter {}: scenes\n", self.chapter);
        for (number, scene) in (1..).zip(&scenes) {
            let words = (scene.words * self.words / total).max(1);
            page += &format!(
                "\n## Scene {number} (about {words} words): {}\n\n",
                inert_line(&scene.title)
            );
            for (label, value) in [
                ("POV", &scene.pov),
                ("Location", &scene.location),
                ("Characters", &scene.characters.join(", ")),
                ("Goal", &scene.goal),
                ("Conflict", &scene.conflict),
                ("Outcome", &scene.outcome),
            ] {
                if value.trim().is_empty() {
                    return Err(Refusal::because(format!(
                        "Scene {number} leaves {label} empty."
                    )));
                }
                page += &format!("- **{label}:** {}\n", inert_line(value));
            }
        }
        book.write(&layout::chapter_file(self.chapter, layout::SCENES), page)?;
        if !self.drafted {
            book.state_mut().set_cursor(self.chapter, 0, 0);
        }
        write_beats(
            book,
            self.chapter,
            scenes.into_iter().map(|scene| scene.beats),
        )
    }
}

/// For a scene plan that was written by hand.
struct PlanBeats {
    chapter: u32,
    drafted: bool,
    scenes: usize,
}

impl Step for PlanBeats {
    fn header(&self) -> Header {
        let summary = format!("Break the scenes of chapter {} into beats", self.chapter);
        Header::new("beats", Role::Architect, summary).chapter(self.chapter)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let scenes = book.text(&layout::chapter_file(self.chapter, layout::SCENES))?;
        Ok(planning_prompt(book, "beats", self.chapter, self.drafted)?
            .essential(
                "Scene plan",
                text::without_notes(&scenes.unwrap_or_default()),
            )
            .var("scenes", self.scenes)
            .json::<Beats>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Beats { scenes } = reply::json(raw)?;
        if scenes.len() != self.scenes {
            return Err(Refusal::because(format!(
                "Give beats for exactly {} scenes.",
                self.scenes
            )));
        }
        write_beats(
            book,
            self.chapter,
            scenes.into_iter().map(|scene| scene.beats),
        )
    }
}

fn planning_prompt(
    book: &Book,
    template: &'static str,
    chapter: u32,
    drafted: bool,
) -> Result<Prompt> {
    let prompt = Prompt::new(template).frozen(plan::frozen(book)?);
    let draft = book.draft(chapter)?;
    let written = if drafted {
        text::without_notes(&draft.source)
    } else {
        "".into()
    };
    Ok(context::for_chapter(book, chapter, prompt)?
        .important("The chapter", written, Keep::Start)
        .var("chapter", chapter)
        .var("drafted", drafted))
}

fn write_beats(
    book: &mut Book,
    chapter: u32,
    scenes: impl Iterator<Item = Vec<String>>,
) -> Result<(), Refusal> {
    let mut problems = Problems::default();
    let mut page = format!("# Chapter {chapter}: beats\n");
    for (number, mut beats) in (1..).zip(scenes) {
        beats.retain(|beat| !beat.trim().is_empty());
        if !(FEWEST_BEATS..=MOST_BEATS).contains(&beats.len()) {
            let count = beats.len();
            problems.push(format!(
                "Scene {number} has {count} beats; give {FEWEST_BEATS} to {MOST_BEATS}."
            ));
        }
        page += &format!("\n## Scene {number}\n\n");
        page.extend(
            (1..)
                .zip(&beats)
                .map(|(n, beat)| format!("{n}. {}\n", inert_line(beat))),
        );
    }
    problems.check()?;
    Ok(book.write(&layout::chapter_file(chapter, layout::BEATS), page)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_is_read_however_its_scenes_are_marked() {
        let plan = "# Scenes\n\n## Scene 1: Slip (~1,200 words)\nSets up scene 3.\nScene 9 echoes it.\n\n\
                    - **Scene 2** — hard words at the dock, 300 words\n3. scene 3\n";
        let words: Vec<_> = parts(plan).into_iter().map(|part| part.words).collect();
        assert_eq!(words, [Some(1_200), Some(300), None]);
        assert_eq!(parts("She goes to the slip.").len(), 1);
    }
}
