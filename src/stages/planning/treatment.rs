//! The treatment, and its revision when a later phase sends it back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assignment::{self, Assignment, Plan, Source};
use super::form::{self, Named};
use super::names;
use super::record::Planning;
use super::scale::Scale;
use crate::book::state::Phase;
use crate::book::{Book, Role, chapters_where, layout};
use crate::error::Result;
use crate::markdown;
use crate::markdown::sections::Sections;
use crate::prompt::Prompt;
use crate::prompt::material;
use crate::task::{Header, Progress, Refusal, Step};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Reply {
    /// Up to the choice that commits the protagonist.
    act_one: String,
    /// Up to the turn at the middle.
    act_two_a: String,
    /// Up to the lowest point.
    act_two_b: String,
    /// The climax.
    act_three: String,
    /// How matters stand when it is over.
    ending: String,
    final_image: String,
    themes: Vec<Named>,
}

struct Treatment {
    assignment: Assignment,
    /// Empty for a first draft.
    objections: Vec<String>,
}

pub fn progress(assignment: Assignment) -> Result<Progress> {
    assignment.step_if_owed(|assignment| Treatment {
        assignment,
        objections: Vec::new(),
    })
}

/// The revision that a later phase has asked for, if one has.
pub fn sent_back(book: &Book) -> Result<Progress> {
    let objections = Planning::of(book)?.objections.clone();
    if objections.is_empty() {
        return Ok(Progress::Settled);
    }
    let assignment = Assignment::new(book, Phase::Treatment, Source::Idea)?;
    Ok(Progress::step(Treatment {
        assignment,
        objections,
    }))
}

/// Each phase may do so once, and never for an author's own manuscript.
pub fn may_send_back(book: &Book, assignment: &Assignment, by: Phase) -> Result<bool> {
    Ok(!assignment.is_derived() && !Planning::of(book)?.sent_back_by.contains(&by))
}

pub fn send_back(book: &mut Book, by: Phase, objections: Vec<String>) -> Result<()> {
    book.log(format!(
        "The {by} phase sent the treatment back: {}",
        objections.join(" ")
    ));
    Planning::amend(book, |planning| {
        planning.sent_back_by.push(by);
        planning.objections = objections;
    })
}

impl Step for Treatment {
    fn header(&self) -> Header {
        match self.objections.is_empty() {
            true => Header::new("treatment", Role::Architect, "Write the treatment"),
            false => Header::new("treatment", Role::Architect, "Revise the treatment")
                .numbered("revision"),
        }
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let act_words = Scale::of(book).pick(60, 160, 280);
        let unwritten = chapters_where(book, |n| Ok(!book.draft(n)?.has_prose()))?;
        let plans: &[Plan] = match self.objections.is_empty() {
            true => &[Plan::Premise, Plan::Attractors],
            false => &[Plan::Premise, Plan::CastList],
        };
        Ok((self.assignment.main_prompt(book, "treatment", plans)?)
            .essential("Why it came back", markdown::bullets(&self.objections))
            .var("sent_back", !self.objections.is_empty())
            .var("unfinished", !unwritten.is_empty())
            .var("initials", names::initials(book)?)
            .var("act_words", act_words)
            .reply_words(act_words * 5)
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let reply: Reply = form::read(reply)?;
        form::count("themes", &reply.themes, 2..=4)?;
        if reply.ending.ends_with('?') && !self.assignment.is_derived() {
            return Err(Refusal::because(
                "`ending` closes on a question. Say what happens.",
            ));
        }
        let premise = Sections::of(&material::read(book, layout::PREMISE)?);
        let logline = premise.find("logline").map(|s| s.first_paragraph());
        let ending = format!("{}\n\n**Final image:** {}", reply.ending, reply.final_image);
        let sections = [
            ("Premise", logline.unwrap_or_default()),
            ("Act I", &reply.act_one),
            ("Act II-A", &reply.act_two_a),
            ("Act II-B", &reply.act_two_b),
            ("Act III", &reply.act_three),
            ("Ending", &ending),
            ("Themes", &form::named(&reply.themes)),
        ];
        let page = markdown::page("Treatment", &sections);
        if !self.assignment.is_derived() {
            names::refuse_stock(book, &page)?;
        }
        if !self.objections.is_empty() {
            Planning::amend(book, |planning| planning.objections.clear())?;
        }
        assignment::rewrite(book, layout::TREATMENT, &page)?;
        self.assignment.check(book, &[layout::TREATMENT])
    }
}
