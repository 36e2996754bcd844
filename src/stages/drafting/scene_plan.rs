//! Plans a chapter's scenes and their beats, in one call.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{length, outlined_plan};
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::reply::{self, inert_line};
use crate::prompt::{Keep, Problems, Prompt};
use crate::stages::context;
use crate::stages::context::plan_files::{self, Part, SceneCard};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text;

const MOST_SCENES: usize = 12;
const MOST_BEATS: usize = 12;
const FEWEST_BEATS: usize = 4;

pub fn progress(book: &Book, chapter: u32) -> Result<Progress> {
    let has = |file| book.has_text(&layout::chapter_file(chapter, file));
    let drafted = book.draft(chapter)?.has_prose();
    Ok(if drafted && book.meta(chapter)?.imported {
        Progress::Settled
    } else if !has(layout::SCENES)? {
        let beats = plan_files::read(book, chapter, layout::BEATS)?;
        let has_beats = beats.iter().any(|part| text::has_words(&part.text));
        let copied = match drafted || has_beats {
            true => Progress::Settled,
            false => outlined_plan::progress(book, chapter)?,
        };
        copied.then(|| {
            Ok(Progress::step(PlanScenes {
                chapter,
                drafted,
                words: length::aim(book, chapter)?,
                long_scenes: book.config().effort.writes_from_whole_text(),
                authors_beats: has_beats.then_some(beats),
            }))
        })?
    } else if !has(layout::BEATS)? {
        let scenes = plan_files::read(book, chapter, layout::SCENES)?.len();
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

impl Scene {
    fn card(&self, number: usize, words: usize) -> SceneCard<'_> {
        let title = inert_line(&self.title);
        SceneCard {
            heading: format!("Scene {number} (about {words} words): {title}"),
            pov: &self.pov,
            location: &self.location,
            characters: self.characters.join(", "),
            goal: &self.goal,
            conflict: &self.conflict,
            outcome: &self.outcome,
        }
    }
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
    /// Beats that are already there. The scenes are planned around them, and they are kept.
    authors_beats: Option<Vec<Part>>,
    /// Fewer scenes are asked for, each with more room.
    long_scenes: bool,
}

impl PlanScenes {
    /// The number of scenes that the author's beats are divided into, if they are.
    fn authors_count(&self) -> Option<usize> {
        let parts = self.authors_beats.as_ref()?.len();
        (parts > 1).then_some(parts.min(MOST_SCENES))
    }

    /// Three to seven scenes suit a chapter of ordinary size; a short one has room for fewer.
    fn range(&self) -> (usize, usize) {
        if let Some(count) = self.authors_count() {
            return (count, count);
        }
        let (longest, shortest) = if self.long_scenes {
            (1_200, 550)
        } else {
            (700, 350)
        };
        let fewest = (self.words / longest)
            .clamp(1, 3)
            .max(self.words / 2_500)
            .min(MOST_SCENES);
        (fewest, (self.words / shortest).clamp(2, 7).max(fewest))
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
        let mut prompt = planning_prompt(book, "scenes", self.chapter, self.drafted)?;
        if let Some(beats) = &self.authors_beats {
            let beats = String::from_iter(beats.iter().map(|part| part.text.as_str()));
            prompt = prompt.essential("The author's beats, which the scenes must follow", beats);
        }
        Ok(prompt
            .var("fewest", fewest)
            .var("most", most)
            .var("words", self.words)
            .var("chapters", book.state().chapters.len())
            .json::<Scenes>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Scenes { scenes } = reply::bounded_json(raw)?;
        if let Some(count) = self.authors_count().filter(|count| *count != scenes.len()) {
            let problem = format!("Give exactly {count} scenes, to match the author's beats.");
            return Err(Refusal::because(problem));
        }
        if !(1..=MOST_SCENES).contains(&scenes.len()) {
            let (fewest, most) = self.range();
            return Err(Refusal::because(format!("Give {fewest} to {most} scenes.")));
        }
        let total: usize = scenes.iter().map(|scene| scene.words).sum();
        let mut cards = Vec::new();
        for (number, scene) in (1..).zip(&scenes) {
            let card = scene.card(number, (scene.words * self.words / total).max(1));
            let is_empty = |(_, text): &(_, &str)| text.trim().is_empty();
            if let Some((label, _)) = card.fields().into_iter().find(is_empty) {
                return Err(Refusal::because(format!(
                    "Scene {number} leaves {label} empty."
                )));
            }
            cards.push(card);
        }
        let page = plan_files::scenes_page(self.chapter, &cards);
        book.write(&layout::chapter_file(self.chapter, layout::SCENES), page)?;
        if !self.drafted {
            book.state_mut().set_cursor(self.chapter, 0, 0);
        }
        if self.authors_beats.is_some() {
            return Ok(());
        }
        let beats = scenes.into_iter().map(|scene| scene.beats);
        write_beats(book, self.chapter, beats)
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
        let Beats { scenes } = reply::bounded_json(raw)?;
        if scenes.len() != self.scenes {
            return Err(Refusal::because(format!(
                "Give beats for exactly {} scenes.",
                self.scenes
            )));
        }
        let beats = scenes.into_iter().map(|scene| scene.beats);
        write_beats(book, self.chapter, beats)
    }
}

fn planning_prompt(
    book: &Book,
    template: &'static str,
    chapter: u32,
    drafted: bool,
) -> Result<Prompt> {
    let prompt = Prompt::new(template).frozen(context::frozen(book)?);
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
    let (mut scenes, mut problems) = (Vec::from_iter(scenes), Problems::default());
    for (number, beats) in (1..).zip(&mut scenes) {
        beats.retain(|beat| !beat.trim().is_empty());
        if !(FEWEST_BEATS..=MOST_BEATS).contains(&beats.len()) {
            let count = beats.len();
            problems.push(format!(
                "Scene {number} has {count} beats; give {FEWEST_BEATS} to {MOST_BEATS}."
            ));
        }
    }
    problems.check()?;
    let headings = (1..).map(|number| format!("Scene {number}"));
    let page = plan_files::beats_page(chapter, headings.zip(&scenes));
    Ok(book.write(&layout::chapter_file(chapter, layout::BEATS), page)?)
}
