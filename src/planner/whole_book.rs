//! The book's own job: the phases in order, from the premise to `done`.

use super::{chapter, final_pass};
use crate::book::state::Phase;
use crate::book::{self, Book, Compiled, Unmet, compiled, conflicts, length, manifest};
use crate::command::Command;
use crate::error::Result;
use crate::progress;
use crate::progress::reconcile::{self, Action};
use crate::stages::{planning, readers, steering};
use crate::task::{BookOptions, Decision, DecisionKind, Header, OnEscalation, Progress};

pub fn progress(book: &Book, options: &BookOptions) -> Result<Progress> {
    if book::is_placeholder(book) {
        let reason = "There is no book here yet: working/ holds only the judgments of loose files.";
        let commands = [Command::StateInit, Command::Import];
        let decision = Decision::new(DecisionKind::Mend, "", reason, commands);
        return Ok(Progress::waiting(decision));
    }
    let phase = book.state().phase.current;
    if phase < Phase::Drafting {
        return steering::progress(book, options)?.then(|| plans(book));
    }
    // No model is to read, judge or edit an unresolved merge.
    if !conflicts::merge_conflicts(book)?.is_empty() {
        return coherent(book);
    }
    steering::progress(book, options)?
        .then(|| prose(book, options)?.meanwhile(|| steering::consent::remaining(book)))
}

/// A pause comes before the chapters are recorded, so that they follow the outline as approved.
fn plans(book: &Book) -> Result<Progress> {
    let work = planning::work(book)?;
    if work.needs_model() {
        return Ok(work);
    }
    (steering::approvals::after_phase(book)?.then(|| Ok(work))?).then(|| advance(book))
}

fn prose(book: &Book, options: &BookOptions) -> Result<Progress> {
    let drafted = planning::derive(book)?.then(|| chapters(book, options))?;
    match book.state().phase.current {
        Phase::Drafting => drafted.then(|| coherent(book))?.then(|| advance(book)),
        _ => (drafted.then(|| final_pass::progress(book, options))?)
            .meanwhile(|| readers::fixes::decisions(book)),
    }
}

/// The first chapter with work to do. One that waits for a person does not hold up the rest.
fn chapters(book: &Book, options: &BookOptions) -> Result<Progress> {
    let mut decisions = Vec::new();
    for number in book.state().numbers() {
        if !chapter::is_begun(book, number)?
            && let work @ Progress::Work(_) = readers::knitting::progress(book, options)?
        {
            return Ok(work);
        }
        match chapter::progress(book, number, options)? {
            Progress::Settled => {}
            Progress::Waiting(waiting) => decisions.extend(waiting),
            work => return Ok(work),
        }
        let escalated = decisions
            .last()
            .is_some_and(|last| last.kind != DecisionKind::Blocker);
        if escalated && options.on_escalation == OnEscalation::Stop {
            return Ok(Progress::Waiting(decisions));
        }
    }
    Progress::waiting_on(decisions).meanwhile(|| readers::knitting::progress(book, options))
}

/// Leaves the present phase, or asks a person for what its exit rules still lack.
pub(super) fn advance(book: &Book) -> Result<Progress> {
    let phase = book.state().phase.current;
    let Some(next) = phase.next() else {
        return Ok(Progress::Settled);
    };
    let unmet = progress::unmet_in(book, phase)?;
    if !unmet.is_empty() {
        return Ok(Progress::waiting(mend(
            &unmet,
            Command::StateAdvanceByForce,
        )));
    }
    let summary = match next.next() {
        Some(_) => format!("Begin the {} phase", next.in_words()),
        None => "Mark the book as finished".to_owned(),
    };
    let header = Header::mechanical("advance", summary);
    Ok(Progress::mechanical(header.numbered(phase), |book| {
        keep_derived_files_fresh(book)?;
        progress::advance_phase(book, None).map(drop)
    }))
}

/// Repairs a state that edits by hand have left behind, as `state reconcile` would.
pub(super) fn coherent(book: &Book) -> Result<Progress> {
    let violations = progress::check::check(book)?;
    if violations.is_empty() {
        return Ok(Progress::Settled);
    }
    if reconcile::reconcile(&mut book.clone())?.action == Action::Refuse {
        let unmet = violations.iter().map(|found| {
            Unmet::new(
                format!("{}. {}", found.reason, found.hint),
                Command::StateReconcile,
            )
        });
        let mut decision = mend(&unmet.collect::<Vec<_>>(), Command::StateReconcile);
        if manifest::next_folder_exists(book) {
            (decision.commands).insert(0, Command::ChapterAdd);
        }
        return Ok(Progress::waiting(decision));
    }
    let header = Header::mechanical("reconcile", "Bring the records into line with the files");
    Ok(Progress::mechanical(header, |book| {
        reconcile::reconcile(book).map(drop)
    }))
}

pub(super) fn mend(unmet: &[Unmet], command: Command) -> Decision {
    let reasons: Vec<&str> = unmet
        .iter()
        .map(|unmet| unmet.reason.trim_end_matches('.'))
        .collect();
    let reason = format!("This needs mending by hand: {}.", reasons.join("; "));
    Decision::new(DecisionKind::Mend, "", reason, [command])
}

/// After every step the counts are true, and `compiled.md`, once it exists, is current.
pub fn keep_derived_files_fresh(book: &mut Book) -> Result<()> {
    if book.state().chapters.is_empty() {
        return Ok(());
    }
    match compiled::compiled(book)? {
        Compiled::Stale => compiled::compile(book),
        _ => length::recount(book),
    }
    .map(drop)
}
