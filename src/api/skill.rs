//! Installing the skill that teaches a coding agent to use `novel`.

use std::path::Path;

use itertools::Itertools;
use serde::Serialize;

use crate::book::Project;
use crate::error::{Error, Result};
use crate::references;

/// An Agent Skills folder must bear the name of its skill.
const NAME: &str = "novel";

/// Most agents read the first of these folders. Claude Code reads only the second.
const USUAL_FOLDERS: [&str; 2] = [".agents/skills", ".claude/skills"];

#[derive(Serialize)]
pub struct InstalledSkill {
    /// The first of `skills`.
    skill: String,
    /// Each copy of `SKILL.md`.
    pub skills: Vec<String>,
    files: Vec<String>,
}

impl Project {
    /// Writes the skill into `dir`, or else into each usual folder. A refusal writes nothing.
    pub(crate) fn install_skill(&self, dir: Option<&Path>, force: bool) -> Result<InstalledSkill> {
        let folders = match dir {
            Some(dir) if dir.ends_with(NAME) => vec![dir.to_owned()],
            Some(dir) => vec![dir.join(NAME)],
            None => USUAL_FOLDERS.map(|dir| Path::new(dir).join(NAME)).into(),
        };
        let guides = references::folder("guides").into_iter();
        let guides = guides.map(|(name, text)| (format!("references/{name}"), text));
        let files = Vec::from_iter(references::folder("skill").into_iter().chain(guides));
        let copies = folders
            .iter()
            .flat_map(|folder| files.iter().map(|(name, text)| (folder.join(name), *text)))
            .collect_vec();

        for (path, text) in copies.iter().filter(|_| !force) {
            let present = fs_err::read(self.files().locate(path));
            if present.is_ok_and(|present| present != text.as_bytes()) {
                let hint = "Add `--force` to replace it.";
                let error = Error::refused("a different version is already there", hint);
                return Err(error.at(path.display().to_string()));
            }
        }
        for (path, text) in &copies {
            self.files().write(path, text)?;
        }
        let skills = folders
            .iter()
            .map(|folder| folder.join("SKILL.md").display().to_string())
            .collect_vec();
        Ok(InstalledSkill {
            skill: skills[0].clone(),
            skills,
            files: files.into_iter().map(|(name, _)| name).collect(),
        })
    }
}
