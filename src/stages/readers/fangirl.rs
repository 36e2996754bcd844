//! The fangirl reads each chapter once. Her notes shape later chapters, never this one.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::prompt::{Keep, Problems, Prompt, reply};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::{self, Quotes, one_line};

const MOST_NOTES: usize = 8;
const GUSH: [&str; 14] = [
    "omg",
    "i love",
    "i adore",
    "obsessed",
    "amazing",
    "incredible",
    "masterpiece",
    "so good",
    "i'm crying",
    "screaming",
    "squee",
    "can't wait",
    "!!",
    "❤",
];

pub fn progress(book: &Book, chapter: u32) -> Result<Progress> {
    let noted = book.has_text(&layout::chapter_file(chapter, layout::FANGIRL_NOTES))?;
    Ok(match noted || book.meta(chapter)?.imported {
        true => Progress::Settled,
        false => Progress::step(ReadChapter { chapter }),
    })
}

#[derive(Deserialize, JsonSchema)]
struct FangirlReply {
    #[schemars(length(min = 1, max = MOST_NOTES))]
    notes: Vec<Expectation>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Expectation {
    kind: Topic,
    quote: String,
    /// What later chapters should do about it, in a sentence or two.
    note: String,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Topic {
    Habit,
    Tension,
    Callback,
    Continuity,
}

struct ReadChapter {
    chapter: u32,
}

impl Step for ReadChapter {
    fn header(&self) -> Header {
        let summary = format!(
            "Note what chapter {} leaves the reader expecting",
            self.chapter
        );
        Header::new("fangirl", Role::Fangirl, summary)
            .chapter(self.chapter)
            .clean_context()
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let running = book.text(layout::FANGIRL_RUNNING)?.unwrap_or_default();
        Ok(Prompt::new("fangirl")
            .optional(
                "Your running notes",
                text::without_notes(&running),
                Keep::End,
            )
            .essential(
                "The chapter",
                text::without_notes(&book.draft(self.chapter)?.source),
            )
            .var("chapter", self.chapter)
            .var("chapters", book.state().chapters.len())
            .reply_words(400)
            .json::<FangirlReply>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let chapter = self.chapter;
        let FangirlReply { notes } = reply::json(raw)?;
        let (notes, dropped) = verified(notes, &book.draft(chapter)?.source)?;

        let mut page = format!("# Fangirl notes: chapter {chapter}\n");
        let running = book.text(layout::FANGIRL_RUNNING)?;
        let running = running
            .as_deref()
            .map_or("# The fangirl's running notes", str::trim_end);
        let mut running = format!("{running}\n\n## After chapter {chapter}\n\n");
        for Expectation { kind, quote, note } in &notes {
            page += &format!(
                "\n## {kind:?}\n\n> {}\n\n{}\n",
                one_line(quote),
                one_line(note)
            );
            running += &format!("- {kind:?}: {}\n", one_line(note));
        }
        if dropped > 0 {
            page += &format!(
                "\nNotes dropped because their quotes are not in the chapter: {dropped}.\n"
            );
        }
        book.write(&layout::chapter_file(chapter, layout::FANGIRL_NOTES), page)?;
        book.write(layout::FANGIRL_RUNNING, running)?;
        let last = &mut book.state_mut().drafting.fangirl.last_chapter_passed;
        *last = i64::from(chapter).max(*last);
        Ok(())
    }
}

/// The notes whose quotes are true, and the number that were dropped.
fn verified(
    mut notes: Vec<Expectation>,
    chapter: &str,
) -> Result<(Vec<Expectation>, usize), Problems> {
    let gushes = |note: &&Expectation| {
        let (said, quoted) = (
            note.note.to_lowercase().replace('’', "'"),
            note.quote.to_lowercase(),
        );
        GUSH.iter()
            .any(|word| said.contains(word) && !quoted.contains(word))
    };
    if notes.iter().filter(gushes).count() * 3 > notes.len() {
        return Err(Problems::one(
            "This is gushing. Leave out how you feel; say what a later chapter must do.",
        ));
    }
    let (quotes, given) = (Quotes::new(chapter), notes.len());
    notes.retain(|note| quotes.contains(&note.quote) && !note.note.trim().is_empty());
    if notes.is_empty() {
        return Err(Problems::one(
            "No note has a true quote. Copy the chapter's words exactly.",
        ));
    }
    let dropped = given - notes.len();
    notes.truncate(MOST_NOTES);
    Ok((notes, dropped))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gush_and_invented_quotes_are_not_kept() {
        let note = |quote: &str, note: &str| Expectation {
            kind: Topic::Habit,
            quote: quote.into(),
            note: note.into(),
        };
        let chapter = "Odile counted the fares twice.";
        let gush = verified(vec![note("counted the fares", "OMG I love her!!")], chapter);
        assert!(gush.unwrap_err().0[0].contains("gushing"));
        let notes = vec![
            note("counted the fares", "She always counts twice."),
            note("wept", "Why?"),
        ];
        let (kept, dropped) = verified(notes, chapter).unwrap();
        assert_eq!((kept.len(), dropped), (1, 1));
    }
}
