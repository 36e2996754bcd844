//! `novel skill install`

use std::path::PathBuf;

use super::outcome::Outcome;
use super::session::Session;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Write SKILL.md and its references into DIR/novel
    Install {
        /// The folder in which your agent looks for skills [default: both .agents/skills and .claude/skills]
        dir: Option<PathBuf>,

        /// Replace files that differ, such as those of an earlier release
        #[arg(long)]
        force: bool,
    },
}

pub fn run(Verb::Install { dir, force }: &Verb, session: &Session) -> Result<Outcome> {
    let installed = session.project().install_skill(dir.as_deref(), *force)?;
    Ok(Outcome::success(&installed)
        .messages(
            (installed.skills.iter()).map(|skill| format!("Wrote {skill} and its references.")),
        )
        .message(
            "Ask your agent to write a novel from a premise, or to continue the novel until done.",
        ))
}
