//! The script's habits, and a task as it sees one. The benchmark includes this file and the four
//! of replies, with prose of its own, so they use nothing from the crate.

use serde_json::{Map, Value};

use super::{Dice, drafting, gate, passage, planning, qa, sentences};

/// The habits of the scripted model. By default it does just as it is asked, and likes what it reads.
#[derive(Clone, Debug)]
pub struct Script {
    /// The words written for each word asked for.
    pub length: f64,
    /// How many chapters the book is planned in, where the prompt leaves the choice.
    pub chapters: Option<usize>,
    /// Every reader finds a serious fault, every time.
    pub never_satisfied: bool,
}

impl Default for Script {
    fn default() -> Self {
        Self {
            length: 1.0,
            chapters: None,
            never_satisfied: false,
        }
    }
}

/// A task as a provider sees it.
pub struct Asked<'a> {
    pub id: &'a str,
    pub kind: &'a str,
    pub chapter: Option<u32>,
    pub target_words: Option<usize>,
    pub prompt: &'a str,
    pub schema: Option<&'a Value>,
}

impl Script {
    /// The same task always gets the same reply.
    pub fn answer(&self, asked: &Asked) -> String {
        let answerers = [drafting::answer, gate::answer, qa::answer, planning::answer];
        let scripted = answerers.iter().find_map(|answer| answer(self, asked));
        match scripted.unwrap_or_else(|| asked.smallest_reply()) {
            Value::String(prose) => prose,
            reply => reply.to_string(),
        }
    }
}

impl<'a> Asked<'a> {
    pub fn dice(&self) -> Dice {
        Dice::from(self.id)
    }

    /// For a kind of task that has no script, so that a new one needs none.
    fn smallest_reply(&self) -> Value {
        match self.schema {
            Some(schema) => self.smallest("", schema, &mut self.dice()),
            None => passage(&mut self.dice(), self.target_words.unwrap_or(30)).into(),
        }
    }

    /// Only the required fields and items, and the first of any choice.
    fn smallest(&self, field: &str, schema: &Value, dice: &mut Dice) -> Value {
        match schema["type"].as_str() {
            _ if schema["enum"].is_array() => schema["enum"][0].clone(),
            Some("object") => {
                let required = schema["required"].as_array().into_iter().flatten();
                let fields = required.filter_map(Value::as_str).map(|name| {
                    (
                        name.to_owned(),
                        self.smallest(name, &schema["properties"][name], dice),
                    )
                });
                Map::from_iter(fields).into()
            }
            Some("array") => (0..schema["minItems"].as_u64().unwrap_or(0))
                .map(|_| self.smallest(field, &schema["items"], dice))
                .collect(),
            Some("string") if field.ends_with("quote") => self.quote().into(),
            Some("string") => dice.sentence(8).into(),
            Some("integer") if field == "chapter" => self.chapter.unwrap_or(1).into(),
            Some("integer" | "number") => schema.get("minimum").cloned().unwrap_or(0.into()),
            Some("boolean") => false.into(),
            _ => Value::Null,
        }
    }

    /// A sentence of the first chapter that the prompt shows, or else of its first section.
    fn quote(&self) -> &'a str {
        let mut titles = ["The chapter\"", "The last chapter", "Chapter "].into_iter();
        self.sentences(
            titles
                .find(|title| self.material(title).is_some())
                .unwrap_or(""),
        )[0]
    }

    /// The first section of the prompt whose title starts with `title`.
    pub fn material(&self, title: &str) -> Option<&'a str> {
        let (_, rest) = self
            .prompt
            .split_once(&format!("<material name=\"{title}"))?;
        Some(rest.split_once(">\n")?.1.split_once("\n</material>")?.0)
    }

    /// Whole sentences of that section which occur in it once, to quote or to edit.
    pub fn sentences(&self, title: &str) -> Vec<&'a str> {
        let material = self
            .material(title)
            .unwrap_or_else(|| panic!("{}: no {title}", self.id));
        let lines = material.lines().filter(|line| !line.starts_with('#'));
        lines
            .flat_map(sentences)
            .map(str::trim)
            .filter(|s| s.len() > 24 && material.find(s) == material.rfind(s))
            .collect()
    }
}
