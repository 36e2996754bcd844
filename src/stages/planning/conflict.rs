//! The conflict map, which sends the treatment back once if a conflict is manufactured.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{Assignment, Plan};
use super::form::{self, Named};
use super::scale::Scale;
use super::treatment;
use crate::book::state::Phase;
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::markdown;
use crate::prompt::Prompt;
use crate::task::{Header, Refusal, Step};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    characters: Vec<Attractor>,
    conflicts: Vec<Conflict>,
    /// The protagonist's path.
    trajectory: String,
    #[serde(default)]
    subplots: Vec<Named>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Attractor {
    name: String,
    attractor: String,
    forces: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Conflict {
    /// The two sides, as "A against B".
    between: String,
    /// Why their attractors cannot both be had.
    clash: String,
    /// Null if the conflict is real. If it is manufactured: how it fails, and what would make it real.
    #[serde(default, deserialize_with = "form::optional")]
    manufactured: Option<String>,
}

pub struct ConflictMap(pub Assignment);

impl Step for ConflictMap {
    fn header(&self) -> Header {
        Header::new(
            "conflict-map",
            Role::Architect,
            "Map the conflicts, and test them",
        )
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let words = self.0.in_brief(Scale::of(book).pick(200, 450, 750));
        let may_send_back = treatment::may_send_back(book, &self.0, Phase::ConflictAnalysis)?;
        let plans = &[Plan::Treatment, Plan::Attractors];
        Ok(self
            .0
            .prompt(book, "conflict-map", plans)?
            .var("final", !may_send_back)
            .var("reply_words", words)
            .reply_words(words)
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let reply: Reply = form::read(reply)?;
        form::count("characters", &reply.characters, 1..=usize::MAX)?;
        form::count("conflicts", &reply.conflicts, 1..=usize::MAX)?;
        let doubts = reply.conflicts.iter().filter_map(|conflict| {
            Some(format!(
                "{} is manufactured. {}",
                conflict.between,
                conflict.manufactured.as_ref()?
            ))
        });
        let doubts: Vec<String> = doubts.collect();
        if !doubts.is_empty() && treatment::may_send_back(book, &self.0, Phase::ConflictAnalysis)? {
            return Ok(treatment::send_back(book, Phase::ConflictAnalysis, doubts)?);
        }
        let attractors = reply.characters.iter().map(|person| {
            let attractor = person.attractor.trim_end_matches('.');
            (
                &person.name,
                format!("{attractor}. Forces: {}", person.forces),
            )
        });
        let pairs = reply
            .conflicts
            .iter()
            .map(|conflict| (&conflict.between, &conflict.clash));
        let sections = [
            ("Attractors and forces", &*markdown::labelled(attractors)),
            ("Incompatible pairs", &markdown::labelled(pairs)),
            ("Protagonist's trajectory", &reply.trajectory),
            ("Subplots", &form::named(&reply.subplots)),
            ("Still in doubt", &markdown::bullets(doubts)),
        ];
        let page = markdown::page("Conflict map", &sections);
        self.0.deliver(book, &[(layout::CONFLICT_MAP, page)])
    }
}
