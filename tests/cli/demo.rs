use crate::support::Scratch;

#[test]
fn the_demo_replays_to_a_strictly_finished_book_with_its_epub_and_report() {
    let scratch = Scratch::new();
    let ran = scratch.run("demo book");
    let result = ran.expect(0);
    assert!(ran.stdout.contains("replay of a model-written book"));
    assert!(result["words"].as_u64().unwrap() >= 5_000);
    let edits = |fate: &str| result["edits"][fate].as_u64().unwrap();
    assert!(edits("won") > 0 && edits("lost") > 0, "{result}");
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
    assert_near_its_estimate(&scratch);
}

/// The demo's replies are a real model's, so its receipts should lie close to the likely figure.
fn assert_near_its_estimate(scratch: &Scratch) {
    let setting = |file: &str| toml::from_str::<toml::Table>(&scratch.read(file)).unwrap();
    let config = setting("book/working/config.toml");
    let effort = config.get("effort").and_then(|it| it.as_str());
    let line = format!(
        "run --estimate --premise-file book/working/seed.md --effort {} --target-word-count {}",
        effort.unwrap_or("classic"),
        scratch.run("-C book wordcount").expect(0)["cumulative"]["target"]
    );
    let estimate = scratch.run(&line).expect(0)["estimate"].take();
    let mut receipts = Vec::new();
    for entry in std::fs::read_dir(scratch.path("book/working/.novel/tasks")).unwrap() {
        let record = std::fs::read(entry.unwrap().path()).unwrap();
        let record: serde_json::Value = serde_json::from_slice(&record).unwrap();
        receipts.extend(record["accepted"].as_array().unwrap().clone());
    }
    for (key, estimated) in [
        ("prompt_tokens", "input_tokens"),
        ("reply_tokens", "output_tokens"),
    ] {
        let real: f64 = receipts.iter().filter_map(|it| it[key].as_f64()).sum();
        let likely = estimate[estimated]["likely"].as_f64().unwrap();
        assert!(
            (0.75..1.33).contains(&(real / likely)),
            "{key}: {real} for {likely}"
        );
    }
}

#[test]
fn the_demo_leaves_a_folder_in_use_alone() {
    let scratch = Scratch::new();
    scratch.write("mine/notes.md", "Mine.");
    scratch.run("demo mine").expect(3);
    assert!(!scratch.path("mine/working").exists());
}
