//! Whether a book is finished, checked from its files alone.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::check;
use crate::book::Project;
use crate::book::compiled::compiled;
use crate::book::manifest::unlisted_folders;
use crate::book::state::Phase;
use crate::book::waivers::{self, ListedWaiver};
use crate::book::{Book, Compiled, Unmet, chapters_where, layout, length};
use crate::command::Command;
use crate::error::Result;
use crate::stages::critic::blockers;
use crate::stages::readers::knitting_gates;
use crate::stages::steering::approvals;
use crate::task::Decision;
use crate::text;

type Search<T> = fn(&Book) -> Result<Vec<T>>;

/// A clause holds when none of its tests finds anything.
struct Clause {
    name: &'static str,
    /// What is so when it holds, for people.
    sentence: &'static str,
    tests: &'static [Search<Unmet>],
}

const PHASE: Clause = Clause {
    name: "phase_is_done",
    sentence: "The book has been through every phase",
    tests: &[unfinished_phase],
};
const COMPILE: Clause = Clause {
    name: "compile_consistent",
    sentence: "The joined manuscript is up to date",
    tests: &[uncompiled],
};
const QA: Clause = Clause {
    name: "qa_shipped",
    sentence: "QA, the last panel of judges, approves",
    tests: &[crate::stages::qa::done::unshipped],
};

const PLAIN: &[Clause] = &[
    PHASE,
    Clause {
        name: "final_pass_complete",
        sentence: "The final pass has been made",
        tests: &[open_final_pass],
    },
    Clause {
        name: "all_chapters_flagged",
        sentence: "Every chapter is finished",
        tests: &[unflagged],
    },
    Clause {
        name: "knitting_gates_passed",
        sentence: "No review at 30, 50 or 80% is owed",
        tests: &[knitting_gates::unknitted],
    },
    COMPILE,
    Clause {
        name: "no_unresolved_blockers",
        sentence: "No serious fault is left open",
        tests: &[
            blockers::unresolved,
            crate::stages::gate::done::escalated,
            crate::stages::qa::done::blocking,
        ],
    },
];

const STRICT: &[Clause] = &[
    Clause {
        name: "state_coherent",
        sentence: "The records match the files",
        tests: &[incoherent],
    },
    Clause {
        name: "length_in_band",
        sentence: "The length is on target",
        tests: &[length::out_of_band],
    },
    Clause {
        name: "artefacts_complete",
        sentence: "The plans and notes are all there",
        tests: &[missing_artefacts],
    },
    Clause {
        name: "slop_clean",
        sentence: "Stock phrases are within their limits",
        tests: &[crate::book::lint::unclean],
    },
    Clause {
        name: "gate_verdicts_current",
        sentence: "Every chapter is through the quality gate",
        tests: &[crate::stages::gate::done::uncleared],
    },
    Clause {
        name: "promises_paid",
        sentence: "All that the story sets up is paid off",
        tests: &[unpaid_promises],
    },
    Clause {
        name: "no_known_contradictions",
        sentence: "No contradiction holds the book back",
        tests: &[crate::stages::readers::contradictions::unmet],
    },
    Clause {
        name: "notes_carried_out",
        sentence: "None of your notes is waiting",
        tests: &[crate::stages::steering::notes::unsettled],
    },
    QA,
];

/// Every record of a person's choice to let something stand.
const WAIVERS: &[Search<ListedWaiver>] = &[
    waived,
    crate::stages::gate::done::accepted,
    crate::stages::qa::done::overridden,
];

#[derive(Clone, Debug)]
pub struct CheckedClause {
    pub clause: &'static str,
    pub sentence: String,
    /// False where it holds only because the book's effort leaves its work out.
    pub applies: bool,
    pub unmet: Vec<Unmet>,
}

/// Whether a book is finished. It serialises as the result of `novel done`.
#[derive(Clone, Debug)]
pub struct Done {
    pub(crate) title: String,
    pub(crate) clauses: Vec<CheckedClause>,
    /// Nothing is in the way but a `compiled.md` that is there and out of date.
    pub(crate) only_stale_compile: bool,
    /// An author's manuscript, which the pipeline has not been asked to finish.
    pub(crate) is_imported: bool,
    pub(crate) waivers: Vec<ListedWaiver>,
    /// What waits for `novel approve`.
    pub(crate) approvals: Vec<Decision>,
}

impl Serialize for Done {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Entry<'a> {
            clause: &'a str,
            #[serde(flatten)]
            unmet: &'a Unmet,
        }
        let mut result = serializer.serialize_map(None)?;
        for checked in &self.clauses {
            result.serialize_entry(checked.clause, &checked.unmet.is_empty())?;
        }
        let unmet = self.unmet().map(|(clause, unmet)| Entry { clause, unmet });
        result.serialize_entry("unmet", &Vec::from_iter(unmet))?;
        result.serialize_entry("waivers", &self.waivers)?;
        result.end()
    }
}

impl Project {
    /// Says whether the book is finished, and writes nothing. `strict` also requires the evidence
    /// of quality: length, plans, lint, the gate, promises, continuity and QA.
    pub fn done(&self, strict: bool) -> Result<Done> {
        self.read(|book| {
            Ok(Done {
                // Only advice, so a record that cannot be read must not change the answer.
                approvals: approvals::waiting(book).unwrap_or_default(),
                ..done(book, strict)?
            })
        })
    }
}

impl Done {
    /// What is in the way, each led by the name of its clause.
    pub fn reasons(&self) -> Vec<String> {
        let reason = |(clause, unmet): (_, &Unmet)| format!("{clause}: {}", unmet.reason);
        self.unmet().map(reason).collect()
    }

    /// Whether every clause holds.
    pub fn holds(&self) -> bool {
        self.unmet().next().is_none()
    }

    /// What to run now: a plain command if such commands are all that is left.
    pub(crate) fn next_command(&self) -> Option<&Command> {
        let commands = || self.unmet().map(|(_, unmet)| &unmet.command);
        let only_commands = self
            .unmet()
            .all(|(clause, unmet)| clause == PHASE.name || unmet.command != Command::Next);
        commands()
            .find(|command| only_commands && **command != Command::Next)
            .or_else(|| commands().next())
    }

    pub(crate) fn unmet(&self) -> impl Iterator<Item = (&'static str, &Unmet)> {
        let clauses = self.clauses.iter();
        clauses.flat_map(|checked| checked.unmet.iter().map(|unmet| (checked.clause, unmet)))
    }
}

pub fn done(book: &Book, strict: bool) -> Result<Done> {
    let clauses = PLAIN.iter().chain(if strict { STRICT } else { &[] });
    let clauses = clauses
        .map(|clause| check_clause(book, clause))
        .collect::<Result<Vec<_>>>()?;
    let failing = clauses.iter().filter(|checked| !checked.unmet.is_empty());
    let only_compile = failing.map(|checked| checked.clause).eq([COMPILE.name]);
    Ok(Done {
        only_stale_compile: only_compile && book.exists(layout::COMPILED),
        is_imported: !super::imported::offers(book)?.is_empty(),
        title: book.state().novel.title.clone(),
        clauses,
        waivers: listed_waivers(book)?,
        approvals: Vec::new(),
    })
}

pub fn listed_waivers(book: &Book) -> Result<Vec<ListedWaiver>> {
    Ok(WAIVERS
        .iter()
        .map(|list| list(book))
        .collect::<Result<Vec<_>>>()?
        .concat())
}

/// What keeps a book in its final pass: every plain clause but the phase itself.
pub(super) fn unmet_but_phase(book: &Book) -> Result<Vec<Unmet>> {
    let others = PLAIN.iter().filter(|clause| clause.name != PHASE.name);
    let unmet = others.map(|clause| Ok(check_clause(book, clause)?.unmet));
    Ok(unmet.collect::<Result<Vec<_>>>()?.concat())
}

fn check_clause(book: &Book, clause: &Clause) -> Result<CheckedClause> {
    let unmet = clause
        .tests
        .iter()
        .map(|test| test(book))
        .collect::<Result<Vec<_>>>()?;
    let applies = clause.name != QA.name || crate::stages::qa::done::applies(book)?;
    let effort = book.config().effort;
    Ok(CheckedClause {
        clause: clause.name,
        sentence: match applies {
            true => clause.sentence.to_owned(),
            false => format!("QA, the last panel of judges, is not part of {effort} effort"),
        },
        applies,
        unmet: unmet.concat(),
    })
}

fn waived(book: &Book) -> Result<Vec<ListedWaiver>> {
    let waivers = waivers::list(book)?.into_iter();
    Ok(waivers
        .map(|waiver| ListedWaiver {
            kind: waiver.kind.to_string(),
            id: waiver.id,
            why: waiver.why,
        })
        .collect())
}

fn unfinished_phase(book: &Book) -> Result<Vec<Unmet>> {
    let phase = book.state().phase.current;
    if phase == Phase::Done {
        return Ok(Vec::new());
    }
    let may_leave = super::unmet_in(book, phase)?.is_empty();
    let command = if may_leave {
        Command::StateAdvance
    } else {
        Command::Next
    };
    Ok(vec![Unmet::new(
        format!("the book is in the {} phase", phase.in_words()),
        command,
    )])
}

fn open_final_pass(book: &Book) -> Result<Vec<Unmet>> {
    if book.state().final_pass_complete() {
        return Ok(Vec::new());
    }
    let ready =
        book.state().phase.current >= Phase::FinalPass && length::out_of_band(book)?.is_empty();
    let command = if ready {
        Command::StateCompleteFinalPass
    } else {
        Command::Next
    };
    Ok(vec![Unmet::new("the final pass is not complete", command)])
}

pub(super) fn unflagged(book: &Book) -> Result<Vec<Unmet>> {
    if book.state().chapters.is_empty() {
        return Ok(vec![Unmet::new(
            "the book has no chapters yet",
            Command::Next,
        )]);
    }
    let unwritten = chapters_where(book, |n| Ok(!book.draft(n)?.has_prose()))?;
    let unflagged = chapters_where(book, |n| {
        Ok(!book.is_flagged(n) && book.draft(n)?.has_prose())
    })?;
    let mut unlisted = Vec::new();
    for (number, folder) in unlisted_folders(book)? {
        let draft = book
            .text(&format!("{folder}/{}", layout::DRAFT))?
            .unwrap_or_default();
        unlisted.extend(text::has_words(&draft).then_some(number));
    }
    let unmet = [
        Unmet::among(unwritten, "no prose", Command::Next),
        Unmet::among(unflagged, "not marked as finished", Command::Next),
        Unmet::among(
            unlisted,
            "prose that is not in the list of chapters",
            Command::StateCheck,
        ),
    ];
    let conflicts = crate::book::conflicts::merge_conflicts(book)?
        .into_iter()
        .map(|conflict| Unmet {
            path: Some(conflict.path.clone()),
            ..Unmet::new(conflict.to_string(), Command::StateCheck)
        });
    Ok(unmet.into_iter().flatten().chain(conflicts).collect())
}

fn uncompiled(book: &Book) -> Result<Vec<Unmet>> {
    let fault = match compiled(book)? {
        Compiled::Current => return Ok(Vec::new()),
        Compiled::Absent => "is missing",
        Compiled::Stale => "differs from the drafts",
    };
    let command = if book.state().chapters.is_empty() {
        Command::Next
    } else {
        Command::Compile
    };
    Ok(vec![Unmet {
        command: command.to_owned(),
        ..Unmet::in_file(layout::COMPILED, fault)
    }])
}

fn incoherent(book: &Book) -> Result<Vec<Unmet>> {
    let violations = check::check(book)?.into_iter();
    Ok(violations
        .map(|violation| Unmet::new(violation.reason, Command::StateReconcile))
        .collect())
}

fn unpaid_promises(book: &Book) -> Result<Vec<Unmet>> {
    let written = book.state().phase.current >= Phase::FinalPass;
    let unmet = crate::stages::continuity::unpaid(book)?
        .into_iter()
        .map(|promise| {
            let command = if written {
                promise.waive_command()
            } else {
                Command::Next
            };
            let reason = format!(
                "chapter {} makes a promise that is not paid: {}",
                promise.chapter, promise.text
            );
            Unmet {
                chapters: vec![promise.chapter],
                ..Unmet::new(reason, command)
            }
        });
    Ok(unmet.collect())
}

/// The exit rules of the phases before `end` that neither hold nor were forced.
pub fn unmet_before(book: &Book, end: Phase) -> Result<Vec<Unmet>> {
    let mut unmet = Vec::new();
    for &phase in end.earlier() {
        if !waivers::covers(book, waivers::WaiverKind::Phase, phase.name())? {
            unmet.extend(super::unmet_in(book, phase)?);
        }
    }
    Ok(unmet)
}

fn missing_artefacts(book: &Book) -> Result<Vec<Unmet>> {
    let mut unmet = unmet_before(book, Phase::FinalPass)?;
    for name in layout::PLANS_AND_NOTES {
        let lacking = chapters_where(book, |number| {
            let owed = name == layout::CRITIC_NOTES || !book.meta(number)?.imported;
            Ok(owed && !book.has_text(&layout::chapter_file(number, name))?)
        })?;
        unmet.extend(Unmet::among(lacking, &format!("no {name}"), Command::Next));
    }
    Ok(unmet)
}
