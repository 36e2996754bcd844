//! The writer's habits as notes in the margin. No step reads them.

use crate::book::annotation::{Anchor, Annotation, Annotator, Severity};
use crate::book::{Book, lint};
use crate::error::Result;
use crate::lint::Habit;
use crate::text::without_notes;

const MOST_IN_CHAPTER: usize = 8;
const MOST_OF_ONE_RULE: usize = 3;

/// One note for each of the chapter's chief habits, at its first place.
pub fn annotations(book: &Book, chapter: u32) -> Result<Vec<Annotation>> {
    let scan = lint::with_habits(book)?;
    let is_here = |habit: &&Habit| habit.lines[0].chapter == Some(chapter);
    let by_rule = scan.habits.chunk_by(|a, b| a.rule_id == b.rule_id);
    let chief = by_rule.flat_map(|habits| habits.iter().filter(is_here).take(MOST_OF_ONE_RULE));
    let note = |habit: &Habit| {
        let hit = &habit.lines[0];
        let (quote, offset) = (without_notes(&hit.text).into_owned(), hit.span.start);
        Annotation {
            severity: Severity::Taste,
            topic: habit.rule_id.clone(),
            label: habit.message.clone(),
            problem: habit.why.clone(),
            fix: habit.instead.clone(),
            ..Annotation::at(Annotator::Linter, vec![Anchor { quote, offset }])
        }
    };
    Ok(chief.take(MOST_IN_CHAPTER).map(note).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::book_of;
    use crate::text::Quotes;

    #[test]
    fn a_chapter_full_of_habits_gets_a_few_notes_each_on_its_words() {
        let habits = "She saw it just so. She really felt very cold. She quite simply nodded. \
            She heard Catherine.\n\n\"No,\" he snapped.\n\n";
        let (first, second) = ("So Katherine ran. ".repeat(30), habits.repeat(20));
        let book = book_of(&[&first, &second]);
        let notes = annotations(&book, 2).unwrap();
        assert_eq!(notes.len(), MOST_IN_CHAPTER);
        assert_eq!(notes[0].quote, "Catherine");
        let text = Quotes::new(&second);
        assert!(notes.iter().all(|note| note.spans(&text).len() == 1));
        lint::check_waivable(&book, &lint::with_habits(&book).unwrap().habits[0].id).unwrap();
    }
}
