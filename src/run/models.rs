//! Which model, if any, answers for each role.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::book::{Config, Role};
use crate::error::{Error, ErrorKind, Result};
use crate::provider::{Catalogue, Model, Spec, Terms};
use crate::task::{Task, Windows};

/// What the user asked for.
#[derive(Default)]
pub struct Choices {
    pub provider: Option<Spec>,
    pub by_role: BTreeMap<Role, Spec>,
    /// They describe `provider`, and any other that has no entry of its own.
    pub terms: Terms,
}

impl Choices {
    fn terms_of(&self, spec: &Spec) -> Terms {
        match spec {
            Spec::Named(_) if Some(spec) != self.provider.as_ref() => Terms::default(),
            _ => self.terms,
        }
    }
}

/// A role with no model is handed off.
#[derive(Default)]
pub struct Models {
    pub by_role: BTreeMap<Role, Arc<Model>>,
    /// The window of whoever answers the tasks that are handed off.
    pub window: Option<u64>,
}

impl Models {
    /// A role's own flag comes first, then the book's name for it, then the general provider.
    pub fn choose(catalogue: &Catalogue, choices: &Choices, config: &Config) -> Result<Self> {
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
                    let terms = choices.terms_of(&spec);
                    let model = catalogue.model(&spec, terms).map_err(|error| match named {
                        Some(_) if error.kind() == ErrorKind::Usage => named_by_book(role, &error),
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
            window: choices.terms.window,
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

    pub(super) fn model_for(&self, task: &Task) -> Option<&Model> {
        self.by_role.get(&task.role?).map(Arc::as_ref)
    }

    pub(super) fn recording(&self) -> Option<&Path> {
        self.by_role
            .values()
            .find_map(|model| model.recording.as_deref())
    }

    /// `None` when nothing was said, so that the book's last windows stand.
    pub(super) fn windows(&self) -> Option<Windows> {
        let real = |role| {
            self.by_role
                .get(&role)
                .filter(|model| model.recording.is_none())
        };
        let window = |role| real(role).map(|model| model.window).or(self.window);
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

/// Never parsed as a spec: whatever a book writes, it is only looked up.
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
