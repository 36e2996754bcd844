//! The grammar of `--provider`, and what is fixed about each vendor.

use std::path::PathBuf;
use std::str::FromStr;

use serde::Deserialize;
use strum::{EnumIter, IntoEnumIterator};

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Spec {
    /// Tasks are handed to the caller.
    None,
    Http {
        vendor: Vendor,
        model: String,
    },
    Command {
        program: String,
        arguments: Vec<String>,
    },
    Replay(PathBuf),
    /// An entry of the user's own config file.
    Named(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub enum Vendor {
    Anthropic,
    OpenAi,
    OpenRouter,
    Gemini,
    Ollama,
}

pub(super) struct VendorDefaults {
    pub scheme: &'static str,
    pub base_url: &'static str,
    pub base_url_variable: &'static str,
    pub key_variable: Option<&'static str>,
    /// What follows the base URL.
    pub route: &'static str,
}

impl Vendor {
    pub(super) fn of_scheme(scheme: &str) -> Option<Self> {
        Self::iter().find(|vendor| vendor.defaults().scheme == scheme)
    }

    pub(super) fn defaults(self) -> VendorDefaults {
        match self {
            Self::Anthropic => VendorDefaults {
                scheme: "anthropic",
                base_url: "https://api.anthropic.com",
                base_url_variable: "ANTHROPIC_BASE_URL",
                key_variable: Some("ANTHROPIC_API_KEY"),
                route: "/v1/messages",
            },
            Self::OpenAi => VendorDefaults {
                scheme: "openai",
                base_url: "https://api.openai.com/v1",
                base_url_variable: "OPENAI_BASE_URL",
                key_variable: Some("OPENAI_API_KEY"),
                route: "/chat/completions",
            },
            Self::OpenRouter => VendorDefaults {
                scheme: "openrouter",
                base_url: "https://openrouter.ai/api/v1",
                base_url_variable: "OPENROUTER_BASE_URL",
                key_variable: Some("OPENROUTER_API_KEY"),
                route: "/chat/completions",
            },
            Self::Gemini => VendorDefaults {
                scheme: "gemini",
                base_url: "https://generativelanguage.googleapis.com/v1beta/openai",
                base_url_variable: "GEMINI_BASE_URL",
                key_variable: Some("GEMINI_API_KEY"),
                route: "/chat/completions",
            },
            Self::Ollama => VendorDefaults {
                scheme: "ollama",
                base_url: "http://localhost:11434",
                base_url_variable: "OLLAMA_HOST",
                key_variable: None,
                route: "/api/chat",
            },
        }
    }
}

const FORMS: &str = "a provider is anthropic:MODEL, openai:MODEL, openrouter:MODEL, gemini:MODEL, \
    ollama:MODEL, command:PROGRAM, replay:DIR, none, or a name from your config file";

impl FromStr for Spec {
    type Err = String;

    /// The error never repeats the text, which may be a command line that holds a key.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let Some((scheme, rest)) = text.split_once(':') else {
            let plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
            return match text {
                "none" => Ok(Self::None),
                _ if !text.is_empty() && text.chars().all(plain) => Ok(Self::Named(text.into())),
                _ => Err(FORMS.to_owned()),
            };
        };
        match (scheme, rest.trim()) {
            (_, "") => Err(format!("nothing follows the colon; {FORMS}")),
            ("replay", directory) => Ok(Self::Replay(directory.into())),
            ("command", line) => command(line),
            (_, model) => Vendor::of_scheme(scheme)
                .map(|vendor| Self::Http {
                    vendor,
                    model: model.to_owned(),
                })
                .ok_or_else(|| FORMS.to_owned()),
        }
    }
}

fn command(line: &str) -> Result<Spec, String> {
    // On Windows a backslash separates directories and escapes nothing.
    let words = match cfg!(windows) {
        true => shlex::split(&line.replace('\\', "/")),
        false => shlex::split(line),
    };
    let mut words = words
        .ok_or("the command has an unclosed quote")?
        .into_iter();
    let program = words.next().filter(|program| !program.is_empty());
    Ok(Spec::Command {
        program: program.ok_or("the command names no program")?,
        arguments: words.collect(),
    })
}

stored_as_parsed!(Spec);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_keeps_its_colons_and_a_command_its_quoted_words() {
        assert_eq!(
            "ollama:qwen3:8b".parse(),
            Ok(Spec::Http {
                vendor: Vendor::Ollama,
                model: "qwen3:8b".into()
            })
        );
        assert_eq!(
            r#"command:"my tool" --tools '' a;b"#.parse(),
            Ok(Spec::Command {
                program: "my tool".into(),
                arguments: vec!["--tools".into(), "".into(), "a;b".into()]
            })
        );
    }

    #[test]
    fn malformed_specs_are_refused() {
        for text in [
            "",
            "openai:",
            "nobody:x",
            "command:'open",
            "command:''",
            "a b",
            "../x",
        ] {
            assert!(text.parse::<Spec>().is_err(), "{text}");
        }
    }
}
