//! Where each of the author's notes stands, for a script and in plain sentences.

use serde::Serialize;

use super::consent;
use crate::book::author_notes::{
    AuthorNote, AuthorNotes, ChangeStatus, ChapterChange, NoteState, PageChange, Triage,
};
use crate::book::{Book, chapter_list, layout};
use crate::command::Command;
use crate::error::Result;
use crate::task::job;

#[derive(Clone, Debug, Serialize)]
pub struct NoteSummary {
    pub id: String,
    pub state: NoteState,
    pub text: String,
    pub chapter: Option<u32>,
    /// What it was taken to mean; empty until it has been read.
    pub reading: String,
    pub rule: Option<String>,
    pub pages: Vec<PageChange>,
    pub chapters: Vec<ChapterChange>,
    /// What has come of it, and what is still to come.
    pub progress: Vec<String>,
}

pub fn all(book: &Book) -> Result<Vec<NoteSummary>> {
    let (options, mut summaries) = (job::book_options(book)?, Vec::new());
    for note in &AuthorNotes::of(book)?.notes {
        let needs_consent = !note.withdrawn && consent::is_needed(book, note, &options)?;
        summaries.push(NoteSummary {
            state: note.state(),
            progress: progress(note, needs_consent),
            id: note.id.clone(),
            text: note.text.clone(),
            chapter: note.chapter,
            reading: note.reading.clone(),
            rule: note.rule.clone(),
            pages: note.pages.clone(),
            chapters: note.chapters.clone(),
        });
    }
    Ok(summaries)
}

fn progress(note: &AuthorNote, needs_consent: bool) -> Vec<String> {
    use ChangeStatus::{Honoured, Missed, Suggested, ToCheck, ToEdit, ToPlan, ToRewrite};
    let pages = |done| {
        let pages = note.pages.iter().filter(|page| page.done == done);
        let pages = Vec::from_iter(pages.map(|page| layout::shown(&page.path)));
        (!pages.is_empty()).then(|| pages.join(", "))
    };
    let chapters = |statuses: &[ChangeStatus]| {
        let numbers = note.chapters_in(statuses);
        (!numbers.is_empty()).then(|| chapter_list(&numbers))
    };
    if note.withdrawn {
        let has_changed = pages(true).is_some() || chapters(&[ToCheck, Honoured, Missed]).is_some();
        let history = Command::History;
        let kept = format!("What it had changed stays so; `{history}` has the earlier versions.");
        return Vec::from_iter(has_changed.then_some(kept));
    }
    let approve = Command::Approve(note.id.as_str().into());
    let review = Command::Review;
    let lines = [
        match note.triage {
            Triage::Due => Some("It has yet to be read, and comes before any other work.".into()),
            Triage::AwaitsOutline => {
                Some("The plans follow it, and the outline will be checked against it.".into())
            }
            Triage::Done => None,
        },
        (note.rule.as_ref()).map(|rule| format!("All later prose keeps to this rule: {rule}")),
        needs_consent.then(|| format!("It waits for you to run `{approve}`.")),
        pages(true).map(|it| format!("It has changed {it}.")),
        pages(false).map(|it| format!("It is to change {it}.")),
        chapters(&[ToPlan]).map(|it| format!("It is to change the outline of {it}.")),
        chapters(&[ToEdit, ToRewrite]).map(|it| format!("It is to change the text of {it}.")),
        chapters(&[ToCheck]).map(|it| format!("A reader will check {it} against it.")),
        chapters(&[Honoured]).map(|it| format!("A reader found it honoured in {it}.")),
        chapters(&[Suggested]).map(|it| format!("It left suggestions in {it}, for `{review}`.")),
        chapters(&[Missed]).map(|it| format!("It was not honoured in {it}.")),
    ];
    let mut lines = Vec::from_iter(lines.into_iter().flatten());
    if lines.is_empty() {
        lines.push("Nothing is left to do for it.".to_owned());
    }
    lines
}
