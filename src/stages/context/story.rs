//! The prose that came before a chapter, for those who must go on from it.

use crate::book::{Book, layout};
use crate::error::Result;
use crate::prompt::material;
use crate::text;

/// Up to this length, the writer reads everything so far.
pub const WHOLE_STORY_WORDS: usize = 8_000;
const RECENT_CHAPTERS: usize = 5;
const EDGE_WORDS: usize = 30;

pub(super) struct EarlierProse {
    pub text: String,
    /// Otherwise it is the previous chapter alone.
    pub is_whole_story: bool,
}

fn before(book: &Book, chapter: u32) -> Vec<u32> {
    (book.state().numbers().filter(|number| *number < chapter)).collect()
}

pub(super) fn earlier_prose(book: &Book, chapter: u32) -> Result<EarlierProse> {
    let earlier = before(book, chapter);
    let words = earlier.iter().map(|&n| Ok(book.draft(n)?.words()));
    let is_whole_story = words.sum::<Result<usize>>()? <= WHOLE_STORY_WORDS;
    let first = if is_whole_story { 0 } else { earlier.len() - 1 };
    let paths = Vec::from_iter(earlier[first..].iter().map(|&n| layout::draft(n)));
    Ok(EarlierProse {
        text: material::read_all(book, &paths)?,
        is_whole_story,
    })
}

/// The first and last words of each recent chapter.
pub(super) fn openings_and_endings(book: &Book, chapter: u32) -> Result<String> {
    let earlier = before(book, chapter);
    let mut lines = String::new();
    for &number in &earlier[earlier.len().saturating_sub(RECENT_CHAPTERS)..] {
        let source = material::read(book, &layout::draft(number))?;
        let blocks = text::blocks(&source);
        let prose = blocks.iter().filter(|block| block.is_prose());
        let words = Vec::from_iter(prose.flat_map(|b| source[b.span.clone()].split_whitespace()));
        let edge = EDGE_WORDS.min(words.len());
        if edge > 0 {
            let opens = words[..edge].join(" ");
            let ends = words[words.len() - edge..].join(" ");
            // Text without spaces has words as long as its paragraphs.
            let (opens, ends) = (material::clip(&opens, 80), material::clip(&ends, 80));
            lines += &format!("Chapter {number} opens: {opens} …\nIt ends: … {ends}\n");
        }
    }
    Ok(lines)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::book_of;

    #[test]
    fn a_long_story_gives_its_last_chapter_and_the_edges_of_the_others() {
        let long = format!(
            "# One\n\nRain came. {}She left.",
            "It fell on. ".repeat(2_700)
        );
        let book = book_of(&[&long, "He stayed.", ""]);
        let prose = earlier_prose(&book, 3).unwrap();
        assert_eq!((&*prose.text, prose.is_whole_story), ("He stayed.", false));
        let edges = openings_and_endings(&book, 3).unwrap();
        assert!(edges.starts_with("Chapter 1 opens: Rain came."), "{edges}");
        assert!(edges.contains("She left.\nChapter 2 opens: He stayed."));
    }
}
