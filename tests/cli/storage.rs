use serde_json::json;

use crate::books::*;

#[test]
fn writers_at_the_same_moment_lose_no_update() {
    let book = drafting();
    for round in 1..=3 {
        let lines = [
            (
                format!("state set-critic-pass --pass {}", round + 1),
                format!("\npass = {}", round + 1),
            ),
            (
                format!("state set-fangirl --last-chapter {round}"),
                format!("last_chapter_passed = {round}"),
            ),
            (
                format!("state set-target --words 200{round}"),
                format!("\ntarget = 200{round}"),
            ),
            ("state check".to_owned(), String::new()),
        ];
        std::thread::scope(|scope| {
            for (line, _) in &lines {
                scope.spawn(|| book.run(line).expect(0));
            }
        });
        assert!(
            lines
                .iter()
                .all(|(_, wanted)| book.read(STATE).contains(wanted))
        );
    }
}

#[test]
fn a_file_over_its_limit_or_not_text_is_named() {
    let sound = drafting();
    for (path, mebibytes) in [(chapter(1, "draft.md"), 16), (STATE.to_owned(), 1)] {
        let book = cloned(&sound);
        let file = std::fs::File::options()
            .write(true)
            .open(book.path(&path))
            .unwrap();
        file.set_len((mebibytes << 20) + 1).unwrap();
        let error = book.run("wordcount").expect(3)["error"].take();
        assert_eq!(
            (&error["kind"], &error["path"]),
            (&json!("limit"), &json!(path))
        );
    }
    sound.write(
        &chapter(2, "draft.md"),
        b"PK\x03\x04\x14\0\x06\0\x08\0\0\0!\0",
    );
    assert_eq!(
        untouched(&sound, "compile", 3)["error"]["path"],
        chapter(2, "draft.md")
    );
}

fn journal(path: &str) -> String {
    format!(
        "{}\nnew",
        json!([{"path": path, "action": {"put": {"over": null}}, "len": 3}])
    )
}

#[test]
fn an_unfinished_commit_is_seen_by_readers_and_finished_by_the_next_writer() {
    let book = drafting();
    book.write(
        "working/.novel/journal",
        journal("manuscript/chapter-03/draft.md"),
    );
    assert_eq!(untouched(&book, "wordcount", 0)["chapters"][2]["words"], 1);
    book.run("state recount").expect(0);
    assert_eq!(book.read(&chapter(3, "draft.md")), "new");
    assert!(!book.path("working/.novel/journal").exists());
}

#[test]
fn a_journal_that_points_outside_the_book_is_refused() {
    let book = drafting();
    let absolute = book.path("outside.txt").to_str().unwrap().to_owned();
    for content in [
        journal("../outside.txt"),
        journal(&absolute),
        journal(".git/config"),
        "junk".to_owned(),
    ] {
        book.write("working/.novel/journal", content);
        for line in ["done", "state recount"] {
            assert_eq!(
                untouched(&book, line, 3)["error"]["path"],
                "working/.novel/journal"
            );
        }
    }
    remove(&book, "working/.novel/journal");
    book.run("state check").expect(0);
}

#[cfg(unix)]
mod unix {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn no_link_is_followed() {
        let sound = drafting();
        sound.write("outside/draft.md", "Not part of the book.\n");
        let links = [
            (chapter(1, "draft.md"), "outside/draft.md"),
            (COMPILED.to_owned(), "outside/draft.md"),
            ("working/log.md".to_owned(), "outside/draft.md"),
            ("working/manuscript/chapter-03".to_owned(), "outside"),
            ("working/.novel/history".to_owned(), "outside"),
            ("working/.novel".to_owned(), "outside"),
        ];
        for (link, target) in links {
            let book = cloned(&sound);
            if book.path(&link).exists() {
                remove(&book, &link);
            }
            symlink(book.path(target), book.path(&link)).unwrap();
            let message = untouched(&book, "compile", 3)["error"]["message"].take();
            assert!(message.as_str().unwrap().starts_with(&link), "{message}");
        }
    }

    #[test]
    fn a_read_only_checkout_can_be_judged() {
        let book = cloned(&finished());
        let set = |folder: u32, file: u32| {
            for entry in walkdir::WalkDir::new(book.root())
                .into_iter()
                .map(Result::unwrap)
            {
                let mode = if entry.file_type().is_dir() {
                    folder
                } else {
                    file
                };
                set_permissions(entry.path(), Permissions::from_mode(mode)).unwrap();
            }
        };
        set(0o555, 0o444);
        for line in [
            "done",
            "state check",
            "wordcount",
            "compile --check",
            "status",
            "history",
        ] {
            untouched(&book, line, 0);
        }
        set(0o755, 0o644);
    }

    #[test]
    fn a_replaced_file_keeps_its_permissions() {
        let book = drafting();
        set_permissions(book.path(STATE), Permissions::from_mode(0o600)).unwrap();
        book.run("state set-cursor --chapter 1").expect(0);
        assert_eq!(
            book.path(STATE).metadata().unwrap().permissions().mode() & 0o777,
            0o600
        );
    }
}
