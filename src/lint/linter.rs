//! Packs, settings and waivers together: what turns hits into the result of a scan.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::document::{Document, Spans};
use super::expression::Prose;
use super::language::is_english;
use super::locate::{Locator, list_limit};
use super::pack::{DEFAULT_PACKS, LEARNED_RULE, Pack};
use super::rule::{Allowance, Basis, Finder, Level, Rule};
use super::scan::{FileScore, Hit, InputText, RuleResult, Scan};
use super::score::{self, SCORE_RULE, SHIPPED};
use super::settings::Settings;
use super::{book, habits, totals};
use crate::error::{Error, Result};

#[derive(Clone, Default)]
pub struct Linter {
    packs: Vec<Arc<Pack>>,
    settings: Settings,
    waivers: BTreeSet<String>,
}

impl Linter {
    /// `read` gives the text of a pack that is not built in, and decides which paths may be read.
    pub fn new(settings: &Settings, mut read: impl FnMut(&str) -> Result<String>) -> Result<Self> {
        let mut linter = Self {
            settings: settings.clone(),
            ..Self::default()
        };
        let defaults = DEFAULT_PACKS
            .into_iter()
            .filter(|_| settings.packs.is_empty());
        let mut named = BTreeSet::new();
        for name in settings.packs.iter().map(String::as_str).chain(defaults) {
            if named.insert(name) {
                linter.add(match Pack::built_in(name) {
                    Some(pack) => pack,
                    None => Arc::new(Pack::parse(name, &read(name)?)?),
                })?;
            }
        }
        let mut levels = settings.level.iter();
        let is_own = |id: &str| linter.rules().any(|it| it.id == id && !it.finds_habits());
        match levels.find(|(id, level)| **level == Level::Error && !is_own(id) && is_habit(id)) {
            Some((id, _)) => Err(Error::usage(
                format!("`{id}` is only ever advice, so its level cannot be \"error\""),
                "Remove that line from [slop]. A rule in a pack of your own can fail on a word.",
            )),
            None => Ok(linter),
        }
    }

    /// A linter that looks for nothing else, and so is quick on a whole book.
    pub fn for_pet_phrases(settings: &Settings) -> Self {
        let mut linter = Self::of(Pack::built_in("book").into_iter().collect());
        let others = linter.rules().filter(|rule| !rule.finds_pet_phrases());
        linter.settings.off = others
            .map(|rule| &rule.id)
            .chain(&settings.off)
            .cloned()
            .collect();
        linter
    }

    pub(super) fn of(packs: Vec<Arc<Pack>>) -> Self {
        Self {
            packs,
            ..Self::default()
        }
    }

    fn add(&mut self, pack: Arc<Pack>) -> Result<()> {
        let taken: BTreeMap<_, _> = self.rules().map(|rule| (&rule.id, &rule.pack)).collect();
        if let Some(rule) = pack.rules.iter().find(|rule| taken.contains_key(&rule.id)) {
            let (id, first, second) = (&rule.id, taken[&rule.id], &pack.name);
            let message = format!("packs `{first}` and `{second}` both have a rule `{id}`");
            let hint = "Rename one of the rules, or use one pack at a time.";
            return Err(Error::usage(message, hint));
        }
        self.packs.push(pack);
        Ok(())
    }

    /// Adds waivers: each the id of a hit, of a rule, or `slop-score`.
    pub fn waiving(mut self, ids: impl IntoIterator<Item = String>) -> Self {
        self.waivers.extend(ids);
        self
    }

    pub fn packs(&self) -> &[Arc<Pack>] {
        &self.packs
    }

    pub fn has_rule(&self, id: &str) -> bool {
        id == SCORE_RULE || self.rules().any(|rule| rule.id == id) || is_habit(id)
    }

    /// A rule that the settings name and no pack has.
    pub fn unknown_rule(&self) -> Option<&str> {
        let is_known = |id| self.has_rule(id) || Self::of(Pack::all_built_in()).has_rule(id);
        self.settings
            .rules()
            .map(String::as_str)
            .find(|id| !is_known(id))
    }

    /// Fails only when a user's pattern backtracks without end.
    pub fn scan(&self, sources: &[InputText]) -> Result<Scan> {
        self.read(sources, None)
    }

    /// A scan for a person to read. The writer's habits are among the default packs only here.
    pub fn scan_with_habits(&self, sources: &[InputText]) -> Result<Scan> {
        let packs = &self.settings.packs;
        let is_wanted = packs.is_empty() || packs.iter().any(|name| name == habits::PACK);
        let pack = Pack::built_in(habits::PACK).filter(|_| is_wanted);
        self.read(sources, pack.as_deref())
    }

    fn read(&self, sources: &[InputText], habits: Option<&Pack>) -> Result<Scan> {
        let documents = sources.par_iter().map(|source| Document::new(&source.text));
        let documents: Vec<Document> = documents.collect();
        let english: Vec<bool> = documents.iter().map(is_english).collect();
        let locators: Vec<Locator> = (sources.iter().zip(&documents).enumerate())
            .map(|(index, (source, document))| Locator::new(index, source, document))
            .collect();
        let files = sources.iter().zip(&documents).zip(&english);
        let names: Vec<&str> = self.packs.iter().map(|pack| &*pack.name).collect();
        let mut scan = Scan {
            pack: names.join(","),
            total_words: documents.iter().map(|document| document.words).sum(),
            files: files
                .map(|((source, document), &english)| self.file(source, document, english))
                .collect(),
            texts: sources.to_vec(),
            ..Scan::default()
        };
        let mut found = self.find(&documents, &english)?;
        let limit = list_limit(&found);
        for (rule, spans) in self.rules().zip(&mut found) {
            for (locator, spans) in zip(&locators, spans) {
                let count = spans.len();
                spans.retain(|span| !self.is_waived(rule, locator, span));
                scan.waived += count - spans.len();
            }
        }
        let spared = self.spared(&found, &documents);
        for (rule, spans) in self.rules().zip(found) {
            let hits = zip(&locators, &spans);
            let hits = hits.flat_map(|(locator, spans)| locator.hits(&rule.id, spans, limit));
            let hits = Vec::from_iter(hits);
            if rule.finds_pet_phrases() {
                scan.pet_phrases = book::most_used(hits.iter().map(|hit| &*hit.text));
            }
            self.judge(rule, spans, hits, &spared, &mut scan);
        }
        totals::conclude(&mut scan);
        if let Some(pack) = habits {
            scan.habits = habits::find(pack, &documents, &english, &locators)?;
            scan.habits.retain(|habit| self.shows(habit));
        }
        Ok(scan)
    }

    fn shows(&self, habit: &habits::Habit) -> bool {
        let (settings, rule) = (&self.settings, &habit.rule_id);
        !settings.off.contains(rule)
            && settings.allow.get(rule).is_none_or(|&it| habit.count > it)
            && !(self.waivers.contains(rule) || self.waivers.contains(&habit.id))
    }

    /// Whether a long chapter can spare this rule's hits. What a person has set is kept to the letter.
    fn is_lenient(&self, rule: &Rule) -> bool {
        let Settings { allow, level, .. } = &self.settings;
        let is_set = allow.contains_key(&rule.id) || level.contains_key(&rule.id);
        rule.is_cliche() && !is_set && !self.has_only_offenders()
    }

    /// For each text, whether it is long enough for the clichés that are over their allowances.
    fn spared(&self, found: &[Spans], documents: &[Document]) -> Vec<bool> {
        let is_spared = |(index, document): (usize, &Document)| {
            let cliches = zip(self.rules(), found).filter(|(rule, _)| self.is_lenient(rule));
            let excess = cliches
                .map(|(rule, spans)| spans[index].len().saturating_sub(rule.allowance.threshold));
            excess.sum::<usize>() <= score::spare_cliches(document.words)
        };
        documents.iter().enumerate().map(is_spared).collect()
    }

    fn is_waived(&self, rule: &Rule, locator: &Locator, span: &Range<usize>) -> bool {
        let waives = |id: &String| self.waivers.contains(id);
        !self.waivers.is_empty() && (waives(&rule.id) || waives(&locator.id(&rule.id, span)))
    }

    /// The hits of rules that allow none, which `new` has and `old` had not.
    pub fn new_hard_tells(&self, old: &str, new: &str) -> Result<Vec<RuleResult>> {
        let hard = |text: &str| -> Result<Vec<RuleResult>> {
            let scan = self.scan(&[InputText::from(text)])?;
            let mut findings = scan.findings;
            findings.extend(scan.advice.into_iter().filter(RuleResult::is_spared));
            findings.retain(|found| found.rule_id != SCORE_RULE && found.threshold == 0.into());
            Ok(findings)
        };
        let mut brought = hard(new)?;
        if brought.is_empty() {
            return Ok(brought);
        }
        let before = hard(old)?;
        for finding in &mut brought {
            let Some(had) = before.iter().find(|had| had.rule_id == finding.rule_id) else {
                continue;
            };
            // An edit next to an old hit changes its id, so only a rise in the count is new.
            finding.count = finding.count.saturating_sub(had.count);
            let old_ids: BTreeSet<&String> = had.lines.iter().map(|hit| &hit.id).collect();
            finding.lines.sort_by_key(|hit| old_ids.contains(&hit.id));
            finding.lines.truncate(finding.count);
        }
        brought.retain(|finding| finding.count > 0);
        Ok(brought)
    }

    pub(super) fn rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.packs.iter().flat_map(|pack| &pack.rules)
    }

    /// The hits of each of [`Self::rules`].
    pub(super) fn find(&self, documents: &[Document], english: &[bool]) -> Result<Vec<Spans>> {
        let is_on = |rule: &Rule| !self.settings.off.contains(&rule.id) && !rule.finds_habits();
        let learned = self.rules().position(|rule| rule.id == LEARNED_RULE);
        let mut found: Vec<Spans> = self.rules().map(|_| Vec::new()).collect();
        let find = |(document, &is_english): (&Document, &bool)| {
            let (prose, mut by_rule) = (Prose::new(document), Vec::new());
            for pack in &self.packs {
                by_rule.extend(pack.find(document, &prose, is_english, is_on)?);
            }
            if let Some(learned) = learned {
                drop_learned_overlaps(&mut by_rule, learned);
            }
            Ok(by_rule)
        };
        let by_document = documents.par_iter().zip(english).map(find);
        for by_rule in by_document.collect::<Result<Vec<_>>>()? {
            for (all, spans) in found.iter_mut().zip(by_rule) {
                all.push(spans);
            }
        }
        for (rule, spans) in self.rules().zip(&mut found) {
            match rule.finder {
                Finder::Book(shape) if is_on(rule) => *spans = shape.find(documents, english),
                _ => {}
            }
        }
        Ok(found)
    }

    fn file(&self, source: &InputText, document: &Document, english: bool) -> FileScore {
        let is_calibrated = self.packs.iter().any(|pack| pack.is_built_in("tells"));
        let is_unjudged = self.waivers.contains(SCORE_RULE)
            || self.settings.off.iter().any(|id| id == SCORE_RULE)
            || self.settings.level.get(SCORE_RULE) == Some(&Level::Advice);
        let calibrated = is_calibrated.then(|| score::limit(SHIPPED.limit, document.words));
        FileScore {
            path: source.path.to_owned(),
            chapter: source.chapter,
            words: document.words,
            score: 0.0,
            max_score: self
                .settings
                .max_score
                .or(calibrated)
                .filter(|_| !is_unjudged),
            passed: true,
            english,
        }
    }

    fn has_only_offenders(&self) -> bool {
        matches!(&self.packs[..], [only] if only.is_built_in("offenders"))
    }

    fn level(&self, rule: &Rule) -> Level {
        // `em-dash` is only advice in a default scan, since people break it as often as models do.
        // Someone who asks for `offenders` alone wants each of its allowances enforced.
        let level = if self.has_only_offenders() {
            Level::Error
        } else {
            rule.level
        };
        self.settings.level.get(&rule.id).copied().unwrap_or(level)
    }

    /// Scores one rule's hits, and files them as a violation or as advice.
    fn judge(
        &self,
        rule: &Rule,
        spans: Spans,
        mut hits: Vec<Hit>,
        spared: &[bool],
        scan: &mut Scan,
    ) {
        if hits.is_empty() {
            return;
        }
        let granted = self.settings.allow.get(&rule.id).copied();
        let threshold = granted.unwrap_or(rule.allowance.threshold);
        let allowance = Allowance {
            threshold,
            ..rule.allowance
        };
        let level = self.level(rule);
        let count = spans.iter().map(Vec::len).sum();
        for hits in hits.chunk_by_mut(|a, b| a.source == b.source) {
            let file = &mut scan.files[hits[0].source];
            let in_file = spans[hits[0].source].len();
            let is_over = match allowance.basis {
                Basis::Chapter => in_file > allowance.threshold,
                Basis::Manuscript | Basis::PerPage => count > allowance.hits_in(scan.total_words),
            };
            let free = granted.map_or(0, |_| allowance.hits_in(file.words));
            let points = rule.weight * score::density(in_file.saturating_sub(free), file.words);
            let (each, is_over) = (points / in_file as f64, is_over && level == Level::Error);
            let fails = is_over && !(spared[hits[0].source] && self.is_lenient(rule));
            file.score += points;
            file.passed &= !fails;
            for hit in hits {
                hit.points = (each * 1e4).round() / 1e4;
                (hit.is_over, hit.fails) = (is_over, fails);
            }
        }
        let passed = !hits.iter().any(|hit| hit.fails);
        let is_notable =
            count > allowance.hits_in(scan.total_words) || hits.iter().any(|hit| hit.points > 0.0);
        let finding = RuleResult {
            rule_id: rule.id.clone(),
            phrase: rule.phrase.clone(),
            count,
            threshold: threshold.into(),
            basis: allowance.basis,
            density: allowance.density(count, scan.total_words),
            passed,
            level,
            why: rule.why.clone(),
            instead: rule.instead.clone(),
            lines: hits,
            spans,
            allowance: allowance.to_string(),
            gate: rule.gate,
            once: rule.once,
        };
        if !passed {
            scan.findings.push(finding);
        } else if is_notable {
            scan.advice.push(finding);
        } else {
            scan.allowed.push(finding);
        }
    }
}

fn is_habit(id: &str) -> bool {
    Pack::built_in(habits::PACK).is_some_and(|pack| pack.rules.iter().any(|rule| rule.id == id))
}

/// A learned phrase that touches another rule's hit would count the same words twice.
fn drop_learned_overlaps(by_rule: &mut [Vec<Range<usize>>], learned: usize) {
    let mut spans = std::mem::take(&mut by_rule[learned]);
    spans.retain(|span| {
        !by_rule.iter().any(|others| {
            let next = others.partition_point(|other| other.end <= span.start);
            others.get(next).is_some_and(|other| other.start < span.end)
        })
    });
    by_rule[learned] = spans;
}
