//! The markup that the e-book and the web page share. It is valid as both HTML and XHTML.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::put;
use crate::formats::edition::{Division, Edition, Section};
use crate::formats::inline::Inline;
use crate::formats::picture::Picture;
use crate::formats::prose::{Passage, Prose};
use crate::formats::xml::Escaped;

pub const BOOK_CSS: &str = include_str!("../../../references/export/book.css");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Epub,
    Web,
}

impl Medium {
    /// Where a page finds a picture: in the e-book's folder, or in the web page itself.
    pub fn address(self, picture: &Picture) -> String {
        match self {
            Self::Epub => format!("pictures/{}", picture.name),
            Self::Web => {
                let data = STANDARD.encode(&picture.bytes);
                format!("data:{};base64,{data}", picture.media_type)
            }
        }
    }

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
    let direction = if edition.right_to_left {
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
    push_prose(&mut out, &section.prose, &section.pictures, &id, medium);
    out + "</section>\n"
}

pub(super) fn push_prose(
    out: &mut String,
    prose: &Prose,
    pictures: &BTreeMap<String, Picture>,
    id: &str,
    medium: Medium,
) {
    let mut writer = Writer {
        out,
        pictures,
        id: Escaped(id),
        medium,
        cited: 0,
    };
    let is_quote = |passage: &Passage| matches!(passage, Passage::Quote(_));
    for group in prose.passages.chunk_by(|a, b| is_quote(a) && is_quote(b)) {
        let quoted = group.iter().all(is_quote);
        writer
            .out
            .push_str(if quoted { "<blockquote>\n" } else { "" });
        group.iter().for_each(|passage| writer.passage(passage));
        writer
            .out
            .push_str(if quoted { "</blockquote>\n" } else { "" });
    }
    for (inlines, number) in prose.footnotes.iter().zip(1..) {
        writer.footnote(number, inlines);
    }
}

/// Writes the text of one section.
struct Writer<'a> {
    out: &'a mut String,
    pictures: &'a BTreeMap<String, Picture>,
    id: Escaped<'a>,
    medium: Medium,
    cited: usize,
}

impl Writer<'_> {
    fn passage(&mut self, passage: &Passage) {
        match passage {
            Passage::Heading(_, inlines) => self.block("h2", inlines),
            Passage::Paragraph(inlines) | Passage::Quote(inlines) => self.block("p", inlines),
            Passage::SceneBreak => {
                put!(
                    self.out,
                    "<p class=\"scene-break\" role=\"separator\">* * *</p>\n"
                );
            }
            Passage::Picture(link) => {
                if let Some(picture) = self.pictures.get(&link.target) {
                    put!(
                        self.out,
                        "<div class=\"picture\"><img alt=\"{}\" src=\"{}\"/></div>\n",
                        Escaped(&link.description),
                        self.medium.address(picture)
                    );
                }
            }
        }
    }

    fn block(&mut self, tag: &str, inlines: &[Inline]) {
        let has_lines = inlines.contains(&Inline::LineBreak);
        let class = if has_lines { " class=\"lines\"" } else { "" };
        put!(self.out, "<{tag}{class}>");
        self.inlines(inlines);
        put!(self.out, "</{tag}>\n");
    }

    fn inlines(&mut self, inlines: &[Inline]) {
        for inline in inlines {
            match inline {
                Inline::Text(text, style) => {
                    let (open, close) = match (style.italic, style.bold) {
                        (true, true) => ("<strong><em>", "</em></strong>"),
                        (true, false) => ("<em>", "</em>"),
                        (false, true) => ("<strong>", "</strong>"),
                        (false, false) => ("", ""),
                    };
                    put!(self.out, "{open}{}{close}", Escaped(text));
                }
                Inline::LineBreak => self.out.push_str("<br/>\n"),
                Inline::Footnote(_) => {
                    self.cited += 1;
                    let (id, cited) = (&self.id, self.cited);
                    put!(
                        self.out,
                        "<a id=\"{id}-ref-{cited}\" class=\"noteref\" href=\"#{id}-note-{cited}\"{}>{cited}</a>",
                        self.medium.semantics("noteref")
                    );
                }
            }
        }
    }

    fn footnote(&mut self, number: usize, inlines: &[Inline]) {
        let id = &self.id;
        put!(
            self.out,
            "<aside id=\"{id}-note-{number}\" class=\"footnote\"{}><p><a href=\"#{id}-ref-{number}\" role=\"doc-backlink\">{number}.</a> ",
            self.medium.semantics("footnote")
        );
        self.inlines(inlines);
        self.out.push_str("</p></aside>\n");
    }
}
