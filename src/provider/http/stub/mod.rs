//! A server on loopback that speaks each wire format, and rejects what its vendor would. The
//! command-line tests share this module.

mod rules;
mod schemas;
mod wire;

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

pub use self::wire::{Stop, Wire};

#[derive(Clone)]
pub struct Response {
    pub status: u16,
    /// Whole lines, each ending in CRLF.
    pub headers: String,
    pub body: String,
    /// After the body, keep the connection open and silent until the client leaves.
    pub hangs: bool,
}

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self {
            status,
            headers: String::new(),
            body: body.to_string(),
            hangs: false,
        }
    }
}

#[derive(Clone)]
pub struct Received {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

pub struct Stub {
    pub url: String,
    state: Arc<Mutex<State>>,
}

struct State {
    responses: VecDeque<Response>,
    received: Vec<Received>,
}

impl Stub {
    /// Answers valid requests with the responses in turn, and with the last one for ever.
    pub fn start(responses: impl IntoIterator<Item = Response>) -> Self {
        Self::over("http", |stream| stream, responses)
    }

    /// The same, with each connection wrapped in a layer such as TLS.
    pub fn over<S: Read + Write + Send + 'static>(
        scheme: &str,
        wrap: impl Fn(TcpStream) -> S + Send + 'static,
        responses: impl IntoIterator<Item = Response>,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("{scheme}://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State {
            responses: responses.into_iter().collect(),
            received: Vec::new(),
        }));
        let shared = Arc::clone(&state);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().map(wrap) {
                let state = Arc::clone(&shared);
                std::thread::spawn(move || serve(stream, &state));
            }
        });
        Self { url, state }
    }

    pub fn received(&self) -> Vec<Received> {
        self.state.lock().unwrap().received.clone()
    }
}

impl State {
    fn answer(&mut self, request: Received) -> Response {
        let rejection = rules::rejection(&request.head, &request.body);
        self.received.push(request);
        rejection.unwrap_or_else(|| match self.responses.len() {
            1 => self.responses[0].clone(),
            _ => self.responses.pop_front().unwrap(),
        })
    }
}

fn serve(stream: impl Read + Write, state: &Mutex<State>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head)? > 0 {}
    let head = head.to_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let body = serde_json::from_slice(&body).unwrap_or_default();

    let Response {
        status,
        headers,
        body,
        hangs,
    } = state.lock().unwrap().answer(Received { head, body });
    let response = format!("HTTP/1.1 {status} Stub\r\nconnection: close\r\n{headers}\r\n{body}");
    reader.get_mut().write_all(response.as_bytes())?;
    reader.get_mut().flush()?;
    if hangs {
        reader.read_to_end(&mut Vec::new())?;
    }
    Ok(())
}
