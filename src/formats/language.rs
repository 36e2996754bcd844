//! Language tags, and the direction in which a book is read.

/// Languages that are written from right to left unless their tag names another script.
const RIGHT_TO_LEFT: &str = "ar arz ckb dv fa he iw ks prs ps sd syr ug ur yi";
const RIGHT_TO_LEFT_SCRIPTS: &str = "adlm arab hebr nkoo syrc thaa";

/// The book's language as a tag that a reading system accepts, whether given as a tag or a name.
pub fn tag(language: &str) -> String {
    const NAMES: &str = "english=en french=fr german=de spanish=es italian=it portuguese=pt dutch=nl \
        polish=pl russian=ru swedish=sv chinese=zh japanese=ja korean=ko arabic=ar hebrew=he \
        persian=fa farsi=fa urdu=ur yiddish=yi thai=th khmer=km";
    let tag = language.trim().replace('_', "-");
    let mut subtags = tag.split('-');
    let primary = subtags.next().unwrap_or_default();
    let well_formed = (2..=3).contains(&primary.len())
        && primary.bytes().all(|byte| byte.is_ascii_alphabetic())
        && subtags
            .all(|s| (2..=8).contains(&s.len()) && s.bytes().all(|b| b.is_ascii_alphanumeric()));
    let lower = tag.to_lowercase();
    let named = NAMES
        .split_whitespace()
        .filter_map(|pair| pair.split_once('='))
        .find(|(name, _)| lower.contains(name));
    match named {
        _ if well_formed => tag,
        Some((_, tag)) => tag.to_owned(),
        None if tag.is_empty() => "en".to_owned(),
        None => "und".to_owned(),
    }
}

/// The first part of a tag, in lower case: `en` for `EN-gb`.
pub fn primary(tag: &str) -> String {
    tag.split('-')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase()
}

/// Whether the tag names a language, or a script, that is read from right to left.
pub fn is_right_to_left(tag: &str) -> bool {
    let listed = |list: &str, code: &str| list.split(' ').any(|c| c.eq_ignore_ascii_case(code));
    match tag.split('-').nth(1).filter(|subtag| subtag.len() == 4) {
        Some(script) => listed(RIGHT_TO_LEFT_SCRIPTS, script),
        None => listed(RIGHT_TO_LEFT, &primary(tag)),
    }
}

pub fn is_right_to_left_letter(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8FF}' | '\u{FB1D}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}')
}

/// Whether most of a text's letters are read from right to left.
pub fn reads_right_to_left(text: &str) -> bool {
    let letters = text.chars().filter(|c| c.is_alphabetic());
    let balance = letters.map(|c| if is_right_to_left_letter(c) { 1 } else { -1 });
    balance.sum::<i64>() > 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_in_the_tag_decides_the_direction() {
        let tags = ["AR-eg", "Persian", "az-Arab", "ks-Deva", "en"];
        let found = tags.map(|name| is_right_to_left(&tag(name)));
        assert_eq!(found, [true, true, true, false, false]);
    }
}
