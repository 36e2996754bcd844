use super::*;
use crate::formats::archive::Archive;
use crate::formats::prose::Prose;
use crate::formats::tests::png;
use crate::formats::typography::QuoteMarks;
use crate::formats::{Division, Edition, Picture, Stored, split};
use crate::testing::read_file;

/// The markup that an export gives a draft's paragraphs.
pub fn draft_html(source: &str, language: &str, id: &str) -> String {
    let mut prose = Prose::parse(source, QuoteMarks::of(language));
    prose.take_heading(|level, _| level == 1);
    let mut out = String::new();
    xhtml::push_prose(
        &mut out,
        &prose,
        &Default::default(),
        id,
        xhtml::Medium::Web,
    );
    out
}

fn stored<'a>(draft: &'a str, title: &'a str) -> Stored<'a> {
    Stored {
        number: 1,
        draft,
        title,
        label: None,
        part: None,
        imported: false,
    }
}

fn edition(chapters: &[Stored]) -> Edition {
    let mut edition = Edition::new(
        "Ash <b>& Salt",
        Some("Ida Marl"),
        "en-GB",
        Default::default(),
    );
    edition.add_chapters(chapters);
    edition
}

#[test]
fn each_chapter_is_named_once_and_numbered_as_a_reader_counts() {
    let author = |draft| Stored {
        imported: true,
        ..stored(draft, "Stale")
    };
    let edition = edition(&[
        stored("# Prologue\n\nA.", "Prologue"),
        stored("# Chapter 2: Ash\n\n## Ash\n\nA.", "Ash"),
        stored("", "Unwritten"),
        stored("A.", "Chapter 4: Glaze"),
        author("# CHAPTER NINE\n\nA."),
        stored("# Chapter 6\n\nA.", "Slip"),
        author("# Only a Title\n\nA."),
    ]);
    let names: Vec<String> = edition
        .sections
        .iter()
        .map(|section| section.name())
        .collect();
    let expected = [
        "Prologue",
        "Chapter 1: Ash",
        "Chapter 3: Glaze",
        "CHAPTER NINE",
        "CHAPTER TEN: Slip",
        "Only a Title",
    ];
    assert_eq!(names, expected);
    assert!(
        edition
            .sections
            .iter()
            .all(|section| section.prose.passages.len() == 1)
    );
}

#[test]
fn a_draft_is_fiction_and_its_markup_is_text() {
    let draft = "# Title\n\n    \"Indented\" <!-- secret --><script>x</script>\n\n1. Not a list\n\n---\n\n`a` [^9] *b*\u{1}";
    let expected = "<p>“Indented” &lt;script&gt;x&lt;/script&gt;</p>\n<p>1. Not a list</p>\n\
        <p class=\"scene-break\" role=\"separator\">* * *</p>\n<p>`a` [^9] <em>b</em></p>\n";
    assert_eq!(draft_html(draft, "en", "c"), expected);
}

#[test]
fn exports_import_as_the_same_book() {
    let body = "“The *kiln*,” she said, **twice** <i>.[^1]\n\n[^1]: Or once.\n\n* * *\n\n> Rope,\\\n> salt.";
    let first = format!("# Chapter 1: Ash\n\n{body}\n\n%% secret %%");
    let mut edition = edition(&[
        Stored {
            part: Some("Part One: Clay"),
            ..stored(&first, "Ash")
        },
        stored("She swept.", "Glaze"),
    ]);
    edition.add_matter(Division::Back, "# Acknowledgements\n\nTo Wen.");
    for write in [epub::write, docx::write] {
        let bytes = write(&edition).unwrap();
        assert_eq!(bytes, write(&edition).unwrap());
        let book = split(read_file(&bytes, "").unwrap(), None);
        assert_eq!(book.title.as_deref(), Some("Ash <b>& Salt"));
        assert_eq!(book.author.as_deref(), Some("Ida Marl"));
        let headings: Vec<&str> = book.chapters.iter().map(|c| c.heading.as_str()).collect();
        assert_eq!(headings, ["Chapter 1: Ash", "Chapter 2: Glaze"]);
        assert_eq!(book.chapters[0].part.as_deref(), Some("Part One: Clay"));
        assert_eq!(
            [&book.chapters[0].body, &book.chapters[1].body],
            [body, "She swept."]
        );
        assert_eq!(
            book.matter.last().unwrap().markdown,
            "# Acknowledgements\n\nTo Wen."
        );
    }
}

#[test]
fn an_e_book_opens_with_its_media_type_unpacked() {
    let bytes = epub::write(&edition(&[stored("A.", "Ash")])).unwrap();
    assert_eq!(&bytes[30..58], b"mimetypeapplication/epub+zip");
}

#[test]
fn a_manuscript_has_its_running_head_and_a_rounded_count() {
    let bytes = docx::write(&edition(&[stored(&"word ".repeat(1260), "Ash")])).unwrap();
    let mut archive = Archive::open(&bytes).unwrap();
    assert!(
        archive
            .required("word/header.xml")
            .unwrap()
            .contains(">Marl / ASH &lt;B&gt;&amp; SALT / <")
    );
    assert!(
        archive
            .required("word/document.xml")
            .unwrap()
            .contains("about 1,300 words")
    );
}

#[test]
fn a_language_tag_means_the_same_in_either_case() {
    let body = |language: &str| {
        let mut edition = edition(&[stored("A.", "Ash")]);
        edition.language = language.to_owned();
        let bytes = docx::write(&edition).unwrap();
        Archive::open(&bytes)
            .unwrap()
            .required("word/document.xml")
            .unwrap()
    };
    assert_eq!(body("EN-us"), body("en-US"));
    assert_ne!(body("en-GB"), body("en-US"));
}

fn part(bytes: &[u8], name: &str) -> String {
    Archive::open(bytes).unwrap().required(name).unwrap()
}

#[test]
fn pictures_survive_every_export() {
    let draft = "She drew it.![A <map>](my%20map.png)\n\n![[lost.png|300]]\n\nHe looked.";
    let mut edition = edition(&[stored(draft, "Ash")]);
    let map = Picture::new(&png(1920, 960)).unwrap();
    let find = |_, target: &str| Ok((target == "my map.png").then(|| map.clone()));
    assert_eq!(edition.load_pictures(find).unwrap(), ["lost.png"]);

    let page = String::from_utf8(html::write(&edition)).unwrap();
    assert_eq!(page.matches("<img").count(), 1);
    assert!(page.contains(r#"<img alt="A &lt;map&gt;" src="data:image/png;base64,iVBOR"#));
    for write in [epub::write, docx::write] {
        let book = split(read_file(&write(&edition).unwrap(), "").unwrap(), None);
        let expected = format!("She drew it.\n\n{}\n\nHe looked.", map.markdown("A map>"));
        assert_eq!(book.chapters[0].body, expected);
        assert_eq!(book.pictures, std::slice::from_ref(&map));
    }
    // The width of the text on A4, and half that.
    let document = part(&docx::write(&edition).unwrap(), "word/document.xml");
    assert!(document.contains(r#"<wp:extent cx="5731510" cy="2865755"/>"#));
}

#[test]
fn a_book_is_read_from_the_right_by_its_tag_or_by_its_letters() {
    let arabic = "قالت Old Gull، ومضت.";
    for (language, draft, expected) in [("he", "A.", true), ("", arabic, true), ("en", "A.", false)]
    {
        let mut edition = Edition::new("Ash", None, language, Default::default());
        edition.add_chapters(&[stored(draft, "Ash")]);
        let package = part(&epub::write(&edition).unwrap(), "book/package.opf");
        assert_eq!(
            package.contains(r#"page-progression-direction="rtl""#),
            expected
        );
        let document = part(&docx::write(&edition).unwrap(), "word/document.xml");
        assert_eq!(document.contains(r#""BodyText"/><w:bidi/>"#), expected);
    }
    let document = part(
        &docx::write(&edition(&[stored(arabic, "Ash")])).unwrap(),
        "word/document.xml",
    );
    assert!(
        document
            .contains(r#"<w:r><w:t xml:space="preserve">Old Gull</w:t></w:r><w:r><w:rPr><w:rtl/>"#)
    );
}
