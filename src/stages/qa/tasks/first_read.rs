//! Stage A. Its prompt is built from the plates alone, and never looks at the book.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Inquiry;
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::{Prompt, reply};
use crate::stages::qa::Case;
use crate::stages::qa::bracket::{Ranking, Standing};
use crate::stages::qa::evidence::Stage;
use crate::stages::qa::plates::Plates;
use crate::task::{Header, Refusal, Step};

/// A broken judge gets one more shuffle.
const SHUFFLES: usize = 2;

/// How far the blind read of one passage has come.
pub enum Blind {
    Due(FirstRead),
    Over(Stage),
}

pub struct FirstRead {
    inquiry: Rc<Inquiry>,
    plates: Plates,
    label: String,
}

pub fn of_opening(inquiry: &Rc<Inquiry>) -> Blind {
    blind(inquiry, &inquiry.work.text, "opening", &inquiry.opening)
}

pub fn of_sample(inquiry: &Rc<Inquiry>, chapter: &str) -> Blind {
    blind(inquiry, chapter, "sample", &OnceCell::new())
}

/// `first` keeps the plates of the first shuffle, which is nearly always the only one.
fn blind(inquiry: &Rc<Inquiry>, candidate: &str, label: &str, first: &OnceCell<Plates>) -> Blind {
    let Some(read) = &inquiry.profile.first_read else {
        return Blind::Over(Stage::NotAsked);
    };
    let mut stage = Stage::Awaited;
    for shuffle in 0..SHUFFLES {
        let deal = || Plates::deal(read, candidate, &inquiry.controls, shuffle);
        let plates = match shuffle {
            0 => first.get_or_init(deal).clone(),
            _ => deal(),
        };
        let Some(sealed) = inquiry.case.sealed(&plates) else {
            let label = format!("{label}/{}", shuffle + 1);
            return Blind::Due(FirstRead {
                inquiry: inquiry.clone(),
                plates,
                label,
            });
        };
        stage = Stage::Read {
            sealed: Box::new(sealed.clone()),
            rerun: shuffle > 0,
        };
        if sealed.reading().standing() != Standing::JudgeBroken {
            break;
        }
    }
    Blind::Over(stage)
}

impl Blind {
    pub fn stage(self) -> Stage {
        match self {
            Self::Due(_) => Stage::Awaited,
            Self::Over(stage) => stage,
        }
    }
}

impl Step for FirstRead {
    fn header(&self) -> Header {
        let summary = format!("Rank {} unsigned passages", self.plates.plates.len());
        self.inquiry
            .header("qa-first-read", Role::Judge, summary)
            .numbered(&self.label)
    }

    fn prompt(&self, _: &Book) -> Result<Prompt> {
        let plates = &self.plates.plates;
        let prompt = self
            .inquiry
            .prompt("qa-first-read")
            .var("count", plates.len());
        let prompt = plates.iter().fold(prompt, |prompt, plate| {
            prompt.essential(
                format!("Passage {}", plate.letter),
                format!("{} […]", plate.text),
            )
        });
        Ok(prompt.json::<Ranking>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let sealed = reply::json::<Ranking>(reply)?.seal(&self.plates)?;
        book.log(format!("Sealed QA's first read as {}.", sealed.seal()));
        Ok(Case::amend(book, &self.inquiry.subject, |case| {
            case.readings.insert(self.plates.key, sealed);
        })?)
    }
}
