//! `novel desloppify`

mod calibrate;
mod inputs;
mod rules;
mod view;

use std::path::{Path, PathBuf};

use self::inputs::{Text, read_rules};
use super::envelope::Exit;
use super::input::EncodingArg;
use super::outcome::Outcome;
use super::session::Session;
use crate::book::{Book, lint};
use crate::error::{Error, ErrorKind, Result};
use crate::files::{Files, Output};
use crate::lint::{Ledger, Linter, Scan, Settings, Source};

const NOTHING_SCANNED: &str = "Nothing was scanned: there is no prose here.";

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
  # optional: min_count, and one of allowed_chapters, retired_after_chapter, reserved_for_chapter"#;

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

    /// Use this pack in place of the defaults: offenders, tells, book, ai-isms or a file (repeatable)
    #[arg(long, value_name = "NAME|PATH")]
    pack: Vec<String>,

    /// Check the book's own devices against their rations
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
    if let Some(corpus) = &args.calibrate {
        return calibrate::run(&args.encoding.files(session), corpus);
    }
    if args.list || args.explain.is_some() {
        let linter = linter_anywhere(args, session)?;
        let packs = rules::packs(&linter, args.pack.is_empty());
        return match &args.explain {
            Some(id) => rules::explain(&packs, id),
            None => Ok(rules::list(packs)),
        };
    }
    match &args.ledger {
        Some(path) => audit(path, args, session),
        None => scan(args, session),
    }
}

fn scan(args: &Args, session: &Session) -> Result<Outcome> {
    let in_book = args.paths.is_empty();
    let (linter, texts) = match in_book {
        true => session
            .project()
            .read(|book| Ok((linter(args, session, book)?, drafts(args, book)?)))?,
        false => (
            linter_anywhere(args, session)?,
            inputs::read(&args.encoding.files(session), &args.paths)?,
        ),
    };
    let scan = linter.scan(&sources(&texts))?;
    write_sarif(args.sarif.as_deref(), session, || scan.sarif())?;
    let (messages, all) = (messages(&scan), args.all);
    let outcome =
        Outcome::new(Exit::finding_if(!scan.is_clean()), &scan).messages(messages.clone());
    Ok(outcome.view(move |page| {
        view::scan(
            page,
            &scan,
            &texts,
            &messages,
            view::Options { all, in_book },
        )
    }))
}

fn audit(path: &Path, args: &Args, session: &Session) -> Result<Outcome> {
    let ledger = Ledger::parse(
        &path.display().to_string(),
        &read_rules(&args.encoding.files(session), path)?,
    )?;
    let texts = match args.paths.is_empty() {
        true => session.project().read(|book| drafts(args, book))?,
        false => inputs::read(&args.encoding.files(session), &args.paths)?,
    };
    let audit = ledger.audit(&sources(&texts))?;
    write_sarif(args.sarif.as_deref(), session, || audit.sarif())?;
    let message = match audit.violations.as_slice() {
        _ if audit.total_words == 0 => NOTHING_SCANNED.to_owned(),
        [] => "Every device is within its ration.".to_owned(),
        broken => format!("Outside their rations: {}.", broken.join(", ")),
    };
    let exit = Exit::finding_if(!audit.violations.is_empty());
    let outcome = Outcome::new(exit, &audit).message(&message);
    Ok(outcome.view(move |page| view::audit(page, &audit, &texts, &message)))
}

fn sources(texts: &[Text]) -> Vec<Source<'_>> {
    texts.iter().map(Text::source).collect()
}

fn drafts(args: &Args, book: &Book) -> Result<Vec<Text>> {
    let chapters = match args.chapter {
        Some(number) => vec![book.require_chapter(number)?],
        None => book.state().numbers().collect(),
    };
    chapters
        .into_iter()
        .map(|number| Text::of_chapter(book, number))
        .collect()
}

fn linter(args: &Args, session: &Session, book: &Book) -> Result<Linter> {
    if args.pack.is_empty() {
        return lint::linter(book);
    }
    Ok(linter_of_packs(
        args,
        &args.encoding.files(session),
        book.config().slop.clone(),
    )?
    .waiving(lint::waived(book)?))
}

/// A pack that the command line names may lie anywhere, unlike one that a book names.
fn linter_of_packs(args: &Args, files: &Files, settings: Settings) -> Result<Linter> {
    let packs = args.pack.clone();
    Linter::new(&Settings { packs, ..settings }, |path| {
        read_rules(files, Path::new(path))
    })
}

/// Loose files need no book, but in a book's directory its settings hold for them too.
fn linter_anywhere(args: &Args, session: &Session) -> Result<Linter> {
    if session.project().exists() {
        match session
            .project()
            .read(|book| Ok(linter(args, session, book)))
        {
            Ok(linter) => return linter,
            Err(error) => session.progress(&format!(
                "The book's settings are not used. {}",
                error.located()
            )),
        }
    }
    linter_of_packs(args, &args.encoding.files(session), Settings::default())
}

const SARIF: Output = Output {
    name: "the log",
    may_lie_in_book: true,
    may_replace: &|path| !inputs::is_prose_file(path),
    refusal: ErrorKind::Usage,
    hint: "Name the log first, as in `--sarif slop.sarif`.",
};

fn write_sarif(
    path: Option<&Path>,
    session: &Session,
    log: impl FnOnce() -> serde_json::Value,
) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    // `--sarif *.md` is an easy slip, and would put the log in place of a chapter.
    if inputs::is_prose_file(path) {
        let message = format!(
            "{} is named like a manuscript, and will not be written",
            path.display()
        );
        return Err(Error::usage(message, SARIF.hint));
    }
    SARIF.write(&session.root, path, format!("{:#}\n", log()))
}

fn messages(scan: &Scan) -> Vec<String> {
    let verdict = match scan.violations.as_slice() {
        _ if scan.total_words == 0 => NOTHING_SCANNED.to_owned(),
        [] => format!(
            "No violations in {} words; the score is {}.",
            scan.total_words, scan.score
        ),
        rules => format!(
            "Violations in {} words: {}.",
            scan.total_words,
            rules.join(", ")
        ),
    };
    let foreign = scan.files.iter().filter(|file| !file.english);
    let foreign: Vec<&str> = foreign.map(|file| file.path.as_str()).collect();
    let language = (!foreign.is_empty()).then(|| {
        format!("Not in English, so checked only for repeats, changes of language and your own patterns: {}.", foreign.join(", "))
    });
    [verdict].into_iter().chain(language).collect()
}
