//! `novel report`

use std::path::{Path, PathBuf};

use serde_json::json;

use super::outcome::Outcome;
use super::session::Session;
use super::spend;
use crate::book::Project;
use crate::error::{ErrorKind, Result};
use crate::files::{Output, ends_in};
use crate::report::{self, Cost, Spending};
use crate::run::spend::{Spend, Tally};

const FILE: &str = "report.html";
const REPORT: Output = Output {
    name: "the report",
    may_lie_in_book: false,
    may_replace: &|path| ends_in(path, &["html", "htm"]),
    refusal: ErrorKind::Refused,
    hint: "Give --output a name outside working/ that ends in .html.",
};

#[derive(clap::Args)]
pub struct Args {
    /// The file to write, or a folder to put it in [default: report.html, beside working/]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let path = match &args.output {
        Some(path) => session.project().files().file_or_inside(path, FILE),
        None => PathBuf::from(FILE),
    };
    let bytes = write(session.project(), &session.root, &path)?;
    let path = path.display().to_string();
    let message = format!("Wrote the report to {path}. Open it in a browser.");
    Ok(Outcome::success(json!({"report": path, "bytes": bytes})).message(message))
}

/// Writes the report on the book in `root` to `path`, which starts there too. Returns its size.
pub fn write(project: &Project, root: &Path, path: &Path) -> Result<usize> {
    let page =
        project.read(|book| report::render(book, &spending(&*crate::run::spend::of(book)?)))?;
    REPORT.write(root, path, &page)?;
    Ok(page.len())
}

fn spending(spend: &Spend) -> Spending {
    let cost = |name: &str, tally: &Tally| Cost {
        name: name.to_owned(),
        calls: tally.calls,
        tokens_in: tally.usage.input_tokens,
        tokens_out: tally.usage.output_tokens,
        estimated: tally.estimated_calls > 0,
        price: spend::cost(*tally),
    };
    Spending {
        total: (spend.total.calls > 0).then(|| cost("total", &spend.total)),
        by_role: (spend.by_role.iter())
            .map(|(role, tally)| cost(role.name(), tally))
            .collect(),
        by_chapter: spend
            .chapters()
            .map(|(key, tally)| cost(key.trim_start_matches('0'), tally))
            .collect(),
    }
}
