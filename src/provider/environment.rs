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
        let mut redactor = Redactor::default();
        values.for_each(|value| redactor.add(value, !is_placeholder(value)));
        redactor
    }
}

/// Local servers are given keys such as `none` or `anything`, and hiding a word would damage prose.
fn is_placeholder(value: &str) -> bool {
    value.len() < 12 && value.chars().all(|c| c.is_ascii_alphabetic())
}

/// A header may hold a token, or plain words such as a book's title.
fn is_token(word: &str) -> bool {
    word.len() >= 16 || (word.len() >= 8 && word.contains(|c: char| c.is_ascii_digit()))
}

/// Replaces secrets in what a server or a program sent. They are kept longest first, since one may
/// contain another.
#[derive(Clone, Default)]
pub(super) struct Redactor(Vec<Secret>);

#[derive(Clone)]
struct Secret {
    text: String,
    /// No story would hold it by chance, so it is hidden in replies as well as in messages.
    distinctive: bool,
}

impl Redactor {
    fn add(&mut self, text: &str, distinctive: bool) {
        if text.len() >= SHORTEST_KEY {
            let at = self
                .0
                .partition_point(|known| known.text.len() > text.len());
            let text = text.to_owned();
            self.0.insert(at, Secret { text, distinctive });
        }
    }

    /// Hides a header's value, and also each token within it, as in `Bearer TOKEN`.
    pub fn add_header(&mut self, value: &str) {
        self.add(value.trim(), false);
        let tokens = value.split([' ', ';', ',']).filter(|word| is_token(word));
        tokens.for_each(|token| self.add(token, true));
    }

    /// For a reply, in which ordinary words are left alone.
    pub fn hide(&self, text: &str) -> String {
        without(text, self.0.iter().filter(|secret| secret.distinctive))
    }

    /// Someone else's message as one short line. It is redacted before it is cut, so that no cut
    /// leaves half of a key.
    pub fn quote(&self, message: &str) -> String {
        let hidden = without(message, self.0.iter());
        shortened(&one_line(&hidden), LONGEST_QUOTATION).into_owned()
    }
}

fn without<'a>(text: &str, secrets: impl Iterator<Item = &'a Secret>) -> String {
    secrets.fold(text.to_owned(), |text, secret| {
        text.replace(&secret.text, "[redacted]")
    })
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
    fn a_header_is_hidden_in_messages_and_only_its_tokens_in_prose() {
        let mut redactor = Redactor::default();
        redactor.add_header("Slack Water");
        redactor.add_header("Bearer made-up-01");
        let text = "Slack Water, Bearer, made-up-01";
        assert_eq!(redactor.hide(text), "Slack Water, Bearer, [redacted]");
        assert_eq!(redactor.quote(text), "[redacted], Bearer, [redacted]");
    }

    #[test]
    fn a_key_that_straddles_the_cut_leaves_nothing_behind() {
        let redactor = Environment::of(&[("A_KEY", "made-up-0123456789")]).redactor(&[]);
        let message = "é".repeat(LONGEST_QUOTATION - 9) + "made-up-0123456789";
        assert!(!redactor.quote(&message).contains("made"));
    }
}
