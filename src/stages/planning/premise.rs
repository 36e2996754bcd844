//! The logline and premise, and a title if the author gave none.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{Assignment, Plan};
use super::record::Planning;
use super::scale::Scale;
use super::{form, names};
use crate::book::{Book, Effort, NewBook, Pause, Role, layout};
use crate::error::Result;
use crate::markdown;
use crate::markdown::sections::{self, Sections};
use crate::prompt::reply::inert_line;
use crate::prompt::{Prompt, material};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text;

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    /// Null if the book already has one.
    #[serde(default, deserialize_with = "form::optional")]
    title: Option<String>,
    /// At most 30 words.
    logline: String,
    premise: String,
    /// What you settled that the author left open, such as period or tone; a few words each.
    #[serde(default)]
    decided: Vec<String>,
    /// The number of chapters, only if the author asked for one; otherwise null.
    #[schemars(range(min = 1, max = 2000))]
    chapters: Option<u32>,
}

const DECIDED: &str = "Decided for the author";

/// What the planner settled that the author had left open, as the premise's page now lists it.
pub fn decided(book: &Book) -> Result<Vec<String>> {
    let page = Sections::of(&material::read(book, layout::PREMISE)?);
    let lines = page
        .find(DECIDED)
        .into_iter()
        .flat_map(|it| it.body.lines());
    Ok(lines
        .filter_map(sections::list_item)
        .map(text::one_line)
        .collect())
}

/// A classic book keeps its page, and so its prompts, unless the author is to approve it.
fn lists_decisions(book: &Book) -> bool {
    book.config().effort != Effort::Classic || book.config().approve.contains(&Pause::Plan)
}

pub struct Premise(pub Assignment);

pub fn is_untitled(book: &Book) -> bool {
    book.state().novel.title == NewBook::default().title
}

pub fn progress(book: &Book, assignment: Assignment) -> Result<Progress> {
    match is_untitled(book) && !assignment.is_derived() {
        true => Ok(Progress::step(Premise(assignment))),
        false => assignment.step_if_owed(Premise),
    }
}

impl Step for Premise {
    fn header(&self) -> Header {
        Header::new("premise", Role::Architect, "Write the logline and premise")
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let words = Scale::of(book).pick(100, 130, 150);
        Ok((self.0.main_prompt(book, "premise", &[Plan::Concept])?)
            .var("premise_words", words)
            .var("initials", names::initials(book)?)
            .var("untitled", is_untitled(book) && !self.0.is_derived())
            .reply_words(words + 120)
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let reply: Reply = form::read(reply)?;
        if !self.0.is_derived() {
            names::refuse_stock(book, &format!("{} {}", reply.logline, reply.premise))?;
            if is_untitled(book) {
                set_title(book, reply.title.as_deref())?;
            }
            if reply.chapters.is_some() {
                Planning::amend(book, |planning| planning.chapters = reply.chapters)?;
            }
            if !reply.decided.is_empty() {
                book.log(format!(
                    "Decided for the author: {}",
                    reply.decided.join("; ")
                ));
            }
        }
        let decided = reply.decided.iter().map(|it| inert_line(it));
        let is_listed = !self.0.is_derived() && lists_decisions(book);
        let decided = markdown::bullets(decided.filter(|it| is_listed && !it.is_empty()));
        let sections = [
            ("Logline", &*reply.logline),
            ("Premise", &reply.premise),
            (DECIDED, &decided),
        ];
        let page = markdown::page(&book.state().novel.title, &sections);
        self.0.deliver(book, &[(layout::PREMISE, page)])
    }
}

fn set_title(book: &mut Book, title: Option<&str>) -> Result<(), Refusal> {
    let title = title
        .map(|title| title.trim_matches(['"', '“', '”', '*', ' ']))
        .unwrap_or_default();
    let novel = &mut book.state_mut().novel;
    if title == novel.title || !(1..=20).contains(&text::count_words(title)) {
        return Err(Refusal::because(
            "The book has no title yet. Give it one, of a few words, in `title`.",
        ));
    }
    if novel.slug == text::slug(&novel.title) {
        novel.slug = text::slug(title);
    }
    novel.title = title.to_owned();
    if book.config().effort.concepts() > 0 {
        Planning::amend(book, |planning| planning.title = Some(title.to_owned()))?;
    }
    Ok(())
}
