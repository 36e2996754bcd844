//! `novel gate --continuity-only`, and the list of contradictions that a critique ends with.

use crate::api::gate;
use crate::book::Project;
use crate::cli::envelope::Exit;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Tone};
use crate::error::Result;
use crate::stages::readers::contradictions::OpenContradiction;
use crate::task::GateJob;
use crate::text::counted;

const NONE: &str = "No contradiction is open.";

pub fn outcome(project: &Project, job: &GateJob) -> Result<Outcome> {
    let result = gate::continuity(project, job)?;
    let is_clear = result.contradictions.is_empty();
    Ok(Outcome::new(Exit::finding_if(!is_clear), &result)
        .messages(is_clear.then(|| NONE.to_owned()))
        .messages(messages(&result.contradictions))
        .view(move |page| match is_clear {
            true => page.line(Tone::Good.on(NONE)),
            false => show(page, &result.contradictions),
        }))
}

pub fn messages(open: &[OpenContradiction]) -> Vec<String> {
    open.iter().map(|found| found.problem.clone()).collect()
}

pub fn show(page: &mut Page, open: &[OpenContradiction]) {
    if open.is_empty() {
        return;
    }
    let count = counted(open.len() as u64, "contradiction");
    page.heading(format!("The book has {count}"));
    let advice = "Change either passage. If both are meant, the command under them says so.";
    page.paragraph(0, advice);
    for found in open {
        page.gap();
        page.paragraph(2, &found.problem);
        if let (Some(line), Some(other_line)) = (found.line, found.other_line) {
            let (chapter, other) = (found.chapter, found.other_chapter);
            let places = format!(
                "See line {line} of chapter {chapter}, and line {other_line} of chapter {other}."
            );
            page.paragraph(2, Tone::Faint.on(places));
        }
        page.command(&found.command);
    }
}
