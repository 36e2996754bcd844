//! The files of a run's folder, each known by its name. They are read and never written.

use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::layout::RunLayout;
use crate::error::{Error, Result};
use crate::files::{Cap, Files, ends_in};

pub struct RunFile {
    /// Its path inside the run, with `/` between folders.
    pub name: String,
    pub pair: Option<u32>,
    pub kind: FileKind,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Step(u32),
    /// One file in place of several steps.
    Rollup,
    SavedPrompt,
    Context,
    /// It may say that the run was downsized, or a pair quarantined.
    State,
    GateReport,
}

/// The files that QA has a use for, in order of name. A subfolder is entered only if it is named
/// for a pair, prompts or a quarantine: the others hold older copies and other runs.
pub fn read(files: &Files, folder: &Path, layout: &RunLayout) -> Result<Vec<RunFile>> {
    let root = files.locate(folder);
    let name_of = |entry: &DirEntry| {
        let inside = entry.path().strip_prefix(&root).unwrap_or(entry.path());
        inside
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    };
    let wanted = |entry: &DirEntry| {
        let folder = name_of(entry) + "/";
        let known = [&layout.pair, &layout.saved_prompt, &layout.state_files];
        !entry.file_name().to_string_lossy().starts_with('.')
            && (!entry.file_type().is_dir() || known.iter().any(|p| p.0.is_match(&folder)))
    };
    let mut found = Vec::new();
    let walk = WalkDir::new(&root)
        .min_depth(1)
        .max_depth(3)
        .sort_by_file_name();
    for entry in walk.into_iter().filter_entry(wanted) {
        let entry = entry.map_err(|cause| Error::io(folder, &cause.into()))?;
        let name = name_of(&entry);
        let Some(kind) = kind_of(&name, layout).filter(|_| entry.path().is_file()) else {
            continue;
        };
        let text = match files.text(&folder.join(&name), Cap::DRAFT) {
            Err(_) if kind == FileKind::GateReport => String::new(),
            read => read?,
        };
        let pair = layout.pair.numbers(&name).next();
        found.push(RunFile {
            name,
            pair,
            kind,
            text,
        });
    }
    Ok(found)
}

fn kind_of(name: &str, layout: &RunLayout) -> Option<FileKind> {
    let is_rollup = layout.rollup.0.captures(name).is_some_and(|groups| {
        let step = |group: usize| groups.get(group)?.as_str().parse::<u32>().ok();
        // Other numbers follow a step's too, as in `step00_50_genres`.
        step(1) < step(2) && step(2) <= Some(layout.last_step().saturating_add(1))
    });
    let (path, lower) = (Path::new(name), name.to_lowercase());
    Some(match () {
        _ if !ends_in(path, &["md", "markdown", "txt", "json", "prompt"]) => return None,
        _ if lower.contains("gate_report") => {
            ends_in(path, &["json"]).then_some(FileKind::GateReport)?
        }
        _ if layout.context_file.0.is_match(name) => FileKind::Context,
        _ if layout.state_files.0.is_match(name) => FileKind::State,
        _ if layout.saved_prompt.0.is_match(name) => FileKind::SavedPrompt,
        _ if is_rollup => FileKind::Rollup,
        _ => FileKind::Step(layout.step.numbers(name).next()?),
    })
}

pub fn of_kind(files: &[RunFile], kind: FileKind) -> impl Iterator<Item = &RunFile> {
    files.iter().filter(move |file| file.kind == kind)
}

/// The last step of an image run makes a prompt, and may be named for it. Such a file is that
/// step's result if the step has no other, and it does not open as a saved prompt would.
pub fn reclaim_results(files: &mut [RunFile], layout: &RunLayout) {
    let context = of_kind(files, FileKind::Context).next();
    let opening = context.and_then(|file| file.text.trim().lines().next().map(str::to_owned));
    for index in 0..files.len() {
        let file = &files[index];
        let step = layout.step.numbers(&file.name).next().map(FileKind::Step);
        if file.kind == FileKind::SavedPrompt
            && !file.name.contains('/')
            && !opening.iter().any(|line| file.text.contains(line))
            && let Some(step) = step
            && !(files.iter()).any(|other| (other.kind, other.pair) == (step, file.pair))
        {
            files[index].kind = step;
        }
    }
}
