//! The user's own config file of named providers, and the turning of a spec into a usable model.
//!
//! This file, the command line and the environment are the only sources of a program, a URL or a
//! key variable. A book can do no more than pick a name from here.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::command::Program;
use super::environment::Redactor;
use super::http::{Address, Api, Endpoint};
use super::model::DEFAULT_WINDOW;
use super::replay::Recording;
use super::spec::Vendor;
use super::{Environment, Model, Price, Spec};
use crate::error::{Error, ErrorKind, Result};

const OLLAMA_WINDOW: u64 = 16_384;
const HOSTED_SILENCE: Duration = Duration::from_secs(10 * 60);
/// A model on a CPU, or behind a program, may say nothing until it has read the whole prompt.
const LOCAL_SILENCE: Duration = Duration::from_secs(30 * 60);
const TIMEOUT_SECONDS: RangeInclusive<f64> = 0.001..=86_400.0;

/// What the command line says of a provider that has no entry, or over the one that it has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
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
}

pub struct Catalogue {
    environment: Environment,
    path: Option<PathBuf>,
    entries: BTreeMap<String, Entry>,
}

impl Catalogue {
    pub fn load(environment: Environment) -> Result<Self> {
        let path = config_path(&environment);
        let mut catalogue = Self {
            environment,
            path,
            entries: BTreeMap::new(),
        };
        let Some(path) = &catalogue.path else {
            return Ok(catalogue);
        };
        let chosen = catalogue.environment.get("NOVEL_CONFIG").is_some();
        let text = match fs_err::read_to_string(path) {
            Ok(text) => text,
            Err(_) if !chosen && !path.exists() => String::new(),
            Err(cause) => return Err(Error::io(path, &cause)),
        };
        let text = text.trim_start_matches('\u{FEFF}');
        let file: File = toml::from_str(text).map_err(|cause| {
            // Only the message: the full error quotes the line, where someone may have put a key.
            catalogue
                .mistake(cause.message())
                .on_span(text, cause.span())
        })?;
        catalogue.entries = file.providers;
        Ok(catalogue)
    }

    /// Where the config file is, or would be.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// `None` is the hand-off.
    pub fn model(&self, spec: &Spec, terms: Terms) -> Result<Option<Model>> {
        let Spec::Named(name) = spec else {
            return self.build(spec, &Entry::default(), terms, &self.environment.directory);
        };
        let entry = self.entries.get(name).ok_or_else(|| self.unknown(name))?;
        let spec = match &entry.spec {
            None | Some(Spec::Named(_)) => {
                let message = format!("[providers.{name}] needs a spec such as \"openai:MODEL\"");
                return Err(self.mistake(&message));
            }
            Some(spec) => spec,
        };
        // Paths start beside the config file, never in the book that happens to be open.
        let beside = self.path().and_then(Path::parent).unwrap_or(Path::new(""));
        let model = self.build(spec, entry, terms, beside)?;
        Ok(model.map(|model| Model {
            label: name.clone(),
            ..model
        }))
    }

    fn build(
        &self,
        spec: &Spec,
        entry: &Entry,
        terms: Terms,
        base: &Path,
    ) -> Result<Option<Model>> {
        if (entry.timeout_seconds).is_some_and(|seconds| !TIMEOUT_SECONDS.contains(&seconds)) {
            return Err(self.mistake("timeout_seconds must be above 0 and at most 86400"));
        }
        if entry.window == Some(0) || entry.max_output_tokens == Some(0) {
            return Err(self.mistake("window and max_output_tokens must be above 0"));
        }
        let timeout = entry.timeout_seconds.map(Duration::from_secs_f64);
        let window = terms.window.or(entry.window);
        let price = terms.price.or(entry.price);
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
                let timeout = timeout.unwrap_or(LOCAL_SILENCE);
                let program = Program::new(program, arguments, base, timeout, self.redactor());
                Model {
                    price,
                    ..Model::new(format!("command:{}", program.name()), program)
                }
            }
            Spec::Http { vendor, model } => {
                self.http(*vendor, model, entry, Terms { window, price }, timeout)?
            }
        };
        Ok(Some(Model {
            window: window.unwrap_or(model.window),
            max_output_tokens: entry.max_output_tokens,
            ..model
        }))
    }

    fn http(
        &self,
        vendor: Vendor,
        model: &str,
        entry: &Entry,
        terms: Terms,
        timeout: Option<Duration>,
    ) -> Result<Model> {
        let address = self.address(vendor, entry)?;
        // An entry with its own server gets the vendor's key only by asking for it.
        let facts = vendor.facts();
        let usual = (facts.key_variable).filter(|_| entry.base_url.is_none() || address.official);
        let key_variable = entry.key_variable.as_deref().or(usual);
        let key = key_variable.map_or(Ok(None), |name| self.key(name))?;

        let local = address.loopback || vendor == Vendor::Ollama;
        let needs_key =
            key_variable.is_some() && (address.official || entry.key_variable.is_some());
        let window = terms.window.unwrap_or(match vendor {
            Vendor::Ollama => OLLAMA_WINDOW,
            _ => DEFAULT_WINDOW,
        });
        let usual_silence = if local { LOCAL_SILENCE } else { HOSTED_SILENCE };
        let server = address.server.clone();
        let api = Api::new(
            Endpoint {
                vendor,
                address,
                model: model.to_owned(),
                key: key.map(str::to_owned),
                window,
                silence: timeout.unwrap_or(usual_silence),
                extra: entry.request.clone(),
            },
            &self.environment,
            self.redactor(),
        )?;
        Ok(Model {
            window,
            price: terms.price.map(|price| Price {
                cached: (price.cached)
                    .or((vendor == Vendor::Anthropic).then_some(price.input / 10.0)),
                ..price
            }),
            server: Some(server),
            key_variable: (key_variable.filter(|_| needs_key || key.is_some())).map(str::to_owned),
            missing_key: needs_key && key.is_none(),
            jobs: if local { 1 } else { 4 },
            ..Model::new(format!("{}:{model}", facts.scheme), api)
        })
    }

    fn address(&self, vendor: Vendor, entry: &Entry) -> Result<Address> {
        let facts = vendor.facts();
        let from_variable = self.environment.get(facts.base_url_variable);
        let address = Address::new(vendor, entry.base_url.as_deref().or(from_variable));
        address.map_err(|why| match entry.base_url {
            Some(_) => self.mistake(&format!("base_url {why}")),
            None => Error::input(
                format!("{} {why}", facts.base_url_variable),
                format!("Give it a value like {}, or unset it.", facts.base_url),
            ),
        })
    }

    fn key(&self, variable: &str) -> Result<Option<&str>> {
        if !variable
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            return Err(self.mistake("key_variable names a variable; it does not hold the key"));
        }
        match self.environment.get(variable) {
            Some(key) if !key.chars().all(|c| c.is_ascii_graphic()) => Err(Error::new(
                ErrorKind::ProviderAuth,
                format!("{variable} holds a space or another character that no key has"),
                format!("Set {variable} to the key alone."),
            )),
            key => Ok(key),
        }
    }

    fn redactor(&self) -> Redactor {
        let entries = self.entries.values();
        let named: Vec<&str> = entries
            .filter_map(|entry| entry.key_variable.as_deref())
            .collect();
        self.environment.redactor(&named)
    }

    fn mistake(&self, message: &str) -> Error {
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
