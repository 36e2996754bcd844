//! `novel state reconcile`: converts files, rebuilds records, and then repairs the state.

use serde::Serialize;

use crate::book::{Book, ChapterMeta, Project, layout, records};
use crate::error::{Error, Result};
use crate::progress::done;
use crate::progress::reconcile::{Reconciliation, reconcile};
use crate::run::spend;
use crate::text::Encoding;
use crate::{chapters, planner};

#[derive(Serialize)]
pub struct Reconciled {
    #[serde(flatten)]
    pub state: Reconciliation,
    /// The files that were converted to UTF-8.
    pub converted: Vec<String>,
    pub rebuilt: Vec<Rebuilt>,
}

#[derive(Serialize)]
pub struct Rebuilt {
    pub path: String,
    /// What became of it, as the end of a sentence.
    pub outcome: &'static str,
}

const RESTORED: &str = "was restored from its spare copy";

impl Project {
    /// `record` is one that is damaged although it may still be JSON.
    pub(crate) fn reconcile(
        &self,
        encoding: Option<Encoding>,
        record: Option<&str>,
    ) -> Result<Reconciled> {
        let repair = |book: &mut Book, converted: Vec<String>| {
            if !converted.is_empty() {
                book.log(format!("Converted to UTF-8: {}.", converted.join(", ")));
            }
            let rebuilt = rebuild_records(book, record)?;
            Ok(Reconciled {
                state: reconcile(book)?,
                converted,
                rebuilt,
            })
        };
        match encoding {
            Some(encoding) => self.convert(encoding, repair),
            None => self.change(|book| repair(book, Vec::new())),
        }
    }
}

fn rebuild_records(book: &mut Book, named: Option<&str>) -> Result<Vec<Rebuilt>> {
    let deleted = records::restore_deleted(book)?;
    let mut damaged = records::unreadable(book)?;
    if let Some(named) = named {
        let path = named
            .trim_start_matches("./")
            .trim_start_matches("working/")
            .to_owned();
        if !(layout::is_machinery(&path) && path.ends_with(".json") && book.exists(&path)) {
            let hint = "Give the path that the error named, under working/.novel/.";
            return Err(Error::input("this is not one of the book's records", hint).at(named));
        }
        let names_it = |error: Error| error.located().starts_with(&layout::shown(&path));
        // Repeating the command must not throw away the record that it has just restored.
        let is_sound =
            records::matches_spare(book, &path)? && !read_records(book).is_err_and(names_it);
        if !is_sound && !damaged.contains(&path) {
            damaged.push(path);
        }
    }
    let mut outcomes = Vec::from_iter(deleted.into_iter().map(|path| (path, RESTORED)));
    for path in damaged {
        let outcome = match records::replace_damaged(book, &path)? {
            true => RESTORED,
            false => fail_safe(book, &path)?,
        };
        outcomes.retain(|(other, _)| *other != path);
        outcomes.push((path, outcome));
    }
    let logged = |(path, outcome): (String, _)| {
        let path = layout::shown(&path);
        book.log(format!("{path} {outcome}."));
        Rebuilt { path, outcome }
    };
    Ok(outcomes.into_iter().map(logged).collect())
}

fn read_records(book: &Book) -> Result<()> {
    (book.state().numbers()).try_for_each(|number| book.meta(number).map(drop))?;
    spend::of(book)?;
    done::done(book, true)?;
    planner::next(book).map(drop)
}

/// Replaces a record that is lost, so that nothing it forbade is allowed.
fn fail_safe(book: &mut Book, path: &str) -> Result<&'static str> {
    let (folder, name) = path.rsplit_once('/').unwrap_or_default();
    let chapter = (book.state().numbers()).find(|n| layout::chapter_records(*n) == folder);
    match (chapter, name) {
        (Some(chapter), "chapter.json") => {
            let meta = ChapterMeta {
                imported: book.draft(chapter)?.has_prose(),
                locked: true,
                ..ChapterMeta::default()
            };
            book.set_meta(chapter, meta)?;
            Ok("is lost, so the chapter is locked and counts as your own")
        }
        (Some(chapter), "gate.json") => {
            book.remove(&layout::chapter_file(chapter, layout::DONE_FLAG))?;
            chapters::reopen(book)?;
            Ok("is lost, so the chapter is not done until it has been judged again")
        }
        (Some(_), "qa.json") | (None, "book.json" | "holds.json") => {
            // Holds are raised again only if the book is judged again.
            book.remove(".novel/qa/book.json")?;
            chapters::reopen(book)?;
            Ok("is lost, so the final pass is open again, and QA will judge the book afresh")
        }
        (None, "spend.json") => spend::rebuild(book).map(|()| "was added up again from the calls"),
        (None, "waivers.json") => Ok("is lost, so the waived rules apply again; log.md lists them"),
        _ => Ok("is lost, so its work will be done again"),
    }
}
