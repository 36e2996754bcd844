//! Several files as one manuscript.

use std::collections::HashMap;

use super::longform::Index;
use super::order;
use crate::formats::document::{Block, BlockStyle, Document, Opens, SetAside};
use crate::formats::heading::{Form, Heading};
use crate::text::capitalised;

/// A file that has been read, with the steps of its path inside the folder. The last has no extension.
pub struct File {
    pub path: Vec<String>,
    pub document: Document,
}

/// Joins files in the order of their names. A subfolder named as a part opens one; a subfolder
/// named as a chapter is one, and its files are its scenes.
pub fn join(mut files: Vec<File>) -> Document {
    if let [only] = files.as_mut_slice() {
        return std::mem::take(&mut only.document);
    }
    order::sort(&mut files, |file| &file.path);
    let mut book = Document::default();
    let mut previous: Vec<String> = Vec::new();
    for File {
        mut path,
        mut document,
    } in files
    {
        let name = path.pop().unwrap_or_default();
        let shared = path
            .iter()
            .zip(&previous)
            .take_while(|(a, b)| a == b)
            .count();
        for part in path[shared..]
            .iter()
            .filter(|name| form(name) == Form::Part)
        {
            let opens = Opens::File(part.clone());
            book.blocks.push(Block {
                opens,
                ..Block::heading(1, &heading_from(part))
            });
        }
        let folder = path.iter().position(|name| is_chapter(name));
        let heading = match folder.filter(|_| !is_chapter(&name)) {
            Some(depth) if depth < shared => None,
            Some(depth) => Some(heading_from(&path[depth])),
            None => Some(own_heading(&name, &mut document)),
        };
        append(&mut book, document, heading);
        previous = path;
    }
    book
}

/// Joins files in the order of the index that lies in `folder`. A scene is a chapter unless it is
/// indented under one, and a file that the index does not list is set aside. Also returns the
/// scenes that have no file.
pub fn join_by_index(files: Vec<File>, folder: &[String], index: Index) -> (Document, Vec<String>) {
    let scene_folder = [folder, &index.scene_folder].concat();
    let mut places = HashMap::new();
    for (at, file) in files.iter().enumerate() {
        // Of "Ash.docx" and "Ash.md", the note sorts last.
        places.insert(file.path.clone(), at);
    }
    let mut files = Vec::from_iter(files.into_iter().map(Some));
    let mut book = Document {
        title: index.title,
        ..Document::default()
    };
    let (mut missing, mut chapter_depth) = (Vec::new(), None);
    for (name, depth) in index.scenes {
        let path = [scene_folder.as_slice(), std::slice::from_ref(&name)].concat();
        let Some(mut file) = places.get(&path).and_then(|at| files[*at].take()) else {
            missing.extend((!places.contains_key(&path)).then_some(name));
            continue;
        };
        let is_part = form(&name) == Form::Part;
        let opens =
            is_part || is_chapter(&name) || chapter_depth.is_none_or(|outer| depth <= outer);
        if opens {
            chapter_depth = Some(depth).filter(|_| !is_part);
        }
        let heading = opens.then(|| own_heading(&name, &mut file.document));
        append(&mut book, file.document, heading);
    }
    let unlisted = files.into_iter().flatten().map(|file| {
        let name = format!("{}, which the index does not list", file.path.join("/"));
        SetAside::new(name, &file.document.blocks)
    });
    book.set_aside
        .extend(unlisted.filter(|text| !text.markdown.is_empty()));
    (book, missing)
}

/// Adds a file as a chapter with this heading, or else as the next scene of the last chapter.
fn append(book: &mut Document, mut document: Document, heading: Option<String>) {
    match heading {
        Some(heading) => {
            if document.blocks.is_empty() {
                document.blocks.push(Block::heading(1, &heading));
            }
            document.blocks[0].opens = Opens::File(heading);
        }
        None => book.blocks.push(Block::scene_break()),
    }
    let title = has_title_page(&document)
        .then_some(document.title)
        .flatten();
    book.title = book.title.take().or(title);
    book.author = book.author.take().or(document.author);
    book.language = book.language.take().or(document.language);
    book.conversions.absorb(document.conversions);
    book.blocks.append(&mut document.blocks);
    book.set_aside.append(&mut document.set_aside);
}

fn has_title_page(document: &Document) -> bool {
    document
        .blocks
        .iter()
        .any(|block| block.kind == BlockStyle::Title)
}

/// A `title` in a file's front matter names its chapter, and otherwise the file's name does.
fn own_heading(name: &str, document: &mut Document) -> String {
    let has_front_matter = document
        .blocks
        .iter()
        .take(2)
        .any(|b| b.kind == BlockStyle::Note);
    let names_chapter = has_front_matter && !has_title_page(document);
    (document.title.take_if(|_| names_chapter)).unwrap_or_else(|| heading_from(name))
}

fn form(name: &str) -> Form {
    Heading::parse(&heading_from(name)).form
}

fn is_chapter(name: &str) -> bool {
    matches!(form(name), Form::Chapter | Form::Label)
}

/// The heading that a file's name suggests. A leading number only orders the files.
fn heading_from(name: &str) -> String {
    let name = name.trim_start_matches(|c: char| c.is_ascii_digit());
    let name = name
        .trim_start_matches([' ', '.', '-', '_', ')'])
        .replace('_', " ");
    let name = if name.contains(' ') {
        name
    } else {
        name.replace('-', " ")
    };
    let letters = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = name[letters.len()..].trim_start_matches('0');
    if matches!(
        letters.trim().to_lowercase().as_str(),
        "ch" | "chap" | "chapter"
    ) && !number.is_empty()
    {
        return format!("Chapter {number}");
    }
    capitalised(&name)
}
