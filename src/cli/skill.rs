//! `novel skill install`

use std::path::PathBuf;

use serde_json::json;

use super::outcome::Outcome;
use super::session::Session;
use crate::error::{Error, Result};
use crate::references;

/// An Agent Skills folder must bear the name of its skill.
const NAME: &str = "novel";

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Write SKILL.md and its references into DIR/novel
    Install {
        /// The folder in which your agent looks for skills
        #[arg(default_value = ".agents/skills")]
        dir: PathBuf,

        /// Replace files that differ, such as those of an earlier release
        #[arg(long)]
        force: bool,
    },
}

pub fn run(Verb::Install { dir, force }: &Verb, session: &Session) -> Result<Outcome> {
    let folder = if dir.ends_with(NAME) {
        dir.clone()
    } else {
        dir.join(NAME)
    };
    let guides = references::folder("guides").into_iter();
    let guides = guides.map(|(name, text)| (format!("references/{name}"), text));
    let files: Vec<(String, &str)> = references::folder("skill")
        .into_iter()
        .chain(guides)
        .collect();

    for (name, text) in files.iter().filter(|_| !force) {
        let path = folder.join(name);
        if fs_err::read(session.root.join(&path)).is_ok_and(|present| present != text.as_bytes()) {
            let error = Error::refused(
                "a different version is already there",
                "Add `--force` to replace it.",
            );
            return Err(error.at(path.display().to_string()));
        }
    }
    for (name, text) in &files {
        session.project().files().write(&folder.join(name), text)?;
    }
    let names: Vec<&String> = files.iter().map(|(name, _)| name).collect();
    let skill = folder.join("SKILL.md").display().to_string();
    Ok(Outcome::success(json!({"skill": skill, "files": names}))
        .message(format!("Wrote {skill} and its references."))
        .message(
            "Ask your agent to write a novel from a premise, or to continue the novel until done.",
        ))
}
