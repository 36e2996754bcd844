//! Brings a manuscript's chapters into a book, after any that it has.

use std::collections::BTreeMap;

use serde::Serialize;

use super::list::{ChapterList, Slot};
use super::refresh::{Changed, refresh};
use crate::book::state::{self, Phase};
use crate::book::{Author, Book, ChapterMeta, DEFAULT_TARGET, Length, layout};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::heading::Heading;
use crate::formats::{self, Manuscript, Place, inline};
use crate::text::{self, Fingerprint};

const OPENING_WORDS: usize = 7;
const OPENING_CHARACTERS: usize = 48;

/// What the person asked for, over whatever the manuscript or the book says.
#[derive(Default)]
pub struct Wishes {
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
    pub chapters: Vec<Arrival>,
    /// The book's chapters that have no prose yet.
    pub to_draft: Vec<u32>,
    pub kept: Vec<Kept>,
}

#[derive(Debug, Serialize)]
pub struct Arrival {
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
pub struct Kept {
    pub name: String,
    pub path: String,
    pub words: usize,
}

pub fn import(book: &mut Book, manuscript: &Manuscript, wishes: &Wishes) -> Result<Imported> {
    state::check_chapter_count(book.state().chapters.len() + manuscript.chapters.len())?;
    refuse_repeats(book, manuscript)?;
    book.set_author(Author::Person);
    describe(book, manuscript, wishes)?;

    let lengths = manuscript
        .chapters
        .iter()
        .map(|c| text::count_words(&c.body));
    let arriving = Vec::from_iter(manuscript.chapters.iter().zip(lengths));
    let first = list_chapters(book, &arriving, wishes.target)?;
    let mut chapters = Vec::new();
    for ((chapter, words), number) in arriving.into_iter().zip(first..) {
        chapters.push(write_chapter(book, number, chapter, words)?);
    }
    let kept = keep_matter(book, manuscript)?;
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
    Ok(Imported {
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
fn slot_for(chapter: &formats::Chapter, words: usize, usual: usize) -> Slot {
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

/// Running the same import twice must not double the book.
fn refuse_repeats(book: &Book, manuscript: &Manuscript) -> Result<()> {
    let mut known = BTreeMap::new();
    for number in book.state().numbers() {
        let draft = book.draft(number)?;
        if draft.has_prose() {
            known.insert(
                Fingerprint::of_prose(super::headings::body(&draft.source)),
                number,
            );
        }
    }
    let repeated = |chapter: &formats::Chapter| known.get(&Fingerprint::of_prose(&chapter.body));
    match manuscript
        .chapters
        .iter()
        .filter(|_| !known.is_empty())
        .find_map(repeated)
    {
        None => Ok(()),
        Some(number) => Err(Error::refused(
            format!("the book already has some of this text, as chapter {number}"),
            "Import only the new chapters, or import the whole manuscript in an empty folder.",
        )),
    }
}

fn describe(book: &mut Book, manuscript: &Manuscript, wishes: &Wishes) -> Result<()> {
    if let Some(title) = &wishes.title {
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
        ("author", wishes.author.as_ref().or(author)),
        ("language", wishes.language.as_ref().or(language)),
        ("genre", wishes.genre.as_ref()),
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
) -> Result<Arrival> {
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
    let limit = layout::limit_of(&layout::draft(number));
    if draft.len() as u64 >= limit.mebibytes << 20 {
        let message = format!(
            "chapter {number} is over the limit of {} MiB for {}",
            limit.mebibytes, limit.of
        );
        return Err(Error::new(
            ErrorKind::Limit,
            message,
            "Say where the chapters start with --split REGEX.",
        ));
    }
    book.write(&layout::draft(number), draft.trim_end().to_owned() + "\n")?;
    Ok(Arrival {
        number,
        heading: heading.clone(),
        title,
        label: chapter.label.clone(),
        part: chapter.part.clone(),
        words,
        opening: first_words(&chapter.body),
    })
}

fn first_words(body: &str) -> String {
    let bare = text::without_notes(body);
    let line = bare.trim_start().lines().next().unwrap_or_default();
    let line = inline::plain(&inline::parse(line.trim_end_matches('\\')));
    let words = Vec::from_iter(line.split_whitespace().take(OPENING_WORDS));
    words.join(" ").chars().take(OPENING_CHARACTERS).collect()
}

fn keep_matter(book: &mut Book, manuscript: &Manuscript) -> Result<Vec<Kept>> {
    let mut kept = Vec::new();
    for (place, path) in [
        (Place::Aside, layout::SET_ASIDE),
        (Place::Front, layout::FRONT_MATTER),
        (Place::Back, layout::BACK_MATTER),
    ] {
        let (mut text, before) = (book.text(path)?.unwrap_or_default().to_string(), kept.len());
        for matter in manuscript
            .matter
            .iter()
            .filter(|matter| matter.place == place)
        {
            text.push_str(if text.is_empty() { "" } else { "\n" });
            text.push_str(&matter.markdown);
            text.push('\n');
            let words = text::count_words(&matter.markdown);
            kept.push(Kept {
                name: matter.name.clone(),
                path: layout::shown(path),
                words,
            });
        }
        if kept.len() > before {
            book.write(path, text)?;
        }
    }
    Ok(kept)
}
