//! A provider that speaks one of three HTTP wire formats: it sends, adapts to what the server
//! rejects, and retries what may pass.

mod address;
mod anthropic;
mod attempt;
mod cache;
mod endpoint;
mod error;
mod events;
mod ollama;
mod openai;
mod partial;
mod proxy;
mod rejection;
mod retry;
mod stream;
mod tls;
mod transport;

#[cfg(test)]
pub mod stub;
#[cfg(test)]
mod tests;

use std::sync::Mutex;

pub(super) use self::address::Address;
use self::attempt::Attempt;
use self::endpoint::Dialect;
pub(super) use self::endpoint::Endpoint;
use self::events::Events;
use self::partial::PartialReply;
use self::rejection::Rejected;
use self::transport::Transport;
use super::environment::Redactor;
use super::{Caller, Ending, Environment, Failure, Provider, Reply, Request};
use crate::storage::locked;

pub(super) struct HttpProvider {
    endpoint: Endpoint,
    transport: Transport,
    redactor: Redactor,
    /// As the last successful call left it, so that a rejection is met only once.
    dialect: Mutex<Dialect>,
}

impl HttpProvider {
    pub fn new(
        endpoint: Endpoint,
        environment: &Environment,
        redactor: Redactor,
    ) -> crate::error::Result<Self> {
        Ok(Self {
            transport: Transport::new(&endpoint, environment)?,
            dialect: Mutex::new(Dialect::usual(&endpoint)),
            endpoint,
            redactor,
        })
    }

    fn reply(&self, partial: PartialReply, ending: Ending, attempt: &Attempt) -> Reply {
        Reply {
            text: self.redactor.hide(&partial.text),
            ending,
            usage: partial.usage,
            cost: partial.cost,
            reasoning_bytes: partial.reasoning_bytes,
            reason: Some(self.redactor.quote(&partial.reason)).filter(|text| !text.is_empty()),
            fallbacks: attempt.fallbacks.clone(),
        }
    }
}

impl Provider for HttpProvider {
    fn complete(&self, request: &Request, caller: &dyn Caller) -> Result<Reply, Failure> {
        let mut attempt = Attempt::first(&self.endpoint, request, *locked(&self.dialect));
        let mut retries = 0;
        while !caller.wants_to_stop() {
            let events = Events::new(self.transport.post(&attempt.body(request)));
            let mut partial = PartialReply::default();
            let error = match stream::receive(&mut partial, events, self.endpoint.vendor, caller) {
                Ok(ending) => {
                    *locked(&self.dialect) = attempt.dialect;
                    let cut = self.endpoint.has_cut_prompt(request, partial.usage);
                    let ending = if cut { Ending::PromptCut } else { ending };
                    return Ok(self.reply(partial, ending, &attempt));
                }
                Err(error) => error,
            };
            let failure = Failure {
                smaller_cap: rejection::smaller_cap(&error, request.max_output_tokens),
                ..error.fault.because(self.redactor.quote(&error.message))
            };
            let may_go_on = !partial.may_be_billed()
                || caller.charge(self.reply(partial, Ending::Broken, &attempt));
            if !may_go_on || failure.smaller_cap.is_some() {
                return Err(failure);
            }
            if !attempt.adapt(Rejected::part(&error), &failure.message) {
                let Some(wait) = retry::wait(&error, retries, &request.name) else {
                    return Err(failure);
                };
                caller.back_off(&failure, wait);
                retries += 1;
            }
        }
        Err(Failure::interrupted())
    }
}
