//! Which model, if any, answers for each role.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::book::{Config, Effort, RECORDED_EFFORT, Role};
use crate::error::{Error, ErrorKind, Result};
use crate::provider::{Model, Overrides, ProviderConfig, Spec};
use crate::task::{Task, Windows};

/// What the user asked for.
#[derive(Default)]
pub struct Choices {
    pub provider: Option<Spec>,
    pub by_role: BTreeMap<Role, Spec>,
    /// They apply to `provider`, and to any other that has no entry of its own.
    pub overrides: Overrides,
}

impl Choices {
    fn overrides_for(&self, spec: &Spec) -> Overrides {
        match spec {
            Spec::Named(_) if Some(spec) != self.provider.as_ref() => Overrides::default(),
            _ => self.overrides,
        }
    }
}

/// A role with no model is handed off.
#[derive(Default)]
pub struct Models {
    pub by_role: BTreeMap<Role, Arc<Model>>,
    /// The window of whoever answers the tasks that are handed off.
    pub window: Option<u64>,
    /// And their price.
    pub price: Option<crate::provider::Price>,
}

impl Models {
    /// A role's own flag comes first, then the book's name for it, then the general provider.
    pub fn choose(
        provider_config: &ProviderConfig,
        choices: &Choices,
        config: &Config,
    ) -> Result<Self> {
        // Someone who asks for no model must not be billed because of the book's settings.
        let free = matches!(choices.provider, Some(Spec::None | Spec::Replay(_)));
        let mut built: Vec<(Spec, Option<Arc<Model>>)> = Vec::new();
        let mut models = BTreeMap::new();
        for role in Role::all() {
            let flagged = choices.by_role.get(&role).cloned();
            let named = (config.providers.get(&role)).filter(|_| !free && flagged.is_none());
            let Some(spec) = flagged
                .or(named.map(|name| by_name(name)))
                .or(choices.provider.clone())
            else {
                continue;
            };
            let model = match built.iter().find(|(known, _)| *known == spec) {
                Some((_, model)) => model.clone(),
                None => {
                    let overrides = choices.overrides_for(&spec);
                    let model =
                        provider_config
                            .model(&spec, overrides)
                            .map_err(|error| match named {
                                Some(_) if error.kind() == ErrorKind::Usage => {
                                    named_by_book(role, &error)
                                }
                                _ => error,
                            })?;
                    let model = model.map(Arc::new);
                    built.push((spec, model.clone()));
                    model
                }
            };
            models.extend(model.map(|model| (role, model)));
        }
        Ok(Self {
            by_role: models,
            window: choices.overrides.window,
            price: choices.overrides.price,
        })
    }

    pub fn require_keys(&self) -> Result<()> {
        self.by_role
            .values()
            .try_for_each(|model| model.require_key())
    }

    /// As many calls at once as the most limited model takes well.
    pub fn usual_jobs(&self) -> usize {
        self.by_role
            .values()
            .map(|model| model.jobs)
            .min()
            .unwrap_or(1)
    }

    /// What a role's calls cost, whether a model answers them or they are handed off.
    pub(crate) fn price_for(&self, role: Role) -> Option<crate::provider::Price> {
        self.by_role
            .get(&role)
            .map_or(self.price, |model| model.price)
    }

    pub(super) fn model_for(&self, task: &Task) -> Option<&Model> {
        self.by_role.get(&task.role?).map(Arc::as_ref)
    }

    /// The effort of a new book for which none is named: a replay's is that of its recording.
    pub(crate) fn usual_effort(&self) -> Effort {
        let Some(recording) = self.recording() else {
            return Effort::Standard;
        };
        let recorded = fs_err::read(recording.join(RECORDED_EFFORT)).unwrap_or_default();
        serde_json::from_slice(&recorded).unwrap_or_default()
    }

    pub(super) fn recording(&self) -> Option<&Path> {
        self.by_role
            .values()
            .find_map(|model| model.recording.as_deref())
    }

    /// Each role's window, with a model's taken from `window_of`. `None` when nothing was said, so
    /// that the book's last windows stand.
    pub fn windows(&self, window_of: impl Fn(&Model) -> u64) -> Option<Windows> {
        let real = |role| {
            self.by_role
                .get(&role)
                .filter(|model| model.recording.is_none())
        };
        let window = |role| real(role).map(|model| window_of(model)).or(self.window);
        let mut by_role: BTreeMap<Role, usize> = Role::all()
            .filter_map(|role| Some((role, window(role)? as usize)))
            .collect();
        let default = match by_role.len() == Role::all().len() {
            true => by_role.values().copied().max()?,
            false if by_role.is_empty() => return None,
            false => Windows::default().default,
        };
        by_role.retain(|_, window| *window != default);
        Some(Windows { default, by_role })
    }
}

/// A book's text is only looked up, and never parsed as a spec, which could name a program.
fn by_name(name: &str) -> Spec {
    match name {
        "none" => Spec::None,
        _ => Spec::Named(name.to_owned()),
    }
}

fn named_by_book(role: Role, unknown: &Error) -> Error {
    let message = format!("the {role}'s provider is not in your config file: {unknown}");
    let hint = format!("{} Or pass `--role-provider {role}=SPEC`.", unknown.hint());
    Error::input(message, hint).at("working/config.toml")
}
