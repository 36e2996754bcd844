//! Finds the habits of machine-made prose, each at its place in the text. It only reports, and
//! makes no claim about who wrote a passage.

mod book;
pub mod calibration;
mod document;
mod expression;
mod fit;
mod language;
mod ledger;
mod lexicon;
mod linter;
mod locate;
mod pack;
mod parallel;
mod phrase;
#[cfg(test)]
mod reference;
mod rule;
mod rule_file;
mod sarif;
mod scan;
mod score;
mod settings;
mod shapes;
#[cfg(test)]
mod tests;
mod tokenizer;
mod verdict;

pub use ledger::{Audit, Ledger};
pub use linter::Linter;
pub use pack::Pack;
pub use rule::{Level, Rule};
pub use scan::{FileScore, Finding, Hit, Scan, Source, Tell};
pub use settings::Settings;

/// The violation of a score that is too high.
pub const SCORE_RULE: &str = "slop-score";
pub const SCORE_WHY: &str = "Any one of these habits is a choice. So many together make the prose \
    sound like nobody in particular.";
pub const SCORE_INSTEAD: &str = "Mend the heaviest hits first. Cut before you rephrase, and do not \
    trade one stock move for another.";
