//! `novel doctor`

use std::sync::Arc;

use serde::Serialize;

use super::console::Console;
use super::drive::{self, ModelArgs};
use super::envelope::Exit;
use super::outcome::Outcome;
use super::page::{Page, Tone, mark};
use super::session::Session;
use crate::book::Role;
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::provider::{Caller, Catalogue, Model, Spec, Terms};
use crate::run::Models;
use crate::text::{grouped, listed};

#[derive(clap::Args)]
pub struct Args {
    /// Make one tiny call to each provider; a hosted one bills for it
    #[arg(long)]
    probe: bool,

    #[command(flatten)]
    models: ModelArgs,
}

#[derive(Serialize)]
struct Diagnosis {
    version: &'static str,
    book: bool,
    config: ConfigFile,
    providers: Vec<Checked>,
    handed_off: Vec<Role>,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct ConfigFile {
    path: Option<String>,
    found: bool,
}

#[derive(Serialize)]
struct Checked {
    #[serde(flatten)]
    model: Arc<Model>,
    roles: Vec<Role>,
    /// Whether it answered; `None` when it was not called.
    probed: Option<bool>,
}

#[derive(Serialize)]
struct Problem {
    kind: ErrorKind,
    message: String,
    hint: String,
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

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let environment = drive::environment(session);
    let choices = args.models.choices(&environment)?;
    let catalogue = Catalogue::load(environment)?;
    let mut problems: Vec<Problem> = Vec::new();
    let models = drive::book_config(session)
        .and_then(|config| Models::choose(&catalogue, &choices, &config));
    let models = models
        .map_err(|error| problems.push(error.into()))
        .unwrap_or_default();

    let mut providers = providers(&models, &catalogue, &mut problems);
    let interrupted = Console::watch(|console| {
        for checked in &mut providers {
            problems.extend(checked.check(args.probe, console).err().map(Problem::from));
        }
        console.wants_to_stop()
    });

    let diagnosis = Diagnosis {
        version: env!("CARGO_PKG_VERSION"),
        book: session.project().exists(),
        config: ConfigFile {
            path: catalogue.path().map(|path| path.display().to_string()),
            found: catalogue.path().is_some_and(|path| path.is_file()),
        },
        providers,
        handed_off: (Role::ALL.into_iter())
            .filter(|role| !models.by_role.contains_key(role))
            .collect(),
        problems,
    };
    let exit = match interrupted {
        true => Exit::NotYet,
        false => Exit::finding_if(!diagnosis.problems.is_empty()),
    };
    let messages =
        (diagnosis.problems.iter()).map(|problem| format!("{} {}", problem.message, problem.hint));
    Ok(Outcome::new(exit, &diagnosis)
        .messages(messages)
        .view(move |page| diagnosis.show(page)))
}

/// Each model once: those that have roles, then the rest of the catalogue.
fn providers(models: &Models, catalogue: &Catalogue, problems: &mut Vec<Problem>) -> Vec<Checked> {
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
    for name in catalogue.names() {
        if providers.iter().all(|known| known.model.label != name) {
            match catalogue.model(&Spec::Named(name.to_owned()), Terms::default()) {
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

impl Diagnosis {
    fn show(self, page: &mut Page) {
        page.heading(format!("novel {}", self.version));
        let path = self.config.path.as_deref().unwrap_or("no home directory");
        let absent = if self.config.found {
            ""
        } else {
            " (not there)"
        };
        page.line(format!("Config file: {path}{absent}"));
        self.providers.iter().for_each(|checked| checked.show(page));
        if !self.handed_off.is_empty() {
            let roles = roles(&self.handed_off);
            page.gap();
            page.paragraph(
                0,
                format!(
                    "Handed off to `{}` and `{}`: {roles}.",
                    Command::Next,
                    Command::SubmitAny
                ),
            );
        }
        for Problem { message, hint, .. } in self.problems {
            page.gap();
            page.spans([mark(false), " ".into(), message.into()]);
            page.paragraph(2, Tone::Accent.on(hint));
        }
    }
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

    fn show(&self, page: &mut Page) {
        let model = &self.model;
        let key_state = if model.missing_key { "not set" } else { "set" };
        let price = (model.price).map(|price| {
            format!(
                "${} in, ${} out, for a million tokens",
                price.input, price.output
            )
        });
        let rows = [
            ("roles", Some(roles(&self.roles))),
            ("server", model.server.clone()),
            (
                "key",
                model
                    .key_variable
                    .as_ref()
                    .map(|name| format!("{name}, {key_state}")),
            ),
            ("window", Some(format!("{} tokens", grouped(model.window)))),
            ("price", price.or(Some("none given".to_owned()))),
            (
                "probe",
                self.probed
                    .map(|answered| if answered { "answered" } else { "failed" }.to_owned()),
            ),
        ];
        page.heading(&model.label);
        page.table(
            &["", ""],
            rows.into_iter()
                .filter_map(|(name, value)| Some(vec![Tone::Faint.on(name), value?.into()])),
        );
    }
}

fn roles(roles: &[Role]) -> String {
    match roles.len() {
        count if count == Role::ALL.len() => "every role".to_owned(),
        _ => listed(roles.iter().map(|role| role.name())),
    }
}
