//! The characters phase: the cast list first, then their files a few at a time, and the voice.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{self, Assignment, Plan};
use super::cast::{self, Cast};
use super::scale::Scale;
use super::{form, voice};
use crate::book::state::Phase;
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::markdown::{bullets, labelled, page};
use crate::prompt::{Keep, Prompt, material};
use crate::stages::continuity::{Mentions, StoryBible};
use crate::task::{Header, Progress, Refusal, Step};

/// As many as a small model can write well in one reply.
const BATCH: usize = 4;
const MOST_FACTS: usize = 40;

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    characters: Vec<Profile>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Profile {
    name: String,
    /// As text, such as "41" or "died at 70".
    age: String,
    role: String,
    /// What they say they want.
    want: String,
    /// What they need instead, or as well.
    need: String,
    /// What they are after in a typical scene, over an act, and over the book: three in all.
    goals: Vec<String>,
    /// What stands in their way.
    challenges: String,
    /// What they cannot do, will not do, or do not know.
    limitations: String,
    /// The flaw that will not change.
    fatal_flaw: String,
    /// The flaw that may.
    growth_flaw: String,
    /// Where they hope to be when it is over.
    ambition: String,
    /// Three to five; fewer for a small part.
    quirks: Vec<String>,
    /// The skill, history or trait that this premise needs them to have.
    premise_traits: String,
    voice: String,
    attractor: String,
}

/// Someone whose file is missing, or fails its exit rules.
#[derive(Clone)]
struct Unwritten {
    name: String,
    path: String,
    /// Their place in the cast list, which names the task.
    place: usize,
}

pub struct Profiles {
    assignment: Assignment,
    people: Vec<Unwritten>,
}

/// Whether a path that the characters phase owes is one person's file.
pub fn is_profile(path: &str) -> bool {
    path != layout::CHARACTERS && !assignment::files(Phase::Characters).contains(&path)
}

pub fn progress(book: &Book, assignment: Assignment) -> Result<Progress> {
    let wanted = wanted(book, &assignment)?;
    let lists = assignment::files(Phase::Characters);
    if lists.iter().any(|list| assignment.owes(list))
        || (wanted.is_empty() && assignment.owes(layout::CHARACTERS))
    {
        return Ok(Progress::step(Cast(assignment)));
    }
    let batches = wanted.chunks(BATCH).map(|people| {
        let paths: Vec<&str> = people.iter().map(|person| person.path.as_str()).collect();
        Profiles {
            assignment: assignment.only(&paths),
            people: people.to_vec(),
        }
    });
    Progress::steps(batches).then(|| voice::progress(book, assignment))
}

fn wanted(book: &Book, assignment: &Assignment) -> Result<Vec<Unwritten>> {
    let index = material::read(book, layout::CHARACTER_INDEX)?;
    let links = index.split('[').filter_map(|rest| {
        let (name, rest) = rest.split_once("](")?;
        Some((name, rest.split_once(')')?.0.trim_start_matches("./")))
    });
    let links: Vec<(&str, &str)> = links.collect();
    let mut wanted = Vec::<Unwritten>::new();
    for path in assignment.owed().filter(|path| is_profile(path)) {
        let file = path.rsplit('/').next().unwrap_or(path);
        let place = links.iter().position(|(_, target)| *target == file);
        let name = match place
            .map(|place| links[place].0)
            .filter(|name| !name.ends_with(".md"))
        {
            Some(name) => name.to_owned(),
            None => file.trim_end_matches(".md").replace(['-', '_'], " "),
        };
        if wanted.iter().all(|other| other.path != path) {
            let place = place.unwrap_or(links.len() + wanted.len());
            wanted.push(Unwritten {
                name,
                path: path.to_owned(),
                place,
            });
        }
    }
    wanted.sort_by_key(|person| person.place);
    Ok(wanted)
}

impl Profiles {
    /// The whole cast in one step. Until it has been listed, that is nobody.
    pub fn of_everyone(book: &Book, assignment: Assignment) -> Result<Self> {
        let people = wanted(book, &assignment)?;
        Ok(Self { assignment, people })
    }

    fn names(&self) -> Vec<&str> {
        self.people
            .iter()
            .map(|person| person.name.as_str())
            .collect()
    }
}

impl Step for Profiles {
    fn header(&self) -> Header {
        let first = self.people.first().map_or(0, |person| person.place);
        let summary = format!("Write the profiles of {}", self.names().join(", "));
        Header::new("characters", Role::Architect, summary).numbered(first + 1)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let words = Scale::of(book).pick(120, 180, 240);
        let mut prompt =
            self.assignment
                .prompt(book, "characters", &[Plan::Treatment, Plan::CastList])?;
        if self.assignment.is_derived() {
            let bible = StoryBible::whole(book)?;
            let facts = bible.facts_about(&Mentions::of(&self.names().join(" ")), MOST_FACTS);
            let facts = bullets(facts.iter().map(|fact| &fact.entry.text));
            prompt = assignment::with_manuscript(book, prompt, false)?.important(
                "What it establishes",
                facts,
                Keep::Start,
            );
        }
        let people = match self.people.len() {
            0 => Scale::of(book).most_characters(),
            listed => listed,
        };
        let paths = Vec::from_iter(self.people.iter().map(|person| &person.path));
        Ok((self.assignment.with_authors_text(book, prompt, &paths)?)
            .essential("People to write", bullets(self.names()))
            .var("character_words", words)
            .reply_words(words * people)
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let Reply {
            characters: mut profiles,
        } = form::read(reply)?;
        let mut pages = Vec::new();
        for Unwritten { name, path, .. } in &self.people {
            let given = || profiles.iter().map(|profile| profile.name.as_str());
            // A model may respell a name, so the next in order will do if it shares a part of it.
            let respelt = || {
                given()
                    .next()
                    .filter(|next| Mentions::of(next).has(name))
                    .map(|_| 0)
            };
            let found = cast::identify(name, given())
                .or_else(respelt)
                .ok_or_else(|| {
                    Refusal::because(format!("`characters` has no entry named exactly {name}."))
                })?;
            let mut profile = profiles.remove(found);
            if name.starts_with(|c: char| !c.is_lowercase()) {
                profile.name.clone_from(name);
            }
            pages.push((path, profile.page()));
        }
        self.assignment.deliver(book, &pages)
    }
}

impl Profile {
    fn page(&self) -> String {
        let goals = match self.goals.len() {
            3 => labelled(["Scene", "Act", "Book"].iter().zip(&self.goals)),
            _ => bullets(&self.goals),
        };
        let sections = [
            ("", &labelled([("Age", &self.age), ("Role", &self.role)])),
            (
                "Motivations",
                &labelled([("Want", &self.want), ("Need", &self.need)]),
            ),
            ("Goals", &goals),
            ("Challenges", &self.challenges),
            ("Limitations", &self.limitations),
            (
                "Flaws",
                &labelled([("Fatal", &self.fatal_flaw), ("Growth", &self.growth_flaw)]),
            ),
            ("Ambitions", &self.ambition),
            ("Quirks", &bullets(&self.quirks)),
            ("Premise-applicable traits", &self.premise_traits),
            ("Voice notes", &self.voice),
            ("Attractor", &self.attractor),
        ];
        page(&self.name, &sections)
    }
}
