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
    assert_eq!(listed_in_history(&book, COMPILED)["removed"], true);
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

#[test]
fn reconcile_converts_what_is_not_utf8_and_keeps_the_old_bytes() {
    let book = drafting();
    let (draft, state) = (chapter(1, "draft.md"), "working/state.toml");
    let commented = [b"# \xa35\n", book.read(state).as_bytes()].concat();
    let log = [book.read("working/log.md").as_bytes(), b"Caf\xe9.\n"].concat();
    book.write(&draft, b"So.\r\nShe was na\xefve.\r\n");
    let error = untouched(&book, "state reconcile", 3)["error"].take();
    assert_eq!([&error["path"], &error["line"]], [&json!(draft), &json!(2)]);
    untouched(&book, "state reconcile --encoding utf-16le", 3);

    book.write(state, commented)
        .write("working/log.md", log)
        .write("working/config.toml", b"author = 'Zo\xeb'\n")
        .write("working/research/ice.md", "Glacé.\n")
        .write("working/cover.png", b"\x89PNG\xff");
    let converted = book
        .run("state reconcile --encoding windows-1252")
        .expect(0)["converted"]
        .take();
    assert_eq!(
        converted,
        json!(["working/config.toml", "working/log.md", draft, state])
    );
    assert_eq!(book.read(&draft), "So.\nShe was naïve.\n");
    assert!(book.read(state).starts_with("# £5\n"));
    assert!(
        book.read("working/log.md").contains("— Started")
            && book.read("working/log.md").contains("Café.")
    );
    untouched(&book, "state check", 0);

    let hint = untouched(&book, "history diff 1", 3)["error"]["hint"].take();
    assert!(hint.as_str().unwrap().contains("--encoding"));
    let old = untouched(&book, "history show state.toml 1 --encoding latin1", 0);
    assert!(old["text"].as_str().unwrap().starts_with("# £5\n"));
    untouched(&book, "history restore state.toml 1", 3);
    book.run("history restore 1 2").expect(0);
    book.run("state reconcile --encoding macintosh").expect(0);
    assert!(book.read(&draft).contains("naÔve"));
}

#[test]
fn the_views_fit_eighty_columns() {
    let book = drafting();
    book.write(
        &chapter(1, "a-page-of-my-own-with-a-very-long-name.md"),
        "Mine.\n",
    );
    book.run("chapter move 1 2").expect(0);
    for line in [
        "history",
        "history 2",
        "history diff 2",
        "history diff 2 2 1",
    ] {
        let view = book.run(&format!("{line} --human")).stdout;
        assert!(
            view.lines().count() > 3 && view.lines().all(|line| line.chars().count() <= 80),
            "{view}"
        );
    }
}

#[test]
fn an_author_is_told_what_is_not_yet_kept_and_what_a_restore_takes_away() {
    let book = crate::books::drafting();
    let says = |line: &str, words: &str| {
        let output = book.command(&format!("{line} --human")).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(said.contains(words), "{said}");
    };
    book.run("snapshot mid").expect(0);
    book.write("working/idea.md", "A ferry.");
    says("history idea.md", "novel snapshot");
    says("snapshot restore mid", "Taken from working/: idea.md");
    says("snapshot restore before-restore", "brought back 1 file");
    says("history idea.md", "restored from “before-restore”");
}
