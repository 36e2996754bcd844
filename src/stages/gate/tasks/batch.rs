//! Every chapter at once: evaluate them all, mend what they share, then revise each.

use super::chapter_job::{ChapterJob, RevisionPhase};
use super::systemic;
use crate::book::Book;
use crate::error::Result;
use crate::stages::gate::systemic::{BatchRecord, faults};
use crate::stages::gate::{GateState, GateStatus, Permission, Policy, report};
use crate::task::{GateJob, Header, Progress};
use crate::text::Fingerprint;

pub(super) fn progress(book: &Book, job: &GateJob) -> Result<Progress> {
    let (mut busy, mut decisions, mut revisable) = (Vec::new(), Vec::new(), Vec::new());
    let mut only_critiques = true;
    for number in job.chapters(book)? {
        let chapter = ChapterJob::new(book, job, number)?;
        let may_edit = chapter.permission > Permission::Critique;
        only_critiques &= !may_edit;
        let revisions = match chapter.state.status {
            GateStatus::Stale => 0,
            _ => chapter.state.history.revisions(),
        };
        match chapter.next()? {
            (phase, Progress::Work(steps)) => {
                revisable.extend(may_edit.then_some(number));
                busy.push(((revisions, phase), steps));
            }
            (_, Progress::Waiting(waiting)) => decisions.extend(waiting),
            (_, Progress::Settled) => {}
        }
    }
    let mend_sources = || match only_critiques {
        true => Ok(Progress::Settled),
        false => systemic::anti_patterns(book)?.then(|| systemic::next(book, &revisable)),
    };
    let Some((revisions, phase)) = busy.iter().map(|(reached, _)| *reached).min() else {
        return mend_sources()?
            .then(|| write_report(book))?
            .then(|| Ok(Progress::waiting_on(decisions)));
    };

    let all_level = busy.iter().all(|(reached, _)| reached.0 == revisions);
    busy.retain(|(reached, _)| *reached == (revisions, phase));
    if phase == RevisionPhase::Rewrite {
        // A rewrite reads its neighbours and changes the outline, so rewrites take turns.
        busy.truncate(1);
    }
    let work = Progress::Work(busy.into_iter().flat_map(|(_, steps)| steps).collect());
    match phase <= RevisionPhase::Evaluate {
        true => Ok(work),
        // Every evaluation of this revision is in.
        false if all_level => mend_sources()?
            .then(|| write_report(book))?
            .then(|| Ok(work)),
        false => mend_sources()?.then(|| Ok(work)),
    }
}

/// Writes the batch report whenever it would say something new.
fn write_report(book: &Book) -> Result<Progress> {
    let body = report::batch(&GateState::all(book)?, &faults(book)?, &Policy::of(book)?);
    let digest = Fingerprint::of(&body);
    if digest == BatchRecord::of(book)?.reported {
        return Ok(Progress::Settled);
    }
    let header = Header::mechanical("batch-report", "Write the report on all the chapters")
        .under("gate")
        .numbered(digest.short());
    Ok(Progress::mechanical(header, move |book| {
        let date = book.today();
        let page = format!("# Quality gate batch report: {date}\n\n{body}");
        book.write(&report::batch_path(&date), page)?;
        BatchRecord::amend(book, |record| record.reported = digest)
    }))
}
