//! A ledger, which rations a book's own devices.

use std::collections::BTreeSet;
use std::iter::zip;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use self::ChapterLimit::{AllowedChapters, ReservedForChapter, RetiredAfterChapter};
use super::document::{Document, Spans};
use super::expression::{Expression, Prose};
use super::locate::{Locator, list_limit};
use super::rule_file::{check_version, malformed, parse_toml, too_slow};
use super::scan::{Hit, InputText};
use crate::error::Result;
use crate::text::{line_at, listed};

pub struct DeviceLedger {
    path: String,
    devices: Vec<Device>,
}

struct Device {
    id: String,
    line: usize,
    pattern: String,
    expression: Expression,
    min_count: Option<usize>,
    max_count: Option<usize>,
    limit: Option<ChapterLimit>,
}

/// The chapters in which a device may appear.
#[derive(Clone, Debug, Serialize, strum::IntoStaticStr)]
#[serde(untagged)]
#[strum(serialize_all = "snake_case")]
pub enum ChapterLimit {
    AllowedChapters(Vec<u32>),
    RetiredAfterChapter(u32),
    ReservedForChapter(u32),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LedgerFile {
    schema_version: Spanned<i64>,
    #[serde(default)]
    device: Vec<DeviceEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DeviceEntry {
    id: Spanned<String>,
    pattern: String,
    min_count: Option<usize>,
    max_count: Option<usize>,
    allowed_chapters: Option<Vec<u32>>,
    retired_after_chapter: Option<u32>,
    reserved_for_chapter: Option<u32>,
}

#[derive(Debug, Serialize)]
pub struct LedgerResult {
    pub total_words: usize,
    pub violations: Vec<String>,
    pub findings: Vec<DeviceResult>,
    /// The devices that are within their rations.
    pub advice: Vec<DeviceResult>,
    #[serde(skip)]
    pub texts: Vec<InputText>,
    /// The ledger's path.
    #[serde(skip)]
    pub(super) ledger: String,
}

/// How one device was used.
#[derive(Debug, Serialize)]
pub struct DeviceResult {
    pub device_id: String,
    pub pattern: String,
    pub count: usize,
    pub ration_kind: &'static str,
    pub max_count: Option<usize>,
    pub min_count: Option<usize>,
    pub bound: Option<ChapterLimit>,
    pub offending_chapters: Vec<u32>,
    pub passed: bool,
    pub lines: Vec<Hit>,
    #[serde(skip)]
    pub(super) line_in_ledger: usize,
}

impl DeviceLedger {
    pub fn parse(path: &str, toml: &str) -> Result<Self> {
        let devices = devices(toml).map_err(|error| error.at(path))?;
        Ok(Self {
            path: path.to_owned(),
            devices,
        })
    }

    /// A source with no chapter number takes its position, from 1.
    pub fn audit(&self, sources: &[InputText]) -> Result<LedgerResult> {
        let number = |(source, position): (&InputText, u32)| InputText {
            chapter: source.chapter.or(Some(position)),
            ..source.clone()
        };
        let texts: Vec<InputText> = zip(sources, 1..).map(number).collect();
        let documents = Vec::from_iter(texts.iter().map(|text| Document::new(&text.text)));
        let found = self.find(&documents)?;
        let locators: Vec<Locator> = (zip(&texts, &documents).enumerate())
            .map(|(index, (text, document))| Locator::new(index, text, document))
            .collect();
        let limit = list_limit(&found);
        let results = zip(&self.devices, &found).map(|(device, spans)| {
            let hits = zip(&locators, spans);
            let hits = hits.flat_map(|(locator, spans)| locator.hits(&device.id, spans, limit));
            device.result(spans.iter().map(Vec::len).sum(), hits.collect())
        });
        let (advice, findings): (Vec<_>, Vec<_>) = results.partition(|result| result.passed);
        let violations = findings.iter().map(|found| found.device_id.clone());
        Ok(LedgerResult {
            total_words: documents.iter().map(|document| document.words).sum(),
            ledger: self.path.clone(),
            texts: sources.to_vec(),
            violations: violations.collect(),
            findings,
            advice,
        })
    }

    /// The uses of each device.
    fn find(&self, documents: &[Document]) -> Result<Vec<Spans>> {
        let mut found = vec![Vec::new(); self.devices.len()];
        for document in documents {
            let prose = Prose::new(document);
            for (device, spans) in zip(&self.devices, &mut found) {
                let stopped = |slow| too_slow(&device.id, &self.path, document, &slow);
                spans.push(device.expression.find(&prose).map_err(stopped)?);
            }
        }
        Ok(found)
    }
}

fn devices(toml: &str) -> Result<Vec<Device>> {
    let file: LedgerFile = parse_toml(toml)?;
    check_version(toml, &file.schema_version)?;
    let mut ids = BTreeSet::new();
    let device = |entry: DeviceEntry| {
        let (id, at) = (entry.id.get_ref().clone(), entry.id.span().start);
        let device = match ids.insert(id.clone()) {
            true => Device::new(entry, line_at(toml, at)),
            false => Err("another device has this id".to_owned()),
        };
        device.map_err(|cause| malformed(toml, at, format!("device `{id}`: {cause}")))
    };
    file.device.into_iter().map(device).collect()
}

impl Device {
    fn new(entry: DeviceEntry, line: usize) -> Result<Self, String> {
        let limits = [
            entry.allowed_chapters.map(AllowedChapters),
            entry.retired_after_chapter.map(RetiredAfterChapter),
            entry.reserved_for_chapter.map(ReservedForChapter),
        ];
        let mut limits = limits.into_iter().flatten();
        let limit = limits.next();
        let problem = match (&limit, entry.min_count, entry.max_count) {
            _ if limits.next().is_some() => {
                "give only one of `allowed_chapters`, `retired_after_chapter` and `reserved_for_chapter`"
            }
            _ if entry.id.get_ref().trim().is_empty() => "the id is empty",
            (None, None, None) => "it has no ration; give `max_count`, `min_count` or its chapters",
            (_, Some(min), Some(max)) if min > max => "`min_count` is above `max_count`",
            (Some(AllowedChapters(chapters)), ..) if chapters.is_empty() => {
                "`allowed_chapters` is empty"
            }
            (Some(AllowedChapters(chapters)), ..) if chapters.contains(&0) => "chapters start at 1",
            (Some(RetiredAfterChapter(0) | ReservedForChapter(0)), ..) => "chapters start at 1",
            _ => {
                return Ok(Self {
                    id: entry.id.into_inner(),
                    line,
                    expression: Expression::new(&entry.pattern)?,
                    pattern: entry.pattern,
                    min_count: entry.min_count,
                    max_count: entry.max_count,
                    limit,
                });
            }
        };
        Err(problem.to_owned())
    }

    fn result(&self, count: usize, mut lines: Vec<Hit>) -> DeviceResult {
        let is_overspent = self.max_count.is_some_and(|max| count > max);
        let is_unspent = self.min_count.is_some_and(|min| count < min);
        let mut offending = BTreeSet::new();
        for hit in &mut lines {
            let limit = self.limit.as_ref();
            let is_barred = |&chapter: &u32| limit.is_some_and(|limit| !limit.admits(chapter));
            let astray = hit.chapter.filter(is_barred);
            hit.fails = is_overspent || astray.is_some();
            offending.extend(astray);
        }
        DeviceResult {
            device_id: self.id.clone(),
            line_in_ledger: self.line,
            pattern: self.pattern.clone(),
            count,
            ration_kind: match &self.limit {
                Some(limit) => limit.into(),
                None if is_unspent || self.max_count.is_none() => "min_count",
                None => "max_count",
            },
            max_count: self.max_count,
            min_count: self.min_count,
            bound: self.limit.clone(),
            passed: !is_overspent && !is_unspent && offending.is_empty(),
            offending_chapters: offending.into_iter().collect(),
            lines,
        }
    }
}

impl ChapterLimit {
    fn admits(&self, chapter: u32) -> bool {
        match self {
            AllowedChapters(chapters) => chapters.contains(&chapter),
            RetiredAfterChapter(last) => chapter <= *last,
            ReservedForChapter(only) => chapter == *only,
        }
    }
}

impl DeviceResult {
    /// The ration in words, such as "at most 3; not after chapter 9".
    pub fn ration(&self) -> String {
        let limit = self.bound.as_ref().map(|limit| match limit {
            AllowedChapters(chapters) => format!("only in chapters {}", listed(chapters)),
            RetiredAfterChapter(last) => format!("not after chapter {last}"),
            ReservedForChapter(only) => format!("only in chapter {only}"),
        });
        let least = self.min_count.map(|min| format!("at least {min}"));
        let most = self.max_count.map(|max| format!("at most {max}"));
        let parts: Vec<String> = [least, most, limit].into_iter().flatten().collect();
        parts.join("; ")
    }
}
