//! Mends a fault that runs through the book at its source, once, before any chapter is edited for it.

use std::fmt::Write;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Problems, Prompt, reply};
use crate::stages::context::plan_files::field;
use crate::stages::gate::systemic::{Fault, Finding, Source, Spread};
use crate::stages::{context, gate};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::{Fingerprint, count_words, listed, without_notes};

/// In words, of which the prompt asks for 100. More is a new plan, and would swell every later prompt.
const LONGEST_AMENDMENT: usize = 250;

/// What the gate has done for the book as a whole.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Mended {
    pub faults: Vec<Fault>,
    /// The hash of the last batch report.
    pub(super) reported: Fingerprint,
}

impl Mended {
    const PATH: &str = ".novel/gate-batch.json";

    pub fn of(book: &Book) -> Result<Arc<Self>> {
        book.record(Self::PATH)
    }

    pub(super) fn amend(book: &mut Book, change: impl FnOnce(&mut Self)) -> Result<()> {
        book.amend_record(Self::PATH, change)
    }
}

/// The systemic findings that have not been mended yet.
fn open_findings(book: &Book) -> Result<Vec<Finding>> {
    let mended = Mended::of(book)?;
    let mut findings = gate::findings(book)?;
    findings.retain(|finding| {
        finding.level == Spread::Systemic && !mended.faults.contains(&finding.fault)
    });
    Ok(findings)
}

/// Adds each pattern that three chapters share to the list that later writing prompts carry.
pub(super) fn note_anti_patterns(book: &mut Book) -> Result<()> {
    for Finding { fault, source, .. } in open_findings(book)? {
        if let (Fault::Pattern(pattern), Source::AntiPatterns) = (&fault, source) {
            let known = book.text(context::ANTI_PATTERNS)?;
            let known = known
                .as_deref()
                .map_or("# Habits that this book must avoid\n", str::trim_end);
            let line = format!(
                "- **{}:** {}. {}",
                pattern.name(),
                pattern.sign(),
                pattern.remedy()
            );
            book.write(context::ANTI_PATTERNS, format!("{known}\n{line}\n"))?;
            Mended::amend(book, |mended| mended.faults.push(fault))?;
        }
    }
    Ok(())
}

/// [`note_anti_patterns`] as a step, when there is any to note.
pub(super) fn anti_patterns(book: &Book) -> Result<Progress> {
    if open_findings(book)?
        .iter()
        .all(|finding| finding.source != Source::AntiPatterns)
    {
        return Ok(Progress::Settled);
    }
    let summary = "Add the habits that several chapters share to the book's anti-patterns";
    let header = Header::mechanical("anti-patterns", summary).under("gate");
    Ok(Progress::mechanical(
        header.numbered(Mended::of(book)?.faults.len() + 1),
        note_anti_patterns,
    ))
}

/// The next fix at a source, for faults that touch a chapter in `revisable`. They are made one at
/// a time, because each changes what the next is shown.
pub(super) fn next(book: &Book, revisable: &[u32]) -> Result<Progress> {
    let mut findings = open_findings(book)?;
    findings.retain(|finding| {
        finding
            .chapters
            .iter()
            .any(|chapter| revisable.contains(chapter))
    });
    let made = Mended::of(book)?.faults.len();
    for source in [Source::VoiceBank, Source::Characters, Source::Outline] {
        let findings: Vec<Finding> = findings
            .iter()
            .filter(|finding| finding.source == source)
            .cloned()
            .collect();
        if findings.is_empty() {
            continue;
        }
        let mut chapters = revisable.to_vec();
        chapters.retain(|chapter| findings.iter().any(|f| f.chapters.contains(chapter)));
        let targets = targets(book, source, &chapters)?;
        // A book with no such plans has no source to mend, and its chapters are revised one by one.
        if !targets.is_empty() {
            return Ok(Progress::step(Amend {
                source,
                findings,
                targets,
                number: made + 1,
            }));
        }
    }
    Ok(Progress::Settled)
}

/// The plans at `source` that a model may amend on behalf of these chapters.
fn targets(book: &Book, source: Source, chapters: &[u32]) -> Result<Vec<Target>> {
    let mut targets = Vec::new();
    match source {
        Source::AntiPatterns => {}
        Source::VoiceBank => {
            if book.exists(context::VOICE) {
                targets.push(Target::File(context::VOICE.to_owned()));
            }
        }
        Source::Characters => {
            for name in book.list(layout::CHARACTERS)? {
                let path = format!("{}/{name}", layout::CHARACTERS);
                if path.ends_with(".md") && path != layout::CHARACTER_INDEX && !book.is_dir(&path) {
                    targets.push(Target::File(path));
                }
            }
        }
        Source::Outline => {
            for &chapter in chapters {
                if context::outline_entry(book, chapter)?.is_some() {
                    targets.push(Target::Entry(chapter));
                }
            }
        }
    }
    Ok(targets)
}

enum Target {
    File(String),
    Entry(u32),
}

struct Amend {
    source: Source,
    findings: Vec<Finding>,
    targets: Vec<Target>,
    number: usize,
}

#[derive(Deserialize, JsonSchema)]
struct Amendments {
    amendments: Vec<Amendment>,
}

#[derive(Deserialize, JsonSchema)]
struct Amendment {
    /// One of the targets named in the task.
    target: String,
    text: String,
}

impl Target {
    fn name(&self) -> String {
        match self {
            Self::File(path) => path.clone(),
            Self::Entry(chapter) => format!("chapter {chapter}"),
        }
    }

    fn text(&self, book: &Book) -> Result<String> {
        Ok(match self {
            Self::File(path) => book.text(path)?.unwrap_or_default().to_string(),
            Self::Entry(chapter) => context::outline_entry(book, *chapter)?.unwrap_or_default(),
        })
    }

    fn add(&self, book: &mut Book, text: &str) -> Result<()> {
        let (old, added) = (self.text(book)?, field("Revision note", text));
        match self {
            Self::File(path) => book.write(path, format!("{}\n\n{added}\n", old.trim_end())),
            Self::Entry(chapter) => context::replace_outline_entry(
                book,
                *chapter,
                &format!("{}\n{added}", old.trim_end()),
            ),
        }
    }
}

impl Step for Amend {
    fn header(&self) -> Header {
        let summary = format!(
            "Mend a fault of several chapters at its source ({})",
            self.source
        );
        Header::new("systemic-fix", Role::Architect, summary)
            .under("gate")
            .numbered(self.number)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let mut evidence = String::new();
        for finding in &self.findings {
            for &chapter in &finding.chapters {
                let standing = gate::standing(book, chapter)?;
                let said = standing
                    .latest()
                    .and_then(|round| finding.fault.evidence(&round.evaluation));
                let _ = writeln!(
                    evidence,
                    "- Chapter {chapter}, {}: {}",
                    finding.name,
                    said.unwrap_or_default()
                );
            }
        }
        let mut prompt = Prompt::new("systemic-fix").background(context::frozen(book)?);
        for target in &self.targets {
            prompt = prompt.optional(
                target.name(),
                without_notes(&target.text(book)?),
                Keep::Start,
            );
        }
        Ok(prompt
            .important("What the readers found", evidence, Keep::Start)
            .var(
                "fault",
                listed(self.findings.iter().map(|finding| &finding.name)),
            )
            .var("source", self.source)
            .var(
                "targets",
                self.targets.iter().map(Target::name).collect::<Vec<_>>(),
            )
            .json::<Amendments>()
            .reply_words(120 * self.targets.len()))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let mut problems = Problems::default();
        for Amendment { target, text } in reply::plan_json::<Amendments>(reply)?.amendments {
            match self
                .targets
                .iter()
                .find(|known| known.name().eq_ignore_ascii_case(target.trim()))
            {
                None => problems.push(format!("\"{target}\" is not one of the targets.")),
                Some(_) if !(1..=LONGEST_AMENDMENT).contains(&count_words(&text)) => {
                    problems.push(format!(
                        "Give \"{target}\" an amendment of under 100 words, or none."
                    ));
                }
                Some(target) => target.add(book, &text)?,
            }
        }
        problems.check()?;
        Ok(Mended::amend(book, |mended| {
            mended
                .faults
                .extend(self.findings.iter().map(|finding| finding.fault.clone()))
        })?)
    }
}
