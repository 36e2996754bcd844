//! Several stories that the author's idea could become, and a blind choice of the one to plan.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{Assignment, Plan, Source};
use super::form;
use super::record::Planning;
use super::scale::Scale;
use crate::book::state::Phase;
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::markdown;
use crate::prompt::{Keep, Prompt, material};
use crate::stages::candidates::{Candidates, Choose, Contest};
use crate::task::{Header, Progress, Refusal, Step};

/// Where the author has begun one of these, the story is already chosen.
const STORY_FILES: [&str; 3] = [layout::PREMISE, layout::TREATMENT, layout::OUTLINE];

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    concepts: Vec<Concept>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Concept {
    #[schemars(range(min = 0, max = 1))]
    probability: f64,
    /// Who, in what fix, against whom.
    hook: String,
    /// The three or four events on which the story turns, in order.
    turns: Vec<String>,
    /// How the climax is decided, and how things end.
    ending: String,
}

impl Concept {
    /// Without its number or probability, since the judge reads this page.
    fn page(&self) -> String {
        let sections = [
            ("Hook", &self.hook),
            ("Turns", &markdown::bullets(&self.turns)),
            ("Ending", &self.ending),
        ];
        markdown::page("Concept", &sections)
    }
}

pub fn candidates() -> Candidates {
    Candidates {
        name: "concept".to_owned(),
        chapter: None,
    }
}

pub fn progress(book: &Book) -> Result<Progress> {
    let count = book.config().effort.concepts();
    if count == 0
        || book.state().phase.current != Phase::Premise
        || !material::read_all(book, &STORY_FILES)?.is_empty()
        || candidates().winner(book)?.is_some()
    {
        return Ok(Progress::Settled);
    }
    Ok(match candidates().waiting(book)?.is_empty() {
        true => Progress::step(Pitch { count }),
        false => Progress::step(Choose(BestConcept)),
    })
}

/// The chosen concept and what its judge would not have it lose; empty if none was chosen.
pub fn chosen(book: &Book) -> Result<String> {
    let Some(winner) = candidates().winner(book)? else {
        return Ok(String::new());
    };
    let keep = (winner.keep).map(|keep| format!("## What it must not lose\n\n{keep}"));
    Ok(material::join(&[winner.text, keep.unwrap_or_default()]))
}

struct Pitch {
    count: usize,
}

impl Step for Pitch {
    fn header(&self) -> Header {
        let summary = format!("Pitch {} stories that the idea could become", self.count);
        Header::new("concepts", Role::Architect, summary)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let words = Scale::of(book).pick(140, 160, 180);
        let assignment = Assignment::new(book, Phase::Premise, Source::Idea)?;
        Ok((assignment.prompt(book, "concepts", &[Plan::Attractors])?)
            .var("count", self.count)
            .var("concept_words", words)
            .reply_words(words * self.count)
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let Reply { concepts } = form::read(reply)?;
        form::count("concepts", &concepts, self.count..=self.count)?;
        let mut hooks = BTreeSet::new();
        for (number, concept) in (1..).zip(&concepts) {
            form::count("turns", &concept.turns, 2..=6)?;
            if !hooks.insert(concept.hook.to_lowercase()) {
                return Err(Refusal::because(format!(
                    "Concept {number} has the hook of an earlier one. Make it a different story."
                )));
            }
            candidates().enter(book, number, &concept.page())?;
        }
        Ok(Planning::amend(book, |planning| {
            planning.concept_probabilities = concepts.iter().map(|c| c.probability).collect();
        })?)
    }
}

struct BestConcept;

impl Contest for BestConcept {
    fn candidates(&self) -> Candidates {
        candidates()
    }

    fn subject(&self) -> String {
        "the story to be written".to_owned()
    }

    fn question(&self) -> String {
        "These are pitches: imagine each written well, at the length given. Which would make the \
         best book of its genre, with the most of what its readers came for, turns that surprise \
         and then seem inevitable, and the most satisfying ending? One that departs from what the \
         author asked for loses, and so does one too intricate to be felt at that length. Say \
         under `keep` what the winner must not lose on its way to the page."
            .to_owned()
    }

    fn background(&self, book: &Book, prompt: Prompt) -> Result<Prompt> {
        let seed = material::read(book, layout::SEED)?;
        let asked = format!("Length: about {} words\n{seed}", Scale::of(book).words);
        Ok(prompt.important("What the author asked for", asked, Keep::Start))
    }

    /// The premise and the treatment read the winner from its page.
    fn adopt(&self, _: &mut Book, _: usize, _: &str) -> Result<(), Refusal> {
        Ok(())
    }
}
