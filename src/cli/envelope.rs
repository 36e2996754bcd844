//! The line of JSON that every command prints, and the exit code that goes with it.

use serde::Serialize;
use serde_json::Value;

use crate::error::{Error, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// Unfinished, handed off or paused.
    NotYet = 1,
    Usage = 2,
    Failure = 3,
    /// Something for a person or a model to settle.
    Finding = 4,
}

impl Exit {
    pub fn finding_if(found: bool) -> Self {
        if found { Self::Finding } else { Self::Success }
    }

    pub fn of(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::Usage => Self::Usage,
            _ => Self::Failure,
        }
    }
}

/// The order of these fields is part of the contract.
#[derive(Serialize)]
pub struct Envelope<'a> {
    command: &'a str,
    schema_version: u32,
    ok: bool,
    working_dir: &'static str,
    result: &'a Value,
    messages: &'a [String],
}

impl<'a> Envelope<'a> {
    pub fn new(command: &'a str, exit: Exit, result: &'a Value, messages: &'a [String]) -> Self {
        Self {
            command,
            schema_version: 1,
            ok: exit == Exit::Success,
            working_dir: "working",
            result,
            messages,
        }
    }
}
