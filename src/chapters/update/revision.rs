//! The author's file, cut into chapters, with its comments taken out of the text.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::sides::{Present, letters};
use crate::chapters::headings;
use crate::chapters::repeats::{FEWEST_PHRASES, Phrases};
use crate::formats::heading::Heading;
use crate::formats::paragraphs::Paragraphs;
use crate::formats::returned::Comment;
use crate::formats::typography::QuoteMarks;
use crate::formats::{self, Chapter, Destination, Document, Manuscript, Matter};

/// Holds a comment's place while the file is cut. No reader lets a control character through.
static PLACE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("\n*<!-- \u{1}([0-9]+) -->").expect("a valid pattern"));

const TITLE_PAGE_LINES: usize = 8;

#[derive(Clone)]
pub struct Revision {
    pub manuscript: Manuscript,
    pub(super) comments: Vec<PlacedComment>,
    /// The id of the copy with notes that it was made from.
    pub(super) copy: Option<String>,
    /// All of it, without novel's undecided changes and, if it has any, with them.
    pub(super) own_text: String,
    pub(super) as_suggested: Option<String>,
}

#[derive(Clone)]
pub(super) struct PlacedComment {
    pub comment: Comment,
    /// As a first import keeps it in a draft.
    pub note: String,
    /// An index among the file's chapters.
    pub chapter: Option<usize>,
}

impl Revision {
    /// `title` is the book's, by which a title page is known once it has lost its styles.
    pub fn of(mut document: Document, pattern: Option<&Regex>, title: &str) -> Self {
        let mut top = document
            .blocks
            .iter()
            .filter(|it| it.has_text())
            .take(TITLE_PAGE_LINES);
        if document.title.is_none() && top.any(|block| block.is_prose() && block.plain == title) {
            document.title = Some(title.to_owned());
        }
        let mut comments = Vec::new();
        for block in &mut document.blocks {
            if let Some(comment) = block.comment.take() {
                let place = format!("<!-- \u{1}{} -->", comments.len());
                comments.push(PlacedComment {
                    comment: *comment,
                    note: std::mem::replace(&mut block.markdown, place),
                    chapter: None,
                });
            }
        }
        Self {
            comments,
            copy: document.copy.take(),
            own_text: document.markdown(),
            as_suggested: document.as_suggested.take(),
            manuscript: formats::split(document, pattern),
        }
    }

    /// Undoes what going out and being cut again does to a book that nobody has changed.
    pub(super) fn undo_export(&mut self, book: &[Present], phrases: &Phrases, quotes: QuoteMarks) {
        self.reclaim_chapters(phrases);
        self.place_comments();
        let chapters = &mut self.manuscript.chapters;
        let has_own_end = book.iter().any(|it| it.body.trim_end().ends_with("\nEND"));
        if let Some(last) = chapters.last_mut().filter(|_| !has_own_end) {
            last.body
                .truncate(last.body.trim_end_matches("\n\nEND").len());
        }
        for chapter in chapters {
            book.iter()
                .any(|present| restore_subtitle(chapter, present, quotes));
        }
    }

    /// Takes back what was filed as front or back matter, and is a chapter of the book.
    fn reclaim_chapters(&mut self, phrases: &Phrases) {
        let Manuscript {
            matter, chapters, ..
        } = &mut self.manuscript;
        let is_chapter = |it: &mut Matter| {
            let (alike, own) = phrases.alike(&it.markdown, FEWEST_PHRASES);
            it.destination != Destination::SetAside && alike.iter().any(|(_, n)| n * 2 > own)
        };
        let mut at_front = 0;
        for piece in matter.extract_if(.., is_chapter) {
            let heading = headings::words(&piece.markdown).unwrap_or_default();
            let chapter = Chapter {
                title: Heading::parse(&heading).title,
                label: Some(heading.clone()).filter(|heading| !heading.is_empty()),
                heading,
                part: None,
                body: headings::body(&piece.markdown).trim_start().to_owned(),
            };
            if piece.destination == Destination::FrontMatter {
                chapters.insert(at_front, chapter);
                at_front += 1;
            } else {
                chapters.push(chapter);
            }
        }
    }

    fn place_comments(&mut self) {
        let Manuscript {
            matter, chapters, ..
        } = &mut self.manuscript;
        let without_places = |text: &str| PLACE.replace_all(text, "").trim_start().to_owned();
        let mut places = BTreeMap::new();
        for (index, chapter) in chapters.iter_mut().enumerate() {
            let found = PLACE.captures_iter(&chapter.body);
            places.extend(found.filter_map(|it| Some((it[1].parse::<usize>().ok()?, index))));
            chapter.body = without_places(&chapter.body);
        }
        for (index, comment) in self.comments.iter_mut().enumerate() {
            comment.chapter = places.get(&index).copied();
        }
        for piece in matter {
            piece.markdown = without_places(&piece.markdown);
        }
    }
}

/// Puts back a first line that was read as part of the heading, or left out for repeating it.
fn restore_subtitle(chapter: &mut Chapter, present: &Present, quotes: QuoteMarks) -> bool {
    let Some(first) = present.paragraphs.all.first() else {
        return false;
    };
    if first.plain.len() > chapter.heading.len() {
        return false;
    }
    let (heading, line) = (letters(&chapter.heading), letters(&first.plain));
    let explains = |own: &&String| {
        let own = letters(own);
        heading == own.clone() + &line || (first.is_heading && heading == own)
    };
    let own = present.headings.iter().find(explains);
    let Some(own) = own.filter(|_| !line.is_empty() && heading.ends_with(&line)) else {
        return false;
    };
    if Paragraphs::of(&chapter.body, quotes).keys().first() != Some(&first.key.as_str()) {
        chapter.heading.clone_from(own);
        chapter.body = format!("{}\n\n{}", first.source, chapter.body);
    }
    true
}
