//! `novel status`: where the book stands, on one page.

use super::outcome::Outcome;
use super::page::{Page, Span, Tone};
use super::session::Session;
use super::{next, spend, wordcount};
use crate::api::status::{ChapterStatus, Stage, Status};
use crate::book::state::Phase;
use crate::command::Command;
use crate::error::{Error, Result};

pub fn run(session: &Session) -> Result<Outcome> {
    let status = session.project().status()?;
    let (title, phase, words) = (&status.title, status.phase, wordcount::total(status.length));
    Ok(Outcome::success(&status)
        .message(format!(
            "\"{title}\" is in the {phase} phase, with {words}."
        ))
        .messages(
            status
                .next
                .as_ref()
                .map(|task| format!("Next: {}.", task.summary)),
        )
        .messages(status.conflict_copies.iter().map(ToString::to_string))
        .messages(status.genre_note.clone())
        .messages(status.obstacle.as_ref().map(Error::located))
        .view(move |page| status.show(page)))
}

impl Status {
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
        if let Some(note) = &self.genre_note {
            page.line(Tone::Warn.on(note));
        }
        for gate in &self.due {
            page.line(Tone::Warn.on(format!(
                "The knitting circle's reading at {}% is due, after the chapter in hand.",
                gate.percent()
            )));
        }
        for copy in &self.conflict_copies {
            page.paragraph(0, Tone::Warn.on(copy.to_string()));
        }
        if let Some(error) = &self.obstacle {
            page.spans([Tone::Bad.on("Work cannot go on: "), error.located().into()]);
            page.paragraph(2, Tone::Accent.on(error.hint()));
        } else if let Some(task) = &self.next {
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
