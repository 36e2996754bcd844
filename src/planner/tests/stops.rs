use super::*;
use crate::book::layout;
use crate::planner::{ReplyStatus, decisions};
use crate::task::{Decision, DecisionKind, OnEscalation, Resolution};
use crate::testing::submit;

fn rule(project: &Project, decision: &Decision) {
    let resolution = Resolution {
        kind: decision.kind,
        subject: decision.subject.clone(),
        why: "Meant.".into(),
    };
    project.must_change(|book| decisions::resolve(book, &resolution));
}

/// Finishes the book with a reader who is never satisfied at one kind of task.
fn finish_with_spite(
    script: &Script,
    project: &Project,
    at: impl Fn(&Task) -> bool,
) -> (usize, Vec<Decision>) {
    let spiteful = script.spiteful();
    let mut count = 0;
    loop {
        let standing = script.until(project, &at);
        let Some(task) = standing.tasks.first() else {
            return (count, standing.decisions);
        };
        count += 1;
        assert!(matches!(
            submit(project, task, &spiteful.reply(task)),
            ReplyStatus::Accepted
        ));
    }
}

#[test]
fn three_bad_replies_wait_for_a_person_and_retry_reopens_the_task() {
    let (script, project) = short_story();
    let task = next_task(&project);
    (0..3).for_each(|_| drop(submit(&project, &task, "junk")));
    let standing = project.must_read(planner::next);
    assert!(standing.tasks.is_empty());
    assert_eq!(
        standing.decisions[0].commands,
        [crate::command::Command::Retry(task.id.clone())]
    );
    assert!(matches!(
        submit(&project, &task, &script.reply(&task)),
        ReplyStatus::Stuck { .. }
    ));
    project.must_change(|book| decisions::retry(book, &task.id));
    assert!(matches!(
        submit(&project, &task, &script.reply(&task)),
        ReplyStatus::Accepted
    ));
}

#[test]
fn a_blocker_at_the_cap_waits_while_later_chapters_are_written() {
    let (script, project) = short_story();
    let (passes, decisions) = finish_with_spite(&script, &project, |task| {
        task.id.starts_with("chapter-01/critique")
    });
    assert_eq!(
        (passes, decisions.len(), decisions[0].kind),
        (4, 1, DecisionKind::Blocker)
    );
    assert!(project.must_read(|book| Ok(book.is_flagged(3))));
    rule(&project, &decisions[0]);
    script.finish(&project);
    assert_done(&project);
}

#[test]
fn an_escalated_chapter_is_read_and_archived_but_not_flagged() {
    for (on_escalation, goes_on) in [(OnEscalation::Continue, true), (OnEscalation::Stop, false)] {
        let (script, project) = short_story();
        open(
            &project,
            BookOptions {
                on_escalation,
                ..BookOptions::default()
            },
            100_000,
        );
        let (_, decisions) = finish_with_spite(&script, &project, |task| {
            task.id.starts_with("chapter-01/evaluate")
        });
        assert_eq!(
            (decisions.len(), decisions[0].kind),
            (1, DecisionKind::Escalation)
        );
        let seen = project.read(|book| {
            let read = book.exists(&layout::chapter_file(1, layout::FANGIRL_NOTES));
            Ok([
                read,
                crate::stages::continuity::is_current(book, 1)?,
                book.is_flagged(1),
                book.is_flagged(3),
            ])
        });
        assert_eq!(seen.unwrap(), [true, true, false, goes_on]);
        rule(&project, &decisions[0]);
        script.finish(&project);
        assert_done(&project);
    }
}

#[test]
fn a_length_that_cannot_be_reached_is_a_decision() {
    let (script, project) = short_story();
    script.finish(&project);
    let treble = |book: &mut crate::book::Book| {
        book.state_mut().set_target(7_200);
        Ok(())
    };
    project.must_change(treble);
    let expansions = calls(&script, &project)
        .iter()
        .filter(|name| name.contains("final/expand"))
        .count();
    let decisions = project.must_read(planner::next).decisions;
    assert_eq!((expansions, decisions[0].kind), (6, DecisionKind::Length));
    rule(&project, &decisions[0]);
    script.finish(&project);
    assert_done(&project);
}

#[test]
fn a_draft_without_the_gate_is_done_but_not_strictly_and_can_be_gated_later() {
    let (script, project) = short_story();
    open(
        &project,
        BookOptions {
            no_gate: true,
            ..BookOptions::default()
        },
        100_000,
    );
    assert!(
        !calls(&script, &project)
            .iter()
            .any(|name| name.contains("evaluate") || name.starts_with("qa"))
    );
    assert_eq!(unmet(&project, false), [""; 0]);
    assert!(
        unmet(&project, true)
            .join(" ")
            .contains("gate_verdicts_current")
    );
    assert!(text(&project, layout::LOG).contains("without the quality gate"));
    open(&project, BookOptions::default(), 100_000);
    script.finish(&project);
    assert_done(&project);
}
