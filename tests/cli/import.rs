//! What `import` does with folders, with a book that is already there, and with every word.

use serde_json::{Value, json};

use crate::support::Scratch;

/// Twenty sentences of ten words, with no phrase that another `name`'s have.
fn story(name: &str) -> String {
    let sentence = |n| format!("The {name} barge left {name}{n} late, with {n} {name} crates.\n\n");
    (0..20).map(sentence).collect()
}

fn chapters(numbered: &[(u32, &str)]) -> String {
    let chapter = |(number, name): &(u32, &str)| format!("# Chapter {number}\n\n{}", story(name));
    numbered.iter().map(chapter).collect()
}

/// The heading and length of each chapter.
fn listed(result: &Value) -> String {
    let chapters = result["chapters"].as_array().unwrap().iter();
    let chapters = chapters.map(|c| format!("{} {}", c["heading"].as_str().unwrap(), c["words"]));
    Vec::from_iter(chapters).join("|")
}

#[test]
fn every_word_is_accounted_for_and_much_matter_earns_a_warning() {
    let scratch = Scratch::new();
    let book = format!(
        "Crates\n\nby Ida Marl\n\nFor Wen.\n\n{}",
        chapters(&[(1, "red"), (2, "blue")])
    );
    let result = scratch
        .write("b.md", &book)
        .run("import b.md --dry-run")
        .expect(0);
    assert_eq!(result["warnings"], json!([]));

    scratch.write("b.md", format!("{book}# Afterword\n\n{}", story("grey")));
    let result = scratch.run("import b.md --dry-run").expect(0);
    let counts = json!({"chapters": 400, "front_matter": 2, "back_matter": 200, "set_aside": 4, "total": 606});
    assert_eq!(result["word_counts"], counts);
    let warning = result["warnings"][0].as_str().unwrap();
    assert!(
        warning.starts_with("206 of the manuscript's 606 words"),
        "{warning}"
    );

    let result = scratch
        .run("import b.md --split ^(Chapter|Afterword)")
        .expect(0);
    assert_eq!(listed(&result), "Chapter 1 200|Chapter 2 200|Afterword 200");
}

#[test]
fn another_version_is_refused_and_more_of_the_book_is_not() {
    let scratch = Scratch::new();
    let book = chapters(&[(1, "red"), (2, "blue")]);
    scratch.write("b.md", &book).run("import b.md").expect(0);
    let edited = book.replace("The ", "*A* ");
    for version in [
        edited.clone(),
        edited.replace("# Chapter 2", ""),
        edited + &chapters(&[(3, "green"), (4, "grey"), (5, "pink")]),
        story("blue").replacen("late", "early", 3),
    ] {
        let result = scratch.write("v.md", version).run("import v.md").expect(3);
        assert_eq!(result["error"]["kind"], "refused");
    }

    let recap = format!("# Prologue\n\n{}\n\n", &story("blue")[..300]);
    let sequel = recap + &chapters(&[(1, "green"), (2, "grey")]);
    let result = scratch
        .write("sequel.md", sequel)
        .run("import sequel.md")
        .expect(0);
    let warning = result["warnings"][0].as_str().unwrap();
    assert!(
        warning.starts_with("Chapter 3 is much like chapter 2."),
        "{warning}"
    );
    let result = scratch
        .write("more.md", chapters(&[(3, "pink")]))
        .run("import more.md")
        .expect(0);
    assert_eq!(
        (&result["chapters"][0]["number"], &result["warnings"]),
        (&json!(6), &json!([]))
    );
}

#[test]
fn a_conflict_copy_is_set_aside_and_a_chapter_named_like_one_is_not() {
    let scratch = Scratch::new();
    let result = scratch
        .write("b/Ch 1.md", story("red"))
        .write("b/Ch 1 2.md", story("red") + "It sank.")
        .write("b/Ch 2.md", story("blue"))
        .write("b/Ch 2 (1).md", story("green"))
        .write("b/Ch 3/a.md", story("grey"))
        .write(
            "b/Ch 3 (Ida's conflicted copy 2026-12-01)/a.md",
            "It burned.",
        )
        .run("import b")
        .expect(0);
    assert_eq!(
        listed(&result),
        "Chapter 1 200|Chapter 2 200|Ch 2 (1) 200|Chapter 3 200"
    );
    assert_eq!(result["word_counts"]["set_aside"], 204);
    assert!(
        result["warnings"]
            .to_string()
            .contains("Ch 1 2.md, a conflict copy of Ch 1.md")
    );
    let kept = scratch.read("working/manuscript/set-aside.md");
    assert!(kept.contains("It sank.") && kept.contains("It burned."));
}

#[test]
fn a_longform_index_orders_its_folder() {
    let index = |scenes| {
        format!("---\nlongform:\n  title: Crates\n  sceneFolder: text\n  scenes: {scenes}\n---\n")
    };
    let scratch = Scratch::new();
    scratch
        .write("b/Index.md", index("[Wharf, [Tally], Lost, Audit]"))
        .write("b/text/Wharf.md", story("red"))
        .write("b/text/Tally.md", story("blue"))
        .write("b/text/Audit.md", story("green"))
        .write("b/Plan.md", "Sink it.");
    let result = scratch.run("import b --dry-run").expect(0);
    assert_eq!(listed(&result), "Wharf 400|Audit 200");
    assert_eq!(
        (&result["title"], &result["word_counts"]["set_aside"]),
        (&json!("Crates"), &json!(2))
    );
    assert_eq!(
        result["warnings"],
        json!(["The index lists scenes that have no file: Lost."])
    );

    scratch
        .write("b/Second.md", index("[Audit]"))
        .run("import b")
        .expect(3);
    assert_eq!(
        listed(&scratch.run("import b/Second.md").expect(0)),
        "Audit 200"
    );
}

#[test]
fn what_manuskript_does_not_compile_is_set_aside() {
    let item =
        |kind, compile| format!("title: Wharf\nID: 1\ntype: {kind}\ncompile: {compile}\n\n\n");
    let result = Scratch::new()
        .write("b/0-Chapter_1/folder.txt", item("folder", 2))
        .write("b/0-Chapter_1/0-a.md", item("md", 2) + &story("red"))
        .write("b/0-Chapter_1/1-b.md", item("md", 0) + &story("blue"))
        .write("b/1-Chapter_2/folder.txt", item("folder", 0))
        .write("b/1-Chapter_2/0-a.md", item("md", 2) + &story("green"))
        .run("import b")
        .expect(0);
    assert_eq!(result["chapters"].as_array().unwrap().len(), 1);
    assert_eq!(
        result["kept"][0]["name"],
        "0-Chapter_1/1-b.md, which is not compiled"
    );
    assert_eq!(
        result["kept"][1]["name"],
        "1-Chapter_2/0-a.md, which is not compiled"
    );
}
