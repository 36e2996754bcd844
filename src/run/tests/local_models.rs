//! The opt-in test against real Ollama and llama.cpp servers; docs/providers.md says how to start
//! them. A tiny model cannot write or judge, so only the protocol and a clean stop are asserted.

use serde_json::{Value, json};

use super::*;

#[test]
#[ignore = "needs running servers: NOVEL_TEST_OLLAMA and NOVEL_TEST_LLAMA_CPP"]
fn real_local_servers_speak_the_protocol_and_a_run_stops_cleanly() {
    let url =
        |name| std::env::var(name).unwrap_or_else(|_| panic!("{name} must hold a server's URL"));
    let (ollama, llama) = (url("NOVEL_TEST_OLLAMA"), url("NOVEL_TEST_LLAMA_CPP"));
    let compatible = format!("{llama}/v1");
    let environment = Environment::of(&[
        ("OLLAMA_HOST", &ollama),
        ("OPENAI_BASE_URL", &compatible),
        ("ANTHROPIC_BASE_URL", &llama),
    ]);
    let provider_config = ProviderConfig::load(environment).unwrap();
    let model = |spec: &str, window| {
        let overrides = Overrides {
            window: Some(window),
            price: None,
        };
        provider_config
            .model(&spec.parse().unwrap(), overrides)
            .unwrap()
            .unwrap()
    };
    let ask = |model: &Model, prompt: &str, max_output_tokens, schema| {
        let request = Request {
            prefix: "Be brief. ".into(),
            rest: prompt.into(),
            schema,
            max_output_tokens,
            ..Request::default()
        };
        model.provider.complete(&request, &NoRetries)
    };

    for spec in ["ollama:smollm2", "openai:smollm2", "anthropic:smollm2"] {
        let model = model(spec, 4_096);
        model.probe(&NoRetries).unwrap();

        let cut = ask(&model, "Tell a long story about a ferry.", 4, None).unwrap();
        assert_eq!(
            (cut.ending, cut.usage.unwrap().output_tokens),
            (Ending::Truncated, 4),
            "{spec}"
        );
        assert!(cut.usage.unwrap().input_tokens > 10, "{spec}");

        let overflow = ask(&model, &"The tide turned. ".repeat(1_500), 4, None).unwrap_err();
        assert_eq!(
            overflow.fault,
            Fault::ContextOverflow,
            "{spec}: {}",
            overflow.message
        );

        // llama.cpp ignores a schema on its Messages route.
        if spec != "anthropic:smollm2" {
            let schema = json!({ "type": "object", "properties": { "sea": { "$ref": "#/$defs/Sea" } },
                "$defs": { "Sea": { "oneOf": [{ "const": "calm" }, { "const": "rough" }] } } });
            let reply = ask(&model, "How is the sea? Answer in JSON.", 80, Some(schema)).unwrap();
            let answer: Value = serde_json::from_str(&reply.text).unwrap();
            assert_eq!(reply.ending, Ending::Complete, "{spec}");
            assert!(
                answer["sea"] == "calm" || answer["sea"] == "rough",
                "{spec}: {answer}"
            );
        }
    }
    assert_eq!(
        model("ollama:absent", 4_096)
            .probe(&NoRetries)
            .unwrap_err()
            .fault,
        Fault::UnknownModel
    );

    for spec in ["ollama:smollm2", "openai:smollm2"] {
        let book = TestBook::new(2_400);
        let before = book.visible_files();
        let models = everyone(Model {
            max_output_tokens: Some(12),
            ..model(spec, 4_096)
        });
        let error = book.run(&models).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Truncated, "{spec}");
        assert_same(&book.visible_files(), &before);
        let spent = book.spent();
        assert!(
            spent.calls == 2 && spent.estimated_calls == 0,
            "{spec}: {spent:?}"
        );
        assert_eq!(
            book.files(|path| path.starts_with(".novel/calls/")).len(),
            2
        );
    }
}
