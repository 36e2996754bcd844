//! Word's styles, and the elements that set a paragraph's or a run's format.

use std::collections::HashMap;

use crate::error::Result;
use crate::formats::read::format::{self, Format, NamedStyle};
use crate::formats::xml::{self, Event, Syntax, Tag};

/// Takes in one element of a `pPr` or an `rPr`.
pub fn set(format: &mut Format, tag: &Tag) {
    let value = || tag.get("val").unwrap_or_default();
    let on = || Some(!matches!(&*value(), "0" | "false" | "off" | "none"));
    match tag.name() {
        "i" => format.italic = on(),
        "u" => format.underline = on(),
        "b" => format.bold = on(),
        "vanish" => format.hidden = on(),
        // Word writes both, and one of them may be off.
        "strike" | "dstrike" => format.struck = format.struck.max(on()),
        "rFonts" => format.symbols = tag.get("ascii").map(|font| format::is_symbol_font(&font)),
        "framePr" => format.drop_cap = tag.get("dropCap").map(|place| place != "none"),
        "pageBreakBefore" => format.new_page = on(),
        "numId" => format.list = value().parse().ok(),
        "ilvl" => format.list_level = value().parse().ok(),
        "jc" => format.centred = Some(value() == "center"),
        "outlineLvl" => format.kind = Some(format::kind_by_outline_level(value().parse().ok())),
        _ => {}
    }
}

#[derive(Default)]
pub struct Styles {
    /// Each with all that it inherits.
    by_id: HashMap<String, Format>,
    pub language: Option<String>,
}

impl Styles {
    pub fn read(xml: &str) -> Result<Self> {
        let mut styles = Self::default();
        let mut defined = Vec::new();
        let mut current: Option<NamedStyle<String>> = None;
        xml::walk("word/styles.xml", xml, Syntax::Strict, |event| {
            match (event, &mut current) {
                (Event::Open(tag), None) => match tag.name() {
                    "style" => current = tag.get("styleId").map(|id| NamedStyle::new(id.into())),
                    "lang" => styles.language = tag.get("val").map(String::from),
                    _ => {}
                },
                (Event::Open(tag), Some(style)) => match tag.name() {
                    "name" => style.name = tag.get("val").unwrap_or_default().into(),
                    "basedOn" => style.based_on = tag.get("val").map(String::from),
                    _ => set(&mut style.format, tag),
                },
                (Event::Close("style"), _) => defined.extend(current.take()),
                _ => {}
            }
        })?;
        styles.by_id = format::with_inheritance(defined);
        Ok(styles)
    }

    pub fn resolve(&self, id: &str) -> Format {
        let mut found = self.by_id.get(id).copied().unwrap_or_default();
        found.kind = found.kind.or_else(|| format::kind_by_name(id));
        found
    }
}
