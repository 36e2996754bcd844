//! A book stored by any release must open whole in every later one. Each archive in
//! `tests/stored` is a finished, model-written book in one format version, and is never remade.

use std::io::Cursor;

use crate::support::Scratch;

#[test]
fn a_book_stored_in_format_one_opens_with_its_verdicts_and_its_history() {
    let scratch = Scratch::new();
    let archive = Cursor::new(include_bytes!("../stored/format-1.zip"));
    zip::ZipArchive::new(archive)
        .unwrap()
        .extract(scratch.root())
        .unwrap();

    scratch.run("state check").expect(0);
    assert_eq!(
        scratch.run("wordcount").expect(0)["cumulative"]["current"],
        2_395
    );
    let strict = scratch.run("done --strict").expect(0);
    assert_eq!(strict["waivers"], serde_json::json!([]));
    assert!(scratch.run("next").expect(0)["task"]["role"].is_null());

    assert_eq!(
        scratch.run("gate status").expect(0)["chapters"][1]["genesis_floor"],
        8.2
    );
    assert_eq!(scratch.run("qa status").expect(0)["overall"], "SHIP");
    assert_eq!(
        scratch.run("history 2").expect(0)["versions"][1]["who"],
        "editor"
    );
    scratch.run("report").expect(0);
    assert!(scratch.read("report.html").contains("eleven dozen eggs"));

    scratch.run("history restore 2 1").expect(0);
    assert_eq!(
        scratch.run("status").expect(0)["chapters"][1]["status"],
        "stale"
    );
    assert_eq!(
        scratch.run("gate status").expect(0)["chapters"][1]["status"],
        "stale"
    );
}
