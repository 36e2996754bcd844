//! The ways in which a call fails, each with its own error kind and way out.

use crate::command::Command;
use crate::error::{Error, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Auth,
    NoCredit,
    RateLimited,
    /// The server answered that it is overloaded or broken.
    Unavailable,
    Unreachable,
    Stalled,
    UnknownModel,
    ContextOverflow,
    Refused,
    Filtered,
    Truncated,
    Empty,
    TooLarge,
    /// The server rejected the request, or does not speak this API.
    Rejected,
    Program,
    NotRecorded,
    Interrupted,
}

/// A failed call. Its message never holds a key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub(crate) fault: Fault,
    pub(crate) message: String,
    /// The server found the output cap too large, and may take this one.
    pub(crate) smaller_cap: Option<u64>,
}

impl Fault {
    pub fn because(self, message: impl Into<String>) -> Failure {
        Failure {
            fault: self,
            message: message.into(),
            smaller_cap: None,
        }
    }

    /// The vendor has declined, and would again.
    pub fn is_final(self) -> bool {
        matches!(
            self,
            Self::Auth | Self::NoCredit | Self::Refused | Self::Filtered
        )
    }

    fn kind_and_hint(self) -> (ErrorKind, String) {
        match self {
            Self::Auth => (
                ErrorKind::ProviderAuth,
                format!(
                    "Check the key, and that it may use this model. `{}` names its variable.",
                    Command::Doctor
                ),
            ),
            Self::NoCredit => (
                ErrorKind::NoCredit,
                "Add credit or raise the account's limit, then repeat the command to resume.".to_owned(),
            ),
            Self::RateLimited => (
                ErrorKind::RateLimited,
                "Wait, then repeat the command to resume; `--jobs 1` makes fewer calls at once.".to_owned(),
            ),
            Self::Unavailable => (
                ErrorKind::ProviderUnavailable,
                "The trouble is at the provider. Repeat the command later to resume.".to_owned(),
            ),
            Self::Unreachable => (
                ErrorKind::ProviderUnavailable,
                format!(
                    "Check that the server is running at the address that `{}` shows, then \
                 repeat the command to resume.",
                    Command::Doctor
                ),
            ),
            Self::Stalled => (
                ErrorKind::ProviderTimeout,
                "Repeat the command to resume. For a slow model, name the provider in your config \
                 file and raise its `timeout_seconds`.".to_owned(),
            ),
            Self::UnknownModel => (
                ErrorKind::UnknownModel,
                "Check the model's name and the base URL. Ollama needs `ollama pull MODEL` first.".to_owned(),
            ),
            Self::ContextOverflow => (
                ErrorKind::ContextOverflow,
                "Pass a `--window` no larger than the model really has, or give the server a \
                 larger context.".to_owned(),
            ),
            Self::Refused => (
                ErrorKind::ModelRefused,
                format!(
                    "Repeat the command to ask again, give this role another model with \
                 `--role-provider ROLE=SPEC`, or answer the task with `{}` and `{}`.",
                    Command::Next,
                    Command::SubmitAny
                ),
            ),
            Self::Filtered => (
                ErrorKind::ContentFiltered,
                format!(
                    "The filter is the vendor's. Give this role another vendor with \
                 `--role-provider ROLE=SPEC`, or answer the task with `{}` and `{}`.",
                    Command::Next,
                    Command::SubmitAny
                ),
            ),
            Self::Truncated => (
                ErrorKind::Truncated,
                "Give it a larger `--window` or `max_output_tokens`, lower its reasoning effort \
                 under `request` in your config file, or choose another model with \
                 `--role-provider ROLE=SPEC`. The same call is not paid for again.".to_owned(),
            ),
            Self::Empty => (
                ErrorKind::EmptyReply,
                format!(
                    "Repeat the command to ask again, or try the provider with `{}`.",
                    Command::DoctorProbe
                ),
            ),
            Self::TooLarge => (
                ErrorKind::Limit,
                format!(
                    "Check that the provider sends the reply and nothing else; `{}` \
                 tries it.",
                    Command::DoctorProbe
                ),
            ),
            Self::Program => (
                ErrorKind::Provider,
                "The program reads the prompt on standard input and prints the reply. It runs with \
                 no shell in an empty directory, so write paths in full or start them with `./`.".to_owned(),
            ),
            Self::Rejected | Self::NotRecorded | Self::Interrupted => (
                ErrorKind::Provider,
                format!(
                    "Check the provider's settings with `{}`, then repeat the command.",
                    Command::DoctorProbe
                ),
            ),
        }
    }
}

impl Failure {
    /// Ends the run with an error of the kind [`ErrorKind::Provider`]. The next run asks again.
    pub fn new(message: impl Into<String>) -> Self {
        Fault::Rejected.because(message)
    }

    pub(crate) fn interrupted() -> Self {
        Fault::Interrupted.because("interrupted")
    }

    /// The error that a user sees; `context` says who was asked for what.
    pub(crate) fn into_error(self, context: &str) -> Error {
        let (kind, hint) = self.fault.kind_and_hint();
        Error::new(kind, format!("{context}: {}", self.message), hint)
    }

    pub(super) fn too_large() -> Self {
        let limit = super::MAX_REPLY_BYTES >> 20;
        Fault::TooLarge.because(format!("over the limit of {limit} MiB for a reply"))
    }
}
