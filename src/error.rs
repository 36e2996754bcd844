//! The one error type. Only exits 2 and 3 are errors; "not yet" and findings are outcomes.

use std::ops::Range;

use serde::Serialize;
use serde_json::{Map, Value};

/// The result of anything that `novel` does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as programs see it in `result.error.kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The call is wrong. The only kind that exits 2.
    Usage,
    /// The folder holds no book.
    NoBook,
    /// A file of the book cannot be understood.
    State,
    /// A file or value that the user supplied cannot be used.
    Input,
    /// The change is understood, but not allowed in this state.
    Refused,
    /// The reply answers a task whose inputs have changed.
    Stale,
    /// An input is larger than a stated limit.
    Limit,
    /// Another process holds the book.
    Busy,
    /// A file could not be read or written.
    Io,
    /// The essentials of a prompt do not fit the model's window.
    ContextOverflow,
    /// A provider rejected the request, or its program failed.
    Provider,
    /// The provider's key is missing, or was not accepted.
    ProviderAuth,
    /// The provider is down, or cannot be reached.
    ProviderUnavailable,
    /// The provider stopped answering.
    ProviderTimeout,
    /// The account has no credit left.
    NoCredit,
    /// The provider is still limiting calls after every retry.
    RateLimited,
    /// The provider has no such model.
    UnknownModel,
    /// The model declined the task.
    ModelRefused,
    /// The vendor's filter stopped the reply.
    ContentFiltered,
    /// The reply reached its cap before any answer began.
    Truncated,
    /// The reply had no text.
    EmptyReply,
    /// A fault in `novel` itself.
    Bug,
}

/// A failure with its cause and a way out.
#[derive(Debug, Serialize, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

#[derive(Debug, Serialize)]
struct Details {
    kind: ErrorKind,
    message: String,
    hint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip)]
    beside: Map<String, Value>,
}

impl Error {
    pub(crate) fn new(
        kind: ErrorKind,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            hint: hint.into(),
            path: None,
            line: None,
            beside: Map::new(),
        }))
    }

    pub(crate) fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message, hint)
    }

    pub(crate) fn input(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message, hint)
    }

    pub(crate) fn state(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::State, message, hint)
    }

    pub(crate) fn refused(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message, hint)
    }

    pub(crate) fn bug(message: impl Into<String>) -> Self {
        Self::new(
            ErrorKind::Bug,
            message,
            "This is a bug in novel; please report it. The book holds its last complete change.",
        )
    }

    pub(crate) fn io(path: impl AsRef<std::path::Path>, cause: &std::io::Error) -> Self {
        use std::io::ErrorKind::{NotFound, PermissionDenied, ReadOnlyFilesystem, StorageFull};
        let hint = match cause.kind() {
            NotFound => "Check the path.",
            PermissionDenied | ReadOnlyFilesystem => "Check its permissions, or work on a copy.",
            StorageFull => "Free some space, then repeat the command.",
            _ => "Check the file and the disk, then repeat the command.",
        };
        Self::new(ErrorKind::Io, cause.to_string(), hint).at(path.as_ref().display().to_string())
    }

    pub(crate) fn at(mut self, path: impl Into<String>) -> Self {
        self.0.path = Some(path.into());
        self
    }

    pub(crate) fn on_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Names the line of `text` on which `span` starts, if a parser gave one.
    pub(crate) fn on_span(self, text: &str, span: Option<Range<usize>>) -> Self {
        match span.and_then(|span| text.get(..span.start)) {
            Some(before) => self.on_line(before.matches('\n').count() + 1),
            None => self,
        }
    }

    pub(crate) fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = hint.into();
        self
    }

    /// Adds a key to `result`, beside `error`.
    pub(crate) fn with(mut self, key: &str, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).unwrap_or_default();
        self.0.beside.insert(key.to_owned(), value);
        self
    }

    /// What went wrong, for a program to branch on.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// A way out, in a sentence or two.
    pub fn hint(&self) -> &str {
        &self.0.hint
    }

    /// The file at fault, as the user knows it.
    pub fn path(&self) -> Option<&str> {
        self.0.path.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The message, led by its file and line unless it already names the file.
    pub(crate) fn located(&self) -> String {
        let message = &self.0.message;
        match (&self.0.path, self.0.line) {
            (Some(path), Some(line)) => format!("{path}:{line}: {message}"),
            (Some(path), None) if !message.contains(path) => format!("{path}: {message}"),
            _ => message.clone(),
        }
    }

    /// The `result` of the envelope.
    pub(crate) fn result(&self) -> Value {
        let mut result = Map::new();
        result.insert("error".to_owned(), serde_json::json!(self.0));
        result.extend(self.0.beside.clone());
        Value::Object(result)
    }
}
