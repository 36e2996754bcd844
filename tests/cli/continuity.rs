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
