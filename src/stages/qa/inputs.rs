//! The files that `novel qa` is given: the work, a profile and the controls.

use std::path::Path;

use super::collection::Collection;
use super::excerpts::{Control, check_controls};
use super::pieces;
use super::profile::{ProfileSource, QaProfile, shipped_names};
use super::record::Setup;
use super::run::survey::survey;
use crate::error::{Error, ErrorKind, Result};
use crate::files::{Cap, Files};

const MOST_PIECES: usize = 500;
const PROFILE: Cap = Cap {
    mebibytes: 1,
    of: "a profile",
};

/// One name for a file however its path is typed, so that its record is found again.
pub fn label(path: &Path, root: &Path) -> String {
    let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let whole = root.join(path);
    let whole = whole.canonicalize().unwrap_or(whole);
    let name = whole.strip_prefix(&root).unwrap_or(&whole);
    match name.to_string_lossy() {
        name if name.is_empty() => ".".to_owned(),
        name => name.replace(std::path::MAIN_SEPARATOR, "/"),
    }
}

/// A setup that holds what is at `path`: one text, a file of several pieces, or a run.
pub fn work(files: &Files, path: &Path, profile: &QaProfile) -> Result<Setup> {
    let name = label(path, &files.root);
    let (run, pieces) = if files.locate(path).is_dir() {
        survey(files, path, profile).map(|(run, pieces)| (Some(run), pieces))?
    } else {
        let text = files.text(path, Cap::DRAFT)?;
        let pieces = pieces::split(&name, &text, profile, &profile.layout()?);
        if pieces.len() < 2 {
            return Ok(Setup {
                text,
                ..Setup::default()
            });
        }
        (None, pieces::numbered(pieces, None))
    };
    if pieces.len() > MOST_PIECES {
        let message = format!("over the limit of {MOST_PIECES} pieces");
        return Err(Error::new(ErrorKind::Limit, message, "Judge them in several parts.").at(name));
    }
    Ok(Setup {
        collection: Some(Collection { name, pieces, run }),
        ..Setup::default()
    })
}

pub fn profile(files: &Files, given: &Path) -> Result<(ProfileSource, QaProfile)> {
    let (name, shipped) = (given.display().to_string(), shipped_names());
    let choice = if shipped.contains(&name) {
        ProfileSource::Shipped(name.clone())
    } else if files.locate(given).exists() {
        ProfileSource::Own(files.text(given, PROFILE)?)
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
    let profile = QaProfile::parse(choice.source(), &name)?;
    Ok((choice, profile))
}

pub fn controls(files: &Files, folder: &Path, profile: &QaProfile) -> Result<Vec<Control>> {
    let Some(read) = &profile.first_read else {
        let message = format!(
            "the {} profile has no bracket for controls to stand in",
            profile.name
        );
        return Err(Error::usage(message, "Leave out --controls."));
    };
    let mut controls = Vec::new();
    let entries = fs_err::read_dir(files.locate(folder)).and_then(Iterator::collect);
    let entries: Vec<fs_err::DirEntry> = entries.map_err(|cause| Error::io(folder, &cause))?;
    for entry in entries {
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && entry.path().is_file() {
            controls.push(Control {
                name,
                text: files.text(&folder.join(entry.file_name()), Cap::DRAFT)?,
            });
        }
    }
    controls.sort_by(|a, b| a.name.cmp(&b.name));
    check_controls(read, &controls, &folder.display().to_string())?;
    Ok(controls)
}
