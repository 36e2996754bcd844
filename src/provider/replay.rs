//! `replay:DIR`: the replies that an earlier run recorded, one file a task.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Caller, Failure, Fault, MAX_REPLY_BYTES, Provider, Reply, Request};
use crate::error::{Error, Result};

pub struct Recording {
    directory: PathBuf,
}

impl Recording {
    /// `given` is the directory of replies, or a book, its `working/` or its `.novel/`.
    pub fn open(given: &Path) -> Result<Self> {
        let within = ["working/.novel/replies", ".novel/replies", "replies", ""];
        let found = (within.iter().map(|path| given.join(path))).find(|path| path.is_dir());
        let found = found.ok_or_else(|| {
            let hint = "Name a book that has been run, or its working/.novel/replies directory.";
            Error::input("there is no recording to replay here", hint)
                .at(given.display().to_string())
        })?;
        let directory = found
            .canonicalize()
            .map_err(|cause| Error::io(&found, &cause))?;
        Ok(Self { directory })
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }
}

impl Provider for Recording {
    fn complete(&self, request: &Request, _: &dyn Caller) -> Result<Reply, Failure> {
        let path = self.directory.join(format!("{}.txt", request.name));
        // A recording may come from a stranger, so a link that leads out of it is not followed.
        let inside = |real: &PathBuf| real.starts_with(&self.directory) && real.is_file();
        let Some(real) = path.canonicalize().ok().filter(inside) else {
            return Err(Fault::NotRecorded.because(format!("no reply to {}", request.name)));
        };
        let unreadable = |cause: &dyn std::fmt::Display| {
            Fault::Rejected.because(format!("cannot read {}: {cause}", path.display()))
        };
        let mut bytes = Vec::new();
        std::fs::File::open(real)
            .and_then(|file| {
                file.take(MAX_REPLY_BYTES as u64 + 1)
                    .read_to_end(&mut bytes)
            })
            .map_err(|cause| unreadable(&cause))?;
        if bytes.len() > MAX_REPLY_BYTES {
            return Err(Failure::too_large());
        }
        let text = crate::text::decode(&bytes).map_err(|cause| unreadable(&cause))?;
        Ok(Reply::complete(text))
    }
}
