//! The five files of `world/`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{Assignment, Plan};
use super::form::{self, Named};
use super::scale::Scale;
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::markdown::{bullets, page};
use crate::prompt::Prompt;
use crate::task::{Header, Refusal, Step};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    /// Where and when, how much time the story covers, and how far it departs from our world.
    overview: String,
    rules: Vec<String>,
    /// Each with what it is like to be there, and how far it is from the others.
    places: Vec<Named>,
    /// Those who hold power or want it, each with what they control and what they resent.
    factions: Vec<Named>,
    pressures: Vec<Named>,
    /// Life in a body here: weather, food, clothes, sleep, work, smells, ailments.
    physicalities: Vec<String>,
}

pub struct Setting(pub Assignment);

impl Step for Setting {
    fn header(&self) -> Header {
        Header::new("setting", Role::Architect, "Work out the world")
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let words = self.0.in_brief(Scale::of(book).pick(250, 650, 1_200));
        let plans = &[Plan::Treatment, Plan::Premise];
        let prompt = self.0.main_prompt(book, "setting", plans)?;
        Ok(prompt
            .var("reply_words", words)
            .reply_words(words)
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let reply: Reply = form::read(reply)?;
        form::count("places", &reply.places, 1..=usize::MAX)?;
        form::count("factions", &reply.factions, 1..=usize::MAX)?;
        form::count("pressures", &reply.pressures, 1..=usize::MAX)?;
        form::count("physicalities", &reply.physicalities, 1..=usize::MAX)?;
        let (rules, physicalities) = (bullets(&reply.rules), bullets(&reply.physicalities));
        let pages = [
            page("Setting", &[("", &reply.overview), ("Rules", &rules)]),
            page("Geography", &[("", &form::named(&reply.places))]),
            page("Politics", &[("", &form::named(&reply.factions))]),
            page("Pressure dynamics", &[("", &form::named(&reply.pressures))]),
            page("Physicalities", &[("", &physicalities)]),
        ];
        self.0
            .deliver(book, &Vec::from_iter(layout::WORLD.into_iter().zip(pages)))
    }
}
