//! `novel status`: where the book stands, on one page.

use std::sync::Arc;

use serde::Serialize;
use serde_json::json;

use super::outcome::Outcome;
use super::page::{Page, Span, Tone};
use super::session::Session;
use super::wordcount::{self, ChapterLength};
use super::{next, spend};
use crate::book::state::{Knitting, Phase};
use crate::book::{Book, Length, layout, length};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::planner;
use crate::run::spend::Spend;
use crate::stages::critic::blockers;
use crate::stages::gate;
use crate::stages::readers::knitting_gates;
use crate::task::{Decision, Task};

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Stage {
    Outlined,
    Planned,
    Drafted,
    Blocked,
    Escalated,
    /// Done, but changed since the gate judged it.
    Stale,
    Done,
}

#[derive(Serialize)]
struct ChapterStatus {
    #[serde(flatten)]
    length: ChapterLength,
    status: Stage,
    locked: bool,
}

struct Status {
    title: String,
    author: Option<String>,
    phase: Phase,
    length: Length,
    chapters: Vec<ChapterStatus>,
    due: Vec<Knitting>,
    task: Option<Task>,
    decisions: Vec<Decision>,
    /// Why the planner cannot say what comes next. The rest of the page is still worth having.
    obstacle: Option<Error>,
    spend: Arc<Spend>,
}

pub fn run(session: &Session) -> Result<Outcome> {
    let status = session.project().read(Status::of)?;
    let mut result = json!({
        "title": status.title,
        "phase": status.phase,
        "words": status.length.words,
        "target": status.length.target,
        "percent_of_target": status.length.percent(),
        "chapters": status.chapters,
        "due": status.due,
        "next": status.task.as_ref().map(|task| json!({
            "id": task.id, "kind": task.kind, "role": task.role, "chapter": task.chapter, "summary": task.summary,
        })),
        "decisions": status.decisions,
        "spend": status.spend,
    });
    if let Some(error) = &status.obstacle {
        result["obstacle"] = error.result()["error"].take();
    }
    let summary = format!(
        "\"{}\" is in the {} phase, with {}.",
        status.title,
        status.phase,
        wordcount::total(status.length)
    );
    let next = status
        .task
        .as_ref()
        .map(|task| format!("Next: {}.", task.summary));
    let outcome = Outcome::success(result).message(summary).messages(next);
    Ok(outcome
        .messages(status.obstacle.as_ref().map(Error::located))
        .view(move |page| status.show(page)))
}

impl Status {
    fn of(book: &Book) -> Result<Self> {
        let (task, decisions, obstacle) = match planner::next(book) {
            Ok(standing) => (standing.tasks.into_iter().next(), standing.decisions, None),
            Err(error) => (None, Vec::new(), Some(error)),
        };
        let chapters = wordcount::chapters(book)?.into_iter().map(|length| {
            Ok(ChapterStatus {
                status: Stage::of(book, &length)?,
                locked: book.meta(length.number)?.locked,
                length,
            })
        });
        Ok(Self {
            title: book.state().novel.title.clone(),
            author: book.config().author.clone(),
            phase: book.state().phase.current,
            length: length::length(book)?,
            chapters: chapters.collect::<Result<_>>()?,
            due: knitting_gates::due_gates(book)?,
            task,
            decisions,
            obstacle,
            spend: crate::run::spend::of(book)?,
        })
    }

    fn show(&self, page: &mut Page) {
        let byline = self
            .author
            .as_ref()
            .map(|author| Tone::Faint.on(format!(", by {author}")));
        page.spans([Tone::Strong.on(&self.title)].into_iter().chain(byline));
        page.gap();
        page.spans(self.phase_track());
        wordcount::show_total(page, self.length);
        if !self.chapters.is_empty() {
            page.gap();
            let rows = self
                .chapters
                .iter()
                .map(|chapter| [chapter.length.cells(), vec![chapter.label()]].concat());
            page.table(&[&wordcount::COLUMNS[..], &[""]].concat(), rows);
        }
        spend::show(page, &self.spend);
        page.gap();
        for gate in &self.due {
            page.line(Tone::Warn.on(format!(
                "The knitting circle's reading at {}% is due, after the chapter in hand.",
                gate.percent()
            )));
        }
        if let Some(error) = &self.obstacle {
            page.spans([Tone::Bad.on("Work cannot go on: "), error.located().into()]);
            page.paragraph(2, Tone::Accent.on(error.hint()));
        } else if let Some(task) = &self.task {
            page.heading(format!("Next: {}", task.summary));
            page.command(&Command::Next);
        } else if self.decisions.is_empty() {
            page.line(Tone::Good.on("Nothing is left to do."));
        }
        if !self.decisions.is_empty() {
            next::show_decisions(page, &self.decisions);
        }
    }

    fn phase_track(&self) -> Vec<Span> {
        let phases = Phase::Done.earlier();
        let stops = phases.iter().map(|phase| match phase.cmp(&self.phase) {
            std::cmp::Ordering::Less => Tone::Good.on("●──"),
            std::cmp::Ordering::Equal => Tone::Accent.on("◉──"),
            std::cmp::Ordering::Greater => Tone::Faint.on("○──"),
        });
        let name = match self.phase {
            Phase::Done => Tone::Good.on("  done"),
            phase => Tone::Strong.on(format!(
                "  {phase} (phase {} of {})",
                phase.earlier().len() + 1,
                phases.len()
            )),
        };
        ["  ".into()]
            .into_iter()
            .chain(stops)
            .chain([name])
            .collect()
    }
}

impl Stage {
    fn of(book: &Book, chapter: &ChapterLength) -> Result<Self> {
        let verdict = gate::standing(book, chapter.number)?.status;
        Ok(match chapter.number {
            number if !blockers::live(book, number)?.is_empty() => Self::Blocked,
            _ if verdict == gate::Status::Escalated => Self::Escalated,
            number if chapter.words > 0 && book.is_flagged(number) => match verdict {
                gate::Status::Stale => Self::Stale,
                _ => Self::Done,
            },
            _ if chapter.words > 0 => Self::Drafted,
            number if book.exists(&layout::chapter_file(number, layout::SCENES)) => Self::Planned,
            _ => Self::Outlined,
        })
    }
}

impl ChapterStatus {
    fn label(&self) -> Span {
        let (tone, label) = match self.status {
            Stage::Outlined => (Tone::Faint, "outlined"),
            Stage::Planned => (Tone::Plain, "scenes planned"),
            Stage::Drafted => (Tone::Accent, "in draft"),
            Stage::Blocked => (Tone::Bad, "has a blocker"),
            Stage::Escalated => (Tone::Bad, "failed the gate"),
            Stage::Stale => (Tone::Warn, "changed since judged"),
            Stage::Done => (Tone::Good, "done"),
        };
        tone.on(format!(
            "{label}{}",
            if self.locked { ", locked" } else { "" }
        ))
    }
}
