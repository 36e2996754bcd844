//! The submission pack: a logline, a blurb, a synopsis and a query letter.
//!
//! A model writes only about the story. Code supplies the title and the length, and leaves a
//! marked blank for whatever only the author can know.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::ROLE;
use super::digest::{Digest, Notes, Purpose, Source};
use super::manuscript::{Manuscript, Version};
use super::reading::Reading;
use crate::book::Book;
use crate::error::Result;
use crate::markdown::{Markdown, escaped};
use crate::prompt::reply::{self, inert_line};
use crate::prompt::{Keep, Problems, Prompt, tokens};
use crate::stages::readers::whole_book::Piece;
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::{count_words, grouped};

const RECORD: &str = ".novel/editorial/pitch.json";
const INSTRUCTION_TOKENS: usize = 1_100;
const REPLY_WORDS: usize = 1_100;
const LONGEST_CATEGORY: usize = 6;

/// Praise, comparisons and credentials, and the italics that would mark another book's title.
static CLAIM: LazyLock<Regex> = LazyLock::new(|| {
    let claims = r"(?i-u)\b((fans|readers) of|readers who|appeal to readers|in the (tradition|vein) of|best-?selling|(award|prize)-winning|acclaimed|debut novel)\b|\*(?u:[^*\n]+)\*";
    Regex::new(claims).expect("the pattern is tested")
});

#[derive(
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Logline,
    Blurb,
    Synopsis,
    QueryLetter,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pack {
    versions: Vec<Version>,
    note: Option<String>,
    pub documents: BTreeMap<Kind, Document>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    pub path: String,
    pub text: String,
}

impl Kind {
    /// Where it is written, unless the author has made that file their own.
    pub fn usual_path(self) -> String {
        format!("pitch/{self}.md")
    }

    /// The words that a model may write of it. A very short story has less to tell.
    fn words(self, book_words: usize) -> RangeInclusive<usize> {
        let (least, most) = match self {
            Self::Logline => (12, 50),
            Self::Blurb => (100, 200),
            Self::Synopsis => (350, 650),
            Self::QueryLetter => (130, 280),
        };
        least.min(book_words / 10).max(1)..=most
    }
}

impl Pack {
    pub fn of(book: &Book) -> Result<Self> {
        Ok(Self::clone(&*book.record(RECORD)?))
    }

    /// The first of its files that is free, or that stands as it was last written.
    fn path_for(&self, book: &Book, kind: Kind) -> Result<String> {
        let last = self.documents.get(&kind).map(|it| it.text.as_str());
        let (mut path, mut draft) = (kind.usual_path(), 1);
        while book.has_text(&path)? && book.text(&path)?.as_deref() != last {
            draft += 1;
            path = format!("pitch/{kind}-{draft}.md");
        }
        Ok(path)
    }
}

pub fn progress(book: &Book, note: Option<&str>) -> Result<Progress> {
    let (manuscript, pack) = (Manuscript::of(book)?, Pack::of(book)?);
    let is_same_note = note.is_none() || note == pack.note.as_deref();
    if manuscript.chapters.is_empty() {
        return Ok(Progress::Settled);
    } else if is_same_note && pack.versions == manuscript.versions() {
        return Ok(restore_missing(book, pack));
    }
    let note = note.map(str::to_owned).or(pack.note);
    let instructions = INSTRUCTION_TOKENS + note.as_deref().map_or(0, tokens);
    let room = super::room(book, instructions, REPLY_WORDS)?;
    let step = |notes| {
        Ok(Progress::step(WritePitch {
            manuscript: manuscript.clone(),
            note: note.clone(),
            notes,
        }))
    };
    if manuscript.tokens() <= room {
        return step(None);
    }
    let (texts, source) = match summaries(book, &manuscript)? {
        Some(summaries) => (summaries, Source::Notes),
        None => (manuscript.pieces(), Source::Prose),
    };
    let digest = Digest {
        purpose: Purpose::Pitch,
        question: String::new(),
        // The rest is for the first and last pages.
        room: room - room / 4,
    };
    digest.then(book, texts, source, |notes| step(Some(notes)))
}

fn restore_missing(book: &Book, pack: Pack) -> Progress {
    let missing = pack.documents.into_values();
    let missing = Vec::from_iter(missing.filter(|it| !book.exists(&it.path)));
    if missing.is_empty() {
        return Progress::Settled;
    }
    let header = Header::mechanical("restore-pitch", "Put back what is missing of the pitch");
    Progress::mechanical(header, move |book| {
        (missing.iter()).try_for_each(|it| book.write(&it.path, &it.text))
    })
}

/// Those of the letter's close reading, if it has read the book as it now stands.
fn summaries(book: &Book, manuscript: &Manuscript) -> Result<Option<Vec<Piece>>> {
    let mut summaries = Vec::new();
    for chapter in &manuscript.chapters {
        let (number, reading) = (chapter.number, Reading::of(book, chapter.number)?);
        if !reading.is_complete() {
            return Ok(None);
        }
        let summary = format!("Chapter {number}: {}", reading.summary());
        summaries.push(Piece::whole(number, summary));
    }
    Ok(Some(summaries))
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    /// As a bookseller would shelve it, such as "historical mystery" or "literary novel".
    category: String,
    logline: String,
    blurb: String,
    /// Up to the climax.
    synopsis: String,
    /// The last paragraph of the synopsis: how it all comes out.
    ending: String,
    /// Only the paragraphs about the story.
    query: String,
}

impl Reply {
    fn text(&self, kind: Kind) -> String {
        match kind {
            Kind::Logline => inert_line(&self.logline),
            Kind::Blurb => self.blurb.clone(),
            Kind::Synopsis => format!("{}\n{}", self.synopsis, self.ending),
            Kind::QueryLetter => self.query.clone(),
        }
    }

    fn check(&self, manuscript: &Manuscript) -> Result<(), Problems> {
        let mut problems = Problems::default();
        for &kind in Kind::VARIANTS {
            let (text, allowed) = (self.text(kind), kind.words(manuscript.words()));
            let (words, least, most) = (count_words(&text), allowed.start(), allowed.end());
            if !allowed.contains(&words) {
                problems.push(format!(
                    "The {kind} has {words} words. It must have from {least} to {most}."
                ));
            }
        }
        let selling = [&self.category, &self.logline, &self.blurb, &self.query];
        let claims = selling.into_iter().flat_map(|text| CLAIM.find_iter(text));
        for claim in claims.map(|found| found.as_str()).take(20) {
            // A story may well be about a bestselling author.
            if manuscript.find(claim, None).is_none() {
                problems.push(format!(
                    "Take out \"{claim}\". Name no other book, use no italics, and claim nothing for the book or its author."
                ));
            }
        }
        if !(1..=LONGEST_CATEGORY).contains(&count_words(&self.category)) {
            problems.push(format!(
                "Give the `category` in at most {LONGEST_CATEGORY} words."
            ));
        }
        if count_words(&self.ending) == 0 || self.ending.trim_end().ends_with('?') {
            problems.push("Say in `ending` how the story comes out. Do not end on a question.");
        }
        problems.check()
    }

    fn page(&self, kind: Kind, book: &Book, book_words: usize) -> String {
        let title = inert_line(&book.state().novel.title);
        let mut page = Markdown::escaping();
        match kind {
            Kind::QueryLetter => page.block(&format!("Dear {},", blank("the agent’s name"))),
            _ => page.heading(1, format!("{title}: {kind}")),
        }
        (self.text(kind).lines()).for_each(|paragraph| page.paragraph(inert_line(paragraph)));
        if kind == Kind::QueryLetter {
            let author = book.config().author.as_deref().map(escaped);
            let category = escaped(inert_line(&self.category).trim_end_matches('.'));
            page.block(&format!(
                "{} ({category}) is complete at about {} words. {}\n\n{}\n\n\
                 Thank you for your time and consideration.\n\nSincerely,\n\n{}\n\n{}",
                escaped(&title.to_uppercase()),
                grouped(rounded(book_words) as u64),
                blank("two recent books that yours would sit beside, and why you chose this agent"),
                blank("a sentence or two about you, with anything that you have published"),
                author.unwrap_or_else(|| blank("your name")),
                blank("how to reach you"),
            ));
        }
        page.finish()
    }
}

fn blank(what: &str) -> String {
    format!("[FILL IN: {what}]")
}

/// As agents expect a length to be given.
fn rounded(words: usize) -> usize {
    let unit = match words {
        10_000.. => 1_000,
        1_000.. => 100,
        _ => 1,
    };
    (words + unit / 2) / unit * unit
}

struct WritePitch {
    manuscript: Manuscript,
    note: Option<String>,
    /// `None` if the book itself can be shown.
    notes: Option<Notes>,
}

impl Step for WritePitch {
    fn header(&self) -> Header {
        let summary = "Draft the logline, blurb, synopsis and query letter";
        Header::new("pitch", ROLE, summary)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let manuscript = &self.manuscript;
        let prompt = Prompt::new("pitch").essential("The manuscript", manuscript.described(book));
        let [first, last] = [manuscript.chapters.first(), manuscript.chapters.last()]
            .map(|chapter| chapter.map_or("", |chapter| &chapter.body.text));
        let prompt = match &self.notes {
            None => manuscript.show(prompt),
            Some(notes) => (prompt.optional("The first pages", first, Keep::Start))
                .essential("The story, in notes", &notes.text)
                .optional("The last pages", last, Keep::End),
        };
        let limits = Kind::VARIANTS.iter().map(|kind| {
            let (least, most) = kind.words(manuscript.words()).into_inner();
            format!("from {least} to {most} words")
        });
        Ok(
            (prompt.essential("The author's note", self.note.as_deref().unwrap_or("")))
                .var("note", self.note.is_some())
                .var("limits", Vec::from_iter(limits))
                .reply_words(REPLY_WORDS)
                .json::<Reply>(),
        )
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let reply: Reply = reply::bounded_json(raw)?;
        reply.check(&self.manuscript)?;
        let (last, mut documents) = (Pack::of(book)?, BTreeMap::new());
        for &kind in Kind::VARIANTS {
            let path = last.path_for(book, kind)?;
            let text = reply.page(kind, book, book.words()?);
            book.write(&path, &text)?;
            documents.insert(kind, Document { path, text });
        }
        let pack = Pack {
            versions: self.manuscript.versions(),
            note: self.note.clone(),
            documents,
        };
        book.write_record(RECORD, &pack)?;
        Ok((self.notes.as_ref()).map_or(Ok(()), |notes| notes.drop_others(book))?)
    }
}
