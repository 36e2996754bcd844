mod whole_book;

use proptest::prelude::*;

use super::calibration::{Calibration, Origin, Work};
use super::*;
use crate::error::{ErrorKind, Result};
use crate::testing::prose::{Dice, passage};

const PLAIN: &str = "\
The ferry was late, so Ida bought a pie and ate it on the slip. It had been mutton once.

\"You'll want the ten o'clock,\" the man in the hut said.

\"I wanted the nine.\"

He looked in his book as though the nine might be in there, and told her that it had a rope round \
its screw. She gave the crust to a gull and sat down on her case to wait.";

const SLOPPY: &str = "\
Elara's heart hammered against her ribs. The hall smelled of dust and something older, and a wave \
of dread washed over her. It wasn't fear. It was recognition.

\"You came,\" he murmured, his voice low, eyes gleaming. A smile tugged at his lips, a silent \
reminder of all that she had lost.

She took a deep breath. Something shifted in her chest, fragile and raw. Not hope. Not yet. The \
words hung in the air like a shroud, and for the first time in years the weight of the past felt \
palpable. Outside, the lamps cast long shadows.";

fn linter(settings: &str, pack: &str) -> Result<Linter> {
    Linter::new(&toml::from_str(settings).unwrap(), |_| Ok(pack.to_owned()))
}

fn own(rule: &str) -> Result<Linter> {
    linter(
        "packs = ['p.toml']",
        &format!("schema_version = 1\npack = 'mine'\n[[rule]]\nid = 'r'\n{rule}"),
    )
}

fn sources(texts: &[&str]) -> Vec<InputText> {
    let chapter = |(&text, number): (&&str, u32)| InputText {
        chapter: Some(number),
        ..text.into()
    };
    texts.iter().zip(1..).map(chapter).collect()
}

fn scan_with(settings: &str, texts: &[&str]) -> Scan {
    linter(settings, "").unwrap().scan(&sources(texts)).unwrap()
}

fn scan(texts: &[&str]) -> Scan {
    scan_with("", texts)
}

fn hits<'a>(scan: &'a Scan, rule: &str) -> Vec<&'a Hit> {
    scan.tells()
        .filter(|tell| tell.rule.rule_id == rule)
        .map(|tell| tell.hit)
        .collect()
}

fn filler(seed: &str, words: usize) -> String {
    passage(&mut Dice::from(seed), words)
}

#[test]
fn every_rule_explains_itself_and_keeps_to_its_examples() {
    for pack in Pack::all_built_in() {
        assert_eq!(pack.broken_examples().unwrap(), Vec::<String>::new());
        for rule in &pack.rules {
            assert!(
                !rule.why.is_empty() && !rule.instead.is_empty(),
                "{}",
                rule.id
            );
            let has_examples = !rule.matches.is_empty() && !rule.ignores.is_empty();
            assert!(has_examples || pack.name == "book", "{}", rule.id);
            let is_weighed = score::SHIPPED.weights.contains_key(&rule.id);
            let is_scored =
                matches!(pack.name.as_str(), "offenders" | "tells") && rule.is_calibrated;
            assert_eq!(
                is_weighed, is_scored,
                "{} is out of step with the calibration",
                rule.id
            );
        }
    }
}

#[test]
fn plain_prose_passes_and_slop_fails_on_its_score_alone() {
    assert_eq!(scan(&[PLAIN]).score, 0.0);
    let scan = scan(&[PLAIN, SLOPPY]);
    assert_eq!(scan.violations, [SCORE_RULE]);
    assert_eq!((scan.files[0].passed, scan.files[1].passed), (true, false));
    let points: f64 = scan.tells().map(|tell| tell.hit.points).sum();
    assert!(
        (points - scan.files[1].score).abs() < 0.02,
        "every point is located"
    );
}

#[test]
fn one_habit_alone_is_a_style() {
    let habit = "He shut the gate. Cold iron. Wet rust.\n\n".repeat(20);
    let scan = scan(&[&(filler("habit", 900) + "\n\n" + &habit)]);
    assert!(hits(&scan, "fragment-run").len() >= 20);
    assert!(!scan.files[0].is_over_score());
}

#[test]
fn typography_moves_neither_score_nor_ids() {
    let read = |text: &str| {
        let scan = scan(&[text]);
        (
            scan.score,
            scan.tells()
                .map(|tell| tell.hit.id.clone())
                .collect::<Vec<_>>(),
        )
    };
    for variant in [
        SLOPPY
            .replace("\"You", "“You")
            .replace('"', "”")
            .replace('\'', "’"),
        SLOPPY.replace('"', "'"),
        SLOPPY
            .replace("wave", "**wave**")
            .replace("deep", "_deep_")
            .replace("long", "<i>long</i>"),
        SLOPPY.replace("a ", "a\u{A0}").replace("of ", "of\n"),
        SLOPPY.replace("took a", "took <!-- a symphony of --> a"),
        format!("---\nmood: a tapestry of\n---\n# A Symphony of Salt\n\n{SLOPPY}\n\n* * *\n"),
        format!("**Chapter 3: Not Yet**\n\n{SLOPPY}"),
    ] {
        assert_eq!(read(&variant), read(SLOPPY), "{variant}");
    }
}

#[test]
fn a_hit_has_its_true_position_and_stays_in_its_paragraph() {
    let text = "# One\n\n“Café,” she said, and let *out* a\nbreath. She let out a\n\nbreath.";
    let pattern = own("pattern = 'let out a breath'\nthreshold = 0\nbasis = 'manuscript'").unwrap();
    for scan in [scan(&[text]), pattern.scan(&sources(&[text])).unwrap()] {
        let [hit] = &scan.findings[0].lines[..] else {
            panic!("{scan:?}")
        };
        assert_eq!(
            (hit.line, hit.column, &*hit.text),
            (3, 23, "let *out* a\nbreath")
        );
        assert_eq!(
            &text[hit.sentence.clone()],
            "“Café,” she said, and let *out* a\nbreath."
        );
    }
}

#[test]
fn each_basis_allows_its_threshold_and_no_more() {
    let (two, one) = (
        "A gull and a gull on ten yards of wall.",
        "A gull sat on the last ten yards of wall.",
    );
    for (allowance, passes) in [
        ("threshold = 3\nbasis = 'manuscript'", true),
        ("threshold = 2\nbasis = 'manuscript'", false),
        ("threshold = 2\nbasis = 'chapter'", true),
        ("threshold = 1\nbasis = 'chapter'", false),
        ("threshold = 3\nbasis = 'per_page'\npage_words = 20", true),
        ("threshold = 3\nbasis = 'per_page'\npage_words = 21", false),
        ("level = 'advice'", true),
    ] {
        let linter = own(&format!("pattern = 'gull'\n{allowance}")).unwrap();
        assert_eq!(
            linter.scan(&sources(&[two, one])).unwrap().is_clean(),
            passes,
            "{allowance}"
        );
    }
}

#[test]
fn python_patterns_run_within_their_scope() {
    let text = "‘Very, very well,’ said Ida’s aunt. It was very **very** late.";
    for (rule, expected) in [
        (
            r"pattern = '(?i)(?P<w>\b\w+),? (?P=w)\b'",
            &["Very, very", "very **very"][..],
        ),
        (
            "pattern = '(?i)very'\nscope = 'dialogue'",
            &["Very", "very"],
        ),
        ("pattern = '(?<!very )very'\nscope = 'narration'", &["very"]),
        ("pattern = 'Ida’s'", &["Ida’s"]),
        (r"pattern = '\*\*\w+'", &["**very"]),
        (r"pattern = 'x*|late\.\Z'", &[]),
    ] {
        let scan = own(&format!("{rule}\nlevel = 'advice'"))
            .unwrap()
            .scan(&sources(&[text]))
            .unwrap();
        let found: Vec<&str> = hits(&scan, "r")
            .iter()
            .map(|hit| hit.text.as_str())
            .collect();
        assert_eq!(found, expected, "{rule}");
    }
}

#[test]
fn a_malformed_pack_is_a_usage_error_that_names_the_fault() {
    let fine = "pattern = 'a'\nthreshold = 0\nbasis = 'chapter'";
    for (rule, fault) in [
        (format!("{fine}\ncolour = 1"), "colour"),
        (
            format!("{fine}\n[[rule]]\nid = 'r'\n{fine}"),
            "another rule",
        ),
        (format!("{fine}\npage_words = 9"), "page_words"),
        (format!("{fine}\nweight = nan"), "weight"),
        (format!("{fine}\nmatches = ['b']"), "does not match"),
        (format!("{fine}\nfind.what = 'a'"), "find"),
        (fine.replace("chapter", "per_page"), "page_words"),
        (fine.replace("threshold = 0", ""), "threshold"),
        (fine.replace('0', "-1"), "-1"),
        (fine.replace("'a'", "'('"), "rule `r`"),
    ] {
        let error = own(&rule).err().expect(&rule);
        assert_eq!(error.kind(), ErrorKind::Usage);
        assert!(
            error.located().starts_with("p.toml") && error.located().contains(fault),
            "{error}"
        );
    }
    assert!(linter("packs = ['p.toml']", "schema_version = 2\npack = 'mine'").is_err());
}

#[test]
fn a_pack_that_was_pasted_badly_is_told_the_cause() {
    for (line, cause) in [
        ("pattern = “a”", "curly quotes"),
        ("pattern =\u{A0}'a'", "no-break space"),
        ("pattern = 'a'\n```", "backticks"),
        ("pattern = 'a'\nthreshold = '1'", "without quotes"),
        (r#"pattern = "\ba\b""#, "single quotes"),
    ] {
        let error = own(&format!("level = 'advice'\n{line}")).err().expect(line);
        let said = format!("{error} {}", error.hint());
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn an_accent_matches_however_it_was_saved() {
    let spellings = ["caf\u{E9}", "cafe\u{301}"];
    for pattern in spellings {
        let linter = own(&format!("pattern = '{pattern}'\nlevel = 'advice'")).unwrap();
        let scan = linter.scan(&sources(&[&spellings.join(" or ")])).unwrap();
        let found = Vec::from_iter(hits(&scan, "r").into_iter().map(|hit| &*hit.text));
        assert_eq!(found, spellings);
    }
}

#[test]
fn a_pattern_that_backtracks_without_end_is_stopped() {
    let linter = own("pattern = '(a+)+\\1(?=b)'\nlevel = 'advice'").unwrap();
    let error = linter
        .scan(&sources(&[&format!("Fine.\n\n{}", "a".repeat(60))]))
        .unwrap_err();
    assert!(
        error
            .located()
            .contains("`r` backtracks too much; it was stopped at line 3"),
        "{error}"
    );
}

#[test]
fn em_dashes_fail_only_when_that_is_asked_for() {
    let text = ["She came—he went—it rained—and so on."];
    assert_eq!(scan(&text).advice[0].rule_id, "em-dash");
    assert!(scan(&text).is_clean());
    assert_eq!(
        scan_with("packs = ['offenders']", &text).violations,
        ["em-dash"]
    );
    assert_eq!(
        scan_with("level.em-dash = 'error'", &text).violations,
        ["em-dash"]
    );
}

#[test]
fn a_lone_cliche_in_a_long_chapter_is_shown_and_mended_but_does_not_fail() {
    let (one, two) = (
        "Ida let out a breath.",
        "Ida let out a breath. It spoke volumes.",
    );
    let chapter = |words, cliches| format!("{}\n\n{cliches}", filler("long", words));
    let long = chapter(1_200, one);
    let lone = scan(&[&long]);
    assert!(lone.is_clean() && lone.files[0].passed);
    assert!(lone.advice.iter().any(RuleResult::is_spared));
    assert_eq!(lone.heaviest(8)[0].rule.rule_id, "let-out-a-breath");
    let brought = linter("", "").unwrap().new_hard_tells("", &long).unwrap();
    assert_eq!(brought.len(), 1);

    assert!(!scan(&[&chapter(800, one)]).is_clean());
    assert_eq!(scan(&[&chapter(1_200, two)]).violations.len(), 2);
    assert!(scan(&[&chapter(4_200, two)]).is_clean());
    for strict in ["packs = ['offenders']", "allow.let-out-a-breath = 0"] {
        assert!(!scan_with(strict, &[&long]).is_clean(), "{strict}");
    }
}

#[test]
fn settings_switch_rules_off_and_change_allowances() {
    let text = ["He smirked at the cook. The cook smirked at him."];
    assert_eq!(scan(&text).violations, ["smirked"]);
    for settings in [
        "off = ['smirked']",
        "allow.smirked = 2",
        "level.smirked = 'advice'",
    ] {
        assert!(scan_with(settings, &text).is_clean(), "{settings}");
    }
    assert!(scan_with("max_score = 500", &[SLOPPY]).is_clean());
    assert!(scan_with("allow.body-check = 9", &[SLOPPY]).score < scan(&[SLOPPY]).score);
    assert_eq!(
        linter("off = ['vital-role', 'smirkd']", "")
            .unwrap()
            .unknown_rule(),
        Some("smirkd")
    );
}

#[test]
fn a_waiver_follows_its_words_through_edits_elsewhere() {
    let text = "The pump stopped and Ida let out a breath and sat down on the step.";
    let waiving = |id: &str, text: &str| {
        linter("", "")
            .unwrap()
            .waiving([id.to_owned()])
            .scan(&sources(&[text]))
            .unwrap()
    };
    let id = scan(&[text]).findings[0].lines[0].id.clone();
    assert_eq!(
        id, "let-out-a-breath@1b7278",
        "ids are stored in books, and must never change"
    );
    let moved = waiving(&id, &format!("{PLAIN}\n\nAt last {text}"));
    assert!(moved.is_clean() && moved.waived == 1);
    let second = format!("{text} Tom let out a breath too.");
    assert_eq!(waiving(&id, &second).findings[0].count, 1);
    assert!(waiving("let-out-a-breath", &second).is_clean());
    assert!(waiving(SCORE_RULE, SLOPPY).is_clean());
}

#[test]
fn only_a_hard_tell_that_an_edit_adds_is_new() {
    let linter = linter("", "").unwrap();
    let new = |text: &str| {
        let findings = linter
            .new_hard_tells("Ida let out a breath. She sat.", text)
            .unwrap();
        findings
            .iter()
            .flat_map(|found| &found.lines)
            .map(|hit| hit.text.clone())
            .collect::<Vec<_>>()
    };
    assert!(new("Then Tom let out a breath, his eyes wide, and smirked.").is_empty());
    assert_eq!(
        new("Ida let out a breath. She sat. The silence stretched."),
        ["The silence stretched"]
    );
}

#[test]
fn the_editor_gets_violations_first_and_one_hit_a_sentence() {
    assert!(
        scan(&["She took a deep breath."]).heaviest(5).is_empty(),
        "it passes"
    );
    let scan = scan(&[&format!("{SLOPPY} It spoke volumes.")]);
    let tells = scan.heaviest(50);
    assert_eq!(tells[0].rule.rule_id, "speaks-volumes");
    assert!(tells.iter().all(|tell| tell.rule.rule_id != "stock-name"));
    let mut sentences: Vec<_> = tells.iter().map(|tell| tell.hit.sentence.clone()).collect();
    sentences.sort_by_key(|sentence| sentence.start);
    assert!(
        sentences.len() > 5
            && sentences
                .windows(2)
                .all(|pair| pair[0].end <= pair[1].start)
    );
}

#[test]
fn the_gate_sees_which_measured_patterns_are_over() {
    let text = PLAIN.to_owned()
        + " It wasn't rain. It was sleet. She ran. It wasn't late. It was over. He left—at last.";
    let scan = scan(&[&text]);
    let measured = scan.measured();
    let counts: Vec<_> = measured
        .iter()
        .map(|m| (m.pattern, m.count, m.is_over()))
        .filter(|m| m.1 > 0)
        .collect();
    assert_eq!(counts, [(4, 1, false), (12, 2, true)]);
}

#[test]
fn a_flood_of_hits_is_counted_in_full_and_listed_in_part() {
    let flood = "He—".repeat(21_000) + " smirked.";
    let scan = scan_with("level.em-dash = 'error'", &[&flood, "So—he smirked."]);
    let dashes = &scan.findings[0];
    assert_eq!((&*dashes.rule_id, dashes.count), ("em-dash", 21_001));
    assert_eq!(dashes.lines.len(), 10_001);
    assert_eq!(dashes.lines[10_000].chapter, Some(2));
    assert_eq!(hits(&scan, "smirked").len(), 2);
    let measured = scan.measured().into_iter().find(|each| each.pattern == 4);
    assert_eq!(measured.unwrap().count, 21_001);

    let toml = "schema_version = 1\n[[device]]\nid = 'he'\npattern = 'He'\nmax_count = 20999";
    let ledger = DeviceLedger::parse("l.toml", toml).unwrap();
    let device = &ledger.audit(&sources(&[&flood])).unwrap().findings[0];
    assert_eq!((device.count, device.lines.len()), (21_000, 20_000));
}

#[test]
fn calibration_weighs_what_models_do_and_learns_no_subject_matter() {
    let work = |origin, folder: String, habit: &str| {
        let habit = format!("\n\nHe gave a wry smile. {habit}\n\n");
        let chapters = (0..5)
            .map(|n| filler(&format!("{folder}{n}"), 450) + &habit)
            .map(|text| text.as_str().into())
            .collect();
        Work {
            origin,
            folder,
            chapters,
        }
    };
    let people = (0..3).map(|n| work(Origin::Human, format!("author{n}_book"), ""));
    let habit = "His jaw tightened. Her phone rang in the eerie lift.";
    let models = (0..7).map(|n| work(Origin::Model, format!("set_model{n}_story{n}"), habit));
    let works: Vec<Work> = people.chain(models).collect();
    assert!(
        Calibration::new(&works[2..]).is_err(),
        "one author cannot be left out"
    );

    let calibration = Calibration::new(&works).unwrap();
    let weight = |id: &str| {
        calibration
            .rules
            .iter()
            .find(|rule| rule.rule_id == id)
            .unwrap()
            .weight
    };
    assert!(weight("body-check") > 2.0 && weight("stock-smile") == 0.0);
    assert_eq!(
        (
            calibration.left_out[0].auc,
            calibration.left_out[0].human_failed
        ),
        (1.0, 0.0)
    );
    assert!(!calibration.calibration_toml.contains("phone"));
}

proptest! {
    #![proptest_config(crate::testing::seeded(1))]

    #[test]
    fn every_hit_is_where_it_says(
        text in r#"(not |It was |n't|, |\. |—|"|'|’s |\n|\n\n|\*|é|潮|<!--|-->|&nbsp;|<i>|> |# |a |breath|his eyes |low|Chapter 3){0,50}"#,
    ) {
        let pack = "schema_version = 1\npack = 'mine'\n[[rule]]\nid = 'r'\npattern = '\\W\\w'\nlevel = 'advice'";
        static LINTER: std::sync::OnceLock<Linter> = std::sync::OnceLock::new();
        let linter = LINTER.get_or_init(|| linter("packs = ['offenders', 'tells', 'book', 'p']", pack).unwrap());
        for Tell { hit, .. } in linter.scan(&sources(&[&text, &text])).unwrap().tells() {
            let line = text.split('\n').nth(hit.line - 1).unwrap();
            let from_column: String = line.chars().skip(hit.column - 1).collect();
            prop_assert!(from_column.starts_with(hit.text.split('\n').next().unwrap()));
            prop_assert!(text[hit.sentence.clone()].contains(&hit.text));
        }
    }
}
