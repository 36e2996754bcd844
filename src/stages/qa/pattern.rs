//! A regular expression in a profile.

use regex::Regex;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(source: String) -> Result<Self, Self::Error> {
        Regex::new(&source).map(Self)
    }
}

impl Pattern {
    /// The text of the first group, in each match.
    pub fn values<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        (self.0.captures_iter(text)).filter_map(|groups| Some(groups.get(1)?.as_str()))
    }

    pub fn numbers(&self, text: &str) -> impl Iterator<Item = u32> {
        self.values(text).filter_map(|digits| digits.parse().ok())
    }
}
