//! The author's private notes (front matter, `<!-- -->`, `%% %%`) and the locks written in them.

use std::borrow::Cow;
use std::ops::Range;

/// Where the notes are, in order and without overlap.
pub fn note_spans(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = front_matter(text).unwrap_or(0);
    let mut spans: Vec<_> = (at > 0).then_some(0..at).into_iter().collect();
    while let Some(offset) = memchr::memchr2(b'<', b'%', &bytes[at..]) {
        let start = at + offset;
        let end = match bytes[start] {
            b'<' => html_comment(bytes, start),
            _ => percent_comment(text, start),
        };
        spans.extend(end.map(|end| start..end));
        at = end.unwrap_or(start + 1);
    }
    spans
}

/// The text without its notes, and otherwise byte for byte.
pub fn without_notes(text: &str) -> Cow<'_, str> {
    replacing_notes(text, |_, _| {})
}

/// The text with spaces in place of its notes, so that offsets stay true.
pub(super) fn with_notes_blanked(text: &str) -> Cow<'_, str> {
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

/// The length of the front matter. An opening `---` with anything but fields under it is a scene
/// break.
fn front_matter(text: &str) -> Option<usize> {
    let (fence, separator) = match text.get(..3)? {
        "---" => ("---", ':'),
        "+++" => ("+++", '='),
        _ => return None,
    };
    let mut lines = text.split_inclusive('\n');
    let mut length = lines.next().filter(|line| line.trim_end() == fence)?.len();
    let (mut fields, mut certain) = (0, false);
    for line in lines {
        length += line.len();
        let line = line.trim_end();
        if line == fence || line == "..." {
            return certain.then_some(length);
        }
        let continues = line.starts_with([' ', '\t', '-', '[', ']']) && fields > 0;
        if !(line.is_empty() || line.starts_with('#') || continues) {
            certain |= is_certain_field(line, separator)?;
            fields += 1;
        }
    }
    None
}

/// `None` if the line is not shaped like a field; false if it might be prose with a colon.
fn is_certain_field(line: &str, separator: char) -> Option<bool> {
    const KEYS: [&str; 6] = ["title", "summary", "synopsis", "notes", "status", "todo"];
    let (key, value) = line.split_once(separator)?;
    let key = key.trim_end();
    let in_key = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | ' ' | '.');
    if key.is_empty() || !key.chars().all(in_key) || key.split(' ').count() > 3 {
        return None;
    }
    let reads_as_prose = key.starts_with(char::is_uppercase)
        && (value.ends_with(['.', '!', '?', '"', '”', '’', '…']) || key.contains(' '));
    Some(!reads_as_prose || KEYS.iter().any(|known| key.eq_ignore_ascii_case(known)))
}
