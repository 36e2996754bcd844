//! Setting two texts up for a blind comparison.

use std::path::Path;

use crate::book::{self, Book, NewBook, Project, layout};
use crate::error::{Error, Result};
use crate::files::Files;
use crate::formats::read::source;
use crate::formats::{self};
use crate::prompt::material;
use crate::run::spend;
use crate::stages::comparison::plain_draft;
use crate::stages::comparison::record::{About, Comparison, Side, Text};
use crate::stages::comparison::result::ComparisonResult;
use crate::task::receipts;
use crate::text::{self, BlockKind};

pub struct ComparisonRequest<'a> {
    pub files: Files,
    pub paths: [&'a Path; 2],
    pub premise: Option<String>,
    pub genre: Option<String>,
    pub again: bool,
}

/// One side as it was found.
#[derive(Default)]
struct Candidate {
    chapters: Vec<String>,
    tokens: Option<u64>,
    premise: Option<String>,
    genre: Option<String>,
}

impl Project {
    /// Stores both texts, and returns the comparison's id. Where there is no book, one is made
    /// to hold the judgments.
    pub(crate) fn begin_comparison(&self, request: ComparisonRequest) -> Result<String> {
        let [a, b] = request.paths.map(|path| read(&request.files, path));
        let (a, b) = (a?, b?);
        // What only one side was asked for would be unfair to the other.
        let shared = |a: &Option<String>, b: &Option<String>| a.clone().filter(|_| a == b);
        let genre = request.genre.or(shared(&a.genre, &b.genre));
        let premise = request.premise.or(shared(&a.premise, &b.premise));
        let brief = genre
            .map(|genre| format!("Genre: {genre}"))
            .into_iter()
            .chain(premise);
        let comparison = Comparison {
            texts: [
                (Side::A, a.text(request.paths[0])?),
                (Side::B, b.text(request.paths[1])?),
            ]
            .into(),
            brief: Vec::from_iter(brief).join("\n\n"),
            ..Comparison::default()
        };
        if comparison.prose(Side::A) == comparison.prose(Side::B) {
            let hint = "Name two texts that differ.";
            return Err(Error::input("both sides have the same prose", hint));
        }
        let begin = |book: &mut Book| comparison.begin(book, request.again);
        match self.exists() {
            true => self.change(begin),
            false => self.create(NewBook::default(), |book| {
                book::mark_placeholder(book).and_then(|()| begin(book))
            }),
        }
    }

    pub(crate) fn comparison(&self, id: &str) -> Result<ComparisonResult> {
        self.read(|book| ComparisonResult::of(book, id))
    }
}

fn read(files: &Files, path: &Path) -> Result<Candidate> {
    let folder = files.locate(path);
    let holds_book = |root: &&Path| root.join("working").join(layout::STATE).is_file();
    let parent = folder.parent().filter(|_| folder.ends_with("working"));
    if let Some(root) = parent.into_iter().chain([&*folder]).find(holds_book) {
        return Project::open(root).read(of_book);
    }
    let manuscript = formats::split(source::read(files, path)?.document, None);
    Ok(Candidate {
        chapters: Vec::from_iter(manuscript.chapters.into_iter().map(|chapter| chapter.body)),
        ..Candidate::default()
    })
}

/// A book with no chapters of its own stands for its plain draft.
fn of_book(book: &Book) -> Result<Candidate> {
    let drafts = book
        .state()
        .numbers()
        .map(|number| Ok(book.draft(number)?.source.to_string()));
    let mut chapters = drafts.collect::<Result<Vec<_>>>()?;
    if chapters.is_empty() {
        chapters = plain_draft::chapters(book)?;
    }
    let billed = spend::of(book)?.total.usage.total();
    let tokens = if billed > 0 {
        billed
    } else {
        receipts::tokens(book)?
    };
    let premise = material::read(book, layout::SEED)?;
    Ok(Candidate {
        chapters,
        tokens: Some(tokens).filter(|tokens| *tokens > 0),
        premise: Some(premise.to_string()).filter(|premise| !premise.is_empty()),
        genre: book.config().genre.clone(),
    })
}

impl Candidate {
    /// Chapters lose their titles and private notes, which could tell the judge whose they are.
    fn text(&self, path: &Path) -> Result<Text> {
        let written = self
            .chapters
            .iter()
            .filter(|chapter| text::has_words(chapter));
        let chapters = (1..).zip(written).map(|(number, chapter)| {
            let prose = text::without_notes(chapter);
            let body = text::blocks(&prose)
                .into_iter()
                .find(|block| !matches!(block.kind, BlockKind::Heading(_)));
            let start = body.map_or(0, |block| block.span.start);
            format!("# Chapter {number}\n\n{}", prose[start..].trim())
        });
        let prose = Vec::from_iter(chapters).join("\n\n");
        let (path, words) = (path.display().to_string(), text::count_words(&prose));
        if words == 0 {
            let hint = "Name a manuscript, or the folder of a book that has chapters.";
            return Err(Error::input("there is no prose here to compare", hint).at(path));
        }
        Ok(Text {
            about: About {
                path,
                words,
                tokens: self.tokens,
            },
            prose,
        })
    }
}
