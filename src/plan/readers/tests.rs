use serde_json::{Value, json};

use crate::plan::Verdict;
use crate::project::Project;
use crate::testing::{Script, new_book, submit};

fn script() -> Script {
    Script {
        chapters: Some(3),
        ..Script::default()
    }
}

/// Submits the script's reply to the next task of this kind, with one field replaced.
fn reply_with(project: &Project, kind: &str, field: &str, value: Value) -> Verdict {
    let mut standing = script().until(project, |task| task.kind == kind);
    let task = standing.tasks.remove(0);
    let mut reply: Value = serde_json::from_str(&script().reply(&task)).unwrap();
    reply[field] = value;
    submit(project, &task, &reply.to_string())
}

fn change_of_plan(chapter: u32, what: &str) -> Value {
    json!({"chapter": chapter, "kind": "pacing", "why": "It idles.", "what": what, "severity": "high"})
}

#[test]
fn an_action_that_runs_away_is_sent_back() {
    let actions = [change_of_plan(3, &"tide ".repeat(200_000))];
    let verdict = reply_with(&new_book(2_400), "knitting", "actions", json!(actions));
    assert!(
        matches!(&verdict, Verdict::Rejected { problems, .. } if problems[0].contains("actions[0].what")),
        "{verdict:?}"
    );
}
