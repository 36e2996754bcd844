//! The critic's loop: criticise, edit, and criticise again, four passes at most.

pub mod blockers;
mod criticise;
mod edit;
mod findings;
mod page;

use self::criticise::Criticise;
use self::edit::EditForCritic;
pub use self::page::annotations;
use super::drafting::record::{CriticLoop, PipelineRecord};
use crate::book::annotation::Severity;
use crate::book::{Book, layout};
use crate::command::Command;
use crate::error::Result;
use crate::task::{Decision, DecisionKind, Header, Progress};

const MOST_PASSES: u32 = 4;

#[derive(Debug, PartialEq, Eq)]
enum NextStep {
    Criticise {
        pass: u32,
    },
    Edit,
    /// The editor could not change the text, so another pass would only say the same.
    GiveUp,
    Done,
}

/// What the files say, beside the record.
#[derive(Clone, Copy, Default)]
struct OnDisk {
    notes: bool,
    live_blocker: bool,
    changed: bool,
    by_person: bool,
    editable: bool,
}

fn next_step(so_far: &CriticLoop, disk: OnDisk) -> NextStep {
    let worst = so_far.findings.iter().map(|finding| finding.severity).min();
    let afresh = NextStep::Criticise { pass: 1 };
    if !disk.notes || (so_far.passes == 0 && disk.live_blocker) {
        afresh
    } else if so_far.passes == 0 || so_far.ended {
        if disk.live_blocker && disk.changed && disk.by_person {
            afresh
        } else {
            NextStep::Done
        }
    } else if disk.changed && disk.by_person {
        afresh
    } else if disk.changed || !worst.is_some_and(Severity::is_serious) {
        NextStep::Criticise {
            pass: so_far.passes.saturating_add(1),
        }
    } else if !disk.editable {
        NextStep::Done
    } else if so_far.edits == 0 || (so_far.edits == 1 && worst == Some(Severity::Blocker)) {
        NextStep::Edit
    } else {
        NextStep::GiveUp
    }
}

pub fn progress(book: &Book, chapter: u32, editable: bool) -> Result<Progress> {
    let so_far = &PipelineRecord::of(book, chapter)?.critic;
    let disk = OnDisk {
        notes: book.has_text(&page::path(chapter))?,
        live_blocker: !blockers::live(book, chapter)?.is_empty(),
        changed: so_far.judged != Some(book.draft(chapter)?.fingerprint()),
        by_person: book.edited_by_person(chapter)?,
        editable,
    };
    Ok(match next_step(so_far, disk) {
        NextStep::Criticise { pass } => Progress::step(Criticise { chapter, pass }),
        NextStep::Edit => Progress::step(EditForCritic {
            chapter,
            so_far: so_far.clone(),
        }),
        NextStep::GiveUp => {
            let summary = format!("Stop criticising chapter {chapter}, whose text did not change");
            let header = Header::mechanical("end-critique", summary).chapter(chapter);
            Progress::mechanical(header, move |book| end(book, chapter))
        }
        NextStep::Done => Progress::Settled,
    })
}

/// The decision for blockers that outlived the loop.
pub fn blockers(book: &Book, chapter: u32, editable: bool) -> Result<Progress> {
    let live = blockers::live(book, chapter)?;
    let Some(first) = live.first() else {
        return Ok(Progress::Settled);
    };
    let reason = format!(
        "Chapter {chapter} has a live blocker in {}: {}. Mend the draft and the critic will read it again, or let it stand.",
        layout::shown(&page::path(chapter)),
        first.label.trim_end_matches('.'),
    );
    let mut commands = vec![Command::WaiveBlocker(chapter)];
    if !editable && !book.meta(chapter)?.locked {
        commands.push(Command::RunAllowEdits);
    }
    Ok(Progress::waiting(
        Decision::new(DecisionKind::Blocker, chapter, reason, commands).chapter(chapter),
    ))
}

/// Ends the loop. Serious findings that are left go to the log, and to the knitting circle.
fn end(book: &mut Book, chapter: u32) -> Result<()> {
    PipelineRecord::amend(book, chapter, |record| record.critic.ended = true)?;
    let left = PipelineRecord::of(book, chapter)?.critic.serious_faults();
    if !left.is_empty() {
        book.log(format!(
            "The critic's loop left chapter {chapter} with: {}.",
            left.join("; ")
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::NextStep::{Done, Edit, GiveUp};
    use super::*;
    use crate::book::annotation::Annotation;

    #[test]
    fn each_state_of_the_loop_has_one_next_step() {
        let after = |passes, severity, edits, ended| {
            let findings = vec![Annotation {
                severity,
                ..Annotation::default()
            }];
            CriticLoop {
                passes,
                findings,
                edits,
                ended,
                ..CriticLoop::default()
            }
        };
        let disk = OnDisk {
            notes: true,
            editable: true,
            ..OnDisk::default()
        };
        let changed = OnDisk {
            changed: true,
            ..disk
        };
        let by_hand = OnDisk {
            by_person: true,
            ..changed
        };
        let locked = OnDisk {
            editable: false,
            ..disk
        };
        let blocked = |disk| OnDisk {
            live_blocker: true,
            ..disk
        };
        let pass = |pass| NextStep::Criticise { pass };
        let check = |so_far: &CriticLoop, disk, expected, case: &str| {
            assert_eq!(next_step(so_far, disk), expected, "{case}");
        };

        let unread = CriticLoop::default();
        check(&unread, OnDisk::default(), pass(1), "not yet read");
        check(&unread, by_hand, Done, "clean notes written by hand");

        let major = after(1, Severity::Major, 0, false);
        check(&major, disk, Edit, "a major goes to the editor");
        check(&major, locked, Done, "unless the words are the author's");

        let edited = after(2, Severity::Major, 1, false);
        check(&edited, changed, pass(3), "an edit is read again");
        check(&edited, disk, GiveUp, "a lost edit is not");
        let blocker = after(2, Severity::Blocker, 1, false);
        check(&blocker, disk, Edit, "a blocker earns a second try");
        let clean = after(1, Severity::Minor, 0, false);
        check(&clean, disk, pass(2), "more clean passes are wanted");

        let spent = after(4, Severity::Blocker, 0, true);
        check(&spent, blocked(changed), Done, "a model resets nothing");
        check(&spent, blocked(by_hand), pass(1), "a person's edit does");
        let passed = after(1, Severity::Minor, 0, true);
        check(&passed, by_hand, Done, "but not after a clean pass");
    }
}
