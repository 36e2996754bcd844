//! The user's own config file of named providers, and the turning of a spec into a usable model.
//!
//! This file, the command line and the environment are the only sources of a program, a URL or a
//! key variable. A book can do no more than pick a name from here.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::command::Program;
use super::environment::Redactor;
use super::http::{Address, Api, Endpoint};
use super::replay::Recording;
use super::spec::Vendor;
use super::{Caller, Ending, Environment, Failure, Fault, Price, Provider, Request, Spec};
use crate::error::{Error, ErrorKind, Result};

const DEFAULT_WINDOW: u64 = 100_000;
const OLLAMA_WINDOW: u64 = 16_384;
const HOSTED_SILENCE: Duration = Duration::from_secs(10 * 60);
/// A model on a CPU, or behind a program, may say nothing until it has read the whole prompt.
const LOCAL_SILENCE: Duration = Duration::from_secs(30 * 60);

/// What the command line says of a provider that has no entry, or over the one that it has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    pub window: Option<u64>,
    pub price: Option<Price>,
}

/// A provider that is ready to call, and what is known of it. It serialises with no secret.
#[derive(Serialize)]
pub struct Model {
    /// Its name or its spec; of a command, only the program.
    #[serde(rename = "provider")]
    pub label: String,
    pub window: u64,
    pub max_output_tokens: Option<u64>,
    pub price: Option<Price>,
    /// The server, without path or credentials.
    pub server: Option<String>,
    pub key_variable: Option<String>,
    /// The directory that a `replay:` reads.
    #[serde(skip)]
    pub recording: Option<PathBuf>,
    /// How many calls it is sensible to make at once.
    #[serde(skip)]
    pub jobs: usize,
    /// Why it cannot be called yet. Forecasts need no key, so this is kept and not raised.
    #[serde(skip)]
    pub missing_key: bool,
    #[serde(skip)]
    pub provider: Box<dyn Provider>,
}

impl Model {
    pub fn new(label: impl Into<String>, provider: impl Provider + 'static) -> Self {
        Self {
            label: label.into(),
            window: DEFAULT_WINDOW,
            max_output_tokens: None,
            price: None,
            server: None,
            key_variable: None,
            recording: None,
            jobs: 1,
            missing_key: false,
            provider: Box::new(provider),
        }
    }

    /// One tiny call. Reaching the cap counts as an answer, since a model may reason first.
    pub fn probe(&self, caller: &dyn Caller) -> Result<(), Failure> {
        let prompt = "Reply with the one word: ready";
        let request = Request {
            name: "probe".to_owned(),
            rest: prompt.to_owned(),
            max_output_tokens: 32,
            task: serde_json::json!({ "id": "probe", "kind": "probe", "prompt": prompt }),
            ..Request::default()
        };
        let reply = self.provider.complete(&request, caller)?;
        match reply.ending {
            Ending::Complete if reply.text.trim().is_empty() => {
                Err(Fault::Empty.because("the reply was empty"))
            }
            Ending::Complete | Ending::Truncated => Ok(()),
            _ => Err(Fault::Unavailable.because("the reply did not reach a normal end")),
        }
    }

    pub fn require_key(&self) -> Result<()> {
        match &self.key_variable {
            Some(variable) if self.missing_key => Err(Error::new(
                ErrorKind::ProviderAuth,
                format!("{} needs a key, and {variable} is not set", self.label),
                format!("Set {variable} in the environment, then repeat the command."),
            )),
            _ => Ok(()),
        }
    }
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
            let before = cause.span().and_then(|span| text.get(..span.start));
            let line = before.unwrap_or_default().matches('\n').count() + 1;
            catalogue.mistake(cause.message()).on_line(line)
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
        let timeout = (entry.timeout_seconds.map(Duration::try_from_secs_f64))
            .map(|timeout| {
                timeout
                    .ok()
                    .filter(|timeout| (1..=86_400_000).contains(&timeout.as_millis()))
            })
            .map(|timeout| {
                timeout.ok_or_else(|| {
                    self.mistake("timeout_seconds must be above 0 and at most 86400")
                })
            })
            .transpose()?;
        if entry.window == Some(0) || entry.max_output_tokens == Some(0) {
            return Err(self.mistake("window and max_output_tokens must be above 0"));
        }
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
        let facts = vendor.facts();
        let from_variable = self.environment.get(facts.base_url_variable);
        let address = Address::new(vendor, entry.base_url.as_deref().or(from_variable));
        let address = address.map_err(|why| match entry.base_url {
            Some(_) => self.mistake(&format!("base_url {why}")),
            None => Error::input(
                format!("{} {why}", facts.base_url_variable),
                format!("Give it a value like {}, or unset it.", facts.base_url),
            ),
        })?;
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !entry.key_variable.as_deref().is_none_or(is_name) {
            return Err(self.mistake("key_variable names a variable; it does not hold the key"));
        }
        // An entry with its own server gets the vendor's key only by asking for it.
        let usual = (facts.key_variable).filter(|_| entry.base_url.is_none() || address.official);
        let key_variable = entry.key_variable.as_deref().or(usual);
        let key = key_variable.and_then(|name| self.environment.get(name));
        if let (Some(name), Some(key)) = (key_variable, key)
            && !key.chars().all(|c| c.is_ascii_graphic())
        {
            return Err(Error::new(
                ErrorKind::ProviderAuth,
                format!("{name} holds a space or another character that no key has"),
                format!("Set {name} to the key alone."),
            ));
        }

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
        let hint = if Vendor::ALL
            .iter()
            .any(|vendor| vendor.facts().scheme == name)
        {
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
