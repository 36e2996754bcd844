//! A prompt before it is fitted to a window: its material, its instructions and its reply form.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::book::Book;
use crate::error::Result;
use crate::text::Fingerprint;

/// Room kept for a reply whose size the task does not state.
const DEFAULT_REPLY_TOKENS: usize = 2_000;

/// Material comes first, in the order added, and the instructions last: what changes least stays
/// at the front, where providers cache it.
#[derive(Clone, Debug)]
pub struct Prompt {
    pub(super) template: &'static str,
    pub(super) opening: Option<Opening>,
    pub(super) sections: Vec<Section>,
    /// How many of the first sections other prompts repeat.
    pub(super) shared: usize,
    pub(super) variables: Map<String, Value>,
    pub(super) schema: Option<Value>,
    pub(super) reply_tokens: usize,
    /// Other prompts that the same reply answers, each under its key.
    pub(super) parts: Vec<(&'static str, Prompt)>,
    /// Templates whose instructions follow the task's own.
    pub(super) further: Vec<&'static str>,
}

#[derive(Clone, Debug)]
pub(super) struct Opening {
    pub block: String,
    pub essential: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Section {
    pub title: String,
    pub text: String,
    pub need: Need,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Need {
    Essential,
    /// Optional sections share the spare room in proportion to their weights.
    Optional {
        keep: Keep,
        weight: usize,
    },
}

/// The part of an optional section that survives when it must be cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Start,
    End,
}

impl Prompt {
    /// A prompt whose instructions are `references/prompts/<template>.md`.
    pub fn new(template: &'static str) -> Self {
        Self {
            template,
            opening: None,
            sections: Vec::new(),
            shared: 0,
            variables: Map::new(),
            schema: None,
            reply_tokens: DEFAULT_REPLY_TOKENS,
            parts: Vec::new(),
            further: Vec::new(),
        }
    }

    /// Opens with the book's frozen block, as every writing prompt must.
    pub fn frozen(self, block: impl Into<String>) -> Self {
        self.opening(block.into(), true)
    }

    /// Opens with the frozen block if there is room, for a reader who can do without it.
    pub fn background(self, block: impl Into<String>) -> Self {
        self.opening(block.into(), false)
    }

    fn opening(mut self, block: String, essential: bool) -> Self {
        self.opening = (!block.trim().is_empty()).then_some(Opening { block, essential });
        self
    }

    /// The block that the prompt opens with; empty if it has none.
    pub fn opening_block(&self) -> &str {
        self.opening.as_ref().map_or("", |opening| &opening.block)
    }

    /// Marks the material so far as worth caching, because the next few prompts repeat it.
    pub fn shared_so_far(mut self) -> Self {
        self.shared = self.sections.len();
        self
    }

    /// Follows the task's instructions with those of another template.
    pub fn also(mut self, template: &'static str) -> Self {
        self.further.push(template);
        self
    }

    /// A value for the template. Long or untrusted text belongs in a section instead.
    pub fn var(mut self, name: &str, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).unwrap_or_default();
        self.variables.insert(name.to_owned(), value);
        self
    }

    /// Material that is sent whole or not at all. An empty section is left out.
    pub fn essential(self, title: impl Into<String>, text: impl AsRef<str>) -> Self {
        self.section(title, text, Need::Essential)
    }

    /// Material that is cut, at a line or a word, when the window is short.
    pub fn optional(self, title: impl Into<String>, text: impl AsRef<str>, keep: Keep) -> Self {
        self.section(title, text, Need::Optional { keep, weight: 1 })
    }

    /// Optional material with three times the claim on spare room.
    pub fn important(self, title: impl Into<String>, text: impl AsRef<str>, keep: Keep) -> Self {
        self.section(title, text, Need::Optional { keep, weight: 3 })
    }

    fn section(mut self, title: impl Into<String>, text: impl AsRef<str>, need: Need) -> Self {
        let text = text.as_ref().trim_start_matches('\n').trim_end();
        if !text.is_empty() {
            self.sections.push(Section {
                title: title.into(),
                text: text.to_owned(),
                need,
            });
        }
        self
    }

    /// Asks for JSON in the shape of `T`. The doc comments on its fields are shown to the model.
    pub fn json<T: JsonSchema>(mut self) -> Self {
        self.schema = Some(super::schema::of::<T>());
        self
    }

    /// Offers only the first `count` of the choices that the reply's schema has for this key.
    pub fn first_choices(mut self, key: &str, count: usize) -> Self {
        let pointer = format!("/properties/{key}/enum");
        let choices =
            (self.schema.as_mut()).and_then(|it| it.pointer_mut(&pointer)?.as_array_mut());
        if let Some(choices) = choices {
            choices.truncate(count);
        }
        self
    }

    /// Keeps room for a reply of about this many words.
    pub fn reply_words(mut self, words: usize) -> Self {
        self.reply_tokens = words.saturating_mul(2).saturating_add(200);
        self
    }

    pub fn reply_tokens(&self) -> usize {
        self.reply_tokens
    }

    /// Asks for the JSON reply to `part` under `key`, in an object that holds only such parts.
    /// Material of one title is sent once.
    pub fn part(mut self, key: &'static str, mut part: Self) -> Self {
        for section in std::mem::take(&mut part.sections) {
            if self.sections.iter().all(|own| own.title != section.title) {
                self.sections.push(section);
            }
        }
        self.parts.push((key, part));
        let parts = || self.parts.iter();
        let keys = Vec::from_iter(parts().map(|(key, _)| *key));
        let forms = parts().map(|(key, part)| ((*key).to_owned(), json!(part.schema)));
        let forms = Map::from_iter(forms);
        self.reply_tokens = parts().map(|(_, part)| part.reply_tokens).sum();
        self.schema = Some(json!({"type": "object", "properties": forms, "required": keys}));
        self
    }

    /// A hash of all that the task takes from the book, whatever the window. A built-in template
    /// counts only by name, so that a new release leaves an open task's id as it was.
    pub fn fingerprint(&self, book: &Book) -> Result<Fingerprint> {
        let own_template = super::template::of_book(book, self.template)?;
        let mut inputs = format!("{}\0{}", self.template, Value::from(self.variables.clone()));
        let opening = self.opening.iter().map(|opening| opening.block.as_str());
        let sections = self
            .sections
            .iter()
            .flat_map(|s| [s.title.as_str(), s.text.as_str()]);
        for part in opening.chain(sections).chain(own_template.as_deref()) {
            inputs.push('\0');
            inputs.push_str(part);
        }
        for template in &self.further {
            let own = super::template::of_book(book, template)?;
            inputs += &format!("\0{template}\0{}", own.unwrap_or_default());
        }
        for (key, part) in &self.parts {
            inputs += &format!("\0{key}\0{}", part.fingerprint(book)?);
        }
        Ok(Fingerprint::of_bytes(inputs.as_bytes()))
    }
}
