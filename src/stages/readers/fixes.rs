//! Takes each finding on the whole book to an editor, and what remains of them to the author.
//!
//! The archivist's findings are taken in a fixed number of times, and each note has a fixed number
//! of tries, so this ends whatever the replies are.

use super::{contradictions, recheck};
use crate::book::Book;
use crate::book::annotation::Annotation;
use crate::book::state::Phase;
use crate::book::waivers::{self, Waiver, WaiverKind};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::stages::continuity::{self, archivist};
use crate::stages::drafting::PipelineRecord;
use crate::stages::revision::notes::{self, NoteKind, NotePlace, Reach, ReaderNote, ReaderNotes};
use crate::task::{BookOptions, Decision, DecisionKind, Header, Progress, Resolution};

pub(super) const MOST_TRIES: u32 = 2;
const MOST_INTAKES: u32 = 3;
/// A last chapter that had to pay more at once would read as a checklist.
const MOST_PROMISES: usize = 4;

pub fn progress(book: &Book, options: &BookOptions) -> Result<Progress> {
    if !book.config().effort.fixes_facts() {
        return Ok(Progress::Settled);
    }
    take_in(book)?
        .then(|| recheck::progress(book, open(book)?))?
        .then(|| send_all(book, options))
}

/// Makes notes of what the archivist has found. A finished book is its author's to change.
fn take_in(book: &Book) -> Result<Progress> {
    let filed = ReaderNotes::of(book)?;
    if book.state().final_pass_complete() || filed.intakes >= MOST_INTAKES {
        return Ok(Progress::Settled);
    }
    let mut found = unfiled_contradictions(book)?;
    if book.config().effort.fixes_notes() {
        let last = book.state().numbers().next_back().unwrap_or(1);
        let unpaid = continuity::unpaid(book)?.into_iter();
        let unfiled = unpaid.filter(|promise| filed.find(&promise.id).is_none());
        found.extend(unfiled.take(MOST_PROMISES).map(|it| of_promise(it, last)));
    }
    if found.is_empty() {
        return Ok(Progress::Settled);
    }
    let header = Header::mechanical(
        "take-notes",
        "Turn the faults of continuity into notes for the editor",
    );
    Ok(Progress::mechanical(
        header.numbered(filed.intakes + 1),
        move |book| {
            book.amend_record(notes::RECORD, |all: &mut ReaderNotes| {
                all.notes.extend(found.iter().cloned());
                all.intakes += 1;
            })
        },
    ))
}

fn unfiled_contradictions(book: &Book) -> Result<Vec<ReaderNote>> {
    let (filed, mut unfiled) = (ReaderNotes::of(book)?, Vec::<ReaderNote>::new());
    for found in contradictions::in_chapters(book)? {
        let id = found.id();
        let is_known = filed.find(&id).is_some() || unfiled.iter().any(|note| note.id == id);
        if !is_known && !is_waived(book, &id)? {
            let (chapter, fact) = (found.fact_chapter, &found.fact_quote);
            let fix = format!("Make this agree with \"{fact}\" in chapter {chapter}.");
            let place = NotePlace::new(found.chapter, &found.quote, fix);
            unfiled.push(ReaderNote {
                id,
                against: vec![NotePlace::new(chapter, fact, "")],
                ..ReaderNote::new(
                    NoteKind::Contradiction,
                    found.to_string(),
                    vec![place],
                    MOST_TRIES,
                )
            });
        }
    }
    Ok(unfiled)
}

fn of_promise(promise: continuity::Promise, last: u32) -> ReaderNote {
    let problem = format!(
        "Chapter {} sets this up, and nothing pays it.",
        promise.chapter
    );
    let pay = format!(
        "Pay off this set-up, where it will count for most: {}",
        promise.text
    );
    let cut = format!(
        "Unless another chapter answers it, cut or reword this so that it promises nothing: {}",
        promise.text
    );
    let places = vec![NotePlace::new(last, "", pay)];
    ReaderNote {
        id: promise.id,
        against: vec![NotePlace::new(promise.chapter, &promise.quote, cut)],
        ..ReaderNote::new(NoteKind::Promise, problem, places, MOST_TRIES)
    }
}

fn is_waived(book: &Book, id: &str) -> Result<bool> {
    Ok(waivers::covers(book, WaiverKind::Note, id)?
        || waivers::covers(book, WaiverKind::Contradiction, id)?)
}

/// The notes that are neither settled nor waived. One whose chapter was removed is settled.
fn open(book: &Book) -> Result<Vec<ReaderNote>> {
    let (unpaid, mut open) = (continuity::unpaid(book)?, Vec::new());
    for note in &ReaderNotes::of(book)?.notes {
        let stands = match note.kind {
            NoteKind::Structure => true,
            NoteKind::Contradiction => !note.cleared && !note.against.is_empty(),
            NoteKind::Promise => unpaid.iter().any(|promise| promise.id == note.id),
        };
        let stands = stands && !has_lapsed(book, note)?;
        if stands && !unmended(book, note)?.is_empty() && !is_waived(book, &note.id)? {
            open.push(note.clone());
        }
    }
    Ok(open)
}

/// The places that still need a change. For a note on structure, an edit that was kept is enough.
fn unmended(book: &Book, note: &ReaderNote) -> Result<Vec<NotePlace>> {
    let mut places = Vec::new();
    for place in &note.places {
        if note.kind != NoteKind::Structure || place.changes(book)?.is_empty() {
            places.push(place.clone());
        }
    }
    Ok(places)
}

/// The note as its next try has it. A second try takes another way than the first.
fn next_try(mut note: ReaderNote) -> ReaderNote {
    note.tries += 1;
    match note.kind {
        _ if note.tries == 1 => {}
        NoteKind::Structure => {
            let narrow = note
                .places
                .iter_mut()
                .filter(|it| it.reach == Reach::Passage);
            narrow.for_each(|place| place.reach = Reach::Scene);
        }
        NoteKind::Promise => note.places = std::mem::take(&mut note.against),
        NoteKind::Contradiction => {}
    }
    note
}

/// Whether the note has a try left, and every chapter that the try needs may be edited.
fn can_try(book: &Book, note: &ReaderNote, options: &BookOptions) -> Result<bool> {
    for place in unmended(book, &next_try(note.clone()))? {
        let is_authors = book.meta(place.chapter)?.imported && !options.allow_rewrite;
        if !options.may_edit(book, place.chapter)? || is_authors && place.reach != Reach::Passage {
            return Ok(false);
        }
    }
    Ok(note.tries < note.most_tries)
}

/// All at once, so that each chapter is edited, and read again, as seldom as it can be.
fn send_all(book: &Book, options: &BookOptions) -> Result<Progress> {
    let mut due = Vec::new();
    for note in open(book)? {
        if can_try(book, &note, options)? {
            due.push(note);
        }
    }
    if due.is_empty() {
        return Ok(Progress::Settled);
    }
    let tried: u32 = ReaderNotes::of(book)?
        .notes
        .iter()
        .map(|note| note.tries)
        .sum();
    let header = Header::mechanical("send-notes", "Send the readers' notes to the editor");
    Ok(Progress::mechanical(
        header.numbered(tried + 1),
        move |book| due.iter().try_for_each(|note| send(book, note.clone())),
    ))
}

fn send(book: &mut Book, note: ReaderNote) -> Result<()> {
    let note = next_try(note);
    for place in unmended(book, &note)? {
        let request = Annotation {
            label: note.id.clone(),
            ..Annotation::request(place.quote, note.problem.clone(), place.fix)
        };
        PipelineRecord::amend(book, place.chapter, |record| record.requests.push(request))?;
    }
    book.log(format!(
        "Note {}, try {}: {}",
        note.id, note.tries, note.problem
    ));
    ReaderNotes::save(book, note)
}

/// Records a reader's note on structure, and sends it if it may be. Says whether it was sent.
pub(super) fn raise(book: &mut Book, note: ReaderNote, options: &BookOptions) -> Result<bool> {
    let can_try = can_try(book, &note, options)?;
    // In the final pass it waits for the contradictions, to share their editor.
    match can_try && book.state().phase.current < Phase::FinalPass {
        true => send(book, note)?,
        false => ReaderNotes::save(book, note)?,
    }
    Ok(can_try)
}

/// Whether a contradiction has lost one of its passages, where no reading will come to check it.
fn has_lapsed(book: &Book, note: &ReaderNote) -> Result<bool> {
    if note.kind == NoteKind::Contradiction && !book.config().effort.fixes_facts() {
        for place in note.places.iter().chain(&note.against) {
            if contradictions::line(book, place)?.is_none() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// What is left for the author. Unpaid promises have decisions of their own.
pub fn remaining(book: &Book) -> Result<Vec<(ReaderNote, Command)>> {
    let mut left = Vec::new();
    for note in unfiled_contradictions(book)?.into_iter().chain(open(book)?) {
        let waive = match note.kind {
            NoteKind::Promise => continue,
            NoteKind::Structure => Command::WaiveNote(note.id.as_str().into()),
            NoteKind::Contradiction => Command::WaiveContradiction(note.id.as_str().into()),
        };
        left.push((note, waive));
    }
    Ok(left)
}

/// A decision for each finding that remains. None keeps the book from being finished.
pub fn decisions(book: &Book) -> Result<Progress> {
    let until_then = match contradictions::are_binding(book) {
        true => format!(" Until then, `{}` fails.", Command::DoneStrict),
        false => String::new(),
    };
    let mut decisions = Vec::new();
    for (note, waive) in remaining(book)? {
        let Some(place) = unmended(book, &note)?.into_iter().next() else {
            continue;
        };
        let (problem, chapter) = (&note.problem, place.chapter);
        let (kind, reason) = match note.kind {
            NoteKind::Structure => (
                DecisionKind::Note,
                format!(
                    "A reader's note on chapter {chapter} was not carried out: {problem} {} \
                     Waive it when you have made the change, or chosen not to.",
                    place.fix
                ),
            ),
            _ => (
                DecisionKind::Contradiction,
                format!("{problem} Change either passage, or waive it.{until_then}"),
            ),
        };
        let (meta, mut commands) = (book.meta(chapter)?, vec![waive]);
        let is_untried = note.tries == 0 && book.config().effort.fixes_facts();
        if is_untried && meta.imported && !meta.locked && place.reach == Reach::Passage {
            commands.push(Command::RunAllowEdits);
        }
        decisions.push(Decision {
            blocking: false,
            ..Decision::new(kind, &note.id, reason, commands).chapter(chapter)
        });
    }
    Ok(Progress::waiting_on(decisions))
}

/// The contradictions that are neither mended nor waived.
pub(super) fn contradictions(book: &Book) -> Result<Vec<ReaderNote>> {
    let left = remaining(book)?.into_iter().map(|(note, _)| note);
    Ok(Vec::from_iter(
        left.filter(|note| note.kind == NoteKind::Contradiction),
    ))
}

/// Waives a note on structure or a contradiction, provided that the book has one with this id.
pub fn waive(book: &mut Book, resolution: &Resolution) -> Result<()> {
    let (kind, waiver) = match resolution.kind {
        DecisionKind::Note => (NoteKind::Structure, WaiverKind::Note),
        _ => (NoteKind::Contradiction, WaiverKind::Contradiction),
    };
    let (id, notes) = (&resolution.subject, ReaderNotes::of(book)?);
    let unfiled = unfiled_contradictions(book)?;
    let mut known = notes.notes.iter().chain(&unfiled);
    if known.any(|note| note.id == *id && note.kind == kind) {
        return waivers::add(book, Waiver::new(waiver, id, &resolution.why));
    }
    if kind == NoteKind::Contradiction {
        return archivist::waive(book, waiver, resolution);
    }
    let (next, own) = (Command::Next, Command::NoteList);
    let hint = format!("`{next}` lists the readers' notes that are open, and `{own}` your own.");
    Err(Error::refused(
        format!("no reader's note has the id `{id}`"),
        hint,
    ))
}
