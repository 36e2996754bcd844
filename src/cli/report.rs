//! `novel report`

use std::path::{Component, Path, PathBuf};

use serde_json::json;

use super::outcome::Outcome;
use super::session::Session;
use super::spend;
use crate::error::{Error, Result};
use crate::project::{Project, layout};
use crate::report::{self, Cost, Spending};
use crate::run::spend::{Spend, Tally};

const FILE: &str = "report.html";

#[derive(clap::Args)]
pub struct Args {
    /// The file to write, or a folder to put it in [default: report.html, beside working/]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let path = match &args.output {
        Some(folder) if names_a_folder(folder) => folder.join(FILE),
        Some(path) => path.clone(),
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
    let target = resolved(&root.join(path));
    if let Some(objection) = objection(&target, &resolved(&root.join("working"))) {
        let hint = "Give --output a name outside working/ that ends in .html.";
        return Err(Error::refused(objection, hint).at(path.display().to_string()));
    }
    replace(&target, &page).map_err(|cause| Error::io(path, &cause))?;
    Ok(page.len())
}

fn names_a_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Where a path leads once links and `..` are followed, whether or not anything is there yet.
fn resolved(path: &Path) -> PathBuf {
    let mut so_far = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(so_far.pop()),
            Component::Normal(name) => {
                so_far.push(name);
                so_far = so_far.canonicalize().unwrap_or(so_far);
            }
            other => so_far.push(other),
        }
    }
    so_far
}

fn objection(target: &Path, working: &Path) -> Option<&'static str> {
    let is_a_book =
        |folder: &Path| folder.ends_with("working") && folder.join(layout::STATE).exists();
    let is_html = (target.extension()).is_some_and(|ending| {
        ["html", "htm"]
            .iter()
            .any(|html| ending.eq_ignore_ascii_case(html))
    });
    if target.starts_with(working) || target.ancestors().any(is_a_book) {
        return Some("the report cannot be written among a book's own files");
    }
    let present = target.metadata().ok()?;
    let may_go = present.is_file() && (is_html || present.len() == 0);
    (!may_go).then_some("the report would replace something that is not a web page")
}

/// Unlinks before it writes, so that nothing changes through a hard link or a dangling one.
fn replace(target: &Path, page: &str) -> std::io::Result<()> {
    if target.symlink_metadata().is_ok() {
        fs_err::remove_file(target)?;
    } else if let Some(folder) = target.parent() {
        fs_err::create_dir_all(folder)?;
    }
    fs_err::write(target, page)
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
    let mut chapters = Vec::from_iter(&spend.by_chapter);
    chapters.sort_by_key(|(key, _)| key.len());
    Spending {
        total: (spend.total.calls > 0).then(|| cost("total", &spend.total)),
        by_role: (spend.by_role.iter())
            .map(|(role, tally)| cost(role.name(), tally))
            .collect(),
        by_chapter: (chapters.into_iter())
            .map(|(key, tally)| cost(key.trim_start_matches('0'), tally))
            .collect(),
    }
}
