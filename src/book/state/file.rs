//! The text of `state.toml`: parsed with exact errors, and changed with the least disturbance.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use toml_edit::{Document, Item, TableLike};

use super::rewrite::{self, Edit};
use super::{MAX_TARGET, State, check_chapter_count, checked_target};
use crate::error::{Error, Result};

const SCHEMA_VERSION: i64 = 1;
const SHOWN: &str = "working/state.toml";
const HINT: &str = "Correct it in an editor, or bring back a good copy from version control.";

pub struct StateFile {
    state: Arc<State>,
    text: String,
    /// Where each plain value stands in `text`. Most commits change a counter or two, and
    /// splicing those in costs the same whatever the length of the manifest.
    spans: Vec<Range<usize>>,
    span_of: Arc<BTreeMap<Vec<String>, usize>>,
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
        let (mut spans, mut span_of) = (Vec::new(), BTreeMap::new());
        index(
            document.as_table(),
            &mut Vec::new(),
            &mut spans,
            &mut span_of,
        );
        let mut state: State =
            toml_edit::de::from_document(document).map_err(|e| invalid(e.message(), e.span()))?;
        state.chapters.sort_by_key(|chapter| chapter.number);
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
            spans,
            span_of: Arc::new(span_of),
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
        blank.updated(Arc::new(state))
    }

    pub fn state(&self) -> &Arc<State> {
        &self.state
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// This file made to say `state`. Comments, order and unknown keys stay as they are.
    pub fn updated(&self, state: Arc<State>) -> Result<Self> {
        checked_target(state.target())?;
        let edits = rewrite::edits(&self.state, &state);
        match self.spliced(&edits, state) {
            Some(file) => Ok(file),
            None => Self::parse(&rewrite::apply(&self.text, edits)?),
        }
    }

    /// `None` unless every edit only replaces a value that is already there.
    fn spliced(&self, edits: &[Edit], state: Arc<State>) -> Option<Self> {
        let (mut text, mut spans) = (self.text.clone(), self.spans.clone());
        for edit in edits {
            let Edit::Set(key, value) = edit else {
                return None;
            };
            let slot = *self.span_of.get(key)?;
            let (old, value) = (spans[slot].clone(), value.to_string());
            text.replace_range(old.clone(), &value);
            let end = old.start + value.len();
            for span in spans.iter_mut().filter(|span| span.start >= old.end) {
                *span = span.start - old.end + end..span.end - old.end + end;
            }
            spans[slot] = old.start..end;
        }
        Some(Self {
            state,
            text,
            spans,
            span_of: self.span_of.clone(),
        })
    }
}

fn targets_in_range(state: &State) -> bool {
    checked_target(state.target()).is_ok()
        && state
            .chapters
            .iter()
            .all(|chapter| chapter.target_words <= MAX_TARGET)
}

fn index(
    table: &dyn TableLike,
    key: &mut Vec<String>,
    spans: &mut Vec<Range<usize>>,
    span_of: &mut BTreeMap<Vec<String>, usize>,
) {
    for (name, item) in table.iter() {
        key.push(name.to_owned());
        if let Some(inner) = item.as_table_like() {
            index(inner, key, spans, span_of);
        } else if let Some(span) = item.as_value().and_then(|value| value.span()) {
            span_of.insert(key.clone(), spans.len());
            spans.push(span);
        }
        key.pop();
    }
}
