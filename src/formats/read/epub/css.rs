//! The little of CSS that carries meaning in a novel: italics, bold and centring, by class.

use std::collections::HashMap;

/// Each property is `None` where it is inherited.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub italic: Option<bool>,
    pub bold: Option<bool>,
    pub centred: Option<bool>,
}

impl Look {
    pub fn parse(declarations: &str) -> Self {
        let mut look = Self::default();
        for (property, value) in declarations.split(';').filter_map(|d| d.split_once(':')) {
            let value = value.split_whitespace().next().unwrap_or_default();
            match property.trim() {
                "font-style" => look.italic = Some(matches!(value, "italic" | "oblique")),
                "font-weight" => {
                    let heavy = value.parse::<u32>().is_ok_and(|weight| weight >= 600);
                    look.bold = Some(heavy || value.starts_with("bold"));
                }
                "text-align" => look.centred = Some(value == "center"),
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
        }
    }
}

#[derive(Default)]
pub struct Classes(HashMap<String, Look>);

impl Classes {
    /// Takes in the rules whose selector is one class, with or without an element's name.
    pub fn add_sheet(&mut self, css: &str) {
        let mut pieces = css.split("/*");
        let mut bare = pieces.next().unwrap_or_default().to_owned();
        bare.extend(pieces.filter_map(|piece| Some(piece.split_once("*/")?.1)));
        for (selectors, declarations) in bare.split('}').filter_map(|rule| rule.rsplit_once('{')) {
            let look = Look::parse(declarations);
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

    pub fn look(&self, classes: &str) -> Look {
        let looks = classes
            .split_whitespace()
            .filter_map(|class| self.0.get(class));
        looks.fold(Look::default(), |base, look| look.over(base))
    }
}
