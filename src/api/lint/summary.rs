//! What the library shows of a lint.

use crate::book::{Project, lint};
use crate::error::Result;

/// What the linter found in a book.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LintReport {
    /// The ids of the rules that the book breaks. It is clean when there are none.
    pub violations: Vec<String>,
    /// The weighted number of hits in a thousand words.
    pub score: f64,
    /// Every hit, whether or not its rule allows that many.
    pub hits: Vec<LintHit>,
}

/// One place where a rule matched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LintHit {
    /// The rule's id.
    pub rule: String,
    /// The chapter's number.
    pub chapter: u32,
    /// The line of the chapter's draft, counted from 1.
    pub line: usize,
    /// The words that matched.
    pub text: String,
}

impl Project {
    /// Finds the habits of machine-made prose, under the book's own settings and waivers.
    pub fn lint(&self) -> Result<LintReport> {
        let scan = self.read(lint::whole_book)?;
        let hits = scan.tells().map(|tell| LintHit {
            rule: tell.rule.rule_id.clone(),
            chapter: tell.hit.chapter.unwrap_or_default(),
            line: tell.hit.line,
            text: tell.hit.text.clone(),
        });
        Ok(LintReport {
            violations: scan.violations.clone(),
            score: scan.score,
            hits: hits.collect(),
        })
    }
}
