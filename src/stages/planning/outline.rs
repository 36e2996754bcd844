//! The chapter outline, written a batch at a time, and the manifest that is drawn from it.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{self, Assignment, Plan};
use super::record::Planning;
use super::scale::{Scale, apportion};
use super::schedule::{Schedule, target_of};
use super::sequences::{self, Sequences};
use super::{form, outline_review};
use crate::book::state::Chapter;
use crate::book::{Book, Role, chapter_list, layout, manifest};
use crate::error::Result;
use crate::markdown;
use crate::markdown::sections::Sections;
use crate::prompt::{Keep, Prompt};
use crate::stages::context;
use crate::stages::context::outline::{Entry, Outline};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::{self, Fingerprint};

/// As many entries as fit in the reply that an 8,000-token window leaves room for.
pub const BATCH: usize = 8;
/// How many earlier chapters a batch is reminded of.
const LOOK_BACK: usize = 40;

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    chapters: Vec<Planned>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Planned {
    pub number: u32,
    title: String,
    pov: String,
    /// Place, time of day, weather.
    setting: String,
    /// What happens, and why the book needs it.
    premise: String,
    characters: Vec<String>,
    conflict: String,
    /// The moment that a reader will retell.
    #[serde(default, deserialize_with = "form::optional")]
    highlight: Option<String>,
    outcome: String,
    /// What it ends on.
    #[serde(default, deserialize_with = "form::optional")]
    hook: Option<String>,
    /// Against its neighbours.
    #[serde(default)]
    length: Length,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Length {
    Short = 4,
    #[default]
    Usual = 5,
    Long = 6,
}

impl Planned {
    /// The title without the "Chapter 3:" that models like to put before it.
    pub fn bare_title(&self) -> &str {
        let numbered = self.title.strip_prefix(&format!("Chapter {}", self.number));
        let bare =
            numbered.and_then(|rest| rest.trim_start().strip_prefix([':', '.', '—', '–', '-']));
        bare.map(str::trim)
            .filter(|title| !title.is_empty())
            .unwrap_or(&self.title)
    }
}

pub struct Batch {
    pub assignment: Assignment,
    pub schedule: Schedule,
    /// In order, and never empty.
    pub numbers: Vec<u32>,
    /// Whether it replaces entries that a model wrote, titles and all.
    is_revision: bool,
}

pub fn entry_words(book: &Book) -> usize {
    match book.config().effort.has_long_chapters() {
        // The entry may be the chapter's only plan.
        true => Scale::of(book).pick(170, 150, 120),
        false => Scale::of(book).pick(110, 110, 120),
    }
}

pub fn outcome_line(entry: &Entry) -> String {
    let outcome = entry.field("outcome").unwrap_or_default();
    format!("{}. {}: {outcome}\n", entry.number, entry.title)
}

pub fn progress(book: &Book, assignment: Assignment) -> Result<Progress> {
    let (recorded, sound) = (
        !book.state().chapters.is_empty(),
        !assignment.owes(layout::OUTLINE),
    );
    if recorded && sound && !assignment.is_derived() {
        return Ok(Progress::Settled);
    }
    let (schedule, outline) = (Schedule::of(book)?, Outline::of(book)?);
    let has_outcome = |entry: &Entry| {
        entry
            .field("outcome")
            .is_some_and(|outcome| !outcome.is_empty())
            || Sections::of(&entry.text).find("outcome").is_some()
    };
    let serves = |entry: &Entry| (recorded && sound) || has_outcome(entry);
    let wanted = (1..=schedule.chapters()).filter(|&n| !outline.entry(n).is_some_and(serves));
    let numbers: Vec<u32> = wanted.take(BATCH).collect();

    Ok(if numbers.is_empty() && recorded {
        Progress::Settled
    } else if numbers.is_empty() {
        let header = Header::mechanical("set-chapters", "Record the chapters of the outline");
        outline_review::progress(book, &assignment)?
            .then(|| Ok(Progress::mechanical(header, make_manifest)))?
    } else if outline.entries.is_empty()
        && !assignment.is_derived()
        && sequences::are_due(book, schedule.chapters())?
    {
        Progress::step(Sequences {
            assignment,
            schedule,
        })
    } else {
        Progress::step(Batch {
            assignment,
            schedule,
            numbers,
            is_revision: false,
        })
    })
}

/// The outline's targets are scaled to sum to the book's.
fn make_manifest(book: &mut Book) -> Result<()> {
    let (schedule, outline) = (Schedule::of(book)?, Outline::of(book)?);
    let entries: Vec<&Entry> = (1..=schedule.chapters())
        .filter_map(|n| outline.entry(n))
        .collect();
    let weights = entries
        .iter()
        .map(|entry| target_of(entry).unwrap_or(schedule.words(entry.number)));
    let targets = apportion(book.state().target(), &Vec::from_iter(weights));
    let mut slugs = BTreeSet::new();
    let chapters = entries.iter().zip(targets).map(|(entry, target_words)| {
        let number = entry.number;
        let title = if entry.title.is_empty() {
            format!("Chapter {number}")
        } else {
            entry.title.clone()
        };
        let stated = entry.field("slug").filter(|slug| !slug.is_empty());
        let mut slug = stated.map_or_else(|| text::slug(&title), str::to_owned);
        while !slugs.insert(slug.clone()) {
            slug = format!("{slug}-{number}");
        }
        Chapter::new(number, slug, title, target_words)
    });
    manifest::set_chapters(book, chapters.collect())
}

impl Batch {
    pub fn again(assignment: Assignment, schedule: Schedule, numbers: Vec<u32>) -> Self {
        Self {
            assignment,
            schedule,
            numbers,
            is_revision: true,
        }
    }

    pub fn ends(&self) -> (u32, u32) {
        (self.numbers[0], self.numbers[self.numbers.len() - 1])
    }

    /// The title that the manifest or the author has already given a chapter.
    fn title<'a>(book: &'a Book, outline: &'a Outline, number: u32) -> Option<&'a str> {
        let recorded = book
            .state()
            .chapter(number)
            .map(|chapter| chapter.title.as_str());
        recorded
            .or(outline.entry(number).map(|entry| entry.title.as_str()))
            .filter(|title| !title.is_empty())
    }

    /// A chapter's line in the list of those to plan.
    pub fn slot(&self, number: u32, title: Option<&str>, written: bool) -> String {
        format!(
            "Chapter {number}{}: about {} words; {}{}",
            title.map(|title| format!(" “{title}”")).unwrap_or_default(),
            self.schedule.words(number),
            self.schedule.beat_names(number, number),
            if written { "; already written" } else { "" },
        )
    }

    /// The outcomes of the chapters before this batch, and of those after its start.
    fn neighbours(&self, outline: &Outline) -> (String, String) {
        let (earlier, later): (Vec<&Entry>, Vec<&Entry>) = (outline.entries.iter())
            .filter(|entry| !self.numbers.contains(&entry.number))
            .partition(|entry| entry.number < self.ends().0);
        let line = |entry: &&Entry| outcome_line(entry);
        let earlier = &earlier[earlier.len().saturating_sub(LOOK_BACK)..];
        (
            earlier.iter().map(line).collect(),
            later.iter().take(BATCH).map(line).collect(),
        )
    }

    /// Refuses any chapters but those asked for, and a chapter in which nothing changes.
    fn check(&self, planned: &[Planned]) -> Result<(), Refusal> {
        let given: Vec<u32> = planned.iter().map(|chapter| chapter.number).collect();
        if given != self.numbers {
            let wanted = chapter_list(&self.numbers);
            return Err(Refusal::because(format!(
                "Give one entry for each of {wanted}, and no others. The reply has {given:?}."
            )));
        }
        let mut outcomes = BTreeSet::new();
        for chapter in planned {
            if text::count_words(&chapter.outcome) < 2 || !outcomes.insert(&chapter.outcome) {
                return Err(Refusal::because(format!(
                    "Chapter {} needs an outcome of its own: say what has changed by its end.",
                    chapter.number
                )));
            }
        }
        Ok(())
    }

    /// A chapter's entry in the outline. A title or slug that it already has stands.
    fn entry(&self, book: &Book, outline: &Outline, chapter: &Planned, words: usize) -> String {
        let number = chapter.number;
        let title = Self::title(book, outline, number).unwrap_or(chapter.bare_title());
        let slug = (book.state().chapter(number))
            .map(|recorded| recorded.slug.as_str())
            .or_else(|| outline.entry(number)?.field("slug"))
            .map_or_else(|| text::slug(title), str::to_owned);
        let stated = |field: &Option<String>| field.clone().unwrap_or_default();
        let fields = [
            ("Slug", &format!("`{slug}`")),
            ("POV", &chapter.pov),
            ("Setting", &chapter.setting),
            ("Premise", &chapter.premise),
            ("Characters", &chapter.characters.join(", ")),
            ("Conflict", &chapter.conflict),
            ("Highlight", &stated(&chapter.highlight)),
            ("Outcome", &chapter.outcome),
            ("Ends on", &stated(&chapter.hook)),
            ("STC beats", &self.schedule.beat_names(number, number)),
            ("Target", &format!("{words} words")),
        ];
        let fields = markdown::labelled(fields.into_iter().filter(|(_, text)| !text.is_empty()));
        format!("## Chapter {number}: {title}\n\n{fields}")
    }

    /// Each chapter's target. One that is already set stands, and the rest divide their share of
    /// the book by the lengths that they were planned at.
    fn targets(&self, book: &Book, outline: &Outline, planned: &[Planned]) -> Vec<usize> {
        let set = |number| {
            let recorded = book
                .state()
                .chapter(number)
                .map(|chapter| chapter.target_words);
            recorded.or_else(|| target_of(outline.entry(number)?))
        };
        let open = || {
            planned
                .iter()
                .filter(|chapter| set(chapter.number).is_none())
        };
        let share = open()
            .map(|chapter| self.schedule.words(chapter.number))
            .sum();
        let weights: Vec<usize> = open().map(|chapter| chapter.length as usize).collect();
        let mut shares = apportion(share, &weights).into_iter();
        planned
            .iter()
            .filter_map(|chapter| set(chapter.number).or_else(|| shares.next()))
            .collect()
    }

    /// Checks the entries, and puts them in the outline.
    pub fn write(&self, book: &mut Book, mut planned: Vec<Planned>) -> Result<(), Refusal> {
        planned.sort_by_key(|chapter| chapter.number);
        self.check(&planned)?;

        let (before, none) = (Outline::of(book)?, Outline::default());
        let authors = if self.is_revision { &none } else { &*before };
        let targets = self.targets(book, &before, &planned);
        let entries: Vec<(u32, String)> = (planned.iter().zip(targets))
            .map(|(chapter, words)| (chapter.number, self.entry(book, authors, chapter, words)))
            .collect();
        context::replace_outline_entries(book, &entries)?;

        let outline = Outline::of(book)?;
        let outcome = |&number: &u32| outline.entry(number)?.field("outcome");
        if self.numbers.iter().any(|number| outcome(number).is_none()) {
            return Err(Refusal::because(
                "The entries could not be read back. Use plain text, with no markup.",
            ));
        }
        let is_reviewed = book.config().effort.outline_reviews() > 0;
        let ours = (self.numbers.iter())
            .filter(|&&number| is_reviewed && authors.entry(number).is_none())
            .filter_map(|&number| Some((number, Fingerprint::of(&outline.entry(number)?.text))));
        Ok(Planning::amend(book, |planning| {
            planning.chapters = Some(self.schedule.chapters());
            planning.entries.extend(ours);
        })?)
    }
}

impl Step for Batch {
    fn header(&self) -> Header {
        let summary = format!("Outline {}", chapter_list(&self.numbers));
        Header::new("outline", Role::Architect, summary).numbered(self.ends().0)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let ((first, last), outline) = (self.ends(), Outline::of(book)?);
        let (mut slots, mut inventing) = (Vec::new(), false);
        for &number in &self.numbers {
            let written = book.draft(number)?.has_prose();
            inventing |= !written;
            slots.push(self.slot(number, Self::title(book, &outline, number), written));
        }
        let begun = self.numbers.iter().filter_map(|&n| outline.entry(n));
        let begun: String = begun.map(|entry| format!("{}\n\n", entry.text)).collect();
        let faults = Vec::from_iter((!begun.is_empty()).then_some("Each entry needs an outcome."));
        let (earlier, later) = self.neighbours(&outline);
        let beats = self.schedule.beat_notes(first, last);
        let sequence = sequences::around(book, first, last)?;
        let as_written = assignment::chapters_as_written(book, &self.numbers)?;
        let words = entry_words(book);
        let plans: &[Plan] = match inventing {
            true => &[
                Plan::Treatment,
                Plan::CastList,
                Plan::Conflicts,
                Plan::Places,
            ],
            false => &[Plan::CastList],
        };

        Ok((self.assignment.prompt(book, "outline", plans)?)
            .important("The beats that fall here", beats, Keep::Start)
            .important("Earlier chapters", earlier, Keep::End)
            .optional("Later chapters", later, Keep::Start)
            .essential("The course of the story here", sequence)
            .important("These chapters as written", as_written, Keep::Start)
            .essential("The author's entries for these chapters", &begun)
            .essential("Chapters to plan", markdown::bullets(slots))
            .var("faults", faults)
            .var("chapters", self.schedule.chapters())
            .var("inventing", inventing)
            .var("written", book.words()? > 0)
            .var("closing", last == self.schedule.chapters())
            .var("entry_words", words)
            .reply_words(words * self.numbers.len())
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let Reply { chapters } = form::read(reply)?;
        self.write(book, chapters)
    }
}
