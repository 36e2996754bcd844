//! How much work a book is given, and which steps that buys.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    /// Plan, write, and check the facts
    Draft,
    /// Also choose among candidates, and fix what readers find
    Standard,
    /// More candidates, and every reader
    Best,
    /// The steps of release 1.0, which a book with no setting keeps
    #[default]
    Classic,
}

displayed_as_stored!(Effort);
