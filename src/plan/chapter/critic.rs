//! The critic's loop: criticise, edit, and criticise again, four passes at most.

use super::critique::{self, Critique, Finding, Severity};
use super::editing::{self, Purpose};
use super::record::{CriticLoop, Record};
use crate::config::Role;
use crate::continuity::{self, Claim, Ledger};
use crate::error::Result;
use crate::plan::revision::Origin;
use crate::plan::{self, Decision, DecisionKind, Header, Progress, Refusal, Step, receipts};
use crate::progress::blockers;
use crate::project::{Book, layout};
use crate::roles::patch::Patch;
use crate::roles::{Keep, Prompt, context, reply};
use crate::text::{self, one_line};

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
            Progress::chore(header, move |book| end(book, chapter))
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
    let mut commands = vec![format!("novel waive blocker {chapter} --why TEXT")];
    if !editable && !book.meta(chapter)?.locked {
        commands.push("novel run --allow-edits".to_owned());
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

struct Criticise {
    chapter: u32,
    pass: u32,
}

impl Step for Criticise {
    fn header(&self) -> Header {
        let summary = format!(
            "Criticise chapter {} (pass {} of at most {MOST_PASSES})",
            self.chapter, self.pass
        );
        Header::new("critique", Role::Critic, summary)
            .chapter(self.chapter)
            .numbered(self.pass)
            .clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let earlier = Ledger::before(book, self.chapter)?;
        Ok(Prompt::new("critique")
            .background(plan::frozen(book)?)
            .optional(
                "What this chapter is for",
                context::outline_entry(book, self.chapter)?.unwrap_or_default(),
                Keep::Start,
            )
            .optional("The story so far", context::summaries(&earlier), Keep::End)
            .important(
                "Recorded facts",
                continuity::facts_section(book, self.chapter)?,
                Keep::Start,
            )
            .essential(
                "The chapter",
                text::without_notes(&book.draft(self.chapter)?.source),
            )
            .var("chapter", self.chapter)
            .var("most", critique::MOST_FINDINGS)
            .json::<Critique>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Critique { findings } = reply::json(raw)?;
        if findings.is_empty() && !receipts::was_sent_back(book, &self.header().name)? {
            return Err(Refusal::because(
                "No chapter is faultless. Read it again, and name its weakest place.",
            ));
        }
        let (chapter, draft) = (self.chapter, book.draft(self.chapter)?);
        let (mut findings, dropped) = critique::believed(findings, &draft.source)?;
        findings
            .iter_mut()
            .try_for_each(|finding| cite_fact(book, chapter, finding))?;
        findings.sort_by_key(|finding| finding.severity);
        let notes = critique::notes(chapter, self.pass, &findings, dropped);
        book.write(&layout::chapter_file(chapter, layout::CRITIC_NOTES), notes)?;

        let earlier = if self.pass == 1 {
            0
        } else {
            Record::of(book, chapter)?.critic.clean_in_a_row
        };
        let clean = !findings.iter().any(|finding| finding.severity.is_serious());
        let clean_in_a_row = if clean { earlier.saturating_add(1) } else { 0 };
        let converged =
            i64::from(clean_in_a_row) >= book.state().drafting.critic.convergence_target.max(1);
        self.show_in_state(book, clean_in_a_row, &findings);
        let judged = Some(draft.fingerprint());
        let critic = CriticLoop {
            passes: self.pass,
            clean_in_a_row,
            judged,
            findings,
            edits: 0,
            ended: false,
        };
        Record::amend(book, chapter, |record| record.critic = critic)?;
        if converged || self.pass >= MOST_PASSES {
            end(book, chapter)?;
        }
        Ok(())
    }
}

/// A true contradiction is serious, and cites both passages; a false one loses its claim.
fn cite_fact(book: &Book, chapter: u32, finding: &mut Finding) -> Result<()> {
    let Some(fact) = finding.contradicts.take() else {
        return Ok(());
    };
    let claim = Claim {
        fact,
        quote: finding.quote.clone(),
        why: finding.problem.clone(),
    };
    if let Some(found) = continuity::verify(book, chapter, &claim)? {
        finding.problem += &format!(
            " Chapter {} has: \"{}\"",
            found.fact_chapter, found.fact_quote
        );
        finding.severity = finding.severity.min(Severity::Major);
        finding.contradicts = Some(found.fact_id);
    }
    Ok(())
}

impl Criticise {
    fn show_in_state(&self, book: &mut Book, clean_in_a_row: u32, findings: &[Finding]) {
        let state = book.state_mut();
        if state.drafting.current_chapter != i64::from(self.chapter) {
            state.set_cursor(self.chapter, 0, 0);
        }
        // The state may not claim more clean passes than it has chapters with words.
        let drafted = state
            .word_counts
            .by_chapter
            .values()
            .filter(|words| **words > 0)
            .count();
        let critic = &mut state.drafting.critic;
        critic.pass = self.pass.into();
        critic.consecutive_clean = i64::from(clean_in_a_row).min(drafted as i64);
        critic.last_finding_counts = critique::counts(findings);
    }
}

struct Mend {
    chapter: u32,
    so_far: CriticLoop,
}

impl Step for Mend {
    fn header(&self) -> Header {
        let summary = format!("Mend what the critic found in chapter {}", self.chapter);
        let header = Header::new("critic-edit", Role::Editor, summary)
            .chapter(self.chapter)
            .numbered(self.so_far.passes);
        if self.so_far.edits == 0 {
            header
        } else {
            header.numbered("again")
        }
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let findings = critique::to_mend(&self.so_far.findings)
            .into_iter()
            .map(|finding| {
                let Finding {
                    quote,
                    problem,
                    fix,
                    severity,
                    ..
                } = finding;
                one_line(&format!(
                    "{}, at \"{quote}\". {problem} Suggested: {fix}",
                    severity.name()
                ))
            });
        Ok(editing::prompt(book, "critic-edit", self.chapter)?
            .essential("The critic's findings", editing::numbered(findings))
            .var("again", self.so_far.edits > 0)
            .json::<Patch>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let purposes = critique::to_mend(&self.so_far.findings)
            .into_iter()
            .map(|finding| Purpose {
                reason: one_line(&finding.problem),
                exempt: finding.severity == Severity::Blocker || finding.contradicts.is_some(),
            });
        editing::propose(
            book,
            self.chapter,
            Origin::Critic,
            &purposes.collect::<Vec<_>>(),
            raw,
        )?;
        Ok(Record::amend(book, self.chapter, |record| {
            record.critic.edits += 1
        })?)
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
