//! `novel gate thresholds` and `novel gate set`

use serde_json::{Map, json};

use crate::book::Book;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Span, Tone};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::stages::gate::policy::{BadSetting, Genre, PARAMETERS, Setting};
use crate::stages::gate::{self, Status, tasks};

#[derive(clap::Args)]
pub struct Args {
    /// genre, genesis_floor, anti_ai, pattern_11, em_dash, max_iterations, max_structural_loopbacks,
    /// anti_ai_unit, regression_tolerance, compare or dimension
    parameter: String,

    /// The new value, or `default` to remove the override
    #[arg(allow_negative_numbers = true)]
    value: String,
}

pub fn thresholds(book: &Book) -> Result<Outcome> {
    let (policy, overridden) = (gate::policy(book)?, gate::overrides(book)?.names());
    let profiles: Map<_, _> = Genre::ALL
        .iter()
        .map(|genre| (genre.to_string(), json!(genre.thresholds())))
        .collect();
    let mut result = json!(policy);
    let in_force = result.clone();
    (result["overrides"], result["profiles"]) = (json!(overridden), profiles.into());
    Ok(Outcome::success(result).view(move |page| {
        let setting = |name: &'static str| {
            let value = in_force[name]
                .as_str()
                .map_or(in_force[name].to_string(), str::to_owned);
            vec![
                name.into(),
                value.into(),
                Tone::Accent.on(if overridden.contains(&name) {
                    "set for this book"
                } else {
                    ""
                }),
            ]
        };
        page.heading("In force");
        page.table(&["", "", ""], PARAMETERS.map(setting));
        let profile = |genre: Genre| {
            let limits = genre.thresholds();
            let tone = if genre == policy.genre {
                Tone::Strong
            } else {
                Tone::Plain
            };
            let counts =
                [limits.anti_ai, limits.pattern_11, limits.em_dash].map(|limit| limit.to_string());
            let cells = [genre.to_string(), limits.genesis_floor.to_string()]
                .into_iter()
                .chain(counts);
            cells.map(|cell| tone.on(cell)).collect::<Vec<Span>>()
        };
        page.heading("Profiles");
        page.table(
            &[
                "genre",
                ">genesis_floor",
                ">anti_ai",
                ">pattern_11",
                ">em_dash",
            ],
            Genre::ALL.map(profile),
        );
        page.gap();
        page.line("To change one:");
        page.command(&Command::GateSet("genre".into(), "literary".into()));
    }))
}

pub fn set(book: &mut Book, Args { parameter, value }: &Args) -> Result<Outcome> {
    let setting = Setting::parse(parameter, value).map_err(|bad| refusal(bad, parameter, value))?;
    // Settings that cannot be read must not stop the command that mends them.
    let before = gate::standings(book).unwrap_or_default();
    let [key, other_spelling] = setting.keys();
    let table = &mut book.state_mut().quality_gate_config;
    table.remove(&other_spelling);
    match &setting.value {
        Some(value) => table.insert(
            key,
            toml::Value::try_from(value).map_err(|cause| Error::bug(cause.to_string()))?,
        ),
        None => table.remove(&key),
    };
    book.log(format!("gate set: {} = {value}", setting.parameter));

    let mut changed = Vec::new();
    for (number, old) in before {
        let status = gate::standing(book, number)?.status;
        if status != old.status {
            changed.push(number);
            if status == Status::Passing {
                tasks::file_pass(book, number)?;
            }
        }
    }
    let verdicts = (!changed.is_empty()).then(|| {
        format!(
            "That changes the verdict on {}; see `novel gate status`.",
            crate::book::chapter_list(&changed)
        )
    });
    Ok(Outcome::success(json!({"parameter": setting.parameter, "value": setting.value, "changed_chapters": changed}))
        .message(format!("Set {} to {value}.", setting.parameter))
        .messages(verdicts))
}

fn refusal(bad: BadSetting, parameter: &str, value: &str) -> Error {
    let message = format!("`{value}` will not do for {parameter}");
    let hint = |takes| format!("Give {takes}, or `default`.");
    match bad {
        BadSetting::Parameter => Error::usage(
            format!("the gate has no parameter `{parameter}`"),
            format!("Use one of: {}.", PARAMETERS.join(", ")),
        ),
        BadSetting::Value(takes) => Error::usage(message, hint(takes)),
        BadSetting::Number(takes) => Error::refused(message, hint(takes)),
    }
}
