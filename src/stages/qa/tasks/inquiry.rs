//! One subject as QA finds it now: its text, its profile, its controls and its record.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::book::{Book, Role, layout};
use crate::error::{Error, Result};
use crate::prompt::Prompt;
use crate::stages::qa::case::{Round, RoundKey, Setup};
use crate::stages::qa::plates::{Control, Plates, plain};
use crate::stages::qa::profile::{FirstRead, Profile, SHORTEST_PLATE};
use crate::stages::qa::{Case, Subject, Work, pages};
use crate::task::{Header, window};
use crate::text::{self, Fingerprint};

const CONTROLS: &str = "qa/controls";
const CONTROLS_NEEDED: usize = 3;

pub struct Inquiry {
    pub subject: Subject,
    pub profile: Profile,
    pub controls: Vec<Control>,
    pub work: Work,
    pub case: Arc<Case>,
    pub key: RoundKey,
    /// The smallest window among the judges.
    window: usize,
    /// The plates of the opening's first shuffle, which several steps ask for.
    pub opening: OnceCell<Plates>,
}

/// Stores what the command line supplied. Controls given earlier stay in force until others are
/// given or put in the book's folder, so leaving out the flag cannot lower the bar. A chapter
/// with none of its own takes the book's.
pub fn prepare(book: &mut Book, subject: &Subject, mut setup: Setup) -> Result<()> {
    let case = Case::of(book, subject)?;
    if setup.controls.is_empty() && own_controls(book)?.is_empty() {
        setup.controls.clone_from(&case.setup.controls);
        if setup.controls.is_empty() && subject.chapter().is_some() {
            setup
                .controls
                .clone_from(&Case::of(book, &Subject::Book)?.setup.controls);
        }
    }
    if setup != case.setup {
        Case::amend(book, subject, |case| case.setup = setup)?;
    }
    Inquiry::open(book, subject).map(drop)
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

/// Refuses controls that cannot make a bracket. `folder` names them in the error.
pub fn check_controls(read: &FirstRead, controls: &[Control], folder: &str) -> Result<()> {
    if controls.len() != CONTROLS_NEEDED {
        let message = format!(
            "a bracket needs {CONTROLS_NEEDED} controls, and there are {}",
            controls.len()
        );
        let hint = "Keep exactly three files there, each a passage that sets your bar.";
        return Err(Error::input(message, hint).at(folder));
    }
    match controls
        .iter()
        .find(|control| text::count_words(&plain(read, &control.text)) < SHORTEST_PLATE)
    {
        Some(short) => {
            let message = format!("a control needs at least {SHORTEST_PLATE} words");
            let hint = format!("Use a longer passage; up to {} words are read.", read.words);
            Err(Error::input(message, hint).at(format!("{folder}/{}", short.name)))
        }
        None => Ok(()),
    }
}

impl Inquiry {
    pub fn open(book: &Book, subject: &Subject) -> Result<Self> {
        let case = Case::of(book, subject)?;
        let profile = case.setup.profile.load()?;
        let mut work = subject.work(book)?;
        let mut controls = Vec::new();
        if let Some(read) = &profile.first_read {
            controls = match case.setup.controls.is_empty() {
                true => own_controls(book)?,
                false => case.setup.controls.clone(),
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
            profile: Fingerprint::of(case.setup.profile.source()),
        };
        let window = window(book, Role::Judge)?.min(window(book, Role::Skeptic)?);
        Ok(Self {
            window,
            opening: OnceCell::new(),
            subject: subject.clone(),
            profile,
            controls,
            work,
            case,
            key,
        })
    }

    pub fn round(&self) -> Option<&Round> {
        self.case.round(self.key)
    }

    /// Every judge's window holds the whole text, so nobody need be paid to take notes on it.
    fn fits(&self) -> bool {
        pages::fits(&self.work.text, self.window)
    }

    /// The parts of a long work, each with the hash under which its notes are kept.
    pub fn parts(&self) -> Vec<(Fingerprint, &str)> {
        let parts = if self.fits() {
            Vec::new()
        } else {
            pages::parts(&self.work.text)
        };
        parts
            .into_iter()
            .map(|part| (Fingerprint::of(part.trim()), part))
            .collect()
    }

    /// `None` when the judges are given the text in one piece.
    pub fn spread(&self) -> Option<pages::Spread<'_>> {
        if self.fits() {
            None
        } else {
            pages::spread(&self.work.text)
        }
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
