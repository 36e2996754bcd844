//! Writes the difference between two states into a document that a person may have commented
//! and extended.

use std::collections::BTreeMap;

use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::{Chapter, ChapterId, State};

/// `text`, which says `old`, made to say `new`.
pub fn rewrite(text: &str, old: &State, new: &State) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let [before, after] = [old, new].map(|state| toml::Table::try_from(state).ok());
    patch(document.as_item_mut(), &before?, &after?)?;
    if old.chapters != new.chapters {
        document["chapters"] = manifest(&document["chapters"], old, &new.chapters);
    }
    Some(document.to_string())
}

/// Touches only the keys in which `new` differs from `old`.
fn patch(item: &mut Item, old: &toml::Table, new: &toml::Table) -> Option<()> {
    let table = item.as_table_like_mut()?;
    let mut changed = Vec::from_iter(
        new.iter()
            .filter(|(key, value)| old.get(*key) != Some(value)),
    );
    // Chapter 99 comes before chapter 100.
    changed.sort_by_key(|(key, _)| key.len());
    for (key, value) in changed {
        match (old.get(key), value) {
            (Some(toml::Value::Table(old)), toml::Value::Table(new)) => {
                patch(table.entry(key).or_insert_with(toml_edit::table), old, new)?;
            }
            _ => set(table, key, value.to_string().parse::<Value>().ok()?),
        }
    }
    for key in old.keys().filter(|key| !new.contains_key(*key)) {
        table.remove(key);
    }
    if let Some(inline) = item
        .as_inline_table_mut()
        .filter(|_| !old.keys().eq(new.keys()))
    {
        inline.fmt();
    }
    Some(())
}

/// Keeps the comment that follows the old value.
fn set(table: &mut dyn TableLike, key: &str, value: impl Into<Value>) {
    let mut value = value.into();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}

/// Keeps the form that the manifest has: an array of tables, or an inline one.
fn manifest(stored: &Item, old: &State, chapters: &[Chapter]) -> Item {
    if let Some(tables) = stored.as_array_of_tables().filter(|_| !chapters.is_empty()) {
        let position = tables.iter().find_map(Table::position);
        let mut entries = entries(tables.iter(), Table::new(), old, chapters);
        entries
            .iter_mut()
            .for_each(|entry| entry.set_position(position));
        return Item::ArrayOfTables(entries.into_iter().collect());
    }
    let mut array = stored.as_array().cloned().unwrap_or_default();
    if array.is_empty() && !chapters.is_empty() {
        array.set_trailing_comma(true);
        array.set_trailing("\n");
    }
    let mut blank = InlineTable::new();
    blank.decor_mut().set_prefix("\n    ");
    let entries = entries(
        array.iter().filter_map(Value::as_inline_table),
        blank,
        old,
        chapters,
    );
    array.clear();
    for mut entry in entries {
        entry.fmt();
        array.push_formatted(entry.into());
    }
    Item::Value(array.into())
}

/// An entry for each chapter, with the comments and unknown keys of the stored one of its id.
fn entries<'a, T: TableLike + Clone + 'a>(
    stored: impl Iterator<Item = &'a T>,
    blank: T,
    old: &State,
    chapters: &[Chapter],
) -> Vec<T> {
    let by_id: BTreeMap<&ChapterId, &T> = stored
        .filter_map(|entry| {
            let number = entry.get("number")?.as_integer()?.try_into().ok()?;
            Some((&old.chapter(number)?.id, entry))
        })
        .collect();
    let entry = |chapter: &Chapter| {
        let mut entry = by_id.get(&chapter.id).copied().unwrap_or(&blank).clone();
        set(&mut entry, "number", i64::from(chapter.number));
        set(&mut entry, "slug", &chapter.slug);
        set(&mut entry, "title", &chapter.title);
        set(&mut entry, "target_words", chapter.target_words as i64);
        set(&mut entry, "id", chapter.id.as_str());
        entry
    };
    chapters.iter().map(entry).collect()
}
