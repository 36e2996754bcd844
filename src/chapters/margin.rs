//! Puts a book's annotations and waiting suggestions into a copy that goes out to the author.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Serialize;

use super::copy::{self, PhraseCounts, SentChapter, SentCopy, Trace};
use super::headings;
use crate::book::Book;
use crate::book::annotation::{Annotation, Annotator, Category};
use crate::command::Command;
use crate::error::Result;
use crate::formats::marked::{Marker, Remark};
use crate::formats::paragraphs::Paragraphs;
use crate::formats::{Edition, inline};
use crate::stages::{self, revision::suggestions};
use crate::text::{self, Quotes, capitalised, counted};

/// How much a comment repeats of words that it cannot lie on, in characters.
const LONGEST_QUOTE: usize = 200;

/// What a copy with notes holds.
#[derive(Debug, Default, Serialize)]
pub struct Margin {
    pub comments: usize,
    pub tracked_changes: usize,
    /// Suggestions that could only be given as comments.
    pub untracked_suggestions: usize,
}

impl Margin {
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = vec![format!(
            "It has {} and {}. When you have been through it, bring it back with `{}`.",
            counted(self.comments as u64, "comment"),
            counted(self.tracked_changes as u64, "tracked change"),
            Command::ImportUpdate,
        )];
        sentences.extend((self.untracked_suggestions > 0).then(|| {
            format!(
                "It gives {} only in the margin, since Word cannot track two changes to the same \
                 words, or some changes to footnotes and layout. Decide those with `{}`.",
                counted(self.untracked_suggestions as u64, "suggestion"),
                Command::Review,
            )
        }));
        sentences
    }
}

/// Marks each chapter of `edition`, and records the copy in the book.
pub fn mark(book: &mut Book, edition: &mut Edition) -> Result<Margin> {
    let (mut margin, mut sent) = (Margin::default(), SentCopy::default());
    let phrases = PhraseCounts::of_book(book)?;
    for section in &mut edition.sections {
        let Some(entry) = section.chapter.and_then(|n| book.state().chapter(n)) else {
            continue;
        };
        let (source, name) = (book.draft(entry.number)?.source.clone(), section.name());
        let mut marker = Marker::new(&source, &name);
        for placed in suggestions::waiting(book, entry.number)? {
            let (suggestion, span) = (&placed.suggestion, &placed.span);
            let reason = Some(suggestion.reason.as_str()).filter(|reason| !reason.is_empty());
            let mut remark = Remark {
                by: suggestion.by.to_string(),
                paragraphs: vec![reason.unwrap_or("A suggested change.").to_owned()],
            };
            if marker.change(span, &suggestion.after, &remark) {
                margin.tracked_changes += 1;
                sent.suggestions.push(Trace::of(&placed, &source, &phrases));
            } else {
                margin.untracked_suggestions += 1;
                remark.paragraphs.push(match plain(&suggestion.after) {
                    words if words.is_empty() => "Suggested: cut these words.".to_owned(),
                    words => format!("Suggested in place of these words: {words}"),
                });
                marker.comment(Some(span), remark);
            }
        }
        comment(
            &mut marker,
            &source,
            &stages::annotations(book, entry.number)?,
        );

        let marked = marker.finish();
        margin.comments += marked.remarks.len();
        // The author may well write the same comment again.
        let author = Annotator::Author.to_string();
        let remarks = marked.remarks.iter().filter(|it| it.by != author);
        (sent.comments).extend(remarks.map(|it| copy::comment_hash(&it.paragraphs.join(" "))));
        section.marked = Some(marked);
        sent.chapters.push(SentChapter {
            id: entry.id.clone(),
            heading: headings::words(&source).unwrap_or(name),
            text: Paragraphs::of(headings::body(&source), copy::quote_marks(book)).fingerprint(),
            has_returned: false,
        });
    }
    let id = sent.id();
    sent.save(book, &id)?;
    edition.copy = Some(id);
    Ok(margin)
}

/// A note is given in full at its first passage, and a rule of the linter at its first hit.
fn comment(marker: &mut Marker, source: &str, notes: &[Annotation]) {
    let (text, mut explained) = (Quotes::new(source), BTreeSet::new());
    for note in notes {
        let spans = note.spans(&text);
        let is_repeat = note.by == Annotator::Linter && !explained.insert(&note.topic);
        let is_lost = |span: Option<&Range<usize>>| !span.is_some_and(|span| marker.shows(span));
        let quote = Some(plain(&note.quote)).filter(|q| !q.is_empty() && is_lost(spans.first()));
        let quote = quote.map(|words| {
            let fate = if spans.is_empty() {
                ", which the chapter no longer has"
            } else {
                ""
            };
            format!("On “{}”{fate}.", text::shortened(&words, LONGEST_QUOTE))
        });
        let mut paragraphs = Vec::from_iter(quote.into_iter().chain([headline(note)]));
        paragraphs.extend((!is_repeat).then(|| note.problem.clone()));
        paragraphs.extend((!note.fix.is_empty()).then(|| format!("To mend it: {}", note.fix)));
        paragraphs.retain(|paragraph| !paragraph.trim().is_empty());
        let remark = |paragraphs| Remark {
            by: note.by.to_string(),
            paragraphs,
        };
        marker.comment(spans.first(), remark(paragraphs));
        let point = if note.label.is_empty() {
            &note.problem
        } else {
            &note.label
        };
        for span in spans.iter().skip(1) {
            let again = format!("Here too: {}", text::shortened(point, LONGEST_QUOTE));
            marker.comment(Some(span), remark(vec![again]));
        }
    }
}

/// Such as "Major (pacing): the wait is too long". The author's own notes need none.
fn headline(note: &Annotation) -> String {
    let kind = match note.category {
        _ if note.resolved => "resolved".to_owned(),
        _ if note.by == Annotator::Author => return note.label.clone(),
        // An editor's topic says what kind of note it is.
        _ if note.by == Annotator::Editor && note.label.is_empty() && !note.topic.is_empty() => {
            return capitalised(&note.topic) + ".";
        }
        Category::Strength => "this works".to_owned(),
        Category::Tell => "a tell".to_owned(),
        Category::Fault => note.severity.to_string().to_lowercase(),
    };
    let mut line = capitalised(&kind);
    if !note.topic.is_empty() {
        line += &format!(" ({})", note.topic.replace(['-', '_'], " "));
    }
    match note.label.is_empty() {
        true => line + ".",
        false => format!("{line}: {}", note.label),
    }
}

fn plain(markdown: &str) -> String {
    inline::plain(&inline::parse(&text::without_notes(markdown)))
}
