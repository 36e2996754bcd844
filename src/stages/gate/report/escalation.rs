//! The report on a chapter that the gate could not mend, and the author's four choices.

use super::chapter::ChapterReport;
use super::editor::add_feedback;
use crate::command::Command;
use crate::markdown::Markdown;
use crate::stages::gate::EscalationReason;
use crate::stages::gate::evaluation::Issue;
use crate::stages::gate::feedback;
use crate::stages::gate::movement::{self, ScoreTrack};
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

impl ChapterReport<'_> {
    /// `self.round` read the draft that was kept.
    pub fn escalated(&self, reasons: &[EscalationReason], neighbour: Option<u32>) -> String {
        let (draft, floor) = (
            self.round.prose.short(),
            self.round.evaluation.reading.floor(),
        );
        let mut page = Markdown::escaping();
        page.heading(1, format!("Escalation: chapter {}", self.chapter));
        page.list([
            format!("**Revisions made:** {}", self.cycle.routes().count()),
            format!("**Why it stopped:** {}", EscalationReason::explain(reasons)),
            format!("**Draft in place:** {draft}, with a floor of {floor}"),
        ]);
        self.tests(&mut page);
        self.movement(&mut page);
        self.attempts(&mut page);

        self.stuck(&mut page);
        let tracks = movement::since_baseline(self.cycle, self.policy);
        oscillating(&mut page, &tracks);
        let damaged = tracks.iter().any(|track| track.was_damaged());
        self.choices(&mut page, reasons, damaged, neighbour);
        let feedback = feedback::on_evaluation(&self.round.evaluation, self.policy, None);
        add_feedback(&mut page, &feedback);
        page.finish()
    }

    fn stuck(&self, page: &mut Markdown) {
        let reading = &self.round.evaluation.reading;
        let floor = self.policy.limits.genesis_floor;
        let tried: Vec<&Issue> = self.cycle.attempts().flat_map(|it| &it.issues).collect();
        let stuck = reading.under(floor).map(|scored| {
            let about = |issue: &&Issue| issue.concerns(&scored.name);
            let cause = reading.issues.iter().find(about).map_or(&scored.reason, |issue| &issue.cause);
            let fixes = tried.iter().copied().filter(about).count();
            format!("**{}** is at {} and needs {floor}. Likely cause: {cause} Fixes aimed at it: {fixes}.", scored.name, scored.score)
        });
        page.section("Stuck dimensions", stuck);
    }

    /// `damaged` is whether a revision lowered any score by more than noise.
    fn choices(
        &self,
        page: &mut Markdown,
        reasons: &[EscalationReason],
        damaged: bool,
        neighbour: Option<u32>,
    ) {
        let (chapter, reading) = (self.chapter, &self.round.evaluation.reading);
        let commands = options(chapter, neighbour);
        let [accept, rewrite, reshape @ ..] = commands.as_slice() else {
            return;
        };
        let reshape = Vec::from_iter(reshape.iter().map(|command| format!("`{command}`")));
        let risk = reading.weakest().map_or("", |scored| &scored.reason);
        page.heading(2, "Your decision");
        page.paragraph(format!(
            "The gate does not choose. Its advice: {}",
            advice(reasons)
        ));
        if reasons == [EscalationReason::Regression] && !damaged {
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

fn oscillating(page: &mut Markdown, tracks: &[ScoreTrack]) {
    let swinging = tracks.iter().filter(|track| track.reversals() > 0);
    let items = swinging.map(|track| {
        let against = tracks.iter().filter(|other| other.moves_against(track));
        let against = listed(against.map(|other| &other.dimension));
        let (name, scores) = (&track.dimension, listed(&track.scores));
        format!("**{name}**: {scores}. Moving against it: {against}.")
    });
    page.section("Oscillating dimensions", items);
}

fn advice(reasons: &[EscalationReason]) -> &'static str {
    if reasons.contains(&EscalationReason::StructuralBudget) {
        "change the chapter's job, or split or merge it, since the fault lies in its plan."
    } else if reasons.contains(&EscalationReason::Oscillation) {
        "write it again, since line edits only trade one fault for another."
    } else {
        "read the issues below. Accept if they seem matters of taste, and write it again if they do not."
    }
}
