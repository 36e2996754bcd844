//! EPUB 3, with an NCX as well so that older readers have a table of contents.

use super::xhtml::{self, BOOK_CSS, Medium};
use super::{XML_DECLARATION, put};
use crate::error::Result;
use crate::formats::archive;
use crate::formats::edition::{Division, Edition};
use crate::formats::xml::Escaped;
use crate::text::Fingerprint;

const CONTAINER: &str = r#"<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="book/package.opf" media-type="application/oebps-package+xml"/></rootfiles>
</container>
"#;
const CONTENTS: &str = "contents";

struct Page {
    id: String,
    xhtml: String,
}

pub fn write(edition: &Edition) -> Result<Vec<u8>> {
    let pages = pages(edition);
    let xml = |body: String| (XML_DECLARATION.to_owned() + &body).into_bytes();
    let mut files = vec![
        ("mimetype".to_owned(), b"application/epub+zip".to_vec()),
        (
            "META-INF/container.xml".to_owned(),
            xml(CONTAINER.to_owned()),
        ),
        ("book/package.opf".to_owned(), xml(package(edition, &pages))),
        ("book/toc.ncx".to_owned(), xml(ncx(edition))),
        ("book/book.css".to_owned(), BOOK_CSS.into()),
    ];
    if let Some(cover) = &edition.cover {
        files.push((
            format!("book/cover.{}", cover.extension),
            cover.bytes.to_vec(),
        ));
    }
    for picture in edition.pictures() {
        let name = format!("book/{}", Medium::Epub.address(picture));
        files.push((name, picture.bytes.to_vec()));
    }
    files.extend(
        pages
            .into_iter()
            .map(|page| (format!("book/{}.xhtml", page.id), xml(page.xhtml))),
    );
    archive::pack(&files)
}

/// The pages in reading order.
fn pages(edition: &Edition) -> Vec<Page> {
    let page = |id: &str, title: &str, matter: &str, body: String| Page {
        id: id.to_owned(),
        xhtml: format!(
            "<!DOCTYPE html>\n<html xmlns=\"http://www.w3.org/1999/xhtml\" \
             xmlns:epub=\"http://www.idpf.org/2007/ops\" {} xml:lang=\"{}\">\n\
             <head>\n<title>{}</title>\n<link rel=\"stylesheet\" type=\"text/css\" href=\"book.css\"/>\n</head>\n\
             <body epub:type=\"{matter}matter\">\n{body}</body>\n</html>\n",
            xhtml::language_attributes(edition),
            edition.language,
            Escaped(if title.is_empty() {
                &edition.title
            } else {
                title
            }),
        ),
    };
    let mut pages = Vec::new();
    if let Some(cover) = &edition.cover {
        let image = format!(
            "<section class=\"cover\" epub:type=\"cover\"><img role=\"doc-cover\" alt=\"{}\" src=\"cover.{}\"/></section>\n",
            Escaped(&edition.title),
            cover.extension
        );
        pages.push(page("cover", "", "front", image));
    }
    pages.push(page(
        "title-page",
        "",
        "front",
        xhtml::title_page(edition, Medium::Epub),
    ));
    let story = edition.story_start();
    for (index, section) in edition.sections.iter().enumerate() {
        let id = xhtml::section_id(index);
        if Some(index) == story {
            let landmarks = format!(
                "<nav epub:type=\"landmarks\" hidden=\"hidden\"><ol>\n\
                 <li><a epub:type=\"toc\" href=\"{CONTENTS}.xhtml\">Contents</a></li>\n\
                 <li><a epub:type=\"bodymatter\" href=\"{id}.xhtml\">Beginning</a></li>\n</ol></nav>\n"
            );
            pages.push(page(
                CONTENTS,
                "",
                "front",
                xhtml::contents(edition, Medium::Epub) + &landmarks,
            ));
        }
        let matter = match section.division {
            Division::Front => "front",
            Division::Part | Division::Chapter => "body",
            Division::Back => "back",
        };
        pages.push(page(
            &id,
            &section.name(),
            matter,
            xhtml::section(section, index, Medium::Epub),
        ));
    }
    pages
}

/// A UUID that stays the same as the text is revised, so that a library sees one book.
fn identifier(edition: &Edition) -> String {
    let hex = Fingerprint::of(&format!("{}\n{}", edition.created, edition.title)).to_string();
    format!(
        "urn:uuid:{}-{}-8{}-a{}-{}",
        &hex[..8],
        &hex[8..12],
        &hex[12..15],
        &hex[15..18],
        &hex[18..30]
    )
}

fn package(edition: &Edition, pages: &[Page]) -> String {
    let mut out = format!(
        "<package xmlns=\"http://www.idpf.org/2007/opf\" version=\"3.0\" unique-identifier=\"id\" xml:lang=\"{}\">\n",
        edition.language
    );
    out += &metadata(edition);
    out += &manifest(edition, pages);
    out += match edition.right_to_left {
        true => "<spine toc=\"ncx\" page-progression-direction=\"rtl\">\n",
        false => "<spine toc=\"ncx\">\n",
    };
    for Page { id, .. } in pages {
        put!(out, "<itemref idref=\"{id}\"/>\n");
    }
    out + "</spine>\n</package>\n"
}

fn metadata(edition: &Edition) -> String {
    let mut out = format!(
        "<metadata xmlns:dc=\"http://purl.org/dc/elements/1.1/\">\n\
         <dc:identifier id=\"id\">{}</dc:identifier>\n<dc:title>{}</dc:title>\n\
         <dc:language>{language}</dc:language>\n<meta property=\"dcterms:modified\">{}</meta>\n",
        identifier(edition),
        Escaped(&edition.title),
        edition.created.strftime("%Y-%m-%dT%H:%M:%SZ"),
        language = edition.language,
    );
    if let Some(author) = &edition.author {
        put!(
            out,
            "<dc:creator id=\"author\">{}</dc:creator>\n",
            Escaped(author)
        );
        out.push_str(
            "<meta refines=\"#author\" property=\"role\" scheme=\"marc:relators\">aut</meta>\n",
        );
    }
    for (property, value) in [
        ("accessMode", "textual"),
        ("accessModeSufficient", "textual"),
        ("accessibilityFeature", "tableOfContents"),
        ("accessibilityFeature", "structuralNavigation"),
        ("accessibilityHazard", "none"),
    ] {
        put!(out, "<meta property=\"schema:{property}\">{value}</meta>\n");
    }
    if edition.cover.is_some() {
        out.push_str("<meta name=\"cover\" content=\"cover-image\"/>\n");
    }
    if !edition.pictures().is_empty() {
        out.push_str("<meta property=\"schema:accessMode\">visual</meta>\n");
    }
    out + "</metadata>\n"
}

fn manifest(edition: &Edition, pages: &[Page]) -> String {
    let mut out = String::from(
        "<manifest>\n<item id=\"ncx\" href=\"toc.ncx\" media-type=\"application/x-dtbncx+xml\"/>\n\
         <item id=\"style\" href=\"book.css\" media-type=\"text/css\"/>\n",
    );
    if let Some(cover) = &edition.cover {
        put!(
            out,
            "<item id=\"cover-image\" href=\"cover.{}\" media-type=\"{}\" properties=\"cover-image\"/>\n",
            cover.extension,
            cover.media_type
        );
    }
    for (picture, number) in edition.pictures().into_iter().zip(1..) {
        put!(
            out,
            "<item id=\"picture-{number}\" href=\"{}\" media-type=\"{}\"/>\n",
            Medium::Epub.address(picture),
            picture.media_type
        );
    }
    for Page { id, .. } in pages {
        let properties = if id == CONTENTS {
            " properties=\"nav\""
        } else {
            ""
        };
        put!(
            out,
            "<item id=\"{id}\" href=\"{id}.xhtml\" media-type=\"application/xhtml+xml\"{properties}/>\n"
        );
    }
    out + "</manifest>\n"
}

fn ncx(edition: &Edition) -> String {
    let mut out = format!(
        "<ncx xmlns=\"http://www.daisy.org/z3986/2005/ncx/\" version=\"2005-1\">\n\
         <head><meta name=\"dtb:uid\" content=\"{}\"/></head>\n<docTitle><text>{}</text></docTitle>\n<navMap>\n",
        identifier(edition),
        Escaped(&edition.title)
    );
    for (index, section) in edition.sections.iter().enumerate() {
        let (id, name) = (xhtml::section_id(index), section.name());
        if !name.is_empty() {
            put!(
                out,
                "<navPoint id=\"{id}\"><navLabel><text>{}</text></navLabel><content src=\"{id}.xhtml\"/></navPoint>\n",
                Escaped(&name)
            );
        }
    }
    out + "</navMap>\n</ncx>\n"
}
