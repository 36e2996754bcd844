//! The critic's blockers that are still live, and the waivers that let some of them stand.

mod line;
mod notes;
#[cfg(test)]
mod tests;

pub use self::notes::live_blockers;
use crate::book::waivers::{self, Kind, Waiver};
use crate::book::{Book, Unmet, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::Fingerprint;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blocker {
    pub label: String,
    /// Counted from 1.
    pub line: usize,
}

/// The blockers in a chapter's notes that are neither resolved nor waived.
pub fn live(book: &Book, chapter: u32) -> Result<Vec<Blocker>> {
    let path = layout::chapter_file(chapter, layout::CRITIC_NOTES);
    let found = book.parsed(&path, |text| Ok(live_blockers(text)))?;
    let mut live = Vec::clone(&found.unwrap_or_default());
    if !live.is_empty() {
        let mut waivers = waivers::list(book)?;
        waivers.retain(|waiver| waiver.kind == Kind::Blocker && waiver.id == chapter.to_string());
        live.retain(|blocker| {
            let finding = Fingerprint::of(&blocker.label);
            !waivers
                .iter()
                .any(|waiver| waiver.findings.contains(&finding))
        });
    }
    Ok(live)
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
    waivers::add(
        book,
        Waiver {
            findings,
            ..Waiver::new(Kind::Blocker, chapter, why)
        },
    )
}

pub fn unresolved(book: &Book) -> Result<Vec<Unmet>> {
    let mut unmet = Vec::new();
    for chapter in book.state().numbers() {
        let path = layout::chapter_file(chapter, layout::CRITIC_NOTES);
        unmet.extend(
            live(book, chapter)?
                .into_iter()
                .map(|Blocker { label, line }| Unmet {
                    chapters: vec![chapter],
                    ..Unmet::in_file(&path, format!("has a live blocker on line {line}: {label}"))
                }),
        );
    }
    Ok(unmet)
}
