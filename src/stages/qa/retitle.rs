//! Keeps QA's verdicts valid when a chapter's heading changes and its story does not.

use super::record::QaRecord;
use super::{holds, ledger, publish};
use crate::book::Book;
use crate::error::Result;
use crate::task::Subject;

/// Makes the change, and gives each record of the old text's hash the new one.
pub fn keeping_verdicts(
    book: &mut Book,
    chapter: u32,
    change: impl FnOnce(&mut Book) -> Result<()>,
) -> Result<()> {
    let mut subjects = vec![Subject::Book, Subject::Chapter(chapter)];
    subjects.retain(|subject| book.exists(&subject.record_path()));
    if subjects.is_empty() {
        return change(book);
    }
    let hashes = |book: &Book| -> Result<Vec<_>> {
        let judged = subjects.iter().map(|subject| subject.fingerprint(book));
        judged
            .chain([Ok(book.draft(chapter)?.fingerprint())])
            .collect()
    };
    let before = hashes(book)?;
    change(book)?;
    let after = hashes(book)?;
    if before == after {
        return Ok(());
    }
    for (subject, text) in subjects.iter().zip(&before) {
        QaRecord::amend(book, subject, |record| {
            for round in record
                .rounds
                .iter_mut()
                .filter(|round| round.key.text == *text)
            {
                round.sample_seed.get_or_insert(text.seed());
            }
        })?;
    }
    let shared = [holds::RECORD, ledger::LESSONS_RECORD, publish::JSON].map(str::to_owned);
    for path in subjects.iter().map(Subject::record_path).chain(shared) {
        let old = book.text(&path)?.unwrap_or_default();
        let replace =
            |json: String, (from, to): (&_, &_)| json.replace(&format!("{from}"), &format!("{to}"));
        let new = before.iter().zip(&after).fold(old.to_string(), replace);
        if *new != *old {
            book.write(&path, new)?;
        }
    }
    Ok(())
}
