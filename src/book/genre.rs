//! What a book's readers came for: a profile from `references/genres/`, chosen by the words of the
//! book's `genre`, with the keys of its own `genre.toml` laid over it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Book, layout};
use crate::error::{Error, Result};
use crate::references;
use crate::text::{listed, one_line};

pub const FILE: &str = "genre.toml";
const GENERAL: &str = "general";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Genre {
    pub name: String,
    aliases: Vec<String>,
    /// It names an audience, and so comes before any other genre in the same text.
    leads: bool,
    promise: String,
    scenes: Vec<String>,
    pace: String,
    interiority: String,
    chapter_endings: String,
    ending: String,
    /// What every judge must ask.
    pub question: String,
    /// The name of one of the gate's profiles.
    pub gate: String,
    /// The gate's dimensions whose faults come first.
    pub weighs_most: Vec<String>,
    /// Lint allowances, as in `[slop.allow]`.
    pub allow: BTreeMap<String, usize>,
}

/// Each profile, and the table that a book's own keys are laid over.
static PROFILES: LazyLock<Vec<(Genre, toml::Table)>> = LazyLock::new(|| {
    let read = |text| Some((toml::from_str(text).ok()?, toml::from_str(text).ok()?));
    let files = references::folder("genres").into_iter();
    files.filter_map(|(_, text)| read(text)).collect()
});

/// The book's profile. With no genre, or one that names no profile, it is the general one.
pub fn of(book: &Book) -> Result<Genre> {
    let named = named_in(book.config().genre.as_deref().unwrap_or_default());
    let main = named.first().map_or(GENERAL, |genre| &genre.name);
    let (built_in, table) = (PROFILES.iter().find(|(genre, _)| genre.name == main))
        .ok_or_else(|| Error::bug(format!("no genre profile named {main}")))?;
    let mut genre = built_in.clone();
    if let Some(second) = named.get(1) {
        genre.promise += &format!(" It is also {}: {}", second.name, second.promise);
        genre.question += &format!(" {}", second.question);
    }
    match book.text(FILE)? {
        Some(own) => genre.overridden(table.clone(), &own),
        None => Ok(genre),
    }
}

/// Says so when the book's genre names no profile, and the book has none of its own.
pub fn unknown(book: &Book) -> Option<String> {
    let text = book.config().genre.as_deref()?;
    let names = PROFILES.iter().map(|(genre, _)| genre.name.as_str());
    (named_in(text).is_empty() && !book.exists(FILE)).then(|| {
        format!(
            "The genre \"{}\" matches no profile, so the general one is used. The profiles are {}. \
             Name one in {}, or describe your own in {}.",
            one_line(text),
            listed(names),
            layout::shown(layout::CONFIG),
            layout::shown(FILE),
        )
    })
}

/// The profiles that free text names, the main one first. English puts that one last, so a
/// "fantasy romance" is a romance. A longer name hides the shorter ones within it.
fn named_in(text: &str) -> Vec<&'static Genre> {
    let mut names: Vec<(String, &Genre)> = Vec::new();
    for (genre, _) in PROFILES.iter() {
        let own = genre.aliases.iter().chain([&genre.name]);
        names.extend(own.map(|name| (spaced(name), genre)));
    }
    names.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    let (mut text, mut found) = (spaced(text), Vec::new());
    for (name, genre) in names {
        if let Some(at) = text.rfind(&name) {
            text.replace_range(at..at + name.len(), &" ".repeat(name.len()));
            found.push((at, genre));
        }
    }
    found.sort_by_key(|(at, genre)| (genre.name == GENERAL, !genre.leads, std::cmp::Reverse(*at)));
    let mut genres: Vec<&Genre> = Vec::new();
    for (_, genre) in found {
        if !genres.contains(&genre) && (genres.is_empty() || genre.name != GENERAL) {
            genres.push(genre);
        }
    }
    genres
}

/// The words in lower case, each with a space on either side.
fn spaced(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    format!(" {} ", words.join(" ").to_lowercase())
}

impl Genre {
    fn overridden(self, mut table: toml::Table, own: &str) -> Result<Self> {
        let refuse = |cause: toml::de::Error| {
            let error = Error::state(cause.message().trim(), "Correct or remove that line.");
            error.at(layout::shown(FILE)).on_span(own, cause.span())
        };
        let mut allow = self.allow;
        allow.extend(toml::from_str::<Self>(own).map_err(refuse)?.allow);
        table.insert("promise".into(), self.promise.into());
        table.insert("question".into(), self.question.into());
        table.extend(toml::from_str::<toml::Table>(own).map_err(refuse)?);
        let genre = table.try_into().map_err(refuse)?;
        Ok(Self { allow, ..genre })
    }

    /// The profile as the planner and the writer read it.
    pub fn brief(&self) -> String {
        lines(&[
            ("What its readers came for", &self.promise),
            ("Scenes that the book owes them", &self.scenes.join("; ")),
            ("Pace", &self.pace),
            ("Inner life", &self.interiority),
            ("Chapters end", &self.chapter_endings),
            ("The book ends", &self.ending),
            ("The test", &self.question),
        ])
    }

    /// As much as a judge of single passages needs.
    pub fn for_judge(&self) -> String {
        lines(&[
            ("What its readers came for", &self.promise),
            ("The test", &self.question),
        ])
    }
}

fn lines(parts: &[(&str, &String)]) -> String {
    let given = parts.iter().filter(|(_, text)| !text.trim().is_empty());
    let lines = given.map(|(label, text)| format!("{label}: {}", one_line(text)));
    Vec::from_iter(lines).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::book::lint;
    use crate::testing::book_of;
    use crate::text::count_words;

    fn book_in(genre: &str) -> Book {
        let mut book = book_of(&["She waited."]);
        book.set_config("genre", genre).unwrap();
        book
    }

    #[test]
    fn every_profile_is_whole_short_and_found_by_its_name() {
        assert_eq!(PROFILES.len(), references::folder("genres").len());
        for (genre, _) in PROFILES.iter() {
            let mut book = book_in(&genre.name);
            book.set_config("effort", "standard").unwrap();
            assert_eq!(&of(&book).unwrap(), genre);
            assert_eq!(genre.brief().lines().count(), 7, "{}", genre.name);
            assert!(count_words(&genre.brief()) <= 215, "{}", genre.name);
            lint::linter(&book).unwrap();
        }
    }

    #[test]
    fn free_text_finds_its_profiles() {
        for (text, expected) in [
            ("Literary Fiction", &["literary"][..]),
            ("cosy mystery", &["mystery"]),
            ("cozy fantasy", &["fantasy"]),
            ("YA fantasy romance", &["romance", "fantasy"]),
            ("a rom-com", &["romantic comedy"]),
            ("romantic comedy", &["romantic comedy"]),
            ("Children’s adventure", &["children's", "thriller"]),
            ("Sci-Fi", &["science fiction"]),
            ("thriller, upmarket", &["thriller"]),
            ("necromancer cookbook", &[]),
        ] {
            let found = named_in(text).into_iter().map(|genre| &genre.name);
            assert_eq!(Vec::from_iter(found), expected, "{text}");
        }
    }

    #[test]
    fn an_unknown_genre_is_reported_and_gets_the_general_profile() {
        let book = book_in("cookbook");
        assert_eq!(of(&book).unwrap().name, GENERAL);
        assert!(unknown(&book).unwrap().contains("\"cookbook\""));
        assert_eq!(unknown(&book_in("gothic")), None);
    }

    #[test]
    fn a_book_overrides_its_profile_key_by_key() {
        let mut book = book_in("fantasy romance");
        let own = "ending = 'They part.'\n[allow]\nbody-check = 9";
        book.write(FILE, own).unwrap();
        let genre = of(&book).unwrap();
        assert!(genre.brief().contains("The book ends: They part.\n"));
        assert!(genre.question.contains("romantic") && genre.question.contains("wonder"));
        let allowed = (genre.allow["body-check"], genre.allow["eye-business"]);
        assert_eq!(allowed, (9, 3));

        book.write(FILE, "pace = 'Slow.'\nendng = 'x'").unwrap();
        let error = of(&book).unwrap_err().located();
        assert!(error.starts_with("working/genre.toml:2: unknown field `endng`"));
    }

    #[test]
    fn lint_allowances_leave_a_classic_book_alone_and_yield_to_its_settings() {
        let mut book = book_in("romance");
        assert!(lint::settings(&book).unwrap().allow.is_empty());
        let config = "genre = 'romance'\neffort = 'draft'\n[slop.allow]\nbody-check = 0";
        book.write(layout::CONFIG, config).unwrap();
        let allow = lint::settings(&book).unwrap().allow;
        assert_eq!((allow["body-check"], allow["eye-business"]), (0, 3));
    }
}
