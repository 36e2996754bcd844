//! Whether a text mentions a person, place or thing, by any part of its name.

use crate::text::is_han_or_kana;

/// Parts of a name that identify nobody.
const COMMON: [&str; 24] = [
    "the", "and", "of", "for", "his", "her", "old", "young", "mr", "mrs", "miss", "ms", "dr",
    "sir", "lady", "lord", "aunt", "uncle", "de", "la", "le", "van", "von", "der",
];

pub struct Mentions {
    /// In lower case; `None` mentions everything.
    text: Option<String>,
}

impl Mentions {
    pub fn of(text: &str) -> Self {
        Self {
            text: Some(text.to_lowercase()),
        }
    }

    pub fn everything() -> Self {
        Self { text: None }
    }

    pub fn has(&self, name: &str) -> bool {
        self.text.is_none() || self.position(name).is_some()
    }

    /// Where the name first comes up.
    pub fn position(&self, name: &str) -> Option<usize> {
        let text = self.text.as_deref()?;
        let name = name.to_lowercase();
        let parts = name.split(|c: char| !c.is_alphanumeric());
        let telling = parts.filter(|part| part.len() > 1 && !COMMON.contains(part));
        telling.filter_map(|part| find_word(text, part)).min()
    }
}

fn find_word(text: &str, word: &str) -> Option<usize> {
    let joins = |c: char| c.is_alphanumeric() && !is_han_or_kana(c);
    memchr::memmem::find_iter(text.as_bytes(), word).find(|&start| {
        !text[..start].ends_with(joins) && !text[start + word.len()..].starts_with(joins)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_telling_part_of_a_name_is_a_mention() {
        let plan = Mentions::of("Mrs Quill takes Ida's van to the depot. 林秋生回家了。");
        for name in ["Ida Brandt", "Hester Quill", "the Depot", "林秋生"] {
            assert!(plan.has(name), "{name}");
        }
        for name in ["Mrs Dunne", "The Mill", "Id", "Pot", ""] {
            assert!(!plan.has(name), "{name}");
        }
    }
}
