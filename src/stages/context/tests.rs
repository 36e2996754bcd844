use itertools::Itertools;

use super::outline::Outline;
use super::*;
use crate::book::{Book, layout};
use crate::prompt::{Prompt, tokens};
use crate::stages::continuity::{self, Archive, Entry, Link};

fn book(chapters: usize, files: &[(&str, &str)]) -> Book {
    let mut book = crate::testing::book_of(&vec![""; chapters]);
    for (path, text) in files {
        book.write(path, text).unwrap();
    }
    book
}

fn entry(id: &str, about: &str, text: &str) -> Entry {
    let (id, text) = (id.to_owned(), text.to_owned());
    Entry {
        id,
        about: vec![about.to_owned()],
        quote: text.clone(),
        text,
        replaces: None,
    }
}

/// Writes a draft made of the record's quotes, and the record.
fn record(book: &mut Book, chapter: u32, mut archive: Archive) {
    let mut quotes = archive
        .facts
        .iter()
        .chain(&archive.promises)
        .map(|entry| entry.quote.as_str());
    let prose = format!("{}\n\nSo ended day {chapter}.\n", quotes.join(" "));
    book.write_draft(chapter, prose).unwrap();
    archive.prose = Some(book.draft(chapter).unwrap().fingerprint());
    archive.gist =
        format!("Gist of day {chapter}, on which the lorry goes a little further north.");
    archive.summary = format!("Summary of day {chapter}. ").repeat(20);
    continuity::save(book, chapter, &archive).unwrap();
}

fn prompt(book: &Book, chapter: u32, window: usize) -> String {
    let prompt = Prompt::new("sequences").frozen(frozen::for_window(book, window).unwrap());
    for_chapter(book, chapter, prompt)
        .unwrap()
        .pack(book, window, &[])
        .unwrap()
        .text
}

fn with_large_plans(book: &mut Book) {
    let filler = |label: &str| format!("{label} goes on at some length here. ").repeat(60);
    let mut index = String::new();
    for n in (0..30).rev() {
        let name = format!("Driver{n}x");
        let parts = ["Goals", "Voice notes", "Attractor"]
            .map(|p| format!("## {p}\n\n{name} {}\n", filler(p)));
        let file = format!("# {name}\n\n**Role:** driver\n\n{}", parts.join("\n"));
        book.write(&format!("characters/d{n}.md"), file).unwrap();
        index += &format!("- {name}\n");
    }
    book.write(layout::CHARACTER_INDEX, index).unwrap();
    for path in layout::WORLD
        .into_iter()
        .chain([layout::PREMISE, VOICE, "research/roads.md"])
    {
        book.write(
            path,
            format!(
                "# {path}\n\n{}\n\n## Rules\n\n{}",
                filler(path),
                filler("Rule")
            ),
        )
        .unwrap();
    }
}

#[test]
fn the_frozen_block_leaves_out_private_notes_and_missing_files() {
    let files = [
        (
            layout::PREMISE,
            "A haulier loses a horse. <!-- my uncle, really -->",
        ),
        ("characters/ida-brandt.md", "%% ask Jo %%\nDrives nights."),
        (ANTI_PATTERNS, "No dawns."),
    ];
    let block = frozen::for_window(&book(1, &files), 8_000).unwrap();
    let general = crate::book::genre::of(&book(1, &[])).unwrap().brief();
    let genre = format!("=== Genre ===\n\n{general}");
    let cast = "=== Cast ===\n\n**ida brandt.** Drives nights.";
    assert_eq!(
        block,
        format!("=== Premise ===\n\nA haulier loses a horse.\n\n{genre}\n\n{cast}")
    );
    assert_eq!(frozen::for_window(&book(1, &[]), 8_000).unwrap(), genre);
}

#[test]
fn the_frozen_block_keeps_to_a_quarter_of_any_window() {
    let mut book = book(1, &[]);
    with_large_plans(&mut book);
    book.write(VOICE_SAMPLES, "潮水退去以后。".repeat(900))
        .unwrap();
    for window in [0, 100, 2_000, 8_000, 16_384, 1_000_000] {
        assert!(
            tokens(&frozen::for_window(&book, window).unwrap()) <= window / 4,
            "{window}"
        );
    }
    let block = frozen::for_window(&book, 8_000).unwrap();
    for kept in [
        "=== Voice",
        "## Rules",
        "Driver29x Voice notes",
        "**Driver0x.** Role: driver",
    ] {
        assert!(block.contains(kept), "{kept} in {block}");
    }
}

#[test]
fn chapter_200_still_knows_chapter_2_in_a_small_window() {
    let outline = "## Chapter 200: Home\n\n- **Characters:** Ida, Driver3x\n";
    let mut book = book(200, &[(layout::OUTLINE, outline)]);
    with_large_plans(&mut book);
    for n in 1..200 {
        let fact = |k| {
            entry(
                &format!("F{n}-{k}"),
                "Ida Brandt",
                &format!("Ida owes {k} crowns at stop {n}."),
            )
        };
        let mut facts: Vec<Entry> = (0..5).map(fact).collect();
        facts.push(entry(&format!("F{n}"), "Osk", "Osk is elsewhere."));
        if n == 90 {
            facts.push(entry("F-thumb", "Driver3x", "Driver3x has one thumb."));
        }
        let archive = Archive {
            facts,
            ..Archive::default()
        };
        record(&mut book, n, archive);
    }
    let text = prompt(&book, 200, 8_000);
    assert!(tokens(&text) <= 8_000);
    let kept = [
        "crowns at stop 2. (ch",
        "stop 199. (ch",
        "one thumb",
        "Summary of day 199",
        "So ended day 199",
        "Driver3x Voice",
    ];
    for kept in kept {
        assert!(text.contains(kept), "{kept} in {text}");
    }
    assert!(!text.contains("Osk is elsewhere. (ch"));
}

#[test]
fn a_chapter_is_told_only_what_stands_as_of_it() {
    let outline: String = (1..=12)
        .map(|n| format!("## Chapter {n}\n\nIda drives.\n\n"))
        .collect();
    let files = [
        (layout::OUTLINE, outline.as_str()),
        (
            layout::FANGIRL_RUNNING,
            "# Log\n\n## After chapter 1\n\n- The flask.\n\n## After chapter 3\n\n- The map.\n",
        ),
        (
            ADJUSTMENTS,
            "## Chapter 3\n\n- Slow down.\n\n## Chapter 4\n\n- Hurry.\n",
        ),
        (
            layout::TREATMENT,
            "## Act I\n\nShe sets out.\n\n## Ending\n\nShe walks home.\n",
        ),
        (HABITS, r#"["for a long moment"]"#),
    ];
    let mut book = book(12, &files);
    let promises = vec![
        entry("debt", "Ida", "Ida will repay."),
        entry("gun", "Osk", "Osk hides a gun."),
    ];
    let facts = vec![entry("F1", "Ida", "Ida's arm is broken.")];
    let archive = Archive {
        facts,
        promises,
        ..Archive::default()
    };
    record(&mut book, 1, archive);
    let healed = Entry {
        replaces: Some("F1".to_owned()),
        ..entry("F2", "Ida", "Ida's arm has healed.")
    };
    let paid = vec![Link {
        id: "debt".to_owned(),
        quote: "day 3".to_owned(),
        ..Link::default()
    }];
    let archive = Archive {
        facts: vec![healed],
        paid,
        ..Archive::default()
    };
    record(&mut book, 3, archive);

    let told = |book: &Book, chapter, wanted: &[&str], unwanted: &[&str]| {
        let text = prompt(book, chapter, 100_000);
        wanted
            .iter()
            .for_each(|wanted| assert!(text.contains(wanted), "{chapter}: {wanted}"));
        unwanted
            .iter()
            .for_each(|unwanted| assert!(!text.contains(unwanted), "{chapter}: {unwanted}"));
    };
    told(
        &book,
        3,
        &["broken", "repay", "flask", "Slow down", "long moment"],
        &["healed", "gun", "The map", "Hurry"],
    );
    told(
        &book,
        5,
        &["healed", "The map"],
        &["broken", "repay", "gun", "walks home"],
    );
    told(
        &book,
        12,
        &["pay each one", "gun", "walks home"],
        &["repay"],
    );
    book.write(&layout::draft(3), "Nothing happens on day 3.")
        .unwrap();
    told(&book, 5, &["broken"], &["healed"]);
}

const OUTLINES: [&str; 7] = [
    "## Chapter 1: Depot\n• Outcome. hired\n\n## Chapter 2: Ferry\n• Outcome. sunk\n\n# Tail.\n",
    "# Plan\n\n## Act I\n\n### Chapter 1: Depot\n\nOutcome: hired\n\n1. a\n2. b\n3. c\n\n### Chapter 2 — Ferry\n\n- **Outcome:** sunk\n\n## Notes\n\nTail.\n",
    "## CHAPTER ONE. Depot\nOutcome: hired\n<!--\n## Chapter 9\n-->\n## Chapter Two: Ferry\nOutcome: sunk\n# Tail.",
    "## 1. Depot\n\nOutcome: hired\n\n## 2. Ferry\n\nOutcome: sunk\n\n## Tail.\n",
    "**Chapter 1: Depot**\nOutcome: hired\n\n**Chapter 2: Ferry**\nOutcome: sunk\n\n# Tail.\n",
    "| # | Title | Outcome |\n|---|---|---|\n| 1 | Depot | hired |\n| 2 | Ferry | sunk |\n\n# Tail.\n",
    "1. **Depot** — Outcome: hired\n2. Ferry. Outcome: sunk\n\n# Tail.\n",
];

fn read_back(book: &Book) -> Vec<String> {
    let outline = Outline::of(book).unwrap();
    let entries = outline.entries.iter();
    entries
        .map(|e| {
            format!(
                "{} {} {}",
                e.number,
                e.title,
                e.field("outcome").unwrap_or("?")
            )
        })
        .collect()
}

#[test]
fn outlines_are_read_and_changed_in_every_usual_form() {
    for source in OUTLINES {
        let mut book = book(3, &[(layout::OUTLINE, source)]);
        assert_eq!(
            read_back(&book),
            ["1 Depot hired", "2 Ferry sunk"],
            "{source}"
        );
        assert!(!outline_entry(&book, 2).unwrap().unwrap().contains("Tail"));

        replace_outline_entry(&mut book, 3, "## Chapter 3: Home\n\nOutcome: paid").unwrap();
        replace_outline_entry(&mut book, 1, "# Aside\n\nOutcome: fired").unwrap();
        assert_eq!(
            read_back(&book),
            ["1 Depot fired", "2 Ferry sunk", "3 Home paid"],
            "{source}"
        );
        let changed = book.text(layout::OUTLINE).unwrap().unwrap();
        assert!(changed.contains("Tail."));
        assert_eq!(
            changed.contains("## Chapter 9"),
            source.contains("## Chapter 9")
        );
    }
}
