//! Findings for people: each tell in its sentence, under why it is one and what to do.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::cli::envelope::Exit;
use crate::cli::outcome::Outcome;
use crate::cli::page::{COLUMNS, Page, Tone, bar, mark};
use crate::cli::wrap;
use crate::command::Command;
use crate::lint::{Habit, Hit, InputText, LedgerResult, RuleResult, SCORE_RULE, Scan};
use crate::text::times;

const NOTHING_SCANNED: &str = "Nothing was scanned: there is no prose here.";
const MARGIN: &str = "    │ ";
/// The most characters shown on each side of a hit, and of the hit itself.
const CONTEXT: usize = 70;
const LONGEST_HIT: usize = 200;
const VIOLATIONS_SHOWN: usize = 12;
const ADVICE_SHOWN: usize = 3;
const HABITS_SHOWN: usize = 6;
const SPARED: &str = "So few clichés in a long chapter are worth a look, but are no failure.";

#[derive(Clone, Copy)]
pub struct Options {
    pub all: bool,
    pub in_book: bool,
}

pub fn scan(scan: Scan, options: Options) -> Outcome {
    let outcome = Outcome::new(Exit::finding_if(!scan.is_clean()), &scan);
    let outcome = outcome.messages(messages(&scan));
    outcome.view(move |page| show_scan(page, &scan, options))
}

fn messages(scan: &Scan) -> Vec<String> {
    let (words, score) = (scan.total_words, scan.score);
    let length = crate::text::counted(words as u64, "word");
    let mut messages = vec![match scan.violations.as_slice() {
        _ if words == 0 => NOTHING_SCANNED.to_owned(),
        [] => format!("No rule fails in {length}. The score is {score}, and lower is better."),
        rules => format!("These rules fail in {length}: {}.", rules.join(", ")),
    }];
    if !scan.habits.is_empty() {
        let rules = scan.habits.iter().map(|habit| &habit.rule_id).dedup();
        messages.push(format!(
            "Habits to look at, which never fail: {}.",
            rules.format(", ")
        ));
    }
    let foreign = scan.files.iter().filter(|file| !file.english);
    let foreign: Vec<&str> = foreign.map(|file| file.path.as_str()).collect();
    if !foreign.is_empty() {
        messages.push(format!(
            "Not in English, so checked only for repeats, changes of language and your own patterns: {}.",
            foreign.join(", ")
        ));
    }
    messages
}

fn show_scan(page: &mut Page, scan: &Scan, options: Options) {
    // The worst comes last, since the end of the output is what stays on the screen.
    let advice = scan.advice.iter().rev();
    let (of_score, violations): (Vec<_>, Vec<_>) =
        (scan.findings.iter()).partition(|finding| finding.rule_id == SCORE_RULE);
    let mut unshown = 0;
    for habits in scan.habits.chunk_by(|a, b| a.rule_id == b.rule_id).rev() {
        unshown += habits_section(page, habits, &scan.texts, options);
    }
    for finding in advice.chain(violations) {
        unshown += section(page, finding, &scan.texts, options);
    }
    if scan.total_words > 0 {
        scores(page, scan);
    }
    for finding in of_score {
        page.gap();
        page.spans([mark(false), Tone::Bad.on(format!(" {SCORE_RULE}"))]);
        reasons(page, finding);
    }
    page.gap();
    let tone = match scan.is_clean() {
        _ if scan.total_words == 0 => Tone::Warn,
        true => Tone::Good,
        false => Tone::Bad,
    };
    for (index, message) in messages(scan).iter().enumerate() {
        page.paragraph(0, if index == 0 { tone } else { Tone::Warn }.on(message));
    }
    if unshown > 0 {
        page.line(Tone::Faint.on(format!("--all shows {unshown} more.")));
    }
    if options.in_book && !scan.is_clean() {
        let waive = Command::WaiveLint("ID".into());
        page.line(Tone::Faint.on(format!("To keep a hit, or all of a rule's: {waive}")));
    }
}

/// Returns how many hits it left out.
fn section(page: &mut Page, finding: &RuleResult, texts: &[InputText], options: Options) -> usize {
    let (sign, tone, limit) = match finding.passed {
        true => (Tone::Warn.on("•"), Tone::Warn, ADVICE_SHOWN),
        false => (mark(false), Tone::Bad, VIOLATIONS_SHOWN),
    };
    let hits = finding
        .lines
        .iter()
        .filter(|hit| finding.passed || hit.fails || options.all);
    let hits: Vec<&Hit> = hits
        .take(if options.all { usize::MAX } else { limit })
        .collect();
    let usage = match finding.passed {
        true => format!("  {}", times(finding.count)),
        false => format!("  {}, {}", times(finding.count), finding.allowance),
    };
    page.gap();
    page.spans([
        sign,
        Tone::Strong.on(format!(" {}", finding.rule_id)),
        Tone::Faint.on(usage),
    ]);
    reasons(page, finding);
    if finding.is_spared() {
        page.paragraph(2, Tone::Faint.on(SPARED));
    }
    for hit in &hits {
        show_hit(page, hit, &texts[hit.source].text, tone, options.in_book);
    }
    finding.lines.len() - hits.len()
}

/// One rule's habits, each with its places if they are few. Returns how many places it left out.
fn habits_section(
    page: &mut Page,
    habits: &[Habit],
    texts: &[InputText],
    options: Options,
) -> usize {
    let (first, mut shown) = (&habits[0], 0);
    page.gap();
    page.spans([
        Tone::Warn.on("•"),
        Tone::Strong.on(format!(" {}", first.rule_id)),
    ]);
    page.paragraph(2, &first.why);
    page.paragraph(2, Tone::Good.on(format!("Instead: {}", first.instead)));
    let most = if options.all {
        usize::MAX
    } else {
        HABITS_SHOWN
    };
    for habit in habits.iter().take(most) {
        let is_whole = options.all || habit.lines.len() <= ADVICE_SHOWN;
        let places = if is_whole { usize::MAX } else { 1 };
        page.paragraph(2, Tone::Warn.on(&habit.message));
        for hit in habit.lines.iter().take(places) {
            show_hit(
                page,
                hit,
                &texts[hit.source].text,
                Tone::Warn,
                options.in_book,
            );
            shown += 1;
        }
    }
    habits.iter().map(|habit| habit.lines.len()).sum::<usize>() - shown
}

fn reasons(page: &mut Page, finding: &RuleResult) {
    let RuleResult { why, phrase, .. } = finding;
    page.paragraph(2, if why.is_empty() { phrase } else { why });
    if !finding.instead.is_empty() {
        page.paragraph(2, Tone::Good.on(format!("Instead: {}", finding.instead)));
    }
}

fn scores(page: &mut Page, scan: &Scan) {
    let files = scan.files.iter().filter(|file| file.words > 0);
    let rows = files.map(|file| {
        let limit = file.max_score.filter(|_| file.english);
        let gauge = limit.map_or("".into(), |limit| bar(file.score / (2.0 * limit), 12));
        let limit = limit.map_or(String::new(), |limit| format!("{limit:.1}"));
        let score = format!("{:.1}", file.score);
        vec![
            mark(file.passed),
            file.path.as_str().into(),
            file.words.to_string().into(),
            score.into(),
            Tone::Faint.on(limit),
            gauge,
        ]
    });
    page.gap();
    page.table(&["", "file", ">words", ">score", ">limit", ""], rows);
}

pub fn audit(audit: LedgerResult) -> Outcome {
    let message = match audit.violations.as_slice() {
        _ if audit.total_words == 0 => NOTHING_SCANNED.to_owned(),
        [] => "Every device is within its ration.".to_owned(),
        broken => format!("Outside their rations: {}.", broken.join(", ")),
    };
    let outcome = Outcome::new(Exit::finding_if(!audit.violations.is_empty()), &audit);
    (outcome.message(&message)).view(move |page| show_audit(page, &audit, &message))
}

fn show_audit(page: &mut Page, audit: &LedgerResult, message: &str) {
    for device in audit.advice.iter().chain(&audit.findings) {
        let usage = format!("  {}; {}", times(device.count), device.ration());
        page.spans([
            mark(device.passed),
            Tone::Strong.on(format!(" {}", device.device_id)),
            Tone::Faint.on(usage),
        ]);
        for hit in device.lines.iter().filter(|hit| hit.fails) {
            show_hit(page, hit, &audit.texts[hit.source].text, Tone::Bad, false);
        }
    }
    page.gap();
    page.paragraph(0, message);
}

/// The position, in the form that editors open, then the sentence with the hit underlined. The
/// underline is drawn in characters, so it survives a pipe and `NO_COLOR`.
fn show_hit(page: &mut Page, hit: &Hit, text: &str, tone: Tone, with_id: bool) {
    let position = Tone::Accent.on(format!("    {}:{}:{}", hit.path, hit.line, hit.column));
    let id = with_id.then(|| Tone::Faint.on(format!("  {}", hit.id)));
    page.unbroken([position].into_iter().chain(id));
    let before = last_characters(&text[hit.sentence.start..hit.span.start], CONTEXT);
    let marked = first_characters(&hit.text, LONGEST_HIT);
    let after = match marked.ends_with('…') {
        true => String::new(),
        false => first_characters(&text[hit.span.end..hit.sentence.end], CONTEXT),
    };
    let sentence = [&*before, &marked, &after]
        .concat()
        .replace(['\n', '\t'], " ");
    let width = COLUMNS - MARGIN.width();
    for line in wrap::lines(&sentence, width, width) {
        let [start, end] = [before.len(), before.len() + marked.len()]
            .map(|edge| edge.clamp(line.start, line.end));
        let (lead, marked) = (&sentence[line.start..start], &sentence[start..end]);
        let (margin, rest) = (Tone::Faint.on(MARGIN), &sentence[end..line.end]);
        page.unbroken([margin.clone(), lead.into(), tone.on(marked), rest.into()]);
        if !marked.is_empty() {
            let underline = " ".repeat(lead.width()) + &"‾".repeat(marked.width());
            page.unbroken([margin, tone.on(underline)]);
        }
    }
}

fn first_characters(text: &str, count: usize) -> String {
    let Some((end, _)) = text.char_indices().nth(count) else {
        return text.to_owned();
    };
    format!("{}…", &text[..text[..end].rfind(' ').unwrap_or(end)])
}

fn last_characters(text: &str, count: usize) -> String {
    let Some((start, _)) = text.char_indices().nth_back(count) else {
        return text.to_owned();
    };
    let end = &text[start..];
    format!("…{}", end.split_once(' ').map_or(end, |(_, words)| words))
}
