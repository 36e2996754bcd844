use serde_json::json;

use crate::books::*;

#[test]
fn any_version_can_be_compared_and_restored_and_a_restore_undone() {
    let book = drafting();
    for text in ["The ice held all night.\n", "The ice gave way at night.\n"] {
        book.write(&chapter(1, "draft.md"), text)
            .write(&chapter(2, "draft.md"), "");
        book.run("compile").expect(0);
    }
    book.write(COMPILED, "My own tinkering.\n");
    let listed = untouched(&book, "history manuscript/compiled.md", 0);
    let versions = listed["versions"].as_array().unwrap().iter();
    let rows: Vec<_> = versions
        .map(|version| json!([version["version"], version["who"], version["words"]]))
        .collect();
    assert_eq!(
        json!(rows),
        json!([[1, "tool", 5], [2, "tool", 6], [3, "person", 3]])
    );
    assert_eq!(untouched(&book, "history", 0)["files"][0]["versions"], 3);

    let diff = untouched(&book, &format!("history diff {COMPILED} 1 2"), 0)["diff"].take();
    assert!(
        diff.as_str()
            .unwrap()
            .contains("-The ice held all night.\n+The ice gave way at night.\n")
    );
    let view = book
        .run(&format!("history --human diff ./{COMPILED} 1 2"))
        .stdout;
    assert!(
        view.contains("The ice [-held all-] {+gave way at+} night."),
        "{view}"
    );

    let undo = book.run(&format!("history restore {COMPILED} 1")).expect(0)["undo"].take();
    assert!(book.read(COMPILED).starts_with("The ice held"));
    follow(&book, &undo);
    assert_eq!(book.read(COMPILED), "My own tinkering.\n");
    assert_eq!(
        untouched(&book, &format!("history restore {COMPILED} 3"), 0)["changed"],
        false
    );
}

#[test]
fn a_deleted_file_comes_back_byte_for_byte() {
    let book = drafting();
    let legacy = b"Caf\xe9 ferm\xe9.\r\n";
    book.write(COMPILED, legacy).run("compile").expect(0);
    remove(&book, COMPILED);
    assert_eq!(book.run("history").expect(0)["files"][0]["removed"], true);
    book.run("history restore manuscript/compiled.md 1")
        .expect(0);
    assert_eq!(
        files(&book)[&COMPILED.replace('/', std::path::MAIN_SEPARATOR_STR)],
        legacy
    );
}

#[test]
fn a_wrong_file_or_version_is_refused_with_a_way_out() {
    let book = drafting();
    for line in ["history 9", "history state.toml", "history manuscript"] {
        follow(&book, &untouched(&book, line, 3)["error"]["hint"]);
    }
    assert_eq!(
        untouched(&book, "history restore 1 2", 3)["error"]["hint"],
        "Give a number from 1 to 1."
    );
    untouched(&book, "history ../notes.md", 3);
}
