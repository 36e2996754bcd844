//! Ways to get a reply from a model: HTTP APIs, a program, or a recording. Knows nothing of novels.

mod command;
mod config;
mod environment;
mod executable;
mod failure;
mod fallback;
mod http;
mod model;
mod price;
mod replay;
mod schema;
mod spec;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::config::{Overrides, ProviderConfig};
pub use self::environment::Environment;
pub use self::failure::{Failure, Fault};
pub use self::fallback::{Fallback, FallbackKind};
#[cfg(test)]
pub use self::http::stub;
pub use self::model::Model;
pub use self::price::{Money, Price, Usage};
pub use self::spec::Spec;

pub const MAX_REPLY_BYTES: usize = 8 << 20;

/// How often a blocked call checks whether it should stop.
const STOP_POLL: Duration = Duration::from_millis(50);

/// A way to get a reply from a model.
pub trait Provider: Send + Sync {
    /// Answers one request, in a context that holds nothing else.
    ///
    /// Whatever is known to have used tokens must be either the [`Reply`], however it ended, or
    /// passed to [`Caller::charge`], so that its cost is recorded.
    fn complete(&self, request: &Request, caller: &dyn Caller) -> Result<Reply, Failure>;
}

/// What a call needs from whoever is waiting for it.
pub trait Caller: Sync {
    /// Whether the call should give up now, as after Ctrl-C.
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

/// What a [`Provider`] is asked.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Unique over the life of a book, and safe as a file's name. A recording keeps the reply under it.
    pub name: String,
    /// The opening of the prompt, which other requests repeat and a provider may cache.
    pub(crate) prefix: String,
    /// What follows it in a few requests in a row, and is cached apart.
    pub(crate) context: String,
    pub(crate) rest: String,
    /// The JSON Schema of the reply, which the prompt also spells out; `None` for prose.
    pub schema: Option<Value>,
    /// The most that the reply may take, with any reasoning.
    pub max_output_tokens: u64,
    /// The [`Task`](crate::Task) as `novel next` prints it, with its `role` and its `kind`.
    pub task: Value,
}

impl Request {
    /// The whole prompt.
    pub fn prompt(&self) -> String {
        [self.prefix.as_str(), &self.context, &self.rest].concat()
    }
}

/// What a [`Provider`] got from its model.
#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub(crate) text: String,
    pub(crate) ending: Ending,
    /// `None` when the provider gave no count.
    pub(crate) usage: Option<Usage>,
    /// The provider's own figure, when it states one.
    pub(crate) cost: Option<Money>,
    /// The length of the reasoning that was streamed beside the text, and is billed with it.
    pub(crate) reasoning_bytes: u64,
    /// What the server said of a refusal, a filter or a broken stream.
    pub(crate) reason: Option<String>,
    pub(crate) fallbacks: Vec<Fallback>,
}

impl Reply {
    /// A reply that the model brought to its end.
    pub fn complete(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ending: Ending::Complete,
            usage: None,
            cost: None,
            reasoning_bytes: 0,
            reason: None,
            fallbacks: Vec::new(),
        }
    }

    /// A reply that reached the output cap. Prose is continued, and anything else is asked for
    /// again with a larger cap.
    pub fn truncated(text: impl Into<String>) -> Self {
        Self {
            ending: Ending::Truncated,
            ..Self::complete(text)
        }
    }

    /// Adds the provider's own counts. Without them, tokens are estimated.
    pub fn with_usage(self, input_tokens: u64, output_tokens: u64) -> Self {
        Self {
            usage: Some(Usage::uncached(input_tokens, output_tokens)),
            ..self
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
