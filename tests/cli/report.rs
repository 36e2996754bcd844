//! `novel report`: where the page goes, and where it may not.

use crate::support::Scratch;

const DRAFT: &str = "working/manuscript/chapter-01/draft.md";
const PROSE: &str = "The ferry was late, and Odile counted the fares twice.\n";

fn book() -> Scratch {
    let scratch = Scratch::new();
    scratch.run("state init --title 'Slack Water'").expect(0);
    let chapters = r#"[{"number":1,"slug":"fares","title":"Fares","target_words":900}]"#;
    let listed = scratch.feed("state set-chapters --chapters -", chapters);
    listed.expect(0);
    scratch.write(DRAFT, PROSE);
    scratch
}

#[test]
fn the_page_goes_beside_the_book_or_where_it_is_sent_and_is_always_the_same() {
    let scratch = book();
    let log = scratch.read("working/log.md");
    let result = scratch.run("report").expect(0);
    let page = scratch.read("report.html");
    assert_eq!(
        result,
        serde_json::json!({"report": "report.html", "bytes": page.len()})
    );
    assert!(page.contains(PROSE.trim()));
    for (output, file) in [
        ("report.html", "report.html"),
        ("a/b.html", "a/b.html"),
        ("site/", "site/report.html"),
    ] {
        scratch.run(&format!("report --output {output}")).expect(0);
        assert!(scratch.read(file) == page, "{output}");
    }
    assert_eq!(scratch.read("working/log.md"), log);

    let elsewhere = book();
    elsewhere.run("report").expect(0);
    assert!(elsewhere.read("report.html") == page);
}

#[test]
fn no_output_replaces_a_file_of_the_book_or_of_its_author() {
    let scratch = book();
    scratch
        .write("mine.docx", "my words")
        .write("other/working/state.toml", "");
    let refused = [
        DRAFT,
        "working",
        "working/new.html",
        "absent/../working/new.html",
        "other/working/new.html",
        "mine.docx",
    ];
    for output in refused {
        let result = scratch.run(&format!("report --output {output}")).expect(3);
        assert_eq!(result["error"]["kind"], "refused", "{output}");
    }
    std::fs::hard_link(scratch.path(DRAFT), scratch.path("twin.html")).unwrap();
    scratch.run("report --output twin.html").expect(0);
    #[cfg(unix)]
    for (target, code) in [(DRAFT, 3), ("working/new.html", 0)] {
        std::os::unix::fs::symlink(scratch.path(target), scratch.path("report.html")).unwrap();
        scratch.run("report").expect(code);
        std::fs::remove_file(scratch.path("report.html")).unwrap();
    }
    assert_eq!(scratch.read(DRAFT), PROSE);
    assert_eq!(scratch.read("mine.docx"), "my words");
    assert!(!scratch.path("working/new.html").exists() && !scratch.path("absent").exists());
}

#[test]
fn spending_is_shown_by_role_and_by_chapter() {
    let scratch = book();
    let tally =
        r#"{"calls":3,"input_tokens":12500,"output_tokens":900,"cost":1.25,"unpriced_calls":1}"#;
    let ledger = format!(
        r#"{{"total":{tally},"by_role":{{"knitting-circle":{tally}}},"by_chapter":{{"01":{tally}}}}}"#
    );
    scratch.write("working/.novel/spend.json", ledger);
    scratch.run("report").expect(0);
    let page = scratch.read("report.html");
    assert!(page.contains("Knitting circle"));
    assert_eq!(page.matches("12,500").count(), 3);
    assert_eq!(page.matches("at least $1.25").count(), 3);
}

#[test]
fn without_a_book_nothing_is_written() {
    let scratch = Scratch::new();
    scratch.run("report").expect(3);
    assert!(!scratch.path("report.html").exists());
}
