//! `novel desloppify`

mod calibrate;
mod rules;
mod view;

use std::path::PathBuf;

use super::input::EncodingArg;
use super::outcome::Outcome;
use super::session::Session;
use crate::api::lint::LintRequest;
use crate::error::Result;

const FORMS: &str = r#"A pack:
  schema_version = 1
  pack = "mine"
  [[rule]]
  id = "suddenly"
  pattern = '(?i)\bsuddenly\b'
  threshold = 2
  basis = "chapter"     # or "manuscript", or "per_page" with page_words
  # optional: level, scope, weight, why, instead, matches, ignores

A ledger:
  schema_version = 1
  [[device]]
  id = "the-bell"
  pattern = 'the bell rang'
  max_count = 3
  # optional: min_count, and one of allowed_chapters, retired_after_chapter
  # and reserved_for_chapter"#;

#[derive(clap::Args)]
#[command(after_long_help = FORMS)]
pub struct Args {
    /// Files or folders to read, or - for standard input [default: the book's drafts]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Read one chapter of the book
    #[arg(
        long,
        value_name = "N",
        conflicts_with = "paths",
        allow_negative_numbers = true
    )]
    chapter: Option<i64>,

    /// Use only this pack of rules: offenders, tells (what gives a model's prose away), book, habits, ai-isms or a file (repeatable)
    #[arg(long, value_name = "NAME|PATH")]
    pack: Vec<String>,

    /// Check that the book's recurring images and phrases keep to the limits in this file
    #[arg(long, value_name = "PATH", conflicts_with_all = ["chapter", "pack"])]
    ledger: Option<PathBuf>,

    /// Also write the findings to a SARIF file
    #[arg(long, value_name = "PATH")]
    sarif: Option<PathBuf>,

    /// With --human, show every hit, not only the first few of each rule
    #[arg(long)]
    all: bool,

    /// List the rules
    #[arg(long, group = "reference", conflicts_with_all = SCANNING)]
    list: bool,

    /// Say what a rule looks for, and why
    #[arg(long, value_name = "RULE", group = "reference", conflicts_with_all = SCANNING)]
    explain: Option<String>,

    /// Measure the rules on a corpus with human/, human-modern/ and model/ folders, and derive weights
    #[arg(long, value_name = "DIR", group = "reference", conflicts_with_all = SCANNING, conflicts_with = "pack")]
    calibrate: Option<PathBuf>,
    #[command(flatten)]
    encoding: EncodingArg,
}

const SCANNING: [&str; 5] = ["paths", "chapter", "ledger", "sarif", "all"];

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let request = LintRequest {
        project: session.project(),
        files: args.encoding.files(session),
        paths: &args.paths,
        chapter: args.chapter,
        packs: &args.pack,
        sarif: args.sarif.as_deref(),
        warn: &|warning| session.progress(warning),
    };
    let options = view::Options {
        all: args.all,
        in_book: args.paths.is_empty(),
    };
    Ok(match (&args.calibrate, &args.explain, &args.ledger) {
        (Some(corpus), ..) => calibrate::outcome(request.calibrate(corpus)?),
        (_, Some(id), _) => rules::explanation(request.explain(id)?),
        (.., Some(ledger)) => view::audit(request.audit(ledger)?),
        _ if args.list => rules::list(request.list()?),
        _ => view::scan(request.scan()?, options),
    })
}
