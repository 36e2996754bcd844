//! `novel status`: where the book stands, on one page.

use super::outcome::Outcome;
use super::page::{Page, Span, Tone};
use super::session::Session;
use super::{next, spend, wordcount};
use crate::api::status::{ChapterStatus, Stage, Status};
use crate::book::state::Phase;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::progress::imported::Offer;
use crate::stages::gate::summary::OpenFault;
use crate::text::counted;

pub fn run(session: &Session) -> Result<Outcome> {
    let status = session.project().status()?;
    let (title, phase, words) = (
        &status.title,
        status.phase.in_words(),
        wordcount::total(status.length),
    );
    let headline = match status.offers.is_empty() {
        true => format!("\"{title}\" is in the {phase} phase, with {words}."),
        false => format!("\"{title}\" is an imported manuscript, with {words}."),
    };
    let next = match status.awaits_author() {
        true => Vec::from_iter(
            (status.offers.iter()).map(|it| format!("`{}`: {}", it.command, it.what)),
        ),
        false => {
            Vec::from_iter((status.next.iter()).map(|task| format!("Next: {}.", task.summary)))
        }
    };
    Ok(Outcome::success(&status)
        .message(headline)
        .messages(next)
        .messages(status.conflict_copies.iter().map(ToString::to_string))
        .messages(status.genre_note.clone())
        .messages(status.obstacle.as_ref().map(Error::located))
        .view(move |page| status.show(page)))
}

/// What the author of an imported manuscript can do next.
fn show_offers(page: &mut Page, offers: &[Offer]) {
    page.heading("What you can do next");
    for offer in offers {
        page.paragraph(2, offer.what);
        page.command(&offer.command);
    }
}

impl Status {
    fn awaits_author(&self) -> bool {
        !self.offers.is_empty() && !self.is_busy
    }

    fn show(&self, page: &mut Page) {
        let byline = self
            .author
            .as_ref()
            .map(|author| Tone::Faint.on(format!(", by {author}")));
        page.spans([Tone::Strong.on(&self.title)].into_iter().chain(byline));
        page.gap();
        if self.offers.is_empty() {
            page.spans(self.phase_track());
        }
        if self.is_whole_manuscript() {
            self.show_manuscript(page);
        } else {
            wordcount::show_total(page, self.length);
        }
        if !self.chapters.is_empty() && !self.is_whole_manuscript() {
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
                "A review of the book at {}% is due, after the chapter in hand.",
                gate.percent()
            )));
        }
        if self.suggestions > 0 {
            let waiting = counted(self.suggestions as u64, "suggested edit");
            page.line(format!("You have {waiting} to accept or refuse."));
            page.command(&Command::Review);
        }
        for copy in &self.conflict_copies {
            page.paragraph(0, Tone::Warn.on(copy.to_string()));
        }
        if let Some(error) = &self.obstacle {
            page.spans([Tone::Bad.on("Work cannot go on: "), error.located().into()]);
            page.paragraph(2, Tone::Accent.on(error.hint()));
        } else if self.awaits_author() {
            show_offers(page, &self.offers);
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

    /// Nothing is left to write, so targets would mean nothing to its author.
    fn is_whole_manuscript(&self) -> bool {
        !self.offers.is_empty() && self.chapters.iter().all(|it| it.length.words > 0)
    }

    fn show_manuscript(&self, page: &mut Page) {
        let words = counted(self.length.words as u64, "word");
        let chapters = counted(self.chapters.len() as u64, "chapter");
        page.line(format!("  Your manuscript has {words} in {chapters}."));
        page.gap();
        let rows = self.chapters.iter().map(|chapter| {
            let cells = chapter.length.cells().into_iter().take(3);
            cells.chain([chapter.label()]).collect()
        });
        page.table(&[&wordcount::COLUMNS[..3], &[""]].concat(), rows);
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
                "  {} (phase {} of {})",
                phase.in_words(),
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
            Stage::Drafted if self.is_imported => (Tone::Plain, "imported"),
            Stage::Drafted => (Tone::Accent, "in draft"),
            Stage::Blocked if self.open_fault == Some(OpenFault::Contradiction) => {
                (Tone::Bad, "has a contradiction")
            }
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
