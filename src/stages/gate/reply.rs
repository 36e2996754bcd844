//! The evaluator's reply, and the checks that turn it into a [`BlindReading`].

use schemars::JsonSchema;
use serde::Deserialize;

use super::cvi::Appeal;
use super::evaluation::{
    BlindReading, CasualReader, DimensionScore, Discovery, Hits, Issue, IssueClass, QuotedPlace,
    Strength,
};
use super::pattern::Pattern;
use super::places::PlaceFinder;
use super::policy::Policy;
use super::score::{Dimension, Score};

/// Findings come before scores, so that a model has looked before it judges.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct EvaluatorReply {
    strengths: Vec<ReportedStrength>,
    patterns: Vec<ReportedPattern>,
    issues: Vec<ReportedIssue>,
    dimensions: Vec<ReportedScore>,
    fulfils_outline: bool,
    casual_reader: CasualReader,
    #[serde(default)]
    stops_at: Option<String>,
    #[serde(default)]
    anchors: Vec<String>,
    #[serde(default)]
    discovery: Option<Discovery>,
    #[serde(default)]
    residue: Option<String>,
    #[serde(default)]
    appeal: Option<Appeal>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct ReportedStrength {
    quote: String,
    why: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct ReportedPattern {
    #[schemars(range(min = 1, max = 20))]
    pattern: u8,
    quote: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct ReportedIssue {
    class: IssueClass,
    dimension: String,
    quote: String,
    problem: String,
    cause: String,
    fix: String,
    verify: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct ReportedScore {
    name: String,
    quote: String,
    reason: String,
    #[schemars(range(min = 0, max = 10))]
    score: f64,
}

/// What the evaluator was asked about.
pub struct EvaluationScope {
    pub dimensions: Vec<Dimension>,
    pub has_outline: bool,
    pub opens_book: bool,
    pub closes_book: bool,
}

impl EvaluationScope {
    /// For a text that has no place in a book.
    pub fn of_passage(policy: &Policy) -> Self {
        Self {
            dimensions: policy.dimensions(),
            has_outline: false,
            opens_book: false,
            closes_book: false,
        }
    }
}

/// Looks up the quotes of findings, and counts those that are not in the chapter.
struct QuoteChecker<'c> {
    chapter: &'c PlaceFinder<'c>,
    invented: usize,
}

impl EvaluatorReply {
    /// The reading of the text that `chapter` searches, or what the evaluator must put right.
    pub fn check(
        self,
        chapter: &PlaceFinder,
        scope: &EvaluationScope,
    ) -> Result<BlindReading, Vec<String>> {
        let (mut problems, mut dimensions) = (Vec::new(), Vec::new());
        for dimension in &scope.dimensions {
            match checked_score(&self.dimensions, dimension, chapter) {
                Ok(scored) => dimensions.push(scored),
                Err(problem) => problems.push(format!("`dimensions`: {problem}")),
            }
        }
        let mut evidence = QuoteChecker {
            chapter,
            invented: 0,
        };
        let mut issues = Vec::new();
        for issue in self.issues {
            match evidence.place(&issue.quote) {
                Some(place) => issues.push(issue.at(place, scope)),
                None if issue.class == IssueClass::Structural => problems.push(format!(
                    "`issues`: a structural issue needs words copied from the chapter, and \"{}\" is not in it",
                    issue.quote
                )),
                None => {}
            }
        }
        if !problems.is_empty() {
            return Err(problems);
        }
        let patterns = evidence.patterns(self.patterns);
        let strengths = evidence.strengths(self.strengths);
        let anchors = evidence.anchors(&self.anchors);
        Ok(BlindReading {
            dimensions,
            patterns,
            issues,
            strengths,
            fulfils_outline: self.fulfils_outline || !scope.has_outline,
            casual_reader: self.casual_reader,
            stops_at: self.stops_at.and_then(|quote| chapter.find(&quote)),
            anchors,
            discovery: self.discovery.filter(|_| scope.opens_book),
            residue: self.residue.filter(|_| scope.closes_book),
            appeal: self.appeal,
            invented_quotes: evidence.invented,
        })
    }
}

impl QuoteChecker<'_> {
    fn place(&mut self, quote: &str) -> Option<QuotedPlace> {
        let place = self.chapter.find(quote);
        self.invented += usize::from(place.is_none());
        place
    }

    fn patterns(&mut self, sightings: Vec<ReportedPattern>) -> Hits {
        let mut patterns = Hits::new();
        for ReportedPattern { pattern, quote } in sightings {
            if let Ok(pattern) = Pattern::try_from(pattern)
                && !pattern.is_measured()
                && self.place(&quote).is_some()
            {
                // A quote given twice is two instances only if the chapter has it twice.
                let hits = patterns.entry(pattern).or_default();
                let fresh = self.chapter.all(&quote).find(|place| !hits.contains(place));
                hits.extend(fresh);
            }
        }
        patterns
    }

    fn strengths(&mut self, praise: Vec<ReportedStrength>) -> Vec<Strength> {
        let strength = |ReportedStrength { quote, why }| {
            let place = self.place(&quote)?;
            Some(Strength { place, why })
        };
        praise.into_iter().filter_map(strength).collect()
    }

    fn anchors(&mut self, quotes: &[String]) -> Vec<QuotedPlace> {
        let mut anchors: Vec<QuotedPlace> = quotes
            .iter()
            .filter_map(|quote| self.place(quote))
            .collect();
        anchors.sort_by_key(|place| place.span.start);
        anchors.dedup();
        anchors
    }
}

fn checked_score(
    given: &[ReportedScore],
    dimension: &Dimension,
    chapter: &PlaceFinder,
) -> Result<DimensionScore, String> {
    let mut named = given
        .iter()
        .filter(|scored| Dimension::named(&scored.name) == *dimension);
    let (Some(scored), None) = (named.next(), named.next()) else {
        return Err(format!("score `{dimension}` exactly once"));
    };
    let place = chapter.find(&scored.quote).ok_or_else(|| {
        format!("the quote for `{dimension}` is not in the chapter; copy a few consecutive words exactly")
    })?;
    Ok(DimensionScore {
        name: dimension.clone(),
        score: Score::try_from(scored.score).map_err(|cause| format!("`{dimension}`: {cause}"))?,
        reason: scored.reason.clone(),
        place,
    })
}

impl ReportedIssue {
    fn at(self, place: QuotedPlace, scope: &EvaluationScope) -> Issue {
        Issue {
            class: self.class,
            dimension: Some(Dimension::named(&self.dimension))
                .filter(|d| scope.dimensions.contains(d)),
            places: vec![place],
            problem: self.problem,
            cause: self.cause,
            fix: self.fix,
            verify: self.verify,
            exempt: self.class == IssueClass::Factual,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const CHAPTER: &str =
        "# One\n\nThe kiln was cold.\n\n* * *\n\n<!-- a secret -->\n\nBram lit it anyway.\n";

    fn read(change: impl FnOnce(&mut Value)) -> Result<BlindReading, Vec<String>> {
        let scope = EvaluationScope::of_passage(&Policy::default());
        let scored =
            |name| json!({"name": name, "quote": "kiln was cold", "reason": "", "score": 7});
        let mut reply = json!({
            "dimensions": scope.dimensions.iter().map(scored).collect::<Vec<_>>(),
            "patterns": [], "issues": [], "strengths": [],
            "fulfils_outline": false, "casual_reader": "keep reading",
        });
        change(&mut reply);
        serde_json::from_value::<EvaluatorReply>(reply)
            .unwrap()
            .check(&PlaceFinder::new(CHAPTER), &scope)
    }

    fn issue(class: &str, quote: &str) -> Value {
        json!({"class": class, "dimension": "pacing", "quote": quote,
               "problem": "", "cause": "", "fix": "", "verify": ""})
    }

    #[test]
    fn a_score_without_evidence_sends_the_reply_back() {
        for (key, value) in [
            ("quote", json!("the kiln was warm")),
            ("quote", json!("a secret")),
            ("quote", json!(".")),
            ("score", json!(70)),
            ("name", json!("theme")),
        ] {
            let problems = read(|reply| reply["dimensions"][0][key] = value.clone()).unwrap_err();
            assert!(problems[0].contains("originality"), "{value}: {problems:?}");
        }
        assert!(read(|reply| reply["issues"] = json!([issue("structural", "nowhere")])).is_err());
    }

    #[test]
    fn lesser_findings_without_evidence_are_dropped_and_counted() {
        let reading = read(|reply| {
            reply["issues"] = json!([issue("prose", "nowhere"), issue("factual", "lit it")]);
            reply["patterns"] = json!([
                {"pattern": 11, "quote": "lit it"}, {"pattern": 11, "quote": "lit it"},
                {"pattern": 5, "quote": "nowhere"}, {"pattern": 4, "quote": "lit it"},
            ]);
        })
        .unwrap();
        assert_eq!(reading.invented_quotes, 2);
        assert_eq!(
            reading.patterns.values().map(Vec::len).collect::<Vec<_>>(),
            [1]
        );
        let [kept] = &reading.issues[..] else {
            panic!("{:?}", reading.issues)
        };
        assert_eq!((kept.places[0].paragraph, kept.exempt), (2, true));
    }

    #[test]
    fn a_chapter_with_no_outline_cannot_fail_it() {
        assert!(read(|_| ()).unwrap().fulfils_outline);
    }
}
