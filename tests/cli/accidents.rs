//! What editors, git, sync services and slips of the hand do to a book's files.

use serde_json::json;

use crate::books::*;
use crate::support::Scratch;

const META: &str = "working/.novel/chapters/chapter-01/chapter.json";
const SPARES: &str = "working/.novel/history/records";
const SPEND: &str = "working/.novel/spend.json";

fn follow_the_hint(book: &Scratch, line: &str) {
    follow(book, &untouched(book, line, 3)["error"]["hint"]);
}

fn locks(book: &Scratch) -> Vec<bool> {
    let status = book.run("status").expect(0);
    let chapters = status["chapters"].as_array().unwrap().iter();
    chapters.map(|chapter| chapter["locked"] == true).collect()
}

#[test]
fn a_merge_conflict_is_named_and_never_printed() {
    let (book, draft) = (finished(), chapter(2, "draft.md"));
    book.write(&draft, words(148) + "<<<<<<< a\n=======\n>>>>>>> b\n");
    for line in ["compile", "compile --format epub", "compile --format docx"] {
        let error = untouched(&book, line, 3)["error"].take();
        assert_eq!([&error["path"], &error["line"]], [&json!(draft), &json!(2)]);
    }
    let refusal = untouched(&book, "state reconcile", 4);
    assert_eq!(refusal["discrepancies"], json!(["no-conflict-markers"]));
    assert_eq!(untouched(&book, "done", 1)["all_chapters_flagged"], false);
    assert_eq!(untouched(&book, "next", 4)["task"], json!(null));
}

#[test]
fn a_conflict_copy_is_reported_and_kept_from_prompts() {
    let book = drafting();
    let copy = "working/research/ice (conflicted copy 2030-01-02).md";
    book.write("working/research/ice.md", "Saws are long.\n")
        .write("working/research/ice 2.md", "Straw keeps it.\n")
        .write(copy, "Saws are blunt.\n");
    remove(&book, &chapter(1, "draft.md"));
    book.run("state reconcile").expect(0);
    for line in ["state check", "status"] {
        let wanted = json!([{"path": copy, "original": "working/research/ice.md"}]);
        assert_eq!(untouched(&book, line, 0)["conflict_copies"], wanted);
    }
    let prompt = untouched(&book, "next", 0)["task"]["prompt"].to_string();
    assert_eq!(
        ["are long", "Straw keeps", "are blunt"].map(|words| prompt.contains(words)),
        [true, true, false]
    );
}

#[cfg(unix)]
#[test]
fn an_editors_lock_stops_no_change_of_chapters() {
    let book = drafting();
    for number in [1, 3] {
        std::os::unix::fs::symlink("wen@desk.41", book.path(&chapter(number, ".#draft.md")))
            .unwrap();
    }
    for line in ["chapter move 1 2", "chapter remove 3", "state check"] {
        book.run(line).expect(0);
    }
    assert_eq!(book.read(&chapter(2, "draft.md")), words(100));
}

#[test]
fn a_checkout_with_other_line_ends_is_nobodys_edit() {
    let book = finished();
    assert_eq!(book.read("working/.gitattributes"), "/log.md merge=union\n");
    book.write(COMPILED, book.read(COMPILED).replace('\n', "\r\n"));
    assert_eq!(listed_in_history(&book, COMPILED)["who"], "tool");
    book.write(&chapter(1, "draft.md"), words(99));
    book.run("compile").expect(0);
    let listed = untouched(&book, &format!("history {COMPILED}"), 0);
    assert_eq!(listed["versions"].as_array().unwrap().len(), 2);
}

#[test]
fn a_lock_outlives_any_accident_to_its_record() {
    let book = drafting();
    book.run("chapter lock 1").expect(0);
    let sound = book.read(META);
    for damaged in [&b"{\"locked\": tr"[..], b"{\"locked\": 7}", b"\0\0\xff"] {
        book.write(META, damaged);
        follow_the_hint(&book, "status");
        assert_eq!(book.read(META), sound);
    }
    untouched(&book, &format!("state reconcile --record {META}"), 0);
    remove(&book, META);
    assert_eq!(locks(&book), [true, false, false]);
    book.run("chapter move 1 2").expect(0);
    assert_eq!(locks(&book), [false, true, false]);

    remove(&book, SPARES);
    book.write(META, "").run("state reconcile").expect(0);
    assert_eq!(locks(&book), [true, true, false]);
    assert!(book.read(META).contains("\"imported\": true"));
    // That commit gave the other record its spare copy again.
    remove(&book, &META.replace("01", "02"));
    assert_eq!(locks(&book), [true, true, false]);
}

#[test]
fn a_lost_verdict_is_never_taken_for_a_pass() {
    for record in ["chapters/chapter-02/gate.json", "qa/holds.json"] {
        let book = finished();
        book.write(&format!("working/.novel/{record}"), "{");
        follow_the_hint(&book, "done");
        untouched(&book, "done", 1);
    }
}

#[test]
fn what_was_spent_is_not_forgotten_with_its_record() {
    let book = drafting();
    let cost = || book.run("status").expect(0)["spend"]["total"]["cost"].take();
    book.write(SPEND, "{");
    let hint = untouched(&book, "state reconcile", 3)["error"]["hint"].to_string();
    assert!(hint.contains("dollars spent"), "{hint}");
    book.write(SPEND, r#"{"total": {"cost": 12.5}}"#);
    assert_eq!(cost(), 12.5);

    let call = json!({"provider": "p", "ending": "complete", "usage": {}, "cost": 1.5, "text": ""});
    book.write(
        "working/.novel/calls/premise@1.1.json",
        json!({"calls": [call, call]}).to_string(),
    );
    remove(&book, SPEND);
    assert_eq!(cost(), 3.0);
    book.write(SPEND, "{");
    follow_the_hint(&book, "status");
    assert_eq!(cost(), 3.0);
}

#[test]
fn the_history_mends_a_file_that_stops_every_other_command() {
    let book = Scratch::new();
    book.run("state init --title Ice --author Wen").expect(0);
    let sound = book.read("working/config.toml");
    for broken in ["author = Wen".to_owned(), "#".repeat((1 << 20) + 1)] {
        book.write("working/config.toml", broken);
        book.run("status").expect(3);
        book.run("history restore config.toml 1").expect(0);
        assert_eq!(book.read("working/config.toml"), sound);
    }
}

#[test]
fn a_mistyped_verb_is_not_taken_for_a_note() {
    let book = crate::books::drafting();
    for (word, meant) in [("lst", "list"), ("lsit", "list"), ("withdrew", "withdraw")] {
        let refusal = crate::books::untouched(&book, &format!("note {word}"), 2).to_string();
        assert!(
            refusal.contains(&format!("novel note {meant}")),
            "{refusal}"
        );
    }
    for note in ["Lost.", "Shorter", "-- list"] {
        book.run(&format!("note {note}")).expect(0);
    }
}

#[test]
fn a_spare_blank_line_leaves_the_compiled_book_current() {
    let book = crate::books::finished();
    let draft = crate::books::chapter(1, "draft.md");
    book.write(&draft, book.read(&draft) + "\n\n");
    book.run("done").expect(0);
}
