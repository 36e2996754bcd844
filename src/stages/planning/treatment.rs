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
use crate::text::Fingerprint;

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

pub struct Treatment {
    assignment: Assignment,
    /// Empty for a first draft.
    objections: Vec<String>,
}

impl Treatment {
    pub fn first(assignment: Assignment) -> Self {
        Self {
            assignment,
            objections: Vec::new(),
        }
    }
}

/// What takes the place of the treatment's last act and ending.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NewEnding {
    act_three: String,
    ending: String,
    final_image: String,
}

/// Whether the treatment stands as a model wrote it, with nothing of the author's in it.
pub fn is_ours(book: &Book) -> Result<bool> {
    Ok(Planning::of(book)?.treatment == Some(fingerprint(book)?))
}

fn fingerprint(book: &Book) -> Result<Fingerprint> {
    Ok(Fingerprint::of(&material::read(book, layout::TREATMENT)?))
}

/// Replaces the page. It stays the author's if they had a hand in the one before.
fn write(book: &mut Book, page: &str) -> Result<()> {
    let is_ours = material::read(book, layout::TREATMENT)?.is_empty() || is_ours(book)?;
    assignment::rewrite(book, layout::TREATMENT, page)?;
    if is_ours && book.config().effort.outline_reviews() > 0 {
        let written = fingerprint(book)?;
        Planning::amend(book, |planning| planning.treatment = Some(written))?;
    }
    Ok(())
}

fn ending_section(ending: &str, final_image: &str) -> String {
    format!("{ending}\n\n**Final image:** {final_image}")
}

/// Only for a treatment that [`is_ours`], whose headings are known.
pub fn amend_ending(book: &mut Book, new: &NewEnding) -> Result<()> {
    let old = material::read(book, layout::TREATMENT)?;
    let ending = ending_section(&new.ending, &new.final_image);
    let amended = |section: &str| match section.lines().next() {
        Some(heading @ "## Act III") => format!("{heading}\n\n{}", new.act_three),
        Some(heading @ "## Ending") => format!("{heading}\n\n{ending}"),
        _ => section.to_owned(),
    };
    let sections = Vec::from_iter(material::sections(&old).into_iter().map(amended));
    book.log("The revised outline changed the treatment's ending.");
    write(book, &material::join(&sections))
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

/// Each phase may do so once, and never for an author's own manuscript. Nor may a merged step,
/// whose other parts are written to the treatment as it is.
pub fn may_send_back(book: &Book, assignment: &Assignment, by: Phase) -> Result<bool> {
    Ok(!assignment.is_derived()
        && !assignment.is_merged()
        && !Planning::of(book)?.sent_back_by.contains(&by))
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
        let act_words = Scale::of(book).pick(100, 160, 280);
        let unwritten = chapters_where(book, |n| Ok(!book.draft(n)?.has_prose()))?;
        let plans: &[Plan] = match self.objections.is_empty() {
            true => &[Plan::Concept, Plan::Premise, Plan::Attractors],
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
        let ending = ending_section(&reply.ending, &reply.final_image);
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
        write(book, &page)?;
        self.assignment.check(book, &[layout::TREATMENT])
    }
}
