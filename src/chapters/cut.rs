//! Splitting one chapter in two, and merging two into one. Both need reading again afterwards.

use super::headings::{self, checked_line, label_and_title};
use super::list::{ChapterList, Slot};
use super::refresh::{Changed, refresh};
use super::{footnotes, outline, parts, remarks};
use crate::book::{Book, ChapterMeta, layout};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::formats::heading::{self, Heading};
use crate::formats::{SCENE_BREAK, inline, prose};
use crate::stages::drafting::PipelineRecord;
use crate::text::{self, BlockKind, Quotes};

/// Starts a new chapter where the words `at` begin, and returns its number.
pub fn split(book: &mut Book, number: i64, at: &str, title: Option<&str>) -> Result<u32> {
    let mut list = ChapterList::of(book)?;
    let index = list.index(number)?;
    let (first, second) = (index as u32 + 1, index as u32 + 2);
    let source = book.draft(first)?.source.clone();
    let cut =
        cut_at(&source, at).map_err(|error| error.at(layout::shown(&layout::draft(first))))?;
    let before = without_closing_break(&source[..cut]);
    let heading_end = |source: &str| source.len() - headings::body(source).len();
    let is_too_early = !text::has_words(before) || before.len() < heading_end(&source);
    let halves = footnotes::reunited(before, &source[cut..]);
    let [before, after] = halves.each_ref().map(String::as_str);
    let words = [before, after].map(text::count_words);
    if is_too_early || words.contains(&0) {
        let hint = "Quote the first words of the new chapter, from after this one's opening.";
        return Err(Error::refused(
            "that would leave a chapter with no prose",
            hint,
        ));
    }

    // A heading at the cut names the new chapter.
    let own = headings::opening(after).filter(|_| title.is_none());
    let after = own.as_ref().map_or(after, |(span, _)| &after[span.end..]);
    let (label, title) = match title {
        Some(title) => label_and_title(title)?,
        None => (
            None,
            own.map(|(_, heading)| heading.title).unwrap_or_default(),
        ),
    };
    let slot = &mut list.slots[index];
    let share =
        (slot.entry.target_words as u64 * words[1] as u64 / (words[0] + words[1]) as u64) as usize;
    slot.entry.target_words = (slot.entry.target_words - share).max(1);
    let meta = ChapterMeta {
        label: label.clone(),
        part: None,
        ..slot.meta.clone()
    };
    list.slots.insert(index + 1, Slot::new(&title, share, meta));
    let designation = label.unwrap_or_else(|| designation_like(&source, &title));
    let after = format!(
        "# {}\n\n{}",
        inline::escape(&heading::join(&designation, &title)),
        after.trim_start()
    );

    let printed = list.apply(book)?;
    let after = headings::renumbered(&after, printed[index + 1]).unwrap_or(after);
    let kept = book.draft(first)?.source.clone();
    let before = [
        &kept[..heading_end(&kept)],
        &before[heading_end(&source)..],
        "\n",
    ]
    .concat();
    replace_prose(book, first, &before)?;
    replace_prose(book, second, &after)?;
    remarks::share(book, first, second)?;
    share_plan(book, [first, second], at)?;
    book.log(format!("Split chapter {first} at \"{at}\"."));
    refresh(book, Changed::Story).map(|()| second)
}

/// Adds chapter `other` to the end of chapter `number` as a new scene, and returns where that now is.
pub fn merge(book: &mut Book, number: i64, other: i64) -> Result<u32> {
    let mut list = ChapterList::of(book)?;
    let (into, from) = (list.index(number)?, list.index(other)?);
    if into == from {
        return Err(Error::refused(
            "a chapter cannot be merged with itself",
            format!("Give two numbers, as in `{}`.", Command::ChapterMerge(3, 4)),
        ));
    }
    let numbers = [into, from].map(|index| index as u32 + 1);
    let (first, second) = (book.draft(numbers[0])?, book.draft(numbers[1])?);
    let plans = [
        outline::entry(book, numbers[0])?,
        outline::entry(book, numbers[1])?,
    ];

    crate::stages::continuity::absorb(book, numbers[0], numbers[1])?;
    remarks::absorb(book, numbers[0], numbers[1])?;
    let gone = list.take(from);
    let slot = &mut list.slots[into - usize::from(from < into)];
    slot.entry.target_words =
        (slot.entry.target_words + gone.entry.target_words).min(crate::book::state::MAX_TARGET);
    slot.meta.imported |= gone.meta.imported;
    slot.meta.locked |= gone.meta.locked;
    list.merged = vec![[gone.entry.id, slot.entry.id.clone()]];
    list.apply(book)?;

    let merged = numbers[0] - u32::from(from < into);
    let kept = book.draft(merged)?.source.clone();
    let (note, body) = note_and_body(&second.source);
    let scene_break = Some(SCENE_BREAK).filter(|_| first.has_prose() && second.has_prose());
    let pieces = [
        without_closing_break(&kept),
        scene_break.unwrap_or_default(),
        &note,
        body.trim(),
    ];
    let pieces: Vec<&str> = pieces
        .into_iter()
        .filter(|piece| !piece.is_empty())
        .collect();
    replace_prose(book, merged, &(pieces.join("\n\n") + "\n"))?;
    join_plans(book, merged, &plans)?;
    book.log(format!(
        "Merged chapter {other}, \"{}\", into chapter {number}.",
        gone.entry.title
    ));
    refresh(book, Changed::Story).map(|()| merged)
}

/// Gives both halves of a split chapter its entry in the outline, each told which part is its own.
pub fn share_plan(book: &mut Book, [first, second]: [u32; 2], at: &str) -> Result<()> {
    let Some(entry) = outline::entry(book, first)? else {
        return Ok(());
    };
    let at = checked_line(at)?;
    for (number, side) in [(first, "before"), (second, "from")] {
        let scope = format!(
            "- **Scope:** This plan now spans two chapters. This one owes only what comes {side} “{at}”."
        );
        outline::write(book, number, &format!("{}\n{scope}", outline::body(&entry)))?;
    }
    Ok(())
}

/// Gives a merged chapter one entry in the outline, made of the two that it had.
pub fn join_plans(book: &mut Book, number: u32, plans: &[Option<String>; 2]) -> Result<()> {
    if plans.iter().all(Option::is_none) {
        return Ok(());
    }
    let [first, second] = plans
        .each_ref()
        .map(|plan| outline::body(plan.as_deref().unwrap_or_default()));
    let repeats =
        |line: &&str| !first.is_empty() && (line.contains("**Target") || line.contains("**Slug"));
    let second: Vec<&str> = second.lines().filter(|line| !repeats(line)).collect();
    let then = if first.is_empty() || second.is_empty() {
        ""
    } else {
        "\n\nThen, in the same chapter:\n\n"
    };
    outline::write(book, number, &format!("{first}{then}{}", second.join("\n")))
}

/// Where the new chapter starts: at the quoted words, or at the marks that lead up to them.
fn cut_at(source: &str, words: &str) -> Result<usize> {
    let found = Quotes::new(source).find_all(words);
    let start = match found.as_slice() {
        [only] => only.start,
        [] => {
            return Err(Error::refused(
                "those words are not in the chapter",
                "Copy the first words of the new chapter from the draft.",
            ));
        }
        all => {
            let message = format!("those words are in the chapter {} times", all.len());
            return Err(Error::refused(message, "Quote more of the sentence."));
        }
    };
    let line = source[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let start = match source[line..start].contains(char::is_alphanumeric) {
        true => source[..start]
            .trim_end_matches(|c: char| !c.is_whitespace())
            .len(),
        false => line,
    };
    let lock = text::locked_spans(source)
        .into_iter()
        .find(|lock| lock.contains(&start));
    let note = text::note_spans(source)
        .into_iter()
        .find(|note| note.contains(&start));
    match lock.or(note) {
        None => Ok(start),
        Some(span) if !text::has_words(&source[span.start..start]) => Ok(span.start),
        Some(_) => Err(Error::refused(
            "those words are inside a locked passage",
            "Split before or after it, or move its lock comments.",
        )),
    }
}

/// The text without the scene break that it ends on, since a chapter's end is break enough.
fn without_closing_break(source: &str) -> &str {
    let source = source.trim_end();
    let last = text::blocks(source).pop();
    let closing =
        last.filter(|block| block.kind == BlockKind::SceneBreak && block.span.end == source.len());
    closing.map_or(source, |block| source[..block.span.start].trim_end())
}

/// A designation in the style of this draft's. Its number is set later.
fn designation_like(source: &str, title: &str) -> String {
    match headings::opening(source) {
        Some((_, heading)) if heading.chapter_number().is_some() => heading.designation,
        Some((_, Heading { designation, .. })) if designation.is_empty() && !title.is_empty() => {
            designation
        }
        _ => "Chapter 1".to_owned(),
    }
}

/// A draft's front matter and heading as one private note, and all the rest as it stands.
fn note_and_body(source: &str) -> (String, String) {
    let front = text::front_matter(source).unwrap_or(0);
    let heading = headings::opening(source).map_or(front..front, |(span, _)| span);
    let words = inline::plain(&prose::heading(&source[heading.clone()]));
    let head = format!("{}\n{words}", source[..front].trim_end());
    let head = head.replace("<!--", "").replace("-->", "");
    let note = Some(head.trim())
        .filter(|head| !head.is_empty())
        .map(|head| format!("<!-- Merged in: {head} -->"));
    // A note above the heading may open a lock.
    let body = [source[front..heading.start].trim(), &source[heading.end..]].concat();
    (note.unwrap_or_default(), body)
}

/// Gives a chapter other prose, and withdraws the plans, notes and flag that described the old.
pub fn replace_prose(book: &mut Book, number: u32, draft: &str) -> Result<()> {
    book.write(&layout::draft(number), draft)?;
    parts::withdraw_notes(book, number)?;
    if book.state().drafting.current_chapter == i64::from(number) {
        book.state_mut().set_cursor(number, 0, 0);
    }
    // The person chose this length, so the pipeline neither continues nor resizes it.
    let drafted = book.draft(number)?.has_prose();
    PipelineRecord::amend(book, number, |record| {
        *record = PipelineRecord {
            drafted,
            expanded: drafted,
            remeasured: drafted,
            ..PipelineRecord::default()
        }
    })
}
