//! Every chapter at once: evaluate them all, mend what they share, then revise each.

use super::{Mended, Stage, systemic};
use crate::book::Book;
use crate::error::Result;
use crate::stages::gate::{self, Licence, report};
use crate::task::{GateJob, Header, Progress};
use crate::text::Fingerprint;

pub(super) fn progress(book: &Book, job: &GateJob) -> Result<Progress> {
    let (mut busy, mut decisions, mut revisable) = (Vec::new(), Vec::new(), Vec::new());
    let mut only_critiques = true;
    for chapter in job.chapters(book)? {
        let may_edit = job.licence(book, chapter)? > Licence::Critique;
        only_critiques &= !may_edit;
        let next = job.next_move(book, chapter)?;
        match next.progress {
            Progress::Work(steps) => {
                revisable.extend(may_edit.then_some(chapter));
                busy.push(((next.revisions, next.stage), steps));
            }
            Progress::Waiting(waiting) => decisions.extend(waiting),
            Progress::Settled => {}
        }
    }
    let mend_sources = || match only_critiques {
        true => Ok(Progress::Settled),
        false => systemic::anti_patterns(book)?.then(|| systemic::next(book, &revisable)),
    };
    let Some((revisions, stage)) = busy.iter().map(|(place, _)| *place).min() else {
        return mend_sources()?
            .then(|| write_report(book))?
            .then(|| Ok(Progress::waiting_on(decisions)));
    };

    let all_level = busy.iter().all(|(place, _)| place.0 == revisions);
    let due = busy
        .into_iter()
        .filter(|(place, _)| *place == (revisions, stage));
    // A rewrite reads its neighbours and changes the outline, so rewrites take turns.
    let at_once = if stage == Stage::Rewrite {
        1
    } else {
        usize::MAX
    };
    let work = Progress::Work(due.take(at_once).flat_map(|(_, steps)| steps).collect());
    if stage <= Stage::Evaluate {
        return Ok(work);
    }
    // Every reading of this wave is in.
    mend_sources()?
        .then(|| {
            if all_level {
                write_report(book)
            } else {
                Ok(Progress::Settled)
            }
        })?
        .then(|| Ok(work))
}

/// Writes the batch report whenever it would say something new.
fn write_report(book: &Book) -> Result<Progress> {
    let (standings, policy, mended) = (
        gate::standings(book)?,
        gate::policy(book)?,
        Mended::of(book)?,
    );
    let body = report::batch(&standings, &gate::findings(book)?, &mended.faults, &policy);
    let digest = Fingerprint::of(&body);
    if digest == mended.reported {
        return Ok(Progress::Settled);
    }
    let header = Header::mechanical("batch-report", "Write the batch report")
        .under("gate")
        .numbered(digest.short());
    Ok(Progress::mechanical(header, move |book| {
        let date = gate::today(book);
        book.write(
            &report::batch_path(&date),
            format!("# Quality gate batch report: {date}\n\n{body}"),
        )?;
        Mended::amend(book, |mended| mended.reported = digest)
    }))
}
