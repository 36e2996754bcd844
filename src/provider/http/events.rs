//! Turns lines into JSON events, whether they are server-sent events, one object a line, or a
//! single document from a server that does not stream.

use serde_json::Value;

use super::error::HttpError;
use super::transport::{Lines, MAX_EVENT_BYTES};
use crate::provider::{Caller, Failure, Fault};

pub struct Events {
    lines: Lines,
    /// An event that spans lines.
    partial: String,
    /// The first line that belongs to no stream format.
    unrecognised: Option<String>,
}

impl Events {
    pub fn new(lines: Lines) -> Self {
        Self {
            lines,
            partial: String::new(),
            unrecognised: None,
        }
    }

    pub fn next(&mut self, caller: &dyn Caller) -> Result<Option<Value>, HttpError> {
        while let Some(line) = self.lines.next(caller)? {
            let line = line.trim_start_matches('\u{FEFF}').trim();
            let data = line.strip_prefix("data:").map(str::trim_start);
            let is_field = [":", "event:", "id:", "retry:"]
                .iter()
                .any(|field| line.starts_with(field));
            match data.unwrap_or(line) {
                "[DONE]" => break,
                "" if !self.partial.is_empty() => break,
                "" => {}
                _ if is_field => {}
                more if !self.partial.is_empty() => self.partial.push_str(more),
                json if json.starts_with(['{', '[']) => match serde_json::from_str(json) {
                    Ok(event) => return Ok(Some(event)),
                    Err(_) => self.partial.push_str(json),
                },
                other if data.is_none() && self.unrecognised.is_none() => {
                    self.unrecognised = Some(other.to_owned())
                }
                _ => {}
            }
            if self.partial.len() > MAX_EVENT_BYTES {
                return Err(Failure::too_large().into());
            }
        }
        if self.partial.is_empty() {
            return Ok(None);
        }
        // Skipping an unreadable event would leave an unseen hole in the text.
        let event = serde_json::from_str(&std::mem::take(&mut self.partial));
        let garbled = |_| {
            Fault::Unavailable
                .because("the server sent an unreadable event")
                .into()
        };
        event.map(Some).map_err(garbled)
    }

    /// Explains a response that ended with neither text nor a stop reason.
    pub fn why_no_reply(&self) -> HttpError {
        match &self.unrecognised {
            Some(line) => {
                Fault::Rejected.because(format!("this is not the expected API; it sent: {line}"))
            }
            None => Fault::Unavailable.because("the response ended before any reply"),
        }
        .into()
    }
}
