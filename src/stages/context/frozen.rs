//! The block that opens every writing prompt. It depends on the plans and the window alone, so
//! its bytes stay the same from the first scene to the last.

use super::samples;
use crate::book::{Book, genre, layout};
use crate::error::Result;
use crate::prompt::material::{self, condense};
use crate::prompt::tokens;
use crate::stages::continuity;
use crate::task::job;
use crate::text::one_line;

pub const VOICE: &str = "voice-bank/README.md";
pub const VOICE_SAMPLES: &str = "voice-bank/samples.md";

pub const BRIEF_TOKENS: usize = 1_200;
/// The block grows by up to this much to hold the author's own samples.
const SAMPLE_TOKENS: usize = 2_000;
const HEADING_TOKENS: usize = 36;

/// Premise, genre, voice, cast and world rules, in at most a quarter of the window.
pub(super) fn for_window(book: &Book, window_tokens: usize) -> Result<String> {
    let most = book.config().effort.frozen_tokens(book.state().target());
    let samples: usize = samples::by_author(book)?.iter().map(|it| tokens(it)).sum();
    within(
        book,
        (most + samples.min(SAMPLE_TOKENS)).min(window_tokens / 4),
    )
}

fn within(book: &Book, most_tokens: usize) -> Result<String> {
    let premise = material::read(book, layout::PREMISE)?;
    let named = (book.config().genre.iter()).map(|name| format!("{}\n", one_line(name)));
    let genre = String::from_iter(named) + &genre::of(book)?.brief();
    let voice = Folder {
        main: material::read(book, VOICE)?.to_string(),
        rest: material::join(&samples::all(book)?),
    };
    let voice_weight = if samples::by_author(book)?.is_empty() {
        3
    } else {
        7
    };
    let world = Folder::read(book, layout::WORLD[0], "world")?;
    let cast = continuity::characters(book)?;

    let claims = [
        (tokens(&premise), 2),
        (voice.tokens(), voice_weight),
        (
            cast.iter()
                .map(|character| tokens(&character.full) + 1)
                .sum(),
            4,
        ),
        (world.tokens(), 2),
        (tokens(&genre), 2),
    ];
    let budget = most_tokens.saturating_sub(HEADING_TOKENS);
    let room = material::allot(&claims, budget);
    let parts = [
        ("Premise", condense(&premise, room[0])),
        ("Genre", condense(&genre, room[4])),
        ("Voice", voice.within(room[1])),
        ("Cast", continuity::describe_cast(&cast, room[2])),
        ("World", world.within(room[3])),
    ];
    let parts = parts.iter().filter(|(_, text)| !text.is_empty());
    let parts: Vec<String> = parts
        .map(|(title, text)| format!("=== {title} ===\n\n{text}"))
        .collect();
    Ok(material::join(&parts))
}

/// A folder's main file, and the rest, which get whatever room it leaves.
struct Folder {
    main: String,
    rest: String,
}

impl Folder {
    /// With less room than this, the rest would be only broken sentences.
    const LEAST_REST: usize = 100;

    fn read(book: &Book, main: &str, folder: &str) -> Result<Self> {
        let mut rest = material::files(book, folder)?;
        rest.retain(|path| path != main);
        Ok(Self {
            main: material::read(book, main)?.to_string(),
            rest: material::read_all(book, &rest)?,
        })
    }

    fn tokens(&self) -> usize {
        tokens(&self.main) + tokens(&self.rest) + 1
    }

    fn within(&self, budget: usize) -> String {
        let main = condense(&self.main, budget);
        let room = budget.saturating_sub(tokens(&main) + 1);
        match room >= Self::LEAST_REST.min(tokens(&self.rest)) {
            true => material::join(&[main, condense(&self.rest, room)]),
            false => main,
        }
    }
}

/// It is sized for the smallest window in use, so that every role gets the same bytes.
pub fn frozen(book: &Book) -> Result<String> {
    for_window(book, job::smallest_window(book)?)
}

/// The same for a judge, who needs the book's aim and taste more than its details.
pub fn for_judge(book: &Book) -> Result<String> {
    match book.config().effort.briefs_judges_shortly() {
        true => within(book, BRIEF_TOKENS.min(job::smallest_window(book)? / 4)),
        false => frozen(book),
    }
}
