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
struct Patient {
    waits: Mutex<Vec<Duration>>,
    stops_at_first_text: bool,
    has_text: AtomicBool,
}

impl Caller for Patient {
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
}

struct Rig {
    stub: Stub,
    model: Model,
    caller: Patient,
    request: Request,
}

impl Rig {
    fn new(wire: Wire, responses: impl IntoIterator<Item = Response>) -> Self {
        Self::configured(wire.spec_and_variable().0, "", responses)
    }

    fn configured(
        spec: &str,
        settings: &str,
        responses: impl IntoIterator<Item = Response>,
    ) -> Self {
        let stub = Stub::start(responses);
        let config = tempfile::NamedTempFile::new().unwrap();
        let entry = format!(
            "spec = '{spec}'\nbase_url = '{}'\nkey_variable = 'MINE'",
            stub.url
        );
        std::fs::write(&config, format!("[providers.it]\n{entry}\n{settings}")).unwrap();
        let environment = Environment::of(&[
            ("NOVEL_CONFIG", config.path().to_str().unwrap()),
            ("MINE", KEY),
        ]);
        let model = Catalogue::load(environment)
            .unwrap()
            .model(&Spec::Named("it".into()), Terms::default());
        Self {
            stub,
            model: model.unwrap().unwrap(),
            caller: Patient::default(),
            request: Request {
                prefix: "Frozen. ".into(),
                rest: "Write.".into(),
                max_output_tokens: 900,
                ..Request::default()
            },
        }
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

#[test]
fn a_stream_is_assembled_without_its_reasoning_and_with_its_counts() {
    for wire in Wire::ALL {
        let reply = Rig::new(wire, [wire.says(TEXT, Stop::Normal)])
            .call()
            .unwrap();
        assert_eq!(
            (reply.text.as_str(), reply.ending),
            (TEXT, Ending::Complete)
        );
        let cached_tokens = if wire == Wire::Ollama { 0 } else { 400 };
        assert_eq!(
            reply.usage,
            Some(Usage {
                cached_tokens,
                ..Usage::uncached(700, 30)
            })
        );
    }
}

#[test]
fn anthropic_is_sent_a_marked_prefix_and_a_schema_without_bounds() {
    let rig = Rig::new(Wire::Anthropic, [Wire::Anthropic.says("{}", Stop::Normal)]).with_schema();
    rig.call().unwrap();
    let head = &rig.stub.received()[0].head;
    for part in [
        "post /v1/messages ",
        &format!("x-api-key: {KEY}"),
        "anthropic-version: 2023-06-01",
    ] {
        assert!(head.contains(part), "{head}");
    }
    let schema = json!({ "type": "object", "required": ["n"], "additionalProperties": false,
        "properties": { "n": { "type": "integer", "description": "(maximum: 5)" } } });
    assert_eq!(
        rig.sent(0),
        json!({ "model": "stub", "max_tokens": 900, "stream": true,
            "output_config": { "format": { "type": "json_schema", "schema": schema } },
            "messages": [{ "role": "user", "content": [
                { "type": "text", "text": "Frozen. ", "cache_control": { "type": "ephemeral" } },
                { "type": "text", "text": "Write." }] }] })
    );
}

#[test]
fn ollama_is_told_its_window_and_not_to_cut_whatever_the_config_adds() {
    let settings = "window = 4096\nrequest = { truncate = true, options = { temperature = 0.5, num_ctx = 9 } }";
    let rig = Rig::configured(
        "ollama:stub",
        settings,
        [Wire::Ollama.says("{}", Stop::Normal)],
    )
    .with_schema();
    rig.call().unwrap();
    let sent = rig.sent(0);
    assert_eq!([&sent["truncate"], &sent["shift"]], [false, false]);
    assert_eq!(
        sent["options"],
        json!({ "num_ctx": 4096, "num_predict": 900, "temperature": 0.5 })
    );
    assert_eq!(sent["format"]["properties"]["n"]["maximum"], 5);
}

#[test]
fn openrouter_is_told_not_to_compress_and_its_own_cost_is_taken() {
    let last = json!({ "choices": [{ "finish_reason": "stop" }], "usage": { "cost": 0.0125 } });
    let rig = Rig::configured(
        "openrouter:anthropic/stub",
        "",
        [followed_by(Wire::OpenAi, "{}", &[last])],
    )
    .with_schema();
    assert_eq!(rig.call().unwrap().cost, Some(Money::from(0.0125)));
    assert!(
        rig.stub.received()[0]
            .head
            .contains(&format!("authorization: bearer {KEY}"))
    );
    let sent = rig.sent(0);
    assert_eq!(sent["plugins"][0]["enabled"], false);
    assert_eq!(sent["response_format"]["json_schema"]["strict"], true);
    assert_eq!(
        sent["messages"][0]["content"][0]["cache_control"]["type"],
        "ephemeral"
    );
}

#[test]
fn only_a_normal_stop_reason_makes_a_reply_complete() {
    for wire in Wire::ALL {
        let mut torn = wire.says(TEXT, Stop::Never);
        torn.body += "data: {\"lost\n\n";
        torn.body += &wire.says("", Stop::Normal).body;
        for (response, ending) in [
            (wire.says(TEXT, Stop::AtCap), Ending::Truncated),
            (wire.says(TEXT, Stop::Never), Ending::Broken),
            (
                followed_by(wire, TEXT, &wire.ending("tool_use")),
                Ending::Broken,
            ),
            (
                followed_by(wire, TEXT, &[wire.error("overloaded_error", "Overloaded")]),
                Ending::Broken,
            ),
            (
                with_header(wire.says(TEXT, Stop::Never), "content-length: 99999"),
                Ending::Broken,
            ),
            (torn, Ending::Broken),
        ] {
            let reply = Rig::new(wire, [response]).call().unwrap();
            assert_eq!(
                (reply.text.as_str(), reply.ending),
                (TEXT, ending),
                "{wire:?}"
            );
        }
    }
}

#[test]
fn refusals_filters_and_a_full_window_are_told_apart() {
    let refusal =
        json!({ "choices": [{ "delta": { "refusal": "No." }, "finish_reason": "stop" }] });
    let failed = json!({ "choices": [{ "finish_reason": "error" }] });
    for (wire, events, ending) in [
        (
            Wire::Anthropic,
            Wire::Anthropic.ending("refusal"),
            Ending::Refused,
        ),
        (
            Wire::Anthropic,
            Wire::Anthropic.ending("model_context_window_exceeded"),
            Ending::WindowFull,
        ),
        (Wire::OpenAi, vec![refusal], Ending::Refused),
        (Wire::OpenAi, vec![failed], Ending::Broken),
        (
            Wire::OpenAi,
            Wire::OpenAi.ending("content_filter: RECITATION"),
            Ending::Filtered,
        ),
    ] {
        assert_eq!(
            Rig::new(wire, [followed_by(wire, TEXT, &events)])
                .call()
                .unwrap()
                .ending,
            ending
        );
    }
}

#[test]
fn what_will_not_pass_with_time_is_classified_and_not_retried() {
    use Wire::*;
    let invalid = "invalid_request_error";
    let array = |error: Value| json!([{ "error": error }]);
    for (wire, response, fault) in [
        (
            Anthropic,
            fails(Anthropic, 400, invalid, "Your credit balance is too low"),
            Fault::NoCredit,
        ),
        (
            Anthropic,
            fails(Anthropic, 400, invalid, "prompt is too long: 9 > 8"),
            Fault::ContextOverflow,
        ),
        (
            Anthropic,
            fails(
                Anthropic,
                400,
                invalid,
                "Output blocked by content filtering",
            ),
            Fault::Filtered,
        ),
        (
            Anthropic,
            fails(Anthropic, 400, invalid, "temperature is deprecated"),
            Fault::Rejected,
        ),
        (
            Anthropic,
            fails(Anthropic, 404, "not_found_error", "model: stub"),
            Fault::UnknownModel,
        ),
        (
            Anthropic,
            Response::new(
                429,
                json!({ "error": { "type": "rate_limit_error",
            "details": { "error_code": "enforced_spend_limit_reached" } } }),
            ),
            Fault::NoCredit,
        ),
        (
            OpenAi,
            fails(OpenAi, 429, "insufficient_quota", "Out"),
            Fault::NoCredit,
        ),
        (
            OpenAi,
            fails(OpenAi, 400, "context_length_exceeded", "Long"),
            Fault::ContextOverflow,
        ),
        (OpenAi, fails(OpenAi, 401, invalid, "Who?"), Fault::Auth),
        (
            OpenAi,
            Response::new(200, json!({ "error": { "code": 402, "message": "Pay" } })),
            Fault::NoCredit,
        ),
        (
            OpenAi,
            Response::new(
                429,
                array(json!({ "status": "RESOURCE_EXHAUSTED", "message": "RequestsPerDay" })),
            ),
            Fault::NoCredit,
        ),
        (
            OpenAi,
            Response::new(200, "<html>Welcome</html>"),
            Fault::Rejected,
        ),
        (
            OpenAi,
            with_header(Response::new(503, ""), "x-should-retry: false"),
            Fault::Unavailable,
        ),
        (
            Ollama,
            fails(
                Ollama,
                400,
                "",
                "the input length exceeds the context length",
            ),
            Fault::ContextOverflow,
        ),
        (
            Ollama,
            fails(Ollama, 404, "", "model 'stub' not found"),
            Fault::UnknownModel,
        ),
    ] {
        let rig = Rig::new(wire, [response.clone()]);
        assert_eq!(rig.call().unwrap_err().fault, fault, "{}", response.body);
        assert_eq!(rig.stub.received().len(), 1, "{}", response.body);
    }
}

#[test]
fn retry_after_is_obeyed_in_each_of_its_forms() {
    for wire in Wire::ALL {
        let limited = |header| with_header(fails(wire, 429, "rate_limit_error", "Slow"), header);
        let rig = Rig::new(
            wire,
            [
                limited("Retry-After: 7.5"),
                limited("retry-after-ms: 250\r\nretry-after: 9"),
                limited(
                    "Date: Tue, 01 Dec 2026 10:00:00 GMT\r\nRetry-After: Tue, 01 Dec 2026 10:00:40 GMT",
                ),
                wire.says(TEXT, Stop::Normal),
            ],
        );
        assert_eq!(rig.call().unwrap().text, TEXT);
        assert_eq!(rig.waits(), [7500, 250, 40_000].map(Duration::from_millis));

        for far_off in ["Retry-After: 86400", "Retry-After: 1e300"] {
            let rig = Rig::new(wire, [limited(far_off)]);
            assert_eq!(rig.call().unwrap_err().fault, Fault::RateLimited);
            assert_eq!(rig.waits(), []);
        }
    }
}

#[test]
fn retries_back_off_and_end() {
    for wire in Wire::ALL {
        let mid_stream = followed_by(wire, "", &[wire.error("overloaded_error", "Overloaded")]);
        let rig = Rig::new(
            wire,
            [
                mid_stream,
                wire.says("", Stop::Never),
                Response::new(500, "<h1>Oops</h1>"),
            ],
        );
        assert_eq!(rig.call().unwrap_err().fault, Fault::Unavailable);
        assert_eq!(rig.stub.received().len(), 6);
        assert!(rig.waits().is_sorted_by(|shorter, longer| shorter < longer));
    }
}

#[test]
fn a_silent_server_times_out_and_what_it_had_sent_is_kept() {
    for wire in Wire::ALL {
        let rig = |text| {
            Rig::configured(
                wire.spec_and_variable().0,
                "timeout_seconds = 0.3",
                [hanging(wire.says(text, Stop::Never))],
            )
        };
        assert_eq!(rig("").call().unwrap_err().fault, Fault::Stalled);
        assert_eq!(rig(TEXT).call().unwrap().ending, Ending::Broken);
    }
}

#[test]
fn a_caller_can_leave_in_the_middle_of_a_stream() {
    for wire in Wire::ALL {
        let mut rig = Rig::new(wire, [hanging(wire.says(TEXT, Stop::Never))]);
        rig.caller.stops_at_first_text = true;
        assert_eq!(rig.call().unwrap().ending, Ending::Interrupted);
    }
}

#[test]
fn a_reply_over_the_cap_is_refused() {
    let text = "a".repeat(MAX_REPLY_BYTES + 1);
    for wire in Wire::ALL {
        let mut response = wire.says("@@@@@", Stop::Normal);
        response.body = response.body.replacen("@@", &text, 1);
        assert_eq!(
            Rig::new(wire, [response]).call().unwrap_err().fault,
            Fault::TooLarge
        );
    }
}

#[test]
fn a_key_that_the_server_repeats_is_hidden() {
    for wire in Wire::ALL {
        let echo = format!("Bad key {KEY}.");
        let rig = Rig::new(
            wire,
            [
                fails(wire, 500, "x", &echo),
                fails(wire, 401, "x", &echo),
                wire.says(&echo, Stop::Normal),
            ],
        );
        assert_eq!(
            rig.call().unwrap_err().message,
            "HTTP 401: Bad key [redacted]."
        );
        assert_eq!(rig.call().unwrap().text, "Bad key [redacted].");
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Stub::start([Wire::Anthropic.says(TEXT, Stop::Normal)]);
    let moved = with_header(
        Response::new(307, ""),
        &format!("location: {}", elsewhere.url),
    );
    assert_eq!(
        Rig::new(Wire::Anthropic, [moved]).call().unwrap_err().fault,
        Fault::Rejected
    );
    assert!(elsewhere.received().is_empty());
}

#[test]
fn a_rejected_cap_name_or_schema_is_changed_at_once() {
    let wire = Wire::OpenAi;
    let rig = Rig::new(
        wire,
        [
            fails(
                wire,
                400,
                "unsupported_parameter",
                "Use 'max_completion_tokens' instead.",
            ),
            fails(
                wire,
                400,
                "invalid_request_error",
                "response_format is not supported",
            ),
            wire.says("{}", Stop::Normal),
        ],
    )
    .with_schema();
    assert_eq!(rig.call().unwrap().text, "{}");
    assert_eq!(rig.sent(0)["max_tokens"], 900);
    assert_eq!(rig.sent(2)["max_completion_tokens"], 900);
    assert_eq!(
        [
            rig.sent(2).get("max_tokens"),
            rig.sent(2).get("response_format")
        ],
        [None, None]
    );
    assert_eq!(rig.waits(), []);
}

#[test]
fn a_server_that_cuts_the_prompt_in_silence_is_caught() {
    for wire in [Wire::Anthropic, Wire::OpenAi] {
        let mut cut = wire.says(TEXT, Stop::Normal);
        cut.body = cut.body.replace(":700", ":512").replace(":300", ":112");
        let mut rig = Rig::new(wire, [cut]);
        rig.request.rest = "word ".repeat(450);
        assert_eq!(rig.call().unwrap().ending, Ending::Complete);
        rig.request.rest = "word ".repeat(4000);
        assert_eq!(rig.call().unwrap().ending, Ending::PromptCut);
    }
}

#[test]
fn a_server_that_does_not_stream_is_understood() {
    for (wire, whole) in [
        (
            Wire::OpenAi,
            json!({ "choices": [{ "message": { "content": TEXT }, "finish_reason": "stop" }] }),
        ),
        (
            Wire::Anthropic,
            json!({ "type": "message", "stop_reason": "end_turn",
            "content": [{ "type": "thinking", "thinking": "Hmm." }, { "type": "text", "text": TEXT }] }),
        ),
    ] {
        let reply = Rig::new(wire, [Response::new(200, format!("{whole:#}"))]).call();
        assert_eq!(reply, Ok(Reply::complete(TEXT)));
    }
}
