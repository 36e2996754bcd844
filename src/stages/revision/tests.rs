use serde_json::json;

use super::edit_log::{EditCounts, EditLog};
use super::*;
use crate::book::{Book, NewBook, Project};
use crate::prompt::patch::{Edit, Splice};
use crate::task::{Progress, Refusal, Step};
use crate::testing::locked;

const DRAFT: &str = "# One\n\nThe mule stopped. <!-- too slow? --> Ilse pulled.\n\nIt was noon.\n\nThe well was dry.\n";

fn with_draft(test: impl FnOnce(&mut Book)) {
    let run = |book: &mut Book| {
        book.write_draft(1, DRAFT)?;
        test(book);
        Ok(())
    };
    Project::in_memory()
        .create(NewBook::default(), run)
        .unwrap();
}

fn offer(book: &mut Book, edits: &[(&str, &str, bool)]) -> Result<Proposed, Refusal> {
    let change = |&(find, replace, exempt): &(&str, &str, bool)| ProposedEdit {
        edit: Edit {
            issue: 1,
            find: find.into(),
            replace: replace.into(),
        },
        reason: "a private reason".into(),
        exempt,
    };
    let proposal = Proposal {
        origin: EditOrigin::Critic,
        edits: edits.iter().map(change).collect(),
        protected: Vec::new(),
    };
    propose(book, 1, proposal)
}

fn steps(book: &Book) -> Vec<Box<dyn Step>> {
    match pending(book, 1).unwrap() {
        Progress::Work(steps) => steps,
        _ => Vec::new(),
    }
}

fn text_of(step: &dyn Step, book: &Book) -> String {
    step.prompt(book)
        .unwrap()
        .pack(book, 100_000, &[])
        .unwrap()
        .text
}

/// Prefers whichever version of each pair holds the given words, and A if both or neither do.
fn judge(book: &mut Book, step: &dyn Step, likes: &[&str]) {
    let prompt = text_of(step, book);
    let pairs = (1..).zip(prompt.split("[A]").skip(1).zip(likes)).map(|(pair, (text, liked))| {
        let (a, b) = text.split_once("[B]").unwrap();
        let b = b.split(['[', '<']).next().unwrap();
        json!({"pair": pair, "reason": "", "better": if b.contains(liked) && !a.contains(liked) { "B" } else { "A" }})
    });
    step.accept(
        book,
        &json!({"pairs": pairs.collect::<Vec<_>>()}).to_string(),
    )
    .unwrap();
}

fn draft(book: &Book) -> String {
    book.draft(1).unwrap().source.to_string()
}

fn tally(book: &Book) -> String {
    EditCounts::of(&EditLog::of(book, 1).unwrap().revisions).to_string()
}

#[test]
fn only_an_edit_that_loses_in_both_orders_is_dropped() {
    for order in [[0, 1], [1, 0]] {
        with_draft(|book| {
            let edits = [
                ("stopped", "sat down", false),
                ("noon", "midday", false),
                ("dry", "dust", false),
                ("Ilse", "Ilsa", true),
                ("the camel", "the yak", false),
            ];
            assert_eq!(offer(book, &edits).unwrap(), Proposed::Pending);
            let steps = steps(book);
            for index in order {
                assert_eq!(draft(book), DRAFT);
                judge(book, &*steps[index], &["sat down", "noon", "neither"]);
            }
            let expected = DRAFT
                .replace("stopped", "sat down")
                .replace("dry", "dust")
                .replace("Ilse", "Ilsa");
            assert_eq!(draft(book), expected);
            assert_eq!(tally(book), "1 won, 1 split, 1 lost, 1 exempt, 1 refused");
            assert!(pending(book, 1).unwrap().is_settled());
        });
    }
}

#[test]
fn the_judge_sees_no_note_and_no_reason() {
    with_draft(|book| {
        offer(book, &[("Ilse pulled", "Ilse swore", false)]).unwrap();
        let step = steps(book).remove(0);
        let prompt = text_of(&*step, book);
        assert!(
            prompt.contains("It was noon.")
                && !prompt.contains("too slow")
                && !prompt.contains("private reason")
        );
        assert!(matches!(
            step.accept(book, r#"{"pairs": []}"#),
            Err(Refusal::Problems(_))
        ));
    });
}

#[test]
fn a_cut_paragraph_is_judged_among_its_neighbours() {
    let source = "First.\n\nSecond.\n\nThird.\n";
    let passage = passage::ComparedPassage::around(
        source,
        &Splice {
            span: 6..15,
            text: String::new(),
        },
    )
    .unwrap();
    assert!(
        passage.old.contains("Second.")
            && passage.new.starts_with("First.")
            && !passage.new.contains("Second.")
    );
}

#[test]
fn exempt_edits_apply_at_once_and_idle_ones_change_nothing() {
    with_draft(|book| {
        assert_eq!(
            offer(book, &[("noon", "noon", false)]).unwrap(),
            Proposed::Unchanged
        );
        assert_eq!(
            offer(book, &[("noon", "dusk", true)]).unwrap(),
            Proposed::Applied
        );
        assert_eq!(draft(book), DRAFT.replace("noon", "dusk"));
    });
}

#[test]
fn a_pending_revision_lapses_when_the_draft_changes() {
    with_draft(|book| {
        offer(book, &[("noon", "dusk", false), ("dry", "wet", true)]).unwrap();
        book.write(&crate::book::layout::draft(1), "Mine now.\n")
            .unwrap();
        steps(book).remove(0).accept(book, "").unwrap();
        assert_eq!(
            (draft(book), tally(book)),
            ("Mine now.\n".into(), "unchanged".into())
        );
        assert!(pending(book, 1).unwrap().is_settled());
    });
}

#[test]
fn a_bad_reply_and_a_locked_chapter_are_refused() {
    with_draft(|book| {
        assert!(matches!(
            offer(book, &[("the camel", "", false)]),
            Err(Refusal::Problems(_))
        ));
        let stock = offer(book, &[("Ilse pulled", "Ilse let out a breath", true)]);
        assert!(
            matches!(stock, Err(Refusal::Problems(problems)) if problems.0[0].contains("stock phrase"))
        );
        book.set_meta(1, locked()).unwrap();
        assert!(matches!(
            offer(book, &[("noon", "dusk", true)]),
            Err(Refusal::Error(_))
        ));
    });
}

#[test]
fn pending_edits_whose_record_no_longer_fits_the_draft_lapse() {
    let damages: [fn(&mut edit_log::EditRecord); 3] = [
        |edit| edit.at += 1,
        |edit| edit.at = usize::MAX,
        |edit| {
            let vote = serde_json::from_value(json!({"prefers": "new"})).ok();
            edit.votes = [vote.clone(), vote];
        },
    ];
    for damage in damages {
        with_draft(|book| {
            offer(book, &[("noon", "dusk", false)]).unwrap();
            EditLog::amend(book, 1, |log| damage(&mut log.revisions[0].edits[0])).unwrap();
            steps(book).remove(0).accept(book, "").unwrap();
            assert!(pending(book, 1).unwrap().is_settled() && draft(book) == DRAFT);
        });
    }
}

#[test]
fn the_edits_of_one_fix_stand_or_fall_together() {
    with_draft(|book| {
        let changes = [
            ("The mule stopped.", "The mule sat.", "Move the halt."),
            ("It was noon.", "It was late.", "Move the halt."),
            ("The well was dry.", "The well was dust.", "Say it better."),
        ];
        let edits = changes.map(|(find, replace, reason)| ProposedEdit {
            edit: Edit {
                issue: 1,
                find: find.into(),
                replace: replace.into(),
            },
            reason: reason.into(),
            exempt: false,
        });
        let proposal = Proposal {
            origin: EditOrigin::Polish,
            edits: edits.into(),
            protected: Vec::new(),
        };
        propose(book, 1, proposal).unwrap();
        for step in steps(book) {
            judge(book, &*step, &["sat", "noon", "dust"]);
        }
        let source = book.draft(1).unwrap().source.clone();
        assert_eq!(*source, DRAFT.replace("dry", "dust"));
    });
}
