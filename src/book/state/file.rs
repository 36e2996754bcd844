//! The text of `state.toml`: parsed with exact errors, and changed with the least disturbance.

use std::ops::Range;
use std::sync::Arc;

use toml_edit::{Document, Item};

use super::chapter::assign_ids;
use super::rewrite::rewrite;
use super::{MAX_TARGET, State, check_chapter_count, checked_target};
use crate::error::{Error, Result};

const SCHEMA_VERSION: i64 = 1;
const SHOWN: &str = "working/state.toml";
const HINT: &str = "Correct it in an editor, or bring back a good copy from version control.";

pub struct StateFile {
    state: Arc<State>,
    text: String,
}

impl StateFile {
    pub fn parse(text: &str) -> Result<Self> {
        let invalid = |message: &str, span: Option<Range<usize>>| {
            Error::state(message.trim(), HINT)
                .at(SHOWN)
                .on_span(text, span)
        };
        let document =
            Document::parse(text.to_owned()).map_err(|e| invalid(e.message(), e.span()))?;
        let version = document.get("schema_version");
        match version.and_then(Item::as_integer) {
            Some(SCHEMA_VERSION) => {}
            Some(newer) if newer > SCHEMA_VERSION => {
                let message = format!("schema_version {newer} is newer than this novel can read");
                return Err(Error::state(message, "Upgrade novel to open this book.").at(SHOWN));
            }
            _ => {
                return Err(invalid(
                    "`schema_version = 1` is required",
                    version.and_then(Item::span),
                ));
            }
        }
        let mut state: State =
            toml_edit::de::from_document(document).map_err(|e| invalid(e.message(), e.span()))?;
        state.chapters.sort_by_key(|chapter| chapter.number);
        assign_ids(&mut state.chapters);
        check_chapter_count(state.chapters.len()).map_err(|error| error.at(SHOWN))?;
        if !targets_in_range(&state) {
            let message = format!(
                "`word_counts.target` must be from 1 to {MAX_TARGET}, and no `target_words` higher"
            );
            return Err(invalid(&message, None));
        }
        Ok(Self {
            state: Arc::new(state),
            text: text.to_owned(),
        })
    }

    /// The state of a book that has only just been named.
    pub fn new(title: &str, slug: &str, target: usize, created_at: &str) -> Result<Self> {
        let blank = Self::parse(include_str!("blank.toml"))?;
        let mut state = State::clone(&blank.state);
        state.novel.title = title.to_owned();
        state.novel.slug = slug.to_owned();
        state.novel.created_at = created_at.to_owned();
        state.set_target(checked_target(target)?);
        blank.updated(&state)
    }

    pub fn state(&self) -> &Arc<State> {
        &self.state
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// This file made to say `state`. Comments, order and unknown keys stay as they are.
    pub fn updated(&self, state: &State) -> Result<Self> {
        checked_target(state.target())?;
        let text = rewrite(&self.text, &self.state, state);
        Self::parse(&text.ok_or_else(|| Error::bug("state.toml cannot be edited"))?)
    }
}

fn targets_in_range(state: &State) -> bool {
    checked_target(state.target()).is_ok()
        && state
            .chapters
            .iter()
            .all(|chapter| chapter.target_words <= MAX_TARGET)
}
