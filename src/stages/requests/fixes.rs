//! Readers' notes on a chapter, turned into suggestions in place of edits.
//!
//! The text does not change, and the editor sees each note once, so this always comes to an end.

use std::collections::BTreeSet;

use super::record::Requests;
use crate::book::annotation::{Annotation, Annotator, Category, Severity};
use crate::book::{Book, Role, chapters_where, conflicts};
use crate::error::Result;
use crate::prompt::patch::Patch;
use crate::prompt::{Keep, Prompt, reply, tokens};
use crate::stages::readers;
use crate::stages::revision::notes::{NotePlace, Reach, paragraphs_with};
use crate::stages::revision::{self, EditOrigin, Proposal, ProposedEdit, editing, suggestions};
use crate::stages::{annotations, context};
use crate::task::{self, BookOptions, GateJob, Header, Progress, Refusal, Step};
use crate::text::{self, Fingerprint, Quotes};

const NOTES_AT_ONCE: usize = 20;

pub fn for_gate(book: &Book, job: &GateJob) -> Result<Progress> {
    match job.suggest {
        true => progress(book, job.chapters(book)?),
        false => Ok(Progress::Settled),
    }
}

pub fn for_book(book: &Book, options: &BookOptions) -> Result<Progress> {
    // No model is to read an unresolved merge.
    match options.suggest && conflicts::merge_conflicts(book)?.is_empty() {
        true => progress(
            book,
            chapters_where(book, |n| Ok(!options.may_edit(book, n)?))?,
        ),
        false => Ok(Progress::Settled),
    }
}

fn progress(book: &Book, chapters: Vec<u32>) -> Result<Progress> {
    let (on_book, mut steps) = (readers::fixes::remaining(book)?, Vec::new());
    for chapter in chapters {
        if book.meta(chapter)?.locked {
            continue;
        }
        let mut notes = annotations(book, chapter)?;
        for (note, _) in &on_book {
            let is_here = |it: &&NotePlace| it.chapter == chapter && it.reach == Reach::Passage;
            notes.extend(note.places.iter().filter(is_here).map(|place| {
                Annotation::request(place.quote.clone(), note.problem.clone(), place.fix.clone())
            }));
        }
        steps.extend(Suggest::of(book, chapter, notes)?);
    }
    Ok(Progress::steps(steps))
}

/// Whether the pipeline would send it to an editor. The author's own notes, and those of the
/// editorial letter, have their own ways to become edits.
fn asks_for_edit(note: &Annotation) -> bool {
    let is_wanted = match note.by {
        Annotator::Author | Annotator::Editor => false,
        Annotator::Linter => note.severity.is_serious(),
        _ => note.severity != Severity::Taste,
    };
    is_wanted && !note.resolved && note.category != Category::Strength
}

fn key(note: &Annotation) -> String {
    let hash = Fingerprint::of(&format!("{}\n{}\n{}", note.by, note.quote, note.problem));
    hash.to_string()[..12].to_owned()
}

fn quotes(note: &Annotation) -> impl Iterator<Item = &String> {
    let anchored = note.anchors.iter().map(|anchor| &anchor.quote);
    anchored.chain(note.anchors.is_empty().then_some(&note.quote))
}

struct Suggest {
    chapter: u32,
    /// Worst first.
    notes: Vec<Annotation>,
    protected: Vec<String>,
    /// How many notes earlier steps have dealt with, which keeps the name of each distinct.
    seen: usize,
}

impl Suggest {
    fn of(book: &Book, chapter: u32, mut notes: Vec<Annotation>) -> Result<Option<Self>> {
        let requests = Requests::of(book, chapter)?;
        let strengths = notes.iter().filter(|it| it.category == Category::Strength);
        let protected = strengths.map(|note| note.quote.clone()).collect();
        let (text, mut taken) = (Quotes::new(&book.draft(chapter)?.source), BTreeSet::new());
        notes.retain(|note| {
            asks_for_edit(note)
                && !requests.notes_seen.contains(&key(note))
                && !note.spans(&text).is_empty()
                && taken.insert(key(note))
        });
        notes.sort_by_key(|note| note.severity);
        notes.truncate(NOTES_AT_ONCE);
        Ok((!notes.is_empty()).then(|| Self {
            chapter,
            notes,
            protected,
            seen: requests.notes_seen.len(),
        }))
    }
}

impl Step for Suggest {
    fn header(&self) -> Header {
        let summary = format!("Suggest edits for the notes on chapter {}", self.chapter);
        let header = Header::new("suggest", Role::Editor, summary);
        header.chapter(self.chapter).numbered(self.seen + 1)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let (chapter, draft) = (self.chapter, book.draft(self.chapter)?);
        let prompt = Prompt::new("suggest").frozen(context::frozen(book)?);
        let prompt = match tokens(&draft.source) <= task::room(book, Role::Editor)? / 2 {
            true => editing::with_chapter(book, prompt, chapter)?,
            false => {
                let prose = text::without_notes(&draft.source);
                let passages = paragraphs_with(&prose, self.notes.iter().flat_map(quotes));
                (prompt.var("chapter", chapter)).important(
                    "Passages of the chapter",
                    passages,
                    Keep::Start,
                )
            }
        };
        let notes = self.notes.iter().map(|note| {
            let places = text::listed(quotes(note).map(|quote| format!("\"{quote}\"")));
            text::one_line(&format!("At {places}: {} {}", reason(note), note.fix))
        });
        let refused = suggestions::refusals(book, chapter)?;
        Ok(prompt
            .optional("Edits that the author has refused", refused, Keep::End)
            .important("Words to keep", self.protected.join("\n"), Keep::Start)
            .essential("The notes", editing::numbered(notes))
            .reply_words(100 + 80 * self.notes.len())
            .json::<Patch>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Patch { edits } = reply::json(raw)?;
        let edits = edits.into_iter().map(|edit| {
            let unknown = format!("There is no note {}; use the numbers given.", edit.issue);
            let note = self.notes.get(edit.issue.wrapping_sub(1));
            Ok(ProposedEdit {
                reason: reason(note.ok_or(Refusal::because(unknown))?),
                exempt: true,
                edit,
            })
        });
        let proposal = Proposal {
            origin: EditOrigin::Request,
            edits: edits.collect::<Result<_, Refusal>>()?,
            protected: self.protected.clone(),
        };
        revision::suggest(book, self.chapter, proposal, |given| {
            let note = self.notes.iter().find(|note| reason(note) == given);
            note.map_or(Annotator::Editor, |note| note.by)
        })?;
        Ok(Requests::amend(book, self.chapter, |requests| {
            requests.notes_seen.extend(self.notes.iter().map(key))
        })?)
    }
}

fn reason(note: &Annotation) -> String {
    match note.label.trim_end_matches('.') {
        "" => note.problem.clone(),
        label => format!("{label}. {}", note.problem),
    }
}
