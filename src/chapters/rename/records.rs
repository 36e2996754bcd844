//! A rename inside JSON records, of whatever type: their words change, and their keys, ids and
//! fixed choices do not. Each hash of a changed text is replaced, so that its verdict holds.

use std::collections::BTreeMap;

use regex::{Captures, Regex};
use serde_json::Value;

use super::renamer::{Place, Renamer};
use crate::book::Book;
use crate::error::{Error, Result};
use crate::stages::context::outline::Outline;
use crate::stages::{continuity, critic};
use crate::task::Subject;
use crate::text::Fingerprint;

/// A file that is not JSON comes back as it is.
pub fn renamed(json: &str, renamer: &mut Renamer, path: &str, place: Place) -> String {
    let Ok(old) = serde_json::from_str::<Value>(json) else {
        return json.to_owned();
    };
    // A doubt in a record has no line that the author could look at.
    let place = if place == Place::Plan {
        Place::Record
    } else {
        place
    };
    let mut new = old.clone();
    visit(&mut new, &mut |words| {
        *words = renamer.rename(words, path, place)
    });
    match new == old {
        true => json.to_owned(),
        false => format!("{new:#}\n"),
    }
}

fn visit(value: &mut Value, rename: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(words) if !is_code(words) => rename(words),
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, rename)),
        Value::Object(fields) => {
            let fields = fields.iter_mut().filter(|(key, _)| !names_an_id(key));
            fields.for_each(|(_, field)| visit(field, rename));
        }
        _ => {}
    }
}

fn names_an_id(key: &str) -> bool {
    ["id", "ids", "slug", "kind"].contains(&key.rsplit('_').next().unwrap_or(key))
}

/// Ids and fixed choices are single words in one case, such as `upset-at-easter` and `SHIP`.
fn is_code(text: &str) -> bool {
    let is_all = |case: fn(&u8) -> bool| {
        (text.bytes()).all(|byte| case(&byte) || byte.is_ascii_digit() || b"-_/@".contains(&byte))
    };
    is_all(u8::is_ascii_lowercase) || is_all(u8::is_ascii_uppercase)
}

/// The hashes that records keep of something other than a whole file or one stored text, each
/// under a name that a rename leaves alone.
pub fn derived_hashes(book: &Book) -> Result<BTreeMap<String, String>> {
    let whole = Subject::Book.fingerprint(book)?;
    let mut hashes = BTreeMap::from([("book".to_owned(), whole.to_string())]);
    let mut add = |name: String, hash: Fingerprint| hashes.insert(name, hash.to_string());
    for entry in &Outline::of(book)?.entries {
        add(
            format!("outline {}", entry.number),
            Fingerprint::of(&entry.text),
        );
    }
    for number in book.state().numbers() {
        add(
            format!("chapter {number}"),
            Subject::Chapter(number).fingerprint(book)?,
        );
        for (index, hash) in critic::blockers::fingerprints(book, number)?
            .into_iter()
            .enumerate()
        {
            add(format!("blocker {number} {index}"), hash);
        }
    }
    for (index, found) in continuity::contradictions(book)?.iter().enumerate() {
        let name = format!("contradiction {index} {} {}", found.chapter, found.fact_id);
        hashes.insert(name, found.id());
    }
    Ok(hashes)
}

pub fn carry_hashes<'a>(
    book: &mut Book,
    paths: impl Iterator<Item = &'a str>,
    derived_before: BTreeMap<String, String>,
    hashes: &BTreeMap<String, String>,
) -> Result<()> {
    let paths = Vec::from_iter(paths.filter(|p| p.ends_with(".json") || p.ends_with(".yaml")));
    // What is derived from a record is found only once that record matches its text again.
    replace_hashes(book, &paths, hashes)?;
    let mut after = derived_hashes(book)?;
    let changed = derived_before
        .into_iter()
        .filter_map(|(name, old)| Some((old, after.remove(&name)?)));
    replace_hashes(book, &paths, &changed.collect())
}

fn replace_hashes(
    book: &mut Book,
    paths: &[&str],
    hashes: &BTreeMap<String, String>,
) -> Result<()> {
    let hash = Regex::new(r"(?-u:\b)(?:[0-9a-f]{64}|[0-9a-f]{6})(?-u:\b)")
        .map_err(|e| Error::bug(e.to_string()))?;
    let carried = |found: &Captures| {
        hashes
            .get(&found[0])
            .map_or(&found[0], |new| new)
            .to_owned()
    };
    for path in paths {
        let old = book.text(path).ok().flatten().unwrap_or_default();
        let new = hash.replace_all(&old, carried);
        if *new != *old {
            book.write(path, new)?;
        }
    }
    Ok(())
}
