//! The job in hand and its options, kept in the book so that `next` and `submit` continue it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Decision, Progress, whole_book};
use crate::config::Role;
use crate::error::Result;
use crate::project::Book;

const AGENDA: &str = ".novel/job.json";
const DEFAULT_WINDOW: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "job", rename_all = "kebab-case")]
pub enum Job {
    /// Finish the book. This is the job whenever no other is open.
    Book(BookOptions),
    Gate(super::gate::GateJob),
    /// Test the models that the gate relies on.
    Calibration,
    /// Judge a subject, and edit nothing.
    Qa {
        subject: crate::qa::Subject,
    },
}

impl Job {
    /// The decisions that this job has stopped at, if it has stopped.
    pub fn decisions(&self, book: &Book) -> Result<Vec<Decision>> {
        Ok(match self.progress(book)? {
            Progress::Waiting(decisions) => decisions,
            _ => Vec::new(),
        })
    }

    fn progress(&self, book: &Book) -> Result<Progress> {
        match self {
            Self::Book(options) => whole_book::progress(book, options),
            Self::Gate(job) => job.progress(book),
            Self::Calibration => super::gate::calibrate::progress(book),
            Self::Qa { subject } => super::qa::progress(book, subject),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct BookOptions {
    /// Skip the quality gate and QA.
    pub no_gate: bool,
    pub on_escalation: OnEscalation,
    /// Models may patch imported chapters.
    pub allow_edits: bool,
    /// Models may rewrite imported chapters whole.
    pub allow_rewrite: bool,
}

impl BookOptions {
    /// Whether a model may change the words of this chapter.
    pub fn may_edit(&self, book: &Book, chapter: u32) -> Result<bool> {
        let meta = book.meta(chapter)?;
        Ok(!meta.locked && (!meta.imported || self.allow_edits || self.allow_rewrite))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnEscalation {
    #[default]
    Continue,
    Stop,
}

/// The context window, in tokens, of the model behind each role.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Windows {
    pub default: usize,
    pub by_role: BTreeMap<Role, usize>,
}

impl Default for Windows {
    fn default() -> Self {
        Self {
            default: DEFAULT_WINDOW,
            by_role: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Agenda {
    book: BookOptions,
    /// A job that has set the book's own aside until it ends.
    aside: Option<Job>,
    windows: Windows,
}

/// Makes `job` the one that `next` and `submit` continue. Without `windows`, the last ones stand.
pub fn open(book: &mut Book, job: Job, windows: Option<Windows>) -> Result<()> {
    amend(book, |agenda| {
        if let Some(windows) = windows {
            agenda.windows = windows;
        }
        match job {
            Job::Book(options) => (agenda.book, agenda.aside) = (options, None),
            other => agenda.aside = Some(other),
        }
    })
}

/// Returns to the book's own job.
pub fn close(book: &mut Book) -> Result<()> {
    amend(book, |agenda| agenda.aside = None)
}

fn amend(book: &mut Book, change: impl FnOnce(&mut Agenda)) -> Result<()> {
    let before = book.record::<Agenda>(AGENDA)?;
    let mut agenda = Agenda::clone(&before);
    change(&mut agenda);
    if agenda == *before {
        Ok(())
    } else {
        book.write_record(AGENDA, &agenda)
    }
}

/// The open job, and how far it has come.
pub(super) fn current(book: &Book) -> Result<(Job, Progress)> {
    let agenda = book.record::<Agenda>(AGENDA)?;
    let job = agenda
        .aside
        .clone()
        .unwrap_or_else(|| Job::Book(agenda.book.clone()));
    let progress = job.progress(book)?;
    Ok((job, progress))
}

pub fn window(book: &Book, role: Role) -> Result<usize> {
    let windows = &book.record::<Agenda>(AGENDA)?.windows;
    Ok(windows
        .by_role
        .get(&role)
        .copied()
        .unwrap_or(windows.default))
}

/// The block that opens every writing prompt. It is sized for the smallest window in use, so that
/// every role gets the same bytes.
pub fn frozen(book: &Book) -> Result<String> {
    let windows = &book.record::<Agenda>(AGENDA)?.windows;
    let smallest = windows
        .by_role
        .values()
        .copied()
        .fold(windows.default, usize::min);
    crate::roles::context::frozen(book, smallest)
}
