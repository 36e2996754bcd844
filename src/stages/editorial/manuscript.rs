//! The written chapters as an editor is given them: without headings or private notes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::book::state::ChapterId;
use crate::book::{Book, layout};
use crate::error::Result;
use crate::formats::heading;
use crate::prompt::{Prompt, tokens};
use crate::stages::readers::whole_book::{HEADING_TOKENS, Piece};
use crate::text::{self, Fingerprint, Quotes, counted, grouped, one_line, shortened};

const LONGEST_TITLE: usize = 80;

#[derive(Clone)]
pub struct Manuscript {
    pub chapters: Vec<Chapter>,
}

#[derive(Clone)]
pub struct Chapter {
    pub number: u32,
    pub id: ChapterId,
    pub body: Arc<Body>,
    /// Its number, title, length and place in the book.
    pub caption: String,
}

/// A draft after its heading, so that a new number or title leaves it as it was.
pub struct Body {
    pub text: Arc<str>,
    pub quotes: Quotes,
    pub words: usize,
    /// What its heading calls it, such as "Prologue", and the number in that.
    designation: Option<(String, Option<u32>)>,
    tokens: usize,
    fingerprint: Fingerprint,
}

/// A chapter as it stood when something was written about the book.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Version {
    pub id: ChapterId,
    pub number: u32,
    pub body: Fingerprint,
}

impl Body {
    fn of(source: &str) -> Self {
        let opening = heading::opening(source);
        let start = opening.as_ref().map_or(0, |(span, _)| span.end);
        let named = opening.filter(|(_, heading)| !heading.designation.is_empty());
        let prose = text::without_notes(&source[start..]);
        let prose = prose.trim();
        Self {
            text: prose.into(),
            quotes: Quotes::new(prose),
            words: text::count_words(prose),
            designation: named.map(|(_, it)| (it.designation.clone(), it.chapter_number())),
            tokens: tokens(prose),
            fingerprint: Fingerprint::of_prose(&source[start..]),
        }
    }
}

pub fn body(book: &Book, chapter: u32) -> Result<Arc<Body>> {
    let body = book.parsed(&layout::draft(chapter), |source| Ok(Body::of(source)))?;
    Ok(body.unwrap_or_else(|| Arc::new(Body::of(""))))
}

impl Manuscript {
    pub fn of(book: &Book) -> Result<Self> {
        let entries = &book.state().chapters;
        let bodies = entries.iter().map(|entry| body(book, entry.number));
        let bodies = bodies.collect::<Result<Vec<_>>>()?;
        let total: usize = bodies.iter().map(|body| body.words).sum();
        let (mut chapters, mut before) = (Vec::new(), 0);
        for (entry, body) in entries.iter().zip(bodies).filter(|(_, it)| it.words > 0) {
            let name = format!("Chapter {}", entry.number);
            let title = match one_line(&entry.title) {
                title if title.is_empty() || title == name => String::new(),
                title => format!(": {}", shortened(&title, LONGEST_TITLE)),
            };
            let (words, percent) = (grouped(body.words as u64), 100 * before / total);
            before += body.words;
            chapters.push(Chapter {
                number: entry.number,
                id: entry.id.clone(),
                caption: format!("{name}{title} ({words} words, from {percent}%)"),
                body,
            });
        }
        Ok(Self { chapters })
    }

    pub fn chapter(&self, number: u32) -> Option<&Chapter> {
        self.chapters.iter().find(|it| it.number == number)
    }

    pub fn words(&self) -> usize {
        self.chapters.iter().map(|it| it.body.words).sum()
    }

    pub fn tokens(&self) -> usize {
        self.chapters.iter().map(Chapter::tokens).sum()
    }

    pub fn versions(&self) -> Vec<Version> {
        self.chapters.iter().map(Chapter::version).collect()
    }

    pub fn pieces(&self) -> Vec<Piece> {
        self.chapters.iter().map(Chapter::piece).collect()
    }

    pub fn show(&self, prompt: Prompt) -> Prompt {
        self.chapters.iter().fold(prompt, |prompt, chapter| {
            prompt.essential(&chapter.caption, &chapter.body.text)
        })
    }

    /// The first chapter whose heading does not give its place in the book, and what it gives.
    pub fn misnumbered(&self) -> Option<(u32, &str)> {
        self.chapters.iter().find_map(|chapter| {
            let (designation, number) = chapter.body.designation.as_ref()?;
            (*number != Some(chapter.number)).then_some((chapter.number, designation.as_str()))
        })
    }

    /// What a covering note would say of it.
    pub fn described(&self, book: &Book) -> String {
        let title = shortened(&book.state().novel.title, LONGEST_TITLE);
        let mut about = format!(
            "Title: {title}\nLength: {} in {}\n",
            counted(self.words() as u64, "word"),
            counted(self.chapters.len() as u64, "chapter")
        );
        if let Some(genre) = &book.config().genre {
            about += &format!("Genre: {}\n", shortened(genre, LONGEST_TITLE));
        }
        match book.state().chapters.len() - self.chapters.len() {
            0 => about,
            unwritten => format!("{about}Chapters planned and not yet written: {unwritten}\n"),
        }
    }
}

impl Chapter {
    /// Its size in a prompt, caption included.
    pub fn tokens(&self) -> usize {
        self.body.tokens + tokens(&self.caption) + HEADING_TOKENS
    }

    pub fn piece(&self) -> Piece {
        Piece::whole(self.number, self.body.text.clone())
    }

    pub fn version(&self) -> Version {
        Version {
            id: self.id.clone(),
            number: self.number,
            body: self.body.fingerprint,
        }
    }
}
