//! Finds a table of contents that was typed by hand, so that its lines are not taken for chapters.

use std::collections::HashMap;

use crate::formats::document::{Block, Kind, Opens};
use crate::formats::heading::{Form, Heading, ends_sentence};

const LONGEST_ENTRY: usize = 160;
/// With no "Contents" above them, fewer lines than this are not a table.
const FEWEST_ENTRIES: usize = 2;

/// What an entry and the heading that it points to have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Chapter(u32),
    Part(u32),
    Label(String),
    Title(String),
    Contents,
}

pub fn mark(blocks: &mut [Block]) {
    let keys: Vec<Option<Key>> = blocks.iter().map(key).collect();
    let known = keys
        .iter()
        .enumerate()
        .filter_map(|(index, key)| Some((key.as_ref()?, index)));
    let last: HashMap<&Key, usize> = known.collect();
    let mut start = 0;
    while start < blocks.len() {
        let announced = keys[start] == Some(Key::Contents);
        if !announced && matches!(keys[start], None | Some(Key::Title(_))) {
            start += 1;
            continue;
        }
        let first = start + usize::from(announced);
        let (mut at, mut end, mut entries) = (first, first, 0);
        while let Some(Some(key)) = keys.get(at) {
            let block = &blocks[at];
            let begins_again =
                at > first && (keys[at] == keys[first] || block.opens != Opens::Nothing);
            if begins_again || matches!(block.kind, Kind::Heading(_)) {
                break;
            }
            match (key, last[key] > at) {
                (Key::Title(_), true) if announced => end = at + 1,
                (Key::Title(_), _) if !ends_sentence(&block.plain) => {}
                (Key::Title(_), _) | (_, false) => break,
                (_, true) => (end, entries) = (at + 1, entries + 1),
            }
            at += 1;
        }
        let is_chapter = entries == 0
            && end == first
            && blocks
                .get(first)
                .is_some_and(|b| b.is_prose() && ends_sentence(&b.plain));
        if (announced && !is_chapter) || entries >= FEWEST_ENTRIES {
            blocks[start..end]
                .iter_mut()
                .for_each(|block| block.kind = Kind::Contents);
        }
        start = at.max(start + 1);
    }
}

fn key(block: &Block) -> Option<Key> {
    if block.plain.is_empty() || block.plain.len() > LONGEST_ENTRY {
        return None;
    }
    let line = block.plain.trim_start_matches(['-', '*', '•', ' ']);
    let heading = Heading::parse(line);
    let unpaged = || line.trim_end_matches(|c: char| c.is_ascii_digit() || " .…".contains(c));
    Some(match (heading.form, heading.value()) {
        (Form::Contents, _) => Key::Contents,
        (Form::Chapter | Form::Number, Some(number)) => Key::Chapter(number),
        (Form::Part, Some(number)) => Key::Part(number),
        _ if Heading::parse(unpaged()).form == Form::Label => {
            Key::Label(Heading::parse(unpaged()).designation.to_lowercase())
        }
        _ => Key::Title(unpaged().to_lowercase()),
    })
}
