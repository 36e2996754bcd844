//! What the files of packs and ledgers share: their TOML, their version and their errors.

use serde::de::DeserializeOwned;
use toml::Spanned;

use super::document::Document;
use super::expression::TooSlow;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::line_at;

const WHOLE: &str = "a whole number, 0 or more, without quotes";

pub fn parse_toml<T: DeserializeOwned>(toml: &str) -> Result<T> {
    toml::from_str(toml).map_err(|cause| {
        let offset = cause.span().map_or(0, |span| span.start);
        let message = cause
            .message()
            .replace("usize", WHOLE)
            .replace("u32", WHOLE);
        let line = toml.lines().nth(line_at(toml, offset) - 1);
        let error = malformed(toml, offset, message);
        match line.and_then(pasting_fault) {
            Some(hint) => error.with_hint(hint),
            None => error,
        }
    })
}

/// What copying from a page or a word processor leaves in a line, which the parser does not name.
fn pasting_fault(line: &str) -> Option<&'static str> {
    let syntax = line.split(['"', '\'', '#']).next()?;
    if syntax.starts_with("```") {
        Some("Remove the lines of backticks around the file's text.")
    } else if syntax.contains(['“', '”', '‘', '’']) {
        Some("Replace the curly quotes on this line with straight ones.")
    } else if syntax.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        Some("This line holds a no-break space. Retype its spaces.")
    } else {
        None
    }
}

pub fn check_version(toml: &str, version: &Spanned<i64>) -> Result<()> {
    match version.get_ref() {
        1 => Ok(()),
        other => {
            let message = format!("`schema_version` is {other}, and this release reads only 1");
            Err(malformed(toml, version.span().start, message))
        }
    }
}

pub fn malformed(toml: &str, offset: usize, message: impl Into<String>) -> Error {
    let hint = format!(
        "Mend the file; `{}` shows the form of packs and ledgers.",
        Command::DesloppifyHelp
    );
    Error::usage(message, hint).on_line(line_at(toml, offset))
}

pub fn too_slow(id: &str, path: &str, document: &Document, slow: &TooSlow) -> Error {
    let line = line_at(document.source, slow.0);
    let message = format!(
        "the pattern of `{id}` backtracks too much; it was stopped at line {line} of the text"
    );
    let hint = "Avoid a repeat inside a repeat, such as (a+)+, and bound each gap, as in .{0,80}.";
    Error::usage(message, hint).at(path)
}
