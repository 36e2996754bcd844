//! What a reader of the whole book asks for, and where each request goes.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Result;
use crate::plan::chapter::{Order, Record};
use crate::plan::{BookOptions, Refusal};
use crate::project::Book;
use crate::roles::{Problems, context};
use crate::text::{Quotes, one_line};

const MOST_ACTIONS: usize = 8;

#[derive(Deserialize, JsonSchema)]
pub struct Action {
    chapter: u32,
    kind: Kind,
    /// The place in that chapter. Empty if the chapter is not written yet.
    #[serde(default)]
    quote: String,
    why: String,
    /// The change, in a sentence or two.
    what: String,
    severity: Severity,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Pacing,
    Emphasis,
    Omission,
    Addition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Severity {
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
    for Action {
        chapter,
        kind,
        quote,
        why,
        what,
        severity,
    } in actions
    {
        let (quote, why, what) = (one_line(&quote), one_line(&why), one_line(&what));
        if book.state().chapter(chapter).is_none() {
            problems.push(format!("The book has no chapter {chapter}."));
            continue;
        }
        let draft = book.draft(chapter)?;
        let high = severity == Severity::High;
        if draft.has_prose() && !Quotes::new(&draft.source).contains(&quote) {
            match high {
                true => problems.push(format!(
                    "\"{quote}\" is not in chapter {chapter}. Copy its words exactly."
                )),
                false => dropped += 1,
            }
            continue;
        }
        let fate = if !draft.has_prose() && high {
            adjust_plan(book, chapter, &what, &why)?;
            "added to the chapter's plan"
        } else if high && back_edits > 0 {
            back_edits -= 1;
            let order = Order {
                what: what.clone(),
                why: why.clone(),
                quote: quote.clone(),
            };
            Record::amend(book, chapter, |record| record.orders.push(order))?;
            if options.may_edit(book, chapter)? {
                "sent to the editor"
            } else {
                "held until the author allows edits"
            }
        } else {
            "advice"
        };
        listed += 1;
        let severity = format!("{severity:?}").to_uppercase();
        section +=
            &format!("\n### S{listed} — {kind:?} in chapter {chapter} | severity: {severity}\n\n");
        if draft.has_prose() {
            section += &format!("> {quote}\n\n");
        }
        section += &format!("- **What:** {what}\n- **Why:** {why}\n- **Outcome:** {fate}\n");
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

fn adjust_plan(book: &mut Book, chapter: u32, what: &str, why: &str) -> Result<()> {
    let old = book.text(context::ADJUSTMENTS)?;
    let old = old
        .as_deref()
        .map_or("# Changes to the plan", str::trim_end);
    book.write(
        context::ADJUSTMENTS,
        format!("{old}\n\n## Chapter {chapter}\n\n- {what} ({why})\n"),
    )
}
