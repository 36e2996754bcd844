//! The author's voice and settings, as `novel run` is given them.

use std::path::Path;

use crate::book::style::{Spelling, Tense};
use crate::book::{Author, Book, Project, layout};
use crate::error::{Error, Result};
use crate::formats::read::source;
use crate::prompt::material;
use crate::stages::context::{VOICE, VOICE_SAMPLES, samples};
use crate::text::{self, counted};

const FEWEST_WORDS: usize = 30;

/// What is not given stays as the book has it.
#[derive(Default)]
pub struct Style {
    pub sample: Option<Sample>,
    pub viewpoint: Option<String>,
    pub tense: Option<Tense>,
    pub spelling: Option<Spelling>,
    pub limits: Vec<String>,
}

/// A stretch of the author's own prose, and where the book is to keep it.
pub struct Sample {
    path: String,
    prose: String,
}

impl Project {
    /// Reads whatever `import` can.
    pub(crate) fn read_sample(&self, file: &Path) -> Result<Sample> {
        let prose = samples::excerpt(&source::read(&self.files(), file)?.document);
        if text::count_words(&prose) < FEWEST_WORDS {
            let message =
                format!("a voice cannot be learned from under {FEWEST_WORDS} words of prose");
            let hint = "Give a few pages of your own fiction, with some dialogue in them.";
            return Err(Error::input(message, hint).at(file.display().to_string()));
        }
        let name = text::slug(&file.file_stem().unwrap_or_default().to_string_lossy());
        let path = format!("{}/sample-{name}.md", samples::VOICE_BANK);
        Ok(Sample { path, prose })
    }
}

impl Style {
    /// Stages what differs from the book's own, and returns what the author should know.
    pub(super) fn apply(&self, book: &mut Book) -> Result<Vec<String>> {
        book.set_author(Author::Person);
        let config = book.config().clone();
        let tense = self.tense.filter(|new| Some(*new) != config.tense);
        let spelling = self.spelling.filter(|new| Some(*new) != config.spelling);
        let viewpoint = self
            .viewpoint
            .clone()
            .filter(|new| Some(new) != config.viewpoint.as_ref());
        let mut changed = false;
        for (key, value) in [
            ("viewpoint", viewpoint),
            ("tense", tense.map(|tense| tense.to_string())),
            ("spelling", spelling.map(|spelling| spelling.to_string())),
        ] {
            changed |= value.is_some();
            value.map_or(Ok(()), |value| book.set_config(key, &value))?;
        }
        // A limit is added and never replaced, so that giving a second does not lift the first.
        let mut limits = config.limits.clone();
        for limit in self.limits.iter().filter(|limit| !limit.trim().is_empty()) {
            limits.extend((!limits.contains(limit)).then(|| limit.clone()));
        }
        if limits != config.limits {
            book.set_config_list("limits", &limits)?;
            changed = true;
        }
        let mut notes = Vec::new();
        if changed && book.words()? > 0 {
            notes.push(
                "The new settings hold from here on; they rewrite nothing already written.".into(),
            );
        }
        if let Some(sample) = &self.sample {
            notes.extend(sample.store(book)?);
        }
        for path in samples::unreadable(book)?
            .iter()
            .map(|path| layout::shown(path))
        {
            notes.push(format!(
                "No prose could be read from {path}, so it is not used. Save it as DOCX, ODT, RTF, \
                 EPUB, Markdown or plain text."
            ));
        }
        Ok(notes)
    }
}

impl Sample {
    fn store(&self, book: &mut Book) -> Result<Option<String>> {
        let page = format!("# The author's own writing\n\n{}\n", self.prose);
        if book.text(&self.path)?.as_deref() == Some(page.as_str()) {
            return Ok(None);
        }
        book.write(&self.path, page)?;
        // A model's samples would pull against the author's.
        let made = material::read(book, VOICE_SAMPLES)?;
        if made.contains(samples::MADE_BY_NOVEL) && made.contains(samples::MODEL_WRITTEN) {
            book.remove(VOICE_SAMPLES)?;
        }
        let words = counted(text::count_words(&self.prose) as u64, "word");
        let mut note = format!(
            "Kept {words} of your sample in {}.",
            layout::shown(&self.path)
        );
        if book.has_text(VOICE)? {
            note += &format!(
                " The voice was described before, in {}; from here on your sample outranks that.",
                layout::shown(VOICE)
            );
        }
        Ok(Some(note))
    }
}
