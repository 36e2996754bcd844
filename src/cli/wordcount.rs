//! `novel wordcount`, and the view of a book's length that `status` shares.

use std::path::{Path, PathBuf};

use super::input::EncodingArg;
use super::outcome::Outcome;
use super::page::{Page, Span, Tone, bar};
use super::session::Session;
use crate::book::Length;
use crate::book::length::ChapterLength;
use crate::error::Result;
use crate::text::{self, grouped, shortened};

#[derive(clap::Args)]
pub struct Args {
    /// Count this text file, such as compiled.md, instead of the drafts; - is standard input
    file: Option<PathBuf>,
    #[command(flatten)]
    encoding: EncodingArg,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    match &args.file {
        Some(path) => count_file(path, args, session),
        None => count_drafts(session),
    }
}

fn count_file(path: &Path, args: &Args, session: &Session) -> Result<Outcome> {
    let count = (session.project()).count_file(&args.encoding.files(session), path)?;
    let words = (count.length).map_or(text::counted(count.words as u64, "word"), total);
    Ok(Outcome::success(&count).message(format!("{} has {words}.", count.path)))
}

fn count_drafts(session: &Session) -> Result<Outcome> {
    let count = session.project().word_count()?;
    let outcome = Outcome::success(&count).message(format!("{}.", total(count.length)));
    Ok(outcome.view(move |page| {
        if !count.chapters.is_empty() {
            let row = |chapter: &ChapterLength| [chapter.cells(), vec![chapter.delta()]].concat();
            page.table(
                &[&COLUMNS[..], &[">to go"]].concat(),
                count.chapters.iter().map(row),
            );
        }
        page.gap();
        show_total(page, count.length);
        page.paragraph(2, Tone::Faint.on(next_mark(count.length)));
    }))
}

/// The titles of [`ChapterLength::cells`].
pub const COLUMNS: [&str; 5] = [">#", "chapter", ">words", ">target", ""];

impl ChapterLength {
    pub(super) fn cells(&self) -> Vec<Span> {
        vec![
            Tone::Faint.on(self.number.to_string()),
            shortened(&self.title, 36).into(),
            grouped(self.words as u64).into(),
            Tone::Faint.on(grouped(self.target_words as u64)),
            bar(self.percent_of_chapter_target.unwrap_or(0.0) / 100.0, 12),
        ]
    }

    /// A chapter within 5% of its target is on it.
    fn delta(&self) -> Span {
        let distance = self.delta_against_target.unsigned_abs();
        match self.delta_against_target {
            _ if distance * 20 <= self.target_words as u64 => Tone::Good.on("on target"),
            1.. => Tone::Warn.on(format!("{} over", grouped(distance))),
            _ => grouped(distance).into(),
        }
    }
}

pub fn total(length: Length) -> String {
    let [words, target] = [length.words, length.target].map(|words| grouped(words as u64));
    format!("{words} of {target} words ({:.1}%)", length.percent())
}

pub fn show_total(page: &mut Page, length: Length) {
    page.spans([
        "  ".into(),
        bar(length.percent() / 100.0, 30),
        "  ".into(),
        Tone::Strong.on(total(length)),
    ]);
}

fn next_mark(length: Length) -> String {
    let away = |mark: usize| grouped(length.words.abs_diff(mark) as u64);
    let (least, most) = length.band().into_inner();
    match length.next_gate() {
        Some(gate) => format!(
            "{} words until the knitting circle meets at {}%.",
            away(gate.threshold(length.target)),
            gate.percent()
        ),
        None if length.words < least => {
            format!("{} words short of a finished length.", away(least))
        }
        None if length.words > most => format!("{} words over a finished length.", away(most)),
        None => "Within 3% of the target: a finished length.".to_owned(),
    }
}
