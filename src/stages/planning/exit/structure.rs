//! Exit rules for the beat sheet and the chapter outline.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::ExitReport;
use crate::book::manifest::{misnumbering, unlisted_folders};
use crate::book::state::Phase;
use crate::book::{Book, Unmet, chapter_list, layout};
use crate::command::Command;
use crate::error::Result;
use crate::markdown::sections::{Section, Sections, fold, mentions};

/// The fifteen beats, each with the other ways in which it is written.
pub const BEATS: [&[&str]; 15] = [
    &["Opening Image"],
    &["Theme Stated"],
    &["Set-Up", "setup"],
    &["Catalyst"],
    &["Debate"],
    &[
        "Break into Two",
        "break into 2",
        "break into ii",
        "break into act two",
        "break into act 2",
        "break into act ii",
    ],
    &["B Story"],
    &["Fun and Games"],
    &["Midpoint", "mid point"],
    &["Bad Guys Close In"],
    &["All Is Lost"],
    &["Dark Night of the Soul", "dark night"],
    &[
        "Break into Three",
        "break into 3",
        "break into iii",
        "break into act three",
        "break into act 3",
        "break into act iii",
    ],
    &["Finale"],
    &["Final Image", "closing image"],
];

/// "1,200 words", "~3k words" or "Target: 1200". The second group catches the end of a range.
static WORD_TARGETS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let number =
        r"([0-9]{1,3}(?:[, ][0-9]{3})+|[0-9]+(?:\.[0-9]+)?k?)( ?(?:[-–%]|to ) ?[0-9][0-9,]*|%)?";
    [
        format!(r"(?:(?:words|word count|target|length)[*_): ]*:|word count\.)[*_~≈ ]*{number}"),
        format!(r"{number}[*_ ]*words"),
    ]
    .map(|pattern| Regex::new(&pattern).expect("the pattern is valid"))
});

/// A plan binds while it is being made. Afterwards the author may change the target or reshape
/// the chapters, and what the plan then gets wrong is only worth a warning.
fn fail_during(phase: Phase, book: &Book, report: &mut ExitReport, path: &str, fault: String) {
    match book.state().phase.current <= phase {
        true => report.fail(path, fault),
        false => report.warn(path, fault),
    }
}

pub fn beat_sheet(book: &Book, report: &mut ExitReport) -> Result<()> {
    let path = layout::GENRE_STC;
    let Some(text) = report.require(book, path)? else {
        return Ok(());
    };
    let sections = Sections::of(&text);
    let missing = BEATS
        .iter()
        .filter(|names| sections.named(names).next().is_none());
    let missing: Vec<&str> = missing.map(|names| names[0]).collect();
    let targets = BEATS
        .iter()
        .map(|names| sections.named(names).find_map(word_target));
    let target = book.state().target() as f64;
    if !missing.is_empty() {
        report.fail(path, format!("has nothing for {}", missing.join(", ")));
    } else if !report.is_thorough && book.state().phase.current > Phase::Stc {
        return Ok(());
    } else if let Some(sum) = targets.sum::<Option<f64>>() {
        if (sum - target).abs() * 10.0 > target {
            let fault = format!("gives its beats {sum} words, which is not within 10% of {target}");
            fail_during(Phase::Stc, book, report, path, fault);
        }
    } else {
        report.warn(path, "does not seem to give every beat a word target");
    }
    if sections
        .named(&["crosswalk", "cross walk"])
        .next()
        .is_none()
    {
        report.warn(path, "has no crosswalk from the treatment to the beats");
    }
    Ok(())
}

pub fn word_target(beat: &Section) -> Option<f64> {
    let text = format!("{}\n{}", beat.label, beat.body).to_lowercase();
    let found = WORD_TARGETS
        .iter()
        .filter_map(|pattern| pattern.captures(&text));
    let first = found.min_by_key(|found| found.get(1).map(|number| number.start()))?;
    let number = first[1].replace([',', ' '], "");
    let scale = if number.ends_with('k') { 1000.0 } else { 1.0 };
    let words = number.trim_end_matches('k').parse::<f64>().ok()? * scale;
    first.get(2).is_none().then_some(words.round())
}

pub fn outline(book: &Book, report: &mut ExitReport) -> Result<()> {
    let chapters = &book.state().chapters;
    if chapters.is_empty() {
        report.unmet.push(Unmet::new(
            "no chapters are recorded in working/state.toml",
            Command::Next,
        ));
    }
    report
        .unmet
        .extend(misnumbering(chapters).map(|reason| Unmet::new(reason, Command::StateCheck)));
    let unlisted = unlisted_folders(book)?
        .into_iter()
        .map(|(number, _)| number)
        .collect();
    report.unmet.extend(Unmet::among(
        unlisted,
        "a folder that is not in the plan",
        Command::StateCheck,
    ));

    let path = layout::OUTLINE;
    let Some(text) = report.require(book, path)? else {
        return Ok(());
    };
    let sections = Sections::of(&text);
    let outcomes = sections.named(&["outcome"]).count();
    if outcomes == 0 {
        report.fail(path, "gives no chapter an Outcome");
    } else if outcomes < chapters.len() {
        let aimless = aimless_chapters(&sections);
        let fault = match aimless.is_empty() {
            true => format!(
                "gives an Outcome to only {outcomes} of {} chapters",
                chapters.len()
            ),
            false => format!("gives no Outcome to {}", chapter_list(&aimless)),
        };
        fail_during(Phase::ChapterPlanning, book, report, path, fault);
    }
    if !report.is_thorough {
        return Ok(());
    }
    let uncovered = uncovered_beats(&sections);
    if !uncovered.is_empty() {
        let fault = format!(
            "does not seem to give a chapter to {}",
            uncovered.join(", ")
        );
        report.warn(path, fault);
    }
    Ok(())
}

/// The chapters with no Outcome, where the outline's form shows them by giving others one.
fn aimless_chapters(outline: &Sections) -> Vec<u32> {
    let (mut aimed, mut aimless) = (BTreeSet::new(), Vec::new());
    for entry in outline.iter() {
        match chapter_number(&entry.label) {
            Some(number) if Sections::of(&entry.body).find("outcome").is_some() => {
                aimed.insert(number);
            }
            number => aimless.extend(number),
        }
    }
    aimless.retain(|number| !aimed.is_empty() && !aimed.contains(number));
    aimless
}

fn chapter_number(label: &str) -> Option<u32> {
    fold(label)
        .strip_prefix(" chapter ")?
        .split(' ')
        .next()?
        .parse()
        .ok()
}

/// Beats are assigned by name, by number, or as a range of either.
fn uncovered_beats(outline: &Sections) -> Vec<&'static str> {
    let mut covered = [false; BEATS.len()];
    for assignment in outline.named(&["beat", "stc"]) {
        let text = assignment.first_paragraph();
        let folded = fold(text);
        let numbers = folded
            .split(' ')
            .filter_map(|word| word.parse::<usize>().ok()?.checked_sub(1));
        let named =
            (0..BEATS.len()).filter(|&beat| BEATS[beat].iter().any(|name| mentions(&folded, name)));
        let beats: Vec<usize> = numbers
            .filter(|&beat| beat < BEATS.len())
            .chain(named)
            .collect();
        beats.iter().for_each(|&beat| covered[beat] = true);
        let is_range = text.contains(['–', '→'])
            || text
                .split('-')
                .skip(1)
                .any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
            || ["through", "to"].iter().any(|word| mentions(&folded, word));
        if let (true, Some(&first), Some(&last)) =
            (is_range, beats.iter().min(), beats.iter().max())
        {
            covered[first..=last].fill(true);
        }
    }
    BEATS
        .iter()
        .zip(covered)
        .filter(|(_, covered)| !covered)
        .map(|(names, _)| names[0])
        .collect()
}
