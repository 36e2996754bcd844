//! The linter's view of the whole book.

use serde::Serialize;

use super::chapter::Chapter;
use crate::lint::{RuleResult, SCORE_RULE, Scan};

const RULES_LISTED: usize = 6;
const PHRASES_LISTED: usize = 12;

#[derive(Serialize)]
pub struct Summary {
    score: f64,
    clean: bool,
    /// The score at the top of the chart.
    ceiling: f64,
    /// Some chapter is not in English, so that most rules were not run on it.
    partial: bool,
    habits: Vec<Habit>,
    pet_phrases: Vec<String>,
}

#[derive(Serialize)]
struct Habit {
    rule: String,
    example: Option<String>,
    count: usize,
    fails: bool,
    why: String,
    instead: String,
}

impl Summary {
    pub fn of(scan: &Scan, chapters: &[Chapter]) -> Self {
        let heights = (scan.files.iter().filter(|file| file.words > 0))
            .map(|file| file.score.max(file.max_score.unwrap_or_default()));
        let listed = rules(scan).enumerate();
        let listed = listed.filter(|(rank, rule)| !rule.passed || *rank < RULES_LISTED);
        Self {
            score: scan.score,
            clean: scan.is_clean(),
            ceiling: 1.15 * heights.fold(1.0, f64::max),
            partial: (scan.files.iter()).any(|file| file.words > 0 && !file.english),
            habits: listed.map(|(_, rule)| Habit::of(rule, chapters)).collect(),
            pet_phrases: (scan.pet_phrases.iter().take(PHRASES_LISTED).cloned()).collect(),
        }
    }
}

impl Habit {
    fn of(rule: &RuleResult, chapters: &[Chapter]) -> Self {
        let example = chapters
            .iter()
            .find_map(|chapter| chapter.examples.get(&rule.rule_id));
        Self {
            rule: rule.rule_id.clone(),
            example: example.cloned(),
            count: rule.count,
            fails: !rule.passed,
            why: rule.why.clone(),
            instead: rule.instead.clone(),
        }
    }
}

fn rules(scan: &Scan) -> impl Iterator<Item = &RuleResult> {
    let rules = scan.findings.iter().chain(&scan.advice);
    rules.filter(|rule| rule.rule_id != SCORE_RULE)
}
