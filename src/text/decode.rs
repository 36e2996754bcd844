//! Bytes to text. Nothing is guessed: a wrong guess would change a book's words in silence.

use std::str::FromStr;

use crate::command::Command;
use crate::error::{Error, ErrorKind};

/// The encoding of a file that has no byte-order mark. The default is UTF-8.
///
/// It is parsed from a label of the WHATWG Encoding Standard, such as `windows-1252`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::UTF_8)
    }
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self, Error> {
        let hint = "Give a label such as windows-1252, macintosh, utf-16le or shift_jis.";
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
            .map(Self)
            .ok_or_else(|| Error::usage(format!("no encoding is called `{label}`"), hint))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is not {encoding} text{}", if *.has_nul { ": it holds NUL bytes" } else { "" })]
pub struct DecodeError {
    encoding: &'static str,
    has_nul: bool,
    line: usize,
}

impl DecodeError {
    /// The error for a file that the user named.
    pub fn at(self, path: impl Into<String>) -> Error {
        Error::from(self).at(path)
    }

    /// The error for one of a book's own files.
    pub fn in_book(self, path: String) -> Error {
        let convert = Command::StateReconcileEncoding(self.example_label().into());
        self.error(ErrorKind::State, &format!("running `{convert}`"))
            .at(path)
    }

    fn example_label(self) -> &'static str {
        if self.has_nul {
            "utf-16le"
        } else {
            "windows-1252"
        }
    }

    fn error(self, kind: ErrorKind, way_out: &str) -> Error {
        let hint = format!(
            "Save it as plain text in UTF-8, or name its encoding, for example by {way_out}."
        );
        Error::new(kind, self.to_string(), hint).on_line(self.line)
    }
}

impl From<DecodeError> for Error {
    fn from(cause: DecodeError) -> Self {
        let way_out = format!("adding `--encoding {}`", cause.example_label());
        cause.error(ErrorKind::Input, &way_out)
    }
}

impl Encoding {
    /// The text has no byte-order mark and no NUL, and its lines end in LF.
    pub(crate) fn decode(self, bytes: &[u8]) -> Result<String, DecodeError> {
        let (text, encoding, is_malformed) = self.0.decode(bytes);
        let text = match text.contains('\r') {
            true => text.replace("\r\n", "\n").replace('\r', "\n"),
            false => text.into_owned(),
        };
        let has_nul = text.contains('\0');
        if !is_malformed && !has_nul {
            return Ok(text);
        }
        let first_fault = text.find(['\0', char::REPLACEMENT_CHARACTER]);
        Err(DecodeError {
            encoding: encoding.name(),
            has_nul,
            line: super::line_at(&text, first_fault.unwrap_or(0)),
        })
    }

    /// This encoding, unless `bytes` spell UTF-8 beyond ASCII. One `--encoding` may cover a folder
    /// in which only some files need it, and must not garble the rest.
    pub(crate) fn unless_utf8(self, bytes: &[u8]) -> Self {
        match !bytes.is_ascii() && is_utf8(bytes) {
            true => Self::default(),
            false => self,
        }
    }
}

/// Decodes UTF-8, or what a byte-order mark says.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    Encoding::default().decode(bytes)
}

/// Whether the bytes are text as `novel` writes it: UTF-8, with no NUL.
pub fn is_utf8(bytes: &[u8]) -> bool {
    !bytes.contains(&0) && str::from_utf8(bytes).is_ok()
}

/// The text without control characters, apart from white space and the escape.
pub fn without_controls(text: &str) -> String {
    text.replace(
        |c| matches!(c, '\0'..='\x08' | '\x0E'..='\x1A' | '\x1C'..='\x1F'),
        "",
    )
}
