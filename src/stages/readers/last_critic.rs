//! The critic's one pass over the finished book, for faults that no single chapter shows.

use schemars::JsonSchema;
use serde::Deserialize;

use super::actions::{self, Action};
use super::whole_book::WholeBook;
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, material, reply};
use crate::task::{BookOptions, Header, Progress, Refusal, Step};

const REVIEW: &str = "reviews/final-critic.md";
const BACK_EDITS: usize = 2;

pub fn progress(book: &Book, options: &BookOptions) -> Result<Progress> {
    if book.has_text(REVIEW)? {
        return Ok(Progress::Settled);
    }
    let reader = "a critic who will judge the book from end to end";
    let whole_book = WholeBook {
        name: "final".to_owned(),
        role: Role::Critic,
        reader,
    };
    let unread = whole_book.parts_unread(book)?;
    unread.then(|| {
        Ok(Progress::step(CriticiseBook {
            whole_book,
            options: options.clone(),
        }))
    })
}

#[derive(Deserialize, JsonSchema)]
struct BookCritique {
    verdict: String,
    actions: Vec<Action>,
}

struct CriticiseBook {
    whole_book: WholeBook,
    options: BookOptions,
}

impl Step for CriticiseBook {
    fn header(&self) -> Header {
        Header::new("book-critique", Role::Critic, "Criticise the whole book")
            .under("final")
            .clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        Ok((self.whole_book.show(book, Prompt::new("book-critique"))?)
            .optional(
                "The treatment",
                material::read(book, layout::TREATMENT)?,
                Keep::End,
            )
            .var("back_edits", BACK_EDITS)
            .json::<BookCritique>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let BookCritique { verdict, actions } = reply::plan_json(raw)?;
        if verdict.trim().is_empty() {
            return Err(Refusal::because("The verdict is empty."));
        }
        let actions = actions::route(book, actions, BACK_EDITS, &self.options)?;
        let verdict = reply::inert_line(&verdict);
        let review = format!("# The critic on the whole book\n\n{verdict}\n\n{actions}");
        book.write(REVIEW, review)?;
        Ok(WholeBook::close(book)?)
    }
}
