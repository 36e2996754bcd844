//! The voice bank: how the book sounds, as rules and as samples.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{self, Assignment, Plan};
use super::form;
use super::scale::Scale;
use crate::book::{Book, Role, chapters_where, layout};
use crate::error::Result;
use crate::markdown;
use crate::prompt::{Keep, Prompt, material};
use crate::stages::context::samples::{self, MADE_BY_NOVEL, MODEL_WRITTEN};
use crate::stages::context::{VOICE, VOICE_SAMPLES};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text;

const EXCERPTS: usize = 3;
const SAMPLE_TOKENS: usize = 220;
const STUDY_TOKENS: usize = 900;
const AUTHORS_TOKENS: usize = 4_000;

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    /// Person, tense and distance, and whose eyes.
    narration: String,
    /// Length and shape of sentences and paragraphs.
    sentences: String,
    /// Where the words and comparisons come from.
    diction: String,
    /// How talk is written, tagged and punctuated.
    dialogue: String,
    /// How feeling and humour reach the page.
    feeling: String,
    /// Two to four faults that would spoil this voice.
    never: Vec<String>,
    #[serde(default)]
    samples: Vec<String>,
}

pub struct Voice(pub Assignment);

pub fn progress(book: &Book, assignment: Assignment) -> Result<Progress> {
    Ok(match material::read(book, VOICE)?.is_empty() {
        true => Progress::step(Voice(assignment)),
        false => Progress::Settled,
    })
}

impl Step for Voice {
    fn header(&self) -> Header {
        Header::new("voice", Role::Writer, "Settle the book's voice")
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let scale = Scale::of(book);
        let (samples, words) = (scale.pick(2, 3, 3), scale.pick(70, 100, 120));
        let excerpts = if self.0.is_derived() {
            excerpts(book, STUDY_TOKENS)?
        } else {
            Vec::new()
        };
        let plans = &[Plan::Premise, Plan::Attractors];
        let mut prompt = self.0.prompt(book, "voice", plans)?;
        if !samples::by_author(book)?.is_empty() {
            prompt = prompt.var("sampled", true);
        }
        Ok(prompt
            .important(
                "The author's own samples, whose voice this must be",
                material::join(&material::fit(&samples::all(book)?, AUTHORS_TOKENS)),
                Keep::Start,
            )
            .important("Excerpts", excerpts.join("\n\n[…]\n\n"), Keep::Start)
            .var("samples", samples)
            .var("sample_words", words)
            .reply_words(250 + samples * words)
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let reply: Reply = form::read(reply)?;
        let rules = markdown::labelled([
            ("Narration", &reply.narration),
            ("Sentences", &reply.sentences),
            ("Diction", &reply.diction),
            ("Dialogue", &reply.dialogue),
            ("Feeling", &reply.feeling),
        ]);
        let page = markdown::page(
            "Voice",
            &[("", &rules), ("Never", &markdown::bullets(&reply.never))],
        );
        assignment::rewrite(book, VOICE, &page)?;
        if !samples::all(book)?.is_empty() {
            return Ok(());
        }
        let (samples, origin) = match self.0.is_derived() {
            true => (excerpts(book, SAMPLE_TOKENS)?, "From the manuscript."),
            false => {
                form::count("samples", &reply.samples, 1..=5)?;
                (reply.samples, MODEL_WRITTEN)
            }
        };
        let samples = samples
            .iter()
            .zip(1..)
            .map(|(sample, n)| format!("\n## Sample {n}\n\n{sample}\n"));
        let page = format!("# Voice samples\n\n{origin} {MADE_BY_NOVEL}\n");
        let page = page + &samples.collect::<String>();
        Ok(assignment::rewrite(book, VOICE_SAMPLES, &page)?)
    }
}

/// Passages from the middles of chapters spread through the manuscript.
fn excerpts(book: &Book, tokens: usize) -> Result<Vec<String>> {
    let written = chapters_where(book, |n| Ok(book.draft(n)?.has_prose()))?;
    let mut excerpts = Vec::new();
    for &chapter in written
        .iter()
        .step_by(written.len().div_ceil(EXCERPTS).max(1))
    {
        let source = material::read(book, &layout::draft(chapter))?;
        let blocks = text::blocks(&source)
            .into_iter()
            .filter(|block| block.is_prose());
        let paragraphs: Vec<&str> = blocks.map(|block| &source[block.span]).collect();
        let rest = paragraphs[paragraphs.len() / 3..].join("\n\n");
        excerpts.push(material::clip(&rest, tokens).to_owned());
    }
    Ok(excerpts)
}
