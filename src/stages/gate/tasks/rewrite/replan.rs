//! The architect's part of a rewrite: a new outline entry, scenes and beats.

use schemars::JsonSchema;
use serde::Deserialize;

use super::RewriteInputs;
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::{Prompt, reply};
use crate::stages::context::plan_files::{self, SceneCard};
use crate::stages::gate::History;
use crate::stages::gate::history::ChapterPlan;
use crate::stages::gate::tasks::plan;
use crate::task::{Header, Refusal, Step};

pub(super) struct Replan(pub RewriteInputs);

#[derive(Deserialize, JsonSchema)]
struct NewPlan {
    /// What the chapter exists to do for the book.
    premise: String,
    /// Between whom, and over what.
    conflict: String,
    /// What has changed by its end.
    outcome: String,
    #[schemars(length(min = 1))]
    scenes: Vec<Scene>,
}

// Unlike a scene of the first plan, it states no length and is held to fewer rules.
#[derive(Deserialize, JsonSchema)]
struct Scene {
    title: String,
    pov: String,
    location: String,
    characters: String,
    goal: String,
    conflict: String,
    outcome: String,
    /// What happens, in order.
    #[schemars(length(min = 1))]
    beats: Vec<String>,
}

impl Step for Replan {
    fn header(&self) -> Header {
        let summary = format!("Plan chapter {} again", self.0.chapter);
        self.0.header("replan", Role::Architect, summary)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let prompt = self.0.prompt(book, "replan")?;
        Ok(prompt.json::<NewPlan>().reply_words(700))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let (chapter, words, rewrite) = (self.0.chapter, self.0.words, &self.0.rewrite);
        let new: NewPlan = reply::bounded_json(reply)?;
        let parts = [&new.premise, &new.conflict, &new.outcome];
        if new.scenes.is_empty() || parts.iter().any(|text| text.trim().is_empty()) {
            return Err(Refusal::because(
                "Give a premise, a conflict, an outcome and at least one scene.",
            ));
        }
        let former = plan::read(book, chapter)?;
        let revised = new.rendered(chapter, words, former.entry.as_deref());
        plan::write(book, chapter, &revised)?;
        Ok(History::amend(book, chapter, |history| {
            history.rewrite.insert(rewrite.clone()).replanned = true;
            if let Some(revision) = history.last_revision().filter(|_| !rewrite.requested) {
                revision.former_plan = Some(former);
            }
        })?)
    }
}

impl NewPlan {
    /// A chapter that had no outline entry gets none: its new scenes say all that is known.
    fn rendered(&self, chapter: u32, words: usize, entry: Option<&str>) -> ChapterPlan {
        let revised = |entry: &str| {
            let entry = with_field(entry, "Premise", &self.premise);
            let entry = with_field(&entry, "Conflict", &self.conflict);
            with_field(&entry, "Outcome", &self.outcome)
        };
        let numbered = || (1..).zip(&self.scenes);
        let cards: Vec<SceneCard> = numbered()
            .map(|(number, scene)| scene.card(number, words / self.scenes.len()))
            .collect();
        let beats = numbered().map(|(number, scene)| (scene.heading(number), &scene.beats));
        ChapterPlan {
            entry: entry.map(revised),
            scenes: Some(plan_files::scenes_page(chapter, &cards)),
            beats: Some(plan_files::beats_page(chapter, beats)),
        }
    }
}

impl Scene {
    fn heading(&self, number: usize) -> String {
        format!("Scene {number}: {}", reply::inert_line(&self.title))
    }

    fn card(&self, number: usize, words: usize) -> SceneCard<'_> {
        SceneCard {
            heading: format!("{} (~{words} words)", self.heading(number)),
            pov: &self.pov,
            location: &self.location,
            characters: self.characters.clone(),
            goal: &self.goal,
            conflict: &self.conflict,
            outcome: &self.outcome,
        }
    }
}

/// The entry with one field replaced, or added at its end. Its other lines stay as they are.
fn with_field(entry: &str, label: &str, text: &str) -> String {
    let is_it = |line: &&str| {
        let name = line
            .split_once(':')
            .map(|(name, _)| name.trim_matches(|c: char| !c.is_alphanumeric()));
        crate::text::heading(line).is_none()
            && name.is_some_and(|name| name.to_lowercase().starts_with(&label.to_lowercase()))
    };
    let new = plan_files::field(label, text);
    let mut lines: Vec<&str> = entry.trim_end().lines().collect();
    let at = lines.iter().position(is_it).unwrap_or(lines.len());
    let wrapped = lines
        .iter()
        .skip(at + 1)
        .take_while(|line| line.starts_with([' ', '\t']))
        .count();
    lines.splice(at..lines.len().min(at + 1 + wrapped), [new.as_str()]);
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_replaced_with_its_wrapped_lines_or_else_added() {
        let entry = "## Conflict: a title\n\n* Conflict: old\n  and long\n- **POV:** Ida\n";
        let revised = with_field(
            &with_field(entry, "Conflict", "new\n# one"),
            "Outcome",
            "lost",
        );
        assert_eq!(
            revised,
            "## Conflict: a title\n\n- **Conflict:** new # one\n- **POV:** Ida\n- **Outcome:** lost"
        );
    }
}
