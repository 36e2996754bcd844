//! The draft that the same model would give with no engine: a good brief, a short outline, then
//! each chapter with the text so far. It is what a book is measured against.

use serde::Serialize;

use crate::book::{Book, Project, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, material, reply};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::count_words;

const PATH: &str = "plain-draft";
const OUTLINE: &str = "plan/plain-outline.md";

#[derive(Serialize)]
pub struct PlainDraft {
    pub path: String,
    pub words: usize,
}

impl Project {
    pub(crate) fn plain_draft(&self) -> Result<PlainDraft> {
        let words = count_words(&self.read(chapters)?.join("\n"));
        Ok(PlainDraft {
            path: layout::shown(PATH),
            words,
        })
    }
}

/// The chapters of a short story are shorter than those of a novel.
fn chapter_count(book: &Book) -> usize {
    let target = book.state().target();
    let usual = if target <= 12_000 { 1_750 } else { 3_000 };
    ((target + usual / 2) / usual).max(1)
}

fn chapter_path(number: usize) -> String {
    format!("{PATH}/chapter-{number:02}.md")
}

/// The chapters that are written, in order.
pub fn chapters(book: &Book) -> Result<Vec<String>> {
    let paths = (1..).map(chapter_path).take_while(|path| book.exists(path));
    paths
        .map(|path| Ok(material::read(book, &path)?.to_string()))
        .collect()
}

pub fn progress(book: &Book) -> Result<Progress> {
    let (written, count) = (chapters(book)?, chapter_count(book));
    let words: usize = written.iter().map(|chapter| count_words(chapter)).sum();
    let (target, left) = (book.state().target(), count.saturating_sub(written.len()));
    Ok(match left {
        0 => Progress::Settled,
        _ if !book.exists(OUTLINE) => Progress::step(Outline),
        _ => Progress::step(Chapter {
            words: (target.saturating_sub(words) / left).max(target / count / 2),
            written,
        }),
    })
}

fn briefed(book: &Book, template: &'static str) -> Result<Prompt> {
    Ok(Prompt::new(template)
        .essential("The premise", material::read(book, layout::SEED)?)
        .var("genre", &book.config().genre)
        .var("target", book.state().target())
        .var("chapters", chapter_count(book)))
}

struct Outline;

impl Step for Outline {
    fn header(&self) -> Header {
        Header::new("plain-outline", Role::Writer, "Outline a plain draft")
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        Ok(briefed(book, "plain-outline")?.reply_words(200 + 150 * chapter_count(book)))
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let outline = reply::after_reasoning(raw).unwrap_or_default().trim();
        if outline.is_empty() {
            return Err(Refusal::because("The reply has no outline."));
        }
        Ok(book.write(OUTLINE, format!("{outline}\n"))?)
    }
}

struct Chapter {
    written: Vec<String>,
    words: usize,
}

impl Step for Chapter {
    fn header(&self) -> Header {
        let number = self.written.len() + 1;
        let summary = format!("Write chapter {number} of a plain draft");
        let header = Header::new("plain-chapter", Role::Writer, summary);
        header.numbered(number).target_words(self.words)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        Ok(briefed(book, "plain-chapter")?
            .essential("The outline", material::read(book, OUTLINE)?)
            .optional(
                "The story so far",
                self.written.join("\n\n* * *\n\n"),
                Keep::End,
            )
            .var("chapter", self.written.len() + 1)
            .var("words", self.words)
            .reply_words(self.words))
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let prose = reply::prose(raw)?;
        Ok(book.write(&chapter_path(self.written.len() + 1), prose + "\n")?)
    }
}
