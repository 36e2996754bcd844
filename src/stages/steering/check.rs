//! A fresh reader says whether a finished chapter honours the notes on it, and the standing rules.

use schemars::JsonSchema;
use serde::Deserialize;

use super::prose::{NOTES_AT_ONCE, set_status};
use super::triage::bounded;
use crate::book::author_notes::{AuthorNotes, ChangeStatus, ChapterChange};
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Problems, Prompt, material, reply};
use crate::stages::drafting::PipelineRecord;
use crate::stages::revision::{self, editing};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::Quotes;

const MOST_TRIES: u32 = 2;

/// To be asked once the gate has done with the chapter, so that the text read is the one kept.
pub fn progress(book: &Book, chapter: u32) -> Result<Progress> {
    let (all, mut wishes) = (AuthorNotes::of(book)?, Vec::new());
    for note in all.live() {
        let mut own = note.chapters.iter().filter(|it| it.chapter == chapter);
        let under_rule = ChapterChange {
            chapter,
            ..ChapterChange::default()
        };
        let due = match own.clone().next() {
            None if note.rule.is_some() && is_new(book, chapter)? => Some(&under_rule),
            _ => own.find(|it| it.status == ChangeStatus::ToCheck),
        };
        wishes.extend(due.map(|change| (note.id.clone(), note.request(change))));
    }
    wishes.truncate(NOTES_AT_ONCE);
    let is_due = !wishes.is_empty() && book.draft(chapter)?.has_prose();
    Ok(Progress::steps(is_due.then_some(Check { chapter, wishes })))
}

/// For a chapter that is about to be replaced: what it honoured, its successor has yet to.
pub(super) fn again(book: &mut Book, chapter: u32) -> Result<()> {
    for note in AuthorNotes::of(book)?.live() {
        if note
            .chapters_in(&[ChangeStatus::Honoured])
            .contains(&chapter)
        {
            set_status(book, &note.id, chapter, ChangeStatus::ToCheck)?;
        }
    }
    Ok(())
}

/// Whether a model has just written it.
fn is_new(book: &Book, chapter: u32) -> Result<bool> {
    let meta = book.meta(chapter)?;
    let by_model = PipelineRecord::of(book, chapter)?.drafted;
    Ok(by_model && !book.is_flagged(chapter) && !meta.imported && !meta.locked)
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    /// One for each note, in their order.
    #[schemars(length(min = 1))]
    notes: Vec<Finding>,
}

#[derive(Deserialize, JsonSchema)]
struct Finding {
    /// A few words copied exactly from the chapter; null if the point is that something is absent.
    quote: Option<String>,
    /// One or two sentences, for the author.
    reason: String,
    verdict: Verdict,
}

#[derive(PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Honoured,
    Missed,
}

struct Check {
    chapter: u32,
    /// The id of each note, and what it asks.
    wishes: Vec<(String, String)>,
}

impl Check {
    fn verify(&self, book: &Book, findings: &[Finding]) -> Result<(), Refusal> {
        if findings.len() != self.wishes.len() {
            return Err(Refusal::because(format!(
                "Give exactly {} under `notes`, one for each note.",
                self.wishes.len()
            )));
        }
        let text = Quotes::new(&material::read(book, &layout::draft(self.chapter))?);
        let mut problems = Problems::default();
        for (number, finding) in (1..).zip(findings) {
            if quote_of(finding).is_some_and(|quote| !text.contains(quote)) {
                problems.push(format!(
                    "The quote for note {number} is not in the chapter. Copy a few words exactly."
                ));
            }
        }
        Ok(problems.check()?)
    }
}

fn quote_of(finding: &Finding) -> Option<&str> {
    (finding.quote.as_deref().map(str::trim)).filter(|quote| !quote.is_empty())
}

impl Step for Check {
    fn header(&self) -> Header {
        let ids = crate::text::listed(self.wishes.iter().map(|(id, _)| id));
        let summary = format!("Check chapter {} against your {ids}", self.chapter);
        (Header::new("note-check", Role::Critic, summary).chapter(self.chapter)).clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let prose = material::read(book, &layout::draft(self.chapter))?;
        let others = revision::notes::other_chapters(book, self.chapter)?;
        let wishes = editing::numbered(self.wishes.iter().map(|(_, asked)| asked.clone()));
        Ok(Prompt::new("note-check")
            .optional("The other chapters", others, Keep::End)
            .essential("The chapter", prose)
            .essential("The author's notes", wishes)
            .var("chapter", self.chapter)
            .var("chapters", book.state().chapters.len())
            .reply_words(80 * self.wishes.len())
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Reply { notes: findings } = reply::json(raw)?;
        self.verify(book, &findings)?;
        for ((id, _), found) in self.wishes.iter().zip(findings) {
            let is_honoured = found.verdict == Verdict::Honoured;
            let finding = bounded(&match quote_of(&found) {
                Some(quote) => format!("{} See “{quote}”.", found.reason),
                None => found.reason.clone(),
            });
            let (chapter, does) = (self.chapter, if is_honoured { "honours" } else { "misses" });
            book.log(format!("Chapter {chapter} {does} {id}: {finding}"));
            AuthorNotes::amend(book, id, |note| {
                note.amend_chapter(chapter, |change| {
                    change.misses = change.misses.saturating_add((!is_honoured).into());
                    change.finding.clone_from(&finding);
                    change.status = match change.misses {
                        _ if is_honoured => ChangeStatus::Honoured,
                        MOST_TRIES.. => ChangeStatus::Missed,
                        _ => ChangeStatus::ToEdit,
                    };
                });
            })?;
        }
        Ok(())
    }
}
