//! Checking the providers that are set up.

use std::sync::Arc;

use serde::Serialize;

use crate::book::{Project, Role};
use crate::error::{Error, ErrorKind, Result};
use crate::provider::{Caller, Model, Overrides, ProviderConfig, Spec};
use crate::run::{Choices, Models};

#[derive(Serialize)]
pub struct Diagnosis {
    pub version: &'static str,
    pub book: bool,
    pub config: ConfigFile,
    pub providers: Vec<Checked>,
    pub handed_off: Vec<Role>,
    pub problems: Vec<Problem>,
}

#[derive(Serialize)]
pub struct ConfigFile {
    pub path: Option<String>,
    pub found: bool,
}

#[derive(Serialize)]
pub struct Checked {
    #[serde(flatten)]
    pub model: Arc<Model>,
    pub roles: Vec<Role>,
    /// Whether it answered; `None` when it was not called.
    pub probed: Option<bool>,
}

#[derive(Serialize)]
pub struct Problem {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: String,
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self {
            kind: error.kind(),
            message: error.located(),
            hint: error.hint().to_owned(),
        }
    }
}

impl Project {
    /// With `probe`, it makes one tiny call to each provider.
    pub(crate) fn diagnose(
        &self,
        provider_config: &ProviderConfig,
        choices: &Choices,
        probe: bool,
        caller: &dyn Caller,
    ) -> Diagnosis {
        let mut problems: Vec<Problem> = Vec::new();
        let models =
            (self.config()).and_then(|config| Models::choose(provider_config, choices, &config));
        let models = (models.map_err(|error| problems.push(error.into()))).unwrap_or_default();
        let mut providers = providers(&models, provider_config, &mut problems);
        for checked in &mut providers {
            problems.extend(checked.check(probe, caller).err().map(Problem::from));
        }
        Diagnosis {
            version: env!("CARGO_PKG_VERSION"),
            book: self.exists(),
            config: ConfigFile {
                path: provider_config
                    .path()
                    .map(|path| path.display().to_string()),
                found: provider_config.path().is_some_and(|path| path.is_file()),
            },
            providers,
            handed_off: Role::all()
                .filter(|role| !models.by_role.contains_key(role))
                .collect(),
            problems,
        }
    }
}

/// Each model once: those that have roles, then the rest of the config file.
fn providers(
    models: &Models,
    provider_config: &ProviderConfig,
    problems: &mut Vec<Problem>,
) -> Vec<Checked> {
    let mut providers: Vec<Checked> = Vec::new();
    for (role, model) in &models.by_role {
        match providers
            .iter_mut()
            .find(|known| Arc::ptr_eq(&known.model, model))
        {
            Some(known) => known.roles.push(*role),
            None => providers.push(Checked {
                model: Arc::clone(model),
                roles: vec![*role],
                probed: None,
            }),
        }
    }
    for name in provider_config.names() {
        if providers.iter().all(|known| known.model.label != name) {
            match provider_config.model(&Spec::Named(name.to_owned()), Overrides::default()) {
                Ok(model) => providers.extend(model.map(|model| Checked {
                    model: model.into(),
                    roles: Vec::new(),
                    probed: None,
                })),
                Err(error) => problems.push(error.into()),
            }
        }
    }
    providers
}

impl Checked {
    fn check(&mut self, probe: bool, caller: &dyn Caller) -> Result<()> {
        self.model.require_key()?;
        if !probe || self.model.recording.is_some() || caller.wants_to_stop() {
            return Ok(());
        }
        let outcome = self.model.probe(caller);
        self.probed = Some(outcome.is_ok());
        outcome.map_err(|failure| failure.into_error(&self.model.label))
    }
}
