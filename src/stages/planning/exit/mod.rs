//! What each planning phase must leave behind.
//!
//! Only what code can be sure of is refused. The rest is a warning.

mod cast;
pub mod structure;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::book::state::Phase;
use crate::book::{Book, Unmet, layout};
use crate::error::Result;
use crate::markdown::sections::{Sections, fold, list_item, mentions};
use crate::text;

const LONGEST_LOGLINE: usize = 30;

#[derive(Clone, Debug, Default)]
pub struct ExitReport {
    pub unmet: Vec<Unmet>,
    pub warnings: Vec<String>,
    /// Whether to make the slow checks that can only warn. The planner has no use for them.
    is_thorough: bool,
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

/// What keeps the book in a planning phase.
pub fn unmet_plans(book: &Book, phase: Phase) -> Result<Vec<Unmet>> {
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
        Phase::Drafting | Phase::FinalPass | Phase::Done => {}
    }
    Ok(report)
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
        let fault = format!("has a logline of {words} words; the most is {LONGEST_LOGLINE}");
        report.fail(layout::PREMISE, fault);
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
        let fault = "ends on a question; the plan should commit to an ending";
        report.warn(layout::TREATMENT, fault);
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
            let fault = "seems to name fewer than three comparable books";
            report.warn(layout::COMPS, fault);
        }
    }
    Ok(())
}
