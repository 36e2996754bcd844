//! The knitting circle, which reads for structure at 30, 50 and 80% of the book.

use schemars::JsonSchema;
use serde::Deserialize;

use super::actions::{self, Action};
use super::knitting_gates;
use super::whole_book::WholeBook;
use crate::book::state::Knitting;
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, reply};
use crate::stages::context;
use crate::stages::drafting::PipelineRecord;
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
        if !book
            .config()
            .effort
            .knits(book.state().target().max(book.words()?))
        {
            return Ok(excuse(latest));
        }
        let reader = "a reading group that will discuss the book's shape";
        let whole_book = WholeBook {
            name: latest.to_string(),
            role: Role::KnittingCircle,
            reader,
        };
        let unread = whole_book.parts_unread(book)?;
        return unread.then(|| {
            Ok(Progress::step(Discuss {
                gates,
                latest,
                whole_book,
                options: options.clone(),
            }))
        });
    }
    let Some(&gate) = due.first() else {
        return Ok(Progress::Settled);
    };
    let summary = format!("Go on past the {}% mark", gate.percent());
    let header = Header::mechanical("set-gate", summary).numbered(gate);
    Ok(Progress::mechanical(header, move |book| {
        knitting_gates::set_gate(book, gate, true)
    }))
}

/// Leaves a review that says why there is none.
fn excuse(gate: Knitting) -> Progress {
    let percent = gate.percent();
    let summary = format!("Skip the review at {percent}%, which this effort leaves out");
    let header = Header::mechanical("skip-knitting", summary).numbered(percent);
    Progress::mechanical(header, move |book| {
        let effort = book.config().effort;
        let instead = match effort.reads_whole_book() {
            true => "The last critic reads it whole instead, in `final-critic.md`.",
            false => "No reader judges its shape.",
        };
        let review = format!(
            "# Knitting circle: {percent}%\n\nThe circle did not meet. At `{effort}` effort it \
             does not read so short a book.\n{instead}\n"
        );
        book.write(&layout::knitting_review(gate), review)
    })
}

/// The share of the book that is written, counting the rest at its planned length.
fn percent_written(book: &Book) -> Result<usize> {
    let (written, mut planned) = (book.words()?, 0);
    for entry in &book.state().chapters {
        if !book.draft(entry.number)?.has_prose() {
            planned += entry.target_words;
        }
    }
    Ok(written * 100 / (written + planned).max(1))
}

#[derive(Deserialize, JsonSchema)]
struct Discussion {
    #[schemars(length(min = 1))]
    talk: Vec<Remark>,
    actions: Vec<Action>,
}

#[derive(Deserialize, JsonSchema)]
struct Remark {
    reader: Member,
    says: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Member {
    Plot,
    People,
    Trade,
    Quitter,
}

struct Discuss {
    gates: Vec<Knitting>,
    latest: Knitting,
    whole_book: WholeBook,
    options: BookOptions,
}

impl Discuss {
    /// The later it is, the more a change to an early chapter disturbs.
    fn back_edits(&self, book: &Book) -> usize {
        let effort = book.config().effort;
        match self.latest {
            _ if effort.fixes_facts() && !effort.fixes_notes() => 0,
            Knitting::At30 => 3,
            Knitting::At50 => 2,
            Knitting::At80 => 1,
        }
    }
}

impl Step for Discuss {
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
                let faults = PipelineRecord::of(book, chapter)?.critic.serious_faults();
                for fault in faults {
                    unmended += &format!("- Chapter {chapter}: {fault}\n");
                }
            } else if let Some(entry) = context::outline_entry(book, chapter)? {
                planned += &format!("{}\n\n", entry.trim());
            }
        }
        let chapters = book.state().chapters.len();
        Ok((self.whole_book.show(book, Prompt::new("knitting"))?)
            .optional("Faults that line edits could not mend", unmended, Keep::End)
            .optional("The plan for the chapters to come", planned, Keep::Start)
            .var("percent", percent_written(book)?)
            .var("late", self.latest == Knitting::At80)
            .var("heeded", book.config().effort.fixes_facts())
            .var("written", written)
            .var("chapters", chapters)
            .var("whole", written as usize == chapters)
            .var("back_edits", self.back_edits(book))
            .json::<Discussion>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Discussion { talk, actions } = reply::bounded_json(raw)?;
        if talk.iter().all(|remark| remark.says.trim().is_empty()) {
            return Err(Refusal::because(
                "The readers say nothing. Give their talk.",
            ));
        }
        let most = self.back_edits(book);
        let actions = actions::route(book, actions, most, &self.options)?;
        let marks: Vec<String> = self
            .gates
            .iter()
            .map(|gate| format!("{}%", gate.percent()))
            .collect();
        let line =
            |Remark { reader, says }| format!("**{reader:?}:** {}\n\n", reply::inert_line(&says));
        let talk: String = talk.into_iter().map(line).collect();
        let review = format!(
            "# Knitting circle: {}\n\n## Transcript\n\n{talk}{actions}",
            marks.join(" and ")
        );
        for gate in &self.gates {
            book.write(&layout::knitting_review(*gate), &review)?;
        }
        Ok(WholeBook::close(book)?)
    }
}
