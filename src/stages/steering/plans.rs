//! Brings the plans into line with a note: their pages first, then the entries of unwritten
//! chapters. No draft is touched.

use schemars::JsonSchema;
use serde::Deserialize;

use super::triage;
use crate::book::author_notes::{AuthorNote, AuthorNotes, ChangeStatus, Milestone, PageChange};
use crate::book::{Book, Role, chapter_list, layout};
use crate::error::Result;
use crate::markdown;
use crate::prompt::{Keep, Prompt, material, reply};
use crate::stages::candidates::Candidates;
use crate::stages::context;
use crate::stages::planning::amend::{self, Entries};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text;

pub(super) fn progress(book: &Book, notes: &[&AuthorNote]) -> Result<Progress> {
    for &note in notes {
        if let Some(page) = note.pages.iter().find(|page| !page.done) {
            let (note, page) = (note.clone(), page.clone());
            return Ok(match amend::pages(book)?.contains(&page.path) {
                true => Progress::step(RevisePage { note, page }),
                false => pass_over(note.id, page.path),
            });
        }
        let mut numbers = note.chapters_in(&[ChangeStatus::ToPlan]);
        if !numbers.is_empty() {
            let known = triage::chapters(book)?;
            numbers.retain(|number| known.contains(number));
            numbers.truncate(amend::BATCH);
        }
        if !numbers.is_empty() {
            let (note, entries) = (note.clone(), Entries::of(book, numbers)?);
            return Ok(Progress::step(Replan { note, entries }));
        }
    }
    Ok(Progress::Settled)
}

/// For a page that has been removed since the triage, or has grown too long.
fn pass_over(id: String, path: String) -> Progress {
    let summary = format!("Leave {} as it is", layout::shown(&path));
    let header = Header::mechanical("leave", summary).under(&id);
    Progress::mechanical(header, move |book| {
        AuthorNotes::amend(book, &id, |note| note.pages.retain(|it| it.path != path))
    })
}

#[derive(Deserialize, JsonSchema)]
struct NewPage {
    /// The whole page, in Markdown.
    page: String,
}

struct RevisePage {
    note: AuthorNote,
    page: PageChange,
}

impl Step for RevisePage {
    fn header(&self) -> Header {
        let (id, shown) = (&self.note.id, layout::shown(&self.page.path));
        let summary = format!("Revise {shown} for your {id}");
        let number = self.note.pages.iter().filter(|page| page.done).count() + 1;
        (Header::new("note-page", Role::Architect, summary).under(id)).numbered(number)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let (path, page) = (&self.page.path, material::read(book, &self.page.path)?);
        let revised = self.note.pages.iter().filter(|page| page.done);
        let known = amend::pages(book)?;
        let revised = Vec::from_iter(revised.map(|it| &it.path).filter(|it| known.contains(it)));
        let revised = material::read_all(book, &revised)?;
        let prompt = Prompt::new("note-page").background(context::frozen(book)?);
        Ok(prompt
            .important("Pages already revised", revised, Keep::Start)
            .essential("The page", &page)
            .essential("The note", &self.note.text)
            .essential("What it means for this page", &self.page.change)
            .var("is_premise", path == layout::PREMISE)
            .var("redo", self.note.redo == Some(Milestone::Premise))
            .reply_words(text::count_words(&page) + 100)
            .json::<NewPage>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let NewPage { page } = reply::json(raw)?;
        let (path, old) = (&self.page.path, material::read(book, &self.page.path)?);
        if page.contains("<!--") || !text::note_spans(&page).is_empty() {
            return Err(Refusal::because("Leave out comments and front matter."));
        }
        if text::count_words(&page) * 3 < text::count_words(&old) {
            return Err(Refusal::because(
                "Give the whole page, with the parts that do not change.",
            ));
        }
        reply::keeps_language(&old, &page)?;
        amend::write_page(book, path, &page)?;
        Ok(AuthorNotes::amend(book, &self.note.id, |note| {
            let own = note.pages.iter_mut().filter(|page| page.path == *path);
            own.for_each(|page| page.done = true);
        })?)
    }
}

struct Replan {
    note: AuthorNote,
    entries: Entries,
}

impl Step for Replan {
    fn header(&self) -> Header {
        let (id, numbers) = (&self.note.id, self.entries.numbers());
        let summary = format!("Plan {} again for your {id}", chapter_list(numbers));
        (Header::new("note-outline", Role::Architect, summary).under(id)).numbered(numbers[0])
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let changes = (self.note.chapters.iter()).filter(|it| !it.change.is_empty());
        let changes = changes.map(|it| format!("Chapter {}: {}", it.chapter, it.change));
        let title = "What it means for each chapter";
        Ok((self.entries.prompt(book, "note-outline")?)
            .important(title, markdown::bullets(changes), Keep::Start)
            .essential("The note", &self.note.text))
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        self.entries.write(book, raw)?;
        for &chapter in self.entries.numbers() {
            // Scenes that were planned, or tried, for the old entry would outvote the new one.
            if !book.draft(chapter)?.has_prose() {
                book.remove(&layout::chapter_file(chapter, layout::SCENES))?;
                book.remove(&layout::chapter_file(chapter, layout::BEATS))?;
                Candidates::forget(book, chapter)?;
            }
        }
        Ok(AuthorNotes::amend(book, &self.note.id, |note| {
            for &chapter in self.entries.numbers() {
                note.amend_chapter(chapter, |it| it.status = ChangeStatus::ToCheck);
            }
        })?)
    }
}
