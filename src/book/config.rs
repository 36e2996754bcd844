//! The book's own settings, `working/config.toml`.
//!
//! Books get passed around, so no setting here can name a program, an address, a key
//! variable or a path outside the book.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::effort::Effort;
use super::pause::{self, Pause};
use super::role::Role;
use super::style::{self, Spelling, Tense};
use crate::error::{Error, Result};

const SHOWN: &str = "working/config.toml";
/// The viewpoint and the limits are sent whole with every task that writes.
const MOST_STYLE_CHARACTERS: usize = 2_000;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub author: Option<String>,
    /// A language tag, such as `en-GB`.
    pub language: Option<String>,
    pub genre: Option<String>,
    pub effort: Effort,
    /// Where the work pauses for the author.
    #[serde(deserialize_with = "pause::list")]
    pub approve: Vec<Pause>,
    /// Who tells the story, in the author's words.
    pub viewpoint: Option<String>,
    pub tense: Option<Tense>,
    pub spelling: Option<Spelling>,
    /// What the book must not contain, in the author's words.
    #[serde(deserialize_with = "style::one_or_more")]
    pub limits: Vec<String>,
    /// An image inside the book, relative to `working/`.
    pub cover: Option<String>,
    /// Names of entries in the user's own config file.
    pub providers: BTreeMap<Role, String>,
    pub slop: crate::lint::Settings,
}

impl Config {
    pub fn parse(text: &str) -> Result<Self> {
        let mut config: Self = toml::from_str(text).map_err(|cause| {
            let error = Error::state(cause.message().trim(), hint_for(text, cause.span()));
            error.at(SHOWN).on_span(text, cause.span())
        })?;
        for setting in [
            &mut config.author,
            &mut config.language,
            &mut config.genre,
            &mut config.cover,
            &mut config.viewpoint,
        ] {
            setting.take_if(|value| value.trim().is_empty());
        }
        config.check().map_err(|error| error.at(SHOWN))?;
        Ok(config)
    }

    fn check(&self) -> Result<()> {
        let is_name = |name: &str| {
            !name.is_empty()
                && name
                    .chars()
                    .all(|c| c.is_alphanumeric() || "-_.".contains(c))
        };
        if let Some((role, name)) = self.providers.iter().find(|(_, name)| !is_name(name)) {
            return Err(Error::state(
                format!("the provider for {role} must be a plain name, not {name:?}"),
                "Define the provider in your own config file and give its name here, or pass --provider.",
            ));
        }
        let leaves = |path: &&String| {
            path.contains(['\\', ':']) || crate::storage::path::validate(path).is_err()
        };
        if let Some(cover) = self.cover.as_ref().filter(leaves) {
            return Err(Error::state(
                format!("the cover {cover:?} is not a path inside the book"),
                "Copy the image into working/ and name it from there, as in `cover = \"cover.jpg\"`.",
            ));
        }
        let style = self.viewpoint.iter().chain(&self.limits);
        if style.flat_map(|text| text.chars()).count() > MOST_STYLE_CHARACTERS {
            return Err(Error::state(
                format!(
                    "the viewpoint and limits are over {MOST_STYLE_CHARACTERS} characters long"
                ),
                "Shorten them, and put longer guidance in a file in working/voice-bank/.",
            ));
        }
        Ok(())
    }

    /// The language tag; English unless the book says otherwise.
    pub fn language(&self) -> &str {
        self.language.as_deref().unwrap_or("en")
    }

    /// `text` with one top-level setting changed, and all else as it was.
    pub fn text_with(text: &str, key: &str, value: impl Into<toml_edit::Value>) -> Result<String> {
        let mut document: toml_edit::DocumentMut =
            text.parse().map_err(|cause: toml_edit::TomlError| {
                Error::state(cause.message(), "Correct it in an editor.").at(SHOWN)
            })?;
        document[key] = toml_edit::value(value);
        Ok(document.to_string())
    }
}

/// A word processor or a web page adds characters that look right and are not TOML.
fn hint_for(text: &str, span: Option<std::ops::Range<usize>>) -> &'static str {
    let before = span
        .and_then(|span| text.get(..span.start))
        .unwrap_or_default();
    match text
        .lines()
        .nth(before.matches('\n').count())
        .unwrap_or_default()
    {
        line if line.starts_with("```") => "Remove the lines of ``` around the settings.",
        line if line.contains('\u{a0}') => "That line has a no-break space; type a plain one.",
        line if line.contains(['“', '‘']) => {
            "Correct that line. A value needs straight quote marks."
        }
        _ => "Correct or remove that line.",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_read() {
        let text =
            "author = 'R. Vale'\ncover = 'art/front.png'\n[providers]\nknitting-circle = 'local'\n";
        let config = Config::parse(text).unwrap();
        assert_eq!(config.providers[&Role::KnittingCircle], "local");
        assert_eq!(
            (config.language(), config.author.as_deref()),
            ("en", Some("R. Vale"))
        );
    }

    #[test]
    fn a_blank_setting_is_no_setting() {
        assert_eq!(
            Config::parse("author = ' '\nlanguage = ''\ncover = ''").unwrap(),
            Config::default()
        );
    }

    #[test]
    fn nothing_can_name_a_program_an_address_or_an_outside_path() {
        for text in [
            "[providers]\nwriter = 'command:make'",
            "[providers]\nwriter = 'openai:some-model'",
            "[providers]\nwriter = '../other'",
            "[providers.writer]\nurl = 'https://example.test'",
            "key_variable = 'HOME'",
            "cover = '../front.png'",
            "cover = '/front.png'",
            "cover = 'C:\\front.png'",
        ] {
            let error = Config::parse(text).unwrap_err();
            assert!(error.located().starts_with(SHOWN), "{text}");
        }
    }

    #[test]
    fn what_pasting_adds_is_named() {
        for (text, cause) in [
            ("```toml\ngenre = 'crime'\n```", "```"),
            ("genre = 'crime'\nauthor =\u{a0}'R. Vale'", "no-break space"),
            ("author = “R. Vale”", "straight quote"),
        ] {
            assert!(Config::parse(text).unwrap_err().hint().contains(cause));
        }
    }

    #[test]
    fn a_misspelt_key_is_named_with_its_line() {
        let error = Config::parse("genre = 'crime'\nauther = 'R. Vale'").unwrap_err();
        assert!(
            error
                .located()
                .starts_with("working/config.toml:2: unknown field `auther`")
        );
    }
}
