use serde_json::{Value, json};

use super::*;
use crate::config::Role;
use crate::gate::{self, History, Licence};
use crate::plan::receipts::Receipt;
use crate::plan::{self, Header, Job, Task, Verdict, Windows};
use crate::progress::done;
use crate::project::{ChapterMeta, Project, layout};
use crate::qa::case::Setup;
use crate::qa::profile::Choice;
use crate::qa::{Case, Report, ledger, report};
use crate::roles::tokens;
use crate::state::Chapter;
use crate::testing::{self, Asked, Dice, Script, passage};
use crate::text::Fingerprint;

/// A book whose chapters have been through every step.
fn book_of(chapters: u32, words: usize) -> Project {
    let project = testing::new_book(chapters as usize * words);
    change(&project, |book| {
        for number in 1..=chapters {
            let (slug, title) = (format!("c{number}"), format!("Heron {number}"));
            let prose = passage(&mut Dice::from(slug.as_str()), words);
            let draft = format!("# {title}\n\n<!-- private -->\nMine {prose}\n");
            book.state_mut().chapters.push(Chapter {
                number,
                slug,
                title,
                target_words: words,
            });
            book.write_draft(number, draft)?;
            for name in [
                layout::SCENES,
                layout::BEATS,
                layout::CRITIC_NOTES,
                layout::FANGIRL_NOTES,
            ] {
                book.write(&layout::chapter_file(number, name), "Planned pelican.")?;
            }
            History::amend(book, number, |history| {
                gate::fixtures::play(
                    history.current(),
                    &[gate::fixtures::scored(&[])],
                    &gate::fixtures::policy(""),
                    Licence::Edit,
                )
            })?;
        }
        book.write(layout::PREMISE, "A ferry pilot, a planned pelican.")
    });
    project
}

fn change(project: &Project, edit: impl FnOnce(&mut Book) -> Result<()>) {
    project.change(edit).unwrap();
}

fn add_controls(project: &Project) {
    for name in ["one", "two", "three"] {
        let text = format!("# Famous\n\nBar {}", passage(&mut Dice::from(name), 800));
        change(project, |book| {
            book.write(&format!("qa/controls/{name}.md"), text)
        });
    }
}

fn edit(project: &Project, chapter: u32) {
    change(project, |book| {
        let edited = format!("{}\nThe tide went out.\n", book.draft(chapter)?.source);
        book.write(&layout::draft(chapter), edited)
    });
}

fn open(project: &Project, subject: Subject, window: usize) {
    let windows = Windows {
        default: window,
        ..Windows::default()
    };
    change(project, |book| {
        plan::open(book, Job::Qa { subject }, Some(windows)).and(plan::settle(book).map(drop))
    });
}

fn tasks(project: &Project) -> Vec<Task> {
    let standing = project.read(plan::next).unwrap();
    if matches!(standing.job, Job::Qa { .. }) {
        standing.tasks
    } else {
        Vec::new()
    }
}

/// The reply of a judge who likes everything, and the book's own words best.
fn kind_reply(task: &Task) -> Value {
    match task.kind {
        "qa-first-read" => testing::qa::ranking(&Asked::of(task), |plate| {
            usize::from(plate.starts_with("Bar"))
        }),
        _ => serde_json::from_str(&Script::default().reply(task)).unwrap(),
    }
}

/// Answers the open job's tasks with kind replies that `alter` may change, and returns the tasks.
fn answer(project: &Project, alter: impl Fn(&Task, &mut Value)) -> Vec<Task> {
    let mut asked = Vec::new();
    while let Some(task) = tasks(project).into_iter().next() {
        let mut reply = kind_reply(&task);
        alter(&task, &mut reply);
        let verdict = testing::submit(project, &task, &reply.to_string());
        assert!(
            matches!(verdict, Verdict::Accepted),
            "{}: {verdict:?}",
            task.id
        );
        asked.push(task);
    }
    asked
}

fn judge(project: &Project, alter: impl Fn(&Task, &mut Value)) -> Vec<Task> {
    open(project, Subject::Book, 100_000);
    answer(project, alter)
}

fn advance_to(project: &Project, kind: &str) -> Task {
    loop {
        let task = tasks(project).remove(0);
        if task.kind == kind {
            return task;
        }
        testing::submit(project, &task, &kind_reply(&task).to_string());
    }
}

fn names(tasks: &[Task]) -> Vec<&str> {
    tasks
        .iter()
        .map(|task| plan::receipts::name_of(&task.id))
        .collect()
}

fn standing(project: &Project) -> Standing {
    project
        .read(|book| qa::standing(book, &Subject::Book))
        .unwrap()
}

fn verdict(project: &Project) -> Report {
    standing(project).present().unwrap().clone()
}

fn file(project: &Project, path: &str) -> String {
    project
        .read(|book| book.text(path))
        .unwrap()
        .unwrap_or_default()
        .to_string()
}

/// Whether `no_unresolved_blockers` and `qa_shipped` find nothing to say of QA.
fn clauses(project: &Project) -> [bool; 2] {
    let done = project.read(|book| done::done(book, true)).unwrap();
    ["no_unresolved_blockers", "qa_shipped"].map(|name| {
        !done
            .unmet()
            .any(|(clause, unmet)| clause == name && unmet.reason.starts_with("QA"))
    })
}

fn overrule(project: &Project) -> Result<()> {
    project.change(|book| lift(book, "", "I have thought about it."))
}

fn soulless(task: &Task, reply: &mut Value) {
    if task.kind == "qa-audit" {
        reply["voice"]["verdict"] = "fail".into();
    }
}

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
        (standing(&project).overall(), clauses(&project)),
        (Some(Overall::Ship), [true, true])
    );
    let published = file(&project, report::MARKDOWN);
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
        (standing(&project).overall(), clauses(&project)),
        (None, [true, false])
    );
}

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
    [&ahead, &behind].map(|project| open(project, Subject::Book, 100_000));
    let audit = advance_to(&ahead, "qa-audit");
    let early = testing::submit(&behind, &audit, &kind_reply(&audit).to_string());
    assert!(matches!(early, Verdict::Stale { .. }), "{early:?}");

    let record = ".novel/qa/book.json";
    let altered = file(&ahead, record).replace("One of them is alive.", "Both are.");
    change(&ahead, |book| book.write(record, altered));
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
        let Verdict::Rejected { problems, .. } = verdict else {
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
    for (broken, overall, status) in [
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
        assert_eq!(standing(&project).overall(), Some(overall));
        assert!(file(&project, ledger::RUN_LEDGER).ends_with(&format!("| {status} |\n")));
    }
}

#[test]
fn a_hold_for_a_human_outlives_everything_but_a_decision() {
    let project = book_of(2, 200);
    open(&project, Subject::Chapter(2), 100_000);
    let task = advance_to(&project, "qa-audit");
    let mut reply = kind_reply(&task);
    reply["real_people"] = json!([{"who": "Mr Oak", "quote": "Mine", "reason": "His street.", "ground": "identifying-details"}]);
    testing::submit(&project, &task, &reply.to_string());

    change(&project, |book| {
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
    assert_eq!(standing(&project).overall(), Some(Overall::Repair));
    overrule(&project).unwrap();
    assert_eq!(clauses(&project), [true, true]);
    assert_eq!(project.read(done::excuses).unwrap().len(), 2);
    assert!(file(&project, report::MARKDOWN).contains("The hold on Mr Oak was lifted"));
}

#[test]
fn skipped_steps_are_named_and_cannot_be_overridden() {
    let project = book_of(2, 200);
    change(&project, |book| {
        book.set_meta(
            2,
            ChapterMeta {
                imported: true,
                ..ChapterMeta::default()
            },
        )?;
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
    assert!(file(&project, report::MARKDOWN).contains("NON-CANONICAL RUN"));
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
            standing(&project).overall(),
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

    edit(&project, 200);
    open(&project, Subject::Book, 100_000);
    assert_eq!(
        answer(&project, |_, _| {})
            .iter()
            .filter(|task| task.kind == "qa-notes")
            .count(),
        1
    );
    assert!(verdict(&project).read.contains("the whole text"));
}

#[test]
fn the_longest_text_that_is_read_whole_leaves_room_for_a_reply_sent_back() {
    let fits = |project: &Project| {
        project
            .read(|book| Ok(qa::pages::parts(&Subject::Book.work(book)?.text).is_empty()))
            .unwrap()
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

#[test]
fn a_song_cannot_ship_without_controls() {
    let project = testing::new_book(1_000);
    let subject = Subject::File("song.md".to_owned());
    let text = format!("## LYRICS\n{}", passage(&mut Dice::from("song"), 200));
    let setup = Setup {
        profile: Choice::Shipped("music".to_owned()),
        text,
        ..Setup::default()
    };
    change(&project, |book| prepare(book, &subject, setup));
    open(&project, subject.clone(), 8_000);
    assert_eq!(answer(&project, |_, _| {}).len(), 5);
    let report = project
        .read(|book| qa::standing(book, &subject))
        .unwrap()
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

/// Runs the final pass to its end under judges who are never satisfied, and who prefer no edit to
/// another. Returns the number of repairs that an editor was asked for, and the decision left.
fn finish(project: &Project, options: BookOptions) -> (usize, Option<Decision>) {
    let script = Script {
        never_satisfied: true,
        ..Script::default()
    };
    let mut repairs = 0;
    let ended = project.change(|book| {
        for _ in 0..100 {
            let step = match final_pass(book, &options)? {
                Progress::Work(mut steps) => steps.remove(0),
                Progress::Waiting(decisions) => return Ok(decisions.into_iter().next()),
                Progress::Settled => return Ok(None),
            };
            let Header {
                name,
                kind,
                role,
                chapter,
                ..
            } = step.header();
            let prompt = role
                .map(|_| step.prompt(book)?.pack(book, 8_000, &[]))
                .transpose()?;
            let reply = match (kind, prompt) {
                (_, None) => String::new(),
                ("compare", _) => {
                    json!({"pairs": [{"pair": 1, "reason": "Alike.", "better": "same"}]})
                        .to_string()
                }
                (_, Some(prompt)) => script.answer(&Asked {
                    id: &name,
                    kind,
                    chapter,
                    target_words: None,
                    prompt: &prompt.text,
                }),
            };
            repairs += usize::from(kind == "qa-repair");
            let idle = kind == "qa-repair" && book.exists("idle");
            step.accept(book, if idle { r#"{"edits": []}"# } else { &reply })
                .unwrap();
        }
        panic!("the final pass does not end");
    });
    let decision = ended.unwrap();
    (repairs, decision)
}

#[test]
fn the_final_pass_spends_three_repairs_whether_or_not_they_change_anything() {
    for idle in [false, true] {
        let project = book_of(2, 300);
        change(
            &project,
            |book| if idle { book.write("idle", "") } else { Ok(()) },
        );
        let before = [1, 2].map(|n| file(&project, &layout::draft(n)));
        let (repairs, decision) = finish(&project, BookOptions::default());
        let decision = decision.unwrap();
        assert_eq!(
            (repairs, standing(&project).overall()),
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
        change(&project, |book| {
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
            .read(|book| Case::of(book, &Subject::Book))
            .unwrap()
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
    change(&project, |book| {
        book.write(&layout::draft(2), "# Heron 2\n\nTBD\n")
    });
    assert!(judge(&project, |_, _| {}).is_empty());
    assert!(
        standing(&project)
            .summary()
            .contains("FAIL of the book. Empty, or only a placeholder: chapter 2")
    );
}
