//! One subject as QA finds it now: its text, its profile, its controls and its record.

use std::rc::Rc;
use std::sync::Arc;

use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::Prompt;
use crate::stages::qa::collection::Collection;
use crate::stages::qa::excerpts::{Control, check_controls, plain};
use crate::stages::qa::holds::HumanHolds;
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
    pub profile: Rc<QaProfile>,
    pub controls: Vec<Control>,
    pub work: SubjectText,
    pub record: Arc<QaRecord>,
    pub key: RoundKey,
    /// For a piece: the record of its collection.
    whole: Option<Arc<QaRecord>>,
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
    if let Some(now) = &setup.collection {
        prepare_pieces(book, record.setup.collection.as_ref(), now)?;
    }
    if setup != record.setup {
        QaRecord::amend(book, subject, |record| record.setup = setup)?;
    }
    Assessment::open(book, subject).map(drop)
}

/// Gives each piece its text. One that has only moved takes its record and its holds along.
fn prepare_pieces(book: &mut Book, before: Option<&Collection>, now: &Collection) -> Result<()> {
    let mut earlier = Vec::new();
    for piece in before.iter().flat_map(|whole| &whole.pieces) {
        let subject = now.subject_of(piece);
        earlier.push((QaRecord::of(book, &subject)?, subject));
    }
    for piece in &now.pieces {
        let subject = now.subject_of(piece);
        let setup = Setup {
            text: piece.text.clone(),
            within: Some(now.name.clone()),
            ..Setup::default()
        };
        if QaRecord::of(book, &subject)?.setup == setup {
            continue;
        }
        match earlier.iter().find(|(record, _)| record.setup == setup) {
            Some((moved, from)) => {
                QaRecord::amend(book, &subject, |record| record.clone_from(moved))?;
                HumanHolds::amend(book, |holds| holds.copy(from.file(), subject.file()))?;
            }
            None => QaRecord::amend(book, &subject, |record| record.setup = setup)?,
        }
    }
    Ok(())
}

/// The subject's text, marked as unwritten if the blind read would find no words in it.
fn readable(book: &Book, subject: &Subject, profile: &QaProfile) -> Result<SubjectText> {
    let mut work = subject.work(book)?;
    if let Some(read) = &profile.first_read
        && work.unwritten.is_empty()
        && !text::has_words(&plain(read, &work.text))
    {
        work.unwritten
            .push(read.section.clone().unwrap_or_else(|| subject.to_string()));
    }
    Ok(work)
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
        match QaRecord::of(book, subject)?.setup.within.clone() {
            Some(whole) => Self::by_itself(book, &Subject::File(whole))?.piece(book, subject),
            None => Self::by_itself(book, subject),
        }
    }

    fn by_itself(book: &Book, subject: &Subject) -> Result<Self> {
        let record = QaRecord::of(book, subject)?;
        let profile = record.setup.load_profile()?;
        let mut controls = Vec::new();
        if let Some(read) = &profile.first_read {
            controls = match record.setup.controls.is_empty() {
                true => own_controls(book)?,
                false => record.setup.controls.clone(),
            };
            if !controls.is_empty() {
                check_controls(read, &controls, &layout::shown(CONTROLS))?;
            }
        }
        let work = readable(book, subject, &profile)?;
        Ok(Self {
            key: RoundKey {
                text: work.fingerprint,
                profile: record.setup.profile.key(),
            },
            window: window(book, Role::Judge)?.min(window(book, Role::Skeptic)?),
            subject: subject.clone(),
            profile: Rc::new(profile),
            whole: None,
            controls,
            work,
            record,
        })
    }

    /// One piece of this collection.
    pub fn piece(&self, book: &Book, subject: &Subject) -> Result<Self> {
        let work = readable(book, subject, &self.profile)?;
        Ok(Self {
            key: RoundKey {
                text: work.fingerprint,
                ..self.key
            },
            window: self.window,
            subject: subject.clone(),
            profile: self.profile.clone(),
            whole: Some(self.record.clone()),
            controls: self.controls.clone(),
            record: QaRecord::of(book, subject)?,
            work,
        })
    }

    /// The collection that this is a piece of.
    pub fn within(&self) -> Option<&Collection> {
        self.whole.as_ref()?.setup.collection.as_ref()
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
            Subject::File(_) => match self.within().and(self.subject.as_piece()) {
                Some((_, id)) => header.under(&format!("piece-{}", id.replace('.', "-"))),
                None => header.under("file"),
            },
        }
    }

    pub fn prompt(&self, template: &'static str) -> Prompt {
        Prompt::new(template)
            .var("piece", &self.profile.piece)
            .var("audience", &self.profile.audience)
    }
}
