//! What a user can ask of QA without the planner: to measure, to set up a judging, and for status.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::holds::HumanHold;
use super::ledger::{self, Incident};
use super::profile::{ProfileSource, QaProfile};
use super::record::{QaRecord, Setup};
use super::report::{QaReport, ReportResult};
use super::status::{self, Freshness, QaStatus};
use super::verdict::Overall;
use super::{inputs, publish, tasks};
use crate::book::{self, Book, NewBook, Project, layout};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::files::Files;
use crate::task::Subject;

/// What the user named: a file or a folder, a chapter, or nothing.
pub struct QaTarget {
    pub files: Files,
    pub file: Option<PathBuf>,
    pub chapter: Option<i64>,
}

impl QaTarget {
    fn label(&self) -> Option<String> {
        Some(inputs::label(self.file.as_ref()?, &self.files.root))
    }

    fn named(&self, book: &Book) -> Result<Option<Subject>> {
        let chapter = |number| book.require_chapter(number).map(Subject::Chapter);
        Ok((self.label().map(Subject::File)).or(self.chapter.map(chapter).transpose()?))
    }

    /// The status of what is named. With nothing named, that of the book if `prefer_book` accepts
    /// it, and otherwise that of what was last judged.
    pub fn status(&self, book: &Book, prefer_book: fn(&QaStatus) -> bool) -> Result<QaStatus> {
        if let Some(subject) = self.named(book)? {
            return QaStatus::of(book, &subject);
        }
        let whole = QaStatus::of(book, &Subject::Book)?;
        let last = QaStatus::of(book, &publish::last_subject(book)?.unwrap_or_default())?;
        let use_last = !prefer_book(&whole) && last.report.is_some();
        Ok(if use_last { last } else { whole })
    }

    /// Whether a named file still holds the text that was judged. A file that only the book's
    /// records name is never opened.
    pub fn is_unchanged(&self, book: &Book, subject: &Subject) -> Result<bool> {
        let Some(path) = (self.file.as_ref()).filter(|path| self.files.locate(path).exists())
        else {
            return Ok(true);
        };
        let judged = &QaRecord::of(book, subject)?.setup;
        let present = inputs::work(&self.files, path, &judged.profile.load()?)?;
        Ok(present.fingerprint() == judged.fingerprint())
    }
}

/// The result of `novel qa`.
#[derive(Serialize)]
pub struct Assessed {
    #[serde(flatten)]
    result: ReportResult,
    /// Where the report was published, if it was.
    #[serde(rename = "report")]
    pub path: Option<String>,
    #[serde(skip)]
    pub subject: Subject,
    #[serde(skip)]
    pub report: QaReport,
}

impl Assessed {
    pub fn new(subject: Subject, report: QaReport, published: bool) -> Self {
        Self {
            result: report.result(&subject),
            path: published.then(|| layout::shown(publish::MARKDOWN)),
            subject,
            report,
        }
    }
}

/// Runs the measured checks alone. It needs neither a book nor a folder that can be written to.
/// With no book, only a run gets a `working/`, since its report is too long for a screen.
pub fn measure_only(
    project: &Project,
    target: &QaTarget,
    profile: Option<&Path>,
) -> Result<Assessed> {
    let setup = read_setup(project, target, profile, None)?;
    let measured = |book: &mut Book, writable: bool| {
        let subject = target.named(book)?.unwrap_or_default();
        let report = tasks::measure_only(book, &subject, &setup)?;
        let published = writable && publish::is_published(book, &subject, &report)?;
        Ok(Assessed::new(subject, report, published))
    };
    let is_unwritable =
        |result: &Result<_>| matches!(result, Err(error) if error.kind() == ErrorKind::Io);
    let Some(name) = target.label().filter(|_| !project.exists()) else {
        let result = project.change(|book| measured(book, true));
        return match is_unwritable(&result) {
            true => project.read(|book| measured(&mut book.clone(), false)),
            false => result,
        };
    };
    if setup.collection.iter().any(|whole| whole.run.is_some()) {
        let result = with_placeholder_book(project, &name, |book| measured(book, true));
        if !is_unwritable(&result) {
            return result;
        }
    }
    let subject = Subject::File(name);
    let report = tasks::measure_with(None, &subject, &setup)?;
    Ok(Assessed::new(subject, report, false))
}

/// Makes a `working/` to hold QA's records where there is no book.
fn with_placeholder_book<T>(
    project: &Project,
    title: &str,
    edit: impl FnOnce(&mut Book) -> Result<T>,
) -> Result<T> {
    let new = NewBook {
        title: title.to_owned(),
        ..NewBook::default()
    };
    project.create(new, |book| {
        book::mark_placeholder(book).and_then(|()| edit(book))
    })
}

/// The profile under which a collection was last judged, and otherwise the default.
fn unnamed_profile(project: &Project, target: &QaTarget) -> Result<(ProfileSource, QaProfile)> {
    let mut source = ProfileSource::default();
    if let Some(name) = target.label().filter(|_| project.exists()) {
        let record = project.read(|book| QaRecord::of(book, &Subject::File(name)))?;
        if record.setup.collection.is_some() {
            source = record.setup.profile.clone();
        }
    }
    source.load().map(|profile| (source, profile))
}

/// Reads all that a judging needs from outside the book.
pub fn read_setup(
    project: &Project,
    target: &QaTarget,
    profile: Option<&Path>,
    controls: Option<&Path>,
) -> Result<Setup> {
    let (source, profile) = match profile {
        Some(named) => inputs::profile(&target.files, named)?,
        None => unnamed_profile(project, target)?,
    };
    let work = (target.file.as_ref()).map(|path| inputs::work(&target.files, path, &profile));
    let work = work.transpose()?.unwrap_or_default();
    let read = |folder| inputs::controls(&target.files, folder, &profile);
    Ok(Setup {
        profile: source,
        controls: controls.map(read).transpose()?.unwrap_or_default(),
        ..work
    })
}

/// Stores the setup. For a file with no book beside it, this makes `working/` first.
pub fn begin(project: &Project, target: &QaTarget, setup: Setup) -> Result<Subject> {
    let prepare = |book: &mut Book| {
        let subject = target.named(book)?.unwrap_or_default();
        tasks::prepare(book, &subject, setup).map(|()| subject)
    };
    if let Some(title) = target.label().filter(|_| !project.exists()) {
        return with_placeholder_book(project, &title, prepare);
    }
    // A run that is judging this subject must not have its profile changed under it.
    let _claim = project.exists().then(|| project.claim_run()).transpose()?;
    project.change(prepare)
}

/// Enters a failed call to a judge in the run ledger. Other errors are not entered.
pub fn note_failed_call(project: &Project, subject: &Subject, error: &Error) -> Result<()> {
    use ErrorKind::{
        ContextOverflow, Provider, ProviderAuth, ProviderTimeout, ProviderUnavailable,
    };
    let kind @ (ContextOverflow | Provider | ProviderAuth | ProviderTimeout | ProviderUnavailable) =
        error.kind()
    else {
        return Ok(());
    };
    let doctor = Command::Doctor;
    let fix = format!("check the provider with `{doctor}`, then repeat the command");
    // The ledger is committed with the book, so it takes none of a provider's own words.
    let cause = serde_json::to_value(kind).unwrap_or_default();
    let incident = Incident::new(
        "a call to a judge",
        cause.as_str().unwrap_or_default(),
        &fix,
    );
    project.change(|book| ledger::record_incident(book, subject.fingerprint(book)?, &incident))
}

pub fn status_of(project: &Project, subject: &Subject) -> Result<QaStatus> {
    project.read(|book| QaStatus::of(book, subject))
}

/// The result of `novel qa status`.
#[derive(Serialize)]
pub struct QaOverview {
    #[serde(flatten)]
    pub status: QaStatus,
    holds: Vec<HumanHold>,
    last: Option<ReportResult>,
    pub chapters: Vec<ChapterVerdict>,
    pub lessons: usize,
    commands: Vec<Command>,
}

/// A chapter that was judged by itself.
#[derive(Serialize)]
pub struct ChapterVerdict {
    pub number: u32,
    status: Freshness,
    pub overall: Option<Overall>,
}

pub fn overview(project: &Project, target: &QaTarget) -> Result<QaOverview> {
    project.read(|book| {
        let mut status = target.status(book, |whole| whole.report.is_some())?;
        status.current &= target.is_unchanged(book, &status.subject)?;
        let judged = |chapter: &QaStatus| {
            Some(ChapterVerdict {
                number: chapter.report.as_ref().and(chapter.subject.chapter())?,
                status: chapter.freshness(),
                overall: chapter.overall(),
            })
        };
        Ok(QaOverview {
            holds: status.holds.clone(),
            last: (status.report.as_ref()).map(|report| report.result(&status.subject)),
            chapters: status::of_manuscript(book)?
                .iter()
                .filter_map(judged)
                .collect(),
            lessons: ledger::lessons(book)?.len(),
            commands: status.commands(),
            status,
        })
    })
}
