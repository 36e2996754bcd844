//! Errors, retries, stalls and limits.

use super::*;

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
        let client = Client::new(wire, [response.clone()]);
        assert_eq!(client.call().unwrap_err().fault, fault, "{}", response.body);
        assert_eq!(client.stub.received().len(), 1, "{}", response.body);
    }
}

#[test]
fn retry_after_is_obeyed_in_each_of_its_forms() {
    for wire in Wire::ALL {
        let limited = |header| with_header(fails(wire, 429, "rate_limit_error", "Slow"), header);
        let client = Client::new(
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
        assert_eq!(client.call().unwrap().text, TEXT);
        assert_eq!(
            client.waits(),
            [7500, 250, 40_000].map(Duration::from_millis)
        );

        for far_off in ["Retry-After: 86400", "Retry-After: 1e300"] {
            let client = Client::new(wire, [limited(far_off)]);
            assert_eq!(client.call().unwrap_err().fault, Fault::RateLimited);
            assert_eq!(client.waits(), []);
        }
    }
}

#[test]
fn a_429_is_final_only_when_it_means_that_the_money_is_gone() {
    let gemini = |message: &str| {
        let details = json!([{ "links": [] }, { "retryDelay": "38.5s" }]);
        json!([{ "error": { "status": "RESOURCE_EXHAUSTED", "message": message, "details": details } }])
    };
    let routed = |upstream: Value| {
        json!({ "error": { "message": "Provider returned error", "metadata": {
            "raw": upstream.to_string(), "previous_errors": [{ "raw": "insufficient_quota" }] } } })
    };
    for error in [
        gemini("The project is over its monthly spending cap."),
        gemini("Prepayment credits are depleted."),
        gemini("Quota exceeded, limit: 0, model: stub"),
        routed(gemini("Prepayment credits are depleted.")),
        Wire::OpenAi.error("exceeded_current_quota_error", "Suspended."),
        Wire::OpenAi.error("1113", "Insufficient balance."),
    ] {
        let client = Client::new(Wire::OpenAi, [Response::new(429, &error)]);
        assert_eq!(client.call().unwrap_err().fault, Fault::NoCredit, "{error}");
        assert_eq!(client.waits(), []);
    }
    let for_a_minute =
        gemini("Over your current quota; see your plan and billing. limit: 10, model: stub");
    for error in [routed(for_a_minute.clone()), for_a_minute] {
        let responses = [
            Response::new(429, error),
            Wire::OpenAi.says(TEXT, Stop::Normal),
        ];
        let client = Client::new(Wire::OpenAi, responses);
        assert_eq!(client.call().unwrap().text, TEXT);
        assert_eq!(client.waits(), [Duration::from_millis(38_500)]);
    }
}

#[test]
fn retries_back_off_and_end() {
    for wire in Wire::ALL {
        let mid_stream = followed_by(wire, "", &[wire.error("overloaded_error", "Overloaded")]);
        let client = Client::new(
            wire,
            [
                mid_stream,
                wire.says("", Stop::Never),
                Response::new(500, "<h1>Oops</h1>"),
            ],
        );
        assert_eq!(client.call().unwrap_err().fault, Fault::Unavailable);
        assert_eq!(client.stub.received().len(), 6);
        assert!(
            client
                .waits()
                .is_sorted_by(|shorter, longer| shorter < longer)
        );
    }
}

#[test]
fn a_cost_that_comes_with_an_error_is_charged() {
    let last = json!({ "error": { "code": 402, "message": "Pay" },
        "usage": { "prompt_tokens": 700, "completion_tokens": 30, "cost": 0.0125 } });
    let client = Client::new(Wire::OpenAi, [Response::new(200, last)]);
    assert_eq!(client.call().unwrap_err().fault, Fault::NoCredit);
    let charged = client.caller.charged.lock().unwrap();
    assert_eq!(
        Vec::from_iter(charged.iter().map(|reply| (reply.usage, reply.cost))),
        [(Some(Usage::uncached(700, 30)), Some(Money::from(0.0125)))]
    );
}

#[test]
fn a_silent_server_times_out_and_what_it_had_sent_is_kept() {
    for wire in Wire::ALL {
        let client = |text| {
            Client::with_settings(
                wire.spec_and_variable().0,
                "timeout_seconds = 0.3",
                [hanging(wire.says(text, Stop::Never))],
            )
        };
        assert_eq!(client("").call().unwrap_err().fault, Fault::Stalled);
        assert_eq!(client(TEXT).call().unwrap().ending, Ending::Broken);
    }
}

#[test]
fn a_caller_can_leave_in_the_middle_of_a_stream() {
    for wire in Wire::ALL {
        let mut client = Client::new(wire, [hanging(wire.says(TEXT, Stop::Never))]);
        client.caller.stops_at_first_text = true;
        assert_eq!(client.call().unwrap().ending, Ending::Interrupted);
    }
}

#[test]
fn a_reply_over_the_cap_is_refused() {
    let text = "a".repeat(MAX_REPLY_BYTES + 1);
    for wire in Wire::ALL {
        let mut response = wire.says("@@@@@", Stop::Normal);
        response.body = response.body.replacen("@@", &text, 1);
        assert_eq!(
            Client::new(wire, [response]).call().unwrap_err().fault,
            Fault::TooLarge
        );
    }
}

#[test]
fn a_key_that_the_server_repeats_is_hidden() {
    for wire in Wire::ALL {
        let echo = format!("Bad key {KEY}.");
        let client = Client::new(
            wire,
            [
                fails(wire, 500, "x", &echo),
                fails(wire, 401, "x", &echo),
                wire.says(&echo, Stop::Normal),
            ],
        );
        assert_eq!(
            client.call().unwrap_err().message,
            "HTTP 401: Bad key [redacted]."
        );
        assert_eq!(client.call().unwrap().text, "Bad key [redacted].");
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
        Client::new(Wire::Anthropic, [moved])
            .call()
            .unwrap_err()
            .fault,
        Fault::Rejected
    );
    assert!(elsewhere.received().is_empty());
}

#[test]
fn a_rejected_cap_name_or_schema_is_changed_at_once() {
    let wire = Wire::OpenAi;
    let client = Client::new(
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
    assert_eq!(client.call().unwrap().text, "{}");
    assert_eq!(client.sent(0)["max_tokens"], 900);
    assert_eq!(client.sent(2)["max_completion_tokens"], 900);
    assert_eq!(
        [
            client.sent(2).get("max_tokens"),
            client.sent(2).get("response_format")
        ],
        [None, None]
    );
    assert_eq!(client.waits(), []);
}

#[test]
fn a_server_that_cuts_the_prompt_in_silence_is_caught() {
    for wire in [Wire::Anthropic, Wire::OpenAi] {
        let mut cut = wire.says(TEXT, Stop::Normal);
        cut.body = cut.body.replace(":700", ":512").replace(":300", ":112");
        let mut client = Client::new(wire, [cut]);
        client.request.rest = "word ".repeat(450);
        assert_eq!(client.call().unwrap().ending, Ending::Complete);
        client.request.rest = "word ".repeat(4000);
        assert_eq!(client.call().unwrap().ending, Ending::PromptCut);
    }
}
