//! The final pass: lint, a last critic, fixes, length, the final image, promises and QA.
//!
//! Each check is made again whenever the text changes, so a finished book that its author edits
//! reopens only what the edit touched.

use super::whole_book::{advance, coherent, mend};
use crate::book::state::Phase;
use crate::book::{Book, Compiled, Length, compiled, history, layout, length, manifest, waivers};
use crate::command::Command;
use crate::error::Result;
use crate::progress;
use crate::stages::drafting::{PipelineRecord, lint, resize};
use crate::stages::qa::tasks;
use crate::stages::readers;
use crate::task::{BookOptions, Decision, DecisionKind, Header, Progress};

const MOST_RESIZES: usize = 2;
/// One step changes a chapter by no more than a third, so that it keeps its shape.
const LARGEST_RESIZE: usize = 3;

pub fn progress(book: &Book, options: &BookOptions) -> Result<Progress> {
    // With a chapter left out, the others would be padded and judged for nothing.
    if !manifest::unlisted_folders(book)?.is_empty() {
        return coherent(book);
    }
    let is_open = !book.state().final_pass_complete();
    let once = |read: fn(&Book, &BookOptions) -> Result<Progress>| match is_open {
        true => read(book, options),
        false => Ok(Progress::Settled),
    };
    let checked = compile(book)?
        .meanwhile(|| lint::in_book(book, options))?
        .meanwhile(|| once(readers::last_critic::progress))?
        .meanwhile(|| readers::fixes::progress(book, options))?
        .meanwhile(|| length(book, options))?
        .meanwhile(|| once(readers::ending::progress))?
        .meanwhile(|| crate::stages::continuity::archivist::promises(book))?
        .then(|| {
            if options.no_gate || !book.config().effort.has_qa() {
                tasks::blocking(book, |_| true)
            } else {
                tasks::final_pass(book, options)
            }
        })?;
    match &checked {
        Progress::Waiting(decisions) if decisions.iter().any(|decision| decision.blocking) => {
            Ok(checked)
        }
        _ => checked.meanwhile(|| finish(book)),
    }
}

fn compile(book: &Book) -> Result<Progress> {
    if book.state().chapters.is_empty() || compiled::compiled(book)? == Compiled::Current {
        return Ok(Progress::Settled);
    }
    let header = Header::mechanical("compile", "Compile the manuscript");
    Ok(Progress::mechanical(header, |book| {
        compiled::compile(book).map(drop)
    }))
}

fn finish(book: &Book) -> Result<Progress> {
    let complete = || match book.state().final_pass_complete() {
        true => Ok(Progress::Settled),
        false => {
            let header = Header::mechanical("complete", "Complete the final pass");
            Ok(Progress::mechanical(header, |book| {
                progress::complete_final_pass(book, None)
            }))
        }
    };
    coherent(book)?
        .then(complete)?
        .then(|| advance(book))?
        .then(|| {
            let done = progress::done::done(book, false)?;
            let unmet: Vec<_> = done.unmet().map(|(_, unmet)| unmet.clone()).collect();
            Ok(Progress::waiting_on(Vec::from_iter(
                (!unmet.is_empty()).then(|| mend(&unmet, Command::Done)),
            )))
        })?
        .then(|| lost_plans(book))
}

/// No task goes back to a planning phase, so a plan that has since been spoiled waits for a person.
fn lost_plans(book: &Book) -> Result<Progress> {
    let unmet = progress::done::unmet_before(book, Phase::Drafting)?;
    if unmet.is_empty() {
        return Ok(Progress::Settled);
    }
    let mut decision = mend(&unmet, Command::DoneStrict);
    for (path, versions) in history::all_versions(book)? {
        let shown = layout::shown(&path);
        let is_faulted = unmet
            .iter()
            .any(|unmet| unmet.path.as_ref() == Some(&shown));
        let mut earlier = versions.iter().rev().skip(1).filter(|_| is_faulted);
        if let Some(last) = earlier.find(|version| version.hash.is_some()) {
            let restore = Command::HistoryRestore(shown.into(), last.version);
            decision.commands.insert(0, restore);
        }
    }
    Ok(Progress::waiting(Decision {
        blocking: false,
        ..decision
    }))
}

/// A chapter that the final pass may still lengthen or shorten.
#[derive(Clone, Copy, Debug)]
struct Resizable {
    chapter: u32,
    words: usize,
    target: usize,
    resizes: usize,
}

fn length(book: &Book, options: &BookOptions) -> Result<Progress> {
    let length = length::length(book)?;
    if length.in_band() || waivers::covers(book, waivers::WaiverKind::Length, "")? {
        return Ok(Progress::Settled);
    }
    let mut chapters = Vec::new();
    for entry in &book.state().chapters {
        let chapter = entry.number;
        let resizes = PipelineRecord::of(book, chapter)?
            .resized_for
            .iter()
            .filter(|t| **t == length.target)
            .count();
        if resizes < MOST_RESIZES && options.may_edit(book, chapter)? {
            let words = book.draft(chapter)?.words();
            chapters.push(Resizable {
                chapter,
                words,
                target: entry.target_words,
                resizes,
            });
        }
    }
    if let Some((chapter, words)) = next_resize(length, &chapters) {
        return resize::in_final_pass(book, chapter, words);
    }
    let Length { words, target } = length;
    let reason = format!(
        "The book has {words} words, {:.0}% of its target of {target}, and the final pass can bring it no closer.",
        length.percent()
    );
    let commands = [Command::WaiveLength, Command::StateSetTarget(words)];
    Ok(Progress::waiting(Decision::new(
        DecisionKind::Length,
        "",
        reason,
        commands,
    )))
}

/// The chapter that is furthest out in the book's direction, and the words to add to it. Each
/// edited chapter is judged again, so a few large changes are cheaper than many small ones.
fn next_resize(length: Length, chapters: &[Resizable]) -> Option<(u32, i64)> {
    let gap = length.target as i64 - length.words as i64;
    let lead = |chapter: &Resizable| (chapter.words as i64 - chapter.target as i64) * gap.signum();
    let chosen = chapters
        .iter()
        .min_by_key(|chapter| (chapter.resizes, lead(chapter)))?;
    let size = if gap > 0 {
        chosen.words.max(chosen.target)
    } else {
        chosen.words
    };
    let most = (size / LARGEST_RESIZE).max(1) as i64;
    Some((chosen.chapter, gap.clamp(-most, most)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chapter_furthest_out_is_resized_first_and_by_a_third_at_most() {
        let chapter = |chapter, words, resizes| Resizable {
            chapter,
            words,
            target: 900,
            resizes,
        };
        let chapters = [chapter(1, 600, 1), chapter(2, 800, 0), chapter(3, 1_200, 0)];
        let towards = |target| {
            next_resize(
                Length {
                    words: 2_600,
                    target,
                },
                &chapters,
            )
        };
        assert_eq!(towards(2_700), Some((2, 100)));
        assert_eq!(towards(4_000), Some((2, 300)));
        assert_eq!(towards(2_000), Some((3, -400)));
        assert_eq!(
            next_resize(
                Length {
                    words: 1,
                    target: 9
                },
                &[]
            ),
            None
        );
    }
}
