//! The tasks of `gate calibrate`. They look like any evaluation or comparison, and their names say
//! nothing of which text is damaged.

use std::sync::Arc;

use super::evaluate;
use crate::book::{Book, Role};
use crate::error::{Error, Result};
use crate::prompt::Prompt;
use crate::references;
use crate::stages::gate;
use crate::stages::gate::calibration::{self, Damage, FEWEST_PARAGRAPHS, TestedModels, Trial};
use crate::stages::gate::reply::Asked;
use crate::stages::revision::Judgment;
use crate::task::{Header, Progress, Refusal, Step};

const RECORD: &str = ".novel/gate-calibration.json";

pub fn trial(book: &Book) -> Result<Arc<Trial>> {
    book.record(RECORD)
}

/// Starts a trial on a chapter, or on the built-in passage. One with the same passage and models
/// is carried on, unless it is to be done `again`.
pub fn begin(
    book: &mut Book,
    chapter: Option<u32>,
    models: TestedModels,
    again: bool,
) -> Result<()> {
    let paragraphs = match chapter {
        Some(number) => calibration::paragraphs(&book.draft(number)?.source),
        None => {
            calibration::paragraphs(references::text("calibration/passage.md").unwrap_or_default())
        }
    };
    if paragraphs.len() < FEWEST_PARAGRAPHS {
        let message = format!("a passage to damage needs at least {FEWEST_PARAGRAPHS} paragraphs");
        return Err(Error::refused(
            message,
            "Name a longer chapter, or leave out `--chapter`.",
        ));
    }
    let known = trial(book)?;
    if again || (&known.paragraphs, &known.models) != (&paragraphs, &models) {
        book.write_record(
            RECORD,
            &Trial {
                paragraphs,
                models,
                ..Trial::default()
            },
        )?;
    }
    Ok(())
}

pub fn progress(book: &Book) -> Result<Progress> {
    let trial = trial(book)?;
    let intact = trial.paragraphs.join("\n\n");
    let mut steps: Vec<Box<dyn Step>> = Vec::new();
    for (index, damage) in Damage::ALL
        .into_iter()
        .enumerate()
        .filter(|_| !intact.is_empty())
    {
        let damaged = damage.done_to(&trial.paragraphs);
        if !trial.damaged.contains_key(&damage) {
            steps.push(Box::new(Score {
                number: 2 * index + 1,
                subject: Subject::Damaged(damage),
                text: damaged.clone(),
            }));
        }
        if trial.intact.get(index).is_some_and(Option::is_none) {
            steps.push(Box::new(Score {
                number: 2 * index + 2,
                subject: Subject::Intact(index),
                text: intact.clone(),
            }));
        }
        for order in [0, 1] {
            if trial
                .votes
                .get(&damage)
                .is_none_or(|votes| votes[order].is_none())
            {
                let mut texts = [damaged.clone(), intact.clone()];
                texts.rotate_left(order);
                steps.push(Box::new(Choose {
                    number: 2 * index + order + 1,
                    damage,
                    order,
                    texts,
                }));
            }
        }
    }
    Ok(if steps.is_empty() {
        Progress::Settled
    } else {
        Progress::Work(steps)
    })
}

fn amend(book: &mut Book, change: impl FnOnce(&mut Trial)) -> Result<(), Refusal> {
    Ok(book.amend_record(RECORD, change)?)
}

enum Subject {
    Intact(usize),
    Damaged(Damage),
}

struct Score {
    number: usize,
    subject: Subject,
    text: String,
}

struct Choose {
    number: usize,
    damage: Damage,
    order: usize,
    texts: [String; 2],
}

fn asked(book: &Book) -> Result<Asked> {
    Ok(Asked {
        dimensions: gate::policy(book)?.dimensions(),
        has_outline: false,
        opens_book: false,
        closes_book: false,
    })
}

impl Step for Score {
    fn header(&self) -> Header {
        Header::new("evaluate", Role::Evaluator, "Evaluate a passage blind")
            .under("calibrate")
            .numbered(self.number)
            .clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        Ok(evaluate::rubric(1, &asked(book)?, &gate::policy(book)?)
            .essential("Chapter", &self.text))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let reading = evaluate::reading(reply, &self.text, &asked(book)?)?;
        amend(book, |trial| match self.subject {
            Subject::Intact(repeat) => trial.intact[repeat] = Some(reading),
            Subject::Damaged(damage) => drop(trial.damaged.insert(damage, reading)),
        })
    }
}

impl Step for Choose {
    fn header(&self) -> Header {
        Header::new("compare", Role::Judge, "Compare two passages blind")
            .under("calibrate")
            .numbered(self.number)
            .clean_context()
    }

    fn prompt(&self, _: &Book) -> Result<Prompt> {
        Ok(Judgment::of_versions(&self.texts[0], &self.texts[1]))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let vote = Judgment::votes(reply, &[self.order == 0])?.pop();
        amend(book, |trial| {
            trial.votes.entry(self.damage).or_default()[self.order] = vote
        })
    }
}
