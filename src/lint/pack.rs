//! Packs of rules: the file format, the built-in packs, and finding their hits in one document.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use toml::Spanned;

use super::book::BookShape;
use super::document::Document;
use super::expression::{Expression, Prose};
use super::habits::{self, Check};
use super::lexicon::WordSet;
use super::phrase::{Phrase, Phrases, Sets};
use super::rule::{Allowance, Basis, Finder, Level, Rule, Scope};
use super::rule_file::{check_version, malformed, parse_toml, too_slow};
use super::score::{SCORE_RULE, SHIPPED, ScoreModel};
use super::shapes::Shape;
use crate::error::{Error, Result};

pub const DEFAULT_PACKS: [&str; 3] = ["offenders", "tells", "book"];
/// The rule whose phrases the calibration learns.
pub const LEARNED_RULE: &str = "stock-phrase";
const MAX_PAGE_WORDS: usize = 1_000_000;

const BUILT_IN: [&str; 5] = ["offenders", "tells", "book", habits::PACK, "ai-isms"];
const BUILT_IN_TOML: [&str; BUILT_IN.len()] = [
    include_str!("../../references/packs/offenders.toml"),
    include_str!("../../references/packs/tells.toml"),
    include_str!("../../references/packs/book.toml"),
    include_str!("../../references/packs/habits.toml"),
    include_str!("../../references/packs/ai-isms.toml"),
];

pub struct Pack {
    pub name: String,
    pub about: String,
    /// The file that it came from. A built-in pack has none.
    pub path: Option<String>,
    pub rules: Vec<Arc<Rule>>,
    phrases: Phrases,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PackFile {
    schema_version: Spanned<i64>,
    pack: String,
    #[serde(default)]
    about: String,
    #[serde(default)]
    sets: BTreeMap<String, String>,
    #[serde(default)]
    rule: Vec<RuleEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleEntry {
    id: Spanned<String>,
    pattern: Option<String>,
    threshold: Option<usize>,
    basis: Option<Basis>,
    page_words: Option<usize>,
    #[serde(default)]
    level: Level,
    #[serde(default)]
    scope: Scope,
    weight: Option<f64>,
    #[serde(default)]
    why: String,
    #[serde(default)]
    instead: String,
    #[serde(default)]
    matches: Vec<String>,
    #[serde(default)]
    ignores: Vec<String>,
    /// How a built-in rule finds its hits. Its form may change, so users' packs may not have it.
    find: Option<Find>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Find {
    what: String,
    /// One pattern a line.
    #[serde(default)]
    phrases: String,
    shape: Option<Shape>,
    across: Option<BookShape>,
    habit: Option<Check>,
    gate: Option<u8>,
    #[serde(default)]
    once: bool,
}

impl Pack {
    /// The built-in pack of this name, compiled once in a process.
    pub fn built_in(name: &str) -> Option<Arc<Self>> {
        static COMPILED: [OnceLock<Arc<Pack>>; BUILT_IN.len()] = [const { OnceLock::new() }; _];
        let index = BUILT_IN.iter().position(|known| *known == name)?;
        let compile = || Self::with_model(index, &SHIPPED);
        Some(COMPILED[index].get_or_init(compile).clone())
    }

    pub fn all_built_in() -> Vec<Arc<Self>> {
        BUILT_IN.into_iter().filter_map(Self::built_in).collect()
    }

    /// The name alone does not tell, since a user's pack may have it too.
    pub(super) fn is_built_in(&self, name: &str) -> bool {
        self.path.is_none() && self.name == name
    }

    /// The packs that calibration weighs, `offenders` and `tells`, under another model.
    pub(super) fn scored(model: &ScoreModel) -> Vec<Arc<Self>> {
        (0..2).map(|index| Self::with_model(index, model)).collect()
    }

    fn with_model(index: usize, model: &ScoreModel) -> Arc<Self> {
        let pack = Self::compile(BUILT_IN_TOML[index], Some(model));
        Arc::new(pack.unwrap_or_else(|error| panic!("{}", error.located())))
    }

    /// A user's pack. Its example sentences are checked as it loads.
    pub fn parse(path: &str, toml: &str) -> Result<Self> {
        let mut pack = Self::compile(toml, None).map_err(|error| error.at(path))?;
        pack.path = Some(path.to_owned());
        match pack.broken_examples()?.into_iter().next() {
            Some(problem) => {
                Err(Error::usage(problem, "Change the pattern or the example.").at(path))
            }
            None => Ok(pack),
        }
    }

    fn compile(toml: &str, model: Option<&ScoreModel>) -> Result<Self> {
        let file: PackFile = parse_toml(toml)?;
        check_version(toml, &file.schema_version)?;
        if model.is_none() && !file.sets.is_empty() {
            return Err(malformed(toml, 0, "unknown field `sets`"));
        }
        let sets = Sets::new(&file.sets).map_err(|cause| malformed(toml, 0, cause))?;
        let mut pack = Self {
            name: file.pack,
            about: file.about,
            path: None,
            rules: Vec::new(),
            phrases: Phrases::default(),
        };
        let mut ids = BTreeSet::new();
        for entry in file.rule {
            let (id, at) = (entry.id.get_ref().clone(), entry.id.span().start);
            let added = match ids.insert(id.clone()) {
                true => pack.add(entry, &sets, model),
                false => Err("another rule has this id".to_owned()),
            };
            added.map_err(|cause| malformed(toml, at, format!("rule `{id}`: {cause}")))?;
        }
        Ok(pack)
    }

    fn add(
        &mut self,
        entry: RuleEntry,
        sets: &Sets,
        model: Option<&ScoreModel>,
    ) -> Result<(), String> {
        let allowance = entry.allowance()?;
        let id = entry.id.into_inner();
        if id.trim().is_empty() || id == SCORE_RULE {
            return Err("this id cannot be used".to_owned());
        }
        let weight = entry
            .weight
            .or(model.map(|model| model.weight(&id)))
            .unwrap_or(0.0);
        if !(0.0..=1000.0).contains(&weight) {
            return Err("`weight` must be from 0 to 1000".to_owned());
        }
        let (gate, once) = entry
            .find
            .as_ref()
            .map_or((None, false), |find| (find.gate, find.once));
        let (phrase, finder) = match (entry.pattern, entry.find, model) {
            (Some(pattern), None, _) => {
                let expression = Expression::new(&pattern)?;
                (pattern, Finder::Expression(Box::new(expression)))
            }
            (None, Some(find), Some(model)) => {
                let learned = model.phrases.iter().filter(|_| id == LEARNED_RULE);
                for line in find.phrases.lines().chain(learned.map(String::as_str)) {
                    self.phrases.add(Phrase::new(line, sets)?, self.rules.len());
                }
                let shape = find
                    .shape
                    .map(Finder::Shape)
                    .or(find.across.map(Finder::Book))
                    .or(find.habit.map(Finder::Habit));
                (find.what, shape.unwrap_or(Finder::Phrases))
            }
            (_, Some(_), _) => return Err("unknown field `find`".to_owned()),
            (None, None, _) => return Err("missing field `pattern`".to_owned()),
        };
        self.rules.push(Arc::new(Rule {
            id,
            pack: self.name.clone(),
            phrase,
            finder,
            scope: entry.scope,
            level: entry.level,
            allowance,
            weight,
            is_calibrated: model.is_some() && entry.weight.is_none(),
            gate,
            once,
            why: entry.why,
            instead: entry.instead,
            matches: entry.matches,
            ignores: entry.ignores,
        }));
        Ok(())
    }

    /// For each rule, the spans of its hits in one document, in order and without overlap. Only
    /// users' patterns are run on a text that is not in English.
    pub(super) fn find(
        &self,
        document: &Document,
        prose: &Prose,
        is_english: bool,
        is_on: impl Fn(&Rule) -> bool,
    ) -> Result<Vec<Vec<Range<usize>>>> {
        let mut hits = vec![Vec::new(); self.rules.len()];
        if is_english {
            let found = |rule: usize, tokens| hits[rule].push(document.span(&tokens));
            self.phrases.find(&document.tokens, found);
        }
        for (rule, spans) in self.rules.iter().zip(&mut hits) {
            match &rule.finder {
                _ if !is_on(rule) => spans.clear(),
                Finder::Shape(shape) if is_english => {
                    let found = shape.find(document);
                    spans.extend(found.iter().map(|tokens| document.span(tokens)));
                }
                Finder::Expression(expression) => {
                    let path = self.path.as_deref().unwrap_or(&self.name);
                    *spans = expression
                        .find(prose)
                        .map_err(|slow| too_slow(&rule.id, path, document, &slow))?;
                }
                _ => {}
            }
            keep_countable(spans, rule, document);
        }
        Ok(hits)
    }

    /// A line for each example that its rule gets wrong. A habit is more than its hits, so its
    /// examples are tested apart.
    pub(super) fn broken_examples(&self) -> Result<Vec<String>> {
        let mut broken = Vec::new();
        let rules = self.rules.iter().enumerate();
        for (index, rule) in rules.filter(|(_, rule)| !rule.finds_habits()) {
            let musts = rule.matches.iter().map(|example| (example, true));
            for (example, must) in musts.chain(rule.ignores.iter().map(|example| (example, false)))
            {
                let document = Document::new(example);
                let hits = self.find(&document, &Prose::new(&document), true, |other| {
                    other.id == rule.id
                })?;
                if hits[index].is_empty() == must {
                    let verb = if must { "does not match" } else { "matches" };
                    broken.push(format!("rule `{}` {verb} its example {example:?}", rule.id));
                }
            }
        }
        Ok(broken)
    }
}

/// Puts a rule's hits in order, and drops overlaps, those out of scope, and unwanted repeats.
fn keep_countable(spans: &mut Vec<Range<usize>>, rule: &Rule, document: &Document) {
    spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    let (mut end, mut seen) = (0, WordSet::default());
    spans.retain(|span| {
        let tokens = document.touching(span);
        let counts = span.start >= end
            && rule.scope.admits(&document.tokens[tokens.start])
            && (!rule.once || seen.insert(document.phrase(&tokens)));
        end = if counts { span.end } else { end };
        counts
    });
}

impl RuleEntry {
    /// Advice needs no allowance: without one, every hit is reported.
    fn allowance(&self) -> Result<Allowance, &'static str> {
        let (threshold, basis) = match (self.threshold, self.basis, self.level) {
            (threshold, basis, Level::Advice) => {
                (threshold.unwrap_or(0), basis.unwrap_or(Basis::Chapter))
            }
            (Some(threshold), Some(basis), _) => (threshold, basis),
            (None, ..) => return Err("missing field `threshold`"),
            (_, None, _) => return Err("missing field `basis`"),
        };
        let page_words = match (basis, self.page_words) {
            (Basis::PerPage, Some(words @ 1..=MAX_PAGE_WORDS)) => words,
            (Basis::PerPage, _) => return Err("`per_page` needs `page_words`, from 1 to 1000000"),
            (_, Some(_)) => return Err("`page_words` goes only with the basis `per_page`"),
            (_, None) => 1,
        };
        Ok(Allowance {
            threshold,
            basis,
            page_words,
        })
    }
}
