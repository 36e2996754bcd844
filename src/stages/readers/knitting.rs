//! The knitting circle, which reads for structure at 30, 50 and 80% of the book.

use schemars::JsonSchema;
use serde::Deserialize;

use super::actions::{self, Action};
use super::knitting_gates;
use super::sitting::Sitting;
use crate::book::state::Knitting;
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, reply};
use crate::stages::context;
use crate::stages::drafting::Record;
use crate::task::{BookOptions, Header, Progress, Refusal, Step};

/// One review serves all the gates that lack one. The planner comes back to set them only when
/// the review's back-edits have been made and judged.
pub fn progress(book: &Book, options: &BookOptions) -> Result<Progress> {
    let due = knitting_gates::due_gates(book)?;
    let mut gates = Vec::new();
    for gate in Knitting::ALL {
        let owed = due.contains(&gate) || book.state().knitted(gate);
        if owed && !book.has_text(&layout::knitting_review(gate))? {
            gates.push(gate);
        }
    }
    if let Some(&latest) = gates.last() {
        let reader = "a reading group that will discuss the book's shape";
        let sitting = Sitting {
            name: latest.to_string(),
            role: Role::KnittingCircle,
            reader,
        };
        let unread = sitting.parts_unread(book)?;
        return unread.then(|| {
            Ok(Progress::step(Meet {
                gates,
                latest,
                sitting,
                options: options.clone(),
            }))
        });
    }
    let Some(&gate) = due.first() else {
        return Ok(Progress::Settled);
    };
    let header = Header::mechanical("set-gate", format!("Pass the {gate} gate")).numbered(gate);
    Ok(Progress::mechanical(header, move |book| {
        knitting_gates::set_gate(book, gate, true)
    }))
}

#[derive(Deserialize, JsonSchema)]
struct Meeting {
    #[schemars(length(min = 1))]
    talk: Vec<Turn>,
    actions: Vec<Action>,
}

#[derive(Deserialize, JsonSchema)]
struct Turn {
    reader: Reader,
    says: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Reader {
    Plot,
    People,
    Trade,
    Quitter,
}

struct Meet {
    gates: Vec<Knitting>,
    latest: Knitting,
    sitting: Sitting,
    options: BookOptions,
}

impl Meet {
    /// The later it is, the more a change to an early chapter disturbs.
    fn back_edits(&self) -> usize {
        match self.latest {
            Knitting::At30 => 3,
            Knitting::At50 => 2,
            Knitting::At80 => 1,
        }
    }
}

impl Step for Meet {
    fn header(&self) -> Header {
        let summary = format!("Discuss the book's shape at {}%", self.latest.percent());
        Header::new("knitting", Role::KnittingCircle, summary)
            .numbered(self.latest.percent())
            .clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let (mut written, mut planned, mut unmended) = (0, String::new(), String::new());
        for chapter in book.state().numbers() {
            if book.draft(chapter)?.has_prose() {
                written = chapter;
                let faults = Record::of(book, chapter)?.critic.unmended();
                unmended.extend(
                    faults
                        .iter()
                        .map(|fault| format!("- Chapter {chapter}: {fault}\n")),
                );
            } else if let Some(entry) = context::outline_entry(book, chapter)? {
                planned += &format!("{}\n\n", entry.trim());
            }
        }
        let chapters = book.state().chapters.len();
        Ok((self.sitting.show(book, Prompt::new("knitting"))?)
            .optional("Faults that line edits could not mend", unmended, Keep::End)
            .optional("The plan for the chapters to come", planned, Keep::Start)
            .var("percent", self.latest.percent())
            .var("written", written)
            .var("chapters", chapters)
            .var("whole", written as usize == chapters)
            .var("back_edits", self.back_edits())
            .json::<Meeting>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Meeting { talk, actions } = reply::plan_json(raw)?;
        if talk.iter().all(|turn| turn.says.trim().is_empty()) {
            return Err(Refusal::because(
                "The readers say nothing. Give their talk.",
            ));
        }
        let actions = actions::route(book, actions, self.back_edits(), &self.options)?;
        let marks: Vec<String> = self
            .gates
            .iter()
            .map(|gate| format!("{}%", gate.percent()))
            .collect();
        let talk: String = talk
            .iter()
            .map(|turn| {
                format!(
                    "**{:?}:** {}\n\n",
                    turn.reader,
                    reply::inert_line(&turn.says)
                )
            })
            .collect();
        let review = format!(
            "# Knitting circle: {}\n\n## Transcript\n\n{talk}{actions}",
            marks.join(" and ")
        );
        for gate in &self.gates {
            book.write(&layout::knitting_review(*gate), &review)?;
        }
        Ok(Sitting::close(book)?)
    }
}
