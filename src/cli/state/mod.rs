//! `novel state`: the verbs that change `state.toml`, for those who work a book by hand.

mod chapters;
mod check;
mod gates;
mod init;

use clap::Subcommand;
use serde_json::json;

use super::outcome::Outcome;
use super::session::Session;
use crate::book::state::checked_target;
use crate::book::{Book, length};
use crate::error::{Error, Result};
use crate::progress;
use crate::progress::reconcile::Counts;
use crate::text::grouped;

#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Args {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Start a book in working/
    Init(init::Args),
    /// Check the state against itself and the files
    Check,
    /// Repair whatever can be derived from the files
    Reconcile,
    /// Record the words of each draft
    Recount,
    /// Move to the next phase, once this one's exit rules hold
    AdvancePhase(gates::Force),
    /// Record the chapter, scene and beat in hand
    #[command(allow_negative_numbers = true)]
    SetCursor {
        /// The chapter's number, or 0 for none
        #[arg(long, value_name = "N")]
        chapter: i64,
        /// The scene's number, or 0 for none
        #[arg(long, value_name = "N", default_value_t = 0)]
        scene: i64,
        /// The beat's number, or 0 for none
        #[arg(long, value_name = "N", default_value_t = 0)]
        beat: i64,
    },
    /// Record the plan of chapters
    SetChapters(chapters::Args),
    /// Pass or reopen a knitting gate, or the final one
    SetGate(gates::Args),
    /// Record that the final pass is complete
    CompleteFinalPass(gates::Force),
    /// Record the last chapter that the fangirl read
    #[command(allow_negative_numbers = true)]
    SetFangirl {
        /// The chapter's number, or 0 for none
        #[arg(long, value_name = "N")]
        last_chapter: i64,
    },
    /// Record the critic's pass on the chapter in hand
    #[command(allow_negative_numbers = true)]
    SetCriticPass {
        /// Counted from 1
        #[arg(long, value_name = "N")]
        pass: i64,
    },
    /// Change the length that the book aims at
    #[command(allow_negative_numbers = true)]
    SetTarget {
        /// The new target
        #[arg(long, value_name = "N")]
        words: i64,
    },
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    match &args.verb {
        Verb::Init(args) => init::run(args, session),
        Verb::Check => check::check(session),
        Verb::Reconcile => check::reconcile(session),
        Verb::Recount => change(session, recount),
        Verb::AdvancePhase(force) => gates::advance_phase(force, session),
        &Verb::SetCursor {
            chapter,
            scene,
            beat,
        } => change(session, |book| set_cursor(book, chapter, scene, beat)),
        Verb::SetChapters(args) => chapters::run(args, session),
        Verb::SetGate(args) => gates::set_gate(args, session),
        Verb::CompleteFinalPass(force) => gates::complete_final_pass(force, session),
        &Verb::SetFangirl { last_chapter } => {
            change(session, |book| set_fangirl(book, last_chapter))
        }
        &Verb::SetCriticPass { pass } => change(session, |book| set_critic_pass(book, pass)),
        &Verb::SetTarget { words } => change(session, |book| set_target(book, words)),
    }
}

/// Commits `edit`, unless it would leave a state that contradicts itself.
fn change<T>(session: &Session, edit: impl FnOnce(&mut Book) -> Result<T>) -> Result<T> {
    session.project().change(|book| {
        let outcome = edit(book)?;
        progress::require_coherent(book)?;
        Ok(outcome)
    })
}

/// Tells the user, and the log too if anything changed.
fn receipt(book: &mut Book, result: impl serde::Serialize, message: String) -> Result<Outcome> {
    if book.state_has_changed() {
        book.log(&message);
    }
    Ok(Outcome::success(result).message(message))
}

fn recount(book: &mut Book) -> Result<Outcome> {
    let words = grouped(length::recount(book)? as u64);
    let message = format!(
        "Counted {words} words of {}.",
        grouped(book.state().target() as u64)
    );
    receipt(book, Counts::of(book), message)
}

fn set_cursor(book: &mut Book, chapter: i64, scene: i64, beat: i64) -> Result<Outcome> {
    book.state_mut().set_cursor(chapter, scene, beat);
    let chapters = book.state().chapters.len();
    if let Some(fault) = book.state().drafting.cursor_fault(chapters) {
        let hint =
            format!("Give a chapter from 0 to {chapters}; a scene or a beat needs one above 0.");
        let invariants = [progress::check::Invariant::CursorCoherent];
        return Err(Error::refused(fault, hint).with("violations", invariants));
    }
    let result = json!({"current_chapter": chapter, "current_scene": scene, "current_beat": beat});
    receipt(
        book,
        result,
        format!("The cursor is on chapter {chapter}, scene {scene}, beat {beat}."),
    )
}

fn set_fangirl(book: &mut Book, last: i64) -> Result<Outcome> {
    let chapters = book.state().chapters.len();
    if !(0..=chapters as i64).contains(&last) {
        let hint = format!("Give a number from 0 to {chapters}.");
        return Err(Error::refused(
            format!("the book has no chapter {last}"),
            hint,
        ));
    }
    book.state_mut().drafting.fangirl.last_chapter_passed = last;
    let result = json!({"drafting": {"fangirl": {"last_chapter_passed": last}}});
    receipt(
        book,
        result,
        format!("The fangirl has read up to chapter {last}."),
    )
}

fn set_critic_pass(book: &mut Book, pass: i64) -> Result<Outcome> {
    if pass < 1 {
        return Err(Error::refused(
            format!("there is no pass {pass}"),
            "Passes are counted from 1.",
        ));
    }
    book.state_mut().drafting.critic.pass = pass;
    let result = json!({"drafting": {"critic": {"pass": pass}}});
    receipt(book, result, format!("The critic is on pass {pass}."))
}

fn set_target(book: &mut Book, words: i64) -> Result<Outcome> {
    let (previous, target) = (book.state().target(), checked_target(words)?);
    book.state_mut().set_target(target);
    let [now, before] = [target, previous].map(|words| grouped(words as u64));
    let result = json!({"target": target, "previous": previous});
    receipt(
        book,
        result,
        format!("The target is {now} words; it was {before}."),
    )
}
