//! Carries out what readers of the whole book have asked of one written chapter, and of no other.

use std::ops::Range;

use super::PipelineRecord;
use crate::book::annotation::Annotation;
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::patch::{self, Edit, Patch};
use crate::prompt::{Keep, Prompt, reply};
use crate::stages::revision::editing::{self, EditPurpose};
use crate::stages::revision::notes::{self, NoteKind, Reach, ReaderNote, ReaderNotes};
use crate::stages::revision::{self, EditOrigin, Proposal, ProposedEdit};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::{self, BlockKind, Quotes, one_line};

/// Whatever must be written again goes first, since it would undo a patch.
pub fn progress(book: &Book, chapter: u32) -> Result<Progress> {
    let (record, notes) = (PipelineRecord::of(book, chapter)?, ReaderNotes::of(book)?);
    let requests = record.requests.iter().map(|asked| Request {
        asked: asked.clone(),
        note: notes.find(&asked.label).cloned(),
    });
    let mut work = Work {
        chapter,
        round: record.back_edits.saturating_add(1),
        requests: requests.collect(),
    };
    let widest = (work.requests.iter()).find(|request| request.reach() != Reach::Passage);
    let Some(widest) = widest.cloned() else {
        return Ok(match work.requests.is_empty() {
            true => Progress::Settled,
            false => Progress::step(BackEdit(work)),
        });
    };
    let draft = book.draft(chapter)?;
    let quotes = Quotes::new(&draft.source);
    let place = |request: &Request| quotes.find(&request.asked.quote);
    let scene = place(&widest)
        .filter(|_| widest.reach() == Reach::Scene)
        .and_then(|place| scene_around(&draft.source, &place));
    work.requests.retain(|request| {
        let is_within = |scene: &Range<usize>| {
            place(request).is_some_and(|place| patch::overlap(scene, &place))
        };
        request.is_structural() && scene.as_ref().is_none_or(is_within)
    });
    let scene = scene.map(|span| draft.source[span].to_owned());
    let words = scene.as_deref().map_or(draft.words(), text::count_words);
    Ok(Progress::step(Revise { work, scene, words }))
}

/// The requests that still wait for the editor.
pub fn annotations(book: &Book, chapter: u32) -> Result<Vec<Annotation>> {
    Ok(PipelineRecord::of(book, chapter)?.requests.clone())
}

/// The run of paragraphs that holds `place`. `None` if the author has a note or a lock there,
/// which only a rewrite of the whole chapter can carry over.
fn scene_around(source: &str, place: &Range<usize>) -> Option<Range<usize>> {
    let blocks = text::blocks(source);
    let scene = blocks
        .split(|block| matches!(block.kind, BlockKind::Heading(_) | BlockKind::SceneBreak))
        .filter_map(|run| Some(run.first()?.span.start..run.last()?.span.end))
        .find(|scene| patch::overlap(scene, place))?;
    let mut private = text::note_spans(source);
    private.extend(text::locked_spans(source));
    (!private.iter().any(|span| patch::overlap(span, &scene))).then_some(scene)
}

#[derive(Clone)]
struct Request {
    asked: Annotation,
    /// The note that it is a part of. At classic effort there is none.
    note: Option<ReaderNote>,
}

impl Request {
    fn is_structural(&self) -> bool {
        (self.note.as_ref()).is_some_and(|note| note.kind == NoteKind::Structure)
    }

    fn reach(&self) -> Reach {
        let mut places = self.note.iter().flat_map(|note| &note.places);
        let own = places.find(|place| place.fix == self.asked.fix && self.is_structural());
        own.map_or(Reach::Passage, |place| place.reach)
    }

    fn line(&self) -> String {
        let (fix, problem) = (&self.asked.fix, &self.asked.problem);
        one_line(&match self.asked.quote.as_str() {
            "" => format!("{fix} Because: {problem}"),
            quote => format!("At \"{quote}\": {fix} Because: {problem}"),
        })
    }
}

/// The requests that one task answers.
struct Work {
    chapter: u32,
    round: u32,
    requests: Vec<Request>,
}

impl Work {
    fn header(&self, kind: &'static str, role: Role, summary: String) -> Header {
        Header::new(kind, role, summary)
            .chapter(self.chapter)
            .numbered(self.round)
    }

    fn prompt(&self, book: &Book, template: &'static str) -> Result<Prompt> {
        let mut elsewhere = String::new();
        for (number, request) in (1..).zip(&self.requests) {
            let Some(note) = &request.note else { continue };
            let others = note.places.iter().filter(|it| it.chapter != self.chapter);
            for place in note.against.iter().chain(others) {
                elsewhere += &format!("For change {number}: {}", place.passage(book)?);
            }
        }
        let others = notes::other_chapters(book, self.chapter)?;
        let changes = editing::numbered(self.requests.iter().map(Request::line));
        Ok(editing::prompt(book, template, self.chapter)?
            .optional("The other chapters", others, Keep::End)
            .important("Passages that the changes must fit", elsewhere, Keep::Start)
            .essential("The changes asked for", changes))
    }

    fn close(&self, book: &mut Book) -> Result<(), Refusal> {
        let is_answered = |it: &Annotation| self.requests.iter().any(|own| own.asked == *it);
        Ok(PipelineRecord::amend(book, self.chapter, |record| {
            record.requests.retain(|request| !is_answered(request));
            record.back_edits = self.round;
        })?)
    }
}

struct BackEdit(Work);

impl Step for BackEdit {
    fn header(&self) -> Header {
        let summary = format!("Make the readers' changes to chapter {}", self.0.chapter);
        self.0.header("back-edit", Role::Editor, summary)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let judged = book.config().effort.fixes_notes();
        Ok((self.0.prompt(book, "back-edit")?)
            .var("judged", judged)
            .json::<Patch>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        // With no note behind it, a request is checked by the gate alone.
        let purposes = self.0.requests.iter().map(|request| EditPurpose {
            reason: one_line(&request.asked.fix),
            exempt: request.note.as_ref().is_none_or(ReaderNote::changes_facts),
        });
        let purposes = Vec::from_iter(purposes);
        editing::propose(book, self.0.chapter, EditOrigin::BackEdit, &purposes, raw)?;
        self.0.close(book)
    }
}

/// Writes one scene again, or with no scene the whole chapter.
struct Revise {
    work: Work,
    scene: Option<String>,
    words: usize,
}

impl Step for Revise {
    fn header(&self) -> Header {
        let part = self.scene.as_ref().map_or("", |_| "a scene of ");
        let summary = format!("Revise {part}chapter {} for its readers", self.work.chapter);
        (self.work.header("revise", Role::Writer, summary)).target_words(self.words)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let scene = self.scene.as_deref().unwrap_or_default();
        Ok((self.work.prompt(book, "revise")?)
            .essential("The scene to write again", scene)
            .var("scene", self.scene.is_some())
            .var("words", self.words)
            .reply_words(self.words))
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let (chapter, words, prose) = (self.work.chapter, self.words, reply::prose(raw)?);
        reply::keeps_language(&book.draft(chapter)?.source, &prose)?;
        let written = text::count_words(&prose);
        if !(words / 2..=words * 2 + 200).contains(&written) {
            return Err(Refusal::because(format!(
                "That is {written} words. Write all that was asked for, in about {words}."
            )));
        }
        let fixes = self.work.requests.iter().map(|request| &*request.asked.fix);
        let (origin, reason) = (EditOrigin::BackEdit, Vec::from_iter(fixes).join(" "));
        match &self.scene {
            None => revision::propose_whole(book, chapter, origin, &prose, reason)?,
            Some(scene) => {
                let edit = Edit {
                    issue: 1,
                    find: scene.clone(),
                    replace: prose.trim().to_owned(),
                };
                let proposal = Proposal {
                    origin,
                    edits: vec![ProposedEdit {
                        edit,
                        reason,
                        exempt: false,
                    }],
                    protected: Vec::new(),
                };
                revision::propose(book, chapter, proposal)?
            }
        };
        self.work.close(book)
    }
}
