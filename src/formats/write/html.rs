//! One web page that needs no other file, and prints as a book.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::markup::{self, BOOK_CSS, Medium};
use super::put;
use crate::formats::edition::Edition;
use crate::formats::xml::Escaped;

const PAGE_CSS: &str = include_str!("../../../references/export/page.css");

pub fn write(edition: &Edition) -> Vec<u8> {
    let mut out = format!(
        "<!DOCTYPE html>\n<html {}>\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n",
        markup::language_attributes(edition),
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
            "<section class=\"cover\"><img alt=\"{}\" src=\"data:{};base64,{}\"></section>\n",
            Escaped(&edition.title),
            cover.media_type,
            STANDARD.encode(&cover.bytes)
        );
    }
    out.push_str(&markup::title_page(edition, Medium::Web));
    let story = edition.story_start();
    for (index, section) in edition.sections.iter().enumerate() {
        if Some(index) == story {
            out.push_str(&markup::contents(edition, Medium::Web));
        }
        out.push_str(&markup::section(section, index, Medium::Web));
    }
    (out + "</main>\n</body>\n</html>\n").into_bytes()
}
