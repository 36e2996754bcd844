//! The reports on one chapter: each iteration's log, its feedback, and the final record.

use std::sync::Arc;

use strum::IntoEnumIterator;

use super::editor::{add_feedback, cited, kind};
use crate::book::Book;
use crate::error::Result;
use crate::markdown::Markdown;
use crate::stages::gate::check::{self, GateTest};
use crate::stages::gate::cvi::Cvi;
use crate::stages::gate::evaluation::{DimensionScore, Evaluation, Issue};
use crate::stages::gate::feedback::Feedback;
use crate::stages::gate::history::{Cycle, GateRound, RevisionRoute};
use crate::stages::gate::movement::{self, ScoreTrack};
use crate::stages::gate::{GateState, NextAction, Permission, Policy};
use crate::stages::revision::edit_log::{EditCounts, EditLog};
use crate::text::listed;

/// All that a report on a chapter draws on.
pub struct ChapterReport<'a> {
    pub chapter: u32,
    /// The number of the cycle's last round among all the chapter's rounds.
    pub iteration: usize,
    pub cycle: &'a Cycle,
    /// The round reported on.
    pub round: &'a GateRound,
    pub policy: &'a Policy,
    edits: Arc<EditLog>,
}

impl<'a> ChapterReport<'a> {
    /// On a chapter's present prose, which must have been read.
    pub fn of(book: &Book, state: &'a GateState) -> Result<Self> {
        let round = state.history.round_of(state.prose);
        Ok(Self {
            chapter: state.chapter,
            iteration: state.history.iteration(),
            cycle: state.cycle()?,
            round: round.ok_or_else(|| state.damaged())?,
            policy: &state.policy,
            edits: EditLog::of(book, state.chapter)?,
        })
    }

    /// `feedback` is what a revision would be aimed at.
    pub fn log(&self, action: &NextAction, feedback: &Feedback) -> String {
        let issues = &self.round.evaluation.reading.issues;
        let date = format!("**Date:** {}", self.round.date);
        let mut page = self.opening("Quality gate", Some(date), action);
        if self.round.carried {
            page.paragraph("This prose had been read before, or all but a few edits of it, so the earlier reading stands.");
        }
        self.findings(&mut page);
        let identified = format!("Issues identified: {}", issues.len());
        page.section(&identified, issues.iter().map(summary));
        if matches!(action, NextAction::Revise(_)) {
            page.section("Issues targeted", feedback.issues.iter().map(summary));
        }
        self.movement(&mut page);
        page.finish()
    }

    pub fn feedback(&self, action: &NextAction, feedback: &Feedback) -> String {
        let mut page = self.opening("Quality gate feedback", None, action);
        self.tests(&mut page);
        add_feedback(&mut page, feedback);
        self.movement(&mut page);
        page.finish()
    }

    /// The title of an iteration's page, its result, and what follows from that.
    fn opening(&self, title: &str, date: Option<String>, action: &NextAction) -> Markdown {
        let result = match action {
            NextAction::Pass => "PASS",
            NextAction::Escalate(_) => "ESCALATED",
            _ if check::near_miss(&self.round.evaluation, self.policy).is_some() => "NEAR-MISS",
            _ => "FAIL",
        };
        let (chapter, iteration) = (self.chapter, self.iteration);
        let title = format!("{title}: chapter {chapter}, iteration {iteration}");
        let mut page = Markdown::escaping();
        page.heading(1, title);
        page.list(date.into_iter().chain([
            format!("**Result:** {result}"),
            format!("**Next:** {}", destination(action)),
        ]));
        page
    }

    /// All that the evaluation found, for a prompt.
    pub fn evaluation(&self) -> String {
        let mut page = Markdown::default();
        self.findings(&mut page);
        let issues = self.round.evaluation.reading.issues.iter();
        page.section("Every issue raised", issues.map(with_fix));
        page.finish()
    }

    pub fn passed(&self) -> String {
        let reading = &self.round.evaluation.reading;
        let named = |scored: Option<&DimensionScore>| {
            listed(scored.map(|scored| format!("{} at {}", scored.name, scored.score)))
        };
        let mut page = Markdown::escaping();
        page.heading(1, format!("Quality gate: chapter {} passed", self.chapter));
        page.list([
            format!("**Date:** {}", self.round.date),
            format!("**Revisions:** {}", self.cycle.routes().count()),
            format!("**Weakest:** {}", named(reading.weakest())),
            format!("**Strongest:** {}", named(reading.strongest())),
            format!("**Prose judged:** {}", self.round.prose.short()),
        ]);
        self.findings(&mut page);
        let open = reading.issues.iter().map(with_fix);
        page.section("Still open, but no bar to passing", open);
        self.movement(&mut page);
        self.attempts(&mut page);
        page.finish()
    }

    pub(super) fn tests(&self, page: &mut Markdown) {
        let (evaluation, policy) = (&self.round.evaluation, self.policy);
        let rows = GateTest::iter().map(|test| {
            let [name, found, needed] = test.describe(evaluation, policy);
            let result = pass_or_fail(test.holds(evaluation, policy));
            vec![name, found, needed, result]
        });
        page.heading(2, format!("Tests ({})", policy.genre));
        page.table(&["Test", "Found", "Needed", "Result"], rows);
    }

    fn findings(&self, page: &mut Markdown) {
        self.tests(page);
        self.scores(page);
        self.patterns(page);
        self.ungated(page);
    }

    fn scores(&self, page: &mut Markdown) {
        let reading = &self.round.evaluation.reading;
        page.heading(2, "Scores");
        let row = |scored: &DimensionScore| {
            let holds = scored.score >= self.policy.limits.genesis_floor;
            vec![
                scored.name.to_string(),
                scored.score.to_string(),
                pass_or_fail(holds),
                scored.reason.clone(),
                cited(&scored.place),
            ]
        };
        page.table(
            &["Dimension", "Score", "Result", "Reason", "Evidence"],
            reading.dimensions.iter().map(row),
        );
    }

    fn patterns(&self, page: &mut Markdown) {
        let evaluation = &self.round.evaluation;
        let patterns = evaluation.patterns().into_iter().map(|(pattern, count)| {
            let excess = evaluation.measures.excess.get(&pattern);
            let allowed = excess.map_or(String::new(), |it| format!(", {} allowed", it.allowance));
            let places = listed(evaluation.places_of(pattern).iter().take(3).map(cited));
            format!("**{pattern}** ({count}{allowed}): {places}")
        });
        page.section("Patterns", patterns);
    }

    fn ungated(&self, page: &mut Markdown) {
        let reading = &self.round.evaluation.reading;
        let estimate = |Cvi { launch, legacy }| format!("launch {launch:.1}, legacy {legacy:.1}");
        let anchors = listed(reading.anchors.iter().map(cited));
        let invented = (reading.invented_quotes > 0).then(|| reading.invented_quotes.to_string());
        let recorded = [
            ("Tomorrow test", Some(anchors)),
            ("Discovery test", reading.discovery.map(|it| it.to_string())),
            ("Residue test", reading.residue.clone()),
            ("CVI, a model's estimate", reading.cvi().map(estimate)),
            ("Findings dropped for a false quote", invented),
        ];
        let item = |(label, text): (&str, Option<String>)| Some(format!("**{label}:** {}", text?));
        page.section("Recorded, not gated", recorded.into_iter().filter_map(item));
    }

    /// The cycle's rounds, each with its number among all the chapter's rounds.
    fn numbered_rounds(&self) -> impl Iterator<Item = (usize, &GateRound)> {
        (self.iteration + 1 - self.cycle.rounds.len()..).zip(&self.cycle.rounds)
    }

    pub(super) fn movement(&self, page: &mut Markdown) {
        let (rounds, unit) = (&self.cycle.rounds, self.policy.anti_ai_unit);
        if rounds.len() < 2 {
            return;
        }
        let mut titles = vec!["Dimension".to_owned()];
        titles.extend(self.numbered_rounds().map(|(n, _)| format!("Eval {n}")));
        titles.extend(["Moves", "Trend"].map(str::to_owned));
        let row = |name: &str, cell: &dyn Fn(&Evaluation) -> String, ending: [String; 2]| {
            let cells = rounds.iter().map(|round| cell(&round.evaluation));
            Vec::from_iter([name.to_owned()].into_iter().chain(cells).chain(ending))
        };
        let scores = movement::tracks(rounds, self.policy).into_iter().map(|it| {
            let score = |found: &Evaluation| listed(found.reading.score(&it.dimension));
            let ending = [listed(it.deltas()), it.trend().to_owned()];
            row(it.dimension.name(), &score, ending)
        });
        let total = |name, cell| row(name, cell, Default::default());
        let floor = |found: &Evaluation| found.reading.floor().to_string();
        let anti_ai = |found: &Evaluation| found.anti_ai(unit).to_string();
        let totals = [total("**Floor**", &floor), total("**Anti-AI**", &anti_ai)];
        page.heading(2, "Score history");
        page.table(&titles, scores.chain(totals));
        let recent = movement::since_baseline(self.cycle, self.policy);
        page.section("Alerts", recent.iter().flat_map(ScoreTrack::alerts));
    }

    pub(super) fn attempts(&self, page: &mut Markdown) {
        let floor = |round: &GateRound| round.evaluation.reading.floor();
        let rounds = self.numbered_rounds().enumerate();
        let rows = Vec::from_iter(rounds.filter_map(|(index, (number, round))| {
            let revision = round.revision.as_ref()?;
            let problems = revision.issues.iter().map(|issue| &*issue.problem);
            let after = self.cycle.rounds.get(index + 1).map(floor);
            Some(vec![
                number.to_string(),
                Vec::from_iter(problems).join(" / "),
                revision.route.to_string(),
                EditCounts::of(self.edits.numbered(revision.proposal)).to_string(),
                format!("{} → {}", floor(round), listed(after)),
            ])
        }));
        if !rows.is_empty() {
            let titles = ["Iteration", "Issues targeted", "Approach", "Edits", "Floor"];
            page.heading(2, "What was tried");
            page.table(&titles, rows);
        }
    }
}

fn destination(action: &NextAction) -> String {
    match action {
        NextAction::Pass => "nothing; the chapter is through".to_owned(),
        NextAction::Revise(RevisionRoute::Loopback) => {
            "the architect replans the chapter, and the writer writes it again".to_owned()
        }
        NextAction::Revise(route) => format!("the editor ({route})"),
        NextAction::Refer(Permission::Rewrite) => {
            "the author; it needs a rewrite, which was not allowed".to_owned()
        }
        NextAction::Refer(_) => "the author; no edit was made".to_owned(),
        NextAction::Escalate(reasons) => format!("a person's decision ({})", listed(reasons)),
    }
}

fn summary(issue: &Issue) -> String {
    let place = listed(issue.places.first().map(cited));
    format!("**{}** {place}: {}", kind(issue), issue.problem)
}

fn with_fix(issue: &Issue) -> String {
    format!("{} Fix: {}", summary(issue), issue.fix)
}

fn pass_or_fail(holds: bool) -> String {
    if holds { "PASS" } else { "FAIL" }.to_owned()
}
