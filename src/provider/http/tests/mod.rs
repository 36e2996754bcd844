//! Each wire format against a stub server on loopback.

mod authority;
mod failures;
mod fallbacks;
mod network;
mod replies;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use serde_json::{Value, json};

use super::stub::{Response, Stop, Stub, Wire};
use crate::provider::*;

const KEY: &str = "made-up-key-0123456789";
const TEXT: &str = "The ferry left at noon — 潮水 rising.\n\nNobody waved.";

/// Notes each wait instead of sleeping.
#[derive(Default)]
struct RecordingCaller {
    waits: Mutex<Vec<Duration>>,
    charged: Mutex<Vec<Reply>>,
    stops_at_first_text: bool,
    has_text: AtomicBool,
}

impl Caller for RecordingCaller {
    fn wants_to_stop(&self) -> bool {
        self.stops_at_first_text && self.has_text.load(Relaxed)
    }

    fn back_off(&self, cause: &Failure, wait: Duration) {
        assert!(!cause.message.contains(KEY));
        self.waits.lock().unwrap().push(wait);
    }

    fn receiving(&self, bytes: usize) {
        self.has_text.store(bytes > 0, Relaxed);
    }

    fn charge(&self, failed: Reply) -> bool {
        self.charged.lock().unwrap().push(failed);
        true
    }
}

/// A named provider that points at a stub, and a request for it.
struct Client {
    stub: Stub,
    model: Model,
    caller: RecordingCaller,
    request: Request,
}

impl Client {
    fn new(wire: Wire, responses: impl IntoIterator<Item = Response>) -> Self {
        Self::with_settings(wire.spec_and_variable().0, "", responses)
    }

    fn with_settings(
        spec: &str,
        settings: &str,
        responses: impl IntoIterator<Item = Response>,
    ) -> Self {
        Self::of(Stub::start(responses), spec, settings, &[]).unwrap()
    }

    fn of(
        stub: Stub,
        spec: &str,
        settings: &str,
        variables: &[(&str, &str)],
    ) -> crate::error::Result<Self> {
        let config = tempfile::NamedTempFile::new().unwrap();
        let entry = format!(
            "spec = '{spec}'\nbase_url = '{}'\nkey_variable = 'MINE'",
            stub.url
        );
        std::fs::write(&config, format!("[providers.it]\n{entry}\n{settings}")).unwrap();
        let own = [
            ("NOVEL_CONFIG", config.path().to_str().unwrap()),
            ("MINE", KEY),
        ];
        let providers = ProviderConfig::load(Environment::of(&[&own, variables].concat()))?;
        let model = providers.model(&Spec::Named("it".into()), Overrides::default())?;
        Ok(Self {
            stub,
            model: model.unwrap(),
            caller: RecordingCaller::default(),
            request: Request {
                prefix: "Frozen. ".into(),
                context: "Plan. ".into(),
                rest: "Write.".into(),
                max_output_tokens: 900,
                ..Request::default()
            },
        })
    }

    fn with_schema(mut self) -> Self {
        self.request.schema = Some(
            json!({ "type": "object", "properties": { "n": { "type": "integer", "maximum": 5 } } }),
        );
        self
    }

    fn call(&self) -> Result<Reply, Failure> {
        self.model.provider.complete(&self.request, &self.caller)
    }

    fn sent(&self, nth: usize) -> Value {
        self.stub.received()[nth].body.clone()
    }

    fn waits(&self) -> Vec<Duration> {
        self.caller.waits.lock().unwrap().clone()
    }
}

fn fails(wire: Wire, status: u16, code: &str, message: &str) -> Response {
    Response::new(status, wire.error(code, message))
}

fn with_header(mut response: Response, header: &str) -> Response {
    response.headers += &format!("{header}\r\n");
    response
}

fn followed_by(wire: Wire, text: &str, events: &[Value]) -> Response {
    let mut response = wire.says(text, Stop::Never);
    response
        .body
        .extend(events.iter().map(|event| wire.frame(event)));
    response
}

fn hanging(response: Response) -> Response {
    Response {
        hangs: true,
        ..response
    }
}
