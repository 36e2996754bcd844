//! Linting a book under its own settings and waivers. `desloppify`, `done --strict`, the planner
//! and the gate all come through here, so they cannot disagree.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::layout::{self, shown};
use super::{Book, genre, waivers};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::lint::{InputText, Linter, Scan, Settings};
use crate::storage::{locked, path};
use crate::text::Fingerprint;

/// The book's `[slop]` table, over its genre's allowances.
pub fn settings(book: &Book) -> Result<Settings> {
    let mut settings = book.config().slop.clone();
    if book.config().effort.judges_by_genre() {
        for (rule, allowance) in genre::of(book)?.allow {
            settings.allow.entry(rule).or_insert(allowance);
        }
    }
    Ok(settings)
}

/// The book's linter, for text that is not yet a draft.
pub fn linter(book: &Book) -> Result<Linter> {
    let linter =
        Linter::new(&settings(book)?, |name| pack_text(book, name))?.waiving(waived(book)?);
    match linter.unknown_rule() {
        None => Ok(linter),
        Some(id) => {
            let hint = format!(
                "Correct or remove it; `{}` shows the rules.",
                Command::DesloppifyList
            );
            let (table, file) = match genre::of(book)?.allow.contains_key(id) {
                true => ("allow", genre::FILE),
                false => ("slop", layout::CONFIG),
            };
            let message = format!("[{table}] names `{id}`, which is no rule");
            Err(Error::state(message, hint).at(shown(file)))
        }
    }
}

/// What a default `novel desloppify` reports. The book is clean when this is.
pub fn whole_book(book: &Book) -> Result<Arc<Scan>> {
    cached(book, book.state().numbers().collect(), Purpose::AllRules)
}

/// What `novel desloppify --chapter N` reports. Spans are in the draft's source.
pub fn chapter(book: &Book, number: u32) -> Result<Arc<Scan>> {
    cached(book, vec![number], Purpose::AllRules)
}

/// The scan of the whole book with the writer's habits, which only a person is shown.
pub fn with_habits(book: &Book) -> Result<Arc<Scan>> {
    cached(book, book.state().numbers().collect(), Purpose::Habits)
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
    Ok(cached(book, earlier.collect(), Purpose::PetPhrases)?
        .pet_phrases
        .clone())
}

/// A hash of everything that a scan of the whole book depends on, this release's rules included.
pub fn inputs(book: &Book) -> Result<Fingerprint> {
    let mut inputs = rules_in_force(book)?;
    for number in book.state().numbers() {
        inputs += &book.draft(number)?.fingerprint().to_string();
    }
    Ok(Fingerprint::of(&inputs))
}

/// Everything that a scan depends on, apart from the drafts.
fn rules_in_force(book: &Book) -> Result<String> {
    let settings = settings(book)?;
    let packs = settings.packs.iter().map(|name| pack_text(book, name).ok());
    let (packs, release) = (Vec::from_iter(packs), env!("CARGO_PKG_VERSION"));
    let waived = waived(book)?;
    Ok(format!("{release} {settings:?} {packs:?} {waived:?}"))
}

/// Refuses an id that names no rule and no hit, since waiving it would do nothing.
pub fn check_waivable(book: &Book, id: &str) -> Result<()> {
    let is_known = linter(book)?.has_rule(id)
        || waivers::covers(book, waivers::WaiverKind::Lint, id)?
        || whole_book(book)?.tells().any(|tell| tell.hit.id == id)
        || with_habits(book)?.habits.iter().any(|habit| habit.id == id);
    let hint = format!(
        "Give a `rule_id`, or the `id` of one hit, from `{}`.",
        Command::Desloppify
    );
    is_known
        .then_some(())
        .ok_or_else(|| Error::refused(format!("`{id}` is not a rule or a hit in this book"), hint))
}

pub fn drafts(book: &Book, chapters: impl IntoIterator<Item = u32>) -> Result<Vec<InputText>> {
    let read = |number| {
        Ok(InputText {
            path: shown(&layout::draft(number)),
            chapter: Some(number),
            text: book.draft(number)?.source.clone(),
        })
    };
    chapters.into_iter().map(read).collect()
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
        .filter(|waiver| waiver.kind == waivers::WaiverKind::Lint)
        .map(|waiver| waiver.id)
        .collect())
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    AllRules,
    Habits,
    PetPhrases,
}

/// The latest scan of each run of chapters, with the rules that were in force. It is kept with
/// the last of those drafts, because the planner asks for the same scan after every task.
#[derive(Default)]
struct Scans(Mutex<BTreeMap<(Purpose, Vec<u32>), RuledScan>>);
type RuledScan = (String, Arc<Scan>);

fn cached(book: &Book, chapters: Vec<u32>, purpose: Purpose) -> Result<Arc<Scan>> {
    let (texts, rules) = (drafts(book, chapters.clone())?, rules_in_force(book)?);
    let last = layout::draft(chapters.last().copied().unwrap_or(1));
    let scans = book.parsed(&last, |_| Ok(Scans::default()))?;
    let (scans, key) = (scans.unwrap_or_default(), (purpose, chapters));
    if let Some((old_rules, scan)) = locked(&scans.0).get(&key)
        && (old_rules, &scan.texts) == (&rules, &texts)
    {
        return Ok(scan.clone());
    }
    let linter = match purpose {
        Purpose::AllRules | Purpose::Habits => linter(book)?,
        Purpose::PetPhrases => Linter::for_pet_phrases(&book.config().slop).waiving(waived(book)?),
    };
    let scan = Arc::new(match purpose {
        Purpose::Habits => linter.scan_with_habits(&texts)?,
        Purpose::AllRules | Purpose::PetPhrases => linter.scan(&texts)?,
    });
    locked(&scans.0).insert(key, (rules, scan.clone()));
    Ok(scan)
}
