//! Makes a book follow its author's revision of it, and leaves alone all that they did not change.

mod answers;
mod apply;
mod edits;
mod guards;
mod matching;
mod merge;
mod report;
mod revision;
mod sides;
#[cfg(test)]
mod tests;

use self::matching::Matching;
pub use self::report::{Change, ChapterUpdate, Updated};
pub use self::revision::Revision;
use self::sides::{Arriving, Present};
use super::copy::{self, SentCopy};
use crate::book::{Author, Book};
use crate::error::Result;
use crate::formats::Edition;

/// What the author allows.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    /// The file is only some of the chapters.
    pub partial: bool,
    /// The file's text is taken in spite of the guards.
    pub force: bool,
}

/// What becomes of one of the book's chapters. Each number is an index among the file's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fate {
    Becomes(usize),
    /// The file has it as it was before the book's latest changes, which stand.
    Outlives(usize),
    MergedInto(usize),
    /// The file does not have it, and was not expected to.
    Stays,
    Removed,
}

/// The book's chapters and the file's, and how they belong together.
struct Plan<'a> {
    present: Vec<Present<'a>>,
    arriving: Vec<Arriving<'a>>,
    matching: Matching,
    /// Of each present chapter.
    fates: Vec<Fate>,
    /// The copy with notes that the file was made from.
    sent: Option<SentCopy>,
    terms: Terms,
}

/// `printed` is the book as an export shows it.
pub fn update(
    book: &mut Book,
    mut revision: Revision,
    printed: &Edition,
    terms: Terms,
) -> Result<Updated> {
    let (before, quotes) = (book.clone(), copy::quote_marks(book));
    let drafts = book.state().numbers().map(|number| book.draft(number));
    let drafts = drafts.collect::<Result<Vec<_>>>()?;
    let present = (before.state().chapters.iter().zip(&drafts))
        .map(|(entry, draft)| Present::of(entry, draft, printed, quotes));
    let present = Vec::from_iter(present);
    let phrases = matching::phrases(&present);
    revision.undo_export(&present, &phrases, quotes);

    let chapters = revision.manuscript.chapters.iter();
    let arriving = Vec::from_iter(chapters.map(|chapter| Arriving::of(chapter, quotes)));
    let matching = Matching::of(&present, &arriving, &phrases);
    drop(phrases);
    let sent = (revision.copy.as_deref()).map_or(Ok(None), |id| SentCopy::find(book, id))?;
    let mut plan = Plan::new(present, arriving, matching, sent, terms);
    let mut history = guards::History::new(&before);
    guards::check(&mut plan, &revision, &mut history)?;

    book.set_author(Author::Person);
    let suggestions = answers::settle(book, &plan, &revision)?;
    let (chapters, numbers) = apply::chapters(book, &plan, &revision, printed)?;
    let mut updated = Updated {
        chapters,
        suggestions,
        ..Updated::default()
    };
    apply::matter(book, &revision, printed, &mut history, &mut updated)?;
    updated.notes = answers::take_comments(book, &plan, &revision, &numbers)?;
    answers::record_return(book, &plan, &revision, &numbers)?;
    updated.finish(book, &before)?;
    Ok(updated)
}

impl<'a> Plan<'a> {
    fn new(
        present: Vec<Present<'a>>,
        arriving: Vec<Arriving<'a>>,
        matching: Matching,
        sent: Option<SentCopy>,
        terms: Terms,
    ) -> Self {
        let fate = |(old, chapter): (usize, &Present)| {
            let went_out = (sent.as_ref()).is_none_or(|it| it.chapter(&chapter.entry.id).is_some());
            match (matching.heir(old), matching.host(old)) {
                (Some(new), _) => Fate::Becomes(new),
                (None, Some(new)) => Fate::MergedInto(new),
                _ if terms.partial || chapter.words == 0 || !went_out => Fate::Stays,
                _ => Fate::Removed,
            }
        };
        Self {
            fates: present.iter().enumerate().map(fate).collect(),
            present,
            arriving,
            matching,
            sent,
            terms,
        }
    }

    /// The present chapters that have this fate.
    fn fated(&self, fate: Fate) -> impl Iterator<Item = &Present<'a>> {
        let all = self.present.iter().zip(&self.fates);
        all.filter(move |(_, own)| **own == fate).map(|(it, _)| it)
    }

    /// Whether the book keeps its own, later text of a chapter of the file.
    fn is_outlived(&self, new: usize) -> bool {
        self.fates.contains(&Fate::Outlives(new))
    }
}
