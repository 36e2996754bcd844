//! One instruction from the author, carried out by the editor. No judge has a say in it.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use super::passage;
use super::record::{Answer, Change, Requests};
use crate::book::annotation::Annotator;
use crate::book::{Book, Role, history, layout};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::prompt::patch::{self, Edit, Placement, Splice};
use crate::prompt::{Keep, Problems, Prompt, reply};
use crate::stages::context;
use crate::stages::revision::{self, editing, notes, suggestions};
use crate::task::{Header, Progress, Refusal, ReviseJob, Step};
use crate::text::{self, Fingerprint};

/// In characters.
const LONGEST_INSTRUCTION: usize = 4_000;
const MOST_EDITS: usize = 200;
/// How much of the instruction each suggestion repeats, in characters.
const INSTRUCTION_SHOWN: usize = 120;
/// How much is shown on each side of a quoted passage, in bytes.
const SURROUNDINGS: usize = 12_000;

#[derive(Deserialize, JsonSchema)]
struct Reply {
    versions: Vec<Version>,
}

#[derive(Deserialize, JsonSchema)]
struct Version {
    /// One plain sentence, for the author, on what this version does.
    approach: String,
    edits: Vec<Replacement>,
}

#[derive(Deserialize, JsonSchema)]
struct Replacement {
    /// Words copied exactly from the chapter, which occur in it only once.
    find: String,
    /// What stands in their place. Empty to cut them.
    replace: String,
}

/// The job as it is to be opened, if it can be done. It has the same number until it is answered,
/// so repeating the command resumes it.
pub fn prepared(book: &Book, job: ReviseJob) -> Result<ReviseJob> {
    let instruction = text::without_controls(&job.instruction).trim().to_owned();
    if !instruction.contains(char::is_alphanumeric) {
        let hint = format!("Say what should change, as in `{}`.", Command::ReviseAny);
        return Err(Error::usage("the instruction is empty", hint));
    }
    if instruction.chars().count() > LONGEST_INSTRUCTION {
        let most = text::grouped(LONGEST_INSTRUCTION as u64);
        let message = format!("the instruction is longer than {most} characters");
        let hint = "Shorten it, or ask for the changes one at a time.";
        return Err(Error::new(ErrorKind::Limit, message, hint));
    }
    scope(book, &job)?;
    Ok(ReviseJob {
        instruction,
        number: Requests::of(book, job.chapter)?.answers.len() + 1,
        suggest: job.suggest || job.options.is_some() || book.meta(job.chapter)?.imported,
        ..job
    })
}

pub fn answer(book: &Book, job: &ReviseJob) -> Result<Option<Answer>> {
    let answers = &Requests::of(book, job.chapter)?.answers;
    Ok(answers.get(job.number.saturating_sub(1)).cloned())
}

pub fn progress(book: &Book, job: &ReviseJob) -> Result<Progress> {
    if answer(book, job)?.is_some() || book.state().chapter(job.chapter).is_none() {
        return Ok(Progress::Settled);
    }
    let job = job.clone();
    match scope(book, &job) {
        Ok(scope) => Ok(Progress::step(Revise { job, scope })),
        // The author has locked or changed the chapter since they asked.
        Err(error) if error.kind() == ErrorKind::Refused => {
            let summary = format!("Drop the request for chapter {}: {error}", job.chapter);
            let header = Header::mechanical("drop-request", &summary).chapter(job.chapter);
            let answer = Answer {
                explanation: format!("The request was dropped, because {error}."),
                ..Answer::default()
            };
            let action = move |book: &mut Book| keep(book, &job, answer.clone());
            Ok(Progress::mechanical(header, action))
        }
        Err(error) => Err(error),
    }
}

/// The part of the draft's source that may change.
fn scope(book: &Book, job: &ReviseJob) -> Result<Range<usize>> {
    let chapter = book.require_chapter(job.chapter)?;
    revision::refuse_locked(book, chapter)?;
    let (draft, path) = (book.draft(chapter)?, layout::shown(&layout::draft(chapter)));
    if !draft.has_prose() {
        let hint = format!("Write it, or have it written with `{}`.", Command::Run);
        let message = format!("chapter {chapter} has no prose to revise");
        return Err(Error::refused(message, hint).at(path));
    }
    match &job.at {
        Some(words) => passage::quoted(&draft.source, words).map_err(|error| error.at(path)),
        None => Ok(0..draft.source.len()),
    }
}

fn keep(book: &mut Book, job: &ReviseJob, answer: Answer) -> Result<()> {
    let answer = Answer {
        instruction: job.instruction.clone(),
        ..answer
    };
    // A record that has lost earlier answers must still end the job.
    Requests::amend(book, job.chapter, |requests| {
        requests
            .answers
            .resize(job.number.saturating_sub(1), Answer::default());
        requests.answers.push(answer);
    })
}

struct Revise {
    job: ReviseJob,
    scope: Range<usize>,
}

/// A version whose edits have found their places, in the order of the text.
struct PlacedVersion {
    approach: String,
    splices: Vec<Splice>,
    text: String,
}

impl Step for Revise {
    fn header(&self) -> Header {
        let summary = format!("Revise chapter {} as the author asks", self.job.chapter);
        let header = Header::new("request", Role::Editor, summary);
        header.chapter(self.job.chapter).numbered(self.job.number)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let (job, chapter) = (&self.job, self.job.chapter);
        let source = book.draft(chapter)?.source.clone();
        let others = notes::other_chapters(book, chapter)?;
        let prompt = (Prompt::new("request").frozen(context::frozen(book)?)).optional(
            "The other chapters",
            others,
            Keep::End,
        );
        let prompt = context::corrections::add(book, chapter.saturating_add(1), prompt)?;
        let prompt = match job.at {
            Some(_) => self.with_passage(prompt, &source),
            None => editing::with_chapter(book, prompt, chapter)?,
        };
        let refused = suggestions::refusals(book, chapter)?;
        let words = text::count_words(&source[self.scope.clone()]);
        Ok(prompt
            .optional("Edits that the author has refused", refused, Keep::End)
            .essential("The author's request", &job.instruction)
            .var("chapter", chapter)
            .var("passage", job.at.is_some())
            .var("options", job.options)
            .var("one_by_one", job.suggest)
            .reply_words((300 + words.min(1_500)) * job.options.unwrap_or(1))
            .json::<Reply>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Reply { versions } = reply::json(raw)?;
        let wanted = self.job.options.unwrap_or(1);
        if versions.len() != wanted {
            let wanted = text::counted(wanted as u64, "version");
            return Err(Refusal::because(format!("Give exactly {wanted}.")));
        }
        let source = book.draft(self.job.chapter)?.source.clone();
        let mut placed: Vec<PlacedVersion> = Vec::new();
        for (number, version) in (1..).zip(versions) {
            let version = self.placed(book, &source, number, version)?;
            let repeats = placed.iter().any(|earlier| earlier.text == version.text);
            if wanted > 1 && (repeats || version.text == *source) {
                return Err(Refusal::because(format!(
                    "Version {number} must differ from the chapter and from the other versions."
                )));
            }
            placed.push(version);
        }
        let answer = match placed.as_slice() {
            [only] if !self.job.suggest => self.apply(book, &source, only)?,
            _ => self.offer(book, &source, &placed)?,
        };
        Ok(keep(book, &self.job, answer)?)
    }
}

impl Revise {
    fn with_passage(&self, prompt: Prompt, source: &str) -> Prompt {
        // A note may cross the passage's edge, so notes are hidden before the text is divided.
        let visible = text::with_notes_blanked(source);
        let Range { start, end } = self.scope;
        let from = visible.ceil_char_boundary(start.saturating_sub(SURROUNDINGS));
        let to = visible.floor_char_boundary(end + SURROUNDINGS);
        let locked = patch::locked_passages(source).join("\n\n");
        prompt
            .important(
                "What leads up to the passage",
                visible[from..start].trim(),
                Keep::End,
            )
            .essential("The passage to change", visible[start..end].trim())
            .important(
                "What follows the passage",
                visible[end..to].trim(),
                Keep::Start,
            )
            .optional(
                "Passages that the author has locked against any change",
                locked,
                Keep::Start,
            )
    }

    /// One faulty edit sends the reply back, since the rest would do only a part of what was asked.
    fn placed(
        &self,
        book: &Book,
        source: &str,
        number: usize,
        Version { approach, edits }: Version,
    ) -> Result<PlacedVersion, Refusal> {
        if edits.len() > MOST_EDITS {
            return Err(Refusal::because(format!(
                "Give at most {MOST_EDITS} edits."
            )));
        }
        let edit = |Replacement { find, replace }| Edit {
            issue: 1,
            find,
            replace,
        };
        let edits = Vec::from_iter(edits.into_iter().map(edit));
        // A stock phrase is the author's to ask for.
        let (new_tells, asked) = (
            revision::new_tells(book)?,
            self.job.instruction.to_lowercase(),
        );
        let unasked = |old: &str, new: &str| {
            let mut tells = new_tells(old, new);
            tells.retain(|tell| !asked.contains(tell.to_lowercase().trim_matches('"')));
            tells
        };
        let placements = patch::place_within(source, self.scope.clone(), &edits, &[], unasked);
        let (mut splices, mut problems) = (Vec::new(), Problems::default());
        for (edit, placement) in edits.iter().zip(placements) {
            match placement {
                Placement::Placed(splice) => splices.push(splice),
                Placement::Unchanged => {}
                Placement::Refused(fault) => {
                    let opening = text::shortened(&edit.find, 60);
                    problems.push(format!(
                        "Version {number}, the edit of \"{opening}\": {fault}."
                    ));
                }
            }
        }
        if !problems.0.is_empty() {
            return Err(problems.into());
        }
        splices.sort_by_key(|splice| splice.span.start);
        let text = patch::apply(source, &splices).filter(|text| text::has_words(text));
        Ok(PlacedVersion {
            text: text.ok_or(Refusal::because(
                "These edits would leave the chapter with no prose.",
            ))?,
            approach: text::one_line(&approach),
            splices,
        })
    }

    fn apply(&self, book: &mut Book, source: &str, version: &PlacedVersion) -> Result<Answer> {
        let (chapter, explanation) = (self.job.chapter, version.approach.clone());
        let mut earlier_version = None;
        if !version.splices.is_empty() {
            earlier_version = Some(history::versions(book, &layout::draft(chapter))?.len());
            revision::make_requested(book, chapter, &version.splices, &self.reason(version))?;
            book.log(format!(
                "Revised chapter {chapter}. {}",
                self.reason(version)
            ));
        }
        let changes = version.splices.iter().map(|splice| {
            let [before, after] = revision::in_context(source, splice);
            Change { before, after }
        });
        Ok(Answer {
            explanation,
            changes: changes.collect(),
            earlier_version,
            ..Answer::default()
        })
    }

    /// A lone version is offered edit by edit. An alternative is taken or left whole.
    fn offer(&self, book: &mut Book, source: &str, versions: &[PlacedVersion]) -> Result<Answer> {
        let (chapter, mut answer) = (self.job.chapter, Answer::default());
        let group = (self.job.options)
            .map(|_| Fingerprint::of(&format!("{} {source}", self.job.number)).short());
        for version in versions {
            let splices = match group {
                Some(_) => Vec::from_iter(joined(source, version)),
                None => version.splices.clone(),
            };
            let (by, reason) = (Annotator::Editor, self.reason(version));
            for splice in &splices {
                let id =
                    suggestions::add_placed(book, chapter, by, splice, &reason, group.as_deref());
                answer.suggestions.extend(id?);
            }
        }
        answer.explanation = match versions {
            [only] if only.splices.is_empty() || !answer.suggestions.is_empty() => {
                only.approach.clone()
            }
            _ if answer.suggestions.is_empty() => {
                "The editor offered only changes that are already waiting, or that you refused."
                    .into()
            }
            _ => String::new(),
        };
        Ok(answer)
    }

    fn reason(&self, version: &PlacedVersion) -> String {
        let asked = text::one_line(&self.job.instruction);
        let asked = text::shortened(&asked, INSTRUCTION_SHOWN);
        format!("{} (You asked: “{asked}”)", version.approach)
    }
}

/// One splice from a version's first edit to its last.
fn joined(source: &str, version: &PlacedVersion) -> Option<Splice> {
    let span = version.splices.first()?.span.start..version.splices.last()?.span.end;
    let end = version.text.len() - (source.len() - span.end);
    let text = version.text[span.start..end].to_owned();
    Some(Splice { span, text })
}
