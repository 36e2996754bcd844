mod efforts;

use itertools::Itertools;
use serde_json::{Value, json};

use super::exit::exit_rules;
use crate::book::manifest::set_chapters;
use crate::book::state::{Chapter, Phase};
use crate::book::{Book, NewBook, Project, layout};
use crate::planner::tests::{open, text};
use crate::planner::{self, ReplyStatus};
use crate::prompt::tokens;
use crate::stages::context;
use crate::task::{BookOptions, Task};
use crate::testing::imported;
use crate::testing::{Dice, Script, new_book, passage, submit};

fn with_files(project: Project, files: &[(&str, &str)]) -> Project {
    project.must_change(|book| {
        files
            .iter()
            .try_for_each(|(path, text)| book.write(path, text))
    });
    project
}

fn small_window(project: &Project) {
    open(project, BookOptions::default(), 8_000);
}

/// Plans the book, and returns the tasks that took a model and the book as it then stands.
fn plan_with(script: &Script, project: &Project) -> (Vec<Task>, Book) {
    let mut tasks = Vec::new();
    script.until(project, |task| {
        let planned = task.chapter.is_some() && task.kind != "archive";
        tasks.extend((!planned && task.role.is_some()).then(|| task.clone()));
        planned
    });
    let book = project.read(|book| {
        for &phase in Phase::Drafting.earlier() {
            assert_eq!(exit_rules(book, phase)?.unmet, [], "{phase}");
        }
        Ok(book.clone())
    });
    (tasks, book.unwrap())
}

fn kinds(tasks: &[Task]) -> String {
    tasks.iter().map(|task| task.kind).join(" ")
}

fn targets(book: &Book) -> Vec<usize> {
    book.state()
        .chapters
        .iter()
        .map(|chapter| chapter.target_words)
        .collect()
}

/// The script's reply to the first task of this kind, changed by `tamper`.
fn tampered(project: &Project, kind: &str, tamper: impl FnOnce(&mut Value)) -> ReplyStatus {
    let task = Script::default().reach(project, kind);
    let mut reply: Value = serde_json::from_str(&Script::default().reply(&task)).unwrap();
    tamper(&mut reply);
    submit(project, &task, &reply.to_string())
}

#[test]
fn a_story_is_planned_in_ten_calls_and_given_a_title() {
    let project = Project::in_memory();
    project
        .create(NewBook::new("Untitled", 2_399), |_| Ok(()))
        .unwrap();
    let (tasks, book) = plan_with(&Script::default(), &project);
    let expected = "premise treatment cast characters voice conflict-map setting reader-fit beat-sheet outline";
    assert_eq!(kinds(&tasks), expected);
    assert_eq!(
        (&*book.state().novel.title, &*book.state().novel.slug),
        ("Slack Water", "slack-water")
    );
    assert_eq!(
        (targets(&book).len(), targets(&book).iter().sum()),
        (3, 2_399)
    );
    assert!(text(&project, layout::COMPS).contains("Unverified"));
    assert_eq!(
        project
            .must_read(|book| exit_rules(book, Phase::ChapterPlanning))
            .warnings,
        [""; 0]
    );
}

#[test]
fn two_hundred_chapters_are_outlined_in_batches_within_a_small_window() {
    let seed = format!(
        "A saga in 200 chapters. {}",
        passage(&mut Dice::from("seed"), 9_000)
    );
    let project = with_files(
        new_book(400_001),
        &[(layout::SEED, &seed), ("research/tides.md", &seed)],
    );
    small_window(&project);
    let (tasks, book) = plan_with(&Script::default(), &project);
    assert_eq!(
        tasks.iter().filter(|task| task.kind == "outline").count(),
        25
    );
    assert!(
        tasks
            .iter()
            .all(
                |task| tokens(task.prompt.as_ref().unwrap()) + task.reply_tokens.min(2_600)
                    <= 8_000
            )
    );
    assert_eq!(
        (targets(&book).len(), targets(&book).iter().sum()),
        (200, 400_001)
    );
    assert_eq!(
        project
            .must_read(|book| exit_rules(book, Phase::ChapterPlanning))
            .warnings,
        [""; 0]
    );
}

#[test]
fn each_objection_sends_the_treatment_back_only_once() {
    let project = new_book(2_400);
    let (tasks, _) = plan_with(&Script::never_satisfied(), &project);
    let expected =
        "conflict-map treatment conflict-map setting reader-fit treatment reader-fit beat-sheet";
    assert!(kinds(&tasks).contains(expected), "{}", kinds(&tasks));
    let revision = tasks
        .iter()
        .rfind(|task| task.kind == "treatment")
        .unwrap()
        .prompt
        .as_ref()
        .unwrap();
    assert!(
        revision.contains("has no reader. One frank talk")
            && revision.contains("Odile sells the ferry.")
    );
    assert!(text(&project, layout::CONFLICT_MAP).contains("Still in doubt"));
}

#[test]
fn faulty_replies_are_sent_back() {
    type Tamper = fn(&mut Value);
    let faults: [(&str, Tamper, &str); 8] = [
        (
            "premise",
            |r| r["logline"] = "word ".repeat(31).into(),
            "31 words",
        ),
        (
            "premise",
            |r| r["premise"] = "Elara finds a map in the attic.".into(),
            "Elara",
        ),
        (
            "treatment",
            |r| r["ending"] = "Will she stay?".into(),
            "question",
        ),
        ("cast", |r| r["ties"] = json!([r["ties"][0]]), "Yevgenia"),
        (
            "characters",
            |r| r["characters"][1]["name"] = "Someone".into(),
            "Bram",
        ),
        (
            "beat-sheet",
            |r| r["beats"] = json!([r["beats"][0]]),
            "exactly 15",
        ),
        (
            "outline",
            |r| r["chapters"][2]["number"] = 45.into(),
            "chapters 1–3",
        ),
        (
            "outline",
            |r| r["chapters"][1]["outcome"] = "…".into(),
            "chapters[1].outcome",
        ),
    ];
    let project = new_book(2_400);
    for (kind, tamper, problem) in faults {
        let verdict = format!("{:?}", tampered(&project, kind, tamper));
        assert!(verdict.contains(problem), "{kind}: {verdict}");
    }
}

#[test]
fn markup_in_a_reply_cannot_add_or_hide_a_chapter() {
    let project = new_book(2_400);
    let verdict = tampered(&project, "outline", |reply| {
        reply["chapters"][0]["premise"] = "She waits. <!--\n\n## Chapter 9: Extra".into();
        reply["chapters"][2]["premise"] = "--> She goes.".into();
    });
    assert!(matches!(verdict, ReplyStatus::Accepted), "{verdict:?}");
    assert_eq!(
        plan_with(&Script::default(), &project)
            .1
            .state()
            .chapters
            .len(),
        3
    );
}

#[test]
fn a_large_cast_is_written_in_batches_that_can_be_answered_in_any_order() {
    let project = new_book(80_000);
    tampered(&project, "cast", |reply| {
        let names = (0..10).map(|n| format!("Hand{n} Roe"));
        reply["characters"] = names
            .clone()
            .map(|name| json!({"name": name, "role": "Crew"}))
            .collect();
        reply["ties"] = names
            .map(|name| json!({"from": "Hand0", "to": name, "kind": "pay", "strain": "Late"}))
            .collect();
    });
    let tasks = project.must_read(planner::next).tasks;
    assert_eq!(kinds(&tasks), "characters characters characters");
    for index in [1, 2, 0] {
        let verdict = submit(
            &project,
            &tasks[index],
            &Script::default().reply(&tasks[index]),
        );
        assert!(matches!(verdict, ReplyStatus::Accepted), "{verdict:?}");
    }
    assert_eq!(
        project
            .must_read(crate::stages::continuity::characters)
            .len(),
        10
    );
}

#[test]
fn files_written_by_hand_count_and_those_that_fall_short_are_mended() {
    let kept = [
        (
            layout::PREMISE,
            "Logline: A pilot lies.\nPremise: She owes the yard more than the boat is worth.\n",
        ),
        ("characters/bram.md", "**Attractor:** the dry dock.\n"),
        (layout::WORLD[1], "One river, two banks.\n"),
    ];
    let outline = "## Chapter 1: Slip\n\nOutcome: She borrows.\nTarget: 1,000 words\n\n\
                   ## Chapter 3: Weir\n\nA heron watches.\nTarget: 3k\n";
    let begun = [
        (
            layout::TREATMENT,
            "She hides the debt in a biscuit tin. <!-- true story -->\n",
        ),
        ("characters/odile.md", "Hums hymns backwards.\n"),
        (layout::OUTLINE, outline),
    ];
    let project = with_files(with_files(new_book(6_000), &kept), &begun);
    let (tasks, book) = plan_with(&Script::default(), &project);
    let prompt = |kind| {
        tasks
            .iter()
            .find(|task| task.kind == kind)
            .unwrap()
            .prompt
            .as_ref()
            .unwrap()
    };

    assert!(!kinds(&tasks).contains("premise"));
    kept.iter()
        .for_each(|(path, written)| assert_eq!(text(&project, path), *written));
    assert!(
        prompt("treatment").contains("biscuit tin") && prompt("treatment").contains("no Ending")
    );
    assert!(
        !prompt("treatment").contains("true story")
            && text(&project, layout::TREATMENT).contains("true story")
    );
    assert!(
        prompt("characters").contains("Hums hymns")
            && text(&project, "characters/odile-marsh.md").is_empty()
    );
    assert!(
        prompt("outline").contains("A heron")
            && text(&project, layout::OUTLINE).contains("Outcome: She borrows.")
    );
    let planned = targets(&book);
    assert_eq!(
        (planned, &*book.state().chapters[2].title),
        (vec![1_000, 2_000, 3_000], "Weir")
    );
}

#[test]
fn the_plans_of_an_imported_book_are_derived_and_its_words_left_alone() {
    for (chapters, words, summaries) in [(2, 400, false), (10, 900, true)] {
        let project = new_book(chapters as usize * words);
        let prose = |n: u32| passage(&mut Dice::from(n.to_string().as_str()), words);
        let import = |book: &mut Book| {
            let chapter =
                |number| Chapter::new(number, format!("c{number}"), format!("Own {number}"), words);
            set_chapters(book, (1..=chapters).map(chapter).collect())?;
            book.state_mut().enter(Phase::Drafting);
            (1..=chapters).try_for_each(|n| {
                book.write(&layout::draft(n), prose(n))?;
                book.set_meta(n, imported())
            })
        };
        project.must_change(import);
        small_window(&project);
        let (tasks, _) = plan_with(&Script::never_satisfied(), &project);

        assert_eq!(tasks[0].kind, if summaries { "archive" } else { "premise" });
        assert_eq!(kinds(&tasks).matches("treatment").count(), 1);
        assert!(
            text(&project, layout::OUTLINE)
                .contains(&format!("## Chapter {chapters}: Own {chapters}\n"))
        );
        let sample = text(&project, context::VOICE_SAMPLES);
        assert!(
            prose(1).contains(
                sample
                    .split("## Sample 1\n\n")
                    .nth(1)
                    .unwrap()
                    .lines()
                    .next()
                    .unwrap()
            )
        );
        (1..=chapters).for_each(|n| assert_eq!(text(&project, &layout::draft(n)), prose(n)));
    }
}

#[test]
fn slips_with_only_one_reading_cost_no_retry() {
    let project = new_book(2_400);
    tampered(&project, "characters", |reply| {
        reply["characters"][2]["name"] = "Evgenia Pryce".into();
        reply["characters"][2]["age"] = 54.into();
    });
    let file = text(&project, "characters/yevgenia-pryce.md");
    assert!(
        file.starts_with("# Yevgenia Pryce\n\n- **Age:** 54\n"),
        "{file}"
    );
    tampered(&project, "outline", |reply| {
        reply["chapters"][0]["title"] = "Chapter 1: Slip".into()
    });
    assert!(text(&project, layout::OUTLINE).contains("## Chapter 1: Slip\n"));
}

#[test]
fn a_field_that_runs_away_is_sent_back() {
    let project = new_book(2_400);
    for (kind, pointer, field) in [
        ("premise", "/title", "`title`"),
        ("cast", "/characters/0/role", "`characters[0].role`"),
        (
            "conflict-map",
            "/conflicts/0/manufactured",
            "`conflicts[0].manufactured`",
        ),
        ("outline", "/chapters/1/title", "`chapters[1].title`"),
    ] {
        let verdict = tampered(&project, kind, |reply| {
            *reply.pointer_mut(pointer).unwrap() = "tide ".repeat(200_000).into();
        });
        let problem = format!("{field} is 1,000,000 characters long");
        assert!(
            matches!(&verdict, ReplyStatus::Rejected { problems, .. } if problems[0].starts_with(&problem)),
            "{kind}: {verdict:?}"
        );
    }
    let verdict = tampered(&project, "outline", |reply| {
        reply["chapters"][1]["premise"] = "tide ".repeat(10_000).into();
    });
    assert!(matches!(verdict, ReplyStatus::Accepted), "{verdict:?}");
    plan_with(&Script::default(), &project);
}

#[test]
fn front_matter_stays_private_when_a_page_is_rewritten() {
    for front_matter in ["---\nsource: Jo\n---", "+++\nsource = 'Jo'\n+++"] {
        let begun = format!("{front_matter}\nShe hides the debt.\n");
        let project = with_files(new_book(2_400), &[(layout::TREATMENT, &begun)]);
        tampered(&project, "treatment", |_| {});
        let page = text(&project, layout::TREATMENT);
        assert!(
            page.starts_with(&format!("{front_matter}\n\n# Treatment")),
            "{page}"
        );
    }
}
