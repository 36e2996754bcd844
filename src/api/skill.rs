//! Installing the skill that teaches a coding agent to use `novel`.

use std::path::Path;

use serde::Serialize;

use crate::book::Project;
use crate::error::{Error, Result};
use crate::references;

/// An Agent Skills folder must bear the name of its skill.
const NAME: &str = "novel";

#[derive(Serialize)]
pub struct InstalledSkill {
    pub skill: String,
    files: Vec<String>,
}

impl Project {
    pub(crate) fn install_skill(&self, dir: &Path, force: bool) -> Result<InstalledSkill> {
        let folder = if dir.ends_with(NAME) {
            dir.to_owned()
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
            if fs_err::read(self.files().locate(&path))
                .is_ok_and(|present| present != text.as_bytes())
            {
                let error = Error::refused(
                    "a different version is already there",
                    "Add `--force` to replace it.",
                );
                return Err(error.at(path.display().to_string()));
            }
        }
        for (name, text) in &files {
            self.files().write(&folder.join(name), text)?;
        }
        Ok(InstalledSkill {
            skill: folder.join("SKILL.md").display().to_string(),
            files: files.into_iter().map(|(name, _)| name).collect(),
        })
    }
}
