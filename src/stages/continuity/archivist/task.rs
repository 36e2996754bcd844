//! One task of the archivist: a whole chapter, or as much of a long one as the window holds.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::conflicts;
use super::reply::ArchiveReply;
use crate::book::{Book, Role, layout};
use crate::command::Command;
use crate::error::Result;
use crate::prompt::{Keep, Prompt, material, reply, tokens};
use crate::stages::continuity::contradiction::{self, MOST_FACTS_SHOWN};
use crate::stages::continuity::{self, Archive, Cited, Entry, Mentions, StoryBible};
use crate::stages::continuity::{narration, relevance, summaries::timeline};
use crate::task::{self, Header, Refusal, Step};
use crate::text::{self, Quotes};

const UNFINISHED: &str = "continuity-unfinished.json";
const LATER_TOKENS: usize = 800;
const MOST_FACTS_SHOWN_THOROUGHLY: usize = 300;
/// Rereading all that came before costs the square of a book's length, so it stops here.
const LONGEST_BOOK_REREAD: usize = 40_000;
const TIMELINE_CHAPTERS: usize = 20;
const MOST_NAMES: usize = 60;
const MOST_REPORTED: usize = 40;

/// A record part of the way through its chapter.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Unfinished {
    record: Archive,
    #[serde(rename = "sittings")]
    parts_read: usize,
    /// The bytes already read.
    read: usize,
}

pub struct ArchivePart {
    chapter: u32,
    text: Arc<str>,
    so_far: Unfinished,
    /// Where this part stops.
    end: usize,
    is_revision: bool,
    /// An author's own chapter was written without the records, so it is checked in more detail.
    is_thorough: bool,
}

impl ArchivePart {
    pub fn next(book: &Book, chapter: u32) -> Result<Self> {
        let (text, prose) = (
            material::read(book, &layout::draft(chapter))?,
            book.draft(chapter)?.fingerprint(),
        );
        let before = continuity::archive(book, chapter)?;
        let mut so_far =
            Unfinished::clone(&*book.record(&layout::chapter_record(chapter, UNFINISHED))?);
        if so_far.record.prose != Some(prose) || text.get(so_far.read..).is_none_or(str::is_empty) {
            let quotes = Quotes::new(&text);
            let mut record = before.carried_over(&quotes);
            record.adopt(
                &*continuity::archive(book, chapter.saturating_sub(1))?,
                &quotes,
            );
            // A contradiction can be mended by adding words, so each reading looks afresh.
            record.contradictions.clear();
            let record = Archive {
                prose: Some(prose),
                summary: String::new(),
                when: String::new(),
                people: Vec::new(),
                places: Vec::new(),
                ..record
            };
            so_far = Unfinished {
                record,
                ..Unfinished::default()
            };
        }
        let room = (task::window(book, Role::Archivist)? * 2 / 5).max(200);
        let rest = &text[so_far.read..];
        let parts_left = tokens(rest).div_ceil(room);
        let share = if parts_left > 1 {
            (tokens(rest) / parts_left * 11 / 10).min(room)
        } else {
            room
        };
        let length = Some(material::clip(rest, share).len()).filter(|length| *length > 0);
        let end = so_far.read + length.unwrap_or(rest.len());
        Ok(Self {
            chapter,
            text,
            so_far,
            end,
            is_revision: before.prose.is_some(),
            is_thorough: book.meta(chapter)?.imported,
        })
    }

    fn passage(&self) -> &str {
        &self.text[self.so_far.read..self.end]
    }

    /// Which part this is, if the chapter takes more than one.
    fn part(&self) -> Option<usize> {
        let is_whole = self.passage().len() == self.text.len();
        (!is_whole).then_some(self.so_far.parts_read.saturating_add(1))
    }

    fn most_facts(&self) -> usize {
        let words = text::count_words(self.passage());
        match self.is_thorough {
            true => (words / 120).clamp(8, 40),
            false => (words / 300).clamp(4, 12),
        }
    }

    /// The earlier chapters word for word, if the book is short and they all fit.
    fn earlier_text(&self, book: &Book, bible: &StoryBible, window: usize) -> Result<String> {
        let mut earlier = String::new();
        if self.is_thorough && book.words()? <= LONGEST_BOOK_REREAD {
            for (number, _) in bible.chapters() {
                let text = material::read(book, &layout::draft(number))?;
                earlier += &format!("[Chapter {number}]\n{text}\n\n");
            }
        }
        let fits = tokens(&earlier) + tokens(self.passage()) <= window * 2 / 3;
        Ok(if fits { earlier } else { String::new() })
    }

    fn log_consequences(&self, book: &mut Book, record: &Archive) -> Result<()> {
        let chapter = self.chapter;
        if !record.contradictions.is_empty() {
            for found in continuity::contradictions(book)?
                .iter()
                .filter(|found| found.chapter == chapter)
            {
                book.log(format!("Contradiction: {found}"));
            }
        }
        if self.is_revision
            && let affected @ 1.. = continuity::impact(book, chapter)?.affected()
        {
            book.log(format!("Later passages that lean on what chapter {chapter} no longer says: {affected}. See `{}`.", Command::ChapterImpact(chapter)));
        }
        Ok(())
    }
}

impl Step for ArchivePart {
    fn header(&self) -> Header {
        let summary = format!("Record the facts and promises of chapter {}", self.chapter);
        let header = Header::new("archive", Role::Archivist, summary).chapter(self.chapter);
        match self.part() {
            Some(part) => header.numbered(part),
            None => header,
        }
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let (bible, mentions) = (
            StoryBible::before(book, self.chapter)?,
            Mentions::of(self.passage()),
        );
        let record = &self.so_far.record;
        let kept = entry_lines(&record.facts, &record.promises) + &payment_lines(record);
        let lost = entry_lines(&record.withdrawn_facts, &record.withdrawn_promises);
        let later = match self.is_revision {
            true => continuity::gists(&StoryBible::whole(book)?, self.chapter + 1, LATER_TOKENS),
            false => String::new(),
        };
        let window = task::window(book, Role::Archivist)?;
        let earlier = self.earlier_text(book, &bible, window)?;
        let (most_shown, recent) = match self.is_thorough {
            true => (MOST_FACTS_SHOWN_THOROUGHLY, TIMELINE_CHAPTERS),
            false => (MOST_FACTS_SHOWN, 1),
        };
        let facts = relevance::facts_for(&bible, self.passage(), window, most_shown);
        let (reported, doubtful) = (reported(&bible), narration::lapses(self.passage()));
        let summary_words = (text::count_words(self.passage()) / 20).clamp(40, 150);

        Ok(Prompt::new("archive")
            .important("Earlier chapters", &earlier, Keep::End)
            .optional("Names in use", names(book, &bible)?, Keep::Start)
            .optional("Before this", timeline(&bible, recent), Keep::End)
            .important("Recorded facts", facts, Keep::Start)
            .optional("Already reported", &reported, Keep::End)
            .important(
                "Open promises",
                open_promises(&bible, &mentions),
                Keep::Start,
            )
            .important("Still on record", &kept, Keep::End)
            .important("Lost their quotes", lost, Keep::End)
            .optional("What later chapters do", later, Keep::Start)
            .optional("Its earlier parts", &record.summary, Keep::End)
            .essential("The chapter", self.passage())
            .optional("Narration to check", &doubtful, Keep::Start)
            .var("n", self.chapter)
            .var("thorough", self.is_thorough)
            .var("earlier_text", !earlier.is_empty())
            .var("reported", !reported.is_empty())
            .var("doubtful", !doubtful.is_empty())
            .var("part", self.part())
            .var("revised", self.is_revision)
            .var("kept", !kept.is_empty())
            .var("last", book.state().chapter(self.chapter + 1).is_none())
            .var("summary_words", summary_words)
            .var("most_facts", self.most_facts())
            .var("most_promises", (self.most_facts() / 3).min(4))
            .var("language", &book.config().language)
            .reply_words(summary_words + 40 * self.most_facts() + 200)
            .json::<ArchiveReply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let notes: ArchiveReply = reply::json(reply)?;
        let mut record = self.so_far.record.clone();
        let dropped = notes.add_to(book, self.chapter, 2 * self.most_facts(), &mut record)?
            + conflicts::enter(book, self.chapter, &notes.contradictions, &mut record)?;
        if dropped > 0 {
            book.log(format!(
                "Chapter {}: dropped {dropped} of the archivist's notes for a false quote or id.",
                self.chapter
            ));
        }
        let unfinished = layout::chapter_record(self.chapter, UNFINISHED);
        if self.end < self.text.len() {
            let so_far = Unfinished {
                record,
                parts_read: self.so_far.parts_read.saturating_add(1),
                read: self.end,
            };
            return Ok(book.write_record(&unfinished, &so_far)?);
        }
        book.remove(&unfinished)?;
        if !book.draft(self.chapter + 1)?.has_prose() {
            // Nothing comes after this chapter, so nothing can have relied on what it lost.
            record.withdrawn_facts.clear();
            record.withdrawn_promises.clear();
        }
        continuity::save(book, self.chapter, &record)?;
        Ok(self.log_consequences(book, &record)?)
    }
}

/// The cast, and then the people and places met most lately, so that each keeps one name.
fn names(book: &Book, bible: &StoryBible) -> Result<String> {
    let cast = continuity::characters(book)?;
    let met = bible.chapters().rev();
    let met = met.flat_map(|(_, record)| record.people.iter().chain(&record.places));
    let names = cast.iter().map(|person| &person.name).chain(met);
    let mut seen = BTreeSet::new();
    Ok(names
        .filter(|name| seen.insert(*name))
        .take(MOST_NAMES)
        .join(", "))
}

fn reported(bible: &StoryBible) -> String {
    let found = contradiction::among(bible);
    let latest = found.iter().tail(MOST_REPORTED);
    let lines = latest.map(|it| format!("Earlier “{}”; later “{}”\n", it.fact_quote, it.quote));
    lines.collect()
}

/// Those that concern what is mentioned come first, and so survive a cut.
fn open_promises(bible: &StoryBible, mentions: &Mentions) -> String {
    let mut promises: Vec<Cited> = bible.open_promises().collect();
    promises
        .sort_by_cached_key(|promise| !promise.entry.about.iter().any(|name| mentions.has(name)));
    promises.iter().map(Cited::with_id).collect()
}

fn entry_lines(facts: &[Entry], promises: &[Entry]) -> String {
    let line = |kind: &str, entry: &Entry| format!("[{}] {kind}: {}\n", entry.id, entry.text);
    let facts = facts.iter().map(|entry| line("fact", entry));
    let promises = promises.iter().map(|entry| line("promise", entry));
    facts.chain(promises).collect()
}

fn payment_lines(record: &Archive) -> String {
    let paid = record.paid.iter();
    let lines: BTreeSet<String> = paid
        .map(|link| format!("[{}] paid here\n", link.id))
        .collect();
    String::from_iter(lines)
}
