//! What holds inside a pair of RTF's braces: where its text goes, and how it is formatted.

use crate::formats::read::format::{self, Format};

/// Where a group's text goes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Destination {
    #[default]
    Text,
    /// Nowhere, and nor does that of any group inside it.
    Skipped,
    /// Nowhere, though a group inside it may have a destination of its own.
    Container,
    FontTable,
    StyleSheet,
    Picture,
    /// Into one short value, which is used when the group ends.
    Value(Value),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Title,
    Author,
    CommentAuthor,
    ListLabel,
    PropertyName,
    PropertyText,
}

/// Text that is read apart from the paragraph in which it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inset {
    Footnote,
    Comment,
    TextBox,
}

/// Something to finish when the group that began it ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Began {
    Value(Value),
    Inset(Inset),
    Picture,
    Field,
}

#[derive(Clone, Copy, Default)]
pub struct Group {
    pub destination: Destination,
    pub began: Option<Began>,
    pub run: Format,
    pub paragraph: Format,
    pub font: Option<i32>,
    pub style: i32,
    /// The length of the stand-in after each `\u` escape, if it is not one character.
    pub stand_in: Option<usize>,
    pub deleted: bool,
    pub in_table: bool,
    pub in_field: bool,
}

impl Group {
    /// Takes in a control word that names a destination, and says whether it was one.
    pub fn redirect(&mut self, word: &str) -> bool {
        let value = |value| (Destination::Value(value), Some(Began::Value(value)));
        let inset = |inset| (Destination::Text, Some(Began::Inset(inset)));
        (self.destination, self.began) = match word {
            "fonttbl" => (Destination::FontTable, None),
            "stylesheet" => (Destination::StyleSheet, None),
            "pict" => (Destination::Picture, Some(Began::Picture)),
            "field" => (self.destination, Some(Began::Field)),
            "footnote" | "annotation" if self.deleted => (Destination::Skipped, None),
            "footnote" => inset(Inset::Footnote),
            "annotation" => inset(Inset::Comment),
            "shptxt" | "dptxbxtext" => inset(Inset::TextBox),
            "title" => value(Value::Title),
            "author" => value(Value::Author),
            "atnauthor" => value(Value::CommentAuthor),
            "listtext" | "pntext" => value(Value::ListLabel),
            "sn" => value(Value::PropertyName),
            "sv" => value(Value::PropertyText),
            "ud" => (Destination::Text, None),
            "info" | "upr" | "shp" | "shpinst" | "shppict" | "picprop" | "do" => {
                (Destination::Container, None)
            }
            // Page furniture, instructions, and second renderings for older readers.
            "colortbl" | "header" | "headerl" | "headerr" | "headerf" | "footer" | "footerl"
            | "footerr" | "footerf" | "fldinst" | "xe" | "tc" | "listtable"
            | "listoverridetable" | "revtbl" | "nonshppict" | "shprslt" | "nonesttables"
            | "NeXTGraphic" => (Destination::Skipped, None),
            _ => return false,
        };
        true
    }

    /// Takes in a control word that sets a format. Any other changes nothing.
    pub fn set(&mut self, word: &str, number: Option<i32>) {
        let on = Some(number != Some(0));
        match word {
            "plain" => (self.run, self.font, self.deleted) = Default::default(),
            "f" => self.font = number,
            "i" => self.run.italic = on,
            "b" => self.run.bold = on,
            "ul" | "ulw" | "uld" | "uldb" | "ulth" => self.run.underline = on,
            "ulnone" => self.run.underline = None,
            "strike" | "striked" => self.run.struck = on,
            "v" => self.run.hidden = on,
            "deleted" | "mvf" => self.deleted = on == Some(true),
            "uc" => self.stand_in = number.and_then(|length| length.try_into().ok()),
            "pard" => (self.paragraph, self.style, self.in_table) = Default::default(),
            "s" => self.style = number.unwrap_or(0),
            "intbl" => self.in_table = true,
            "qc" | "ql" | "qr" | "qj" => self.paragraph.centred = Some(word == "qc"),
            "pagebb" => self.paragraph.new_page = on,
            "dropcapli" | "dropcapt" => self.paragraph.drop_cap = on,
            "outlinelevel" => {
                let level = number.unwrap_or(0).try_into().ok();
                self.paragraph.kind = Some(format::kind_by_outline_level(level));
            }
            _ => {}
        }
    }
}
