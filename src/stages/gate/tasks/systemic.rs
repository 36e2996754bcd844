//! Mends a fault that runs through the book at its source, once, before any chapter is edited for it.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Problems, Prompt, reply};
use crate::stages::context::{self, plan_files::field};
use crate::stages::gate::GateState;
use crate::stages::gate::systemic::{self, BatchRecord, ChapterFault, FaultSource, SharedFault};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::{count_words, listed, without_notes};

/// In words, of which the prompt asks for 100. More is a new plan, and would swell every later prompt.
const LONGEST_AMENDMENT: usize = 250;

/// The systemic faults that begin at `source` and have not been mended yet.
fn open_faults(book: &Book, source: FaultSource) -> Result<Vec<SharedFault>> {
    let mut faults = systemic::faults(book)?;
    faults.retain(|it| it.is_systemic() && !it.mended_at_source && it.source == source);
    Ok(faults)
}

/// Adds each pattern that three chapters share to the list that later writing prompts carry.
pub(super) fn note_anti_patterns(book: &mut Book) -> Result<()> {
    for SharedFault { fault, .. } in open_faults(book, FaultSource::AntiPatterns)? {
        if let ChapterFault::Pattern(pattern) = fault {
            let known = book.text(context::ANTI_PATTERNS)?;
            let title = "# Habits that this book must avoid\n";
            let known = known.as_deref().map_or(title, str::trim_end);
            let (name, sign, remedy) = (pattern.name(), pattern.sign(), pattern.remedy());
            let page = format!("{known}\n- **{name}:** {sign}. {remedy}\n");
            book.write(context::ANTI_PATTERNS, page)?;
            BatchRecord::amend(book, |record| record.faults.push(fault))?;
        }
    }
    Ok(())
}

/// [`note_anti_patterns`] as a step, when there is any to note.
pub(super) fn anti_patterns(book: &Book) -> Result<Progress> {
    if open_faults(book, FaultSource::AntiPatterns)?.is_empty() {
        return Ok(Progress::Settled);
    }
    let summary = "Warn the writer of the habits that several chapters share";
    let header = Header::mechanical("anti-patterns", summary).under("gate");
    let header = header.numbered(BatchRecord::of(book)?.faults.len() + 1);
    Ok(Progress::mechanical(header, note_anti_patterns))
}

/// The next fix at a source, for faults that touch a chapter in `revisable`. They are made one at
/// a time, because each changes what the next is shown.
pub(super) fn next(book: &Book, revisable: &[u32]) -> Result<Progress> {
    use FaultSource::{Characters, Outline, VoiceBank};
    let made = BatchRecord::of(book)?.faults.len();
    for source in [VoiceBank, Characters, Outline] {
        let mut faults = open_faults(book, source)?;
        faults.retain(|it| it.chapters.iter().any(|n| revisable.contains(n)));
        if faults.is_empty() {
            continue;
        }
        let mut chapters = revisable.to_vec();
        chapters.retain(|chapter| faults.iter().any(|f| f.chapters.contains(chapter)));
        let targets = targets(book, source, &chapters)?;
        // A book with no such plans has no source to mend, and its chapters are revised one by one.
        if !targets.is_empty() {
            return Ok(Progress::step(Amend {
                source,
                faults,
                targets,
                number: made + 1,
            }));
        }
    }
    Ok(Progress::Settled)
}

/// The plans at `source` that a model may amend on behalf of these chapters.
fn targets(book: &Book, source: FaultSource, chapters: &[u32]) -> Result<Vec<PlanTarget>> {
    let mut targets = Vec::new();
    match source {
        FaultSource::AntiPatterns => {}
        FaultSource::VoiceBank => {
            if book.exists(context::VOICE) {
                targets.push(PlanTarget::File(context::VOICE.to_owned()));
            }
        }
        FaultSource::Characters => {
            for name in book.list(layout::CHARACTERS)? {
                let path = format!("{}/{name}", layout::CHARACTERS);
                if path.ends_with(".md") && path != layout::CHARACTER_INDEX && !book.is_dir(&path) {
                    targets.push(PlanTarget::File(path));
                }
            }
        }
        FaultSource::Outline => {
            for &chapter in chapters {
                if context::outline_entry(book, chapter)?.is_some() {
                    targets.push(PlanTarget::Entry(chapter));
                }
            }
        }
    }
    Ok(targets)
}

enum PlanTarget {
    File(String),
    Entry(u32),
}

struct Amend {
    source: FaultSource,
    faults: Vec<SharedFault>,
    targets: Vec<PlanTarget>,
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

impl PlanTarget {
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
            Self::Entry(chapter) => {
                let entry = format!(
                    "{}
{added}",
                    old.trim_end()
                );
                context::replace_outline_entry(book, *chapter, &entry)
            }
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
        for SharedFault {
            fault, chapters, ..
        } in &self.faults
        {
            for &chapter in chapters {
                let state = GateState::of(book, chapter)?;
                let said = state.evaluation().and_then(|found| fault.evidence(found));
                let said = said.unwrap_or_default();
                evidence += &format!(
                    "- Chapter {chapter}, {fault}: {said}
"
                );
            }
        }
        let mut prompt = Prompt::new("systemic-fix").background(context::frozen(book)?);
        for target in &self.targets {
            let text = target.text(book)?;
            prompt = prompt.optional(target.name(), without_notes(&text), Keep::Start);
        }
        let targets = Vec::from_iter(self.targets.iter().map(PlanTarget::name));
        Ok(prompt
            .important("What the readers found", evidence, Keep::Start)
            .var("fault", listed(self.faults.iter().map(|fault| &fault.name)))
            .var("source", self.source)
            .var("targets", targets)
            .json::<Amendments>()
            .reply_words(120 * self.targets.len()))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let mut problems = Problems::default();
        for Amendment { target, text } in reply::bounded_json::<Amendments>(reply)?.amendments {
            let is_named = |it: &&PlanTarget| it.name().eq_ignore_ascii_case(target.trim());
            match self.targets.iter().find(is_named) {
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
        let mended = self.faults.iter().map(|shared| shared.fault.clone());
        Ok(BatchRecord::amend(book, |it| it.faults.extend(mended))?)
    }
}
