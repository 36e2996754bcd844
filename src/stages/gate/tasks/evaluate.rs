//! The blind evaluation, and the record and reports that follow from it.

use serde_json::json;

use super::{conclude, lost_track, systemic};
use crate::book::{Book, Role, lint};
use crate::error::Result;
use crate::prompt::{Keep, Problems, Prompt, material, reply};
use crate::stages::context;
use crate::stages::gate::evaluation::{Evaluation, Reading};
use crate::stages::gate::history::{Cycle, Round};
use crate::stages::gate::pattern::Pattern;
use crate::stages::gate::policy::Unit;
use crate::stages::gate::reply::{Asked, Reply};
use crate::stages::gate::{
    self, History, Licence, Policy, Standing, Verdict, feedback, measure, report,
};
use crate::stages::revision::ledger::Ledger;
use crate::task::{Header, Progress, Refusal, Step};
use crate::text;

struct Evaluate {
    chapter: u32,
    iteration: usize,
    licence: Licence,
    /// No other chapter is being read, so what the book has learned can be written down at once.
    alone: bool,
}

/// Asks for a reading, unless this very prose has had one.
pub(super) fn next(chapter: u32, standing: &Standing, licence: Licence, alone: bool) -> Progress {
    let step = Evaluate {
        chapter,
        iteration: standing.history.iteration() + 1,
        licence,
        alone,
    };
    let Some(reading) = standing
        .history
        .reading_of(standing.prose, &standing.policy)
        .cloned()
    else {
        return Progress::step(step);
    };
    let summary = format!("Keep the scores of chapter {chapter}, whose prose has been read before");
    let header = Header::mechanical("keep-scores", summary)
        .chapter(chapter)
        .numbered(step.iteration);
    Progress::mechanical(header, move |book| step.record(book, reading.clone(), true))
}

/// The rubric. It names no threshold, and nothing that earlier readings found.
pub(super) fn rubric(chapter: u32, asked: &Asked, policy: &Policy) -> Prompt {
    let judged = Pattern::all().filter(|pattern| !pattern.is_measured());
    let patterns = judged
        .map(|pattern| json!({"number": pattern, "name": pattern.name(), "sign": pattern.sign()}));
    let seventh_means = match policy.dimension.name() {
        "market" => "how well it gives its intended readers what they came for",
        "surreal" => "strangeness that keeps to a logic of its own",
        "worldbuilding" => "a world that presses on its people, learned without a lecture",
        "epistolary" => "documents that their writers would really write, and what they let slip",
        "humor" | "humour" => "comedy that comes from character, and lands",
        _ => "a quality that the author has named; judge it in its usual sense",
    };
    Prompt::new("evaluate")
        .var("chapter", chapter)
        .var("patterns", patterns.collect::<Vec<_>>())
        .var("every_instance", policy.anti_ai_unit == Unit::Instances)
        .var("seventh", &policy.dimension)
        .var("seventh_means", seventh_means)
        .var("has_outline", asked.has_outline)
        .var("opens_book", asked.opens_book)
        .var("closes_book", asked.closes_book)
        .json::<Reply>()
        .reply_words(800)
}

pub(super) fn reading(raw: &str, source: &str, asked: &Asked) -> Result<Reading, Problems> {
    reply::json::<Reply>(raw)?
        .check(source, asked)
        .map_err(Problems)
}

impl Evaluate {
    fn asked(&self, book: &Book) -> Result<Asked> {
        Ok(Asked {
            dimensions: gate::policy(book)?.dimensions(),
            has_outline: context::outline_entry(book, self.chapter)?.is_some(),
            opens_book: book.state().numbers().next() == Some(self.chapter),
            closes_book: book.state().numbers().next_back() == Some(self.chapter),
        })
    }

    fn record(&self, book: &mut Book, reading: Reading, carried: bool) -> Result<()> {
        let chapter = self.chapter;
        let Standing {
            history,
            policy,
            prose,
            ..
        } = gate::standing(book, chapter)?;
        let opening = history.opening_for(prose, book.edited_by_person(chapter)?, &policy);
        let evaluation = Evaluation {
            reading,
            measures: measure::measure(
                &book.draft(chapter)?.source,
                &*lint::chapter(book, chapter)?,
            ),
        };
        let round = Round {
            prose,
            date: gate::today(book),
            evaluation,
            carried,
            revision: None,
        };
        let cycle = History::amend(book, chapter, |history| {
            history.rewrite.take_if(|rewrite| !rewrite.requested);
            history.cycles.extend(opening.map(Cycle::opened));
            history.current().rounds.push(round);
            history.current().clone()
        })?;

        self.file_reports(book, &cycle, &policy)?;
        if self.alone && self.licence > Licence::Critique {
            systemic::note_anti_patterns(book)?;
        }
        Ok(())
    }

    /// Writes the log of the cycle's last round, and either its feedback or the final report.
    fn file_reports(&self, book: &mut Book, cycle: &Cycle, policy: &Policy) -> Result<()> {
        let chapter = self.chapter;
        let verdict =
            gate::decide(cycle, policy, self.licence).ok_or_else(|| lost_track(chapter))?;
        let ledger = Ledger::of(book, chapter)?;
        let feedback = match &verdict {
            Verdict::Pass => None,
            Verdict::Revise(route) => feedback::assemble(cycle, &ledger, policy, Some(route)),
            Verdict::Refer(_) | Verdict::Escalate(_) => {
                feedback::assemble(cycle, &ledger, policy, None)
            }
        };
        let (log, advice) = conclude::with_dossier(book, chapter, |dossier| {
            let advice = feedback
                .as_ref()
                .map(|feedback| dossier.feedback(&verdict, feedback));
            (dossier.log(&verdict, feedback.as_ref()), advice)
        })?;
        book.write(&report::iteration_path(chapter, self.iteration), log)?;
        match advice {
            Some(advice) => book.write(&report::feedback_path(chapter, self.iteration), advice),
            None => conclude::file_pass(book, chapter),
        }
    }
}

impl Step for Evaluate {
    fn header(&self) -> Header {
        let header = Header::new(
            "evaluate",
            Role::Evaluator,
            format!("Evaluate chapter {} blind", self.chapter),
        );
        header
            .chapter(self.chapter)
            .numbered(self.iteration)
            .clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        Ok(
            rubric(self.chapter, &self.asked(book)?, &gate::policy(book)?)
                .background(context::frozen(book)?)
                .optional(
                    "What sells in this field",
                    material::read(book, "research/bestseller-dna.md")?,
                    Keep::Start,
                )
                .important(
                    "Outline entry",
                    context::outline_entry(book, self.chapter)?.unwrap_or_default(),
                    Keep::Start,
                )
                .optional(
                    "End of the previous chapter",
                    context::previous_ending(book, self.chapter)?,
                    Keep::End,
                )
                .essential(
                    "Chapter",
                    text::without_notes(&book.draft(self.chapter)?.source),
                ),
        )
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let reading = reading(reply, &book.draft(self.chapter)?.source, &self.asked(book)?)?;
        Ok(self.record(book, reading, false)?)
    }
}
