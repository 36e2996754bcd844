//! A text as paragraphs that can be compared with those of another version, in any format.

use std::ops::Range;

use super::document::is_ornament;
use super::inline::{self, Inline, Style};
use super::picture;
use super::prose::{self, Passage, Written};
use super::typography::{self, Next, QuoteMarks};
use crate::text::{self, Fingerprint};

/// Stands for the start and the end, so that words added there break a phrase too.
const EDGE: [&str; 3] = [""; 3];
const SCENE_BREAK: &str = "⁂";
/// In a key, these come before each letter in italics or in bold, and before each footnote.
const ITALIC: char = '\u{1}';
const BOLD: char = '\u{2}';
const FOOTNOTE: char = '\u{3}';

pub struct Paragraphs<'a> {
    /// What comes before the first.
    pub lead: String,
    pub all: Vec<Paragraph<'a>>,
}

pub struct Paragraph<'a> {
    /// As it is written, with any private note on its lines.
    pub source: &'a str,
    /// Equal for two paragraphs that are printed alike, whatever their markup and wrapping.
    pub key: String,
    /// Its words on one line, with those of its footnotes.
    pub plain: String,
    pub is_heading: bool,
    /// The definitions of those that it cites, wherever they stand.
    pub footnotes: Vec<&'a str>,
    /// What stands between it and the next: space, private notes and pictures.
    pub after: String,
}

impl<'a> Paragraphs<'a> {
    /// A scene break that parts no two paragraphs is not one of them, since no format keeps it.
    pub fn of(source: &'a str, quotes: QuoteMarks) -> Self {
        let mut written = prose::as_written(source);
        written.retain(|it| !matches!(it.passage, Passage::Picture(_)));
        written.dedup_by(|a, b| is_break(a) && is_break(b));
        written.pop_if(|last| is_break(last));
        written.drain(..usize::from(written.first().is_some_and(is_break)));

        let visible = text::with_notes_blanked(source);
        let (mut all, mut cuts, mut next) = (Vec::new(), Vec::new(), Next::Other);
        for it in written.iter().rev() {
            let span = whole_lines(&visible, &it.span);
            let footnotes = Vec::from_iter(
                it.footnotes
                    .iter()
                    .map(|(_, span)| whole_lines(&visible, span)),
            );
            let mut paragraph = Paragraph::of(it, quotes, next);
            next = Next::of(&paragraph.plain);
            paragraph.source = &source[span.clone()];
            paragraph.footnotes = footnotes.iter().map(|span| &source[span.clone()]).collect();
            all.push(paragraph);
            cuts.push((span, true));
            cuts.extend(footnotes.into_iter().map(|span| (span, false)));
        }
        all.reverse();
        cuts.sort_by_key(|(span, _)| span.start);

        let (mut gaps, mut gap, mut at) = (Vec::new(), String::new(), 0);
        for (span, is_paragraph) in cuts {
            let between = source.get(at..span.start).unwrap_or_default();
            gap.push_str(if is_paragraph {
                between
            } else {
                between.trim_end()
            });
            gaps.extend(is_paragraph.then(|| std::mem::take(&mut gap)));
            at = span.end.max(at);
        }
        let mut gaps = gaps.into_iter().chain([gap + &source[at..]]);
        let lead = gaps.next().unwrap_or_default();
        for (paragraph, gap) in all.iter_mut().zip(gaps) {
            paragraph.after = gap;
        }
        Self { lead, all }
    }

    pub fn keys(&self) -> Vec<&str> {
        self.all.iter().map(|it| it.key.as_str()).collect()
    }

    /// Equal for two texts that are printed alike.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.keys().join("\n\n"))
    }

    /// A hash of each run of words of these lengths, with their punctuation, their emphasis and the
    /// breaks between paragraphs. It is the same on every machine.
    pub fn phrases(&self, lengths: &[usize]) -> Vec<u64> {
        let words = self
            .all
            .iter()
            .flat_map(|it| it.key.split(' ').chain(["¶"]));
        let words = words.flat_map(|word| word.split_inclusive(text::is_han_or_kana));
        let words = EDGE.into_iter().chain(words).chain(EDGE);
        let words = Vec::from_iter(words.map(|word| fnv(word.bytes().map(u64::from))));
        let phrases = lengths.iter().flat_map(|length| words.windows(*length));
        phrases.map(|phrase| fnv(phrase.iter().copied())).collect()
    }
}

impl Paragraph<'_> {
    fn of(written: &Written, quotes: QuoteMarks, next: Next) -> Self {
        let (mut key, mut plain) = match &written.passage {
            _ if is_break(written) => (SCENE_BREAK.to_owned(), "* * *".to_owned()),
            // Word processors give a heading its own style, and drop its emphasis.
            Passage::Heading(_, inlines) => {
                let plain = inline::plain(inlines);
                (format!("# {}", typography::typeset(&plain, quotes)), plain)
            }
            Passage::Quote(inlines) => (
                format!("> {}", key(inlines, quotes, next)),
                inline::plain(inlines),
            ),
            Passage::Paragraph(inlines) => (key(inlines, quotes, next), inline::plain(inlines)),
            Passage::SceneBreak | Passage::Picture(_) => Default::default(),
        };
        for (inlines, _) in &written.footnotes {
            let note = self::key(inlines, quotes, Next::Other).replace('\n', "");
            key.push_str(&format!(" {FOOTNOTE} {note}"));
            plain.push_str(&format!(" [{}]", inline::plain(inlines)));
        }
        Self {
            source: "",
            key,
            plain,
            is_heading: matches!(written.passage, Passage::Heading(..)),
            footnotes: Vec::new(),
            after: String::new(),
        }
    }
}

fn is_break(written: &Written) -> bool {
    match &written.passage {
        Passage::Paragraph(inlines) => is_ornament(&inline::plain(inlines)),
        other => *other == Passage::SceneBreak,
    }
}

fn key(inlines: &[Inline], quotes: QuoteMarks, next: Next) -> String {
    // An import can keep only the emphasis that Markdown can hold.
    let mut inlines = inline::parse(&inline::to_markdown(inlines));
    typography::set(&mut inlines, quotes, next);
    let mut key = String::new();
    for inline in &inlines {
        match inline {
            Inline::Text(text, style) => text.chars().for_each(|c| push(&mut key, c, *style)),
            Inline::LineBreak => key.push_str("\n "),
            Inline::Footnote(_) => key.push(FOOTNOTE),
        }
    }
    key
}

fn push(key: &mut String, c: char, style: Style) {
    match c {
        '\u{AD}' | '\u{FEFF}' | '\u{FFFC}' | '\u{FFFE}' | '\u{FFFF}' => {}
        _ if c.is_whitespace() => key.push(' '),
        // DOCX has an element for the hyphen that does not break, which is read as a plain one.
        '\u{2011}' => key.push('-'),
        _ => {
            key.extend((style.italic && c.is_alphanumeric()).then_some(ITALIC));
            key.extend((style.bold && c.is_alphanumeric()).then_some(BOLD));
            key.push(c);
        }
    }
}

/// A span with the rest of its first and last lines, where `visible` has notes blanked.
fn whole_lines(visible: &str, span: &Range<usize>) -> Range<usize> {
    let start = visible[..span.start].rfind('\n').map_or(0, |end| end + 1);
    let rest = &visible[span.end..];
    start..span.end + rest.find('\n').unwrap_or(rest.len())
}

fn fnv(values: impl Iterator<Item = u64>) -> u64 {
    values.fold(0xCBF2_9CE4_8422_2325, |hash, value| {
        (hash ^ value).wrapping_mul(0x100_0000_01B3)
    })
}

/// The private notes and the pictures in some Markdown, each with its target if it is a picture.
pub fn unprinted(source: &str) -> Vec<(&str, Option<String>)> {
    let notes = text::note_spans(source)
        .into_iter()
        .map(|span| (span, None));
    let pictures = picture::links(&text::with_notes_blanked(source)).into_iter();
    let mut all = Vec::from_iter(notes.chain(pictures.map(|it| (it.span, Some(it.target)))));
    all.sort_by_key(|(span, _)| span.start);
    let with_text = |(span, target): (Range<usize>, _)| (source[span].trim(), target);
    all.into_iter().map(with_text).collect()
}
