//! All that can be learned of a run from its files, with no judge.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::files::{self, FileKind, RunFile, of_kind};
use super::helpers::{self, Limits, ValidatorRow};
use super::layout::RunLayout;
use super::state::Roster;
use super::{continuity, variety};
use crate::error::{Error, Result};
use crate::files::Files;
use crate::stages::qa::objections::ObjectionLevel::{Hold, Repair};
use crate::stages::qa::objections::{NO_SKIP, Objection, QaGate, RepairStep, some_of};
use crate::stages::qa::pieces::{self, Piece};
use crate::stages::qa::profile::QaProfile;
use crate::text;

/// In bytes. Every judge of every piece is sent the context, and it can be as long as a novella.
const CONTEXT_FOR_JUDGES: usize = 16_000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunSurvey {
    /// The steps that left no file.
    pub missing: Vec<String>,
    pub objections: Vec<Objection>,
    pub limits: Limits,
    /// The start of the creative context.
    pub context: String,
    pub facts: RunFacts,
}

/// What a report tells of the run, beside its objections.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunFacts {
    pub pairs: BTreeSet<u32>,
    pub quarantined: BTreeSet<u32>,
    pub continuity: String,
    pub notes: Vec<String>,
    pub validator_rows: Vec<ValidatorRow>,
}

pub fn survey(disk: &Files, folder: &Path, profile: &QaProfile) -> Result<(RunSurvey, Vec<Piece>)> {
    let layout = &profile.layout()?;
    let mut files = files::read(disk, folder, layout)?;
    files::reclaim_results(&mut files, layout);
    if !(files.iter()).any(|file| matches!(file.kind, FileKind::Step(_) | FileKind::Rollup)) {
        let example = layout.file_name(Some(1), layout.last_step());
        let message =
            format!("this folder is not a run: no file is named for a step, as {example}.md is");
        let hint = "Name the folder that holds the step files, or describe their names in a profile's [run] table.";
        return Err(Error::input(message, hint).at(folder.display().to_string()));
    }
    let roster = Roster::of(&files, layout);
    let (missing, mut objections) = steps(&files, &roster, layout);
    let mut pieces = Vec::new();
    for &pair in &roster.pairs {
        let found = pieces_of(pair, &files, profile, layout);
        let is_missing = missing.contains(&layout.file_name(Some(pair), layout.last_step()));
        let owed = if roster.downsized { 1 } else { layout.pieces };
        objections.extend(
            (found.len() < owed && !is_missing).then(|| too_few(pair, found.len(), layout)),
        );
        pieces.extend(found);
    }
    objections.extend(variety::repeats(&pieces, profile, layout));
    let (continuity, lost) = continuity::check(&files, layout);
    objections.extend(lost);

    let mut notes = Vec::from_iter(
        roster
            .downsized
            .then(|| "The run says that it was downsized.".to_owned()),
    );
    notes.extend(
        (roster.quarantined.iter())
            .map(|pair| format!("Pair {pair:02} is quarantined, and was not audited.")),
    );
    let context = of_kind(&files, FileKind::Context)
        .next()
        .map_or("", |file| &file.text);
    let survey = RunSurvey {
        missing,
        objections,
        limits: helpers::limits(disk, folder, profile, layout, &mut notes),
        context: context[..context.floor_char_boundary(CONTEXT_FOR_JUDGES)].to_owned(),
        facts: RunFacts {
            validator_rows: helpers::validator_rows(&files, &mut notes),
            pairs: roster.pairs,
            quarantined: roster.quarantined,
            continuity,
            notes,
        },
    };
    Ok((survey, pieces))
}

/// The steps with no file or only a blank one, and the objections to them and to any rollup.
fn steps(files: &[RunFile], roster: &Roster, layout: &RunLayout) -> (Vec<String>, Vec<Objection>) {
    let fault = |check, level, problem: String, fix: &str| {
        Objection::new(QaGate::Integrity, check, level, problem).fix(RepairStep::Pipeline, fix)
    };
    let shared = layout.shared_steps.iter().map(|step| (None, *step));
    let of_pair =
        |pair: &u32| Vec::from_iter(layout.pair_steps.iter().map(|step| (Some(*pair), *step)));
    let (mut missing, mut skipped, mut objections) = (Vec::new(), Vec::new(), Vec::new());
    for (pair, step) in shared.chain(roster.pairs.iter().flat_map(of_pair)) {
        let has_text = |file: &RunFile| file.pair == pair && !file.text.trim().is_empty();
        if of_kind(files, FileKind::Step(step)).any(has_text) {
            continue;
        }
        let name = layout.file_name(pair, step);
        // A pair that skipped an essential step must be run again anyway, so one objection serves.
        let essential = layout.essential_steps.contains(&step);
        let began = files.iter().any(|file| pair.is_none() || file.pair == pair);
        if essential || !began {
            skipped.push(name.clone());
        } else {
            let absent = fault(
                "missing-step",
                Repair,
                format!("There is no file for {name}."),
                "Run that step, and save it in a file of its own.",
            );
            objections.push(absent.returning_to(pair, Some(step)));
        }
        missing.push(name);
    }
    if !skipped.is_empty() {
        let problem = format!(
            "NON-CANONICAL: steps were skipped. Absent: {}.",
            some_of(&skipped)
        );
        let fix = "Run the skipped steps. If a pair was dropped on purpose, say so in RUN_STATE.md: \
                   \"pair 03 quarantined\", or \"downsized to 4 pairs\".";
        objections.insert(0, fault(NO_SKIP, Hold, problem, fix));
    }
    let is_audited = |file: &&RunFile| file.pair.is_none_or(|pair| roster.pairs.contains(&pair));
    for file in of_kind(files, FileKind::Rollup).filter(is_audited) {
        let problem = format!("{} rolls several steps into one file.", file.name);
        let rollup = fault(
            "rollup",
            Repair,
            problem,
            "Run each of those steps by itself, into a file of its own.",
        );
        let steps = if file.pair.is_some() {
            &layout.pair_steps
        } else {
            &layout.shared_steps
        };
        let first = layout
            .rollup
            .numbers(&file.name)
            .next()
            .or(steps.first().copied());
        objections.push(rollup.returning_to(file.pair, first));
    }
    (missing, objections)
}

/// Reads from the latest revision back, until the pair has its number of pieces. So a step that
/// polished only one piece hides none of the others.
fn pieces_of(pair: u32, files: &[RunFile], profile: &QaProfile, layout: &RunLayout) -> Vec<Piece> {
    let step_of = |file: &RunFile| match file.kind {
        FileKind::Step(step) if file.pair == Some(pair) && !file.name.ends_with(".json") => {
            Some(step)
        }
        _ => None,
    };
    let mut finals = Vec::from_iter(
        files
            .iter()
            .filter(|file| step_of(file) >= Some(layout.last_step())),
    );
    finals.sort_by_key(|file| Reverse((step_of(file), layout.revised.0.is_match(&file.name))));
    let mut found: Vec<Piece> = Vec::new();
    for file in &finals {
        if found.len() < layout.pieces {
            let mut more = pieces::split(&file.name, &file.text, profile, layout);
            more.retain(|piece| found.iter().all(|later| later.text != piece.text));
            found.extend(more);
        }
    }
    if found.is_empty() {
        finals.retain(|file| {
            step_of(file) == Some(layout.last_step()) && !file.text.trim().is_empty()
        });
        found.extend(
            finals
                .iter()
                .map(|file| Piece::new(&file.name, "", &file.text)),
        );
    }
    pieces::numbered(found, Some(pair))
}

fn too_few(pair: u32, found: usize, layout: &RunLayout) -> Objection {
    let (found, owed) = (text::counted(found as u64, "piece"), layout.pieces);
    let problem = format!("Pair {pair:02} has {found}, and should have {owed}.");
    let fix = "Finish its pieces, and put each under a numbered heading such as \"Variation 2\".";
    Objection::new(QaGate::Integrity, "piece-count", Repair, problem)
        .fix(RepairStep::Pipeline, fix)
        .returning_to(Some(pair), Some(layout.last_step()))
}
