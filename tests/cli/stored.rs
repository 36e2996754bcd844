//! What any release stored or offered must work in every later one. Each archive in
//! `tests/stored` is a model-written book as a release left it, and is never remade.

use std::io::Cursor;

use crate::support::Scratch;

fn unpacked(archive: &[u8]) -> Scratch {
    let scratch = Scratch::new();
    let mut archive = zip::ZipArchive::new(Cursor::new(archive)).unwrap();
    archive.extract(scratch.root()).unwrap();
    scratch
}

#[test]
fn every_released_command_keeps_its_flags() {
    let scratch = Scratch::new();
    for line in include_str!("../stored/flags.txt").lines() {
        let (command, flags) = line.split_once(':').unwrap();
        let help = scratch.run(&format!("{command} --help"));
        let offered = Vec::from_iter(help.stdout.split_whitespace());
        assert_eq!(help.code, 0, "{command}");
        for flag in flags.split_whitespace() {
            assert!(offered.contains(&flag), "{command} {flag}");
        }
    }
}

#[test]
fn a_book_left_half_way_in_format_one_goes_on_from_its_open_task() {
    let scratch = unpacked(include_bytes!("../stored/format-1-half-way.zip"));
    let draft = scratch.read("working/manuscript/chapter-02/draft.md");
    let task = scratch.run("next").expect(0)["task"].take();
    let id = task["id"].as_str().unwrap();
    assert!(id.starts_with("chapter-02/evaluate/1@"), "{id}");

    scratch
        .run(&format!("submit {id} --file reply.txt"))
        .expect(0);
    let gate = scratch.run("gate status").expect(0);
    assert_eq!(
        [0, 1].map(|index| gate["chapters"][index]["status"] == "passing"),
        [true; 2]
    );
    assert_eq!(
        scratch.read("working/manuscript/chapter-02/draft.md"),
        draft
    );
    scratch.run("state check").expect(0);
}

#[test]
fn a_book_stored_in_format_one_opens_with_its_verdicts_and_its_history() {
    let scratch = unpacked(include_bytes!("../stored/format-1.zip"));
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

#[test]
fn a_run_recorded_by_release_1_replays_at_its_own_effort() {
    let recording = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/stored/release-1-recording"
    );
    let start = std::fs::read_to_string(format!("{recording}/start.toml")).unwrap();
    let start: toml::Table = toml::from_str(&start).unwrap();
    let scratch = Scratch::new();
    scratch.write("idea.md", start["premise"].as_str().unwrap());
    let mut run =
        scratch.command("run --premise-file idea.md --title Notes --target-word-count 5400");
    let ran = run.arg(format!("--provider=replay:{recording}")).output();
    assert!(ran.unwrap().status.success());
    assert_eq!(scratch.run("qa status").expect(0)["overall"], "SHIP");
}

#[test]
fn run_starts_a_book_at_the_standard_effort_and_records_it() {
    let scratch = Scratch::new();
    scratch.run("run --premise 'A potter.'").expect(1);
    assert!(scratch.read("working/config.toml").contains("standard"));
    let (again, provider) = (
        Scratch::new(),
        format!("replay:{}", scratch.root().display()),
    );
    let mut run = again.command("run --premise 'A potter.' --provider");
    run.arg(provider).output().unwrap();
    assert!(again.read("working/config.toml").contains("standard"));
}
