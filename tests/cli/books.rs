//! Small books built with the `state` verbs, as an agent working by hand would build them.

use std::collections::BTreeMap;

use crate::support::Scratch;

pub const STATE: &str = "working/state.toml";
pub const COMPILED: &str = "working/manuscript/compiled.md";

pub fn words(count: usize) -> String {
    vec!["snow"; count].join(" ") + "\n"
}

pub fn chapter(number: u32, file: &str) -> String {
    format!("working/manuscript/chapter-{number:02}/{file}")
}

/// Three chapters of 100, 150 and no words, towards a target of 1,000.
pub fn drafting() -> Scratch {
    let book = Scratch::new();
    book.run("state init --title 'The Ice House' --target-word-count 1000")
        .expect(0);
    let entry = |n| {
        format!(r#"{{"number": {n}, "slug": "c{n}", "title": "Thaw {n}", "target_words": 100}}"#)
    };
    book.feed(
        "state set-chapters --chapters -",
        &format!("[{}]", [1, 2, 3].map(entry).join(",")),
    )
    .expect(0);
    book.write(&chapter(1, "draft.md"), words(100))
        .write(&chapter(2, "draft.md"), words(150));
    edit(
        &book,
        STATE,
        r#"current = "premise""#,
        r#"current = "drafting""#,
    );
    book.run("state reconcile").expect(0);
    book
}

/// The same book at 1,000 words, for which `novel done` holds.
pub fn finished() -> Scratch {
    let book = drafting();
    book.write(&chapter(3, "draft.md"), words(750));
    for (number, percent) in [(1, 30), (2, 50), (3, 80)] {
        book.write(&chapter(number, "done.flag"), "");
        book.write(
            &format!("working/reviews/knitting-{percent}.md"),
            "It holds.\n",
        );
    }
    for line in [
        "state set-gate --knitting-30 --knitting-50 --knitting-80",
        "state advance-phase",
        "compile",
        "state complete-final-pass",
        "state advance-phase",
    ] {
        book.run(line).expect(0);
    }
    book
}

#[track_caller]
pub fn edit(book: &Scratch, path: &str, old: &str, new: &str) {
    let text = book.read(path);
    assert!(text.contains(old), "no {old:?} in {text}");
    book.write(path, text.replacen(old, new, 1));
}

pub fn remove(book: &Scratch, path: &str) {
    let path = book.path(path);
    std::fs::remove_file(&path)
        .or_else(|_| std::fs::remove_dir_all(&path))
        .unwrap();
}

/// Every file, with its bytes.
pub fn files(book: &Scratch) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(book.root())
        .into_iter()
        .map(Result::unwrap);
    let file = |entry: walkdir::DirEntry| {
        let name = entry
            .path()
            .strip_prefix(book.root())
            .unwrap()
            .to_str()
            .unwrap();
        let name = name.replace(std::path::MAIN_SEPARATOR, "/");
        (name, std::fs::read(entry.path()).unwrap())
    };
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(file)
        .collect()
}

/// A copy as git would make it: files, and no empty folders.
pub fn cloned(book: &Scratch) -> Scratch {
    let copy = Scratch::new();
    files(book)
        .into_iter()
        .for_each(|(path, bytes)| _ = copy.write(&path, bytes));
    copy
}

/// Asserts that a command ends with `code` and changes no file, and returns its result.
#[track_caller]
pub fn untouched(book: &Scratch, line: &str, code: i32) -> serde_json::Value {
    let before = files(book);
    let result = book.run(line).expect(code);
    assert!(files(book) == before, "`{line}` wrote something");
    result
}

/// Runs the first command that a hint quotes.
#[track_caller]
pub fn follow(book: &Scratch, hint: &serde_json::Value) {
    let hint = hint.as_str().unwrap();
    let command = hint.split('`').find_map(|part| part.strip_prefix("novel "));
    book.run(command.unwrap_or_else(|| panic!("no command in {hint:?}")))
        .expect(0);
}

/// One file's row in the result of `novel history`.
pub fn listed_in_history(book: &Scratch, path: &str) -> serde_json::Value {
    let files = untouched(book, "history", 0)["files"].take();
    let mut rows = files.as_array().unwrap().iter();
    rows.find(|file| file["path"] == path).unwrap().clone()
}
