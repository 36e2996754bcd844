//! The gate's loop, played through the planner by scripted readers.

mod rewrites;

use itertools::Itertools;
use serde_json::{Value, json};

use super::*;
use crate::book::state::Chapter;
use crate::book::{ChapterMeta, Project, layout};
use crate::planner;
use crate::stages::context::ANTI_PATTERNS;
use crate::stages::gate::{EscalationReason, GateState, GateStatus, report};
use crate::task::{self, Decision, Job, Task};
use crate::testing::{self, Asked, Dice, Script, passage};
use crate::testing::{imported, locked};

const OUTLINE: &str = "# Outline\n\n## Chapter 1: One\n\n- **POV:** Odile\n- **Outcome:** She sails.\n\n\
    ## Chapter 2: Two\n\n- **Outcome:** She lands.\n\n## Chapter 3: Three\n\n- **Outcome:** She sells.\n";

struct Harness {
    project: Project,
    /// Every task that has been answered.
    asked: Vec<Task>,
    last_first: bool,
}

impl Harness {
    fn of(chapters: u32) -> Self {
        let harness = Self {
            project: testing::new_book(9_000),
            asked: Vec::new(),
            last_first: false,
        };
        harness.change(|book| {
            for number in 1..=chapters {
                let chapter = Chapter::new(number, format!("c{number}"), "T", 150);
                book.state_mut().chapters.push(chapter);
                book.write_draft(number, passage(&mut Dice::from(&*number.to_string()), 150))?;
            }
            book.write(layout::OUTLINE, OUTLINE)
        });
        harness
    }

    fn change(&self, change: impl FnOnce(&mut Book) -> Result<()>) {
        self.project.must_change(change);
    }

    fn text(&self, path: &str) -> String {
        planner::tests::text(&self.project, path)
    }

    fn draft(&self) -> String {
        self.text(&layout::draft(1))
    }

    fn state(&self) -> GateState {
        self.project.must_read(|book| GateState::of(book, 1))
    }

    /// Runs a job to its end, and returns the kinds of its tasks. `reply` is also given the number
    /// of evaluations so far, and leaves a task to the script by returning null.
    fn play(&mut self, job: GateJob, reply: impl Fn(&Task, usize) -> Value) -> String {
        let start = self.asked.len();
        self.change(|book| {
            task::open(book, Job::Gate(job), None)?;
            planner::settle(book).map(drop)
        });
        loop {
            let state = self.project.must_read(planner::next);
            if !matches!(state.job, Job::Gate(_)) {
                return self.asked[start..].iter().map(|task| task.kind).join(" ");
            }
            let mut tasks = state.tasks;
            if self.last_first {
                tasks.reverse();
            }
            // Every task of a wave is answered as it was issued, so none may have gone stale.
            for task in tasks {
                let evaluations = self.asked[start..]
                    .iter()
                    .filter(|t| t.kind == "evaluate" && t.chapter == task.chapter);
                let reply = match reply(&task, evaluations.count()) {
                    Value::Null => Script::default().reply(&task),
                    reply => reply.to_string(),
                };
                let verdict = testing::submit(&self.project, &task, &reply);
                assert!(
                    matches!(verdict, planner::ReplyStatus::Accepted),
                    "{}: {verdict:?}",
                    task.id
                );
                self.asked.push(task);
            }
            assert!(self.asked.len() < 100, "the gate does not end");
        }
    }

    /// Opens a job, and answers its first tasks as `misbuilt` does.
    fn begin(&self, job: GateJob, kinds: &[&str]) {
        self.change(|book| task::open(book, Job::Gate(job), None));
        for kind in kinds {
            let task = self.project.next().unwrap().tasks.remove(0);
            let reply = match misbuilt(1)(&task, 0) {
                Value::Null => Script::default().reply(&task),
                reply => reply.to_string(),
            };
            assert!(task.kind == *kind && self.project.submit(&task.id, &reply).unwrap().accepted);
        }
    }

    fn edit_by_hand(&self) {
        let longer = format!("{}\n\nShe kept the oar.\n", self.draft().trim_end());
        self.change(|book| book.write(&layout::draft(1), longer));
    }

    fn raise_floor(&self, floor: f64) {
        self.change(|book| {
            let settings = &mut book.state_mut().quality_gate_config;
            settings.insert("genesis_floor".into(), floor.into());
            Ok(())
        });
    }

    fn decisions(&self, job: GateJob) -> Vec<Decision> {
        self.project
            .must_read(|book| planner::decisions_of(book, &Job::Gate(job)))
    }

    fn commands(&self, job: GateJob) -> Vec<String> {
        self.decisions(job)
            .into_iter()
            .flat_map(|decision| decision.commands)
            .map(|command| command.to_string())
            .collect()
    }
}

fn one() -> GateJob {
    GateJob {
        chapter: Some(1),
        ..GateJob::default()
    }
}

fn critique() -> GateJob {
    GateJob {
        evaluate_only: true,
        ..one()
    }
}

/// Scores pacing as given, round by round; the last score repeats.
fn pacing(scores: &'static [f64]) -> impl Fn(&Task, usize) -> Value {
    |task, round| match task.kind {
        "evaluate" => testing::gate::evaluation(
            &Asked::of(task),
            &[("pacing", scores[round.min(scores.len() - 1)])],
        ),
        _ => Value::Null,
    }
}

/// Finds a structural fault in the first `rounds` evaluations, and none after.
fn misbuilt(rounds: usize) -> impl Fn(&Task, usize) -> Value {
    move |task, round| {
        let mut reply = pacing(&[5.0])(task, round);
        if task.kind != "evaluate" || round >= rounds {
            return Value::Null;
        }
        reply["issues"] = json!([{"class": "structural", "dimension": "pacing", "quote": reply["dimensions"][0]["quote"],
            "problem": "Nothing is risked.", "cause": "", "fix": "", "verify": ""}]);
        reply
    }
}

const REVISION: &str = "edit compare compare evaluate";

#[test]
fn every_evaluation_is_blind_and_each_leaves_its_reports() {
    let mut harness = Harness::of(1);
    assert_eq!(
        harness.play(one(), pacing(&[5.3, 8.0])),
        format!("evaluate {REVISION}")
    );
    let without_chapter = |task: &Task| {
        let asked = Asked::of(task);
        asked.prompt.replace(asked.material("Chapter").unwrap(), "")
    };
    assert_eq!(
        without_chapter(&harness.asked[0]),
        without_chapter(&harness.asked[4])
    );
    let [feedback, log] = [report::feedback_path(1, 1), report::iteration_path(1, 2)];
    for (path, said) in [
        (feedback, "It dawdles on the slip."),
        (log, "| pacing | 5.3 | 8.0 | +2.7 | improved |"),
        (
            report::final_path(1),
            "| line edits | 1 split | 5.3 → 8.0 |",
        ),
    ] {
        assert!(harness.text(&path).contains(said), "{path}");
    }
    assert_eq!(harness.play(one(), pacing(&[0.0])), "");
}

#[test]
fn an_editor_who_changes_nothing_spends_the_budget_and_nothing_is_scored_twice() {
    let mut harness = Harness::of(1);
    let idle = |task: &Task, round| {
        if task.kind == "edit" {
            json!({"edits": []})
        } else {
            pacing(&[5.0])(task, round)
        }
    };
    assert_eq!(harness.play(one(), idle), "evaluate edit edit edit");
    assert_eq!(
        harness.state().escalation().unwrap().reasons,
        [EscalationReason::IterationsExhausted]
    );
    harness.change(|book| reset(book, 1));
    assert!(
        harness.state().escalation().is_some(),
        "a reset is not a pass"
    );
    assert_eq!(harness.play(one(), idle), "edit edit edit");
}

#[test]
fn an_escalation_puts_the_best_draft_back_and_lists_its_ways_out() {
    let mut harness = Harness::of(2);
    harness.play(one(), pacing(&[5.0, 6.0, 5.5, 5.0]));
    assert_eq!(
        Some(harness.draft().trim()),
        Asked::of(&harness.asked[4]).material("Chapter")
    );
    assert_eq!(harness.state().status, GateStatus::Escalated);
    let (report, commands) = (
        harness.text(&report::escalation_path(1)),
        harness.commands(one()),
    );
    assert!(
        commands[..4].iter().all(|command| report.contains(command)),
        "{report}"
    );
    harness.change(|book| accept(book, 1, "It is meant to drag."));
    assert!(
        harness.state().status == GateStatus::Accepted && harness.state().escalation().is_none()
    );
}

#[test]
fn a_draft_that_passed_a_lower_floor_can_still_be_the_best() {
    let mut harness = Harness::of(1);
    let passed = harness.draft();
    harness.play(one(), pacing(&[7.0]));
    harness.raise_floor(8.0);
    assert!(harness.play(one(), pacing(&[5.0])).starts_with(REVISION));
    assert_eq!(
        (harness.state().status, harness.draft()),
        (GateStatus::Escalated, passed)
    );
}

#[test]
fn only_a_persons_edit_renews_the_budget() {
    let mut harness = Harness::of(1);
    harness.play(one(), pacing(&[8.0]));
    let mut edit_and_fail = |by_person: bool| {
        let longer = format!(
            "{} She waited {} days more.\n",
            harness.draft().trim_end(),
            harness.asked.len()
        );
        harness.change(|book| {
            if by_person {
                book.write(&layout::draft(1), longer)
            } else {
                book.write_draft(1, longer)
            }
        });
        assert_eq!(harness.state().status, GateStatus::Stale);
        harness.play(one(), pacing(&[5.0])).matches("edit").count()
    };
    assert_eq!(
        [
            edit_and_fail(false),
            edit_and_fail(false),
            edit_and_fail(true)
        ],
        [1, 0, 3]
    );
}

#[test]
fn an_authors_chapter_is_only_critiqued_until_they_say_otherwise() {
    for (meta, job, way_out) in [
        (imported(), one(), Some("novel gate 1 --allow-edits")),
        (
            imported(),
            GateJob {
                allow_edits: true,
                ..one()
            },
            Some("novel gate 1 --allow-rewrite"),
        ),
        (
            locked(),
            GateJob {
                allow_rewrite: true,
                ..one()
            },
            Some("novel chapter unlock 1"),
        ),
        (ChapterMeta::default(), critique(), None),
    ] {
        let mut harness = Harness::of(1);
        harness.change(|book| book.set_meta(1, meta));
        let before = harness.draft();
        assert_eq!(harness.play(job.clone(), misbuilt(9)), "evaluate");
        assert_eq!(
            (
                harness.commands(job).last().map(String::as_str),
                harness.draft()
            ),
            (way_out, before)
        );
    }
}

#[test]
fn a_referral_names_a_report_that_was_written() {
    for (score, path) in [
        (6.0, report::feedback_path(1, 1)),
        (7.0, report::iteration_path(1, 1)),
    ] {
        let mut harness = Harness::of(1);
        harness.change(|book| book.set_meta(1, imported()));
        harness.play(one(), |task, _| {
            testing::gate::evaluation(&Asked::of(task), &[("pacing", score)])
        });
        harness.raise_floor(8.0);
        let reason = harness.decisions(one()).remove(0).reason;
        assert!(reason.contains(&path), "{reason}");
        assert_ne!(harness.text(&path), "");
    }
}

#[test]
fn a_fix_for_a_count_faces_no_judge() {
    let mut harness = Harness::of(1);
    let (plain, dashes) = (harness.draft(), format!("No{}.", " — no".repeat(9)));
    harness.change(|book| book.write_draft(1, format!("{}\n\n{dashes}\n", plain.trim_end())));
    let kinds = harness.play(one(), |task, _| match task.kind {
        "edit" => json!({"edits": [{"issue": 1, "find": dashes, "replace": "No."}]}),
        _ => Value::Null,
    });
    assert_eq!(
        (&*kinds, harness.state().status),
        ("evaluate edit evaluate", GateStatus::Passing)
    );
}

#[test]
fn a_fix_that_the_editor_passed_over_is_not_said_to_have_been_tried() {
    let mut harness = Harness::of(1);
    harness.play(one(), |task, round| {
        let mut reply = pacing(&[5.3, 6.0, 8.0])(task, round);
        match (task.kind, round) {
            ("evaluate", 0) => {
                let chapter = Asked::of(task).material("Chapter").unwrap();
                let sentences = crate::text::sentences(chapter);
                let issue = |at: usize, problem| {
                    json!({"class": "prose", "dimension": "pacing", "quote": chapter[sentences[at].clone()],
                        "problem": problem, "cause": "", "fix": "Cut it.", "verify": ""})
                };
                reply["issues"] = json!([issue(0, "It dawdles."), issue(2, "It stalls.")]);
                reply
            }
            ("edit", 1) => {
                let chapter = Asked::of(task).material("Chapter").unwrap();
                let first = &chapter[crate::text::sentences(chapter)[0].clone()];
                json!({"edits": [{"issue": 1, "find": first, "replace": "The rope parted."}]})
            }
            _ => reply,
        }
    });
    let mut edits = harness.asked.iter().filter(|task| task.kind == "edit");
    let second = Asked::of(edits.nth(1).unwrap()).prompt;
    assert!(second.contains("It dawdles. Fix tried") && !second.contains("It stalls."));
}

#[test]
fn a_batch_mends_the_source_first_and_ends_alike_in_any_order() {
    let played = |last_first| {
        let mut harness = Harness {
            last_first,
            ..Harness::of(3)
        };
        let kinds = harness.play(GateJob::default(), |task, round| {
            let mut reply = pacing(if task.chapter == Some(2) {
                &[6.0, 5.0]
            } else {
                &[5.0, 8.0]
            })(task, round);
            if task.kind == "evaluate" {
                reply["patterns"] =
                    json!([{"pattern": 17, "quote": reply["dimensions"][0]["quote"]}]);
            }
            reply
        });
        assert!(
            kinds.starts_with("evaluate evaluate evaluate systemic-fix edit edit edit compare"),
            "{kinds}"
        );
        assert!(
            Asked::of(&harness.asked[4])
                .prompt
                .contains("Let someone dodge")
        );
        assert_eq!(
            harness
                .text(layout::OUTLINE)
                .matches("Let the refusal come first.")
                .count(),
            3
        );
        let report = harness.text(&report::batch_path(
            &harness.project.must_read(|book| Ok(book.today())),
        ));
        assert!(
            report.contains("**Passed:** 2 (1, 3)") && report.contains("**Escalated:** 1 (2)"),
            "{report}"
        );
        let mut ids: Vec<String> = harness.asked.iter().map(|task| task.id.clone()).collect();
        ids.sort();
        (
            ids,
            [1, 2, 3].map(|number| harness.text(&layout::draft(number))),
            report,
        )
    };
    assert_eq!(played(false), played(true));
}

#[test]
fn chapters_that_pass_still_teach_the_later_ones() {
    for jobs in [&[Some(1), Some(2), Some(3)][..], &[None]] {
        let mut harness = Harness::of(3);
        for &chapter in jobs {
            assert_eq!(harness.text(ANTI_PATTERNS), "");
            harness.play(GateJob { chapter, ..one() }, |task, round| {
                let mut reply = pacing(&[8.0])(task, round);
                reply["patterns"] =
                    json!([{"pattern": 7, "quote": reply["dimensions"][0]["quote"]}]);
                reply
            });
        }
        assert!(harness.text(ANTI_PATTERNS).contains("Closing on a moral"));
    }
}

#[test]
fn a_models_words_open_no_tag_or_link_in_a_report_and_reach_the_editor_unchanged() {
    const WORDS: &str = "<img src=x> [a](b)";
    let mut harness = Harness::of(1);
    harness.play(GateJob::default(), |task, round| {
        let mut reply = pacing(&[5.0])(task, round);
        if task.kind == "evaluate" {
            reply["dimensions"][4]["reason"] = WORDS.into();
            reply["issues"] = json!([{"class": "prose", "dimension": "pacing", "quote": reply["dimensions"][0]["quote"],
                "problem": WORDS, "cause": WORDS, "fix": WORDS, "verify": WORDS}]);
        }
        reply
    });
    for name in harness.project.must_read(|book| book.list("evaluations")) {
        let page = harness.text(&format!("evaluations/{name}"));
        let rest = page.replace(r"\<img src=x> \[a](b)", "");
        assert!(rest != page && !rest.contains(['<', '[']), "{name}: {page}");
    }
    assert!(
        Asked::of(&harness.asked[1])
            .material("Feedback")
            .unwrap()
            .contains(WORDS)
    );
}

#[test]
fn the_editor_has_the_evaluation_the_research_and_the_previous_chapter_as_it_was_read() {
    let mut harness = Harness::of(2);
    let first = harness.draft();
    harness.change(|book| {
        // Edits then apply at once, while the next chapter's task is out.
        let settings = &mut book.state_mut().quality_gate_config;
        settings.insert("compare".into(), false.into());
        book.write("research/bestseller-dna.md", "Boats sell.")
    });
    let kinds = harness.play(GateJob::default(), pacing(&[5.3, 8.0]));
    assert_eq!(kinds, "evaluate evaluate edit edit evaluate evaluate");
    let edit = Asked::of(&harness.asked[3]);
    assert_eq!(edit.material("The previous chapter"), Some(first.trim()));
    assert_eq!(edit.material("What sells"), Some("Boats sell."));
    assert!(
        edit.material("The full evaluation")
            .unwrap()
            .contains("| pacing | 5.3 |")
    );
}

#[test]
fn a_chapter_longer_than_the_window_is_read_in_parts_and_still_edited() {
    let mut harness = Harness::of(1);
    let windows = task::job::Windows::of(6_000);
    harness.change(|book| {
        book.write_draft(1, passage(&mut Dice::from("long"), 4_500))?;
        task::open(book, Job::Gate(one()), Some(windows))
    });
    let parts = harness.project.next().unwrap().tasks;
    let texts = parts
        .iter()
        .map(|it| Asked::of(it).material("Chapter").unwrap())
        .collect_vec();
    let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    assert!(parts.len() > 2 && words(&texts.join(" ")) == words(&harness.draft()));

    let of_first_part = pacing(&[8.0])(&parts[0], 0).to_string();
    let submitted = harness.project.submit(&parts[1].id, &of_first_part);
    assert!(!submitted.unwrap().accepted);

    // The parts that have been paid for are not given up when the window changes.
    assert!(
        harness
            .project
            .submit(&parts[0].id, &of_first_part)
            .unwrap()
            .accepted
    );
    let wider = task::job::Windows::of(6_600);
    harness.change(|book| task::open(book, Job::Gate(one()), Some(wider)));
    let kinds = harness.play(one(), pacing(&[5.0, 8.0]));
    assert!(
        kinds.starts_with(&("evaluate ".repeat(parts.len() - 1) + REVISION)),
        "{kinds}"
    );
    let state = harness.state();
    let reading = &state.history.rounds().next().unwrap().evaluation.reading;
    let weakest = reading.weakest().unwrap();
    assert!(weakest.score.value() == 5.0 && texts[1].contains(&weakest.place.quote));
    assert!(weakest.place.paragraph > 1 && state.history.iteration() == 2);
    assert_eq!(state.status, GateStatus::Passing);
}
