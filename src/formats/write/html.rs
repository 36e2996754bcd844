//! One web page that needs no other file, and prints as a book.

use super::put;
use super::xhtml::{self, BOOK_CSS, Medium};
use crate::formats::edition::Edition;
use crate::formats::xml::Escaped;

const PAGE_CSS: &str = include_str!("../../../references/export/page.css");

pub fn write(edition: &Edition) -> Vec<u8> {
    let mut out = format!(
        "<!DOCTYPE html>\n<html {}>\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n",
        xhtml::language_attributes(edition),
        Escaped(&edition.title),
    );
    if let Some(author) = &edition.author {
        put!(
            out,
            "<meta name=\"author\" content=\"{}\">\n",
            Escaped(author)
        );
    }
    put!(
        out,
        "<style>\n{BOOK_CSS}{PAGE_CSS}</style>\n</head>\n<body>\n<main>\n"
    );
    if let Some(cover) = &edition.cover {
        put!(
            out,
            "<section class=\"cover\"><img alt=\"{}\" src=\"{}\"></section>\n",
            Escaped(&edition.title),
            Medium::Web.address(cover)
        );
    }
    out.push_str(&xhtml::title_page(edition, Medium::Web));
    let story = edition.story_start();
    for (index, section) in edition.sections.iter().enumerate() {
        if Some(index) == story {
            out.push_str(&xhtml::contents(edition, Medium::Web));
        }
        out.push_str(&xhtml::section(section, index, Medium::Web));
    }
    (out + "</main>\n</body>\n</html>\n").into_bytes()
}
