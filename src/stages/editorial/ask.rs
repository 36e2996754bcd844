//! A question about the book, answered with the passages that show it.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::digest::{Digest, Notes, Purpose, Source};
use super::manuscript::{Manuscript, Version};
use super::{Passage, ROLE};
use crate::book::Book;
use crate::error::Result;
use crate::prompt::{Keep, Prompt, reply, tokens};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::Fingerprint;

const RECORD: &str = ".novel/editorial/answers.json";
const INSTRUCTION_TOKENS: usize = 600;
const REPLY_WORDS: usize = 450;
const MOST_PASSAGES: usize = 8;
const MOST_KEPT: usize = 100;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub question: String,
    pub book_says: Coverage,
    pub answer: String,
    /// In the order of their chapters.
    pub passages: Vec<Passage>,
}

// How much of a question the book answers. A doc comment would become part of the prompt.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Coverage {
    Yes,
    Partly,
    #[default]
    No,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    /// Of the chapters as they stood.
    manuscript: Fingerprint,
    answer: Answer,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// The latest last, and one for each question.
    answers: Vec<Kept>,
}

fn kept(book: &Book, question: &str) -> Result<Option<Kept>> {
    let record = book.record::<Record>(RECORD)?;
    let mut answers = record.answers.iter();
    Ok(answers.find(|it| it.answer.question == question).cloned())
}

fn fingerprint(manuscript: &Manuscript) -> Fingerprint {
    let line = |Version { number, body, .. }| format!("{number} {body}\n");
    Fingerprint::of(&String::from_iter(
        manuscript.versions().into_iter().map(line),
    ))
}

/// The last answer that this question was given.
pub fn answer(book: &Book, question: &str) -> Result<Option<Answer>> {
    Ok(kept(book, question)?.map(|kept| kept.answer))
}

pub fn progress(book: &Book, question: &str) -> Result<Progress> {
    let manuscript = Manuscript::of(book)?;
    let is_answered =
        kept(book, question)?.is_some_and(|it| it.manuscript == fingerprint(&manuscript));
    if is_answered || manuscript.chapters.is_empty() {
        return Ok(Progress::Settled);
    }
    let room = super::room(book, INSTRUCTION_TOKENS + tokens(question), REPLY_WORDS)?;
    let step = |notes| {
        Ok(Progress::step(AnswerQuestion {
            question: question.to_owned(),
            manuscript: manuscript.clone(),
            notes,
        }))
    };
    if manuscript.tokens() <= room {
        return step(None);
    }
    let digest = Digest {
        purpose: Purpose::Ask,
        question: question.to_owned(),
        room,
    };
    digest.then(book, manuscript.pieces(), Source::Prose, |notes| {
        step(Some(notes))
    })
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    /// The passages that the answer rests on.
    passages: Vec<Cited>,
    book_says: Coverage,
    answer: String,
}

#[derive(Deserialize, JsonSchema)]
struct Cited {
    #[serde(default)]
    chapter: Option<u32>,
    /// A sentence or two, copied exactly.
    quote: String,
}

struct AnswerQuestion {
    question: String,
    manuscript: Manuscript,
    /// `None` if the book itself can be shown.
    notes: Option<Notes>,
}

impl Step for AnswerQuestion {
    fn header(&self) -> Header {
        Header::new("ask", ROLE, "Answer the question from the book").clean_context()
    }

    fn prompt(&self, _: &Book) -> Result<Prompt> {
        let prompt = Prompt::new("ask");
        let prompt = match self.notes.as_ref().map(|notes| notes.text.as_str()) {
            None => self.manuscript.show(prompt).shared_so_far(),
            Some("") => prompt.essential("Notes", "No part of the book bears on the question."),
            Some(notes) => prompt.important("Notes", notes, Keep::Start),
        };
        Ok((prompt.essential("The question", &self.question))
            .var("whole", self.notes.is_none())
            .reply_words(REPLY_WORDS)
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let reply: Reply = reply::bounded_json(raw)?;
        let checked = self.manuscript.check(&reply.answer);
        let cited = reply.passages.iter().take(MOST_PASSAGES);
        let mut passages =
            Vec::from_iter(cited.filter_map(|it| self.manuscript.find(&it.quote, it.chapter)));
        if passages.is_empty() {
            passages = checked.passages;
        }
        if checked.paragraphs.is_empty() {
            return Err(Refusal::because("The answer is empty."));
        } else if passages.is_empty() && reply.book_says != Coverage::No {
            return Err(Refusal::because(
                "None of the passages is in the book. Copy its words exactly, or set `book_says` to \"no\".",
            ));
        }
        passages.sort_by_key(|passage| passage.chapter);
        let mut seen = BTreeSet::new();
        passages.retain(|passage| seen.insert(passage.clone()));
        let kept = Kept {
            manuscript: fingerprint(&self.manuscript),
            answer: Answer {
                question: self.question.clone(),
                book_says: reply.book_says,
                answer: checked.paragraphs.join("\n\n"),
                passages,
            },
        };
        book.amend_record(RECORD, |Record { answers }: &mut Record| {
            answers.retain(|old| old.answer.question != self.question);
            answers.push(kept);
            answers.drain(..answers.len().saturating_sub(MOST_KEPT));
        })?;
        Ok((self.notes.as_ref()).map_or(Ok(()), |notes| notes.drop_others(book))?)
    }
}
