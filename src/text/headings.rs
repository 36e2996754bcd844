//! What makes a line a Markdown heading.

/// The level and title of a line such as `## Title`.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let (level, rest) = split_marks(line)?;
    rest.starts_with(char::is_whitespace)
        .then(|| (level, title(rest)))
}

/// The same, but forgiving a missing space, as in `##Title`. `#1` is a number.
pub fn loose_heading(line: &str) -> Option<(usize, &str)> {
    let (level, rest) = split_marks(line)?;
    let is_number = level == 1 && rest.starts_with(|c: char| c.is_ascii_digit());
    (!is_number).then(|| (level, title(rest)))
}

/// The level that a line of `=` or `-` gives to a title above it.
pub fn underline_level(line: &str) -> Option<usize> {
    let line = line.trim();
    let is_rule = |mark: u8| line.len() > 1 && line.bytes().all(|byte| byte == mark);
    [b'=', b'-'].into_iter().position(is_rule).map(|at| at + 1)
}

fn split_marks(line: &str) -> Option<(usize, &str)> {
    let line = line.trim();
    let rest = line.trim_start_matches('#');
    let level = line.len() - rest.len();
    (1..=6).contains(&level).then_some((level, rest))
}

/// Closing marks stand apart from the title, so `C#` keeps its own.
fn title(rest: &str) -> &str {
    let unclosed = rest.trim_end_matches('#');
    if unclosed.ends_with(' ') {
        unclosed
    } else {
        rest
    }
    .trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_needs_its_space_unless_read_loosely() {
        for (line, strict, loose) in [
            (" ## Fares ##\n", Some((2, "Fares")), Some((2, "Fares"))),
            ("# In C#", Some((1, "In C#")), Some((1, "In C#"))),
            ("##Fares", None, Some((2, "Fares"))),
            ("#1 on the list", None, None),
            ("####### Fares", None, None),
        ] {
            assert_eq!((heading(line), loose_heading(line)), (strict, loose));
        }
        assert_eq!(
            ["===", "--", "-", "-=-"].map(underline_level),
            [Some(1), Some(2), None, None]
        );
    }
}
