//! Exit rules for the people of a book, their conflicts and their world.

use std::collections::{BTreeMap, BTreeSet};

use super::ExitReport;
use crate::book::{Book, layout};
use crate::error::Result;
use crate::markdown::sections::{Sections, fold, mentions};
use crate::text::loose_heading;

struct Character {
    path: String,
    /// The parts of the file's name that no one else in the cast has.
    names: Vec<String>,
}

impl Character {
    fn is_in(&self, folded: &str) -> bool {
        self.names.iter().any(|name| mentions(folded, name))
    }
}

fn cast(book: &Book) -> Result<Vec<Character>> {
    let files = book.list(layout::CHARACTERS)?;
    let slugs = files.iter().filter_map(|file| file.strip_suffix(".md"));
    let slugs: Vec<&str> = slugs
        .filter(|slug| !slug.starts_with(['_', '.']) && !["relationships", "README"].contains(slug))
        .collect();
    let mut bearers = BTreeMap::<&str, usize>::new();
    for part in slugs.iter().flat_map(|slug| slug.split('-')) {
        *bearers.entry(part).or_default() += 1;
    }
    let character = |slug: &&str| Character {
        path: format!("{}/{slug}.md", layout::CHARACTERS),
        names: slug
            .split('-')
            .filter(|part| bearers[part] == 1 && *part != "the")
            .chain([*slug])
            .map(String::from)
            .collect(),
    };
    Ok(slugs.iter().map(character).collect())
}

pub fn characters(book: &Book, report: &mut ExitReport) -> Result<()> {
    let cast = cast(book)?;
    if cast.is_empty() {
        report.fail(layout::CHARACTERS, "has no file for any character");
    }
    for Character { path, .. } in &cast {
        if report
            .require(book, path)?
            .is_some_and(|text| Sections::of(&text).find("attractor").is_none())
        {
            report.fail(path, "has no Attractor section");
        }
    }
    let index = report
        .require(book, layout::CHARACTER_INDEX)?
        .unwrap_or_default();
    for target in index
        .split("](")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once(')')?.0))
    {
        let name = target.trim_start_matches("./");
        let path = format!("{}/{name}", layout::CHARACTERS);
        let is_sibling =
            name.ends_with(".md") && !name.contains(['/', '%']) && layout::is_inside(&path);
        if is_sibling && !book.exists(&path) {
            report.fail(&path, "is in the index, but missing");
        }
    }
    if let Some(relationships) = report.require(book, layout::RELATIONSHIPS)?
        && report.is_thorough
    {
        for loner in unconnected(&cast, &relationships) {
            let fault = "does not seem to be tied to the others in relationships.md";
            report.warn(&loner.path, fault);
        }
    }
    Ok(())
}

/// Those outside the largest group. Two people are tied by a line that names both, or that
/// names one under a heading that names the other.
fn unconnected<'a>(cast: &'a [Character], relationships: &str) -> Vec<&'a Character> {
    let mut group: Vec<usize> = (0..cast.len()).collect();
    let mut in_title = vec![false; cast.len()];
    for line in relationships.lines().filter(|line| !line.trim().is_empty()) {
        let folded = fold(line);
        let in_line = Vec::from_iter(cast.iter().map(|character| character.is_in(&folded)));
        if loose_heading(line).is_some() {
            in_title.clone_from(&in_line);
        }
        let named = (0..cast.len()).filter(|&at| in_title[at] || in_line[at]);
        let joined: BTreeSet<usize> = named.map(|at| group[at]).collect();
        if let Some(&first) = joined.first() {
            group
                .iter_mut()
                .filter(|group| joined.contains(group))
                .for_each(|group| *group = first);
        }
    }
    let largest = group
        .iter()
        .rev()
        .max_by_key(|id| group.iter().filter(|other| other == id).count());
    cast.iter()
        .zip(&group)
        .filter(|(_, id)| Some(*id) != largest)
        .map(|(character, _)| character)
        .collect()
}

pub fn conflicts(book: &Book, report: &mut ExitReport) -> Result<()> {
    let map = report.require(book, layout::CONFLICT_MAP)?;
    let Some(map) = map.filter(|_| report.is_thorough) else {
        return Ok(());
    };
    let map = fold(&map);
    if !mentions(&map, "attractor") {
        let fault = "does not seem to trace its conflicts to attractors";
        report.warn(layout::CONFLICT_MAP, fault);
    }
    for absent in cast(book)?
        .iter()
        .filter(|character| !character.is_in(&map))
    {
        report.warn(&absent.path, "does not seem to appear in the conflict map");
    }
    Ok(())
}

pub fn setting(book: &Book, report: &mut ExitReport) -> Result<()> {
    let mut world = Vec::new();
    for path in layout::WORLD {
        world.extend(report.require(book, path)?);
    }
    if !report.hold() || !report.is_thorough {
        return Ok(());
    }
    let mut known: String = world.iter().map(|text| fold(text)).collect();
    known += &fold(&book.text(layout::CHARACTER_INDEX)?.unwrap_or_default());
    let treatment = book.text(layout::TREATMENT)?.unwrap_or_default();
    let mut unknown = recurring_names(&treatment);
    let known: BTreeSet<&str> = known.split_whitespace().collect();
    let is_known = |word: &str| known.contains(word) || known.contains(&*format!("{word}s"));
    unknown.retain(|name| !fold(name).split_whitespace().all(is_known));
    if !unknown.is_empty() {
        let fault = format!(
            "names {}, which the cast and the world do not",
            unknown.join(", ")
        );
        report.warn(layout::TREATMENT, fault);
    }
    Ok(())
}

/// Words that are capitalised in mid-sentence at least three times.
fn recurring_names(text: &str) -> Vec<&str> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for line in text.lines().filter(|line| loose_heading(line).is_none()) {
        let words = line.split_whitespace();
        for (_, word) in words
            .clone()
            .zip(words.skip(1))
            .filter(|(before, _)| before.ends_with(char::is_lowercase))
        {
            let word = word
                .split(|c: char| !c.is_alphabetic())
                .next()
                .unwrap_or_default();
            if word.starts_with(char::is_uppercase) && word.chars().count() > 3 {
                *counts.entry(word).or_default() += 1;
            }
        }
    }
    counts
        .into_iter()
        .filter(|(_, count)| *count >= 3)
        .map(|(name, _)| name)
        .collect()
}
