//! Zip archives, read in memory within a fixed budget and written the same way every time.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use super::picture::Picture;
use crate::error::{Error, ErrorKind, Result};
use crate::text;

/// The most that an imported file may hold once unpacked.
pub const UNPACKED_MEBIBYTES: u64 = 256;

pub struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// Bytes that may still be unpacked. A part that is read twice is charged twice.
    budget: u64,
    pictures: HashMap<usize, Option<Picture>>,
}

impl<'a> Archive<'a> {
    /// Refuses an oversized or encrypted archive from its directory, before unpacking anything.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let budget = UNPACKED_MEBIBYTES << 20;
        let mut declared = 0_u64;
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index).map_err(damaged)?;
            if entry.encrypted() {
                return Err(encrypted());
            }
            declared = declared.saturating_add(entry.size());
        }
        if declared > budget {
            return Err(too_large());
        }
        Ok(Self {
            zip,
            budget,
            pictures: HashMap::new(),
        })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.zip.index_for_name(name).is_some()
    }

    pub fn names(&self) -> Vec<String> {
        let names = self.zip.file_names().flatten();
        names.map(|name| name.to_string()).collect()
    }

    pub fn bytes(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(index) = self.zip.index_for_name(name) else {
            return Ok(None);
        };
        let in_part = |cause: &dyn Display| damaged(format!("{name}: {cause}"));
        let entry = self.zip.by_index(index).map_err(|cause| in_part(&cause))?;
        let size = entry.size();
        self.budget = self.budget.checked_sub(size).ok_or_else(too_large)?;
        let mut bytes = Vec::new();
        let read = entry.take(size + 1).read_to_end(&mut bytes);
        if read.map_err(|cause| in_part(&cause))? as u64 != size {
            return Err(in_part(&"its size is not the one recorded"));
        }
        Ok(Some(bytes))
    }

    pub fn text(&mut self, name: &str) -> Result<Option<String>> {
        let text = self.bytes(name)?.map(|bytes| text::decode(&bytes));
        text.transpose()
            .map_err(|cause| damaged(format!("{name}: {cause}")))
    }

    /// `None` if it is missing, damaged, too large or of another kind, none of which stops an import.
    pub fn picture(&mut self, name: &str) -> Option<Picture> {
        let index = self.zip.index_for_name(name)?;
        if !self.pictures.contains_key(&index) {
            let bytes = self.bytes(name).ok().flatten().unwrap_or_default();
            self.pictures.insert(index, Picture::within_limit(&bytes));
        }
        self.pictures[&index].clone()
    }

    pub fn required(&mut self, name: &str) -> Result<String> {
        self.text(name)?.ok_or_else(|| missing(name))
    }
}

pub fn damaged(cause: impl Display) -> Error {
    Error::input(
        format!("the file is damaged ({cause})"),
        "Open it in the program that made it, save a fresh copy, and import that.",
    )
}

pub fn missing(name: &str) -> Error {
    damaged(format!("{name} is missing"))
}

pub fn encrypted() -> Error {
    Error::input(
        "the file is encrypted",
        "Save a copy with no password or DRM, and import that.",
    )
}

pub fn too_large() -> Error {
    Error::new(
        ErrorKind::Limit,
        format!("over the limit of {UNPACKED_MEBIBYTES} MiB for an import once unpacked"),
        "Save a copy without its pictures, or import it in parts.",
    )
}

/// Packs files in the order given, with no trace of the time or the machine.
pub fn pack(files: &[(String, Vec<u8>)]) -> Result<Vec<u8>> {
    let packed = || -> zip::result::ZipResult<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in files {
            // An EPUB is recognised by reading its first entry in place.
            let method = match name.as_str() {
                "mimetype" => CompressionMethod::Stored,
                _ => CompressionMethod::Deflated,
            };
            let options = SimpleFileOptions::default()
                .compression_method(method)
                .last_modified_time(DateTime::default())
                .system(System::Unix)
                .unix_permissions(0o644);
            zip.start_file(name.as_str(), options)?;
            zip.write_all(bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    };
    packed().map_err(|cause| Error::bug(format!("cannot pack the archive: {cause}")))
}
