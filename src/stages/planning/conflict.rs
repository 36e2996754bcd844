//! The conflict map, which sends the treatment back once if a conflict is manufactured.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::brief::{Brief, Plan};
use super::form::{self, Named};
use super::scale::Scale;
use super::treatment;
use crate::book::state::Phase;
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::markdown;
use crate::prompt::Prompt;
use crate::task::{Header, Progress, Refusal, Step};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    characters: Vec<Pull>,
    conflicts: Vec<Conflict>,
    /// The protagonist's path.
    trajectory: String,
    #[serde(default)]
    subplots: Vec<Named>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Pull {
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

struct ConflictMap(Brief);

pub fn progress(_: &Book, brief: Brief) -> Result<Progress> {
    brief.calls_for(ConflictMap)
}

impl Step for ConflictMap {
    fn header(&self) -> Header {
        Header::new(
            "conflict-map",
            Role::Architect,
            "Map the conflicts, and test them",
        )
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let words = Scale::of(book).pick(200, 450, 750);
        Ok((self
            .0
            .prompt(book, "conflict-map", &[Plan::Treatment, Plan::Attractors])?)
        .var(
            "final",
            !treatment::may_send_back(book, &self.0, Phase::ConflictAnalysis)?,
        )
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
        let pulls = reply.characters.iter().map(|pull| {
            (
                &pull.name,
                format!(
                    "{}. Forces: {}",
                    pull.attractor.trim_end_matches('.'),
                    pull.forces
                ),
            )
        });
        let pairs = reply
            .conflicts
            .iter()
            .map(|conflict| (&conflict.between, &conflict.clash));
        let sections = [
            ("Attractors and forces", &*markdown::labelled(pulls)),
            ("Incompatible pairs", &markdown::labelled(pairs)),
            ("Protagonist's trajectory", &reply.trajectory),
            ("Subplots", &form::named(&reply.subplots)),
            ("Still in doubt", &markdown::bullets(doubts)),
        ];
        self.0.deliver(
            book,
            &[(
                layout::CONFLICT_MAP,
                markdown::page("Conflict map", &sections),
            )],
        )
    }
}
