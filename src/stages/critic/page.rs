//! `critic-notes.md`, which shows the stored findings until a person writes or changes it.

use std::sync::Arc;

use super::blockers::reader::{self, Blocker};
use crate::book::annotation::{Annotation, Severity};
use crate::book::{Book, layout};
use crate::error::Result;
use crate::stages::drafting::PipelineRecord;
use crate::text::{Fingerprint, one_line, without_notes};

pub fn path(chapter: u32) -> String {
    layout::chapter_file(chapter, layout::CRITIC_NOTES)
}

pub fn render(chapter: u32, pass: u32, findings: &[Annotation], dropped: usize) -> String {
    let mut page = format!("# Critic notes: chapter {chapter}, pass {pass}\n");
    if !findings.iter().any(|finding| finding.severity.is_serious()) {
        page += "\nNo BLOCKER. No MAJOR.\n";
    }
    if dropped > 0 {
        page += &format!(
            "\nFindings dropped because their quotes are not in the chapter: {dropped}.\n"
        );
    }
    for group in findings.chunk_by(|a, b| a.severity == b.severity) {
        page += &format!("\n## {}\n", group[0].severity);
        for (number, finding) in (1..).zip(group) {
            page += &format!(
                "\n### {}\n\n> {}\n\nProblem: {}\n\nFix: {}\n",
                title(number, finding),
                one_line(&finding.quote),
                one_line(&finding.problem),
                one_line(&finding.fix),
            );
        }
    }
    page
}

/// Once a person has changed the page it is read as text, and even then the critic's own words
/// must neither raise a blocker nor resolve one.
fn title(number: usize, finding: &Annotation) -> String {
    let letter = ["B", "M", "m", "t"][finding.severity as usize];
    let label = one_line(&finding.label).replace(['[', '('], "‹");
    let label = label.replace([']', ')'], "›").replace("<!--", "");
    let label = label.replace("%%", "").replace("BLOCKER", "fault");
    format!("{letter}{number} — {label}")
}

/// The chapter's record, if its page is still the one that was rendered from it.
fn rendered_from(book: &Book, chapter: u32) -> Result<Option<Arc<PipelineRecord>>> {
    let Some(page) = book.parsed(&path(chapter), |page| Ok(Fingerprint::of(page)))? else {
        return Ok(None);
    };
    Ok(Some(PipelineRecord::of(book, chapter)?).filter(|record| record.critic.page == Some(*page)))
}

/// The findings of the critic's last pass, or what a person has made of them.
pub fn annotations(book: &Book, chapter: u32) -> Result<Vec<Annotation>> {
    if let Some(record) = rendered_from(book, chapter)? {
        return Ok(record.critic.findings.clone());
    }
    let page = book.text(&path(chapter))?.unwrap_or_default();
    Ok(reader::annotations(&without_notes(&page)))
}

/// The blockers that are not resolved, under their titles on the page.
pub fn blockers(book: &Book, chapter: u32) -> Result<Vec<Blocker>> {
    let Some(record) = rendered_from(book, chapter)? else {
        let read = book.parsed(&path(chapter), |page| Ok(reader::live_blockers(page)))?;
        return Ok(Vec::clone(&read.unwrap_or_default()));
    };
    let page = book.text(&path(chapter))?.unwrap_or_default();
    let findings = (1..).zip(&record.critic.findings);
    let live = findings.filter(|(_, f)| f.severity == Severity::Blocker && !f.resolved);
    let blocker = |(number, finding)| {
        let title = title(number, finding);
        let above = page
            .lines()
            .take_while(|line| line.strip_prefix("### ") != Some(&title));
        Blocker {
            line: above.count() + 1,
            label: title.trim_end().to_owned(),
        }
    };
    Ok(live.map(blocker).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_record_and_its_page_give_the_same_blockers() {
        let mut book = crate::testing::book_of(&[]);
        let labels = [
            "Late [resolved]",
            "(resolved)",
            "x\n## BLOCKER\n### B9 — y",
            "a blocker: no",
            "<!-- x",
            "None.",
            "",
        ];
        for words in labels {
            for (severity, live) in [(Severity::Blocker, 1), (Severity::Minor, 0)] {
                let findings = vec![Annotation {
                    severity,
                    label: words.into(),
                    ..Annotation::request("was late".into(), words.into(), words.into())
                }];
                let page = render(1, 1, &findings, 2);
                book.write(&path(1), &page).unwrap();
                PipelineRecord::amend(&mut book, 1, |record| {
                    record.critic.page = Some(Fingerprint::of(&page));
                    record.critic.findings = findings.clone();
                })
                .unwrap();
                assert_eq!(annotations(&book, 1).unwrap(), findings);
                let stored = blockers(&book, 1).unwrap();
                assert_eq!(
                    (stored.len(), &stored),
                    (live, &reader::live_blockers(&page)),
                    "{page}"
                );

                book.write(&path(1), "- BLOCKER: mine\n- BLOCKER: this too\n")
                    .unwrap();
                assert_eq!(blockers(&book, 1).unwrap().len(), 2);
            }
        }
    }
}
