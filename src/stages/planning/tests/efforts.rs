//! What the efforts add to planning, and what they merge.

use serde_json::{Value, json};

use super::{kinds, plan_with, small_window, tampered, with_files};
use crate::book::{Effort, Project, layout};
use crate::planner::ReplyStatus;
use crate::planner::tests::text;
use crate::prompt::tokens;
use crate::task::Task;
use crate::testing::{Script, new_book_at, submit};

fn reach(project: &Project, kind: &str) -> Task {
    Script::never_satisfied().reach(project, kind)
}

fn assert_refused(status: &ReplyStatus, problem: &str) {
    assert!(format!("{status:?}").contains(problem), "{status:?}");
}

#[test]
fn a_story_is_planned_in_few_calls_and_within_its_budget() {
    let chosen = "concepts choose plans plans plans outline outline-review outline-revision";
    let twice = format!("{chosen} outline-review outline-revision");
    for (effort, expected, most_per_word) in [
        (Effort::Draft, "plans plans outline", 2.4),
        (Effort::Standard, chosen, 5.0),
        (Effort::Best, &twice, 7.0),
    ] {
        let (tasks, _) = plan_with(&Script::never_satisfied(), &new_book_at(effort, 6_500));
        assert_eq!(kinds(&tasks), expected);
        let mut total = 0;
        for task in &tasks {
            let (asked, given) = (
                tokens(task.prompt()),
                tokens(&Script::never_satisfied().reply(task)),
            );
            println!("{effort} {}: {asked} in, {given} out", task.id);
            total += asked + given;
        }
        let per_word = total as f64 / 6_500.0;
        println!("{effort}: {per_word:.2} tokens a word");
        assert!(per_word <= most_per_word, "{effort}: {per_word}");
    }
}

#[test]
fn plans_are_made_singly_for_a_long_book_or_where_the_author_has_begun() {
    let planned = |project: &Project| kinds(&plan_with(&Script::default(), project).0);
    assert!(!planned(&new_book_at(Effort::Standard, 20_000)).contains("plans"));
    assert!(planned(&new_book_at(Effort::Draft, 80_000)).starts_with("plans plans plans "));

    let begun = [(layout::TREATMENT, "She hides the debt in a tin.\n")];
    assert_eq!(
        planned(&with_files(new_book_at(Effort::Best, 2_400), &begun)),
        "premise treatment plans plans outline outline-review"
    );
}

#[test]
fn a_merged_reply_is_refused_whole_with_the_faults_of_every_part() {
    let project = new_book_at(Effort::Draft, 2_400);
    let status = tampered(&project, "plans", |reply| {
        reply["treatment"]["ending"] = "Will she stay?".into();
    });
    assert_refused(&status, "In `treatment`: `ending` closes on a question");
    assert_eq!(text(&project, layout::PREMISE), "");

    tampered(&project, "plans", |_| {});
    let status = tampered(&project, "plans", |reply| {
        reply["voice"] = Value::Null;
        reply["beat-sheet"]["beats"] = json!([]);
    });
    assert_refused(&status, "`voice` must be there");
    assert_refused(&status, "exactly 15");
    let status = tampered(&project, "plans", |reply| {
        reply["characters"] = reply["characters"]["characters"].take();
    });
    assert!(matches!(status, ReplyStatus::Accepted), "{status:?}");
}

#[test]
fn the_story_follows_the_concept_that_a_blind_judge_chose() {
    let project = new_book_at(Effort::Best, 2_400);
    let status = tampered(&project, "concepts", |reply| {
        reply["concepts"][1] = reply["concepts"][0].clone();
    });
    assert_refused(&status, "Concept 2 has the hook");
    let judge = reach(&project, "choose");
    assert!(judge.clean_context && !judge.prompt().contains("probability"));
    let choice = json!({"reason": "It races.", "best": "G", "keep": "The tide table."});
    submit(&project, &judge, &choice.to_string());

    let (story, last_shown) = (
        reach(&project, "plans"),
        judge.prompt().split("Candidate G").nth(1).unwrap(),
    );
    assert!(story.prompt().contains("The tide table."));
    for number in 1..=7 {
        let page = text(&project, &format!("plan/candidates/concept-{number}.md"));
        assert!(page.contains("## Turns"));
        let page = page.trim();
        assert_eq!(story.prompt().contains(page), last_shown.contains(page));
    }
}

#[test]
fn a_finding_must_quote_the_outline_and_name_a_chapter() {
    let project = new_book_at(Effort::Standard, 2_400);
    let status = tampered(&project, "outline-review", |reply| {
        reply["findings"] = json!([{"fault": "weak-hook", "quote": "a dragon lands",
            "problem": "Dull.", "fix": "Sink it.", "chapters": [9]}]);
    });
    assert_refused(&status, "quote` is not in");
    assert_refused(&status, "which of chapters 1–3");
}

fn revise_with_new_ending(project: &Project) -> ReplyStatus {
    let task = reach(project, "outline-revision");
    let mut reply: Value = serde_json::from_str(&Script::never_satisfied().reply(&task)).unwrap();
    reply["chapters"][0]["title"] = "The Wager".into();
    reply["chapters"][0]["hook"] = "The bailiff boards.".into();
    reply["treatment"] =
        json!({"act_three": "She races.", "ending": "She wins.", "final_image": "A flag."});
    submit(project, &task, &reply.to_string())
}

#[test]
fn a_revision_changes_the_entries_named_and_the_treatments_ending() {
    let project = new_book_at(Effort::Standard, 2_400);
    assert!(reach(&project, "outline-review").clean_context);
    let before = text(&project, layout::OUTLINE);
    revise_with_new_ending(&project);
    let (_, book) = plan_with(&Script::never_satisfied(), &project);

    assert_eq!(book.state().chapters[0].slug, "the-wager");
    let outline = text(&project, layout::OUTLINE);
    assert!(outline.contains("- **Ends on:** The bailiff boards."));
    assert!(outline.ends_with(&before[before.find("## Chapter 3").unwrap()..]));
    let treatment = text(&project, layout::TREATMENT);
    assert!(treatment.contains("## Act III\n\nShe races.\n\n## Ending\n\nShe wins."));
    assert!(treatment.contains("## Themes") && !treatment.contains("sells the ferry"));
    assert!(text(&project, "plan/outline-review.md").contains("weak-hook"));
}

#[test]
fn what_the_author_wrote_or_edited_is_never_revised() {
    let own = "## Chapter 1: Slip\n\nOutcome: She borrows.\n\n## Chapter 2: Weir\n\nA heron.\n";
    let project = with_files(new_book_at(Effort::Best, 2_400), &[(layout::OUTLINE, own)]);
    let (tasks, _) = plan_with(&Script::never_satisfied(), &project);
    assert_eq!(kinds(&tasks), "plans plans plans outline");

    let project = new_book_at(Effort::Standard, 2_400);
    reach(&project, "outline-revision");
    let outline = text(&project, layout::OUTLINE).replace("## Chapter 2: ", "## Chapter 2: My ");
    let treatment = text(&project, layout::TREATMENT).replace("She rows.", "She swims.");
    let edits = [
        (layout::OUTLINE, &*outline),
        (layout::TREATMENT, &treatment),
    ];
    let project = with_files(project, &edits);
    assert_refused(&revise_with_new_ending(&project), "ending stands");
    plan_with(&Script::never_satisfied(), &project);
    let kept = &outline[outline.find("## Chapter 2").unwrap()..];
    assert!(text(&project, layout::OUTLINE).ends_with(kept));
    assert_eq!(text(&project, layout::TREATMENT), treatment);
}

#[test]
fn a_long_outline_is_reviewed_in_parts_within_a_small_window() {
    let seed = [(layout::SEED, "A saga in 30 chapters.")];
    let project = with_files(new_book_at(Effort::Best, 90_000), &seed);
    small_window(&project);
    let (tasks, book) = plan_with(&Script::never_satisfied(), &project);
    let count = |kind| tasks.iter().filter(|task| task.kind == kind).count();
    assert_eq!((count("outline-review"), count("outline-revision")), (8, 8));
    assert_eq!(book.state().chapters.len(), 30);
    for task in &tasks {
        assert!(tokens(task.prompt()) + task.reply_tokens.min(2_600) <= 8_000);
    }
}
