//! Assembles a reply from the events of one response, and decides how it ended.

use super::error::HttpError;
use super::events::Events;
use super::partial::PartialReply;
use super::{anthropic, ollama, openai, retry};
use crate::provider::spec::Vendor;
use crate::provider::{Caller, Ending, Failure, Fault, MAX_REPLY_BYTES};

/// Reads a response to its end. Whatever arrived is kept, even on an error.
pub fn receive(
    reply: &mut PartialReply,
    mut events: Events,
    vendor: Vendor,
    caller: &dyn Caller,
) -> Result<Ending, HttpError> {
    let outcome = read(reply, &mut events, vendor, caller);
    match (reply.ending, outcome) {
        (_, Err(error)) if error.fault == Fault::TooLarge => Err(error),
        (Some(ending), Ok(())) => Ok(ending),
        // Once the stop reason has come, a lost connection loses only the token count.
        (Some(ending), Err(error)) if !error.from_server => Ok(ending),
        (_, Err(error)) => ended_by(reply, error),
        (None, Ok(())) if reply.has_text() => Ok(Ending::Broken),
        (None, Ok(())) => Err(events.why_no_reply()),
    }
}

fn read(
    reply: &mut PartialReply,
    events: &mut Events,
    vendor: Vendor,
    caller: &dyn Caller,
) -> Result<(), HttpError> {
    while let Some(event) = events.next(caller)? {
        if let Some(error) = HttpError::in_event(&event) {
            // OpenRouter sends its counts with the last event, which may be this one.
            openai::read_usage(reply, &event["usage"]);
            return Err(error);
        }
        match vendor {
            Vendor::Anthropic => anthropic::read_event(reply, &event),
            Vendor::Ollama => ollama::read_event(reply, &event),
            _ => openai::read_event(reply, &event),
        }
        if reply.text.len() + reply.reason.len() > MAX_REPLY_BYTES {
            return Err(Failure::too_large().into());
        }
        caller.receiving(reply.text.len());
        if reply.closed {
            break;
        }
    }
    Ok(())
}

/// The ending that an error gives to the reply, if what came before it is worth keeping.
fn ended_by(reply: &mut PartialReply, error: HttpError) -> Result<Ending, HttpError> {
    let ending = match error.fault {
        Fault::Interrupted if reply.may_be_billed() => return Ok(Ending::Interrupted),
        Fault::Truncated => Ending::Truncated,
        Fault::Filtered if reply.has_text() => Ending::Filtered,
        Fault::Refused if reply.has_text() => Ending::Refused,
        _ if reply.has_text() && retry::is_transient(&error) => Ending::Broken,
        _ => return Err(error),
    };
    reply.reason = error.message;
    Ok(ending)
}
