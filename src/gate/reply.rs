//! The evaluator's reply, and the checks that turn it into a [`Reading`].

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use super::cvi::Appeal;
use super::evaluation::{
    CasualReader, Class, Discovery, Hits, Issue, Mark, Place, Reading, Strength,
};
use super::pattern::Pattern;
use super::score::{Dimension, Score};
use crate::text::{self, Quotes};

/// Findings come before scores, so that a model has looked before it judges.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Reply {
    strengths: Vec<Praise>,
    patterns: Vec<Sighting>,
    issues: Vec<Complaint>,
    dimensions: Vec<Scored>,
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
struct Praise {
    quote: String,
    why: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Sighting {
    #[schemars(range(min = 1, max = 20))]
    pattern: u8,
    quote: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Complaint {
    class: Class,
    dimension: String,
    quote: String,
    problem: String,
    cause: String,
    fix: String,
    verify: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Scored {
    name: String,
    quote: String,
    reason: String,
    #[schemars(range(min = 0, max = 10))]
    score: f64,
}

/// What the evaluator was asked about.
pub struct Asked {
    pub dimensions: Vec<Dimension>,
    pub has_outline: bool,
    pub opens_book: bool,
    pub closes_book: bool,
}

/// Turns quotes and spans into places in one chapter.
pub struct Locator<'s> {
    source: &'s str,
    quotes: Quotes,
    paragraph_starts: Vec<usize>,
}

impl<'s> Locator<'s> {
    pub fn new(source: &'s str) -> Self {
        let paragraph_starts = (text::blocks(source).into_iter())
            .filter(|block| block.is_prose())
            .map(|block| block.span.start)
            .collect();
        Self {
            source,
            quotes: Quotes::new(source),
            paragraph_starts,
        }
    }

    pub fn at(&self, span: Range<usize>) -> Place {
        let words = text::without_notes(self.source.get(span.clone()).unwrap_or_default());
        Place {
            quote: text::one_line(&words),
            paragraph: (self
                .paragraph_starts
                .partition_point(|&start| start <= span.start))
            .max(1),
            span,
        }
    }

    /// Every place of a quote. Bare punctuation is evidence of nothing, and has none.
    fn all(&self, quote: &str) -> impl Iterator<Item = Place> {
        let has_words = quote.chars().any(char::is_alphanumeric);
        let spans = if has_words {
            self.quotes.find_all(quote)
        } else {
            Vec::new()
        };
        spans.into_iter().map(|span| self.at(span))
    }

    fn find(&self, quote: &str) -> Option<Place> {
        self.all(quote).next()
    }
}

impl Reply {
    /// The reading, or what the evaluator must put right.
    pub fn check(self, chapter: &Locator, asked: &Asked) -> Result<Reading, Vec<String>> {
        let mut problems = Vec::new();
        let mut dimensions = Vec::new();
        for dimension in &asked.dimensions {
            match mark(&self.dimensions, dimension, chapter) {
                Ok(mark) => dimensions.push(mark),
                Err(problem) => problems.push(format!("`dimensions`: {problem}")),
            }
        }

        let mut invented_quotes = 0;
        let mut located = |quote: &str| {
            let place = chapter.find(quote);
            invented_quotes += usize::from(place.is_none());
            place
        };
        let mut issues = Vec::new();
        for complaint in self.issues {
            match located(&complaint.quote) {
                Some(place) => issues.push(complaint.at(place, asked)),
                None if complaint.class == Class::Structural => problems.push(format!(
                    "`issues`: a structural issue needs words copied from the chapter, and \"{}\" is not in it",
                    complaint.quote
                )),
                None => {}
            }
        }
        let strengths = (self.strengths.into_iter())
            .filter_map(|Praise { quote, why }| {
                Some(Strength {
                    place: located(&quote)?,
                    why,
                })
            })
            .collect();
        let mut anchors: Vec<Place> = self
            .anchors
            .iter()
            .filter_map(|quote| located(quote))
            .collect();
        anchors.sort_by_key(|place| place.span.start);
        anchors.dedup();

        let mut patterns = Hits::new();
        for Sighting { pattern, quote } in self.patterns {
            let judged = Pattern::try_from(pattern)
                .ok()
                .filter(|pattern| !pattern.is_measured());
            if let Some(pattern) = judged
                && located(&quote).is_some()
            {
                // A quote given twice is two instances only if the chapter has it twice.
                let hits = patterns.entry(pattern).or_default();
                let fresh = chapter.all(&quote).find(|place| !hits.contains(place));
                hits.extend(fresh);
            }
        }

        if !problems.is_empty() {
            return Err(problems);
        }
        Ok(Reading {
            dimensions,
            patterns,
            issues,
            strengths,
            fulfils_outline: self.fulfils_outline || !asked.has_outline,
            casual_reader: self.casual_reader,
            stops_at: self.stops_at.and_then(|quote| chapter.find(&quote)),
            anchors,
            discovery: self.discovery.filter(|_| asked.opens_book),
            residue: self.residue.filter(|_| asked.closes_book),
            appeal: self.appeal,
            invented_quotes,
        })
    }
}

fn mark(given: &[Scored], dimension: &Dimension, chapter: &Locator) -> Result<Mark, String> {
    let mut named = given
        .iter()
        .filter(|scored| Dimension::named(&scored.name) == *dimension);
    let (Some(scored), None) = (named.next(), named.next()) else {
        return Err(format!("score `{dimension}` exactly once"));
    };
    let place = chapter.find(&scored.quote).ok_or_else(|| {
        format!("the quote for `{dimension}` is not in the chapter; copy a few consecutive words exactly")
    })?;
    Ok(Mark {
        name: dimension.clone(),
        score: Score::try_from(scored.score).map_err(|cause| format!("`{dimension}`: {cause}"))?,
        reason: scored.reason.clone(),
        place,
    })
}

impl Complaint {
    fn at(self, place: Place, asked: &Asked) -> Issue {
        Issue {
            class: self.class,
            dimension: Some(Dimension::named(&self.dimension))
                .filter(|d| asked.dimensions.contains(d)),
            places: vec![place],
            problem: self.problem,
            cause: self.cause,
            fix: self.fix,
            verify: self.verify,
            exempt: self.class == Class::Factual,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::gate::Policy;

    const CHAPTER: &str =
        "# One\n\nThe kiln was cold.\n\n* * *\n\n<!-- a secret -->\n\nBram lit it anyway.\n";

    fn read(change: impl FnOnce(&mut Value)) -> Result<Reading, Vec<String>> {
        let dimensions = Policy::default().dimensions();
        let scored =
            |name| json!({"name": name, "quote": "kiln was cold", "reason": "", "score": 7});
        let mut reply = json!({
            "dimensions": dimensions.iter().map(scored).collect::<Vec<_>>(),
            "patterns": [], "issues": [], "strengths": [],
            "fulfils_outline": false, "casual_reader": "keep reading",
        });
        change(&mut reply);
        let asked = Asked {
            dimensions,
            has_outline: false,
            opens_book: false,
            closes_book: false,
        };
        serde_json::from_value::<Reply>(reply)
            .unwrap()
            .check(&Locator::new(CHAPTER), &asked)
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
