use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use proptest::prelude::*;

use super::*;

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn text_reads_the_same_by_its_mark_or_by_its_label() {
    for (text, code_page) in [
        ("The naïve clerk paid £5.\n", WINDOWS_1252),
        ("Паром ушёл без неё, и пристань опустела.\n", WINDOWS_1251),
        ("渡し船はもう出てしまったと彼女は言った。\n", SHIFT_JIS),
        ("渡船已经开走了，码头上一个人也没有。\n", GBK),
    ] {
        let marked = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        let label: Encoding = code_page.name().parse().unwrap();
        for bytes in [
            marked.clone().into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
        ] {
            assert_eq!(decode(&bytes).as_deref(), Ok(text));
            assert_eq!(
                label.unless_utf8(&bytes).decode(&bytes).as_deref(),
                Ok(text)
            );
        }
        let legacy = code_page.encode(text).0;
        assert!(decode(&legacy).is_err(), "{text}");
        assert_eq!(
            label.unless_utf8(&legacy).decode(&legacy).as_deref(),
            Ok(text)
        );
    }
}

#[test]
fn other_bytes_are_refused_with_their_line_and_the_way_out() {
    let error = decode(b"One.\r\nTwo.\r\nIt\x92s three.")
        .unwrap_err()
        .at("a.txt");
    assert_eq!(error.located(), "a.txt:3: it is not UTF-8 text");
    assert!(error.hint().contains("`--encoding windows-1252`"));
    let unmarked = decode(&utf16("One.", u16::to_le_bytes)).unwrap_err();
    assert!(
        unmarked
            .at("a.txt")
            .hint()
            .contains("`--encoding utf-16le`")
    );
}

#[test]
fn what_is_not_text_is_refused() {
    let every_byte: Vec<u8> = (0..=255).collect();
    for bytes in [
        &every_byte[..],
        &every_byte[1..],
        b"PK\x03\x04\x14\0word/document.xml",
        b"The ferry left.\n\0",
        b"The ferry \0left.\n\n",
        b"\0\0\0\0",
        b"\xFF\xFEa\0b",
        b"\xE2\x80\x9CGo\xE2\x80\x9D \xE2\x80\x9CNo\xE2\x80",
    ] {
        assert!(decode(bytes).is_err(), "{bytes:?}");
    }
}

#[test]
fn notes_are_removed_and_stray_marks_swallow_nothing() {
    for (source, kept) in [
        ("---\npov: Ida\ntags:\n  - sea\n---\nShe ran.", "She ran."),
        ("+++\ntitle = \"One\"\n+++\nShe ran.", "She ran."),
        ("a <!-- x\n\ny --> b %% z %% c", "a  b  c"),
        ("%%\nx\n\ny\n%%\nb", "\nb"),
        ("a <!-- b\n\nc <!-- x --> d", "a <!-- b\n\nc  d"),
        ("%% a\n\nb %% x %% c", "%% a\n\nb  c"),
        ("a\n[//]: # (x (y))\n [comment]: <> \"z\"\nb", "a\n\n \nb"),
        ("a ~~x\ny~~ b <del>z</del>. ~~Old~~New", "a b. New"),
        (
            "title:  Ash\nID:     4\ntype:   md\nnotes:  x\n        y\n\n\nShe ran.",
            "\nShe ran.",
        ),
    ] {
        assert_eq!(without_notes(source), kept);
    }
    for prose in [
        "---\nShe ran.\n---\nHe sat.",
        "---\n\nShe knew this: he lied.\n\n---\n",
        "---\nIda: I told you.\n---\n",
        "---\npov: Ida\n",
        "a <!-- b",
        "[Ida]: #1 fan (really)\nsee [a]: # (b)",
        "~~~\n\n~~*~~\n\n~~ Spring ~~\n\n~~~Hush~~~",
        "Bye~~ she sang, 好啊~~走吧~~",
        "~~a\n\nb~~ <s>c",
        "title: none\nShe ran.\nID: 4\ntype: md\n\n",
        "100%% sure, or 90%% sure",
        "a\n\n%%%\n\nb\n\n%%%\n",
    ] {
        assert_eq!(without_notes(prose), prose);
    }
}

#[test]
fn a_lock_holds_to_its_end_or_the_drafts() {
    let text = "a <!-- lock -->b<!-- /lock --> c <!--LOCK: mine--> d";
    let locked: Vec<_> = locked_spans(text).into_iter().map(|s| &text[s]).collect();
    assert_eq!(
        locked,
        ["<!-- lock -->b<!-- /lock -->", "<!--LOCK: mine--> d"]
    );
}

#[test]
fn words_are_counted_as_a_reader_would() {
    for (text, words) in [
        ("", 0),
        ("one—two--three well-known", 4),
        ("wait - no … 42", 3),
        ("潮水退去以后。OK了", 8),
        ("# One\n\nShe *ran*.\n\n* * *\n\nHe\u{A0}sat.", 4),
        ("Chapter One\n===\n\n    Indented prose\n---\n#1 fan", 4),
        (
            "See [the map](maps/a.png \"Old map\") ![a gull](g.png) now[^1]",
            4,
        ),
        ("<i>Run</i><br>now&nbsp;please &amp; <Come here>", 5),
        ("เรือมาถึงช้า OK และเธอนับลัง", 9),
        ("ພາສາລາວ ភាសាខ្មែរជាភាសាផ្លូវការ", 5),
        (
            "[[Ines Vidal|the clerk]]s at [[Pier Nine]] ![[my map.png]] ~~left~~",
            5,
        ),
        ("[sic](he said so) a < b", 5),
        ("> Dear Ida,\n>\n> come.\n\n```text\nSTOP\n```", 4),
    ] {
        assert_eq!(count_words(text), words, "{text}");
    }
}

#[test]
fn blocks_point_into_the_source() {
    use BlockKind::*;
    let text =
        "---\na: b\n---\n## One\nShe\nran. <!-- x -->\n---\n<!-- y -->\n> Come\n> home\n\n\tEnd";
    let found: Vec<_> = blocks(text)
        .into_iter()
        .map(|b| (b.kind, &text[b.span]))
        .collect();
    let expected = [
        (Heading(2), "## One"),
        (Paragraph, "She\nran."),
        (SceneBreak, "---"),
        (Quote, "> Come\n> home"),
        (Paragraph, "End"),
    ];
    assert_eq!(found, expected);
}

#[test]
fn sentences_keep_titles_and_speech_tags() {
    let text = "# One\n\n“Go!” said Dr. Ames. It cost 3.50… or so. So did I. No\n\n走了。好。";
    let found: Vec<_> = sentences(text).into_iter().map(|s| &text[s]).collect();
    let expected = [
        "“Go!” said Dr. Ames.",
        "It cost 3.50… or so.",
        "So did I.",
        "No",
        "走了。",
        "好。",
    ];
    assert_eq!(found, expected);
}

#[test]
fn slugs_are_safe_file_names() {
    assert_eq!(slug("  Ida’s Café: ../Part 2!"), "idas-cafe-part-2");
    assert_eq!(slug("潮水"), "潮水");
    assert_eq!(slug("?!"), "untitled");
}

#[test]
fn a_note_does_not_change_the_fingerprint_of_prose() {
    let plain = Fingerprint::of_prose("She ran. He sat.\n\nIt\nrained.");
    for noted in [
        "---\na: b\n---\n\nShe ran. <!-- x --> He sat. %% y %%\n\nIt\nrained.\n",
        "[//]: # (x)\n\nShe ran ~~fast~~. ~~So.~~ He sat.\n\nIt\nrained.",
        "She ran. He sat.\n\n<!-- x -->\n\nIt\n<!-- y -->\nrained.",
    ] {
        assert_eq!(Fingerprint::of_prose(noted), plain, "{noted}");
    }
    assert_ne!(Fingerprint::of_prose("She ran. He sat. It\nrained."), plain);
}

#[test]
fn prose_with_no_note_is_hashed_as_it_stands() {
    let prose = "She met [[Ines|the clerk]] ~~ [sic]: #2 <s> 5~~6~~.\n\n![A map](map.png)";
    assert_eq!(Fingerprint::of_prose(prose), Fingerprint::of(prose));
}

#[test]
fn a_fingerprint_is_sha_256_in_hex() {
    let abc = Fingerprint::of("abc");
    assert_eq!(abc.short(), "ba7816");
    let stored = serde_json::to_string(&abc).unwrap();
    assert_eq!(serde_json::from_str::<Fingerprint>(&stored).unwrap(), abc);
    assert!("ba7816".parse::<Fingerprint>().is_err());
}

#[test]
fn quotes_are_found_through_typography_but_not_in_notes() {
    let text = "“It’s *very* late — go…”\nshe said. <!-- secret --> No no no no.";
    let quotes = Quotes::new(text);
    let found = |quote| quotes.find(quote).map(|span| &text[span]);
    assert_eq!(found("late--go...\" she"), Some("late — go…”\nshe"));
    assert_eq!(found("very late"), Some("*very* late"));
    assert_eq!(found("*very*"), Some("*very*"));
    assert_eq!(
        (found("secret"), found(" "), found("early")),
        (None, None, None)
    );
    assert_eq!(quotes.find_all("no no").len(), 2);
}

#[test]
fn floods_of_stray_marks_lose_no_words() {
    for mark in [
        "<!-- ", "](", "<", "&", "![", ". ", "-", "[[", "]]", "~~ ", "<s>", "\n[",
    ] {
        let text = format!("a {} z", mark.repeat(50_000));
        assert_eq!(count_words(&text), 2, "{mark}");
        assert!(!sentences(&text).is_empty());
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(1))]

    #[test]
    fn spans_are_ordered_and_slice_the_source(
        text in r#"(<!--|-->|%%|~~|\[\[|\]\]|ก|---|\n|\n\n| |#|>|\]\(|!\[|\)|<i>|<|&|;|é|潮|\.|\*|"|a: b|word){0,40}"#,
    ) {
        let of_blocks = blocks(&text).into_iter().map(|block| block.span).collect();
        for spans in [note_spans(&text), locked_spans(&text), sentences(&text), of_blocks] {
            prop_assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start));
            prop_assert!(spans.into_iter().all(|span| text.get(span).is_some()));
        }
        prop_assert_eq!(has_words(&text), count_words(&text) > 0);
        prop_assert!(Quotes::new(&text).find_all("é*").into_iter().all(|s| text.get(s).is_some()));
        prop_assert_eq!(Fingerprint::of_prose(&text), Fingerprint::of_prose(&format!("{text}\n")));
    }
}
