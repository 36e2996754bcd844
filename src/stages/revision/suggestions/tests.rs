use super::*;
use crate::testing::{book_of, locked};

const DRAFT: &str =
    "# One\n\nThe mule just stopped. Ilse pulled at the rope.\n\nIt was noon. The well was dry.\n";

fn edit(find: &str, replace: &str) -> Edit {
    Edit {
        issue: 1,
        find: find.into(),
        replace: replace.into(),
    }
}

fn offer(book: &mut Book, find: &str, replace: &str) -> Option<String> {
    add(book, 1, Annotator::Critic, &edit(find, replace), "why").unwrap()
}

fn source(book: &Book) -> String {
    book.draft(1).unwrap().source.to_string()
}

#[test]
fn only_an_accepted_suggestion_changes_the_text() {
    let mut book = book_of(&[DRAFT]);
    assert_eq!(offer(&mut book, "was", "is"), None, "found twice");
    assert_eq!(offer(&mut book, "camel", "horse"), None);
    let cut = offer(&mut book, "just", "").unwrap();
    let noon = offer(&mut book, "noon", "dusk").unwrap();
    assert_eq!(source(&book), DRAFT);

    refuse(&mut book, &noon).unwrap();
    accept(&mut book, &cut).unwrap();
    assert_eq!(source(&book), DRAFT.replace(" just", ""));
    assert!(book.edited_by_person(1).unwrap());
    for id in [&cut, &noon, "nothing"] {
        assert!(accept(&mut book, id).is_err(), "{id}");
    }
    assert!(refuse(&mut book, &cut).is_err());
}

#[test]
fn a_refused_change_does_not_come_back_however_it_is_quoted() {
    use crate::stages::revision::{EditOrigin, Proposal, ProposedEdit, propose};
    let mut book = book_of(&[DRAFT]);
    let id = offer(&mut book, "noon", "dusk").unwrap();
    assert_eq!(offer(&mut book, "was noon", "was dusk"), None, "it waits");
    refuse(&mut book, &id).unwrap();
    assert_eq!(offer(&mut book, "It was noon.", "It was dusk."), None);
    assert!(offer(&mut book, "noon", "night").is_some());

    let (edit, reason) = (edit("noon. The", "dusk. The"), String::new());
    let proposal = Proposal {
        origin: EditOrigin::Critic,
        edits: vec![ProposedEdit {
            edit,
            reason,
            exempt: true,
        }],
        protected: Vec::new(),
    };
    propose(&mut book, 1, proposal).unwrap();
    assert_eq!(source(&book), DRAFT, "nor does the pipeline make it");
}

#[test]
fn a_suggestion_follows_its_words_and_is_dropped_with_them() {
    let cases = [
        (
            "Ilse pulled",
            "Ilse hauled",
            DRAFT.replace("The mule", "At last the ass"),
            Some("Ilse hauled at"),
        ),
        (
            "Ilse pulled",
            "Ilse hauled",
            format!("Ilse pulled up. {DRAFT}"),
            Some("stopped. Ilse hauled at"),
        ),
        (
            "Ilse pulled",
            "Ilse hauled",
            DRAFT.replace("Ilse", "Ada") + "Later Ilse pulled out.",
            None,
        ),
        ("the rope", "the rein", DRAFT.replace("rope", "ropes"), None),
        (
            "It was noon.",
            "It was noon. Flies came.",
            DRAFT.replace("noon.", "noon. Flies came."),
            None,
        ),
        (
            "noon",
            "dusk",
            DRAFT.replace("It was noon.", "<!-- lock -->It was noon.<!-- /lock -->"),
            None,
        ),
        (
            "noon",
            "dusk",
            DRAFT.replace("It was noon.", "<!-- It was noon. -->"),
            None,
        ),
    ];
    for (find, replace, by_hand, expected) in cases {
        let mut book = book_of(&[DRAFT]);
        let id = offer(&mut book, find, replace).unwrap();
        book.write(&layout::draft(1), &by_hand).unwrap();
        assert_eq!(
            waiting(&book, 1).unwrap().len(),
            expected.iter().len(),
            "{by_hand}"
        );
        assert_eq!(accept(&mut book, &id).is_ok(), expected.is_some());
        assert!(
            source(&book).contains(expected.unwrap_or(&by_hand)),
            "{by_hand}"
        );
    }
}

#[test]
fn other_quotation_marks_are_the_same_words() {
    let mut book = book_of(&["She said, \"It's late.\" He left.\n"]);
    let id = offer(&mut book, "\"It's late.\"", "\"It's time.\"").unwrap();
    book.write(&layout::draft(1), "She said, “It’s late.” He left.\n")
        .unwrap();
    accept(&mut book, &id).unwrap();
    assert_eq!(source(&book), "She said, “It’s time.” He left.\n");
}

#[test]
fn accepting_drops_an_overlap_and_keeps_its_neighbours() {
    let mut book = book_of(&[DRAFT]);
    let edits = [
        ("The mule just stopped.", "The beast lay down."),
        ("It was noon.", "Night fell."),
        ("Ilse pulled at the rope.", "Ilse swore."),
        ("just", "simply"),
    ];
    let [first, last, between, inside] = edits.map(|(a, b)| offer(&mut book, a, b).unwrap());
    assert_eq!(accept(&mut book, &first).unwrap(), [inside]);
    for id in [last, between] {
        assert!(accept(&mut book, &id).unwrap().is_empty());
    }
    assert_eq!(
        source(&book),
        "# One\n\nThe beast lay down. Ilse swore.\n\nNight fell. The well was dry.\n"
    );
}

#[test]
fn the_author_may_use_their_own_words_but_not_in_a_locked_chapter() {
    let mut book = book_of(&[DRAFT]);
    let [cut, noon] =
        [("just", ""), ("noon", "dusk")].map(|(a, b)| offer(&mut book, a, b).unwrap());
    assert!(reword(&mut book, &cut, "just").is_err());
    reword(&mut book, &cut, " simply ").unwrap();
    assert_eq!(source(&book), DRAFT.replace("just", "simply"));
    book.set_meta(1, locked()).unwrap();
    assert!(accept(&mut book, &noon).is_err());
}

#[test]
fn suggestions_survive_a_split_a_move_and_a_merge() {
    let mut book = book_of(&[DRAFT]);
    let chapters = book.state().chapters.clone();
    book.state_mut().set_chapters(chapters);
    let edits = [("mule", "ass"), ("It was noon", "It was dusk")];
    let [early, late] = edits.map(|(a, b)| offer(&mut book, a, b).unwrap());
    let ids = |book: &Book, chapter| {
        let placed = waiting(book, chapter).unwrap().into_iter();
        Vec::from_iter(placed.map(|it| it.suggestion.id)).join(" ")
    };
    crate::chapters::split(&mut book, 1, "It was noon", None).unwrap();
    assert_eq!([ids(&book, 1), ids(&book, 2)], [&*early, &*late]);
    crate::chapters::relocate(&mut book, 2, 1).unwrap();
    assert_eq!([ids(&book, 1), ids(&book, 2)], [&*late, &*early]);
    crate::chapters::merge(&mut book, 1, 2).unwrap();
    assert_eq!(ids(&book, 1), format!("{late} {early}"));
    accept(&mut book, &early).unwrap();
    assert!(source(&book).contains("The ass just"));
}
