//! The job in hand and its options, kept in the book so that `next` and `submit` continue it.

use std::collections::BTreeMap;

use derive_more::Display;
use serde::{Deserialize, Serialize};

use crate::book::{Book, Role};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};

const AGENDA: &str = ".novel/job.json";
const DEFAULT_WINDOW: usize = 100_000;
/// Kept free for the instructions and the reply.
const MARGIN_TOKENS: usize = 2_000;
const SMALLEST_PART: usize = 300;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "job", rename_all = "kebab-case")]
pub enum Job {
    /// Finish the book. This is the job whenever no other is open.
    Book(BookOptions),
    Gate(GateJob),
    /// Test the models that the gate relies on.
    Calibration,
    /// Judge two stored texts against each other.
    Comparison {
        id: String,
    },
    /// Write the editorial letter, which also answers the author's question.
    Letter {
        question: Option<String>,
    },
    /// Answer a question from the text.
    Ask {
        question: String,
    },
    /// Draft the submission pack, as the author's note directs.
    Pitch {
        note: Option<String>,
    },
    /// Write the premise with none of the pipeline.
    PlainDraft,
    /// Judge a subject, and edit nothing.
    Qa {
        subject: Subject,
    },
    /// Change one chapter as its author asks.
    Revise(ReviseJob),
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
    /// The fixes to imported chapters wait as suggestions.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub suggest: bool,
}

/// What `novel gate` was asked to do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct GateJob {
    /// Without one, every chapter that has prose.
    pub chapter: Option<u32>,
    pub evaluate_only: bool,
    /// Only the archivist reads.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub continuity_only: bool,
    pub allow_edits: bool,
    pub allow_rewrite: bool,
    /// After the critique, its fixes wait as suggestions.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub suggest: bool,
}

/// What `novel revise` was asked to do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReviseJob {
    pub chapter: u32,
    /// Counted from 1 in each chapter.
    pub number: usize,
    pub instruction: String,
    /// Words of the only passage that may change.
    pub at: Option<String>,
    /// How many alternatives the author wants to choose among.
    pub options: Option<usize>,
    /// The edits wait for the author, whoever wrote the chapter.
    pub suggest: bool,
}

/// What QA is asked to judge.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
pub enum Subject {
    #[default]
    #[display("the book")]
    Book,
    #[display("chapter {_0}")]
    Chapter(u32),
    /// Only a label: the file's text is copied into its case, and this is never opened.
    File(String),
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

impl Windows {
    /// The same window for every role.
    pub fn of(default: usize) -> Self {
        let by_role = BTreeMap::new();
        Self { default, by_role }
    }
}

impl Default for Windows {
    fn default() -> Self {
        Self::of(DEFAULT_WINDOW)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Agenda {
    book: BookOptions,
    /// A job that has set the book's own aside until it ends.
    aside: Option<Job>,
    /// The last such job that a reply brought to its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    ended: Option<Ended>,
    windows: Windows,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Ended {
    job: Job,
    /// The id of its last task.
    by: String,
}

/// Makes `job` the one that `next` and `submit` continue. Without `windows`, the last ones stand.
pub fn open(book: &mut Book, job: Job, windows: Option<Windows>) -> Result<()> {
    set_windows(book, windows)?;
    amend(book, |agenda| match job {
        Job::Book(options) => (agenda.book, agenda.aside) = (options, None),
        other => agenda.aside = Some(other),
    })
}

/// With `None`, the last ones stand.
pub fn set_windows(book: &mut Book, windows: Option<Windows>) -> Result<()> {
    windows.map_or(Ok(()), |windows| {
        amend(book, |agenda| agenda.windows = windows)
    })
}

/// Returns to the book's own job.
pub fn close(book: &mut Book) -> Result<()> {
    amend(book, |agenda| (agenda.aside, agenda.ended) = (None, None))
}

/// Refuses to go on with a job that another command has closed.
pub fn require_open(book: &Book, job: &Job) -> Result<()> {
    if book.record::<Agenda>(AGENDA)?.aside.as_ref() == Some(job) {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Stale,
        "another command ended this job while it ran, by moving chapters or answering its last task",
        format!(
            "Check the chapters with `{}`, and repeat the command. No reply was lost.",
            Command::Status
        ),
    ))
}

/// Remembers which reply ended a job, so that handing it in twice gives the same answer.
pub fn note_end(book: &mut Book, job: &Job, id: &str) -> Result<()> {
    let (job, by) = (job.clone(), id.to_owned());
    amend(book, |agenda| agenda.ended = Some(Ended { job, by }))
}

pub fn ended_by(book: &Book, id: &str) -> Result<Option<Job>> {
    let agenda = book.record::<Agenda>(AGENDA)?;
    let ended = agenda.ended.as_ref().filter(|ended| ended.by == id);
    Ok(ended.map(|ended| ended.job.clone()))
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

pub fn window(book: &Book, role: Role) -> Result<usize> {
    let windows = &book.record::<Agenda>(AGENDA)?.windows;
    Ok(windows
        .by_role
        .get(&role)
        .copied()
        .unwrap_or(windows.default))
}

/// The job that was opened last, even if it has no work left.
pub fn last_opened(book: &Book) -> Result<Job> {
    match book.record::<Agenda>(AGENDA)?.aside.clone() {
        Some(job) => Ok(job),
        None => of_book(book),
    }
}

/// The job of finishing the book, with the options that it was last given.
pub fn of_book(book: &Book) -> Result<Job> {
    book_options(book).map(Job::Book)
}

pub fn book_options(book: &Book) -> Result<BookOptions> {
    Ok(book.record::<Agenda>(AGENDA)?.book.clone())
}

pub fn smallest_window(book: &Book) -> Result<usize> {
    let Windows { default, by_role } = &book.record::<Agenda>(AGENDA)?.windows;
    Ok(by_role.values().copied().fold(*default, usize::min))
}

/// The tokens of a long text that one prompt for this role can hold.
pub fn room(book: &Book, role: Role) -> Result<usize> {
    let window = window(book, role)?;
    let room = (window - window / 4).saturating_sub(MARGIN_TOKENS);
    Ok(room.max(SMALLEST_PART))
}
