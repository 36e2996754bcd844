//! The letter as a model sends it, and its page once every quotation has been checked.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::brief::Brief;
use super::{Earlier, Letter, Mark, Problem, Status};
use crate::book::{Book, chapter_list};
use crate::markdown::{Markdown, escaped};
use crate::prompt::Problems;
use crate::prompt::reply::inert_line;
use crate::stages::editorial::manuscript::Manuscript;
use crate::stages::editorial::quotations::{Passage, quoted};
use crate::text::capitalised;

const MOST_PROBLEMS: usize = 8;
const MOST_MARKS: usize = 6;
const MOST_STEPS: usize = 12;

#[derive(Deserialize, JsonSchema)]
pub struct Reply {
    /// Never shown: your diagnosis, in a few lines, before you write.
    #[serde(default, rename = "diagnosis")]
    _diagnosis: String,
    opening: String,
    what_works: String,
    #[serde(default)]
    answer: Option<String>,
    #[serde(default)]
    earlier_problems: Vec<Revisited>,
    problems: Vec<Raised>,
    structure_and_pace: String,
    characters: String,
    continuity: String,
    prose: String,
    plan: Vec<String>,
    closing: String,
}

#[derive(Deserialize, JsonSchema)]
struct Revisited {
    number: usize,
    status: Status,
    comment: String,
}

#[derive(Deserialize, JsonSchema)]
struct Raised {
    /// A plain statement of it, in under ten words.
    title: String,
    discussion: String,
    fix: String,
    #[serde(default)]
    chapters: Vec<u32>,
    /// For the margins: up to four places where it shows.
    #[serde(default)]
    marks: Vec<Marked>,
}

#[derive(Deserialize, JsonSchema)]
struct Marked {
    quote: String,
    /// What to do here, in a sentence.
    comment: String,
}

/// The page in the making.
struct Page<'a> {
    markdown: Markdown,
    manuscript: &'a Manuscript,
    /// How many passages have been found in the book.
    passages: usize,
}

impl Reply {
    /// A letter is sent back only if a whole part is missing, or it quotes nothing of this book.
    pub fn into_letter(self, book: &Book, brief: &Brief) -> Result<Letter, Problems> {
        let mut page = Page {
            markdown: Markdown::escaping(),
            manuscript: &brief.manuscript,
            passages: 0,
        };
        let title = inert_line(&book.state().novel.title);
        page.markdown
            .heading(1, format!("Editorial letter: {title}"));
        let author = inert_line(book.config().author.as_deref().unwrap_or("author"));
        page.markdown.paragraph(format!("Dear {author},"));
        page.prose(without_salutation(&self.opening));
        page.section("What works", &self.what_works);
        let answer = self.answer.as_deref().unwrap_or_default();
        if let Some(question) = &brief.question {
            page.markdown.heading(2, "Your question");
            page.markdown
                .paragraph(format!("> {}", inert_line(question)));
            page.prose(answer);
        }
        let earlier = brief.earlier.as_ref().map_or(&[][..], |it| &it.problems);
        let earlier = page.earlier(earlier, &self.earlier_problems);
        let raised = self
            .problems
            .iter()
            .filter(|it| !it.title.trim().is_empty());
        let problems = (1..).zip(raised.take(MOST_PROBLEMS));
        let problems = Vec::from_iter(problems.map(|(number, it)| page.problem(number, it)));
        page.section("Structure and pace", &self.structure_and_pace);
        page.section("The characters", &self.characters);
        page.section("Continuity", &self.continuity);
        page.section("The prose", &self.prose);
        page.plan(&self.plan);
        page.prose(&self.closing);
        page.markdown.paragraph("Your editor");
        if let Some((number, designation)) = brief.manuscript.misnumbered() {
            page.markdown.paragraph(format!(
                "P.S. I number the chapters by their place in the manuscript, so your {} is my chapter {number}.",
                inert_line(designation)
            ));
        }

        let mut faults = Problems::default();
        if self.opening.trim().is_empty() {
            faults.push("`opening` is empty. Say what the book is.");
        }
        if brief.question.is_some() && answer.trim().is_empty() {
            faults.push("Answer the author's question in `answer`.");
        }
        if page.passages == 0 {
            faults.push("The letter quotes nothing that is in the book. Copy its words exactly, between <q> and </q>.");
        }
        faults.check()?;
        Ok(Letter {
            versions: brief.manuscript.versions(),
            question: brief.question.clone(),
            problems,
            earlier,
            page: page.markdown.finish(),
        })
    }
}

/// Code supplies the greeting, since it knows the author's name.
fn without_salutation(opening: &str) -> &str {
    match opening.trim_start().split_once('\n') {
        Some((first, rest)) if first.starts_with("Dear ") && first.trim_end().ends_with(',') => {
            rest
        }
        _ => opening,
    }
}

impl Page<'_> {
    /// Returns the text on one line, and the passages that it quotes.
    fn prose(&mut self, text: &str) -> (String, Vec<Passage>) {
        let checked = self.manuscript.check(text);
        (checked.paragraphs.iter()).for_each(|paragraph| self.markdown.paragraph(paragraph));
        self.passages += checked.passages.len();
        (checked.line(), checked.passages)
    }

    fn section(&mut self, title: &str, text: &str) {
        if !text.trim().is_empty() {
            self.markdown.heading(2, title);
            self.prose(text);
        }
    }

    fn earlier(&mut self, problems: &[Problem], revisited: &[Revisited]) -> Vec<Earlier> {
        if !problems.is_empty() {
            self.markdown.heading(2, "Since my last letter");
        }
        let judge = |(number, problem): (usize, &Problem)| {
            let found = revisited.iter().find(|it| it.number == number);
            let earlier = Earlier {
                title: problem.title.clone(),
                status: found.map(|it| it.status),
            };
            let comment = self.manuscript.check(found.map_or("", |it| &it.comment));
            let (verdict, title) = (earlier.verdict(), &earlier.title);
            (self.markdown).paragraph(format!("**{verdict}: {title}.** {}", comment.line()));
            earlier
        };
        (1..).zip(problems).map(judge).collect()
    }

    fn problem(&mut self, number: usize, raised: &Raised) -> Problem {
        if number == 1 {
            self.markdown.heading(2, "What matters most");
        }
        let manuscript = self.manuscript;
        let title = manuscript.check(&raised.title).line();
        let title = title.trim_end_matches('.').to_owned();
        self.markdown.heading(3, format!("{number}. {title}"));
        let (diagnosis, in_prose) = self.prose(&raised.discussion);

        let find = |quote: &str| {
            let named = raised
                .chapters
                .iter()
                .filter_map(|it| manuscript.chapter(*it));
            let mut chapters = named.chain(&manuscript.chapters);
            chapters.find_map(|chapter| chapter.find(quote))
        };
        let marked = raised.marks.iter().take(MOST_MARKS);
        let marked =
            marked.filter_map(|it| Some((find(&it.quote)?, manuscript.check(&it.comment).line())));
        let mut marked = Vec::from_iter(marked);
        self.passages += marked.len();
        // Each problem shows its evidence, on the page and in the margins.
        if marked.is_empty() {
            let quoted = in_prose.iter().take(MOST_MARKS);
            marked.extend(quoted.map(|passage| (passage.clone(), String::new())));
        }
        if marked.is_empty() {
            (self.markdown)
                .paragraph("*No passage that was cited for this could be found in the book.*");
        } else if in_prose.is_empty() {
            for (Passage { chapter, quote }, _) in &marked {
                (self.markdown).paragraph(format!("> {} (ch. {chapter})", quoted(quote)));
            }
        }
        let (fix, _) = self.prose(&raised.fix);

        let named = raised.chapters.iter().copied();
        let chapters = named.filter(|number| manuscript.chapter(*number).is_some());
        let chapters = chapters.chain(marked.iter().map(|(passage, _)| passage.chapter));
        let chapters = Vec::from_iter(chapters.sorted().dedup());
        if !chapters.is_empty() {
            let place = capitalised(&chapter_list(&chapters));
            self.markdown.paragraph(format!("*{place}.*"));
        }
        let marks = marked.into_iter().filter_map(|(passage, comment)| {
            Some(Mark {
                chapter_id: manuscript.chapter(passage.chapter)?.id.clone(),
                quote: passage.quote,
                comment,
            })
        });
        Problem {
            marks: marks.collect(),
            title,
            chapters,
            diagnosis,
            fix,
        }
    }

    fn plan(&mut self, steps: &[String]) {
        let steps = steps.iter().take(MOST_STEPS);
        let steps = steps.map(|step| self.manuscript.check(without_number(step)).line());
        let steps = (1..).zip(steps.filter(|step| !step.is_empty()));
        let list = String::from_iter(steps.map(|(n, step)| format!("{n}. {}\n", escaped(&step))));
        if !list.is_empty() {
            self.markdown.heading(2, "A plan for the revision");
            self.markdown.block(&list);
        }
    }
}

fn without_number(step: &str) -> &str {
    let rest = step.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix(". ").unwrap_or(step)
}
