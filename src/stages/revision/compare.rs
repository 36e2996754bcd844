//! The blind comparison: a judge sees each passage both ways, twice, with the order swapped.

use schemars::JsonSchema;
use serde::Deserialize;

use super::apply::{apply, fits, misplaced, splice};
use super::edit_log::{EditLog, EditOutcome, EditRecord, JudgeVote, Preference, Revision};
use super::passage::ComparedPassage;
use crate::book::{Author, Book, Role, genre};
use crate::error::Result;
use crate::prompt::{self, Keep, Prompt, reply};
use crate::task::{self, Header, Progress, Refusal, Step};
use crate::text::{self, Fingerprint};

/// What a judge answers.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Judgment {
    pairs: Vec<PairAnswer>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct PairAnswer {
    #[schemars(range(min = 1))]
    pair: usize,
    reason: String,
    better: Better,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
enum Better {
    A,
    B,
    #[serde(rename = "same")]
    Same,
}

impl Judgment {
    /// The prompt for two versions of a whole text, which a short window cuts alike.
    pub fn of_versions(a: &str, b: &str) -> Prompt {
        (Self::prompt(1).var("whole", true))
            .important("Pair 1, version A", a, Keep::Start)
            .important("Pair 1, version B", b, Keep::Start)
    }

    fn prompt(pairs: usize) -> Prompt {
        Prompt::new("compare")
            .var("pairs", pairs)
            .json::<Self>()
            .reply_words(50 * pairs)
    }

    /// One vote for each pair. `new_first` says, pair by pair, whether A was the new text.
    pub fn votes(raw: &str, new_first: &[bool]) -> Result<Vec<JudgeVote>, Refusal> {
        let Self { pairs } = reply::json(raw)?;
        let vote = |(number, &new_first): (usize, &bool)| {
            let mut answers = pairs.iter().filter(|answer| answer.pair == number);
            let (Some(answer), None) = (answers.next(), answers.next()) else {
                return Err(Refusal::because(format!(
                    "Answer every pair once, pair {number} included."
                )));
            };
            let prefers = match answer.better {
                Better::Same => Preference::Neither,
                side if (side == Better::A) == new_first => Preference::New,
                _ => Preference::Old,
            };
            Ok(JudgeVote {
                prefers,
                reason: answer.reason.clone(),
            })
        };
        (1..).zip(new_first).map(vote).collect()
    }
}

#[derive(Clone)]
struct Pair {
    /// Which of the revision's edits this is.
    edit: usize,
    /// In the first order. Drawn from the text, so that no position means "new".
    new_first: bool,
    passage: std::rc::Rc<ComparedPassage>,
}

struct CompareStep {
    chapter: u32,
    name: String,
    /// 0 or 1.
    order: usize,
    whole: bool,
    /// The edits answer a note on the whole book, which one passage cannot show.
    for_book: bool,
    pairs: Vec<Pair>,
}

/// The comparisons that a chapter's last proposal still waits for.
pub fn pending(book: &Book, chapter: u32) -> Result<Progress> {
    let log = EditLog::of(book, chapter)?;
    let Some(revision) = log.pending() else {
        return Ok(Progress::Settled);
    };
    let number = log.revisions.len();
    if fits(&book.draft(chapter)?.source, revision) && !book.meta(chapter)?.locked {
        return steps(book, chapter, number, revision);
    }
    let summary = format!("Drop the edits proposed for chapter {chapter}, which has changed since");
    let header = Header::mechanical("lapse", summary).chapter(chapter);
    let lapse = move |book: &mut Book| EditLog::amend(book, chapter, EditLog::lapse);
    Ok(Progress::mechanical(header.numbered(number), lapse))
}

/// Two steps, or two for each part when the pairs do not fit the judge's window together.
fn steps(book: &Book, chapter: u32, number: usize, revision: &Revision) -> Result<Progress> {
    let mut steps: Vec<Box<dyn Step>> = Vec::new();
    for (part, pairs) in (1..).zip(parts(book, chapter, revision)?) {
        for (order, letter) in ["a", "b"].into_iter().enumerate() {
            let awaits_vote = |pair: &Pair| revision.edits[pair.edit].votes[order].is_none();
            if pairs.iter().any(awaits_vote) {
                steps.push(Box::new(CompareStep {
                    chapter,
                    name: match part {
                        1 => format!("{number}{letter}"),
                        _ => format!("{number}{letter}-{part}"),
                    },
                    order,
                    whole: revision.whole,
                    for_book: revision.origin == super::EditOrigin::BackEdit,
                    pairs: pairs.clone(),
                }));
            }
        }
    }
    Ok(Progress::Work(steps))
}

/// The pending edits as pairs, in groups that each fill at most half of the judge's window.
fn parts(book: &Book, chapter: u32, revision: &Revision) -> Result<Vec<Vec<Pair>>> {
    let draft = book.draft(chapter)?;
    let room = task::window(book, Role::Judge)? / 2;
    let (mut parts, mut used) = (Vec::<Vec<Pair>>::new(), 0);
    let edits = revision.edits.iter().enumerate();
    for (index, edit) in edits.filter(|(_, edit)| edit.fate == EditOutcome::Pending) {
        let pair = Pair::of(&draft.source, index, edit, revision.whole)?;
        let size = prompt::tokens(&pair.passage.shown(true));
        match parts.last_mut().filter(|_| used + size <= room) {
            Some(part) => part.push(pair),
            None => {
                parts.push(vec![pair]);
                used = 0;
            }
        }
        used += size;
    }
    Ok(parts)
}

impl Pair {
    fn of(source: &str, index: usize, edit: &EditRecord, whole: bool) -> Result<Self> {
        let visible = |text: &str| text::without_notes(text).trim().to_owned();
        let passage = match whole {
            true => ComparedPassage {
                lead: String::new(),
                old: visible(&edit.before),
                new: visible(&edit.after),
                tail: String::new(),
            },
            false => ComparedPassage::around(source, &splice(edit)).ok_or_else(misplaced)?,
        };
        let new_first = Fingerprint::of(&passage.new).seed() % 2 == 1;
        Ok(Self {
            edit: index,
            new_first,
            passage: passage.into(),
        })
    }
}

impl CompareStep {
    /// For each pair, whether this step shows the new text as A.
    fn new_first(&self) -> Vec<bool> {
        let in_this_order = |pair: &Pair| pair.new_first == (self.order == 0);
        self.pairs.iter().map(in_this_order).collect()
    }
}

impl Step for CompareStep {
    fn header(&self) -> Header {
        let summary = format!("Judge whether the edits improve chapter {}", self.chapter);
        Header::new("compare", Role::Judge, summary)
            .chapter(self.chapter)
            .numbered(&self.name)
            .clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let mut prompt = Judgment::prompt(self.pairs.len());
        for (number, (Pair { passage, .. }, new_first)) in
            (1..).zip(self.pairs.iter().zip(self.new_first()))
        {
            prompt = match (self.whole, new_first) {
                (true, true) => Judgment::of_versions(&passage.new, &passage.old),
                (true, false) => Judgment::of_versions(&passage.old, &passage.new),
                (false, _) => prompt.essential(format!("Pair {number}"), passage.shown(new_first)),
            };
        }
        if self.for_book {
            let title = format!(
                "The book that this must serve, as its chapter {}",
                self.chapter
            );
            let others = super::notes::other_chapters(book, self.chapter)?;
            prompt = prompt.optional(title, others, Keep::End);
        }
        Ok(prompt.optional("Genre", genre::of(book)?.for_judge(), Keep::Start))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let votes = Judgment::votes(reply, &self.new_first())?;
        let revision = EditLog::amend(book, self.chapter, |edit_log| {
            let revision = edit_log.revisions.last_mut()?;
            for (pair, vote) in self.pairs.iter().zip(votes) {
                revision.edits.get_mut(pair.edit)?.votes[self.order] = Some(vote);
            }
            revision.count_votes();
            Some(revision.clone())
        })?
        .ok_or_else(misplaced)?;
        if !revision.is_pending() {
            // The history credits the text to the role that wrote it.
            let role = if self.whole {
                Role::Writer
            } else {
                Role::Editor
            };
            book.set_author(Author::Model(role));
            apply(book, self.chapter, &revision)?;
        }
        Ok(())
    }
}
