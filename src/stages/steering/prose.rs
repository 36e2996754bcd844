//! Carries notes into written chapters. The author's word outranks a judge's taste, so nothing
//! here is compared blind.

use std::collections::BTreeSet;

use super::check;
use crate::book::annotation::Annotator;
use crate::book::author_notes::{AuthorNote, AuthorNotes, ChangeStatus, ChapterChange};
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::patch::Patch;
use crate::prompt::{Keep, Prompt};
use crate::stages::drafting::scene;
use crate::stages::gate::tasks::rewrite;
use crate::stages::gate::{self, GateState, GateStatus};
use crate::stages::revision::editing::{self, EditPurpose};
use crate::stages::revision::{self, EditOrigin, suggestions};
use crate::task::{BookOptions, Header, Progress, Refusal, Step};
use crate::text;

/// One task takes no more notes than this, so that each gets its due.
pub(super) const NOTES_AT_ONCE: usize = 8;

/// How a change to a written chapter is made, given what may be done to that chapter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    Locked,
    Suggest,
    Edit,
    Rewrite,
}

impl Way {
    /// `None` unless the change has yet to be made.
    pub fn of(book: &Book, change: &ChapterChange, options: &BookOptions) -> Result<Option<Self>> {
        let is_whole = match change.status {
            ChangeStatus::ToEdit => false,
            ChangeStatus::ToRewrite => true,
            _ => return Ok(None),
        };
        let meta = book.meta(change.chapter)?;
        Ok(Some(if meta.locked {
            Self::Locked
        } else if !options.may_edit(book, change.chapter)? {
            Self::Suggest
        } else if is_whole && (!meta.imported || options.allow_rewrite) {
            Self::Rewrite
        } else {
            Self::Edit
        }))
    }
}

/// The earliest chapter first, since the later ones follow from it.
pub(super) fn progress(
    book: &Book,
    notes: &[&AuthorNote],
    options: &BookOptions,
) -> Result<Progress> {
    use ChangeStatus::{ToCheck, ToEdit, ToRewrite};
    let open = (notes.iter()).flat_map(|note| note.chapters_in(&[ToEdit, ToRewrite, ToCheck]));
    for chapter in BTreeSet::from_iter(open) {
        // A chapter that is half written is finished first.
        if book.draft(chapter)?.has_prose() && scene::progress(book, chapter)?.is_settled() {
            let work = rewrite::requested(book, chapter)?
                .then(|| in_chapter(book, chapter, notes, options))?;
            if !work.is_settled() {
                return Ok(work);
            }
        }
    }
    Ok(Progress::Settled)
}

/// A rewrite goes first, since it would undo a patch.
fn in_chapter(
    book: &Book,
    chapter: u32,
    notes: &[&AuthorNote],
    options: &BookOptions,
) -> Result<Progress> {
    let (mut wishes, mut suggests) = (Vec::new(), false);
    for &note in notes {
        for change in note.chapters.iter().filter(|it| it.chapter == chapter) {
            match Way::of(book, change, options)? {
                None => continue,
                Some(Way::Locked) => return Ok(leave_locked(note.id.clone(), chapter)),
                Some(Way::Rewrite) => return Ok(send_back(note, change)),
                Some(way) => suggests = way == Way::Suggest,
            }
            wishes.push((note.clone(), change.clone()));
        }
    }
    wishes.truncate(NOTES_AT_ONCE);
    Ok(Progress::steps((!wishes.is_empty()).then_some(Edit {
        chapter,
        wishes,
        suggests,
    })))
}

pub(super) fn set_status(
    book: &mut Book,
    id: &str,
    chapter: u32,
    status: ChangeStatus,
) -> Result<()> {
    AuthorNotes::amend(book, id, |note| {
        note.amend_chapter(chapter, |change| change.status = status);
    })
}

fn leave_locked(id: String, chapter: u32) -> Progress {
    let summary = format!("Leave chapter {chapter}, which is locked, out of your {id}");
    let header = Header::mechanical("leave", summary).under(&id);
    Progress::mechanical(header.chapter(chapter), move |book| {
        AuthorNotes::amend(book, &id, |note| {
            note.amend_chapter(chapter, |change| {
                change.status = ChangeStatus::Missed;
                change.finding = "The chapter was locked.".to_owned();
            });
        })
    })
}

fn send_back(note: &AuthorNote, change: &ChapterChange) -> Progress {
    let (id, chapter, brief) = (note.id.clone(), change.chapter, note.request(change));
    let summary = format!("Send chapter {chapter} back with your {id}");
    let header = Header::mechanical("send-back", summary).under(&id);
    Progress::mechanical(header.chapter(chapter), move |book| {
        rewrite::request(book, chapter, &brief)?;
        check::again(book, chapter)?;
        set_status(book, &id, chapter, ChangeStatus::ToCheck)
    })
}

/// Ends a round of the gate that is under way, which could put back a draft from before the change.
pub(super) fn leave_gate(book: &mut Book, chapter: u32) -> Result<()> {
    match GateState::of(book, chapter)?.status {
        GateStatus::InRevision => gate::tasks::reset(book, chapter),
        _ => Ok(()),
    }
}

struct Edit {
    chapter: u32,
    wishes: Vec<(AuthorNote, ChapterChange)>,
    /// The words are the author's own, so the edits wait for their verdict.
    suggests: bool,
}

fn reason(note: &AuthorNote) -> String {
    format!("Your {}: {}", note.id, text::shortened(&note.text, 200))
}

impl Step for Edit {
    fn header(&self) -> Header {
        let verb = if self.suggests {
            "Suggest edits to"
        } else {
            "Edit"
        };
        let ids = text::listed(self.wishes.iter().map(|(note, _)| &note.id));
        let summary = format!("{verb} chapter {} for your {ids}", self.chapter);
        Header::new("note-edit", Role::Editor, summary).chapter(self.chapter)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let lines = self
            .wishes
            .iter()
            .map(|(note, change)| match change.misses {
                0 => note.request(change),
                _ => format!(
                    "{} A reader found it not yet done: {}",
                    note.request(change),
                    change.finding
                ),
            });
        let others = revision::notes::other_chapters(book, self.chapter)?;
        Ok(editing::prompt(book, "note-edit", self.chapter)?
            .optional("The other chapters", others, Keep::End)
            .essential("The notes to carry out", editing::numbered(lines))
            .var("suggests", self.suggests)
            .reply_words(book.draft(self.chapter)?.words().max(900))
            .json::<Patch>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let purposes = Vec::from_iter(self.wishes.iter().map(|(note, _)| EditPurpose {
            reason: reason(note),
            exempt: true,
        }));
        let proposal = editing::proposal(EditOrigin::Request, &purposes, raw)?;
        if self.suggests {
            revision::suggest(book, self.chapter, proposal, |_| Annotator::Editor)?;
        } else {
            leave_gate(book, self.chapter)?;
            revision::propose(book, self.chapter, proposal)?;
        }
        let waiting = suggestions::waiting(book, self.chapter)?;
        for (note, _) in &self.wishes {
            let mut reasons = waiting.iter().map(|it| &it.suggestion.reason);
            let status = match self.suggests && reasons.any(|it| *it == reason(note)) {
                true => ChangeStatus::Suggested,
                false => ChangeStatus::ToCheck,
            };
            set_status(book, &note.id, self.chapter, status)?;
        }
        Ok(())
    }
}
