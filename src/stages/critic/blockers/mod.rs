//! The critic's blockers that are still live, and the waivers that let some of them stand.

mod line;
pub(super) mod reader;
#[cfg(test)]
mod tests;

use self::reader::Blocker;
#[cfg(test)]
pub use self::reader::live_blockers;
use super::page;
use crate::book::waivers::{self, Waiver, WaiverKind};
use crate::book::{Book, Unmet};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::Fingerprint;

/// The blockers in a chapter's notes that are neither resolved nor waived.
pub fn live(book: &Book, chapter: u32) -> Result<Vec<Blocker>> {
    let mut live = page::blockers(book, chapter)?;
    if !live.is_empty() {
        let mut waivers = waivers::list(book)?;
        waivers.retain(|waiver| {
            waiver.kind == WaiverKind::Blocker && waiver.id == chapter.to_string()
        });
        live.retain(|blocker| {
            let finding = Fingerprint::of(&blocker.label);
            !waivers
                .iter()
                .any(|waiver| waiver.findings.contains(&finding))
        });
    }
    Ok(live)
}

/// The hashes by which waivers know a chapter's blockers, waived or not.
pub fn fingerprints(book: &Book, chapter: u32) -> Result<Vec<Fingerprint>> {
    let blockers = page::blockers(book, chapter)?;
    Ok(Vec::from_iter(
        blockers.iter().map(|it| Fingerprint::of(&it.label)),
    ))
}

/// Lets the blockers that a chapter has now stand. A later one will still block.
pub fn waive(book: &mut Book, chapter: u32, why: &str) -> Result<()> {
    let findings: Vec<_> = live(book, chapter)?
        .iter()
        .map(|blocker| Fingerprint::of(&blocker.label))
        .collect();
    if findings.is_empty() {
        let hint = format!("`{}` names the chapters that have one.", Command::Done);
        return Err(Error::refused(
            format!("chapter {chapter} has no live blocker"),
            hint,
        ));
    }
    let waiver = Waiver::new(WaiverKind::Blocker, chapter, why);
    waivers::add(book, Waiver { findings, ..waiver })
}

pub fn unresolved(book: &Book) -> Result<Vec<Unmet>> {
    let mut unmet = Vec::new();
    for chapter in book.state().numbers() {
        for Blocker { label, line } in live(book, chapter)? {
            let fault = format!("has a live blocker on line {line}: {label}");
            unmet.push(Unmet {
                chapters: vec![chapter],
                ..Unmet::in_file(&page::path(chapter), fault)
            });
        }
    }
    Ok(unmet)
}
