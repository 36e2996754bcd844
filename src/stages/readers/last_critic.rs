//! The critic's one pass over the finished book, for faults that no single chapter shows.

use schemars::JsonSchema;
use serde::Deserialize;

use super::actions::{self, Action};
use super::sitting::Sitting;
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, reply};
use crate::stages::context;
use crate::task::{BookOptions, Header, Progress, Refusal, Step};

const REVIEW: &str = "reviews/final-critic.md";
const BACK_EDITS: usize = 2;

pub fn progress(book: &Book, options: &BookOptions) -> Result<Progress> {
    if book.has_text(REVIEW)? {
        return Ok(Progress::Settled);
    }
    let reader = "a critic who will judge the book from end to end";
    let sitting = Sitting {
        name: "final".to_owned(),
        role: Role::Critic,
        reader,
    };
    let unread = sitting.parts_unread(book)?;
    unread.then(|| {
        Ok(Progress::step(Review {
            sitting,
            options: options.clone(),
        }))
    })
}

#[derive(Deserialize, JsonSchema)]
struct Verdict {
    verdict: String,
    actions: Vec<Action>,
}

struct Review {
    sitting: Sitting,
    options: BookOptions,
}

impl Step for Review {
    fn header(&self) -> Header {
        Header::new("book-critique", Role::Critic, "Criticise the whole book")
            .under("final")
            .clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        Ok((self.sitting.show(book, Prompt::new("book-critique"))?)
            .optional(
                "The treatment",
                context::read(book, layout::TREATMENT)?,
                Keep::End,
            )
            .var("back_edits", BACK_EDITS)
            .json::<Verdict>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Verdict { verdict, actions } = reply::plan_json(raw)?;
        if verdict.trim().is_empty() {
            return Err(Refusal::because("The verdict is empty."));
        }
        let actions = actions::route(book, actions, BACK_EDITS, &self.options)?;
        book.write(
            REVIEW,
            format!(
                "# The critic on the whole book\n\n{}\n\n{actions}",
                reply::inert_line(&verdict)
            ),
        )?;
        Ok(Sitting::close(book)?)
    }
}
