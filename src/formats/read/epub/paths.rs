//! The paths inside an e-book, as numbers. Following a link takes time in the length of the link,
//! however long the path of the page that holds it.

use std::collections::HashMap;

use crate::formats::picture::percent_decoded;

/// A file or a folder, whether or not the archive has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PathId(usize);

/// The top of the archive. It is its own folder.
pub const ROOT: PathId = PathId(0);

/// A file, and the id of an element in it. The id is empty for the top of the file.
pub type Address = (PathId, String);

pub struct Paths {
    /// The folder that holds each path.
    folders: Vec<PathId>,
    children: HashMap<(PathId, String), PathId>,
    /// The archive's name for each file that it has.
    stored: HashMap<PathId, String>,
}

impl Paths {
    pub fn new(stored: Vec<String>) -> Self {
        let mut paths = Self {
            folders: vec![ROOT],
            children: HashMap::new(),
            stored: HashMap::new(),
        };
        for name in stored {
            let path = paths.named(&name);
            paths.stored.insert(path, name);
        }
        paths
    }

    /// The path of a name in the archive.
    pub fn named(&mut self, name: &str) -> PathId {
        self.walk(ROOT, name)
    }

    /// The archive's name for a file, if it has that file.
    pub fn stored(&self, path: PathId) -> Option<&str> {
        self.stored.get(&path).map(String::as_str)
    }

    /// The file that `link` means when the file `from` uses it.
    pub fn file(&mut self, from: PathId, link: &str) -> PathId {
        self.walk(self.folders[from.0], &percent_decoded(link))
    }

    /// The same, for a link that may end in `#id`.
    pub fn address(&mut self, from: PathId, link: &str) -> Address {
        match link.split_once('#').unwrap_or((link, "")) {
            ("", id) => (from, percent_decoded(id)),
            (file, id) => (self.file(from, file), percent_decoded(id)),
        }
    }

    fn walk(&mut self, folder: PathId, steps: &str) -> PathId {
        steps.split('/').fold(folder, |at, step| match step {
            "" | "." => at,
            ".." => self.folders[at.0],
            _ => *self
                .children
                .entry((at, step.to_owned()))
                .or_insert_with(|| {
                    self.folders.push(at);
                    PathId(self.folders.len() - 1)
                }),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_that_lead_to_one_place_are_equal() {
        let mut paths = Paths::new(vec!["a/b/page.html".into(), "z 1.html".into()]);
        let page = paths.named("a/b/page.html");
        for link in [
            "#é",
            "#%C3%A9",
            "page.html#é",
            "./absent/../../b/page.html#é",
        ] {
            assert_eq!(paths.address(page, link), (page, "é".to_owned()), "{link}");
        }
        let [above, absent] = ["../../../z%201.html", "z%201.html"].map(|l| paths.file(page, l));
        assert_eq!(paths.stored(above), Some("z 1.html"));
        assert_eq!(paths.stored(absent), None);
    }
}
