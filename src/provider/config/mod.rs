//! The user's own config file of named providers, and the turning of a spec into a usable model.
//!
//! This file, the command line and the environment are the only sources of a program, a URL or a
//! key variable. A book can do no more than pick a name from here.

mod headers;
mod http;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::command::Program;
use super::environment::Redactor;
use super::replay::Recording;
use super::spec::Vendor;
use super::{Environment, Model, Price, Spec};
use crate::error::{Error, Result};
use crate::text::Fingerprint;

/// A model on a CPU, or behind a program, may say nothing until it has read the whole prompt.
const LOCAL_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const TIMEOUT_SECONDS: RangeInclusive<f64> = 0.001..=86_400.0;

/// The `--window` and `--price` of the command line, which win over those of an entry.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub window: Option<u64>,
    pub price: Option<Price>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    providers: BTreeMap<String, Entry>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    spec: Option<Spec>,
    base_url: Option<String>,
    key_variable: Option<String>,
    window: Option<u64>,
    max_output_tokens: Option<u64>,
    price: Option<Price>,
    timeout_seconds: Option<f64>,
    /// Merged into every request body: temperature, reasoning effort and the like.
    request: Map<String, Value>,
    /// Tables from a header's name to its value, and to the variable that holds its value.
    headers: Option<toml::Value>,
    header_variables: Option<toml::Value>,
}

pub struct ProviderConfig {
    environment: Environment,
    path: Option<PathBuf>,
    entries: BTreeMap<String, Entry>,
}

impl ProviderConfig {
    pub fn load(environment: Environment) -> Result<Self> {
        let path = config_path(&environment);
        let mut config = Self {
            environment,
            path,
            entries: BTreeMap::new(),
        };
        let Some(path) = &config.path else {
            return Ok(config);
        };
        let chosen = config.environment.get("NOVEL_CONFIG").is_some();
        let text = match fs_err::read_to_string(path) {
            Ok(text) => text,
            Err(_) if !chosen && !path.exists() => String::new(),
            Err(cause) => return Err(Error::io(path, &cause)),
        };
        let text = text.trim_start_matches('\u{FEFF}');
        let file: File = toml::from_str(text).map_err(|cause| {
            // Only the message: the full error quotes the line, where someone may have put a key.
            config.invalid(cause.message()).on_span(text, cause.span())
        })?;
        config.entries = file.providers;
        Ok(config)
    }

    /// Where the config file is, or would be.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// `None` when tasks are to be handed off.
    pub fn model(&self, spec: &Spec, overrides: Overrides) -> Result<Option<Model>> {
        let Spec::Named(name) = spec else {
            return self.build(
                spec,
                &Entry::default(),
                overrides,
                &self.environment.directory,
            );
        };
        let entry = self.entries.get(name).ok_or_else(|| self.unknown(name))?;
        let spec = match &entry.spec {
            None | Some(Spec::Named(_)) => {
                let message = format!("[providers.{name}] needs a spec such as \"openai:MODEL\"");
                return Err(self.invalid(&message));
            }
            Some(spec) => spec,
        };
        // Paths start beside the config file, never in the book that happens to be open.
        let beside = self.path().and_then(Path::parent).unwrap_or(Path::new(""));
        let model = self.build(spec, entry, overrides, beside)?;
        Ok(model.map(|model| Model {
            label: name.clone(),
            ..model
        }))
    }

    fn build(
        &self,
        spec: &Spec,
        entry: &Entry,
        overrides: Overrides,
        base: &Path,
    ) -> Result<Option<Model>> {
        if (entry.timeout_seconds).is_some_and(|seconds| !TIMEOUT_SECONDS.contains(&seconds)) {
            return Err(self.invalid("timeout_seconds must be above 0 and at most 86400"));
        }
        if entry.window == Some(0) || entry.max_output_tokens == Some(0) {
            return Err(self.invalid("window and max_output_tokens must be above 0"));
        }
        let timeout = entry.timeout_seconds.map(Duration::from_secs_f64);
        let window = overrides.window.or(entry.window);
        let price = overrides.price.or(entry.price);
        let model = match spec {
            Spec::None | Spec::Named(_) => return Ok(None),
            Spec::Replay(directory) => {
                let recording = Recording::open(&base.join(directory))?;
                Model {
                    recording: Some(recording.directory().to_owned()),
                    price: Some(Price::FREE),
                    ..Model::new("replay", recording)
                }
            }
            Spec::Command { program, arguments } => {
                let timeout = timeout.unwrap_or(LOCAL_TIMEOUT);
                let (environment, redactor) = (&self.environment, self.redactor());
                let program =
                    Program::new(program, arguments, base, environment, timeout, redactor);
                let label = format!("command:{}", program.name());
                Model {
                    identity: identity(&label, &arguments.join(" ")),
                    price,
                    ..Model::new(label, program)
                }
            }
            Spec::Http { vendor, model } => {
                self.http(*vendor, model, entry, Overrides { window, price }, timeout)?
            }
        };
        Ok(Some(Model {
            window: window.unwrap_or(model.window),
            max_output_tokens: entry.max_output_tokens,
            ..model
        }))
    }

    fn redactor(&self) -> Redactor {
        let entries = self.entries.values();
        let named: Vec<&str> = entries
            .filter_map(|entry| entry.key_variable.as_deref())
            .collect();
        let mut redactor = self.environment.redactor(&named);
        (self.entries.values())
            .flat_map(|entry| headers::values(entry, &self.environment))
            .for_each(|value| redactor.add_header(value));
        redactor
    }

    fn invalid(&self, message: &str) -> Error {
        let hint = "Correct the file. Each provider is a table such as [providers.mine] with \
            spec = \"openai:MODEL\" and price = \"2,10\"; keys stay in the environment.";
        let path = self.path().unwrap_or(Path::new("config.toml"));
        Error::input(self.redactor().quote(message), hint).at(path.display().to_string())
    }

    fn unknown(&self, name: &str) -> Error {
        let file = (self.path()).map_or("your config file".into(), Path::to_string_lossy);
        let known: Vec<&str> = self.names().collect();
        let hint = if Vendor::of_scheme(name).is_some() {
            format!("Name a model too: {name}:MODEL.")
        } else if known.is_empty() {
            format!("Add [providers.{name}] to {file}, or give a spec such as anthropic:MODEL.")
        } else {
            format!(
                "Use one of {}, or add [providers.{name}] to {file}.",
                known.join(", ")
            )
        };
        let message = format!("no provider is named \"{name}\"");
        Error::usage(self.redactor().hide(&message), self.redactor().hide(&hint))
    }
}

/// The settings are hashed, since they may hold a key.
fn identity(label: &str, settings: &str) -> String {
    format!("{label}@{}", Fingerprint::of(settings).short())
}

fn is_variable_name(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn config_path(environment: &Environment) -> Option<PathBuf> {
    if let Some(path) = environment.get("NOVEL_CONFIG") {
        return Some(environment.directory.join(path));
    }
    // A relative directory would start inside whichever book is open.
    let directory =
        |name| (environment.get(name).map(PathBuf::from)).filter(|path| path.is_absolute());
    let base = (directory("XDG_CONFIG_HOME"))
        .or_else(|| directory("APPDATA").filter(|_| cfg!(windows)))
        .or_else(|| Some(directory("HOME")?.join(".config")))?;
    Some(base.join("novel").join("config.toml"))
}

#[cfg(test)]
mod tests;
