//! Brings a manuscript's chapters into a book, after any that it has.

use std::collections::BTreeMap;

use serde::Serialize;

use super::order::{Order, Slot};
use crate::error::{Error, ErrorKind, Result};
use crate::manuscript::heading::Heading;
use crate::manuscript::{self, Manuscript, Place, inline};
use crate::progress::Length;
use crate::project::{Author, Book, ChapterMeta, DEFAULT_TARGET, layout};
use crate::state::{self, Phase};
use crate::text::{self, Fingerprint};

const OPENING_WORDS: usize = 7;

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

    let mut order = Order::of(book)?;
    // A book that was only named has the default target, which nobody chose.
    let chosen = Some(book.state().target())
        .filter(|words| !order.slots.is_empty() || *words != DEFAULT_TARGET);
    let fills =
        wishes.target.is_some() || order.slots.is_empty() | order.drop_unplanned_ending(book)?;
    let counts: Vec<usize> = manuscript
        .chapters
        .iter()
        .map(|c| text::count_words(&c.body))
        .collect();
    let usual = super::median(counts.iter().copied().filter(|words| *words > 0));
    let first = order.slots.len();
    for (chapter, &words) in manuscript.chapters.iter().zip(&counts) {
        let title = Some(chapter.title.clone()).filter(|title| !title.is_empty());
        let meta = ChapterMeta {
            // A heading with nothing under it is a chapter for the pipeline to write.
            imported: words > 0,
            label: chapter.label.clone(),
            part: chapter.part.clone(),
            ..ChapterMeta::default()
        };
        let title = title.unwrap_or(Heading::parse(&chapter.heading).designation);
        order.slots.push(Slot::new(
            &title,
            if words > 0 { words } else { usual },
            meta,
        ));
    }
    let mut planned = 0;
    for slot in &order.slots {
        let written = slot
            .from
            .map(|number| book.draft(number))
            .transpose()?
            .map_or(0, |draft| draft.words());
        planned += if written > 0 {
            written
        } else {
            slot.entry.target_words
        };
    }
    let target = wishes.target.unwrap_or(planned.max(chosen.unwrap_or(0)));
    let arrived = first..order.slots.len();
    if fills
        && planned
            < *(Length {
                words: planned,
                target,
            })
            .band()
            .start()
    {
        order.slots.extend(chapters_for(
            target - planned,
            usual,
            state::MAX_CHAPTERS - arrived.end,
        ));
    }
    book.state_mut().set_target(state::checked_target(target)?);
    order.keeping_headings().apply(book)?;

    let mut chapters = Vec::new();
    for ((chapter, words), index) in manuscript.chapters.iter().zip(counts).zip(arrived) {
        chapters.push(write_chapter(book, index as u32 + 1, chapter, words)?);
    }
    let kept = keep_matter(book, manuscript)?;
    if book.state().phase.current < Phase::Drafting {
        book.state_mut().enter(Phase::Drafting);
        book.state_mut().set_cursor(1, 0, 0);
    }
    let words = chapters.iter().map(|chapter| chapter.words).sum();
    book.log(format!(
        "Imported {} chapters of {words} words; the target is {target}.",
        chapters.len()
    ));
    super::settle(book, super::Reach::Story)?;
    Ok(Imported {
        title: book.state().novel.title.clone(),
        author: book.config().author.clone(),
        words,
        target_word_count: target,
        chapters,
        to_draft: crate::progress::chapters_where(book, |n| Ok(!book.draft(n)?.has_prose()))?,
        kept,
    })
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
    let repeated = |chapter: &manuscript::Chapter| known.get(&Fingerprint::of_prose(&chapter.body));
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
        book.state_mut().novel.title = super::checked_title(title)?;
    }
    let config = book.config();
    let found =
        |known: &Option<String>, found: &Option<String>| found.clone().filter(|_| known.is_none());
    for (key, value) in [
        (
            "author",
            wishes
                .author
                .clone()
                .or(found(&config.author, &manuscript.author)),
        ),
        (
            "language",
            wishes
                .language
                .clone()
                .or(found(&config.language, &manuscript.language)),
        ),
        ("genre", wishes.genre.clone()),
    ] {
        value.map_or(Ok(()), |value| book.set_config(key, &value))?;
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
    chapter: &manuscript::Chapter,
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
    let bare = text::without_notes(&chapter.body);
    let first = bare.trim_start().lines().next().unwrap_or_default();
    let first = inline::plain(&inline::parse(first.trim_end_matches('\\')));
    let opening: Vec<&str> = first.split_whitespace().take(OPENING_WORDS).collect();
    Ok(Arrival {
        number,
        heading: heading.clone(),
        title,
        label: chapter.label.clone(),
        part: chapter.part.clone(),
        words,
        opening: opening.join(" ").chars().take(48).collect(),
    })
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
