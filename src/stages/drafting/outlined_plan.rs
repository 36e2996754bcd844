//! The scene plan of a short chapter, copied from its entry in the outline.
//!
//! A second plan for a chapter that is written in one task costs a call, and crowds the chapter.

use super::{length, scene};
use crate::book::{Book, layout};
use crate::error::Result;
use crate::stages::context::outline::{Entry, Outline};
use crate::stages::context::plan_files::{self, SceneCard};
use crate::task::{Header, Progress};

const BEAT_FIELDS: [&str; 5] = ["premise", "conflict", "highlight", "outcome", "ends on"];

struct Pages {
    scenes: String,
    beats: String,
}

impl Pages {
    /// `None` if the entry lacks any part of a scene's card, as one written by hand may.
    fn from_entry(entry: &Entry) -> Option<Self> {
        let field = |name| entry.field(name).filter(|text| !text.is_empty());
        let heading = "Scene 1: the whole chapter".to_owned();
        let card = SceneCard {
            heading: heading.clone(),
            pov: field("pov")?,
            location: field("setting")?,
            characters: field("characters")?.to_owned(),
            goal: field("premise")?,
            conflict: field("conflict")?,
            outcome: field("outcome")?,
        };
        let beats = Vec::from_iter(BEAT_FIELDS.into_iter().filter_map(field).map(str::to_owned));
        Some(Self {
            scenes: plan_files::scenes_page(entry.number, &[card]),
            beats: plan_files::beats_page(entry.number, [(heading, &beats)].into_iter()),
        })
    }

    fn of(book: &Book, chapter: u32) -> Result<Option<Self>> {
        Ok(Outline::of(book)?.entry(chapter).and_then(Self::from_entry))
    }

    fn files(&self, chapter: u32) -> [(String, &str); 2] {
        [(layout::SCENES, &self.scenes), (layout::BEATS, &self.beats)]
            .map(|(file, page)| (layout::chapter_file(chapter, file), page.as_str()))
    }
}

/// Settled if the chapter needs a plan of its own.
pub fn progress(book: &Book, chapter: u32) -> Result<Progress> {
    let is_short = scene::fits_one_task(book, length::aim(book, chapter)?)?;
    let Some(pages) = Pages::of(book, chapter)?.filter(|_| is_short) else {
        return Ok(Progress::Settled);
    };
    let summary = format!("Take the plan of chapter {chapter} from the outline");
    let header = Header::mechanical("copy-plan", summary).chapter(chapter);
    Ok(Progress::mechanical(header, move |book| {
        for (path, page) in pages.files(chapter) {
            book.write(&path, page)?;
        }
        book.state_mut().set_cursor(chapter, 0, 0);
        Ok(())
    }))
}

/// Whether the chapter's scenes and beats say nothing that its entry in the outline does not.
pub fn repeats_outline(book: &Book, chapter: u32) -> Result<bool> {
    let Some(pages) = Pages::of(book, chapter)? else {
        return Ok(false);
    };
    for (path, page) in pages.files(chapter) {
        if book.text(&path)?.as_deref() != Some(page) {
            return Ok(false);
        }
    }
    Ok(true)
}
