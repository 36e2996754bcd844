//! The difference between two states, and how to make it in a document that a person may have
//! commented and extended.

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::{Chapter, State};
use crate::error::{Error, Result};

pub enum Edit {
    Set(Vec<String>, Value),
    Remove(Vec<String>),
    Manifest(Vec<Chapter>),
}

pub fn edits(old: &State, new: &State) -> Vec<Edit> {
    let mut edits = Vec::new();
    // The fields of `State` are named as its keys are, so one path serves for both.
    macro_rules! compare {
        ($($($field:ident).+ $(=> $value:expr)?),+ $(,)?) => {$(
            if old.$($field).+ != new.$($field).+ {
                let key = [$(stringify!($field).trim_start_matches("r#")),+];
                let value = compare!(@value new.$($field).+.to_owned() $(, $value)?);
                edits.push(Edit::Set(owned(&key), Value::from(value)));
            }
        )+};
        (@value $field:expr) => { $field };
        (@value $field:expr, $value:expr) => { $value };
    }
    compare!(
        novel.title,
        novel.slug,
        novel.target_word_count => new.novel.target_word_count as i64,
        novel.created_at,
        phase.current => new.phase.current.name(),
        phase.completed => Array::from_iter(new.phase.completed.iter().map(|phase| phase.name())),
        drafting.current_chapter,
        drafting.current_scene,
        drafting.current_beat,
        drafting.critic.pass,
        drafting.critic.consecutive_clean,
        drafting.critic.convergence_target,
        drafting.critic.last_finding_counts.blocker,
        drafting.critic.last_finding_counts.major,
        drafting.critic.last_finding_counts.minor,
        drafting.critic.last_finding_counts.taste,
        drafting.fangirl.last_chapter_passed,
        gates.knitting.done_30,
        gates.knitting.done_50,
        gates.knitting.done_80,
        gates.r#final.final_pass_complete,
        word_counts.target => new.word_counts.target as i64,
        word_counts.current,
    );
    count_edits(old, new, &mut edits);
    gate_edits(
        &old.quality_gate_config,
        &new.quality_gate_config,
        &mut edits,
    );
    if old.pending_turn.is_some() && new.pending_turn.is_none() {
        edits.push(Edit::Remove(owned(&["pending_turn"])));
    }
    if old.chapters != new.chapters {
        edits.push(Edit::Manifest(new.chapters.clone()));
    }
    edits
}

fn count_edits(old: &State, new: &State, edits: &mut Vec<Edit>) {
    let (old, new) = (&old.word_counts.by_chapter, &new.word_counts.by_chapter);
    let key = |chapter: &str| owned(&["word_counts", "by_chapter", chapter]);
    let mut changed: Vec<_> = new
        .iter()
        .filter(|(chapter, words)| old.get(*chapter) != Some(words))
        .collect();
    changed.sort_by_key(|(chapter, _)| chapter.len());
    edits.extend(
        changed
            .into_iter()
            .map(|(chapter, words)| Edit::Set(key(chapter), Value::from(*words))),
    );
    if !old.keys().eq(new.keys()) {
        let gone = old.keys().filter(|chapter| !new.contains_key(*chapter));
        edits.extend(gone.map(|chapter| Edit::Remove(key(chapter))));
    }
}

fn gate_edits(old: &toml::Table, new: &toml::Table, edits: &mut Vec<Edit>) {
    let key = |name: &str| owned(&["quality_gate_config", name]);
    for (name, value) in new
        .iter()
        .filter(|(name, value)| old.get(*name) != Some(value))
    {
        edits.extend(
            value
                .to_string()
                .parse()
                .map(|value| Edit::Set(key(name), value)),
        );
    }
    let gone = old.keys().filter(|name| !new.contains_key(*name));
    edits.extend(gone.map(|name| Edit::Remove(key(name))));
}

fn owned(key: &[&str]) -> Vec<String> {
    key.iter().map(|&name| name.to_owned()).collect()
}

pub fn apply(text: &str, edits: Vec<Edit>) -> Result<String> {
    let lost = || Error::bug("state.toml cannot be edited");
    let mut document: DocumentMut = text.parse().map_err(|_| lost())?;
    let mut counts_reshaped = false;
    for edit in edits {
        match edit {
            Edit::Set(key, value) => {
                let (table, name) = holder(&mut document, &key).ok_or_else(lost)?;
                counts_reshaped |= key[0] == "word_counts" && !table.contains_key(name);
                set(table, name, value);
            }
            Edit::Remove(key) => {
                let (table, name) = holder(&mut document, &key).ok_or_else(lost)?;
                counts_reshaped |= key[0] == "word_counts";
                table.remove(name);
            }
            Edit::Manifest(chapters) => write_manifest(&mut document["chapters"], &chapters),
        }
    }
    if counts_reshaped
        && let Some(counts) = document["word_counts"]["by_chapter"].as_inline_table_mut()
    {
        counts.fmt();
    }
    Ok(document.to_string())
}

/// The table that holds `key`, made if need be, and the last name of the key.
fn holder<'a>(
    document: &'a mut DocumentMut,
    key: &'a [String],
) -> Option<(&'a mut dyn TableLike, &'a str)> {
    let (name, above) = key.split_last()?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for name in above {
        table = table
            .entry(name)
            .or_insert_with(toml_edit::table)
            .as_table_like_mut()?;
    }
    Some((table, name))
}

/// Keeps the comment that follows the old value.
fn set(table: &mut dyn TableLike, name: &str, mut value: Value) {
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(name, Item::Value(value))),
    }
}

/// Keeps the form that the manifest has. An entry's comments and unknown keys follow its slug.
fn write_manifest(manifest: &mut Item, chapters: &[Chapter]) {
    let is = |entry: &dyn TableLike, chapter: &Chapter| {
        entry.get("slug").and_then(Item::as_str) == Some(&chapter.slug)
    };
    if let Some(old) = manifest
        .as_array_of_tables()
        .filter(|_| !chapters.is_empty())
    {
        let position = old.iter().find_map(Table::position);
        let entries = chapters.iter().map(|chapter| {
            let mut entry = old
                .iter()
                .find(|entry| is(*entry, chapter))
                .cloned()
                .unwrap_or_default();
            entry.set_position(position);
            fill(&mut entry, chapter);
            entry
        });
        *manifest = Item::ArrayOfTables(ArrayOfTables::from_iter(entries));
        return;
    }
    let old = manifest.as_array().cloned().unwrap_or_default();
    let mut array = old.clone();
    array.clear();
    for chapter in chapters {
        let mut known = old.iter().filter_map(Value::as_inline_table);
        let mut entry = known
            .find(|entry| is(*entry, chapter))
            .cloned()
            .unwrap_or_else(|| {
                let mut entry = InlineTable::new();
                entry.decor_mut().set_prefix("\n    ");
                entry
            });
        fill(&mut entry, chapter);
        array.push_formatted(entry.into());
    }
    if old.is_empty() && !array.is_empty() {
        array.set_trailing_comma(true);
        array.set_trailing("\n");
    }
    *manifest = Item::Value(array.into());
}

fn fill(entry: &mut dyn TableLike, chapter: &Chapter) {
    set(entry, "number", i64::from(chapter.number).into());
    set(entry, "slug", chapter.slug.as_str().into());
    set(entry, "title", chapter.title.as_str().into());
    set(entry, "target_words", (chapter.target_words as i64).into());
}
