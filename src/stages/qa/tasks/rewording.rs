//! Keeps the sealed first reads when a name changes in the text and the story does not.

use super::assessment::Assessment;
use super::first_read::ALL_SHUFFLES;
use crate::book::Book;
use crate::error::Result;
use crate::stages::qa::bracket::SealedRead;
use crate::stages::qa::excerpts::Excerpts;
use crate::stages::qa::record::QaRecord;
use crate::task::Subject;

/// Makes the change, and seals each reading that was intact to its excerpts as they now are.
pub fn keeping_readings<T>(
    book: &mut Book,
    change: impl FnOnce(&mut Book) -> Result<T>,
) -> Result<T> {
    let chapters = book.state().numbers().map(Subject::Chapter);
    let mut intact = Vec::new();
    for subject in Vec::from_iter(chapters.chain([Subject::Book])) {
        let record = QaRecord::of(book, &subject)?;
        if record.readings.is_empty() {
            continue;
        }
        let key_if_sealed = |it: &Excerpts| record.sealed(it).map(|_| it.key);
        let keys = Vec::from_iter(excerpts(book, &subject)?.iter().map(key_if_sealed));
        let text = subject.fingerprint(book)?;
        QaRecord::amend(book, &subject, |record| {
            for round in record.rounds.iter_mut().filter(|it| it.key.text == text) {
                round.sample_seed.get_or_insert(text.seed());
            }
        })?;
        intact.push((subject, keys));
    }
    let outcome = change(book)?;
    for (subject, keys) in intact {
        let now = excerpts(book, &subject)?;
        QaRecord::amend(book, &subject, |record| {
            for (old, new) in keys.iter().zip(&now) {
                if let Some(sealed) = old.and_then(|old| record.readings.remove(&old)) {
                    (record.readings).insert(new.key, SealedRead::new(sealed.reading, new.key));
                }
            }
        })?;
    }
    Ok(outcome)
}

/// Every set of excerpts that a judge could have been given for this subject, in a fixed order.
fn excerpts(book: &Book, subject: &Subject) -> Result<Vec<Excerpts>> {
    let assessment = Assessment::open(book, subject)?;
    let Some(read) = &assessment.profile.first_read else {
        return Ok(Vec::new());
    };
    let mut all = Vec::new();
    let mut add = |text: &str| {
        let shuffled = |shuffle| Excerpts::shuffled(read, text, &assessment.controls, shuffle);
        all.extend((0..ALL_SHUFFLES).map(shuffled));
    };
    add(&assessment.work.text);
    for number in subject.chapters(book).into_iter().skip(1) {
        add(&book.draft(number)?.source);
    }
    Ok(all)
}
