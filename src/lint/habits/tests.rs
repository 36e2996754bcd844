use super::PACK;
use crate::lint::{InputText, Linter, Pack, Scan};
use crate::testing::prose::{Dice, passage};

const CRUTCHES: &str = "It was just so, and really quite enough.";

fn linter(settings: &str) -> Linter {
    Linter::new(&toml::from_str(settings).unwrap(), |_| unreachable!()).unwrap()
}

fn read(linter: &Linter, texts: &[&str]) -> Scan {
    let texts = Vec::from_iter(texts.iter().map(|&text| InputText::from(text)));
    linter.scan_with_habits(&texts).unwrap()
}

fn found(scan: &Scan, rule: &str) -> Vec<(String, usize)> {
    let habits = scan.habits.iter().filter(|habit| habit.rule_id == rule);
    habits.map(|it| (it.phrase.clone(), it.count)).collect()
}

fn chapter(words: usize, sentences: &str) -> String {
    format!("{}\n\n{sentences}", passage(&mut Dice::from("a"), words))
}

#[test]
fn every_habit_keeps_to_its_examples() {
    for rule in &Pack::built_in(PACK).unwrap().rules {
        for (examples, is_found) in [(&rule.matches, true), (&rule.ignores, false)] {
            for example in examples {
                let found = found(&read(&linter(""), &[example]), &rule.id);
                assert_eq!(!found.is_empty(), is_found, "{example}");
            }
        }
    }
}

#[test]
fn crutch_words_are_told_by_their_rate_and_change_no_verdict() {
    let uses = "It was just so. ".repeat(13) + &"Ida really ran. ".repeat(7);
    let text = chapter(2_500, &uses);
    let scan = read(&linter(""), &[&text]);
    let expected = [("just".to_owned(), 13), ("really".to_owned(), 7)];
    assert_eq!(found(&scan, "crutch-word"), expected);
    assert!(scan.sarif().to_string().contains(r#"13 uses of \"just\""#));

    let without = linter("").scan(&[text.as_str().into()]).unwrap();
    let rest = Scan {
        habits: Vec::new(),
        ..scan
    };
    assert_eq!(format!("{rest:?}"), format!("{without:?}"));
    let long = read(&linter(""), &[&chapter(5_000, &uses)]);
    assert_eq!(found(&long, "crutch-word"), []);
}

#[test]
fn a_habit_can_be_switched_off_allowed_or_waived_but_not_made_to_fail() {
    let text = format!("{CRUTCHES} ").repeat(5);
    let words = |linter: &Linter| found(&read(linter, &[&text]), "crutch-word").len();
    for (settings, expected) in [
        ("", 3),
        ("packs = ['habits']", 3),
        ("packs = ['offenders']", 0),
        ("off = ['crutch-word']", 0),
        ("allow.crutch-word = 5", 0),
    ] {
        assert_eq!(words(&linter(settings)), expected, "{settings}");
    }
    let id = read(&linter(""), &[&CRUTCHES.repeat(9)]).habits[0]
        .id
        .clone();
    assert_eq!(words(&linter("").waiving([id])), 2);
    let strict = toml::from_str("level.crutch-word = 'error'").unwrap();
    assert!(Linter::new(&strict, |_| unreachable!()).is_err());
}

#[test]
fn a_second_spelling_is_found_in_another_chapter_and_a_second_name_is_not() {
    for (usual, other, is_variant) in [
        ("Katherine", "Katharine", true),
        ("Stephen", "Steven", true),
        ("Sarah", "Sara", true),
        ("Anne", "Ann", true),
        ("Michael", "Micheal", true),
        ("MacLeod", "McLeod", true),
        ("Zoë", "Zoe", true),
        ("Jake", "Jack", false),
        ("America", "American", false),
        ("Garvie", "Garvies", false),
        ("Englishman", "Englishmen", false),
        ("Anton", "Anson", false),
    ] {
        let first = format!("They sent for {usual}. It was late when {usual} came.");
        let second = format!("Nobody had thanked {other} for it.");
        let scan = read(&linter(""), &[&first, &second]);
        let sources = Vec::from_iter(scan.habits.iter().map(|habit| habit.lines[0].source));
        assert_eq!(sources, Vec::from_iter(is_variant.then_some(1)), "{other}");
        let both = format!("Nobody had told {usual} about {other}.");
        assert!(read(&linter(""), &[&first, &both]).habits.is_empty());
    }
}

#[test]
fn a_plain_word_echoes_at_its_third_use_and_speech_does_not() {
    let twice = "The heavy door stuck, so she put down her heavy bag";
    let thrice = format!("{twice} and leant on it with a heavy sigh.");
    let echoes = |text: &str| found(&read(&linter(""), &[text]), "word-echo");
    assert_eq!(echoes(&thrice), [("heavy".to_owned(), 3)]);
    assert_eq!(echoes(twice), []);
    assert_eq!(echoes(&format!("\"{thrice}\"")), []);
}
