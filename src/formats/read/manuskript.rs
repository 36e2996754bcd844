//! The fields at the top of each file in a Manuskript project's outline.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    /// The file only describes the folder that it lies in.
    pub is_folder: bool,
    /// Whether the author includes it in the book.
    pub compiles: bool,
}

impl Item {
    /// `None` unless the text opens with Manuskript's fields.
    pub fn parse(text: &str) -> Option<Self> {
        let field = |name: &str| {
            let mut header = text.lines().take_while(|line| !line.is_empty());
            header.find_map(|line| Some(line.strip_prefix(name)?.trim()))
        };
        field("ID:").filter(|_| text.starts_with("title:"))?;
        Some(Self {
            is_folder: field("type:")? == "folder",
            compiles: field("compile:") != Some("0"),
        })
    }
}
