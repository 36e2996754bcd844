//! Several texts for one place in the book, and a blind choice among them. All are kept as pages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::book::{Book, Role, genre, layout};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, material, reply};
use crate::task::{Header, Refusal, Step};
use crate::text::{Fingerprint, one_line};

/// The candidates for one place, numbered from 1.
#[derive(Clone, Debug)]
pub struct Candidates {
    /// Lower-case ASCII, digits and `-`, as it names files and a task.
    pub name: String,
    /// `None` for a choice that concerns the whole book.
    pub chapter: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct CandidatesRecord {
    entered: Vec<usize>,
    chosen: Option<usize>,
    /// The numbers in the order that the judge saw them, which its reason calls A, B, C.
    shown: Vec<usize>,
    reason: String,
    keep: Option<String>,
}

/// The chosen candidate, as its page now stands.
pub struct Winner {
    pub number: usize,
    pub text: String,
    /// What its judge said that it must not lose.
    pub keep: Option<String>,
}

impl Candidates {
    pub fn page(&self, number: usize) -> String {
        let page = format!("candidates/{}-{number}.md", self.name);
        match self.chapter {
            Some(chapter) => layout::chapter_file(chapter, &page),
            None => format!("plan/{page}"),
        }
    }

    fn record(&self) -> String {
        let record = format!("candidates/{}.json", self.name);
        match self.chapter {
            Some(chapter) => layout::chapter_record(chapter, &record),
            None => format!(".novel/{record}"),
        }
    }

    /// Those of each place in a chapter that has had any.
    pub fn of_chapter(book: &Book, chapter: u32) -> Result<Vec<Self>> {
        let files = book.list(&layout::chapter_record(chapter, "candidates"))?;
        let names = files.iter().filter_map(|file| file.strip_suffix(".json"));
        Ok(Vec::from_iter(names.map(|name| Self {
            name: name.to_owned(),
            chapter: Some(chapter),
        })))
    }

    /// Takes a chapter's candidates out of the running. Their pages stay.
    pub fn forget(book: &mut Book, chapter: u32) -> Result<()> {
        book.remove(&layout::chapter_record(chapter, "candidates"))
    }

    /// The candidates of the latest round, with their texts.
    pub fn kept(&self, book: &Book) -> Result<Vec<(usize, String)>> {
        let mut kept = Vec::new();
        for &number in &book.record::<CandidatesRecord>(&self.record())?.entered {
            let text = material::read(book, &self.page(number))?;
            kept.extend((!text.is_empty()).then(|| (number, text.to_string())));
        }
        kept.sort_by_key(|(number, _)| *number);
        Ok(kept)
    }

    /// The candidates that wait for a judge. None once a choice has been made.
    pub fn waiting(&self, book: &Book) -> Result<Vec<(usize, String)>> {
        match book.record::<CandidatesRecord>(&self.record())?.chosen {
            Some(_) => Ok(Vec::new()),
            None => self.kept(book),
        }
    }

    /// Puts the author's choice in place of the judge's.
    pub fn overrule(&self, book: &mut Book, number: usize) -> Result<()> {
        book.amend_record(&self.record(), |record: &mut CandidatesRecord| {
            record.chosen = Some(number);
            record.reason = "The author picked it.".to_owned();
            record.keep = None;
        })
    }

    pub fn winner(&self, book: &Book) -> Result<Option<Winner>> {
        let record = book.record::<CandidatesRecord>(&self.record())?;
        let Some(number) = record.chosen else {
            return Ok(None);
        };
        Ok(Some(Winner {
            number,
            text: material::read(book, &self.page(number))?.to_string(),
            keep: record.keep.clone(),
        }))
    }

    /// Stores a candidate. The first after a choice begins a new round.
    pub fn enter(&self, book: &mut Book, number: usize, text: &str) -> Result<()> {
        book.write(&self.page(number), format!("{}\n", text.trim_end()))?;
        book.amend_record(&self.record(), |record: &mut CandidatesRecord| {
            if record.chosen.is_some() {
                *record = CandidatesRecord::default();
            }
            record.entered.retain(|entered| *entered != number);
            record.entered.push(number);
        })
    }

    /// Ordered by their hashes, so that a position says nothing of how a text was asked for.
    fn shuffled(&self, book: &Book) -> Result<Vec<(usize, String)>> {
        let mut waiting = self.waiting(book)?;
        waiting.sort_by_cached_key(|(number, text)| (Fingerprint::of(text).seed(), *number));
        Ok(waiting)
    }
}

/// What a stage wants chosen, and what it does with the winner.
pub trait Contest {
    fn candidates(&self) -> Candidates;

    /// What the candidates are, such as "the opening of the book".
    fn subject(&self) -> String;

    /// What should decide among them, in a sentence or two.
    fn question(&self) -> String;

    /// Adds what the judge must know besides the genre and the candidates.
    fn background(&self, book: &Book, prompt: Prompt) -> Result<Prompt>;

    /// Puts the winner to use, in the same commit as the choice.
    fn adopt(&self, book: &mut Book, number: usize, text: &str) -> Result<(), Refusal>;
}

/// The judge's step, to be offered once the candidates are all waiting.
pub struct Choose<C>(pub C);

#[derive(Deserialize, JsonSchema)]
struct Choice {
    /// The deciding difference, in two or three sentences.
    reason: String,
    best: Letter,
    /// What the best must not lose, if you were asked; otherwise null.
    keep: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, strum::EnumIter)]
enum Letter {
    A,
    B,
    C,
    D,
    E,
    F,
    G,
}

impl<C: Contest> Step for Choose<C> {
    fn header(&self) -> Header {
        let Candidates { name, chapter } = self.0.candidates();
        let summary = format!("Choose among the candidates for {}", self.0.subject());
        let header = Header::new("choose", Role::Judge, summary);
        let header = header.numbered(name).clean_context();
        chapter.into_iter().fold(header, Header::chapter)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let shown = self.0.candidates().shuffled(book)?;
        let prompt = Prompt::new("choose").optional("Genre", genre::of(book)?.brief(), Keep::Start);
        let mut prompt = self.0.background(book, prompt)?;
        for (letter, (_, text)) in <Letter as strum::IntoEnumIterator>::iter().zip(&shown) {
            prompt = prompt.important(format!("Candidate {letter:?}"), text, Keep::Start);
        }
        Ok(prompt
            .var("count", shown.len())
            .var("subject", self.0.subject())
            .var("question", self.0.question())
            .json::<Choice>()
            .first_choices("best", shown.len())
            .reply_words(120))
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Choice { reason, best, keep } = reply::json(raw)?;
        let candidates = self.0.candidates();
        let shown = candidates.shuffled(book)?;
        let Some((number, text)) = shown.get(best as usize) else {
            return Err(Refusal::because(format!(
                "There is no candidate {best:?}. Choose one of those shown."
            )));
        };
        book.amend_record(&candidates.record(), |record: &mut CandidatesRecord| {
            record.chosen = Some(*number);
            record.shown = shown.iter().map(|(number, _)| *number).collect();
            record.reason = one_line(&reason);
            record.keep = keep
                .as_deref()
                .map(one_line)
                .filter(|keep| !keep.is_empty());
        })?;
        let (page, subject) = (layout::shown(&candidates.page(*number)), self.0.subject());
        book.log(format!("Chose {page} as {subject}."));
        self.0.adopt(book, *number, text)
    }
}
