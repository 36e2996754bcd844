//! The cast list, and the ties that make it one cast.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{self, Assignment, Plan};
use super::scale::Scale;
use super::{form, names};
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::markdown;
use crate::prompt::{Problems, Prompt};
use crate::task::{Header, Refusal, Step};
use crate::text;

const MOST_CHARACTERS: usize = 60;

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    characters: Vec<Person>,
    ties: Vec<Tie>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Person {
    name: String,
    /// Who they are and what they do to the story, in one line.
    role: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Tie {
    /// A name from `characters`.
    from: String,
    /// Another.
    to: String,
    /// A word or two, such as "debt".
    kind: String,
    strain: String,
}

pub struct Cast(pub Assignment);

impl Step for Cast {
    fn header(&self) -> Header {
        Header::new("cast", Role::Architect, "List the cast and their ties")
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let plans = &[Plan::Treatment, Plan::Attractors];
        let prompt = self.0.main_prompt(book, "cast", plans)?;
        Ok(prompt
            .reply_words(Scale::of(book).pick(250, 500, 900))
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let Reply { characters, ties } = form::read(reply)?;
        form::count("characters", &characters, 1..=MOST_CHARACTERS)?;
        check_ties(&characters, &ties)?;

        let mut unclaimed = book.list(layout::CHARACTERS)?;
        unclaimed.retain(|file| !file.starts_with('_') && file != "relationships.md");
        let mut files = BTreeSet::new();
        let mut index = String::new();
        for Person { name, role } in &characters {
            let file = file_of(name, &mut unclaimed);
            if !files.insert(file.clone()) {
                return Err(Refusal::because(format!(
                    "{name} is listed twice. Give each person a name of their own."
                )));
            }
            index += &format!("- [{}]({file}): {role}\n", name.replace(['[', ']'], ""));
        }
        let index = markdown::page("Cast", &[("", &index)]);
        if !self.0.is_derived() {
            names::refuse_stock(book, &index)?;
        }
        let ties = ties.iter().map(|tie| {
            format!(
                "**{} → {}** ({}): {}",
                tie.from, tie.to, tie.kind, tie.strain
            )
        });
        let ties = Some(markdown::bullets(ties)).filter(|ties| !ties.is_empty());
        let ties = ties.unwrap_or_else(|| "There is only one character.".to_owned());

        // An index that leads to no file has to be rewritten, even though it passes by itself.
        if self.0.owes(layout::CHARACTERS)
            && self
                .0
                .owed()
                .all(|path| !super::characters::is_profile(path))
        {
            assignment::rewrite(book, layout::CHARACTER_INDEX, &index)?;
        } else {
            self.0.deliver(book, &[(layout::CHARACTER_INDEX, index)])?;
        }
        let page = markdown::page("Relationships", &[("", &ties)]);
        self.0.deliver(book, &[(layout::RELATIONSHIPS, page)])
    }
}

/// The file that the author already has for this person, or else a new name.
fn file_of(name: &str, unclaimed: &mut Vec<String>) -> String {
    let slug = text::slug(name);
    let stem = |file: &str| file.strip_suffix(".md").map(text::slug);
    let exact = unclaimed
        .iter()
        .position(|file| stem(file).as_ref() == Some(&slug));
    let shortened = || {
        unclaimed
            .iter()
            .position(|file| stem(file).is_some_and(|stem| is_short_for(&stem, &slug)))
    };
    match exact.or_else(shortened) {
        Some(index) => unclaimed.remove(index),
        None if ["relationships", "readme"].contains(&slug.as_str()) => format!("the-{slug}.md"),
        None => format!("{slug}.md"),
    }
}

/// Whether every word of one slug is in the other.
fn is_short_for(short: &str, full: &str) -> bool {
    short
        .split('-')
        .all(|part| full.split('-').any(|word| word == part))
}

/// Which of `names` is meant, by its whole or by a part that only it has.
pub fn identify<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> Option<usize> {
    let (slug, slugs) = (text::slug(name), names.map(text::slug).collect::<Vec<_>>());
    slugs.iter().position(|other| *other == slug).or_else(|| {
        let mut near = (0..slugs.len())
            .filter(|&i| is_short_for(&slug, &slugs[i]) || is_short_for(&slugs[i], &slug));
        near.next().filter(|_| near.next().is_none())
    })
}

fn check_ties(cast: &[Person], ties: &[Tie]) -> Result<(), Problems> {
    let who = |name: &str| {
        let found = identify(name, cast.iter().map(|person| person.name.as_str()));
        found.ok_or_else(|| {
            Problems::one(format!("A tie names {name}, who is not in `characters`."))
        })
    };
    let mut group: Vec<usize> = (0..cast.len()).collect();
    for tie in ties {
        let (from, to) = (group[who(&tie.from)?], group[who(&tie.to)?]);
        group
            .iter_mut()
            .filter(|id| **id == to)
            .for_each(|id| *id = from);
    }
    let apart = cast
        .iter()
        .zip(&group)
        .filter(|(_, id)| Some(*id) != group.first());
    let problems = apart
        .map(|(person, _)| format!("No chain of ties links {} to the protagonist.", person.name));
    Problems(problems.collect()).check()
}
