//! `novel state`: the verbs that change `state.toml`, for those who work a book by hand.

mod chapters;
mod check;
mod gates;
mod init;

use clap::Subcommand;

use super::outcome::Outcome;
use super::session::Session;
use crate::error::Result;
use crate::progress::verbs::{self, Changed};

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
    /// Repair whatever can be derived from the files; with --encoding, convert them to UTF-8
    Reconcile(check::Args),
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
    let project = session.project();
    let changed = match &args.verb {
        Verb::Init(args) => return init::run(args, session),
        Verb::Check => return check::check(project),
        Verb::Reconcile(args) => return check::reconcile(args, project),
        Verb::AdvancePhase(force) => return gates::advance_phase(force, project),
        Verb::SetChapters(args) => return chapters::run(args, session),
        Verb::Recount => verbs::recount(project),
        Verb::SetCursor {
            chapter,
            scene,
            beat,
        } => verbs::set_cursor(project, *chapter, *scene, *beat),
        Verb::SetGate(args) => gates::set_gate(args, project),
        Verb::CompleteFinalPass(force) => gates::complete_final_pass(force, project),
        Verb::SetFangirl { last_chapter } => verbs::set_fangirl(project, *last_chapter),
        Verb::SetCriticPass { pass } => verbs::set_critic_pass(project, *pass),
        Verb::SetTarget { words } => verbs::set_target(project, *words),
    };
    let Changed { values, summary } = changed?;
    Ok(Outcome::success(values).messages(summary))
}
