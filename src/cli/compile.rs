//! `novel compile`

use super::envelope::Exit;
use super::outcome::Outcome;
use super::session::Session;
use crate::book::Compiled;
use crate::command::Command;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Write nothing; exit 4 if compiled.md is missing or differs from the drafts
    #[arg(long, conflicts_with_all = ["format", "output", "cover", "notes"])]
    check: bool,

    #[command(flatten)]
    export: super::export::Args,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    if let Some(format) = args.export.format()? {
        return super::export::run(&args.export, format, session);
    }
    if !args.check {
        let compilation = session.project().compile()?;
        return Ok(Outcome::success(&compilation).message(compilation.summary));
    }
    let check = session.project().check_compiled()?;
    let (path, compile) = (&check.checked, Command::Compile);
    let message = match check.state {
        Compiled::Current => format!("{path} matches the drafts."),
        Compiled::Stale => format!("{path} differs from the drafts. Run `{compile}`."),
        Compiled::Absent => format!("{path} is missing. Run `{compile}`."),
    };
    Ok(Outcome::new(Exit::finding_if(check.diverged), &check).message(message))
}
