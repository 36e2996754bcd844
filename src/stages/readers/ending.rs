//! Checks the book's final image against the one that was planned.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::book::annotation::Annotation;
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::reply::inert_line;
use crate::prompt::{Keep, Prompt, material, reply};
use crate::stages::drafting::PipelineRecord;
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
    Ok(Progress::step(CheckEnding { chapter }))
}

#[derive(Deserialize, JsonSchema)]
struct Ending {
    quote: String,
    reason: String,
    verdict: Fit,
    /// Empty unless it drifted.
    #[serde(default)]
    fix: String,
}

#[derive(Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Fit {
    Matches,
    Earned,
    Drifted,
}

struct CheckEnding {
    chapter: u32,
}

impl Step for CheckEnding {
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
                material::read(book, layout::TREATMENT)?,
                Keep::End,
            )
            .important(
                "The last chapter",
                material::read(book, &layout::draft(self.chapter))?,
                Keep::End,
            )
            .reply_words(250)
            .json::<Ending>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let ending: Ending = reply::plan_json(raw)?;
        let (fit, quote) = (ending.verdict, one_line(&ending.quote));
        let (reason, fix) = (inert_line(&ending.reason), inert_line(&ending.fix));
        if !Quotes::new(&book.draft(self.chapter)?.source).contains(&quote) {
            return Err(Refusal::because(
                "The quote is not in the last chapter. Copy its words exactly.",
            ));
        }
        let mut review = format!("# The final image: {fit:?}\n\n> {quote}\n\n{reason}\n");
        if fit == Fit::Drifted {
            if fix.is_empty() {
                return Err(Refusal::because("Say in `fix` what should change."));
            }
            review += &format!("\nFor the editor: {fix}\n");
            let request = Annotation::request(quote, reason, fix);
            PipelineRecord::amend(book, self.chapter, |record| record.requests.push(request))?;
        }
        Ok(book.write(REVIEW, review)?)
    }
}
