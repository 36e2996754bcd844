//! The redo journal, which makes a change to several files one event.
//!
//! A commit writes the whole change to one file, syncs it, and renames it into place: that
//! rename is the commit point. Its steps are then applied, synced, and the journal removed. Every
//! step can be repeated safely, so recovery is simply applying them again.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::disk::{Bytes, Disk, failed};
use super::path::{self, MACHINERY, parent};
use super::snapshot::{Blob, Snapshot};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::text::Fingerprint;

const JOURNAL: &str = ".novel/journal";
/// Where each file is written in full before it is renamed into place.
const INCOMING: &str = ".novel/incoming";
const LARGEST_FILE: u64 = 4 << 30;

/// Files that a commit left alone, because a person changed them after it was decided.
pub type Skipped = Vec<String>;

/// On disk: the steps as one line of JSON, then the payload of each, end to end.
pub struct Journal(pub Vec<Step>);

#[derive(Serialize, Deserialize)]
pub struct Step {
    path: String,
    action: Action,
    len: usize,
    #[serde(skip)]
    payload: Bytes,
}

/// `over` is what the file held when the change was decided. Anything else is a person's work.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    MakeDir,
    Put { over: Option<Fingerprint> },
    Append { at: u64 },
    Remove { over: Fingerprint },
    RemoveDir,
}

enum StepState {
    ToDo,
    Done,
    /// A person has changed the file since the commit was decided.
    EditedSince,
}

impl Step {
    pub fn new(path: &str, action: Action, payload: Bytes) -> Self {
        Self {
            path: path.to_owned(),
            action,
            len: payload.len(),
            payload,
        }
    }

    fn present(&self, disk: &dyn Disk) -> Result<Option<Bytes>> {
        disk.read(&self.path, LARGEST_FILE)
            .map_err(failed(&self.path))
    }

    /// Compares a `Put` or a `Remove` with what the file holds now.
    fn state(&self, disk: &dyn Disk) -> Result<StepState> {
        let present = self.present(disk)?;
        let (over, wanted) = match self.action {
            Action::Put { over } => (over, Some(&self.payload)),
            Action::Remove { over } => (Some(over), None),
            _ => return Ok(StepState::ToDo),
        };
        Ok(if present.as_ref() == wanted {
            StepState::Done
        } else if present.map(|bytes| Fingerprint::of_bytes(&bytes)) == over {
            StepState::ToDo
        } else {
            StepState::EditedSince
        })
    }

    /// The part of an interrupted `Append` that the file still lacks.
    fn still_to_append(&self, at: u64, disk: &dyn Disk) -> Result<&[u8]> {
        let present = self.present(disk)?.unwrap_or_default();
        let tail = present.get(at as usize..).unwrap_or_default();
        Ok(match self.payload.strip_prefix(tail) {
            Some(rest) => rest,
            None if memchr::memmem::find(tail, &self.payload).is_some() => &[],
            None => &self.payload,
        })
    }

    /// Returns false if the file was left as a person made it.
    fn apply(&self, disk: &dyn Disk, resumed: bool) -> Result<bool> {
        let path = self.path.as_str();
        if resumed && matches!(self.action, Action::Put { .. } | Action::Append { .. }) {
            // Someone may have removed the folder since.
            for folder in path::folders_above(path) {
                disk.make_dir(folder).map_err(failed(folder))?;
                disk.sync_dir(parent(folder)).map_err(failed(folder))?;
            }
        }
        let outcome = match self.action {
            Action::MakeDir => disk.make_dir(path),
            Action::RemoveDir => disk.remove_dir(path),
            Action::Append { at } => {
                let rest = if resumed {
                    self.still_to_append(at, disk)?
                } else {
                    &self.payload
                };
                disk.append(path, rest).and_then(|()| disk.sync_file(path))
            }
            Action::Put { .. } => {
                // The slow part comes first, so that the last look is just before the rename.
                write_incoming(disk, &self.payload).map_err(failed(path))?;
                match self.state(disk)? {
                    StepState::ToDo => disk.rename(INCOMING, path),
                    StepState::Done => Ok(()),
                    StepState::EditedSince => return Ok(false),
                }
            }
            Action::Remove { .. } => match self.state(disk)? {
                StepState::EditedSince => return Ok(false),
                _ => disk.remove_file(path),
            },
        };
        outcome.map(|()| true).map_err(failed(path))
    }
}

impl Journal {
    /// The commit that was decided and not finished, if there is one.
    pub fn load(disk: &dyn Disk) -> Result<Option<Self>> {
        let Some(bytes) = disk.read(JOURNAL, LARGEST_FILE).map_err(failed(JOURNAL))? else {
            return Ok(None);
        };
        let hint = format!(
            "novel did not write it. Move it out of the book, then run `{}`.",
            Command::StateCheck
        );
        let damaged = || Error::state("this is not a valid journal", hint).at(path::shown(JOURNAL));
        Self::decode(&bytes).map(Some).ok_or_else(damaged)
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let (header, rest) = bytes.split_at(memchr::memchr(b'\n', bytes)?);
        let mut rest = rest.get(1..)?;
        let mut steps: Vec<Step> = serde_json::from_slice(header).ok()?;
        for step in &mut steps {
            path::validate(&step.path).ok()?;
            let (payload, later) = rest.split_at_checked(step.len)?;
            (step.payload, rest) = (payload.into(), later);
        }
        rest.is_empty().then_some(Self(steps))
    }

    fn encode(&self) -> Result<Bytes> {
        let mut bytes =
            serde_json::to_vec(&self.0).map_err(|cause| Error::bug(cause.to_string()))?;
        bytes.push(b'\n');
        self.0
            .iter()
            .for_each(|step| bytes.extend_from_slice(&step.payload));
        Ok(bytes.into())
    }

    pub fn commit(&self, disk: &dyn Disk) -> Result<Skipped> {
        if self.0.is_empty() {
            return Ok(Skipped::new());
        }
        let bytes = self.encode()?;
        let decided = disk
            .make_dir(MACHINERY)
            .and_then(|()| write_incoming(disk, &bytes))
            .and_then(|()| disk.rename(INCOMING, JOURNAL));
        if let Err(cause) = decided {
            let _ = disk.remove_file(INCOMING);
            return Err(failed(MACHINERY)(cause));
        }
        self.finish(disk, false)
    }

    pub fn resume(&self, disk: &dyn Disk) -> Result<Skipped> {
        self.finish(disk, true)
    }

    fn finish(&self, disk: &dyn Disk, resumed: bool) -> Result<Skipped> {
        self.apply(disk, resumed).map_err(|error| {
            let hint = format!(
                "{} The change is recorded, and `{}` will finish it.",
                error.hint(),
                Command::StateReconcile
            );
            error.with_hint(hint)
        })
    }

    fn apply(&self, disk: &dyn Disk, resumed: bool) -> Result<Skipped> {
        let sync = |folder: &str| disk.sync_dir(folder).map_err(failed(folder));
        // No step may reach the disk before the journal that can finish it.
        sync(MACHINERY)?;
        sync("")?;
        let mut skipped = Skipped::new();
        for step in &self.0 {
            if !step.apply(disk, resumed)? {
                skipped.push(step.path.clone());
            }
        }
        let folders: BTreeSet<&str> = self.0.iter().map(|step| parent(&step.path)).collect();
        folders.into_iter().try_for_each(sync)?;
        for leftover in [INCOMING, JOURNAL] {
            disk.remove_file(leftover).map_err(failed(leftover))?;
        }
        sync(MACHINERY)?;
        Ok(skipped)
    }

    /// Stages on `snapshot` what recovery would write, so that a reader sees the commit whole.
    pub fn lay_over(&self, snapshot: &mut Snapshot, disk: &dyn Disk) -> Result<()> {
        for step in &self.0 {
            let path = step.path.as_str();
            match step.action {
                Action::MakeDir => snapshot.make_dir(path)?,
                Action::Append { at } => snapshot.append(path, step.still_to_append(at, disk)?)?,
                Action::RemoveDir if snapshot.list(path)?.is_empty() => snapshot.unlink(path),
                Action::RemoveDir => {}
                _ if !matches!(step.state(disk)?, StepState::ToDo) => {}
                Action::Put { .. } => snapshot.put(path, Blob::new(step.payload.clone()))?,
                Action::Remove { .. } => snapshot.unlink(path),
            }
        }
        Ok(())
    }
}

fn write_incoming(disk: &dyn Disk, bytes: &Bytes) -> std::io::Result<()> {
    disk.write(INCOMING, bytes)?;
    disk.sync_file(INCOMING)
}
