//! What a scan reports.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::document::Spans;
use super::habits::Habit;
use super::rule::{Basis, Level};
use super::score::SCORE_RULE;

/// One text to scan: a chapter of the book, or a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InputText {
    pub path: String,
    pub chapter: Option<u32>,
    pub text: Arc<str>,
}

impl From<&str> for InputText {
    fn from(text: &str) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Scan {
    /// The names of the packs, joined by commas.
    pub pack: String,
    pub total_words: usize,
    /// The ids of `findings`. The scan is clean when there are none.
    pub violations: Vec<String>,
    pub findings: Vec<RuleResult>,
    /// Findings that do not fail, heaviest first.
    pub advice: Vec<RuleResult>,
    /// Hits that are within their allowance and weigh nothing. Only the gate counts them.
    #[serde(skip)]
    pub(super) allowed: Vec<RuleResult>,
    /// Empty unless they were asked for.
    pub habits: Vec<Habit>,
    pub score: f64,
    pub files: Vec<FileScore>,
    /// How many hits a waiver hid.
    pub waived: usize,
    /// The phrases that the book leans on, most used first.
    #[serde(skip)]
    pub pet_phrases: Vec<String>,
    #[serde(skip)]
    pub texts: Vec<InputText>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FileScore {
    pub path: String,
    pub chapter: Option<u32>,
    pub words: usize,
    pub score: f64,
    /// The highest passing score at this length, where the score is judged at all.
    pub max_score: Option<f64>,
    pub passed: bool,
    /// False when the rules that know only English were not run.
    pub english: bool,
}

/// One rule's hits in a scan, and whether they are within its allowance.
#[derive(Clone, Debug, Serialize)]
pub struct RuleResult {
    pub rule_id: String,
    pub phrase: String,
    pub count: usize,
    pub threshold: serde_json::Number,
    pub basis: Basis,
    pub density: Option<f64>,
    pub passed: bool,
    pub level: Level,
    pub why: String,
    pub instead: String,
    /// Fewer than `count` only in a scan with very many hits.
    pub lines: Vec<Hit>,
    /// Every hit, listed or not.
    #[serde(skip)]
    pub(super) spans: Spans,
    /// The allowance, in words.
    #[serde(skip)]
    pub allowance: String,
    #[serde(skip)]
    pub(super) gate: Option<u8>,
    #[serde(skip)]
    pub(super) once: bool,
}

/// One place in a source.
#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    pub chapter: Option<u32>,
    pub line: usize,
    pub path: String,
    /// In characters, from 1.
    pub column: usize,
    /// The words, as the source has them.
    pub text: String,
    /// What a waiver names: the rule, then a hash of the words here and around.
    pub id: String,
    /// Its share of the file's score.
    pub points: f64,
    /// Whether this hit is part of a violation.
    pub fails: bool,
    /// Whether it breaks its rule's allowance. A lone cliché in a long chapter does so without failing.
    #[serde(skip)]
    pub is_over: bool,
    /// The position of its source among those scanned.
    #[serde(skip)]
    pub source: usize,
    #[serde(skip)]
    pub span: Range<usize>,
    /// The sentence, or sentences, around it.
    #[serde(skip)]
    pub sentence: Range<usize>,
}

/// A hit, with the finding that says why it is one and what to do instead.
#[derive(Clone, Copy, Debug)]
pub struct Tell<'a> {
    pub rule: &'a RuleResult,
    pub hit: &'a Hit,
}

/// One of the gate's patterns that code can measure.
#[derive(Clone, Debug)]
pub struct Measured<'a> {
    pub pattern: u8,
    /// The pattern counts against a chapter when it has more hits than this.
    pub allowance: usize,
    pub count: usize,
    pub tells: Vec<Tell<'a>>,
}

/// The gate's measured patterns, each with the hits that it allows in 3,000 words.
const MEASURED: [(u8, usize); 7] = [(2, 3), (4, 50), (6, 2), (8, 3), (9, 1), (10, 3), (12, 3)];

impl Scan {
    pub fn is_clean(&self) -> bool {
        self.violations.is_empty()
    }

    /// Every hit once, failing or not.
    pub fn tells(&self) -> impl Iterator<Item = Tell<'_>> {
        let rules = self.rules();
        rules.flat_map(|rule| rule.lines.iter().map(move |hit| Tell { rule, hit }))
    }

    /// The result of every rule that has a hit.
    pub(super) fn rules(&self) -> impl Iterator<Item = &RuleResult> {
        let rules = self.findings.iter().chain(&self.advice);
        (rules.chain(&self.allowed)).filter(|rule| rule.rule_id != SCORE_RULE)
    }

    /// What to mend first: hits that are over an allowance, then those that weigh most in
    /// a score that is too high. No two share a sentence, and each can be mended where it stands.
    pub fn heaviest(&self, count: usize) -> Vec<Tell<'_>> {
        let weighs = |hit: &Hit| hit.points > 0.0 && self.files[hit.source].is_over_score();
        let tells = self
            .tells()
            .filter(|tell| tell.hit.is_over || (weighs(tell.hit) && !tell.rule.once));
        let mut tells: Vec<Tell> = tells.collect();
        tells.sort_by(|a, b| {
            b.hit
                .is_over
                .cmp(&a.hit.is_over)
                .then(b.hit.points.total_cmp(&a.hit.points))
        });
        let mut taken = BTreeMap::new();
        tells.retain(|Tell { hit, .. }| {
            let before = taken
                .range((hit.source, 0)..(hit.source, hit.sentence.end))
                .next_back();
            let is_free = before.is_none_or(|(_, &end)| end <= hit.sentence.start);
            taken.extend(is_free.then_some(((hit.source, hit.sentence.start), hit.sentence.end)));
            is_free
        });
        tells.truncate(count);
        tells
    }

    /// The gate's patterns 2, 4, 6, 8, 9, 10 and 12, in a scan of one chapter.
    pub fn measured(&self) -> Vec<Measured<'_>> {
        let measure = |(pattern, allowed): (u8, usize)| {
            let mut tells: Vec<Tell> = self
                .tells()
                .filter(|tell| tell.rule.gate == Some(pattern))
                .collect();
            tells.sort_by_key(|tell| (tell.hit.source, tell.hit.span.start));
            tells.dedup_by(|later, first| {
                later.hit.source == first.hit.source && later.hit.span.start < first.hit.span.end
            });
            let allowance = (allowed * self.total_words).div_ceil(3000).max(1);
            Measured {
                pattern,
                allowance,
                count: self.places_of(pattern),
                tells,
            }
        };
        MEASURED.map(measure).into()
    }

    /// How many places show one of the gate's patterns. Hits that overlap are one place.
    fn places_of(&self, pattern: u8) -> usize {
        let in_text = |source: usize| {
            let rules = self.rules().filter(|rule| rule.gate == Some(pattern));
            let mut spans: Vec<_> = rules.flat_map(|rule| &rule.spans[source]).collect();
            spans.sort_by_key(|span| span.start);
            spans.dedup_by(|later, first| later.start < first.end);
            spans.len()
        };
        (0..self.texts.len()).map(in_text).sum()
    }
}

impl RuleResult {
    /// It is over its allowance, but only in chapters that are long enough to bear that.
    pub fn is_spared(&self) -> bool {
        self.passed && self.lines.iter().any(|hit| hit.is_over)
    }

    /// For each text with hits, the first of them and how many there are. All weigh the same.
    pub(super) fn by_text(&self) -> impl Iterator<Item = (&Hit, usize)> {
        let lists = self.lines.chunk_by(|a, b| a.source == b.source);
        lists.map(|hits| (&hits[0], self.spans[hits[0].source].len()))
    }
}

impl FileScore {
    pub fn is_over_score(&self) -> bool {
        self.max_score.is_some_and(|limit| self.score > limit)
    }
}

impl Measured<'_> {
    pub fn is_over(&self) -> bool {
        self.count > self.allowance
    }
}
