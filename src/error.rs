//! The one error type. Only exits 2 and 3 are errors; "not yet" and findings are outcomes.

use std::ops::Range;

use serde::Serialize;
use serde_json::{Map, Value};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as programs see it in `result.error.kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorKind {
    /// The call is wrong. The only kind that exits 2.
    Usage,
    NoBook,
    /// A file of the book cannot be understood.
    State,
    /// A file or value that the user supplied cannot be used.
    Input,
    /// The change is understood, but not allowed in this state.
    Refused,
    /// The reply answers a task whose inputs have changed.
    Stale,
    Limit,
    /// Another process holds the book.
    Busy,
    Io,
    /// The essentials of a prompt do not fit the model's window.
    ContextOverflow,
    /// A provider rejected the request, or its program failed.
    Provider,
    ProviderAuth,
    ProviderUnavailable,
    ProviderTimeout,
    NoCredit,
    RateLimited,
    UnknownModel,
    ModelRefused,
    ContentFiltered,
    Truncated,
    EmptyReply,
    Bug,
}

/// A failure with its cause and a way out.
#[derive(Debug, thiserror::Error)]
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
    pub fn new(kind: ErrorKind, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            hint: hint.into(),
            path: None,
            line: None,
            beside: Map::new(),
        }))
    }

    pub fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message, hint)
    }

    pub fn input(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message, hint)
    }

    pub fn state(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::State, message, hint)
    }

    pub fn refused(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message, hint)
    }

    pub fn bug(message: impl Into<String>) -> Self {
        Self::new(
            ErrorKind::Bug,
            message,
            "This is a bug in novel; please report it. The book holds its last complete change.",
        )
    }

    pub fn io(path: impl AsRef<std::path::Path>, cause: &std::io::Error) -> Self {
        use std::io::ErrorKind::{NotFound, PermissionDenied, ReadOnlyFilesystem, StorageFull};
        let hint = match cause.kind() {
            NotFound => "Check the path.",
            PermissionDenied | ReadOnlyFilesystem => "Check its permissions, or work on a copy.",
            StorageFull => "Free some space, then repeat the command.",
            _ => "Check the file and the disk, then repeat the command.",
        };
        Self::new(ErrorKind::Io, cause.to_string(), hint).at(path.as_ref().display().to_string())
    }

    pub fn at(mut self, path: impl Into<String>) -> Self {
        self.0.path = Some(path.into());
        self
    }

    pub fn on_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Names the line of `text` on which `span` starts, if a parser gave one.
    pub fn on_span(self, text: &str, span: Option<Range<usize>>) -> Self {
        match span.and_then(|span| text.get(..span.start)) {
            Some(before) => self.on_line(before.matches('\n').count() + 1),
            None => self,
        }
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = hint.into();
        self
    }

    /// Adds a key to `result`, beside `error`.
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).unwrap_or_default();
        self.0.beside.insert(key.to_owned(), value);
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn hint(&self) -> &str {
        &self.0.hint
    }

    /// The message, led by its file and line unless it already names the file.
    pub fn located(&self) -> String {
        let message = &self.0.message;
        match (&self.0.path, self.0.line) {
            (Some(path), Some(line)) => format!("{path}:{line}: {message}"),
            (Some(path), None) if !message.contains(path) => format!("{path}: {message}"),
            _ => message.clone(),
        }
    }

    /// The `result` of the envelope.
    pub fn result(&self) -> Value {
        let mut result = Map::new();
        result.insert("error".to_owned(), serde_json::json!(self.0));
        result.extend(self.0.beside.clone());
        Value::Object(result)
    }
}
