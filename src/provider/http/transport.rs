//! One POST and its response, line by line.
//!
//! The socket is read on a thread of its own, so that a caller who wants to stop is never stuck
//! behind a silent server. The thread ends at its next line or timeout.

use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use serde_json::Value;
use ureq::Agent;
use ureq::ProxyProtocol::Https;
use ureq::http::{HeaderMap, HeaderValue};

use super::endpoint::Endpoint;
use super::error::HttpError;
use super::{proxy, tls};
use crate::error::{Error, Result};
use crate::provider::spec::Vendor;
use crate::provider::{Caller, Environment, Failure, Fault, MAX_REPLY_BYTES, STOP_POLL};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// Keep-alive lines restart the timeout, so a whole call is limited too, to this many times it.
const TIMEOUTS_A_CALL: u32 = 6;
const MAX_ERROR_BYTES: u64 = 256 << 10;
/// Room for a whole reply in one line, with JSON's escapes.
pub const MAX_EVENT_BYTES: usize = 3 * MAX_REPLY_BYTES;

pub struct Transport {
    agent: Agent,
    url: String,
    server: String,
    headers: HeaderMap,
}

pub struct Lines(Receiver<Result<String, HttpError>>);

impl Transport {
    pub fn new(endpoint: &Endpoint, environment: &Environment) -> Result<Self> {
        let proxy = proxy::choose(&endpoint.address, environment)?;
        let secure_proxy = (proxy.as_ref()).is_some_and(|proxy| proxy.protocol() == Https);
        let mut config = Agent::config_builder();
        if endpoint.address.is_https() || secure_proxy {
            config = config.tls_config(tls::config(environment)?);
        }
        let agent = config
            .proxy(proxy)
            .http_status_as_error(false)
            // A redirect would carry the key to wherever it points.
            .max_redirects(0)
            .max_idle_connections(0)
            .user_agent(concat!("novel/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(endpoint.timeout))
            .timeout_per_write(Some(endpoint.timeout))
            .timeout_global(Some(endpoint.timeout * TIMEOUTS_A_CALL))
            .build()
            .new_agent();
        Ok(Self {
            agent,
            url: endpoint.address.url.clone(),
            server: endpoint.address.server.clone(),
            headers: headers(endpoint)?,
        })
    }

    pub fn post(&self, body: &Value) -> Lines {
        let request = (self.headers.iter())
            .fold(self.agent.post(&self.url), |request, (name, value)| {
                request.header(name, value)
            });
        let (body, server) = (body.to_string(), self.server.clone());
        let (sender, receiver) = sync_channel(256);
        std::thread::spawn(move || {
            let response = request
                .send(body)
                .map_err(|cause| connection_error(&server, cause));
            if let Err(error) = response.and_then(|response| send_lines(response, &server, &sender))
            {
                let _ = sender.send(Err(error));
            }
        });
        Lines(receiver)
    }
}

impl Lines {
    pub fn next(&self, caller: &dyn Caller) -> Result<Option<String>, HttpError> {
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

fn headers(endpoint: &Endpoint) -> Result<HeaderMap> {
    let mut ours = vec![("content-type", "application/json".to_owned())];
    let key = endpoint.key.clone();
    if endpoint.vendor == Vendor::Anthropic {
        ours.push(("anthropic-version", "2023-06-01".to_owned()));
        ours.extend(key.map(|key| ("x-api-key", key)));
    } else {
        ours.extend(key.map(|key| ("authorization", format!("Bearer {key}"))));
    }
    let mut headers = endpoint.headers.clone();
    for (name, value) in ours {
        let value = HeaderValue::try_from(value).map_err(|cause| Error::bug(cause.to_string()))?;
        headers.entry(name).or_insert(value);
    }
    Ok(headers)
}

fn send_lines(
    response: ureq::http::Response<ureq::Body>,
    server: &str,
    lines: &SyncSender<Result<String, HttpError>>,
) -> Result<(), HttpError> {
    let (head, body) = response.into_parts();
    let mut body = BufReader::new(body.into_reader());
    if !head.status.is_success() {
        let mut bytes = Vec::new();
        // The status alone is enough to go on, should the body be lost.
        let _ = body.take(MAX_ERROR_BYTES).read_to_end(&mut bytes);
        let body = String::from_utf8_lossy(&bytes);
        return Err(HttpError::in_response(
            head.status.as_u16(),
            &head.headers,
            &body,
        ));
    }
    loop {
        let mut line = Vec::new();
        let read = (body.by_ref().take(MAX_EVENT_BYTES as u64)).read_until(b'\n', &mut line);
        match read.map_err(|cause| connection_error(server, cause.into()))? {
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

fn connection_error(server: &str, cause: ureq::Error) -> HttpError {
    use ureq::Timeout::{Connect, Resolve};
    match cause {
        ureq::Error::Timeout(phase) if !matches!(phase, Connect | Resolve) => {
            Fault::Stalled.because(format!("timed out waiting for {server}"))
        }
        ureq::Error::Io(cause) if cause.kind() == std::io::ErrorKind::InvalidData => {
            let advice = match cause.to_string().contains("UnknownIssuer") {
                true => "; to trust its certificate authority, name that in SSL_CERT_FILE",
                false => "",
            };
            Fault::Rejected.because(format!("no secure connection to {server}: {cause}{advice}"))
        }
        // This error's own text holds the URL, and so perhaps a key.
        ureq::Error::BadUri(_) => Fault::Rejected.because("the base URL is not valid"),
        cause => Fault::Unreachable.because(format!("the connection to {server} failed: {cause}")),
    }
    .into()
}
