//! Corrects estimates of tokens by what each model has counted for this book.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::book::Book;
use crate::error::Result;
use crate::prompt::tokens;
use crate::provider::{Model, Request, Usage};

const RECORD: &str = ".novel/token-counts.json";

/// Assumed of a model that has not yet counted: 2.5 characters a token, as for current Claude models.
const UNMEASURED_PERCENT: u64 = 140;
/// About a token for each character, which no tokeniser exceeds.
const HIGHEST_PERCENT: u64 = 350;
/// A rate moves in such steps, so that one call more seldom changes how a prompt is packed.
const PERCENT_STEP: u64 = 10;
/// Room for a chat template, and for the instructions that a vendor adds to a schema.
const WRAPPING_TOKENS: u64 = 500;

type Record = BTreeMap<String, TokenCounts>;

/// What one model's calls have shown.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TokenCounts {
    /// Our estimate of all its prompts, and its own count of them.
    estimated: u64,
    counted: u64,
    /// The highest count of any one prompt, as a percentage of our estimate.
    highest_percent: u64,
    /// The most that a finished reply has taken, with its reasoning.
    pub longest_output: u64,
}

impl TokenCounts {
    pub fn of(book: &Book, model: &Model) -> Self {
        load(book).get(&model.identity).copied().unwrap_or_default()
    }

    /// The model's tokens for a hundred of ours. It is never taken to need fewer than we estimate.
    fn percent(self) -> u64 {
        match self.estimated {
            0 => UNMEASURED_PERCENT,
            estimated => percentage(self.counted, estimated).next_multiple_of(PERCENT_STEP),
        }
    }

    /// How much of our estimated text the model's window holds.
    pub fn usable_window(self, model: &Model) -> u64 {
        (model.window.saturating_mul(100) / self.percent()).max(1)
    }

    /// What the model will probably count, erring a step high.
    pub fn expected(self, text: &str) -> u64 {
        scaled(text, self.percent() + PERCENT_STEP)
    }

    /// The figure to record for a text that the model was sent, or wrote, and gave no count of.
    pub fn uncounted(self, text: &str) -> u64 {
        scaled(
            text,
            if self.estimated == 0 {
                100
            } else {
                self.percent()
            },
        )
    }

    /// The most that the model could count for a request. Until it has counted one, that is a token
    /// for each byte.
    pub fn at_most(self, request: &Request) -> u64 {
        let schema = request.schema.as_ref().map(ToString::to_string);
        let text = request.prompt() + &schema.unwrap_or_default();
        let most = match self.estimated {
            0 => text.len() as u64,
            _ => scaled(
                &text,
                self.highest_percent.clamp(100, HIGHEST_PERCENT) + PERCENT_STEP,
            ),
        };
        most + WRAPPING_TOKENS
    }

    fn add(&mut self, estimated: u64, usage: Usage, is_finished: bool) {
        self.estimated = self.estimated.saturating_add(estimated);
        self.counted = self.counted.saturating_add(usage.input_tokens);
        self.highest_percent = percentage(usage.input_tokens, estimated).max(self.highest_percent);
        if is_finished {
            self.longest_output = self.longest_output.max(usage.output_tokens);
        }
    }
}

/// Stages what a model counted for a request that it read whole.
pub fn add(
    book: &mut Book,
    model: &Model,
    request: &Request,
    usage: Usage,
    is_finished: bool,
) -> Result<()> {
    let mut record = load(book);
    let counts = record.entry(model.identity.clone()).or_default();
    counts.add(tokens(&request.prompt()) as u64, usage, is_finished);
    book.write_record(RECORD, &record)
}

/// A damaged record is started afresh, since to know nothing is safe.
fn load(book: &Book) -> Record {
    (book.record::<Record>(RECORD)).map_or_else(|_| Record::new(), |record| Record::clone(&record))
}

fn percentage(counted: u64, estimated: u64) -> u64 {
    let percent = counted.saturating_mul(100).div_ceil(estimated.max(1));
    percent.clamp(100, HIGHEST_PERCENT)
}

fn scaled(text: &str, percent: u64) -> u64 {
    (tokens(text) as u64 * percent).div_ceil(100)
}
