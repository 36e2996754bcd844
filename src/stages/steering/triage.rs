//! One reading of a note decides what it touches: a standing rule, plans, written chapters.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;

use super::approvals;
use crate::book::author_notes::{
    AuthorNote, AuthorNotes, ChangeStatus, ChapterChange, Milestone, PageChange, Triage,
};
use crate::book::state::Phase;
use crate::book::{Book, Role, chapter_list, layout};
use crate::error::Result;
use crate::markdown;
use crate::prompt::reply::{self, inert_line};
use crate::prompt::{Keep, Problems, Prompt, material};
use crate::stages::context::outline::Outline;
use crate::stages::{context, continuity, planning};
use crate::task::{self, Header, Progress, Refusal, Step};
use crate::text;

/// A book up to this long is shown as it is written; a longer one as summaries.
const READ_WHOLE_WORDS: usize = 12_000;
/// What is shown of the other written chapters, beside the one that a note is on.
const GLIMPSE_TOKENS: usize = 150;
/// In characters. A rule goes whole into every prompt that writes.
const LONGEST_RULE: usize = 300;
const LONGEST_CHANGE: usize = 1_000;

pub(super) fn progress(book: &Book, all: &AuthorNotes) -> Result<Progress> {
    for note in all.live().filter(|note| note.triage != Triage::Done) {
        let is_outlined = is_outlined(book)?;
        if note.triage == Triage::AwaitsOutline && !is_outlined {
            continue;
        }
        if !is_outlined && chapters(book)?.is_empty() && planning::amend::pages(book)?.is_empty() {
            let summary = format!("Pass your {} on to the planning of the book", note.id);
            let (header, id) = (Header::mechanical("keep", summary), note.id.clone());
            return Ok(Progress::mechanical(header.under(&id), move |book| {
                AuthorNotes::amend(book, &id, |note| note.triage = Triage::AwaitsOutline)
            }));
        }
        let note = note.clone();
        return Ok(Progress::step(Sort { note, is_outlined }));
    }
    Ok(Progress::Settled)
}

fn is_outlined(book: &Book) -> Result<bool> {
    Ok(match book.state().phase.current {
        Phase::ChapterPlanning => !planning::work(book)?.needs_model(),
        phase => phase > Phase::ChapterPlanning,
    })
}

/// Those of the manifest, or until there is one, of the outline.
pub(super) fn chapters(book: &Book) -> Result<BTreeSet<u32>> {
    Ok(match book.state().chapters.is_empty() {
        true => (Outline::of(book)?.entries.iter().map(|it| it.number)).collect(),
        false => book.state().numbers().collect(),
    })
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    /// To the author, in one or two sentences: what you take the note to ask.
    reading: String,
    /// One sentence, or null.
    rule: Option<String>,
    pages: Vec<Page>,
    chapters: Vec<Chapter>,
}

#[derive(Deserialize, JsonSchema)]
struct Page {
    /// Exactly as it is listed.
    page: String,
    change: String,
}

#[derive(Deserialize, JsonSchema)]
struct Chapter {
    chapter: u32,
    /// What must be different in it, in a sentence or two.
    change: String,
    reach: Reach,
}

#[derive(PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Reach {
    Passages,
    Whole,
}

struct Sort {
    note: AuthorNote,
    is_outlined: bool,
}

impl Sort {
    /// What the author sent back, which is done again whatever the reply says.
    fn redo(&self) -> Option<Milestone> {
        self.note.redo.filter(|_| self.note.triage == Triage::Due)
    }

    /// Each chapter under a heading that says whether it is written, all within half the room.
    fn overview(&self, book: &Book) -> Result<String> {
        let is_short = self.note.chapter.is_none() && book.words()? <= READ_WHOLE_WORDS;
        let mut told = Vec::new();
        for number in chapters(book)? {
            let prose = material::read(book, &layout::draft(number))?;
            let entry = context::outline_entry(book, number)?.unwrap_or_default();
            let summary = continuity::archive(book, number)?.summary.clone();
            let known = [&*summary, &*entry].into_iter().find(|it| !it.is_empty());
            let (state, text) = match known.unwrap_or(&prose) {
                _ if !book.draft(number)?.has_prose() => ("unwritten", &*entry),
                _ if is_short => ("written", &*prose),
                text if self.note.chapter.is_none() => ("written", text),
                text => ("written", material::clip(text, GLIMPSE_TOKENS)),
            };
            told.push(format!("[Chapter {number}, {state}] {text}"));
        }
        let room = task::room(book, Role::Architect)? / 2;
        Ok(material::join(&material::fit(&told, room)))
    }

    fn checked_pages(&self, book: &Book, asked: &[Page]) -> Result<Vec<PageChange>, Refusal> {
        let known = planning::amend::pages(book)?;
        let unknown = asked.iter().filter(|it| !known.contains(&it.page));
        let problems = unknown.map(|it| format!("{:?} is not in \"Pages of the plans\".", it.page));
        Problems(problems.collect()).check()?;
        let changed = known.into_iter().filter_map(|path| {
            let is_sent_back = self.redo() == Some(Milestone::Premise)
                && [layout::PREMISE, layout::TREATMENT].contains(&&*path);
            let own = asked.iter().find(|it| it.page == path);
            (own.is_some() || is_sent_back).then(|| PageChange {
                change: own.map(|it| bounded(&it.change)).unwrap_or_default(),
                path,
                done: false,
            })
        });
        Ok(changed.collect())
    }

    fn checked_chapters(
        &self,
        book: &Book,
        asked: &[Chapter],
    ) -> Result<Vec<ChapterChange>, Refusal> {
        let (known, mut seen) = (chapters(book)?, BTreeSet::new());
        let mut problems = Problems::default();
        for Chapter {
            chapter, change, ..
        } in asked
        {
            if !known.contains(chapter) {
                problems.push(format!(
                    "There is no chapter {chapter} in \"The chapters\"."
                ));
            } else if !seen.insert(chapter) || change.trim().is_empty() {
                problems.push(format!("List chapter {chapter} once, with all its change."));
            }
        }
        problems.check()?;
        let mut changes = Vec::new();
        for chapter in known {
            let own = asked.iter().find(|it| it.chapter == chapter);
            let is_sent_back = match self.redo() {
                Some(Milestone::Chapter) => self.note.chapter == Some(chapter),
                Some(Milestone::Outline) => asked.is_empty(),
                _ => false,
            };
            let status = match own {
                None if !is_sent_back => continue,
                _ if !book.draft(chapter)?.has_prose() => ChangeStatus::ToPlan,
                Some(it) if it.reach == Reach::Passages && !is_sent_back => ChangeStatus::ToEdit,
                _ => ChangeStatus::ToRewrite,
            };
            changes.push(ChapterChange {
                chapter,
                change: own.map(|it| bounded(&it.change)).unwrap_or_default(),
                status,
                ..ChapterChange::default()
            });
        }
        Ok(changes)
    }
}

pub(super) fn bounded(field: &str) -> String {
    text::shortened(&inert_line(field), LONGEST_CHANGE).into_owned()
}

impl Step for Sort {
    fn header(&self) -> Header {
        let summary = match self.note.triage {
            Triage::AwaitsOutline => format!("Check the outline against your {}", self.note.id),
            _ => format!("Read your {}, and work out what must change", self.note.id),
        };
        Header::new("triage", Role::Architect, summary).under(&self.note.id)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let note = &self.note;
        let treatment = material::read(book, layout::TREATMENT)?;
        let pages = markdown::bullets(planning::amend::pages(book)?);
        let own = (note.chapter).map(|n| material::read(book, &layout::draft(n)));
        let own = own.transpose()?.unwrap_or_default();
        let prompt = Prompt::new("triage").background(context::frozen(book)?);
        Ok(prompt
            .optional("Treatment", treatment, Keep::End)
            .important("The chapters", self.overview(book)?, Keep::Start)
            .important("The chapter that the note is on", own, Keep::Start)
            .essential("Pages of the plans", pages)
            .essential("The words that the note is on", &note.quote)
            .essential("The note", &note.text)
            .var("chapter", note.chapter)
            .var("redo", self.redo())
            .var("again", note.triage == Triage::AwaitsOutline)
            .var("outlined", self.is_outlined)
            .reply_words(600)
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let reply: Reply = reply::json(raw)?;
        let is_given = |rule: &String| !["", "null", "none"].contains(&&*rule.to_lowercase());
        let rule = reply.rule.as_deref().map(inert_line).filter(is_given);
        if (rule.iter()).any(|rule| rule.chars().count() > LONGEST_RULE) {
            return Err(Refusal::because(format!(
                "Put `rule` in at most {LONGEST_RULE} characters."
            )));
        }
        let mut note = self.note.clone();
        note.reading = bounded(&reply.reading);
        note.rule = rule.or(note.rule);
        note.pages.extend(self.checked_pages(book, &reply.pages)?);
        let changes = self.checked_chapters(book, &reply.chapters)?;
        let listed = Vec::from_iter(changes.iter().map(|it| it.chapter));
        note.chapters.retain(|old| !listed.contains(&old.chapter));
        note.chapters.extend(changes);
        // To send a chapter back is to agree that it changes.
        let written = note.chapters_in(&[ChangeStatus::ToEdit, ChangeStatus::ToRewrite]);
        note.approved = self.redo().is_some() && written == Vec::from_iter(note.chapter);
        if note.rule.is_some() {
            excuse_unfinished(book, &mut note)?;
        }
        note.triage = match self.is_outlined {
            true => Triage::Done,
            false => Triage::AwaitsOutline,
        };
        if note.is_under_way() {
            approvals::ask_later(book)?;
        }
        let touched = match listed.is_empty() {
            true => String::new(),
            false => format!(" It touches {}.", chapter_list(&listed)),
        };
        book.log(format!("Read {}: {}{touched}", note.id, note.reading));
        Ok(AuthorNotes::amend(book, &self.note.id, |old| *old = note)?)
    }
}

/// A rule is checked in every chapter that is finished after it, but holds only for later prose.
fn excuse_unfinished(book: &Book, note: &mut AuthorNote) -> Result<()> {
    for chapter in book.state().numbers() {
        let is_listed = note.chapters.iter().any(|it| it.chapter == chapter);
        if !is_listed && !book.is_flagged(chapter) && book.draft(chapter)?.has_prose() {
            note.amend_chapter(chapter, |it| it.status = ChangeStatus::Excused);
        }
    }
    Ok(())
}
