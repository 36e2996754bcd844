//! Changes to plans that are already made, held to the rules that they were made under.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{self, Assignment, Plan, Source};
use super::outline::{Batch, Planned, entry_words, outcome_line};
use super::outline_review::entries;
use super::record::Planning;
use super::schedule::Schedule;
use super::{exit, form};
use crate::book::state::Phase;
use crate::book::{Book, NewBook, Role, layout};
use crate::error::Result;
use crate::markdown;
use crate::prompt::{Keep, Problems, Prompt, material, tokens};
use crate::stages::context::outline::{Entry, Outline};
use crate::task::{self, Refusal};
use crate::text;

pub use super::concepts::candidates as concepts;
pub use super::outline::BATCH;
pub use super::premise::decided;

/// The pages that tell the story, apart from the outline, each before those that follow from it.
/// One that is too long to be written again in a reply is left out.
pub fn pages(book: &Book) -> Result<Vec<String>> {
    let mut paths = Vec::from([layout::PREMISE, layout::TREATMENT].map(String::from));
    paths.extend(material::files(book, layout::CHARACTERS)?);
    paths.extend(material::files(book, "world")?);
    paths.extend([layout::CONFLICT_MAP, layout::GENRE_STC].map(String::from));
    let most = (task::window(book, Role::Architect)? / 3).min(6_000);
    let mut pages = Vec::new();
    for path in paths {
        let size = tokens(&material::read(book, &path)?);
        pages.extend((1..=most).contains(&size).then_some(path));
    }
    Ok(pages)
}

/// Replaces a page, unless that would break an exit rule which now holds.
pub fn write_page(book: &mut Book, path: &str, page: &str) -> Result<(), Refusal> {
    let faults = |book: &Book| -> Result<Vec<String>> {
        let mut faults = Vec::new();
        for &phase in Phase::ChapterPlanning.earlier() {
            faults.extend((exit::unmet_plans(book, phase)?.into_iter()).map(|it| it.reason));
        }
        Ok(faults)
    };
    let before = faults(book)?;
    assignment::rewrite(book, path, page)?;
    let new = faults(book)?.into_iter().filter(|it| !before.contains(it));
    Ok(Problems(new.map(|it| format!("With this reply, {it}.")).collect()).check()?)
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct NewEntries {
    chapters: Vec<Planned>,
}

/// New entries in the outline for a batch of unwritten chapters. No other entry changes.
pub struct Entries(Batch);

impl Entries {
    pub fn of(book: &Book, numbers: Vec<u32>) -> Result<Self> {
        let assignment = Assignment::new(book, Phase::ChapterPlanning, Source::Idea)?;
        Ok(Self(Batch::again(assignment, Schedule::of(book)?, numbers)))
    }

    pub fn numbers(&self) -> &[u32] {
        &self.0.numbers
    }

    pub fn prompt(&self, book: &Book, template: &'static str) -> Result<Prompt> {
        let (batch, outline) = (&self.0, Outline::of(book)?);
        let (numbers, (first, last)) = (&batch.numbers, batch.ends());
        let near = first.saturating_sub(2)..=last + 2;
        let is_far = |entry: &&Entry| !near.contains(&entry.number);
        let far = String::from_iter(outline.entries.iter().filter(is_far).map(outcome_line));
        let near = entries(&outline, near.filter(|n| !numbers.contains(n)));
        let old = entries(&outline, numbers.iter().copied());
        let slots = numbers.iter().map(|&n| batch.slot(n, None, false));
        let plans = &[Plan::TreatmentIfRoom, Plan::CastList];
        let words = entry_words(book) + 20;
        Ok((batch.assignment.prompt(book, template, plans)?)
            .optional("How the other chapters come out", far, Keep::End)
            .important("The chapters on either side", near, Keep::Start)
            .important("The entries to revise", old, Keep::Start)
            .essential("Chapters to plan", markdown::bullets(slots))
            .var("entry_words", words)
            .reply_words(words * numbers.len())
            .json::<NewEntries>())
    }

    pub fn write(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let NewEntries { chapters } = form::read(reply)?;
        for planned in &chapters {
            let mut recorded = book.state_mut().chapters.iter_mut();
            if let Some(chapter) = recorded.find(|chapter| chapter.number == planned.number) {
                planned.bare_title().clone_into(&mut chapter.title);
            }
        }
        self.0.write(book, chapters)
    }
}

/// Drops what was planned from the chosen concept, so that it is planned from another.
pub fn forget_story(book: &mut Book) -> Result<()> {
    for path in [layout::PREMISE, layout::TREATMENT] {
        match book
            .text(path)?
            .is_some_and(|it| !text::note_spans(&it).is_empty())
        {
            true => assignment::rewrite(book, path, "")?,
            false => book.remove(path)?,
        }
    }
    if Planning::of(book)?.title.as_ref() == Some(&book.state().novel.title) {
        let (novel, untitled) = (&mut book.state_mut().novel, NewBook::default().title);
        if novel.slug == text::slug(&novel.title) {
            novel.slug = text::slug(&untitled);
        }
        novel.title = untitled;
    }
    Ok(())
}

/// The outline ends where its author has left it, so that a chapter they cut is not planned again.
pub fn adopt_outline(book: &mut Book) -> Result<()> {
    let last = Outline::of(book)?.entries.iter().map(|it| it.number).max();
    match last == Planning::of(book)?.chapters {
        true => Ok(()),
        false => Planning::amend(book, |planning| planning.chapters = last),
    }
}
