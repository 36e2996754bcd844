//! What is story and what is not, in typed manuscripts and in e-books.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::tests::{cut, headings};
use super::*;
use crate::formats::tests::pack;
use crate::testing::read_file;

/// Each chapter's heading and words, then each piece of matter's destination, name and words.
fn filed(manuscript: &Manuscript) -> String {
    let chapters = (manuscript.chapters.iter())
        .map(|chapter| format!("{} {}", chapter.heading, text::count_words(&chapter.body)));
    let matter = manuscript.matter.iter().map(|matter| {
        let mark = match matter.destination {
            Destination::FrontMatter => '<',
            Destination::BackMatter => '>',
            Destination::SetAside => '~',
        };
        format!(
            "{mark}{} {}",
            matter.name,
            text::count_words(&matter.markdown)
        )
    });
    Vec::from_iter(chapters.chain(matter)).join("|")
}

fn assert_filed(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(filed(&cut(source, None)), *expected, "{source}");
    }
}

#[test]
fn story_is_never_filed_as_matter() {
    assert_filed(&[
        ("§|Chapter 1|§", " 280|Chapter 1 280"),
        (
            "For Wen.|§|Chapter 1|§",
            " 280|Chapter 1 280|<Untitled text 2",
        ),
        ("For Wen, the day began badly.|§", " 286"),
        (
            "Dedication|This one is Wen's.|§|Chapter 2|§",
            " 280|Chapter 2 280|<Dedication 4",
        ),
        ("# Dedication|For Wen.|§", " 280|<Dedication 2"),
        (
            "Preface|¶|***|§|§|Acknowledgements|¶",
            " 560|<Preface 14|>Acknowledgements 14",
        ),
        (
            "# Introduction|§|§|# Dedication|For Wen.|# Chapter 1|§",
            "Introduction 560|Chapter 1 280|<Dedication 2",
        ),
        (
            "Letter 1|¶|¶|¶|¶|Letter 2|§|Chapter 1|§",
            "Letter 1 56|Letter 2 280|Chapter 1 280",
        ),
        (
            "# 1|§|# 2|§|# Ten Years On|¶|¶|¶|¶",
            "1 280|2 280|Ten Years On 56",
        ),
        ("# Chapter 1|§|# Notes|§|§", "Chapter 1 280|Notes 560"),
        ("Rain.|¶|By Morning|Ask wen@example.org|§", " 299"),
    ]);
}

#[test]
fn matter_is_never_filed_as_story() {
    assert_filed(&[
        (
            "# Foreword|§|# Ash|§|# Glaze|§|# Also by Ida Marl|Slip",
            "Ash 280|Glaze 280|<Foreword 280|>Also by Ida Marl 1",
        ),
        (
            "Chapter 1|§|Chapter 2|§|Endnotes|§|§",
            "Chapter 1 280|Chapter 2 280|>Endnotes 560",
        ),
        (
            "# 1|§|# Acknowledgements|¶|# Epilogue|§",
            "1 280|Epilogue 280|>Acknowledgements 14",
        ),
        (
            "© 2026 Ida Marl.|¶|¶|¶|¶|— Wen|Chapter 1|§",
            "Chapter 1 280|<Untitled text 60",
        ),
        (
            "# Ash|§|# Glaze|§|# Small Print|All rights reserved.",
            "Ash 280|Glaze 280|>Small Print 3",
        ),
        (
            "# Preface|¶|# Map|![](a.png)|# Ash|§|# Plate|![](b.png)|# Glaze|§",
            "Ash 280|Glaze 280|<Preface 14|<Map 0|~Plate 0",
        ),
    ]);
}

#[test]
fn a_distributors_banner_and_licence_are_set_aside() {
    let source = "A free book|Title: The Kiln|Author: Ida Marl|*** START OF THE FREE EBOOK THE KILN ***|\
        Produced by Wen|Chapter 1|¶|*** END OF PART ONE ***|Chapter 2|¶|*** END OF THE FREE EBOOK THE KILN ***|# Terms|¶";
    let manuscript = cut(source, None);
    assert_eq!(
        filed(&manuscript),
        "Chapter 1 18|Chapter 2 14|~The distributor's banner and licence 40"
    );
    assert_eq!(manuscript.title.as_deref(), Some("The Kiln"));
    assert_eq!(manuscript.author.as_deref(), Some("Ida Marl"));
}

#[test]
fn the_lines_of_a_typed_table_of_contents_are_not_chapters() {
    for contents in [
        "Contents|Chapter 1|Chapter 2|Chapter 3|Epilogue",
        "Contents|I. Ash.|II. Glaze.",
        "Contents|Chapter Page|1|Ash|3|2|Glaze|17",
        "Contents|Part One|Chapter 1|Chapter 2|Part Two|Chapter 1|Chapter 2",
        "# Contents|# Chapter 1: Ash|# Chapter 2: Glaze",
        "## Chapter 1 ..... 3|## Chapter 2 ..... 9",
        "1. [Ash](#ash)\n2. [Glaze](#glaze)",
        "Contents|Ash\nGlaze",
        "Contents|I. Ash II. Glaze III. Slip, and what came of it",
    ] {
        for between in ["", "For Wen.|"] {
            let source = format!("{contents}|{between}Chapter 1: Ash|§|Chapter 2: Glaze|§");
            let manuscript = cut(&source, None);
            assert_eq!(
                headings(&manuscript),
                "Chapter 1: Ash|Chapter 2: Glaze",
                "{source}"
            );
            assert_eq!(manuscript.matter[0].name, "Table of contents", "{source}");
        }
    }
    assert_filed(&[
        (
            "Contents|Letter 1\nLetter 2\nChapter 1|Letter 1|§|Letter 2|§|Chapter 1|§",
            "Letter 1 280|Letter 2 280|Chapter 1 280|~Table of contents 7",
        ),
        (
            "Chapter 1|§|Chapter 2|§|Contents|Chapter 1|Chapter 2",
            "Chapter 1 280|Chapter 2 280|~Table of contents 5",
        ),
        (
            "Prologue|¶|1. Flour|2. Oil|¶|Chapter 1|¶|Chapter 2|¶",
            "Prologue 32|Chapter 1 14|Chapter 2 14",
        ),
        (
            "# Contents|# Chapter 1|# Chapter 2|¶",
            "Chapter 1 0|Chapter 2 14|~Table of contents 0",
        ),
    ]);
}

#[test]
fn headings_that_the_story_quotes_are_not_chapters() {
    for (source, expected) in [
        (
            "## Chapter 1|§|## Summary|¶|## Next Steps|§|## Chapter 2|§",
            "Chapter 1|Chapter 2",
        ),
        ("## 1|§|## 2|§|# general|§", "1|2"),
        ("# Ash|§|She typed:|# Help|§|# Glaze|§", "Ash|Glaze"),
        ("# Ash|§|## Hello|¶|## Are You There|§", ""),
        ("Chapter 1|§|## Hello|§|## Goodbye|§", "Chapter 1"),
        ("1|§|## Hello|§|## Goodbye|§|2|§", "1|2"),
        (
            "# Chapter 1|§|# The Letter|§|# Chapter 2|§",
            "Chapter 1|The Letter|Chapter 2",
        ),
        ("# Ash|§|# Slip|¶|# Glaze|§", "Ash|Slip|Glaze"),
    ] {
        assert_eq!(headings(&cut(source, None)), expected, "{source}");
    }
}

#[test]
fn a_title_that_begins_with_by_is_not_an_author() {
    for (page, title, author) in [
        ("# By Kiln Light", "By Kiln Light", None),
        ("By Kiln Light", "By Kiln Light", None),
        (
            "BY KILN LIGHT|BY IDA MARL",
            "BY KILN LIGHT",
            Some("IDA MARL"),
        ),
        (
            "ida@example.org|By Kiln Light|by Ida Marl",
            "By Kiln Light",
            Some("Ida Marl"),
        ),
        ("The Kiln|BY|Ida Marl", "The Kiln", Some("Ida Marl")),
        (
            "# The Kiln|## or, Ash|## By Ida Marl",
            "The Kiln",
            Some("Ida Marl"),
        ),
    ] {
        let manuscript = cut(&format!("{page}|## Chapter 1|¶|## Chapter 2|¶"), None);
        let found = (manuscript.title.as_deref(), manuscript.author.as_deref());
        assert_eq!(found, (Some(title), author), "{page}");
        assert_eq!(headings(&manuscript), "Chapter 1|Chapter 2", "{page}");
    }
}

/// An e-book of these pages, in which `§` stands for 300 words. `guide` ends its package.
fn e_book(pages: &[&str], guide: &str, landmarks: &str) -> Manuscript {
    let mut package = r#"<package><item id="n" href="nav" properties="nav"/><item id="s" href="s" media-type="text/css"/>"#.to_owned();
    let mut files = Vec::new();
    for (n, page) in pages.iter().enumerate() {
        package +=
            &format!(r#"<item id="{n}" href="{n}" media-type="text/html"/><itemref idref="{n}"/>"#);
        let prose = "<p>The kiln had gone cold.</p>".repeat(60);
        files.push((n.to_string(), page.replace('§', &prose)));
    }
    let others = [
        ("META-INF/container.xml", r#"<rootfile full-path="p"/>"#.to_owned()),
        ("p", format!("{package}<guide>{guide}</guide></package>")),
        ("nav", format!(r#"<nav epub:type="landmarks">{landmarks}</nav>"#)),
        ("s", ".big { float: left; font-weight: bold } .leaf { font-family: 'Wingdings 2' } .cut { text-decoration: line-through }".to_owned()),
    ];
    files.extend(others.map(|(name, text)| (name.to_owned(), text)));
    let files = Vec::from_iter(
        files
            .into_iter()
            .map(|(name, text)| (name, text.into_bytes())),
    );
    split(read_file(&pack(&files).unwrap(), "epub").unwrap(), None)
}

#[test]
fn an_e_book_says_what_is_matter() {
    let pages = [
        r#"<body epub:type="frontmatter"><h2>To Begin With</h2>§</body>"#,
        r#"<body epub:type="frontmatter"><h2>Prologue</h2>§</body>"#,
        r#"<body epub:type="bodymatter"><section epub:type="chapter"><h2>Notes</h2><p epub:type="dedication">For Wen.</p>§</section></body>"#,
        r#"<body epub:type="bodymatter"><h2>Plate</h2><img src="a.png" alt="A jug"/></body>"#,
        r#"<body epub:type="bodymatter"><h2>Glaze</h2>§</body>"#,
        r#"<body epub:type="bodymatter"><h2>About the Author</h2><p>She pots.</p></body>"#,
        r#"<body epub:type="backmatter"><section epub:type="chapter"><h2>Chapter 1</h2>§</section></body>"#,
        r#"<body><section role="doc-colophon"><p>Set by hand.</p></section></body>"#,
    ];
    assert_eq!(
        filed(&e_book(&pages, "", "")),
        "Prologue 300|Notes 302|Glaze 300|<To Begin With 300|>About the Author 2|>Chapter 1 300|>Untitled text 3|~Plate 0"
    );
}

#[test]
fn landmarks_and_guides_name_matter_but_take_no_story() {
    let pages = [
        "<h2>A Word</h2><p>It is all true.</p>",
        "<h2>Letters</h2>§",
        r#"<h2>Ash</h2>§<h2 id="t">Thanks</h2>§"#,
    ];
    let expected = "Letters 300|Ash 300|<A Word 4|>Thanks 300";
    let guide = r##"<reference type="text" href="2"/><reference type="toc" href="1"/><reference type="acknowledgements" href="2#t"/>"##;
    assert_eq!(filed(&e_book(&pages, guide, "")), expected);
    let landmarks = guide
        .replace("reference type", "a epub:type")
        .replace("text", "bodymatter");
    assert_eq!(filed(&e_book(&pages, "", &landmarks)), expected);
}

#[test]
fn an_e_book_with_no_headings_or_careless_tags_is_still_story() {
    let imprint = r#"<body epub:type="frontmatter"><h2>Imprint</h2><p>Set by hand.</p></body>"#;
    for story in [
        "<body>§</body>",
        r#"<body epub:type="frontmatter">§</body>"#,
    ] {
        let manuscript = e_book(&[imprint, story, "<p>All rights reserved.</p>"], "", "");
        assert_eq!(filed(&manuscript), " 300|<Imprint 3|>Untitled text 3");
        assert_eq!(manuscript.method, SplitMethod::Nothing);
    }
}

#[test]
fn an_e_books_typography_is_not_taken_for_words() {
    for (markup, expected) in [
        (
            r#"<p><span class="big">N</span>obody came.</p>"#,
            "Nobody came.",
        ),
        (
            "<div class=\"big\">“N</div>\n<p>\nobody came.”</p>",
            "“Nobody came.”",
        ),
        (
            r#"<p><span class="drop-cap"><b>I</b></span> <span>was</span> late.</p>"#,
            "I was late.",
        ),
        (
            r#"<p><img alt="N" src="n.png"/>obody came.</p>"#,
            "Nobody came.",
        ),
        (
            r#"<img alt="N" src="n.png"/><p>NOBODY came.</p>"#,
            "NOBODY came.",
        ),
        (
            r#"<p>She <s>ran</s> left<span class="pagenum">[12]</span>.</p>"#,
            "She left.|<!-- Struck out: ran -->",
        ),
        (
            r#"<p>Cold.</p><p class="cut">Very.</p>"#,
            "Cold.|<!-- Struck out: Very. -->",
        ),
        (
            r#"<p>Cold.</p><p><span class="leaf">e f</span></p><p>Hot.</p>"#,
            "Cold.|* * *|Hot.",
        ),
        (
            r#"<p>Cold.</p><p><img alt="* * *" src="o.png"/></p><p>Hot.</p>"#,
            "Cold.|* * *|Hot.",
        ),
    ] {
        let manuscript = e_book(&[&format!("<h1>Chapter 1</h1>{markup}")], "", "");
        assert_eq!(manuscript.chapters[0].body.replace("\n\n", "|"), expected);
    }
}

/// Each `@` becomes a word that occurs nowhere else, and `§` a chapter's worth of them.
#[rustfmt::skip]
const LINES: [&str; 32] = [
    "§", "§", "It was @ and @ again.", "“@,” she said:", "@", "**@**", "> @ @.", "— @", "For @.",
    "# @", "## @", "# Chapter 1", "Chapter 1", "Chapter 2: @", "## 2. @", "II", "Letter 1", "Letter 2",
    "Part One: @", "# Prologue", "Contents", "Chapter 1 @ ..... 3", "Dedication", "# Preface",
    "Also by @", "by @", "© @", "* * *", "\u{C}@", "![](a.png)",
    "*** START OF THE EBOOK @ ***", "*** END OF THE EBOOK @ ***",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, ..crate::testing::seeded(14) })]

    #[test]
    fn no_word_is_lost_or_counted_twice(
        lines in prop::collection::vec((prop::sample::select(&LINES[..]), 0..8_usize), 0..24),
        is_e_book: bool,
    ) {
        let source = Vec::from_iter(lines.iter().map(|(line, _)| *line)).join("\n\n");
        let source = source.replace('§', &format!("It was{}.", " @".repeat(210)));
        let mut pieces = source.split('@');
        let first = pieces.next().unwrap_or_default().to_owned();
        let source = first + &String::from_iter(pieces.zip(0..).map(|(rest, n)| format!("Word{n}{rest}")));
        let mut document = read_file(source.as_bytes(), "md").unwrap();
        for (block, (_, tag)) in document.blocks.iter_mut().zip(&lines).filter(|_| is_e_book) {
            let tags = [document::Declared::Matter, document::Declared::Chapter];
            block.declared = tags.get(*tag).copied();
        }

        let manuscript = split(document, None);
        let chapters = (manuscript.chapters.iter())
            .flat_map(|chapter| chapter.part.iter().chain([&chapter.heading, &chapter.body]));
        let kept = chapters.chain(manuscript.matter.iter().map(|matter| &matter.markdown));
        prop_assert_eq!(unique_words(kept), unique_words([&source].into_iter()));
    }
}

fn unique_words<'a>(texts: impl Iterator<Item = &'a String>) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    let words = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
    for word in words.filter(|word| word.starts_with("Word")) {
        *counts.entry(word).or_default() += 1;
    }
    counts
}
