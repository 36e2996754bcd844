//! The books that are measured, all made through the command line.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use crate::measure::{Case, copy_tree, empty};
use crate::model::{record_evaluations, write_until};
use crate::prose::{Dice, passage};

const CHAPTER_WORDS: usize = 4_000;
/// A million words then make as many chapters as a book may have.
const SHORT_CHAPTER_WORDS: usize = 500;

/// Four books of one length.
pub struct Books {
    /// Written from a premise to `done --strict`, with every note and record.
    pub finished: PathBuf,
    /// The same book, waiting for a scene of its middle chapter.
    pub halfway: PathBuf,
    /// An author's draft, just imported.
    pub imported: PathBuf,
    /// An imported draft in very short chapters, to be rearranged.
    pub episodic: PathBuf,
    pub episodes: usize,
    /// For the folders of imports. `book.md`, `book.docx` and `evaluations/` lie beside it.
    pub scratch: PathBuf,
    chapters: usize,
}

impl Books {
    /// Writing a book takes minutes, so one that an earlier run left is taken up where it stands.
    pub fn prepare(home: &Path, words: usize, text: Option<&Path>) -> Result<Self> {
        let home = home.join(words.to_string());
        let books = Self {
            finished: home.join("finished"),
            halfway: home.join("halfway"),
            imported: home.join("imported"),
            episodic: home.join("episodic"),
            episodes: (words / SHORT_CHAPTER_WORDS).min(2_000),
            scratch: home.join("scratch"),
            chapters: words / CHAPTER_WORDS,
        };
        ensure!(
            books.chapters >= 2,
            "{words} words do not fill two chapters"
        );
        eprintln!("Preparing the books in {}", home.display());
        empty(&books.imported)?;
        let chapters = match text {
            Some(folder) => real_chapters(folder, books.chapters)?,
            None => generated_chapters(books.chapters),
        };
        record_evaluations(&home.join("evaluations"), &chapters)?;
        let headed = (1..)
            .zip(chapters)
            .map(|(n, text)| format!("# Chapter {n}\n\n{text}\n\n"));
        fs_err::write(home.join("book.md"), String::from_iter(headed))?;
        Case::novel(&books.imported, r"import ../book.md --split ^Chapter\s\d+$").run()?;
        Case::novel(
            &books.imported,
            "compile --format docx --output ../book.docx",
        )
        .run()?;
        books.import_episodes(&home)?;
        books.write(words)?;
        empty(&books.scratch)?;
        Ok(books)
    }

    /// The paths of the chapters, from a book's folder.
    pub fn drafts(&self) -> Vec<String> {
        let path = |number| format!("working/manuscript/chapter-{number:02}/draft.md");
        (1..=self.chapters).map(path).collect()
    }

    fn import_episodes(&self, home: &Path) -> Result<()> {
        let mut dice = Dice::from("episodic");
        let episode = |n| {
            format!(
                "# Chapter {n}\n\n{}\n\n",
                passage(&mut dice, SHORT_CHAPTER_WORDS)
            )
        };
        fs_err::write(
            home.join("episodes.md"),
            String::from_iter((1..=self.episodes).map(episode)),
        )?;
        empty(&self.episodic)?;
        Case::novel(&self.episodic, "import ../episodes.md")
            .run()
            .map(drop)
    }

    fn write(&self, words: usize) -> Result<()> {
        if !self.halfway.exists() {
            empty(&self.finished)?;
            let start =
                format!("state init --title Ferry --premise Debt --target-word-count {words}");
            Case::novel(&self.finished, &start).run()?;
            let middle = format!("chapter-{:02}/scene/2@", self.chapters / 2 + 1);
            write_until(&self.finished, self.chapters, |id| id.starts_with(&middle))?;
            empty(&self.scratch)?;
            copy_tree(&self.finished, &self.scratch)?;
            fs_err::rename(&self.scratch, &self.halfway)?;
        }
        write_until(&self.finished, self.chapters, |_| false)
    }
}

fn generated_chapters(count: usize) -> Vec<String> {
    let mut dice = Dice::from("imported");
    (0..count)
        .map(|_| passage(&mut dice, CHAPTER_WORDS))
        .collect()
}

/// The paragraphs of the folder's files, in order and without headings, cut into chapters.
fn real_chapters(folder: &Path, count: usize) -> Result<Vec<String>> {
    let (mut chapters, mut chapter, mut words) = (Vec::new(), String::new(), 0);
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if !path
            .extension()
            .is_some_and(|end| end == "md" || end == "txt")
        {
            continue;
        }
        let text = fs_err::read_to_string(&path)?.replace('\r', "");
        for paragraph in text.split("\n\n").filter(|text| !text.starts_with('#')) {
            chapter.extend([paragraph, "\n\n"]);
            words += paragraph.split_whitespace().count();
            if words >= (chapters.len() + 1) * CHAPTER_WORDS {
                chapters.push(std::mem::take(&mut chapter));
            }
            if chapters.len() == count {
                return Ok(chapters);
            }
        }
    }
    anyhow::bail!(
        "{} holds only {words} words; ask for no more with --words",
        folder.display()
    )
}
