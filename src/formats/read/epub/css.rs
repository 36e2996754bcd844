//! The few CSS properties that carry meaning in a novel, by class.

use std::collections::HashMap;

use crate::formats::read::format;

/// Each property is `None` where it is inherited.
#[derive(Clone, Copy, Default)]
pub struct TextStyle {
    pub italic: Option<bool>,
    pub bold: Option<bool>,
    pub centred: Option<bool>,
    pub struck_out: Option<bool>,
    pub symbol_font: Option<bool>,
    /// Set beside the lines that follow, as a drop cap is.
    pub dropped: Option<bool>,
}

impl TextStyle {
    pub fn parse(declarations: &str) -> Self {
        let mut look = Self::default();
        for (property, whole) in declarations.split(';').filter_map(|d| d.split_once(':')) {
            let value = whole.split_whitespace().next().unwrap_or_default();
            match property.trim() {
                "font-style" => look.italic = Some(matches!(value, "italic" | "oblique")),
                "font-weight" => {
                    let heavy = value.parse::<u32>().is_ok_and(|weight| weight >= 600);
                    look.bold = Some(heavy || value.starts_with("bold"));
                }
                "text-align" => look.centred = Some(value == "center"),
                "text-decoration" | "text-decoration-line" if whole.contains("line-through") => {
                    look.struck_out = Some(true);
                }
                "font-family" => look.symbol_font = Some(is_symbol_font(whole)),
                "float" => look.dropped = Some(value == "left"),
                _ => {}
            }
        }
        look
    }

    pub fn over(self, base: Self) -> Self {
        Self {
            italic: self.italic.or(base.italic),
            bold: self.bold.or(base.bold),
            centred: self.centred.or(base.centred),
            struck_out: self.struck_out.or(base.struck_out),
            symbol_font: self.symbol_font.or(base.symbol_font),
            dropped: self.dropped.or(base.dropped),
        }
    }
}

/// Whether the first font in a list of them prints symbols.
pub fn is_symbol_font(families: &str) -> bool {
    let first = families.split(',').next().unwrap_or_default();
    format::is_symbol_font(first.trim_matches([' ', '"', '\'']))
}

#[derive(Default)]
pub struct Classes(HashMap<String, TextStyle>);

impl Classes {
    /// Takes in the rules whose selector is one class, with or without an element's name.
    pub fn add_sheet(&mut self, css: &str) {
        let mut pieces = css.split("/*");
        let mut bare = pieces.next().unwrap_or_default().to_owned();
        bare.extend(pieces.filter_map(|piece| Some(piece.split_once("*/")?.1)));
        for (selectors, declarations) in bare.split('}').filter_map(|rule| rule.rsplit_once('{')) {
            let look = TextStyle::parse(declarations);
            let selectors = selectors.rsplit(['{', ';']).next().unwrap_or_default();
            for (element, class) in selectors
                .split(',')
                .filter_map(|s| s.trim().split_once('.'))
            {
                if element.chars().all(char::is_alphanumeric) {
                    let known = self.0.entry(class.to_owned()).or_default();
                    *known = look.over(*known);
                }
            }
        }
    }

    pub fn look(&self, classes: &str) -> TextStyle {
        let looks = classes
            .split_whitespace()
            .filter_map(|class| self.0.get(class));
        looks.fold(TextStyle::default(), |base, look| look.over(base))
    }
}
