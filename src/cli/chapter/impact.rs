//! `novel chapter impact`

use crate::book::chapter_list;
use crate::chapters;
use crate::cli::envelope::Exit;
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Tone};
use crate::cli::session::Session;
use crate::command::Command;
use crate::error::Result;
use crate::stages::continuity::{Dependency, Impact, Reliance};

pub fn run(number: i64, session: &Session) -> Result<Outcome> {
    let (impact, is_recorded) = chapters::impact(session.project(), number)?;
    let exit = match impact.affected() {
        _ if !is_recorded => Exit::NotYet,
        0 => Exit::Success,
        _ => Exit::Finding,
    };
    let messages = messages(&impact, is_recorded);
    Ok(Outcome::new(exit, &impact)
        .messages(messages.clone())
        .view(move |page| {
            show(
                page,
                "No longer in the chapter",
                &impact.changed,
                Tone::Warn,
            );
            show(
                page,
                "Still in the chapter, and relied on",
                &impact.standing,
                Tone::Plain,
            );
            messages
                .into_iter()
                .for_each(|message| page.paragraph(0, message));
        }))
}

fn messages(impact: &Impact, is_recorded: bool) -> Vec<String> {
    let chapter = impact.chapter;
    if !is_recorded {
        return vec![format!(
            "The archivist has not read chapter {chapter} yet; `{}` or `{}` gets there.",
            Command::Run,
            Command::Next
        )];
    }
    let mut messages = vec![match impact.affected() {
        0 => format!("No recorded passage leans on anything that chapter {chapter} has lost."),
        1 => format!("1 later passage leans on what chapter {chapter} no longer says."),
        count => format!("{count} later passages lean on what chapter {chapter} no longer says."),
    }];
    if !impact.record_current {
        messages.push(format!("Chapter {chapter} has changed since the archivist read it, so whatever was merely reworded is listed too; `{}` or `{}` has it read again.", Command::Run, Command::Next));
    }
    if !impact.unread.is_empty() {
        messages.push(format!(
            "The archivist has yet to read the present text of {}.",
            chapter_list(&impact.unread)
        ));
    }
    messages
}

fn show(page: &mut Page, title: &str, dependencies: &[Dependency], tone: Tone) {
    if dependencies.is_empty() {
        return;
    }
    page.heading(title);
    for dependency in dependencies {
        page.paragraph(2, tone.on(&dependency.text));
        if !dependency.quote.is_empty() {
            page.paragraph(4, Tone::Faint.on(format!("“{}”", dependency.quote)));
        }
        for passage in &dependency.passages {
            let verb = match passage.how {
                Reliance::Relies => "relies on it",
                Reliance::Pays => "pays it",
                Reliance::Replaces => "changes it",
            };
            let place = format!(
                "Chapter {}, line {}, {verb}:",
                passage.chapter, passage.line
            );
            page.paragraph(4, Tone::Accent.on(place));
            page.paragraph(6, format!("“{}”", passage.quote));
        }
        page.gap();
    }
}
