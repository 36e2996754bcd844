//! The reports on one chapter: each iteration's log, its feedback, and the final record.

use super::pass_or_fail;
use crate::gate::check::{self, Test};
use crate::gate::edits::{Ledger, Tally};
use crate::gate::evaluation::{Issue, Mark, Place};
use crate::gate::feedback::Feedback;
use crate::gate::history::{Cycle, Round, Route};
use crate::gate::movement::{self, Track};
use crate::gate::{Licence, Policy, Verdict};
use crate::markdown::Markdown;
use crate::text::listed;

/// For one issue. With more, the feedback would repeat the chapter.
const MOST_QUOTES: usize = 24;

/// All that a report on a chapter draws on.
pub struct Dossier<'a> {
    pub chapter: u32,
    /// The number of the cycle's last round among all the chapter's rounds.
    pub iteration: usize,
    pub cycle: &'a Cycle,
    /// The round reported on.
    pub round: &'a Round,
    pub policy: &'a Policy,
    pub edits: &'a Ledger,
}

impl Dossier<'_> {
    pub fn log(&self, verdict: &Verdict, feedback: Option<&Feedback>) -> String {
        let reading = &self.round.evaluation.reading;
        let mut page = Markdown::default();
        page.heading(
            1,
            format!(
                "Quality gate: chapter {}, iteration {}",
                self.chapter, self.iteration
            ),
        );
        page.list([
            format!("**Date:** {}", self.round.date),
            format!("**Result:** {}", self.result(verdict)),
            format!("**Next:** {}", destination(verdict)),
        ]);
        if self.round.carried {
            page.paragraph("This prose had been read before, so the earlier reading stands.");
        }
        self.findings(&mut page);
        page.section(
            &format!("Issues identified: {}", reading.issues.len()),
            reading.issues.iter().map(summary),
        );
        if matches!(verdict, Verdict::Revise(_)) {
            page.section(
                "Issues targeted",
                feedback
                    .iter()
                    .flat_map(|feedback| &feedback.issues)
                    .map(summary),
            );
        }
        self.movement(&mut page);
        page.finish()
    }

    pub fn feedback(&self, verdict: &Verdict, feedback: &Feedback) -> String {
        let mut page = Markdown::default();
        page.heading(
            1,
            format!(
                "Quality gate feedback: chapter {}, iteration {}",
                self.chapter, self.iteration
            ),
        );
        page.list([
            format!("**Result:** {}", self.result(verdict)),
            format!("**Next:** {}", destination(verdict)),
        ]);
        self.tests(&mut page);
        page.block(&instructions(feedback));
        self.movement(&mut page);
        page.finish()
    }

    pub fn passed(&self) -> String {
        let reading = &self.round.evaluation.reading;
        let named = |mark: Option<&Mark>| {
            listed(mark.map(|mark| format!("{} at {}", mark.name, mark.score)))
        };
        let mut page = Markdown::default();
        page.heading(1, format!("Quality gate: chapter {} passed", self.chapter));
        page.list([
            format!("**Date:** {}", self.round.date),
            format!("**Revisions:** {}", self.cycle.routes().count()),
            format!("**Weakest:** {}", named(reading.weakest())),
            format!("**Strongest:** {}", named(reading.strongest())),
            format!("**Prose judged:** {}", self.round.prose.short()),
        ]);
        self.findings(&mut page);
        page.section(
            "Still open, but no bar to passing",
            reading
                .issues
                .iter()
                .map(|issue| format!("{} Fix: {}", summary(issue), issue.fix)),
        );
        self.movement(&mut page);
        self.attempts(&mut page);
        page.finish()
    }

    fn result(&self, verdict: &Verdict) -> &'static str {
        match verdict {
            Verdict::Pass => "PASS",
            Verdict::Escalate(_) => "ESCALATED",
            _ if check::near_miss(&self.round.evaluation, self.policy).is_some() => "NEAR-MISS",
            _ => "FAIL",
        }
    }

    pub(super) fn tests(&self, page: &mut Markdown) {
        let row = |test: Test| {
            let described = test.describe(&self.round.evaluation, self.policy);
            described
                .into_iter()
                .chain([pass_or_fail(
                    test.holds(&self.round.evaluation, self.policy),
                )])
                .collect()
        };
        page.heading(2, format!("Tests ({})", self.policy.genre));
        page.table(&["Test", "Found", "Needed", "Result"], Test::ALL.map(row));
    }

    fn findings(&self, page: &mut Markdown) {
        let evaluation = &self.round.evaluation;
        let reading = &evaluation.reading;
        self.tests(page);
        page.heading(2, "Scores");
        let row = |mark: &Mark| {
            let holds = mark.score >= self.policy.limits.genesis_floor;
            vec![
                mark.name.to_string(),
                mark.score.to_string(),
                pass_or_fail(holds),
                mark.reason.clone(),
                cited(&mark.place),
            ]
        };
        page.table(
            &["Dimension", "Score", "Result", "Reason", "Evidence"],
            reading.dimensions.iter().map(row),
        );

        let patterns = evaluation.patterns().into_iter().map(|(pattern, count)| {
            let (places, allowed) = match evaluation.measures.excess.get(&pattern) {
                Some(excess) => (
                    Some(&excess.places),
                    format!(", {} allowed", excess.allowance),
                ),
                None => (reading.patterns.get(&pattern), String::new()),
            };
            format!(
                "**{pattern}** ({count}{allowed}): {}",
                listed(places.into_iter().flatten().take(3).map(cited))
            )
        });
        page.section("Patterns", patterns);

        let estimate = |cvi: crate::gate::cvi::Cvi| {
            format!(
                "**CVI, a model's estimate:** launch {:.1}, legacy {:.1}",
                cvi.launch, cvi.legacy
            )
        };
        let recorded = [
            Some(format!(
                "**Tomorrow test:** {}",
                listed(reading.anchors.iter().map(cited))
            )),
            reading
                .discovery
                .map(|verdict| format!("**Discovery test:** {verdict}")),
            reading
                .residue
                .as_ref()
                .map(|feeling| format!("**Residue test:** {feeling}")),
            reading.cvi().map(estimate),
            (reading.invented_quotes > 0).then(|| {
                format!(
                    "**Findings dropped for a false quote:** {}",
                    reading.invented_quotes
                )
            }),
        ];
        page.section("Recorded, not gated", recorded.into_iter().flatten());
    }

    pub(super) fn movement(&self, page: &mut Markdown) {
        let rounds = &self.cycle.rounds;
        if rounds.len() < 2 {
            return;
        }
        let mut titles = vec!["Dimension".to_owned()];
        titles.extend(
            (self.iteration + 1 - rounds.len()..=self.iteration)
                .map(|number| format!("Eval {number}")),
        );
        titles.extend(["Moves", "Trend"].map(str::to_owned));
        let row = |name: &str, values: Vec<String>, moves: String, trend: &str| {
            [vec![name.to_owned()], values, vec![moves, trend.to_owned()]].concat()
        };
        let scored = |track: Track| {
            let score = |round: &Round| listed(round.evaluation.reading.score(&track.dimension));
            row(
                track.dimension.name(),
                rounds.iter().map(score).collect(),
                listed(track.deltas()),
                track.trend(),
            )
        };
        let floors = rounds
            .iter()
            .map(|round| round.evaluation.reading.floor().to_string());
        let counts = rounds.iter().map(|round| {
            round
                .evaluation
                .anti_ai(self.policy.anti_ai_unit)
                .to_string()
        });
        let totals = [
            row("**Floor**", floors.collect(), String::new(), ""),
            row("**Anti-AI**", counts.collect(), String::new(), ""),
        ];
        page.heading(2, "Score history");
        page.table(
            &titles,
            movement::tracks(rounds, self.policy)
                .into_iter()
                .map(scored)
                .chain(totals),
        );
        page.section(
            "Alerts",
            movement::since_baseline(self.cycle, self.policy)
                .iter()
                .flat_map(Track::alerts),
        );
    }

    pub(super) fn attempts(&self, page: &mut Markdown) {
        let rounds = &self.cycle.rounds;
        let first = self.iteration + 1 - rounds.len();
        let rows: Vec<Vec<String>> = (rounds.iter().enumerate())
            .filter_map(|(index, round)| {
                let revision = round.revision.as_ref()?;
                let floor = |round: &Round| round.evaluation.reading.floor();
                let problems: Vec<&str> = revision
                    .issues
                    .iter()
                    .map(|issue| &*issue.problem)
                    .collect();
                Some(vec![
                    (first + index).to_string(),
                    problems.join(" / "),
                    revision.route.to_string(),
                    Tally::of(self.edits.numbered(revision.proposal)).to_string(),
                    format!(
                        "{} → {}",
                        floor(round),
                        listed(rounds.get(index + 1).map(floor))
                    ),
                ])
            })
            .collect();
        if !rows.is_empty() {
            page.heading(2, "What was tried");
            page.table(
                &["Iteration", "Issues targeted", "Approach", "Edits", "Floor"],
                rows,
            );
        }
    }
}

/// The feedback as its editor gets it: what to do and what to keep, and no score.
pub fn instructions(feedback: &Feedback) -> String {
    let mut page = Markdown::default();
    for (number, issue) in (1..).zip(&feedback.issues) {
        page.heading(2, format!("Issue {number}: {}", kind(issue)));
        let fields = [
            ("Problem", &issue.problem),
            ("Cause", &issue.cause),
            ("Fix", &issue.fix),
            ("Check", &issue.verify),
        ];
        let fields = (fields
            .into_iter()
            .filter(|(_, text)| !text.trim().is_empty()))
        .map(|(name, text)| format!("**{name}:** {text}"));
        let more = (issue.places.len() > MOST_QUOTES)
            .then(|| format!("…and {} more like these", issue.places.len() - MOST_QUOTES));
        page.list(
            issue
                .places
                .iter()
                .take(MOST_QUOTES)
                .map(cited)
                .chain(more)
                .chain(fields),
        );
    }
    let strengths = feedback
        .strengths
        .iter()
        .map(|strength| format!("{}: {}", cited(&strength.place), strength.why));
    page.section("Strengths to PRESERVE, word for word", strengths);
    let damaged = feedback.protect.iter().map(|mark| {
        format!(
            "The last revision weakened {}. Restore or keep what it had before: {} (\"{}\")",
            mark.name, mark.reason, mark.place.quote
        )
    });
    page.section("PROTECT", damaged);
    let mut tried: Vec<String> = Vec::new();
    for attempt in feedback
        .tried
        .iter()
        .map(|issue| format!("{} Fix tried: {}", issue.problem, issue.fix))
    {
        if !tried.contains(&attempt) {
            tried.push(attempt);
        }
    }
    page.section("Fixes already tried, which did not bring a pass", tried);
    page.finish()
}

fn destination(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Pass => "nothing; the chapter is through".to_owned(),
        Verdict::Revise(Route::Loopback) => {
            "the architect replans the chapter, and the writer writes it again".to_owned()
        }
        Verdict::Revise(route) => format!("the editor ({route})"),
        Verdict::Refer(Licence::Rewrite) => {
            "the author; it needs a rewrite, which was not allowed".to_owned()
        }
        Verdict::Refer(_) => "the author; no edit was made".to_owned(),
        Verdict::Escalate(reasons) => format!("a person's decision ({})", listed(reasons)),
    }
}

fn kind(issue: &Issue) -> String {
    listed(
        [issue.class.to_string()]
            .into_iter()
            .chain(issue.dimension.as_ref().map(ToString::to_string)),
    )
}

fn summary(issue: &Issue) -> String {
    format!(
        "**{}** {}: {}",
        kind(issue),
        listed(issue.places.first().map(cited)),
        issue.problem
    )
}

fn cited(place: &Place) -> String {
    format!("¶{} \"{}\"", place.paragraph, place.quote)
}
