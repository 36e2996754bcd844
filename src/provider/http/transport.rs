//! One POST and its response, line by line.
//!
//! The socket is read on a thread of its own, so that a caller who wants to stop is never stuck
//! behind a silent server. The thread ends at its next line or timeout.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use serde_json::Value;
use ureq::tls::TlsConfig;
use ureq::{Agent, Proxy};

use super::trouble::Trouble;
use super::{Address, Endpoint};
use crate::error::{Error, Result};
use crate::provider::spec::Vendor;
use crate::provider::{Caller, Environment, Failure, Fault, MAX_REPLY_BYTES, STOP_POLL};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// Keep-alive lines defeat the limit on silence, so a whole call may last only this many of those.
const SILENCES_A_CALL: u32 = 6;
const MAX_ERROR_BYTES: u64 = 256 << 10;
/// Room for a whole reply in one line, with JSON's escapes.
pub const MAX_EVENT_BYTES: usize = 3 * MAX_REPLY_BYTES;

pub struct Transport {
    agent: Agent,
    url: String,
    server: String,
    headers: Vec<(&'static str, String)>,
}

pub struct Lines(Receiver<Result<String, Trouble>>);

impl Transport {
    pub fn new(endpoint: &Endpoint, environment: &Environment) -> Result<Self> {
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds anywhere"
        )]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let agent = Agent::config_builder()
            .tls_config(
                TlsConfig::builder()
                    .unversioned_rustls_crypto_provider(crypto)
                    .build(),
            )
            .proxy(proxy(&endpoint.address, environment)?)
            .http_status_as_error(false)
            // A redirect would carry the key to wherever it points.
            .max_redirects(0)
            .max_idle_connections(0)
            .user_agent(concat!("novel/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(endpoint.silence))
            .timeout_per_write(Some(endpoint.silence))
            .timeout_global(Some(endpoint.silence * SILENCES_A_CALL))
            .build()
            .new_agent();
        let mut headers = vec![("content-type", "application/json".to_owned())];
        let key = endpoint.key.clone();
        if endpoint.vendor == Vendor::Anthropic {
            headers.push(("anthropic-version", "2023-06-01".to_owned()));
            headers.extend(key.map(|key| ("x-api-key", key)));
        } else {
            headers.extend(key.map(|key| ("authorization", format!("Bearer {key}"))));
        }
        Ok(Self {
            agent,
            url: endpoint.address.url.clone(),
            server: endpoint.address.server.clone(),
            headers,
        })
    }

    pub fn post(&self, body: &Value) -> Lines {
        let request = (self.headers.iter())
            .fold(self.agent.post(&self.url), |request, (name, value)| {
                request.header(*name, value)
            });
        let (body, server) = (body.to_string(), self.server.clone());
        let (sender, receiver) = sync_channel(256);
        std::thread::spawn(move || {
            let response = request.send(body).map_err(|cause| lost(&server, cause));
            if let Err(trouble) = response.and_then(|response| relay(response, &server, &sender)) {
                let _ = sender.send(Err(trouble));
            }
        });
        Lines(receiver)
    }
}

impl Lines {
    pub fn next(&self, caller: &dyn Caller) -> Result<Option<String>, Trouble> {
        while !caller.wants_to_stop() {
            match self.0.recv_timeout(STOP_POLL) {
                Ok(line) => return line.map(Some),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Err(Failure::interrupted().into())
    }
}

fn relay(
    response: ureq::http::Response<ureq::Body>,
    server: &str,
    lines: &SyncSender<Result<String, Trouble>>,
) -> Result<(), Trouble> {
    let (head, body) = response.into_parts();
    let mut body = BufReader::new(body.into_reader());
    if !head.status.is_success() {
        let mut bytes = Vec::new();
        // The status alone is enough to go on, should the body be lost.
        let _ = body.take(MAX_ERROR_BYTES).read_to_end(&mut bytes);
        let body = String::from_utf8_lossy(&bytes);
        return Err(Trouble::in_response(
            head.status.as_u16(),
            &head.headers,
            &body,
        ));
    }
    loop {
        let mut line = Vec::new();
        let read = (body.by_ref().take(MAX_EVENT_BYTES as u64)).read_until(b'\n', &mut line);
        match read.map_err(|cause| lost(server, cause.into()))? {
            0 => return Ok(()),
            MAX_EVENT_BYTES => return Err(Failure::too_large().into()),
            _ if lines
                .send(Ok(String::from_utf8_lossy(&line).into_owned()))
                .is_err() =>
            {
                return Ok(());
            }
            _ => {}
        }
    }
}

fn lost(server: &str, cause: ureq::Error) -> Trouble {
    use ureq::Timeout::{Connect, Resolve};
    match cause {
        ureq::Error::Timeout(phase) if !matches!(phase, Connect | Resolve) => {
            Fault::Stalled.because(format!("timed out waiting for {server}"))
        }
        ureq::Error::Io(cause) if cause.kind() == std::io::ErrorKind::InvalidData => {
            Fault::Rejected.because(format!("no secure connection to {server}: {cause}"))
        }
        // This one would repeat the URL.
        ureq::Error::BadUri(_) => Fault::Rejected.because("the base URL is not valid"),
        cause => Fault::Unreachable.because(format!("the connection to {server} failed: {cause}")),
    }
    .into()
}

fn proxy(address: &Address, environment: &Environment) -> Result<Option<Proxy>> {
    let variable = |name: &str| (environment.get(&name.to_lowercase())).or(environment.get(name));
    let exempt = variable("NO_PROXY")
        .unwrap_or_default()
        .split(',')
        .any(|entry| {
            let domain = entry.trim().trim_start_matches(['*', '.']).to_lowercase();
            let under = !domain.is_empty() && address.host.ends_with(&format!(".{domain}"));
            entry.trim() == "*" || address.host == domain || under
        });
    let for_scheme = if address.server.starts_with("https:") {
        "HTTPS_PROXY"
    } else {
        "HTTP_PROXY"
    };
    let chosen = [for_scheme, "ALL_PROXY"]
        .into_iter()
        .find_map(|name| Some((name, variable(name)?)));
    let Some((name, url)) = chosen.filter(|_| !address.loopback && !exempt) else {
        return Ok(None);
    };
    // Going round a proxy that the user asked for would be worse than stopping.
    let proxy = Proxy::new(url).ok().filter(|_| !url.starts_with("socks"));
    proxy.map(Some).ok_or_else(|| {
        let hint = format!("Correct {name}, or add {} to NO_PROXY.", address.host);
        Error::input(format!("{name} is not an http:// or https:// proxy"), hint)
    })
}
