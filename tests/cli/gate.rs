//! `novel gate`, driven by hand-off.

use serde_json::{Value, json};

use crate::support::Scratch;

const DRAFT: &str = "working/manuscript/chapter-01/draft.md";
const PROSE: &str =
    "The kiln had gone out in the night.\n\nBram raked it, and found one whole cup.\n";

fn book() -> Scratch {
    let book = Scratch::new();
    book.run("state init --title Kiln --target-word-count 500")
        .expect(0);
    let state = book.read("working/state.toml").replace("chapters = []", "");
    let chapter = |n| {
        format!(
            "\n[[chapters]]\nnumber = {n}\nslug = \"c{n}\"\ntitle = \"Ash\"\ntarget_words = 20\n"
        )
    };
    book.write("working/state.toml", state + &chapter(1) + &chapter(2));
    book.write(DRAFT, PROSE).write(
        "working/manuscript/chapter-02/draft.md",
        "# Only a heading\n",
    );
    book
}

fn evaluation(quote: &str, pacing: f64) -> Value {
    let names = [
        "originality",
        "theme",
        "characters",
        "prose_voice",
        "pacing",
        "emotion",
        "market",
    ];
    let mark = |name| json!({"name": name, "quote": quote, "reason": "Slow.", "score": if name == "pacing" { pacing } else { 8.0 }});
    json!({"dimensions": names.map(mark), "patterns": [], "issues": [], "strengths": [],
           "fulfils_outline": true, "casual_reader": "keep reading"})
}

/// Runs a command that hands a task off, and answers that task.
fn answer(book: &Scratch, command: &str, reply: Value, code: i32) -> Value {
    let task = book.run(command).expect(1)["task"].clone();
    book.feed(
        &format!("submit {}", task["id"].as_str().unwrap()),
        &reply.to_string(),
    )
    .expect(code)
}

fn status(book: &Scratch) -> Value {
    book.run("gate status").expect(0)["chapters"][0]["status"].clone()
}

#[test]
fn a_critique_ends_with_its_outcome_and_never_turns_into_an_edit() {
    let book = book();
    let critique = "gate 1 --evaluate-only";
    assert!(
        answer(&book, critique, evaluation("words of my own", 9.0), 4)["problems"][0].is_string()
    );
    let last = answer(&book, critique, evaluation("one whole cup", 6.0), 0);
    assert_eq!(
        (&last["task"], &last["outcome"]["exit"]),
        (&Value::Null, &json!(4))
    );
    assert_eq!(
        book.run(critique).expect(4)["feedback"][0]["places"][0]["paragraph"],
        2
    );
    assert!(
        book.run("gate 1 --evaluate-only --human")
            .stdout
            .contains("¶2 “one whole cup”")
    );
    assert_eq!(book.read(DRAFT), PROSE);
}

#[test]
fn a_threshold_applies_at_once_and_an_edit_makes_the_verdict_stale() {
    let book = book();
    answer(&book, "gate all", evaluation("one whole cup", 7.2), 0);
    assert_eq!(status(&book), "passing");
    assert_eq!(
        book.run("gate set genre literary").expect(0)["changed_chapters"],
        json!([1])
    );
    book.run("gate set genesis_floor_override 7.2").expect(0);
    assert_eq!(book.run("gate thresholds").expect(0)["genesis_floor"], 7.2);
    book.run("gate 1").expect(0);
    book.write(DRAFT, format!("{PROSE}<!-- glaze? -->\n"));
    assert_eq!(status(&book), "passing");
    book.write(DRAFT, format!("{PROSE}He kept it.\n"));
    assert_eq!(status(&book), "stale");
}

#[test]
fn an_escalation_blocks_done_until_it_is_accepted() {
    let book = book();
    book.run("gate set max_iterations 0").expect(0);
    answer(&book, "gate 1", evaluation("one whole cup", 5.0), 0);
    assert_eq!(
        book.run("gate 1").expect(4)["decisions"][0]["commands"][0],
        "novel gate accept 1 --why TEXT"
    );
    assert_eq!(book.run("done").expect(1)["no_unresolved_blockers"], false);
    book.run("gate accept 1 --why ' '").expect(2);
    book.run("gate accept 1 --why 'It should drag.'").expect(0);
    let done = book.run("done --strict").expect(1);
    assert_eq!(
        (&done["no_unresolved_blockers"], &done["waivers"][0]["why"]),
        (&json!(true), &json!("It should drag."))
    );
    assert_eq!(
        book.run("gate history 1").expect(0)["cycles"][0]["escalation_reasons"],
        json!(["iterations-exhausted"])
    );
}

#[test]
fn a_wrong_call_changes_nothing() {
    let book = book();
    let state = book.read("working/state.toml");
    for (line, code) in [
        ("gate", 2),
        ("gate first", 2),
        ("gate 9", 2),
        ("gate 1 status", 2),
        ("gate --max-tasks 1 calibrate", 2),
        ("gate history 9", 2),
        ("gate 1 --evaluate-only --allow-edits", 2),
        ("gate set floor 7", 2),
        ("gate set genre western", 2),
        ("gate set anti_ai -1", 3),
        ("gate 2", 3),
        ("gate accept 1 --why unread", 3),
        ("gate calibrate --chapter 1", 3),
    ] {
        assert!(
            book.run(line).expect(code)["error"]["hint"].is_string(),
            "{line}"
        );
    }
    assert_eq!(book.read("working/state.toml"), state);
}

#[test]
fn a_broken_setting_is_mended_by_the_command_that_its_error_names() {
    let book = book();
    book.write(
        "working/state.toml",
        book.read("working/state.toml") + "\n[quality_gate_config]\ngenre = \"western\"\n",
    );
    book.run("gate status").expect(3);
    book.run("gate set genre default").expect(0);
    assert_eq!(book.run("gate status").expect(0)["genre"], "commercial");
}

#[test]
fn a_damaged_record_is_named_by_every_command_that_reads_it() {
    const RECORD: &str = "working/.novel/chapters/chapter-01/gate.json";
    let book = book();
    answer(&book, "gate 1", evaluation("one whole cup", 7.5), 0);
    let sound = book.read(RECORD);
    let readers = "done,done --strict,status,report,gate 1,gate status,gate systemic,\
                   gate history 1,gate reset 1,gate set em_dash 2";
    let garbage = r#"{"cycles": [{"rounds": "garbage"}]}"#;
    for damaged in [r#"{"cycles": ["#, garbage, &sound.replace("7.5", "75")] {
        book.write(RECORD, damaged);
        for line in readers.split(',') {
            let error = book.run(line).expect(3)["error"].to_string();
            assert!(
                [RECORD, "is damaged", "reconcile --record"]
                    .iter()
                    .all(|said| error.contains(said)),
                "{line}: {error}"
            );
        }
        assert_eq!(book.read(RECORD), damaged);
    }
    book.run(&format!("state reconcile --record {RECORD}"))
        .expect(0);
    assert_eq!(book.read(RECORD), sound);
}

#[test]
fn calibration_exposes_readers_who_notice_nothing_and_sets_the_tolerance() {
    let book = book();
    let mut task = book.run("gate calibrate").expect(1)["task"].clone();
    for _ in 0..15 {
        let reply = match task["kind"].as_str() {
            Some("evaluate") if task["id"].as_str().unwrap().contains("/2@") => {
                evaluation("the second landing", 7.7)
            }
            Some("evaluate") => evaluation("the second landing", 8.0),
            _ => json!({"pairs": [{"pair": 1, "reason": "", "better": "A"}]}),
        };
        task = book
            .feed(
                &format!("submit {}", task["id"].as_str().unwrap()),
                &reply.to_string(),
            )
            .expect(0)["task"]
            .clone();
    }
    let found = book.run("gate calibrate").expect(0);
    let figures =
        ["evaluator_rate", "judge_rate", "first_position_rate"].map(|key| found[key].as_f64());
    assert_eq!(figures, [Some(0.0), Some(0.0), Some(1.0)]);
    let tolerance = || book.run("gate thresholds").expect(0)["regression_tolerance"].as_f64();
    assert_eq!(tolerance(), Some(0.3));
    book.run("gate set regression_tolerance 0").expect(0);
    assert!(book.run("gate calibrate").stdout.contains("own setting"));
    assert_eq!(tolerance(), Some(0.0));
    book.run("gate set regression_tolerance default").expect(0);
    book.run("gate calibrate --again").expect(1);
    assert_eq!(tolerance(), Some(0.3));
}

#[test]
fn a_critiques_last_reply_handed_in_twice_still_leads_to_no_edit() {
    let book = book();
    let task = book.run("gate 1 --evaluate-only").expect(1)["task"].clone();
    let line = format!("submit {}", task["id"].as_str().unwrap());
    let reply = evaluation("one whole cup", 6.0).to_string();
    let [first, second] = [(); 2].map(|()| book.feed(&line, &reply));
    assert!(!first.stdout.contains("Nothing is left to do"));
    assert_eq!(second.expect(0)["task"], Value::Null);
    assert_eq!(second.expect(0)["outcome"], first.expect(0)["outcome"]);
}

/// The model is a script that moves the chapter while its call is out.
#[cfg(unix)]
#[test]
fn a_critique_whose_chapter_is_moved_meanwhile_stops_and_takes_up_no_other_job() {
    let book = book();
    let (novel, root) = (env!("CARGO_BIN_EXE_novel"), book.root().display());
    let script = format!(
        "echo call >> '{root}/calls'\n'{novel}' -C '{root}' chapter move 1 2 >&2\necho '{}'\n",
        evaluation("one whole cup", 6.0)
    );
    book.write("model.sh", script);
    let line = format!("gate 1 --evaluate-only --provider 'command:/bin/sh {root}/model.sh'");
    assert_eq!(book.run(&line).expect(3)["error"]["kind"], "stale");
    assert_eq!(book.read("calls"), "call\n");
}

#[test]
fn settings_in_a_state_yaml_are_pointed_out_until_they_are_in_force() {
    let book = book();
    book.write("STATE.yaml", "quality_gate_config:\n  genre: literary\n");
    let is_told = |line| {
        book.run(line)
            .stdout
            .contains("novel gate set genre literary")
    };
    assert!(is_told("gate status") && is_told("gate 1"));
    assert!(!is_told("gate set genre literary") && !is_told("gate 1"));
}
