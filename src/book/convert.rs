//! Converts a book's text files to UTF-8, from the encoding that their author names.

use super::layout;
use crate::error::Result;
use crate::files::ends_in;
use crate::storage::{Blob, EntryKind, Snapshot};
use crate::text::{self, DecodeError, Encoding};

/// Stages each file that needs converting, and returns their paths as users know them.
pub fn to_utf8(files: &mut Snapshot, encoding: Encoding) -> Result<Vec<String>> {
    let mut converted = Vec::new();
    for path in text_files(files)? {
        let Some(old) = files.file(&path)?.filter(|old| !text::is_utf8(old.bytes())) else {
            continue;
        };
        let text = match path == layout::LOG && !old.bytes().contains(&0) {
            // Receipts are appended in UTF-8, whatever the rest of the log was saved in.
            true => (old.bytes().split_inclusive(|byte| *byte == b'\n'))
                .map(|line| encoding.unless_utf8(line).decode(line))
                .collect(),
            false => decode(old.bytes(), encoding),
        };
        let text = text.map_err(|cause| cause.in_book(layout::shown(&path)))?;
        files.put(&path, Blob::new(text.as_bytes()))?;
        converted.push(layout::shown(&path));
    }
    Ok(converted)
}

/// UTF-16 can decode almost any bytes, but turns the line ends of other encodings into letters.
fn decode(bytes: &[u8], encoding: Encoding) -> Result<String, DecodeError> {
    let text = encoding.decode(bytes)?;
    match bytes.contains(&b'\n') && !text.contains('\n') {
        true => text::decode(bytes),
        false => Ok(text),
    }
}

fn text_files(files: &Snapshot) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for name in files.list("")?.iter().filter(|name| !name.starts_with('.')) {
        let texts = files.walk(name)?.into_iter().filter(|(path, kind)| {
            matches!(kind, EntryKind::File { .. })
                && !path.contains("/.")
                && ends_in(path.as_ref(), &layout::TEXT_ENDINGS)
        });
        paths.extend(texts.map(|(path, _)| path));
    }
    Ok(paths)
}
