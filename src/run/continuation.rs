//! Joins a reply that was cut off to its continuation.

use crate::prompt::reply::after_reasoning;
use crate::text::is_han_or_kana;

const ANCHOR_BYTES: usize = 60;
/// A shorter overlap may be chance.
const SHORTEST_OVERLAP: usize = 8;
const LONGEST_PREAMBLE: usize = 120;

/// The end of the text, which a continuation is asked to repeat. With it a join can be exact even
/// in the middle of a word.
pub fn last_words(text: &str) -> &str {
    let text = text.trim_end();
    let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(ANCHOR_BYTES))..];
    match tail.split_once(char::is_whitespace) {
        Some((_, whole_words))
            if tail.len() < text.len() && whole_words.len() >= SHORTEST_OVERLAP =>
        {
            whole_words.trim_start()
        }
        _ => tail.trim_start(),
    }
}

pub fn join(before: &str, after: &str) -> String {
    let before = after_reasoning(before).unwrap_or_default();
    let after = without_preamble(after_reasoning(after).unwrap_or_default());
    let (head, tail) = (before.trim(), after.trim_start());
    let opening = &head[..head.floor_char_boundary(ANCHOR_BYTES)];
    if opening.len() >= SHORTEST_OVERLAP && tail.starts_with(opening) {
        // The model started again.
        return tail.to_owned();
    }
    let anchor = last_words(head);
    let repeated = (tail.split_once(anchor).map(|(_, rest)| rest))
        .filter(|_| anchor.len() >= SHORTEST_OVERLAP)
        .or_else(|| {
            let ends = anchor.char_indices().map(|(start, _)| &anchor[start..]);
            ends.filter(|end| end.len() >= SHORTEST_OVERLAP)
                .find_map(|end| tail.strip_prefix(end))
        });
    if let Some(rest) = repeated {
        return format!("{head}{rest}");
    }
    let spaced = |c: char| !is_han_or_kana(c) && !"。，、！？".contains(c);
    let gap = before.ends_with(|c: char| spaced(c) && !c.is_whitespace() && !"—-“‘([".contains(c))
        && after.starts_with(|c: char| spaced(c) && (c.is_alphanumeric() || "“‘(".contains(c)));
    format!("{before}{}{after}", if gap { " " } else { "" })
}

/// Drops a line such as "Continuing from where I stopped:", and an opening ellipsis.
fn without_preamble(text: &str) -> &str {
    let text = match text.trim_start().split_once('\n') {
        Some((line, rest)) if is_preamble(line) => rest.trim_start(),
        _ => text,
    };
    let mut ellipses = ["[…]", "…", "..."].into_iter();
    ellipses
        .find_map(|mark| text.trim_start().strip_prefix(mark))
        .unwrap_or(text)
}

fn is_preamble(line: &str) -> bool {
    let line = line.trim_end().to_lowercase();
    let signs = ["continu", "the rest", "left off"];
    line.len() <= LONGEST_PREAMBLE
        && line.ends_with(':')
        && signs.iter().any(|sign| line.contains(sign))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CUT: &str =
        "Oda counted the crates twice before she signed. The ferry came slowly round the head";

    #[test]
    fn however_the_model_goes_on_nothing_is_doubled_or_fused() {
        let whole = format!("{CUT}land.");
        for continuation in [
            format!("{}land.", last_words(CUT)),
            format!("<think>Go on.</think>\nSure.\n\n{}land.", last_words(CUT)),
            "…round the headland.".to_owned(),
            "Here is the continuation:\n\nround the headland.".to_owned(),
            whole.clone(),
        ] {
            assert_eq!(join(CUT, &continuation), whole, "{continuation}");
        }
    }

    #[test]
    fn with_no_overlap_the_script_decides_the_gap() {
        for (before, after, joined) in [
            ("She saw the", "ferry.", "She saw the ferry."),
            ("She saw the", " ferry.", "She saw the ferry."),
            ("She saw it", ", and ran.", "She saw it, and ran."),
            ("She ran.\n\n", "Later.", "She ran.\n\nLater."),
            ("潮水退去", "以后。", "潮水退去以后。"),
        ] {
            assert_eq!(join(before, after), joined);
        }
    }
}
