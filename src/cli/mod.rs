//! The command line: one file a verb. The only code that prints or reads the environment.

mod approve;
mod args;
mod ask;
mod chapter;
mod compare;
mod compile;
mod completions;
mod console;
mod demo;
mod desloppify;
mod doctor;
mod done;
mod drive;
mod edit;
mod envelope;
mod estimate;
mod export;
mod gate;
mod history;
mod import;
mod input;
mod next;
mod note;
mod outcome;
mod page;
mod pitch;
mod qa;
mod question;
#[cfg(test)]
mod reference;
mod rename;
mod report;
mod retry;
mod review;
mod revise;
mod run;
mod session;
mod skill;
mod snapshot;
mod spend;
mod state;
mod status;
mod submit;
mod waive;
mod wordcount;
mod wrap;

use std::ffi::OsString;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::args::{Arguments, Verb};
use self::envelope::Exit;
use self::outcome::Outcome;
use self::session::Session;
use crate::error::{Error, Result};

pub fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().collect();
    let human = args::wants_human(&words, std::env::var_os("NOVEL_OUTPUT").as_deref());
    let outcome = catching_panics(|| run(&words)).unwrap_or_else(Outcome::from);
    let exit = outcome.exit();
    let text = outcome.render(&args::command_name(&words), human);

    let written = if human && matches!(exit, Exit::Usage | Exit::Failure) {
        anstream::stderr().write_all(text.as_bytes())
    } else if human {
        anstream::stdout().write_all(text.as_bytes())
    } else {
        std::io::stdout().write_all(text.as_bytes())
    };
    match written {
        // A reader that has gone away changes nothing about how the command ended.
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            let _ = writeln!(std::io::stderr(), "novel: cannot print the result: {error}");
            ExitCode::from(Exit::Failure as u8)
        }
        _ => ExitCode::from(exit as u8),
    }
}

fn run(words: &[OsString]) -> Result<Outcome> {
    let arguments = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments,
        Err(error) => return args::help_or_usage(&error, words),
    };
    let Some(verb) = arguments.verb else {
        let help = Arguments::command().render_help();
        return Ok(Outcome::plain(help.to_string()));
    };
    let session = Session::new(arguments.directory)?;
    let outcome = dispatch(verb, &session).unwrap_or_else(Outcome::from);
    let notices = session.project().take_notices();
    notices.iter().for_each(|notice| session.progress(notice));
    Ok(outcome.messages(notices))
}

fn dispatch(verb: Verb, session: &Session) -> Result<Outcome> {
    match verb {
        Verb::Run(args) => run::run(&args, session),
        Verb::Doctor(args) => doctor::run(&args, session),
        Verb::Qa(args) => qa::run(&args, session),
        Verb::Next(args) => next::run(&args, session),
        Verb::Submit(args) => submit::run(&args, session),
        Verb::Note(args) => note::run(&args, session),
        Verb::Approve(args) => approve::run(&args, session),
        Verb::Retry(args) => retry::run(&args, session),
        Verb::Waive(args) => waive::run(&args, session),
        Verb::Gate(args) => gate::run(&args, session),
        Verb::Desloppify(args) => desloppify::run(&args, session),
        Verb::Status => status::run(session),
        Verb::Done(args) => done::run(&args, session),
        Verb::Report(args) => report::run(&args, session),
        Verb::Wordcount(args) => wordcount::run(&args, session),
        Verb::Compare(args) => compare::run(&args, session),
        Verb::Compile(args) => compile::run(&args, session),
        Verb::Import(args) => import::run(&args, session),
        Verb::Edit(args) => edit::run(&args, session),
        Verb::Ask(args) => ask::run(&args, session),
        Verb::Pitch(args) => pitch::run(&args, session),
        Verb::Revise(args) => revise::run(&args, session),
        Verb::Review(args) => review::run(&args, session),
        Verb::Chapter(args) => chapter::run(&args, session),
        Verb::History(args) => history::run(&args, session),
        Verb::Snapshot(args) => snapshot::run(&args, session),
        Verb::Rename(args) => rename::run(&args, session),
        Verb::State(args) => state::run(&args, session),
        Verb::Demo(args) => demo::run(&args, session),
        Verb::Skill(verb) => skill::run(&verb, session),
        Verb::Completions(args) => Ok(completions::run(&args)),
    }
}

/// Turns a panic into exit 3, so that even a bug keeps the contract.
fn catching_panics(work: impl FnOnce() -> Result<Outcome>) -> Result<Outcome> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let cause = (payload.downcast_ref::<String>().map(String::as_str))
            .or_else(|| payload.downcast_ref::<&str>().copied())
            .unwrap_or("unknown cause");
        Err(Error::bug(format!("internal error: {cause}")))
    })
}
