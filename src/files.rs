//! Files that the user names, outside the book: capped reads, and guarded writes.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::text::Encoding;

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

/// Where the user's relative paths start, and how their text files are encoded. An error shows a
/// path as the user gave it.
#[derive(Clone, Debug, Default)]
pub struct Files {
    pub root: PathBuf,
    pub encoding: Encoding,
}

impl Files {
    pub fn locate(&self, path: &Path) -> PathBuf {
        self.root.join(path)
    }

    /// Reads a file, or standard input for `-`.
    pub fn bytes(&self, path: &Path, cap: Cap) -> Result<Vec<u8>> {
        let limit = cap.mebibytes << 20;
        let mut bytes = Vec::new();
        let read = match path.to_str() {
            Some("-") => std::io::stdin().take(limit + 1).read_to_end(&mut bytes),
            _ => std::fs::File::open(self.locate(path))
                .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)),
        };
        read.map_err(|cause| Error::io(path, &cause))?;
        if bytes.len() as u64 > limit {
            let message = format!("over the limit of {} MiB for {}", cap.mebibytes, cap.of);
            let hint = "Check that this is the file you meant, or split it.";
            return Err(Error::new(ErrorKind::Limit, message, hint).at(path.display().to_string()));
        }
        Ok(bytes)
    }

    pub fn text(&self, path: &Path, cap: Cap) -> Result<String> {
        let bytes = self.bytes(path, cap)?;
        let text = self.encoding.unless_utf8(&bytes).decode(&bytes);
        text.map_err(|cause| cause.at(path.display().to_string()))
    }

    /// Writes a file, and makes any folder above it that is missing.
    pub fn write(&self, path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
        write_with_folders(&self.locate(path), contents).map_err(|cause| Error::io(path, &cause))
    }

    /// The file `name` inside `path` if that is a folder or ends in a separator, and otherwise `path`.
    pub fn file_or_inside(&self, path: &Path, name: &str) -> PathBuf {
        match self.locate(path).is_dir()
            || path.to_string_lossy().ends_with(std::path::is_separator)
        {
            true => path.join(name),
            false => path.to_owned(),
        }
    }
}

fn write_with_folders(path: &Path, contents: impl AsRef<[u8]>) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs_err::create_dir_all)?;
    fs_err::write(path, contents)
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
        write_with_folders(&target, contents).map_err(|cause| Error::io(path, &cause))
    }
}

/// Whether the name ends in one of `endings`, in either case.
pub fn ends_in(path: &Path, endings: &[&str]) -> bool {
    let ending = path.extension().unwrap_or_default();
    endings
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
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
        *folder == own || (folder.ends_with("working") && folder.join("state.toml").exists())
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
