//! The end of a scan: its total score, and the violation that too high a score makes.

use super::rule::{Basis, Level};
use super::scan::{Hit, RuleResult, Scan};
use super::score::{self, SCORE_INSTEAD, SCORE_RULE, SCORE_WHY};

/// How many of a file's heaviest hits the finding for its score lists.
const HITS_LISTED: usize = 10;

/// Totals the scores, and makes a violation of those that are too high.
pub fn conclude(scan: &mut Scan) {
    let weighted: f64 = scan
        .files
        .iter()
        .map(|file| file.score * file.words as f64)
        .sum();
    scan.score = score::rounded(weighted / scan.total_words.max(1) as f64);
    for file in &mut scan.files {
        file.score = score::rounded(file.score);
        file.passed &= !file.is_over_score();
    }
    let points = |finding: &RuleResult| -> f64 {
        let each = |(hit, count): (&Hit, usize)| std::iter::repeat_n(hit.points, count);
        finding.by_text().flat_map(each).sum()
    };
    scan.advice.sort_by(|a, b| points(b).total_cmp(&points(a)));
    scan.findings.extend(score_finding(scan));
    scan.violations = scan
        .findings
        .iter()
        .map(|finding| finding.rule_id.clone())
        .collect();
}

fn score_finding(scan: &Scan) -> Option<RuleResult> {
    let over = scan.files.iter().filter(|file| file.is_over_score());
    let worst = over.max_by(|a, b| a.score.total_cmp(&b.score))?;
    let limit = worst.max_score?;
    let weighs = |hit: &Hit| hit.points > 0.0 && scan.files[hit.source].is_over_score();
    let lists = scan.rules().flat_map(RuleResult::by_text);
    let counts = lists.filter_map(|(hit, count)| weighs(hit).then_some(count));
    let hits = scan.tells().map(|tell| tell.hit);
    let mut hits: Vec<&Hit> = hits.filter(|hit| weighs(hit)).collect();
    hits.sort_by(|a, b| a.source.cmp(&b.source).then(b.points.total_cmp(&a.points)));
    let heaviest = hits
        .chunk_by(|a, b| a.source == b.source)
        .flat_map(|hits| hits.iter().take(HITS_LISTED));
    Some(RuleResult {
        rule_id: SCORE_RULE.to_owned(),
        phrase: "weighted tells in a thousand words".to_owned(),
        count: counts.sum(),
        threshold: serde_json::Number::from_f64(limit).unwrap_or(0.into()),
        basis: Basis::Chapter,
        density: Some(worst.score),
        passed: false,
        level: Level::Error,
        why: SCORE_WHY.to_owned(),
        instead: SCORE_INSTEAD.to_owned(),
        lines: heaviest
            .map(|&hit| Hit {
                fails: true,
                ..hit.clone()
            })
            .collect(),
        allowance: format!("a score of {limit} allowed"),
        spans: Vec::new(),
        gate: None,
        once: false,
    })
}
