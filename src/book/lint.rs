//! Linting a book under its own settings and waivers. `desloppify`, `done --strict`, the planner
//! and the gate all come through here, so they cannot disagree.

use std::sync::{Arc, Mutex};

use super::layout::{self, shown};
use super::{Book, waivers};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::lint::{Linter, Scan, Settings, Source};
use crate::storage::{locked, path};
use crate::text::Fingerprint;

/// The book's linter, for text that is not yet a draft.
pub fn linter(book: &Book) -> Result<Linter> {
    let linter =
        Linter::new(&book.config().slop, |name| pack_text(book, name))?.waiving(waived(book)?);
    match linter.unknown_rule() {
        None => Ok(linter),
        Some(id) => {
            let hint = format!(
                "Correct or remove it; `{}` shows the rules.",
                Command::DesloppifyList
            );
            Err(
                Error::state(format!("[slop] names `{id}`, which is no rule"), hint)
                    .at(shown(layout::CONFIG)),
            )
        }
    }
}

/// What a default `novel desloppify` reports. The book is clean when this is.
pub fn whole_book(book: &Book) -> Result<Arc<Scan>> {
    remembered(book, book.state().numbers().collect(), Purpose::Findings)
}

/// What `novel desloppify --chapter N` reports. Spans are in the draft's source.
pub fn chapter(book: &Book, number: u32) -> Result<Arc<Scan>> {
    remembered(book, vec![number], Purpose::Findings)
}

/// The rules that the book violates, each with its chapters.
pub fn unclean(book: &Book) -> Result<Vec<super::Unmet>> {
    let scan = whole_book(book)?;
    let unmet = scan.findings.iter().filter_map(|finding| {
        let failing = finding.lines.iter().filter(|hit| hit.fails);
        let mut chapters: Vec<u32> = failing.filter_map(|hit| hit.chapter).collect();
        chapters.dedup();
        let what = format!("the lint rule {} is violated", finding.rule_id);
        super::Unmet::among(chapters, &what, Command::Desloppify)
    });
    Ok(unmet.collect())
}

/// The phrases that the chapters before this one lean on, most used first.
pub fn pet_phrases(book: &Book, before: u32) -> Result<Vec<String>> {
    let earlier = book.state().numbers().filter(|&number| number < before);
    Ok(remembered(book, earlier.collect(), Purpose::PetPhrases)?
        .pet_phrases
        .clone())
}

/// A hash of everything that a scan of the whole book depends on, this release's rules included.
pub fn inputs(book: &Book) -> Result<Fingerprint> {
    let settings = &book.config().slop;
    let packs = settings.packs.iter().map(|name| pack_text(book, name).ok());
    let (packs, release) = (Vec::from_iter(packs), env!("CARGO_PKG_VERSION"));
    let mut inputs = format!("{release} {settings:?} {packs:?} {:?}", waived(book)?);
    for number in book.state().numbers() {
        inputs += &book.draft(number)?.fingerprint().to_string();
    }
    Ok(Fingerprint::of(&inputs))
}

/// Refuses an id that names no rule and no hit, since waiving it would do nothing.
pub fn check_waivable(book: &Book, id: &str) -> Result<()> {
    let is_known = linter(book)?.has_rule(id)
        || waivers::covers(book, waivers::Kind::Lint, id)?
        || whole_book(book)?.tells().any(|tell| tell.hit.id == id);
    let hint = format!(
        "Give a `rule_id`, or the `id` of one hit, from `{}`.",
        Command::Desloppify
    );
    is_known
        .then_some(())
        .ok_or_else(|| Error::refused(format!("`{id}` is not a rule or a hit in this book"), hint))
}

/// Calls `look` with the drafts of these chapters.
fn with_sources<T>(
    book: &Book,
    chapters: &[u32],
    look: impl FnOnce(&[Source]) -> Result<T>,
) -> Result<T> {
    let read = |&number| Ok((number, shown(&layout::draft(number)), book.draft(number)?));
    let drafts = chapters.iter().map(read).collect::<Result<Vec<_>>>()?;
    let sources = drafts.iter().map(|(number, path, draft)| Source {
        path,
        chapter: Some(*number),
        text: &draft.source,
    });
    look(&sources.collect::<Vec<_>>())
}

/// A pack that the book names. A book may come from a stranger, so it must lie inside the book.
fn pack_text(book: &Book, name: &str) -> Result<String> {
    let inside = name.strip_prefix("working/").unwrap_or(name);
    let is_inside = !inside.contains(['\\', ':']) && path::validate(inside).is_ok();
    let text = if is_inside { book.text(inside)? } else { None };
    text.map(|text| text.to_string()).ok_or_else(|| {
        let message = format!("the pack {name:?} is neither built in nor a file inside the book");
        let hint = "Copy it into working/ and name it from there, as in `packs = [\"mine.toml\"]`.";
        Error::state(message, hint).at(shown(layout::CONFIG))
    })
}

/// The ids of the waived rules and hits.
pub fn waived(book: &Book) -> Result<Vec<String>> {
    let waivers = waivers::list(book)?.into_iter();
    Ok(waivers
        .filter(|waiver| waiver.kind == waivers::Kind::Lint)
        .map(|waiver| waiver.id)
        .collect())
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Findings,
    PetPhrases,
}

/// Everything that a scan depends on.
#[derive(PartialEq)]
struct Inputs {
    purpose: Purpose,
    chapters: Vec<u32>,
    drafts: Vec<Arc<str>>,
    settings: Settings,
    packs: Vec<Option<String>>,
    waivers: Vec<String>,
}

/// The latest scans that end with one draft. The planner asks for the same scan after every task.
#[derive(Default)]
struct Scans(Mutex<Vec<(Inputs, Arc<Scan>)>>);

fn remembered(book: &Book, chapters: Vec<u32>, purpose: Purpose) -> Result<Arc<Scan>> {
    let settings = book.config().slop.clone();
    let inputs = Inputs {
        purpose,
        drafts: chapters
            .iter()
            .map(|&n| Ok(book.draft(n)?.source.clone()))
            .collect::<Result<_>>()?,
        packs: settings
            .packs
            .iter()
            .map(|name| pack_text(book, name).ok())
            .collect(),
        waivers: waived(book)?,
        chapters,
        settings,
    };
    let last = layout::draft(inputs.chapters.last().copied().unwrap_or(1));
    let scans = book
        .parsed(&last, |_| Ok(Scans::default()))?
        .unwrap_or_default();
    if let Some((_, scan)) = locked(&scans.0).iter().find(|(known, _)| *known == inputs) {
        return Ok(scan.clone());
    }
    let linter = match purpose {
        Purpose::Findings => linter(book)?,
        Purpose::PetPhrases => Linter::for_pet_phrases(&inputs.settings).waiving(waived(book)?),
    };
    let scan = Arc::new(with_sources(book, &inputs.chapters, |sources| {
        linter.scan(sources)
    })?);
    let mut scans = locked(&scans.0);
    scans.retain(|(known, _)| (known.purpose, &known.chapters) != (purpose, &inputs.chapters));
    scans.push((inputs, scan.clone()));
    Ok(scan)
}
