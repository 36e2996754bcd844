//! What a call went without, because the server would not take it.

use derive_more::Display;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[display("asked {kind} ({cause})")]
pub struct Fallback {
    pub kind: FallbackKind,
    /// Usually the server's own message, cleared of keys.
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
pub enum FallbackKind {
    #[display("without the reply's schema")]
    NoSchema,
    #[display("without cache marks")]
    NoCacheMarks,
    #[display("with a smaller output cap")]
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
