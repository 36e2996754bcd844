//! The two ledgers, which never mix: lessons about craft, and failures of the machinery. Both are
//! advice for people. No prompt and no verdict reads either.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::bracket::BracketResult;
use super::evidence::{BlindState, QaEvidence};
use super::report::QaReport;
use super::verdict::Overall;
use crate::book::Book;
use crate::error::Result;
use crate::markdown::{self, escaped};
use crate::text::{self, Fingerprint};

pub const LESSONS_RECORD: &str = ".novel/qa/lessons.json";
pub const LESSONS: &str = "qa/LESSONS.md";
pub const RUN_LEDGER: &str = "qa/RUN_LEDGER.md";
const MOST_LESSONS: usize = 25;

/// Percentages. A lesson's confidence is low until a second text yields the same rule.
const UNCORROBORATED: u8 = 25;
const CORROBORATED: u8 = 60;

/// The words of a constraint, or of advice on how angry or in what register to write.
const OUT_OF_BOUNDS: [&str; 22] = [
    "always",
    "never",
    "must",
    "mandatory",
    "required",
    "forbidden",
    "anger",
    "angry",
    "rage",
    "fury",
    "outrage",
    "indignation",
    "indignant",
    "register",
    "tone",
    "soften",
    "softer",
    "gentler",
    "calmer",
    "milder",
    "palatable",
    "profanity",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lesson {
    pub text: Fingerprint,
    /// The profile comes first, since a lesson holds only for its own kind of piece.
    pub tags: Vec<String>,
    pub caught: BTreeSet<String>,
    /// Absent when the judge's rule was out of bounds.
    pub rule: Option<String>,
    pub confidence: u8,
}

impl Lesson {
    /// The one lesson of a SHIP.
    pub fn of(report: &QaReport) -> Option<Self> {
        let evidence = &report.evidence;
        if report.verdict.overall != Overall::Ship {
            return None;
        }
        let offered = &evidence.audit.as_ref()?.lesson;
        let flags = evidence.measurements.iter().filter(|row| !row.pass);
        let corpses = evidence.ballots.iter().flat_map(|ballot| &ballot.corpses);
        let mut caught = BTreeSet::from_iter(flags.map(|row| row.check.clone()));
        caught.extend(report.verdict.findings.iter().map(|f| f.check.clone()));
        caught.extend(corpses.map(|seen| seen.corpse.to_string()));
        let rule = offered.rule.trim().to_lowercase();
        let out_of_bounds = rule
            .split(|c: char| !c.is_alphabetic())
            .any(|w| OUT_OF_BOUNDS.contains(&w));
        let advisory = !(offered.could_harm || out_of_bounds || rule.is_empty());
        let tags = [&report.profile]
            .into_iter()
            .chain(offered.tags.iter().take(3));
        Some(Self {
            text: report.text,
            tags: tags.cloned().collect(),
            caught,
            rule: advisory.then(|| offered.rule.trim().to_owned()),
            confidence: if advisory { UNCORROBORATED } else { 0 },
        })
    }

    pub(super) fn line(&self) -> String {
        let caught = match self.caught.is_empty() {
            true => "nothing".to_owned(),
            false => text::listed(&self.caught),
        };
        let rule = self
            .rule
            .as_deref()
            .unwrap_or("no rule kept: it would have constrained the writing");
        let (tags, confidence) = (self.tags.join(", "), self.confidence);
        format!("{tags} · caught: {caught} · {rule} · confidence {confidence}%")
    }
}

/// Adds one lesson for each text. When full, it drops the oldest of those with least confidence.
fn learn(lessons: &mut Vec<Lesson>, mut lesson: Lesson) {
    let kind = |lesson: &Lesson| lesson.tags.first().cloned();
    if lessons
        .iter()
        .any(|old| old.text == lesson.text && kind(old) == kind(&lesson))
    {
        return;
    }
    let gist = |lesson: &Lesson| Some((kind(lesson), text::slug(lesson.rule.as_ref()?)));
    if gist(&lesson).is_some() && lessons.iter().any(|old| gist(old) == gist(&lesson)) {
        lesson.confidence = CORROBORATED;
    }
    if lessons.len() >= MOST_LESSONS
        && let Some(weakest) = (0..lessons.len()).min_by_key(|index| lessons[*index].confidence)
    {
        lessons.remove(weakest);
    }
    lessons.push(lesson);
}

pub fn lessons(book: &Book) -> Result<Vec<Lesson>> {
    Ok(Vec::clone(&*book.record(LESSONS_RECORD)?))
}

pub fn record_lesson(book: &mut Book, lesson: Lesson) -> Result<()> {
    let mut all = lessons(book)?;
    learn(&mut all, lesson);
    let lead = "Model-written advice, one entry for each SHIP. None of it is a constraint.";
    let lines = markdown::bullets(all.iter().map(|lesson| escaped(&lesson.line())));
    book.write(
        LESSONS,
        markdown::page("Lessons", &[("", lead), ("", &lines)]),
    )?;
    book.write_record(LESSONS_RECORD, &all)
}

/// A failure of the machinery. It makes no claim about the writing.
pub struct Incident {
    pub what_broke: &'static str,
    pub root_cause: String,
    pub infra_fix: String,
    pub recovered: bool,
}

impl Incident {
    pub fn new(what_broke: &'static str, root_cause: impl ToString, infra_fix: &str) -> Self {
        Self {
            what_broke,
            root_cause: root_cause.to_string(),
            infra_fix: infra_fix.to_owned(),
            recovered: false,
        }
    }

    pub fn all_in(evidence: &QaEvidence) -> Vec<Self> {
        let mut all = Vec::new();
        for read in [&evidence.first_read].into_iter().chain(&evidence.tripwire) {
            if let BlindState::Read { sealed, rerun } = read
                && *rerun
            {
                let cause = "the judge ranked the decoy above a control";
                all.push(Self {
                    recovered: sealed.reading.result() != BracketResult::JudgeBroken,
                    ..Self::new("the bracket", cause, "one re-run with a new shuffle")
                });
            }
        }
        if let missing @ [first, ..] = evidence.missing() {
            let count = missing.len();
            let cause = format!("{count} files are absent, the first being {first}");
            all.push(Self::new(
                "steps were skipped",
                cause,
                "run the skipped steps",
            ));
        }
        if let Some(task) = (evidence.integrity.iter()).find_map(|i| i.thread.lost.first()) {
            let cause = format!("{task} was written without it");
            all.push(Self::new(
                "the frozen block",
                cause,
                "draft the passage again",
            ));
        }
        all
    }
}

/// Adds a row, once for each run. A run is known by the hash of its text.
pub fn record_incident(book: &mut Book, run: Fingerprint, incident: &Incident) -> Result<()> {
    const HEAD: &str = "# Run ledger\n\n| date | run_id | what_broke | root_cause | infra_fix | status |\n|---|---|---|---|---|---|\n";
    let status = match incident.recovered {
        true => "recovered",
        false => "open",
    };
    let cells = [
        &*run.short(),
        incident.what_broke,
        &incident.root_cause,
        &incident.infra_fix,
        status,
    ];
    let row = cells.map(escaped).join(" | ");
    let ledger = book.text(RUN_LEDGER)?.unwrap_or_else(|| HEAD.into());
    if ledger.contains(&row) {
        return Ok(());
    }
    let date = book.now().strftime("%Y-%m-%d");
    book.write(
        RUN_LEDGER,
        format!("{}\n| {date} | {row} |\n", ledger.trim_end()),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stages::qa::fixtures;
    use crate::stages::qa::verdict::decide;

    fn shipped(text: &str, rule: &str, could_harm: bool) -> QaReport {
        let mut evidence = fixtures::approved();
        let lesson = &mut evidence.audit.as_mut().unwrap().lesson;
        (lesson.rule, lesson.could_harm) = (rule.to_owned(), could_harm);
        QaReport {
            text: Fingerprint::of(text),
            verdict: decide(&evidence),
            evidence,
            ..QaReport::default()
        }
    }

    #[test]
    fn a_lesson_is_never_a_constraint_nor_against_anger() {
        for (rule, could_harm, kept) in [
            ("Check that the stranger wants something.", false, true),
            ("Check that the stranger wants something.", true, false),
            ("Always open on dialogue.", false, false),
            ("Readers tire of anger.", false, false),
            ("Tone down the last act.", false, false),
        ] {
            let lesson = Lesson::of(&shipped("one", rule, could_harm)).unwrap();
            assert_eq!(lesson.rule.is_some(), kept, "{rule}");
        }
        let mut held = shipped("one", "Check the motif.", false);
        held.verdict.overall = Overall::Hold;
        assert_eq!(Lesson::of(&held), None);
    }

    #[test]
    fn each_text_teaches_once_and_the_least_sure_lesson_makes_room() {
        let mut lessons = Vec::new();
        let mut teach = |text: &str, rule: &str| {
            learn(
                &mut lessons,
                Lesson::of(&shipped(text, rule, false)).unwrap(),
            )
        };
        teach("first", "Check the motif.");
        teach("second", "Check the motif");
        for n in 0..30 {
            teach(&n.to_string(), &format!("Look at page {n}."));
            teach(&n.to_string(), "A second thought.");
        }
        assert_eq!(lessons.len(), MOST_LESSONS);
        assert_eq!(
            (lessons[0].text, lessons[0].confidence),
            (Fingerprint::of("second"), CORROBORATED)
        );
        assert_eq!(lessons[1].rule.as_deref(), Some("Look at page 6."));
    }
}
