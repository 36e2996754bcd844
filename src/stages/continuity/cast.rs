//! The character files, at three levels of detail.

use std::sync::Arc;

use super::mentions::Mentions;
use crate::book::{Book, layout};
use crate::error::Result;
use crate::prompt::material::{self, clip};
use crate::prompt::tokens;
use crate::text::{self, heading};

/// The parts of a file that go into a sketch.
const SKETCHED: [&str; 4] = ["voice", "quirk", "attractor", "motivation"];
const IDENTITY_TOKENS: usize = 40;
const PART_TOKENS: usize = 70;

#[derive(Debug)]
pub struct Character {
    pub name: String,
    /// Name, age and role, on one line.
    identity: String,
    /// Enough to write them into a scene.
    pub sketch: String,
    pub full: String,
}

impl Character {
    fn parse(path: &str, source: &str) -> Self {
        let source = text::without_notes(source);
        let sections = material::sections(source.trim());
        let parts: Vec<(&str, String)> = sections.iter().map(|section| part(section)).collect();
        let stem = path
            .rsplit('/')
            .next()
            .and_then(|file| file.split('.').next());
        let name = match source.trim().lines().next().and_then(heading) {
            Some((1, title)) => title.to_owned(),
            _ => stem.unwrap_or(path).replace(['-', '_'], " "),
        };
        let line =
            |(title, body): &(&str, String), most| format!("\n- {title}: {}", clip(body, most));
        let opening = parts.first().map_or("", |(_, body)| body);
        let rest = || parts.iter().skip(1).filter(|(_, body)| !body.is_empty());
        let sketched = rest().filter(|(title, _)| {
            SKETCHED
                .iter()
                .any(|word| title.to_lowercase().contains(word))
        });
        let introduce = |most| format!("**{name}.** {}", clip(opening, most));
        let sketched: String = sketched.map(|part| line(part, PART_TOKENS)).collect();
        let sketch = match sketched.is_empty() {
            true => introduce(PART_TOKENS * SKETCHED.len()),
            false => introduce(PART_TOKENS) + &sketched,
        };
        let everything: String = rest().map(|part| line(part, usize::MAX)).collect();
        let (identity, full) = (
            introduce(IDENTITY_TOKENS),
            introduce(usize::MAX) + &everything,
        );
        Self {
            name,
            identity,
            sketch,
            full,
        }
    }
}

/// A section's title, and its body on one line.
fn part(section: &str) -> (&str, String) {
    let (first, rest) = section.split_once('\n').unwrap_or((section, ""));
    let (title, body) = heading(first).map_or(("", section), |(_, title)| (title, rest));
    let mut joined = String::new();
    for line in body.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let is_item = line.starts_with(['-', '*']) && joined.ends_with(char::is_alphanumeric);
        joined += if is_item { "; " } else { " " };
        joined += &line.trim_start_matches("- ").replace("**", "");
    }
    (title, joined.trim_start().to_owned())
}

/// Everyone who has a file, in the order of the cast list.
pub fn characters(book: &Book) -> Result<Vec<Arc<Character>>> {
    let index = material::read(book, layout::CHARACTER_INDEX)?;
    let mentions = Mentions::of(&index);
    let mut cast = Vec::new();
    for path in material::files(book, layout::CHARACTERS)? {
        if path != layout::CHARACTER_INDEX
            && path != layout::RELATIONSHIPS
            && !material::read(book, &path)?.is_empty()
        {
            cast.extend(book.parsed(&path, |source| Ok(Character::parse(&path, source)))?);
        }
    }
    cast.sort_by_cached_key(|character| {
        let listed = index
            .find(&character.name)
            .or_else(|| mentions.position(&character.name));
        listed.unwrap_or(usize::MAX)
    });
    Ok(cast)
}

/// As much of the cast as fits. Everyone is introduced before anyone is described, and the
/// principals are described first.
pub fn describe_cast(cast: &[Arc<Character>], budget: usize) -> String {
    let mut room = budget;
    let mut shown = vec![""; cast.len()];
    let levels: [fn(&Character) -> &str; 3] = [|c| &c.identity, |c| &c.sketch, |c| &c.full];
    let cost = |text: &str| if text.is_empty() { 0 } else { tokens(text) + 1 };
    for level in levels {
        for (character, shown) in cast.iter().zip(&mut shown) {
            let Some(left) = (room + cost(shown)).checked_sub(cost(level(character))) else {
                break;
            };
            (room, *shown) = (left, level(character));
        }
    }
    material::join(&shown)
}
