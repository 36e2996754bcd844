//! What a reader of the whole book asks for, and where each request goes.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::book::Book;
use crate::book::annotation::Annotation;
use crate::error::Result;
use crate::markdown;
use crate::prompt::Problems;
use crate::prompt::reply::inert_line;
use crate::stages::context;
use crate::stages::drafting::PipelineRecord;
use crate::task::{BookOptions, Refusal};
use crate::text::{Quotes, one_line};

const MOST_ACTIONS: usize = 8;

#[derive(Deserialize, JsonSchema)]
pub struct Action {
    chapter: u32,
    kind: ActionKind,
    /// The place in that chapter. Empty if the chapter is not written yet.
    #[serde(default)]
    quote: String,
    why: String,
    /// The change, in a sentence or two.
    what: String,
    severity: Priority,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ActionKind {
    Pacing,
    Emphasis,
    Omission,
    Addition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Priority {
    High,
    Medium,
    Low,
}

/// Sends each action to its chapter: a back-edit if it is written, a change of plan if not.
/// Returns the actions as a section of the review.
pub fn route(
    book: &mut Book,
    mut actions: Vec<Action>,
    mut back_edits: usize,
    options: &BookOptions,
) -> Result<String, Refusal> {
    actions.sort_by_key(|action| action.severity);
    actions.truncate(MOST_ACTIONS);
    let mut problems = Problems::default();
    let (mut section, mut listed, mut dropped) = ("## Structural actions\n".to_owned(), 0, 0);
    for action in actions.into_iter().map(Action::tidied) {
        let (chapter, quote) = (action.chapter, &action.quote);
        if book.state().chapter(chapter).is_none() {
            problems.push(format!("The book has no chapter {chapter}."));
            continue;
        }
        let draft = book.draft(chapter)?;
        let (written, high) = (draft.has_prose(), action.severity == Priority::High);
        if written && !Quotes::new(&draft.source).contains(quote) {
            match high {
                true => problems.push(format!(
                    "\"{quote}\" is not in chapter {chapter}. Copy its words exactly."
                )),
                false => dropped += 1,
            }
            continue;
        }
        let outcome = if high && !written {
            action.adjust_plan(book)?
        } else if high && back_edits > 0 {
            back_edits -= 1;
            action.request_edit(book, options)?
        } else {
            "advice"
        };
        listed += 1;
        section += &action.entry(listed, written, outcome);
    }
    problems.check()?;
    if listed == 0 {
        section += "\nNone.\n";
    }
    if dropped > 0 {
        section +=
            &format!("\nActions dropped because their quotes are not in the book: {dropped}.\n");
    }
    Ok(section)
}

impl Action {
    fn tidied(self) -> Self {
        Self {
            quote: one_line(&self.quote),
            why: inert_line(&self.why),
            what: inert_line(&self.what),
            ..self
        }
    }

    /// Returns the action's outcome, in words for the review.
    fn adjust_plan(&self, book: &mut Book) -> Result<&'static str> {
        let (chapter, what, why) = (self.chapter, &self.what, &self.why);
        let old = book.text(context::ADJUSTMENTS)?;
        let old = old
            .as_deref()
            .map_or("# Changes to the plan", str::trim_end);
        book.write(
            context::ADJUSTMENTS,
            format!("{old}\n\n## Chapter {chapter}\n\n- {what} ({why})\n"),
        )?;
        Ok("added to the chapter's plan")
    }

    /// Returns the action's outcome, in words for the review.
    fn request_edit(&self, book: &mut Book, options: &BookOptions) -> Result<&'static str> {
        let request = Annotation::request(self.quote.clone(), self.why.clone(), self.what.clone());
        PipelineRecord::amend(book, self.chapter, |record| record.requests.push(request))?;
        Ok(match options.may_edit(book, self.chapter)? {
            true => "sent to the editor",
            false => "held until the author allows edits",
        })
    }

    /// The action as the review lists it. Only a written chapter can be quoted.
    fn entry(&self, number: usize, written: bool, outcome: &str) -> String {
        let (kind, chapter) = (self.kind, self.chapter);
        let severity = format!("{:?}", self.severity).to_uppercase();
        let mut entry =
            format!("\n### S{number} — {kind:?} in chapter {chapter} | severity: {severity}\n\n");
        if written {
            entry += &format!("> {}\n\n", self.quote);
        }
        let fields = [
            ("What", &*self.what),
            ("Why", &self.why),
            ("Outcome", outcome),
        ];
        entry + &markdown::labelled(fields)
    }
}
