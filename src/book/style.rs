//! The settings that every line of the book's prose keeps to.

use serde::{Deserialize, Deserializer, Serialize};

/// The tense of the narration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Tense {
    #[serde(alias = "Past")]
    Past,
    #[serde(alias = "Present")]
    Present,
}

displayed_as_stored!(Tense);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Spelling {
    #[serde(alias = "British")]
    British,
    #[serde(alias = "American")]
    American,
}

displayed_as_stored!(Spelling);

impl Spelling {
    pub fn described(self) -> &'static str {
        match self {
            Self::British => "British (colour, grey, travelled, realise)",
            Self::American => "American (color, gray, traveled, realize)",
        }
    }
}

/// A setting that may be one text or a list of them. Blank ones are dropped.
pub(super) fn one_or_more<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "this must be a text in quote marks, or a list of them"
    )]
    enum Given {
        One(String),
        More(Vec<String>),
    }
    let mut texts = match Given::deserialize(from)? {
        Given::One(text) => vec![text],
        Given::More(texts) => texts,
    };
    texts.retain(|text| !text.trim().is_empty());
    Ok(texts)
}
