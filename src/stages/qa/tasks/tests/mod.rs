//! Books and judges for the tests of QA's tasks.

mod judging;
mod verdicts;

use serde_json::{Value, json};

use super::*;
use crate::book::state::Chapter;
use crate::book::{ChapterMeta, Project, Role, layout};
use crate::planner::tests::text as file;
use crate::planner::{self, ReplyStatus};
use crate::progress::done;
use crate::prompt::tokens;
use crate::stages::gate::{self, History, Permission};
use crate::stages::qa::profile::ProfileSource;
use crate::stages::qa::record::{QaRecord, Setup};
use crate::stages::qa::report::QaReport;
use crate::stages::qa::{ledger, pages, publish};
use crate::task::receipts::{self, Receipt};
use crate::task::{self, Header, Job, Task, Windows};
use crate::testing::{self, Asked, Dice, Script, passage};
use crate::text::Fingerprint;

/// A book whose chapters have been through every step.
fn book_of(chapters: u32, words: usize) -> Project {
    let project = testing::new_book(chapters as usize * words);
    project.must_change(|book| {
        for number in 1..=chapters {
            let (slug, title) = (format!("c{number}"), format!("Heron {number}"));
            let prose = passage(&mut Dice::from(slug.as_str()), words);
            let draft = format!("# {title}\n\n<!-- private -->\nMine {prose}\n");
            book.state_mut()
                .chapters
                .push(Chapter::new(number, slug, title, words));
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
                    Permission::Edit,
                )
            })?;
        }
        book.write(layout::PREMISE, "A ferry pilot, a planned pelican.")
    });
    project
}

fn add_controls(project: &Project) {
    for name in ["one", "two", "three"] {
        let text = format!("# Famous\n\nBar {}", passage(&mut Dice::from(name), 800));
        project.must_change(|book| book.write(&format!("qa/controls/{name}.md"), text));
    }
}

fn edit(project: &Project, chapter: u32) {
    project.must_change(|book| {
        let edited = format!("{}\nThe tide went out.\n", book.draft(chapter)?.source);
        book.write(&layout::draft(chapter), edited)
    });
}

fn open(project: &Project, subject: Subject, window: usize) {
    let windows = Windows::of(window);
    project.must_change(|book| {
        task::open(book, Job::Qa { subject }, Some(windows)).and(planner::settle(book).map(drop))
    });
}

fn tasks(project: &Project) -> Vec<Task> {
    let next = project.must_read(planner::next);
    if matches!(next.job, Job::Qa { .. }) {
        next.tasks
    } else {
        Vec::new()
    }
}

/// The reply of a judge who likes everything, and the book's own words best.
fn kind_reply(task: &Task) -> Value {
    match task.kind {
        "qa-first-read" => testing::qa::ranking(&Asked::of(task), |excerpt| {
            usize::from(excerpt.starts_with("Bar"))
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
            matches!(verdict, ReplyStatus::Accepted),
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
        .map(|task| receipts::name_of(&task.id))
        .collect()
}

fn status(project: &Project) -> QaStatus {
    project.must_read(|book| QaStatus::of(book, &Subject::Book))
}

fn verdict(project: &Project) -> QaReport {
    status(project).present().unwrap().clone()
}

/// Whether `no_unresolved_blockers` and `qa_shipped` find nothing to say of QA.
fn clauses(project: &Project) -> [bool; 2] {
    let done = project.must_read(|book| done::done(book, true));
    ["no_unresolved_blockers", "qa_shipped"].map(|name| {
        !done
            .unmet()
            .any(|(clause, unmet)| clause == name && unmet.reason.starts_with("QA"))
    })
}

fn overrule(project: &Project) -> Result<()> {
    project.change(|book| override_verdict(book, "", "I have thought about it."))
}

fn soulless(task: &Task, reply: &mut Value) {
    if task.kind == "qa-audit" {
        reply["voice"]["verdict"] = "fail".into();
    }
}

/// Runs the final pass to its end under judges who are never satisfied, and who prefer no edit to
/// another. Returns the number of repairs that an editor was asked for, and the decision left.
fn finish(project: &Project, options: BookOptions) -> (usize, Option<Decision>) {
    let script = Script::never_satisfied();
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
                    schema: None,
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
