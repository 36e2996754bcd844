//! The pages of the readers whom a book's effort does not pay for. Each says so, and claims nothing.

use crate::book::{Book, layout};
use crate::error::Result;
use crate::task::{BookOptions, Header, Progress};

/// A reader whose page is there is not asked, so this comes before the critic and the fangirl.
pub fn progress(book: &Book, chapter: u32, options: &BookOptions) -> Result<Progress> {
    let effort = book.config().effort;
    // An author who turns the gate off still gets a reading, where the effort pays for one.
    let has_critic = effort.has_every_reader() || (options.no_gate && effort.has_gate());
    let readers = [
        ("critic", layout::CRITIC_NOTES, !has_critic),
        ("fangirl", layout::FANGIRL_NOTES, !effort.has_every_reader()),
    ];
    for (reader, file, is_skipped) in readers {
        let path = layout::chapter_file(chapter, file);
        if is_skipped && !book.has_text(&path)? && !book.meta(chapter)?.imported {
            let summary = format!("Note that the {reader} does not read chapter {chapter}");
            let header = Header::mechanical("skip", summary).numbered(reader);
            let page = format!(
                "The {reader} did not read this chapter, because the book's effort is `{effort}`. \
                 For a reading, set the effort to `best` and delete this page.\n"
            );
            let write = move |book: &mut Book| book.write(&path, &page);
            return Ok(Progress::mechanical(header.chapter(chapter), write));
        }
    }
    Ok(Progress::Settled)
}

#[cfg(test)]
mod tests {
    use crate::book::Effort;
    use crate::testing::{Script, new_book_at};

    #[test]
    fn each_effort_finishes_a_book_with_the_readers_that_it_pays_for() {
        for (effort, readings) in [
            (Effort::Draft, &["archive"][..]),
            (Effort::Standard, &["evaluate", "archive"]),
            (
                Effort::Best,
                &["critique", "fangirl", "evaluate", "archive", "qa-audit"],
            ),
        ] {
            let (project, mut kinds) = (new_book_at(effort, 2_400), Vec::new());
            let next = Script::default().until(&project, |task| {
                kinds.push(task.kind);
                false
            });
            let mut read = vec!["critique", "fangirl", "evaluate", "archive", "qa-audit"];
            read.retain(|kind| kinds.contains(kind));
            assert_eq!(
                (read.as_slice(), next.decisions),
                (readings, vec![]),
                "{effort}"
            );
            let holds = [false, true].map(|strict| project.done(strict).unwrap().holds());
            assert_eq!(holds, [true, effort != Effort::Draft], "{effort}");
        }
    }
}
