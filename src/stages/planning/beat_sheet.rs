//! The Save the Cat genre and beats. The model gives shares, and code turns them into words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{Assignment, Plan};
use super::exit::structure::BEATS;
use super::form;
use super::scale::{Scale, apportion};
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::markdown;
use crate::prompt::Prompt;
use crate::task::{Header, Refusal, Step};

/// The usual share and the work of each of [`BEATS`].
pub const USUAL: [(usize, &str); BEATS.len()] = [
    (1, "a hook, and someone to root for"),
    (1, "the book's question passes unnoticed"),
    (8, "what they have, lack and could lose"),
    (2, "what cannot be ignored"),
    (8, "trying to ignore it"),
    (2, "a choice that shuts a door"),
    (3, "the relationship in which the question is argued"),
    (24, "what the pitch promised"),
    (3, "a win or loss that is not what it seems"),
    (21, "the old methods make it worse"),
    (2, "the worst, by their own doing"),
    (4, "it seems beyond saving"),
    (2, "a new choice, from things already seen"),
    (18, "the biggest scene, and the genre's pay-off"),
    (1, "the treatment's final image"),
];

#[derive(Serialize, Deserialize, JsonSchema)]
enum Genre {
    #[serde(rename = "Monster in the House")]
    MonsterInTheHouse,
    #[serde(rename = "Golden Fleece")]
    GoldenFleece,
    #[serde(rename = "Out of the Bottle")]
    OutOfTheBottle,
    #[serde(rename = "Dude with a Problem")]
    DudeWithAProblem,
    #[serde(rename = "Rites of Passage")]
    RitesOfPassage,
    #[serde(rename = "Buddy Love")]
    BuddyLove,
    Whydunit,
    #[serde(rename = "Fool Triumphant")]
    FoolTriumphant,
    Institutionalized,
    Superhero,
}

displayed_as_stored!(Genre);

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    genre: Genre,
    why: String,
    /// All fifteen, in order.
    beats: Vec<Beat>,
    /// Events of the treatment for which you found no beat. There should be none.
    #[serde(default)]
    orphans: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Beat {
    /// Its percentage of the book.
    #[schemars(range(min = 0, max = 60))]
    share: f64,
    /// The part of the treatment that it comes from.
    act: Act,
    what: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Act {
    I,
    #[serde(rename = "II-A")]
    IIa,
    #[serde(rename = "II-B")]
    IIb,
    #[serde(rename = "III")]
    Third,
}

const ACTS: [(Act, &str); 4] = [
    (Act::I, "Act I"),
    (Act::IIa, "Act II-A"),
    (Act::IIb, "Act II-B"),
    (Act::Third, "Act III"),
];

pub struct BeatSheet(pub Assignment);

impl Step for BeatSheet {
    fn header(&self) -> Header {
        Header::new(
            "beat-sheet",
            Role::Architect,
            "Plan the story's fifteen main beats",
        )
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let words = self.0.in_brief(Scale::of(book).pick(15, 30, 45));
        let beats = BEATS.iter().zip(USUAL).map(|(names, (share, work))| {
            serde_json::json!({"name": names[0], "share": share, "work": work})
        });
        let plans = &[Plan::Treatment, Plan::Conflicts];
        Ok(self
            .0
            .main_prompt(book, "beat-sheet", plans)?
            .var("beats", Vec::from_iter(beats))
            .var("beat_words", words)
            .reply_words(words * 21 + 150)
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let reply: Reply = form::read(reply)?;
        form::count("beats", &reply.beats, BEATS.len()..=BEATS.len())?;
        let mut crosswalk = Vec::new();
        for (act, name) in ACTS {
            let beats = (1_u32..).zip(&reply.beats).filter(|(_, b)| b.act == act);
            let numbers = Vec::from_iter(beats.map(|(number, _)| number.to_string()));
            if numbers.is_empty() {
                return Err(Refusal::because(format!(
                    "No beat comes from {name} of the treatment."
                )));
            }
            crosswalk.push(format!("{name} → beats {}", numbers.join(", ")));
        }
        if !reply.orphans.is_empty() && !self.0.is_derived() {
            return Err(Refusal::because(format!(
                "Give each of these to a beat: {}",
                reply.orphans.join("; ")
            )));
        }
        for orphan in &reply.orphans {
            crosswalk.push(format!("In no beat → {orphan}"));
        }

        let shares: Vec<usize> = reply
            .beats
            .iter()
            .map(|beat| (beat.share * 10.0) as usize)
            .collect();
        let words = apportion(book.state().target(), &shares);
        let beats = reply.beats.iter().enumerate().map(|(index, beat)| {
            format!(
                "### {}. {} ({} words)\n\n{}\n\n",
                index + 1,
                BEATS[index][0],
                words[index],
                beat.what
            )
        });
        let sections = [
            (&*format!("Genre: {}", reply.genre), &*reply.why),
            ("Beat sheet", &beats.collect::<String>()),
            ("Crosswalk", &markdown::bullets(crosswalk)),
        ];
        let page = markdown::page("Save the Cat", &sections);
        self.0.deliver(book, &[(layout::GENRE_STC, page)])
    }
}
