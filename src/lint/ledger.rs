//! A ledger, which rations a book's own devices.

use std::collections::BTreeSet;
use std::iter::zip;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use self::ChapterLimit::{AllowedChapters, ReservedForChapter, RetiredAfterChapter};
use super::document::Document;
use super::expression::{Expression, Prose};
use super::locate::Locator;
use super::rule_file::{check_version, malformed, parse_toml, too_slow};
use super::scan::{Hit, InputText};
use crate::error::Result;
use crate::text::listed;

pub struct DeviceLedger {
    path: String,
    devices: Vec<Device>,
}

struct Device {
    id: String,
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
        let mut hits = vec![Vec::new(); self.devices.len()];
        let mut total_words = 0;
        for ((index, source), position) in sources.iter().enumerate().zip(1..) {
            let source = InputText {
                chapter: source.chapter.or(Some(position)),
                ..source.clone()
            };
            let document = Document::new(&source.text);
            let prose = Prose::new(&document);
            let locator = Locator::new(index, &source, &document);
            total_words += document.words;
            for (device, hits) in self.devices.iter().zip(&mut hits) {
                let spans = device.expression.find(&prose);
                let spans =
                    spans.map_err(|slow| too_slow(&device.id, &self.path, &document, &slow))?;
                hits.extend(spans.into_iter().map(|span| locator.hit(&device.id, span)));
            }
        }
        let results = zip(&self.devices, hits).map(|(device, hits)| device.result(hits));
        let (advice, findings): (Vec<_>, Vec<_>) = results.partition(|result| result.passed);
        let violations = findings.iter().map(|found| found.device_id.clone());
        Ok(LedgerResult {
            total_words,
            texts: sources.to_vec(),
            violations: violations.collect(),
            findings,
            advice,
        })
    }
}

fn devices(toml: &str) -> Result<Vec<Device>> {
    let file: LedgerFile = parse_toml(toml)?;
    check_version(toml, &file.schema_version)?;
    let mut ids = BTreeSet::new();
    let device = |entry: DeviceEntry| {
        let (id, at) = (entry.id.get_ref().clone(), entry.id.span().start);
        let device = match ids.insert(id.clone()) {
            true => Device::new(entry),
            false => Err("another device has this id".to_owned()),
        };
        device.map_err(|cause| malformed(toml, at, format!("device `{id}`: {cause}")))
    };
    file.device.into_iter().map(device).collect()
}

impl Device {
    fn new(entry: DeviceEntry) -> Result<Self, String> {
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

    fn result(&self, mut lines: Vec<Hit>) -> DeviceResult {
        let count = lines.len();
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
