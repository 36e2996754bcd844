//! Steers a model away from the names that every model reaches for.

use itertools::Itertools;

use crate::book::{Book, layout};
use crate::error::Result;
use crate::prompt::Problems;
use crate::prompt::material;
use crate::stages::context;
use crate::task::Refusal;
use crate::text::Fingerprint;

const STOCK_NAMES: [&str; 12] = [
    "Elara",
    "Kael",
    "Lyra",
    "Seraphina",
    "Alaric",
    "Voss",
    "Thorne",
    "Blackwood",
    "Vance",
    "Sarah Chen",
    "Marcus Chen",
    "Maya Chen",
];

/// Refuses a stock name that the model brought in by itself.
pub fn refuse_stock(book: &Book, page: &str) -> Result<(), Refusal> {
    let plans = [layout::SEED, layout::PREMISE, layout::TREATMENT];
    let mut given = material::read_all(book, &plans)? + &context::research(book)?;
    given += &book.state().novel.title;
    given.extend(book.list(layout::CHARACTERS)?);
    let given = given.to_lowercase().replace('-', " ");
    let uses = |name: &str| {
        page.match_indices(name)
            .any(|(at, _)| !page[at + name.len()..].starts_with(char::is_alphabetic))
    };
    let stock = STOCK_NAMES
        .iter()
        .filter(|name| uses(name) && !given.contains(&name.to_lowercase()));
    let problems = stock.map(|name| {
        format!("Every model reaches for the name {name}. Choose one from this person's own time and place.")
    });
    Ok(Problems(problems.collect()).check()?)
}

/// Initials for new names. They come from the seed, so different books start in different places.
pub fn initials(book: &Book) -> Result<String> {
    // Not the title, which the premise may supply: every task must suggest the same letters.
    let seed = material::read(book, layout::SEED)?;
    let mut letters: Vec<char> = "BCDFGHIJNOPRSTW".chars().collect();
    letters.sort_by_cached_key(|letter| Fingerprint::of(&format!("{letter}{seed}")));
    Ok(letters.iter().take(5).join(", "))
}
