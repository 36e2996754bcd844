//! What a reader of the whole book asks for, and where each request goes.

use schemars::JsonSchema;
use serde::Deserialize;

use super::fixes;
use crate::book::annotation::Annotation;
use crate::book::{Book, chapters_where};
use crate::error::Result;
use crate::markdown;
use crate::prompt::Problems;
use crate::prompt::reply::inert_line;
use crate::stages::context;
use crate::stages::drafting::PipelineRecord;
use crate::stages::revision::notes::{NoteKind, NotePlace, Reach, ReaderNote};
use crate::task::{BookOptions, Refusal};
use crate::text::{Quotes, one_line};

const MOST_ACTIONS: usize = 8;
/// How many of the chapters to come are told of advice on a written one.
const CHAPTERS_ADVISED: usize = 3;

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
    #[serde(default)]
    reach: Option<Reach>,
    /// Other written chapters that must change with it.
    #[serde(default)]
    also: Vec<OtherPlace>,
}

#[derive(Deserialize, JsonSchema)]
struct OtherPlace {
    chapter: u32,
    quote: String,
    what: String,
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
        let heeded = action.severity == Priority::Medium && book.config().effort.fixes_facts();
        let to_come = chapters_where(book, |number| Ok(!book.draft(number)?.has_prose()))?;
        let outcome = if (high || heeded) && !written {
            add_to_plan(book, chapter, &format!("{} ({})", action.what, action.why))?;
            "added to the chapter's plan"
        } else if (high || heeded && to_come.is_empty()) && back_edits > 0 {
            back_edits -= 1;
            let note = action.note(book, &mut problems)?;
            request(book, note, options)?
        } else if (high || heeded) && book.config().effort.fixes_facts() && !to_come.is_empty() {
            action.advise(book, &to_come)?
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

pub fn is_quoted(book: &Book, chapter: u32, quote: &str) -> Result<bool> {
    Ok(book.state().chapter(chapter).is_some()
        && Quotes::new(&book.draft(chapter)?.source).contains(quote))
}

fn add_to_plan(book: &mut Book, chapter: u32, change: &str) -> Result<()> {
    let old = book.text(context::ADJUSTMENTS)?;
    let old = old
        .as_deref()
        .map_or("# Changes to the plan", str::trim_end);
    book.write(
        context::ADJUSTMENTS,
        format!("{old}\n\n## Chapter {chapter}\n\n- {change}\n"),
    )
}

/// Asks for a change to written chapters. Returns the outcome, in words for the review.
pub fn request(book: &mut Book, note: ReaderNote, options: &BookOptions) -> Result<&'static str> {
    let mut is_sent = true;
    if book.config().effort.fixes_notes() {
        is_sent = fixes::raise(book, note, options)?;
    } else {
        for place in note.places {
            is_sent &= options.may_edit(book, place.chapter)?;
            let request = Annotation::request(place.quote, note.problem.clone(), place.fix);
            PipelineRecord::amend(book, place.chapter, |record| record.requests.push(request))?;
        }
    }
    Ok(match is_sent {
        true => "sent to the editor",
        false => "held until the author allows edits",
    })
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
    fn advise(&self, book: &mut Book, to_come: &[u32]) -> Result<&'static str> {
        let advice = format!(
            "Readers said of an earlier chapter, which stays as it is: {} They wanted this: {} \
             Take the lesson if it applies here.",
            self.why, self.what
        );
        for chapter in to_come.iter().take(CHAPTERS_ADVISED) {
            add_to_plan(book, *chapter, &advice)?;
        }
        Ok("passed on to the chapters to come")
    }

    /// Only what is `high` earns a second try.
    fn note(&self, book: &Book, problems: &mut Problems) -> Result<ReaderNote> {
        let mut places = vec![NotePlace {
            reach: self.reach.unwrap_or_default(),
            ..NotePlace::new(self.chapter, &self.quote, &self.what)
        }];
        for other in self.also.iter().take(MOST_ACTIONS) {
            places.push(NotePlace::new(
                other.chapter,
                &other.quote,
                inert_line(&other.what),
            ));
        }
        for NotePlace {
            chapter,
            quote,
            fix,
            ..
        } in &places
        {
            if fix.is_empty() {
                problems.push(format!(
                    "Say in `what` what should change in chapter {chapter}."
                ));
            } else if !is_quoted(book, *chapter, quote)? {
                problems.push(format!(
                    "\"{quote}\" is not in chapter {chapter}. Copy its words exactly."
                ));
            }
        }
        places.retain(|place| book.state().chapter(place.chapter).is_some());
        let tries = if self.severity == Priority::High {
            fixes::MOST_TRIES
        } else {
            1
        };
        Ok(ReaderNote::new(
            NoteKind::Structure,
            self.why.clone(),
            places,
            tries,
        ))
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
        let also = self
            .also
            .iter()
            .map(|it| format!(" In chapter {}: {}", it.chapter, inert_line(&it.what)));
        let what = self.what.clone() + &also.collect::<String>();
        let fields = [("What", &*what), ("Why", &self.why), ("Outcome", outcome)];
        entry + &markdown::labelled(fields)
    }
}
