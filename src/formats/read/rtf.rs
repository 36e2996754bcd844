//! Rich Text Format, with every tracked change accepted.

mod characters;
mod group;
mod story;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::HashMap;
use std::mem::take;

use self::characters::{Fonts, MAC_ROMAN, Pending};
pub use self::group::Inset;
use self::group::{Began, Destination, Group, Value};
use self::story::Story;
use self::tokens::{Token, Tokens};
use super::format::{self, Format};
use crate::error::Result;
use crate::formats::archive::damaged;
use crate::formats::document::{BlockStyle, Conversion, Conversions, Document};
use crate::formats::picture::Picture;
use crate::text::{Encoding, one_line};

const DEEPEST_GROUP: usize = 1_000;

pub fn is_rtf(bytes: &[u8]) -> bool {
    body(bytes).starts_with(b"{\\rtf")
}

/// The file from its first brace.
fn body(bytes: &[u8]) -> &[u8] {
    bytes
        .strip_prefix("\u{FEFF}".as_bytes())
        .unwrap_or(bytes)
        .trim_ascii_start()
}

/// Whether novel is among the authors of its tracked changes, which this reader would accept.
pub fn has_our_changes(bytes: &[u8]) -> bool {
    use memchr::memmem::find;
    let Some(table) = find(bytes, b"\\revtbl").map(|at| &bytes[at..]) else {
        return false;
    };
    let table = String::from_utf8_lossy(&table[..find(table, b"}}").unwrap_or(0)]);
    let has_changes = find(bytes, b"\\revauth").is_some();
    has_changes && table.split(';').any(crate::formats::returned::is_ours)
}

pub fn read(bytes: &[u8], encoding: Encoding) -> Result<Document> {
    let mut reader = Reader::new(bytes, encoding, Conversions::default());
    reader.feed(body(bytes))?;
    Ok(super::metadata::with_printed_title(reader.finish()?))
}

#[derive(Default)]
pub struct Reader {
    pub story: Story,
    group: Group,
    outer: Vec<Group>,
    /// After `\*`, a destination that is not known is skipped.
    optional: bool,
    /// Whether the file holds UTF-8 unescaped, as those that scripts write do.
    has_utf8: bool,
    pending: Pending,
    fonts: Fonts,
    /// The kind of paragraph that each style makes.
    styles: HashMap<i32, BlockStyle>,
    /// The text of a value, or of an entry in a table.
    value: String,
    property_is_description: bool,
    description: String,
    /// A picture's bytes as hex digits, or as they are.
    digits: Vec<u8>,
    binary: Vec<u8>,
    title: Option<String>,
    author: Option<String>,
}

impl Reader {
    /// A reader for `file`, which counts on from `conversions`.
    pub fn new(file: &[u8], encoding: Encoding, conversions: Conversions) -> Self {
        let mut reader = Self {
            has_utf8: str::from_utf8(file).is_ok(),
            ..Self::default()
        };
        reader.fonts.named = encoding;
        reader.story.conversions = conversions;
        reader
    }

    /// Reads the next part of the file, which must end between two tokens.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<()> {
        Tokens(bytes).try_for_each(|token| self.token(token))?;
        self.decode_pending()
    }

    pub fn finish(self) -> Result<Document> {
        if !self.outer.is_empty() {
            return Err(damaged("it ends early"));
        }
        let (blocks, conversions) = self.story.finish();
        Ok(Document {
            title: self.title,
            author: self.author,
            blocks,
            conversions,
            ..Document::default()
        })
    }

    fn token(&mut self, token: Token) -> Result<()> {
        match token {
            Token::Open => self.open()?,
            Token::Close => self.close()?,
            _ if self.group.destination == Destination::Skipped => {}
            Token::Text(digits) if self.group.destination == Destination::Picture => {
                self.digits
                    .extend(digits.iter().filter(|byte| byte.is_ascii_hexdigit()));
            }
            Token::Binary(bytes) => self.binary = bytes.to_vec(),
            Token::Escape(byte) => {
                let byte = [byte];
                let kept = self.pending.after_stand_in(&byte);
                self.pending.bytes.extend(kept);
            }
            Token::Text(bytes) => {
                let kept = self.pending.after_stand_in(bytes);
                match str::from_utf8(kept) {
                    Ok(text) if self.has_utf8 && !text.is_ascii() => {
                        self.decode_pending()?;
                        self.text(text);
                    }
                    _ => self.pending.bytes.extend(kept),
                }
            }
            Token::Word(word, number) => {
                self.decode_pending()?;
                self.pending.stand_in = 0;
                self.word(word, number);
            }
        }
        Ok(())
    }

    fn open(&mut self) -> Result<()> {
        self.decode_pending()?;
        self.pending.stand_in = 0;
        if self.outer.len() == DEEPEST_GROUP {
            return Err(damaged("its groups are nested too deeply"));
        }
        self.outer.push(self.group);
        self.group.began = None;
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        self.decode_pending()?;
        self.pending.stand_in = 0;
        // A brace too many loses nothing, since reading goes on after it.
        let outer = self.outer.pop().unwrap_or_default();
        match std::mem::replace(&mut self.group, outer).began {
            Some(Began::Value(value)) => self.close_value(value),
            Some(Began::Inset(_)) => self.story.close_inset(),
            Some(Began::Field) => self.story.close_field(),
            Some(Began::Picture) => self.close_picture(),
            None => {}
        }
        Ok(())
    }

    fn word(&mut self, word: &str, number: Option<i32>) {
        let optional = take(&mut self.optional);
        if self.group.began.is_none() && self.group.redirect(word) {
            return self.begin();
        }
        let font = self.group.font.unwrap_or(0);
        match (word, number) {
            ("*", _) => self.optional = true,
            _ if optional => self.group.destination = Destination::Skipped,
            ("u", Some(number)) => {
                let character = String::from_iter(self.pending.unicode(number));
                self.text(&character);
                self.pending.stand_in = self.group.stand_in.unwrap_or(1);
            }
            ("ansicpg", _) => self.fonts.code_page = number,
            ("mac", _) => self.fonts.code_page = Some(MAC_ROMAN),
            ("pc", _) => self.fonts.code_page = Some(437),
            ("pca", _) => self.fonts.code_page = Some(850),
            ("deff", Some(font)) => self.fonts.default_font = font,
            ("fcharset", Some(charset)) => self.fonts.set_charset(font, charset),
            ("cpg", Some(code_page)) => self.fonts.set_code_page(font, code_page),
            _ => match characters::named(word) {
                Some(text) => self.text(text),
                None => self.layout(word, number),
            },
        }
    }

    fn layout(&mut self, word: &str, number: Option<i32>) {
        self.group.set(word, number);
        if self.group.destination != Destination::Text {
            return;
        }
        let format = self.paragraph_format();
        match word {
            "deleted" | "revised" | "mvf" | "mvt" if number != Some(0) => {
                self.story.conversions.count(Conversion::TrackedChanges);
            }
            _ if self.group.deleted => {}
            "par" => self.story.end_paragraph(format, self.group.in_table),
            "cell" | "nestcell" => self.story.end_paragraph(format, true),
            "line" => self.story.line_break(),
            "page" | "sect" => self.story.page_break(),
            _ => {}
        }
    }

    /// RTF repeats a style's formatting wherever it is used, so the style adds only its kind.
    fn paragraph_format(&self) -> Format {
        let named = self.styles.get(&self.group.style).copied();
        Format {
            kind: named.or(self.group.paragraph.kind),
            ..self.group.paragraph
        }
    }

    fn begin(&mut self) {
        self.value.clear();
        match self.group.began {
            Some(Began::Inset(inset)) => self.story.open_inset(inset),
            Some(Began::Field) => self.group.in_field = true,
            Some(Began::Picture) => (self.digits, self.binary) = Default::default(),
            Some(Began::Value(_)) | None => {}
        }
    }

    fn close_value(&mut self, value: Value) {
        let text = one_line(&take(&mut self.value));
        match value {
            Value::Title => self.title = super::metadata::stated(&text),
            Value::Author => self.author = super::metadata::stated(&text),
            Value::CommentAuthor => self.story.commenter = Some(text).filter(|t| !t.is_empty()),
            // A bullet is one character, which may be a letter in its own font.
            Value::ListLabel if text.chars().count() == 1 && text.parse::<u8>().is_err() => {}
            Value::ListLabel => self.story.label(text),
            Value::PropertyName => self.property_is_description = text == "wzDescription",
            Value::PropertyText if self.property_is_description => self.description = text,
            Value::PropertyText => {}
        }
    }

    fn close_picture(&mut self) {
        let mut bytes = take(&mut self.binary);
        let digits = take(&mut self.digits);
        bytes.extend(
            digits
                .as_chunks()
                .0
                .iter()
                .filter_map(|[high, low]| tokens::hex(*high, *low)),
        );
        if !self.group.deleted {
            self.story
                .picture(Picture::within_limit(&bytes), &take(&mut self.description));
        }
    }

    fn decode_pending(&mut self) -> Result<()> {
        let bytes = take(&mut self.pending.bytes);
        let text = match self.group.destination {
            _ if bytes.is_empty() => return Ok(()),
            Destination::Text | Destination::Value(_) => {
                self.fonts.decode(&bytes, self.group.font)?
            }
            // Only the English names of fonts and styles mean anything here.
            _ => bytes.iter().map(|byte| char::from(*byte)).collect(),
        };
        self.text(&text);
        Ok(())
    }

    fn text(&mut self, text: &str) {
        match self.group.destination {
            Destination::Text if !self.group.deleted => {
                let run = Format {
                    symbols: Some(self.fonts.has_symbols(self.group.font)),
                    // A link's underline is not emphasis.
                    underline: self.group.run.underline.filter(|_| !self.group.in_field),
                    ..self.group.run
                };
                self.story.text(text, run, self.paragraph_format());
            }
            Destination::Value(_) => self.value.push_str(text),
            Destination::FontTable | Destination::StyleSheet => {
                self.value.push_str(text);
                if text.contains(';') {
                    self.close_entry();
                }
            }
            _ => {}
        }
    }

    /// A semicolon ends the name of a font or a style.
    fn close_entry(&mut self) {
        let entry = take(&mut self.value);
        let name = entry.split([';', ',']).next().unwrap_or_default().trim();
        if self.group.destination == Destination::FontTable {
            self.fonts.set_name(self.group.font.unwrap_or(0), name);
        } else if let Some(kind) = format::kind_by_name(name).or(self.group.paragraph.kind) {
            self.styles.insert(self.group.style, kind);
        }
    }
}
