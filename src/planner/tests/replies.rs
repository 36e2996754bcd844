use serde_json::json;

use super::*;
use crate::book::layout;
use crate::planner::ReplyStatus;
use crate::testing::{Asked, passage, submit};

#[track_caller]
fn problems(verdict: ReplyStatus) -> String {
    match verdict {
        ReplyStatus::Rejected { problems, .. } => problems.join(" "),
        other => panic!("not sent back: {other:?}"),
    }
}

#[test]
fn the_state_is_coherent_after_every_step() {
    let (script, project) = short_story();
    script.until(&project, |task| {
        assert_eq!(
            project.must_read(crate::progress::check::check),
            [],
            "before {}",
            task.id
        );
        false
    });
    assert_done(&project);
}

#[test]
fn the_same_replies_give_the_same_ids() {
    let ids = || {
        let ((script, project), mut ids) = (short_story(), Vec::new());
        script.until(&project, |task| {
            ids.push(task.id.clone());
            false
        });
        ids
    };
    assert_eq!(ids(), ids());
}

#[test]
fn a_reply_sent_back_changes_no_book_file_and_its_problems_join_the_prompt() {
    let (script, project) = short_story();
    let task = reach(&script, &project, "chapter-01/scene/1");
    let log = text(&project, layout::LOG);
    assert!(problems(submit(&project, &task, "She opened the")).contains("middle of a sentence"));
    assert_eq!(
        (
            text(&project, layout::LOG),
            text(&project, &layout::draft(1))
        ),
        (log, String::new())
    );
    let again = next_task(&project);
    assert_eq!(again.id, task.id);
    assert!(again.prompt.unwrap().contains("middle of a sentence"));
}

#[test]
fn the_same_reply_twice_is_taken_once_and_another_is_kept_aside() {
    let (script, project) = short_story();
    let task = reach(&script, &project, "chapter-01/scene/1");
    submit(&project, &task, &script.reply(&task));
    let draft = text(&project, &layout::draft(1));
    assert!(matches!(
        submit(&project, &task, &script.reply(&task)),
        ReplyStatus::Repeated
    ));
    let ReplyStatus::Stale { kept } = submit(&project, &task, "A second thought.") else {
        panic!()
    };
    assert_eq!(
        text(&project, kept.trim_start_matches("working/")),
        "A second thought."
    );
    assert_eq!(text(&project, &layout::draft(1)), draft);
}

#[test]
fn a_scene_far_from_its_length_is_sent_back_once_and_then_reported() {
    for share in [0.2, 3.0] {
        let (script, project) = short_story();
        let task = reach(&script, &project, "chapter-01/scene/1");
        let words = (task.target_words.unwrap() as f64 * share) as usize;
        let reply = passage(&mut Asked::of(&task).dice(), words);
        assert!(problems(submit(&project, &task, &reply)).contains(&format!("{words} words")));
        assert!(matches!(
            submit(&project, &task, &reply),
            ReplyStatus::Accepted
        ));
        assert!(text(&project, layout::LOG).contains("missed its length"));
    }
}

#[test]
fn the_first_scene_must_be_in_the_language_of_the_voice_samples() {
    let (script, project) = short_story();
    reach(&script, &project, "chapter-01/scene/1");
    let samples = "She took the oar and the bucket, and that was the end of it. ".repeat(3);
    write_by_hand(&project, crate::stages::context::VOICE_SAMPLES, &samples);
    let reply: String = (1..200)
        .map(|n| format!("潮水第{n}次退去以后她才回来。"))
        .collect();
    assert!(problems(submit(&project, &next_task(&project), &reply)).contains("Chinese"));
}

#[test]
fn a_tell_goes_to_the_editor_before_the_critic_reads() {
    let (script, project) = short_story();
    let task = reach(&script, &project, "chapter-01/scene/1");
    submit(
        &project,
        &task,
        &(script.reply(&task) + " Odile let out a breath."),
    );
    let task = next_task(&project);
    assert_eq!(task.kind, "desloppify");
    assert!(
        Asked::of(&task)
            .material("The tells")
            .unwrap()
            .contains("let out a breath")
    );
    let edit = json!({"edits": [{"issue": 1, "find": "let out a breath", "replace": "sat"}]});
    submit(&project, &task, &edit.to_string());
    assert!(text(&project, &layout::draft(1)).ends_with("Odile sat.\n"));
    assert_eq!(next_task(&project).kind, "critique");
}

#[test]
fn an_editor_who_returns_its_input_is_reported_and_the_text_is_not_read_again() {
    let (script, project) = short_story();
    let task = reach(&script, &project, "chapter-01/critique/1");
    let spiteful = script.spiteful();
    submit(
        &project,
        &task,
        &spiteful.reply(&task).replace("blocker", "major"),
    );
    let task = next_task(&project);
    let find = Asked::of(&task).sentences("The chapter")[0];
    submit(
        &project,
        &task,
        &json!({"edits": [{"issue": 1, "find": find, "replace": find}]}).to_string(),
    );
    assert!(text(&project, layout::LOG).contains("left chapter 1 unchanged"));
    assert!(!calls(&script, &project).contains(&"chapter-01/critique/2".to_owned()));
}

#[test]
fn a_back_edit_touches_its_own_chapter_and_is_judged_but_not_criticised_again() {
    let (script, project) = short_story();
    let task = reach(&script, &project, "knitting/50");
    let before = [1, 2].map(|chapter| text(&project, &layout::draft(chapter)));
    submit(&project, &task, &script.spiteful().reply(&task));

    let task = next_task(&project);
    let elsewhere = before[1].lines().nth(2).unwrap();
    let stray = json!({"edits": [{"issue": 1, "find": elsewhere, "replace": "Gone."}]});
    assert!(problems(submit(&project, &task, &stray.to_string())).contains("not in the chapter"));
    let mut kinds = Vec::new();
    script.until(&project, |task| {
        kinds.extend((task.chapter == Some(1)).then_some(task.kind));
        task.chapter == Some(3)
    });
    assert_eq!(kinds, ["back-edit", "evaluate", "archive"]);
    assert_ne!(text(&project, &layout::draft(1)), before[0]);
    assert_eq!(text(&project, &layout::draft(2)), before[1]);
}

#[test]
fn a_request_about_an_unwritten_chapter_reaches_its_plan() {
    let (script, project) = short_story();
    let task = reach(&script, &project, "knitting/30");
    let reply = json!({"talk": [{"reader": "plot", "says": "Where is the brother?"}], "actions": [
        {"chapter": 3, "kind": "addition", "why": "He is forgotten.", "what": "Bring the brother on.", "severity": "high"}]});
    submit(&project, &task, &reply.to_string());
    let plan = reach(&script, &project, "chapter-03/scenes");
    assert!(plan.prompt.unwrap().contains("Bring the brother on."));
}
