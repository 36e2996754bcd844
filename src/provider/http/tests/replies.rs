//! What is sent, and how a reply is read.

use super::*;

#[test]
fn a_stream_is_assembled_without_its_reasoning_and_with_its_counts() {
    for wire in Wire::ALL {
        let reply = Client::new(wire, [wire.says(TEXT, Stop::Normal)])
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
    let client =
        Client::new(Wire::Anthropic, [Wire::Anthropic.says("{}", Stop::Normal)]).with_schema();
    client.call().unwrap();
    let head = &client.stub.received()[0].head;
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
        client.sent(0),
        json!({ "model": "stub", "max_tokens": 900, "stream": true,
            "output_config": { "format": { "type": "json_schema", "schema": schema } },
            "messages": [{ "role": "user", "content": [
                { "type": "text", "text": "Frozen. ", "cache_control": { "type": "ephemeral" } },
                { "type": "text", "text": "Plan. ", "cache_control": { "type": "ephemeral" } },
                { "type": "text", "text": "Write." }] }] })
    );
}

#[test]
fn ollama_is_told_its_window_and_not_to_cut_whatever_the_config_adds() {
    let settings = "window = 4096\nrequest = { truncate = true, options = { temperature = 0.5, num_ctx = 9 } }";
    let client = Client::with_settings(
        "ollama:stub",
        settings,
        [Wire::Ollama.says("{}", Stop::Normal)],
    )
    .with_schema();
    client.call().unwrap();
    let sent = client.sent(0);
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
    let client = Client::with_settings(
        "openrouter:anthropic/stub",
        "",
        [followed_by(Wire::OpenAi, "{}", &[last])],
    )
    .with_schema();
    assert_eq!(client.call().unwrap().cost, Some(Money::from(0.0125)));
    assert!(
        client.stub.received()[0]
            .head
            .contains(&format!("authorization: bearer {KEY}"))
    );
    let sent = client.sent(0);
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
            let reply = Client::new(wire, [response]).call().unwrap();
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
            Client::new(wire, [followed_by(wire, TEXT, &events)])
                .call()
                .unwrap()
                .ending,
            ending
        );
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
        let reply = Client::new(wire, [Response::new(200, format!("{whole:#}"))]).call();
        assert_eq!(reply, Ok(Reply::complete(TEXT)));
    }
}

#[test]
fn the_stated_reason_for_a_refusal_or_a_filter_is_kept() {
    let details = json!({ "type": "refusal", "category": "bio", "explanation": "Not that." });
    let anthropic = json!({ "type": "message_delta", "delta": { "stop_reason": "refusal", "stop_details": details } });
    let piece = |text| json!({ "choices": [{ "delta": { "refusal": text } }] });
    let flagged = json!({ "error": { "code": 403, "message": "Flagged by moderation",
        "metadata": { "reasons": ["violence"], "flagged_input": "no credits" } } });
    for (wire, events, reason) in [
        (Wire::Anthropic, vec![anthropic], "bio: Not that."),
        (
            Wire::OpenAi,
            vec![piece("Not "), piece("that.")],
            "Not that.",
        ),
        (
            Wire::OpenAi,
            Wire::OpenAi.ending("content_filter: RECITATION"),
            "RECITATION",
        ),
        (
            Wire::OpenAi,
            vec![flagged],
            "Flagged by moderation: violence",
        ),
    ] {
        let reply = Client::new(wire, [followed_by(wire, TEXT, &events)]).call();
        assert_eq!(reply.unwrap().reason.as_deref(), Some(reason));
    }
}
