//! The reports on one chapter: each iteration's log, its feedback, and the final record.

use super::{cited, instructions, kind};
use crate::markdown::Markdown;
use crate::stages::gate::check::{self, Test};
use crate::stages::gate::cvi::Cvi;
use crate::stages::gate::evaluation::{Issue, Mark};
use crate::stages::gate::feedback::Feedback;
use crate::stages::gate::history::{Cycle, Round, Route};
use crate::stages::gate::movement::{self, Track};
use crate::stages::gate::{Licence, Policy, Verdict};
use crate::stages::revision::ledger::{Ledger, Tally};
use crate::text::listed;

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
        self.tests(page);
        self.scores(page);
        self.patterns(page);
        self.ungated(page);
    }

    fn scores(&self, page: &mut Markdown) {
        let reading = &self.round.evaluation.reading;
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
    }

    fn patterns(&self, page: &mut Markdown) {
        let evaluation = &self.round.evaluation;
        let patterns = evaluation.patterns().into_iter().map(|(pattern, count)| {
            let (places, allowed) = match evaluation.measures.excess.get(&pattern) {
                Some(excess) => (
                    Some(&excess.places),
                    format!(", {} allowed", excess.allowance),
                ),
                None => (evaluation.reading.patterns.get(&pattern), String::new()),
            };
            format!(
                "**{pattern}** ({count}{allowed}): {}",
                listed(places.into_iter().flatten().take(3).map(cited))
            )
        });
        page.section("Patterns", patterns);
    }

    fn ungated(&self, page: &mut Markdown) {
        let reading = &self.round.evaluation.reading;
        let estimate = |cvi: Cvi| {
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

fn summary(issue: &Issue) -> String {
    format!(
        "**{}** {}: {}",
        kind(issue),
        listed(issue.places.first().map(cited)),
        issue.problem
    )
}

fn pass_or_fail(holds: bool) -> String {
    if holds { "PASS" } else { "FAIL" }.to_owned()
}
