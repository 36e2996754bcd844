//! A chapter with comments and tracked changes. They carry no date, so an export is repeatable.

use super::body::{Body, plain_runs, styled_runs};
use crate::formats::edition::Section;
use crate::formats::marked::{Change, Marked, MarkedParagraph, Piece, Remark, Shape};
use crate::formats::returned::signed;
use crate::formats::write::put;
use crate::formats::xml::Escaped;

/// Comments are set small and single-spaced, unlike the manuscript.
const COMMENT_PARAGRAPH: &str = "<w:pPr><w:pStyle w:val=\"CommentText\"/></w:pPr>";

struct Chapter<'a> {
    section: &'a Section,
    remarks: &'a [Remark],
    /// The id of its first comment.
    first: usize,
    footnotes: std::slice::Iter<'a, MarkedParagraph>,
}

impl Body<'_> {
    /// `heading` is the style of the chapter's own.
    pub fn marked(&mut self, section: &Section, marked: &Marked, heading: &str) {
        let mut chapter = Chapter {
            section,
            remarks: &marked.remarks,
            first: self.marks,
            footnotes: marked.footnotes.iter(),
        };
        marked
            .remarks
            .iter()
            .for_each(|remark| self.comment(remark));
        for paragraph in &marked.paragraphs {
            let is_break = |piece: &Piece| matches!(piece, Piece::LineBreak(_));
            let style = match paragraph.shape {
                Shape::Title => heading,
                Shape::Heading => "Heading3",
                Shape::Paragraph if paragraph.pieces.iter().any(is_break) => "Lines",
                Shape::Paragraph | Shape::Footnote => "BodyText",
                Shape::Quote => "Quote",
                Shape::SceneBreak => "SceneBreak",
                Shape::Picture => "Picture",
            };
            let runs = self.pieces(&paragraph.pieces, &mut chapter);
            // An empty paragraph, where a picture is missing, would be read as a scene break.
            if runs.is_empty() && paragraph.shape == Shape::Picture {
                continue;
            }
            let mark = paragraph.change.map_or_else(String::new, |change| {
                let (name, attributes) = self.change(change, &chapter);
                format!("<w:rPr><w:{name} {attributes}/></w:rPr>")
            });
            let properties = self.properties(style, &mark);
            put!(self.paragraphs, "<w:p>{properties}{runs}</w:p>\n");
        }
    }

    fn comment(&mut self, Remark { by, paragraphs }: &Remark) {
        put!(
            self.comments,
            "<w:comment w:id=\"{}\" w:author=\"{}\" w:initials=\"{}\">",
            self.marks,
            Escaped(&signed(by)),
            Escaped(&String::from_iter(by.chars().take(2))),
        );
        self.marks += 1;
        for text in paragraphs {
            put!(
                self.comments,
                "<w:p>{COMMENT_PARAGRAPH}{}</w:p>",
                plain_runs(text)
            );
        }
        self.comments.push_str("</w:comment>\n");
    }

    /// The name and the attributes of the element for a tracked change.
    fn change(&mut self, change: Change, chapter: &Chapter) -> (&'static str, String) {
        let (name, remark) = match change {
            Change::Inserted(remark) => ("ins", remark),
            Change::Deleted(remark) => ("del", remark),
        };
        let (id, by) = (self.marks, signed(&chapter.remarks[remark].by));
        self.marks += 1;
        (name, format!("w:id=\"{id}\" w:author=\"{}\"", Escaped(&by)))
    }

    fn pieces(&mut self, pieces: &[Piece], chapter: &mut Chapter) -> String {
        let mut out = String::new();
        for piece in pieces {
            let (runs, change) = self.piece(piece, chapter);
            match change.map(|change| self.change(change, chapter)) {
                Some((name, attributes)) => put!(out, "<w:{name} {attributes}>{runs}</w:{name}>"),
                None => out.push_str(&runs),
            }
        }
        out
    }

    fn piece(&mut self, piece: &Piece, chapter: &mut Chapter) -> (String, Option<Change>) {
        let runs = match piece {
            Piece::Text(text, style, change) => {
                let is_deleted = matches!(change, Some(Change::Deleted(_)));
                let element = if is_deleted { "delText" } else { "t" };
                return (styled_runs(text, *style, element), *change);
            }
            Piece::LineBreak(change) => return ("<w:r><w:br/></w:r>".to_owned(), *change),
            Piece::Citation => chapter.footnotes.next().map_or_else(String::new, |note| {
                let runs = self.pieces(&note.pieces, chapter);
                self.cite(&runs)
            }),
            Piece::Picture(link) => (chapter.section.pictures.get(&link.target))
                .map_or_else(String::new, |picture| {
                    self.drawing(picture, &link.description)
                }),
            Piece::RemarkStart(index) => {
                format!("<w:commentRangeStart w:id=\"{}\"/>", chapter.first + index)
            }
            Piece::RemarkEnd(index) => format!(
                "<w:commentRangeEnd w:id=\"{0}\"/><w:r><w:commentReference w:id=\"{0}\"/></w:r>",
                chapter.first + index
            ),
        };
        (runs, None)
    }
}
