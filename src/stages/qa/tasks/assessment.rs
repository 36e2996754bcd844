//! One subject as QA finds it now: its text, its profile, its controls and its record.

use std::sync::Arc;

use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::Prompt;
use crate::stages::qa::excerpts::{Control, check_controls, plain};
use crate::stages::qa::pages;
use crate::stages::qa::profile::QaProfile;
use crate::stages::qa::record::{QaRecord, QaRound, RoundKey, Setup};
use crate::stages::qa::report::QaReport;
use crate::stages::qa::subject::SubjectText;
use crate::task::{Header, Subject, window};
use crate::text::{self, Fingerprint};

const CONTROLS: &str = "qa/controls";

pub struct Assessment {
    pub subject: Subject,
    pub profile: QaProfile,
    pub controls: Vec<Control>,
    pub work: SubjectText,
    pub record: Arc<QaRecord>,
    pub key: RoundKey,
    /// The smallest window among the judges.
    window: usize,
}

/// Stores what the command line supplied. Controls given earlier stay in force until others are
/// given or put in the book's folder, so leaving out the flag cannot lower the bar. A chapter
/// with none of its own takes the book's.
pub fn prepare(book: &mut Book, subject: &Subject, mut setup: Setup) -> Result<()> {
    let record = QaRecord::of(book, subject)?;
    if setup.controls.is_empty() && own_controls(book)?.is_empty() {
        setup.controls = match record.setup.controls.is_empty() && subject.chapter().is_some() {
            true => QaRecord::of(book, &Subject::Book)?.setup.controls.clone(),
            false => record.setup.controls.clone(),
        };
    }
    if setup != record.setup {
        QaRecord::amend(book, subject, |record| record.setup = setup)?;
    }
    Assessment::open(book, subject).map(drop)
}

fn own_controls(book: &Book) -> Result<Vec<Control>> {
    let mut controls = Vec::new();
    for name in book.list(CONTROLS)? {
        let path = format!("{CONTROLS}/{name}");
        if !name.starts_with('.') && !book.is_dir(&path) {
            let text = book.text(&path)?.unwrap_or_default().to_string();
            controls.push(Control { name, text });
        }
    }
    Ok(controls)
}

impl Assessment {
    pub fn open(book: &Book, subject: &Subject) -> Result<Self> {
        let record = QaRecord::of(book, subject)?;
        let profile = record.setup.profile.load()?;
        let mut work = subject.work(book)?;
        let mut controls = Vec::new();
        if let Some(read) = &profile.first_read {
            controls = match record.setup.controls.is_empty() {
                true => own_controls(book)?,
                false => record.setup.controls.clone(),
            };
            if !controls.is_empty() {
                check_controls(read, &controls, &layout::shown(CONTROLS))?;
            }
            if work.unwritten.is_empty() && !text::has_words(&plain(read, &work.text)) {
                work.unwritten
                    .push(read.section.clone().unwrap_or_else(|| subject.to_string()));
            }
        }
        let key = RoundKey {
            text: work.fingerprint,
            profile: Fingerprint::of(record.setup.profile.source()),
        };
        let window = window(book, Role::Judge)?.min(window(book, Role::Skeptic)?);
        Ok(Self {
            window,
            subject: subject.clone(),
            profile,
            controls,
            work,
            record,
            key,
        })
    }

    pub fn round(&self) -> Option<&QaRound> {
        self.record.round(self.key)
    }

    /// The last report on this text under this profile.
    pub fn report(&self) -> Option<&QaReport> {
        self.round()?.report.as_ref()
    }

    /// Every judge's window holds the whole text, so no notes on its parts are needed.
    fn fits(&self) -> bool {
        pages::fits(&self.work.text, self.window)
    }

    /// The parts of a long work, each with the hash under which its notes are kept.
    pub fn parts(&self) -> Vec<(Fingerprint, &str)> {
        let keyed = |part| (Fingerprint::of(str::trim(part)), part);
        match self.fits() {
            true => Vec::new(),
            false => pages::parts(&self.work.text)
                .into_iter()
                .map(keyed)
                .collect(),
        }
    }

    /// `None` when the judges are given the text in one piece.
    pub fn abridged(&self) -> Option<pages::Abridgement<'_>> {
        (!self.fits()).then(|| pages::abridged(&self.work.text))?
    }

    pub fn header(&self, kind: &'static str, role: Role, summary: String) -> Header {
        self.placed(Header::new(kind, role, summary).clean_context())
    }

    pub fn placed(&self, header: Header) -> Header {
        match self.subject {
            Subject::Book => header,
            Subject::Chapter(number) => header.chapter(number),
            Subject::File(_) => header.under("file"),
        }
    }

    pub fn prompt(&self, template: &'static str) -> Prompt {
        Prompt::new(template)
            .var("piece", &self.profile.piece)
            .var("audience", &self.profile.audience)
    }
}
