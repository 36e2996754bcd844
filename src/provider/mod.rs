//! Ways to get a reply from a model: HTTP APIs, a program, or a recording. Knows nothing of novels.

mod catalogue;
mod command;
mod environment;
mod failure;
mod http;
mod model;
mod price;
mod replay;
mod schema;
mod spec;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::catalogue::{Catalogue, Terms};
pub use self::environment::Environment;
pub use self::failure::{Failure, Fault};
#[cfg(test)]
pub use self::http::stub;
pub use self::model::Model;
pub use self::price::{Money, Price, Usage};
pub use self::spec::Spec;

pub const MAX_REPLY_BYTES: usize = 8 << 20;

/// How often a blocked call looks up to see whether it should stop.
const STOP_POLL: Duration = Duration::from_millis(50);

pub trait Provider: Send + Sync {
    /// Whatever is known to have used tokens is either the [`Reply`], however it ended, or is
    /// passed to [`Caller::charge`], so that it is recorded.
    fn complete(&self, request: &Request, caller: &dyn Caller) -> Result<Reply, Failure>;
}

/// What a call needs from whoever is waiting for it.
pub trait Caller: Sync {
    fn wants_to_stop(&self) -> bool;

    /// Sleeps before a retry; may return early once it wants to stop.
    fn back_off(&self, cause: &Failure, wait: Duration);

    /// The reply is now this many bytes long.
    fn receiving(&self, _bytes: usize) {}

    /// An attempt failed after the model had begun work. Says whether another can be afforded.
    fn charge(&self, _failed: Reply) -> bool {
        true
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The name under which a recording keeps the reply.
    pub name: String,
    /// The opening of the prompt, which other requests repeat and a provider may cache.
    pub prefix: String,
    /// What follows it in a few requests in a row, and is cached apart.
    pub context: String,
    pub rest: String,
    pub schema: Option<Value>,
    pub max_output_tokens: u64,
    /// What a `command:` program finds in the file that `NOVEL_TASK` names.
    pub task: Value,
}

impl Request {
    pub fn prompt(&self) -> String {
        [self.prefix.as_str(), &self.context, &self.rest].concat()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub text: String,
    pub ending: Ending,
    /// `None` when the provider gave no count.
    pub usage: Option<Usage>,
    /// The provider's own figure, when it states one.
    pub cost: Option<Money>,
    /// The length of the reasoning that was streamed beside the text, and is billed with it.
    pub reasoning_bytes: u64,
}

impl Reply {
    pub fn complete(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ending: Ending::Complete,
            usage: None,
            cost: None,
            reasoning_bytes: 0,
        }
    }
}

/// Why the text stops where it does. Only `Complete` is a whole answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Complete,
    /// The output cap was reached.
    Truncated,
    /// The stream ended, stalled or failed before any stop reason.
    Broken,
    /// The prompt and the reply together filled the window.
    WindowFull,
    /// The server read only part of the prompt.
    PromptCut,
    Refused,
    Filtered,
    /// The caller asked to stop.
    Interrupted,
}
