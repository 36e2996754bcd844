//! Notes that arrive while a run is going, and the replay of a run that was steered.

use serde_json::json;

use super::recovery::replay_of;
use super::*;
use crate::book::{Book, Effort, Pause};
use crate::stages::steering::directions::Answer;

fn tiny() -> TestBook {
    let book = TestBook::new(600);
    let effort = Effort::Draft.to_string();
    (book.project()).must_change(|book| book.set_config("effort", &effort));
    book
}

#[test]
fn a_run_takes_up_a_note_at_once_prices_it_and_replays() {
    let (first, script) = (tiny(), Script::in_chapters(2));
    let (elsewhere, given) = (first.project(), AtomicBool::new(false));
    let models = answered_by(move |request| {
        let id = id_of(request);
        if id.starts_with("chapter-02/scene/") && !given.swap(true, Relaxed) {
            elsewhere.give_note("Sink it.", None).unwrap();
        }
        let change = |chapter| json!({"chapter": chapter, "change": "Sink.", "reach": "passages"});
        let triage = json!({"reading": "So.", "pages": [], "chapters": [change(1), change(2)]});
        Ok(match id.starts_with("note-1/triage") {
            true => Reply::complete(triage.to_string()),
            false => scripted(&script, request),
        })
    });
    first.project().set_pauses(&[Pause::Plan]).unwrap();
    let mut reasons = Vec::new();
    while let Some(decision) = first.run(&models).unwrap().decisions.pop() {
        let project = first.project();
        project.answer_approval(None, &Answer::Approve).unwrap();
        reasons.push(decision.reason);
    }
    assert_eq!(reasons.len(), 3, "{reasons:?}");
    assert!(reasons[2].contains("cost about $0.0"), "{}", reasons[2]);
    assert_no_reply_is_lost(&first);

    let second = tiny();
    second.finish(&replay_of(first.disk.files()).1);
    assert_same(&second.visible_files(), &first.visible_files());
}

#[track_caller]
fn assert_no_reply_is_lost(book: &TestBook) {
    let count = |book: &Book, folder, ending| Ok(book.files_under(folder, ending)?.len());
    let project = book.project();
    assert_eq!(
        project.must_read(|book| count(book, ".novel/calls", ".json")),
        project.must_read(|book| count(book, ".novel/replies", ".txt"))
    );
}

#[test]
fn a_new_rule_costs_none_of_the_replies_that_were_fetched_together() {
    let mut first = TestBook::new(600);
    first.jobs = 3;
    let effort = Effort::Standard.to_string();
    (first.project()).must_change(|book| book.set_config("effort", &effort));
    let (elsewhere, script) = (first.project(), Script::in_chapters(1));
    let models = answered_by(move |request| {
        let id = id_of(request);
        if id.starts_with("chapter-01/scene/1-2") && elsewhere.author_notes().unwrap().is_empty() {
            elsewhere.give_note("No gulls.", None).unwrap();
        }
        let triage = json!({"reading": "So.", "rule": "No gulls.", "pages": [], "chapters": []});
        Ok(match id.starts_with("note-1/triage") {
            true => Reply::complete(triage.to_string()),
            false => scripted(&script, request),
        })
    });
    first.finish(&models);
    assert_eq!(first.project().author_notes().unwrap().len(), 1);
    assert_no_reply_is_lost(&first);
}
