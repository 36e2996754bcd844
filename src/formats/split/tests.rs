use super::*;
use crate::testing::read_file;

const PROSE: &str = "The kiln had gone cold again, and nobody would say who had let it.";

/// `¶` stands for a paragraph of prose, `§` for a chapter's worth, and `|` for a blank line.
pub fn cut(source: &str, pattern: Option<&str>) -> Manuscript {
    let source = source
        .replace('§', &["¶"; 20].join("|"))
        .replace('¶', PROSE)
        .replace('|', "\n\n");
    let pattern = pattern.map(|pattern| Regex::new(pattern).unwrap());
    let manuscript = split(
        read_file(source.as_bytes(), "md").unwrap(),
        pattern.as_ref(),
    );
    let bodies = manuscript.chapters.iter().map(|chapter| &chapter.body);
    let kept = bodies.chain(manuscript.matter.iter().map(|matter| &matter.markdown));
    let paragraphs: usize = kept.map(|text| text.matches(PROSE).count()).sum();
    assert_eq!(
        paragraphs,
        source.matches(PROSE).count(),
        "prose was lost from {source}"
    );
    manuscript
}

pub fn headings(manuscript: &Manuscript) -> String {
    let shown = manuscript
        .chapters
        .iter()
        .map(|chapter| match &chapter.part {
            Some(part) => format!("[{part}] {}", chapter.heading),
            None => chapter.heading.clone(),
        });
    shown.collect::<Vec<_>>().join("|")
}

#[test]
fn chapters_are_found_however_they_are_marked() {
    for (source, expected) in [
        ("# Ash|¶|## Dawn|¶|# Glaze|¶", "Ash|Glaze"),
        ("# The Kiln|## Ash|¶|## Glaze|¶", "Ash|Glaze"),
        (
            "# The Kiln|# Chapter 1|¶|# Chapter 2|¶",
            "Chapter 1|Chapter 2",
        ),
        (
            "Chapter One|¶|CHAPTER TWO: Glaze|¶",
            "Chapter One|CHAPTER TWO: Glaze",
        ),
        (
            "**Chapter 1**|Ash|¶|**Chapter 2**|Glaze|¶",
            "Chapter 1: Ash|Chapter 2: Glaze",
        ),
        (
            "CHAPTER I.\nAsh|¶|CHAPTER II.\nGlaze|¶",
            "CHAPTER I: Ash|CHAPTER II: Glaze",
        ),
        ("Chapter 1\n¶\n¶\nChapter 2\n¶", "Chapter 1|Chapter 2"),
        (
            "# Chapter 1|# Ash|¶|# Chapter 2|## Glaze|¶",
            "Chapter 1: Ash|Chapter 2: Glaze",
        ),
        (
            "# Chapter 1|¶|Chapter 2|¶|# Chapter 3|¶",
            "Chapter 1|Chapter 2|Chapter 3",
        ),
        ("I|¶|II|¶|III|¶|I|¶|II|¶", "I|II|III|I|II"),
        ("1. Ash|¶|2. Glaze|¶", "1. Ash|2. Glaze"),
        ("ASH|¶|GLAZE|¶|THE END", "ASH|GLAZE"),
        ("第一章 灰|¶|第二章 釉|¶", "第一章 灰|第二章 釉"),
        (
            "Prologue|¶|Chapter 1|¶|Epilogue|¶",
            "Prologue|Chapter 1|Epilogue",
        ),
        (
            "Part One|Chapter 1|¶|Part Two: Fire|Chapter 1|¶",
            "[Part One] Chapter 1|[Part Two: Fire] Chapter 1",
        ),
        ("# Clay|## 1|¶|## 2|¶|# Fire|## 3|¶", "[Clay] 1|2|[Fire] 3"),
        ("# Part One|§|# Part Two|§", "Part One|Part Two"),
        ("§|Chapter 2|¶|Chapter 3|¶", "|Chapter 2|Chapter 3"),
        ("# Ash|¶|# Notes|¶|# Glaze|¶", "Ash|Notes|Glaze"),
    ] {
        assert_eq!(headings(&cut(source, None)), expected, "{source}");
    }
}

#[test]
fn sentences_and_lists_do_not_start_chapters() {
    for line in [
        "Chapter three was the one she could not finish.",
        "Chapter two. That was where it all went wrong.",
        "Part of her wanted to go",
        "One.|¶|Two.",
        "1. Flour|2. Lamp oil",
        "Book two was missing from the shelf.",
        "I",
    ] {
        let manuscript = cut(&format!("¶|{line}|¶"), None);
        assert_eq!(
            (manuscript.method, manuscript.chapters.len()),
            (SplitMethod::Nothing, 1),
            "{line}"
        );
    }
}

#[test]
fn what_is_not_a_chapter_is_kept_and_named() {
    let source = "Ida Marl|ida@example.org|about 200 words|THE KILN|by Ida Marl|For Wen, who swept.|\
        Contents|Prologue 1|Chapter 1 ..... 3|Chapter 2 ..... 9|\
        Prologue|¶|Chapter 1|¶|Chapter 2|¶|Acknowledgements|¶";
    let manuscript = cut(source, None);
    assert_eq!(headings(&manuscript), "Prologue|Chapter 1|Chapter 2");
    assert_eq!(manuscript.chapters[0].label.as_deref(), Some("Prologue"));
    assert_eq!(manuscript.title.as_deref(), Some("THE KILN"));
    assert_eq!(manuscript.author.as_deref(), Some("Ida Marl"));
    let matter: Vec<_> = manuscript
        .matter
        .iter()
        .map(|m| (m.destination, m.name.as_str()))
        .collect();
    let expected = [
        (Destination::SetAside, "Title page"),
        (Destination::SetAside, "Table of contents"),
        (Destination::FrontMatter, "Untitled text"),
        (Destination::BackMatter, "Acknowledgements"),
    ];
    assert_eq!(matter, expected);
    assert_eq!(manuscript.matter[2].markdown, "For Wen, who swept.");
}

#[test]
fn contents_need_no_heading_to_be_recognised() {
    let manuscript = cut(
        "Chapter 1: Ash\nChapter 2: Glaze|Chapter 1: Ash|¶|Chapter 2: Glaze|¶",
        None,
    );
    assert_eq!(headings(&manuscript), "Chapter 1: Ash|Chapter 2: Glaze");
}

#[test]
fn a_pattern_overrides_everything_else() {
    let source = "Day 4 (Ash)|¶|# Chapter 9|¶|Day 5 (Glaze)|¶";
    let manuscript = cut(source, Some(r"^Day \d+ \((?<title>.*)\)"));
    assert_eq!(headings(&manuscript), "Day 4 (Ash)|Day 5 (Glaze)");
    assert_eq!(manuscript.chapters[1].title, "Glaze");
    assert!(manuscript.chapters[0].body.contains("## Chapter 9"));
    assert_eq!(cut("¶|***|¶|***|¶", Some(r"^\*\*\*$")).chapters.len(), 3);
}

#[test]
fn markdown_keeps_its_notes_and_its_footnotes_follow_it() {
    let source = "---\ntitle: The Kiln\n---\n# Ash|<!-- lock -->¶<!-- /lock -->|%% mend this %%|Cold.[^a]|# Glaze|¶|[^a]: Very.";
    let manuscript = cut(source, None);
    let body = &manuscript.chapters[0].body;
    let expected = format!(
        "<!-- lock -->{PROSE}<!-- /lock -->\n\n%% mend this %%\n\nCold.[^a]\n\n[^a]: Very."
    );
    assert!(body.ends_with(&expected), "{body}");
    assert_eq!(manuscript.title.as_deref(), Some("The Kiln"));
}

#[test]
fn a_skipped_number_is_reported() {
    assert_eq!(
        cut("Chapter 1|¶|Chapter 3|¶", None).numbering_gaps(),
        [(1, 3)]
    );
}
