//! Carrying out a repair brief as patches. A repair counts as spent once it begins.

use std::collections::{BTreeMap, BTreeSet};

use crate::book::{Book, Role};
use crate::command::Command;
use crate::error::Result;
use crate::prompt::patch::{self, Patch};
use crate::prompt::{Keep, Prompt, reply};
use crate::stages::context;
use crate::stages::qa::record::{ChapterRepairs, QaRecord};
use crate::stages::qa::repair::Repair;
use crate::stages::qa::report::QaReport;
use crate::stages::qa::status::QaStatus;
use crate::stages::qa::verdict::{MOST_REPAIRS, Overall};
use crate::stages::revision::{self, EditOrigin, Proposal, ProposedEdit};
use crate::task::{BookOptions, Header, Progress, Refusal, Step, Subject};
use crate::text::{self, Quotes};

/// The most that an editor handles well in one reply.
const MOST_ISSUES: usize = 5;
/// In bytes. These keep the issues within a small window, however the judges ran on.
const LONGEST_REMARK: usize = 450;
const SURROUNDINGS: usize = 250;

/// What is left of the repair that has begun.
pub fn under_way(book: &Book, options: &BookOptions) -> Result<Progress> {
    let record = QaRecord::of(book, &Subject::Book)?;
    if record.attempts.is_empty() {
        return Ok(Progress::Settled);
    }
    let mut steps: Vec<Box<dyn Step>> = Vec::new();
    for chapter in book.state().numbers() {
        if let Progress::Work(comparisons) = revision::pending(book, chapter)? {
            steps.extend(comparisons);
            continue;
        }
        let prose = book.draft(chapter)?.fingerprint();
        if let Some(due) = record.unrepaired.iter().find(|due| due.prose == prose)
            && options.may_edit(book, chapter)?
        {
            steps.push(Box::new(RepairChapter {
                chapter,
                turn: record.attempts.len(),
                due: due.clone(),
            }));
        }
    }
    Ok(Progress::work(steps))
}

/// The report on the present text, if its verdict is REPAIR.
fn asking_for_repair(book: &Book) -> Result<Option<QaReport>> {
    let status = QaStatus::of(book, &Subject::Book)?;
    let is_repair = status.overall() == Some(Overall::Repair);
    Ok(status.report.filter(|_| is_repair))
}

/// Begins a repair, if the verdict asks for one that can be made here.
pub fn begin(book: &Book, options: &BookOptions) -> Result<Progress> {
    let Some(report) = asking_for_repair(book)? else {
        return Ok(Progress::Settled);
    };
    let mut by_chapter = BTreeMap::<u32, Vec<Repair>>::new();
    for repair in &report.repairs {
        if let Some(chapter) = repair.chapter
            && options.may_edit(book, chapter)?
        {
            by_chapter.entry(chapter).or_default().push(repair.clone());
        }
    }
    let mut unrepaired = Vec::new();
    for (chapter, mut repairs) in by_chapter {
        repairs.truncate(MOST_ISSUES);
        unrepaired.push(ChapterRepairs {
            prose: book.draft(chapter)?.fingerprint(),
            repairs,
        });
    }
    if unrepaired.is_empty() {
        return Ok(Progress::Settled);
    }
    let turn = report.evidence.repairs_spent.saturating_add(1);
    let summary = format!("Begin QA's repair {turn} of {MOST_REPAIRS}");
    let header = Header::mechanical("qa-brief", summary);
    Ok(Progress::mechanical(header.numbered(turn), move |book| {
        QaRecord::amend(book, &Subject::Book, |record| {
            record.attempts.push(report.attempt());
            record.unrepaired.clone_from(&unrepaired);
        })
    }))
}

/// The commands that would let a model make the repairs that it may not make now.
pub fn permissions(book: &Book, options: &BookOptions) -> Result<Vec<Command>> {
    let report = asking_for_repair(book)?;
    let repairs = report.iter().flat_map(|report| &report.repairs);
    let mut commands = BTreeSet::new();
    for chapter in repairs.filter_map(|repair| repair.chapter) {
        if book.meta(chapter)?.locked {
            commands.insert(Command::ChapterUnlock(chapter));
        } else if !options.may_edit(book, chapter)? {
            commands.insert(Command::RunAllowEdits);
        }
    }
    Ok(Vec::from_iter(commands))
}

struct RepairChapter {
    chapter: u32,
    turn: usize,
    due: ChapterRepairs,
}

impl Step for RepairChapter {
    fn header(&self) -> Header {
        let summary = format!("Repair chapter {} for QA", self.chapter);
        Header::new("qa-repair", Role::Editor, summary)
            .chapter(self.chapter)
            .numbered(self.turn)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let draft = book.draft(self.chapter)?;
        let prose = text::without_notes(&draft.source);
        let quotes = Quotes::new(&prose);
        let repairs = &self.due.repairs;
        let issues: String = (1..)
            .zip(repairs)
            .map(|(n, repair)| issue(n, repair, &prose, &quotes))
            .collect();
        let locked = patch::locked_passages(&draft.source).join("\n\n");
        let again = repairs.iter().any(|repair| repair.redirect.is_some());
        let prompt = Prompt::new("qa-repair").background(context::frozen(book)?);
        Ok((prompt.var("chapter", self.chapter).var("again", again))
            .important("The chapter", &prose, Keep::Start)
            .optional("Protected passages", locked, Keep::Start)
            .essential("Issues", issues)
            .json::<Patch>())
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let repairs = &self.due.repairs;
        let mut edits = Vec::new();
        for edit in reply::json::<Patch>(reply)?.edits {
            let Some(repair) = repairs.get(edit.issue.wrapping_sub(1)) else {
                return Err(Refusal::because(format!(
                    "`issue` must be from 1 to {}.",
                    repairs.len()
                )));
            };
            edits.push(ProposedEdit {
                edit,
                reason: repair.problem.clone(),
                exempt: repair.gap.is_some(),
            });
        }
        let proposal = Proposal {
            origin: EditOrigin::Qa,
            edits,
            protected: Vec::new(),
        };
        revision::propose(book, self.chapter, proposal)?;
        Ok(QaRecord::amend(book, &Subject::Book, |record| {
            record.unrepaired.retain(|due| due.prose != self.due.prose);
        })?)
    }
}

/// An issue carries its own surroundings, since a short window may cut the chapter before them.
fn issue(number: usize, repair: &Repair, prose: &str, quotes: &Quotes) -> String {
    let clip = |words: &str| words[..words.floor_char_boundary(LONGEST_REMARK)].to_owned();
    let quote = repair.quote.as_deref().unwrap_or_default();
    let around = quotes.find(quote).and_then(|span| {
        let start = prose.floor_char_boundary(span.start.saturating_sub(SURROUNDINGS));
        let end = span.end.min(span.start + LONGEST_REMARK) + SURROUNDINGS;
        prose.get(start..prose.floor_char_boundary(end))
    });
    format!(
        "{number}. At: {}\nFault: {}\nSuggested: {}\nAround it: …{}…\n\n",
        clip(quote),
        clip(&repair.problem),
        clip(&repair.fix),
        around.unwrap_or_default()
    )
}
