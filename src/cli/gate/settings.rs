//! `novel gate thresholds` and `novel gate set`

use strum::IntoEnumIterator;

use crate::book::{Project, chapter_list};
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Tone};
use crate::command::Command;
use crate::error::Result;
use crate::stages::gate::settings::{self, GateSettings, Parameter};

#[derive(clap::Args)]
pub struct Args {
    /// genre, genesis_floor, anti_ai, pattern_11, em_dash, max_iterations, max_structural_loopbacks,
    /// anti_ai_unit, regression_tolerance, compare or dimension
    parameter: String,

    /// The new value, or `default` to remove the override
    #[arg(allow_negative_numbers = true)]
    value: String,
}

pub fn set(Args { parameter, value }: &Args, project: &Project) -> Result<Outcome> {
    let change = settings::set(project, parameter, value)?;
    let verdicts = (!change.changed_chapters.is_empty()).then(|| {
        let (chapters, status) = (chapter_list(&change.changed_chapters), Command::GateStatus);
        format!("That changes the verdict on {chapters}; see `{status}`.")
    });
    let message = format!("Set {} to {value}.", change.parameter);
    Ok(Outcome::success(change).message(message).messages(verdicts))
}

pub fn thresholds(settings: GateSettings) -> Outcome {
    Outcome::success(&settings).view(move |page| {
        show_in_force(page, &settings);
        show_profiles(page, &settings);
        page.gap();
        page.line("To change one:");
        page.command(&Command::GateSet("genre".into(), "literary".into()));
    })
}

fn show_in_force(page: &mut Page, settings: &GateSettings) {
    let rows = Parameter::iter().filter_map(|parameter| {
        let value = parameter.value_in(&settings.policy)?;
        let value = value.as_str().map_or(value.to_string(), str::to_owned);
        let is_set = settings.overrides.contains(&parameter);
        let note = Tone::Accent.on(if is_set { "set for this book" } else { "" });
        let meaning = Tone::Faint.on(meaning(parameter));
        Some(vec![
            parameter.to_string().into(),
            value.into(),
            meaning,
            note,
        ])
    });
    page.heading("In force");
    page.table(&["", "", "", ""], rows);
}

fn meaning(parameter: Parameter) -> &'static str {
    match parameter {
        Parameter::Genre => "the profile that sets the next four",
        Parameter::GenesisFloor => "the lowest score that passes",
        Parameter::AntiAi => "the most machine patterns",
        Parameter::Pattern11 => "the most explained images",
        Parameter::EmDash => "the most em dashes",
        Parameter::MaxIterations => "the most revisions",
        Parameter::MaxStructuralLoopbacks => "the most whole rewrites",
        Parameter::AntiAiUnit => "what anti_ai counts",
        Parameter::RegressionTolerance => "a fall in score that is ignored",
        Parameter::Compare => "whether a judge checks edits",
        Parameter::Dimension => "the seventh thing that is scored",
    }
}

fn show_profiles(page: &mut Page, settings: &GateSettings) {
    let rows = settings.profiles.iter().map(|(genre, limits)| {
        let in_force = *genre == settings.policy.genre;
        let tone = if in_force { Tone::Strong } else { Tone::Plain };
        let counts = [limits.anti_ai, limits.pattern_11, limits.em_dash];
        let mut cells = vec![genre.to_string(), limits.genesis_floor.to_string()];
        cells.extend(counts.map(|count| count.to_string()));
        cells.into_iter().map(|cell| tone.on(cell)).collect()
    });
    page.heading("Profiles");
    page.table(
        &[
            "genre",
            ">genesis_floor",
            ">anti_ai",
            ">pattern_11",
            ">em_dash",
        ],
        rows,
    );
}
