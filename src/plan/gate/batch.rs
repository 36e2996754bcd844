//! Every chapter at once: evaluate them all, mend what they share, then revise each.

use super::{GateJob, Mended, Stage, systemic};
use crate::error::Result;
use crate::gate::{self, Licence, report};
use crate::plan::{Header, Progress};
use crate::project::Book;
use crate::text::Fingerprint;

pub(super) fn progress(book: &Book, job: &GateJob) -> Result<Progress> {
    let (mut busy, mut decisions, mut revisable) = (Vec::new(), Vec::new(), Vec::new());
    for chapter in job.chapters(book)? {
        let next = job.next_move(book, chapter)?;
        match next.progress {
            Progress::Work(steps) => {
                revisable
                    .extend((job.licence(book, chapter)? > Licence::Critique).then_some(chapter));
                busy.push(((next.revisions, next.stage), steps));
            }
            Progress::Waiting(waiting) => decisions.extend(waiting),
            Progress::Settled => {}
        }
    }
    let Some(earliest) = busy.iter().map(|(place, _)| *place).min() else {
        return write_report(book)?.then(|| Ok(Progress::waiting_on(decisions)));
    };
    let none_ahead = busy.iter().all(|(place, _)| place.0 == earliest.0);
    let due = busy
        .into_iter()
        .filter(|(place, _)| *place == earliest)
        .map(|(_, steps)| steps);
    // A rewrite reads its neighbours and changes the outline, so rewrites take turns.
    let at_once = if earliest.1 == Stage::Rewrite {
        1
    } else {
        usize::MAX
    };
    let work = Progress::Work(due.take(at_once).flatten().collect());
    match earliest.1 {
        Stage::Compare | Stage::Rewrite | Stage::Evaluate => Ok(work),
        Stage::Conclude | Stage::Edit => systemic::next(book, &revisable)?
            .then(|| {
                if none_ahead {
                    write_report(book)
                } else {
                    Ok(Progress::Settled)
                }
            })?
            .then(|| Ok(work)),
    }
}

/// Writes the batch report whenever it would say something new.
fn write_report(book: &Book) -> Result<Progress> {
    let (standings, policy, mended) = (
        gate::standings(book)?,
        gate::policy(book)?,
        Mended::of(book)?,
    );
    let body = report::batch(
        &standings,
        &gate::findings(&standings, &policy),
        &mended.faults,
        &policy,
    );
    let digest = Fingerprint::of(&body);
    if digest == mended.reported {
        return Ok(Progress::Settled);
    }
    let header = Header::mechanical("batch-report", "Write the batch report")
        .under("gate")
        .numbered(digest.short());
    Ok(Progress::chore(header, move |book| {
        let date = gate::today(book);
        book.write(
            &report::batch_path(&date),
            format!("# Quality gate batch report: {date}\n\n{body}"),
        )?;
        Mended::amend(book, |mended| mended.reported = digest)
    }))
}
