//! The paragraphs of a manuscript, and its footnotes.

use std::slice::Iter;

use super::{INCH, page_setup, paper};
use crate::formats::edition::{Division, Edition, Section};
use crate::formats::inline::{self, Inline, Style};
use crate::formats::language::is_right_to_left_letter;
use crate::formats::picture::Picture;
use crate::formats::prose::Passage;
use crate::formats::returned;
use crate::formats::write::put;
use crate::formats::xml::Escaped;
use crate::text::grouped;

const DRAWING: &str = "http://schemas.openxmlformats.org/drawingml/2006";
/// A drawing is measured in units of which there are 914,400 to the inch.
const UNITS_PER_INCH: f64 = 914_400.0;
const PIXELS_PER_INCH: f64 = 96.0;
/// The size given to a picture that does not state its own.
const USUAL_PIXELS: (usize, usize) = (480, 360);

pub struct Body<'a> {
    edition: &'a Edition,
    pub paragraphs: String,
    pub footnotes: String,
    pub comments: String,
    /// How many comments and tracked changes there are so far. No two may share an id.
    pub marks: usize,
    cited: usize,
    drawn: usize,
}

type Footnotes<'a> = Iter<'a, Vec<Inline>>;

impl<'a> Body<'a> {
    pub fn of(edition: &'a Edition) -> Self {
        let mut body = Self {
            edition,
            paragraphs: String::new(),
            footnotes: String::new(),
            comments: String::new(),
            marks: 0,
            cited: 0,
            drawn: 0,
        };
        body.title_page();
        let mut divisions = edition.sections.iter().map(|section| section.division);
        let last_chapter = divisions.rposition(|division| division == Division::Chapter);
        for (index, section) in edition.sections.iter().enumerate() {
            body.section(section);
            if Some(index) == last_chapter && !says_it_ends(section) {
                let is_english = edition.primary_language() == "en";
                body.line("EndMark", if is_english { "END" } else { "# # #" });
            }
        }
        body
    }

    fn title_page(&mut self) {
        let edition = self.edition;
        put!(
            self.paragraphs,
            "<w:p><w:pPr><w:pStyle w:val=\"TitlePage\"/><w:tabs><w:tab w:val=\"right\" w:pos=\"{}\"/></w:tabs></w:pPr>\
             {}<w:r><w:tab/></w:r>{}</w:p>\n",
            paper(edition).0 - 2 * INCH,
            plain_runs(edition.author.as_deref().unwrap_or_default()),
            plain_runs(&format!("about {} words", rounded(edition.words))),
        );
        if let Some(id) = &edition.copy {
            self.line("TitlePage", &returned::copy_line(id));
        }
        self.line("Title", &edition.title);
        // The title page is a section of its own, with no header and no page number.
        let byline = edition.author.as_ref().map(|name| format!("by {name}"));
        put!(
            self.paragraphs,
            "<w:p><w:pPr><w:pStyle w:val=\"Author\"/><w:sectPr>{}</w:sectPr></w:pPr>{}</w:p>\n",
            page_setup(edition),
            plain_runs(&byline.unwrap_or_default())
        );
    }

    fn section(&mut self, section: &Section) {
        // Chapters are first-level headings unless parts are, so that the outline is right.
        let heading = if section.in_part {
            "Heading2"
        } else {
            "Heading1"
        };
        if let Some(marked) = &section.marked {
            return self.marked(section, marked, heading);
        }
        // Where there is no heading, the first paragraph's style starts the page.
        let mut opening = None;
        match (section.designation.as_str(), section.title.as_str()) {
            ("", "") => opening = Some("Inscription"),
            ("", only) | (only, "") => self.line(heading, only),
            (designation, title) => {
                let runs = [designation, title]
                    .map(plain_runs)
                    .join("<w:r><w:br/></w:r>");
                self.paragraph(heading, &runs);
            }
        }
        let notes = &mut section.prose.footnotes.iter();
        for passage in &section.prose.passages {
            let (style, runs) = match passage {
                Passage::Heading(_, inlines) => ("Heading3", self.runs(inlines, notes)),
                Passage::Paragraph(inlines) if inlines.contains(&Inline::LineBreak) => {
                    ("Lines", self.runs(inlines, notes))
                }
                Passage::Paragraph(inlines) => ("BodyText", self.runs(inlines, notes)),
                Passage::Quote(inlines) => ("Quote", self.runs(inlines, notes)),
                Passage::SceneBreak => ("SceneBreak", plain_runs("#")),
                Passage::Picture(link) => match section.pictures.get(&link.target) {
                    Some(picture) => ("Picture", self.drawing(picture, &link.description)),
                    None => continue,
                },
            };
            self.paragraph(opening.take().unwrap_or(style), &runs);
        }
    }

    fn line(&mut self, style: &str, text: &str) {
        self.paragraph(style, &plain_runs(text));
    }

    fn paragraph(&mut self, style: &str, runs: &str) {
        let properties = self.properties(style, "");
        put!(self.paragraphs, "<w:p>{properties}{runs}</w:p>\n");
    }

    /// `mark` is the properties of the paragraph's own mark.
    pub fn properties(&self, style: &str, mark: &str) -> String {
        let direction = if self.edition.right_to_left {
            "<w:bidi/>"
        } else {
            ""
        };
        format!("<w:pPr><w:pStyle w:val=\"{style}\"/>{direction}{mark}</w:pPr>")
    }

    fn runs(&mut self, inlines: &[Inline], notes: &mut Footnotes) -> String {
        let run = |inline: &Inline| match inline {
            Inline::Text(text, style) => styled_runs(text, *style, "t"),
            Inline::LineBreak => "<w:r><w:br/></w:r>".to_owned(),
            Inline::Footnote(_) => notes.next().map_or_else(String::new, |note| {
                let runs = self.runs(note, &mut [].iter());
                self.cite(&runs)
            }),
        };
        inlines.iter().map(run).collect()
    }

    /// Adds a footnote, and returns the run that refers to it.
    pub fn cite(&mut self, runs: &str) -> String {
        const MARK: &str = "<w:rPr><w:rStyle w:val=\"FootnoteReference\"/></w:rPr>";
        self.cited += 1;
        let (id, properties) = (self.cited, self.properties("FootnoteText", ""));
        let text = plain_runs(" ") + runs;
        put!(
            self.footnotes,
            "<w:footnote w:id=\"{id}\"><w:p>{properties}<w:r>{MARK}<w:footnoteRef/></w:r>{text}</w:p></w:footnote>\n"
        );
        format!("<w:r>{MARK}<w:footnoteReference w:id=\"{id}\"/></w:r>")
    }

    /// A picture at its size on a screen, or as large as the page allows if that is less.
    pub fn drawing(&mut self, picture: &Picture, description: &str) -> String {
        let (width, height) = picture.pixels().unwrap_or(USUAL_PIXELS);
        let [width, height] = [width, height].map(|pixels| pixels as f64 / PIXELS_PER_INCH);
        let inches = |length: u32| f64::from(length) / f64::from(INCH);
        let (page_width, page_height) = paper(self.edition);
        // The height leaves two inches for the space above a page's first paragraph.
        let room = (inches(page_width) - 2.0, inches(page_height) - 4.0);
        let scale = (room.0 / width).min(room.1 / height).min(1.0);
        let [cx, cy] = [width, height].map(|side| (side * scale * UNITS_PER_INCH).round());
        self.drawn += 1;
        format!(
            "<w:r><w:drawing><wp:inline xmlns:wp=\"{DRAWING}/wordprocessingDrawing\">\
             <wp:extent cx=\"{cx}\" cy=\"{cy}\"/><wp:docPr id=\"{id}\" name=\"Picture {id}\" descr=\"{}\"/>\
             <a:graphic xmlns:a=\"{DRAWING}/main\"><a:graphicData uri=\"{DRAWING}/picture\">\
             <pic:pic xmlns:pic=\"{DRAWING}/picture\"><pic:nvPicPr><pic:cNvPr id=\"{id}\" name=\"{}\"/><pic:cNvPicPr/></pic:nvPicPr>\
             <pic:blipFill><a:blip r:embed=\"{}\"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>\
             <pic:spPr><a:xfrm><a:off x=\"0\" y=\"0\"/><a:ext cx=\"{cx}\" cy=\"{cy}\"/></a:xfrm>\
             <a:prstGeom prst=\"rect\"><a:avLst/></a:prstGeom></pic:spPr></pic:pic>\
             </a:graphicData></a:graphic></wp:inline></w:drawing></w:r>",
            Escaped(description),
            picture.name,
            relationship_id(picture),
            id = self.drawn,
        )
    }
}

pub fn relationship_id(picture: &Picture) -> String {
    format!("picture-{}", picture.name)
}

pub fn plain_runs(text: &str) -> String {
    styled_runs(text, Style::default(), "t")
}

/// Word takes a run's direction from its properties, not its letters, so there is one run for
/// each stretch in one direction. Each style is set for complex scripts too. Deleted words
/// have an `element` of their own.
pub fn styled_runs(text: &str, style: Style, element: &str) -> String {
    let mut out = String::new();
    for (stretch, right_to_left) in by_direction(text) {
        let properties = [
            (style.bold, "<w:b/><w:bCs/>"),
            (style.italic, "<w:i/><w:iCs/>"),
            (right_to_left, "<w:rtl/>"),
        ];
        let properties = String::from_iter(properties.iter().filter(|p| p.0).map(|p| p.1));
        out.push_str("<w:r>");
        if !properties.is_empty() {
            put!(out, "<w:rPr>{properties}</w:rPr>");
        }
        put!(
            out,
            "<w:{element} xml:space=\"preserve\">{}</w:{element}></w:r>",
            Escaped(stretch)
        );
    }
    out
}

/// The text in stretches, and whether each is read from right to left. Spaces and punctuation are,
/// unless they stand between two letters that are not.
fn by_direction(text: &str) -> Vec<(&str, bool)> {
    if !text.contains(is_right_to_left_letter) {
        return vec![(text, false)];
    }
    let is_other_letter = |c: char| c.is_alphabetic() && !is_right_to_left_letter(c);
    let (mut stretches, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find(is_other_letter) {
        let other = rest[start..].split(is_right_to_left_letter).next();
        let other = other
            .unwrap_or_default()
            .trim_end_matches(|c| !is_other_letter(c));
        stretches.extend([(&rest[..start], true), (other, false)]);
        rest = &rest[start + other.len()..];
    }
    stretches.push((rest, true));
    stretches.retain(|(stretch, _)| !stretch.is_empty());
    stretches
}

fn says_it_ends(section: &Section) -> bool {
    matches!(section.prose.passages.last(), Some(Passage::Paragraph(last) | Passage::Heading(_, last))
        if matches!(inline::plain(last).to_lowercase().trim_end_matches('.'), "the end" | "end" | "fin"))
}

/// A count as a title page gives it: to the hundred for a story, to the thousand for a novel.
fn rounded(words: usize) -> String {
    let step = if words < 17_500 { 100 } else { 1000 };
    grouped(((words + step / 2) / step * step).max(words.min(step)) as u64)
}
