//! Who the book is for. If it is for nobody, the treatment goes back once.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{self, Assignment, Plan};
use super::scale::Scale;
use super::{form, treatment};
use crate::book::state::Phase;
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::markdown::{bullets, page};
use crate::prompt::Prompt;
use crate::task::{Header, Refusal, Step};

const UNVERIFIED: &str = "Unverified: these titles, dates and publishers are model-written from \
                          memory. Check each in a library catalogue before you cite it.";

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    reader: String,
    /// One sentence.
    job: String,
    /// What this reader seldom finds, and finds here.
    opportunity: String,
    comps: Vec<Work>,
    anti_comps: Vec<Work>,
    /// Null if the book has a reader. If it has none: why, and what would have to change.
    #[serde(default, deserialize_with = "form::optional")]
    no_reader: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Work {
    title: String,
    author: String,
    year: Option<i32>,
    #[serde(default, deserialize_with = "form::optional")]
    publisher: Option<String>,
    /// What it shares with this book, or how it differs.
    why: String,
}

impl Work {
    fn line(&self) -> String {
        let year = self.year.map(|year| year.to_string());
        let details = [Some(&self.author), self.publisher.as_ref(), year.as_ref()];
        let details: Vec<&str> = details.into_iter().flatten().map(String::as_str).collect();
        format!(
            "*{}* ({}): {}",
            self.title.trim_matches('*'),
            details.join(", "),
            self.why
        )
    }
}

pub struct ReaderFit(pub Assignment);

impl Step for ReaderFit {
    fn header(&self) -> Header {
        Header::new("reader-fit", Role::Architect, "Find the book's reader")
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let words = self.0.in_brief(Scale::of(book).pick(200, 300, 400));
        let plans = &[Plan::Treatment, Plan::Premise];
        let prompt = self.0.prompt(book, "reader-fit", plans)?;
        let files = assignment::files(Phase::ReaderFit);
        let prompt = self.0.with_authors_text(book, prompt, files)?;
        let may_send_back = treatment::may_send_back(book, &self.0, Phase::ReaderFit)?;
        Ok(prompt
            .var("final", !may_send_back)
            .var("reply_words", words)
            .reply_words(words + 100)
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let reply: Reply = form::read(reply)?;
        if let Some(why) = &reply.no_reader
            && treatment::may_send_back(book, &self.0, Phase::ReaderFit)?
        {
            let objections = vec![format!("The book has no reader. {why}")];
            return Ok(treatment::send_back(book, Phase::ReaderFit, objections)?);
        }
        form::count("comps", &reply.comps, 3..=5)?;
        form::count("anti_comps", &reply.anti_comps, 1..=3)?;
        let audience = [
            ("Who is the reader?", &*reply.reader),
            ("Job to be done", &reply.job),
            ("Opportunity space", &reply.opportunity),
            (
                "This book may be for its author alone",
                reply.no_reader.as_deref().unwrap_or_default(),
            ),
        ];
        let comps = [
            ("", UNVERIFIED),
            ("Comps", &bullets(reply.comps.iter().map(Work::line))),
            (
                "Anti-comps",
                &bullets(reply.anti_comps.iter().map(Work::line)),
            ),
        ];
        let pages = [
            (layout::AUDIENCE, page("Audience", &audience)),
            (layout::COMPS, page("Comparable works", &comps)),
        ];
        self.0.deliver(book, &pages)
    }
}
