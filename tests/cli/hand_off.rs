use serde_json::Value;

use crate::support::Scratch;

/// A book whose first task is to write the only scene of its only chapter.
fn ready_to_draft() -> (Scratch, String) {
    let scratch = Scratch::new();
    scratch
        .run("state init --title Ferry --target-word-count 30")
        .expect(0);
    let chapters = r#"[{"number":1,"slug":"a","title":"Slack","target_words":30}]"#;
    scratch
        .run(&format!("state set-chapters --chapters '{chapters}'"))
        .expect(0);
    for _ in 0..8 {
        scratch
            .run("state advance-phase --force --why 'No plans.'")
            .expect(0);
    }
    scratch.write("working/manuscript/chapter-01/scenes.md", "She asks.");
    scratch.write("working/manuscript/chapter-01/beats.md", "He refuses.");
    let task = &scratch.run("next").expect(0)["task"];
    assert_eq!(
        (&task["kind"], &task["role"], &task["schema"]),
        (&"scene".into(), &"writer".into(), &Value::Null)
    );
    (scratch, task["id"].as_str().unwrap().to_owned())
}

const SCENE: &str = "Odile asked for another week. The chandler went on coiling rope until she had said it twice, \
                     and then he took down the book and showed her the page.";

#[test]
fn next_writes_nothing_and_can_put_the_prompt_in_a_file() {
    let (scratch, id) = ready_to_draft();
    let log = scratch.read("working/log.md");
    let inline = scratch.run("next").expect(0);
    let filed = scratch.run("next --prompt-file prompt.md").expect(0);
    assert_eq!(
        (&filed["task"]["id"], filed["task"].get("prompt")),
        (&id.into(), None)
    );
    assert_eq!(inline["task"]["prompt"], scratch.read("prompt.md"));
    assert_eq!(scratch.read("working/log.md"), log);
    scratch.run("next --prompt-file working/log.md").expect(2);
}

#[test]
fn a_reply_is_taken_once_and_returns_the_next_task() {
    let (scratch, id) = ready_to_draft();
    let reply = format!("Sure! Here is the scene:\n\n{SCENE}\n\nLet me know if you want changes.");
    let result = scratch.feed(&format!("submit {id}"), &reply).expect(0);
    assert_ne!(result["task"]["id"], id.as_str());
    let draft = format!("# Chapter 1: Slack\n\n{SCENE}\n");
    assert_eq!(
        scratch.read("working/manuscript/chapter-01/draft.md"),
        draft
    );

    scratch.feed(&format!("submit {id}"), &reply).expect(0);
    let stale = scratch
        .feed(&format!("submit {id}"), "Another try.")
        .expect(3);
    assert_eq!(stale["error"]["kind"], "stale");
    assert_eq!(
        scratch.read(stale["kept"].as_str().unwrap()),
        "Another try."
    );
    assert_eq!(
        scratch.read("working/manuscript/chapter-01/draft.md"),
        draft
    );
}

#[test]
fn three_tries_are_remembered_and_the_listed_command_restores_them() {
    let (scratch, id) = ready_to_draft();
    for tries_left in [2, 1, 0] {
        let result = scratch
            .feed(&format!("submit {id}"), "She asked for")
            .expect(4);
        assert_eq!(result["tries_left"], tries_left);
        assert!(result["problems"][0].is_string());
    }
    let result = scratch.run("next").expect(4);
    assert_eq!(result["task"], Value::Null);
    let command = result["decisions"][0]["commands"][0].as_str().unwrap();
    scratch.run(command.trim_start_matches("novel ")).expect(0);
    scratch.feed(&format!("submit {id}"), SCENE).expect(0);
}

#[test]
fn wrong_calls_are_told_apart_from_wrong_state() {
    let (scratch, id) = ready_to_draft();
    scratch.write("huge.txt", vec![b'a'; (8 << 20) + 1]);
    for (line, code) in [
        ("submit ../../x@1", 2),
        ("submit premise", 2),
        (&format!("submit {id} --file missing.txt"), 3),
        (&format!("submit {id} --file huge.txt"), 3),
        (&format!("retry {id}"), 3),
        ("waive blocker --why x", 2),
        ("waive blocker 1 --why x", 3),
        ("waive promise nothing --why x", 3),
        ("waive length --why ' '", 2),
    ] {
        assert!(
            scratch.run(line).expect(code)["error"]["hint"].is_string(),
            "{line}"
        );
    }
}
