//! Chapters that are planned and written again.

use super::*;

#[test]
fn a_structural_fault_is_replanned_rewritten_and_compared_whole() {
    let mut harness = Harness::of(2);
    assert_eq!(
        harness.play(one(), misbuilt(1)),
        "evaluate replan rewrite compare compare evaluate"
    );
    let outline = harness.text(layout::OUTLINE);
    assert!(
        ["**POV:** Odile", "He quits.", "She lands."]
            .iter()
            .all(|kept| outline.contains(kept)),
        "{outline}"
    );
    let brief = Asked::of(&harness.asked[2]).prompt;
    assert!(brief.contains("Nothing is risked.") && !brief.contains("pacing"));
    assert_eq!(harness.state().status, GateStatus::Passing);
}

#[test]
fn a_rewrite_that_is_no_better_gives_back_the_draft_and_its_plan() {
    let mut harness = Harness::of(1);
    let before = harness.draft();
    harness.play(one(), misbuilt(9));
    assert_eq!(
        harness.state().escalation().unwrap().reasons,
        [EscalationReason::StructuralBudget]
    );
    assert_eq!(
        (harness.draft(), harness.text(layout::OUTLINE)),
        (before, OUTLINE.to_owned())
    );
}

#[test]
fn a_requested_rewrite_faces_no_judge_and_earns_a_new_budget() {
    let mut harness = Harness::of(1);
    harness.play(one(), pacing(&[5.0]));
    harness.change(|book| rewrite::request(book, 1, "Start on the water."));
    assert_eq!(
        harness.play(one(), pacing(&[5.0, 8.0])),
        format!("replan rewrite evaluate {REVISION}")
    );
    assert!(harness.state().escalation().is_none());
}

#[test]
fn a_critique_leaves_a_requested_rewrite_for_later() {
    let mut harness = Harness::of(1);
    harness.change(|book| rewrite::request(book, 1, "Start on the water."));
    assert_eq!(harness.play(critique(), pacing(&[8.0])), "evaluate");
    assert_eq!(
        harness.play(one(), pacing(&[8.0])),
        "replan rewrite evaluate"
    );
}

#[test]
fn a_lock_that_holds_up_a_requested_rewrite_is_not_called_a_failure() {
    let harness = Harness::of(1);
    harness.change(|book| {
        rewrite::request(book, 1, "Start on the water.")?;
        book.set_meta(1, locked())
    });
    assert_eq!(
        harness.decisions(one())[0].reason,
        "Chapter 1 waits for the rewrite that you asked for, but is locked."
    );
}

#[test]
fn a_hand_edit_after_a_replan_is_rewritten_from_and_never_undone_by_an_older_draft() {
    let mut harness = Harness::of(1);
    let before = harness.draft();
    harness.begin(one(), &["evaluate", "replan"]);
    harness.edit_by_hand();
    let kinds = harness.play(one(), pacing(&[4.0]));
    assert!(
        kinds.starts_with("rewrite compare compare evaluate"),
        "{kinds}"
    );
    assert!(
        Asked::of(&harness.asked[0])
            .prompt
            .contains("She kept the oar.")
    );
    assert_eq!(harness.state().status, GateStatus::Escalated);
    assert_ne!(harness.draft(), before);
}

#[test]
fn a_replanned_chapter_needs_no_rewrite_once_it_passes_or_is_accepted() {
    for (scores, rewritten) in [(&[8.0], false), (&[5.0], true)] {
        let mut harness = Harness::of(1);
        harness.begin(one(), &["evaluate", "replan"]);
        harness.edit_by_hand();
        assert_eq!(harness.play(critique(), pacing(scores)), "evaluate");
        assert_eq!(harness.state().history.rewrite.is_some(), rewritten);
        harness.change(|book| accept(book, 1, "It is mine."));
        assert_eq!(harness.text(layout::OUTLINE) == OUTLINE, rewritten);
    }
}
