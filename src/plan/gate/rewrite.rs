//! Writing a chapter again: the architect revises its plan, and the writer starts from that.
//!
//! The gate's structural loopback and `novel chapter rewrite` both come this way.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{conclude, fields, lost_track};
use crate::config::Role;
use crate::error::{Error, Result};
use crate::gate::edits::{Ledger, Origin};
use crate::gate::history::{Cycle, Plan, Revision, Rewrite, Route};
use crate::gate::{self, History, Opening, Standing, feedback};
use crate::plan::{self, Header, Progress, Refusal, Step, revision};
use crate::project::{Book, layout};
use crate::roles::{Keep, Prompt, context, patch, reply};
use crate::text;

/// Records a person's wish to have a chapter written again. Any job that gates the chapter, or
/// that asks [`requested`], carries it out.
pub fn request(book: &mut Book, chapter: u32, note: &str) -> Result<()> {
    if note.trim().is_empty() {
        return Err(Error::usage(
            "the note is empty",
            "Say what must change with `--note TEXT`.",
        ));
    }
    revision::refuse_locked(book, chapter)?;
    conclude::abandon_revision(book, chapter, &gate::standing(book, chapter)?)?;
    let rewrite = Rewrite {
        brief: note.trim().to_owned(),
        requested: true,
        replanned: false,
    };
    History::amend(book, chapter, |history| history.rewrite = Some(rewrite))?;
    book.log(format!("chapter rewrite: chapter {chapter}: {note}"));
    Ok(())
}

/// The steps of a requested rewrite alone, for a job that skips the gate.
pub fn requested(book: &Book, chapter: u32) -> Result<Progress> {
    let standing = gate::standing(book, chapter)?;
    match standing
        .history
        .rewrite
        .as_ref()
        .filter(|rewrite| rewrite.requested)
    {
        Some(rewrite) if !book.meta(chapter)?.locked => next(book, chapter, &standing, rewrite),
        _ => Ok(Progress::Settled),
    }
}

/// Spends a revision on a structural loopback.
pub(super) fn loop_back(chapter: u32, standing: &Standing) -> Progress {
    let summary = format!("Send chapter {chapter} back to the architect");
    let header = Header::mechanical("loop-back", summary)
        .chapter(chapter)
        .numbered(standing.history.iteration());
    Progress::chore(header, move |book| {
        let Standing {
            history, policy, ..
        } = gate::standing(book, chapter)?;
        let feedback = (history.cycles.last())
            .and_then(|cycle| feedback::assemble(cycle, &policy, Some(&Route::Loopback)))
            .ok_or_else(|| lost_track(chapter))?;
        // The writer reads this too, so it holds no score and no word of the rubric.
        let mut brief = String::new();
        for issue in &feedback.issues {
            let _ = writeln!(brief, "- {} {} {}", issue.problem, issue.cause, issue.fix);
        }
        for strength in &feedback.strengths {
            let _ = writeln!(brief, "- Worth keeping: \"{}\"", strength.place.quote);
        }
        conclude::keep_if_best(book, chapter)?;
        History::amend(book, chapter, |history| {
            history.spend(Revision {
                route: Route::Loopback,
                issues: feedback.issues,
                proposal: None,
                former_plan: None,
            });
            history.rewrite = Some(Rewrite {
                brief,
                requested: false,
                replanned: false,
            });
        })
    })
}

pub(super) fn next(
    book: &Book,
    chapter: u32,
    standing: &Standing,
    rewrite: &Rewrite,
) -> Result<Progress> {
    let planned = book
        .state()
        .chapter(chapter)
        .map_or(0, |entry| entry.target_words);
    let words = Some(book.draft(chapter)?.words())
        .filter(|&words| words * 2 > planned)
        .unwrap_or(planned);
    let order = Order {
        chapter,
        attempt: standing.history.iteration(),
        words,
        rewrite: rewrite.clone(),
    };
    Ok(if rewrite.replanned {
        Progress::step(Redraft(order))
    } else {
        Progress::step(Replan(order))
    })
}

struct Order {
    chapter: u32,
    attempt: usize,
    words: usize,
    rewrite: Rewrite,
}

struct Replan(Order);

struct Redraft(Order);

#[derive(Deserialize, JsonSchema)]
struct NewPlan {
    /// What the chapter exists to do for the book.
    premise: String,
    /// Between whom, and over what.
    conflict: String,
    /// What has changed by its end.
    outcome: String,
    #[schemars(length(min = 1))]
    scenes: Vec<Scene>,
}

#[derive(Deserialize, JsonSchema)]
struct Scene {
    title: String,
    pov: String,
    location: String,
    characters: String,
    goal: String,
    conflict: String,
    outcome: String,
    /// What happens, in order.
    #[schemars(length(min = 1))]
    beats: Vec<String>,
}

impl Order {
    fn header(&self, kind: &'static str, role: Role, summary: String) -> Header {
        Header::new(kind, role, summary)
            .chapter(self.chapter)
            .numbered(self.attempt)
    }

    fn prompt(&self, book: &Book, template: &'static str) -> Result<Prompt> {
        let chapter = self.chapter;
        Ok(context::for_chapter(
            book,
            chapter,
            Prompt::new(template).frozen(plan::frozen(book)?),
        )?
        .optional(
            "Outline of the next chapter",
            context::outline_entry(book, chapter.saturating_add(1))?.unwrap_or_default(),
            Keep::Start,
        )
        .important(
            "Earlier version",
            text::without_notes(&book.draft(chapter)?.source),
            Keep::Start,
        )
        .essential(
            "Locked passages",
            patch::locked_passages(&book.draft(chapter)?.source).join("\n\n"),
        )
        .essential("Brief", &self.rewrite.brief)
        .var("chapter", chapter)
        .var("words", self.words))
    }
}

impl Step for Replan {
    fn header(&self) -> Header {
        self.0.header(
            "replan",
            Role::Architect,
            format!("Plan chapter {} again", self.0.chapter),
        )
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        Ok(self
            .0
            .prompt(book, "replan")?
            .json::<NewPlan>()
            .reply_words(700))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let Order {
            chapter,
            words,
            ref rewrite,
            ..
        } = self.0;
        let new: NewPlan = reply::json(reply)?;
        if new.scenes.is_empty()
            || [&new.premise, &new.conflict, &new.outcome]
                .iter()
                .any(|text| text.trim().is_empty())
        {
            return Err(Refusal::because(
                "Give a premise, a conflict, an outcome and at least one scene.",
            ));
        }
        let former = plan_of(book, chapter)?;
        set_plan(
            book,
            chapter,
            &new.rendered(chapter, words, former.entry.as_deref()),
        )?;
        Ok(History::amend(book, chapter, |history| {
            history.rewrite = Some(Rewrite {
                replanned: true,
                ..rewrite.clone()
            });
            if let Some(revision) = history.last_revision().filter(|_| !rewrite.requested) {
                revision.former_plan = Some(former);
            }
        })?)
    }
}

impl Step for Redraft {
    fn header(&self) -> Header {
        self.0
            .header(
                "rewrite",
                Role::Writer,
                format!("Write chapter {} again", self.0.chapter),
            )
            .target_words(self.0.words)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let Plan { scenes, beats, .. } = plan_of(book, self.0.chapter)?;
        Ok((self.0.prompt(book, "rewrite")?)
            .important("Scenes", scenes.unwrap_or_default(), Keep::Start)
            .essential("Beats", beats.unwrap_or_default())
            .reply_words(self.0.words))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let Order {
            chapter,
            words,
            ref rewrite,
            ..
        } = self.0;
        let prose = reply::prose(reply)?;
        reply::keeps_language(&book.draft(chapter)?.source, &prose)?;
        // A person's note may itself ask for a much shorter or longer chapter.
        let written = text::count_words(&prose);
        if !rewrite.requested && !(words / 2..=words * 2).contains(&written) {
            return Err(Refusal::because(format!(
                "That is {written} words. Write the whole chapter, in about {words}."
            )));
        }
        let origin = if rewrite.requested {
            Origin::Rewrite
        } else {
            Origin::Gate
        };
        revision::propose_whole(book, chapter, origin, &prose, rewrite.brief.clone())?;
        let proposal = Ledger::of(book, chapter)?.revisions.len();
        Ok(History::amend(book, chapter, |history| {
            history.rewrite = None;
            if rewrite.requested {
                history.cycles.push(Cycle::opened(Opening::Rewritten));
            } else if let Some(revision) = history.last_revision() {
                revision.proposal = Some(proposal);
            }
        })?)
    }
}

impl NewPlan {
    /// A chapter that had no outline entry gets none: its new scenes say all that is known.
    fn rendered(&self, chapter: u32, words: usize, entry: Option<&str>) -> Plan {
        let changes = [
            ("Premise", &self.premise),
            ("Conflict", &self.conflict),
            ("Outcome", &self.outcome),
        ];
        let revised = |entry: &str| {
            changes
                .iter()
                .fold(entry.to_owned(), |entry, (label, text)| {
                    fields::with_field(&entry, label, text)
                })
        };
        let mut scenes = format!("# Chapter {chapter}: scenes\n");
        let mut beats = format!("# Chapter {chapter}: beats\n");
        for (number, scene) in (1..).zip(&self.scenes) {
            let heading = format!("\n## Scene {number}: {}", reply::inert_line(&scene.title));
            let _ = writeln!(scenes, "{heading} (~{} words)\n", words / self.scenes.len());
            for (label, text) in [
                ("POV", &scene.pov),
                ("Location", &scene.location),
                ("Characters", &scene.characters),
                ("Goal", &scene.goal),
                ("Conflict", &scene.conflict),
                ("Outcome", &scene.outcome),
            ] {
                let _ = writeln!(scenes, "{}", fields::field(label, text));
            }
            let _ = writeln!(beats, "{heading}\n");
            for (number, beat) in (1..).zip(&scene.beats) {
                let _ = writeln!(beats, "{number}. {}", reply::inert_line(beat));
            }
        }
        Plan {
            entry: entry.map(revised),
            scenes: Some(scenes),
            beats: Some(beats),
        }
    }
}

fn plan_of(book: &Book, chapter: u32) -> Result<Plan> {
    let file = |name| {
        Ok::<_, Error>(
            book.text(&layout::chapter_file(chapter, name))?
                .map(|text| text.to_string()),
        )
    };
    Ok(Plan {
        entry: context::outline_entry(book, chapter)?,
        scenes: file(layout::SCENES)?,
        beats: file(layout::BEATS)?,
    })
}

pub(super) fn set_plan(book: &mut Book, chapter: u32, plan: &Plan) -> Result<()> {
    if let Some(entry) = &plan.entry {
        context::replace_outline_entry(book, chapter, entry)?;
    }
    for (name, text) in [(layout::SCENES, &plan.scenes), (layout::BEATS, &plan.beats)] {
        let path = layout::chapter_file(chapter, name);
        match text {
            Some(text) => book.write(&path, text)?,
            None => book.remove(&path)?,
        }
    }
    Ok(())
}
