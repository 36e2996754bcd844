//! Pictures, from a manuscript's folder through the book to its exports.

use serde_json::json;

use crate::support::Scratch;

/// The header of a PNG of two pixels by one.
const PNG: &[u8] = b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\0\x02\0\0\0\x01";

#[test]
fn an_imported_picture_moves_with_its_chapter_and_is_exported() {
    let scratch = Scratch::new();
    scratch
        .write("kiln/art/map.png", PNG)
        .write(
            "kiln/1.md",
            "She drew the yard.\n\n![The yard](art/map.png)",
        )
        .write("kiln/2.md", "He looked at it.");
    let imported = scratch.run("import kiln").expect(0);
    assert_eq!(imported["converted"], json!({"pictures": 1}));
    assert_eq!(imported["skipped"], json!([]));
    std::fs::remove_dir_all(scratch.path("kiln")).unwrap();

    scratch.run("chapter move 1 2").expect(0);
    scratch.run("compile --output kiln.html").expect(0);
    let page = scratch.read("kiln.html");
    assert!(page.contains(r#"<img alt="The yard" src="data:image/png;base64,"#));
}

#[test]
fn an_export_takes_no_picture_from_outside_the_book() {
    let scratch = Scratch::new();
    scratch.write("kiln.md", "She drew the yard.");
    scratch.run("import kiln.md").expect(0);
    let links = "![](beside.png) ![[named.png]] ![](../../../private.png)";
    scratch
        .write("private.png", PNG)
        .write("working/manuscript/chapter-01/beside.png", PNG)
        .write("working/manuscript/pictures/named.png", PNG)
        .write(
            "working/manuscript/chapter-01/draft.md",
            format!("She drew.\n\n{links}"),
        );
    let exported = scratch.run("compile --output kiln.html").expect(0);
    assert_eq!(
        exported["missing_pictures"],
        json!(["../../../private.png"])
    );
    assert_eq!(scratch.read("kiln.html").matches("<img").count(), 2);
}
