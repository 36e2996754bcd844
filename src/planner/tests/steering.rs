//! The author's notes and approvals, over tiny books.

use serde_json::{Value, json};

use super::{assert_done, calls, next_task, open, reach, text, unmet, write_by_hand};
use crate::book::author_notes::NoteState;
use crate::book::{ChapterMeta, Effort, Pause, Project, layout};
use crate::planner::{self, ReplyStatus};
use crate::stages::context::outline_entry;
use crate::stages::revision::suggestions;
use crate::stages::steering::directions::Answer;
use crate::task::{BookOptions, Decision, Task};
use crate::testing::{self, Script, new_book_at, submit};

fn story(effort: Effort, chapters: usize) -> (Script, Project) {
    let project = new_book_at(effort, 300 * chapters);
    (Script::in_chapters(chapters), project)
}

/// Gives a note, and answers its triage.
fn note(project: &Project, words: &str, mut triage: Value) -> Task {
    project.give_note(words, None).unwrap();
    for (key, usual) in [
        ("reading", json!("So.")),
        ("pages", json!([])),
        ("chapters", json!([])),
    ] {
        if triage.get(key).is_none() {
            triage[key] = usual;
        }
    }
    answer(project, "triage", &triage)
}

#[track_caller]
fn answer(project: &Project, kind: &str, reply: &Value) -> Task {
    let task = next_task(project);
    assert_eq!(task.kind, kind);
    let status = submit(project, &task, &reply.to_string());
    assert!(matches!(status, ReplyStatus::Accepted), "{status:?}");
    task
}

fn change(chapter: u32, reach: &str) -> Value {
    json!({"chapter": chapter, "change": "The ferry sinks.", "reach": reach})
}

fn state(project: &Project) -> NoteState {
    project.author_notes().unwrap().pop().unwrap().state
}

#[track_caller]
fn pause(script: &Script, project: &Project) -> Decision {
    let mut decisions = script.finish(project).decisions;
    assert_eq!(decisions.len(), 1, "{decisions:?}");
    decisions.remove(0)
}

fn say(project: &Project, answer: Answer) {
    project.answer_approval(None, &answer).unwrap();
}

fn draft(project: &Project, chapter: u32) -> String {
    text(project, &layout::draft(chapter))
}

#[test]
fn replanning_leaves_earlier_chapters_byte_for_byte() {
    let (script, project) = story(Effort::Draft, 3);
    reach(&script, &project, "chapter-02/scene/");
    let first = || {
        project.must_read(|book| {
            let files = book.files_under(&layout::chapter_dir(1), "")?.into_iter();
            let files = Vec::from_iter(files.map(|path| book.bytes(&path).unwrap()));
            Ok((files, outline_entry(book, 1)?))
        })
    };
    let plan = || {
        let entry = project.must_read(|book| outline_entry(book, 2));
        (
            entry,
            text(&project, &layout::chapter_file(2, layout::SCENES)),
        )
    };
    let (before, old) = (first(), plan());
    let triage = json!({"rule": "Keep the brother out of it.", "chapters": [change(2, "whole")]});
    note(
        &project,
        "Less of the brother. {{ Sink }} the ferry.",
        triage,
    );
    assert_eq!(state(&project), NoteState::Waiting);

    let scene = reach(&script, &project, "chapter-02/scene/");
    assert!(plan().0 != old.0 && plan().1 != old.1);
    assert!(scene.prompt().contains("- Keep the brother out of it."));
    assert!(scene.prompt().contains("{{ Sink }} the ferry."));
    let calls = calls(&script, &project);
    let checks = Vec::from_iter(calls.iter().filter(|name| name.ends_with("note-check")));
    assert_eq!(checks, ["chapter-02/note-check", "chapter-03/note-check"]);
    assert!(first() == before);
    assert_eq!(state(&project), NoteState::Standing);
    assert_eq!(unmet(&project, false), [""; 0]);
}

#[test]
fn a_finished_book_changes_only_once_the_author_agrees() {
    for (effort, reach) in [(Effort::Classic, "passages"), (Effort::Standard, "whole")] {
        let (script, project) = story(effort, 2);
        script.finish(&project);
        let before = [1, 2].map(|chapter| draft(&project, chapter));
        note(
            &project,
            "Sink it.",
            json!({"chapters": [change(2, reach)]}),
        );
        let decision = pause(&script, &project);
        assert!(decision.reason.contains("- Chapter 2 would be"));
        assert!(decision.reason.contains(",000 tokens") && decision.blocking);
        assert_eq!(draft(&project, 2), before[1]);
        let why = "notes_carried_out: your note-1 has not been carried out";
        assert_eq!(unmet(&project, true), [why]);

        say(&project, Answer::Approve);
        let calls = calls(&script, &project);
        assert!(
            !calls.iter().any(|name| name.contains("compare")),
            "{calls:?}"
        );
        assert!(draft(&project, 1) == before[0] && draft(&project, 2) != before[1]);
        assert_eq!(state(&project), NoteState::Applied);
        assert_done(&project);
    }
}

#[test]
fn a_note_has_two_tries_and_a_withdrawn_one_has_none() {
    let (script, project) = story(Effort::Draft, 1);
    script.finish(&project);
    let triage = json!({"rule": "No gulls.", "chapters": [change(1, "passages")]});
    note(&project, "No gulls.", triage.clone());
    project.withdraw_note("1").unwrap();
    assert_eq!(state(&project), NoteState::Withdrawn);
    assert_eq!(calls(&script, &project), [""; 0]);

    let again = note(&project, "No  gulls.", triage);
    assert!(!again.prompt().contains("- No gulls."));
    assert_eq!(project.author_notes().unwrap().len(), 1);
    say(&project, Answer::Approve);
    let check = script.reach(&project, "note-check");
    let invented = json!({"notes": [{"quote": "Not there", "reason": "No.", "verdict": "missed"}]});
    let status = submit(&project, &check, &invented.to_string());
    assert!(matches!(status, ReplyStatus::Rejected { .. }));
    let missed = json!({"notes": [{"quote": null, "reason": "A gull.", "verdict": "missed"}]});
    answer(&project, "note-check", &missed);
    assert!(
        next_task(&project)
            .prompt()
            .contains("not yet done: A gull.")
    );
    script.reach(&project, "note-check");
    answer(&project, "note-check", &missed);

    let decision = pause(&script, &project);
    assert!(!decision.blocking && decision.reason.contains("Chapter 1: A gull."));
    say(&project, Answer::Approve);
    assert_eq!(state(&project), NoteState::Standing);
    assert_eq!(unmet(&project, false), [""; 0]);
}

#[test]
fn the_authors_own_chapters_get_suggestions_and_locked_ones_nothing() {
    let (script, project) = story(Effort::Draft, 2);
    script.finish(&project);
    for (chapter, meta) in [(1, testing::imported()), (2, testing::locked())] {
        project.must_change(|book| book.set_meta(chapter, ChapterMeta::clone(&meta)));
    }
    let before = [1, 2].map(|chapter| draft(&project, chapter));
    let chapters = json!({"chapters": [change(1, "whole"), change(2, "passages")]});
    note(&project, "Sink it.", chapters);
    assert!(pause(&script, &project).reason.contains("locked"));
    assert_eq!([1, 2].map(|chapter| draft(&project, chapter)), before);
    let waiting = project.must_read(|book| suggestions::waiting(book, 1));
    assert_eq!(waiting[0].suggestion.reason, "Your note-1: Sink it.");

    note(
        &project,
        "Raise it.",
        json!({"chapters": [change(1, "whole")]}),
    );
    let options = BookOptions {
        allow_edits: true,
        ..BookOptions::default()
    };
    open(&project, options, 100_000);
    assert!(pause(&script, &project).reason.contains("would be edited"));
}

#[test]
fn a_triage_may_name_only_what_the_book_has() {
    let (script, project) = story(Effort::Draft, 1);
    reach(&script, &project, "chapter-01/");
    project.give_note("Sink it.", Some(1)).unwrap();
    let page = json!({"page": "../state.toml", "change": "All."});
    for (pages, chapters) in [
        (json!([page]), json!([])),
        (json!([]), json!([change(9, "whole")])),
    ] {
        let reply = json!({"reading": "So.", "pages": pages, "chapters": chapters});
        let status = submit(&project, &next_task(&project), &reply.to_string());
        assert!(matches!(status, ReplyStatus::Rejected { .. }));
    }
    for (words, chapter) in [
        (" \n", None),
        ("Fine.", Some(2)),
        (&"long ".repeat(900), None),
    ] {
        assert!(project.give_note(words, chapter).is_err());
    }
    assert_eq!(project.author_notes().unwrap().len(), 1);
}

#[test]
fn a_note_before_any_plan_reaches_the_planners_and_is_checked_in_the_outline() {
    let (script, project) = story(Effort::Draft, 2);
    project.give_note("The ferry must sink.", None).unwrap();
    let outline = script.reach(&project, "outline");
    assert!(outline.prompt().contains("- The ferry must sink."));
    let check = script.reach(&project, "triage");
    assert!(check.summary.starts_with("Check the outline"));
    script.reach(&project, "scene");
    assert_eq!(state(&project), NoteState::Applied);
}

#[test]
fn the_plans_are_picked_sent_back_and_edited_before_any_prose() {
    let (script, project) = story(Effort::Standard, 3);
    project.set_pauses(&[Pause::Plan]).unwrap();
    let decision = pause(&script, &project);
    assert!(decision.subject == "premise" && decision.reason.contains("concept-5.md"));
    assert!(project.answer_approval(None, &Answer::Pick(6)).is_err());
    let other = if decision.reason.contains("concept-1.md (in use)") {
        2
    } else {
        1
    };
    say(&project, Answer::Pick(other));
    let concept = text(&project, &format!("plan/candidates/concept-{other}.md"));
    assert!(next_task(&project).prompt().contains(concept.trim()));
    assert_eq!(pause(&script, &project).subject, "premise");

    let premise = text(&project, layout::PREMISE);
    say(&project, Answer::Redo("Make it a comedy.".to_owned()));
    let task = script.reach(&project, "note-page");
    let broken = json!({"page": premise.replace("## Logline", "")});
    let status = submit(&project, &task, &broken.to_string());
    assert!(matches!(status, ReplyStatus::Rejected { .. }));
    assert_eq!(pause(&script, &project).subject, "premise");
    assert_ne!(text(&project, layout::PREMISE), premise);
    say(&project, Answer::Approve);

    assert_eq!(pause(&script, &project).subject, "outline");
    let old = text(&project, layout::OUTLINE);
    say(&project, Answer::Redo("Start later.".to_owned()));
    assert_eq!(pause(&script, &project).subject, "outline");
    let new = text(&project, layout::OUTLINE);
    assert_ne!(new, old);
    write_by_hand(
        &project,
        layout::OUTLINE,
        new.split("## Chapter 3").next().unwrap(),
    );
    say(&project, Answer::Approve);
    reach(&script, &project, "chapter-01/");
    assert_eq!(project.must_read(|book| Ok(book.state().chapters.len())), 2);
}

#[test]
fn each_chapter_waits_and_may_be_picked_redone_or_edited() {
    let (script, project) = story(Effort::Standard, 2);
    project.set_pauses(&[Pause::Chapter]).unwrap();
    let decision = pause(&script, &project);
    assert!(decision.subject == "chapter-1" && draft(&project, 2).is_empty());
    let other = if decision.reason.contains("scene-1-1.md (in use)") {
        2
    } else {
        1
    };
    say(&project, Answer::Pick(other));
    let page = layout::chapter_file(1, &format!("candidates/scene-1-{other}.md"));
    let (heading, body) = draft(&project, 1)
        .split_once("\n\n")
        .map(|(a, b)| (a.to_owned(), b.to_owned()))
        .unwrap();
    assert!(heading.starts_with("# Chapter 1") && body == text(&project, &page));
    assert_eq!(pause(&script, &project).subject, "chapter-1");

    say(&project, Answer::Redo("Angrier.".to_owned()));
    assert!(
        script
            .reach(&project, "rewrite")
            .prompt()
            .contains("Angrier.")
    );
    assert_eq!(pause(&script, &project).subject, "chapter-1");
    write_by_hand(
        &project,
        &layout::draft(1),
        &(draft(&project, 1) + "\nShe swore.\n"),
    );
    assert!(project.must_read(planner::next).tasks.is_empty());
    say(&project, Answer::Approve);

    assert_eq!(pause(&script, &project).subject, "chapter-2");
    project.set_pauses(&[Pause::None]).unwrap();
    script.finish(&project);
    assert_done(&project);
}

#[test]
fn a_task_in_hand_outlives_a_note() {
    for kind in ["plans", "scene"] {
        let (script, project) = story(Effort::Standard, 1);
        let task = script.reach(&project, kind);
        project.give_note("Sink it.", None).unwrap();
        let status = submit(&project, &task, "");
        assert!(matches!(status, ReplyStatus::Rejected { .. }), "{status:?}");
        let status = submit(&project, &task, &script.reply(&task));
        assert!(matches!(status, ReplyStatus::Accepted), "{status:?}");
        assert_eq!(next_task(&project).kind, "triage");
        assert_eq!(state(&project), NoteState::Waiting);
    }
}

fn pick_another(project: &Project, decision: &Decision) -> String {
    let other = 1 + usize::from(decision.reason.contains("-1.md (in use)"));
    let answered = project.answer_approval(None, &Answer::Pick(other));
    answered.unwrap().message
}

#[test]
fn a_pick_says_when_it_replaces_a_hand_edit() {
    for (pauses, path) in [
        (Pause::Plan, layout::PREMISE.to_owned()),
        (Pause::Chapter, layout::draft(1)),
    ] {
        let (script, project) = story(Effort::Standard, 1);
        project.set_pauses(&[pauses]).unwrap();
        let decision = pause(&script, &project);
        write_by_hand(&project, &path, &(text(&project, &path) + "\nShe swore.\n"));
        let said = pick_another(&project, &decision);
        let restore = format!("`novel history restore working/{path} 2`");
        assert!(said.contains(&restore), "{said}");
        let said = pick_another(&project, &pause(&script, &project));
        assert!(!said.contains("restore"), "{said}");
    }
}

#[test]
fn what_the_planner_decided_is_shown_and_passed_on() {
    let (script, project) = story(Effort::Standard, 1);
    project.set_pauses(&[Pause::Plan]).unwrap();
    let judge = script.reach(&project, "choose").schema.unwrap();
    assert_eq!(
        judge["properties"]["best"]["enum"],
        json!(["A", "B", "C", "D", "E"])
    );
    let task = script.reach(&project, "plans");
    let mut reply: Value = serde_json::from_str(&script.reply(&task)).unwrap();
    reply["premise"]["decided"] = json!(["Hull, 2004", "Tone: dry"]);
    answer(&project, "plans", &reply);
    let reason = pause(&script, &project).reason;
    assert!(
        reason.contains("decided:\n- Hull, 2004\n- Tone: dry\n"),
        "{reason}"
    );
    say(&project, Answer::Approve);
    project.set_pauses(&[Pause::None]).unwrap();
    for kind in ["plans", "scene"] {
        assert!(script.reach(&project, kind).prompt().contains("Hull, 2004"));
    }
}

#[test]
fn endings_are_shown_by_their_last_words() {
    let (script, project) = story(Effort::Standard, 2);
    project.set_pauses(&[Pause::Chapter]).unwrap();
    for (chapter, is_ending) in [(1, false), (2, true)] {
        let (reason, prose) = (pause(&script, &project).reason, draft(&project, chapter));
        let last = crate::text::one_line(&prose[prose.floor_char_boundary(prose.len() - 60)..]);
        assert_eq!(reason.contains(&last), is_ending, "{reason}");
        say(&project, Answer::Approve);
    }
}
