//! Finding the fields of a package by their headings, and the lines of a lyric that are sung.

use std::ops::Range;

use crate::text::heading;

pub struct Heading<'a> {
    pub level: usize,
    pub words: &'a str,
    /// Lower-case words without numbering, with a space at each end.
    title: String,
    pub line: Range<usize>,
}

/// The trimmed text under the heading `name`, or inside its fence if it has one. It ends at the
/// next heading that is no deeper, or that is one of `others`.
pub fn section<'a>(text: &'a str, name: &str, others: &[impl AsRef<str>]) -> Option<&'a str> {
    let headings = headings(text);
    let start = position(&headings, name)?;
    let fields: Vec<usize> = (others.iter())
        .filter_map(|other| position(&headings, other.as_ref()))
        .collect();
    let heading = &headings[start];
    let end = (headings.iter().enumerate().skip(start + 1))
        .find(|(index, next)| next.level <= heading.level || fields.contains(index))
        .map_or(text.len(), |(_, next)| next.line.start);
    let body = &text[heading.line.end..end];
    let fenced = fences(body).next().map(|(_, inside)| inside.trim());
    Some(fenced.unwrap_or_else(|| without_rule(body)))
}

/// Trimmed, and without the line that divides it from what follows.
pub fn without_rule(body: &str) -> &str {
    let body = body.trim();
    body.strip_suffix("\n---").unwrap_or(body).trim_end()
}

fn position(headings: &[Heading], name: &str) -> Option<usize> {
    occurrences(headings, name).first().copied()
}

/// The headings that are `name`, apart from any remark after it. If there are none, those that
/// start with it, or else those that hold it.
pub fn occurrences(headings: &[Heading], name: &str) -> Vec<usize> {
    let name = comparable(name);
    let is_name = |heading: &Heading| {
        let before_remark = heading.words.split(['(', '—', '–', ':', '·']).next();
        heading.title == name || before_remark.map(comparable).as_ref() == Some(&name)
    };
    let tests: [&dyn Fn(&Heading) -> bool; 3] = [
        &is_name,
        &|heading| heading.title.starts_with(&name),
        &|heading| heading.title.contains(&name),
    ];
    let passing =
        tests.map(|test| Vec::from_iter((0..headings.len()).filter(|at| test(&headings[*at]))));
    passing
        .into_iter()
        .find(|all| !all.is_empty())
        .unwrap_or_default()
}

fn comparable(title: &str) -> String {
    let title = title.to_lowercase();
    let words = title.split(|c: char| !c.is_alphanumeric());
    let words: Vec<&str> = (words.filter(|word| !word.is_empty()))
        .skip_while(|word| word.starts_with(|c: char| c.is_ascii_digit()))
        .collect();
    format!(" {} ", words.join(" "))
}

fn lines(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.split_inclusive('\n').scan(0, |start, line| {
        let span = *start..*start + line.len();
        *start = span.end;
        Some((span, line.trim()))
    })
}

pub fn headings(text: &str) -> Vec<Heading<'_>> {
    let mut in_fence = false;
    let mut found = Vec::new();
    for (span, line) in lines(text) {
        in_fence ^= is_fence(line);
        if !in_fence && let Some((level, title)) = heading(line) {
            found.push(Heading {
                level,
                words: title,
                title: comparable(title),
                line: span,
            });
        }
    }
    found
}

/// The opening line and the inside of each fenced block.
fn fences(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut marks = lines(text).filter(|(_, line)| is_fence(line));
    std::iter::from_fn(move || {
        let (span, opening) = marks.next()?;
        let end = marks.next().map_or(text.len(), |(span, _)| span.start);
        Some((opening, &text[span.end..end]))
    })
}

/// The inside of each fenced block, but for those that hold data.
pub fn fenced_blocks(text: &str) -> Vec<&str> {
    let blocks = fences(text).filter(|(opening, _)| !opening.ends_with("json"));
    blocks.map(|(_, inside)| inside).collect()
}

fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}

/// Whether the whole line is one or more `[tags]`.
pub fn is_tag(line: &str) -> bool {
    let line = line.trim();
    line.ends_with(']') && (line.split_inclusive(']')).all(|tag| tag.trim_start().starts_with('['))
}

pub fn is_sung(line: &str) -> bool {
    let line = line.trim();
    let cue = line.starts_with('*') && line.ends_with('*') && !line.trim_matches('*').contains('*');
    !(line.is_empty() || cue || heading(line).is_some() || is_fence(line) || is_tag(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIELDS: [&str; 3] = ["MUSIC PROMPT", "EXCLUDE", "LYRICS"];

    #[test]
    fn a_field_is_found_under_any_ordinary_heading() {
        for heading in [
            "## LYRICS",
            "# 2. Lyrics",
            "### 1b) **Lyrics** (final)",
            "## Full lyrics",
        ] {
            let text = format!("{heading}\n\n la la \n\n---\n\n# Notes\nnot sung");
            assert_eq!(
                section(&text, "LYRICS", &FIELDS),
                Some("la la"),
                "{heading}"
            );
        }
        assert_eq!(section("## Lyricist\nme", "LYRICS", &FIELDS), None);
    }

    #[test]
    fn a_field_keeps_its_subheadings_but_not_another_field() {
        let text = "## Lyrics notes\nno\n## Music prompt\nslow\n### Exclude\nbrass\n## Lyrics\n### One\nla";
        assert_eq!(section(text, "MUSIC PROMPT", &FIELDS), Some("slow"));
        assert_eq!(section(text, "LYRICS", &FIELDS), Some("### One\nla"));
    }

    #[test]
    fn only_the_inside_of_a_fence_counts() {
        let text = "## Lyrics\nPaste this:\n```text\n# Exclude\nla\n```\n(4 characters)\n";
        assert_eq!(section(text, "LYRICS", &FIELDS), Some("# Exclude\nla"));
        assert_eq!(section(text, "EXCLUDE", &FIELDS), None);
    }

    #[test]
    fn tags_cues_and_headings_are_not_sung() {
        for line in [
            "",
            "  ",
            "## Verse",
            "[Chorus]",
            "[Bridge] [soft]",
            "*door slams*",
        ] {
            assert!(!is_sung(line), "{line}");
        }
        for line in [
            "#1 on the list",
            "[soft] come home [echo]",
            "*you* said *no*",
            "(ooh)",
        ] {
            assert!(is_sung(line), "{line}");
        }
    }
}
