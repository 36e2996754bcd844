//! `novel qa`

use serde_json::{Value, json};

use crate::support::Scratch;

const STORY: &str = "Ida banked the kiln and counted the cracked jugs twice.\n";
const PROFILE: &str = "name = 'note'\n[[check]]\nid = 'brief'\nsays = 'It is brief'\n\
                       kind = 'band'\nunit = 'words'\nmax = 12\n";

/// Answers the open job by hand-off, and returns the outcome that its last `submit` gives.
fn judge(scratch: &Scratch, mut task: Value, vote: &str) -> Value {
    loop {
        let ruling =
            json!({"quote": "banked the kiln", "reason": "It is hers.", "verdict": "pass"});
        let vote = json!({"quote": "banked the kiln", "reason": "So I read it.", "vote": vote,
                          "counter_move": "Let her break one."});
        let reply = match task["kind"].as_str().unwrap() {
            "qa-audit" => {
                json!({"pressure": "Loss.", "mechanism": "A count.", "proxy_capture": ruling,
                "intended_only": [], "evidence_boundary": ruling, "voice": ruling, "assertions": [],
                "real_people": [], "lesson": {"tags": [], "rule": "Count twice.", "could_harm": false}})
            }
            _ => {
                json!({"corpses": [], "recognition": vote, "necessity": vote, "evidence_boundary": vote})
            }
        };
        let line = format!("submit {}", task["id"].as_str().unwrap());
        let result = scratch.feed(&line, &reply.to_string()).expect(0);
        if result["task"].is_null() {
            return result["outcome"].clone();
        }
        task = result["task"].clone();
    }
}

fn judge_file(scratch: &Scratch, vote: &str) -> Value {
    let task = scratch.run("qa note.md --profile mine.toml").expect(1)["task"].clone();
    judge(scratch, task, vote)
}

fn lone_file() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("note.md", STORY).write("mine.toml", PROFILE);
    scratch
}

#[test]
fn measuring_needs_no_book_writes_nothing_and_never_ships() {
    let scratch = lone_file();
    let passed = scratch
        .run("qa note.md --profile mine.toml --measure-only")
        .expect(4);
    assert_eq!(
        [&passed["overall"], &passed["verdicts"]["package"]],
        ["HOLD", "PASS"]
    );
    let failed = scratch
        .run("qa note.md --profile music --measure-only")
        .expect(4);
    assert_eq!(failed["overall"], "REPAIR");
    assert_eq!(
        failed["measurements"][0]["actual"],
        "no MUSIC PROMPT section"
    );
    assert!(!scratch.path("working").exists());
}

#[test]
fn a_file_is_judged_outside_a_book_under_its_owners_profile() {
    let scratch = lone_file();
    let outcome = judge_file(&scratch, "yes");
    assert_eq!(
        (&outcome["overall"], &outcome["exit"]),
        (&json!("SHIP"), &json!(0))
    );
    assert_eq!(
        scratch.run("qa ./note.md --profile mine.toml").expect(0)["overall"],
        "SHIP"
    );
    let published: Value =
        serde_json::from_str(&scratch.read("working/qa/GATE_REPORT.json")).unwrap();
    assert_eq!(published["measurements"][0]["actual"], "10 words");

    scratch
        .run("qa note.md --profile mine.toml --measure-only")
        .expect(4);
    assert!(
        scratch
            .read("working/qa/QA_REPORT.md")
            .contains("- Overall: SHIP")
    );
    assert_eq!(scratch.run("qa status").expect(0)["status"], "current");
    scratch.write("note.md", format!("{STORY}Again."));
    assert_eq!(
        scratch.run("qa status note.md").expect(0)["status"],
        "stale"
    );
}

#[test]
fn an_override_lifts_the_judges_but_not_a_hard_gate() {
    let scratch = lone_file();
    assert_eq!(judge_file(&scratch, "no")["overall"], "REPAIR");
    scratch.run("qa override").expect(2);
    scratch.run("qa override --why ' '").expect(2);
    assert_eq!(
        scratch.run("qa override --why 'Mine | <b>'").expect(0)["overall"],
        "SHIP"
    );
    assert!(
        scratch
            .read("working/qa/QA_REPORT.md")
            .contains(r"Mine \| \<b>")
    );

    scratch.write("note.md", STORY.repeat(2));
    scratch.run("qa override note.md --why stale").expect(3);
    assert_eq!(judge_file(&scratch, "yes")["overall"], "REPAIR");
    scratch.run("qa override note.md --why please").expect(3);
}

#[test]
fn an_authors_own_repairs_are_redirected_and_then_fail() {
    let scratch = lone_file();
    let attempts = [40, 39, 10, 9].map(|extra| {
        scratch.write("note.md", format!("{STORY}{}", "jug ".repeat(extra)));
        let outcome = judge_file(&scratch, "yes");
        (
            outcome["overall"].to_string(),
            outcome["repairs"][0]["redirect"].is_object(),
        )
    });
    let expected = [
        ("REPAIR", false),
        ("REPAIR", true),
        ("REPAIR", false),
        ("FAIL", true),
    ];
    assert_eq!(
        attempts,
        expected.map(|(overall, stuck)| (format!("\"{overall}\""), stuck))
    );
}

#[test]
fn controls_once_given_stay_in_force() {
    let scratch = lone_file();
    for name in ["a", "b", "c"] {
        scratch.write(
            &format!("bar/{name}.txt"),
            format!("Wind {name} blew. ").repeat(20),
        );
    }
    let task = scratch.run("qa note.md --controls bar").expect(1)["task"].clone();
    assert!(task["prompt"].as_str().unwrap().contains("Passage E"));
    std::fs::remove_dir_all(scratch.path("bar")).unwrap();
    assert_eq!(
        scratch.run("qa note.md").expect(1)["task"]["id"],
        task["id"]
    );
}

#[test]
fn bad_input_names_its_cause_and_starts_nothing() {
    let scratch = lone_file();
    scratch
        .write("bad.toml", "name = 'x'\nflavour = 1\n")
        .write("bar/only.md", STORY);
    for (line, code, cause) in [
        ("qa", 3, "no book"),
        ("qa absent.md", 3, "absent.md"),
        ("qa note.md --profile opera", 2, "opera"),
        ("qa note.md --profile bad.toml", 3, "flavour"),
        ("qa note.md --controls bar", 3, "3 controls"),
        ("qa note.md --chapter 1", 2, "--chapter"),
    ] {
        let error = scratch.run(line).expect(code)["error"].to_string();
        assert!(error.contains(cause), "{line}: {error}");
    }
    assert!(!scratch.path("working").exists());
    scratch.run("state init --title Kiln").expect(0);
    scratch.run("qa --chapter 1").expect(2);
    assert_eq!(scratch.run("qa").expect(4)["overall"], "FAIL");
}

#[test]
fn a_book_can_be_started_where_a_file_was_judged_and_the_verdict_is_kept() {
    for (line, code) in [
        ("state init --title Jugs", 0),
        ("import note.md --title Jugs", 0),
        ("run --premise 'A potter.' --title Jugs --effort classic", 1),
    ] {
        let scratch = lone_file();
        judge_file(&scratch, "yes");
        assert_eq!(scratch.run("run").expect(4)["decisions"][0]["kind"], "mend");
        scratch.run(line).expect(code);
        assert_eq!(scratch.run("status").expect(0)["title"], "Jugs");
        assert_eq!(scratch.run("next").expect(0)["task"]["kind"], "premise");
        assert_eq!(
            scratch.run("qa status note.md").expect(0)["overall"],
            "SHIP"
        );
        scratch.run("state init --title Another").expect(3);
    }
}

#[test]
fn every_command_refuses_a_damaged_record() {
    let scratch = lone_file();
    scratch.run("import note.md --title Jugs").expect(0);
    for record in ["qa/book.json", "chapters/chapter-01/qa.json"] {
        let path = format!("working/.novel/{record}");
        scratch.write(&path, r#"{"rounds": [], "readings": "garbage"}"#);
        for line in ["done", "done --strict", "status", "qa status", "report"] {
            let error = scratch.run(line).expect(3)["error"].to_string();
            assert!(error.contains(record), "{line}: {error}");
        }
        std::fs::remove_file(scratch.path(&path)).unwrap();
    }
}
