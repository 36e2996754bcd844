//! The headings that name front and back matter.

/// The kinds differ in where they stand, and in how long they run before they are probably story.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatterKind {
    /// A few lines at the front.
    Dedication,
    /// A page or two at the front.
    Preface,
    /// A page or two at the back.
    Afterword,
    /// Credits and lists, usually at the back, under a name that a chapter would hardly have.
    Reference,
}

/// A name that ends in `…` may have more words after it.
#[rustfmt::skip]
const NAMES: [(MatterKind, &[&str]); 4] = [
    (MatterKind::Dedication, &[
        "dedication", "epigraph", "dédicace", "widmung", "dedicatoria",
    ]),
    (MatterKind::Preface, &[
        "foreword", "preface", "preface to the…", "author's preface", "introduction",
        "copyright", "copyright page", "copyright notice", "imprint", "disclaimer", "front matter",
        "content warning", "content warnings", "cast of characters", "dramatis personae",
        "illustrations", "list of illustrations", "praise for…", "préface", "vorwort", "prefacio",
    ]),
    (MatterKind::Afterword, &[
        "afterword", "author's note", "author's notes", "a note from the author", "historical note",
        "notes", "index", "appendix…", "reading group guide", "discussion questions", "back matter",
        "licence", "license", "newsletter", "thank you for reading", "thanks for reading",
        "postface", "nachwort",
    ]),
    (MatterKind::Reference, &[
        "acknowledgements", "acknowledgments", "acknowledgement", "acknowledgment",
        "about the author…", "about the authors", "about the publisher", "about the translator",
        "also by…", "by the same author", "books by…", "other books by…", "more books by…",
        "bibliography", "glossary", "endnotes", "footnotes", "colophon", "uncopyright",
        "a note on the type", "transcriber's note", "transcriber's notes",
        "remerciements", "du même auteur", "à propos de l'auteur", "danksagung", "impressum",
        "über den autor", "über die autorin", "agradecimientos", "sobre el autor", "sobre la autora",
    ]),
];

impl MatterKind {
    /// The kind of matter that a heading names, if any.
    pub fn of(heading: &str) -> Option<Self> {
        let heading = heading.trim_end_matches([':', '.', '!']).to_lowercase();
        let heading = heading.replace('’', "'");
        let is_it = |name: &&str| match name.strip_suffix('…') {
            Some(opening) => (heading.strip_prefix(opening))
                .is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphabetic() || c == '\'')),
            None => *name == heading,
        };
        let found = NAMES.iter().find(|(_, names)| names.iter().any(is_it));
        found.map(|(kind, _)| *kind)
    }
}
