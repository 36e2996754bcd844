use serde_json::{Value, json};

use crate::books::*;
use crate::support::Scratch;

type Spoil = fn(&Scratch);

fn failing(result: &Value) -> Vec<&str> {
    let clauses = result.as_object().unwrap().iter();
    clauses
        .filter(|(_, holds)| **holds == false)
        .map(|(name, _)| name.as_str())
        .collect()
}

#[test]
fn each_clause_fails_alone_and_says_why() {
    let whole = finished();
    assert_eq!(untouched(&whole, "done", 0)["unmet"], json!([]));
    let cases: [(&str, i32, Spoil); 9] = [
        ("phase_is_done", 1, |book| {
            edit(
                book,
                STATE,
                "current = \"done\"",
                "current = \"final-pass\"",
            )
        }),
        ("final_pass_complete", 1, |book| {
            _ = book.run("state set-gate --no-final").expect(0)
        }),
        ("all_chapters_flagged", 1, |book| {
            remove(book, &chapter(2, "done.flag"))
        }),
        ("all_chapters_flagged", 1, |book| {
            _ = book.write(&chapter(4, "draft.md"), "An epilogue.")
        }),
        ("all_chapters_flagged", 1, |book| {
            _ = book
                .write(&chapter(2, "draft.md"), "# Two\n")
                .run("compile")
        }),
        ("knitting_gates_passed", 1, |book| {
            _ = book.write("working/reviews/knitting-50.md", " \n")
        }),
        ("compile_consistent", 1, |book| remove(book, COMPILED)),
        ("compile_consistent", 4, |book| {
            _ = book.write(COMPILED, [0, 159, 146, 0, 0])
        }),
        ("no_unresolved_blockers", 1, |book| {
            _ = book.write(&chapter(2, "critic-notes.md"), "BLOCKER: the ice\n")
        }),
    ];
    for (clause, code, spoil) in cases {
        let book = cloned(&whole);
        spoil(&book);
        let result = untouched(&book, "done", code);
        assert_eq!(failing(&result), [clause]);
        assert_eq!(result["unmet"][0]["clause"], clause);
    }
}

#[test]
fn the_commands_that_done_names_finish_a_book_that_only_needs_them() {
    let book = finished();
    edit(
        &book,
        STATE,
        "current = \"done\"",
        "current = \"final-pass\"",
    );
    edit(&book, STATE, ", \"final-pass\"]", "]");
    book.run("state set-gate --no-final").expect(0);
    remove(&book, COMPILED);
    for command in [
        "state complete-final-pass",
        "compile",
        "state advance-phase",
    ] {
        assert!(
            book.run("done --human")
                .stdout
                .ends_with(&format!("novel {command}\n")),
            "{command}"
        );
        book.run(command).expect(0);
    }
    book.run("done").expect(0);
}

#[test]
fn a_windows_checkout_is_still_done() {
    let book = cloned(&finished());
    for (path, bytes) in files(&book)
        .into_iter()
        .filter(|(_, bytes)| !bytes.is_empty())
    {
        book.write(
            &path,
            format!(
                "\u{feff}{}",
                String::from_utf8(bytes).unwrap().replace('\n', "\r\n")
            ),
        );
    }
    untouched(&book, "done", 0);
    untouched(&book, "state check", 0);
}

#[test]
fn compile_joins_the_drafts_without_their_notes() {
    let book = drafting();
    book.write(
        &chapter(1, "draft.md"),
        "---\nstatus: rough\n---\nOne.<!-- no -->\r\n",
    )
    .write(&chapter(2, "draft.md"), "Two.\n");
    assert_eq!(untouched(&book, "compile --check", 4)["diverged"], true);
    assert_eq!(
        book.run("compile").expect(0),
        json!({"compiled": COMPILED, "chapters": 3, "bytes": 14})
    );
    assert_eq!(book.read(COMPILED), "One.\n\n\nTwo.\n\n\n");
    untouched(&book, "compile --check", 0);
    untouched(&book, "compile", 0);
    book.run("state check").expect(0);
}

#[test]
fn the_view_does_not_claim_a_verdict_that_qa_never_gave() {
    let book = finished();
    book.write("working/config.toml", "effort = \"standard\"\n");
    assert_eq!(book.run("done --strict").expect(1)["qa_shipped"], true);
    let view = book.run("done --strict --human").stdout;
    assert!(view.contains("is not part of standard effort"), "{view}");
}

#[test]
fn a_note_that_waits_for_approval_is_priced_and_shown_as_what_is_next() {
    let book = finished();
    book.run("note 'Less rain.'").expect(0);
    let task = book.run("next").expect(0)["task"].take();
    let change = json!({"chapter": 1, "change": "It is dry.", "reach": "passages"});
    let reply = json!({"reading": "Less rain.", "rule": null, "pages": [], "chapters": [change]});
    let id = task["id"].as_str().unwrap();
    book.feed(&format!("submit {id}"), &reply.to_string());
    let run = book.run("run --price 2,10").expect(4);
    let reason = run["decisions"][0]["reason"].as_str().unwrap();
    assert!(reason.contains("cost about $"), "{reason}");
    let view = book.run("done --strict --human").stdout;
    assert!(view.contains("novel approve note-1"), "{view}");
    assert!(!view.contains("novel next"), "{view}");
}

#[test]
fn strict_wants_coherence_length_and_the_plans() {
    let book = finished();
    let result = untouched(&book, "done --strict", 1);
    assert_eq!(
        [
            &result["state_coherent"],
            &result["length_in_band"],
            &result["artefacts_complete"]
        ],
        [true, true, false]
    );
    assert!(
        result["unmet"]
            .as_array()
            .unwrap()
            .iter()
            .any(|unmet| unmet["reason"] == "no scenes.md: chapters 1–3")
    );
    for (last, in_band) in [(719, false), (720, true), (780, true), (781, false)] {
        book.write(&chapter(3, "draft.md"), words(last));
        let result = book.run("done --strict").expect(1);
        assert_eq!(
            [&result["state_coherent"], &result["length_in_band"]],
            [false, in_band],
            "{last}"
        );
    }
}

#[test]
fn a_waiver_covers_only_the_blockers_that_it_was_given_for() {
    let (book, notes) = (finished(), chapter(2, "critic-notes.md"));
    book.write(&notes, "## BLOCKER\n### B1 — Ice in August\n");
    book.run("waive blocker 2 --why 'it is a fable'").expect(0);
    assert_eq!(
        book.run("done").expect(0)["waivers"],
        json!([{"kind": "blocker", "id": "2", "why": "it is a fable"}])
    );
    book.write(
        &notes,
        "## BLOCKER\n### B1 — Ice in August\n### B2 — Pau is in two places\n",
    );
    let unmet = book.run("done").expect(1)["unmet"].take();
    assert!(
        matches!(&unmet.as_array().unwrap()[..], [only] if only["reason"].as_str().unwrap().ends_with("two places"))
    );
}
