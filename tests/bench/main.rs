//! Times the release binary on a book of 100,000 words and on one of 1,000,000.
//!
//! `cargo bench` runs it. `cargo bench --bench speed -- --help` lists its options.

mod books;
mod measure;
mod model;
mod prose;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;

use self::books::Shelf;
use self::measure::{Case, Cost};

/// Prints the median wall time and the peak memory of each command, as a Markdown table.
#[derive(Parser)]
struct Options {
    /// The lengths of the books
    #[arg(long, value_delimiter = ',', default_value = "100000,1000000")]
    words: Vec<usize>,

    /// Import, lint and export the .md and .txt files under DIR, instead of generated prose
    #[arg(long, value_name = "DIR")]
    text: Option<PathBuf>,

    /// Passed by `cargo bench`, and not by `cargo test --all-targets`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    if !options.bench {
        return Ok(());
    }
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench");
    let shelve = |&words: &usize| Shelf::stock(&home, words, options.text.as_deref());
    let shelves = options
        .words
        .iter()
        .map(shelve)
        .collect::<Result<Vec<_>>>()?;

    let headings = options
        .words
        .iter()
        .map(|words| format!(" {words} words |"));
    println!("| Command |{} Growth |", String::from_iter(headings));
    println!("|---|{}", "--:|".repeat(shelves.len() + 1));
    let mut columns: Vec<_> = shelves
        .iter()
        .map(|shelf| cases(shelf).into_iter())
        .collect();
    while let Some(row) = columns
        .iter_mut()
        .map(Iterator::next)
        .collect::<Option<Vec<_>>>()
    {
        let costs = measure::side_by_side(&row)?;
        print_row(&row[0].name, &costs);
    }
    (shelves.iter()).try_for_each(|shelf| measure::empty(&shelf.scratch))
}

fn cases(shelf: &Shelf) -> Vec<Case> {
    let Shelf {
        finished,
        halfway,
        imported,
        ..
    } = shelf;
    let export = |format: &str| {
        let line = format!("compile --format {format} --output book.{format}");
        Case::novel(imported, &line).named(format!("`compile --format {format}`"))
    };
    let import = |file: &str| {
        let case = Case::novel(&shelf.scratch, &format!("import ../../{file}"));
        case.named(format!("`import {file}`")).in_empty_folder()
    };
    let baseline = Case::word_count(finished, shelf.drafts());
    let cases = [
        Case::novel(finished, "--version"),
        Case::novel(finished, "done"),
        Case::novel(finished, "wordcount"),
        Case::novel(finished, "state check"),
        Case::novel(halfway, "next").named("`next`, halfway"),
        Case::novel(finished, "next").named("`next`, finished"),
        Case::novel(finished, "done --strict"),
        Case::novel(imported, "desloppify").may_find_fault(),
        Case::novel(imported, "desloppify --chapter 2").may_find_fault(),
        import("book.md"),
        import("book.docx"),
        export("epub"),
        export("docx"),
    ];
    baseline.into_iter().chain(cases).collect()
}

fn print_row(name: &str, costs: &[Cost]) {
    let cells = String::from_iter(costs.iter().map(|cost| format!(" {cost} |")));
    let growth = costs[costs.len() - 1].time.div_duration_f64(costs[0].time);
    println!("| {name} |{cells} {growth:.1}× |");
}
