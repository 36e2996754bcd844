//! What is left out when a server rejects it, and that the reply says so.

use super::*;

fn done() -> Response {
    Wire::OpenAi.says("{}", Stop::Normal)
}

#[test]
fn a_newer_openai_model_is_sent_breakpoints_and_an_older_one_none() {
    for spec in ["openai:gpt-5.6-sol", "openrouter:openai/gpt-6"] {
        let client = Client::with_settings(spec, "", [done()]);
        assert_eq!(client.call().unwrap().fallbacks, []);
        let sent = client.stub.received().pop().unwrap().body;
        let mark = json!({ "mode": "explicit" });
        assert_eq!(sent["prompt_cache_options"], mark);
        assert_eq!(
            sent["messages"][0]["content"],
            json!([
                { "type": "text", "text": "Frozen. ", "prompt_cache_breakpoint": mark },
                { "type": "text", "text": "Plan. ", "prompt_cache_breakpoint": mark },
                { "type": "text", "text": "Write." }])
        );
    }
    for spec in ["openai:gpt-5.5", "openai:llama", "gemini:gemini-stub"] {
        let client = Client::with_settings(spec, "", [done()]);
        assert_eq!(client.call().unwrap().fallbacks, []);
        assert!(!client.sent(0).to_string().contains("cache"), "{spec}");
    }
}

#[test]
fn a_gateway_that_rejects_breakpoints_is_not_sent_them_again() {
    for message in ["Unknown: prompt_cache_options", "Extra inputs."] {
        let rejection = fails(Wire::OpenAi, 400, "invalid_request_error", message);
        let client = Client::with_settings("openai:gpt-6", "", [rejection, done()]);
        let expected = FallbackKind::NoCacheMarks.because(format!("HTTP 400: {message}"));
        assert_eq!(client.call().unwrap().fallbacks, [expected]);
        let before = client.stub.received().len();
        assert_eq!(client.call().unwrap().fallbacks, []);
        assert_eq!(client.stub.received().len(), before + 1);
        assert!(!client.sent(before).to_string().contains("cache"));
    }
}

#[test]
fn a_schema_that_the_vendor_behind_openrouter_rejects_is_dropped_with_its_cause() {
    let mut client = Client::with_settings("openrouter:anthropic/stub", "", [done()]);
    let optional = |n| (format!("n{n}"), json!({ "type": ["string", "null"] }));
    let properties = Value::from_iter((0..17).map(optional));
    client.request.schema = Some(json!({ "type": "object", "properties": properties }));
    assert_eq!(
        client.call().unwrap().fallbacks,
        [FallbackKind::NoSchema
            .because("HTTP 400: Provider returned error: the schema has over 16 unions")]
    );
    assert_eq!(client.sent(1).get("response_format"), None);
}

#[test]
fn a_schema_that_cannot_be_sent_is_reported() {
    let mut client = Client::new(Wire::OpenAi, [done()]);
    client.request.schema = Some(json!({ "type": "object", "properties": { "a": true } }));
    assert_eq!(
        client.call().unwrap().fallbacks[0].kind,
        FallbackKind::NoSchema
    );
}

#[test]
fn a_cap_over_the_limit_fails_with_the_limit_in_each_vendors_form() {
    for spec in [
        "anthropic:stub-8k",
        "openai:stub-8k",
        "gemini:gemini-8k",
        "openrouter:anthropic/stub-8k",
    ] {
        let mut client = Client::with_settings(spec, "", [done()]);
        client.request.max_output_tokens = 30_000;
        assert_eq!(
            client.call().unwrap_err().smaller_cap,
            Some(8_192),
            "{spec}"
        );
    }
}
