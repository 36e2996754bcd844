//! `novel import --update`

use crate::api::update::UpdateReport;
use crate::book::chapter_list;
use crate::chapters::update::{Change, ChapterUpdate};
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Tone};
use crate::command::Command;
use crate::text::{capitalised, counted, grouped};

pub fn outcome(report: UpdateReport) -> Outcome {
    let (summary, details) = (summary(&report), details(&report));
    let outcome = Outcome::success(&report).message(&summary);
    let said = details.iter().chain(&report.updated.warnings).cloned();
    (outcome.messages(said)).view(move |page| show(page, &report, &summary, &details))
}

fn summary(UpdateReport { dry_run, updated }: &UpdateReport) -> String {
    let changed = updated.chapters_changed();
    if changed == 0 {
        return match updated.changed {
            true => "The file changes no chapter.",
            false => "The file changes nothing in the book.",
        }
        .to_owned();
    }
    let [words, before] = [updated.words, updated.words_before].map(|words| grouped(words as u64));
    let (changes, has) = if *dry_run {
        ("would change", "would have")
    } else {
        ("changed", "has")
    };
    format!(
        "The file {changes} {}. The book {has} {words} words; it had {before}.",
        counted(changed as u64, "chapter")
    )
}

fn details(UpdateReport { dry_run, updated }: &UpdateReport) -> Vec<String> {
    let count = |items: &[String], noun| counted(items.len() as u64, noun);
    let mut sentences = Vec::new();
    let same = updated
        .chapters
        .iter()
        .filter(|it| it.changes.is_empty())
        .count();
    if same > 0 && same < updated.chapters.len() {
        sentences.push(format!(
            "It leaves {} untouched, with all notes and verdicts.",
            counted(same as u64, "chapter")
        ));
    }
    sentences.extend(
        updated
            .matter
            .iter()
            .map(|path| format!("It has new text for {path}.")),
    );
    let settled = &updated.suggestions;
    if settled.accepted.len() + settled.refused.len() + settled.undecided.len() > 0 {
        sentences.push(format!(
            "You accepted {}, refused {} and left {} undecided.",
            count(&settled.accepted, "suggestion"),
            settled.refused.len(),
            settled.undecided.len(),
        ));
    }
    if !updated.notes.is_empty() {
        let became = if *dry_run { "would become" } else { "became" };
        sentences.push(format!(
            "Your comments {became} {}.",
            count(&updated.notes, "note")
        ));
    }
    sentences.extend(dry_run.then(|| "Nothing was written.".to_owned()));
    sentences
}

fn show(page: &mut Page, report: &UpdateReport, summary: &str, details: &[String]) {
    let updated = &report.updated;
    page.heading(summary);
    for chapter in updated.chapters.iter().filter(|it| !it.changes.is_empty()) {
        page.gap();
        let number = chapter
            .number
            .map_or(String::new(), |number| format!("{number}. "));
        page.line(Tone::Strong.on(format!("{number}{}", chapter.heading)));
        page.paragraph(2, what_changed(chapter));
        let edits = &chapter.edits;
        for edit in edits
            .edits
            .iter()
            .filter(|_| chapter.changes != [Change::Added])
        {
            let marked = |words: &str, [open, close]: [&str; 2]| match words {
                "" => String::new(),
                _ => format!(" {open}{words}{close}"),
            };
            page.spans([
                format!("    …{}", edit.lead).into(),
                Tone::Bad.on(marked(&edit.removed, ["[-", "-]"])),
                Tone::Good.on(marked(&edit.added, ["{+", "+}"])),
                format!("{}…", marked(&edit.tail, ["", ""])).into(),
            ]);
        }
        if edits.edit_count > edits.edits.len() {
            let more = counted((edits.edit_count - edits.edits.len()) as u64, "more edit");
            page.line(Tone::Faint.on(format!("    and {more}")));
        }
    }
    page.gap();
    for sentence in details {
        page.paragraph(0, sentence);
    }
    for warning in &updated.warnings {
        page.gap();
        page.paragraph(0, Tone::Warn.on(format!("Warning: {warning}")));
    }
    if let Some(undo) = &updated.undo {
        page.gap();
        page.line("To undo the update, with anything done after it:");
        page.command(undo);
        page.line("Next, see where the book stands:");
        page.command(&Command::Status);
    }
}

fn what_changed(chapter: &ChapterUpdate) -> String {
    let (was, edits) = (chapter.was.unwrap_or_default(), &chapter.edits);
    let added = counted(edits.words_added as u64, "word");
    let phrases = chapter.changes.iter().map(|change| match change {
        Change::Added => format!("new, with {added}"),
        Change::SplitOff => format!("split from what was chapter {was}"),
        Change::Split => "split".to_owned(),
        Change::Merged => format!("merged with what was {}", chapter_list(&chapter.merged)),
        Change::Moved => format!("moved from place {was}"),
        Change::Renamed => "given a new heading".to_owned(),
        Change::Revised if edits.edit_count == 0 => {
            "changed in its layout, emphasis or private notes".to_owned()
        }
        Change::Revised => format!(
            "revised, with {added} added and {} cut",
            grouped(edits.words_removed as u64)
        ),
        Change::Removed => "removed".to_owned(),
        Change::NewerInBook => "the book's text is newer than the file's, and is kept".to_owned(),
    });
    capitalised(&Vec::from_iter(phrases).join("; ")) + "."
}
