//! What a draft holds that no reader sees: front matter, the author's private notes (`<!-- -->`,
//! `%% %%`, `[//]: # ()`), the locks written in them, and struck-out text.

use std::borrow::Cow;
use std::ops::Range;

use super::front_matter::front_matter;

/// Where the notes are, in order and without overlap.
pub fn note_spans(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = front_matter(text).unwrap_or(0);
    let mut spans: Vec<_> = (at > 0).then_some(0..at).into_iter().collect();
    // One search finds at most three kinds of byte.
    let mut marks = Vec::from_iter(memchr::memchr3_iter(b'<', b'%', b'~', bytes));
    marks.extend(memchr::memchr_iter(b'[', bytes));
    marks.sort();
    for start in marks {
        if start < at {
            continue;
        }
        let comment = html_comment(bytes, start)
            .or_else(|| percent_comment(text, start))
            .or_else(|| link_comment(text, start));
        if let Some(span) = comment
            .map(|end| start..end)
            .or_else(|| struck_out(text, start))
        {
            spans.push(span.start.max(at)..span.end);
            at = span.end;
        }
    }
    spans
}

/// The text without its notes, and otherwise byte for byte.
pub fn without_notes(text: &str) -> Cow<'_, str> {
    replacing_notes(text, |_, _| {})
}

/// The text with spaces in place of its notes, so that offsets stay true.
pub fn with_notes_blanked(text: &str) -> Cow<'_, str> {
    replacing_notes(text, |kept, length| kept.push_str(&" ".repeat(length)))
}

fn replacing_notes(text: &str, fill: impl Fn(&mut String, usize)) -> Cow<'_, str> {
    let spans = note_spans(text);
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut kept, mut at) = (String::with_capacity(text.len()), 0);
    for span in spans {
        kept.push_str(&text[at..span.start]);
        fill(&mut kept, span.len());
        at = span.end;
    }
    Cow::Owned(kept + &text[at..])
}

/// The passages from `<!-- lock -->` to `<!-- /lock -->`, markers included. A lock that is never
/// closed holds to the end: protecting too much loses nothing.
pub fn locked_spans(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut start, mut depth) = (Vec::new(), 0, 0);
    for note in note_spans(text) {
        let inner = text[note.clone()].trim_start_matches(['<', '!', '-', '%']);
        let inner = inner.trim_end_matches(['-', '>', '%']);
        let marker = inner.split(':').next().unwrap_or_default().trim();
        if marker.eq_ignore_ascii_case("lock") {
            start = if depth == 0 { note.start } else { start };
            depth += 1;
        } else if marker.eq_ignore_ascii_case("/lock") && depth > 0 {
            depth -= 1;
            spans.extend((depth == 0).then_some(start..note.end));
        }
    }
    spans.extend((depth > 0).then_some(start..text.len()));
    spans
}

/// An opener followed by another opener is a stray mark, not the start of a long comment.
fn html_comment(bytes: &[u8], start: usize) -> Option<usize> {
    let body = bytes[start..].strip_prefix(b"<!--")?;
    let mut marks = memchr::memchr2_iter(b'<', b'>', body);
    let mark =
        marks.find(|&at| body[at..].starts_with(b"<!--") || body[..=at].ends_with(b"-->"))?;
    (body[mark] == b'>').then_some(start + 4 + mark + 1)
}

/// Both marks look alike, so a comment may span paragraphs only from the start of one line to the
/// end of another.
fn percent_comment(text: &str, start: usize) -> Option<usize> {
    let before = &text[..start];
    let body = text[start..].strip_prefix("%%")?;
    if body.starts_with('%') || before.ends_with(|c: char| c == '%' || c.is_ascii_digit()) {
        return None;
    }
    let close = body.find("%%")?;
    let inner = body[..close]
        .rsplit_once('\n')
        .map_or("", |(lines, _)| lines);
    let spans_paragraphs = inner.split('\n').skip(1).any(|line| line.trim().is_empty());
    let is_edge = |c: Option<char>| matches!(c, None | Some('\n'));
    let is_block = is_edge(before.trim_end_matches([' ', '\t']).chars().next_back())
        && is_edge(
            body[close + 2..]
                .trim_start_matches([' ', '\t'])
                .chars()
                .next(),
        );
    (!spans_paragraphs || is_block).then_some(start + close + 4)
}

/// A line such as `[//]: # (a note)`: the definition of a link that leads nowhere, which Markdown
/// does not print.
fn link_comment(text: &str, start: usize) -> Option<usize> {
    let rest = text[start..].strip_prefix('[')?;
    let before = text[..start].trim_end_matches(' ');
    if !before.is_empty() && !before.ends_with('\n') {
        return None;
    }
    let line = rest.lines().next()?.trim_end();
    let target = line.split_once("]:")?.1.trim_start();
    let note = target
        .strip_prefix('#')
        .or(target.strip_prefix("<>"))?
        .trim_start();
    let encloses = |[open, close]: [char; 2]| note.starts_with(open) && note.ends_with(close);
    let is_note = [['(', ')'], ['"', '"'], ['\'', '\'']]
        .into_iter()
        .any(encloses);
    is_note.then_some(start + 1 + line.len())
}

/// Struck-out words, with the space before them where it would be left doubled or in front of
/// punctuation.
fn struck_out(text: &str, start: usize) -> Option<Range<usize>> {
    let end = struck_by_tildes(text, start).or_else(|| struck_by_tag(text, start))?;
    let after = text[end..].trim_start_matches(['*', '_']).chars().next();
    let closes = after.is_none_or(|c| c.is_whitespace() || ".,;:!?)”’".contains(c));
    Some(start - usize::from(closes && text[..start].ends_with(' '))..end)
}

/// `~~words~~`, within a paragraph. Tildes that trail a word draw out its sound, and a row of them
/// is an ornament.
fn struck_by_tildes(text: &str, start: usize) -> Option<usize> {
    let body = text[start..].strip_prefix("~~")?;
    if text[..start].ends_with(|c: char| c.is_alphanumeric() || c == '~' || c == '\\') {
        return None;
    }
    let words = &body[..body.find("~~")?];
    let is_struck = words.trim() == words
        && !words.starts_with('~')
        && !body[words.len()..].starts_with("~~~")
        && is_within_paragraph(words);
    is_struck.then_some(start + words.len() + 4)
}

fn struck_by_tag(text: &str, start: usize) -> Option<usize> {
    let tags = [
        ("<del>", "</del>"),
        ("<s>", "</s>"),
        ("<strike>", "</strike>"),
    ];
    tags.into_iter().find_map(|(open, close)| {
        let body = text[start..].strip_prefix(open)?;
        let words = &body[..body.find('<')?];
        let is_struck = body[words.len()..].starts_with(close) && is_within_paragraph(words);
        is_struck.then_some(start + open.len() + words.len() + close.len())
    })
}

/// Whether `words` are words, and of one paragraph.
fn is_within_paragraph(words: &str) -> bool {
    words.contains(char::is_alphanumeric) && !words.contains("\n\n")
}
