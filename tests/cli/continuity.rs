//! `novel chapter impact`, and promises through the commands that reshape a book.

use serde_json::{Value, json};

use crate::support::Scratch;

fn record(scratch: &Scratch, chapter: u32, mut record: Value) {
    record["prose"] = "0".repeat(64).into();
    let path = format!("working/.novel/chapters/chapter-{chapter:02}/continuity.json");
    scratch.write(&path, record.to_string());
}

#[test]
fn impact_follows_a_promise_through_a_merge_and_an_edit() {
    let scratch = Scratch::new();
    let text = "# Chapter 1\n\nIda woke late.\n\n# Chapter 2\n\nShe padlocked the shed.\n\n\
                # Chapter 3\n\nIt rained.\n\nThe shed was full of clocks.\n";
    scratch
        .write("book.md", text)
        .run("import book.md")
        .expect(0);
    scratch.run("chapter impact 2").expect(1);
    scratch.run("chapter impact 4").expect(2);

    record(
        &scratch,
        2,
        json!({"promises": [{"id": "shed", "text": "Why?", "quote": "padlocked the shed"}]}),
    );
    record(
        &scratch,
        3,
        json!({"paid": [{"id": "shed", "quote": "full of clocks"}]}),
    );
    scratch.run("chapter merge 1 2").expect(0);
    assert_eq!(
        scratch.run("chapter impact 1").expect(0)["standing"][0]["id"],
        "shed"
    );

    scratch.write("working/manuscript/chapter-01/draft.md", "Ida woke late.\n");
    let passage = &scratch.run("chapter impact 1").expect(4)["changed"][0]["passages"][0];
    assert_eq!(
        (&passage["chapter"], &passage["how"]),
        (&json!(2), &json!("pays"))
    );
    assert!(
        scratch
            .run("chapter impact 1 --human")
            .stdout
            .contains("full of clocks")
    );
}

#[test]
fn the_archivist_alone_finds_a_change_of_eye_colour_in_an_imported_book() {
    let scratch = Scratch::new();
    let text = "# Chapter 1\n\nIda had green eyes.\n\n# Chapter 2\n\nI shut my brown eyes.\n";
    scratch
        .write("book.md", text)
        .run("import book.md")
        .expect(0);
    let check = "gate all --continuity-only";
    let slip =
        json!({"quote": "my brown eyes", "against": "had green eyes", "why": "They change."});
    for found in [json!([]), json!([slip])] {
        let task = scratch.run(check).expect(1)["task"].take();
        let reply = json!({"summary": "Ida goes about her day.", "gist": "A day.", "facts": [], "contradictions": found});
        let submit = format!("submit {} --file reply.json", task["id"].as_str().unwrap());
        scratch
            .write("reply.json", reply.to_string())
            .run(&submit)
            .expect(0);
    }
    let found = scratch.run(check).expect(4)["contradictions"][0].take();
    assert_eq!(
        (
            &found["quote"],
            &found["other_quote"],
            &found["other_chapter"]
        ),
        (&json!("my brown eyes"), &json!("had green eyes"), &json!(1))
    );
    let holds = || scratch.run("done --strict").expect(1)["no_known_contradictions"] == true;
    assert!(!holds());
    let id = found["id"].as_str().unwrap();
    scratch
        .run(&format!("waive contradiction {id} --why Lenses"))
        .expect(0);
    assert!(holds());
    scratch.run(check).expect(0);
}

#[test]
fn an_imported_manuscript_is_offered_a_reading_and_not_the_pipelines_next_step() {
    let scratch = Scratch::new();
    let text = "# Chapter 1\n\nIda woke.\n\n# Chapter 2\n\nIt rained.\n";
    scratch
        .write("book.md", text)
        .run("import book.md")
        .expect(0);
    assert_eq!(scratch.run("status").expect(0)["due"], json!([]));
    scratch.run("report").expect(0);
    for view in [
        scratch.run("status --human").stdout,
        scratch.read("report.html"),
    ] {
        assert!(view.contains("novel gate all --evaluate-only"), "{view}");
        assert!(!view.contains("knitting") && !view.contains("novel next"));
    }
}
