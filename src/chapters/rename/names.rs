//! What a rename means in this book: the parts of the name, its bearer's file, and who else has
//! the new one.

use crate::book::renames::{self, Rename};
use crate::book::{Book, layout};
use crate::error::{Error, Result};
use crate::prompt::material;
use crate::stages::continuity;
use crate::text::names::{Doubt, NameChange};
use crate::text::{self, capitalised};

const LONGEST_NAME: usize = 80;
/// A word that a book has this often in lower case is an ordinary word there.
const ORDINARY_USES: usize = 3;

/// Each name on one line. One that was typed in lower case is given its capital.
pub fn checked(old: &str, new: &str) -> Result<[String; 2]> {
    let [mut old, mut new] = [old, new].map(text::one_line);
    for name in [&old, &new] {
        let is_markup = |c: char| c.is_control() || "*_`#<>[]|\\/%\"{}".contains(c);
        if !name.starts_with(char::is_alphanumeric)
            || name.contains(is_markup)
            || name.chars().count() > LONGEST_NAME
        {
            return Err(Error::usage(
                format!("{:?} cannot be a name", text::shortened(name, LONGEST_NAME)),
                format!("Give plain words, of at most {LONGEST_NAME} characters, with no markup."),
            ));
        }
    }
    if old.len() == 1 || !old.contains(char::is_alphabetic) {
        let message = format!("\"{old}\" cannot be told from the book's other words and figures");
        return Err(Error::usage(
            message,
            "Change it by hand, or give more of the name.",
        ));
    }
    if !old.contains(' ') && !old.contains(char::is_uppercase) {
        (old, new) = (capitalised(&old), capitalised(&new));
    }
    match old == new {
        true => Err(Error::usage(
            "the two names are the same",
            "Give the old name, then the new.",
        )),
        false => Ok([old, new]),
    }
}

fn words(name: &str) -> Vec<&str> {
    name.split_whitespace().collect()
}

/// Whether a word of a name could stand for its bearer, as "de" and "Mrs" cannot.
fn is_telling(word: &str) -> bool {
    !word.starts_with(char::is_lowercase)
        && word != "The"
        && !text::is_abbreviation(word.trim_end_matches('.'))
}

fn holds(full_name: &str, name: &str) -> bool {
    let uses = NameChange::new(name, "").uses(full_name);
    uses.iter()
        .any(|found| !matches!(found.doubt, Some(Doubt::Plural | Doubt::LongerName)))
}

fn cast(book: &Book) -> Result<Vec<String>> {
    let cast = continuity::characters(book)?;
    Ok(cast.iter().map(|person| person.name.clone()).collect())
}

/// "M. Quill".
fn with_initial(name: &str) -> Option<String> {
    match words(name)[..] {
        [first, .., last] if is_telling(first) => {
            Some(format!("{}. {last}", first.chars().next()?))
        }
        _ => None,
    }
}

/// The whole name, then each word of it that changes. A word alone is surely the name only if it
/// is a character's, and nobody else's.
pub fn changes(book: &Book, old: &str, new: &str) -> Result<Vec<NameChange>> {
    let cast = cast(book)?;
    let (bearers, others): (Vec<_>, Vec<_>) = cast.iter().partition(|name| holds(name, old));
    let (from, to) = (words(old), words(new));
    let parts = match (&from[..], &to[..]) {
        ([_], _) => Vec::new(),
        _ if from.len() == to.len() => from.iter().copied().zip(to.iter().copied()).collect(),
        ([first, .., last], [new_first, .., new_last]) => {
            vec![(*first, *new_first), (*last, *new_last)]
        }
        ([first, ..], [only]) if !from.contains(only) => vec![(*first, *only)],
        _ => Vec::new(),
    };
    let mut changes = vec![NameChange::new(old, new)];
    for (part, new_part) in parts {
        if part != new_part && is_telling(part) && is_telling(new_part) {
            let is_theirs = !bearers.is_empty() && !others.iter().any(|name| holds(name, part));
            let mut change = NameChange::new(part, new_part);
            change.doubt = (!is_theirs).then_some(Doubt::PartOfName);
            changes.push(change);
        }
    }
    if let [bearer] = bearers[..]
        && let Some(from) = with_initial(bearer)
        && let Some(to) = with_initial(&changes[0].apply(bearer)).filter(|to| *to != from)
        && !others
            .iter()
            .any(|name| with_initial(name).as_ref() == Some(&from))
    {
        changes.insert(1, NameChange::new(&from, &to));
    }
    let companions = Vec::from_iter(
        bearers
            .iter()
            .flat_map(|name| words(name))
            .map(str::to_owned),
    );
    for change in &mut changes {
        let mut ordinary = 0;
        for number in book.state().numbers() {
            ordinary += change.in_lower_case(&book.draft(number)?.source);
        }
        change.is_word |= ordinary >= ORDINARY_USES;
        change.companions.clone_from(&companions);
    }
    Ok(changes)
}

/// Why the new name would make two people, or places, hard to tell apart.
pub fn clash(book: &Book, old: &str, new: &str) -> Result<Option<String>> {
    let is_continued = |earlier: &Rename| earlier.old == old && earlier.new == new;
    if renames::list(book)?.iter().any(is_continued) {
        return Ok(None);
    }
    let mut fresh = words(new);
    fresh.retain(|word| is_telling(word) && !holds(old, word));
    for person in cast(book)?.iter().filter(|name| !holds(name, old)) {
        if let Some(word) = fresh.iter().find(|word| holds(person, word)) {
            return Ok(Some(match person == word {
                true => format!("there is already a character called {person}"),
                false => format!("\"{word}\" is already part of the name of {person}"),
            }));
        }
    }
    let is_fresh = !holds(old, new) && !holds(new, old);
    let name = NameChange::new(new, "");
    for number in book.state().numbers().filter(|_| is_fresh) {
        let prose = material::read(book, &layout::draft(number))?;
        if name.uses(&prose).iter().any(|found| found.doubt.is_none()) {
            return Ok(Some(format!(
                "\"{new}\" is already a name in chapter {number}"
            )));
        }
    }
    Ok(None)
}

/// The files that are called after the name: a character's by any part of it, and a place's by
/// the whole.
pub fn moves(book: &Book, pairs: &[Rename]) -> Result<Vec<(String, String)>> {
    let mut moves = Vec::new();
    let places = material::files(book, "world")?;
    for path in material::files(book, layout::CHARACTERS)?
        .iter()
        .chain(&places)
    {
        let Some((folder, (stem, ending))) = (path.rsplit_once('/'))
            .and_then(|(folder, name)| Some((folder, name.rsplit_once('.')?)))
        else {
            continue;
        };
        let is_fixed = [layout::CHARACTER_INDEX, layout::RELATIONSHIPS].contains(&path.as_str())
            || layout::WORLD.contains(&path.as_str());
        let is_named = |whole: &Rename| text::slug(&whole.old) == text::slug(stem);
        if is_fixed || (places.contains(path) && !pairs.first().is_some_and(is_named)) {
            continue;
        }
        let Some(stem) = pairs.iter().find_map(|pair| renamed_stem(stem, pair)) else {
            continue;
        };
        let to = format!("{folder}/{stem}.{ending}");
        if book.exists(&to) || moves.iter().any(|(_, taken)| *taken == to) {
            return Err(Error::refused(
                match places.contains(path) {
                    true => "there is already a place of that name, with this file",
                    false => "there is already a character of that name, with this file",
                },
                format!(
                    "Choose another name, or first merge {} into it by hand.",
                    layout::shown(path)
                ),
            )
            .at(layout::shown(&to)));
        }
        moves.push((path.clone(), to));
    }
    Ok(moves)
}

fn renamed_stem(stem: &str, Rename { old, new }: &Rename) -> Option<String> {
    let renamed = match stem.contains(char::is_uppercase) {
        true => NameChange::new(old, new).apply(stem),
        false => {
            let [old, new] = [old, new].map(|name| format!("-{}-", text::slug(name)));
            let slug = format!("-{}-", text::slug(stem));
            let is_done = new.contains(&old) && slug.contains(&new);
            let renamed =
                (slug.contains(&old) && !is_done).then(|| slug.replacen(&old, &new, 1))?;
            renamed.trim_matches('-').to_owned()
        }
    };
    (renamed != stem).then_some(renamed)
}
