//! Runs a command many times, for its wall time and its peak memory.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

pub const NOVEL: &str = env!("CARGO_BIN_EXE_novel");
const FEWEST_RUNS: usize = 5;
const MOST_RUNS: usize = 101;
const TIME_FOR_A_ROW: Duration = Duration::from_secs(3);
/// The exit code of a command that worked, and found fault with the book.
const FINDING: i32 = 4;

pub struct Case {
    pub name: String,
    /// How many times as long as `wc -w` it may take.
    pub target: Option<f64>,
    folder: PathBuf,
    /// The program and its arguments.
    line: Vec<String>,
    needs_empty_folder: bool,
    /// A book that each run gets a fresh copy of.
    original: Option<PathBuf>,
    may_find_fault: bool,
}

pub struct Cost {
    pub time: Duration,
    peak_kibibytes: Option<u32>,
}

impl Case {
    pub fn novel(folder: &Path, arguments: &str) -> Self {
        let line = [NOVEL].into_iter().chain(arguments.split(' '));
        Self {
            name: format!("`{arguments}`"),
            target: None,
            folder: folder.to_owned(),
            line: line.map(str::to_owned).collect(),
            needs_empty_folder: false,
            original: None,
            may_find_fault: false,
        }
    }

    /// The baseline, where the system has one.
    pub fn word_count(folder: &Path, files: Vec<String>) -> Option<Self> {
        Command::new("wc").stdin(Stdio::null()).output().ok()?;
        Some(Self {
            line: [vec!["wc".to_owned(), "-w".to_owned()], files].concat(),
            ..Self::novel(folder, "wc -w")
        })
    }

    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    pub fn within(mut self, target: f64) -> Self {
        self.target = Some(target);
        self
    }

    pub fn in_empty_folder(mut self) -> Self {
        self.needs_empty_folder = true;
        self
    }

    pub fn on_a_copy_of(mut self, book: &Path) -> Self {
        self.original = Some(book.to_owned());
        self.in_empty_folder()
    }

    pub fn may_find_fault(mut self) -> Self {
        self.may_find_fault = true;
        self
    }

    fn command(&self, wrapper: &[&str]) -> Result<Command> {
        // Emptying one folder instead would time ext4's search past the inodes just freed.
        let folder = match self.needs_empty_folder {
            true => tempfile::tempdir_in(&self.folder)?.keep(),
            false => self.folder.clone(),
        };
        if let Some(original) = &self.original {
            copy_tree(original, &folder)?;
        }
        let line: Vec<&str> = (wrapper.iter().copied())
            .chain(self.line.iter().map(String::as_str))
            .collect();
        let mut command = Command::new(line[0]);
        command.args(&line[1..]).current_dir(folder);
        // In the C locale `wc` would count bytes between spaces, and not decode the text.
        command.env("LC_ALL", "C.UTF-8").env_remove("NOVEL_OUTPUT");
        command.stdin(Stdio::null()).stdout(Stdio::null());
        Ok(command)
    }

    /// One run, which must succeed: an early error would look fast.
    pub fn run(&self) -> Result<Duration> {
        let mut command = self.command(&[])?;
        let started = Instant::now();
        let status = command.status()?;
        let time = started.elapsed();
        ensure!(
            status.success() || (self.may_find_fault && status.code() == Some(FINDING)),
            "{} in {} ended with {status}",
            self.name,
            self.folder.display()
        );
        Ok(time)
    }

    /// Known only where GNU `time` is installed.
    fn peak_kibibytes(&self) -> Option<u32> {
        let output = self.command(&["time", "-f", "%M"]).ok()?.output().ok()?;
        let report = String::from_utf8(output.stderr).ok()?;
        report.lines().last()?.parse().ok()
    }
}

/// The cases take turns, so that a busy spell of the machine slows them all alike.
pub fn side_by_side(cases: &[&Case]) -> Result<Vec<Cost>> {
    // This run also warms the file cache.
    let peaks: Vec<_> = cases.iter().map(|case| case.peak_kibibytes()).collect();
    let mut times = vec![Vec::new(); cases.len()];
    let started = Instant::now();
    for run in 0..MOST_RUNS {
        if run >= FEWEST_RUNS && started.elapsed() > TIME_FOR_A_ROW {
            break;
        }
        for (case, times) in cases.iter().zip(&mut times) {
            times.push(case.run()?);
        }
    }
    let cost = |(mut times, peak_kibibytes): (Vec<Duration>, _)| {
        times.sort();
        Cost {
            time: times[times.len() / 2],
            peak_kibibytes,
        }
    };
    Ok(times.into_iter().zip(peaks).map(cost).collect())
}

/// Leaves a folder there with nothing in it.
pub fn empty(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs_err::remove_dir_all(folder)?;
    }
    Ok(fs_err::create_dir_all(folder)?)
}

pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from)?);
        match entry.file_type().is_dir() {
            true => fs_err::create_dir_all(copy)?,
            false => drop(fs_err::copy(entry.path(), copy)?),
        }
    }
    Ok(())
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let milliseconds = self.time.as_secs_f64() * 1e3;
        let decimals = usize::from(milliseconds < 100.0);
        write!(f, "{milliseconds:.decimals$} ms")?;
        match self.peak_kibibytes {
            Some(peak) => write!(f, ", {:.0} MB", f64::from(peak) * 1024.0 / 1e6),
            None => Ok(()),
        }
    }
}
