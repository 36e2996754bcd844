//! `novel run` and `novel doctor`, against stub servers and small programs.

#[path = "../../src/provider/http/stub/mod.rs"]
mod stub;

use serde_json::json;

use self::stub::{Response, Stop, Stub, Wire};
use crate::support::{Ran, Scratch};

const START: &str = "run --premise 'A ferry pilot hides a debt.' --target-word-count 2400";
const KEY: &str = "made-up-key-0123456789";
const USER_CONFIG: &str = ".config/novel/config.toml";

fn against(scratch: &Scratch, wire: Wire, stub: &Stub, line: &str) -> std::process::Command {
    let (spec, variable) = wire.spec_and_variable();
    let mut command = scratch.command(line);
    command.env(variable, &stub.url).env("NOVEL_PROVIDER", spec);
    command
        .env("ANTHROPIC_API_KEY", KEY)
        .env("OPENAI_API_KEY", KEY);
    command
}

fn assert_no_key(scratch: &Scratch, ran: &Ran) {
    assert!(
        !ran.stdout.contains(KEY) && !ran.stderr.contains(KEY),
        "{ran:?}"
    );
    for entry in walkdir::WalkDir::new(scratch.root()).into_iter().flatten() {
        let bytes = std::fs::read(entry.path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(KEY), "{entry:?}");
    }
}

#[test]
fn with_no_provider_the_book_is_started_and_its_first_task_handed_off() {
    let scratch = Scratch::new();
    assert!(
        scratch.run("run").expect(3)["error"]["hint"]
            .to_string()
            .contains("--premise")
    );
    let result = scratch.run(START).expect(1);
    assert_eq!(result["status"], "handed-off");
    assert_eq!(result["task"], scratch.run("next").expect(0)["task"]);
    assert_eq!(scratch.run(START).expect(1), result);
    assert_eq!(
        scratch.run("run --premise 'Another book.'").expect(3)["error"]["kind"],
        "refused"
    );
    assert_eq!(
        scratch.read("working/seed.md"),
        "A ferry pilot hides a debt.\n"
    );
}

#[test]
fn a_call_that_cannot_be_made_is_refused_before_the_book_is_started() {
    let (scratch, stub) = (Scratch::new(), Stub::start([Response::new(500, "")]));
    for (flags, code) in [
        ("--max-cost 5", 2),
        ("--price 1", 2),
        ("--jobs 0", 2),
        ("--provider openai", 2),
        ("--provider nobody:model", 2),
        ("--role-provider poet=none", 2),
        ("--provider replay:nowhere", 3),
    ] {
        Ran::of(
            against(&scratch, Wire::OpenAi, &stub, &format!("{START} {flags}")),
            "",
        )
        .expect(code);
    }
    assert!(stub.received().is_empty() && !scratch.path("working").exists());
}

#[test]
fn caps_pause_before_the_call_and_status_shows_the_bill() {
    let (scratch, wire) = (Scratch::new(), Wire::OpenAi);
    let stub = Stub::start([wire.says("No.", Stop::Normal)]);
    let run = |flags: &str| {
        Ran::of(
            against(&scratch, wire, &stub, &format!("{START} {flags}")),
            "",
        )
    };
    assert_eq!(run("--max-tokens 100").expect(1)["status"], "max-tokens");
    assert_eq!(
        run("--max-cost 0.01 --price 2,10").expect(1)["status"],
        "max-cost"
    );
    assert!(stub.received().is_empty());

    let result = run("--max-cost 5 --price 2,10,1").expect(4);
    assert!(
        result["decisions"][0]["commands"][0]
            .as_str()
            .unwrap()
            .starts_with("novel retry ")
    );
    let spend = &scratch.run("status").expect(0)["spend"];
    assert_eq!(
        spend["by_role"]["architect"],
        json!({ "calls": 3, "input_tokens": 2100, "cached_tokens": 1200, "cache_write_tokens": 0,
            "output_tokens": 90, "cost": 0.0039, "unpriced_calls": 0, "estimated_calls": 0 })
    );
    assert!(scratch.run("status --human").stdout.contains("$0.0039"));
}

#[test]
fn an_estimate_makes_no_call_and_no_book() {
    let (scratch, stub) = (Scratch::new(), Stub::start([Response::new(400, "")]));
    let estimate = |flags: &str| {
        let command = against(
            &scratch,
            Wire::OpenAi,
            &stub,
            &format!("run --estimate {flags}"),
        );
        Ran::of(command, "").expect(0)["estimate"].take()
    };
    let high = |flags: &str| {
        estimate(&format!("--price 2,10 {flags}"))["cost"]["high"]
            .as_f64()
            .unwrap()
    };
    assert!(estimate("")["cost"].is_null());
    assert_eq!(estimate("")["effort"], "standard");
    assert!(high("--effort draft") < high("") && high("") < high("--effort best"));
    assert!(high("--target-word-count 8000") < high("--no-gate") && high("--no-gate") < high(""));
    assert!(stub.received().is_empty() && !scratch.path("working").exists());
}

#[test]
fn no_key_reaches_a_file_or_a_message() {
    for wire in Wire::ALL {
        let (scratch, echo) = (Scratch::new(), format!("Your key is {KEY}."));
        let failing = |status| Response {
            headers: "retry-after: 0\r\n".into(),
            ..Response::new(status, wire.error("x", &echo))
        };
        let stub = Stub::start([failing(500), wire.says(&echo, Stop::AtCap), failing(401)]);
        for line in [START, "doctor --probe", "doctor --probe --human"] {
            let ran = Ran::of(against(&scratch, wire, &stub, line), "");
            assert!(ran.stdout.contains("[redacted]"), "{ran:?}");
            assert_no_key(&scratch, &ran);
        }
        assert_eq!(stub.received()[0].head.contains(KEY), wire != Wire::Ollama);
    }
}

#[test]
fn a_fallback_is_in_the_progress_the_messages_and_the_record() {
    let (scratch, wire) = (Scratch::new(), Wire::Anthropic);
    let rejection = wire.error("invalid_request_error", "The grammar is too large.");
    let stub = Stub::start([Response::new(400, rejection), wire.says("{}", Stop::Normal)]);
    let ran = Ran::of(
        against(&scratch, wire, &stub, &format!("{START} --max-tasks 1")),
        "",
    );
    ran.expect(1);
    let said = "asked without the reply's schema (HTTP 400: The grammar is too large.)";
    assert!(ran.stdout.contains(said), "{ran:?}");
    let progress = Vec::from_iter(ran.stderr.split_whitespace()).join(" ");
    assert!(progress.contains(said), "{ran:?}");
    let mut records = std::fs::read_dir(scratch.path("working/.novel/calls")).unwrap();
    let record = std::fs::read_to_string(records.next().unwrap().unwrap().path()).unwrap();
    assert!(record.contains("no-schema"), "{record}");
}

#[test]
fn a_refusal_is_shown_with_its_reason() {
    let (scratch, wire) = (Scratch::new(), Wire::OpenAi);
    let refusal =
        json!({ "choices": [{ "delta": { "refusal": "Not that." }, "finish_reason": "stop" }] });
    let stub = Stub::start([Response::new(200, wire.frame(&refusal))]);
    let error = &Ran::of(against(&scratch, wire, &stub, START), "").expect(3)["error"];
    assert_eq!(error["kind"], "model-refused");
    assert!(
        error["message"].to_string().contains("refused: Not that."),
        "{error}"
    );
}

#[test]
fn a_book_cannot_choose_a_program_or_a_server() {
    let (scratch, stub) = (Scratch::new(), Stub::start([Response::new(400, "")]));
    scratch.run(START).expect(1);
    let entry = format!(
        "[providers.mine]\nspec = 'openai:m'\nbase_url = '{}'\n",
        stub.url
    );
    for planted in [
        "config.toml",
        "novel/config.toml",
        "working/.config/novel/config.toml",
        "working/.novel/config.toml",
    ] {
        scratch.write(planted, &entry);
    }
    scratch.write(
        ".env",
        format!("NOVEL_PROVIDER=openai:m\nOPENAI_BASE_URL={}\n", stub.url),
    );
    for config in [
        format!(
            "[providers]\narchitect = 'command:{} state set-target --words 7'",
            env!("CARGO_BIN_EXE_novel")
        ),
        "[providers]\narchitect = 'mine'".to_owned(),
        format!("provider = 'openai:m'\nbase_url = '{}'", stub.url),
        entry.clone(),
    ] {
        scratch.write("working/config.toml", &config);
        assert_eq!(
            scratch.run("run").expect(3)["error"]["path"],
            "working/config.toml",
            "{config}"
        );
    }
    assert!(stub.received().is_empty());

    // The same name works once the user has defined it, unless they ask for no provider.
    scratch
        .write("working/config.toml", "[providers]\narchitect = 'mine'")
        .write(USER_CONFIG, &entry);
    assert_eq!(
        scratch.run("run --provider none").expect(1)["status"],
        "handed-off"
    );
    assert_eq!(scratch.run("run").expect(3)["error"]["kind"], "provider");
    assert_eq!(stub.received().len(), 1);
}

#[test]
fn doctor_calls_each_provider_once_and_only_when_asked() {
    let (scratch, wire) = (Scratch::new(), Wire::Ollama);
    let stub = Stub::start([
        wire.says("ready", Stop::Normal),
        wire.says("ready", Stop::Normal),
        wire.says("rea", Stop::Never),
    ]);
    scratch.write(
        USER_CONFIG,
        format!(
            "[providers.spare]\nspec = 'ollama:m'\nbase_url = '{}'",
            stub.url
        ),
    );
    let doctor = |flags: &str| {
        Ran::of(
            against(
                &scratch,
                wire,
                &stub,
                &format!("doctor --role-provider judge=none {flags}"),
            ),
            "",
        )
    };
    let result = doctor("").expect(0);
    assert_eq!(result["handed_off"], json!(["judge"]));
    assert_eq!(result["providers"][0]["window"], 16_384);
    assert!(stub.received().is_empty());

    assert_eq!(doctor("--probe").expect(0)["providers"][1]["probed"], true);
    assert_eq!(
        stub.received()
            .iter()
            .map(|call| call.body["model"].clone())
            .collect::<Vec<_>>(),
        ["stub", "m"]
    );
    assert_eq!(
        doctor("--probe").expect(4)["problems"][0]["kind"],
        "provider-unavailable"
    );
}

#[cfg(unix)]
mod programs {
    use std::process::{Child, Command, Stdio};

    use super::*;

    fn with_script(scratch: &Scratch, script: &str) -> Command {
        scratch.write("model.sh", script);
        let mut command = scratch.command(&format!(
            "{START} --max-tasks 1 --provider 'command:/bin/sh ./model.sh'"
        ));
        command
            .env("PATH", "/usr/bin:/bin")
            .env("BOOK", scratch.root())
            .env("SOME_API_KEY", KEY);
        command
    }

    #[test]
    fn a_program_gets_the_prompt_and_the_task_in_an_empty_directory() {
        let scratch = Scratch::new();
        let task = scratch.run(START).expect(1)["task"].clone();
        let script = r#"cat > "$BOOK/prompt"; cp "$NOVEL_TASK" "$BOOK/task"; ls -A > "$BOOK/seen"; echo "Hello $SOME_API_KEY""#;
        let ran = Ran::of(with_script(&scratch, script), "");
        assert_eq!(ran.expect(1)["spend"]["estimated_calls"], 1);
        assert_eq!(scratch.read("prompt"), task["prompt"]);
        assert_eq!(scratch.read("task"), task.to_string());
        assert_eq!(scratch.read("seen"), "");
        assert_no_key(&scratch, &ran);
    }

    #[test]
    fn a_program_that_fails_or_floods_costs_no_try() {
        let scratch = Scratch::new();
        let task = scratch.run(START).expect(1)["task"].clone();
        for (script, kind, said) in [
            (
                r#"echo Half; echo "bad $SOME_API_KEY" >&2; exit 7"#,
                "provider",
                "bad [redacted]",
            ),
            ("head -c 9000000 /dev/zero", "limit", "8 MiB"),
        ] {
            let error = &Ran::of(with_script(&scratch, script), "").expect(3)["error"];
            assert_eq!(error["kind"], kind);
            assert!(error["message"].as_str().unwrap().contains(said), "{error}");
        }
        assert_eq!(scratch.run("next").expect(0)["task"], task);
    }

    fn started(mut command: Command, is_calling: impl Fn() -> bool) -> Child {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while !is_calling() {
            assert!(
                child.try_wait().unwrap().is_none(),
                "it ended before its call"
            );
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        child
    }

    fn interrupt(child: Child) {
        Command::new("/bin/sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stdout).contains(r#""status":"interrupted""#));
    }

    #[test]
    fn ctrl_c_stops_a_program_or_a_stream_and_a_killed_run_blocks_nothing() {
        let scratch = Scratch::new();
        let waiting = with_script(&scratch, r#"touch "$BOOK/called"; exec sleep 600"#);
        interrupt(started(waiting, || scratch.path("called").exists()));

        let stub = Stub::start([Response {
            hangs: true,
            ..Wire::Anthropic.says("", Stop::Never)
        }]);
        let streaming = |calls| {
            started(against(&scratch, Wire::Anthropic, &stub, "run"), || {
                stub.received().len() == calls
            })
        };
        interrupt(streaming(1));

        let mut holder = streaming(2);
        let error = &scratch.run("run").expect(3)["error"];
        assert!(
            error["message"]
                .as_str()
                .unwrap()
                .contains(&holder.id().to_string()),
            "{error}"
        );
        holder.kill().unwrap();
        holder.wait().unwrap();
        assert_eq!(scratch.run("run").expect(1)["status"], "handed-off");
    }
}
