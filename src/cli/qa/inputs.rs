//! The files that `novel qa` is given: the piece, a profile and the controls.

use std::path::Path;

use crate::error::{Error, Result};
use crate::files::{Cap, Files};
use crate::stages::qa::plates::Control;
use crate::stages::qa::profile::{Choice, Profile, shipped_names};
use crate::stages::qa::tasks;

const PROFILE: Cap = Cap {
    mebibytes: 1,
    of: "a profile",
};

pub fn text(files: &Files, path: &Path) -> Result<String> {
    files.text(path, Cap::DRAFT)
}

/// One name for a file however its path is typed, so that its record is found again.
pub fn label(path: &Path, root: &Path) -> String {
    let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let whole = root
        .join(path)
        .canonicalize()
        .unwrap_or_else(|_| root.join(path));
    let name = whole
        .strip_prefix(&root)
        .unwrap_or(&whole)
        .to_string_lossy();
    name.replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn profile(files: &Files, given: &Path) -> Result<(Choice, Profile)> {
    let (name, shipped) = (given.display().to_string(), shipped_names());
    let choice = if shipped.contains(&name) {
        Choice::Shipped(name.clone())
    } else if files.locate(given).exists() {
        Choice::Own(files.text(given, PROFILE)?)
    } else {
        let hint = format!(
            "Give one of {}, or the path of a profile.",
            shipped.join(", ")
        );
        let message = format!("there is no profile named {name}");
        let is_path = given.extension().is_some() || given.components().count() > 1;
        return Err(if is_path {
            Error::input(message, hint).at(name)
        } else {
            Error::usage(message, hint)
        });
    };
    let profile = Profile::parse(choice.source(), &name)?;
    Ok((choice, profile))
}

pub fn controls(files: &Files, folder: &Path, profile: &Profile) -> Result<Vec<Control>> {
    let Some(read) = &profile.first_read else {
        let message = format!(
            "the {} profile has no bracket for controls to stand in",
            profile.name
        );
        return Err(Error::usage(message, "Leave out --controls."));
    };
    let mut controls = Vec::new();
    for entry in
        fs_err::read_dir(files.locate(folder)).map_err(|cause| Error::io(folder, &cause))?
    {
        let entry = entry.map_err(|cause| Error::io(folder, &cause))?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && entry.path().is_file() {
            controls.push(Control {
                name,
                text: text(files, &folder.join(entry.file_name()))?,
            });
        }
    }
    controls.sort_by(|a, b| a.name.cmp(&b.name));
    tasks::check_controls(read, &controls, &folder.display().to_string())?;
    Ok(controls)
}
