use std::sync::LazyLock;

use super::*;
use crate::stages::qa::profile::ProfileSource;

static MUSIC: LazyLock<QaProfile> = LazyLock::new(|| shipped("music"));

fn shipped(name: &str) -> QaProfile {
    ProfileSource::Shipped(name.to_owned()).load().unwrap()
}

/// The hard gates that fail, then the flags, each with a `?`.
fn faults(profile: &QaProfile, text: &str) -> String {
    let failed = measure(profile, text).into_iter().filter(|row| !row.pass);
    let names = failed.map(|row| row.check + if row.flag { "?" } else { "" });
    names.collect::<Vec<_>>().join(" ")
}

/// A package that passes everything at 900 characters and 80 lines.
fn song(style: &str, characters: usize, lines: usize) -> String {
    let letters = |n: usize| {
        format!(
            "{}{}",
            (b'a' + (n / 26) as u8) as char,
            (b'a' + (n % 26) as u8) as char
        )
    };
    let sung: String = (0..lines)
        .map(|n| format!("The kettle counts to {}\n", letters(n)))
        .collect();
    format!(
        "# Kettle\n\n## 1. MUSIC PROMPT\n```\n{style:é<characters$}\n```\n## EXCLUDE\nbrass\n\n## 2. LYRICS\n\
         [Theme: waiting]\n[SONG FORM: one long verse]\n\n[Verse 1 - EMO:Dread - Lead - low]\n*a tap drips*\n\
         {sung}\n[Outro - EMO:Relief - Lead - spoken]\n\n## DEDICATION\nFor the night shift.\n"
    )
}

#[test]
fn the_bands_of_a_song_hold_at_their_edges() {
    for (characters, lines, expected) in [
        (900, 80, ""),
        (849, 80, "music-prompt-length"),
        (850, 120, ""),
        (1000, 80, "music-prompt-headroom?"),
        (1001, 80, "music-prompt-length music-prompt-headroom?"),
        (900, 69, "sung-lines sung-lines-headroom?"),
        (900, 70, "sung-lines-headroom?"),
        (900, 121, "sung-lines"),
    ] {
        assert_eq!(
            faults(&MUSIC, &song("Slow. ", characters, lines)),
            expected,
            "{characters} {lines}"
        );
    }
}

#[test]
fn each_rule_of_a_song_can_fail() {
    let (long, refrain) = ("x".repeat(1_001), "We wait and we wait\n".repeat(30));
    let (in_verse, in_chorus) = (
        format!("{refrain}[Outro"),
        format!("[Chorus - EMO:Hope - All - loud]\n{refrain}[Outro"),
    );
    for (from, to, expected) in [
        ("Slow. ", "S.\n\nT ", "music-prompt-paragraph"),
        ("Slow. ", "[a: b]", "music-prompt-no-tags"),
        ("## EXCLUDE\nbrass", "", "exclude-present exclude-length"),
        ("brass", "", "exclude-present"),
        ("brass", &long, "exclude-length"),
        (
            "a tap drips",
            &long.repeat(3),
            "lyrics-length lyrics-headroom?",
        ),
        ("[Theme: waiting]\n", "", "lyrics-opening"),
        (
            "[Outro - EMO:Relief - Lead - spoken]",
            "[Outro]",
            "emotion-headers emotion-balance?",
        ),
        ("EMO:Dread", "EMO:AWE", "no-bare-emotion"),
        ("EMO:Dread", "EMO:Relief", "emotion-balance?"),
        ("*a tap drips*\n", "", "sound-cue"),
        ("For the night shift.", &long[..501], "dedication-length"),
        (
            "## DEDICATION\nFor the night shift.",
            "",
            "dedication-length",
        ),
        ("[Outro", &in_verse, "repetition?"),
        ("[Outro", &in_chorus, ""),
        (
            "[Outro",
            &format!("{}[Outro", "Hold on\n".repeat(30)),
            "repetition?",
        ),
        (
            "[Outro",
            "Forty miles out\nAnd nine years gone\n[Outro",
            "one-fact?",
        ),
        (
            "[Outro",
            "Forty miles out\nNo one came\nForty miles out\n[Outro",
            "",
        ),
        ("EMO:Dread", "EMO:Banana", "known-emotions?"),
        ("EMO:Dread", "EMO:Dread, Banana", "known-emotions?"),
        ("EMO:Dread", "EMO:Slow Dread/Self-pity", ""),
        ("[Outro", "At 4 we rose\nBy 5 we left\n[Outro", "one-fact?"),
        ("[Outro", "Under Neon\nlights\n[Outro", "house-phrases?"),
    ] {
        assert_eq!(
            faults(&MUSIC, &song("Slow. ", 900, 80).replace(from, to)),
            expected,
            "{from} -> {to:.40}"
        );
    }
}

#[test]
fn a_named_break_is_credited_to_who_played_it() {
    for (style, credit, expected) in [
        ("A chopped Amen break. ", "For The Winstons.", "credit-amen"),
        ("A chopped Amen break. ", "For Gregory C. Coleman.", ""),
        ("A lament, think winter, with Apache flute. ", "Amen.", ""),
        (
            "Funky Drummer ghost notes. ",
            "For you.",
            "credit-funky-drummer",
        ),
        (
            "Think and Apache breaks. ",
            "For you.",
            "credit-think credit-apache",
        ),
        ("The \"Think\" drum break. ", "For Lyn Collins.", ""),
        ("The Think break. ", "For John \"Jabo\" Starks.", ""),
        (
            "The Apache break. ",
            "For Jim Gordon and King Errisson.",
            "",
        ),
        ("It ends on an amen cadence. ", "For you.", ""),
        ("A choir holds a final amen. ", "For you.", ""),
        (
            "An amen cadence, then a final amen break. ",
            "For you.",
            "credit-amen",
        ),
        ("Chopped amens. ", "For you.", "credit-amen"),
        ("The break from Apache. ", "For you.", "credit-apache"),
    ] {
        let package = song(style, 900, 80).replace("For the night shift.", credit);
        assert_eq!(faults(&MUSIC, &package), expected, "{style}");
    }
}

#[test]
fn images_and_videos_are_read_whole() {
    let (image, video) = (shipped("image"), shipped("video"));
    for (opening, words, expected) in [
        ("Paint flakes", 78, ""),
        ("Paint flakes", 77, "length"),
        ("# Dock\n\nCreate rust", 78, "no-imperative-opener"),
        ("Paint a", 78, "no-imperative-opener"),
        ("Soft  Glow", 78, "no-storybook-words"),
        ("Indelicate gulls", 78, ""),
    ] {
        assert_eq!(
            faults(&image, &format!("{opening}{}", " rust".repeat(words))),
            expected,
            "{opening}"
        );
    }
    let slots = "Scene: a dock\n**Subject:** a gull\n[Details] rust\n## Use case\nposter\nConstraints: no text";
    assert_eq!(faults(&image, slots), "");
    assert_eq!(
        faults(&image, &slots.replace("Scene: a dock", "")),
        "length"
    );
    let shot = "[CAMERA] low\n[SUBJECT: a gull]\n**Action:** lands. Setting: a dock\n## Style and audio\nwind";
    assert_eq!(faults(&video, shot), "");
    assert_eq!(
        faults(&video, &shot.replace("[CAMERA] low", "The camera is low")),
        "camera"
    );
}

#[test]
fn a_story_fails_only_on_scaffolding() {
    let story = shipped("story");
    assert_eq!(faults(&story, "She left. [TODO: why?]"), "no-scaffolding");
    assert_eq!(
        faults(&story, "She couldn’t help but go. She left [sic]."),
        "house-phrases?"
    );
    assert_eq!(
        faults(&story, &"The kiln was cold again. ".repeat(3)),
        "repetition?"
    );
}

#[test]
fn a_placeholder_is_not_a_short_piece() {
    let placeholder = |prose: &str| is_placeholder(prose, text::count_words(prose));
    for prose in [
        "",
        "# One\n",
        "# One\n\nTODO",
        "[Chapter goes here]",
        &"Lorem ipsum dolor. ".repeat(9),
    ] {
        assert!(placeholder(prose), "{prose}");
    }
    for prose in [
        "# TODO\n\nShe left.",
        "The mastodon slept.",
        &"Her todo list grew. ".repeat(9),
    ] {
        assert!(!placeholder(prose), "{prose}");
    }
}
