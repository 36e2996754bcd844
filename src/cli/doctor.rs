//! `novel doctor`

use super::console::Console;
use super::drive::{self, ModelArgs};
use super::envelope::Exit;
use super::outcome::Outcome;
use super::page::{Page, Tone, mark};
use super::session::Session;
use crate::api::doctor::{Checked, Diagnosis, Problem};
use crate::book::Role;
use crate::command::Command;
use crate::error::Result;
use crate::provider::{Caller, ProviderConfig};
use crate::text::{grouped, listed};

#[derive(clap::Args)]
pub struct Args {
    /// Make one tiny call to each provider; a hosted one bills for it
    #[arg(long)]
    probe: bool,

    #[command(flatten)]
    models: ModelArgs,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let environment = drive::environment(session);
    let choices = args.models.choices(&environment)?;
    let provider_config = ProviderConfig::load(environment)?;
    let (diagnosis, exit) = Console::watch(|console| {
        let diagnosis =
            (session.project()).diagnose(&provider_config, &choices, args.probe, console);
        match (console.wants_to_stop(), diagnosis.problems.is_empty()) {
            (true, _) => (diagnosis, Exit::NotYet),
            (false, is_sound) => (diagnosis, Exit::finding_if(!is_sound)),
        }
    });
    let messages =
        (diagnosis.problems.iter()).map(|problem| format!("{} {}", problem.message, problem.hint));
    Ok(Outcome::new(exit, &diagnosis)
        .messages(messages)
        .view(move |page| diagnosis.show(page)))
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
                    "A model is still needed for {roles}. Name one, as in `--provider anthropic:MODEL`, or answer those tasks with `{}` and `{}`.",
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
        count if count == Role::all().len() => "every role".to_owned(),
        _ => listed(roles),
    }
}
