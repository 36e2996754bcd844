//! Scrivener projects, as a folder or a zipped backup. The Draft folder is the manuscript.

mod binder;
#[cfg(test)]
mod tests;
mod text;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use self::binder::Item;
use self::text::Linked;
use super::confined::Confined;
use crate::error::{Error, Result};
use crate::files::ends_in;
use crate::formats::archive::{self, Archive, damaged};
use crate::formats::document::{Block, BlockStyle, Document, Opens, SetAside};
use crate::formats::heading::{self, Form, Heading};
use crate::text::{counted, decode};

const STYLES: &str = "Files/styles.xml";
const COMPILE_SETTINGS: &str = "Settings/compile.xml";

/// Gives the bytes of a file, by its path in the project.
type Load<'a> = &'a mut dyn FnMut(&str) -> Result<Option<Vec<u8>>>;

/// The binder of the project that `path` is, or is the binder of.
pub fn binder_at(path: &Path) -> Result<Option<PathBuf>> {
    let is_binder = |path: &Path| ends_in(path, &["scrivx"]) && path.is_file();
    let entries = path.read_dir().into_iter().flatten().flatten();
    let mut binders = Vec::from_iter(entries.map(|entry| entry.path()).filter(|p| is_binder(p)));
    // A sync service's copy of the binder has a longer name than the project.
    if let Some(own) = binders
        .iter()
        .position(|b| b.file_stem() == path.file_stem())
    {
        return Ok(Some(binders.swap_remove(own)));
    }
    match binders.len() {
        0 if is_binder(path) => Ok(Some(path.to_owned())),
        0 if path.is_dir() && ends_in(path, &["scriv"]) => Err(Error::input(
            "this Scrivener project has no .scrivx file",
            "Open it in Scrivener 2 or later, close it, and import it again.",
        )),
        0 | 1 => Ok(binders.pop()),
        _ => Err(Error::input(
            "this Scrivener project has several .scrivx files",
            "Import the .scrivx file that is current, in place of the folder.",
        )),
    }
}

pub fn read_folder(binder: &Path) -> Result<Document> {
    let mut folder = Confined::to(binder.parent().unwrap_or(binder));
    let name = binder.file_name().unwrap_or_default().to_string_lossy();
    read(&name, &mut |path| folder.read(Path::new(path)))
}

pub fn binder_in(archive: &Archive) -> Option<String> {
    let names = archive.names().into_iter();
    let binders = names.filter(|name| name.ends_with(".scrivx") && !name.starts_with("__MACOSX"));
    binders.min_by_key(String::len)
}

pub fn read_backup(archive: &mut Archive, binder: &str) -> Result<Document> {
    let (folder, name) = binder.split_at(binder.rfind('/').map_or(0, |slash| slash + 1));
    read(name, &mut |path| archive.bytes(&format!("{folder}{path}")))
}

struct Reader<'a> {
    load: Load<'a>,
    styles: HashMap<String, BlockStyle>,
    /// Scrivener says nothing of an item that it leaves out, but some programs say nothing at all.
    included_unless_stated: bool,
    parts: usize,
    chapters: usize,
    /// How many items have a synopsis or notes.
    annotated: u64,
    document: Document,
}

fn read(name: &str, load: Load) -> Result<Document> {
    let xml = text_of(load, name)?.ok_or_else(|| archive::missing(name))?;
    let items = binder::read(name, &xml)?;
    let draft = items.iter().find(|item| item.is_draft);
    let draft = draft.ok_or_else(|| damaged(format!("{name} has no Draft folder")))?;
    let settings = text_of(load, COMPILE_SETTINGS)?.unwrap_or_default();
    let property =
        |names: &[&str]| binder::property(&settings, names).or(binder::property(&xml, names));
    let inside = draft.with_descendants().split_off(1);
    let mut reader = Reader {
        styles: text::styles(STYLES, &text_of(load, STYLES)?.unwrap_or_default())?,
        load,
        included_unless_stated: inside.iter().all(|item| item.included != Some(true)),
        parts: 0,
        chapters: 0,
        annotated: 0,
        document: Document {
            title: property(&["ProjectTitle"]),
            author: property(&["Author", "FullName"]),
            ..Document::default()
        },
    };
    reader.divisions(&draft.children)?;
    let mut document = reader.document;
    document.left_out.extend(
        items
            .iter()
            .filter(|item| !item.is_draft)
            .filter_map(outside_draft),
    );
    if reader.annotated > 0 {
        let items = counted(reader.annotated, "document");
        document
            .left_out
            .push(format!("the synopses and notes of {items}"));
    }
    Ok(document)
}

fn text_of(load: Load, path: &str) -> Result<Option<String>> {
    let text = load(path)?.map(|bytes| decode(&bytes));
    text.transpose()
        .map_err(|cause| damaged(format!("{path}: {cause}")))
}

/// How an item outside the Draft is reported, unless it is an empty folder.
fn outside_draft(item: &Item) -> Option<String> {
    let documents = item
        .with_descendants()
        .into_iter()
        .filter(|item| !item.is_folder);
    let count = documents.count() as u64;
    (count > 0).then(|| format!("{} ({})", item.title, counted(count, "document")))
}

/// Whether what is inside an item is chapters, and not the scenes of one.
fn holds_chapters(item: &Item) -> bool {
    let form = |item: &Item| Heading::parse(&item.title).form;
    let is_chapter = |child: &Item| {
        form(child) == Form::Chapter || (child.is_folder && !child.children.is_empty())
    };
    match form(item) {
        _ if item.children.is_empty() => false,
        Form::Part => true,
        Form::Chapter | Form::Label => false,
        _ => item.children.iter().any(is_chapter) || holds_only_matter(item),
    }
}

fn holds_only_matter(item: &Item) -> bool {
    let mut forms = item
        .children
        .iter()
        .map(|child| Heading::parse(&child.title).form);
    forms.all(|form| matches!(form, Form::Matter | Form::Contents))
}

impl Reader<'_> {
    fn divisions(&mut self, items: &[Item]) -> Result<()> {
        for item in items {
            match holds_chapters(item) {
                true => self.part(item, items.len() == 1)?,
                false => self.chapter(item)?,
            }
        }
        Ok(())
    }

    /// A folder around the whole book, around other parts, or around front matter is no part.
    fn part(&mut self, item: &Item, is_alone: bool) -> Result<()> {
        let is_named = Heading::parse(&item.title).form == Form::Part;
        let only_groups = item.children.iter().any(holds_chapters)
            || holds_only_matter(item)
            || (is_alone && !is_named);
        let text = self.included_text(item)?;
        let has_chapters = item.with_descendants()[1..]
            .iter()
            .any(|i| self.is_included(i));
        if !only_groups && has_chapters {
            self.parts += 1;
            let name = match is_named {
                true => item.title.clone(),
                false => heading::join(&format!("Part {}", self.parts), &item.title),
            };
            self.start(
                name.clone(),
                [Block::heading(1, &name)].into_iter().chain(text).collect(),
            );
        } else if !text.is_empty() {
            self.start(item.title.clone(), text);
        }
        self.divisions(&item.children)
    }

    /// The item's own text, and then each text inside it as a scene.
    fn chapter(&mut self, item: &Item) -> Result<()> {
        let scenes = item.with_descendants();
        let mut blocks: Vec<Block> = Vec::new();
        for scene in &scenes {
            let text = self.included_text(scene)?;
            if !text.is_empty() && blocks.iter().any(Block::is_prose) {
                blocks.push(Block::scene_break());
            }
            blocks.extend(text);
        }
        // A folder whose scenes are all left out is not a chapter that is still to write.
        let deciding = &scenes[usize::from(scenes.len() > 1)..];
        if blocks.is_empty() && !deciding.iter().any(|scene| self.is_included(scene)) {
            return Ok(());
        }
        let form = Heading::parse(&item.title).form;
        self.chapters += usize::from(matches!(form, Form::Chapter | Form::Number | Form::Title));
        // Scrivener numbers chapters when it compiles, so many keep the name that they were born with.
        let name = match item.title.as_str() {
            "" | "Chapter" | "Untitled" => format!("Chapter {}", self.chapters),
            title => title.to_owned(),
        };
        if blocks.is_empty() {
            blocks.push(Block::heading(1, &name));
        }
        self.start(name, blocks);
        Ok(())
    }

    fn start(&mut self, name: String, mut blocks: Vec<Block>) {
        if let Some(first) = blocks.first_mut() {
            first.opens = Opens::File(name);
        }
        self.document.blocks.append(&mut blocks);
    }

    fn is_included(&self, item: &Item) -> bool {
        item.included.unwrap_or(self.included_unless_stated)
    }

    /// An item's own text. One that is not included in compile is set aside instead.
    fn included_text(&mut self, item: &Item) -> Result<Vec<Block>> {
        let blocks = self.text(item)?;
        if self.is_included(item) || blocks.is_empty() {
            return Ok(blocks);
        }
        let name = format!("{}, which is not included in compile", item.title);
        self.document.set_aside.push(SetAside::new(name, &blocks));
        Ok(Vec::new())
    }

    /// An item with no text has no file.
    fn text(&mut self, item: &Item) -> Result<Vec<Block>> {
        let in_version_3 = item.uuid.iter().map(|id| {
            (
                format!("Files/Data/{id}/content"),
                format!("Files/Data/{id}/"),
            )
        });
        let in_version_2 = item
            .number
            .iter()
            .map(|id| (format!("Files/Docs/{id}"), format!("Files/Docs/{id}_")));
        for (stem, prefix) in in_version_3.chain(in_version_2) {
            let extras = [
                (self.load)(&format!("{prefix}synopsis.txt"))?,
                (self.load)(&format!("{prefix}notes.rtf"))?,
            ];
            self.annotated += u64::from(extras.iter().any(Option::is_some));
            let path = format!("{stem}.rtf");
            if let Some(rtf) = (self.load)(&path)? {
                let linked = self.linked(&stem)?;
                return text::read(&rtf, linked, &mut self.document.conversions).map_err(|error| {
                    let message = format!("{error}, in \"{}\" ({path})", item.title);
                    Error::new(
                        error.kind(),
                        message,
                        "Mend that text in Scrivener, and import again.",
                    )
                });
            }
        }
        Ok(Vec::new())
    }

    fn linked(&mut self, stem: &str) -> Result<Linked> {
        let comments = format!("{stem}.comments");
        let xml = text_of(self.load, &comments)?.unwrap_or_default();
        let ids = text_of(self.load, &format!("{stem}.styles"))?.unwrap_or_default();
        Ok(Linked {
            asides: text::asides(&comments, &xml)?,
            styles: ids
                .split(',')
                .map(|id| self.styles.get(id.trim()).copied())
                .collect(),
        })
    }
}
