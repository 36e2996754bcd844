//! `import`, `chapter` and `compile --format`, from the outside.

use serde_json::json;

use crate::support::Scratch;

const DRAFT: &str = "THE KILN\n\nby Ida Marl\n\nChapter One\n\n\"It's cold,\" said Wen. <!-- secret -->\n\n\
    She lit it anyway.\n\nChapter Two\n\nThe glaze ran <green>.\n\nAcknowledgements\n\nThanks, Wen.\n";

fn imported() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("kiln.txt", DRAFT)
        .run("import kiln.txt")
        .expect(0);
    scratch
}

#[test]
fn a_dry_run_reports_what_the_import_then_does() {
    let scratch = Scratch::new();
    let mut preview = scratch
        .write("kiln.txt", DRAFT)
        .run("import kiln.txt --dry-run")
        .expect(0);
    assert!(!scratch.path("working").exists());
    preview["dry_run"] = json!(false);
    assert_eq!(scratch.run("import kiln.txt").expect(0), preview);
    assert_eq!(
        (&preview["title"], &preview["target_word_count"]),
        (&json!("THE KILN"), &json!(12))
    );
    assert_eq!(
        preview["kept"][1]["path"],
        "working/manuscript/back-matter.md"
    );
    scratch.run("state check").expect(0);
    scratch.run("import kiln.txt").expect(3);
}

#[test]
fn windows_text_imports_like_clean_text() {
    let utf16 = format!("\u{FEFF}{}", DRAFT.replace('\n', "\r\n"));
    let scratch = Scratch::new();
    scratch.write(
        "kiln.txt",
        utf16
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    scratch.run("import kiln.txt").expect(0);
    let draft = "working/manuscript/chapter-01/draft.md";
    assert_eq!(scratch.read(draft), imported().read(draft));
}

#[test]
fn a_refused_import_writes_nothing() {
    let scratch = Scratch::new();
    scratch
        .write("bad.docx", "PK\x03\x04 and no more")
        .write("empty.md", "")
        .write("kiln.txt", DRAFT);
    assert_eq!(
        scratch.run("import bad.docx").expect(3)["error"]["path"],
        "bad.docx"
    );
    for line in [
        "import empty.md",
        "import absent.md",
        "import kiln.txt --split Nowhere",
        "import kiln.txt --target-word-count 0",
    ] {
        scratch.run(line).expect(3);
    }
    scratch.run("import kiln.txt --split (").expect(2);
    assert!(!scratch.path("working").exists());
}

#[test]
fn an_export_is_repeatable_and_holds_no_notes() {
    let scratch = imported();
    for format in ["epub", "docx", "html"] {
        let result = scratch.run(&format!("compile --format {format}")).expect(0);
        scratch
            .run(&format!("compile --output again.{format}"))
            .expect(0);
        let bytes = |path: &str| std::fs::read(scratch.path(path)).unwrap();
        assert_eq!(
            bytes(result["compiled"].as_str().unwrap()),
            bytes(&format!("again.{format}"))
        );
    }
    let page = scratch.read("exports/the-kiln.html");
    assert!(
        page.contains("“It’s cold,”")
            && page.contains("&lt;green&gt;")
            && page.contains("Thanks, Wen.")
    );
    assert!(!page.contains("secret"));
    scratch
        .run("compile --format html --output working/state.toml")
        .expect(3);
    scratch
        .run("compile --format epub --cover kiln.txt")
        .expect(3);
    scratch.run("compile --format epub --check").expect(2);
}

#[test]
fn an_export_goes_anywhere_that_it_does_no_harm() {
    let scratch = imported();
    let export = |output: &str| scratch.run(&format!("compile --format html --output {output}"));
    let draft = "working/manuscript/chapter-01/draft.md";
    let prose = scratch.read(draft);
    std::fs::hard_link(scratch.path(draft), scratch.path("twin.html")).unwrap();
    for output in [
        "working/book.html",
        "working/book.html",
        "page",
        "twin.html",
    ] {
        export(output).expect(0);
        assert!(scratch.read(output).starts_with("<!DOCTYPE"), "{output}");
    }
    export("site/").expect(0);
    assert!(scratch.path("site/the-kiln.html").exists());
    for output in [
        "kiln.txt",
        "working/premise.md",
        "working/.novel/spend.json",
    ] {
        assert_eq!(export(output).expect(3)["error"]["kind"], "refused");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(scratch.path(draft), scratch.path("link.html")).unwrap();
        export("link.html").expect(3);
        std::os::unix::fs::symlink("../beyond.html", scratch.path("site/dangling.html")).unwrap();
        export("site/dangling.html").expect(0);
        assert!(scratch.read("beyond.html").starts_with("<!DOCTYPE"));
        assert!(export("/dev/stdout").stdout.starts_with("<!DOCTYPE"));
    }
    assert_eq!(scratch.read(draft), prose);
}

#[test]
fn every_reshaping_leaves_a_coherent_book_and_a_history() {
    let scratch = imported();
    scratch.run("compile").expect(0);
    for line in [
        "split 1 --at 'She lit'",
        "add Slip --at 1",
        "move 4 1",
        "retitle 1 Green",
        "merge 3 4",
        "rewrite 1 --note Slower",
        "lock 3",
        "remove 1",
    ] {
        scratch.run(&format!("chapter {line}")).expect(0);
        scratch.run("state check").expect(0);
    }
    let result = scratch.run("chapter unlock 2").expect(0);
    assert_eq!(
        (
            &result["chapters"][0]["title"],
            &result["chapters"][1]["words"]
        ),
        (&json!("Slip"), &json!(8))
    );
    let objects = walkdir::WalkDir::new(scratch.path("working/.novel/history/objects"));
    let mut texts = objects
        .into_iter()
        .filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok());
    assert!(texts.any(|text| text == "# Chapter One: Green\n\nThe glaze ran <green>.\n"));
    scratch.run("chapter remove 9").expect(2);
}
