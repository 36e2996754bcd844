//! The planning phases, from the premise to the chapter outline.
//!
//! A phase has work only while its exit rules fail, and a reply is accepted only if it makes them
//! hold. So files written by hand count, and no task can come round twice.

pub mod amend;
mod assignment;
mod beat_sheet;
mod cast;
mod characters;
mod concepts;
mod conflict;
pub mod exit;
mod form;
mod merged;
mod names;
mod outline;
mod outline_review;
mod outline_revision;
mod premise;
mod reader;
mod record;
mod scale;
mod schedule;
mod sequences;
mod setting;
#[cfg(test)]
mod tests;
mod treatment;
mod voice;

pub use self::assignment::READ_WHOLE_WORDS;
use self::assignment::{Assignment, Source};
pub use self::scale::{Scale, chapters_asked};
use super::context::outline::Outline;
use super::continuity::archivist;
use crate::book::state::Phase;
use crate::book::{Book, chapters_where, layout, waivers};
use crate::error::Result;
use crate::task::Progress;

/// The work of the present phase; settled once there is none.
pub fn work(book: &Book) -> Result<Progress> {
    let current = book.state().phase.current;
    treatment::sent_back(book)?
        .then(|| concepts::progress(book))?
        .then(|| merged::progress(book, current))?
        .then(|| phase(book, current, Source::Idea))
}

/// Works out the plans that an imported book lacks, from its text. No draft is touched.
pub fn derive(book: &Book) -> Result<Progress> {
    if !awaits_derived_plans(book)? {
        return Ok(Progress::Settled);
    }
    for &earlier in Phase::Drafting.earlier() {
        if waivers::covers(book, waivers::WaiverKind::Phase, earlier.name())? {
            continue;
        }
        let progress = phase(book, earlier, Source::Manuscript)?;
        if !progress.is_settled() {
            return summarise(book)?.then(|| Ok(progress));
        }
    }
    Ok(Progress::Settled)
}

pub fn awaits_derived_plans(book: &Book) -> Result<bool> {
    let imported = chapters_where(book, |n| Ok(book.meta(n)?.imported))?;
    Ok(!imported.is_empty() && !is_planned(book)?)
}

/// A quick look, since this is asked before every task of the book.
fn is_planned(book: &Book) -> Result<bool> {
    let mut files = Phase::Drafting
        .earlier()
        .iter()
        .flat_map(|phase| assignment::files(*phase));
    Ok(files.all(|path| book.exists(path))
        && book.exists(layout::OUTLINE)
        && Outline::of(book)?.entries.len() >= book.state().chapters.len())
}

/// A manuscript too long to be read whole is planned from the archivist's summaries.
fn summarise(book: &Book) -> Result<Progress> {
    if assignment::is_read_whole(book)? {
        return Ok(Progress::Settled);
    }
    let mut chapters = book.state().numbers();
    chapters.try_fold(Progress::Settled, |so_far, n| {
        so_far.then(|| archivist::chapter(book, n))
    })
}

fn phase(book: &Book, phase: Phase, source: Source) -> Result<Progress> {
    let assignment = Assignment::new(book, phase, source)?;
    match phase {
        Phase::Premise => premise::progress(book, assignment),
        Phase::Treatment => assignment.step_if_owed(treatment::Treatment::first),
        Phase::Characters => characters::progress(book, assignment),
        Phase::ConflictAnalysis => assignment.step_if_owed(conflict::ConflictMap),
        Phase::Setting => assignment.step_if_owed(setting::Setting),
        Phase::ReaderFit => assignment.step_if_owed(reader::ReaderFit),
        Phase::Stc => assignment.step_if_owed(beat_sheet::BeatSheet),
        Phase::ChapterPlanning => outline::progress(book, assignment),
        Phase::Drafting | Phase::FinalPass | Phase::Done => Ok(Progress::Settled),
    }
}
