//! What each judge is shown, and which replies are believed.

use super::*;

#[test]
fn the_first_read_holds_no_title_plan_score_or_hint() {
    let project = book_of(2, 400);
    add_controls(&project);
    open(&project, Subject::Book, 8_000);
    let [task] = &tasks(&project)[..] else {
        panic!("the first read comes alone")
    };
    let asked = Asked::of(task);
    let shown = format!("{} {} {}", asked.prompt, task.summary, json!(task.schema)).to_lowercase();
    for secret in [
        "slack water",
        "heron",
        "pelican",
        "private",
        "famous",
        "one.md",
        "score",
        "candidate",
        "decoy",
        "control",
    ] {
        assert!(!shown.contains(secret), "{secret}");
    }
    let lengths = ['A', 'B', 'C', 'D', 'E']
        .map(|l| crate::text::count_words(asked.material(&format!("Passage {l}")).unwrap()));
    assert_eq!(lengths, [lengths[0]; 5]);
}

#[test]
fn stage_b_is_not_built_until_the_receipt_is_sealed_and_intact() {
    let (ahead, behind) = (book_of(1, 300), book_of(1, 300));
    open(&ahead, Subject::Book, 100_000);
    open(&behind, Subject::Book, 100_000);
    let audit = advance_to(&ahead, "qa-audit");
    let early = testing::submit(&behind, &audit, &kind_reply(&audit).to_string());
    assert!(matches!(early, ReplyStatus::Stale { .. }), "{early:?}");

    let record = ".novel/qa/book.json";
    let altered = file(&ahead, record).replace("One of them is alive.", "Both are.");
    ahead.must_change(|book| book.write(record, altered));
    assert_eq!(names(&tasks(&ahead)), ["qa-first-read/opening/1"]);
}

#[test]
fn each_skeptic_votes_in_isolation() {
    let project = book_of(1, 300);
    open(&project, Subject::Book, 100_000);
    let first = advance_to(&project, "qa-skeptic");
    let before = tasks(&project);
    testing::submit(&project, &before[2], &kind_reply(&before[2]).to_string());
    let ids = |tasks: &[Task]| Vec::from_iter(tasks.iter().map(|task| task.id.clone()));
    assert_eq!(ids(&tasks(&project)), ids(&before[..2]));
    let prompt = first.prompt.unwrap();
    assert!(!prompt.contains("It shows here.") && !prompt.contains("One of them is alive."));
}

#[test]
fn a_faulty_judgment_is_asked_again() {
    let cases = [
        (
            "qa-first-read",
            "/ranking",
            json!(["A", "A"]),
            "exactly once",
        ),
        ("qa-first-read", "/receipts", json!([]), "no receipt"),
        (
            "qa-first-read",
            "/receipts/1/line_to_borrow",
            json!("Nowhere in it."),
            "not in that passage",
        ),
        (
            "qa-audit",
            "/voice/quote",
            json!("A ferry pilot, a planned pelican."),
            "not in the text",
        ),
        ("qa-audit", "/voice/quote", json!("."), "not in the text"),
        ("qa-audit", "/assertions", json!([]), "world-coherence"),
        (
            "qa-audit",
            "/voice",
            json!({"quote": "Mine", "reason": "Flat.", "verdict": "fail"}),
            "needs a `repair`",
        ),
        (
            "qa-skeptic",
            "/necessity",
            json!({"quote": "Mine", "reason": "Slack.", "vote": "no"}),
            "counter_move",
        ),
    ];
    for (kind, field, value, expected) in cases {
        let project = book_of(1, 200);
        open(&project, Subject::Book, 100_000);
        let task = advance_to(&project, kind);
        let mut reply = kind_reply(&task);
        *reply.pointer_mut(field).unwrap() = value;
        let verdict = testing::submit(&project, &task, &reply.to_string());
        let ReplyStatus::Rejected { problems, .. } = verdict else {
            panic!("{field}: {verdict:?}")
        };
        assert!(
            problems.concat().contains(expected),
            "{field}: {problems:?}"
        );
    }
}

#[test]
fn a_broken_judge_gets_one_new_shuffle() {
    for (broken, overall, entry) in [
        ("opening/1", Overall::Ship, "recovered"),
        ("opening", Overall::Hold, "open"),
    ] {
        let project = book_of(1, 300);
        add_controls(&project);
        let asked = judge(&project, |task, reply| {
            if task.id.contains(broken) {
                reply["ranking"].as_array_mut().unwrap().reverse();
            }
        });
        assert_eq!(
            names(&asked)[..3],
            [
                "qa-first-read/opening/1",
                "qa-first-read/opening/2",
                "qa-audit"
            ]
        );
        assert_ne!(asked[0].prompt, asked[1].prompt);
        assert_eq!(status(&project).overall(), Some(overall));
        assert!(file(&project, ledger::RUN_LEDGER).ends_with(&format!("| {entry} |\n")));
    }
}

#[test]
fn a_judge_who_never_objects_to_six_chapters_is_audited() {
    let decoy_wins = |task: &Task, reply: &mut Value| {
        if task.id.contains("sample") {
            reply["ranking"].as_array_mut().unwrap().reverse();
        }
    };
    for (chapters, objects_first, overall) in [
        (5, false, Overall::Ship),
        (6, false, Overall::Hold),
        (6, true, Overall::Ship),
    ] {
        let project = book_of(chapters, 100);
        if objects_first {
            judge(&project, soulless);
            edit(&project, 1);
        }
        judge(&project, decoy_wins);
        assert!(judge(&project, decoy_wins).is_empty());
        assert_eq!(
            status(&project).overall(),
            Some(overall),
            "{chapters} {objects_first}"
        );
    }
}

#[test]
fn two_hundred_chapters_are_judged_in_a_window_of_eight_thousand_tokens() {
    let project = book_of(200, 50);
    add_controls(&project);
    open(&project, Subject::Book, 8_000);
    let asked = answer(&project, |_, _| {});
    let prompts = || {
        asked
            .iter()
            .map(|task| (task.kind, task.prompt.as_deref().unwrap()))
    };
    assert!(prompts().all(|(_, prompt)| tokens(prompt) <= 7_000));
    let read: String = prompts()
        .filter(|(kind, _)| *kind == "qa-notes")
        .map(|(_, prompt)| prompt)
        .collect();
    assert!((1..=200).all(|n| read.contains(&format!("# Heron {n}\n"))));
    let report = verdict(&project);
    assert_eq!(report.verdict.overall, Overall::Ship);
    assert!(
        report.read.contains("could not hold it all"),
        "{}",
        report.read
    );

    let parts_read_after_an_edit = |window| {
        edit(&project, 200);
        open(&project, Subject::Book, window);
        let asked = answer(&project, |_, _| {});
        asked.iter().filter(|task| task.kind == "qa-notes").count()
    };
    assert_eq!(parts_read_after_an_edit(8_000), 1);
    assert_eq!(parts_read_after_an_edit(100_000), 0);
    assert!(verdict(&project).read.contains("the whole text"));
}

#[test]
fn the_longest_text_that_is_read_whole_leaves_room_for_a_reply_sent_back() {
    let fits = |project: &Project| {
        project.must_read(|book| Ok(pages::parts(&Subject::Book.work(book)?.text).is_empty()))
    };
    let project = (1..90)
        .rev()
        .map(|n| book_of(1, n * 25))
        .find(fits)
        .unwrap();
    add_controls(&project);
    open(&project, Subject::Book, 8_000);
    let asked = answer(&project, |_, _| {});
    let most_problems = tokens(&"x".repeat(8 * 400));
    for task in asked {
        assert!(
            tokens(&task.prompt.unwrap()) + most_problems <= 7_000,
            "{}",
            task.id
        );
    }
}
