//! `rename` and `snapshot`, on a book that the last release finished.

use crate::books::{edit, untouched};
use crate::support::Scratch;

const DRAFT: &str = "working/manuscript/chapter-01/draft.md";

fn finished() -> Scratch {
    let book = Scratch::new();
    let stored = std::io::Cursor::new(include_bytes!("../stored/format-1.zip"));
    zip::ZipArchive::new(stored)
        .unwrap()
        .extract(book.root())
        .unwrap();
    book
}

#[test]
fn a_rename_keeps_a_stored_book_finished_and_its_snapshot_undoes_it() {
    let book = finished();
    let original = book.read(DRAFT);
    untouched(&book, "rename Oliver Martin --dry-run", 0);
    let renamed = book.run("rename 'Oliver Tansey' 'Martin Keogh'").expect(0);
    assert!(book.read(DRAFT).contains("Martin Keogh had failed"));
    book.run("done --strict").expect(0);
    assert!(book.run("next").expect(0)["task"].is_null());

    edit(&book, DRAFT, "Martin Keogh", "By hand, Martin Keogh");
    let undo = renamed["undo"].as_str().unwrap();
    book.run(undo.trim_start_matches("novel ")).expect(0);
    assert_eq!(book.read(DRAFT), original);
    book.run("snapshot restore before-restore").expect(0);
    assert!(book.read(DRAFT).contains("By hand, Martin"));
}
