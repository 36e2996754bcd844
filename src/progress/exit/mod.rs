//! What each phase must leave behind, and the step from one phase to the next.
//!
//! Only what code can be sure of is refused. The rest is a warning.

mod cast;
pub mod structure;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::sections::{Sections, fold, list_item, mentions};
use super::{Unmet, done, gates, recount, refusal};
use crate::error::{Error, Result};
use crate::project::waivers::{self, Waiver};
use crate::project::{Book, layout};
use crate::state::Phase;
use crate::text;

const LONGEST_LOGLINE: usize = 30;

#[derive(Clone, Debug, Default)]
pub struct ExitReport {
    pub unmet: Vec<Unmet>,
    pub warnings: Vec<String>,
    /// Whether to make the slow checks that can only warn. The planner has no use for them.
    is_thorough: bool,
}

#[derive(Clone, Debug)]
pub struct Advanced {
    pub from: Phase,
    pub to: Phase,
    pub warnings: Vec<String>,
}

impl ExitReport {
    pub fn hold(&self) -> bool {
        self.unmet.is_empty()
    }

    fn fail(&mut self, path: &str, fault: impl AsRef<str>) {
        self.unmet.push(Unmet::in_file(path, fault));
    }

    fn warn(&mut self, path: &str, doubt: impl AsRef<str>) {
        self.warnings.push(Unmet::in_file(path, doubt).reason);
    }

    /// The text of a file that must be there, with more in it than headings.
    fn require(&mut self, book: &Book, path: &str) -> Result<Option<Arc<str>>> {
        let text = book.text(path)?;
        match &text {
            None => self.fail(path, "is missing"),
            Some(text) if !text::has_words(text) => self.fail(path, "has nothing in it yet"),
            Some(_) => return Ok(text),
        }
        Ok(None)
    }
}

/// What keeps the book in `phase`, and what is only doubtful.
pub fn exit_rules(book: &Book, phase: Phase) -> Result<ExitReport> {
    examine(book, phase, true)
}

/// What keeps the book in `phase`.
pub fn unmet_in(book: &Book, phase: Phase) -> Result<Vec<Unmet>> {
    Ok(examine(book, phase, false)?.unmet)
}

fn examine(book: &Book, phase: Phase, is_thorough: bool) -> Result<ExitReport> {
    let mut report = ExitReport {
        is_thorough,
        ..ExitReport::default()
    };
    match phase {
        Phase::Premise => premise(book, &mut report)?,
        Phase::Treatment => treatment(book, &mut report)?,
        Phase::Characters => cast::characters(book, &mut report)?,
        Phase::ConflictAnalysis => cast::conflicts(book, &mut report)?,
        Phase::Setting => cast::setting(book, &mut report)?,
        Phase::ReaderFit => reader_fit(book, &mut report)?,
        Phase::Stc => structure::beat_sheet(book, &mut report)?,
        Phase::ChapterPlanning => structure::outline(book, &mut report)?,
        Phase::Drafting => {
            report.unmet = [done::unflagged(book)?, gates::unknitted(book)?].concat()
        }
        Phase::FinalPass => report.unmet = done::unmet_but_phase(book)?,
        Phase::Done => {}
    }
    Ok(report)
}

/// Leaves the present phase. `force` is the reason for doing so with its rules unmet.
pub fn advance_phase(book: &mut Book, force: Option<&str>) -> Result<Advanced> {
    let from = book.state().phase.current;
    let Some(to) = from.next() else {
        let hint = "`novel done` shows whether anything is still open.";
        return Err(Error::refused(
            "the book is already in its last phase",
            hint,
        ));
    };
    if to == Phase::Drafting && book.state().chapters.is_empty() {
        let unmet = unmet_in(book, from)?;
        let hint =
            "Plan them with `novel next`, or record your own with `novel state set-chapters`.";
        return Err(refusal("drafting cannot begin with no chapters", &unmet).with_hint(hint));
    }
    let ExitReport {
        unmet, warnings, ..
    } = exit_rules(book, from)?;
    if !unmet.is_empty() {
        let why =
            force.ok_or_else(|| refusal(&format!("the {from} phase is not finished"), &unmet))?;
        waivers::add(book, Waiver::new(waivers::Kind::Phase, from, why))?;
    }
    book.state_mut().enter(to);
    if to == Phase::Drafting {
        book.state_mut().set_cursor(1, 0, 0);
    } else if to > Phase::Drafting {
        recount(book)?;
    }
    book.log(format!("Moved from {from} to {to}."));
    Ok(Advanced { from, to, warnings })
}

fn premise(book: &Book, report: &mut ExitReport) -> Result<()> {
    let Some(text) = report.require(book, layout::PREMISE)? else {
        return Ok(());
    };
    let sections = Sections::of(&text);
    let logline = sections
        .find("logline")
        .or_else(|| sections.find("log line"));
    let logline = logline.map(|section| section.first_paragraph());
    let words = logline.map_or(0, text::count_words);
    if logline.is_none() {
        report.fail(layout::PREMISE, "has no Logline section");
    } else if words > LONGEST_LOGLINE {
        report.fail(
            layout::PREMISE,
            format!("has a logline of {words} words; the most is {LONGEST_LOGLINE}"),
        );
    }
    // A title that says "Premise" spans the logline too, and proves nothing by that.
    let has_paragraph = sections.named(&["premise"]).any(|section| match logline {
        Some(logline) if section.body.contains(logline) => {
            text::count_words(&section.body) > words + 5
        }
        _ => true,
    });
    if !has_paragraph {
        report.fail(layout::PREMISE, "has no Premise section");
    }
    Ok(())
}

fn treatment(book: &Book, report: &mut ExitReport) -> Result<()> {
    let Some(text) = report.require(book, layout::TREATMENT)? else {
        return Ok(());
    };
    let sections = Sections::of(&text);
    for (name, shown) in [("ending", "Ending"), ("theme", "Themes")] {
        if sections.find(name).is_none() {
            report.fail(layout::TREATMENT, format!("has no {shown} section"));
        }
    }
    if sections.named(&["act"]).count() < 3 {
        report.warn(layout::TREATMENT, "does not seem to be laid out in acts");
    }
    if sections
        .find("ending")
        .is_some_and(|ending| ending.body.trim_end().ends_with('?'))
    {
        report.warn(
            layout::TREATMENT,
            "ends on a question; the plan should commit to an ending",
        );
    }
    Ok(())
}

fn reader_fit(book: &Book, report: &mut ExitReport) -> Result<()> {
    if let Some(audience) = report.require(book, layout::AUDIENCE)? {
        let names = ["job", "jtbd", "hire", "hiring"];
        if Sections::of(&audience).named(&names).next().is_none() {
            match names.iter().any(|name| mentions(&fold(&audience), name)) {
                true => report.warn(
                    layout::AUDIENCE,
                    "gives the reader's job no section of its own",
                ),
                false => report.fail(layout::AUDIENCE, "has no \"Job to be done\" section"),
            }
        }
    }
    if let Some(comps) = report.require(book, layout::COMPS)? {
        let entries = comps
            .lines()
            .filter(|line| list_item(line).is_some() || line.starts_with(['|', '*', '#']));
        if entries.count() < 3 {
            report.warn(
                layout::COMPS,
                "seems to name fewer than three comparable books",
            );
        }
    }
    Ok(())
}
