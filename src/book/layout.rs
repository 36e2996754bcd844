//! Where everything lives under `working/`, and how large it may be.

use super::state::{Knitting, chapter_key};
use crate::storage::Limit;
pub use crate::storage::path::shown;

pub const STATE: &str = "state.toml";
pub const CONFIG: &str = "config.toml";
pub const LOG: &str = "log.md";
/// The premise as the user gave it.
pub const SEED: &str = "seed.md";
pub const PREMISE: &str = "premise.md";
pub const TREATMENT: &str = "treatment.md";
pub const CHARACTERS: &str = "characters";
pub const CHARACTER_INDEX: &str = "characters/_index.md";
pub const RELATIONSHIPS: &str = "characters/relationships.md";
pub const CONFLICT_MAP: &str = "plan/conflict-map.md";
pub const WORLD: [&str; 5] = [
    "world/setting.md",
    "world/geography.md",
    "world/politics.md",
    "world/pressure-dynamics.md",
    "world/physicalities.md",
];
pub const AUDIENCE: &str = "reader/audience.md";
pub const COMPS: &str = "reader/comps.md";
pub const GENRE_STC: &str = "plan/genre-stc.md";
pub const OUTLINE: &str = "plan/chapter-outline.md";
pub const MANUSCRIPT: &str = "manuscript";
pub const COMPILED: &str = "manuscript/compiled.md";
/// Printed before and after the chapters, but not counted or judged.
pub const FRONT_MATTER: &str = "manuscript/front-matter.md";
pub const BACK_MATTER: &str = "manuscript/back-matter.md";
/// Imported text that no export prints.
pub const SET_ASIDE: &str = "manuscript/set-aside.md";
pub const PICTURES: &str = "manuscript/pictures";
pub const FANGIRL_RUNNING: &str = "fangirl-running.md";

pub const TEXT_ENDINGS: [&str; 4] = ["md", "markdown", "txt", "toml"];
pub const SPARES: &str = ".novel/history/records";

/// The files of a chapter's folder, for [`chapter_file`].
pub const DRAFT: &str = "draft.md";
pub const SCENES: &str = "scenes.md";
pub const BEATS: &str = "beats.md";
pub const CRITIC_NOTES: &str = "critic-notes.md";
pub const FANGIRL_NOTES: &str = "fangirl-notes.md";
pub const DONE_FLAG: &str = "done.flag";

/// The plans and notes that describe one chapter's prose.
pub const PLANS_AND_NOTES: [&str; 4] = [SCENES, BEATS, CRITIC_NOTES, FANGIRL_NOTES];

/// The folders that a new book starts with.
pub const FOLDERS: [&str; 6] = [CHARACTERS, "world", "reader", "plan", MANUSCRIPT, "reviews"];

pub fn chapter_dir(number: u32) -> String {
    format!("manuscript/chapter-{number:02}")
}

pub fn chapter_file(number: u32, name: &str) -> String {
    format!("manuscript/chapter-{number:02}/{name}")
}

pub fn draft(number: u32) -> String {
    chapter_file(number, DRAFT)
}

pub fn chapter_records(number: u32) -> String {
    format!(".novel/chapters/chapter-{number:02}")
}

pub fn chapter_record(number: u32, name: &str) -> String {
    format!(".novel/chapters/chapter-{number:02}/{name}")
}

pub fn picture(name: &str) -> String {
    format!("{PICTURES}/{name}")
}

pub fn knitting_review(gate: Knitting) -> String {
    format!("reviews/{gate}.md")
}

/// The chapter whose folder has exactly this name.
pub fn chapter_of_folder(name: &str) -> Option<u32> {
    let digits = name.strip_prefix("chapter-")?;
    digits
        .parse()
        .ok()
        .filter(|number| chapter_key(*number) == digits)
}

/// Whether a path from a file of the book may be looked up.
pub fn is_inside(path: &str) -> bool {
    crate::storage::path::validate(path).is_ok()
}

pub fn is_machinery(path: &str) -> bool {
    path.starts_with(".novel/")
}

/// The folders of `.novel/` whose records have no spare copies. They are many, and no lock, cap or
/// verdict rests on one.
pub const WITHOUT_SPARES: [&str; 5] = ["calls", "tasks", "replies", "unused", "history"];

/// Where the spare copy of a record is kept.
pub fn spare(path: &str) -> Option<String> {
    let name = path.strip_prefix(".novel/")?;
    let has_spare = name.ends_with(".json") && !WITHOUT_SPARES.contains(&name.split('/').next()?);
    has_spare.then(|| format!("{SPARES}/{name}"))
}

/// The limit for the commands that look at a file's versions, and so can mend an oversized one.
pub const HISTORY_LIMIT: Limit = Limit {
    mebibytes: 1024,
    of: "a version of a file",
};

pub fn limit_of(path: &str) -> Limit {
    let (mebibytes, of) = match path {
        STATE => (1, "state.toml"),
        CONFIG => (1, "config.toml"),
        COMPILED => (1024, "a compiled book"),
        LOG => (1024, "the log"),
        _ if is_machinery(path) => (1024, "a record"),
        _ if path.ends_with("/draft.md") => (16, "a draft"),
        _ => (64, "a file of a book"),
    };
    Limit { mebibytes, of }
}

/// Whether the file, or a folder above it, has a name that starts with a dot.
pub fn is_hidden(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with('.'))
}
