//! One reading of both texts, in one order.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::parts;
use super::record::{Comparison, Criterion, JudgeReading, Margin, Opinion, Side};
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::{Keep, Problems, Prompt, reply};
use crate::task::{Header, Refusal, Step};
use crate::text::{Quotes, one_line};

#[derive(Deserialize, JsonSchema)]
struct Judgment {
    read_on: Choice,
    characters: Choice,
    plot: Choice,
    freshness: Choice,
    prose: Choice,
    promise: Choice,
    consistency: Choice,
    /// The sentence of Text 1 that weighed most with you, for or against, copied exactly.
    quote_1: String,
    /// The same of Text 2.
    quote_2: String,
    overall: Choice,
    margin: Margin,
}

#[derive(Deserialize, JsonSchema)]
struct Choice {
    reason: String,
    better: Better,
}

#[derive(Deserialize, JsonSchema)]
enum Better {
    #[serde(rename = "text-1")]
    First,
    #[serde(rename = "text-2")]
    Second,
    #[serde(rename = "neither")]
    Neither,
}

pub struct ReadBoth {
    pub comparison: Arc<Comparison>,
    pub number: usize,
    pub first: Side,
}

impl Step for ReadBoth {
    fn header(&self) -> Header {
        let summary = format!("Compare two unsigned texts (reading {} of 2)", self.number);
        let header = Header::new("comparison", Role::Judge, summary);
        header.numbered(self.number).clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let brief = &self.comparison.brief;
        let prompt = Prompt::new("comparison")
            .optional("The brief", brief, Keep::Start)
            .var("briefed", !brief.is_empty());
        let prompt = parts::show(book, &self.comparison, self.first, prompt)?;
        Ok(prompt.reply_words(600).json::<Judgment>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let judgment: Judgment = reply::bounded_json(raw)?;
        let quotes = [
            (self.first, judgment.quote_1),
            (self.first.other(), judgment.quote_2),
        ];
        let mut problems = Problems::default();
        for (number, (side, quote)) in (1..).zip(&quotes) {
            if !Quotes::new(self.comparison.prose(*side)).contains(quote) {
                problems.push(format!(
                    "`quote_{number}` is not in Text {number}. Copy it exactly."
                ));
            }
        }
        problems.check()?;

        let criteria = [
            (Criterion::ReadOn, judgment.read_on),
            (Criterion::Characters, judgment.characters),
            (Criterion::Plot, judgment.plot),
            (Criterion::Freshness, judgment.freshness),
            (Criterion::Prose, judgment.prose),
            (Criterion::Promise, judgment.promise),
            (Criterion::Consistency, judgment.consistency),
        ];
        let reading = JudgeReading {
            criteria: criteria
                .map(|(name, choice)| (name, self.opinion(choice)))
                .into(),
            overall: self.opinion(judgment.overall),
            margin: judgment.margin,
            quotes: quotes.into(),
        };
        Ok(self.comparison.amend(book, |stored| {
            stored.readings.insert(self.first, reading);
        })?)
    }
}

impl ReadBoth {
    /// The choice and its reason, in terms of the sides and not of this reading's order.
    fn opinion(&self, choice: Choice) -> Opinion {
        let (first, second) = (self.first, self.first.other());
        let mut reason = one_line(&choice.reason);
        for (number, side) in [(1, first), (2, second)] {
            for word in ["Text", "text"] {
                reason = reason.replace(&format!("{word} {number}"), &format!("{side:?}"));
            }
        }
        let preferred = match choice.better {
            Better::First => Some(first),
            Better::Second => Some(second),
            Better::Neither => None,
        };
        Opinion { preferred, reason }
    }
}
