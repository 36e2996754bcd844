use crate::support::Scratch;

#[test]
fn the_demo_replays_to_a_strictly_finished_book_with_its_epub_and_report() {
    let scratch = Scratch::new();
    let ran = scratch.run("demo book");
    let result = ran.expect(0);
    assert!(ran.stdout.contains("replay of a model-written book"));
    assert!(result["words"].as_u64().unwrap() >= 5_000);
    let strict = scratch.run("-C book done --strict").expect(0);
    assert_eq!(strict["waivers"], result["waivers"]);
    assert!(
        std::fs::read(scratch.path("book/book.epub"))
            .unwrap()
            .starts_with(b"PK")
    );
    assert!(
        scratch
            .read("book/report.html")
            .contains(result["title"].as_str().unwrap())
    );
    assert_eq!(scratch.run("demo book").expect(0)["tasks_run"], 0);
}

#[test]
fn the_demo_leaves_a_folder_in_use_alone() {
    let scratch = Scratch::new();
    scratch.write("mine/notes.md", "Mine.");
    scratch.run("demo mine").expect(3);
    assert!(!scratch.path("mine/working").exists());
}
