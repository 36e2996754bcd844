//! The suggestions that wait, and the author's verdicts on them. Each call is one commit.

use serde::Serialize;

use crate::book::annotation::Annotator;
use crate::book::{Book, Compiled, Project, compiled};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::prompt::patch::Splice;
use crate::stages::revision::in_context;
use crate::stages::revision::suggestions::{self, Placed};
use crate::text;

#[derive(Clone, Serialize)]
pub struct WaitingSuggestion {
    pub id: String,
    pub chapter: u32,
    /// The line of the draft on which its words begin.
    pub line: usize,
    pub by: Annotator,
    pub reason: String,
    pub before: String,
    pub after: String,
    /// The ids of the others among which the author must choose.
    pub alternatives: Vec<String>,
    /// Its paragraph as it is, and as it would be.
    #[serde(skip)]
    pub passage: [String; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Accept,
    Refuse,
}

pub enum Selection<'a> {
    Ids(&'a [String]),
    /// All that wait in one chapter, or in the book.
    All(Option<u32>),
}

/// The ids of the suggestions that have been decided.
#[derive(Default, Serialize)]
pub struct Reviewed {
    pub accepted: Vec<String>,
    pub refused: Vec<String>,
    /// Alternatives to one that was accepted, and other changes to its words.
    pub dropped: Vec<String>,
    /// How many still wait in the book.
    pub waiting: usize,
}

impl Reviewed {
    pub fn add(&mut self, later: Self) {
        self.accepted.extend(later.accepted);
        self.refused.extend(later.refused);
        self.dropped.extend(later.dropped);
        self.waiting = later.waiting;
    }
}

/// In the order of the book.
pub fn waiting(project: &Project, chapter: Option<u32>) -> Result<Vec<WaitingSuggestion>> {
    project.read(|book| in_book(book, chapter))
}

pub fn count(project: &Project) -> Result<usize> {
    project.read(count_in)
}

/// Named suggestions are all decided, or none is. Accepting all of them passes over locked
/// chapters, and over alternatives, which only the author can choose among.
pub fn decide(project: &Project, verdict: Verdict, selection: &Selection) -> Result<Reviewed> {
    commit(project, |book, reviewed| {
        let ids = match *selection {
            Selection::Ids(ids) => ids.to_vec(),
            Selection::All(chapter) => all_open_to(book, verdict, chapter)?,
        };
        for id in ids {
            if reviewed.accepted.contains(&id) || reviewed.refused.contains(&id) {
                continue;
            }
            match (verdict, selection) {
                (Verdict::Refuse, _) => {
                    suggestions::refuse(book, &id)?;
                    reviewed.refused.push(id);
                }
                _ if !reviewed.dropped.contains(&id) => {
                    reviewed.dropped.extend(suggestions::accept(book, &id)?);
                    reviewed.accepted.push(id);
                }
                (_, Selection::All(_)) => {}
                (_, Selection::Ids(_)) => {
                    let message = format!(
                        "suggestion {id} and an earlier one that you named are alternatives, or change the same words"
                    );
                    let hint = format!(
                        "Nothing was changed. Choose one of them; `{}` shows both.",
                        Command::Review
                    );
                    return Err(Error::refused(message, hint));
                }
            }
        }
        Ok(())
    })
}

/// Accepts a suggestion, with the author's own words in place of those suggested.
pub fn reword(project: &Project, id: &str, words: &str) -> Result<Reviewed> {
    commit(project, |book, reviewed| {
        reviewed.dropped = suggestions::reword(book, id, words)?;
        reviewed.accepted.push(id.to_owned());
        Ok(())
    })
}

fn commit(
    project: &Project,
    decide: impl FnOnce(&mut Book, &mut Reviewed) -> Result<()>,
) -> Result<Reviewed> {
    project.change(|book| {
        let mut reviewed = Reviewed::default();
        decide(book, &mut reviewed)?;
        if !reviewed.accepted.is_empty() && matches!(compiled::compiled(book)?, Compiled::Stale) {
            compiled::compile(book)?;
        }
        reviewed.waiting = count_in(book)?;
        Ok(reviewed)
    })
}

fn all_open_to(book: &Book, verdict: Verdict, chapter: Option<u32>) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for it in in_book(book, chapter)? {
        let can_accept = it.alternatives.is_empty() && !book.meta(it.chapter)?.locked;
        ids.extend((can_accept || verdict == Verdict::Refuse).then_some(it.id));
    }
    Ok(ids)
}

pub(super) fn count_in(book: &Book) -> Result<usize> {
    let chapters = book.state().numbers();
    chapters
        .map(|n| Ok(suggestions::waiting(book, n)?.len()))
        .sum()
}

fn in_book(book: &Book, only: Option<u32>) -> Result<Vec<WaitingSuggestion>> {
    if let Some(chapter) = only {
        return in_chapter(book, book.require_chapter(chapter)?);
    }
    let mut all = Vec::new();
    for chapter in book.state().numbers() {
        all.extend(in_chapter(book, chapter)?);
    }
    Ok(all)
}

pub(super) fn in_chapter(book: &Book, chapter: u32) -> Result<Vec<WaitingSuggestion>> {
    let (waiting, draft) = (suggestions::waiting(book, chapter)?, book.draft(chapter)?);
    let described = |Placed { suggestion, span }: &Placed| {
        let others = waiting.iter().map(|other| &other.suggestion);
        let rivals = others.filter(|other| other.is_alternative_to(suggestion));
        let splice = Splice {
            span: span.clone(),
            text: suggestion.after.clone(),
        };
        WaitingSuggestion {
            id: suggestion.id.clone(),
            chapter,
            line: text::line_at(&draft.source, span.start),
            by: suggestion.by,
            reason: suggestion.reason.clone(),
            before: suggestion.before.clone(),
            after: suggestion.after.clone(),
            alternatives: rivals.map(|other| other.id.clone()).collect(),
            passage: in_context(&draft.source, &splice),
        }
    };
    Ok(waiting.iter().map(described).collect())
}
