//! The process's variables, handed down by the command line, and the hiding of the keys among them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::text::{one_line, shortened};

const SHORTEST_KEY: usize = 5;
const LONGEST_QUOTATION: usize = 600;

/// Has no `Debug`, since it holds keys.
#[derive(Clone, Default)]
pub struct Environment {
    /// Where relative paths start.
    pub directory: PathBuf,
    pub variables: BTreeMap<String, String>,
}

impl Environment {
    /// A variable that is blank counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        let value = self.variables.get(name)?.trim();
        (!value.is_empty()).then_some(value)
    }

    /// Hides the values of the variables in `named`, and of any whose name suggests a secret.
    pub(super) fn redactor(&self, named: &[&str]) -> Redactor {
        let secret = |name: &str| {
            let endings = ["_KEY", "APIKEY", "_TOKEN", "_SECRET"];
            named.contains(&name) || endings.iter().any(|ending| name.ends_with(ending))
        };
        let names = self.variables.keys().filter(|name| secret(name));
        let values = names.filter_map(|name| self.get(name));
        let mut keys: Vec<String> = (values.filter(|value| value.len() >= SHORTEST_KEY))
            .map(str::to_owned)
            .collect();
        // One key may contain another.
        keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
        Redactor(keys)
    }
}

/// Local servers are given keys such as `none` or `anything`, and hiding a word would damage prose.
fn is_placeholder(value: &str) -> bool {
    value.len() < 12 && value.chars().all(|c| c.is_ascii_alphabetic())
}

#[derive(Clone, Default)]
pub(super) struct Redactor(Vec<String>);

impl Redactor {
    /// For a reply, in which a placeholder is left alone.
    pub fn hide(&self, text: &str) -> String {
        without(text, self.0.iter().filter(|key| !is_placeholder(key)))
    }

    /// Someone else's message as one short line. Keys go first, so that no cut leaves half of one.
    pub fn quote(&self, message: &str) -> String {
        let hidden = without(message, self.0.iter());
        shortened(&one_line(&hidden), LONGEST_QUOTATION).into_owned()
    }
}

fn without<'a>(text: &str, keys: impl Iterator<Item = &'a String>) -> String {
    keys.fold(text.to_owned(), |text, key| text.replace(key, "[redacted]"))
}

#[cfg(test)]
impl Environment {
    pub fn of(variables: &[(&str, &str)]) -> Self {
        let owned = |&(name, value): &(&str, &str)| (name.to_owned(), value.to_owned());
        Self {
            directory: PathBuf::new(),
            variables: variables.iter().map(owned).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_hidden_but_placeholders_and_other_variables_are_not() {
        let redactor = Environment::of(&[
            ("OPENAI_API_KEY", "anything"),
            ("HOUSE", " made-up-0123456789\n"),
            ("HUB_TOKEN", "made-up-01"),
            ("EDITOR", "lighthouse"),
        ])
        .redactor(&["HOUSE"]);
        assert_eq!(
            redactor.hide("anything at the lighthouse: made-up-0123456789, made-up-01"),
            "anything at the lighthouse: [redacted], [redacted]"
        );
    }

    #[test]
    fn a_key_that_straddles_the_cut_leaves_nothing_behind() {
        let redactor = Environment::of(&[("A_KEY", "made-up-0123456789")]).redactor(&[]);
        let message = "é".repeat(LONGEST_QUOTATION - 9) + "made-up-0123456789";
        assert!(!redactor.quote(&message).contains("made"));
    }
}
