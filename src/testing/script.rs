//! The script's habits, and a task as it sees one. The benchmark includes this file and the four
//! of replies, with prose of its own, so they use nothing from the crate.

use serde_json::Value;

use super::{Dice, drafting, gate, planning, qa, sentences};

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
}

impl Script {
    /// The same task always gets the same reply.
    pub fn answer(&self, asked: &Asked) -> String {
        let answerers = [drafting::answer, gate::answer, qa::answer, planning::answer];
        match answerers.iter().find_map(|answer| answer(self, asked)) {
            Some(Value::String(prose)) => prose,
            Some(reply) => reply.to_string(),
            None => panic!("the script has no reply for {}", asked.id),
        }
    }
}

impl<'a> Asked<'a> {
    pub fn dice(&self) -> Dice {
        Dice::from(self.id)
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
