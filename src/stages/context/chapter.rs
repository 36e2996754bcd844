//! What is true, owed and planned as of one chapter.

use std::collections::BTreeMap;

use super::outline::{Entry, Outline};
use super::research::research;
use super::story::{self, EarlierProse};
use super::{ADJUSTMENTS, ANTI_PATTERNS, HABITS};
use crate::book::{Book, Role, layout, manifest};
use crate::error::Result;
use crate::markdown;
use crate::markdown::sections::Sections;
use crate::prompt::{Keep, Prompt, material, tokens};
use crate::stages::continuity::{self, Cited, Mentions, StoryBible, summaries};
use crate::task;
use crate::text::{self, heading};

const MOST_FACTS: usize = 60;
const MOST_PROMISES: usize = 20;
const MOST_HABITS: usize = 30;
const MOST_SKETCHES: usize = 6;
/// Older notes than these have been acted on, or are kept as promises.
const FANGIRL_CHAPTERS: usize = 4;
const CHAPTERS_AHEAD: u32 = 3;
const ENDING_BYTES: usize = 2_000;
/// So much of a plan is never cut. The rest goes in if the window has room.
const PLAN_TOKENS: usize = 1_200;

/// Adds the chapter's context: first what holds for the whole book, then what holds for every
/// task of this chapter, so that successive prompts share as long a prefix as they can.
pub fn for_chapter(book: &Book, chapter: u32, prompt: Prompt) -> Result<Prompt> {
    with_context(book, chapter, prompt, None)
}

/// The same, with the earlier prose itself in place of its summaries, where the effort allows.
pub fn for_writer(book: &Book, chapter: u32, prompt: Prompt) -> Result<Prompt> {
    let reads_prose = book.config().effort.writes_from_whole_text();
    let prose = reads_prose.then(|| story::earlier_prose(book, chapter));
    let prompt = with_context(book, chapter, prompt, prose.transpose()?)?;
    super::corrections::add(book, chapter, prompt)
}

fn with_context(
    book: &Book,
    chapter: u32,
    prompt: Prompt,
    prose: Option<EarlierProse>,
) -> Result<Prompt> {
    let outline = Outline::of(book)?;
    let mentions = concerns(outline.entry(chapter));
    let bible = StoryBible::before(book, chapter)?;
    let facts: String = bible
        .facts_about(&mentions, MOST_FACTS)
        .iter()
        .map(bullet)
        .collect();
    let people = undescribed(book, &mentions, &prompt)?;

    let prompt = prompt
        .optional("The author's research", research(book)?, Keep::Start)
        .optional(
            "Habits this book must avoid",
            material::read(book, ANTI_PATTERNS)?,
            Keep::End,
        );
    let title = "The whole story, secrets and all: reveal only what this chapter's plan does";
    let prompt = prompt.optional(title, treatment_in_brief(book)?, Keep::Start);
    // Prose that would be cut to fit is no substitute for the summaries.
    let room = task::window(book, Role::Writer)? / 3;
    let (whole, previous) = match prose {
        Some(prose) if prose.is_whole_story && tokens(&prose.text) <= room => (Some(prose), None),
        prose => (None, prose),
    };
    let prompt = match &whole {
        Some(story) => prompt.important("The story so far, in full", &story.text, Keep::End),
        None => prompt.optional("The story so far", summaries(&bible), Keep::End),
    };
    // Whoever has the whole text has its facts.
    let facts = if whole.is_some() { "" } else { &facts };
    let prompt = with_plan(book, chapter, &outline, prompt)?
        .optional("People in this chapter", people, Keep::Start)
        .important(
            "Established facts, not to be contradicted",
            facts,
            Keep::Start,
        );
    let prompt = with_promises(book, chapter, &bible, &mentions, prompt)
        .optional(
            "A devoted reader's notes",
            fangirl(book, chapter)?,
            Keep::End,
        )
        .optional(
            "Phrases this book already overuses",
            habits(book)?,
            Keep::Start,
        );
    let prompt = match whole {
        Some(_) => prompt,
        None => with_recent_chapters(book, chapter, prompt, previous)?,
    };
    Ok(prompt.shared_so_far())
}

fn with_recent_chapters(
    book: &Book,
    chapter: u32,
    mut prompt: Prompt,
    prose: Option<EarlierProse>,
) -> Result<Prompt> {
    if book.config().effort.writes_from_whole_text() {
        let title = "How recent chapters open and end: find other ways";
        let edges = story::openings_and_endings(book, chapter)?;
        prompt = prompt.optional(title, edges, Keep::End);
    }
    let (title, text) = match prose {
        Some(prose) => ("What comes just before this chapter", prose.text),
        None => (
            "How the previous chapter ends",
            previous_ending(book, chapter)?,
        ),
    };
    Ok(prompt.important(title, text, Keep::End))
}

/// What a chapter's plan mentions. With no plan, or with everyone in it, that is everything.
fn concerns(entry: Option<&Entry>) -> Mentions {
    let is_everyone = |listed: &str| {
        ["all", "everyone", "everybody"].contains(&listed.to_lowercase().trim_end_matches('.'))
    };
    match entry {
        Some(entry) if !entry.field("characters").is_some_and(is_everyone) => {
            Mentions::of(&entry.text)
        }
        _ => Mentions::everything(),
    }
}

fn with_plan(book: &Book, chapter: u32, outline: &Outline, prompt: Prompt) -> Result<Prompt> {
    let plan = outline.entry(chapter).map_or("", |entry| &entry.text);
    let (ahead_title, ahead) = plans_ahead(book, chapter, outline);
    let essential = material::clip(plan, PLAN_TOKENS);
    Ok(prompt
        .essential("This chapter's plan", essential)
        .important(
            "This chapter's plan, continued",
            &plan[essential.len()..],
            Keep::Start,
        )
        .important(
            "Changes to this chapter's plan",
            adjustments(book, chapter)?,
            Keep::End,
        )
        .important(
            "How the book is planned to end",
            planned_ending(book, chapter)?,
            Keep::End,
        )
        .optional(ahead_title, ahead, Keep::Start))
}

/// In a long book, a clue is planted further from its answer than the plans ahead reach.
fn treatment_in_brief(book: &Book) -> Result<String> {
    let is_long = book.state().chapters.len() > 2 * CHAPTERS_AHEAD as usize;
    if !is_long || !book.config().effort.writes_from_whole_text() {
        return Ok(String::new());
    }
    let treatment = material::read(book, layout::TREATMENT)?;
    Ok(material::condense(&treatment, PLAN_TOKENS))
}

/// A writer who shapes the chapter's scenes must know what they lead to.
fn plans_ahead(book: &Book, chapter: u32, outline: &Outline) -> (&'static str, String) {
    let premise = |number| outline.entry(number)?.field("premise");
    if !book.config().effort.writes_from_whole_text() {
        let next = premise(chapter + 1).unwrap_or_default();
        return ("What to leave for the next chapter", next.to_owned());
    }
    let later = (chapter + 1..=chapter + CHAPTERS_AHEAD)
        .filter_map(|number| Some(format!("Chapter {number}: {}\n", premise(number)?)));
    (
        "What comes later: prepare for it, and give none of it away",
        later.collect(),
    )
}

fn bullet(cited: &Cited) -> String {
    format!("- {} (ch. {})\n", cited.entry.text, cited.chapter)
}

/// In the last sixth of the book every open promise is listed, whoever it concerns.
fn with_promises(
    book: &Book,
    chapter: u32,
    bible: &StoryBible,
    mentions: &Mentions,
    prompt: Prompt,
) -> Prompt {
    let left = book
        .state()
        .numbers()
        .filter(|number| *number > chapter)
        .count();
    let open = bible.open_promises();
    if left >= book.state().chapters.len().div_ceil(6) {
        let near = open.filter(|promise| promise.entry.about.iter().any(|name| mentions.has(name)));
        let near: String = near
            .take(MOST_PROMISES)
            .map(|promise| bullet(&promise))
            .collect();
        return prompt.optional("Open promises, to keep alive or pay", near, Keep::Start);
    }
    let title = match left {
        0 => "Unpaid promises: this is the last chapter, so pay each one on the page".to_owned(),
        _ => format!("Unpaid promises: pay those that fit here, as only {left} more can follow"),
    };
    prompt.important(
        title,
        open.map(|promise| bullet(&promise)).collect::<String>(),
        Keep::Start,
    )
}

/// Sketches of those in the chapter for whom the frozen block had no room.
fn undescribed(book: &Book, mentions: &Mentions, prompt: &Prompt) -> Result<String> {
    let block = prompt.opening_block();
    let shown = |text: &str| memchr::memmem::find(block.as_bytes(), text.as_bytes()).is_some();
    let cast = continuity::characters(book)?;
    let missing = cast.iter().filter(|character| {
        mentions.has(&character.name) && !shown(&character.full) && !shown(&character.sketch)
    });
    let sketches: Vec<&str> = missing
        .take(MOST_SKETCHES)
        .map(|c| c.sketch.as_str())
        .collect();
    Ok(material::join(&sketches))
}

/// A file of notes under headings that each name a chapter.
#[derive(Default)]
struct ByChapter(BTreeMap<u32, String>);

impl ByChapter {
    fn read(book: &Book, path: &str) -> Result<std::sync::Arc<Self>> {
        let parsed = book.parsed(path, |source| Ok(Self::parse(&text::without_notes(source))))?;
        Ok(parsed.unwrap_or_default())
    }

    /// Notes under no chapter's heading are filed under 0.
    fn parse(source: &str) -> Self {
        let (mut notes, mut chapter) = (BTreeMap::<u32, String>::new(), 0);
        for line in source
            .split_inclusive('\n')
            .filter(|line| !line.trim().is_empty())
        {
            let title = heading(line);
            match title.and_then(|(_, title)| manifest::chapter_named_in(title)) {
                Some((number, _)) => chapter = number,
                None if title.is_some_and(|(level, _)| level == 1) => {}
                None => notes.entry(chapter).or_default().push_str(line),
            }
        }
        Self(notes)
    }
}

fn adjustments(book: &Book, chapter: u32) -> Result<String> {
    Ok(ByChapter::read(book, ADJUSTMENTS)?
        .0
        .get(&chapter)
        .cloned()
        .unwrap_or_default())
}

fn fangirl(book: &Book, chapter: u32) -> Result<String> {
    let log = ByChapter::read(book, layout::FANGIRL_RUNNING)?;
    let latest: Vec<_> = log
        .0
        .range(..chapter)
        .rev()
        .take(FANGIRL_CHAPTERS)
        .collect();
    let notes = latest.into_iter().rev().map(|(after, notes)| match after {
        0 => notes.clone(),
        _ => format!("After chapter {after}:\n{notes}"),
    });
    Ok(notes.collect())
}

/// The treatment's ending, for the last chapter only.
fn planned_ending(book: &Book, chapter: u32) -> Result<String> {
    if book.state().chapter(chapter + 1).is_some() {
        return Ok(String::new());
    }
    let treatment = material::read(book, layout::TREATMENT)?;
    let ending = material::sections(&treatment)
        .into_iter()
        .find_map(|section| {
            let (first, body) = section.split_once('\n')?;
            Mentions::of(heading(first)?.1)
                .has("ending")
                .then_some(body)
        });
    let labelled = || Some(Sections::of(&treatment).find("ending")?.body.clone());
    Ok(ending
        .map(str::to_owned)
        .or_else(labelled)
        .unwrap_or_default())
}

fn habits(book: &Book) -> Result<String> {
    let habits = book.record::<Vec<String>>(HABITS)?;
    Ok(markdown::bullets(habits.iter().take(MOST_HABITS)))
}

/// The last paragraphs of the chapter before this one.
pub fn previous_ending(book: &Book, chapter: u32) -> Result<String> {
    let Some(previous) = book.state().numbers().rfind(|number| *number < chapter) else {
        return Ok(String::new());
    };
    let prose = material::read(book, &layout::draft(previous))?;
    let tail = &prose[prose.ceil_char_boundary(prose.len().saturating_sub(ENDING_BYTES))..];
    if tail.len() == prose.len() {
        return Ok(tail.to_owned());
    }
    let whole = ["\n\n", ". "].into_iter().find_map(|stop| {
        tail.split_once(stop)
            .map(|(_, after)| after)
            .filter(|after| after.len() > tail.len() / 2)
    });
    Ok(whole.unwrap_or(tail).to_owned())
}
