//! The tasks of `gate calibrate`. They look like any evaluation or comparison, and their names say
//! nothing of which text is damaged.

use strum::IntoEnumIterator;

use super::evaluate;
use crate::book::{Book, Project, Role};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::prompt::Prompt;
use crate::references;
use crate::stages::gate::Policy;
use crate::stages::gate::calibration::{
    self, CalibrationRecord, CalibrationResult, Damage, FEWEST_PARAGRAPHS, TestedModels,
};
use crate::stages::gate::places::PlaceFinder;
use crate::stages::gate::policy::{NOISE, Noise};
use crate::stages::gate::reply::EvaluationScope;
use crate::stages::gate::score::Score;
use crate::stages::revision::Judgment;
use crate::task::{Header, Progress, Refusal, Step};

const RECORD: &str = ".novel/gate-calibration.json";

/// Starts a test on a chapter, or on the built-in passage. One with the same passage and models
/// is carried on, unless it is to be done `again`.
pub fn begin(
    project: &Project,
    chapter: Option<u32>,
    models: TestedModels,
    again: bool,
) -> Result<()> {
    project.change(|book| {
        let built_in = references::text("calibration/passage.md").unwrap_or_default();
        let paragraphs = match chapter {
            Some(n) => calibration::paragraphs(&book.draft(book.require_chapter(n)?)?.source),
            None => calibration::paragraphs(built_in),
        };
        if paragraphs.len() < FEWEST_PARAGRAPHS {
            let message =
                format!("a passage to damage needs at least {FEWEST_PARAGRAPHS} paragraphs");
            let hint = "Name a longer chapter, or leave out `--chapter`.";
            return Err(Error::refused(message, hint));
        }
        let known = book.record::<CalibrationRecord>(RECORD)?;
        if !again && (&known.paragraphs, &known.models) == (&paragraphs, &models) {
            return keep_noise(book);
        }
        let record = CalibrationRecord {
            paragraphs,
            models,
            ..CalibrationRecord::default()
        };
        book.write_record(RECORD, &record)
    })
}

/// A test that has ended gives the gate its tolerance, which a test that is only begun leaves alone.
fn keep_noise(book: &mut Book) -> Result<()> {
    let result = book.record::<CalibrationRecord>(RECORD)?.result();
    let spread = result.and_then(|result| Score::try_from(result.score_spread).ok());
    if spread.is_none() || spread == book.record::<Noise>(NOISE)?.spread {
        return Ok(());
    }
    book.write_record(NOISE, &Noise { spread })
}

/// What a test that has ended found.
pub fn result(project: &Project) -> Result<CalibrationResult> {
    let record = project.read(|book| book.record::<CalibrationRecord>(RECORD))?;
    let tolerance = project.read(Policy::of)?.regression_tolerance;
    let result = record.result().map(|result| result.under(tolerance));
    result.ok_or_else(|| {
        let hint = format!("Run `{}` again.", Command::GateCalibrate);
        Error::state("the calibration has lost its record", hint)
    })
}

pub fn progress(book: &Book) -> Result<Progress> {
    let record = book.record::<CalibrationRecord>(RECORD)?;
    let mut steps = Vec::new();
    let mut ask = |number, question| {
        let paragraphs = record.paragraphs.clone();
        steps.push(CalibrationStep {
            number,
            question,
            paragraphs,
        });
    };
    for (index, damage) in Damage::iter().enumerate() {
        if !record.damaged.contains_key(&damage) {
            ask(2 * index + 1, Question::ScoreDamaged(damage));
        }
        if record.intact.get(index).is_some_and(Option::is_none) {
            ask(2 * index + 2, Question::ScoreIntact { repeat: index });
        }
        let votes = record.votes.get(&damage);
        for order in [0, 1] {
            if votes.is_none_or(|votes| votes[order].is_none()) {
                ask(2 * index + order + 1, Question::Compare { damage, order });
            }
        }
    }
    Ok(match record.paragraphs.is_empty() {
        true => Progress::Settled,
        false => Progress::steps(steps),
    })
}

#[derive(Clone, Copy)]
enum Question {
    ScoreIntact { repeat: usize },
    ScoreDamaged(Damage),
    Compare { damage: Damage, order: usize },
}

struct CalibrationStep {
    number: usize,
    question: Question,
    /// Of the intact passage.
    paragraphs: Vec<String>,
}

impl Step for CalibrationStep {
    fn header(&self) -> Header {
        let header = match self.question {
            Question::Compare { .. } => {
                Header::new("compare", Role::Judge, "Compare two unsigned passages")
            }
            _ => Header::new("evaluate", Role::Evaluator, "Score an unsigned passage"),
        };
        header
            .under("calibrate")
            .numbered(self.number)
            .clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let (text, intact) = (self.text(), self.paragraphs.join("\n\n"));
        let policy = Policy::of(book)?;
        Ok(match self.question {
            Question::Compare { order: 0, .. } => Judgment::of_versions(&text, &intact),
            Question::Compare { .. } => Judgment::of_versions(&intact, &text),
            _ => evaluate::rubric(1, &EvaluationScope::of_passage(&policy), &policy)
                .essential("Chapter", text),
        })
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let scope = EvaluationScope::of_passage(&Policy::of(book)?);
        let reading = || evaluate::reading(reply, &PlaceFinder::new(&self.text()), &scope);
        book.amend_record(RECORD, |record: &mut CalibrationRecord| {
            match self.question {
                Question::ScoreIntact { repeat } => record.intact[repeat] = Some(reading()?),
                Question::ScoreDamaged(damage) => drop(record.damaged.insert(damage, reading()?)),
                Question::Compare { damage, order } => {
                    let vote = Judgment::votes(reply, &[order == 0])?.pop();
                    record.votes.entry(damage).or_default()[order] = vote;
                }
            }
            Ok::<_, Refusal>(())
        })??;
        Ok(keep_noise(book)?)
    }
}

impl CalibrationStep {
    /// The text that the question is about.
    fn text(&self) -> String {
        match self.question {
            Question::ScoreIntact { .. } => self.paragraphs.join("\n\n"),
            Question::ScoreDamaged(damage) | Question::Compare { damage, .. } => {
                damage.done_to(&self.paragraphs)
            }
        }
    }
}
