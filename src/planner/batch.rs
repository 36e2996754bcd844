//! Lets a run work through `gate all` in time that grows only in step with the chapters.
//!
//! Planning that job looks at every chapter, and gives tasks that do not depend on each other's
//! replies. So their names are remembered, and until the last of them each is planned again from
//! its own chapter alone. It is still the disk that is believed: a task that has gone is dropped.

use std::collections::VecDeque;

use super::next::{self, Next, Open};
use super::submit::{self, Submitted};
use super::{jobs, whole_book};
use crate::book::Book;
use crate::error::Result;
use crate::task::{Header, Job, Progress, Step, job};

/// Stands in for [`super::next`] and [`super::submit`] over the turns of one run.
#[derive(Default)]
pub struct Batch {
    /// The tasks that are left of the last plan, in its order.
    left: VecDeque<Header>,
}

impl Batch {
    /// The first tasks, and no more than `most` of them.
    pub fn next(&mut self, book: &Book, most: usize) -> Result<Next> {
        let mut tasks = Vec::new();
        while let Some(header) = self.left.get(tasks.len()).filter(|_| tasks.len() < most) {
            match reopen(book, header)? {
                Some(open) => tasks.push(open.task(book)?),
                None => drop(self.left.remove(tasks.len())),
            }
        }
        if !tasks.is_empty() {
            let (job, decisions) = (job::last_opened(book)?, Vec::new());
            return Ok(Next {
                job,
                tasks,
                decisions,
            });
        }
        let (job, progress) = jobs::current(book)?;
        if let (Job::Gate(gate), Progress::Work(steps)) = (&job, &progress)
            && gate.chapter.is_none()
        {
            self.left = steps.iter().map(|step| step.header()).collect();
        }
        next::first_tasks(book, job, progress, most)
    }

    /// The steps that follow a reply wait for the last task of the batch, as they would anyway.
    pub fn submit(&self, book: &mut Book, id: &str, reply: &str) -> Result<Submitted> {
        let first = self.left.front().filter(|_| self.left.len() > 1);
        let open = first
            .map(|header| reopen(book, header))
            .transpose()?
            .flatten();
        let Some((open, chapter)) = open
            .filter(|open| open.id == id)
            .zip(first.and_then(|it| it.chapter))
        else {
            return submit::submit(book, id, reply);
        };
        let before = book.draft(chapter)?.source.clone();
        let status = submit::take(book, book.clone(), &open, reply)?;
        if book.draft(chapter)?.source != before {
            whole_book::keep_derived_files_fresh(book)?;
        }
        Ok(Submitted::only(status))
    }
}

/// The task of this name as its chapter stands now, if a model can still be asked for it.
fn reopen(book: &Book, header: &Header) -> Result<Option<Open>> {
    let (Job::Gate(job), Some(chapter), Some(_)) =
        (job::last_opened(book)?, header.chapter, header.role)
    else {
        return Ok(None);
    };
    let is_named = |step: &dyn Step| step.header().name == header.name;
    let step = match job.progress_of(book, chapter)? {
        Progress::Work(steps) if job.chapter.is_none() => {
            steps.into_iter().find(|it| is_named(&**it))
        }
        _ => None,
    };
    match step.map(|step| Open::new(book, step)).transpose()? {
        Some(open) if open.stuck(book)?.is_none() => Ok(Some(open)),
        _ => Ok(None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::book::state::Chapter;
    use crate::book::{NewBook, Project};
    use crate::storage::{FixedClock, MemDisk};
    use crate::task::GateJob;
    use crate::testing::{Dice, Script, passage};

    /// Plays `gate all` with a reader who fails every chapter. Returns the ids of its tasks, and
    /// the number of disk calls. Without `remember`, each turn plans the whole job again.
    fn play(chapters: u32, evaluate_only: bool, remember: bool) -> (Vec<String>, usize) {
        let disk = MemDisk::new();
        let project = Project::with(disk.clone(), FixedClock);
        let job = Job::Gate(GateJob {
            evaluate_only,
            ..GateJob::default()
        });
        let start = |book: &mut Book| {
            for number in 1..=chapters {
                let chapter = Chapter::new(number, format!("c{number}"), "T", 60);
                book.state_mut().chapters.push(chapter);
                book.write_draft(number, passage(&mut Dice::from(&*number.to_string()), 60))?;
            }
            job::open(book, job.clone(), None)
        };
        project.create(NewBook::default(), start).unwrap();
        let script = Script::never_satisfied();
        let (mut batch, mut ids, before) = (Batch::default(), Vec::new(), disk.calls());
        loop {
            let task = project
                .must_read(|book| batch.next(book, 2))
                .tasks
                .remove(0);
            if task.kind == "archive" {
                return (ids, disk.calls() - before);
            }
            if !remember {
                batch.left.clear();
            }
            let submitted =
                project.change(|book| batch.submit(book, &task.id, &script.reply(&task)));
            ids.push(task.id);
            if submitted.unwrap().ended.is_some() {
                return (ids, disk.calls() - before);
            }
        }
    }

    #[test]
    fn a_batch_asks_what_a_fresh_plan_would() {
        assert_eq!(play(3, false, true).0, play(3, false, false).0);
    }

    #[test]
    fn a_critique_of_every_chapter_reads_the_disk_in_step_with_their_number() {
        let [(_, few), (ids, many)] = [4, 24].map(|chapters| play(chapters, true, true));
        assert!(ids.len() == 24 && many <= few * 7, "{few}, {many}");
    }
}
