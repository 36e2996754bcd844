//! Linting as the user asks for it: the book or loose files, under its packs or others.

mod inputs;
pub mod summary;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use self::inputs::{is_prose_file, read_rules};
use crate::book::{Book, Project, lint};
use crate::command::Command;
use crate::error::{Error, ErrorKind, Result};
use crate::files::{Files, Output};
use crate::lint::calibration::Calibration;
use crate::lint::{DeviceLedger, InputText, LedgerResult, Level, Linter, Pack, Rule, Scan};
use crate::lint::{SCORE_INSTEAD, SCORE_RULE, SCORE_WHY, Settings};

const SARIF: Output = Output {
    name: "the log",
    may_lie_in_book: true,
    may_replace: &|path| !is_prose_file(path),
    refusal: ErrorKind::Usage,
    hint: "Name the log first, as in `--sarif slop.sarif`.",
};

pub struct LintRequest<'a> {
    pub project: &'a Project,
    pub files: Files,
    /// With none, the book's drafts are read.
    pub paths: &'a [PathBuf],
    pub chapter: Option<i64>,
    /// Names or paths. With none, the book's packs or the defaults are used.
    pub packs: &'a [String],
    /// Where to write the result as a SARIF log.
    pub sarif: Option<&'a Path>,
    pub warn: &'a dyn Fn(&str),
}

#[derive(Serialize)]
pub struct RuleList {
    pub rules: Vec<Arc<Rule>>,
    #[serde(skip)]
    pub packs: Vec<Arc<Pack>>,
}

#[derive(Serialize)]
pub enum Explanation {
    #[serde(rename = "rule")]
    Rule(Arc<Rule>),
    /// The score can fail a scan like a rule, but is in no pack.
    #[serde(rename = "rule")]
    Score {
        rule_id: &'static str,
        level: Level,
        why: &'static str,
        instead: &'static str,
    },
}

impl LintRequest<'_> {
    pub fn scan(&self) -> Result<Scan> {
        let of_book = |book: &Book| Ok((self.linter_in(book)?, self.drafts(book)?));
        let (linter, texts) = match self.paths {
            [] => self.project.read(of_book)?,
            paths => (self.linter()?, inputs::read(&self.files, paths)?),
        };
        let scan = linter.scan_with_habits(&texts)?;
        self.write_sarif(|| scan.sarif())?;
        Ok(scan)
    }

    pub fn audit(&self, ledger: &Path) -> Result<LedgerResult> {
        let toml = read_rules(&self.files, ledger)?;
        let ledger = DeviceLedger::parse(&ledger.display().to_string(), &toml)?;
        let result = ledger.audit(&match self.paths {
            [] => self.project.read(|book| self.drafts(book))?,
            paths => inputs::read(&self.files, paths)?,
        })?;
        self.write_sarif(|| result.sarif())?;
        Ok(result)
    }

    /// Unless packs were named, this includes the built-in ones that are not in use.
    pub fn list(&self) -> Result<RuleList> {
        let mut packs = self.linter()?.packs().to_vec();
        for pack in Pack::all_built_in() {
            if self.packs.is_empty() && !packs.iter().any(|known| Arc::ptr_eq(known, &pack)) {
                packs.push(pack);
            }
        }
        let rules = packs.iter().flat_map(|pack| pack.rules.clone()).collect();
        Ok(RuleList { rules, packs })
    }

    /// `id` is that of a rule, or of one of its hits.
    pub fn explain(&self, id: &str) -> Result<Explanation> {
        let mut rules = self.list()?.rules.into_iter();
        let of_hit = id.rsplit_once('@').map_or(id, |(rule, _)| rule);
        match rules.find(|rule| rule.id == id || rule.id == of_hit) {
            Some(rule) => Ok(Explanation::Rule(rule)),
            None if id == SCORE_RULE => Ok(Explanation::Score {
                rule_id: SCORE_RULE,
                level: Level::Error,
                why: SCORE_WHY,
                instead: SCORE_INSTEAD,
            }),
            None => Err(Error::usage(
                format!("there is no rule `{id}`"),
                format!("`{}` shows them all.", Command::DesloppifyList),
            )),
        }
    }

    pub fn calibrate(&self, corpus: &Path) -> Result<Calibration> {
        Calibration::new(&inputs::works(&self.files, corpus)?)
            .map_err(|error| error.at(corpus.display().to_string()))
    }

    fn drafts(&self, book: &Book) -> Result<Vec<InputText>> {
        match self.chapter {
            Some(number) => lint::drafts(book, [book.require_chapter(number)?]),
            None => lint::drafts(book, book.state().numbers()),
        }
    }

    /// Loose files need no book, but in a book's directory its settings hold for them too.
    fn linter(&self) -> Result<Linter> {
        if self.project.exists() {
            let cause = match self.project.read(|book| Ok(self.linter_in(book))) {
                Ok(linter) => return linter,
                Err(error) => error.located(),
            };
            (self.warn)(&format!("The book's settings are not used. {cause}"));
        }
        self.linter_under(Settings::default())
    }

    fn linter_in(&self, book: &Book) -> Result<Linter> {
        if self.packs.is_empty() {
            return lint::linter(book);
        }
        let linter = self.linter_under(crate::book::lint::settings(book)?)?;
        Ok(linter.waiving(lint::waived(book)?))
    }

    /// A pack that the user names may lie anywhere, unlike one that a book names.
    fn linter_under(&self, mut settings: Settings) -> Result<Linter> {
        settings.packs = self.packs.to_vec();
        Linter::new(&settings, |path| read_rules(&self.files, Path::new(path)))
    }

    fn write_sarif(&self, log: impl FnOnce() -> serde_json::Value) -> Result<()> {
        match self.sarif {
            None => Ok(()),
            // `--sarif *.md` is an easy slip, and would put the log in place of a chapter.
            Some(path) if is_prose_file(path) => {
                let path = path.display();
                let message = format!("{path} is named like a manuscript, and will not be written");
                Err(Error::usage(message, SARIF.hint))
            }
            Some(path) => SARIF.write(&self.files.root, path, format!("{:#}\n", log())),
        }
    }
}
