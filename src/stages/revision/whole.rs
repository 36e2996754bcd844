//! A whole new version of a chapter, which must still hold what its author put there.

use super::apply::{self, Proposed};
use super::edit_log::{EditOrigin, EditOutcome, EditRecord, Revision};
use super::propose::{compares, refuse_locked};
use crate::book::Book;
use crate::prompt::patch;
use crate::task::Refusal;
use crate::text::{self, BlockKind, Fingerprint, Quotes};

/// Offers `prose` in place of the chapter. Unless it is exempt, the two are compared whole.
pub fn propose_whole(
    book: &mut Book,
    chapter: u32,
    origin: EditOrigin,
    prose: &str,
    reason: String,
) -> Result<Proposed, Refusal> {
    refuse_locked(book, chapter)?;
    let draft = book.draft(chapter)?;
    let after = with_authors_parts(&draft.source, prose)?;
    let compared = origin != EditOrigin::Rewrite && compares(book)?;
    let entry = (Fingerprint::of_prose(&after) != draft.fingerprint()).then(|| EditRecord {
        reason,
        before: draft.source.to_string(),
        after,
        fate: EditOutcome::at_first(compared),
        ..EditRecord::default()
    });
    let mut revision = Revision::new(origin, Vec::from_iter(entry));
    revision.whole = true;
    Ok(apply::record(book, chapter, revision)?)
}

/// Keeps all that stands before the first paragraph, puts each lock back around its passage, and
/// gathers the other notes at the end, since their places are gone.
fn with_authors_parts(old: &str, prose: &str) -> Result<String, Refusal> {
    let locks = text::locked_spans(old);
    let is_body = |block: &text::Block| !matches!(block.kind, BlockKind::Heading(_));
    let first_paragraph = text::blocks(old)
        .into_iter()
        .find(is_body)
        .map_or(old.len(), |block| block.span.start);
    let head = locks
        .first()
        .map_or(first_paragraph, |lock| lock.start.min(first_paragraph));

    let prose = text::without_notes(prose);
    let mut rest = prose.trim();
    let mut new = old[..head].trim_end().to_owned();
    if !new.is_empty() {
        new.push_str("\n\n");
    }
    for lock in &locks {
        let passage = text::without_notes(&old[lock.clone()]);
        let place = match passage.trim() {
            "" => 0..0,
            words => Quotes::new(rest).find(words).ok_or_else(|| {
                let opening: String = words.chars().take(80).collect();
                Refusal::because(format!(
                    "Keep the locked passage \"{opening}…\" word for word, and in its order."
                ))
            })?,
        };
        new.extend([&rest[..place.start], &old[lock.clone()]]);
        rest = &rest[place.end..];
    }
    new.push_str(rest);
    for note in text::note_spans(old) {
        if note.start >= head && !locks.iter().any(|lock| patch::overlap(lock, &note)) {
            new.extend(["\n\n", &old[note]]);
        }
    }
    Ok(new.trim_end().to_owned() + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "---\ntitle: Salt\n---\n# One\n\nOld start. <!-- ask Ines -->\n\n\
        <!-- lock -->It’s mine.<!-- /lock -->\n\nOld end.\n";

    #[test]
    fn a_rewrite_keeps_the_heading_the_locks_and_the_notes() {
        assert_eq!(
            with_authors_parts(OLD, "New start.\n\nIt's mine. New end.").unwrap(),
            "---\ntitle: Salt\n---\n# One\n\nNew start.\n\n\
             <!-- lock -->It’s mine.<!-- /lock --> New end.\n\n<!-- ask Ines -->\n"
        );
    }

    #[test]
    fn a_rewrite_without_a_locked_passage_is_sent_back() {
        assert!(matches!(
            with_authors_parts(OLD, "All new."),
            Err(Refusal::Problems(_))
        ));
    }
}
