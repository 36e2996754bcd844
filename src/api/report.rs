//! Writing the HTML report.

use std::path::Path;

use serde::Serialize;

use crate::book::Project;
use crate::error::{ErrorKind, Result};
use crate::files::{Output, ends_in};
use crate::report::{self, Cost, Spending};
use crate::run::spend::{self, Spend, Tally};

const FILE: &str = "report.html";

const REPORT: Output = Output {
    name: "the report",
    may_lie_in_book: false,
    may_replace: &|path| ends_in(path, &["html", "htm"]),
    refusal: ErrorKind::Refused,
    hint: "Give --output a name outside working/ that ends in .html.",
};

#[derive(Serialize)]
pub struct WrittenReport {
    pub report: String,
    bytes: usize,
}

impl Project {
    pub(crate) fn write_report(&self, path: Option<&Path>) -> Result<WrittenReport> {
        let files = self.files();
        let path = path.map_or(FILE.into(), |path| files.file_or_inside(path, FILE));
        let page = self.read(|book| report::render(book, &spending(&*spend::of(book)?)))?;
        REPORT.write(&files.root, &path, &page)?;
        Ok(WrittenReport {
            report: path.display().to_string(),
            bytes: page.len(),
        })
    }
}

fn spending(spend: &Spend) -> Spending {
    let cost = |name: &str, tally: &Tally| Cost {
        name: name.to_owned(),
        calls: tally.calls,
        tokens_in: tally.usage.input_tokens,
        tokens_out: tally.usage.output_tokens,
        estimated: tally.estimated_calls > 0,
        price: tally.cost_in_words(),
    };
    Spending {
        total: (spend.total.calls > 0).then(|| cost("total", &spend.total)),
        by_role: (spend.by_role.iter())
            .map(|(role, tally)| cost(&role.to_string(), tally))
            .collect(),
        by_chapter: spend
            .chapters()
            .map(|(key, tally)| cost(key.trim_start_matches('0'), tally))
            .collect(),
    }
}
