//! Several files as one manuscript, in the order a person would put them.

use crate::formats::document::{Block, Document, Kind, Opens};
use crate::formats::heading::{Form, Heading};
use crate::text::capitalised;

/// A file that has been read, with the steps of its path inside the folder. The last has no extension.
pub struct File {
    pub path: Vec<String>,
    pub document: Document,
}

/// Joins files in natural order. A subfolder named as a part opens one; a subfolder named as a
/// chapter is one, and its files are its scenes.
pub fn join(mut files: Vec<File>) -> Document {
    if let [only] = files.as_mut_slice() {
        return std::mem::take(&mut only.document);
    }
    files.sort_by_cached_key(|file| {
        file.path
            .iter()
            .map(|name| sort_key(name))
            .collect::<Vec<_>>()
    });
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
        let form = |name: &String| Heading::parse(&heading_from(name)).form;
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
        let is_chapter = |name| matches!(form(name), Form::Chapter | Form::Label);
        let chapter = path
            .iter()
            .position(is_chapter)
            .filter(|_| !is_chapter(&name));
        let opens = match chapter {
            Some(depth) if depth < shared => None,
            Some(depth) => Some(heading_from(&path[depth])),
            None => Some(heading_from(&name)),
        };
        let titled = document
            .blocks
            .iter()
            .any(|block| block.kind == Kind::Title);
        match opens {
            Some(name) => {
                // In a file of notes, a title field names the chapter.
                let noted = document
                    .blocks
                    .iter()
                    .take(2)
                    .any(|block| block.kind == Kind::Note);
                let field = document
                    .title
                    .take_if(|_| noted && !titled && chapter.is_none());
                if document.blocks.is_empty() {
                    document.blocks.push(Block::heading(1, &name));
                }
                document.blocks[0].opens = Opens::File(field.unwrap_or(name));
            }
            None => book.blocks.push(Block::scene_break()),
        }
        book.title = book.title.or(document.title.filter(|_| titled));
        book.author = book.author.or(document.author);
        book.language = book.language.or(document.language);
        book.conversions.absorb(document.conversions);
        book.blocks.append(&mut document.blocks);
        previous = path;
    }
    book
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

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    FrontMatter,
    Prologue,
    Story,
    Epilogue,
    BackMatter,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    /// Its length, then its digits, so that it needs no parsing.
    Number(usize, String),
    Text(String),
}

/// A prologue comes first and an epilogue last; between them 2 comes before 10, and Nine before Ten.
fn sort_key(name: &str) -> (Place, Vec<Piece>) {
    let heading = Heading::parse(name);
    let lower = name.to_lowercase();
    let opens = |words: &[&str]| words.iter().any(|word| lower.starts_with(word));
    let place = match heading.form {
        Form::Contents => Place::FrontMatter,
        Form::Matter if opens(&["copy", "dedic", "epigraph", "fore", "pref", "intro"]) => {
            Place::FrontMatter
        }
        Form::Matter => Place::BackMatter,
        Form::Label if opens(&["prol", "prel"]) => Place::Prologue,
        Form::Label if opens(&["epil", "coda"]) => Place::Epilogue,
        _ => Place::Story,
    };
    let mut digits = name.to_owned();
    if let Some((numeral, span)) = heading.number {
        digits.replace_range(span, &numeral.value.to_string());
    }
    let chars: Vec<char> = digits.to_lowercase().chars().collect();
    let pieces = chars
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .map(|chunk| {
            let text = String::from_iter(chunk);
            match text.starts_with(|c: char| c.is_ascii_digit()) {
                true => {
                    let number = text.trim_start_matches('0');
                    Piece::Number(number.len(), number.to_owned())
                }
                false => Piece::Text(text.replace([' ', '-', '_'], "")),
            }
        });
    (place, pieces.collect())
}
