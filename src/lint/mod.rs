//! Finds the tells of machine-made prose and the habits of any writer, each at its place in the
//! text. It only reports, and makes no claim about who wrote a passage.

mod book;
pub mod calibration;
mod document;
mod expression;
mod habits;
mod language;
mod ledger;
mod lexicon;
mod linter;
mod locate;
mod pack;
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
mod totals;

pub use habits::Habit;
pub use ledger::{DeviceLedger, LedgerResult};
pub use linter::Linter;
pub use pack::Pack;
pub use rule::{Level, Rule};
pub use scan::{FileScore, Hit, InputText, RuleResult, Scan, Tell};
pub use score::{SCORE_INSTEAD, SCORE_RULE, SCORE_WHY};
pub use settings::Settings;
