//! The numbers, lists and shortened text that messages, reports and pages share.

use std::borrow::Cow;

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}

/// With a comma between thousands.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// "1 call", or "1,200 calls".
pub fn counted(count: u64, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(count))
}

/// "once", "twice" or "3 times".
pub fn times(count: usize) -> String {
    match count {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{count} times"),
    }
}

/// "1, 2, 5", or "none".
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() {
        "none".to_owned()
    } else {
        items.join(", ")
    }
}

/// The words with a capital first letter, and the rest as they are.
pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// The first `most` characters, with an ellipsis if there were more.
pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// As [`shortened`], but it ends on a whole word where the text has one that fits.
pub fn shortened_at_word(text: &str, most: usize) -> Cow<'_, str> {
    let Some((end, next)) = text.char_indices().nth(most) else {
        return text.into();
    };
    let space = text[..end + next.len_utf8()].rfind(char::is_whitespace);
    // In a script with few spaces, the last one may be far back.
    let end = space.filter(|&at| at >= end / 2).unwrap_or(end);
    format!("{}…", text[..end].trim_end()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_of_a_thing_is_singular() {
        let counts = [0, 1, 1_200].map(|count| counted(count, "call"));
        assert_eq!(counts, ["0 calls", "1 call", "1,200 calls"]);
    }

    #[test]
    fn text_is_shortened_by_characters_and_only_when_it_must_be() {
        assert_eq!(shortened("éèê", 2), "éè…");
        assert_eq!(shortened("éèê", 3), "éèê");
    }

    #[test]
    fn text_for_people_is_cut_between_words() {
        let cut = [9, 10, 12, 13].map(|most| shortened_at_word("Then Zoë went", most));
        assert_eq!(
            cut,
            ["Then Zoë…", "Then Zoë…", "Then Zoë…", "Then Zoë went"]
        );
        assert_eq!(shortened_at_word("a 吾輩は猫である", 5), "a 吾輩は…");
    }
}
