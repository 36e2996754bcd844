//! A Word document in standard manuscript format. All layout lives in named styles, so an editor
//! can restyle the whole book at once.

use super::{XML_DECLARATION, put};
use crate::error::Result;
use crate::formats::archive;
use crate::formats::edition::{Division, Edition, Section};
use crate::formats::inline::{self, Inline};
use crate::formats::prose::Passage;
use crate::formats::xml::Escaped;
use crate::text::grouped;

const STYLES: &str = include_str!("../../../references/export/word-styles.xml");
const MAIN: &str = "xmlns:w=\"http://schemas.openxmlformats.org/wordprocessingml/2006/main\"";
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
/// The parts that the body refers to. Each is its own relationship's id and type.
const PARTS: [&str; 4] = ["styles", "settings", "header", "footnotes"];
/// In twentieths of a point.
const INCH: u32 = 1440;
const LETTER: (u32, u32) = (12240, 15840);
const A4: (u32, u32) = (11906, 16838);
const LONGEST_RUNNING_TITLE: usize = 36;

#[derive(Default)]
struct Writer {
    body: String,
    footnotes: String,
    cited: usize,
}

pub fn write(edition: &Edition) -> Result<Vec<u8>> {
    let mut writer = Writer::default();
    writer.title_page(edition);
    let last_chapter = edition
        .sections
        .iter()
        .rposition(|s| s.division == Division::Chapter);
    for (index, section) in edition.sections.iter().enumerate() {
        writer.section(section);
        if Some(index) == last_chapter && !says_it_ends(section) {
            let is_english = edition.primary_language() == "en";
            writer.line("EndMark", if is_english { "END" } else { "# # #" });
        }
    }
    package(edition, &writer.body, &writer.footnotes)
}

/// The archive around the text: its parts, and the lists that say what each one is.
fn package(edition: &Edition, body: &str, footnotes: &str) -> Result<Vec<u8>> {
    let document = format!(
        "<w:document {MAIN} xmlns:r=\"{RELATIONS}\"><w:body>\n{body}<w:sectPr>\
         <w:headerReference w:type=\"default\" r:id=\"header\"/>{}<w:pgNumType w:start=\"1\"/>\
         </w:sectPr></w:body></w:document>",
        page_setup(edition)
    );
    let footnotes = format!(
        "<w:footnotes {MAIN}>\
         <w:footnote w:type=\"separator\" w:id=\"-1\"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>\
         <w:footnote w:type=\"continuationSeparator\" w:id=\"0\"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>\
         {footnotes}</w:footnotes>"
    );
    let settings = format!(
        "<w:settings {MAIN}><w:footnotePr><w:footnote w:id=\"-1\"/><w:footnote w:id=\"0\"/></w:footnotePr>\
         <w:compat><w:compatSetting w:name=\"compatibilityMode\" \
         w:uri=\"http://schemas.microsoft.com/office/word\" w:val=\"15\"/></w:compat></w:settings>"
    );
    let roots = [
        (
            "document",
            format!("{RELATIONS}/officeDocument"),
            "word/document.xml".to_owned(),
        ),
        (
            "core",
            format!("{PACKAGE}/relationships/metadata/core-properties"),
            "docProps/core.xml".to_owned(),
        ),
    ];
    let parts = PARTS.map(|part| (part, format!("{RELATIONS}/{part}"), format!("{part}.xml")));
    let files = [
        ("[Content_Types].xml", content_types()),
        ("_rels/.rels", relationships(&roots)),
        ("docProps/core.xml", properties(edition)),
        ("word/_rels/document.xml.rels", relationships(&parts)),
        ("word/document.xml", document),
        (
            "word/styles.xml",
            STYLES.replace("LANGUAGE", &edition.language),
        ),
        ("word/settings.xml", settings),
        ("word/header.xml", header(edition)),
        ("word/footnotes.xml", footnotes),
    ];
    archive::pack(&files.map(|(name, xml)| {
        (
            name.to_owned(),
            (XML_DECLARATION.to_owned() + &xml).into_bytes(),
        )
    }))
}

impl Writer {
    fn title_page(&mut self, edition: &Edition) {
        let name = edition.author.as_deref().unwrap_or_default();
        put!(
            self.body,
            "<w:p><w:pPr><w:pStyle w:val=\"TitlePage\"/><w:tabs><w:tab w:val=\"right\" w:pos=\"{}\"/></w:tabs></w:pPr>\
             {}<w:r><w:tab/></w:r>{}</w:p>\n",
            paper(edition).0 - 2 * INCH,
            run(name, ""),
            run(&format!("about {} words", rounded(edition.words)), ""),
        );
        self.line("Title", &edition.title);
        // The title page is a section of its own, with no header and no page number.
        let byline = edition
            .author
            .as_ref()
            .map(|name| run(&format!("by {name}"), ""));
        put!(
            self.body,
            "<w:p><w:pPr><w:pStyle w:val=\"Author\"/><w:sectPr>{}</w:sectPr></w:pPr>{}</w:p>\n",
            page_setup(edition),
            byline.unwrap_or_default()
        );
    }

    fn section(&mut self, section: &Section) {
        // Chapters are first-level headings unless parts are, so that the outline is right.
        let style = if section.in_part {
            "Heading2"
        } else {
            "Heading1"
        };
        let mut passages = section.prose.passages.iter();
        let mut notes = section.prose.footnotes.iter();
        match (section.designation.as_str(), section.title.as_str()) {
            ("", "") => {
                if let Some(
                    Passage::Paragraph(first) | Passage::Quote(first) | Passage::Heading(_, first),
                ) = passages.next()
                {
                    self.paragraph("Inscription", first, &mut notes);
                }
            }
            ("", only) | (only, "") => self.line(style, only),
            (designation, title) => {
                let runs = format!(
                    "{}<w:r><w:br/></w:r>{}",
                    run(designation, ""),
                    run(title, "")
                );
                self.styled(style, &runs);
            }
        }
        for passage in passages {
            match passage {
                Passage::Heading(_, inlines) => self.paragraph("Heading3", inlines, &mut notes),
                Passage::Paragraph(inlines) if inlines.contains(&Inline::LineBreak) => {
                    self.paragraph("Lines", inlines, &mut notes)
                }
                Passage::Paragraph(inlines) => self.paragraph("BodyText", inlines, &mut notes),
                Passage::Quote(inlines) => self.paragraph("Quote", inlines, &mut notes),
                Passage::SceneBreak => self.line("SceneBreak", "#"),
            }
        }
    }

    fn line(&mut self, style: &str, text: &str) {
        self.styled(style, &run(text, ""));
    }

    fn styled(&mut self, style: &str, runs: &str) {
        put!(
            self.body,
            "<w:p><w:pPr><w:pStyle w:val=\"{style}\"/></w:pPr>{runs}</w:p>\n"
        );
    }

    fn paragraph(
        &mut self,
        style: &str,
        inlines: &[Inline],
        notes: &mut std::slice::Iter<Vec<Inline>>,
    ) {
        let runs = self.runs(inlines, notes);
        self.styled(style, &runs);
    }

    fn runs(&mut self, inlines: &[Inline], notes: &mut std::slice::Iter<Vec<Inline>>) -> String {
        const MARK: &str = "<w:rPr><w:rStyle w:val=\"FootnoteReference\"/></w:rPr>";
        let mut out = String::new();
        for inline in inlines {
            match inline {
                Inline::Text(text, style) => out.push_str(&run(
                    text,
                    match (style.italic, style.bold) {
                        (true, true) => "<w:rPr><w:b/><w:i/></w:rPr>",
                        (true, false) => "<w:rPr><w:i/></w:rPr>",
                        (false, true) => "<w:rPr><w:b/></w:rPr>",
                        (false, false) => "",
                    },
                )),
                Inline::LineBreak => out.push_str("<w:r><w:br/></w:r>"),
                Inline::Footnote(_) => {
                    let Some(note) = notes.next() else { continue };
                    self.cited += 1;
                    let (id, text) = (self.cited, self.runs(note, &mut [].iter()));
                    put!(out, "<w:r>{MARK}<w:footnoteReference w:id=\"{id}\"/></w:r>");
                    put!(
                        self.footnotes,
                        "<w:footnote w:id=\"{id}\"><w:p><w:pPr><w:pStyle w:val=\"FootnoteText\"/></w:pPr>\
                         <w:r>{MARK}<w:footnoteRef/></w:r>{}{text}</w:p></w:footnote>\n",
                        run(" ", "")
                    );
                }
            }
        }
        out
    }
}

fn says_it_ends(section: &Section) -> bool {
    matches!(section.prose.passages.last(), Some(Passage::Paragraph(last) | Passage::Heading(_, last))
        if matches!(inline::plain(last).to_lowercase().trim_end_matches('.'), "the end" | "end" | "fin"))
}

fn run(text: &str, properties: &str) -> String {
    format!(
        "<w:r>{properties}<w:t xml:space=\"preserve\">{}</w:t></w:r>",
        Escaped(text)
    )
}

/// North American agents print on Letter, and the rest of the world on A4.
fn paper(edition: &Edition) -> (u32, u32) {
    let region = edition.language.rsplit('-').next().unwrap_or_default();
    if ["en", "US", "CA", "MX"]
        .iter()
        .any(|known| region.eq_ignore_ascii_case(known))
    {
        LETTER
    } else {
        A4
    }
}

fn page_setup(edition: &Edition) -> String {
    let (width, height) = paper(edition);
    format!(
        "<w:pgSz w:w=\"{width}\" w:h=\"{height}\"/><w:pgMar w:top=\"{INCH}\" w:right=\"{INCH}\" \
         w:bottom=\"{INCH}\" w:left=\"{INCH}\" w:header=\"720\" w:footer=\"720\" w:gutter=\"0\"/>"
    )
}

/// A count as a title page gives it: to the hundred for a story, to the thousand for a novel.
fn rounded(words: usize) -> String {
    let step = if words < 17_500 { 100 } else { 1000 };
    grouped(((words + step / 2) / step * step).max(words.min(step)) as u64)
}

/// "Surname / TITLE / page".
fn header(edition: &Edition) -> String {
    let suffix = |word: &&str| matches!(word.trim_end_matches('.'), "Jr" | "Sr" | "II" | "III");
    let names = edition
        .author
        .iter()
        .flat_map(|name| name.split([' ', ',']));
    let surname = names.rev().find(|word| !word.is_empty() && !suffix(word));
    let mut slug = surname.map(|name| format!("{name} / ")).unwrap_or_default();
    let mut length = 0;
    for word in edition
        .title
        .split(':')
        .next()
        .unwrap_or_default()
        .split(' ')
    {
        if length > 0 && length + word.len() > LONGEST_RUNNING_TITLE {
            break;
        }
        length += word.len() + 1;
        put!(slug, "{} ", word.to_uppercase());
    }
    format!(
        "<w:hdr {MAIN}><w:p><w:pPr><w:pStyle w:val=\"Header\"/></w:pPr>{}\
         <w:fldSimple w:instr=\"PAGE\">{}</w:fldSimple></w:p></w:hdr>",
        run(&(slug + "/ "), ""),
        run("1", "")
    )
}

fn properties(edition: &Edition) -> String {
    format!(
        "<cp:coreProperties xmlns:cp=\"{PACKAGE}/metadata/core-properties\" xmlns:dc=\"http://purl.org/dc/elements/1.1/\">\
         <dc:title>{}</dc:title><dc:creator>{}</dc:creator><dc:language>{}</dc:language></cp:coreProperties>",
        Escaped(&edition.title),
        Escaped(edition.author.as_deref().unwrap_or_default()),
        edition.language
    )
}

fn content_types() -> String {
    const WORD: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml";
    let mut out = format!(
        "<Types xmlns=\"{PACKAGE}/content-types\">\
         <Default Extension=\"rels\" ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>\
         <Default Extension=\"xml\" ContentType=\"application/xml\"/>\
         <Override PartName=\"/docProps/core.xml\" ContentType=\"application/vnd.openxmlformats-package.core-properties+xml\"/>\
         <Override PartName=\"/word/document.xml\" ContentType=\"{WORD}.document.main+xml\"/>"
    );
    for part in PARTS {
        put!(
            out,
            "<Override PartName=\"/word/{part}.xml\" ContentType=\"{WORD}.{part}+xml\"/>"
        );
    }
    out + "</Types>"
}

fn relationships(all: &[(&str, String, String)]) -> String {
    let mut out = format!("<Relationships xmlns=\"{PACKAGE}/relationships\">");
    for (id, kind, target) in all {
        put!(
            out,
            "<Relationship Id=\"{id}\" Type=\"{kind}\" Target=\"{target}\"/>"
        );
    }
    out + "</Relationships>"
}
