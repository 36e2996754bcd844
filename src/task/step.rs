//! What every part of the planner speaks in: steps, and how far a piece of work has come.

use derive_more::From;

use super::Decision;
use crate::book::{Book, Role};
use crate::error::{Error, Result};
use crate::prompt::{Problems, Prompt};

/// One unit of work. Accepting a reply must move the planner on, and every loop of steps must
/// spend a budget that is kept in the book.
pub trait Step {
    fn header(&self) -> Header;

    /// The task's id is a hash of this, so it holds no timestamp. Not called for a mechanical step.
    fn prompt(&self, book: &Book) -> Result<Prompt>;

    /// Checks the reply and stages its changes. On a refusal, whatever was staged is dropped.
    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal>;
}

/// What can be said of a step without building its prompt.
#[derive(Clone, Debug)]
pub struct Header {
    /// A readable path such as `chapter-03/evaluate/2`: lower-case ASCII, digits, `-` and `/`.
    pub name: String,
    pub kind: &'static str,
    /// `None` for a mechanical step.
    pub role: Option<Role>,
    /// One line for people, in the imperative.
    pub summary: String,
    /// Tells apart mechanical steps that share a name and a summary. It is never shown.
    pub occasion: String,
    pub chapter: Option<u32>,
    pub target_words: Option<usize>,
    pub clean_context: bool,
}

impl Header {
    /// A task for the whole book, named after its kind.
    pub fn new(kind: &'static str, role: Role, summary: impl Into<String>) -> Self {
        Self {
            role: Some(role),
            ..Self::mechanical(kind, summary)
        }
    }

    pub fn mechanical(kind: &'static str, summary: impl Into<String>) -> Self {
        Self {
            name: kind.to_owned(),
            kind,
            role: None,
            summary: summary.into(),
            occasion: String::new(),
            chapter: None,
            target_words: None,
            clean_context: false,
        }
    }

    /// What stands in for the prompt of a mechanical step, in its id.
    pub fn inputs(&self) -> String {
        format!("{}{}", self.summary, self.occasion)
    }

    /// Puts the task under a chapter: `evaluate` becomes `chapter-03/evaluate`.
    pub fn chapter(self, number: u32) -> Self {
        Self {
            chapter: Some(number),
            ..self.under(&format!("chapter-{number:02}"))
        }
    }

    /// Puts the task under a heading: `edit` becomes `critic/edit`.
    pub fn under(mut self, heading: &str) -> Self {
        self.name = format!("{heading}/{}", self.name);
        self
    }

    /// Adds a pass, part or order to the name: `evaluate` becomes `evaluate/2`.
    pub fn numbered(mut self, number: impl std::fmt::Display) -> Self {
        self.name = format!("{}/{number}", self.name);
        self
    }

    pub fn target_words(self, words: usize) -> Self {
        Self {
            target_words: Some(words),
            ..self
        }
    }

    /// Marks a judgment, which the text's own writer may not answer.
    pub fn clean_context(self) -> Self {
        Self {
            clean_context: true,
            ..self
        }
    }
}

/// Why a reply was not accepted.
#[derive(Debug, From)]
pub enum Refusal {
    /// The reply is at fault, and the task is asked again.
    Problems(Problems),
    /// The book or the disk is at fault, and the reply costs no try.
    Error(Error),
}

impl Refusal {
    pub fn because(problem: impl Into<String>) -> Self {
        Self::Problems(Problems::one(problem))
    }
}

pub enum Progress {
    /// Steps that do not depend on each other's replies. Never empty.
    Work(Vec<Box<dyn Step>>),
    /// Nothing more can be done here until a person decides.
    Waiting(Vec<Decision>),
    Settled,
}

impl Progress {
    pub fn step(step: impl Step + 'static) -> Self {
        Self::Work(vec![Box::new(step)])
    }

    /// Settled when there are no steps.
    pub fn steps(steps: impl IntoIterator<Item = impl Step + 'static>) -> Self {
        Self::work(steps.into_iter().map(|step| Box::new(step) as _).collect())
    }

    /// The same, for steps of several types.
    pub fn work(steps: Vec<Box<dyn Step>>) -> Self {
        match steps.is_empty() {
            true => Self::Settled,
            false => Self::Work(steps),
        }
    }

    pub fn mechanical(header: Header, action: impl Fn(&mut Book) -> Result<()> + 'static) -> Self {
        Self::step(MechanicalStep {
            header,
            action: Box::new(action),
        })
    }

    pub fn waiting(decision: Decision) -> Self {
        Self::Waiting(vec![decision])
    }

    /// Settled when there are no decisions.
    pub fn waiting_on(decisions: Vec<Decision>) -> Self {
        if decisions.is_empty() {
            Self::Settled
        } else {
            Self::Waiting(decisions)
        }
    }

    pub fn is_settled(&self) -> bool {
        matches!(self, Self::Settled)
    }

    /// Whether there is work that code cannot do alone.
    pub fn needs_model(&self) -> bool {
        matches!(self, Self::Work(steps) if steps.iter().any(|step| step.header().role.is_some()))
    }

    /// Goes on to `next` only when this is settled.
    pub fn then(self, next: impl FnOnce() -> Result<Self>) -> Result<Self> {
        if self.is_settled() { next() } else { Ok(self) }
    }

    /// Goes on to `next` unless there is work to do, and carries any decisions along.
    pub fn meanwhile(self, next: impl FnOnce() -> Result<Self>) -> Result<Self> {
        Ok(match self {
            Self::Work(_) => self,
            Self::Settled => next()?,
            Self::Waiting(mut decisions) => match next()? {
                work @ Self::Work(_) => work,
                Self::Settled => Self::Waiting(decisions),
                Self::Waiting(more) => {
                    decisions.extend(more);
                    Self::Waiting(decisions)
                }
            },
        })
    }
}

type Action = dyn Fn(&mut Book) -> Result<()>;

/// A mechanical step: code does it, and it takes no reply.
struct MechanicalStep {
    header: Header,
    action: Box<Action>,
}

impl Step for MechanicalStep {
    fn header(&self) -> Header {
        self.header.clone()
    }

    fn prompt(&self, _: &Book) -> Result<Prompt> {
        Err(Error::bug(format!("{} has no prompt", self.header.name)))
    }

    fn accept(&self, book: &mut Book, _: &str) -> Result<(), Refusal> {
        Ok((self.action)(book)?)
    }
}
