//! The regular expressions of users' packs and ledgers, in Python's dialect, run on plain prose.

use std::ops::Range;
use std::sync::OnceLock;

use fancy_regex::{Regex, RegexBuilder};
use unicode_normalization::{UnicodeNormalization, char::compose};

use super::document::Document;

/// The engine does not report how much it backtracked. So a search that exceeds one limit is
/// repeated under the next, and that limit is taken from a budget for the whole text.
const BACKTRACK_LIMITS: [usize; 5] = [8_000, 32_000, 128_000, 512_000, 2_000_000];
const BASE_BUDGET: usize = 3_000_000;
const BUDGET_PER_BYTE: usize = 50;
/// Longer paragraphs are searched in pieces, which keeps any one search short.
const LONGEST_PIECE: usize = 16 << 10;

pub struct Expression {
    pattern: String,
    engines: [OnceLock<Option<Regex>>; BACKTRACK_LIMITS.len()],
}

/// The pattern backtracks without end on the paragraph at this offset.
#[derive(Debug)]
pub struct TooSlow(pub usize);

impl Expression {
    pub fn new(pattern: &str) -> Result<Self, String> {
        if pattern.contains('\u{8}') {
            let cause =
                r"between double quotes, `\b` is a backspace; put the pattern in single quotes";
            return Err(cause.to_owned());
        }
        let expression = Self {
            pattern: pattern.nfc().map(straightened).collect(),
            engines: Default::default(),
        };
        let engine = expression.compile(0).map_err(|cause| cause.to_string())?;
        expression.engines[0].get_or_init(|| Some(engine));
        Ok(expression)
    }

    fn compile(&self, tier: usize) -> fancy_regex::Result<Regex> {
        let mut builder = RegexBuilder::new(&self.pattern);
        builder.backtrack_limit(BACKTRACK_LIMITS[tier]).build()
    }

    /// The source spans that match. An empty match points at nothing, and is left out.
    pub fn find(&self, prose: &Prose) -> Result<Vec<Range<usize>>, TooSlow> {
        // A pattern that looks for asterisks must be able to see them.
        let plain = prose.plain(self.pattern.contains(r"\*"));
        let mut budget = BASE_BUDGET + BUDGET_PER_BYTE * plain.text.len();
        let mut spans = Vec::new();
        for piece in &plain.pieces {
            let matches = self.search(&plain.text[piece.clone()], &mut budget);
            let matches = matches.ok_or_else(|| TooSlow(plain.origins[piece.start].0 as usize))?;
            spans.extend(matches.into_iter().map(|found| {
                let origins = &plain.origins[piece.clone()];
                origins[found.start].0 as usize..origins[found.end - 1].1 as usize
            }));
        }
        Ok(spans)
    }

    fn search(&self, piece: &str, budget: &mut usize) -> Option<Vec<Range<usize>>> {
        for (tier, engine) in self.engines.iter().enumerate() {
            let engine = engine.get_or_init(|| self.compile(tier).ok()).as_ref()?;
            let ranges = engine
                .find_iter(piece)
                .map(|found| found.map(|found| found.range()));
            match ranges.collect::<Result<Vec<_>, _>>() {
                Ok(ranges) => return Some(ranges.into_iter().filter(|r| !r.is_empty()).collect()),
                Err(_) => *budget = budget.checked_sub(BACKTRACK_LIMITS[tier])?,
            }
        }
        None
    }
}

/// A document's paragraphs without their typography, made when an expression first needs them.
pub struct Prose<'a> {
    document: &'a Document<'a>,
    forms: [OnceLock<Plain>; 2],
}

impl<'a> Prose<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self {
            document,
            forms: Default::default(),
        }
    }

    fn plain(&self, with_emphasis: bool) -> &Plain {
        self.forms[usize::from(with_emphasis)]
            .get_or_init(|| Plain::new(self.document, with_emphasis))
    }
}

#[derive(Default)]
struct Plain {
    text: String,
    /// The source range behind each byte of `text`.
    origins: Vec<(u32, u32)>,
    pieces: Vec<Range<usize>>,
    piece_start: usize,
}

impl Plain {
    fn new(document: &Document, with_emphasis: bool) -> Self {
        let (mut plain, source) = (Self::default(), document.source);
        let mut hidden = document.hidden.iter().peekable();
        for paragraph in &document.paragraphs {
            let (mut at, mut starts_line) = (paragraph.span.start, true);
            while let Some(c) = source
                .get(at..paragraph.span.end)
                .and_then(|rest| rest.chars().next())
            {
                let (span, seen) = match hidden.next_if(|(piece, _)| piece.start <= at) {
                    Some((piece, _)) if piece.start < at => continue,
                    Some(piece) => piece.clone(),
                    None => (at..at + c.len_utf8(), Some(c)),
                };
                at = span.end;
                match seen {
                    None | Some('\u{AD}' | '\u{200B}') => {}
                    Some('*' | '_') if !with_emphasis => {}
                    Some('>') if starts_line => {}
                    Some(seen) => plain.push(straightened(seen), span),
                }
                starts_line = c == '\n';
            }
            plain.end_piece();
        }
        plain
    }

    fn push(&mut self, c: char, origin: Range<usize>) {
        // Some systems save "é" as "e" and an accent.
        let last = self.text[self.piece_start..].chars().next_back();
        if let Some(composed) = last.and_then(|last| compose(last, c)) {
            self.text.pop();
            let start = self.origins[self.text.len()].0 as usize;
            self.origins.truncate(self.text.len());
            return self.push(composed, start..origin.end);
        }
        let piece = &self.text[self.piece_start..];
        let c = if c.is_whitespace() { ' ' } else { c };
        if c == ' ' && (piece.is_empty() || piece.ends_with(' ')) {
            return;
        }
        let is_long = piece.len() > LONGEST_PIECE;
        if is_long && (c == ' ' && piece.ends_with('.') || piece.len() > 2 * LONGEST_PIECE) {
            self.end_piece();
        }
        self.text.push(c);
        self.origins
            .resize(self.text.len(), (origin.start as u32, origin.end as u32));
    }

    fn end_piece(&mut self) {
        let piece = self.piece_start..self.text.len();
        self.piece_start = piece.end;
        self.pieces.extend((!piece.is_empty()).then_some(piece));
    }
}

fn straightened(c: char) -> char {
    match c {
        '‘' | '’' | 'ʼ' => '\'',
        '“' | '”' | '„' => '"',
        '‐' | '‑' => '-',
        '\u{A0}' | '\u{202F}' => ' ',
        _ => c,
    }
}
