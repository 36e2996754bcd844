//! A chapter's plans as one value, so that a rewrite can replace them and an escalation restore them.

use crate::book::{Book, layout};
use crate::error::Result;
use crate::stages::context;
use crate::stages::gate::history::ChapterPlan;

pub(super) fn read(book: &Book, chapter: u32) -> Result<ChapterPlan> {
    let file = |name| book.text(&layout::chapter_file(chapter, name));
    Ok(ChapterPlan {
        entry: context::outline_entry(book, chapter)?,
        scenes: file(layout::SCENES)?.map(|text| text.to_string()),
        beats: file(layout::BEATS)?.map(|text| text.to_string()),
    })
}

pub(super) fn write(book: &mut Book, chapter: u32, plan: &ChapterPlan) -> Result<()> {
    if let Some(entry) = &plan.entry {
        context::replace_outline_entry(book, chapter, entry)?;
    }
    for (name, text) in [(layout::SCENES, &plan.scenes), (layout::BEATS, &plan.beats)] {
        let path = layout::chapter_file(chapter, name);
        match text {
            Some(text) => book.write(&path, text)?,
            None => book.remove(&path)?,
        }
    }
    Ok(())
}
