//! Refuses a file that would undo work: another book, a part of this one, or an older state of it.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::revision::Revision;
use super::{Fate, Plan};
use crate::book::{Book, chapter_list, history, layout};
use crate::chapters::{copy, headings};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::formats::Conversion;
use crate::formats::paragraphs::Paragraphs;
use crate::text::{self, Fingerprint, grouped};

/// With less of each in the other, a file and a book are different books.
const LEAST_SHARED_PERCENT: usize = 10;
/// A file is taken for a part if it lacks more of the book than this, or, in whole chapters, the next.
const MOST_CUT_PERCENT: usize = 33;
const MOST_REMOVED_PERCENT: usize = 10;
const PHRASE_LENGTH: [usize; 1] = [5];
/// One changed word alters five phrases. Fewer than this may come back by chance.
const REVIVED_PHRASES: usize = 3;
const FORCE: &str = "add --force; whatever that replaces stays in the history";

/// How a text in the file stands to the book's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// It was made from the book's.
    Current,
    /// It is one that the book had before.
    Earlier,
    /// It was made from one that the book had before.
    Diverged,
}

/// The texts that a book has had, read only when they are needed.
pub struct History<'a> {
    book: &'a Book,
    /// The former texts, and those of their phrases that the book no longer has.
    former: Option<(BTreeSet<Fingerprint>, FxHashSet<u64>)>,
}

/// Also settles which chapters keep the book's text, because the file's is only older.
pub fn check(plan: &mut Plan, revision: &Revision, history: &mut History) -> Result<()> {
    if !plan.terms.force {
        check_same_book(plan)?;
        check_whole(plan)?;
        check_order(plan)?;
        check_names(plan, revision)?;
    }
    let mut diverged = Vec::new();
    for new in 0..plan.arriving.len() {
        let is_alone = |old: &usize| {
            let mut links = plan.matching.links.iter();
            links.all(|link| (link.old == *old) == (link.new == new))
        };
        match (
            standing(plan, new, history)?,
            plan.matching.from[new].filter(is_alone),
        ) {
            (Standing::Current, _) => {}
            (Standing::Earlier, Some(old)) => plan.fates[old] = Fate::Outlives(new),
            _ => diverged.push(match plan.matching.source(new) {
                Some(old) => Ok(plan.present[old].entry.number),
                None => Err(&plan.arriving[new].chapter.heading),
            }),
        }
    }
    for (chapter, fate) in plan.present.iter().zip(&plan.fates) {
        let sent = (plan.sent.as_ref()).and_then(|copy| copy.chapter(&chapter.entry.id));
        let has_changed = sent.is_some_and(|sent| sent.text != chapter.text && !sent.has_returned);
        if has_changed && matches!(fate, Fate::Removed | Fate::MergedInto(_)) {
            diverged.push(Ok(chapter.entry.number));
        }
    }
    let numbers = Vec::from_iter(BTreeSet::from_iter(diverged.iter().flatten().copied()));
    let message = match diverged.first() {
        _ if plan.terms.force => return Ok(()),
        None => return Ok(()),
        Some(Err(heading)) if numbers.is_empty() => format!(
            "this file has a chapter, {:?}, that has since been taken out of the book",
            text::shortened(heading, 60)
        ),
        Some(_) => format!(
            "the book's text of {} has changed since this file was made, and the file's would undo that",
            chapter_list(&numbers)
        ),
    };
    let hint = format!(
        "See the book's changes with `{}`. To take the file's text all the same, {FORCE}.",
        numbers
            .first()
            .map_or(Command::History, |n| Command::HistoryOf(
                layout::draft(*n).into()
            ))
    );
    Err(Error::refused(message, hint).with("chapters", numbers))
}

fn standing(plan: &Plan, new: usize, history: &mut History) -> Result<Standing> {
    let arriving = &plan.arriving[new];
    let present = plan.matching.source(new).map(|old| &plan.present[old]);
    let sent = (plan.sent.as_ref().zip(present)).and_then(|(copy, it)| copy.chapter(&it.entry.id));
    Ok(match (present, sent) {
        (Some(present), _) if present.text == arriving.text => Standing::Current,
        (_, Some(sent)) if sent.text == arriving.text => Standing::Earlier,
        (Some(present), Some(sent)) if !sent.has_returned => match sent.text == present.text {
            true => Standing::Current,
            false => Standing::Diverged,
        },
        _ => history.standing(&arriving.paragraphs)?,
    })
}

fn check_same_book(plan: &Plan) -> Result<()> {
    let is_mostly_new = |chapters: Vec<(usize, bool)>| {
        let shared = chapters.iter().filter(|(_, is_linked)| *is_linked);
        let all: usize = chapters.iter().map(|(words, _)| words).sum();
        shared.map(|(words, _)| words).sum::<usize>() * 100 < all * LEAST_SHARED_PERCENT
    };
    let links = &plan.matching.links;
    let book = plan.present.iter().enumerate();
    let book = book.map(|(old, it)| (it.words, links.iter().any(|link| link.old == old)));
    let file = plan.arriving.iter().enumerate();
    let file = file.map(|(new, it)| (it.words, links.iter().any(|link| link.new == new)));
    if !is_mostly_new(book.collect()) || !is_mostly_new(file.collect()) {
        return Ok(());
    }
    let hint = format!(
        "Check that it is the right file. To add its chapters after the book's, run `{}`. To \
         replace the book's with them, {FORCE}.",
        Command::Import
    );
    Err(Error::refused(
        "this file has almost no text in common with the book",
        hint,
    ))
}

fn check_whole(plan: &Plan) -> Result<()> {
    let words = |fate| plan.fated(fate).map(|it| it.words).sum::<usize>();
    let book = plan.present.iter().map(|it| it.words).sum::<usize>() - words(Fate::Stays);
    let file: usize = plan.arriving.iter().map(|it| it.words).sum();
    let (cut, removed) = (book.saturating_sub(file), words(Fate::Removed));
    let lacking = Vec::from_iter(plan.fated(Fate::Removed).map(|it| it.entry.number));
    let lacks_chapters = lacking.len() > 1 && cut.min(removed) * 100 > book * MOST_REMOVED_PERCENT;
    if !lacks_chapters && cut * 100 <= book * MOST_CUT_PERCENT {
        return Ok(());
    }
    let mut message = format!(
        "this file seems to be only a part of the book: it has {} words in place of {}",
        grouped(file as u64),
        grouped(book as u64)
    );
    let mut hint = format!("If you have cut the rest, {FORCE}.");
    if !lacking.is_empty() {
        message += &format!(", and lacks {}", chapter_list(&lacking));
        hint.insert_str(
            0,
            "To update only the chapters that it has, add --partial. ",
        );
    }
    Err(Error::refused(message, hint))
}

/// The chapters that went out must still be in the book, in the same order.
fn check_order(plan: &Plan) -> Result<()> {
    let mut present = plan.present.iter();
    let mut sent = plan.sent.iter().flat_map(|copy| &copy.chapters);
    if sent.all(|sent| present.any(|it| it.entry.id == sent.id)) {
        return Ok(());
    }
    Err(Error::refused(
        "chapters have been moved, merged or removed in the book since this file was made",
        format!("To make the book follow the file all the same, {FORCE}."),
    ))
}

/// Word can strip a file of its names, and novel's undecided changes then pass for the author's.
fn check_names(plan: &Plan, revision: &Revision) -> Result<()> {
    let has_changes = (revision.manuscript.conversions.0).contains_key(&Conversion::TrackedChanges);
    let mut comments = revision.comments.iter();
    if !has_changes || !comments.any(|it| plan.is_our_comment(&it.comment.text)) {
        return Ok(());
    }
    Err(Error::refused(
        "this file has lost the names on its comments and changes, so yours cannot be told from novel's",
        format!("Accept or refuse each tracked change, and save it. To accept them all, {FORCE}."),
    ))
}

impl Plan<'_> {
    pub(super) fn is_our_comment(&self, words: &str) -> bool {
        (self.sent.as_ref()).is_some_and(|it| it.comments.contains(&copy::comment_hash(words)))
    }
}

impl<'a> History<'a> {
    pub fn new(book: &'a Book) -> Self {
        Self { book, former: None }
    }

    /// For a text that is not the book's present one.
    pub fn standing(&mut self, text: &Paragraphs) -> Result<Standing> {
        let (texts, phrases) = match &mut self.former {
            Some(former) => former,
            unread => unread.insert(former(self.book)?),
        };
        let own = text.phrases(&PHRASE_LENGTH);
        let revived = own.iter().filter(|it| phrases.contains(it)).count();
        Ok(match revived > 0 && texts.contains(&text.fingerprint()) {
            true => Standing::Earlier,
            false if revived >= REVIVED_PHRASES => Standing::Diverged,
            false => Standing::Current,
        })
    }
}

fn former(book: &Book) -> Result<(BTreeSet<Fingerprint>, FxHashSet<u64>)> {
    let quotes = copy::quote_marks(book);
    let (mut texts, mut phrases, mut seen) =
        (BTreeSet::new(), FxHashSet::default(), BTreeSet::new());
    let is_matter = |path: &str| [layout::FRONT_MATTER, layout::BACK_MATTER].contains(&path);
    let read = |path: &str, source: &str| {
        let body = if is_matter(path) {
            source
        } else {
            headings::body(source)
        };
        let paragraphs = Paragraphs::of(body, quotes);
        (paragraphs.fingerprint(), paragraphs.phrases(&PHRASE_LENGTH))
    };
    let mut present = Vec::new();
    let matter = [layout::FRONT_MATTER, layout::BACK_MATTER].map(str::to_owned);
    for path in book.state().numbers().map(layout::draft).chain(matter) {
        seen.extend(book.bytes(&path)?.as_deref().map(Fingerprint::of_bytes));
        present.extend(book.text(&path)?.map(|source| (path, source)));
    }
    for (path, versions) in history::all_versions(book)? {
        if !path.ends_with("/draft.md") && !is_matter(&path) {
            continue;
        }
        for version in versions
            .iter()
            .filter(|it| it.hash.is_some_and(|hash| seen.insert(hash)))
        {
            // A version that is lost can be no evidence, and is no reason to stop.
            let bytes = history::content(book, &path, version).ok().flatten();
            if let Some(source) = bytes.and_then(|bytes| text::decode(&bytes).ok()) {
                let (text, own) = read(&path, &source);
                texts.insert(text);
                phrases.extend(own);
            }
        }
    }
    for (path, source) in present.iter().filter(|_| !texts.is_empty()) {
        for phrase in read(path, source).1 {
            phrases.remove(&phrase);
        }
    }
    Ok((texts, phrases))
}
