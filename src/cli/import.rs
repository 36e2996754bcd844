//! `novel import`

use std::path::PathBuf;

use regex::Regex;
use serde::Serialize;

use super::input::EncodingArg;
use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::session::Session;
use crate::book::{Book, NewBook, chapter_list, state};
use crate::chapters::import::{self, Imported, Wishes};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::formats::read::source;
use crate::formats::{self, Conversion, Conversions, Method};
use crate::text::{counted, grouped};

#[derive(clap::Args)]
pub struct Args {
    /// A DOCX, EPUB, Markdown or text file, a folder of them, or - for standard input
    path: PathBuf,

    /// Show how it would be cut into chapters, and write nothing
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

#[derive(Serialize)]
struct Report {
    dry_run: bool,
    split_by: Method,
    #[serde(flatten)]
    imported: Imported,
    converted: Conversions,
    skipped: Vec<String>,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let target = args
        .target_word_count
        .map(state::checked_target)
        .transpose()?;
    let source::Source { document, skipped } =
        source::read(&args.encoding.files(session), &args.path)?;
    let manuscript = formats::split(document, args.split.as_ref());
    let refuse =
        |message, hint| Err(Error::input(message, hint).at(args.path.display().to_string()));
    if manuscript.method == Method::Nothing && args.split.is_some() {
        return refuse(
            "--split matches no paragraph",
            "Try another pattern with --dry-run, or leave --split out.",
        );
    }
    if !manuscript.has_prose() {
        return refuse(
            "there is no chapter with prose in it",
            "Check that this is the manuscript, or say where its chapters start with --split REGEX.",
        );
    }

    let wishes = Wishes {
        title: args.title.clone(),
        target,
        author: args.author.clone(),
        language: args.language.clone(),
        genre: args.genre.clone(),
    };
    let bring_in = |book: &mut Book| import::import(book, &manuscript, &wishes);
    let title = args
        .title
        .clone()
        .or(manuscript.title.clone())
        .or_else(|| name_of(args, session));
    let new = NewBook {
        title: title.unwrap_or(NewBook::default().title),
        ..NewBook::default()
    };
    let project = session.project();
    let imported = match (project.is_taken(), args.dry_run) {
        (true, false) => project.change(bring_in),
        (true, true) => project.read(|book| bring_in(&mut book.clone())),
        (false, false) => project.create(new, bring_in),
        (false, true) => project.preview(new, bring_in),
    }?;

    let report = Report {
        dry_run: args.dry_run,
        split_by: manuscript.method,
        imported,
        converted: manuscript.conversions.clone(),
        skipped,
    };
    let (summary, notes) = (report.summary(), report.notes(manuscript.numbering_gaps()));
    let outcome = Outcome::success(&report)
        .message(&summary)
        .messages(notes.clone());
    Ok(outcome.view(move |page| report.show(page, &summary, &notes)))
}

/// A working title from the name of the file or folder.
fn name_of(args: &Args, session: &Session) -> Option<String> {
    let path = session.root.join(&args.path);
    let name = path.file_stem()?.to_string_lossy().replace(['_', '-'], " ");
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}

fn conversion_note(conversion: Conversion, count: u64) -> String {
    match conversion {
        Conversion::TrackedChanges => format!("Accepted {}.", counted(count, "tracked change")),
        Conversion::Comments => format!("Kept {} as private notes.", counted(count, "comment")),
        Conversion::Footnotes => format!("Kept {}.", counted(count, "footnote")),
        Conversion::Tables => format!("Read {} cell by cell.", counted(count, "table")),
        Conversion::TextBoxes => "Moved the words of text boxes into the text.".to_owned(),
        Conversion::Pictures => format!("Left out {}.", counted(count, "picture")),
    }
}

impl Report {
    fn summary(&self) -> String {
        let Imported {
            title,
            chapters,
            words,
            ..
        } = &self.imported;
        let verb = if self.dry_run {
            "Would import"
        } else {
            "Imported"
        };
        format!(
            "{verb} {} words in {} into \"{title}\".",
            grouped(*words as u64),
            counted(chapters.len() as u64, "chapter")
        )
    }

    fn notes(&self, gaps: Vec<(u32, u32)>) -> Vec<String> {
        let mut notes = Vec::new();
        if self.split_by == Method::Nothing {
            notes.push(format!(
                "No chapter headings were found. To cut it, use --split REGEX or `{}`.",
                Command::ChapterSplit(1)
            ));
        }
        notes.extend(gaps.iter().take(5).map(|(from, to)| {
            format!("The headings go from {from} to {to}; check that no chapter was missed.")
        }));
        notes.extend(self.imported.kept.iter().map(|kept| {
            format!(
                "Not a chapter, and kept in {}: {} ({}).",
                kept.path,
                kept.name,
                counted(kept.words as u64, "word")
            )
        }));
        let converted = self.converted.0.iter();
        notes.extend(converted.map(|(kind, count)| conversion_note(*kind, *count as u64)));
        if !self.skipped.is_empty() {
            let names = self.skipped[..self.skipped.len().min(5)].join(", ");
            notes.push(format!(
                "Skipped {} of other kinds: {names}.",
                counted(self.skipped.len() as u64, "file")
            ));
        }
        if !self.imported.to_draft.is_empty() {
            let target = grouped(self.imported.target_word_count as u64);
            notes.push(format!(
                "Still to draft, for a book of {target} words: {}.",
                chapter_list(&self.imported.to_draft)
            ));
        }
        notes
    }

    fn show(&self, page: &mut Page, summary: &str, notes: &[String]) {
        page.heading(summary);
        page.gap();
        let rows = self.imported.chapters.iter().flat_map(|chapter| {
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
        notes.iter().for_each(|note| page.paragraph(0, note));
        if !self.dry_run {
            page.gap();
            page.line("Next, find its tells or have it read:");
            page.command(&Command::Desloppify);
            page.command(&Command::GateAllEvaluateOnly);
        }
    }
}
