//! The copy that a sync service leaves beside a file when two machines have both changed it.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::sentences;

/// Endings of a name that only a sync service writes.
const CERTAIN: &[&str] = &[
    // Dropbox and Nextcloud, in English and then, with their date, in other languages.
    r"(?i) ?\([^()]*(conflict(ed|ing) copy|(case|sync) conflict)[^()]*\)( \(\d+\))?",
    r"(?i) ?\([^()]*(confli|konfli|конфликт|冲突|競合)[^()]*\d{4}-\d\d-\d\d[^()]*\)( \(\d+\))?",
    // Syncthing, then older Nextcloud.
    r"\.sync-conflict-\d{8}-\d{6}.*",
    r"_conflict-.*\d{8}-\d{6}",
    // Google Drive.
    r" ?\[Conflict( \d+)?\]|_conf\(\d+\)",
    // OneDrive adds the computer's name, and these are the names that Windows makes up.
    r"-(DESKTOP|LAPTOP)-[A-Z0-9]{7,8}(-\d+)?",
];
/// Endings that an author might also choose.
const POSSIBLE: &[&str] = &[
    // iCloud, then Google Drive.
    r" [2-9]| ?\(\d{1,2}\)",
    // OneDrive, on a computer that its owner named.
    r"-[A-Z][A-Z0-9-]{2,14}|-[^-]*(MacBook|iMac|Mac mini).*",
];

/// Each ending as a pattern that captures the name before it, and whether it is certain.
static ENDINGS: LazyLock<Vec<(Regex, bool)>> = LazyLock::new(|| {
    let certain = CERTAIN.iter().map(|ending| (ending, true));
    let endings = certain.chain(POSSIBLE.iter().map(|ending| (ending, false)));
    let pattern = |ending| Regex::new(&format!("^(.+?)(?:{ending})$")).expect("a valid pattern");
    endings
        .map(|(ending, certain)| (pattern(ending), certain))
        .collect()
});

/// A file that is named like a conflict copy of its neighbour.
#[derive(Debug, PartialEq, Eq)]
pub struct ConflictCopy {
    /// The neighbour's name.
    pub original: String,
    certain: bool,
}

/// What the file or folder `name` may be a copy of. `exists` says whether another name is in the
/// same folder: a copy whose original is gone is the only text there is, and so is no copy.
pub fn conflict_copy(name: &str, exists: impl Fn(&str) -> bool) -> Option<ConflictCopy> {
    let is_extension = |at: &usize| name[at + 1..].chars().all(|c| c.is_ascii_alphabetic());
    let dot = name.rfind('.').filter(is_extension);
    let (stem, extension) = name.split_at(dot.unwrap_or(name.len()));
    ENDINGS.iter().find_map(|(pattern, certain)| {
        let original = format!("{}{extension}", &pattern.captures(stem)?[1]);
        exists(&original).then_some(ConflictCopy {
            original,
            certain: *certain,
        })
    })
}

impl ConflictCopy {
    /// Whether it is a copy indeed. "Letter 2" may be a second letter, so such a name counts only
    /// if half of the file's sentences are also the original's.
    pub fn is_confirmed_by(&self, text: &str, original_text: &str) -> bool {
        self.certain || {
            let (own, original) = (sentences_of(text), sentences_of(original_text));
            let shared = own.intersection(&original).count();
            shared > 0 && shared * 2 >= own.len()
        }
    }
}

fn sentences_of(text: &str) -> HashSet<&str> {
    sentences(text)
        .into_iter()
        .map(|span| &text[span])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn beside_original(name: &str) -> Option<ConflictCopy> {
        conflict_copy(name, |other| other == "Ash-1.md")
    }

    #[test]
    fn a_name_that_only_a_service_writes_is_a_copy_whatever_it_holds() {
        for name in [
            "Ash-1 (Ida Marl's conflicted copy 2026-12-01).md",
            "Ash-1 (conflicted copy 2026-12-01 101500).md",
            "Ash-1 (copie en conflit de Ida 2026-12-01).md",
            "Ash-1.sync-conflict-20261201-101500-KILN7QX.md",
            "Ash-1_conflict-20261201-101500.md",
            "Ash-1[Conflict].md",
            "Ash-1-DESKTOP-4K1LN0Q.md",
        ] {
            let copy = beside_original(name).expect(name);
            assert_eq!(copy.original, "Ash-1.md");
            assert!(copy.is_confirmed_by("It ran.", "It cracked."), "{name}");
            assert_eq!(conflict_copy(name, |_| false), None);
        }
    }

    #[test]
    fn a_name_that_an_author_might_choose_is_a_copy_only_if_its_text_is() {
        for name in [
            "Ash-1 2.md",
            "Ash-1 (1).md",
            "Ash-1-STUDY-PC.md",
            "Ash-1-Ida’s MacBook Air.md",
        ] {
            let copy = beside_original(name).expect(name);
            let original = "It was cold. Nobody spoke. Wen swept.";
            assert!(copy.is_confirmed_by("It was cold. Nobody spoke. Wen left.", original));
            assert!(!copy.is_confirmed_by("It ran green. Nobody spoke. She sold it.", original));
        }
    }

    #[test]
    fn other_names_are_no_copies() {
        for name in [
            "Ash-1.md",
            "Ash-1 (Conflict at home).md",
            "Ash-1-b.md",
            "Ash-1 2.txt",
        ] {
            assert_eq!(beside_original(name), None, "{name}");
        }
    }
}
