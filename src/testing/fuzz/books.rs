//! Writes a book with the scripted model, and at each step spoils its reply or one of its files.

use std::collections::BTreeMap;
use std::panic;

use super::{Trial, fuzz, mutate, only_bugs, pick};
use crate::book::{Book, NewBook, Project};
use crate::chapters;
use crate::error::{Error, Result};
use crate::planner::{self, Next, ReplyStatus};
use crate::progress::done::done;
use crate::progress::reconcile::reconcile;
use crate::progress::{self, check};
use crate::report::{self, Spending};
use crate::storage::{FixedClock, MemDisk};
use crate::task::{DecisionKind, Task};
use crate::testing::{Dice, Script};

/// Far above what the budgets allow a book of two chapters.
const MOST_STEPS: usize = 600;

/// Written by every step.
const ROUTINE: [&str; 3] = ["/tasks/", "/history/", "log.md"];

type Files = BTreeMap<String, Vec<u8>>;

#[test]
fn no_reply_breaks_the_book() {
    fuzz(|trial| {
        write_a_book(trial, |trial, _, project, task, good| {
            let mut accepted = None;
            for _ in 0..if trial.is_long { 4 } else { 1 } {
                let (reply, what) = mutate::document(&mut trial.dice, good);
                let try_it = |_: &mut Dice| project.read(|book| accepts(book, task, &reply));
                if trial.case(&format!("{} {what}", task.id), try_it) == Some(true) {
                    accepted = Some(reply);
                }
            }
            accepted.filter(|_| trial.dice.roll(3) == 0)
        });
    });
}

#[test]
fn no_file_of_a_book_breaks_a_command() {
    fuzz(|trial| {
        let mut before = Files::new();
        write_a_book(trial, |trial, disk, _, task, _| {
            let files = disk.files();
            let is_read =
                |path: &&String| !path.contains("/objects/") && !path.contains("/replies/");
            let all = Vec::from_iter(files.keys().filter(is_read));
            // What the last step wrote is what the next is likeliest to read.
            let mut fresh = all.clone();
            fresh.retain(|path| {
                before.get(*path) != files.get(*path)
                    && !ROUTINE.iter().any(|name| path.contains(name))
            });
            let cases = if trial.is_long {
                3
            } else {
                usize::from(trial.dice.roll(4) == 0)
            };
            for _ in 0..cases {
                let among = if fresh.is_empty() || trial.dice.roll(3) == 0 {
                    &all
                } else {
                    &fresh
                };
                let path = *pick(&mut trial.dice, among);
                let good = String::from_utf8_lossy(&files[path]);
                let (spoilt, what) = mutate::document(&mut trial.dice, &good);
                let copy = MemDisk::new();
                files.iter().for_each(|(path, bytes)| copy.put(path, bytes));
                copy.put(path, spoilt);
                trial.case(&format!("before {}, {path} {what}", task.id), |dice| {
                    use_every_way(&Project::with(copy, FixedClock), dice)
                });
            }
            before = files;
            None
        });
    });
}

/// `meddle` sees each task with its good reply, and may give another to submit instead.
fn write_a_book(
    trial: &mut Trial,
    mut meddle: impl FnMut(&mut Trial, &MemDisk, &Project, &Task, &str) -> Option<String>,
) {
    let disk = MemDisk::new();
    let project = Project::with(disk.clone(), FixedClock);
    let new = NewBook {
        premise: Some("A ferry pilot hides a debt from her crew.".to_owned()),
        ..NewBook::new("Slack Water", 1_000)
    };
    project.create(new, |_| Ok(())).unwrap();
    let spite = [0, 30, 70][trial.seed as usize % 3];
    let length = [1.0, 0.7, 1.0, 1.3][trial.seed as usize % 4];
    for _ in 0..MOST_STEPS {
        let Some(standing) = trial.case("next", |_| project.read(goes_on)) else {
            return;
        };
        let Some(task) = standing.tasks.first() else {
            trial.case("the end", |_| {
                project.read(|book| has_ended(book, &standing))
            });
            return;
        };
        let never_satisfied = trial.dice.roll(100) < spite;
        let script = Script {
            chapters: Some(2),
            length,
            never_satisfied,
        };
        let Some(good) = reply(&script, task) else {
            return;
        };
        let reply = meddle(trial, &disk, &project, task, &good).unwrap_or(good);
        let submit = |_: &mut Dice| {
            project
                .change(|book| planner::submit(book, &task.id, &reply))
                .map_err(as_bug)
        };
        if trial
            .case(&format!("submit {} {reply:?}", task.id), submit)
            .is_none()
        {
            return;
        }
    }
    trial.case("the end", |_| {
        Err::<(), _>(Error::bug("the planner never stops"))
    });
}

/// `None` where spoilt material leaves the script nothing to quote, which is no fault of the product.
fn reply(script: &Script, task: &Task) -> Option<String> {
    panic::catch_unwind(panic::AssertUnwindSafe(|| script.reply(task))).ok()
}

fn accepts(book: &Book, task: &Task, reply: &str) -> Result<bool> {
    let mut book = book.clone();
    let verdict = planner::submit(&mut book, &task.id, reply)
        .map_err(as_bug)?
        .status;
    let is_accepted = matches!(verdict, ReplyStatus::Accepted);
    if is_accepted && goes_on(&book)?.tasks.iter().any(|next| next.id == task.id) {
        return Err(Error::bug("an accepted task is asked again"));
    }
    Ok(is_accepted)
}

/// What must hold of a book that only replies have touched.
fn goes_on(book: &Book) -> Result<Next> {
    let standing = planner::next(book).map_err(as_bug)?;
    if let Some(violation) = check::check(book).map_err(as_bug)?.first() {
        return Err(Error::bug(violation.reason.clone()));
    }
    match standing
        .decisions
        .iter()
        .find(|decision| decision.kind == DecisionKind::Mend)
    {
        Some(decision) => Err(Error::bug(decision.reason.clone())),
        None => Ok(standing),
    }
}

fn has_ended(book: &Book, standing: &Next) -> Result<()> {
    report::render(book, &Spending::default()).map_err(as_bug)?;
    match done(book, true).map_err(as_bug)?.unmet().next() {
        Some((_, unmet)) if standing.decisions.is_empty() => Err(Error::bug(unmet.reason.clone())),
        _ => Ok(()),
    }
}

fn as_bug(error: Error) -> Error {
    Error::bug(error.located())
}

/// Reads the book as each command does, reshapes it, and writes on for a few steps.
fn use_every_way(project: &Project, dice: &mut Dice) -> Result<()> {
    project.read(|book| {
        only_bugs(match dice.roll(4) {
            0 => report::render(book, &Spending::default()).map(drop),
            1 => done(book, true).map(drop),
            _ => done(book, false).map(drop),
        })?;
        only_bugs(reconcile(&mut book.clone()))?;
        only_bugs(progress::advance_phase(&mut book.clone(), None))?;
        let book = &mut book.clone();
        only_bugs(match dice.roll(5) {
            0 => chapters::relocate(book, 1, 2),
            1 => chapters::merge(book, 1, 2),
            2 => chapters::remove(book, 1),
            3 => chapters::rewrite(book, 1, "Slower."),
            _ => chapters::retitle(book, 1, &mutate::noise(dice, 3)),
        })
    })?;
    for _ in 0..3 {
        let standing = project.read(planner::next)?;
        let Some(task) = standing.tasks.first() else {
            break;
        };
        let script = Script {
            never_satisfied: dice.roll(3) == 0,
            ..Script::default()
        };
        let Some(reply) = reply(&script, task) else {
            break;
        };
        project.change(|book| planner::submit(book, &task.id, &reply))?;
    }
    Ok(())
}
