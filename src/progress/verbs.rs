//! The `novel state` verbs, for those who work a book by hand. None commits a state that
//! contradicts itself.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Advanced;
use super::check::{self, Invariant, Violation, require_coherent};
use super::reconcile::{self, Counts, Reconciliation};
use crate::book::conflicts::SyncCopy;
use crate::book::state::{Chapter, Fangirl, FinalGate, Knitting, checked_target};
use crate::book::{Book, NewBook, Project, length, manifest};
use crate::command::{Command, GateFlags};
use crate::error::{Error, Result};
use crate::stages::readers::knitting_gates;
use crate::text::grouped;

/// What a verb did: as data, and in sentences.
pub struct Changed {
    pub values: Values,
    pub summary: Vec<String>,
}

/// The values that a verb set.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Values {
    Started {
        working_dir: &'static str,
        slug: String,
    },
    Counts(Counts),
    Cursor {
        current_chapter: i64,
        current_scene: i64,
        current_beat: i64,
    },
    Target {
        target: usize,
        previous: usize,
    },
    Drafting {
        drafting: DraftingValue,
    },
    Gates {
        gates: GateValues,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DraftingValue {
    Fangirl(Fangirl),
    Critic { pass: i64 },
}

#[derive(Default, Serialize)]
pub struct GateValues {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    knitting: BTreeMap<String, bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#final: Option<FinalGate>,
}

#[derive(Serialize)]
pub struct Planned {
    pub chapters: Vec<Chapter>,
    /// The length that the whole book aims at.
    #[serde(skip)]
    pub target: usize,
}

#[derive(Serialize)]
pub struct StateCheck {
    pub violations: Vec<Invariant>,
    pub due: Vec<Knitting>,
    pub details: Vec<Violation>,
    pub conflict_copies: Vec<SyncCopy>,
    /// What `reconcile` would do about the violations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reconciliation: Option<Reconciliation>,
}

fn change<T>(project: &Project, edit: impl FnOnce(&mut Book) -> Result<T>) -> Result<T> {
    project.change(|book| {
        let outcome = edit(book)?;
        require_coherent(book).map(|()| outcome)
    })
}

/// Logs the summary, if anything changed.
fn logged(book: &mut Book, values: Values, summary: String) -> Result<Changed> {
    if book.state_has_changed() {
        book.log(&summary);
    }
    let summary = vec![summary];
    Ok(Changed { values, summary })
}

pub fn init(project: &Project, new: NewBook) -> Result<Changed> {
    let novel = project.create(new, |book| Ok(book.state().novel.clone()))?;
    let (title, words) = (novel.title, grouped(novel.target_word_count as u64));
    Ok(Changed {
        values: Values::Started {
            working_dir: "working",
            slug: novel.slug,
        },
        summary: vec![format!(
            "Started \"{title}\" in working/, aiming at {words} words."
        )],
    })
}

pub fn check(project: &Project) -> Result<StateCheck> {
    project.read(|book| {
        let details = check::check(book)?;
        let preview = (!details.is_empty()).then(|| reconcile::reconcile(&mut book.clone()));
        Ok(StateCheck {
            violations: check::invariants(&details),
            due: knitting_gates::due_gates(book)?,
            conflict_copies: book.sync_copies()?,
            reconciliation: preview.transpose()?,
            details,
        })
    })
}

pub fn recount(project: &Project) -> Result<Changed> {
    change(project, |book| {
        let counts = [length::recount(book)?, book.state().target()];
        let [words, target] = counts.map(|words| grouped(words as u64));
        let summary = format!("Counted {words} words of {target}.");
        logged(book, Values::Counts(Counts::of(book)), summary)
    })
}

pub fn advance_phase(project: &Project, force: Option<&str>) -> Result<Advanced> {
    change(project, |book| {
        // Advancing rewrites `completed`, which would hide that it was wrong.
        require_coherent(book)?;
        super::advance_phase(book, force)
    })
}

pub fn set_chapters(project: &Project, plan: Vec<Chapter>) -> Result<Planned> {
    change(project, |book| {
        manifest::set_chapters(book, plan)?;
        let (chapters, target) = (book.state().chapters.clone(), book.state().target());
        Ok(Planned { chapters, target })
    })
}

pub fn set_cursor(project: &Project, chapter: i64, scene: i64, beat: i64) -> Result<Changed> {
    change(project, |book| {
        book.state_mut().set_cursor(chapter, scene, beat);
        let chapters = book.state().chapters.len();
        if let Some(fault) = book.state().drafting.cursor_fault(chapters) {
            let hint = format!(
                "Give a chapter from 0 to {chapters}; a scene or a beat needs one above 0."
            );
            return Err(Error::refused(fault, hint).with("violations", [Invariant::CursorCoherent]));
        }
        let values = Values::Cursor {
            current_chapter: chapter,
            current_scene: scene,
            current_beat: beat,
        };
        let summary = format!("The cursor is on chapter {chapter}, scene {scene}, beat {beat}.");
        logged(book, values, summary)
    })
}

pub fn set_fangirl(project: &Project, last: i64) -> Result<Changed> {
    change(project, |book| {
        let chapters = book.state().chapters.len();
        if !(0..=chapters as i64).contains(&last) {
            let message = format!("the book has no chapter {last}");
            let hint = format!("Give a number from 0 to {chapters}.");
            return Err(Error::refused(message, hint));
        }
        let fangirl = &mut book.state_mut().drafting.fangirl;
        fangirl.last_chapter_passed = last;
        let drafting = DraftingValue::Fangirl(fangirl.clone());
        let summary = format!("The fangirl has read up to chapter {last}.");
        logged(book, Values::Drafting { drafting }, summary)
    })
}

pub fn set_critic_pass(project: &Project, pass: i64) -> Result<Changed> {
    change(project, |book| {
        if pass < 1 {
            let message = format!("there is no pass {pass}");
            return Err(Error::refused(message, "Passes are counted from 1."));
        }
        book.state_mut().drafting.critic.pass = pass;
        let drafting = DraftingValue::Critic { pass };
        let summary = format!("The critic is on pass {pass}.");
        logged(book, Values::Drafting { drafting }, summary)
    })
}

pub fn set_target(project: &Project, words: i64) -> Result<Changed> {
    change(project, |book| {
        let (previous, target) = (book.state().target(), checked_target(words)?);
        book.state_mut().set_target(target);
        let [now, before] = [target, previous].map(|words| grouped(words as u64));
        let summary = format!("The target is {now} words; it was {before}.");
        logged(book, Values::Target { target, previous }, summary)
    })
}

/// Passes or reopens gates. `force` is the reason for passing the final one against its rules.
pub fn set_gates(
    project: &Project,
    knitting: &[(Knitting, bool)],
    final_pass: Option<bool>,
    force: Option<&str>,
) -> Result<Changed> {
    if knitting.is_empty() && final_pass.is_none() {
        let example = Command::StateSetGate(GateFlags(vec![(30, true)]));
        let hint = format!("Name one, as in `{example}`.");
        return Err(Error::usage("no gate was named", hint));
    }
    let word = |passed| if passed { "passed" } else { "open" };
    change(project, |book| {
        let (mut gates, mut summary) = (GateValues::default(), Vec::new());
        for &(gate, passed) in knitting {
            knitting_gates::set_gate(book, gate, passed)?;
            let key = format!("done_{}", gate.percent());
            gates.knitting.insert(key, passed);
            summary.push(format!("The {gate} gate is {}.", word(passed)));
        }
        if let Some(passed) = final_pass {
            if passed {
                super::complete_final_pass(book, force)?;
            } else if book.state().final_pass_complete() {
                book.state_mut().gates.r#final.final_pass_complete = false;
                book.log("Reopened the final pass.");
            }
            gates.r#final = Some(book.state().gates.r#final.clone());
            summary.push(format!("The final gate is {}.", word(passed)));
        }
        let values = Values::Gates { gates };
        Ok(Changed { values, summary })
    })
}
