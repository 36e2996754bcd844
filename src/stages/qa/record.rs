//! What is stored about one subject. Every judgment is kept under the hash of what was judged, so
//! an edit makes it stale and unchanged text is never judged twice.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bracket::SealedRead;
use super::collection::Collection;
use super::evidence::Override;
use super::excerpts::{Control, Excerpts};
use super::judgment::{Ballot, PartSummary, QaAudit, Ruling};
use super::objections::Objection;
use super::profile::{ProfileSource, QaProfile};
use super::repair::{Attempt, Repair};
use super::report::QaReport;
use super::run::helpers;
use super::subject::{self, SubjectText};
use super::verdict::Overall;
use crate::book::Book;
use crate::error::Result;
use crate::task::Subject;
use crate::text::Fingerprint;

/// Older rounds live on in the history of the reports.
const ROUNDS_KEPT: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct QaRecord {
    pub setup: Setup,
    /// First reads, by the key of their excerpts.
    pub readings: BTreeMap<Fingerprint, SealedRead>,
    /// Notes on the parts of a long work, by the hash of each part.
    pub notes: BTreeMap<Fingerprint, PartSummary>,
    /// The round that was last concluded comes after every other concluded one.
    pub rounds: Vec<QaRound>,
    /// The repairs spent since the last verdict that was not REPAIR.
    pub attempts: Vec<Attempt>,
    /// What is left of the repair under way.
    #[serde(rename = "errands")]
    pub unrepaired: Vec<ChapterRepairs>,
    /// Whether a judge has ever said no to this subject.
    pub objected: bool,
    /// Rulings on whether a run's pairs differ, by the hash of the samples.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub variety: BTreeMap<Fingerprint, Ruling>,
}

/// What the command line supplied, copied in so that `next` and `submit` need nothing else.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub profile: ProfileSource,
    /// Given with `--controls`. Without any, the book's own folder is read.
    pub controls: Vec<Control>,
    /// The text of a lone file, or of one piece.
    pub text: String,
    /// In place of a text: the pieces of a file or a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collection: Option<Collection>,
    /// For a piece: the name of its collection, whose profile and controls it shares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

impl Setup {
    /// The profile, with any limits that the run sets.
    pub fn load_profile(&self) -> Result<QaProfile> {
        let mut profile = self.profile.load()?;
        let run = self.collection.iter().find_map(|whole| whole.run.as_ref());
        if let Some(run) = run.filter(|run| !run.limits.is_empty()) {
            let layout = profile.layout()?;
            helpers::apply(&run.limits, &mut profile, &layout);
        }
        Ok(profile)
    }

    pub fn fingerprint(&self) -> Fingerprint {
        (self.collection.as_ref()).map_or_else(
            || Fingerprint::of_prose(&self.text),
            Collection::fingerprint,
        )
    }

    /// A collection has a hash, and no text of its own.
    pub fn work(&self, name: &str) -> SubjectText {
        match &self.collection {
            Some(whole) => SubjectText {
                fingerprint: whole.fingerprint(),
                ..SubjectText::default()
            },
            None => SubjectText::of_file(name, &self.text),
        }
    }
}

/// One text under one profile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RoundKey {
    pub text: Fingerprint,
    pub profile: Fingerprint,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct QaRound {
    #[serde(flatten)]
    pub key: RoundKey,
    pub audit: Option<QaAudit>,
    /// By seat.
    pub ballots: BTreeMap<String, Ballot>,
    /// Some judge's window could not hold every page.
    pub abridged: bool,
    pub invented_quotes: usize,
    pub overrides: Vec<Override>,
    pub report: Option<QaReport>,
    /// What chose the tripwire's sample, if a new heading has since changed the hash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample_seed: Option<u64>,
}

/// The repairs due in one chapter, which is known by its prose: if that changes, they lapse.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ChapterRepairs {
    pub prose: Fingerprint,
    pub repairs: Vec<Repair>,
}

impl QaRecord {
    pub fn of(book: &Book, subject: &Subject) -> Result<Arc<Self>> {
        book.record(&subject.record_path())
    }

    /// Changes a subject's record, and stages the result.
    pub fn amend(book: &mut Book, subject: &Subject, change: impl FnOnce(&mut Self)) -> Result<()> {
        book.amend_record(&subject.record_path(), change)
    }

    /// The stored first read of these excerpts. One that was altered after sealing is ignored.
    pub fn sealed(&self, excerpts: &Excerpts) -> Option<&SealedRead> {
        self.readings
            .get(&excerpts.key)
            .filter(|sealed| sealed.is_intact(excerpts.key))
    }

    pub fn round(&self, key: RoundKey) -> Option<&QaRound> {
        self.rounds.iter().find(|round| round.key == key)
    }

    pub fn amend_round(&mut self, key: RoundKey, change: impl FnOnce(&mut QaRound)) {
        if self.round(key).is_none() {
            self.rounds.push(QaRound {
                key,
                ..QaRound::default()
            });
        }
        if let Some(round) = self.rounds.iter_mut().find(|round| round.key == key) {
            change(round);
        }
    }

    /// Oldest first.
    pub fn reports(&self) -> impl DoubleEndedIterator<Item = &QaReport> {
        self.rounds.iter().filter_map(|round| round.report.as_ref())
    }

    /// The repairs that led up to `text`. A new text after a REPAIR is one more, whoever made it;
    /// after any other verdict the count starts again.
    pub fn attempts_before(&self, text: Fingerprint) -> Vec<Attempt> {
        let mut attempts = self.attempts.clone();
        match self.reports().next_back() {
            Some(last) if last.text == text => {}
            Some(last) if last.verdict.overall == Overall::Repair => {
                if attempts
                    .last()
                    .is_none_or(|attempt| attempt.text != last.text)
                {
                    attempts.push(last.attempt());
                }
            }
            _ => attempts.clear(),
        }
        attempts
    }

    pub fn conclude(&mut self, key: RoundKey, report: QaReport) {
        self.attempts = self.attempts_before(key.text);
        self.objected |= report
            .verdict
            .findings
            .iter()
            .any(Objection::faults_the_work);
        self.unrepaired.clear();
        self.amend_round(key, |round| round.report = Some(report));
        self.rounds.sort_by_key(|round| round.key == key);
        self.rounds
            .drain(..self.rounds.len().saturating_sub(ROUNDS_KEPT));
    }
}

/// A subject's present text is in the manuscript or, for a file, in its record.
impl Subject {
    pub fn fingerprint(&self, book: &Book) -> Result<Fingerprint> {
        match self {
            Self::File(_) => Ok(QaRecord::of(book, self)?.setup.fingerprint()),
            _ => subject::fingerprint(book, &self.chapters(book)),
        }
    }

    pub fn work(&self, book: &Book) -> Result<SubjectText> {
        match self {
            Self::File(name) => Ok(QaRecord::of(book, self)?.setup.work(name)),
            _ => SubjectText::of_chapters(book, &self.chapters(book)),
        }
    }
}
