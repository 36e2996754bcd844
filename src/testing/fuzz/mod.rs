//! A seeded mutation fuzzer for every reader that we wrote.
//!
//! No input may panic or end in an error of kind `bug`. The suite runs one seed of each target;
//! `NOVEL_FUZZ=FROM..TO` runs those seeds instead, and names each case before it starts, so that
//! the last line printed names a hang.

mod books;
mod found;
mod mutate;
mod texts;

use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};

use super::Dice;
use crate::error::{ErrorKind, Result};

/// One seed's dice, and what its cases have found.
struct Trial {
    dice: Dice,
    seed: u64,
    is_long: bool,
    faults: Vec<String>,
}

impl Trial {
    /// Runs one case. A fault is noted rather than raised, so that it hides no other.
    fn case<T>(&mut self, what: &str, run: impl FnOnce(&mut Dice) -> Result<T>) -> Option<T> {
        let case = format!("seed {}: {what}", self.seed);
        let case = &case[..case.floor_char_boundary(600)];
        if self.is_long {
            println!("case {case}");
        }
        let cause = match panic::catch_unwind(AssertUnwindSafe(|| run(&mut self.dice))) {
            Ok(Ok(outcome)) => return Some(outcome),
            Ok(Err(error)) if error.kind() != ErrorKind::Bug => return None,
            Ok(Err(error)) => error.to_string(),
            Err(_) => "a panic".to_owned(),
        };
        println!("FAULT {cause}; {case}");
        self.faults.push(format!("{cause}; {case}"));
        None
    }
}

fn chosen_seeds() -> Option<Range<u64>> {
    let seeds = std::env::var("NOVEL_FUZZ").ok()?;
    let ends = seeds.split_once("..");
    let range = ends.and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    Some(range.expect("NOVEL_FUZZ is a range of seeds, such as 1..200"))
}

fn fuzz(target: impl Fn(&mut Trial)) {
    let seeds = chosen_seeds();
    let mut faults = Vec::new();
    for seed in seeds.clone().unwrap_or(0..1) {
        let mut trial = Trial {
            dice: Dice::from(seed.to_string().as_str()),
            seed,
            is_long: seeds.is_some(),
            faults: Vec::new(),
        };
        target(&mut trial);
        faults.extend(trial.faults);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Drops an orderly refusal, so that the readers after it still run.
fn only_bugs<T>(outcome: Result<T>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Bug => Err(error),
        _ => Ok(()),
    }
}

fn pick<'a, T>(dice: &mut Dice, choices: &'a [T]) -> &'a T {
    &choices[dice.roll(choices.len())]
}
