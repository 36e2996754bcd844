//! Files that the command line names, outside the book: capped reads, and guarded writes.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::project::layout;
use crate::text;

/// A cap on the size of an input, with the name that its refusal gives.
#[derive(Clone, Copy)]
pub struct Cap {
    pub mebibytes: u64,
    pub of: &'static str,
}

impl Cap {
    pub const DRAFT: Self = Self {
        mebibytes: 16,
        of: "a draft",
    };
}

/// Reads a file that the user named, or standard input for `-`.
pub fn read_input(path: &Path, cap: Cap) -> Result<Vec<u8>> {
    let limit = cap.mebibytes << 20;
    let mut bytes = Vec::new();
    let read = match path.to_str() {
        Some("-") => std::io::stdin().take(limit + 1).read_to_end(&mut bytes),
        _ => fs_err::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)),
    };
    read.map_err(|cause| Error::io(path, &cause))?;
    if bytes.len() as u64 > limit {
        let message = format!("over the limit of {} MiB for {}", cap.mebibytes, cap.of);
        let hint = "Check that this is the file you meant, or split it.";
        return Err(Error::new(ErrorKind::Limit, message, hint).at(path.display().to_string()));
    }
    Ok(bytes)
}

/// As [`read_input`], decoded.
pub fn read_text(path: &Path, cap: Cap) -> Result<String> {
    text::decode(&read_input(path, cap)?).map_err(|cause| cause.at(path.display().to_string()))
}

/// As [`read_text`], with a hint that names the input: "the reply".
pub fn read_text_of(name: &str, path: &Path, cap: Cap) -> Result<String> {
    text::decode(&read_input(path, cap)?).map_err(|cause| {
        let hint = format!("Save {name} as UTF-8 text.");
        Error::input(cause.to_string(), hint).at(path.display().to_string())
    })
}

/// The premise from `--premise` or `--premise-file`, if either was given.
pub fn read_premise(premise: Option<&str>, file: Option<&Path>) -> Result<Option<String>> {
    const PREMISE: Cap = Cap {
        mebibytes: 1,
        of: "a premise",
    };
    let premise = match (premise, file) {
        (_, Some(path)) => read_text_of("the premise", path, PREMISE)?,
        (Some(premise), None) => premise.replace("\r\n", "\n"),
        (None, None) => return Ok(None),
    };
    match premise.trim() {
        "" => Err(Error::input(
            "the premise is empty",
            "Say in a sentence or two what the book is about.",
        )),
        premise => Ok(Some(premise.to_owned())),
    }
}

/// Writes a file, and makes any folder above it that is missing.
pub fn write_output(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs_err::create_dir_all);
    let written = folder.and_then(|()| fs_err::write(path, contents));
    written.map_err(|cause| Error::io(path, &cause))
}

/// A kind of file that the user chooses a path for, and the paths that it must not take.
pub struct Output<'a> {
    /// As a refusal names it: "the report".
    pub name: &'a str,
    /// Whether it may lie inside a book's `working/`, under a name that the book has no use for.
    pub may_lie_in_book: bool,
    /// Whether it may replace what a file of this name holds.
    pub may_replace: &'a dyn Fn(&Path) -> bool,
    pub refusal: ErrorKind,
    pub hint: &'a str,
}

impl Output<'_> {
    /// Where `path`, which starts at `root`, leads; or a refusal if writing there could do harm.
    pub fn check(&self, root: &Path, path: &Path) -> Result<PathBuf> {
        let target = resolved(&root.join(path));
        let in_book = inside_book(&target, root);
        let holds_something =
            (target.metadata()).is_ok_and(|file| file.is_file() && file.len() > 0);
        let objection = if in_book.is_some_and(|name| !self.may_lie_in_book || is_reserved(name)) {
            "cannot be written among a book's own files"
        } else if holds_something && !(self.may_replace)(&target) {
            "would replace a file of another kind"
        } else {
            return Ok(target);
        };
        let error = Error::new(
            self.refusal,
            format!("{} {objection}", self.name),
            self.hint,
        );
        Err(error.at(path.display().to_string()))
    }

    /// Checks the path and writes the file. No other file changes through a hard link, and a
    /// dangling link is followed only to a path that would itself be allowed.
    pub fn write(&self, root: &Path, path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
        let mut target = self.check(root, path)?;
        if let (Ok(named), false) = (target.read_link(), target.exists()) {
            let beyond = self.check(root, &target.with_file_name("").join(named));
            target = beyond.unwrap_or(target);
        }
        let unlink = match target.metadata() {
            Ok(file) => file.is_file() && may_have_other_names(&file),
            Err(_) => target.is_symlink(),
        };
        if unlink {
            fs_err::remove_file(&target).map_err(|cause| Error::io(path, &cause))?;
        }
        write_output(&target, contents).map_err(|error| error.at(path.display().to_string()))
    }
}

/// Whether the name ends in one of `endings`, in either case.
pub fn ends_in(path: &Path, endings: &[&str]) -> bool {
    let ending = path.extension().unwrap_or_default();
    endings
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
}

/// The file `name` inside `path` if that is a folder or ends in a separator, and otherwise `path`.
pub fn file_or_inside(path: &Path, name: &str) -> PathBuf {
    match path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        true => path.join(name),
        false => path.to_owned(),
    }
}

/// Where a path leads once links and `..` are followed, whether or not anything is there yet.
fn resolved(path: &Path) -> PathBuf {
    let mut so_far = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(so_far.pop()),
            Component::Normal(name) => {
                so_far.push(name);
                so_far = so_far.canonicalize().unwrap_or(so_far);
            }
            other => so_far.push(other),
        }
    }
    so_far
}

/// The rest of `target`, if it is below the `working/` in `root` or that of any other book.
fn inside_book<'a>(target: &'a Path, root: &Path) -> Option<&'a Path> {
    let own = resolved(&root.join("working"));
    let is_book = |folder: &&Path| {
        *folder == own || (folder.ends_with("working") && folder.join(layout::STATE).exists())
    };
    target.strip_prefix(target.ancestors().find(is_book)?).ok()
}

/// Whether a book might keep a file of its own under this name, now or later.
fn is_reserved(name: &Path) -> bool {
    name.starts_with(".novel") || ends_in(name, &["md", "toml", "flag"])
}

#[cfg(unix)]
fn may_have_other_names(file: &std::fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
fn may_have_other_names(_: &std::fs::Metadata) -> bool {
    true
}
