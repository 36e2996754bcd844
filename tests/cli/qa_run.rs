//! `novel qa` on a file of several pieces, and on the folder of a run.

use serde_json::{Value, json};

use crate::support::Scratch;

/// Another pipeline's profile: two pairs of three pieces, with two steps each.
const SMALL: &str = "name = 'card'\n\
    [[check]]\nid = 'brief'\nsays = 'It is brief'\nkind = 'band'\nunit = 'words'\nmax = 12\n\
    [run]\npairs = 2\npieces = 3\nshared_steps = []\npair_steps = [1, 2]\nessential_steps = [1]\n";

fn prompts(pair: u32, numbers: &[u32], padding: usize) -> String {
    let filler = " Rust streaks the wet wall.".repeat(padding);
    let piece =
        |n| format!("## Variation {n}\n\nThe tide clerk counts gull {pair}{n}.{filler}\n\n");
    numbers.iter().map(piece).collect()
}

fn image_run() -> Scratch {
    let scratch = Scratch::new();
    for step in 0..6 {
        scratch.write(&format!("run/step{step:02}_50_notes.md"), "Notes.");
    }
    for pair in 1..=6 {
        for step in 6..10 {
            scratch.write(
                &format!("run/pair_{pair:02}_step{step:02}_work.md"),
                "Work.",
            );
        }
        scratch.write(
            &format!("run/pair_{pair:02}_step10_final_prompt.md"),
            prompts(pair, &[1, 2, 3, 4], 16),
        );
    }
    scratch
}

fn small_run() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("small.toml", SMALL);
    for pair in 1..=2 {
        scratch.write(&format!("run/p{pair}/step1.md"), "Plan.");
        scratch.write(
            &format!("run/p{pair}/step2.md"),
            prompts(pair, &[1, 2, 3], 0),
        );
    }
    scratch
}

fn measure(scratch: &Scratch) -> Value {
    scratch
        .run("qa run --profile image --measure-only")
        .expect(4)
}

fn remove(scratch: &Scratch, name: &str) {
    std::fs::remove_file(scratch.path(&format!("run/{name}"))).unwrap();
}

fn column(list: &Value, key: &str) -> String {
    let cells = list
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].as_str().unwrap());
    Vec::from_iter(cells).join(", ")
}

/// Answers the open job with replies that `alter` may change. Returns the tasks' ids and the outcome.
fn judge(scratch: &Scratch, line: &str, alter: impl Fn(&str, &mut Value)) -> (Vec<String>, Value) {
    let (mut result, mut ids) = (scratch.run(line).expect(1), Vec::new());
    while let Some(id) = result["task"]["id"].as_str().map(str::to_owned) {
        let ruling = json!({"quote": "The tide clerk", "reason": "So it is.", "verdict": "pass", "repair": "Turn her round."});
        let vote = json!({"quote": "The tide clerk", "reason": "So I read it.", "vote": "yes"});
        let mut reply = match result["task"]["kind"].as_str().unwrap() {
            "qa-variety" => ruling,
            "qa-audit" => {
                json!({"pressure": "Loss.", "mechanism": "A count.", "proxy_capture": ruling,
                "intended_only": [], "evidence_boundary": ruling, "voice": ruling, "assertions": [],
                "real_people": [], "lesson": {"tags": [], "rule": "Count twice.", "could_harm": false}})
            }
            _ => {
                json!({"corpses": [], "recognition": vote, "necessity": vote, "evidence_boundary": vote})
            }
        };
        alter(&id, &mut reply);
        result = scratch
            .feed(&format!("submit {id}"), &reply.to_string())
            .expect(0);
        ids.push(id);
    }
    (ids, result["outcome"].clone())
}

#[test]
fn each_piece_of_a_file_has_its_own_verdict_and_a_hold_follows_a_piece_that_moves() {
    let scratch = small_run();
    scratch.write("set.md", prompts(1, &[1, 2], 0));
    let (_, outcome) = judge(&scratch, "qa set.md --profile small.toml", |id, reply| {
        if id.starts_with("piece-2/qa-audit") {
            reply["real_people"] = json!([{"who": "Mr Oak", "quote": "tide clerk", "reason": "His post.", "ground": "identifying-details"}]);
        }
    });
    assert_eq!(
        column(&outcome["pieces"], "overall"),
        "SHIP, HOLD-FOR-HUMAN"
    );
    scratch.run("qa override set.md --why all").expect(3);

    scratch.write("set.md", prompts(1, &[2, 1], 0));
    assert_eq!(scratch.run("qa status set.md").expect(0)["status"], "stale");
    let moved = scratch.run("qa set.md --profile small.toml").expect(4);
    assert_eq!(moved["pieces"][0]["overall"], "HOLD-FOR-HUMAN");
    for piece in ["set.md#1", "set.md#2"] {
        scratch
            .run(&format!("qa override '{piece}' --why invented"))
            .expect(0);
    }
    assert_eq!(scratch.run("qa status set.md").expect(0)["overall"], "SHIP");
}

#[test]
fn a_run_is_judged_piece_by_piece_and_only_what_changed_is_judged_again() {
    let (scratch, line) = (small_run(), "qa run --profile small.toml");
    let (ids, outcome) = judge(&scratch, line, |_, _| {});
    assert_eq!(ids.len(), 6 * 4 + 1);
    assert_eq!(column(&outcome["findings"], "check"), "tripwire");
    assert_eq!(
        scratch.run("qa override run --why 'I read it'").expect(0)["overall"],
        "SHIP"
    );
    scratch.run("qa run").expect(0);

    scratch.write("run/p2/step3.md", prompts(2, &[7, 2, 3], 0));
    let (ids, outcome) = judge(&scratch, line, |id, reply| match id {
        _ if id.contains("qa-audit") => reply["voice"]["verdict"] = "fail".into(),
        _ if id.contains("qa-variety") => reply["verdict"] = "fail".into(),
        _ => {}
    });
    assert!(
        ids.len() == 5 && ids[..4].iter().all(|id| id.starts_with("piece-02-1/")),
        "{ids:?}"
    );
    assert_eq!(
        column(&outcome["repairs"], "return_to"),
        "step 07, step 09 of pair 02"
    );
    assert!(
        scratch
            .read("working/qa/QA_REPORT.md")
            .contains("| 02.1 | Variation 7 | REPAIR | voice |")
    );

    remove(&scratch, "p1/step1.md");
    let skipped = scratch.run(line).expect(4);
    assert!(!column(&skipped["pieces"], "overall").contains("SHIP"));
}

#[test]
fn skipped_absent_and_rolled_up_steps_block_unless_the_run_excuses_the_pair() {
    let scratch = image_run();
    let verdicts = |result: &Value| {
        [
            &result["overall"],
            &result["verdicts"]["pipeline_integrity"],
        ]
        .map(Value::clone)
    };
    assert_eq!(verdicts(&measure(&scratch)), ["HOLD", "PASS"]);

    remove(&scratch, "pair_03_step09_work.md");
    let skipped = measure(&scratch);
    assert_eq!(verdicts(&skipped), ["HOLD", "NON-CANONICAL"]);
    assert_eq!(skipped["missing"], json!(["pair_03_step09"]));
    assert!(
        scratch
            .read("working/qa/QA_REPORT.md")
            .contains("NON-CANONICAL RUN")
    );

    scratch
        .write("run/RUN_STATE.md", "Pair 03: quarantined")
        .write("run/step02_50_notes.md", "\n")
        .write("run/pair_01_steps_06_10.md", "All of it.")
        .write(
            "run/pair_05_step10_final_prompt.md",
            prompts(5, &[1, 2, 3], 16),
        );
    let faulty = measure(&scratch);
    assert_eq!(verdicts(&faulty), ["REPAIR", "REPAIR REQUIRED"]);
    assert_eq!(
        column(&faulty["repairs"], "check"),
        "missing-step, rollup, piece-count"
    );
    assert_eq!(
        column(&faulty["repairs"], "return_to"),
        "step 02, step 06 of pair 01, step 10 of pair 05"
    );
    assert_eq!(faulty["pieces"].as_array().unwrap().len(), 19);
}

#[test]
fn the_context_must_open_each_saved_prompt_with_all_its_voices() {
    let scratch = image_run();
    let continuity = |result: &Value| result["run"]["continuity"].to_string();
    assert!(continuity(&measure(&scratch)).contains("not checked"));
    for (voices, above, overall) in [
        (18, "", "HOLD"),
        (18, "Be brief.\n", "REPAIR"),
        (17, "", "REPAIR"),
    ] {
        let context = format!("# Context\n{}", "Critic (after Ruskin):\n".repeat(voices));
        scratch
            .write("run/CREATIVE_CONTEXT.md", &context)
            .write(
                "run/prompts/pair_01_step06.md",
                format!("{context}List facets."),
            )
            .write("run/pair_02_step07_prompt.md", format!("{above}{context}"));
        let result = measure(&scratch);
        assert_eq!(result["overall"], overall, "{}", continuity(&result));
        assert_eq!(
            result["findings"].to_string().contains("THREAD LOSS"),
            overall == "REPAIR"
        );
    }
}

#[test]
fn the_runs_own_limits_and_rows_are_used_and_a_broken_one_never_blocks() {
    let scratch = image_run();
    let rows = r#"[{"pair": "01", "step": "10", "check": "gulls", "expected": "< 2", "actual": 9, "pass": false}]"#;
    scratch
        .write("run/GATE_REPORT.json", rows)
        .write("run/QA_REPORT.md", "Theirs.");
    for (gates, overall) in [
        ("image_min_words: 200 # strict", "REPAIR"),
        ("ban_words:\n  - wet wall", "REPAIR"),
        ("image_min_words: [lots", "HOLD"),
        ("\u{0}{{{", "HOLD"),
    ] {
        scratch.write("vault/gates.yaml", gates);
        assert_eq!(measure(&scratch)["overall"], overall, "{gates}");
    }
    assert!(
        scratch
            .read("working/qa/QA_REPORT.md")
            .contains(r"| 01 | 10 | gulls | \< 2 | 9 | false |")
    );
    assert_eq!(
        [
            scratch.read("run/GATE_REPORT.json"),
            scratch.read("run/QA_REPORT.md")
        ],
        [rows, "Theirs."]
    );
    scratch.write("run/GATE_REPORT.json", b"\xff{oops");
    assert_eq!(measure(&scratch)["overall"], "HOLD");
}

#[test]
fn two_pairs_may_not_share_their_stanzas_or_their_camera() {
    let song = |lines| {
        format!(
            "## LYRICS\n[Verse]\n{}\n[Chorus]\nOh\n",
            "La la\n".repeat(lines)
        )
    };
    let shot = |metres| format!("[CAMERA] A dolly, {metres} metres out. [SUBJECT] A gull.");
    for (profile, texts) in [
        ("music", [4, 6, 4].map(song)),
        ("video", [4, 6, 4].map(shot)),
    ] {
        let scratch = Scratch::new();
        for (pair, text) in (1..).zip(texts) {
            scratch.write(&format!("run/pair_{pair}_step10.md"), text);
        }
        let findings = &scratch
            .run(&format!("qa run --profile {profile} --measure-only"))
            .expect(4)["findings"];
        let problems = column(findings, "problem");
        assert_eq!(
            problems.matches("repeats the form").count(),
            1,
            "{problems}"
        );
        assert!(problems.contains("Pair 03 repeats the form of pair 01"));
    }
}

#[test]
fn a_folder_that_is_no_run_or_a_faulty_layout_is_refused() {
    let scratch = small_run();
    scratch
        .write("empty/notes.md", "Hello.")
        .write("bad.toml", "name = 'x'\n[run]\npears = 2");
    for (line, cause) in [
        ("qa empty", "not a run"),
        ("qa run --profile bad.toml", "pears"),
    ] {
        let error = scratch.run(line).expect(3)["error"].to_string();
        assert!(error.contains(cause), "{line}: {error}");
    }
    assert!(!scratch.path("working").exists());
}
