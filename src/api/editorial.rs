//! The editorial letter and its cost, answers to questions, and the submission pack.

use serde::Serialize;

use crate::book::annotation::Annotator;
use crate::book::{Book, Project, layout};
use crate::error::{Error, Result};
use crate::provider::{Money, Usage};
use crate::run::Models;
use crate::stages::editorial::ask::{self, Answer};
use crate::stages::editorial::letter::{self, Earlier, Letter};
use crate::stages::editorial::pitch::{Kind, Pack};
use crate::stages::editorial::{self, ROLE};
use crate::stages::revision::suggestions;
use crate::task;
use crate::text::{self, grouped};

/// In characters. It goes into every prompt of its job, however small the window.
const LONGEST_REQUEST: usize = 1_000;

#[derive(Serialize)]
pub struct LetterEstimate {
    pub chapters_to_read: Vec<u32>,
    pub calls: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// `None` if the model has no price.
    pub cost: Option<Money>,
    /// Given when the letter will rest partly on notes, because this window is smaller.
    pub window_for_whole_book: Option<usize>,
}

#[derive(Serialize)]
pub struct WrittenLetter {
    pub letter: String,
    pub problems: Vec<ListedProblem>,
    pub earlier_problems: Vec<Earlier>,
    pub margin_notes: usize,
    pub suggestions: usize,
}

#[derive(Serialize)]
pub struct ListedProblem {
    pub title: String,
    pub chapters: Vec<u32>,
    quotes: Vec<String>,
    fix: String,
}

#[derive(Serialize)]
pub struct WrittenPitch {
    pub documents: Vec<PitchDocument>,
}

#[derive(Serialize)]
pub struct PitchDocument {
    pub kind: Kind,
    pub path: String,
    pub words: usize,
    /// The author's own version, which this was written beside.
    pub beside: Option<String>,
    pub text: String,
}

/// An author's question or note on one line. `what` names it in an error.
pub fn request(words: &str, what: &str) -> Result<String> {
    let line = text::one_line(&text::without_controls(words));
    if !text::has_words(&line) {
        let hint = "Write it out in a sentence or two, in quotation marks.";
        Err(Error::usage(format!("the {what} is empty"), hint))
    } else if line.chars().count() > LONGEST_REQUEST {
        let most = grouped(LONGEST_REQUEST as u64);
        let message = format!("the {what} is longer than {most} characters");
        Err(Error::usage(message, "Shorten it to a few sentences."))
    } else {
        Ok(line)
    }
}

impl Project {
    /// Refuses a book that these models could not read. Writes nothing.
    pub(crate) fn check_readable(&self, models: &Models) -> Result<()> {
        self.read(|book| as_read_by(book, models).map(drop))
    }

    pub(crate) fn estimate_letter(
        &self,
        question: Option<&str>,
        models: &Models,
    ) -> Result<LetterEstimate> {
        let forecast = self.read(|book| letter::forecast(&as_read_by(book, models)?, question))?;
        let usage = (forecast.calls.iter().copied()).fold(Usage::default(), Usage::plus);
        let price = models.price_for(ROLE);
        Ok(LetterEstimate {
            chapters_to_read: forecast.chapters_to_read,
            calls: forecast.calls.len(),
            input_tokens: usage.input_tokens,
            output_tokens: usage.output_tokens,
            cost: price.map(|price| price.of(usage)),
            window_for_whole_book: forecast.window_for_whole_book,
        })
    }

    pub(crate) fn letter(&self) -> Result<WrittenLetter> {
        self.read(|book| {
            let letter = Letter::of(book)?.ok_or_else(|| gone("letter"))?;
            let (mut margin_notes, mut suggestions) = (0, 0);
            for chapter in book.state().numbers() {
                margin_notes += editorial::annotations(book, chapter)?.len();
                let waiting = suggestions::waiting(book, chapter)?.into_iter();
                suggestions += waiting
                    .filter(|it| it.suggestion.by == Annotator::Editor)
                    .count();
            }
            let problems = letter.problems.iter().map(|problem| ListedProblem {
                title: problem.title.clone(),
                chapters: problem.chapters.clone(),
                quotes: problem.marks.iter().map(|it| it.quote.clone()).collect(),
                fix: problem.fix.clone(),
            });
            Ok(WrittenLetter {
                letter: layout::shown(letter::PAGE),
                problems: problems.collect(),
                earlier_problems: letter.earlier.clone(),
                margin_notes,
                suggestions,
            })
        })
    }

    pub(crate) fn answer(&self, question: &str) -> Result<Answer> {
        self.read(|book| ask::answer(book, question)?.ok_or_else(|| gone("answer")))
    }

    pub(crate) fn pitch(&self) -> Result<WrittenPitch> {
        let documents = self.read(Pack::of)?.documents.into_iter();
        let documents = documents.map(|(kind, document)| {
            let usual = Some(kind.usual_path()).filter(|usual| *usual != document.path);
            PitchDocument {
                kind,
                path: layout::shown(&document.path),
                words: text::count_words(&document.text),
                beside: usual.map(|usual| layout::shown(&usual)),
                text: document.text,
            }
        });
        Ok(WrittenPitch {
            documents: documents.collect(),
        })
    }
}

/// The book with the windows that a run with these models would give it.
fn as_read_by(book: &Book, models: &Models) -> Result<Book> {
    let mut book = book.clone();
    task::set_windows(&mut book, models.windows(|model| model.window))?;
    editorial::check_ready(&book)?;
    Ok(book)
}

fn gone(what: &str) -> Error {
    let message = format!("the book holds no {what}, because it changed while this ran");
    Error::state(message, "Repeat the command.")
}
