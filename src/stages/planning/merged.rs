//! Several planning steps answered in one reply, so that a short book pays once for their material.
//!
//! Each part keeps its own instructions, checks and pages.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::assignment::{self, Assignment};
use super::scale::Scale;
use super::{beat_sheet, cast, characters, conflict, premise, reader, setting, treatment, voice};
use crate::book::state::Phase;
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Problems, Prompt, material, reply};
use crate::stages::context::VOICE;
use crate::task::{self, Header, Progress, Refusal, Step};

/// Models write worse, or are cut off, in a reply much longer than this.
const MOST_REPLY_TOKENS: usize = 12_000;

#[derive(Clone, Copy, VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
enum Part {
    Premise,
    Treatment,
    Cast,
    Characters,
    Voice,
    ConflictMap,
    Setting,
    ReaderFit,
    BeatSheet,
}

const STORY: &[Part] = &[Part::Premise, Part::Treatment];
const PEOPLE: &[Part] = &[Part::Cast, Part::Characters, Part::Voice];
const BACKGROUND: &[Part] = &[
    Part::ConflictMap,
    Part::Setting,
    Part::ReaderFit,
    Part::BeatSheet,
];

impl Part {
    /// Its key in the reply, which is the kind of the task that it stands for.
    fn key(self) -> &'static str {
        self.into()
    }

    fn phase(self) -> Phase {
        match self {
            Self::Premise => Phase::Premise,
            Self::Treatment => Phase::Treatment,
            Self::Cast | Self::Characters | Self::Voice => Phase::Characters,
            Self::ConflictMap => Phase::ConflictAnalysis,
            Self::Setting => Phase::Setting,
            Self::ReaderFit => Phase::ReaderFit,
            Self::BeatSheet => Phase::Stc,
        }
    }

    fn is_begun(self, book: &Book) -> Result<bool> {
        let text = match self {
            Self::Characters => {
                material::read_all(book, &material::files(book, layout::CHARACTERS)?)?
            }
            Self::Voice => material::read_all(book, &[VOICE])?,
            _ => material::read_all(book, assignment::files(self.phase()))?,
        };
        Ok(!text.is_empty())
    }

    /// The step as the book now stands, with the parts before it already staged.
    fn step(self, book: &Book) -> Result<Box<dyn Step>> {
        let assignment = Assignment::merged(book, self.phase())?;
        Ok(match self {
            Self::Premise => Box::new(premise::Premise(assignment)),
            Self::Treatment => Box::new(treatment::Treatment::first(assignment)),
            Self::Cast => Box::new(cast::Cast(assignment)),
            Self::Characters => Box::new(characters::Profiles::of_everyone(book, assignment)?),
            Self::Voice => Box::new(voice::Voice(assignment)),
            Self::ConflictMap => Box::new(conflict::ConflictMap(assignment)),
            Self::Setting => Box::new(setting::Setting(assignment)),
            Self::ReaderFit => Box::new(reader::ReaderFit(assignment)),
            Self::BeatSheet => Box::new(beat_sheet::BeatSheet(assignment)),
        })
    }
}

/// Never empty.
struct Merged(Vec<Part>);

/// The most steps from this phase on that one reply can hold. Settled if they are to be taken one
/// at a time, as they are when the author has begun any of their files.
pub fn progress(book: &Book, phase: Phase) -> Result<Progress> {
    let effort = book.config().effort;
    if !effort.merges_plans(Scale::of(book).words) {
        return Ok(Progress::Settled);
    }
    let groups = match phase {
        Phase::Premise => vec![STORY.to_vec()],
        Phase::Characters if effort.plans_in_fewest_calls() => {
            vec![[PEOPLE, BACKGROUND].concat(), PEOPLE.to_vec()]
        }
        Phase::Characters => vec![PEOPLE.to_vec()],
        Phase::ConflictAnalysis => vec![BACKGROUND.to_vec()],
        _ => Vec::new(),
    };
    for merged in groups.into_iter().map(Merged) {
        if merged.is_possible(book)? {
            return Ok(Progress::step(merged));
        }
    }
    Ok(Progress::Settled)
}

impl Merged {
    fn is_possible(&self, book: &Book) -> Result<bool> {
        for part in &self.0 {
            if part.is_begun(book)? {
                return Ok(false);
            }
        }
        let room = (task::window(book, Role::Architect)? / 3).min(MOST_REPLY_TOKENS);
        Ok(self.prompt(book)?.reply_tokens() <= room)
    }
}

/// Each part's answer, left for its own step to read.
#[derive(Deserialize)]
struct Answers(Map<String, Value>);

impl JsonSchema for Answers {
    fn schema_name() -> Cow<'static, str> {
        "Answers".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let parts = Part::VARIANTS.iter();
        let properties = Map::from_iter(parts.map(|part| (part.key().to_owned(), json!({}))));
        json_schema!({"type": "object", "properties": properties})
    }
}

impl Step for Merged {
    fn header(&self) -> Header {
        let names = Vec::from_iter(self.0.iter().map(|part| part.key().replace('-', " ")));
        let summary = format!("Plan the book: {}", names.join(", "));
        Header::new("plans", Role::Architect, summary).numbered(self.0[0].key())
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let mut prompt = Prompt::new("plans").var("language", &book.config().language);
        for part in &self.0 {
            prompt = prompt.part(part.key(), part.step(book)?.prompt(book)?);
        }
        Ok(prompt)
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Answers(mut answers) = reply::json(raw)?;
        let mut problems = Problems::default();
        for part in &self.0 {
            let key = part.key();
            let answer = match answers.remove(key) {
                Some(answer @ Value::Object(_)) => answer,
                // Models often write `"characters": […]` once, where the form has it twice.
                Some(list @ Value::Array(_)) => json!({key: list}),
                _ => {
                    problems.push(format!("`{key}` must be there, as an object."));
                    continue;
                }
            };
            match part.step(book)?.accept(book, &answer.to_string()) {
                Err(Refusal::Problems(Problems(found))) => {
                    let found = found.iter().map(|problem| format!("In `{key}`: {problem}"));
                    problems.0.extend(found);
                }
                other => other?,
            }
        }
        Ok(problems.check()?)
    }
}
