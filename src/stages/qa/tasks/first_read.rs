//! Stage A. Its prompt is built from the excerpts alone, and never looks at the book.

use std::rc::Rc;

use super::assessment::Assessment;
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::{Prompt, reply};
use crate::stages::qa::bracket::{BracketResult, Ranking};
use crate::stages::qa::evidence::BlindState;
use crate::stages::qa::excerpts::Excerpts;
use crate::stages::qa::record::QaRecord;
use crate::task::{Header, Refusal, Step};

/// A broken judge gets one more shuffle.
const SHUFFLES: usize = 2;
/// With those of a second read.
pub const ALL_SHUFFLES: usize = 2 * SHUFFLES + 1;

/// How far the blind read of one passage has come.
pub enum BlindProgress {
    Due(RankExcerpts),
    Over(BlindState),
}

pub struct RankExcerpts {
    assessment: Rc<Assessment>,
    excerpts: Excerpts,
    label: String,
}

pub fn of_opening(assessment: &Rc<Assessment>) -> BlindProgress {
    blind(assessment, &assessment.work.text, "opening", 0)
}

pub fn of_sample(assessment: &Rc<Assessment>, chapter: &str) -> BlindProgress {
    blind(assessment, chapter, "sample", 0)
}

/// A second read of the same excerpts, under other letters.
pub fn again(assessment: &Rc<Assessment>) -> BlindProgress {
    blind(assessment, &assessment.work.text, "again", SHUFFLES + 1)
}

fn blind(assessment: &Rc<Assessment>, candidate: &str, label: &str, first: usize) -> BlindProgress {
    let Some(read) = &assessment.profile.first_read else {
        return BlindProgress::Over(BlindState::NotAsked);
    };
    let mut stage = BlindState::Awaited;
    for shuffle in 0..SHUFFLES {
        let excerpts = Excerpts::shuffled(read, candidate, &assessment.controls, first + shuffle);
        let Some(sealed) = assessment.record.sealed(&excerpts) else {
            let label = format!("{label}/{}", shuffle + 1);
            return BlindProgress::Due(RankExcerpts {
                assessment: assessment.clone(),
                excerpts,
                label,
            });
        };
        stage = BlindState::Read {
            sealed: Box::new(sealed.clone()),
            rerun: shuffle > 0,
        };
        if sealed.reading.result() != BracketResult::JudgeBroken {
            break;
        }
    }
    BlindProgress::Over(stage)
}

impl BlindProgress {
    pub fn state(self) -> BlindState {
        match self {
            Self::Due(_) => BlindState::Awaited,
            Self::Over(stage) => stage,
        }
    }
}

impl Step for RankExcerpts {
    fn header(&self) -> Header {
        let summary = format!("Rank {} unsigned passages", self.excerpts.excerpts.len());
        self.assessment
            .header("qa-first-read", Role::Judge, summary)
            .numbered(&self.label)
    }

    fn prompt(&self, _: &Book) -> Result<Prompt> {
        let excerpts = &self.excerpts.excerpts;
        let prompt = self
            .assessment
            .prompt("qa-first-read")
            .var("count", excerpts.len())
            .var("whole", self.excerpts.whole);
        let cut = if self.excerpts.whole { "" } else { " […]" };
        let prompt = excerpts.iter().fold(prompt, |prompt, excerpt| {
            prompt.essential(
                format!("Passage {}", excerpt.letter),
                format!("{}{cut}", excerpt.text),
            )
        });
        let prompt = prompt.json::<Ranking>();
        // The usual room for a reply holds the receipts of three controls.
        Ok(match excerpts.len() {
            count @ 6.. => prompt.reply_words(count * 200),
            _ => prompt,
        })
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let sealed = reply::json::<Ranking>(reply)?.seal(&self.excerpts)?;
        book.log(format!("Sealed QA's first read as {}.", sealed.seal));
        Ok(QaRecord::amend(book, &self.assessment.subject, |record| {
            record.readings.insert(self.excerpts.key, sealed);
        })?)
    }
}
