//! Brings a manuscript's chapters into a book, after any that it has.

use std::collections::BTreeMap;

use serde::Serialize;

use super::list::{ChapterList, Slot};
use super::refresh::{Changed, refresh};
use super::repeats::{self, Repeat};
use crate::book::state::{self, Phase};
use crate::book::{Author, Book, ChapterMeta, DEFAULT_TARGET, Length, layout};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::formats::heading::Heading;
use crate::formats::{self, Destination, Manuscript, Picture, inline};
use crate::text::{self, counted, grouped};

/// More of the words than this outside the chapters earns a warning.
const MOST_OUTSIDE_PERCENT: usize = 5;
const OPENING_WORDS: usize = 7;
const OPENING_CHARACTERS: usize = 48;

/// Settings that replace what the manuscript or the book says.
#[derive(Default)]
pub struct ImportOverrides {
    pub title: Option<String>,
    pub target: Option<usize>,
    pub author: Option<String>,
    pub language: Option<String>,
    pub genre: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Imported {
    pub title: String,
    pub author: Option<String>,
    pub words: usize,
    pub target_word_count: usize,
    pub chapters: Vec<ImportedChapter>,
    /// The book's chapters that have no prose yet.
    pub to_draft: Vec<u32>,
    pub kept: Vec<KeptText>,
    pub word_counts: WordCounts,
    /// What the author should check, as sentences.
    pub warnings: Vec<String>,
}

/// Where the manuscript's words went. The first four add up to the last.
#[derive(Debug, Serialize)]
pub struct WordCounts {
    pub chapters: usize,
    pub front_matter: usize,
    pub back_matter: usize,
    pub set_aside: usize,
    pub total: usize,
}

impl WordCounts {
    fn new(chapters: usize, kept: &[KeptText]) -> Self {
        let words_in = |destination| {
            let there = kept.iter().filter(|text| text.destination == destination);
            there.map(|text| text.words).sum()
        };
        Self {
            chapters,
            front_matter: words_in(Destination::FrontMatter),
            back_matter: words_in(Destination::BackMatter),
            set_aside: words_in(Destination::SetAside),
            total: chapters + kept.iter().map(|text| text.words).sum::<usize>(),
        }
    }

    pub fn summary(&self) -> String {
        let [total, chapters, front, back, aside] = [
            self.total,
            self.chapters,
            self.front_matter,
            self.back_matter,
            self.set_aside,
        ]
        .map(|words| grouped(words as u64));
        format!(
            "Words found: {total}. In chapters: {chapters}; in front matter: {front}; in back matter: \
             {back}; set aside: {aside}."
        )
    }

    fn warning(&self) -> Option<String> {
        let outside = self.total - self.chapters;
        (outside * 100 > self.total * MOST_OUTSIDE_PERCENT).then(|| {
            format!(
                "{} of the manuscript's {} ({}%) are outside the chapters, and will not be counted \
                 or judged. If any of them are story, say where chapters start with --split REGEX.",
                grouped(outside as u64),
                counted(self.total as u64, "word"),
                (outside * 100).div_ceil(self.total),
            )
        })
    }
}

#[derive(Debug, Serialize)]
pub struct ImportedChapter {
    pub number: u32,
    pub title: String,
    pub heading: String,
    pub label: Option<String>,
    pub part: Option<String>,
    pub words: usize,
    pub opening: String,
}

/// Text that is not a chapter, and where it went.
#[derive(Debug, Serialize)]
pub struct KeptText {
    pub name: String,
    pub path: String,
    pub words: usize,
    #[serde(skip)]
    destination: Destination,
}

pub fn import(
    book: &mut Book,
    manuscript: &Manuscript,
    overrides: &ImportOverrides,
) -> Result<Imported> {
    state::check_chapter_count(book.state().chapters.len() + manuscript.chapters.len())?;
    let repeats = repeats::check(book, manuscript)?;
    book.set_author(Author::Person);
    describe(book, manuscript, overrides)?;

    let lengths = manuscript
        .chapters
        .iter()
        .map(|c| text::count_words(&c.body));
    let arriving = Vec::from_iter(manuscript.chapters.iter().zip(lengths));
    let first = list_chapters(book, &arriving, overrides.target)?;
    let mut chapters = Vec::new();
    for ((chapter, words), number) in arriving.into_iter().zip(first..) {
        chapters.push(write_chapter(book, number, chapter, words)?);
    }
    let kept = keep_matter(book, manuscript)?;
    keep_pictures(book, manuscript.pictures.iter())?;
    if book.state().phase.current < Phase::Drafting {
        book.state_mut().enter(Phase::Drafting);
        book.state_mut().set_cursor(1, 0, 0);
    }
    let words = chapters.iter().map(|chapter| chapter.words).sum();
    let target = book.state().target();
    book.log(format!(
        "Imported {} chapters of {words} words; the target is {target}.",
        chapters.len()
    ));
    refresh(book, Changed::Story)?;
    let word_counts = WordCounts::new(words, &kept);
    let repeats = repeats.iter().map(|repeat| repeat_warning(repeat, first));
    Ok(Imported {
        warnings: word_counts
            .warning()
            .into_iter()
            .chain(repeats)
            .chain(crate::stages::gate::genre_note(book)?)
            .collect(),
        word_counts,
        title: book.state().novel.title.clone(),
        author: book.config().author.clone(),
        words,
        target_word_count: target,
        chapters,
        to_draft: crate::book::chapters_where(book, |n| Ok(!book.draft(n)?.has_prose()))?,
        kept,
    })
}

/// Puts the arriving chapters, each with its length, in the manifest, sets the book's target, and
/// plans chapters for any shortfall. Returns the number of the first to arrive.
fn list_chapters(
    book: &mut Book,
    arriving: &[(&formats::Chapter, usize)],
    target: Option<usize>,
) -> Result<u32> {
    let mut order = ChapterList::of(book)?;
    let is_new = order.slots.is_empty();
    // A book that was only named has the default target, which nobody chose.
    let chosen = Some(book.state().target()).filter(|words| !is_new || *words != DEFAULT_TARGET);
    let may_plan = target.is_some() || is_new || order.drop_unplanned_ending(book)?;

    let first = order.slots.len() as u32 + 1;
    let lengths = arriving.iter().map(|(_, words)| *words);
    let usual = super::list::median(lengths.filter(|words| *words > 0));
    for &(chapter, words) in arriving {
        order.slots.push(slot_for(chapter, words, usual));
    }
    let words = expected_words(book, &order.slots)?;
    let target = target.unwrap_or(words.max(chosen.unwrap_or(0)));
    if may_plan && words < *(Length { words, target }).band().start() {
        let room = state::MAX_CHAPTERS - order.slots.len();
        order
            .slots
            .extend(chapters_for(target - words, usual, room));
    }
    book.state_mut().set_target(state::checked_target(target)?);
    order.keeping_headings().apply(book)?;
    Ok(first)
}

/// A heading with nothing under it is a chapter for the pipeline to write, at the usual length.
pub(super) fn slot_for(chapter: &formats::Chapter, words: usize, usual: usize) -> Slot {
    let meta = ChapterMeta {
        imported: words > 0,
        label: chapter.label.clone(),
        part: chapter.part.clone(),
        ..ChapterMeta::default()
    };
    let title = match chapter.title.is_empty() {
        true => &Heading::parse(&chapter.heading).designation,
        false => &chapter.title,
    };
    Slot::new(title, if words > 0 { words } else { usual }, meta)
}

/// The book's length once each chapter that has no prose has met its target.
fn expected_words(book: &Book, slots: &[Slot]) -> Result<usize> {
    let expected = |slot: &Slot| {
        let draft = slot.from.map(|number| book.draft(number)).transpose()?;
        let written = draft.map(|draft| draft.words()).filter(|words| *words > 0);
        Ok(written.unwrap_or(slot.entry.target_words))
    };
    slots.iter().map(expected).sum()
}

fn repeat_warning(repeat: &Repeat, first: u32) -> String {
    let number = first + repeat.index as u32;
    format!(
        "Chapter {number} is much like chapter {}. If it is another version of it, drop one of \
         them, as with `{}`.",
        repeat.chapter,
        Command::ChapterRemove(number)
    )
}

fn describe(book: &mut Book, manuscript: &Manuscript, overrides: &ImportOverrides) -> Result<()> {
    if let Some(title) = &overrides.title {
        book.state_mut().novel.title = super::headings::checked_line(title)?;
    }
    let config = book.config();
    let author = manuscript
        .author
        .as_ref()
        .filter(|_| config.author.is_none());
    let language = manuscript
        .language
        .as_ref()
        .filter(|_| config.language.is_none());
    for (key, value) in [
        ("author", overrides.author.as_ref().or(author)),
        ("language", overrides.language.as_ref().or(language)),
        ("genre", overrides.genre.as_ref()),
    ] {
        value.map_or(Ok(()), |value| book.set_config(key, value))?;
    }
    Ok(())
}

/// Untitled chapters that share `words` between them, each near the author's usual length.
fn chapters_for(words: usize, usual: usize, room: usize) -> impl Iterator<Item = Slot> {
    let count = ((words + usual / 2) / usual.max(1)).max(1).min(room);
    (0..count).map(move |index| {
        let share = words / count + usize::from(index < words % count);
        Slot::new("", share, ChapterMeta::default())
    })
}

fn write_chapter(
    book: &mut Book,
    number: u32,
    chapter: &formats::Chapter,
    words: usize,
) -> Result<ImportedChapter> {
    let title = book
        .state()
        .chapter(number)
        .map(|entry| entry.title.clone())
        .unwrap_or_default();
    let heading = if chapter.heading.is_empty() {
        &title
    } else {
        &chapter.heading
    };
    let draft = format!("# {}\n\n{}", inline::escape(heading), chapter.body);
    check_size(number, &draft)?;
    book.write(&layout::draft(number), draft.trim_end().to_owned() + "\n")?;
    Ok(ImportedChapter {
        number,
        heading: heading.clone(),
        title,
        label: chapter.label.clone(),
        part: chapter.part.clone(),
        words,
        opening: first_words(&chapter.body),
    })
}

pub(super) fn check_size(number: u32, draft: &str) -> Result<()> {
    let limit = layout::limit_of(&layout::draft(number));
    if (draft.len() as u64) < limit.mebibytes << 20 {
        return Ok(());
    }
    let message = format!(
        "chapter {number} is over the limit of {} MiB for {}",
        limit.mebibytes, limit.of
    );
    let hint = "Say where the chapters start with --split REGEX.";
    Err(Error::new(ErrorKind::Limit, message, hint))
}

pub(super) fn first_words(body: &str) -> String {
    let bare = text::without_notes(body);
    let line = bare.trim_start().lines().next().unwrap_or_default();
    let line = inline::plain(&inline::parse(line.trim_end_matches('\\')));
    let words = Vec::from_iter(line.split_whitespace().take(OPENING_WORDS));
    words.join(" ").chars().take(OPENING_CHARACTERS).collect()
}

pub(super) fn keep_pictures<'a>(
    book: &mut Book,
    pictures: impl Iterator<Item = &'a Picture>,
) -> Result<()> {
    for (name, bytes) in BTreeMap::from_iter(pictures.map(|p| (&p.name, &p.bytes))) {
        book.write_bytes(&layout::picture(name), bytes.to_vec())?;
    }
    Ok(())
}

fn keep_matter(book: &mut Book, manuscript: &Manuscript) -> Result<Vec<KeptText>> {
    let mut kept = Vec::new();
    for (destination, path) in [
        (Destination::SetAside, layout::SET_ASIDE),
        (Destination::FrontMatter, layout::FRONT_MATTER),
        (Destination::BackMatter, layout::BACK_MATTER),
    ] {
        let (mut text, before) = (book.text(path)?.unwrap_or_default().to_string(), kept.len());
        for matter in manuscript
            .matter
            .iter()
            .filter(|matter| matter.destination == destination)
        {
            text.push_str(if text.is_empty() { "" } else { "\n" });
            text.push_str(&matter.markdown);
            text.push('\n');
            let words = text::count_words(&matter.markdown);
            kept.push(KeptText {
                name: matter.name.clone(),
                path: layout::shown(path),
                words,
                destination,
            });
        }
        if kept.len() > before {
            book.write(path, text)?;
        }
    }
    Ok(kept)
}
