//! What readers find, from the finding to the fix or the decision.

use serde_json::{Value, json};

use crate::book::state::Knitting;
use crate::book::{Book, Effort, Project, layout};
use crate::planner::tests::text;
use crate::planner::{self, ReplyStatus};
use crate::progress::done::done;
use crate::stages::context::ADJUSTMENTS;
use crate::stages::continuity::{Archive, Entry, Link};
use crate::task::{Decision, DecisionKind, Resolution, Task};
use crate::testing::{Asked, Script, gate, new_book_at, submit};

struct Run {
    project: Project,
    script: Script,
    asked: Vec<Task>,
}

impl Run {
    fn new(effort: Effort, chapters: usize, words: usize) -> Self {
        Self {
            project: new_book_at(effort, words),
            script: Script::in_chapters(chapters),
            asked: Vec::new(),
        }
    }

    /// A book whose first two chapters are finished.
    fn before_last_chapter(effort: Effort) -> Self {
        let run = Self::new(effort, 3, 2_400);
        run.script
            .until(&run.project, |task| task.chapter == Some(3));
        run
    }

    /// Answers every task. `fields` may replace some of the script's reply.
    fn finish(&mut self, fields: impl Fn(&Self, &Task) -> Value) -> Vec<Decision> {
        loop {
            let next = self.project.must_read(planner::next);
            let Some(task) = next.tasks.into_iter().next() else {
                return next.decisions;
            };
            let mut reply = self.script.reply(&task);
            if let Value::Object(fields) = fields(self, &task) {
                let mut whole: Value = serde_json::from_str(&reply).unwrap();
                whole.as_object_mut().unwrap().extend(fields);
                reply = whole.to_string();
            }
            let status = submit(&self.project, &task, &reply);
            assert!(
                matches!(status, ReplyStatus::Accepted),
                "{}: {status:?}",
                task.id
            );
            self.asked.push(task);
            assert!(self.asked.len() < 500);
        }
    }

    fn all(&self, kind: &str) -> Vec<&Task> {
        self.asked.iter().filter(|task| task.kind == kind).collect()
    }

    fn draft(&self, chapter: u32) -> String {
        text(&self.project, &layout::draft(chapter))
    }

    /// The first words of a chapter.
    fn quote(&self, chapter: u32) -> String {
        let draft = self.draft(chapter);
        let line = draft.lines().find(|line| line.len() > 60).unwrap();
        Vec::from_iter(line.split(' ').take(8)).join(" ")
    }

    fn archive(&self, chapter: u32, change: impl FnOnce(&mut Archive)) {
        let path = layout::chapter_record(chapter, "continuity.json");
        self.project
            .must_change(|book| book.amend_record(&path, change));
    }

    fn entry(&self, id: &str) -> Entry {
        let (id, text) = (id.to_owned(), "The shed is locked.".to_owned());
        Entry {
            id,
            text,
            quote: self.quote(1),
            ..Entry::default()
        }
    }

    fn plant_contradiction(&self) {
        let (fact, quote) = (self.entry("shed"), self.quote(2));
        let link = Link {
            id: fact.id.clone(),
            quote,
            note: "It is open.".to_owned(),
        };
        self.archive(1, |record| record.facts.push(fact));
        self.archive(2, |record| record.contradictions.push(link));
    }

    fn unmet(&self) -> Vec<&'static str> {
        let done = self.project.must_read(|book| done(book, true));
        done.unmet().map(|(clause, _)| clause).collect()
    }

    fn waive(&mut self, decision: &Decision) {
        let (kind, subject) = (decision.kind, decision.subject.clone());
        let resolution = Resolution {
            kind,
            subject,
            why: "Meant.".to_owned(),
        };
        let resolve = |book: &mut Book| planner::decisions::resolve(book, &resolution);
        self.project.must_change(resolve);
        assert_eq!(self.finish(|_, _| Value::Null), []);
        assert_eq!(self.unmet(), [""; 0]);
    }

    fn action(&self, chapter: u32, severity: &str) -> Value {
        json!({"chapter": chapter, "kind": "emphasis", "quote": self.quote(chapter),
            "why": "It is not felt.", "what": "Let her want the boat.", "severity": severity})
    }
}

#[test]
fn a_contradiction_is_confirmed_mended_against_the_other_passage_and_read_again() {
    let mut run = Run::before_last_chapter(Effort::Draft);
    run.plant_contradiction();
    let (fact, before) = (run.quote(1), run.draft(2));
    let decisions = run.finish(|run, task| match task.kind {
        "recheck" if run.all("recheck").is_empty() => json!({"verdict": "contradictory"}),
        _ => Value::Null,
    });
    assert_eq!(decisions, []);
    assert_eq!(run.unmet(), ["gate_verdicts_current"]);
    assert_ne!(run.draft(2), before);
    let editor = Asked::of(run.all("back-edit")[0]);
    assert!(
        editor
            .material("Passages that the changes")
            .unwrap()
            .contains(&fact)
    );
    assert_eq!(run.all("recheck").len(), 2);
    let evaluations = run.all("evaluate");
    assert!(evaluations.iter().all(|task| task.chapter != Some(2)));
    for kind in ["book-critique", "ending", "knitting"] {
        assert!(run.all(kind).is_empty(), "{kind}");
    }
    assert!(text(&run.project, &layout::knitting_review(Knitting::At30)).contains("did not meet"));
}

#[test]
fn a_contradiction_that_survives_two_tries_fails_strict_until_it_is_waived() {
    let mut run = Run::before_last_chapter(Effort::Standard);
    let decisions = run.finish(|run, task| match task.kind {
        "book-critique" => json!({"contradictions": [{"chapter": 2, "quote": run.quote(2),
            "other_chapter": 1, "other_quote": run.quote(1), "why": "It was locked."}]}),
        "recheck" => json!({"verdict": "contradictory"}),
        _ => Value::Null,
    });
    assert_eq!((run.all("back-edit").len(), decisions.len()), (2, 1));
    assert_eq!(run.unmet(), ["no_known_contradictions"]);
    run.waive(&decisions[0]);
}

#[test]
fn a_false_alarm_costs_no_edit_and_a_classic_book_waits_for_its_author() {
    for (effort, listed) in [(Effort::Standard, 0), (Effort::Classic, 1)] {
        let mut run = Run::before_last_chapter(effort);
        run.plant_contradiction();
        assert_eq!(run.finish(|_, _| Value::Null).len(), listed);
        assert!(run.all("back-edit").is_empty());
        assert_eq!(run.unmet(), ["no_known_contradictions"][..listed]);
        run.project
            .must_change(|book| book.remove(".novel/strict-continuity"));
        assert!(run.unmet().is_empty(), "an older book stays finished");
    }
}

#[test]
fn at_classic_the_last_critics_contradiction_stands_until_a_passage_changes() {
    let mut run = Run::before_last_chapter(Effort::Classic);
    let decisions = run.finish(|run, task| match task.kind {
        "book-critique" => {
            json!({"actions": [], "contradictions": [{"chapter": 2, "quote": run.quote(2),
            "other_chapter": 1, "other_quote": run.quote(1), "why": "It is open."}]})
        }
        _ => Value::Null,
    });
    assert!(decisions[0].commands()[0].starts_with("novel waive contradiction"));
    assert_eq!(run.unmet(), ["no_known_contradictions"]);
    let mended = run.draft(2).replace(&run.quote(2), "It was locked");
    (run.project).must_change(|book| book.write(&layout::draft(2), mended));
    assert!(!run.unmet().contains(&"no_known_contradictions"));
}

#[test]
fn a_medium_note_rewrites_one_chapter_and_patches_another_before_a_blind_judge() {
    let mut run = Run::before_last_chapter(Effort::Standard);
    let before = [run.draft(1), run.draft(2)];
    let decisions = run.finish(|run, task| match task.kind {
        "book-critique" => {
            let mut action = run.action(2, "medium");
            action["reach"] = "chapter".into();
            action["also"] = json!([{"chapter": 1, "quote": run.quote(1), "what": "Plant it."}]);
            let ending = json!({"quote": run.quote(3), "reason": "Afloat.", "verdict": "matches"});
            json!({"actions": [action], "ending": ending})
        }
        _ => Value::Null,
    });
    assert_eq!(decisions, []);
    assert!(run.draft(1) != before[0] && run.draft(2) != before[1]);
    assert_eq!(run.all("revise")[0].chapter, Some(2));
    let mut judged = run.all("compare");
    judged.retain(|task| task.chapter != Some(3));
    assert_eq!(judged.len(), 4);
    assert!(
        judged
            .iter()
            .all(|task| !task.prompt().contains("want the boat"))
    );
    assert!(run.all("ending").is_empty());
    assert!(text(&run.project, "reviews/ending.md").contains("Afloat."));
}

#[test]
fn a_note_that_no_patch_meets_gets_a_scene_and_then_goes_to_the_author() {
    let mut run = Run::before_last_chapter(Effort::Standard);
    let before = run.draft(1);
    let decisions = run.finish(|run, task| match task.kind {
        "book-critique" => json!({"actions": [run.action(1, "high")]}),
        "back-edit" => json!({"edits": []}),
        "compare" if task.chapter == Some(1) => {
            let (a, _) = task.prompt().split_once("[B]").unwrap();
            let better = if a.contains(&run.quote(1)) { "A" } else { "B" };
            json!({"pairs": [{"pair": 1, "reason": "Livelier.", "better": better}]})
        }
        _ => Value::Null,
    });
    assert!(
        run.all("revise")[0]
            .prompt()
            .contains("The scene to write again")
    );
    assert_eq!(
        (run.draft(1), decisions[0].kind),
        (before, DecisionKind::Note)
    );
    run.waive(&decisions[0]);
}

#[test]
fn an_unpaid_promise_is_offered_to_the_last_chapter_and_then_withdrawn() {
    let mut run = Run::before_last_chapter(Effort::Standard);
    let promise = run.entry("locked-shed");
    let cut = json!({"edits": [{"issue": 1, "find": promise.quote, "replace": "Rain fell on"}]});
    run.archive(1, |record| record.promises = vec![promise]);
    let decisions = run.finish(|_, task| match (task.kind, task.chapter) {
        ("back-edit", Some(1)) => cut.clone(),
        ("archive", _) => json!({"paid": [], "promises": []}),
        _ => Value::Null,
    });
    let edited = Vec::from_iter(run.all("back-edit").iter().map(|task| task.chapter));
    assert_eq!((edited, decisions), (vec![Some(3), Some(1)], vec![]));
}

#[test]
fn a_passing_chapter_gets_its_fixes_and_is_read_no_more_often() {
    let mut run = Run::new(Effort::Standard, 2, 1_600);
    run.finish(|_, task| {
        let quote = |title| Asked::of(task).sentences(title)[0];
        match task.kind {
            "evaluate" => json!({"issues": [{"class": "prose", "dimension": "pacing",
                "quote": quote("Chapter"), "problem": "Slack.", "cause": "Long.",
                "fix": "Shorten it.", "verify": "Short."}]}),
            "polish" => json!({"edits": [{"issue": 1, "find": quote("Passages"), "replace": "Gulls left."}]}),
            _ => Value::Null,
        }
    });
    assert!(run.draft(1).contains("Gulls left."));
    let counts = ["evaluate", "polish", "compare", "archive"].map(|kind| run.all(kind).len());
    assert_eq!((counts, run.unmet()), ([2, 2, 4, 2], vec![]));
}

#[test]
fn an_unoriginal_chapter_is_written_again_once_before_it_escalates() {
    let mut run = Run::before_last_chapter(Effort::Standard);
    let decisions = run.finish(|_, task| match task.kind {
        "evaluate" => gate::evaluation(&Asked::of(task), &[("originality", 5.0)]),
        _ => Value::Null,
    });
    assert_eq!(run.all("rewrite").len(), 1);
    assert_eq!(decisions[0].kind, DecisionKind::Escalation);
}

#[test]
fn the_circle_is_told_the_true_share_and_its_medium_advice_goes_forward() {
    let run = Run::new(Effort::Standard, 8, 16_000);
    let task = run.script.reach(&run.project, "knitting");
    assert!(task.prompt().contains("Chapters 1 to 3") && !task.prompt().contains("first 30%"));
    let reply = json!({"talk": [{"reader": "plot", "says": "More."}], "actions": [run.action(1, "medium")]});
    submit(&run.project, &task, &reply.to_string());
    let next = run.script.until(&run.project, |task| task.kind == "scene");
    assert!(text(&run.project, ADJUSTMENTS).contains("## Chapter 4"));
    assert!(next.tasks[0].prompt().contains("Let her want the boat."));
}
