//! `novel desloppify`, on loose files and in a book.

use serde_json::{Value, json};

use crate::support::Scratch;

const TELL: &str = "The pump stopped. Ida let out a breath and sat down.\n";
const CLEAN: &str = "The pump stopped. Ida sat down.\n";
const PACK: &str = "schema_version = 1\npack = 'mine'\n[[rule]]\nid = 'pump'\npattern = 'pump'\nthreshold = 0\nbasis = 'manuscript'\n";

fn book(drafts: [&str; 2]) -> Scratch {
    let book = Scratch::new();
    book.run("state init --title Pump").expect(0);
    let chapters = [1, 2]
        .map(|n| json!({"number": n, "slug": format!("c{n}"), "title": "A", "target_words": 9}));
    book.feed(
        "state set-chapters --chapters -",
        &json!(chapters).to_string(),
    )
    .expect(0);
    for (draft, number) in drafts.iter().zip(1..) {
        book.write(
            &format!("working/manuscript/chapter-{number:02}/draft.md"),
            draft,
        );
    }
    book
}

fn paths(result: &Value) -> Vec<String> {
    let files = result["files"].as_array().unwrap().iter();
    files
        .map(|file| file["path"].as_str().unwrap().replace('\\', "/"))
        .collect()
}

#[test]
fn files_folders_and_standard_input_need_no_book() {
    let dir = Scratch::new();
    dir.write("story/10.md", TELL).write("story/2.txt", CLEAN);
    dir.write("story/.old/1.md", TELL)
        .write("story/cover.png", b"\x89PNG");
    let result = dir.run("desloppify story story/2.txt").expect(4);
    assert_eq!(paths(&result), ["story/2.txt", "story/10.md"]);
    assert_eq!(
        (&result["files"][0]["passed"], &result["files"][1]["passed"]),
        (&json!(true), &json!(false))
    );

    let result = dir.feed("desloppify -", TELL).expect(4);
    let hit = &result["findings"][0]["lines"][0];
    assert_eq!(
        [&hit["line"], &hit["column"], &hit["text"]],
        [&json!(1), &json!(23), &json!("let out a breath")]
    );
    assert_eq!(
        dir.run("desloppify story/cover.png").expect(3)["error"]["path"],
        "story/cover.png"
    );
    dir.run("desloppify missing.md").expect(3);
}

#[test]
fn paths_under_another_directory_are_shown_as_they_were_typed() {
    let dir = Scratch::new();
    dir.write("far/story/1.md", TELL)
        .write("far/corpus/human/a_b/1.md", b"caf\xE9");
    let result = dir.run("-C far desloppify story").expect(4);
    assert_eq!(paths(&result), ["story/1.md"]);
    let error = &dir.run("-C far desloppify --calibrate corpus").expect(3)["error"];
    let path = error["path"].as_str().unwrap().replace('\\', "/");
    assert_eq!(path, "corpus/human/a_b/1.md");
}

#[test]
fn scanning_nothing_is_not_called_clean() {
    let ran = Scratch::new().feed("desloppify -", "# Only a title\n");
    assert_eq!(ran.expect(0)["total_words"], 0);
    assert!(ran.stdout.contains("Nothing was scanned") && !ran.stdout.contains("No rule fails"));
}

#[test]
fn the_human_view_shows_the_tell_in_its_sentence() {
    let dir = Scratch::new();
    let ran = dir.write("one.md", TELL).run("desloppify one.md --human");
    assert_eq!(ran.code, 4);
    let place =
        "    one.md:1:23\n    │ Ida let out a breath and sat down.\n    │     ‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾\n";
    assert!(
        ran.stdout.contains(place) && ran.stdout.contains("Instead: "),
        "{}",
        ran.stdout
    );
}

#[test]
fn a_waiver_settles_a_hit_for_the_command_and_for_done() {
    let book = book([CLEAN, TELL]);
    book.run("desloppify --chapter 1").expect(0);
    book.run("desloppify --chapter 3").expect(2);
    assert_eq!(book.run("done --strict").expect(1)["slop_clean"], false);
    let result = book.run("desloppify").expect(4);
    let id = result["findings"][0]["lines"][0]["id"].as_str().unwrap();

    book.run("waive lint let-out-a-breth --why typo").expect(3);
    book.run(&format!("waive lint {id} --why 'She is a diver.'"))
        .expect(0);
    assert_eq!(book.run("desloppify").expect(0)["waived"], 1);
    assert_eq!(book.run("done --strict").expect(1)["slop_clean"], true);
    assert_eq!(
        paths(&book.run("desloppify working").expect(0)).len(),
        2,
        "only the drafts"
    );
}

#[test]
fn a_book_names_its_packs_but_none_outside_it() {
    let book = book([CLEAN, TELL]);
    book.write("working/mine.toml", PACK)
        .write("outside.toml", PACK);
    let with = |settings: &str| {
        book.write("working/config.toml", format!("[slop]\n{settings}"))
            .run("desloppify")
    };
    assert_eq!(
        with("packs = ['offenders', 'mine.toml']").expect(4)["violations"],
        json!(["let-out-a-breath", "pump"])
    );
    with("off = ['let-out-a-breath']").expect(0);
    let absolute = format!("packs = [{}]", json!(book.path("outside.toml")));
    for refused in [
        "packs = ['../outside.toml']",
        &absolute,
        "off = ['no-such-rule']",
        "max_score = nan",
    ] {
        assert_eq!(
            with(refused).expect(3)["error"]["path"],
            "working/config.toml",
            "{refused}"
        );
    }
}

#[test]
fn flags_that_do_not_go_together_are_usage_errors() {
    let book = book([CLEAN, CLEAN]);
    book.write("p.toml", PACK)
        .write("q.toml", PACK)
        .write("one.md", CLEAN);
    for flags in [
        "--ledger l.toml --chapter 1",
        "--ledger l.toml --pack tells",
        "--ledger p.toml",
        "--pack p.toml --pack q.toml",
        "--explain nothing",
        "--sarif one.md",
    ] {
        book.run(&format!("desloppify {flags}")).expect(2);
    }
    assert_eq!(book.read("one.md"), CLEAN);
}

#[test]
fn rules_can_be_listed_and_explained() {
    let dir = Scratch::new();
    let listed = dir.run("desloppify --list --pack ai-isms").expect(0);
    assert_eq!(listed["rules"].as_array().unwrap().len(), 5);
    let explained = dir
        .run("desloppify --explain load-bearing@1a2b3c")
        .expect(0);
    assert_eq!(explained["rule"], listed["rules"][0]);
}

#[test]
fn sarif_locates_each_hit() {
    let dir = Scratch::new();
    dir.write("a b.md", TELL)
        .run("desloppify 'a b.md' --sarif out.sarif")
        .expect(4);
    let log: Value = serde_json::from_str(&dir.read("out.sarif")).unwrap();
    let result = &log["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        [&result["ruleId"], &result["level"]],
        ["let-out-a-breath", "error"]
    );
    assert_eq!(place["artifactLocation"]["uri"], "a%20b.md");
    assert_eq!(
        [
            &place["region"]["startColumn"],
            &place["region"]["endColumn"]
        ],
        [23, 39]
    );
}

#[test]
fn sarif_locates_a_missing_device_in_its_ledger() {
    let dir = Scratch::new();
    let ledger = "schema_version = 1\n\n[[device]]\nid = 'bell'\npattern = 'bell'\nmin_count = 1\n";
    dir.write("a.md", CLEAN).write("l.toml", ledger);
    dir.run("desloppify a.md --ledger l.toml --sarif out.sarif")
        .expect(4);
    let log: Value = serde_json::from_str(&dir.read("out.sarif")).unwrap();
    assert_eq!(
        log["runs"][0]["results"][0]["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "l.toml"}, "region": {"startLine": 4}})
    );
}
