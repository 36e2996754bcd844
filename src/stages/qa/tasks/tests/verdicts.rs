//! What a verdict does to the book: staleness, holds, overrides and repairs.

use super::*;
use crate::testing::imported;

#[test]
fn a_ship_is_bound_to_its_text_and_never_judged_twice() {
    let project = book_of(2, 300);
    assert_eq!(clauses(&project), [true, false]);
    let asked = judge(&project, |_, _| {});
    assert_eq!(
        names(&asked),
        [
            "qa-first-read/opening/1",
            "qa-audit",
            "qa-skeptic/1",
            "qa-skeptic/2",
            "qa-skeptic/3"
        ]
    );
    assert!(asked.iter().all(|task| task.clean_context));
    assert_eq!(
        (status(&project).overall(), clauses(&project)),
        (Some(Overall::Ship), [true, true])
    );
    let published = file(&project, publish::MARKDOWN);
    assert!(
        published.contains("No bracket ran") && published.contains("unverifiable"),
        "{published}"
    );
    assert!(judge(&project, |_, _| {}).is_empty());
    assert_eq!(
        file(&project, ledger::LESSONS)
            .matches("Check who pays.")
            .count(),
        1
    );
    assert_eq!(file(&project, ledger::RUN_LEDGER), "");

    edit(&project, 2);
    assert_eq!(
        (status(&project).overall(), clauses(&project)),
        (None, [true, false])
    );
}

#[test]
fn a_new_title_leaves_every_verdict_and_lesson_as_it_was() {
    let project = book_of(6, 100);
    open(&project, Subject::Chapter(2), 100_000);
    answer(&project, |_, _| {});
    judge(&project, |_, _| {});
    let lessons = file(&project, ledger::LESSONS);
    for title in ["Cinders", "Slag", "Ash"] {
        project.must_change(|book| crate::chapters::retitle(book, 2, title).map(drop));
        assert!(file(&project, &layout::draft(2)).contains(title));
        let all = project.must_read(status::of_manuscript);
        assert_eq!(
            [all[0].overall(), all[2].overall()],
            [Some(Overall::Ship); 2]
        );
        assert!(judge(&project, |_, _| {}).is_empty());
    }
    assert_eq!(file(&project, ledger::LESSONS), lessons);
}

#[test]
fn a_hold_for_a_human_outlives_everything_but_a_decision() {
    let project = book_of(2, 200);
    open(&project, Subject::Chapter(2), 100_000);
    let task = advance_to(&project, "qa-audit");
    let mut reply = kind_reply(&task);
    reply["real_people"] = json!([{"who": "Mr Oak", "quote": "Mine", "reason": "His street.", "ground": "identifying-details"}]);
    testing::submit(&project, &task, &reply.to_string());

    project.must_change(|book| {
        book.state_mut().chapters.pop();
        book.remove(&layout::chapter_dir(2))
            .and(book.remove(&layout::chapter_records(2)))
    });
    edit(&project, 1);
    judge(&project, soulless);
    assert_eq!(
        (verdict(&project).verdict.overall, clauses(&project)),
        (Overall::HoldForHuman, [false, false])
    );
    assert!(
        matches!(finish(&project, BookOptions::default()), (0, Some(decision)) if decision.blocking)
    );

    overrule(&project).unwrap();
    assert_eq!(status(&project).overall(), Some(Overall::Repair));
    overrule(&project).unwrap();
    assert_eq!(clauses(&project), [true, true]);
    assert_eq!(project.must_read(done::listed_waivers).len(), 2);
    assert!(file(&project, publish::MARKDOWN).contains("The hold on Mr Oak was lifted"));
}

#[test]
fn skipped_steps_are_named_and_cannot_be_overridden() {
    let project = book_of(2, 200);
    project.must_change(|book| {
        book.set_meta(2, imported())?;
        book.remove(&layout::chapter_record(2, "gate.json"))?;
        [1, 2]
            .into_iter()
            .try_for_each(|n| book.write(&layout::chapter_file(n, layout::BEATS), " "))
    });
    judge(&project, |_, _| {});
    let missing = [
        "working/manuscript/chapter-01/beats.md",
        "working/.novel/chapters/chapter-02/gate.json",
    ];
    assert_eq!(verdict(&project).evidence.missing(), missing);
    assert!(file(&project, publish::MARKDOWN).contains("NON-CANONICAL RUN"));
    assert!(
        overrule(&project)
            .unwrap_err()
            .to_string()
            .contains("NON-CANONICAL")
    );
    assert_eq!(clauses(&project), [true, false]);
    assert!(
        matches!(finish(&project, BookOptions::default()), (0, Some(decision)) if !decision.blocking)
    );
}

#[test]
fn the_thread_is_lost_where_a_writer_last_lacked_the_frozen_block() {
    let receipt = |id: &str, role, chapter, block: Option<&str>| Receipt {
        id: format!("{id}@0"),
        kind: String::new(),
        role: Some(role),
        chapter: Some(chapter),
        reply: Fingerprint::default(),
        frozen: block.map(Fingerprint::of),
        left_out: Vec::new(),
        prompt_tokens: 0,
        reply_tokens: 0,
    };
    let receipts = [
        receipt("redone", Role::Writer, 1, None),
        receipt("redone", Role::Writer, 1, Some("first")),
        receipt("later", Role::Writer, 1, Some("second")),
        receipt("bare", Role::Writer, 1, None),
        receipt("critique", Role::Critic, 1, None),
        receipt("elsewhere", Role::Writer, 2, None),
    ];
    let thread = integrity::thread(&receipts, &[1]);
    assert_eq!(
        (thread.prompts, thread.lost, thread.versions),
        (3, vec!["bare".to_owned()], 2)
    );
}

#[test]
fn a_song_cannot_ship_without_controls() {
    let project = testing::new_book(1_000);
    let subject = Subject::File("song.md".to_owned());
    let text = format!("## LYRICS\n{}", passage(&mut Dice::from("song"), 200));
    let setup = Setup {
        profile: ProfileSource::Shipped("music".to_owned()),
        text,
        ..Setup::default()
    };
    project.must_change(|book| prepare(book, &subject, setup));
    open(&project, subject.clone(), 8_000);
    assert_eq!(answer(&project, |_, _| {}).len(), 5);
    let report = project
        .must_read(|book| QaStatus::of(book, &subject))
        .report
        .unwrap();
    let bare = report
        .verdict
        .findings
        .iter()
        .find(|finding| finding.check == "no-controls");
    assert!(!bare.unwrap().liftable);
    assert_eq!(clauses(&project), [true, false]);
}

#[test]
fn the_final_pass_spends_three_repairs_whether_or_not_they_change_anything() {
    for idle in [false, true] {
        let project = book_of(2, 300);
        project.must_change(|book| if idle { book.write("idle", "") } else { Ok(()) });
        let before = [1, 2].map(|n| file(&project, &layout::draft(n)));
        let (repairs, decision) = finish(&project, BookOptions::default());
        let decision = decision.unwrap();
        assert_eq!(
            (repairs, status(&project).overall()),
            (3, Some(Overall::Fail))
        );
        assert!(
            decision.blocking && decision.reason.contains("REDIRECT: "),
            "{}",
            decision.reason
        );
        assert_eq!(decision.commands[0], "novel qa override --why TEXT");
        assert_eq!(
            [1, 2].map(|n| file(&project, &layout::draft(n)) == before[n as usize - 1]),
            [idle, true]
        );
        assert_eq!(finish(&project, BookOptions::default()).0, 0);

        overrule(&project).unwrap();
        assert_eq!(finish(&project, BookOptions::default()), (0, None));
        edit(&project, 2);
        assert_eq!(finish(&project, BookOptions::default()).0, 3);
    }
}

#[test]
fn repairs_keep_off_locked_and_imported_chapters() {
    for (locked, imported, allow_edits, repairs) in [
        (true, false, true, 0),
        (false, true, false, 0),
        (false, true, true, 3),
    ] {
        let project = book_of(1, 300);
        project.must_change(|book| {
            book.set_meta(
                1,
                ChapterMeta {
                    locked,
                    imported,
                    ..ChapterMeta::default()
                },
            )
        });
        let (made, decision) = finish(
            &project,
            BookOptions {
                allow_edits,
                ..BookOptions::default()
            },
        );
        assert_eq!((made, decision.unwrap().blocking), (repairs, true));
        let spent = project
            .must_read(|book| QaRecord::of(book, &Subject::Book))
            .attempts
            .len();
        assert_eq!(spent, repairs);
    }
}

#[test]
fn a_chapters_own_repair_blocks_the_book_until_its_text_changes() {
    let project = book_of(2, 200);
    open(&project, Subject::Chapter(2), 100_000);
    answer(&project, soulless);
    judge(&project, |_, _| {});
    assert_eq!(clauses(&project), [false, true]);
    let decision = finish(&project, BookOptions::default()).1.unwrap();
    assert_eq!(
        decision.commands[0],
        "novel qa override --chapter 2 --why TEXT"
    );
    edit(&project, 2);
    assert_eq!(clauses(&project), [true, false]);
}

#[test]
fn an_unwritten_chapter_fails_without_a_call() {
    let project = book_of(2, 200);
    project.must_change(|book| book.write(&layout::draft(2), "# Heron 2\n\nTBD\n"));
    assert!(judge(&project, |_, _| {}).is_empty());
    assert!(
        status(&project)
            .summary()
            .contains("FAIL of the book. Empty, or only a placeholder: chapter 2")
    );
}

#[test]
fn new_controls_need_a_new_first_read_before_any_override() {
    let project = book_of(1, 200);
    judge(&project, soulless);
    add_controls(&project);
    assert!(
        overrule(&project)
            .unwrap_err()
            .to_string()
            .contains("no verdict")
    );
    assert_eq!(
        names(&judge(&project, |_, _| {})),
        ["qa-first-read/opening/1"]
    );
    overrule(&project).unwrap();
    assert_eq!(status(&project).overall(), Some(Overall::Ship));
}
