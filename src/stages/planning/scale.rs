//! How much planning a book of a given length deserves, and how its words are divided.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::book::state::MAX_CHAPTERS;
use crate::book::{Book, Effort};
use crate::stages::context::outline;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Story,
    Novella,
    Novel,
}

#[derive(Clone, Copy)]
pub struct Scale {
    pub words: usize,
}

impl Scale {
    pub fn of(book: &Book) -> Self {
        Self {
            words: book.state().target(),
        }
    }

    pub fn form(self) -> Form {
        match self.words {
            ..7_500 => Form::Story,
            7_500..40_000 => Form::Novella,
            _ => Form::Novel,
        }
    }

    pub fn pick(self, story: usize, novella: usize, novel: usize) -> usize {
        match self.form() {
            Form::Story => story,
            Form::Novella => novella,
            Form::Novel => novel,
        }
    }

    pub fn most_characters(self) -> usize {
        self.pick(5, 8, 14)
    }

    /// Chapters grow from about 800 words in a story to 4,000 in a long novel.
    pub fn usual_chapters(self, effort: Effort) -> usize {
        let count = match self.words {
            words @ ..6_000 if effort.has_long_chapters() => ((words + 400) / 800).min(4),
            words @ ..30_000 if effort.has_long_chapters() => 4 + (words - 6_000) / 2_200,
            words @ ..4_000 => (words + 400) / 800,
            words @ 4_000..30_000 => 5 + (words - 4_000) / 2_600,
            words => (15 + (words - 30_000) / 5_000).max(words / 4_000),
        };
        count.clamp(1, MAX_CHAPTERS)
    }
}

/// The length in chapters that a seed asks for. "The last three chapters" is not a request.
pub fn chapters_asked(seed: &str) -> Option<u32> {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| {
        let count = r"([0-9]{1,3}(?:,[0-9]{3})|[0-9]+|[a-z]+(?:-[a-z]+)??)";
        let size = r"(?:(?:short|brief|long|equal) )?";
        let pattern =
            format!(r"(?-u)(?:\b([a-z]+) )?\b{count}[ -]{size}chapters?\b|\bchapters: *([0-9]+)");
        Regex::new(&pattern).expect("a valid pattern")
    });
    const LEAD_INS: &str = "a an in of as into with about around exactly roughly want write has have \
                            be it use plan and is over across just only";
    let seed = seed.to_lowercase().replace(['\n', '\t'], " ");
    let mut asked = COUNT.captures_iter(&seed).filter_map(|found| {
        let rest = &seed[found.get(0)?.end()..];
        let is_part = [
            " of his",
            " of her",
            " of their",
            " of the",
            " from ",
            " per ",
            " for each",
        ];
        let is_part = is_part.iter().any(|words| rest.starts_with(words));
        let is_led = found
            .get(1)
            .is_none_or(|word| LEAD_INS.split(' ').any(|lead| lead == word.as_str()));
        let count = found.get(2).or(found.get(3))?.as_str().replace(',', "");
        outline::number(&count).filter(|_| is_led && !is_part)
    });
    asked.next()
}

/// Divides `total` in proportion to the weights, exactly, with at least one for each while
/// `total` allows.
pub fn apportion(total: usize, weights: &[usize]) -> Vec<usize> {
    let whole: u128 = weights.iter().map(|&weight| weight.max(1) as u128).sum();
    let (mut weight_so_far, mut given) = (0, 0);
    let shares = weights.iter().enumerate().map(|(index, &weight)| {
        weight_so_far += weight.max(1) as u128;
        let due = ((total as u128 * weight_so_far + whole / 2) / whole) as usize;
        let still_to_serve = weights.len() - 1 - index;
        let share = due
            .min(total.saturating_sub(still_to_serve))
            .saturating_sub(given)
            .max(1);
        given += share;
        share
    });
    shares.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_is_heard_when_it_asks_for_a_number_of_chapters() {
        for (seed, asked) in [
            ("A heist, in three chapters.", Some(3)),
            ("A 25-chapter novel about bees", Some(25)),
            ("Bees. Twenty-five short chapters, please", Some(25)),
            ("a twelve-chapter romance", Some(12)),
            ("Bees.\nChapters: 200", Some(200)),
            (
                "She burns the last three chapters. Tell it in 7 chapters.",
                Some(7),
            ),
            ("He has two chapters of his thesis left", None),
            ("The biker gang's five chapters go to war", None),
            ("A new chapter in her life", None),
        ] {
            assert_eq!(chapters_asked(seed), asked, "{seed}");
        }
    }

    #[test]
    fn shares_sum_exactly_and_none_is_empty() {
        for total in [4, 5, 2_399, 80_000, 1_000_000_000] {
            for weights in [
                [1, 1, 1, 1],
                [0, 0, usize::MAX, 0],
                [900, 1, 1, 1],
                [3, 4, 5, 4],
            ] {
                let shares = apportion(total, &weights);
                assert_eq!(shares.iter().sum::<usize>(), total, "{weights:?}");
                assert!(!shares.contains(&0));
            }
        }
        assert_eq!(apportion(2_400, &[600, 900, 900]), [600, 900, 900]);
    }
}
