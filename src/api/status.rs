//! Where a book stands.

use std::sync::Arc;

use serde::Serialize;

use crate::book::conflicts::SyncCopy;
use crate::book::length::{self, ChapterLength};
use crate::book::state::{Knitting, Phase};
use crate::book::{Book, Length, Project, Role, genre, layout};
use crate::error::{Error, Result};
use crate::planner;
use crate::progress::faults;
use crate::progress::imported::{self, Offer};
use crate::run::spend::{self, Spend};
use crate::stages::gate::{self, summary::OpenFault};
use crate::stages::readers::knitting_gates;
use crate::task::{Decision, Job, Task};

#[derive(Serialize)]
pub struct Status {
    pub title: String,
    #[serde(skip)]
    pub author: Option<String>,
    pub phase: Phase,
    /// The name of the genre's profile.
    genre_profile: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub genre_note: Option<String>,
    #[serde(flatten)]
    pub length: Length,
    percent_of_target: f64,
    pub chapters: Vec<ChapterStatus>,
    pub due: Vec<Knitting>,
    pub next: Option<NextTask>,
    /// What the author of an imported manuscript can do, where no work has been asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offers: Vec<Offer>,
    /// A job other than the book's own has a task open.
    #[serde(skip)]
    pub is_busy: bool,
    pub decisions: Vec<Decision>,
    /// How many suggested edits wait for the author.
    pub suggestions: usize,
    pub conflict_copies: Vec<SyncCopy>,
    pub spend: Arc<Spend>,
    /// Why the planner cannot say what comes next. The rest is still worth having.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<Error>,
}

#[derive(Serialize)]
pub struct NextTask {
    id: String,
    kind: &'static str,
    role: Option<Role>,
    chapter: Option<u32>,
    pub summary: String,
}

#[derive(Serialize)]
pub struct ChapterStatus {
    #[serde(flatten)]
    pub length: ChapterLength,
    pub status: Stage,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open_fault: Option<OpenFault>,
    pub locked: bool,
    #[serde(skip)]
    pub is_imported: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Outlined,
    Planned,
    Drafted,
    Blocked,
    Escalated,
    /// Done, but changed since the gate judged it.
    Stale,
    Done,
}

impl Project {
    pub(crate) fn status(&self) -> Result<Status> {
        self.read(status)
    }
}

fn status(book: &Book) -> Result<Status> {
    // A damaged QA record is an error here too, as it is for `done`.
    crate::stages::qa::status::of_manuscript(book)?;
    let planned = planner::next(book);
    let is_busy = (planned.as_ref()).is_ok_and(|next| !matches!(next.job, Job::Book(_)));
    let (task, decisions, obstacle) = match planned {
        Ok(next) => (next.tasks.into_iter().next(), next.decisions, None),
        Err(error) => (None, Vec::new(), Some(error)),
    };
    let faults = faults::by_chapter(book)?;
    let chapters = book.chapter_lengths()?.into_iter().map(|length| {
        let (open_fault, meta) = (faults.get(&length.number), book.meta(length.number)?);
        Ok(ChapterStatus {
            status: match open_fault {
                Some(_) => Stage::Blocked,
                None => Stage::of(book, &length)?,
            },
            open_fault: open_fault.copied(),
            locked: meta.locked,
            is_imported: meta.imported,
            length,
        })
    });
    let length = length::length(book)?;
    Ok(Status {
        title: book.state().novel.title.clone(),
        author: book.config().author.clone(),
        phase: book.state().phase.current,
        genre_profile: genre::of(book).ok().map(|genre| genre.name),
        genre_note: gate::genre_note(book).ok().flatten(),
        length,
        percent_of_target: length.percent(),
        chapters: chapters.collect::<Result<_>>()?,
        due: match imported::is_unworked(book)? {
            true => Vec::new(),
            false => knitting_gates::due_gates(book)?,
        },
        offers: imported::offers(book)?,
        is_busy,
        next: task.map(|task: Task| NextTask {
            id: task.id,
            kind: task.kind,
            role: task.role,
            chapter: task.chapter,
            summary: task.summary,
        }),
        decisions,
        suggestions: super::review::count_in(book)?,
        conflict_copies: book.sync_copies()?,
        spend: spend::of(book)?,
        obstacle,
    })
}

impl Stage {
    fn of(book: &Book, chapter: &ChapterLength) -> Result<Self> {
        let verdict = gate::GateState::of(book, chapter.number)?.status;
        Ok(match chapter.number {
            _ if verdict == gate::GateStatus::Escalated => Self::Escalated,
            number if chapter.words > 0 && book.is_flagged(number) => match verdict {
                gate::GateStatus::Stale => Self::Stale,
                _ => Self::Done,
            },
            _ if chapter.words > 0 => Self::Drafted,
            number if book.exists(&layout::chapter_file(number, layout::SCENES)) => Self::Planned,
            _ => Self::Outlined,
        })
    }
}
