//! A chapter's `scenes.md` and `beats.md`: written in one form, and read back from any.

use crate::book::{Book, layout};
use crate::error::Result;
use crate::prompt::reply::inert_line;
use crate::text;

/// What `scenes.md` says of one scene.
pub struct SceneCard<'s> {
    /// Opens with "Scene N", by which the scene is found again.
    pub heading: String,
    pub pov: &'s str,
    pub location: &'s str,
    pub characters: String,
    pub goal: &'s str,
    pub conflict: &'s str,
    pub outcome: &'s str,
}

impl SceneCard<'_> {
    pub fn fields(&self) -> [(&'static str, &str); 6] {
        [
            ("POV", self.pov),
            ("Location", self.location),
            ("Characters", &self.characters),
            ("Goal", self.goal),
            ("Conflict", self.conflict),
            ("Outcome", self.outcome),
        ]
    }
}

/// One line of a scene's card, or of an outline entry.
pub fn field(label: &str, text: &str) -> String {
    format!("- **{label}:** {}", inert_line(text))
}

pub fn scenes_page(chapter: u32, cards: &[SceneCard]) -> String {
    let mut page = format!("# Chapter {chapter}: scenes\n");
    for card in cards {
        page += &format!("\n## {}\n\n", card.heading);
        page.extend(card.fields().map(|(label, text)| field(label, text) + "\n"));
    }
    page
}

/// Takes each scene's heading with its beats.
pub fn beats_page<'b>(
    chapter: u32,
    scenes: impl Iterator<Item = (String, &'b Vec<String>)>,
) -> String {
    let mut page = format!("# Chapter {chapter}: beats\n");
    for (heading, beats) in scenes {
        page += &format!("\n## {heading}\n\n");
        for (number, beat) in (1..).zip(beats) {
            page += &format!("{number}. {}\n", inert_line(beat));
        }
    }
    page
}

/// One scene's part of a plan file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub text: String,
    pub words: Option<usize>,
}

impl Part {
    /// The text without the length that the scene planner wrote in its heading.
    pub fn without_count(&self) -> String {
        match self.words {
            Some(words) => (self.text).replacen(&format!(" (about {words} words)"), "", 1),
            None => self.text.clone(),
        }
    }
}

/// Splits a plan at each line that opens "Scene N". A plan with none is a single scene.
fn parts(plan: &str) -> Vec<Part> {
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
