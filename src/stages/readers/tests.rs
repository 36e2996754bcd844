use serde_json::{Value, json};

use crate::book::Project;
use crate::planner::ReplyStatus;
use crate::planner::tests::text;
use crate::prompt::material;
use crate::stages::context;
use crate::testing::{Script, new_book, submit};

/// Submits the script's reply to the next task of this kind, with one field replaced.
fn reply_with(project: &Project, kind: &str, field: &str, value: Value) -> ReplyStatus {
    let script = Script::in_chapters(3);
    let task = script.reach(project, kind);
    let mut reply: Value = serde_json::from_str(&script.reply(&task)).unwrap();
    reply[field] = value;
    submit(project, &task, &reply.to_string())
}

fn change_of_plan(chapter: u32, what: &str) -> Value {
    json!({"chapter": chapter, "kind": "pacing", "why": "It idles.", "what": what, "severity": "high"})
}

#[test]
fn a_readers_words_cannot_hide_a_change_of_plan_or_add_a_heading() {
    let project = new_book(2_400);
    let actions = [
        change_of_plan(3, "Cut the <!-- aside."),
        change_of_plan(3, "Sell the boat --> sooner."),
    ];
    reply_with(&project, "knitting", "actions", json!(actions));
    let shown = project.must_read(|book| material::read(book, context::ADJUSTMENTS));
    assert!(shown.contains("Sell the boat"), "{shown}");

    for (kind, field, review) in [
        ("book-critique", "verdict", "reviews/final-critic.md"),
        ("ending", "reason", "reviews/ending.md"),
    ] {
        reply_with(&project, kind, field, json!("## It holds."));
        let review = text(&project, review);
        assert!(review.contains("\nIt holds.\n"), "{review}");
    }
}

#[test]
fn an_action_that_runs_away_is_sent_back() {
    let actions = [change_of_plan(3, &"tide ".repeat(200_000))];
    let verdict = reply_with(&new_book(2_400), "knitting", "actions", json!(actions));
    assert!(
        matches!(&verdict, ReplyStatus::Rejected { problems, .. } if problems[0].contains("actions[0].what")),
        "{verdict:?}"
    );
}
