//! What a call went without, because the server would not take it.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fallback {
    pub kind: FallbackKind,
    /// Usually the server's own message, cleared of keys.
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FallbackKind {
    NoSchema,
    NoCacheMarks,
    SmallerCap,
}

impl FallbackKind {
    pub fn because(self, cause: impl Into<String>) -> Fallback {
        Fallback {
            kind: self,
            cause: cause.into(),
        }
    }
}

impl fmt::Display for Fallback {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let change = match self.kind {
            FallbackKind::NoSchema => "without the reply's schema",
            FallbackKind::NoCacheMarks => "without cache marks",
            FallbackKind::SmallerCap => "with a smaller output cap",
        };
        write!(formatter, "asked {change} ({})", self.cause)
    }
}
