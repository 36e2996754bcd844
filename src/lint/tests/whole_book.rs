//! What shows only across chapters: repeats, habits and rationed devices.

use super::*;

#[test]
fn a_pet_phrase_is_a_habit_and_not_a_name_or_a_subject() {
    let chapters: Vec<String> = (0..4)
        .map(|n| {
            let [a, b] = ["a", "b"].map(|part| filler(&format!("{n}{part}"), 60));
            format!("{a} At the harbour office door, old Tom Garvie waited, and worried at a button. {b}")
        })
        .collect();
    let chapters: Vec<&str> = chapters.iter().map(String::as_str).collect();
    assert_eq!(scan(&chapters).pet_phrases, ["worried at a button"]);
    assert_eq!(hits(&scan(&chapters), "repeated-sentence").len(), 3);
    assert!(
        scan(&[&chapters.join("\n\n")]).pet_phrases.is_empty(),
        "it needs two chapters"
    );
}

#[test]
fn a_pasted_passage_is_found_where_it_repeats() {
    let (first, second) = (
        format!("{}\n\n{PLAIN}", filler("x", 41)),
        format!("{}\n\n{PLAIN}", filler("y", 30)),
    );
    let scan = scan(&[&first, &second]);
    assert_eq!(scan.violations, ["repeated-passage"]);
    let [hit] = &scan.findings[0].lines[..] else {
        panic!()
    };
    assert_eq!(
        (hit.chapter, &*hit.text),
        (Some(2), PLAIN.trim_end_matches('.'))
    );
}

#[test]
fn chapters_that_open_or_close_alike_are_marked() {
    let frames = [
        ("Dawn came late.", "Then she slept."),
        ("It froze at sunrise.", "Tom was asleep."),
        ("The morning was foul.", "Nobody slept."),
        ("Tom swore.", "He paid."),
    ];
    let chapters =
        frames.map(|(opening, closing)| format!("{opening} {} {closing}", filler(opening, 30)));
    let scan = scan(&chapters.each_ref().map(String::as_str));
    for rule in ["same-opening", "same-closing"] {
        let chapters: Vec<_> = hits(&scan, rule)
            .iter()
            .filter_map(|hit| hit.chapter)
            .collect();
        assert_eq!(chapters, [1, 2, 3], "{rule}");
    }
}

#[test]
fn another_language_is_noticed_and_not_linted_as_english() {
    let french = "Le bac était en retard, et elle ne savait pas si le pilote viendrait — ni quand. Elle acheta \
        une tourte et la mangea sur la cale, les pieds dans les algues, pendant que des enfants lui \
        jetaient des cailloux pour voir ce qui se passerait.";
    let chinese = "渡船晚了，她在码头上买了一个饼，坐在箱子上慢慢地吃。管船的人说九点的船坏了，要等十点的那一班才能过河。";
    for foreign in [french, chinese] {
        let alone = scan(&[foreign]);
        assert!(!alone.files[0].english && alone.is_clean() && alone.tells().count() == 0);
        let mixed = scan(&[PLAIN, foreign]);
        assert_eq!(hits(&mixed, "language-change")[0].chapter, Some(2));
    }
    assert!(scan(&[&format!("{PLAIN}\n\n\"Je ne sais pas,\" said the pilot.")]).is_clean());
    assert!(scan(&[&"word ".repeat(300)]).is_clean());
}

#[test]
fn a_ledger_rations_by_count_and_by_chapter() {
    let audit = |ration: &str| {
        let toml =
            format!("schema_version = 1\n[[device]]\nid = 'bell'\npattern = 'bell'\n{ration}");
        DeviceLedger::parse("l.toml", &toml)?.audit(&sources(&[
            "A bell.",
            "None.",
            "The bell, the bell.",
        ]))
    };
    for (ration, broken) in [
        ("max_count = 3\nmin_count = 3", None),
        ("allowed_chapters = [1, 3]", None),
        ("max_count = 2", Some(("max_count", vec![]))),
        ("min_count = 4", Some(("min_count", vec![]))),
        (
            "allowed_chapters = [2, 3]",
            Some(("allowed_chapters", vec![1])),
        ),
        (
            "retired_after_chapter = 2",
            Some(("retired_after_chapter", vec![3])),
        ),
        (
            "reserved_for_chapter = 2",
            Some(("reserved_for_chapter", vec![1, 3])),
        ),
    ] {
        let found = audit(ration).unwrap().findings.pop();
        assert_eq!(
            found.map(|found| (found.ration_kind, found.offending_chapters)),
            broken,
            "{ration}"
        );
    }
    for ration in [
        "",
        "min_count = 2\nmax_count = 1",
        "allowed_chapters = []",
        "reserved_for_chapter = 0",
        "reserved_for_chapter = 1\nretired_after_chapter = 1",
    ] {
        assert_eq!(
            audit(ration).unwrap_err().kind(),
            ErrorKind::Usage,
            "{ration}"
        );
    }
}
