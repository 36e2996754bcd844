//! A Word document in standard manuscript format. All layout lives in named styles, so an editor
//! can restyle the whole book at once.

mod body;
mod marked;

use self::body::{Body, plain_runs, relationship_id};
use super::{XML_DECLARATION, put};
use crate::error::Result;
use crate::formats::archive;
use crate::formats::edition::Edition;
use crate::formats::xml::Escaped;

const STYLES: &str = include_str!("../../../references/export/word-styles.xml");
const MAIN: &str = "xmlns:w=\"http://schemas.openxmlformats.org/wordprocessingml/2006/main\"";
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
/// The parts that the body refers to. Each is its own relationship's id and type.
const PARTS: [&str; 5] = ["styles", "settings", "header", "footnotes", "comments"];
/// In twentieths of a point.
const INCH: u32 = 1440;
const LETTER: (u32, u32) = (12240, 15840);
const A4: (u32, u32) = (11906, 16838);
const LONGEST_RUNNING_TITLE: usize = 36;

pub fn write(edition: &Edition) -> Result<Vec<u8>> {
    let texts = parts(edition).into_iter().map(|(name, xml)| {
        (
            name.to_owned(),
            (XML_DECLARATION.to_owned() + &xml).into_bytes(),
        )
    });
    let pictures = edition.pictures().into_iter();
    let pictures = pictures.map(|p| (format!("word/media/{}", p.name), p.bytes.to_vec()));
    archive::pack(&Vec::from_iter(texts.chain(pictures)))
}

/// The XML parts of the archive, with the lists that say what each one is.
fn parts(edition: &Edition) -> Vec<(&'static str, String)> {
    let Body {
        paragraphs,
        footnotes,
        comments,
        ..
    } = Body::of(edition);
    let has_comments = !comments.is_empty();
    let names = &PARTS[..PARTS.len() - usize::from(!has_comments)];
    let document = format!(
        "<w:document {MAIN} xmlns:r=\"{RELATIONS}\"><w:body>\n{paragraphs}<w:sectPr>\
         <w:headerReference w:type=\"default\" r:id=\"header\"/>{}<w:pgNumType w:start=\"1\"/>\
         {}</w:sectPr></w:body></w:document>",
        page_setup(edition),
        if edition.right_to_left {
            "<w:bidi/>"
        } else {
            ""
        }
    );
    let footnotes = format!(
        "<w:footnotes {MAIN}>\
         <w:footnote w:type=\"separator\" w:id=\"-1\"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>\
         <w:footnote w:type=\"continuationSeparator\" w:id=\"0\"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>\
         {footnotes}</w:footnotes>"
    );
    let settings = format!(
        "<w:settings {MAIN}><w:footnotePr><w:footnote w:id=\"-1\"/><w:footnote w:id=\"0\"/></w:footnotePr>\
         <w:compat><w:compatSetting w:name=\"compatibilityMode\" \
         w:uri=\"http://schemas.microsoft.com/office/word\" w:val=\"15\"/></w:compat></w:settings>"
    );
    let roots = [
        (
            "document".to_owned(),
            format!("{RELATIONS}/officeDocument"),
            "word/document.xml".to_owned(),
        ),
        (
            "core".to_owned(),
            format!("{PACKAGE}/relationships/metadata/core-properties"),
            "docProps/core.xml".to_owned(),
        ),
    ];
    let parts = names.iter().map(|part| {
        (
            part.to_string(),
            format!("{RELATIONS}/{part}"),
            format!("{part}.xml"),
        )
    });
    let pictures = edition.pictures().into_iter().map(|picture| {
        let target = format!("media/{}", picture.name);
        (
            relationship_id(picture),
            format!("{RELATIONS}/image"),
            target,
        )
    });
    let parts = Vec::from_iter(parts.chain(pictures));
    let mut all = vec![
        ("[Content_Types].xml", content_types(names)),
        ("_rels/.rels", relationships(&roots)),
        ("docProps/core.xml", properties(edition)),
        ("word/_rels/document.xml.rels", relationships(&parts)),
        ("word/document.xml", document),
        ("word/styles.xml", styles(edition)),
        ("word/settings.xml", settings),
        ("word/header.xml", header(edition)),
        ("word/footnotes.xml", footnotes),
    ];
    let comments = format!("<w:comments {MAIN}>{comments}</w:comments>");
    all.extend(has_comments.then_some(("word/comments.xml", comments)));
    all
}

fn styles(edition: &Edition) -> String {
    let language = &edition.language;
    let attributes = match edition.right_to_left {
        true => format!("w:val=\"{language}\" w:bidi=\"{language}\""),
        false => format!("w:val=\"{language}\""),
    };
    STYLES.replace("w:val=\"LANGUAGE\"", &attributes)
}

/// North American agents print on Letter, and the rest of the world on A4.
fn paper(edition: &Edition) -> (u32, u32) {
    let region = edition.language.rsplit('-').next().unwrap_or_default();
    if ["en", "US", "CA", "MX"]
        .iter()
        .any(|known| region.eq_ignore_ascii_case(known))
    {
        LETTER
    } else {
        A4
    }
}

fn page_setup(edition: &Edition) -> String {
    let (width, height) = paper(edition);
    format!(
        "<w:pgSz w:w=\"{width}\" w:h=\"{height}\"/><w:pgMar w:top=\"{INCH}\" w:right=\"{INCH}\" \
         w:bottom=\"{INCH}\" w:left=\"{INCH}\" w:header=\"720\" w:footer=\"720\" w:gutter=\"0\"/>"
    )
}

/// "Surname / TITLE / page".
fn header(edition: &Edition) -> String {
    let suffix = |word: &&str| matches!(word.trim_end_matches('.'), "Jr" | "Sr" | "II" | "III");
    let names = edition
        .author
        .iter()
        .flat_map(|name| name.split([' ', ',']));
    let surname = names.rev().find(|word| !word.is_empty() && !suffix(word));
    let mut slug = surname.map(|name| format!("{name} / ")).unwrap_or_default();
    let mut length = 0;
    for word in edition
        .title
        .split(':')
        .next()
        .unwrap_or_default()
        .split(' ')
    {
        if length > 0 && length + word.len() > LONGEST_RUNNING_TITLE {
            break;
        }
        length += word.len() + 1;
        put!(slug, "{} ", word.to_uppercase());
    }
    format!(
        "<w:hdr {MAIN}><w:p><w:pPr><w:pStyle w:val=\"Header\"/></w:pPr>{}\
         <w:fldSimple w:instr=\"PAGE\">{}</w:fldSimple></w:p></w:hdr>",
        plain_runs(&(slug + "/ ")),
        plain_runs("1")
    )
}

fn properties(edition: &Edition) -> String {
    format!(
        "<cp:coreProperties xmlns:cp=\"{PACKAGE}/metadata/core-properties\" xmlns:dc=\"http://purl.org/dc/elements/1.1/\">\
         <dc:title>{}</dc:title><dc:creator>{}</dc:creator><dc:language>{}</dc:language></cp:coreProperties>",
        Escaped(&edition.title),
        Escaped(edition.author.as_deref().unwrap_or_default()),
        edition.language
    )
}

fn content_types(parts: &[&str]) -> String {
    const WORD: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml";
    let mut out = format!(
        "<Types xmlns=\"{PACKAGE}/content-types\">\
         <Default Extension=\"rels\" ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>\
         <Default Extension=\"xml\" ContentType=\"application/xml\"/>\
         <Default Extension=\"jpg\" ContentType=\"image/jpeg\"/>\
         <Default Extension=\"png\" ContentType=\"image/png\"/>\
         <Default Extension=\"gif\" ContentType=\"image/gif\"/>\
         <Override PartName=\"/docProps/core.xml\" ContentType=\"application/vnd.openxmlformats-package.core-properties+xml\"/>\
         <Override PartName=\"/word/document.xml\" ContentType=\"{WORD}.document.main+xml\"/>"
    );
    for part in parts {
        put!(
            out,
            "<Override PartName=\"/word/{part}.xml\" ContentType=\"{WORD}.{part}+xml\"/>"
        );
    }
    out + "</Types>"
}

/// Each relationship is an id, a type and a target.
fn relationships(all: &[(String, String, String)]) -> String {
    let mut out = format!("<Relationships xmlns=\"{PACKAGE}/relationships\">");
    for (id, kind, target) in all {
        put!(
            out,
            "<Relationship Id=\"{id}\" Type=\"{kind}\" Target=\"{target}\"/>"
        );
    }
    out + "</Relationships>"
}
