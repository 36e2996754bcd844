//! Which chapter of the book each chapter of the file is: by its words, or failing that its name.

use std::cmp::Reverse;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::sides::{Arriving, Present, letters};
use crate::chapters::repeats::Phrases;
use crate::formats::heading::Heading;

/// Two chapters that have much of their text in common. Both are indices.
#[derive(Clone, Copy)]
pub struct Link {
    pub old: usize,
    pub new: usize,
}

pub struct Matching {
    /// For each chapter of the file, the chapter of the book whose records it keeps.
    pub from: Vec<Option<usize>>,
    /// The strongest first.
    pub links: Vec<Link>,
}

/// Each chapter is known by its index.
pub fn phrases(book: &[Present]) -> Phrases {
    Phrases::of(&Vec::from_iter((0..).zip(book.iter().map(|it| it.body))))
}

impl Matching {
    pub fn of(book: &[Present], file: &[Arriving], phrases: &Phrases) -> Self {
        let mut matching = Self {
            from: vec![None; file.len()],
            links: Vec::new(),
        };
        let is_same =
            |old: usize, new: usize| book[old].words > 0 && book[old].text == file[new].text;
        let is_headed = |old: usize, new: usize| book[old].is_headed(&file[new].chapter.heading);
        matching.pair(book, |_, old, new| is_same(old, new) && is_headed(old, new));
        matching.pair(book, |_, old, new| is_same(old, new));
        let twins = matching.from.iter().enumerate();
        let twins = Vec::from_iter(twins.filter_map(|(new, old)| Some(Link { old: (*old)?, new })));

        // A chapter that is whole and unchanged has no part in a split or a merge.
        let mut links = Vec::new();
        for new in (0..file.len()).filter(|new| matching.from[*new].is_none()) {
            for (old, shared) in phrases.alike(&file[new].chapter.body, 1).0 {
                let old = old as usize;
                links.extend(
                    matching
                        .heir(old)
                        .is_none()
                        .then_some((shared, Link { old, new })),
                );
            }
        }
        links.sort_by_key(|(shared, _)| Reverse(*shared));
        for &(_, Link { old, new }) in &links {
            if matching.from[new].is_none() && matching.heir(old).is_none() {
                matching.from[new] = Some(old);
            }
        }
        matching.links = links
            .into_iter()
            .map(|(_, link)| link)
            .chain(twins)
            .collect();

        // What is left was rewritten from end to end, or had no prose.
        let is_free = |it: &Self, old, new| it.host(old).is_none() && it.source(new).is_none();
        let titles = Vec::from_iter(
            book.iter()
                .map(|it| letters(&Heading::parse(&it.headings[0]).title)),
        );
        matching.pair(book, |it, old, new| {
            let is_titled =
                !titles[old].is_empty() && titles[old] == letters(&file[new].chapter.title);
            let follows = new.checked_sub(1).and_then(|new| it.from[new]) == old.checked_sub(1);
            (is_titled || (follows && is_headed(old, new))) && is_free(it, old, new)
        });
        matching
    }

    /// Pairs, in order, the chapters that are still single and of which `fits` holds.
    fn pair(&mut self, book: &[Present], fits: impl Fn(&Self, usize, usize) -> bool) {
        let mut single = Vec::from_iter((0..book.len()).filter(|old| self.heir(*old).is_none()));
        for new in 0..self.from.len() {
            if self.from[new].is_none()
                && let Some(at) = single.iter().position(|old| fits(self, *old, new))
            {
                self.from[new] = Some(single.remove(at));
            }
        }
    }

    /// The chapter of the file that keeps this one's records.
    pub fn heir(&self, old: usize) -> Option<usize> {
        self.from.iter().position(|from| *from == Some(old))
    }

    /// The chapter of the file that has most of this one's text.
    pub fn host(&self, old: usize) -> Option<usize> {
        self.links.iter().find(|it| it.old == old).map(|it| it.new)
    }

    /// The chapter of the book that this one is, or has most of its text from.
    pub fn source(&self, new: usize) -> Option<usize> {
        self.from[new].or_else(|| self.links.iter().find(|it| it.new == new).map(|it| it.old))
    }

    /// The chapters of the file that were cut from this one.
    pub fn pieces(&self, old: usize) -> impl Iterator<Item = usize> {
        let is_piece =
            move |new: &usize| self.from[*new].is_none() && self.source(*new) == Some(old);
        (0..self.from.len()).filter(is_piece)
    }

    /// The fewest chapters of the book whose moves explain the file's order.
    pub fn moved(&self) -> Vec<usize> {
        let order = Vec::from_iter(self.from.iter().flatten().copied());
        let mut sorted = order.clone();
        sorted.sort_unstable();
        let ops = capture_diff_slices(Algorithm::Myers, &sorted, &order).into_iter();
        let ops = ops.filter(|op| op.tag() != DiffTag::Equal);
        ops.flat_map(|op| order[op.new_range()].to_vec()).collect()
    }
}
