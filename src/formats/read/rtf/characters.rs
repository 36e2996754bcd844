//! RTF's text as Unicode: bytes in the code page that the file declares, and `\u` escapes.

use std::collections::HashMap;
use std::mem::take;

use crate::error::{Error, Result};
use crate::formats::read::format::is_symbol_font;
use crate::text::Encoding;

const WINDOWS_LATIN: i32 = 1252;
pub const MAC_ROMAN: i32 = 10_000;
const SYMBOL_CHARSET: i32 = 2;

#[derive(Default)]
struct Font {
    code_page: Option<i32>,
    symbols: bool,
}

/// The font table, and the code page of text whose font names none.
#[derive(Default)]
pub struct Fonts {
    by_number: HashMap<i32, Font>,
    pub default_font: i32,
    pub code_page: Option<i32>,
    /// What the user says a file is in, which counts only if it declares no code page.
    pub named: Encoding,
}

impl Fonts {
    pub fn set_charset(&mut self, font: i32, charset: i32) {
        let font = self.by_number.entry(font).or_default();
        font.code_page = code_page_of(charset);
        font.symbols = charset == SYMBOL_CHARSET;
    }

    pub fn set_code_page(&mut self, font: i32, code_page: i32) {
        self.by_number.entry(font).or_default().code_page = Some(code_page);
    }

    pub fn set_name(&mut self, font: i32, name: &str) {
        self.by_number.entry(font).or_default().symbols |= is_symbol_font(name);
    }

    pub fn has_symbols(&self, font: Option<i32>) -> bool {
        self.font(font).is_some_and(|font| font.symbols)
    }

    fn font(&self, font: Option<i32>) -> Option<&Font> {
        self.by_number.get(&font.unwrap_or(self.default_font))
    }

    pub fn decode(&self, bytes: &[u8], font: Option<i32>) -> Result<String> {
        if bytes.is_ascii() {
            return Ok(bytes.iter().map(|byte| char::from(*byte)).collect());
        }
        let code_page = match self.font(font).and_then(|f| f.code_page).or(self.code_page) {
            None | Some(WINDOWS_LATIN)
                if self.named != Encoding::default() && self.code_page.is_none() =>
            {
                return Ok(self.named.decode(bytes)?);
            }
            declared => declared.unwrap_or(WINDOWS_LATIN),
        };
        let text = encoding(code_page).and_then(|encoding| encoding.decode(bytes).ok());
        text.ok_or_else(|| {
            Error::input(
                format!("cannot read its text in code page {code_page}, which it declares"),
                "Open it in a word processor, save it as DOCX or ODT, and import that.",
            )
        })
    }
}

fn code_page_of(charset: i32) -> Option<i32> {
    Some(match charset {
        0 | SYMBOL_CHARSET => WINDOWS_LATIN,
        77 => MAC_ROMAN,
        78 | 128 => 932,
        79 | 129 => 949,
        80 | 134 => 936,
        81 | 136 => 950,
        89 => 10_007,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    })
}

fn encoding(code_page: i32) -> Option<Encoding> {
    let windows = format!("windows-{code_page}");
    let label = match code_page {
        0 => "windows-1252",
        866 => "ibm866",
        932 => "shift_jis",
        936 => "gbk",
        950 => "big5",
        MAC_ROMAN => "macintosh",
        10_007 => "x-mac-cyrillic",
        65_001 => "utf-8",
        _ => &windows,
    };
    label.parse().ok()
}

/// Text that is not yet decoded, since a character may span several tokens.
#[derive(Default)]
pub struct Pending {
    pub bytes: Vec<u8>,
    /// The first half of a character that takes two `\u` escapes.
    surrogate: Option<u16>,
    /// How much is left of the stand-in that follows a `\u` escape for older readers.
    pub stand_in: usize,
}

impl Pending {
    /// The character that an escape completes, if any. Those above 32,767 are written negative.
    pub fn unicode(&mut self, number: i32) -> Option<char> {
        let Ok(unit) = u16::try_from(number).or(i16::try_from(number).map(i16::cast_unsigned))
        else {
            return char::from_u32(number.cast_unsigned());
        };
        let first = take(&mut self.surrogate);
        if (0xD800..0xDC00).contains(&unit) {
            self.surrogate = Some(unit);
            return None;
        }
        char::decode_utf16(first.into_iter().chain([unit])).find_map(Result::ok)
    }

    /// `bytes` without what is left of a stand-in.
    pub fn after_stand_in<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        let skipped = self.stand_in.min(bytes.len());
        self.stand_in -= skipped;
        &bytes[skipped..]
    }
}

/// The character that a control word stands for.
pub fn named(word: &str) -> Option<&'static str> {
    Some(match word {
        "tab" | "emspace" | "enspace" | "qmspace" => " ",
        "~" => "\u{A0}",
        "_" => "-",
        "emdash" => "—",
        "endash" => "–",
        "bullet" => "•",
        "lquote" => "‘",
        "rquote" => "’",
        "ldblquote" => "“",
        "rdblquote" => "”",
        "zwj" => "\u{200D}",
        "zwnj" => "\u{200C}",
        _ => return None,
    })
}
