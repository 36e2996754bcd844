//! What the author has said in the file: verdicts on suggestions, and comments of their own.

use serde::{Deserialize, Serialize};

use super::revision::{PlacedComment, Revision};
use super::{Fate, Plan};
use crate::book::state::ChapterId;
use crate::book::{Book, layout};
use crate::chapters::copy::{self, PhraseCounts, SentChapter, Trace};
use crate::error::Result;
use crate::stages::revision::suggestions::{self, SuggestionState};
use crate::stages::steering::notes;

const COMMENTS: &str = ".novel/comments.json";

/// The ids of the suggestions that the file answers, and of those that it leaves undecided.
#[derive(Debug, Default, Serialize)]
pub struct Settled {
    pub accepted: Vec<String>,
    pub refused: Vec<String>,
    pub undecided: Vec<String>,
}

/// The comments that have become notes.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Taken {
    comments: Vec<TakenComment>,
}

/// The hashes of a comment and of the words that it is on.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct TakenComment {
    text: u64,
    quote: u64,
    place: ChapterId,
}

/// Only a suggestion that is known to have gone out in this file can have been refused in it.
pub fn settle(book: &mut Book, plan: &Plan, revision: &Revision) -> Result<Settled> {
    let mut settled = Settled::default();
    let traces = match &plan.sent {
        Some(copy) => copy.suggestions.clone(),
        None => traces(book)?,
    };
    if traces.is_empty() {
        return Ok(settled);
    }
    let phrases = |text: &String| PhraseCounts::of([text.as_str()], copy::quote_marks(book));
    let (own, suggested) = (
        phrases(&revision.own_text),
        revision.as_suggested.as_ref().map(phrases),
    );
    for trace in traces {
        let Some((chapter, suggestion)) = suggestions::find(book, &trace.id)? else {
            continue;
        };
        let fate = plan.fates.get(chapter as usize - 1);
        let verdict = trace.verdict(&own, suggested.as_ref());
        let list = match (suggestion.state, verdict) {
            _ if matches!(fate, Some(Fate::Stays | Fate::Removed)) => continue,
            (SuggestionState::Waiting | SuggestionState::Refused, SuggestionState::Accepted)
                if !matches!(fate, Some(Fate::Outlives(_))) =>
            {
                &mut settled.accepted
            }
            (SuggestionState::Waiting, SuggestionState::Refused) if plan.sent.is_some() => {
                &mut settled.refused
            }
            (SuggestionState::Waiting, SuggestionState::Waiting) => &mut settled.undecided,
            _ => continue,
        };
        suggestions::settle(book, &trace.id, verdict)?;
        list.push(trace.id);
    }
    Ok(settled)
}

/// Of the suggestions that are waiting now.
fn traces(book: &Book) -> Result<Vec<Trace>> {
    let (mut traces, mut phrases) = (Vec::new(), None);
    for number in book.state().numbers() {
        for placed in suggestions::waiting(book, number)? {
            let phrases = match &mut phrases {
                Some(phrases) => phrases,
                unread => unread.insert(PhraseCounts::of_book(book)?),
            };
            traces.push(Trace::of(&placed, &book.draft(number)?.source, phrases));
        }
    }
    Ok(traces)
}

/// Makes a note of each new comment, and returns their ids. `numbers` are the file's chapters'.
pub fn take_comments(
    book: &mut Book,
    plan: &Plan,
    revision: &Revision,
    numbers: &[u32],
) -> Result<Vec<String>> {
    let mut kept = Vec::new();
    for path in [layout::FRONT_MATTER, layout::BACK_MATTER, layout::SET_ASIDE] {
        kept.extend(book.text(path)?);
    }
    // A first import keeps a file's comments as private notes.
    let is_new = |it: &&PlacedComment| {
        let drafts = plan.present.iter().map(|chapter| chapter.body);
        !it.comment.text.trim().is_empty()
            && !plan.is_our_comment(&it.comment.text)
            && !drafts
                .chain(kept.iter().map(|text| &**text))
                .any(|text| text.contains(&it.note))
    };
    let mut comments = Vec::from_iter(revision.comments.iter().filter(is_new).map(|placed| {
        let number = placed.chapter.map(|index| numbers[index]);
        let entry = number.and_then(|number| book.state().chapter(number));
        let taken = TakenComment {
            text: copy::comment_hash(&placed.comment.text),
            quote: copy::comment_hash(&placed.comment.quote),
            place: entry.map(|entry| entry.id.clone()).unwrap_or_default(),
        };
        (taken, number, &placed.comment)
    }));
    // An old comment may have moved with its words, or its words may have changed under it.
    let mut old = book.record::<Taken>(COMMENTS)?.comments.clone();
    let tests: [fn(&TakenComment, &TakenComment) -> bool; 2] =
        [|a, b| a.quote == b.quote, |a, b| a.place == b.place];
    for is_same in tests {
        comments.retain(|(new, ..)| {
            let found = old
                .iter()
                .position(|it| it.text == new.text && is_same(it, new));
            found.map(|at| old.swap_remove(at)).is_none()
        });
    }

    let mut ids = Vec::new();
    for (_, number, comment) in &comments {
        let place = number.map(|number| (number, comment.quote.as_str()));
        for part in Vec::from_iter(comment.text.chars()).chunks(notes::LONGEST_NOTE) {
            let mut text = String::from_iter(part);
            if !text.contains(char::is_alphanumeric) {
                text = format!(
                    "I marked this with “{}”.",
                    crate::text::shortened(&text, 40)
                );
            }
            ids.push(notes::add(book, &text, place)?);
        }
    }
    if !comments.is_empty() {
        let taken = comments.into_iter().map(|(taken, ..)| taken);
        book.amend_record(COMMENTS, |all: &mut Taken| all.comments.extend(taken))?;
    }
    Ok(ids)
}

/// Records what the copy now holds, since its author may go on working in it.
pub fn record_return(
    book: &mut Book,
    plan: &Plan,
    revision: &Revision,
    numbers: &[u32],
) -> Result<()> {
    let (Some(sent), Some(id)) = (&plan.sent, &revision.copy) else {
        return Ok(());
    };
    let mut copy = sent.clone();
    copy.chapters.clear();
    for entry in &book.state().chapters {
        let known = sent.chapter(&entry.id).cloned();
        let Some(new) = numbers.iter().position(|number| *number == entry.number) else {
            copy.chapters.extend(known);
            continue;
        };
        let (arriving, known) = (&plan.arriving[new], known.unwrap_or_default());
        copy.chapters.push(SentChapter {
            id: entry.id.clone(),
            heading: arriving.chapter.heading.clone(),
            has_returned: known.has_returned || known.text != arriving.text,
            ..known
        });
    }
    match copy.chapters == sent.chapters {
        true => Ok(()),
        false => copy.save(book, id),
    }
}
