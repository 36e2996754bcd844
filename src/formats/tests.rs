//! The readers, on small documents of each format and on mangled ones.

use proptest::prelude::*;

pub use super::archive::pack;
use super::document::Opens;
use super::inline::{Inline, Style};
use super::read::folder;
use super::*;
use crate::error::ErrorKind;
use crate::testing::read_file;

const STYLES: &str = r#"<w:styles>
<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>
<w:style w:styleId="Mine"><w:name w:val="My Opener"/><w:basedOn w:val="berschrift1"/></w:style>
<w:style w:styleId="Em"><w:name w:val="Emphasis"/><w:rPr><w:i/></w:rPr></w:style>
<w:style w:styleId="Ring"><w:basedOn w:val="Ring"/></w:style>
</w:styles>"#;

pub const BODY: &str = r#"
<w:sdt><w:sdtPr><w:docPartObj><w:docPartGallery w:val="Table of Contents"/></w:docPartObj></w:sdtPr>
<w:sdtContent><w:p><w:r><w:t>Chapter One</w:t><w:tab/><w:t>3</w:t></w:r></w:p></w:sdtContent></w:sdt>
<w:p><w:pPr><w:pStyle w:val="Mine"/></w:pPr><w:r><w:t>Chapter One</w:t><w:br/><w:t>Ash &amp; Salt</w:t></w:r></w:p>
<w:p><w:pPr><w:pStyle w:val="Ring"/><w:rPr><w:i/><w:del w:id="1"/></w:rPr></w:pPr><w:r><w:t>The </w:t></w:r>
<w:del><w:r><w:delText>old </w:delText></w:r></w:del><w:ins><w:r><w:t>new </w:t></w:r></w:ins>
<w:moveFrom><w:r><w:t>moved </w:t></w:r></w:moveFrom></w:p>
<w:p><w:r><w:rPr><w:rStyle w:val="Em"/></w:rPr><w:t>kiln </w:t></w:r>
<w:r><w:rPr><w:b/><w:rPrChange><w:rPr><w:i/></w:rPr></w:rPrChange></w:rPr><w:t>cracked</w:t></w:r>
<w:r><w:instrText>PAGE</w:instrText><w:t>.</w:t><w:footnoteReference w:id="7"/><w:commentReference w:id="7"/></w:r>
<w:r><w:rPr><w:vanish/></w:rPr><w:t>unsure</w:t></w:r>
<w:r><mc:AlternateContent><mc:Choice><w:txbxContent><w:p><w:r><w:t>Keep out.</w:t></w:r></w:p></w:txbxContent></mc:Choice>
<mc:Fallback><w:txbxContent><w:p><w:r><w:t>Keep out.</w:t></w:r></w:p></w:txbxContent></mc:Fallback></mc:AlternateContent></w:r></w:p>
<w:p><w:r><w:t>#</w:t></w:r></w:p>
<w:tbl><w:tr><w:tc><w:p><w:r><w:rPr><w:u w:val="single"/></w:rPr><w:t>Jugs.</w:t></w:r></w:p></w:tc>
<w:tc><w:p><w:r><w:rPr><w:i w:val="0"/></w:rPr><w:t>5*3 &lt;!-- lost --&gt;.</w:t></w:r></w:p></w:tc></w:tr></w:tbl>
<w:p><w:r><w:t>It rained.</w:t><w:br w:type="page"/><w:t>Chapter Two</w:t></w:r></w:p>
<w:p><w:r><w:t>She swept.</w:t></w:r></w:p><w:p/><w:p><w:r><w:t>He slept.</w:t></w:r></w:p>"#;

const NUMBERING: &str = r#"<w:numbering><w:abstractNum w:abstractNumId="4"><w:lvl w:ilvl="0">
<w:start w:val="1"/><w:numFmt w:val="cardinalText"/><w:lvlText w:val="Chapter %1"/></w:lvl></w:abstractNum>
<w:num w:numId="2"><w:abstractNumId w:val="4"/></w:num></w:numbering>"#;

pub const PAGE: &str = r##"<html><head><title>Not prose</title></head><body>
<p class="big">Ash</p><p>The <span class="slant">kiln</span>&nbsp;cr&#xE2;cked<span epub:type="pagebreak">12</span>.<a epub:type="noteref" href="#n">*</a>
<hr><blockquote><p>Rope,<br>salt.</p></blockquote>
<aside id="n" epub:type="footnote"><p>Twice.</p></aside></body></html>"##;

/// The header of a PNG, which is all that is ever read of one.
pub fn png(width: u32, height: u32) -> Vec<u8> {
    let start = b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR".as_slice();
    [start, &width.to_be_bytes(), &height.to_be_bytes()].concat()
}

/// The blocks' Markdown, with a bar between them and `¶` where a page starts.
pub fn outline(document: &Document) -> String {
    let blocks = document.blocks.iter().map(|block| match block.opens {
        Opens::Page => format!("¶{}", block.markdown),
        _ => block.markdown.clone(),
    });
    Vec::from_iter(blocks).join("|")
}

pub fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let files = files
        .iter()
        .map(|(name, text)| (name.to_string(), text.as_bytes().to_vec()));
    pack(&files.collect::<Vec<_>>()).unwrap()
}

pub fn docx(body: &str) -> Vec<u8> {
    zipped(&[
        (
            "word/document.xml",
            &format!("<w:document><w:body>{body}</w:body></w:document>"),
        ),
        ("word/styles.xml", STYLES),
        ("word/numbering.xml", NUMBERING),
        (
            "word/footnotes.xml",
            r#"<w:footnotes><w:footnote w:id="7"><w:p><w:r><w:t> Twice.</w:t></w:r></w:p></w:footnote></w:footnotes>"#,
        ),
        (
            "word/comments.xml",
            r#"<w:comments><w:comment w:id="7" w:author="Wen"><w:p><w:r><w:t>Why --&gt; now?</w:t></w:r></w:p></w:comment></w:comments>"#,
        ),
    ])
}

pub fn epub(page: &str, sealed: &str) -> Vec<u8> {
    zipped(&[
        (
            "META-INF/container.xml",
            r#"<container><rootfile full-path="a/p.opf"/></container>"#,
        ),
        (
            "META-INF/encryption.xml",
            &format!(r#"<encryption><CipherReference URI="{sealed}"/></encryption>"#),
        ),
        (
            "a/p.opf",
            r#"<package><dc:title>The Kiln</dc:title><dc:creator>Ida Marl</dc:creator>
            <item id="z" href="../z%201.html" media-type="application/xhtml+xml"/>
            <item id="b" href="b.html" media-type="application/xhtml+xml"/>
            <item id="s" href="s.css" media-type="text/css"/>
            <item id="t" href="t.ncx" media-type="application/x-dtbncx+xml"/>
            <itemref idref="z"/><itemref idref="b"/><itemref idref="z"/></package>"#,
        ),
        (
            "a/t.ncx",
            r#"<ncx><navMap><navPoint><navLabel><text>Ash</text></navLabel><content src="../z%201.html"/></navPoint>
            <navPoint><navLabel><text>Glaze</text></navLabel><content src="b.html#x"/></navPoint></navMap></ncx>"#,
        ),
        (
            "a/s.css",
            "/* .big { font-style: italic } */ span.slant, .other { font-style: italic }",
        ),
        (
            "a/b.html",
            r#"<body><p>It rained.</p><p id="x">She swept.</p></body>"#,
        ),
        ("z 1.html", page),
    ])
}

fn chapters(document: Document) -> Vec<(String, String)> {
    let chapters = split(document, None).chapters.into_iter();
    chapters
        .map(|chapter| (chapter.heading, chapter.body.replace("\n\n", "|")))
        .collect()
}

#[test]
fn a_word_document_is_read_as_its_author_sees_it() {
    let document = read_file(&docx(BODY), "docx").unwrap();
    assert_eq!(document.conversions.0[&Conversion::TrackedChanges], 4);
    let first = "The new *kiln* **cracked**.[^1]|<!-- Hidden text: unsure -->|Keep out.|[^1]: Twice.|\
        <!-- Comment by Wen: Why -- > now? -->|* * *|*Jugs.*|5\\*3 <\\!-- lost -->.|It rained.";
    let expected = [
        ("Chapter One: Ash & Salt", first),
        ("Chapter Two", "She swept.|* * *|He slept."),
    ];
    assert_eq!(
        chapters(document),
        expected.map(|(a, b)| (a.to_owned(), b.to_owned()))
    );
}

#[test]
fn drop_caps_ornaments_and_struck_words_are_read_as_they_look() {
    let body = r#"<w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr><w:r><w:t>N</w:t></w:r></w:p>
        <w:p><w:r><w:t>obody came </w:t></w:r><w:r><w:rPr><w:strike/><w:dstrike w:val="0"/></w:rPr><w:t>at all</w:t></w:r><w:r><w:t>.</w:t></w:r></w:p>
        <w:p><w:r><w:sym w:font="Wingdings" w:char="F097"/></w:r></w:p>
        <w:p><w:r><w:rPr><w:rFonts w:ascii="Wingdings 2"/></w:rPr><w:t>a b</w:t></w:r></w:p>
        <w:p><w:r><w:t>Cold.</w:t><wp:docPr descr="A chart"/><a:blip r:embed="none"/></w:r></w:p>"#;
    assert_eq!(
        outline(&read_file(&docx(body), "docx").unwrap()),
        "Nobody came.|<!-- Struck out: at all -->|* * *|* * *|Cold.|\
         <!-- A picture was left out here. A chart -->"
    );
}

#[test]
fn automatic_numbers_are_written_in() {
    let chapter = |title: &str| {
        let numbered =
            r#"<w:pPr><w:pStyle w:val="Mine"/><w:numPr><w:numId w:val="2"/></w:numPr></w:pPr>"#;
        format!(
            "<w:p>{numbered}<w:r><w:t>{title}</w:t></w:r></w:p><w:p><w:r><w:t>Cold.</w:t></w:r></w:p>"
        )
    };
    let found = chapters(read_file(&docx(&(chapter("Ash") + &chapter(""))), "docx").unwrap());
    assert_eq!(
        [&found[0].0, &found[1].0],
        ["Chapter One: Ash", "Chapter Two"]
    );
    let list = r#"<p>Ash</p><ol start="3"><li> <p>Jug.</p></li><li>Lid.</li></ol>"#;
    assert_eq!(
        chapters(read_file(&epub(list, ""), "epub").unwrap())[0].1,
        "3. Jug.|4. Lid.|It rained."
    );
}

#[test]
fn an_e_book_with_no_headings_is_cut_by_its_contents() {
    let document = read_file(&epub(PAGE, "a/font.otf"), "epub").unwrap();
    assert_eq!(document.author.as_deref(), Some("Ida Marl"));
    let first = "The *kiln*\u{A0}crâcked.[^1]|[^1]: Twice.|* * *|> Rope,\\\n> salt.|It rained.";
    let expected = [("Ash", first), ("Glaze", "She swept.")];
    assert_eq!(
        chapters(document),
        expected.map(|(a, b)| (a.to_owned(), b.to_owned()))
    );
}

#[test]
fn files_are_joined_in_natural_order() {
    let joined = |paths: &[&str]| {
        let file = |path: &&str| folder::File {
            path: path.split('/').map(String::from).collect(),
            document: read_file(format!("This is {path}.").as_bytes(), "md").unwrap(),
        };
        chapters(folder::join(paths.iter().map(file).collect()))
    };
    let headings = |paths| {
        joined(paths)
            .into_iter()
            .map(|(heading, _)| heading)
            .collect::<Vec<_>>()
    };
    let paths = ["ch10", "Epilogue", "ch2", "prologue", "ch1"];
    assert_eq!(
        headings(&paths),
        [
            "Prologue",
            "Chapter 1",
            "Chapter 2",
            "Chapter 10",
            "Epilogue"
        ]
    );
    assert_eq!(headings(&["10-glaze", "9_cold-ash"]), ["Cold ash", "Glaze"]);
    assert_eq!(
        headings(&["Chapter Ten", "Chapter Nine", "Chapter Eleven"])[2],
        "Chapter Eleven"
    );
    let scenes = joined(&["Chapter 2/a", "Chapter 1/10", "Chapter 1/2"]);
    assert_eq!(
        scenes[0].1,
        "This is Chapter 1/2.|* * *|This is Chapter 1/10."
    );
}

/// The archive with one field of every entry in its directory overwritten.
fn patched(mut bytes: Vec<u8>, offset: usize, value: &[u8]) -> Vec<u8> {
    for at in memchr::memmem::find_iter(&bytes.clone(), b"PK\x01\x02") {
        bytes[at + offset..at + offset + value.len()].copy_from_slice(value);
    }
    bytes
}

#[test]
fn unusable_archives_are_refused_with_the_cause() {
    let whole = docx(BODY);
    let (flags, unpacked_size) = (8, 24);
    for (bytes, kind, cause) in [
        (
            whole[..whole.len() / 2].to_vec(),
            ErrorKind::Input,
            "damaged",
        ),
        (docx("<w:p><w:r><w:t>Cut"), ErrorKind::Input, "damaged"),
        (b"not a zip".to_vec(), ErrorKind::Input, "damaged"),
        (
            patched(whole.clone(), flags, &[1]),
            ErrorKind::Input,
            "encrypted",
        ),
        (
            b"\xD0\xCF\x11\xE0\xA1\xB1".to_vec(),
            ErrorKind::Input,
            "encrypted",
        ),
        (epub(PAGE, "a/b.html"), ErrorKind::Input, "encrypted"),
        (
            patched(whole.clone(), unpacked_size, &[0, 0, 0, 0x20]),
            ErrorKind::Limit,
            "256 MiB",
        ),
        (
            patched(whole.clone(), unpacked_size, &[9, 0, 0, 0]),
            ErrorKind::Input,
            "damaged",
        ),
        (zipped(&[("content.xml", "")]), ErrorKind::Input, "neither"),
        (b"%PDF-1.7".to_vec(), ErrorKind::Input, "PDF"),
    ] {
        let error = read_file(&bytes, "docx").unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

/// Reads, cuts and publishes whatever can be read.
fn exercise(bytes: &[u8], extension: &str) {
    let Ok(document) = read_file(bytes, extension) else {
        return;
    };
    for chapter in split(document, None).chapters {
        write::draft_html(
            &format!("# {}\n\n{}", chapter.heading, chapter.body),
            "en",
            "c",
        );
    }
}

const PIECES: [&str; 48] = [
    "\n", "\n\n", "\n\n", " ", "# ", "## ", "Chapter ", "Part ", "Prologue", "Contents", "by ",
    "1", "2", "IV", "Twenty-", "the ", "第", "十", "章", "é", "İ", "*", "**", "_", "\\", "[", "]",
    "[^1]", ":", "](", ")", "!", "<!--", "-->", "%%", "---", "===", "> ", "\"", "'", "word", ".",
    "\u{C}", "\u{A0}", "~~", "[[", "]]", "|",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&PIECES[..]), 0..40)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, ..crate::testing::seeded(6) })]

    #[test]
    fn no_text_panics_or_loses_a_word(source in text()) {
        exercise(source.as_bytes(), "txt");
        if let Ok(document) = read_file(source.as_bytes(), "md") {
            let kept: String = document.blocks.iter().map(|block| block.markdown.as_str()).collect();
            prop_assert!(kept.matches("word").count() >= source.matches("word").count());
        }
    }

    #[test]
    fn no_mangled_archive_panics(at in 0..4000_usize, length in 0..60_usize, noise in text(), byte: u8) {
        let spliced = |xml: &str| {
            let at = at % xml.len();
            [&xml[..at], &noise, &xml[xml.len().min(at + length)..]].concat()
        };
        exercise(&docx(&spliced(BODY)), "docx");
        exercise(&epub(&spliced(PAGE), ""), "epub");
        let mut bytes = docx(BODY);
        let at = at % bytes.len();
        bytes[at] = byte;
        exercise(&bytes, "docx");
    }

    #[test]
    fn styled_text_survives_as_markdown(runs in prop::collection::vec((text(), any::<bool>(), any::<bool>()), 0..4)) {
        let run = |(text, italic, bold)| Inline::Text(text, Style { italic, bold });
        let inlines: Vec<Inline> = runs.into_iter().map(run).collect();
        let markdown = inline::to_markdown(&inlines);
        prop_assert_eq!(inline::plain(&inline::parse(&markdown)), inline::plain(&inlines));
        prop_assert!(crate::text::note_spans(&markdown).is_empty());
    }

    #[test]
    fn every_italic_letter_stays_italic(runs in prop::collection::vec(("[ab ,.“”’—潮]{1,4}", any::<bool>()), 0..8)) {
        let run = |(text, italic)| Inline::Text(text, Style { italic, bold: false });
        let inlines: Vec<Inline> = runs.into_iter().map(run).collect();
        let italic_letters = |inlines: &[Inline]| -> String {
            let texts = inlines.iter().filter_map(|inline| match inline {
                Inline::Text(text, style) if style.italic => Some(text),
                _ => None,
            });
            texts.flat_map(|text| text.chars()).filter(|c| c.is_alphanumeric()).collect()
        };
        let markdown = inline::to_markdown(&inlines);
        prop_assert_eq!(italic_letters(&inline::parse(&markdown)), italic_letters(&inlines), "{}", markdown);
    }
}
