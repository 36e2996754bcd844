//! A book's files as a model may see them: without private notes, and shortened when they must be.

use std::sync::Arc;

use super::pack::tokens;
use crate::book::Book;
use crate::error::Result;
use crate::text::{self, heading};

const DEEPEST_FOLDER: usize = 4;

struct Public(Arc<str>);

/// The file without its private notes; empty if it is missing.
pub fn read(book: &Book, path: &str) -> Result<Arc<str>> {
    let public = book.parsed(path, |source| {
        Ok(Public(text::without_notes(source).trim().into()))
    })?;
    Ok(public.map(|public| public.0.clone()).unwrap_or_default())
}

/// Those of the files that are there, one after another.
pub fn read_all(book: &Book, paths: &[impl AsRef<str>]) -> Result<String> {
    let texts = paths.iter().map(|path| read(book, path.as_ref()));
    Ok(join(&texts.collect::<Result<Vec<_>>>()?))
}

pub fn join(texts: &[impl AsRef<str>]) -> String {
    let texts = texts
        .iter()
        .map(AsRef::as_ref)
        .filter(|text| !text.is_empty());
    texts.collect::<Vec<_>>().join("\n\n")
}

/// The Markdown and text files in and below a folder, in order of name.
pub fn files(book: &Book, folder: &str) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for name in book
        .list(folder)?
        .into_iter()
        .filter(|name| !name.starts_with('.'))
    {
        let (path, name) = (format!("{folder}/{name}"), name.to_lowercase());
        if book.is_dir(&path) {
            if path.matches('/').count() < DEEPEST_FOLDER {
                found.extend(files(book, &path)?);
            }
        } else if [".md", ".markdown", ".txt"]
            .iter()
            .any(|ending| name.ends_with(ending))
        {
            found.push(path);
        }
    }
    Ok(found)
}

/// The start of the text within `budget` tokens, ending at a line or sentence where it can.
pub fn clip(text: &str, budget: usize) -> &str {
    let mut kept = &text[..text.floor_char_boundary(budget.saturating_mul(7) / 2)];
    while tokens(kept) > budget {
        kept = &kept[..kept.floor_char_boundary(kept.len() - kept.len().div_ceil(16))];
    }
    if kept.len() == text.len() {
        return text;
    }
    let end = ["\n", ". ", "。", " "].into_iter().find_map(|stop| {
        kept.rfind(stop)
            .map(|at| at + stop.len())
            .filter(|end| *end > kept.len() / 2)
    });
    kept[..end.unwrap_or(kept.len())].trim_end()
}

/// Divides `room` among claims by weight. What a small claim does not need goes to the rest.
pub fn allot(claims: &[(usize, usize)], mut room: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..claims.len()).collect();
    order.sort_by_key(|&index| claims[index].0 / claims[index].1);
    let mut weights: usize = claims.iter().map(|(_, weight)| weight).sum();
    let mut allotted = vec![0; claims.len()];
    for index in order {
        let (size, weight) = claims[index];
        allotted[index] = size.min(room * weight / weights);
        (room, weights) = (room - allotted[index], weights - weight);
    }
    allotted
}

/// Shortens the longest texts until all of them, joined, are within `budget` tokens.
pub fn fit(texts: &[impl AsRef<str>], budget: usize) -> Vec<&str> {
    let claims: Vec<_> = texts
        .iter()
        .map(|text| (tokens(text.as_ref()), 1))
        .collect();
    let allotted = allot(&claims, budget.saturating_sub(texts.len()));
    texts
        .iter()
        .zip(allotted)
        .map(|(text, room)| clip(text.as_ref(), room))
        .collect()
}

/// The text divided before each heading.
pub fn sections(text: &str) -> Vec<&str> {
    let (mut sections, mut start, mut at) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        if heading(line).is_some() && at > start {
            sections.push(text[start..at].trim_end());
            start = at;
        }
        at += line.len();
    }
    sections.push(text[start..].trim_end());
    sections
}

/// The text within `budget` tokens, keeping the start of every section.
pub fn condense(text: &str, budget: usize) -> String {
    if tokens(text) <= budget {
        return text.to_owned();
    }
    let sections = sections(text);
    let mut kept = fit(&sections, budget);
    kept.retain(|section| section.contains('\n') || heading(section).is_none());
    if kept.is_empty() {
        clip(text, budget).to_owned()
    } else {
        join(&kept)
    }
}
