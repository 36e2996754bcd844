//! The `references/` folder, built into the binary.

use include_dir::{Dir, File, include_dir};

static REFERENCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/references");

/// The text of one file, by its path under `references/`.
pub fn text(path: &str) -> Option<&'static str> {
    REFERENCES.get_file(path).and_then(File::contents_utf8)
}

/// Every text file below `folder`, with its path from there, in order of path.
pub fn folder(folder: &str) -> Vec<(String, &'static str)> {
    let mut found = Vec::new();
    let mut unread = Vec::from_iter(REFERENCES.get_dir(folder));
    while let Some(directory) = unread.pop() {
        unread.extend(directory.dirs());
        found.extend(directory.files().filter_map(|file| {
            let path = file.path().strip_prefix(folder).ok()?.to_str()?;
            Some((path.replace('\\', "/"), file.contents_utf8()?))
        }));
    }
    found.sort();
    found
}
