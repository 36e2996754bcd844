//! A ledger, which rations a book's own devices.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::document::Document;
use super::expression::{Expression, Prose};
use super::locate::Locator;
use super::rule_file::{check_version, malformed, parse_toml, too_slow};
use super::scan::{Hit, Source};
use crate::error::Result;
use crate::text::listed;

pub struct Ledger {
    path: String,
    devices: Vec<Device>,
}

struct Device {
    id: String,
    pattern: String,
    expression: Expression,
    min_count: Option<usize>,
    max_count: Option<usize>,
    window: Option<Window>,
}

/// The chapters in which a device may appear.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Window {
    Allowed(Vec<u32>),
    RetiredAfter(u32),
    ReservedFor(u32),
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
pub struct Audit {
    pub total_words: usize,
    pub violations: Vec<String>,
    pub findings: Vec<Spending>,
    /// The devices that are within their rations.
    pub advice: Vec<Spending>,
}

/// How one device was used.
#[derive(Debug, Serialize)]
pub struct Spending {
    pub device_id: String,
    pub pattern: String,
    pub count: usize,
    pub ration_kind: &'static str,
    pub max_count: Option<usize>,
    pub min_count: Option<usize>,
    pub bound: Option<Window>,
    pub offending_chapters: Vec<u32>,
    pub passed: bool,
    pub lines: Vec<Hit>,
}

impl Ledger {
    pub fn parse(path: &str, toml: &str) -> Result<Self> {
        let devices = devices(toml).map_err(|error| error.at(path))?;
        Ok(Self {
            path: path.to_owned(),
            devices,
        })
    }

    /// A source with no chapter number takes its position, from 1.
    pub fn audit(&self, sources: &[Source]) -> Result<Audit> {
        let mut hits = vec![Vec::new(); self.devices.len()];
        let mut total_words = 0;
        for ((index, source), position) in sources.iter().enumerate().zip(1..) {
            let source = Source {
                chapter: source.chapter.or(Some(position)),
                ..*source
            };
            let document = Document::new(source.text);
            let (prose, locator) = (
                Prose::new(&document),
                Locator::new(index, &source, &document),
            );
            total_words += document.words;
            for (device, hits) in self.devices.iter().zip(&mut hits) {
                let spans = device.expression.find(&prose);
                let spans =
                    spans.map_err(|slow| too_slow(&device.id, &self.path, &document, &slow))?;
                hits.extend(spans.into_iter().map(|span| locator.hit(&device.id, span)));
            }
        }
        let spendings = self
            .devices
            .iter()
            .zip(hits)
            .map(|(device, hits)| device.spending(hits));
        let (advice, findings): (Vec<_>, Vec<_>) = spendings.partition(|spending| spending.passed);
        let violations = findings
            .iter()
            .map(|found| found.device_id.clone())
            .collect();
        Ok(Audit {
            total_words,
            violations,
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
        let windows = [
            entry.allowed_chapters.map(Window::Allowed),
            entry.retired_after_chapter.map(Window::RetiredAfter),
            entry.reserved_for_chapter.map(Window::ReservedFor),
        ];
        let mut windows = windows.into_iter().flatten();
        let window = windows.next();
        let problem = match (&window, entry.min_count, entry.max_count) {
            _ if windows.next().is_some() => {
                "give only one of `allowed_chapters`, `retired_after_chapter` and `reserved_for_chapter`"
            }
            (None, None, None) => "it has no ration; give `max_count`, `min_count` or its chapters",
            (_, Some(min), Some(max)) if min > max => "`min_count` is above `max_count`",
            (Some(Window::Allowed(chapters)), ..) if chapters.is_empty() => {
                "`allowed_chapters` is empty"
            }
            (Some(Window::Allowed(chapters)), ..) if chapters.contains(&0) => "chapters start at 1",
            (Some(Window::RetiredAfter(0) | Window::ReservedFor(0)), ..) => "chapters start at 1",
            _ => {
                return Ok(Self {
                    id: entry.id.into_inner(),
                    expression: Expression::new(&entry.pattern)?,
                    pattern: entry.pattern,
                    min_count: entry.min_count,
                    max_count: entry.max_count,
                    window,
                });
            }
        };
        Err(problem.to_owned())
    }

    fn spending(&self, mut lines: Vec<Hit>) -> Spending {
        let count = lines.len();
        let is_overspent = self.max_count.is_some_and(|max| count > max);
        let is_unspent = self.min_count.is_some_and(|min| count < min);
        let mut offending = BTreeSet::new();
        for hit in &mut lines {
            let astray = hit.chapter.filter(|&chapter| {
                self.window
                    .as_ref()
                    .is_some_and(|window| !window.admits(chapter))
            });
            hit.fails = is_overspent || astray.is_some();
            offending.extend(astray);
        }
        Spending {
            device_id: self.id.clone(),
            pattern: self.pattern.clone(),
            count,
            ration_kind: match self.window {
                Some(Window::Allowed(_)) => "allowed_chapters",
                Some(Window::RetiredAfter(_)) => "retired_after_chapter",
                Some(Window::ReservedFor(_)) => "reserved_for_chapter",
                None if is_unspent || self.max_count.is_none() => "min_count",
                None => "max_count",
            },
            max_count: self.max_count,
            min_count: self.min_count,
            bound: self.window.clone(),
            passed: !is_overspent && !is_unspent && offending.is_empty(),
            offending_chapters: offending.into_iter().collect(),
            lines,
        }
    }
}

impl Window {
    fn admits(&self, chapter: u32) -> bool {
        match self {
            Self::Allowed(chapters) => chapters.contains(&chapter),
            Self::RetiredAfter(last) => chapter <= *last,
            Self::ReservedFor(only) => chapter == *only,
        }
    }
}

impl Spending {
    /// The ration in words, such as "at most 3; not after chapter 9".
    pub fn ration(&self) -> String {
        let window = self.bound.as_ref().map(|window| match window {
            Window::Allowed(chapters) => format!("only in chapters {}", listed(chapters)),
            Window::RetiredAfter(last) => format!("not after chapter {last}"),
            Window::ReservedFor(only) => format!("only in chapter {only}"),
        });
        let least = self.min_count.map(|min| format!("at least {min}"));
        let most = self.max_count.map(|max| format!("at most {max}"));
        [least, most, window]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("; ")
    }
}
