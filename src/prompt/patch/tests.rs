use proptest::prelude::*;

use super::*;

const CHAPTER: &str = "The ferry was late. Odile counted the crates twice.\n\n\
    <!-- check the crates -->\n\n\
    <!-- lock -->Nobody had told the goats.<!-- /lock -->\n\n\
    The ferry came at noon, low in the water. She waved.\n\nIt rained.\n\nThe end.\n";

fn edit(find: &str, replace: &str) -> Edit {
    Edit {
        issue: 1,
        find: find.into(),
        replace: replace.into(),
    }
}

fn placed(source: &str, edits: &[Edit]) -> Vec<Placement> {
    let tells = |old: &str, new: &str| {
        let gained = new.contains("tapestry of") && !old.contains("tapestry of");
        Vec::from_iter(gained.then(|| "tapestry-of".to_owned()))
    };
    place(source, edits, &["low in the water".to_owned()], tells)
}

fn patched(source: &str, edits: &[Edit]) -> String {
    let placements = placed(source, edits);
    let splices = placements.iter().filter_map(|placement| match placement {
        Placement::Placed(splice) => Some(splice),
        _ => None,
    });
    apply(source, splices).unwrap()
}

#[test]
fn each_rule_refuses_its_edit() {
    let cases = [
        ("the barge", "x", Fault::NotFound),
        ("", "x", Fault::NotFound),
        ("check the crates", "x", Fault::NotFound),
        ("The ferry", "A boat", Fault::Ambiguous(2)),
        ("told the goats", "told the hens", Fault::Locked),
        ("twice.\n\n<!-- check the crates -->", "once.", Fault::Note),
        ("She waved.", "<!-- She waved.", Fault::Note),
        (
            "noon, low in",
            "noon, high in",
            Fault::Protected("low in the water".into()),
        ),
        (
            "It rained.",
            "A tapestry of rain.",
            Fault::NewTell("tapestry-of".into()),
        ),
    ];
    for (find, replace, fault) in cases {
        assert_eq!(
            placed(CHAPTER, &[edit(find, replace)]),
            [Placement::Refused(fault)],
            "{find}"
        );
    }
}

#[test]
fn matches_that_overlap_each_other_are_ambiguous() {
    let refused = Placement::Refused(Fault::Ambiguous(2));
    assert_eq!(placed("ha ha ha", &[edit("ha ha", "ho")]), [refused]);
}

#[test]
fn of_two_overlapping_edits_the_first_stands() {
    let edits = [
        edit("was late", "was early"),
        edit("late. Odile", "late. She"),
    ];
    assert_eq!(
        placed(CHAPTER, &edits)[1],
        Placement::Refused(Fault::Overlaps)
    );
    assert_eq!(
        patched(CHAPTER, &edits),
        CHAPTER.replace("was late", "was early")
    );
}

#[test]
fn an_edit_may_carry_a_strength_through_unaltered() {
    let edits = [edit(
        "at noon, low in the water.",
        "at one, low in the water, listing.",
    )];
    assert!(patched(CHAPTER, &edits).contains("at one, low in the water, listing."));
}

#[test]
fn an_editor_that_returns_its_input_changed_nothing() {
    assert_eq!(
        placed(CHAPTER, &[edit("She waved.", "She waved.")]),
        [Placement::Unchanged]
    );
}

#[test]
fn an_exact_match_wins_over_folded_ones() {
    let source = "It's hers. It’s hers. 'Yes.'";
    assert_eq!(
        patched(source, &[edit("It's hers", "Mine")]),
        "Mine. It’s hers. 'Yes.'"
    );
}

#[test]
fn a_folded_match_keeps_the_chapters_quote_marks() {
    let edits = [edit(
        "\"I don't care,\" she said",
        "\"I won't go,\" she said",
    )];
    assert_eq!(
        patched("“I don’t\ncare,” she said.", &edits),
        "“I won’t go,” she said."
    );
}

#[test]
fn a_cut_leaves_no_gap() {
    for (cut, gone) in [
        ("She waved.", " She waved."),
        ("The ferry was late.", "The ferry was late. "),
        ("It rained.", "It rained.\n\n"),
        ("The end.", "\n\nThe end."),
    ] {
        assert_eq!(
            patched(CHAPTER, &[edit(cut, "")]),
            CHAPTER.replace(gone, "")
        );
    }
}

#[test]
fn splices_from_a_damaged_record_are_not_applied() {
    let splice = |span| Splice {
        span,
        text: String::new(),
    };
    assert_eq!(apply("é", [&splice(0..1)]), None);
    assert_eq!(apply("abc", [&splice(0..2), &splice(1..3)]), None);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, ..crate::testing::seeded(3) })]

    #[test]
    fn no_edits_disturb_notes_or_locks(
        raw in prop::collection::vec((0..CHAPTER.len(), 0..30usize, "[a-zé<!%\" \n-]{0,8}"), 0..6)
    ) {
        let edits: Vec<Edit> = (raw.iter())
            .map(|(at, length, new)| edit(&CHAPTER[*at..CHAPTER.len().min(at + length)], new))
            .collect();
        prop_assert!(keeps_private(CHAPTER, &patched(CHAPTER, &edits)));
    }
}
