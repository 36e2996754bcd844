//! A provider together with its window, price and key.

use std::path::PathBuf;

use serde::Serialize;

use super::{Caller, Ending, Failure, Fault, Price, Provider, Request};
use crate::error::{Error, ErrorKind, Result};

pub(super) const DEFAULT_WINDOW: u64 = 100_000;

/// A provider that is ready to call, and what is known of it. It serialises with no secret.
#[derive(Serialize)]
pub struct Model {
    /// Its name or its spec; of a command, only the program.
    #[serde(rename = "provider")]
    pub label: String,
    /// Differs whenever the model, its server or its settings do, even under one label.
    #[serde(skip)]
    pub identity: String,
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
    /// A forecast needs no key, so its lack is an error only in [`Self::require_key`].
    #[serde(skip)]
    pub missing_key: bool,
    /// A variable that one of its headers needs. Its lack is an error in the same place.
    #[serde(skip)]
    pub missing_variable: Option<String>,
    #[serde(skip)]
    pub provider: Box<dyn Provider>,
}

impl Model {
    pub fn new(label: impl Into<String>, provider: impl Provider + 'static) -> Self {
        let label = label.into();
        Self {
            identity: label.clone(),
            label,
            window: DEFAULT_WINDOW,
            max_output_tokens: None,
            price: None,
            server: None,
            key_variable: None,
            recording: None,
            jobs: 1,
            missing_key: false,
            missing_variable: None,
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
        let key_variable = self.key_variable.as_ref().filter(|_| self.missing_key);
        match key_variable.or(self.missing_variable.as_ref()) {
            Some(variable) => Err(Error::new(
                ErrorKind::ProviderAuth,
                format!("{} needs a key, and {variable} is not set", self.label),
                format!("Set {variable} in the environment, then repeat the command."),
            )),
            None => Ok(()),
        }
    }
}
