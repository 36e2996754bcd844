//! A chapter's draft, and what is known of the chapter beyond its entry in the manifest.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::{Book, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::{self, Fingerprint};

const META: &str = "chapter.json";
const WRITTEN: &str = "written.json";

#[derive(Debug, Default)]
pub struct Draft {
    /// The decoded file, private notes included.
    pub source: Arc<str>,
    words: OnceLock<usize>,
    has_prose: OnceLock<bool>,
    fingerprint: OnceLock<Fingerprint>,
}

impl Draft {
    pub fn words(&self) -> usize {
        *self.words.get_or_init(|| text::count_words(&self.source))
    }

    /// Of the prose alone, so that notes, encoding and line ends leave a verdict valid.
    pub fn fingerprint(&self) -> Fingerprint {
        *self
            .fingerprint
            .get_or_init(|| Fingerprint::of_prose(&self.source))
    }

    pub fn has_prose(&self) -> bool {
        *self.has_prose.get_or_init(|| text::has_words(&self.source))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChapterMeta {
    /// The author's own words, brought in by `import`.
    pub imported: bool,
    /// No model may change it.
    pub locked: bool,
    /// Shown in place of "Chapter N", such as "Prologue".
    pub label: Option<String>,
    /// The title of the part that begins with this chapter.
    pub part: Option<String>,
}

/// The prose as the pipeline last left it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Written {
    prose: Option<Fingerprint>,
}

impl Book {
    /// The number, if the book has such a chapter. Every command that names one asks here.
    pub fn require_chapter(&self, number: impl Into<i64>) -> Result<u32> {
        let number = number.into();
        let listed = u32::try_from(number).ok();
        let listed = listed.filter(|number| self.state().chapter(*number).is_some());
        listed.ok_or_else(|| no_chapter(number, self.state().chapters.len()))
    }

    /// A missing draft is an empty one.
    pub fn draft(&self, number: u32) -> Result<Arc<Draft>> {
        let draft = self.parsed(&layout::draft(number), |source| {
            Ok(Draft {
                source: source.clone(),
                ..Draft::default()
            })
        })?;
        Ok(draft.unwrap_or_default())
    }

    /// The pipeline's way to change prose: it recounts the chapter, and remembers the result so
    /// that a person's later edit can be told from its own.
    pub fn write_draft(&mut self, number: u32, text: impl AsRef<str>) -> Result<()> {
        self.write(&layout::draft(number), text)?;
        let draft = self.draft(number)?;
        self.state_mut().word_counts.record(number, draft.words());
        let written = Written {
            prose: Some(draft.fingerprint()),
        };
        self.write_record(&layout::chapter_record(number, WRITTEN), &written)
    }

    /// Whether the prose differs from what [`Self::write_draft`] last wrote, or was never its work.
    pub fn edited_by_person(&self, number: u32) -> Result<bool> {
        let draft = self.draft(number)?;
        let written = self.record::<Written>(&layout::chapter_record(number, WRITTEN))?;
        Ok((written.prose).map_or(draft.has_prose(), |prose| prose != draft.fingerprint()))
    }

    pub fn meta(&self, number: u32) -> Result<Arc<ChapterMeta>> {
        self.record(&layout::chapter_record(number, META))
    }

    pub fn set_meta(&mut self, number: u32, meta: ChapterMeta) -> Result<()> {
        self.write_record(&layout::chapter_record(number, META), &meta)
    }

    pub fn is_flagged(&self, number: u32) -> bool {
        self.exists(&layout::chapter_file(number, layout::DONE_FLAG))
    }

    /// The words of every draft in the manifest, as they are now.
    pub fn words(&self) -> Result<usize> {
        self.state()
            .numbers()
            .map(|number| Ok(self.draft(number)?.words()))
            .sum()
    }
}

pub fn no_chapter(number: i64, count: usize) -> Error {
    let hint = match count {
        0 => format!(
            "Bring chapters in with `{}`, or plan them with `{}`.",
            Command::Import,
            Command::Next
        ),
        _ => format!(
            "Give a number from 1 to {count}; `{}` lists the chapters.",
            Command::Status
        ),
    };
    Error::usage(format!("the book has no chapter {number}"), hint)
}
