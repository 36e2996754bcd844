//! `novel approve`, and the same answers given at a terminal while `run` waits.

use serde::Serialize;

use super::next::show_reason;
use super::outcome::Outcome;
use super::page::Page;
use super::question;
use super::session::Session;
use crate::command::Command;
use crate::error::Result;
use crate::stages::steering::approvals::Answered;
use crate::stages::steering::directions::Answer;
use crate::task::{Decision, DecisionKind};

#[derive(clap::Args)]
pub struct Args {
    /// Which one, if several wait: premise, outline, chapter-3 or note-2
    #[arg(value_name = "WHAT")]
    subject: Option<String>,

    /// Have it done again, with this note
    #[arg(long, value_name = "TEXT", conflicts_with = "pick")]
    redo: Option<String>,

    /// Use this one of the listed candidates instead
    #[arg(long, value_name = "N")]
    pick: Option<usize>,

    /// Approve everything that holds the book up
    #[arg(long, conflicts_with_all = ["subject", "redo", "pick"])]
    all: bool,
}

#[derive(Serialize)]
struct Approved<'a> {
    answers: &'a [Answered],
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let answer = match (&args.redo, args.pick) {
        (Some(note), _) => Answer::Redo(note.clone()),
        (_, Some(number)) => Answer::Pick(number),
        _ => Answer::Approve,
    };
    let (project, subject) = (session.project(), args.subject.as_deref());
    let answers = match args.all {
        true => project.approve_all()?,
        false => vec![project.answer_approval(subject, &answer)?],
    };
    Ok(Outcome::success(Approved { answers: &answers })
        .messages(answers.into_iter().map(|answered| answered.message))
        .message(format!(
            "Go on with `{}`, or `{}`.",
            Command::Run,
            Command::Next
        )))
}

#[derive(Clone, Copy)]
enum Key {
    Approve,
    Redo,
    Pick,
    Candidate(usize),
    Withdraw,
    Stop,
}

/// Puts the first approval among these decisions to the person at the terminal, if there is one.
/// Says whether they want the work to go on.
pub fn ask(decisions: &[Decision], session: &Session) -> Result<bool> {
    let is_approval = |it: &&Decision| {
        it.blocking && matches!(it.kind, DecisionKind::Approval | DecisionKind::AuthorNote)
    };
    let Some(decision) = decisions.iter().find(is_approval) else {
        return Ok(false);
    };
    if !question::can_ask() {
        return Ok(false);
    }
    let mut page = Page::default();
    page.line("");
    show_reason(&mut page, decision);
    page.gap();
    question::show(page);
    loop {
        let Some(key) = question::choose(&keys(decision)) else {
            return Ok(false);
        };
        let answer = match key {
            Key::Stop => return Ok(false),
            Key::Withdraw => {
                session.project().withdraw_note(&decision.subject)?;
                return Ok(true);
            }
            Key::Approve => Some(Answer::Approve),
            Key::Redo => typed("What should be different?").map(Answer::Redo),
            Key::Pick => typed("Which number?").and_then(|typed| {
                let number = typed.parse().ok();
                if number.is_none() {
                    session.progress("That is not a number, so nothing was picked.");
                }
                number.map(Answer::Pick)
            }),
            Key::Candidate(number) => Some(Answer::Pick(number)),
        };
        let Some(answer) = answer else { continue };
        let mut page = Page::default();
        match (session.project()).answer_approval(Some(&decision.subject), &answer) {
            Ok(answered) => {
                session.progress(&answered.message);
                return Ok(true);
            }
            // It has been answered from another terminal meanwhile.
            Err(_) if !session.project().awaits_approval(&decision.subject)? => return Ok(true),
            Err(error) => Outcome::from(error).show(&mut page),
        }
        question::show(page);
    }
}

/// Asks twice, since many people press Enter after the key that led here.
fn typed(question: &str) -> Option<String> {
    question::line(question)
        .or_else(|| question::line("Type your answer, or press Enter to go back."))
}

fn keys(decision: &Decision) -> Vec<(char, &'static str, Key)> {
    let keys = decision
        .commands
        .iter()
        .filter_map(|command| match command {
            Command::Approve(_) => Some(('a', "approve", Key::Approve)),
            Command::ApproveRedo(_) => Some(('r', "redo with a note", Key::Redo)),
            Command::ApprovePick(_) => Some(('p', "pick a candidate", Key::Pick)),
            Command::NoteWithdraw(_) => Some(('w', "withdraw the note", Key::Withdraw)),
            _ => None,
        });
    let mut keys = Vec::from_iter(keys.chain([('q', "stop for now", Key::Stop)]));
    if keys.iter().any(|(.., key)| matches!(key, Key::Pick)) {
        keys.extend(
            ('1'..='9')
                .zip(1..)
                .map(|(digit, n)| (digit, "", Key::Candidate(n))),
        );
    }
    keys
}
