//! Decides each use of the name, so that a quotation comes out as the chapter that it quotes.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use serde::Serialize;

use crate::book::layout;
use crate::chapters::headings;
use crate::error::{Error, Result};
use crate::text::names::{self, Doubt, NameChange, Use};
use crate::text::{self, Fingerprint};

const EXAMPLES: usize = 3;
const SHOWN_WORDS: usize = 5;
const MATCHED_WORDS: usize = 3;

/// What kind of text a use stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Chapter,
    Plan,
    /// Every use is doubtful.
    Outside,
    /// What readers and the archivist wrote. Its doubts are not worth the author's time.
    Record,
}

#[derive(Clone, Default)]
pub enum Chosen {
    #[default]
    None,
    Numbers(Vec<usize>),
    All,
}

/// A use, with the words around it.
#[derive(Debug, Serialize)]
pub struct Passage {
    pub path: String,
    pub line: usize,
    pub before: String,
    pub found: String,
    pub after: String,
    pub replacement: String,
}

#[derive(Debug, Serialize)]
pub struct Doubtful {
    pub number: usize,
    pub why: Doubt,
    #[serde(flatten)]
    pub passage: Passage,
}

pub struct Renamer {
    changes: Vec<NameChange>,
    /// Finds the new name, if the old one is part of it.
    longer: Option<NameChange>,
    pub chosen: Chosen,
    /// The files that get new names, so that links to them can follow.
    pub moves: Vec<(String, String)>,
    /// Whether the chapters' use among these words was changed.
    decided: HashMap<String, bool>,
    /// Each chapter's new text, by the hash of the old.
    chapters: HashMap<Fingerprint, String>,
    numbered: usize,
    pub changed: usize,
    pub doubtful: Vec<Doubtful>,
    pub examples: Vec<Passage>,
    /// The new hash of each text that changed, by its old one.
    pub hashes: BTreeMap<String, String>,
}

impl Renamer {
    /// The first change is of the whole name.
    pub fn new(changes: Vec<NameChange>) -> Self {
        let grows = |whole: &&NameChange| {
            !whole.uses(&whole.new).is_empty() && whole.new.len() > whole.old.len()
        };
        Self {
            longer: (changes.first().filter(grows)).map(|whole| NameChange::new(&whole.new, "")),
            changes,
            chosen: Chosen::None,
            moves: Vec::new(),
            decided: HashMap::new(),
            chapters: HashMap::new(),
            numbered: 0,
            changed: 0,
            doubtful: Vec::new(),
            examples: Vec::new(),
            hashes: BTreeMap::new(),
        }
    }

    pub fn ordinary_words(&self, text: &str) -> usize {
        let words = self.changes.iter().filter(|change| change.is_word);
        words.map(|change| change.in_lower_case(text)).sum()
    }

    pub fn check_chosen(&self) -> Result<()> {
        let Chosen::Numbers(numbers) = &self.chosen else {
            return Ok(());
        };
        match numbers.iter().find(|n| !(1..=self.numbered).contains(*n)) {
            None => Ok(()),
            Some(number) => Err(Error::usage(
                format!("there is no doubtful use numbered {number}"),
                "Put --dry-run in place of --also to see them with their numbers.",
            )),
        }
    }

    /// In order. Where two overlap, the fuller name has the place.
    fn uses(&self, text: &str) -> Vec<Use> {
        let mut taken: BTreeMap<usize, (usize, Option<Use>)> = BTreeMap::new();
        for found in self.longer.iter().flat_map(|name| name.uses(text)) {
            taken.insert(found.span.start, (found.span.end, None));
        }
        for found in self.changes.iter().flat_map(|change| change.uses(text)) {
            let Range { start, end } = found.span;
            if (taken.range(..end).next_back()).is_none_or(|(_, (last, _))| *last <= start) {
                taken.insert(start, (end, Some(found)));
            }
        }
        taken.into_values().filter_map(|(_, found)| found).collect()
    }

    pub fn rename(&mut self, old: &str, path: &str, place: Place) -> String {
        let uses = self.uses(old);
        if uses.is_empty() {
            return self.relinked(old.to_owned());
        }
        let hash = Fingerprint::of(old);
        if let Some(copy) = self.chapters.get(&hash).filter(|_| place == Place::Record) {
            return copy.clone();
        }
        let (mut changed, mut line, mut at) = (Vec::new(), 1, 0);
        for found in &uses {
            line += old[at..found.span.start].matches('\n').count();
            at = found.span.start;
            if self.decide(old, found, place, || passage(old, found, path, line)) {
                changed.push(found);
            }
        }
        self.changed += changed.len();
        let new = self.relinked(names::replaced(old, changed));
        if place == Place::Chapter {
            self.chapters.insert(hash, new.clone());
        }
        self.note_hashes(old, &new);
        new
    }

    fn decide(
        &mut self,
        text: &str,
        found: &Use,
        place: Place,
        shown: impl Fn() -> Passage,
    ) -> bool {
        let keys = contexts(text, &found.span);
        let in_chapter = keys.first().and_then(|key| self.decided.get(key));
        let doubt = match (place, found.doubt, in_chapter) {
            (Place::Outside, doubt, _) => doubt.or(Some(Doubt::OutsideTheStory)),
            (Place::Chapter, doubt, _) => doubt,
            (_, _, Some(decision)) => return *decision,
            // Plans and records are about people, and seldom about hope or roses.
            (_, Some(Doubt::SentenceStart) | None, _) => None,
            (Place::Record, ..) => return matches!(self.chosen, Chosen::All),
            (Place::Plan, doubt, _) => doubt,
        };
        let is_changed = doubt.is_none_or(|why| {
            self.numbered += 1;
            let number = self.numbered;
            let is_chosen = match &self.chosen {
                Chosen::None => false,
                Chosen::Numbers(numbers) => numbers.contains(&number),
                Chosen::All => true,
            };
            if !is_chosen {
                let passage = shown();
                self.doubtful.push(Doubtful {
                    number,
                    why,
                    passage,
                });
            }
            is_chosen
        });
        if place == Place::Chapter {
            for key in keys {
                *self.decided.entry(key).or_default() |= is_changed;
            }
            if is_changed && self.examples.len() < EXAMPLES {
                self.examples.push(shown());
            }
        }
        is_changed
    }

    /// The text with the new names of the files that it links to.
    fn relinked(&mut self, text: String) -> String {
        let mut new = text.clone();
        for paths in &self.moves {
            let [from, to] = [&paths.0, &paths.1].map(|p| p.rsplit('/').next().unwrap_or(p));
            let is_whole =
                |at: usize| !new[..at].ends_with(|c: char| c.is_alphanumeric() || c == '-');
            let links = new.match_indices(from).filter(|(at, _)| is_whole(*at));
            let links = Vec::from_iter(links.map(|(at, _)| Use {
                span: at..at + from.len(),
                replacement: to.to_owned(),
                doubt: None,
            }));
            new = names::replaced(&new, &links);
        }
        self.note_hashes(&text, &new);
        new
    }

    /// In each way that a record may have hashed the text.
    fn note_hashes(&mut self, old: &str, new: &str) {
        let ways: [fn(&str) -> Fingerprint; 4] = [
            Fingerprint::of,
            Fingerprint::of_prose,
            |source| Fingerprint::of_prose(headings::body(source)),
            |source| Fingerprint::of(text::without_notes(source).trim()),
        ];
        for hash in ways.iter().filter(|_| old != new) {
            let entry = self.hashes.entry(hash(old).to_string());
            entry.or_insert_with(|| hash(new).to_string());
        }
    }
}

/// The use with the words after it on its line, most first, and then with those before it. A
/// quotation is looked up by the first, which is as much as it has.
fn contexts(text: &str, span: &Range<usize>) -> Vec<String> {
    fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
    }
    let (before, after) = names::around(text, span);
    let name = text::one_line(&text[span.clone()]);
    let after = Vec::from_iter(words(after.lines().next().unwrap_or_default()).take(MATCHED_WORDS));
    let before = words(before.rsplit('\n').next().unwrap_or_default()).rev();
    let before = Vec::from_iter(before.take(MATCHED_WORDS));
    let keys = |side: char, words: &[&str]| {
        let counts = (1..=words.len()).rev();
        Vec::from_iter(counts.map(|count| format!("{name}{side}{}", words[..count].join(" "))))
    };
    [keys('>', &after), keys('<', &before)].concat()
}

fn passage(text: &str, found: &Use, path: &str, line: usize) -> Passage {
    let (before, after) = names::around(text, &found.span);
    let before = before.rsplit('\n').next().unwrap_or_default();
    let after = after.lines().next().unwrap_or_default();
    let start = before
        .rmatch_indices(' ')
        .nth(SHOWN_WORDS)
        .map_or(0, |(at, _)| at + 1);
    let end = after
        .match_indices(' ')
        .nth(SHOWN_WORDS)
        .map_or(after.len(), |(at, _)| at);
    Passage {
        path: layout::shown(path),
        line,
        before: before[start..].to_owned(),
        found: text::one_line(&text[found.span.clone()]),
        after: after[..end].to_owned(),
        replacement: text::one_line(&found.replacement),
    }
}
