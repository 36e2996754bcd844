//! Profiles: what QA measures and what it asks the judge, as data. No code knows one by name.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::pattern::Pattern;
use super::run::layout::RunLayout;
use super::sections::section;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::references;
use crate::text::{self, Fingerprint};

/// The shipped profile that serves when none is chosen.
const DEFAULT: &str = "story";

/// Fewer words than this cannot be ranked against anything.
pub const SHORTEST_EXCERPT: usize = 30;

/// A profile as a book remembers it. A user's own is copied in, since nothing in a book may name
/// a path outside it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProfileSource {
    Shipped(String),
    Own(String),
}

impl Default for ProfileSource {
    fn default() -> Self {
        Self::Shipped(DEFAULT.to_owned())
    }
}

impl ProfileSource {
    pub fn source(&self) -> &str {
        match self {
            Self::Shipped(name) => references::text(&format!("qa/{name}.toml")).unwrap_or_default(),
            Self::Own(source) => source,
        }
    }

    /// What judgments are stored under. The layout of a run is left out, since no judge sees it.
    pub fn key(&self) -> Fingerprint {
        let mut profile: toml_edit::DocumentMut = self.source().parse().unwrap_or_default();
        match profile.remove("run") {
            Some(_) => Fingerprint::of(&profile.to_string()),
            None => Fingerprint::of(self.source()),
        }
    }

    pub fn load(&self) -> Result<QaProfile> {
        QaProfile::parse(
            self.source(),
            &format!("the profile last given to `{}`", Command::Qa),
        )
    }
}

pub fn shipped_names() -> Vec<String> {
    let files = references::folder("qa").into_iter();
    files
        .filter_map(|(file, _)| Some(file.strip_suffix(".toml")?.to_owned()))
        .filter(|name| !name.contains('/'))
        .collect()
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QaProfile {
    pub name: String,
    /// What the prompts call the thing that is judged.
    #[serde(default = "piece")]
    pub piece: String,
    /// What the prompts call the person whom it is for.
    #[serde(default = "reader")]
    pub audience: String,
    /// Without it there is no sealed first read and no bracket.
    pub first_read: Option<FirstRead>,
    #[serde(default, rename = "check")]
    pub checks: Vec<Check>,
    #[serde(default, rename = "assert")]
    pub assertions: Vec<Assertion>,
    /// Where the layout differs from the default. A book never needs it, so it is read on demand.
    #[serde(default)]
    run: toml::Table,
}

fn piece() -> String {
    "piece".to_owned()
}

fn excerpt_words() -> usize {
    700
}

fn reader() -> String {
    "reader".to_owned()
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FirstRead {
    /// The section that goes on the excerpt; the whole text without one.
    pub section: Option<String>,
    pub form: Form,
    /// The longest excerpt of prose.
    #[serde(default = "excerpt_words")]
    pub words: usize,
    #[serde(default)]
    pub needs_controls: bool,
    pub decoy: String,
    /// The profile's other headings, which end the section however deep they are.
    #[serde(skip)]
    pub fields: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Prose,
    /// Sung lines, with their line ends kept. They are read whole.
    Lines,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Check {
    pub id: String,
    pub says: String,
    /// The heading under which to look; the whole text without one.
    pub section: Option<String>,
    /// Looks at sung lines only.
    #[serde(default)]
    pub sung: bool,
    /// A flag is shown to the skeptics and decides nothing. Any other check is a hard gate.
    #[serde(default)]
    pub flag: bool,
    /// The check passes anyway if there are patterns here and all of them match.
    #[serde(default)]
    pub unless: Vec<Pattern>,
    #[serde(flatten)]
    pub rule: Rule,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Rule {
    Present {},
    Band {
        unit: Unit,
        min: Option<usize>,
        max: Option<usize>,
    },
    Banned {
        words: Vec<String>,
    },
    /// Bounds the number of matches. With neither bound, one match is required.
    Pattern {
        pattern: Pattern,
        min: Option<usize>,
        max: Option<usize>,
        /// Counts the same words once, however often they match.
        #[serde(default)]
        distinct: bool,
    },
    /// Each value of the pattern's first group holds one of `words`.
    Listed {
        pattern: Pattern,
        words: Vec<String>,
    },
    /// At least one line matches `select`, and each that does matches `pattern`.
    EachLine {
        select: Pattern,
        pattern: Pattern,
    },
    /// If `named` matches, one of the spellings in `credit` stands somewhere in the whole text.
    Credit {
        named: Pattern,
        /// Uses of the name that mean something else.
        except: Option<Pattern>,
        credit: Vec<String>,
    },
    /// Bounds the share of the commonest value of the pattern's first group.
    Balance {
        pattern: Pattern,
        max_percent: usize,
    },
    /// Bounds the share of units said before, leaving out those under a matching `[tag]`.
    Repetition {
        unit: Unit,
        except_under: Option<Pattern>,
        max_percent: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Unit {
    Characters,
    Words,
    Lines,
    Sentences,
    Paragraphs,
}

/// A claim that the judge must uphold or deny, with a quote.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Assertion {
    pub id: String,
    pub says: String,
}

impl QaProfile {
    /// Reads a profile. `origin` names it in errors.
    pub fn parse(source: &str, origin: &str) -> Result<Self> {
        let refuse = |cause: &str| {
            let hint = "Correct the profile; docs/qa.md lists its keys.";
            Error::input(format!("not a QA profile: {cause}"), hint).at(origin)
        };
        let mut profile: Self = toml::from_str(source)
            .map_err(|cause| refuse(cause.message()).on_span(source, cause.span()))?;
        let fields = profile.sections();
        if let Some(read) = &mut profile.first_read {
            read.fields = fields;
        }
        match profile.flaw() {
            Some(flaw) => Err(refuse(&flaw)),
            None => Ok(profile),
        }
    }

    pub fn layout(&self) -> Result<RunLayout> {
        RunLayout::with(&self.run).map_err(|cause| {
            let message = format!(
                "the [run] table of the {} profile is wrong: {cause}",
                self.name
            );
            Error::input(message, "Correct the profile; docs/qa.md lists its keys.")
        })
    }

    /// The part of a piece that its audience meets: a song's lyrics, and otherwise all of it.
    pub fn body<'a>(&self, text: &'a str) -> &'a str {
        let read = self.first_read.as_ref();
        let body = read.and_then(|read| section(text, read.section.as_ref()?, &read.fields));
        body.unwrap_or(text)
    }

    /// Every heading that the profile looks for.
    pub fn sections(&self) -> Vec<String> {
        let excerpt = self.first_read.iter().map(|read| &read.section);
        let checked = self.checks.iter().map(|check| &check.section);
        excerpt.chain(checked).flatten().cloned().collect()
    }

    fn flaw(&self) -> Option<String> {
        let mut seen = BTreeSet::new();
        let checks = self.checks.iter().map(|check| &check.id);
        let mut ids = checks.chain(self.assertions.iter().map(|assertion| &assertion.id));
        if let Some(id) = ids.find(|id| !seen.insert(*id)) {
            return Some(format!("the id `{id}` is used twice"));
        }
        if let Some(read) = &self.first_read
            && read.words.min(text::count_words(&read.decoy)) < SHORTEST_EXCERPT
        {
            return Some(format!(
                "`first_read` needs `words` and a `decoy` of at least {SHORTEST_EXCERPT} words"
            ));
        }
        self.checks.iter().find_map(|check| {
            let flaw = check.rule.flaw()?;
            Some(format!("the check `{}` {flaw}", check.id))
        })
    }
}

impl Rule {
    /// Why the rule could never fail, or never pass.
    fn flaw(&self) -> Option<&'static str> {
        let blank = |list: &[String]| list.is_empty() || list.iter().any(|w| w.trim().is_empty());
        match self {
            Self::Band { min, max, .. } if min.or(*max).is_none() => Some("needs `min` or `max`"),
            Self::Band { min, max, .. } | Self::Pattern { min, max, .. }
                if max.is_some() && min > max =>
            {
                Some("has `min` above `max`")
            }
            Self::Banned { words } | Self::Listed { words, .. } if blank(words) => {
                Some("needs `words`, none of them blank")
            }
            Self::Credit { credit, .. } if blank(credit) => Some("needs a name in `credit`"),
            Self::Balance { pattern, .. } | Self::Listed { pattern, .. }
                if pattern.0.captures_len() < 2 =>
            {
                Some("needs a group in its `pattern`")
            }
            Self::Repetition {
                unit: Unit::Characters | Unit::Words,
                ..
            } => Some("can count lines, sentences or paragraphs"),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shipped_profiles_parse_and_their_decoys_fill_an_excerpt() {
        assert_eq!(shipped_names(), ["image", "music", "story", "video"]);
        for name in shipped_names() {
            let profile = ProfileSource::Shipped(name.clone()).load().unwrap();
            assert_eq!(profile.name, name);
            profile.layout().unwrap();
            if let Some(read) = profile.first_read.filter(|read| read.form == Form::Prose) {
                assert!(text::count_words(&read.decoy) >= read.words, "{name}");
            }
        }
    }

    #[test]
    fn a_change_of_layout_leaves_judgments_valid() {
        let key = |source: &str| ProfileSource::Own(source.to_owned()).key();
        assert_eq!(key("name = 'a'\n"), Fingerprint::of("name = 'a'\n"));
        assert_eq!(
            key("name = 'a'\n\n# Ours.\n[run]\npairs = 2\n"),
            key("name = 'a'\n")
        );
        assert_ne!(key("name = 'b'\n[run]\n"), key("name = 'a'\n[run]\n"));
    }

    #[test]
    fn a_faulty_profile_is_refused_with_its_cause() {
        let cases = [
            ("kind = 'band'\nunit = 'words'", "needs `min` or `max`"),
            (
                "kind = 'band'\nunit = 'words'\nmin = 9\nmax = 3",
                "above `max`",
            ),
            ("kind = 'band'\nunit = 'words'\nmaks = 3", "maks"),
            ("kind = 'present'\nsektion = 'A'", "sektion"),
            ("kind = 'pattern'\npattern = '('", "unclosed group"),
            ("kind = 'banned'\nwords = [' ']", "blank"),
            ("kind = 'vibes'", "vibes"),
            (
                "kind = 'present'\n[[assert]]\nid = 'a'\nsays = 's'",
                "used twice",
            ),
        ];
        for (rule, cause) in cases {
            let source = format!("name = 'mine'\n[[check]]\nid = 'a'\nsays = 's'\n{rule}\n");
            let error = QaProfile::parse(&source, "mine.toml")
                .unwrap_err()
                .located();
            assert!(
                error.contains("mine.toml") && error.contains(cause),
                "{error}"
            );
        }
    }
}
