//! Which chapter of the file is which of the book, and when an update is refused.

use super::*;

#[test]
fn chapters_are_known_by_their_words_and_take_their_records_with_them() {
    let trip = Trip::of(&numbered(&[
        "red", "blue", "grey", "pink", "teal", "gold", "jade",
    ]));
    trip.project.must_change(|book| {
        (1..=7).try_for_each(|number| {
            let judged = book.draft(number)?.fingerprint();
            book.write_record(&layout::chapter_record(number, "verdict.json"), &judged)
        })
    });
    trip.edit(
        3,
        "The grey barge left grey5",
        "<!-- mine -->\n\nThe _grey_ barge left grey5",
    );
    let ids = [
        trip.suggest(3, "grey4 late", "grey4 soon"),
        trip.suggest(5, "teal1 late", "teal1 soon"),
    ];
    let grey = story("grey").replace("grey barge left grey5", "*grey* barge left grey5");
    let (first, second) = grey.split_at(grey.find("The grey barge left grey4").unwrap());
    let revised = chapters(&[
        ("Chapter 1", story("jade")),
        ("Chapter 2: Rust", story("red")),
        (
            "Chapter 3",
            story("blue").replace("blue2 late", "blue2 very late"),
        ),
        ("Chapter 4", first.to_owned()),
        ("Chapter 5", second.to_owned()),
        (
            "Chapter 6",
            story("pink") + &story("teal")[..story("teal").len() / 6 * 5],
        ),
        ("Chapter 7", story("plum")),
    ]);
    let updated = trip.markdown(&revised).unwrap();
    assert_eq!(
        changes(&updated),
        "7[Moved, Renamed] 1[Renamed] 2[Renamed, Revised] 3[Split, Renamed] 3[SplitOff] \
         4[Merged, Renamed] 0[Added] 6[Removed]"
    );
    let edit = &updated.chapters[2].edits;
    assert_eq!(
        (edit.words_added, edit.edits[0].added.as_str()),
        (1, "very")
    );
    let book = trip.book();
    let is_current = |number| {
        let judged = book.record(&layout::chapter_record(number, "verdict.json"));
        book.draft(number).unwrap().fingerprint() == *judged.unwrap()
    };
    assert_eq!([1, 2, 3, 4].map(is_current), [true, true, false, false]);
    assert_eq!(book.state().chapters[1].title, "Rust");
    assert_eq!(book.state().target(), book.words().unwrap());
    assert!(trip.draft(5).contains("<!-- mine -->\n\nThe _grey_ barge"));
    let waiting = |number| {
        suggestions::waiting(&book, number)
            .unwrap()
            .remove(0)
            .suggestion
            .id
    };
    assert_eq!([5, 6].map(waiting), ids);
    assert!(!trip.markdown(&revised).unwrap().changed);
}

#[test]
fn a_change_made_in_the_book_since_is_never_silently_undone() {
    for has_copy_line in [true, false] {
        let trip = Trip::of(&numbered(&["red", "blue"]));
        trip.suggest(1, "red0 late", "red0 soon");
        let docx = match has_copy_line {
            true => trip.export(),
            false => trip.export().replace("Copy with notes", "Draft"),
        };
        trip.edit(2, "blue1 late", "blue1 at dawn");
        let updated = trip
            .back(&docx.clone().replace("red3 late", "red3 last"))
            .unwrap();
        assert_eq!(changes(&updated), "1[Revised] 2[NewerInBook]");
        let both = docx.replace("(red3|blue4) late", "$1 last");
        assert_refused(trip.back(&both), "chapter 2 has changed since");
        assert!(trip.draft(2).contains("at dawn") && !trip.draft(2).contains("last"));
    }
}

#[test]
fn another_book_or_a_part_of_this_one_is_refused_unless_it_is_meant() {
    let trip = Trip::of(&numbered(&["red", "blue", "grey", "pink"]));
    assert_refused(
        trip.markdown(&numbered(&["teal", "gold", "jade", "plum"])),
        "almost no text",
    );
    let part = chapters(&[(
        "Chapter 3",
        story("grey").replace("grey1 late", "grey1 last"),
    )]);
    assert_refused(trip.markdown(&part), "lacks chapters 1–2, 4");
    let bring = |partial, force| {
        changes(
            &trip
                .bring("part.md", part.as_bytes(), Terms { partial, force })
                .unwrap(),
        )
    };
    assert_eq!(bring(true, false), "1[] 2[] 3[Revised] 4[]");
    assert_eq!(bring(false, true), "3[] 1[Removed] 2[Removed] 4[Removed]");
}

#[test]
fn an_update_can_be_undone_whole_and_an_idle_one_saves_nothing() {
    let trip = Trip::of(&numbered(&["red", "blue"]));
    let id = trip.suggest(1, "left red0 late", "left red0 early");
    let (before, sent) = (trip.draft(1), trip.export());
    assert!(trip.back(&sent).unwrap().undo.is_none());
    assert!(saved::list(&trip.project).unwrap().snapshots.is_empty());

    let undo = trip
        .back(&sent.accepting("late").accepting("early"))
        .unwrap()
        .undo
        .unwrap();
    assert_eq!(undo.to_string(), "novel snapshot restore before-update");
    assert_ne!(trip.draft(1), before);
    saved::restore(&trip.project, "before-update").unwrap();
    assert_eq!(
        (trip.draft(1), trip.state(&id)),
        (before, SuggestionState::Waiting)
    );
}
