//! The markup that the e-book and the web page share. It is valid as both HTML and XHTML.

use super::put;
use crate::formats::edition::{Division, Edition, Section};
use crate::formats::inline::Inline;
use crate::formats::prose::{Passage, Prose};
use crate::formats::xml::Escaped;

pub const BOOK_CSS: &str = include_str!("../../../references/export/book.css");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Epub,
    Web,
}

impl Medium {
    /// The attributes that tell a reading system what an element is.
    fn semantics(self, meaning: &str) -> String {
        match self {
            Self::Epub => format!(" epub:type=\"{meaning}\" role=\"doc-{meaning}\""),
            Self::Web => format!(" role=\"doc-{meaning}\""),
        }
    }
}

/// The `lang` attribute, and the direction where it is right to left.
pub fn language_attributes(edition: &Edition) -> String {
    let primary = edition.primary_language();
    let direction = if matches!(primary.as_str(), "ar" | "fa" | "he" | "ur" | "yi") {
        " dir=\"rtl\""
    } else {
        ""
    };
    format!("lang=\"{}\"{direction}", edition.language)
}

pub fn section_id(index: usize) -> String {
    format!("section-{:03}", index + 1)
}

pub fn title_page(edition: &Edition, medium: Medium) -> String {
    let semantics = if medium == Medium::Epub {
        " epub:type=\"titlepage\""
    } else {
        ""
    };
    let mut out = format!(
        "<section class=\"title-page\"{semantics}>\n<h1>{}</h1>\n",
        Escaped(&edition.title)
    );
    if let Some(author) = &edition.author {
        put!(out, "<p class=\"author\">{}</p>\n", Escaped(author));
    }
    out + "</section>\n"
}

/// The table of contents, with chapters nested under their parts.
pub fn contents(edition: &Edition, medium: Medium) -> String {
    let heading = match edition.primary_language().as_str() {
        "de" => "Inhalt",
        "fr" => "Table des matières",
        "es" | "pt" => "Índice",
        "it" => "Indice",
        "nl" => "Inhoud",
        "ru" => "Содержание",
        "zh" => "目录",
        "ja" => "目次",
        _ => "Contents",
    };
    let mut out = format!(
        "<nav class=\"contents\"{}>\n<h1>{heading}</h1>\n<ol>\n",
        medium.semantics("toc")
    );
    let named = edition
        .sections
        .iter()
        .enumerate()
        .filter(|(_, section)| !section.name().is_empty());
    let mut entries = named.peekable();
    while let Some((index, section)) = entries.next() {
        let target = match medium {
            Medium::Epub => format!("{}.xhtml", section_id(index)),
            Medium::Web => format!("#{}", section_id(index)),
        };
        let class = if section.division == Division::Part {
            " class=\"part\""
        } else {
            ""
        };
        put!(
            out,
            "<li><a{class} href=\"{target}\">{}</a>",
            Escaped(&section.name())
        );
        out.push_str(
            match (
                section.in_part,
                entries.peek().is_some_and(|(_, next)| next.in_part),
            ) {
                (false, true) => "\n<ol>\n",
                (true, false) => "</li>\n</ol></li>\n",
                _ => "</li>\n",
            },
        );
    }
    out + "</ol>\n</nav>\n"
}

pub fn section(section: &Section, index: usize, medium: Medium) -> String {
    let id = section_id(index);
    let (class, semantics) = match section.division {
        Division::Part => ("part", medium.semantics("part")),
        Division::Chapter => ("chapter", medium.semantics("chapter")),
        _ if section.name().is_empty() && section.prose.passages.len() <= 6 => {
            ("inscription", String::new())
        }
        _ => ("matter", String::new()),
    };
    let mut out = format!("<section id=\"{id}\" class=\"{class}\"{semantics}>\n");
    match (section.designation.as_str(), section.title.as_str()) {
        ("", "") => {}
        ("", only) | (only, "") => put!(out, "<h1>{}</h1>\n", Escaped(only)),
        (designation, title) => put!(
            out,
            "<h1><span class=\"designation\">{}</span><br/>{}</h1>\n",
            Escaped(designation),
            Escaped(title)
        ),
    }
    push_prose(&mut out, &section.prose, &id, medium);
    out + "</section>\n"
}

pub(super) fn push_prose(out: &mut String, prose: &Prose, id: &str, medium: Medium) {
    let id = Escaped(id);
    let mut cited = 0;
    let mut push_inlines = |out: &mut String, inlines: &[Inline]| {
        for inline in inlines {
            match inline {
                Inline::Text(text, style) => {
                    let (open, close) = match (style.italic, style.bold) {
                        (true, true) => ("<strong><em>", "</em></strong>"),
                        (true, false) => ("<em>", "</em>"),
                        (false, true) => ("<strong>", "</strong>"),
                        (false, false) => ("", ""),
                    };
                    put!(out, "{open}{}{close}", Escaped(text));
                }
                Inline::LineBreak => out.push_str("<br/>\n"),
                Inline::Footnote(_) => {
                    cited += 1;
                    put!(
                        out,
                        "<a id=\"{id}-ref-{cited}\" class=\"noteref\" href=\"#{id}-note-{cited}\"{}>{cited}</a>",
                        medium.semantics("noteref")
                    );
                }
            }
        }
    };
    let quotes =
        |a: &Passage, b: &Passage| matches!((a, b), (Passage::Quote(_), Passage::Quote(_)));
    for group in prose.passages.chunk_by(quotes) {
        let quoted = matches!(group, [Passage::Quote(_), ..]);
        out.push_str(if quoted { "<blockquote>\n" } else { "" });
        for passage in group {
            let (tag, inlines) = match passage {
                Passage::Heading(_, inlines) => ("h2", inlines),
                Passage::Paragraph(inlines) | Passage::Quote(inlines) => ("p", inlines),
                Passage::SceneBreak => {
                    out.push_str("<p class=\"scene-break\" role=\"separator\">* * *</p>\n");
                    continue;
                }
            };
            let class = if inlines.contains(&Inline::LineBreak) {
                " class=\"lines\""
            } else {
                ""
            };
            put!(out, "<{tag}{class}>");
            push_inlines(out, inlines);
            put!(out, "</{tag}>\n");
        }
        out.push_str(if quoted { "</blockquote>\n" } else { "" });
    }
    for (inlines, number) in prose.footnotes.iter().zip(1..) {
        put!(
            out,
            "<aside id=\"{id}-note-{number}\" class=\"footnote\"{}><p><a href=\"#{id}-ref-{number}\" role=\"doc-backlink\">{number}.</a> ",
            medium.semantics("footnote")
        );
        push_inlines(out, inlines);
        out.push_str("</p></aside>\n");
    }
}
