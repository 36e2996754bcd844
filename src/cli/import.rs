//! `novel import`

mod update;

use std::path::PathBuf;

use regex::Regex;

use super::input::EncodingArg;
use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::session::Session;
use crate::api::import::{ImportOptions, ImportReport};
use crate::book::state::checked_target;
use crate::chapters::update::Terms;
use crate::command::Command;
use crate::error::Result;
use crate::text::{counted, grouped};

#[derive(clap::Args)]
pub struct Args {
    /// A DOCX, ODT, RTF, EPUB, Markdown or text file, a folder of them, a Scrivener project, or - for standard input
    path: PathBuf,

    /// Take it as your revision of this book, and bring in its changes, comments and answers to suggestions
    #[arg(long, conflicts_with_all = ["title", "target_word_count", "author", "language", "genre"])]
    update: bool,

    /// With --update, leave alone the chapters that the file does not have
    #[arg(long, requires = "update")]
    partial: bool,

    /// With --update, take the file's text even where the book's has changed too, or much is missing
    #[arg(long, requires = "update")]
    force: bool,

    /// Show how it would be cut into chapters, or what it would change, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Start a chapter at every paragraph that matches, and nowhere else
    #[arg(long, value_name = "REGEX")]
    split: Option<Regex>,

    /// The book's title [default: the manuscript's own]
    #[arg(long)]
    title: Option<String>,

    /// The length to aim at; chapters are planned for any shortfall [default: its measured length]
    #[arg(long, value_name = "WORDS", allow_negative_numbers = true)]
    target_word_count: Option<i64>,

    /// The name on the title page [default: the manuscript's own]
    #[arg(long, value_name = "NAME")]
    author: Option<String>,

    /// A language tag, such as en-GB [default: the manuscript's own]
    #[arg(long, value_name = "TAG")]
    language: Option<String>,

    /// The genre, which sets the gate's thresholds
    #[arg(long)]
    genre: Option<String>,
    #[command(flatten)]
    encoding: EncodingArg,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let options = ImportOptions {
        dry_run: args.dry_run,
        title: args.title.clone(),
        author: args.author.clone(),
        encoding: args.encoding.encoding.unwrap_or_default(),
        language: args.language.clone(),
        genre: args.genre.clone(),
        target: args.target_word_count.map(checked_target).transpose()?,
        split: args.split.clone(),
    };
    if args.update {
        let (partial, force) = (args.partial, args.force);
        let report = (session.project()).update(&args.path, &options, Terms { partial, force })?;
        return Ok(update::outcome(report));
    }
    let report = session.project().import(&args.path, &options)?;
    let summary = format!(
        "{} {} words in {} into \"{}\".",
        if args.dry_run {
            "Would import"
        } else {
            "Imported"
        },
        grouped(report.words() as u64),
        counted(report.chapters() as u64, "chapter"),
        report.imported.title,
    );
    let outcome = Outcome::success(&report).message(&summary);
    Ok(outcome
        .messages(report.notes())
        .view(move |page| show(page, &report, &summary)))
}

fn show(page: &mut Page, report: &ImportReport, summary: &str) {
    page.heading(summary);
    page.gap();
    let rows = report.imported.chapters.iter().flat_map(|chapter| {
        let part = chapter
            .part
            .iter()
            .map(|part| vec!["".into(), Tone::Strong.on(part)]);
        part.chain([vec![
            chapter.number.to_string().into(),
            chapter.heading.as_str().into(),
            grouped(chapter.words as u64).into(),
            Tone::Faint.on(&chapter.opening),
        ]])
    });
    page.table(&[">#", "Heading", ">Words", "Opens"], rows);
    page.gap();
    for note in report.details() {
        page.paragraph(0, &note);
    }
    for warning in &report.imported.warnings {
        page.gap();
        page.paragraph(0, Tone::Warn.on(format!("Warning: {warning}")));
    }
    if !report.dry_run {
        page.gap();
        page.line("Next, get an editor's letter, look for clichés and habits, or have it scored:");
        page.command(&Command::Edit);
        page.command(&Command::Desloppify);
        page.command(&Command::GateAllEvaluateOnly);
    }
}
