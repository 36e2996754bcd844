//! Builds the model for an HTTP spec: its address, its key, its headers and its vendor's defaults.

use std::time::Duration;

use serde_json::json;

use super::headers::Headers;
use super::{Entry, LOCAL_TIMEOUT, Overrides, ProviderConfig, identity, is_variable_name};
use crate::error::{Error, ErrorKind, Result};
use crate::provider::http::{Address, Endpoint, HttpProvider};
use crate::provider::model::DEFAULT_WINDOW;
use crate::provider::spec::Vendor;
use crate::provider::{Model, Price};

const OLLAMA_WINDOW: u64 = 16_384;
const HOSTED_TIMEOUT: Duration = Duration::from_secs(10 * 60);

impl ProviderConfig {
    pub(super) fn http(
        &self,
        vendor: Vendor,
        model: &str,
        entry: &Entry,
        overrides: Overrides,
        timeout: Option<Duration>,
    ) -> Result<Model> {
        let address = self.address(vendor, entry)?;
        // An entry with its own server gets the vendor's key only by asking for it.
        let defaults = vendor.defaults();
        let usual =
            (defaults.key_variable).filter(|_| entry.base_url.is_none() || address.official);
        let key_variable = entry.key_variable.as_deref().or(usual);
        let key = key_variable.map_or(Ok(None), |name| self.key(name))?;

        let local = address.loopback || vendor == Vendor::Ollama;
        let needs_key =
            key_variable.is_some() && (address.official || entry.key_variable.is_some());
        let window = overrides.window.unwrap_or(match vendor {
            Vendor::Ollama => OLLAMA_WINDOW,
            _ => DEFAULT_WINDOW,
        });
        let usual_timeout = if local { LOCAL_TIMEOUT } else { HOSTED_TIMEOUT };
        let server = address.server.clone();
        let headers = Headers::of(entry, &self.environment).map_err(|why| self.invalid(&why))?;
        let label = format!("{}:{model}", defaults.scheme);
        let provider = HttpProvider::new(
            Endpoint {
                vendor,
                address,
                model: model.to_owned(),
                key: key.map(str::to_owned),
                headers: headers.map,
                window,
                timeout: timeout.unwrap_or(usual_timeout),
                extra: entry.request.clone(),
            },
            &self.environment,
            self.redactor(),
        )?;
        Ok(Model {
            identity: identity(&label, &json!([server, entry.request]).to_string()),
            window,
            price: overrides.price.map(|price| Price {
                cached: (price.cached)
                    .or((vendor == Vendor::Anthropic).then_some(price.input / 10.0)),
                ..price
            }),
            server: Some(server),
            key_variable: (key_variable.filter(|_| needs_key || key.is_some())).map(str::to_owned),
            missing_key: needs_key && key.is_none(),
            missing_variable: headers.missing_variable,
            jobs: if local { 1 } else { 4 },
            ..Model::new(label, provider)
        })
    }

    fn address(&self, vendor: Vendor, entry: &Entry) -> Result<Address> {
        let defaults = vendor.defaults();
        let from_variable = self.environment.get(defaults.base_url_variable);
        let address = Address::new(vendor, entry.base_url.as_deref().or(from_variable));
        address.map_err(|why| match entry.base_url {
            Some(_) => self.invalid(&format!("base_url {why}")),
            None => Error::input(
                format!("{} {why}", defaults.base_url_variable),
                format!("Give it a value like {}, or unset it.", defaults.base_url),
            ),
        })
    }

    fn key(&self, variable: &str) -> Result<Option<&str>> {
        if !is_variable_name(variable) {
            return Err(self.invalid("key_variable names a variable; it does not hold the key"));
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
}
