//! Which pairs a run owes, by what its own notes say of downsizing and quarantine.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::files::{FileKind, RunFile, of_kind};
use super::layout::{MOST_PAIRS, RunLayout};

pub struct Roster {
    /// The pairs that must have every step.
    pub pairs: BTreeSet<u32>,
    pub quarantined: BTreeSet<u32>,
    pub downsized: bool,
}

static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    let word = "(?:quarantined|downsized)";
    let before = r"(?:\b(?:no|not|non|never|none|zero|un)|n['’]t|(?:^|[,;:(] ?)0)[ -]?(?:pairs? )?(?:(?:is|are|was|were|been) )?";
    let after = r#"(?:[ _]pairs?)?[*"]*\s*[:=|?][\s*]*(?:(?:no|none|false|null|0)\b|\[\])"#;
    Regex::new(&format!("{before}{word}|{word}{after}")).expect("a valid pattern")
});

static PAIR_COUNT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\d+) pairs?\b").expect("a valid pattern"));

impl Roster {
    pub fn of(files: &[RunFile], layout: &RunLayout) -> Self {
        let (mut quarantined, mut size) = (BTreeSet::new(), None);
        for file in of_kind(files, FileKind::State) {
            let (name, text) = (file.name.to_lowercase(), file.text.to_lowercase());
            if name.contains("quarantin") && !DENIAL.is_match(&text) {
                quarantined.extend(file.pair.or_else(|| layout.pair.numbers(&text).next()));
            }
            if name.contains("downsiz") {
                size = size.or(Some(None));
            }
            for line in text.lines().filter(|line| !DENIAL.is_match(line)) {
                quarantined.extend(quarantined_in(line, layout));
                if line.contains("downsized") {
                    let count = PAIR_COUNT
                        .captures_iter(line)
                        .filter_map(|n| n[1].parse().ok());
                    size = Some(count.min().or(size.flatten()));
                }
            }
        }
        let has_steps = |file: &&RunFile| matches!(file.kind, FileKind::Step(_) | FileKind::Rollup);
        let mut pairs: BTreeSet<u32> = files
            .iter()
            .filter(has_steps)
            .filter_map(|f| f.pair)
            .collect();
        pairs.extend(&quarantined);
        // A run that was downsized to no stated size owes the pairs that it began.
        let owed: u32 = size.map_or(layout.pairs, |stated| stated.unwrap_or(1));
        for absent in 1..=MOST_PAIRS {
            pairs.extend((pairs.len() < owed as usize).then_some(absent));
        }
        Self {
            pairs: &pairs - &quarantined,
            quarantined,
            downsized: size.is_some(),
        }
    }
}

/// The pair just before the word, as in "pair 3: quarantined", or else all those after it.
fn quarantined_in(line: &str, layout: &RunLayout) -> Vec<u32> {
    let Some((before, after)) = line.split_once("quarantined") else {
        return Vec::new();
    };
    match layout.pair.numbers(before).last() {
        Some(pair) => vec![pair],
        None => layout.pair.numbers(after).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_statement_excuses_a_pair() {
        let layout = RunLayout::with(&toml::Table::new()).unwrap();
        let file = |name: &str, pair, kind, text: &str| RunFile {
            name: name.to_owned(),
            pair,
            kind,
            text: text.to_owned(),
        };
        let all = &[1, 2, 3, 4, 5, 6][..];
        for (note, owed) in [
            (
                "Pair 03 was QUARANTINED after three tries.",
                &[1, 2, 4, 5, 6][..],
            ),
            (
                "| pair_01 done | pair_02_step09.md | no | quarantined |",
                &[1, 3, 4, 5, 6],
            ),
            ("Quarantined: pair 2, pair 5", &[1, 3, 4, 6]),
            ("Pair 3 was not quarantined.", all),
            ("Pair 3 is done, 0 quarantined", all),
            ("pair 3 | quarantined: no", all),
            ("Pair 3 kept to the quarantine of old songs.", all),
            ("Downsized from 6 pairs to 3 pairs.", &[1, 2, 4]),
            ("The run was downsized.", &[4]),
            ("The run was not downsized.", all),
        ] {
            let files = [
                file("RUN_STATE.md", None, FileKind::State, note),
                file("pair_04_step06.md", Some(4), FileKind::Step(6), "Facets."),
            ];
            assert_eq!(
                Vec::from_iter(Roster::of(&files, &layout).pairs),
                owed,
                "{note}"
            );
        }
    }
}
