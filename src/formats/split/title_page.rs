//! Recognises a title page, which exports make afresh and so must not inherit.

use crate::formats::document::{Block, Document, Kind};
use crate::formats::heading::ends_sentence;

const MOST_LINES: usize = 24;
const LONGEST_LINE: usize = 200;

/// Marks the title page among the blocks before `end`, and learns the title and author from it.
/// With `guess`, a lone first line is taken to be the title.
pub fn mark(document: &mut Document, end: usize, guess: bool) {
    let opening = document.blocks[..end].iter().enumerate();
    let lines: Vec<(usize, &Block)> = opening
        .filter(|(_, block)| !matches!(block.kind, Kind::Note | Kind::Contents | Kind::SceneBreak))
        .take(MOST_LINES)
        .take_while(|(_, block)| block.plain.len() <= LONGEST_LINE)
        .collect();
    let bare = |block: &Block| !ends_sentence(&block.plain);
    let byline = lines
        .iter()
        .position(|(_, block)| author_in(&block.plain).is_some());
    let styled =
        |(_, block): &&(usize, &Block)| matches!(block.kind, Kind::Title | Kind::Heading(_));
    let dedicates =
        |block: &Block| block.plain.starts_with("For ") || block.plain.starts_with("To ");
    let title = (lines.iter().find(|(_, block)| block.kind == Kind::Title))
        .or(lines.iter().take(1).find(styled))
        .or(lines[..byline.unwrap_or(0)]
            .iter()
            .rfind(|(_, block)| !is_subtitle(&block.plain)))
        .or(lines
            .first()
            .filter(|(_, b)| guess && document.title.is_none() && bare(b) && !dedicates(b)));

    let known = |field: &Option<String>, line: &str| {
        field
            .as_ref()
            .is_some_and(|f| f.to_lowercase() == line.to_lowercase())
    };
    let belongs = |(at, block): &&(usize, &Block)| {
        let line = block.plain.as_str();
        let counts =
            line.to_lowercase().ends_with(" words") && line.contains(|c: char| c.is_ascii_digit());
        title.is_some_and(|(title, _)| title == at)
            || known(&document.title, line)
            || known(&document.author, line)
            || author_in(line).is_some()
            || is_subtitle(line)
            || (bare(block) && (counts || line.contains('@')))
    };
    let length = lines.iter().rfind(belongs).map_or(0, |(at, _)| at + 1);
    let author = byline
        .and_then(|line| author_in(&lines[line].1.plain))
        .map(String::from);
    let title = title.map(|(_, block)| block.plain.clone());
    document.title = document.title.take().or(title);
    document.author = author.or(document.author.take());
    for block in document.blocks[..length]
        .iter_mut()
        .filter(|b| b.kind != Kind::Contents)
    {
        block.kind = Kind::TitlePage;
    }
}

/// The name in "by Ada Quill". "By morning it had gone" holds none.
fn author_in(line: &str) -> Option<&str> {
    let openings = ["by ", "a novel by "];
    let opens = |opening: &&str| {
        line.get(..opening.len())
            .is_some_and(|s| s.eq_ignore_ascii_case(opening))
    };
    let name = &line[openings.into_iter().find(opens)?.len()..];
    let capitalised =
        |word: Option<&str>| word.is_some_and(|word| !word.starts_with(char::is_lowercase));
    let words = || name.split(' ');
    let is_name =
        capitalised(words().next()) && capitalised(words().next_back()) && words().count() <= 6;
    (is_name && (!ends_sentence(name) || name.ends_with("r."))).then_some(name)
}

fn is_subtitle(line: &str) -> bool {
    ["a novel", "a novella", "by"]
        .iter()
        .any(|known| line.eq_ignore_ascii_case(known))
}
