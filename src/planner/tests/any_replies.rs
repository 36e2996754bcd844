use clap::ValueEnum;
use proptest::prelude::*;

use super::*;
use crate::book::Effort;
use crate::task::DecisionKind;
use crate::testing::{Dice, new_book_at, submit};

const JUNK: [&str; 6] = [
    "",
    "{}",
    "I'm sorry, but I can't help with that.",
    "<think>",
    "{\"edits\": []}",
    "Fine.",
];
/// Far above what the budgets allow a book of two chapters.
const MOST_STEPS: usize = 1_000;

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, max_shrink_iters: 0, ..crate::testing::seeded(7) })]

    #[test]
    fn any_replies_end_in_done_or_in_a_listed_decision(
        seed: u32,
        effort in prop::sample::select(Effort::value_variants()),
        junk in prop::sample::select(vec![0, 10, 25, 100]),
        spite in prop::sample::select(vec![0, 30, 60, 100]),
        length in prop::sample::select(vec![0.2, 0.7, 1.0, 1.3, 3.0]),
    ) {
        let mut dice = Dice::from(seed.to_string().as_str());
        let project = new_book_at(effort, 1_200);
        let mut steps = 0;
        let decisions = loop {
            let mut standing = project.must_read(planner::next);
            if standing.tasks.is_empty() {
                break standing.decisions;
            }
            steps += 1;
            let task = standing.tasks.swap_remove(dice.roll(standing.tasks.len()));
            prop_assert!(steps < MOST_STEPS, "still going at {}", task.id);
            let script = Script { chapters: Some(2), length, never_satisfied: dice.roll(100) < spite };
            let reply = match dice.roll(100) < junk {
                true => JUNK[dice.roll(JUNK.len())].to_owned(),
                false => script.reply(&task),
            };
            submit(&project, &task, &reply);
        };
        if decisions.is_empty() {
            // A draft is never scored, so it cannot be strictly done.
            prop_assert_eq!(unmet(&project, effort.has_gate()), [""; 0]);
        }
        for decision in decisions {
            prop_assert!(!decision.commands.is_empty());
            prop_assert_ne!(decision.kind, DecisionKind::Mend, "{}", decision.reason);
        }
    }
}
