//! Makes the list of chapters, their drafts and the other text follow the file.

use std::collections::BTreeSet;

use super::edits::Edits;
use super::guards::{History, Standing};
use super::merge::{Merge, Pair};
use super::report::{Change, ChapterUpdate, Updated};
use super::revision::Revision;
use super::sides::{is_same_heading, letters};
use super::{Fate, Plan};
use crate::book::{Book, ChapterMeta, layout, state};
use crate::chapters::list::{self, ChapterList, Slot};
use crate::chapters::{copy, cut, headings, import, outline, remarks};
use crate::error::Result;
use crate::formats::paragraphs::Paragraphs;
use crate::formats::{Destination, Edition, inline};
use crate::stages::continuity;

/// A chapter in the new order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Arriving(usize),
    Staying(usize),
}

/// Returns what became of each chapter, and the number that each of the file's now has.
pub fn chapters(
    book: &mut Book,
    plan: &Plan,
    revision: &Revision,
    printed: &Edition,
) -> Result<(Vec<ChapterUpdate>, Vec<u32>)> {
    let order = order(plan);
    let mut numbers = vec![0; plan.arriving.len()];
    for (place, number) in order.iter().zip(1..) {
        if let Place::Arriving(new) = place {
            numbers[*new] = number;
        }
    }
    let pictures = picture_names(printed);
    let (bodies, mut rows) = texts(plan, &pictures, copy::quote_marks(book));
    let moved = plan.matching.moved();
    for (new, row) in rows.iter_mut().enumerate() {
        describe(plan, new, &moved, row);
    }

    let outlines = plan
        .present
        .iter()
        .map(|it| outline::entry(book, it.entry.number));
    let outlines = outlines.collect::<Result<Vec<_>>>()?;
    if rows.iter().any(ChapterUpdate::is_changed) || plan.fates.contains(&Fate::Removed) {
        relist(book, plan, &order, &rows)?;
    }
    for (new, (row, body)) in rows.iter().zip(&bodies).enumerate() {
        write(book, numbers[new], row, body.as_deref())?;
    }
    follow_text(book, plan, &numbers, &outlines)?;
    let arriving = revision.manuscript.pictures.iter();
    import::keep_pictures(
        book,
        arriving.filter(|it| !pictures.contains(it.name.as_str())),
    )?;

    let as_present = |old: usize, changes| ChapterUpdate {
        was: Some(plan.present[old].entry.number),
        heading: plan.present[old].headings[0].clone(),
        changes,
        ..ChapterUpdate::default()
    };
    let placed = order.iter().zip(1..).map(|(place, number)| ChapterUpdate {
        number: Some(number),
        ..match *place {
            Place::Arriving(new) => std::mem::take(&mut rows[new]),
            Place::Staying(old) => as_present(old, Vec::new()),
        }
    });
    let removed = (0..plan.present.len()).filter(|old| plan.fates[*old] == Fate::Removed);
    let removed = removed.map(|old| as_present(old, vec![Change::Removed]));
    Ok((placed.chain(removed).collect(), numbers))
}

/// The file's order. A chapter that it does not have stays after the one that it followed.
fn order(plan: &Plan) -> Vec<Place> {
    let (mut places, mut source) = (Vec::new(), None);
    for new in 0..plan.arriving.len() {
        source = plan.matching.source(new).or(source);
        places.push((Place::Arriving(new), source));
    }
    for old in (0..plan.present.len()).filter(|old| plan.fates[*old] == Fate::Stays) {
        let earlier = places.iter().enumerate();
        let earlier =
            earlier.filter_map(|(at, (_, source))| Some((source.filter(|it| *it < old)?, at)));
        let at = earlier.max().map_or(0, |(_, at)| at + 1);
        places.insert(at, (Place::Staying(old), Some(old)));
    }
    places.into_iter().map(|(place, _)| place).collect()
}

fn picture_names(printed: &Edition) -> BTreeSet<&str> {
    printed
        .pictures()
        .into_iter()
        .map(|it| it.name.as_str())
        .collect()
}

/// For each chapter of the file, its new text if it needs one, and a row with its edits.
fn texts(
    plan: &Plan,
    pictures: &BTreeSet<&str>,
    quotes: crate::formats::typography::QuoteMarks,
) -> (Vec<Option<String>>, Vec<ChapterUpdate>) {
    let nothing = Paragraphs::of("", quotes);
    let old = Vec::from_iter(
        plan.present
            .iter()
            .zip(&plan.fates)
            .map(|(it, fate)| match fate {
                Fate::Stays | Fate::Outlives(_) => &nothing,
                _ => &it.paragraphs,
            }),
    );
    let pair = |new: usize| -> Pair {
        match plan.is_outlived(new) {
            true => (&nothing, plan.matching.from[new]),
            false => (&plan.arriving[new].paragraphs, plan.matching.from[new]),
        }
    };
    let pairs = Vec::from_iter((0..plan.arriving.len()).map(pair));
    let mut merge = Merge::new(&old, &pairs, pictures);
    let mut text = |(new, &(paragraphs, from)): (usize, &Pair)| {
        let body = merge.text(new);
        let edits = Edits::between(
            (from.map_or(&nothing, |from| old[from]), &|at| {
                from.is_some_and(|from| merge.survives(from, at))
            }),
            (paragraphs, &|at| merge.is_old(new, at)),
        );
        let changes = Vec::from_iter(body.as_ref().map(|_| Change::Revised));
        let row = ChapterUpdate {
            changes,
            edits,
            ..ChapterUpdate::default()
        };
        (body, row)
    };
    pairs.iter().enumerate().map(&mut text).unzip()
}

/// Completes the row of a chapter of the file.
fn describe(plan: &Plan, new: usize, moved: &[usize], row: &mut ChapterUpdate) {
    let source = plan.matching.source(new);
    row.was = source.map(|old| plan.present[old].entry.number);
    row.heading.clone_from(&plan.arriving[new].chapter.heading);
    row.merged = plan
        .fated(Fate::MergedInto(new))
        .map(|it| it.entry.number)
        .collect();
    let Some(old) = plan.matching.from[new] else {
        row.changes = vec![source.map_or(Change::Added, |_| Change::SplitOff)];
        return;
    };
    let (is_split, is_merged) = (
        plan.matching.pieces(old).next().is_some(),
        !row.merged.is_empty(),
    );
    let has_other_text = !row.changes.is_empty();
    let is_renamed = has_new_heading(plan, old, new);
    if !is_renamed {
        row.heading.clone_from(&plan.present[old].headings[0]);
    }
    let changes = [
        (Change::Split, is_split),
        (Change::Merged, is_merged),
        (Change::Moved, moved.contains(&old)),
        (Change::Renamed, is_renamed || has_new_part(plan, old, new)),
        (
            Change::Revised,
            has_other_text && (row.edits.edit_count > 0 || !(is_split || is_merged)),
        ),
        (Change::NewerInBook, plan.is_outlived(new)),
    ];
    row.changes = changes
        .into_iter()
        .filter(|it| it.1)
        .map(|it| it.0)
        .collect();
}

/// A heading that is as it went out does not undo a later one in the book.
fn has_new_heading(plan: &Plan, old: usize, new: usize) -> bool {
    let (present, heading) = (&plan.present[old], &plan.arriving[new].chapter.heading);
    let sent = (plan.sent.as_ref()).and_then(|copy| copy.chapter(&present.entry.id));
    !heading.is_empty()
        && !present.is_headed(heading)
        && !sent.is_some_and(|sent| is_same_heading(&sent.heading, heading))
}

fn has_new_part(plan: &Plan, old: usize, new: usize) -> bool {
    match (&plan.present[old].part, &plan.arriving[new].chapter.part) {
        (Some(old), Some(new)) => !is_same_heading(old, new),
        (Some(_), None) => !plan.terms.partial,
        (None, new) => new.is_some() && !plan.terms.partial,
    }
}

/// Makes the manifest, and all that hangs on it, follow the new order.
fn relist(book: &mut Book, plan: &Plan, order: &[Place], rows: &[ChapterUpdate]) -> Result<()> {
    let mut merged = Vec::new();
    for (gone, fate) in plan.present.iter().zip(&plan.fates) {
        let Fate::MergedInto(new) = *fate else {
            continue;
        };
        if let Some(host) = plan.matching.source(new).map(|old| plan.present[old].entry) {
            continuity::absorb(book, host.number, gone.entry.number)?;
            remarks::absorb(book, host.number, gone.entry.number)?;
            merged.push([gone.entry.id.clone(), host.id.clone()]);
        }
    }
    let mut list = ChapterList::of(book)?.keeping_headings();
    let planned = |slots: &[Slot]| slots.iter().map(|it| it.entry.target_words).sum::<usize>();
    let follows_chapters = planned(&list.slots) == book.state().target();
    let usual = list::median(list.slots.iter().map(|slot| slot.entry.target_words));
    let before = std::mem::take(&mut list.slots);
    list.slots = Vec::from_iter(order.iter().map(|place| match *place {
        Place::Staying(old) => before[old].clone(),
        Place::Arriving(new) => slot(plan, new, &rows[new], &before, usual),
    }));
    if follows_chapters {
        book.state_mut()
            .set_target(state::checked_target(planned(&list.slots))?);
    }
    list.merged = merged;
    list.apply(book).map(drop)
}

fn slot(plan: &Plan, new: usize, row: &ChapterUpdate, before: &[Slot], usual: usize) -> Slot {
    let arriving = &plan.arriving[new];
    let mut fresh = import::slot_for(arriving.chapter, arriving.words, usual);
    let Some(old) = plan.matching.from[new] else {
        if let Some(source) = plan.matching.source(new) {
            let ChapterMeta {
                imported, locked, ..
            } = before[source].meta;
            (fresh.meta.imported, fresh.meta.locked) = (imported, locked);
        }
        return fresh;
    };
    let mut slot = before[old].clone();
    if has_new_heading(plan, old, new) {
        (slot.entry.title, slot.meta.label) = (fresh.entry.title, fresh.meta.label);
    }
    if has_new_part(plan, old, new) {
        slot.meta.part = fresh.meta.part;
    }
    slot.meta.imported |= plan.present[old].words == 0 && arriving.words > 0;
    for gone in &row.merged {
        slot.meta.imported |= before[*gone as usize - 1].meta.imported;
        slot.meta.locked |= before[*gone as usize - 1].meta.locked;
    }
    // The author's own chapter is as long as they have made it.
    let is_resized = slot.meta.imported && row.changes.contains(&Change::Revised);
    if arriving.words > 0 && (is_resized || is_recut(row)) {
        slot.entry.target_words = arriving.words;
    }
    slot
}

fn is_recut(row: &ChapterUpdate) -> bool {
    let recut = [Change::Split, Change::SplitOff, Change::Merged];
    row.changes.iter().any(|change| recut.contains(change))
}

/// A revised chapter is left as it would be by an edit to its file, so that its verdicts go stale.
fn write(book: &mut Book, number: u32, row: &ChapterUpdate, body: Option<&str>) -> Result<()> {
    let is_other = |draft: &str| headings::words(draft).is_some_and(|own| own != row.heading);
    if row.changes.contains(&Change::Renamed) && is_other(&book.draft(number)?.source) {
        headings::change(book, number, |draft| {
            headings::reworded(draft, &row.heading)
        })?;
    }
    let Some(body) = body else {
        return Ok(());
    };
    let source = book.draft(number)?.source.clone();
    let title = book.state().chapter(number).map(|it| it.title.as_str());
    let heading = Some(row.heading.as_str())
        .filter(|it| !it.is_empty())
        .or(title);
    let head = match source.trim().is_empty() {
        true => format!("# {}", inline::escape(heading.unwrap_or_default())),
        false => source[..source.len() - headings::body(&source).len()].to_owned(),
    };
    let draft = format!("{head}\n\n{body}").trim().to_owned() + "\n";
    import::check_size(number, &draft)?;
    match is_recut(row) {
        true => cut::replace_prose(book, number, &draft),
        false => book.write(&layout::draft(number), draft),
    }
}

/// Sends remarks and entries of the outline after text that has changed chapters.
fn follow_text(
    book: &mut Book,
    plan: &Plan,
    numbers: &[u32],
    outlines: &[Option<String>],
) -> Result<()> {
    for link in &plan.matching.links {
        let holder = match plan.fates[link.old] {
            Fate::Becomes(new) => Some(new),
            Fate::MergedInto(new) => plan
                .matching
                .source(new)
                .and_then(|old| plan.matching.heir(old)),
            _ => None,
        };
        if let Some(holder) = holder.filter(|holder| *holder != link.new) {
            remarks::share(book, numbers[holder], numbers[link.new])?;
        }
    }
    for (old, fate) in plan.fates.iter().enumerate() {
        match *fate {
            Fate::MergedInto(new) => {
                let mut entries = [outline::entry(book, numbers[new])?, outlines[old].clone()];
                if plan.matching.from[new].is_some_and(|host| old < host) {
                    entries.reverse();
                }
                cut::join_plans(book, numbers[new], &entries)?;
            }
            Fate::Becomes(new) if plan.matching.pieces(old).eq([new + 1]) => {
                let opening = import::first_words(&plan.arriving[new + 1].chapter.body);
                if !opening.is_empty() {
                    cut::share_plan(book, [numbers[new], numbers[new + 1]], &opening)?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Front and back matter follow the file where its words differ. A file with none changes neither.
pub fn matter(
    book: &mut Book,
    revision: &Revision,
    printed: &Edition,
    history: &mut History,
    updated: &mut Updated,
) -> Result<()> {
    let (quotes, pictures) = (copy::quote_marks(book), picture_names(printed));
    for (destination, path) in [
        (Destination::FrontMatter, layout::FRONT_MATTER),
        (Destination::BackMatter, layout::BACK_MATTER),
    ] {
        let pieces = (revision.manuscript.matter.iter()).filter(|it| it.destination == destination);
        let arriving = Vec::from_iter(pieces.map(|it| it.markdown.as_str())).join("\n\n");
        let stored = book.text(path)?.unwrap_or_default();
        let (old, new) = (
            Paragraphs::of(&stored, quotes),
            Paragraphs::of(&arriving, quotes),
        );
        let words =
            |text: &Paragraphs| String::from_iter(text.all.iter().map(|it| letters(&it.plain)));
        if new.all.is_empty() || words(&old) == words(&new) {
            continue;
        }
        if history.standing(&new)? != Standing::Current {
            updated.warnings.push(format!(
                "The file has an older text of {} than the book has, so that was left alone.",
                layout::shown(path)
            ));
        } else if let Some(text) = Merge::new(&[&old], &[(&new, Some(0))], &pictures).text(0) {
            book.write(path, text + "\n")?;
            updated.matter.push(layout::shown(path));
        }
    }
    Ok(())
}
