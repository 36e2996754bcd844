//! What every planning task starts from: its sources, the files it owes, and what is wrong with
//! those that an author has begun.

use super::scale::Scale;
use crate::book::state::Phase;
use crate::book::{Book, Unmet, layout};
use crate::error::Result;
use crate::prompt::{Keep, Problems, Prompt, material};
use crate::stages::context;
use crate::stages::continuity::{self, StoryBible};
use crate::task::{Progress, Refusal, Step};

/// A manuscript up to this long is sent as it is; a longer one as summaries.
pub const READ_WHOLE_WORDS: usize = 3_000;
const GIST_TOKENS: usize = 2_000;
/// Full summaries are added for a book of up to this many chapters.
const SUMMARISED_CHAPTERS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The plans are invented, from the seed.
    Idea,
    /// The plans describe an author's own text.
    Manuscript,
}

#[derive(Clone)]
pub struct Assignment {
    phase: Phase,
    source: Source,
    /// The failing exit rules that this task is to mend.
    unmet: Vec<Unmet>,
    /// Whether it is one of several that share a reply.
    is_merged: bool,
}

/// The files that a phase's main task writes.
pub fn files(phase: Phase) -> &'static [&'static str] {
    match phase {
        Phase::Premise => &[layout::PREMISE],
        Phase::Treatment => &[layout::TREATMENT],
        Phase::Characters => &[layout::CHARACTER_INDEX, layout::RELATIONSHIPS],
        Phase::ConflictAnalysis => &[layout::CONFLICT_MAP],
        Phase::Setting => &layout::WORLD,
        Phase::ReaderFit => &[layout::AUDIENCE, layout::COMPS],
        Phase::Stc => &[layout::GENRE_STC],
        _ => &[],
    }
}

pub fn is_read_whole(book: &Book) -> Result<bool> {
    Ok(book.words()? <= READ_WHOLE_WORDS)
}

impl Assignment {
    pub fn new(book: &Book, phase: Phase, source: Source) -> Result<Self> {
        Ok(Self {
            phase,
            source,
            unmet: super::exit::unmet_plans(book, phase)?,
            is_merged: false,
        })
    }

    pub fn merged(book: &Book, phase: Phase) -> Result<Self> {
        Ok(Self {
            is_merged: true,
            ..Self::new(book, phase, Source::Idea)?
        })
    }

    pub fn is_merged(&self) -> bool {
        self.is_merged
    }

    /// The length of a plan that the writer leans on little, and that is cut when it shares a reply.
    pub fn in_brief(&self, words: usize) -> usize {
        if self.is_merged { words * 4 / 5 } else { words }
    }

    pub fn is_derived(&self) -> bool {
        self.source == Source::Manuscript
    }

    /// The files whose exit rules fail.
    pub fn owed(&self) -> impl Iterator<Item = &str> {
        self.unmet.iter().filter_map(path_of)
    }

    pub fn owes(&self, path: &str) -> bool {
        self.owed().any(|owed| owed == path)
    }

    /// The part of this assignment that concerns `paths`.
    pub fn only(&self, paths: &[impl AsRef<str>]) -> Self {
        let mut part = self.clone();
        part.unmet.retain(|unmet| {
            paths
                .iter()
                .any(|path| Some(path.as_ref()) == path_of(unmet))
        });
        part
    }

    /// The step, if anything is owed.
    pub fn step_if_owed<S: Step + 'static>(self, step: impl FnOnce(Self) -> S) -> Result<Progress> {
        Ok(if self.unmet.is_empty() {
            Progress::Settled
        } else {
            Progress::step(step(self))
        })
    }

    /// A prompt with the author's own material, the earlier plans named, and the common variables.
    pub fn prompt(&self, book: &Book, template: &'static str, plans: &[Plan]) -> Result<Prompt> {
        let (scale, title) = (Scale::of(book), &book.state().novel.title);
        let mut faults = Vec::new();
        for unmet in &self.unmet {
            if let Some(path) = path_of(unmet).filter(|path| !book.is_dir(path))
                && !material::read(book, path)?.is_empty()
            {
                faults.push(&unmet.reason);
            }
        }
        let title = (!super::premise::is_untitled(book)).then(|| format!("Title: {title}\n"));
        let genre = book
            .config()
            .genre
            .as_ref()
            .map(|genre| format!("Genre: {genre}\n"));
        let mut asked: String = title.into_iter().chain(genre).collect();
        asked += &material::read(book, layout::SEED)?;

        let mut prompt = Prompt::new(template)
            .var("derived", self.is_derived())
            .var("faults", faults)
            .var("merged", self.is_merged)
            .var("form", scale.form())
            .var("words", scale.words)
            .var("most_characters", scale.most_characters())
            .important("What the author asked for", asked, Keep::Start)
            .important("Genre", crate::book::genre::of(book)?.brief(), Keep::Start)
            .optional(
                "The author's research",
                context::research(book)?,
                Keep::Start,
            );
        // A merged prompt names the language once, for all its parts.
        if !self.is_merged {
            prompt = prompt.var("language", &book.config().language);
        }
        for plan in plans {
            prompt = plan.add_to(book, prompt)?;
        }
        Ok(prompt)
    }

    /// Adds what the author has written of these files. What will be rewritten is never cut.
    pub fn with_authors_text(
        &self,
        book: &Book,
        mut prompt: Prompt,
        paths: &[impl AsRef<str>],
    ) -> Result<Prompt> {
        for path in paths.iter().map(AsRef::as_ref) {
            let (title, text) = (format!("The author's {path}"), material::read(book, path)?);
            prompt = match self.owes(path) {
                true => prompt.essential(title, text),
                false => prompt.important(title, text, Keep::Start),
            };
        }
        Ok(prompt)
    }

    /// The prompt of a phase's main task, which sees the manuscript if there is one.
    pub fn main_prompt(
        &self,
        book: &Book,
        template: &'static str,
        plans: &[Plan],
    ) -> Result<Prompt> {
        let mut prompt = self.prompt(book, template, plans)?;
        if self.is_derived() {
            prompt = with_manuscript(book, prompt, self.phase <= Phase::Treatment)?;
        }
        self.with_authors_text(book, prompt, files(self.phase))
    }

    /// Writes those of the pages that are owed, and refuses the reply unless that mends them.
    pub fn deliver<P: AsRef<str>>(
        &self,
        book: &mut Book,
        pages: &[(P, String)],
    ) -> Result<(), Refusal> {
        let owed: Vec<_> = pages
            .iter()
            .filter(|(path, _)| self.owes(path.as_ref()))
            .collect();
        for (path, page) in &owed {
            rewrite(book, path.as_ref(), page)?;
        }
        let paths: Vec<&str> = owed.iter().map(|(path, _)| path.as_ref()).collect();
        self.check(book, &paths)
    }

    /// Refuses a reply that has left one of these files failing its exit rules.
    pub fn check(&self, book: &Book, paths: &[&str]) -> Result<(), Refusal> {
        let left = Self::new(book, self.phase, self.source)?
            .only(paths)
            .unmet
            .into_iter();
        let problems = left.map(|unmet| format!("With this reply, {}.", unmet.reason));
        Ok(Problems(problems.collect()).check()?)
    }
}

fn path_of(unmet: &Unmet) -> Option<&str> {
    unmet.path.as_deref()?.strip_prefix("working/")
}

/// Replaces a page. The author's private notes, which no model saw, are kept: front matter at the
/// top, and the rest at the foot.
pub fn rewrite(book: &mut Book, path: &str, page: &str) -> Result<()> {
    let old = book.text(path)?.unwrap_or_default();
    let mut page = format!("{}\n", page.trim_end());
    for note in crate::text::note_spans(&old)
        .into_iter()
        .map(|span| old[span].trim_end())
    {
        page = match note.starts_with("---") || note.starts_with("+++") {
            true => format!("{note}\n\n{page}"),
            false => format!("{page}\n{note}\n"),
        };
    }
    book.write(path, page)
}

/// An earlier plan that a task works from.
#[derive(Clone, Copy)]
pub enum Plan {
    Concept,
    Premise,
    Treatment,
    /// For a task that has the outline to work from.
    TreatmentIfRoom,
    CastList,
    Attractors,
    Conflicts,
    Places,
}

impl Plan {
    fn add_to(self, book: &Book, prompt: Prompt) -> Result<Prompt> {
        let read = |paths: &[&str]| material::read_all(book, paths);
        Ok(match self {
            Self::Concept => {
                let concept = super::concepts::chosen(book)?;
                let prompt = prompt.var("concept", !concept.is_empty());
                prompt.important("The chosen concept", concept, Keep::Start)
            }
            Self::TreatmentIfRoom => {
                prompt.important("Treatment", read(&[layout::TREATMENT])?, Keep::End)
            }
            Self::Premise => prompt.important("Premise", read(&[layout::PREMISE])?, Keep::Start),
            Self::Treatment => {
                let window = crate::task::window(book, crate::book::Role::Architect)?;
                let treatment = material::condense(&read(&[layout::TREATMENT])?, window * 3 / 10);
                prompt.essential("Treatment", treatment)
            }
            Self::CastList => {
                prompt.important("Cast list", read(files(Phase::Characters))?, Keep::Start)
            }
            Self::Attractors => {
                let cast = continuity::characters(book)?;
                let sketches: Vec<&str> =
                    cast.iter().map(|person| person.sketch.as_str()).collect();
                prompt.important("Characters", sketches.join("\n\n"), Keep::Start)
            }
            Self::Conflicts => {
                prompt.optional("Conflicts", read(&[layout::CONFLICT_MAP])?, Keep::End)
            }
            Self::Places => prompt.optional("World", read(&layout::WORLD[..2])?, Keep::Start),
        })
    }
}

/// The text of a short manuscript, or a digest of a long one. `closely` adds fuller summaries.
pub fn with_manuscript(book: &Book, prompt: Prompt, closely: bool) -> Result<Prompt> {
    if is_read_whole(book)? {
        let chapters: Vec<u32> = book.state().numbers().collect();
        return Ok(prompt.important(
            "The manuscript",
            chapters_as_written(book, &chapters)?,
            Keep::Start,
        ));
    }
    let bible = StoryBible::whole(book)?;
    let mut prompt = prompt.important(
        "The manuscript in brief",
        continuity::gists(&bible, 1, GIST_TOKENS),
        Keep::Start,
    );
    if closely {
        let written: Vec<u32> = bible.chapters().map(|(number, _)| number).collect();
        let latest = &written[written.len().saturating_sub(SUMMARISED_CHAPTERS)..];
        prompt = prompt.optional(
            "The manuscript in summary",
            chapters_as_written(book, latest)?,
            Keep::End,
        );
    }
    Ok(prompt)
}

/// These chapters' text if the manuscript is short, and otherwise their summaries.
pub fn chapters_as_written(book: &Book, chapters: &[u32]) -> Result<String> {
    let (whole, mut told) = (is_read_whole(book)?, String::new());
    for &number in chapters {
        let text = match whole {
            true => material::read(book, &layout::draft(number))?.to_string(),
            false => crate::stages::continuity::archive(book, number)?
                .summary
                .clone(),
        };
        if !text.is_empty() {
            told += &format!("Chapter {number}:\n{text}\n\n");
        }
    }
    Ok(told)
}
