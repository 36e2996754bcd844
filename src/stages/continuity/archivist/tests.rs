use serde_json::{Value, json};

use super::*;
use crate::book::layout;
use crate::book::state::Chapter;
use crate::progress::done::done;
use crate::stages::continuity::{Claim, Reliance, impact};
use crate::stages::readers::fixes::decisions as contradictions;
use crate::task::{BookOptions, Job, Refusal, Windows};
use crate::testing::{Dice, book_of, passage};

const DRAFTS: [&str; 3] = [
    "Ida had lost her left thumb to a winch.\n\nShe padlocked the shed and told nobody why.\n",
    "The ferry was late.\n\nIda fumbled the coins, having no thumb to hold them.\n",
    "Ida hooked both thumbs in her belt.\n\nThe shed, when they broke in, was full of clocks.\n",
];

/// Answers the chapter's open task with these notes, and returns its prompt.
fn note(book: &mut Book, number: u32, notes: Value) -> Result<String, Refusal> {
    let Progress::Work(steps) = chapter(book, number)? else {
        panic!("chapter {number} is not due")
    };
    let mut reply = json!({"summary": "Ida goes about her day.", "gist": "A day.", "facts": []});
    for (key, value) in notes.as_object().unwrap() {
        reply[key] = value.clone();
    }
    let window = crate::task::window(book, crate::book::Role::Archivist)?;
    let prompt = steps[0].prompt(book)?.pack(book, window, &[])?.text;
    steps[0].accept(book, &reply.to_string()).map(|()| prompt)
}

fn fact(text: &str, quote: &str) -> Value {
    json!({"about": ["Ida"], "fact": text, "quote": quote})
}

/// The three chapters on record, and the id of the fact about the thumb.
fn recorded() -> (Book, String) {
    let mut book = book_of(&DRAFTS);
    let promise = json!({"id": "Locked shed!", "about": ["shed"], "promise": "What is in the shed?", "quote": "She padlocked the shed"});
    let facts = [
        fact("Ida has no left thumb.", "lost her left thumb"),
        fact("Ida is tall.", "she was very tall"),
    ];
    note(&mut book, 1, json!({"facts": facts, "promises": [promise]})).unwrap();
    let id = continuity::archive(&book, 1).unwrap().facts[0].id.clone();
    let prompt = note(
        &mut book,
        2,
        json!({"relies_on": [{"id": id, "quote": "no thumb to hold them"}]}),
    )
    .unwrap();
    assert!(
        prompt.contains(&format!("[{id}] Ida has no left thumb."))
            && prompt.contains("[locked-shed]")
    );
    let contradiction = json!({"fact": id, "quote": "hooked both thumbs", "why": "She has one."});
    let paid = json!({"id": "locked-shed", "quote": "was full of clocks"});
    note(
        &mut book,
        3,
        json!({"paid": [paid], "contradictions": [contradiction]}),
    )
    .unwrap();
    (book, id)
}

fn decisions(progress: Result<Progress>) -> Vec<Decision> {
    match progress.unwrap() {
        Progress::Waiting(decisions) => decisions,
        _ => Vec::new(),
    }
}

fn rule(book: &mut Book, kind: DecisionKind, subject: &str) -> Result<()> {
    let (subject, why) = (subject.to_owned(), "Meant.".to_owned());
    crate::planner::decisions::resolve(book, &Resolution { kind, subject, why })
}

fn promises_paid(book: &Book) -> bool {
    done(book, true)
        .unwrap()
        .unmet()
        .all(|(clause, _)| clause != "promises_paid")
}

#[test]
fn only_true_quotes_are_recorded_and_only_a_change_of_prose_reopens_the_record() {
    let (mut book, _) = recorded();
    let page = book
        .text(&layout::chapter_file(1, "continuity.md"))
        .unwrap()
        .unwrap();
    assert!(page.contains("> lost her left thumb") && !page.contains("tall"));
    book.write(&layout::draft(1), format!("<!-- check -->\n{}", DRAFTS[0]))
        .unwrap();
    assert!(chapter(&book, 1).unwrap().is_settled());
    book.write(&layout::draft(1), "Ida slept all day.").unwrap();
    let invented = note(
        &mut book,
        1,
        json!({"facts": [fact("Ida sings.", "she sang loudly")]}),
    );
    assert!(matches!(invented, Err(Refusal::Problems(_))));
}

#[test]
fn a_contradiction_needs_both_quotes_and_lasts_while_both_stand() {
    let (mut book, id) = recorded();
    let verify = |book: &Book, chapter, fact: &str, quote: &str| {
        let claim = Claim {
            fact: fact.to_owned(),
            quote: quote.to_owned(),
            why: String::new(),
        };
        continuity::verify(book, chapter, &claim).unwrap()
    };
    assert_eq!(
        verify(&book, 3, &format!("[{id}]"), "both thumbs")
            .unwrap()
            .fact_quote,
        "lost her left thumb"
    );
    assert_eq!(verify(&book, 3, &id, "three thumbs"), None);
    assert_eq!(verify(&book, 3, "F000000", "both thumbs"), None);
    assert_eq!(verify(&book, 1, &id, "her left thumb"), None);

    let found = decisions(contradictions(&book)).remove(0);
    assert!(
        found.reason.contains("hooked both thumbs") && found.reason.contains("lost her left thumb")
    );
    let mut waived = book.clone();
    rule(&mut waived, found.kind, &found.subject).unwrap();
    for (book, resolved) in [(&book, false), (&waived, true)] {
        let note = continuity::annotations(book, 3).unwrap().remove(0);
        assert_eq!(
            (&*note.quote, note.resolved),
            ("hooked both thumbs", resolved)
        );
    }
    assert_eq!(decisions(contradictions(&waived)), []);
    book.write(&layout::draft(1), "Ida was whole.").unwrap();
    assert_eq!(
        (
            decisions(contradictions(&book)),
            verify(&book, 3, &id, "both thumbs")
        ),
        (vec![], None)
    );
}

#[test]
fn cutting_a_payment_reopens_the_promise_until_it_is_waived() {
    let (mut book, _) = recorded();
    assert!(promises_paid(&book));
    book.write(&layout::draft(3), "Nobody went near the shed.")
        .unwrap();
    assert!(!promises_paid(&book));
    assert_eq!(
        decisions(promises(&book))[0].commands,
        ["novel waive promise locked-shed --why TEXT"]
    );
    assert!(
        rule(&mut book, DecisionKind::Promise, "shed")
            .unwrap_err()
            .hint()
            .contains("locked-shed")
    );
    rule(&mut book, DecisionKind::Promise, "locked-shed").unwrap();
    assert!(promises_paid(&book) && promises(&book).unwrap().is_settled());
}

#[test]
fn a_rewrite_keeps_the_ids_of_what_survives_and_lists_what_leaned_on_the_rest() {
    let (mut book, id) = recorded();
    assert_eq!(impact(&book, 1).unwrap().standing.len(), 2);
    book.write(
        &layout::draft(1),
        "Ida had lost an ear to a winch.\n\nShe nailed the shed shut.\n",
    )
    .unwrap();
    assert_eq!(
        impact(&book, 1).unwrap().affected(),
        2,
        "before the archivist, rewording counts"
    );

    let promise = json!({"id": "locked-shed", "about": [], "promise": "Why is it shut?", "quote": "nailed the shed shut"});
    let prompt = note(
        &mut book,
        1,
        json!({"facts": [fact("Ida has one ear.", "lost an ear")], "promises": [promise]}),
    );
    assert!(prompt.unwrap().contains("[locked-shed] promise"));
    let after = impact(&book, 1).unwrap();
    let passage = &after.changed[0].passages[0];
    assert_eq!((after.affected(), &after.changed[0].id), (1, &id));
    assert_eq!(
        (passage.chapter, passage.line, passage.how),
        (2, 3, Reliance::Relies)
    );
    assert!(promises_paid(&book) && chapter(&book, 2).unwrap().is_settled());

    book.write(&layout::draft(1), DRAFTS[0]).unwrap();
    note(&mut book, 1, json!({})).unwrap();
    assert_eq!(
        continuity::archive(&book, 1).unwrap().facts[0].id,
        id,
        "an undone edit restores the fact"
    );
}

#[test]
fn records_survive_a_split_that_renumbers_later_chapters() {
    let (mut book, _) = recorded();
    let fourth = Chapter {
        number: 4,
        ..book.state().chapters[2].clone()
    };
    book.state_mut().chapters.push(fourth);
    for from in [3, 2] {
        book.move_all(&[(
            layout::chapter_dir(from),
            Some(layout::chapter_dir(from + 1)),
        )])
        .unwrap();
        book.move_all(&[(
            layout::chapter_records(from),
            Some(layout::chapter_records(from + 1)),
        )])
        .unwrap();
    }
    for (number, half) in (1..).zip(DRAFTS[0].split("\n\n")) {
        book.write(&layout::draft(number), half).unwrap();
    }
    for number in [1, 2] {
        note(&mut book, number, json!({})).unwrap();
    }
    let promise = continuity::promises(&book).unwrap().remove(0);
    assert_eq!(
        (&*promise.id, promise.chapter, promise.paid_in),
        ("locked-shed", 2, Some(4))
    );
    let first = impact(&book, 1).unwrap();
    assert_eq!(
        (first.affected(), first.standing[0].passages[0].chapter),
        (0, 3)
    );
}

#[test]
fn a_chapter_larger_than_the_window_is_read_in_parts() {
    let prose = passage(&mut Dice::from("long"), 9_000);
    let mut book = book_of(&[&prose]);
    let windows = Windows::of(8_000);
    crate::task::open(&mut book, Job::Book(BookOptions::default()), Some(windows)).unwrap();
    let mut prompts = Vec::new();
    while !continuity::is_current(&book, 1).unwrap() {
        prompts.push(note(&mut book, 1, json!({})).unwrap());
        assert!(prompts.len() < 12);
    }
    assert!(
        prose
            .split("\n\n")
            .all(|paragraph| prompts.iter().any(|prompt| prompt.contains(paragraph)))
    );
    assert_eq!(
        continuity::archive(&book, 1)
            .unwrap()
            .summary
            .matches("Ida")
            .count(),
        prompts.len()
    );
}

fn imported(drafts: &[&str]) -> Book {
    let mut book = book_of(drafts);
    for number in 1..=drafts.len() as u32 {
        let meta = crate::book::ChapterMeta {
            imported: true,
            ..Default::default()
        };
        book.set_meta(number, meta).unwrap();
    }
    book
}

#[test]
fn an_authors_chapter_is_set_against_passages_that_nobody_recorded() {
    let mut book = imported(&[
        "Ida had green eyes.\n",
        "It was Monday.\n\nHer brown eyes shut.\n\nThat Friday ended at last.\n",
    ]);
    note(&mut book, 1, json!({})).unwrap();
    let claims = [
        ("Her brown eyes", "“Ida had green eyes”"),
        ("That Friday ended", "It was Monday"),
        ("Her brown eyes", "Ida had blue eyes"),
        ("Her brown eyes", "Her brown eyes"),
        ("Her grey eyes", "Ida had green eyes"),
    ];
    let claims =
        claims.map(|(quote, other)| json!({"quote": quote, "against": other, "why": "No."}));
    let prompt = note(&mut book, 2, json!({"contradictions": claims})).unwrap();
    assert!(prompt.contains("[Chapter 1]\nIda had green eyes."));
    let found = |book: &Book| {
        let found = continuity::contradictions(book).unwrap();
        Vec::from_iter(found.iter().map(ToString::to_string))
    };
    assert_eq!(
        found(&book),
        [
            "Chapter 2 has “Her brown eyes”, but chapter 1 has “Ida had green eyes”. No.",
            "Chapter 2 has “That Friday ended”, but it also has “It was Monday”. No."
        ]
    );
    assert!(chapters(&book, None).unwrap().is_settled());
    book.write(&layout::draft(1), "Ida had brown eyes.")
        .unwrap();
    assert_eq!(found(&book).len(), 1);
}

#[test]
fn facts_reach_a_chapter_that_names_nobody_however_many_there_are() {
    for others in [0, 600] {
        let mut book = book_of(&["It began.", "I rubbed my eyes, and crossed on the boat."]);
        let entry = |id: usize, about: &str, text: &str| continuity::Entry {
            id: format!("F{id}"),
            about: vec![about.to_owned()],
            text: text.to_owned(),
            ..Default::default()
        };
        let filler = (0..others).map(|n| entry(n, &format!("Extra{n}"), "Nothing of note."));
        let mut facts = Vec::from_iter(filler);
        let wanted = [
            entry(900, "Ida", "Ida cannot swim."),
            entry(901, "Ida", "Ida has green eyes."),
            entry(902, "Petrel", "Petrel, a boat, sank."),
        ];
        facts.splice(others / 2..others / 2, wanted.clone());
        let record = continuity::Archive {
            prose: Some(book.draft(1).unwrap().fingerprint()),
            facts,
            ..Default::default()
        };
        continuity::save(&mut book, 1, &record).unwrap();
        let windows = Some(Windows::of(8_000));
        crate::task::open(&mut book, Job::Book(BookOptions::default()), windows).unwrap();
        let critic = continuity::facts_section(&book, 2).unwrap();
        for shown in [critic, note(&mut book, 2, json!({})).unwrap()] {
            assert!(wanted.iter().all(|fact| shown.contains(&fact.text)));
        }
    }
}
