//! Checks the book's final image against the one that was planned.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, reply};
use crate::stages::context;
use crate::stages::drafting::{Order, Record};
use crate::task::{BookOptions, Header, Progress, Refusal, Step};
use crate::text::{Quotes, one_line};

const REVIEW: &str = "reviews/ending.md";

pub fn progress(book: &Book, _: &BookOptions) -> Result<Progress> {
    let Some(chapter) = book.state().numbers().last() else {
        return Ok(Progress::Settled);
    };
    // An imported ending is where its treatment came from, so it cannot have drifted.
    if book.has_text(REVIEW)? || !book.has_text(layout::TREATMENT)? || book.meta(chapter)?.imported
    {
        return Ok(Progress::Settled);
    }
    Ok(Progress::step(Compare { chapter }))
}

#[derive(Deserialize, JsonSchema)]
struct Ending {
    quote: String,
    reason: String,
    verdict: Verdict,
    /// Empty unless it drifted.
    #[serde(default)]
    fix: String,
}

#[derive(Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Matches,
    Earned,
    Drifted,
}

struct Compare {
    chapter: u32,
}

impl Step for Compare {
    fn header(&self) -> Header {
        Header::new(
            "ending",
            Role::Critic,
            "Check the final image against the plan",
        )
        .under("final")
        .clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        Ok(Prompt::new("ending")
            .important(
                "The treatment",
                context::read(book, layout::TREATMENT)?,
                Keep::End,
            )
            .important(
                "The last chapter",
                context::read(book, &layout::draft(self.chapter))?,
                Keep::End,
            )
            .reply_words(250)
            .json::<Ending>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Ending {
            quote,
            reason,
            verdict,
            fix,
        } = reply::plan_json(raw)?;
        if !Quotes::new(&book.draft(self.chapter)?.source).contains(&quote) {
            return Err(Refusal::because(
                "The quote is not in the last chapter. Copy its words exactly.",
            ));
        }
        let order = Order {
            what: reply::inert_line(&fix),
            why: reply::inert_line(&reason),
            quote: one_line(&quote),
        };
        let mut review = format!(
            "# The final image: {verdict:?}\n\n> {}\n\n{}\n",
            order.quote, order.why
        );
        if verdict == Verdict::Drifted {
            if order.what.is_empty() {
                return Err(Refusal::because("Say in `fix` what should change."));
            }
            review += &format!("\nFor the editor: {}\n", order.what);
            Record::amend(book, self.chapter, |record| record.orders.push(order))?;
        }
        Ok(book.write(REVIEW, review)?)
    }
}
