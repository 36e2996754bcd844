//! The author's choice of another kept candidate, in place of the judge's.

use std::fmt;
use std::ops::Range;

use super::approvals::Point;
use super::{check, prose};
use crate::book::author_notes::Milestone;
use crate::book::{Author, Book, Role, layout};
use crate::error::{Error, Result};
use crate::markdown::sections::Sections;
use crate::prompt::material;
use crate::stages::candidates::Candidates;
use crate::stages::drafting::PipelineRecord;
use crate::stages::planning::amend;
use crate::stages::revision::{self, EditOrigin};
use crate::task::Refusal;
use crate::text::{self, BlockKind};

const GLIMPSE_CHARACTERS: usize = 300;
/// In bytes. A shorter sentence could be in two scenes by chance.
const TELLING_SENTENCE: usize = 25;

/// A candidate that the author may pick, or the one that is in use.
pub(super) struct Offer {
    candidates: Candidates,
    number: usize,
    text: String,
    is_chosen: bool,
    is_ending: bool,
}

impl fmt::Display for Offer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sections = Sections::of(&self.text);
        let opening = (sections.find("hook")).map_or(&*self.text, |hook| hook.first_paragraph());
        let opening = text::one_line(opening);
        let page = layout::shown(&self.candidates.page(self.number));
        let in_use = if self.is_chosen { " (in use)" } else { "" };
        let opening = text::shortened_at_word(&opening, GLIMPSE_CHARACTERS);
        match self.is_ending {
            true => write!(f, "{page}{in_use}: {}", last_words(&self.text)),
            false => write!(f, "{page}{in_use}: {opening}"),
        }
    }
}

fn last_words(prose: &str) -> String {
    let prose = text::one_line(prose);
    let Some((cut, _)) = prose.char_indices().nth_back(GLIMPSE_CHARACTERS) else {
        return prose;
    };
    let end = &prose[cut..];
    // In a script with few spaces, the first one may be far on.
    let word = end.find(' ').filter(|at| *at < end.len() / 2);
    format!("…{}", end[word.unwrap_or(0)..].trim_start())
}

/// In the order that the author numbers them by, from 1.
pub(super) fn offers(book: &Book, point: Point) -> Result<Vec<Offer>> {
    let contests = match (point.after, point.chapter) {
        (Milestone::Premise, _) => vec![amend::concepts()],
        (_, Some(chapter)) => Candidates::of_chapter(book, chapter)?,
        _ => Vec::new(),
    };
    let mut offers = Vec::new();
    for candidates in contests {
        let Some(winner) = candidates.winner(book)? else {
            continue;
        };
        let kept = candidates.kept(book)?;
        let mut is_ending = false;
        if let Some(chapter) = point.chapter {
            let prose = material::read(book, &layout::draft(chapter))?;
            let Some(place) = scenes_from(&prose, &winner.text) else {
                continue;
            };
            is_ending = book.state().numbers().next_back() == Some(chapter)
                && scenes(&prose)
                    .last()
                    .is_some_and(|last| last.end == place.end);
        }
        if kept.len() > 1 {
            offers.extend(kept.into_iter().map(|(number, text)| Offer {
                candidates: candidates.clone(),
                is_chosen: number == winner.number,
                is_ending,
                number,
                text,
            }));
        }
    }
    Ok(offers)
}

pub(super) fn take(book: &mut Book, point: Point, number: usize) -> Result<()> {
    let offers = offers(book, point)?;
    if offers.is_empty() {
        let hint = "Approve it, change it yourself, or have it done again with `--redo TEXT`.";
        return Err(Error::usage("there are no candidates to pick from", hint));
    }
    let Some(offer) = offers.get(number.wrapping_sub(1)) else {
        let hint = format!("Give a number from 1 to {}.", offers.len());
        return Err(Error::usage(
            format!("there is no candidate {number}"),
            hint,
        ));
    };
    if offer.is_chosen {
        let message = format!("candidate {number} is the one in use");
        return Err(Error::usage(message, "To keep it, leave out `--pick`."));
    }
    match point.chapter {
        Some(chapter) => swap_scene(book, chapter, offer)?,
        None => amend::forget_story(book)?,
    }
    offer.candidates.overrule(book, offer.number)
}

fn swap_scene(book: &mut Book, chapter: u32, offer: &Offer) -> Result<()> {
    let prose = material::read(book, &layout::draft(chapter))?;
    let winner = offer.candidates.winner(book)?;
    let place = winner.and_then(|winner| scenes_from(&prose, &winner.text));
    let place = place.ok_or_else(|| Error::bug("a candidate was offered with no place"))?;
    let start = scenes(&prose).first().map_or(0, |scene| scene.start);
    let new = [&prose[start..place.start], &offer.text, &prose[place.end..]].concat();
    prose::leave_gate(book, chapter)?;
    check::again(book, chapter)?;
    let reason = "You picked another candidate.".to_owned();
    let swapped = book.credited_to(Author::Model(Role::Writer), |book| {
        revision::propose_whole(book, chapter, EditOrigin::Rewrite, &new, reason)
    });
    swapped.map_err(|refusal| match refusal {
        Refusal::Error(error) => error,
        Refusal::Problems(_) => Error::refused(
            "that candidate would replace a passage that you have locked",
            "Remove the lock, or copy what you want of the candidate by hand.",
        )
        .at(layout::shown(&layout::draft(chapter))),
    })?;
    PipelineRecord::amend(book, chapter, |record| record.lint_rounds = 0)
}

fn scenes(prose: &str) -> Vec<Range<usize>> {
    let blocks = text::blocks(prose);
    blocks
        .split(|block| matches!(block.kind, BlockKind::Heading(_) | BlockKind::SceneBreak))
        .filter_map(|run| Some(run.first()?.span.start..run.last()?.span.end))
        .collect()
}

/// The scenes that grew from a candidate, which editors may have changed since. `None` if the
/// chapter has been written again, and nothing of it is left.
fn scenes_from(prose: &str, candidate: &str) -> Option<Range<usize>> {
    let is_from_it = |scene: &Range<usize>| {
        let lines = prose[scene.clone()].lines();
        let sentences =
            lines.flat_map(|line| text::sentences(line).into_iter().map(|it| &line[it]));
        let telling = sentences
            .map(str::trim)
            .filter(|it| it.len() >= TELLING_SENTENCE);
        let (shared, own): (Vec<_>, Vec<_>) = telling.partition(|it| candidate.contains(it));
        !shared.is_empty() && shared.len() * 5 >= own.len()
    };
    let found = Vec::from_iter(scenes(prose).into_iter().filter(is_from_it));
    Some(found.first()?.start..found.last()?.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edited_candidate_is_found_among_the_scenes() {
        let candidate = "She took the ferry out alone at dawn. The water was flat.";
        let prose = "# One\n\nHe counted the money twice over.\n\n* * *\n\n\
                     She took the ferry out alone at dawn.\n\nA new last line was added here.";
        let found = scenes_from(prose, candidate).map(|span| &prose[span]);
        assert_eq!(found, prose.split("* * *\n\n").nth(1));
        assert_eq!(
            scenes_from("Nothing of it is left in this one.", candidate),
            None
        );
    }
}
