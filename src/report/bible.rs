//! The story bible: the cast, the places and the timeline, from the archivist's records.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::book::{Book, chapters_where};
use crate::error::Result;
use crate::stages::continuity::{self, Mentions, StoryBible};

#[derive(Serialize)]
pub struct Bible {
    cast: Vec<Subject>,
    places: Vec<Subject>,
    /// Whoever or whatever else a fact is about.
    others: Vec<Subject>,
    timeline: Vec<Moment>,
    /// How many chapters have no record of their present text.
    unread: usize,
}

#[derive(Serialize)]
struct Subject {
    name: String,
    chapters: BTreeSet<u32>,
    facts: Vec<Fact>,
}

#[derive(Serialize)]
struct Fact {
    chapter: u32,
    text: String,
    quote: String,
    /// A later event has made it untrue.
    replaced: bool,
}

#[derive(Serialize)]
struct Moment {
    chapter: u32,
    when: String,
    gist: String,
    people: Vec<String>,
    places: Vec<String>,
}

impl Bible {
    pub fn of(book: &Book) -> Result<Self> {
        let (records, cast) = (StoryBible::whole(book)?, continuity::characters(book)?);
        let mut timeline = Vec::new();
        for (chapter, record) in records.chapters() {
            let mut people = record.people.clone();
            // An older record does not say who appears, so its own words are searched for the cast.
            if people.is_empty() {
                let subjects = record.facts.iter().flat_map(|fact| fact.about.clone());
                let told = Vec::from_iter(subjects.chain([record.summary.clone()]));
                let mentions = Mentions::of(&told.join("\n"));
                let names = cast.iter().map(|person| person.name.clone());
                people.extend(names.filter(|name| mentions.has(name)));
            }
            timeline.push(Moment {
                chapter,
                when: record.when.clone(),
                gist: record.gist.clone(),
                people,
                places: record.places.clone(),
            });
        }
        let is_unread = |n| Ok(book.draft(n)?.has_prose() && !continuity::is_current(book, n)?);
        let seen_people = Names::of(timeline.iter().flat_map(|moment| &moment.people));
        let seen_places = Names::of(timeline.iter().flat_map(|moment| &moment.places));
        let planned = Names::of(cast.iter().map(|person| &person.name));
        let unseen = (records.recorded_facts())
            .flat_map(|fact| &fact.entry.about)
            .filter(|name| {
                seen_people.fullest(name).is_none() && seen_places.fullest(name).is_none()
            });
        let (absent, others): (Vec<_>, Vec<_>) =
            unseen.partition(|name| planned.fullest(name).is_some());
        Ok(Self {
            cast: subjects(&records, &timeline, |moment| &moment.people, &absent),
            places: subjects(&records, &timeline, |moment| &moment.places, &[]),
            others: subjects(&records, &timeline, |_| &[], &others),
            timeline,
            unread: chapters_where(book, is_unread)?.len(),
        })
    }
}

/// Everyone or everywhere that `named` lists, the most often seen first, and then the `unseen`.
fn subjects(
    records: &StoryBible,
    timeline: &[Moment],
    named: fn(&Moment) -> &[String],
    unseen: &[&String],
) -> Vec<Subject> {
    let names = Names::of(
        timeline
            .iter()
            .flat_map(named)
            .chain(unseen.iter().copied()),
    );
    let seen =
        (timeline.iter()).flat_map(|it| named(it).iter().map(|name| (name, Some(it.chapter))));
    let mut subjects = BTreeMap::new();
    for (name, chapter) in seen.chain(unseen.iter().map(|name| (*name, None))) {
        let name = names.fullest(name).unwrap_or(name);
        let subject = subjects.entry(name).or_insert_with(|| Subject {
            name: name.to_owned(),
            chapters: BTreeSet::new(),
            facts: Vec::new(),
        });
        subject.chapters.extend(chapter);
    }
    let standing = BTreeSet::from_iter(records.facts().map(|fact| &fact.entry.id));
    for fact in records.recorded_facts() {
        let about = fact.entry.about.iter();
        for name in BTreeSet::from_iter(about.filter_map(|name| names.fullest(name))) {
            if let Some(subject) = subjects.get_mut(name) {
                subject.facts.push(Fact {
                    chapter: fact.chapter,
                    text: fact.entry.text.clone(),
                    quote: fact.entry.quote.clone(),
                    replaced: !standing.contains(&fact.entry.id),
                });
            }
        }
    }
    let mut subjects = Vec::from_iter(subjects.into_values());
    subjects.sort_by_key(|it| (Reverse(it.chapters.len()), Reverse(it.facts.len())));
    subjects
}

/// Names by their words, so that "Ida" and "Ida Brandt" are one person.
struct Names<'a>(BTreeMap<Vec<String>, &'a str>);

impl<'a> Names<'a> {
    fn of(names: impl Iterator<Item = &'a String>) -> Self {
        Self(names.map(|name| (words(name), name.as_str())).collect())
    }

    /// The one longer name that begins or ends with this one, or else itself if it is known.
    fn fullest(&self, name: &str) -> Option<&'a str> {
        let short = words(name);
        let extends = |long: &[String]| {
            let is_own = !long.iter().any(|word| word.contains(['\'', '’']));
            let holds = long.starts_with(&short) || long.ends_with(&short);
            is_own && holds && long.len() > short.len()
        };
        let mut longer = self.0.iter().filter(|(long, _)| extends(long));
        match (longer.next(), longer.next()) {
            (Some((_, name)), None) => Some(*name),
            _ => self.0.get(&short).copied(),
        }
    }
}

fn words(name: &str) -> Vec<String> {
    let words = name.split_whitespace().map(str::to_lowercase);
    words.filter(|word| word != "the").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_name_joins_a_full_one_only_where_there_is_no_doubt() {
        let known = [
            "Ida",
            "Ida Brandt",
            "Ida's mother",
            "Tom Brandt",
            "the Mill",
        ];
        let known = known.map(String::from);
        let names = Names::of(known.iter());
        assert_eq!(
            ["Ida", "Brandt", "mother", "The mill"].map(|name| names.fullest(name)),
            [Some("Ida Brandt"), None, None, Some("the Mill")]
        );
    }
}
