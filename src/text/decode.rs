//! Bytes to text: UTF-8, UTF-16 and legacy code pages, with line ends made LF.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::error::Error;

/// The detector is slow, and learns nothing more after this many bytes.
const DETECTION_SAMPLE: usize = 64 << 10;

/// The openings of documents that authors mistake for text.
const CONTAINERS: [&[u8]; 4] = [b"PK\x03\x04", b"%PDF-", b"\xD0\xCF\x11\xE0", b"\x89PNG"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("this is binary data, not text")]
    Binary,
    #[error("the text is damaged: it is not valid {0}")]
    Damaged(&'static str),
}

impl DecodeError {
    /// The error that a user sees for the file at `path`.
    pub fn at(self, path: impl Into<String>) -> Error {
        let hint = "Open it in an editor and save it as plain text in UTF-8.";
        Error::input(self.to_string(), hint).at(path)
    }
}

/// Decodes a file. The result has no byte-order mark, and its lines end in LF.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    if is_container(bytes) {
        return Err(DecodeError::Binary);
    }
    let text = match Encoding::for_bom(bytes) {
        Some((encoding, mark)) => strictly(encoding, &bytes[mark..])?,
        None if memchr::memchr(0, bytes).is_some() => unmarked_utf16(bytes)?,
        None => strictly(UTF_8, bytes).or_else(|_| legacy(bytes))?,
    };
    if is_binary(&text) {
        return Err(DecodeError::Binary);
    }
    Ok(match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n"),
        None => text.into_owned(),
    })
}

/// Whether [`decode`] would return this text as it is.
pub fn is_decoded(text: &str) -> bool {
    !is_container(text.as_bytes())
        && !text.starts_with('\u{FEFF}')
        && memchr::memchr(b'\r', text.as_bytes()).is_none()
        && !is_binary(text)
}

fn is_container(bytes: &[u8]) -> bool {
    CONTAINERS.iter().any(|magic| bytes.starts_with(magic))
}

fn strictly<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Result<Cow<'a, str>, DecodeError> {
    encoding
        .decode_without_bom_handling_and_without_replacement(bytes)
        .ok_or(DecodeError::Damaged(encoding.name()))
}

/// Without a mark, UTF-16 shows itself by its ASCII: spaces and line ends in any script, and
/// most of the letters in a Latin one.
fn unmarked_utf16(bytes: &[u8]) -> Result<Cow<'_, str>, DecodeError> {
    let ascii_units = |low: usize| {
        let is_text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        let units = bytes.chunks_exact(2);
        let ascii = units.filter(|unit| unit[1 - low] == 0 && is_text(unit[low]));
        ascii.fold((0, 0), |(all, spaces), unit| {
            let space = unit[low].is_ascii_whitespace();
            (all + 1, spaces + usize::from(space))
        })
    };
    let (little, big) = (ascii_units(0), ascii_units(1));
    let (encoding, (ascii, spaces)) = match (little.1, little.0) >= (big.1, big.0) {
        true => (UTF_16LE, little),
        false => (UTF_16BE, big),
    };
    // UTF-8 with a stray NUL also pairs up, but into units that are rarely spaces.
    let space_bytes = memchr::memchr2_iter(b' ', b'\n', bytes).count();
    let is_utf8 = str::from_utf8(bytes).is_ok() && is_mostly_ascii(bytes);
    let is_latin = ascii * 4 >= bytes.len();
    let is_other_script = spaces > 0 && spaces * 4 >= space_bytes && !is_utf8;
    match is_latin || is_other_script {
        true => strictly(encoding, bytes).map_err(|_| DecodeError::Binary),
        false => Err(DecodeError::Binary),
    }
}

fn is_mostly_ascii(bytes: &[u8]) -> bool {
    let plain = |byte: &&u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    bytes.iter().filter(plain).count() * 4 >= bytes.len() * 3
}

fn legacy(bytes: &[u8]) -> Result<Cow<'_, str>, DecodeError> {
    let (mut sound, mut stray) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        stray += chunk.invalid().len();
    }
    if sound > stray {
        return mixed_utf8(bytes).map(Cow::Owned);
    }
    let start = bytes.iter().position(|byte| !byte.is_ascii()).unwrap_or(0);
    let sample = &bytes[..bytes.len().min(start + DETECTION_SAMPLE)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    let guess = detector.guess(None, Utf8Detection::Deny);
    // A curly apostrophe and the letter after it also spell one character of an East Asian code
    // page. Real East Asian text is never mostly ASCII.
    let misled = !guess.is_single_byte() && is_mostly_ascii(sample);
    strictly(if misled { WINDOWS_1252 } else { guess }, bytes)
}

/// UTF-8 into which a Windows program pasted a few bytes of its own. Reading all of it as a code
/// page would garble every sound character.
fn mixed_utf8(bytes: &[u8]) -> Result<String, DecodeError> {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        if chunk.invalid().len() > 1 {
            return Err(DecodeError::Damaged(UTF_8.name()));
        }
        text.push_str(chunk.valid());
        text.push_str(&strictly(WINDOWS_1252, chunk.invalid())?);
    }
    Ok(text)
}

/// The text without the control characters that could make [`decode`] refuse it.
pub fn without_controls(text: &str) -> String {
    text.replace(|c| u8::try_from(c).is_ok_and(is_control), "")
}

fn is_control(byte: u8) -> bool {
    byte < 0x20 && !(0x09..=0x0D).contains(&byte) && byte != 0x1B
}

/// Text may hold the odd control character, but never a NUL, and never many.
pub fn is_binary(text: &str) -> bool {
    // Summing a byte per chunk lets the compiler use vector instructions.
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|&b| u8::from(is_control(b))).sum::<u8>();
    let chunks = text.as_bytes().chunks(128);
    let controls: usize = chunks.map(|chunk| usize::from(in_chunk(chunk))).sum();
    controls > 0 && (text.contains('\0') || (controls > 2 && controls * 50 > text.len()))
}
