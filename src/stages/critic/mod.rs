//! The critic's loop: criticise, edit, and criticise again, four passes at most.

pub mod blockers;
mod criticise;
mod findings;
mod mend;

use self::criticise::Criticise;
pub use self::findings::Finding;
use self::findings::Severity;
use self::mend::Mend;
use super::drafting::record::{CriticLoop, Record};
use crate::book::{Book, layout};
use crate::command::Command;
use crate::error::Result;
use crate::task::{Decision, DecisionKind, Header, Progress};
use crate::text::one_line;

const MOST_PASSES: u32 = 4;

#[derive(Debug, PartialEq, Eq)]
enum Turn {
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
struct Seen {
    notes: bool,
    live_blocker: bool,
    changed: bool,
    by_person: bool,
    editable: bool,
}

fn turn(so_far: &CriticLoop, seen: Seen) -> Turn {
    let worst = so_far.findings.iter().map(|finding| finding.severity).min();
    let afresh = Turn::Criticise { pass: 1 };
    if !seen.notes || (so_far.passes == 0 && seen.live_blocker) {
        afresh
    } else if so_far.passes == 0 || so_far.ended {
        if seen.live_blocker && seen.changed && seen.by_person {
            afresh
        } else {
            Turn::Done
        }
    } else if seen.changed && seen.by_person {
        afresh
    } else if seen.changed || !worst.is_some_and(Severity::is_serious) {
        Turn::Criticise {
            pass: so_far.passes.saturating_add(1),
        }
    } else if !seen.editable {
        Turn::Done
    } else if so_far.edits == 0 || (so_far.edits == 1 && worst == Some(Severity::Blocker)) {
        Turn::Edit
    } else {
        Turn::GiveUp
    }
}

pub fn progress(book: &Book, chapter: u32, editable: bool) -> Result<Progress> {
    let so_far = &Record::of(book, chapter)?.critic;
    let seen = Seen {
        notes: book.has_text(&layout::chapter_file(chapter, layout::CRITIC_NOTES))?,
        live_blocker: !blockers::live(book, chapter)?.is_empty(),
        changed: so_far.judged != Some(book.draft(chapter)?.fingerprint()),
        by_person: book.edited_by_person(chapter)?,
        editable,
    };
    Ok(match turn(so_far, seen) {
        Turn::Criticise { pass } => Progress::step(Criticise { chapter, pass }),
        Turn::Edit => Progress::step(Mend {
            chapter,
            so_far: so_far.clone(),
        }),
        Turn::GiveUp => {
            let summary =
                format!("End the critic's loop for chapter {chapter}, whose text did not change");
            let header = Header::mechanical("end-critique", summary).chapter(chapter);
            Progress::mechanical(header, move |book| end(book, chapter))
        }
        Turn::Done => Progress::Settled,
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
        layout::shown(&layout::chapter_file(chapter, layout::CRITIC_NOTES)),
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
    Record::amend(book, chapter, |record| record.critic.ended = true)?;
    let unmended = Record::of(book, chapter)?.critic.unmended();
    if !unmended.is_empty() {
        book.log(format!(
            "The critic's loop left chapter {chapter} with: {}.",
            unmended.join("; ")
        ));
    }
    Ok(())
}

impl CriticLoop {
    /// The labels of the serious findings of the last pass.
    pub fn unmended(&self) -> Vec<String> {
        let serious = self
            .findings
            .iter()
            .filter(|finding| finding.severity.is_serious());
        serious.map(|finding| one_line(&finding.label)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_state_of_the_loop_has_one_next_turn() {
        let after = |passes, severity, edits, ended| {
            let [quote, label, problem, fix] = [const { String::new() }; 4];
            let findings = vec![Finding {
                quote,
                label,
                problem,
                fix,
                contradicts: None,
                severity,
            }];
            CriticLoop {
                passes,
                findings,
                edits,
                ended,
                ..CriticLoop::default()
            }
        };
        let seen = Seen {
            notes: true,
            editable: true,
            ..Seen::default()
        };
        let changed = Seen {
            changed: true,
            ..seen
        };
        let by_hand = Seen {
            by_person: true,
            ..changed
        };
        let pass = |pass| Turn::Criticise { pass };
        let cases = [
            (
                "not yet read",
                CriticLoop::default(),
                Seen::default(),
                pass(1),
            ),
            (
                "clean notes written by hand",
                CriticLoop::default(),
                by_hand,
                Turn::Done,
            ),
            (
                "a major goes to the editor",
                after(1, Severity::Major, 0, false),
                seen,
                Turn::Edit,
            ),
            (
                "unless the words are the author's",
                after(1, Severity::Major, 0, false),
                Seen {
                    editable: false,
                    ..seen
                },
                Turn::Done,
            ),
            (
                "an edit is read again",
                after(2, Severity::Major, 1, false),
                changed,
                pass(3),
            ),
            (
                "a lost edit is not",
                after(2, Severity::Major, 1, false),
                seen,
                Turn::GiveUp,
            ),
            (
                "a blocker earns a second try",
                after(2, Severity::Blocker, 1, false),
                seen,
                Turn::Edit,
            ),
            (
                "more clean passes are wanted",
                after(1, Severity::Minor, 0, false),
                seen,
                pass(2),
            ),
            (
                "the pipeline resets nothing",
                after(4, Severity::Blocker, 0, true),
                Seen {
                    live_blocker: true,
                    ..changed
                },
                Turn::Done,
            ),
            (
                "a person's edit does",
                after(4, Severity::Blocker, 0, true),
                Seen {
                    live_blocker: true,
                    ..by_hand
                },
                pass(1),
            ),
            (
                "but not after a clean pass",
                after(1, Severity::Minor, 0, true),
                by_hand,
                Turn::Done,
            ),
        ];
        for (case, so_far, seen, expected) in cases {
            assert_eq!(turn(&so_far, seen), expected, "{case}");
        }
    }
}
