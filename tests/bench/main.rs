//! Times the release binary on a book of 100,000 words and on one of 1,000,000.
//!
//! `cargo bench` runs it. `cargo bench --bench speed -- --help` lists its options.

mod books;
mod measure;
mod model;
mod prose;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;

use self::books::Books;
use self::measure::Case;

/// The length of book at which a case's target holds.
const TARGET_WORDS: usize = 100_000;
/// Growth counts as linear while ten times the words take at most twelve times as long.
const GROWTH_SLACK: f64 = 1.2;

/// Prints the median wall time and the peak memory of each command, as a Markdown table, and
/// fails if one misses its target.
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
    let prepare = |&words: &usize| Books::prepare(&home, words, options.text.as_deref());
    let sets = options
        .words
        .iter()
        .map(prepare)
        .collect::<Result<Vec<_>>>()?;

    let headings = options.words.iter().map(|n| format!(" {n} words |"));
    let headings = String::from_iter(headings);
    println!("| Command |{headings} Growth | Times `wc -w` |");
    println!("|---|{}", "--:|".repeat(sets.len() + 2));
    let columns: Vec<Vec<Case>> = sets.iter().map(cases).collect();
    let baseline = Case::word_count(&sets[0].finished, sets[0].drafts());
    let most_growth = GROWTH_SLACK * options.words[sets.len() - 1] as f64 / options.words[0] as f64;
    let mut missed = Vec::new();
    for (index, case) in columns[0].iter().enumerate() {
        let row = columns.iter().map(|column| &column[index]).chain(&baseline);
        let mut costs = measure::side_by_side(&Vec::from_iter(row))?;
        let of_baseline = costs.split_off(sets.len()).pop();
        let ratio = of_baseline.map(|wc| costs[0].time.div_duration_f64(wc.time));
        let growth = costs[costs.len() - 1].time.div_duration_f64(costs[0].time);
        let cells = String::from_iter(costs.iter().map(|cost| format!(" {cost} |")));
        let times = ratio.map_or(String::new(), |ratio| format!("{ratio:.1}×"));
        println!("| {} |{cells} {growth:.1}× | {times} |", case.name);
        let target = case.target.filter(|_| options.words[0] == TARGET_WORDS);
        if growth > most_growth || ratio.zip(target).is_some_and(|(ratio, most)| ratio > most) {
            missed.push(case.name.as_str());
        }
    }
    (sets.iter()).try_for_each(|books| measure::empty(&books.scratch))?;
    ensure!(missed.is_empty(), "missed a target: {}", missed.join(", "));
    Ok(())
}

fn cases(books: &Books) -> Vec<Case> {
    let Books {
        finished,
        halfway,
        imported,
        ..
    } = books;
    let export = |format: &str| {
        let line = format!("compile --format {format} --output book.{format}");
        Case::novel(imported, &line).named(format!("`compile --format {format}`"))
    };
    let import = |file: &str| {
        let case = Case::novel(&books.scratch, &format!("import ../../{file}"));
        case.named(format!("`import {file}`")).in_empty_folder()
    };
    let critique = "gate all --evaluate-only --provider replay:../../evaluations";
    let baseline = Case::word_count(finished, books.drafts());
    let cases = [
        Case::novel(finished, "--version"),
        Case::novel(finished, "done").within(3.0),
        Case::novel(finished, "wordcount").within(3.0),
        Case::novel(finished, "state check").within(3.0),
        Case::novel(halfway, "next").named("`next`, halfway"),
        Case::novel(finished, "next").named("`next`, finished"),
        Case::novel(finished, "done --strict"),
        Case::novel(imported, "desloppify")
            .within(10.0)
            .may_find_fault(),
        Case::novel(imported, "desloppify --chapter 2").may_find_fault(),
        Case::novel(&books.scratch, critique)
            .named("`gate all --evaluate-only`")
            .on_a_copy_of(imported)
            .may_find_fault(),
        import("book.md"),
        import("book.docx"),
        export("epub"),
        export("docx"),
        Case::novel(
            &books.episodic,
            &format!("chapter move 1 {}", books.episodes),
        )
        .named("`chapter move`, first to last"),
    ];
    baseline.into_iter().chain(cases).collect()
}
