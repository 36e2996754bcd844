//! The report on a chapter that the gate could not mend, and the four ways on from it.

use super::{Dossier, instructions};
use crate::command::Command;
use crate::markdown::Markdown;
use crate::stages::gate::Reason;
use crate::stages::gate::evaluation::Issue;
use crate::stages::gate::feedback::Feedback;
use crate::stages::gate::movement::{self, Track};
use crate::text::listed;

/// The commands that settle an escalation. `neighbour` is a chapter that this one could join.
pub fn options(chapter: u32, neighbour: Option<u32>) -> Vec<Command> {
    let merge =
        neighbour.map(|other| Command::ChapterMerge(chapter.min(other), chapter.max(other)));
    let own = [
        Command::GateAccept(chapter),
        Command::ChapterRewrite(chapter),
        Command::ChapterSplit(chapter),
    ];
    own.into_iter().chain(merge).collect()
}

impl Dossier<'_> {
    /// `self.round` is the draft that was kept, and `feedback` is what still ails it.
    pub fn escalated(
        &self,
        reasons: &[Reason],
        feedback: Option<&Feedback>,
        neighbour: Option<u32>,
    ) -> String {
        let (chapter, reading) = (self.chapter, &self.round.evaluation.reading);
        let mut page = Markdown::default();
        page.heading(1, format!("Escalation: chapter {chapter}"));
        page.list([
            format!("**Revisions made:** {}", self.cycle.routes().count()),
            format!(
                "**Why it stopped:** {}",
                listed(reasons.iter().map(|reason| reason.explanation()))
            ),
            format!(
                "**Draft in place:** {}, with a floor of {}",
                self.round.prose.short(),
                reading.floor()
            ),
        ]);
        self.tests(&mut page);
        self.movement(&mut page);
        self.attempts(&mut page);

        self.stuck(&mut page);
        let tracks = movement::since_baseline(self.cycle, self.policy);
        oscillating(&mut page, &tracks);
        let damaged = tracks.iter().any(|track| track.was_damaged());
        self.ways_on(&mut page, reasons, damaged, neighbour);
        page.block(&feedback.map(instructions).unwrap_or_default());
        page.finish()
    }

    fn stuck(&self, page: &mut Markdown) {
        let reading = &self.round.evaluation.reading;
        let floor = self.policy.limits.genesis_floor;
        let tried: Vec<&Issue> = (self.cycle.rounds.iter().flat_map(|round| &round.revision))
            .flat_map(|revision| &revision.issues)
            .collect();
        let stuck = reading.under(floor).map(|mark| {
            let about = |issue: &&Issue| issue.dimension.as_ref() == Some(&mark.name);
            let cause = reading.issues.iter().find(about).map_or(&mark.reason, |issue| &issue.cause);
            let fixes = tried.iter().copied().filter(about).count();
            format!("**{}** is at {} and needs {floor}. Likely cause: {cause} Fixes aimed at it: {fixes}.", mark.name, mark.score)
        });
        page.section("Stuck dimensions", stuck);
    }

    /// `damaged` is whether a revision lowered any score by more than noise.
    fn ways_on(
        &self,
        page: &mut Markdown,
        reasons: &[Reason],
        damaged: bool,
        neighbour: Option<u32>,
    ) {
        let (chapter, reading) = (self.chapter, &self.round.evaluation.reading);
        let commands = options(chapter, neighbour);
        let [accept, rewrite, reshape @ ..] = commands.as_slice() else {
            return;
        };
        let reshape: Vec<String> = reshape
            .iter()
            .map(|command| format!("`{command}`"))
            .collect();
        let risk = reading.weakest().map_or("", |mark| &mark.reason);
        page.heading(2, "Your decision");
        page.paragraph(format!(
            "The gate does not choose. Its advice: {}",
            advice(reasons)
        ));
        if reasons == [Reason::Regression] && !damaged {
            page.paragraph(format!("No score fell by more than 0.5, so this may be the evaluator's noise. To go on regardless: \
                 `{}`, then `{}`.", Command::GateSet("regression_tolerance".into(), "0.5".into()), Command::GateReset(chapter)));
        }
        page.list([
            format!("**Accept it as it is.** This costs nothing more. What a reader meets at its weakest: {risk} `{accept}`"),
            format!("**Write it again.** Your note says what must differ. This costs a plan, a draft and a new cycle. `{rewrite}`"),
            format!("**Change its job in the book.** Edit its entry in `plan/chapter-outline.md`, then rewrite it to match. `{rewrite}`"),
            format!("**Split or merge it,** if it attempts too much or too little. {}", reshape.join(" or ")),
        ]);
        page.paragraph(format!(
            "Or edit the draft yourself and run `{}`, which starts a new budget.",
            Command::Gate(chapter)
        ));
    }
}

fn oscillating(page: &mut Markdown, tracks: &[Track]) {
    let swinging = tracks
        .iter()
        .filter(|track| track.reversals() > 0)
        .map(|track| {
            let traded = tracks
                .iter()
                .filter(|other| other.moves_against(track))
                .map(|other| &other.dimension);
            format!(
                "**{}**: {}. Moving against it: {}.",
                track.dimension,
                listed(&track.scores),
                listed(traded)
            )
        });
    page.section("Oscillating dimensions", swinging);
}

fn advice(reasons: &[Reason]) -> &'static str {
    if reasons.contains(&Reason::StructuralBudget) {
        "change the chapter's job, or split or merge it, since the fault lies in its plan."
    } else if reasons.contains(&Reason::Oscillation) {
        "write it again, since line edits only trade one fault for another."
    } else {
        "read the issues below. Accept if they seem matters of taste, and write it again if they do not."
    }
}
