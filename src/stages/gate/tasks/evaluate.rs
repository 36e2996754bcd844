//! The blind evaluation, and the record and reports that follow from it.

use serde::Serialize;

use super::{conclude, polish, rewrite, systemic};
use crate::book::{Book, Role, lint};
use crate::error::Result;
use crate::prompt::{Keep, Problems, Prompt, material, reply};
use crate::stages::context;
use crate::stages::gate::evaluation::{BlindReading, Evaluation};
use crate::stages::gate::history::{Cycle, GateRound, Rewrite};
use crate::stages::gate::measure::measure;
use crate::stages::gate::pattern::Pattern;
use crate::stages::gate::places::PlaceFinder;
use crate::stages::gate::policy::AntiAiUnit;
use crate::stages::gate::reply::{EvaluationScope, EvaluatorReply};
use crate::stages::gate::report::{self, ChapterReport};
use crate::stages::gate::{GateState, History, NextAction, Permission, Policy, check};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text;

pub(super) const MARKET_RESEARCH: &str = "research/bestseller-dna.md";

#[derive(Clone)]
pub(super) struct Evaluate {
    pub state: GateState,
    permission: Permission,
    /// No other chapter is being read, so shared patterns can be noted at once.
    alone: bool,
}

#[derive(Serialize)]
struct JudgedPattern {
    number: Pattern,
    name: &'static str,
    sign: &'static str,
}

/// Asks for a reading, unless this prose has had one, or differs too little from prose that has.
pub(super) fn next(
    book: &Book,
    state: &GateState,
    permission: Permission,
    alone: bool,
) -> Result<Progress> {
    let step = Evaluate {
        state: state.clone(),
        permission,
        alone,
    };
    let known = state.history.reading_of(state.prose, &state.policy);
    let known = known.cloned().or(polish::carried_reading(book, state)?);
    let (chapter, Some(reading)) = (state.chapter, known) else {
        return match step.division(book)? {
            Some(division) => step.in_parts(book, division),
            None => Ok(Progress::step(step)),
        };
    };
    let summary = format!("Carry over the scores of chapter {chapter} from its last reading");
    let header = step.named(Header::mechanical("keep-scores", summary));
    Ok(Progress::mechanical(header, move |book| {
        step.record(book, reading.clone(), true)
    }))
}

/// The rubric. It names no threshold, and nothing that earlier readings found.
pub(super) fn rubric(chapter: u32, scope: &EvaluationScope, policy: &Policy) -> Prompt {
    let judged = Pattern::all().filter(|pattern| !pattern.is_measured());
    let patterns = judged.map(|pattern| JudgedPattern {
        number: pattern,
        name: pattern.name(),
        sign: pattern.sign(),
    });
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
        .var(
            "every_instance",
            policy.anti_ai_unit == AntiAiUnit::Instances,
        )
        .var("seventh", &policy.dimension)
        .var("seventh_means", seventh_means)
        .var("has_outline", scope.has_outline)
        .var("opens_book", scope.opens_book)
        .var("closes_book", scope.closes_book)
        .json::<EvaluatorReply>()
        .reply_words(800)
}

pub(super) fn reading(
    raw: &str,
    text: &PlaceFinder,
    scope: &EvaluationScope,
) -> Result<BlindReading, Problems> {
    reply::json::<EvaluatorReply>(raw)?
        .check(text, scope)
        .map_err(Problems)
}

impl Evaluate {
    fn named(&self, header: Header) -> Header {
        let iteration = self.state.history.iteration() + 1;
        header.chapter(self.state.chapter).numbered(iteration)
    }

    pub fn scope(&self, book: &Book) -> Result<EvaluationScope> {
        let chapter = self.state.chapter;
        Ok(EvaluationScope {
            dimensions: self.state.policy.dimensions(),
            has_outline: context::outline_entry(book, chapter)?.is_some(),
            opens_book: book.state().numbers().next() == Some(chapter),
            closes_book: book.state().numbers().next_back() == Some(chapter),
        })
    }

    /// The rubric and all the material but the prose.
    pub fn briefing(&self, book: &Book, scope: &EvaluationScope) -> Result<Prompt> {
        let chapter = self.state.chapter;
        let market = material::read(book, MARKET_RESEARCH)?;
        let outline = context::outline_entry(book, chapter)?.unwrap_or_default();
        let genre = crate::book::genre::of(book)?;
        let is_weighed = book.config().effort.judges_by_genre();
        Ok(rubric(chapter, scope, &self.state.policy)
            .var("question", text::one_line(&genre.question))
            .var("weighs_most", is_weighed.then_some(genre.weighs_most))
            .background(context::for_judge(book)?)
            .optional("What sells in this field", market, Keep::Start)
            .important("Outline entry", outline, Keep::Start))
    }

    pub fn record(&self, book: &mut Book, reading: BlindReading, carried: bool) -> Result<()> {
        let (state, chapter) = (&self.state, self.state.chapter);
        let by_person = book.edited_by_person(chapter)?;
        let opening = (state.history).opening_for(state.prose, by_person, &state.policy);
        let scan = lint::chapter(book, chapter)?;
        let measures = measure(&book.draft(chapter)?.source, &scan);
        let round = GateRound {
            prose: state.prose,
            date: book.today(),
            evaluation: Evaluation { reading, measures },
            carried,
            revision: None,
        };
        let passes = check::passes(&round.evaluation, &state.policy);
        History::amend(book, chapter, |history| {
            // A chapter that has a new plan needs its rewrite, unless it passes without it.
            let is_moot = |it: &mut Rewrite| !it.requested && (passes || !it.replanned);
            history.rewrite.take_if(is_moot);
            history.cycles.extend(opening.map(Cycle::opened));
            history.current().rounds.push(round);
        })?;
        write_reports(book, &GateState::of(book, chapter)?, self.permission)?;
        if self.alone && self.permission > Permission::Critique {
            systemic::note_anti_patterns(book)?;
        }
        Ok(())
    }
}

/// Writes the log of the last round, and either its feedback or the final report.
fn write_reports(book: &mut Book, state: &GateState, permission: Permission) -> Result<()> {
    let (chapter, iteration) = (state.chapter, state.history.iteration());
    let action = rewrite::action(book, state, permission)?;
    let feedback = match &action {
        NextAction::Revise(route) => state.feedback(book, Some(route))?,
        _ => state.feedback(book, None)?,
    };
    let pages = ChapterReport::of(book, state)?;
    let log = pages.log(&action, &feedback);
    book.write(&report::iteration_path(chapter, iteration), log)?;
    if action == NextAction::Pass {
        return conclude::write_final_report(book, state);
    }
    let page = pages.feedback(&action, &feedback);
    book.write(&report::feedback_path(chapter, iteration), page)
}

impl Step for Evaluate {
    fn header(&self) -> Header {
        let summary = format!("Score chapter {}", self.state.chapter);
        self.named(Header::new("evaluate", Role::Evaluator, summary).clean_context())
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let chapter = self.state.chapter;
        let previous = context::previous_ending(book, chapter)?;
        Ok((self.briefing(book, &self.scope(book)?)?)
            .optional("End of the previous chapter", previous, Keep::End)
            .essential("Chapter", text::without_notes(&book.draft(chapter)?.source)))
    }

    fn accept(&self, book: &mut Book, reply: &str) -> Result<(), Refusal> {
        let draft = book.draft(self.state.chapter)?;
        let reading = reading(reply, &PlaceFinder::new(&draft.source), &self.scope(book)?)?;
        Ok(self.record(book, reading, false)?)
    }
}
