//! Spoilt drafts, notes and manuscripts, through everything that reads or publishes them.

use std::io::Read;

use super::{Trial, fuzz, mutate, pick};
use crate::book::{NewBook, Project, lint};
use crate::chapters::import::{ImportOverrides, import};
use crate::error::Result;
use crate::formats::{self, Division, Edition, Stored, write};
use crate::markdown::sections::Sections;
use crate::progress;
use crate::prompt::patch::{self, Edit};
use crate::prompt::reply;
use crate::stages::critic::blockers::live_blockers;
use crate::testing::{Dice, new_book, read_file};
use crate::text::{self, Quotes};

const CASES: usize = 40;
const DRAFT: &str = "---\ntitle: The Kiln\n---\n\n# Part One\n\n# Chapter 1: Ash\n\n\
    “It’s not the heat,” said Mr. Marl, “it’s the *waiting*.” She let out a breath—slowly.[^1]\n\n\
    * * *\n\n> Rope, **salt** and [twine](a.html).\n\n<!-- lock -->It rained. 'Twas 1908.<!-- /lock -->\n\n\
    [^1]: Twice.\n\nChapter Two\n===\n\nShe swept. %% why? %% He slept... 雨が降った。\n";
const NOTES: &str = "# Notes\n\n## BLOCKER\n\n### B1 — The kiln [resolved]\n\n> It rained.\n\n\
    - **Blocker:** still open\n\n| Severity | Issue |\n|---|---|\n| BLOCKER | Ash |\n\n\
    1. Logline — No BLOCKER. 2 MAJOR.\n";

#[test]
fn no_text_breaks_a_reader() {
    let linter = new_book(1_000).read(lint::linter).unwrap();
    fuzz(|trial| {
        for _ in 0..CASES {
            let good = *pick(&mut trial.dice, &[DRAFT, DRAFT, NOTES, ""]);
            let source = spoilt(&mut trial.dice, good);
            trial.case(&format!("{source:?}"), |dice| {
                read_as_prose(&source, dice);
                live_blockers(&source);
                Sections::of(&source);
                linter.scan(&[source.as_str().into()])?;
                publish(&source, dice)
            });
        }
    });
}

#[test]
fn no_manuscript_breaks_an_import() {
    use formats::tests::{BODY, PAGE, docx, epub};
    let archives = [
        ("docx", parts(&docx(BODY))),
        ("epub", parts(&epub(PAGE, ""))),
    ];
    fuzz(|trial| {
        for _ in 0..CASES {
            let source = spoilt(&mut trial.dice, DRAFT);
            let extension = *pick(&mut trial.dice, &["md", "txt"]);
            bring_in(trial, &format!("{source:?}"), source.as_bytes(), extension);

            let (extension, mut parts) = pick(&mut trial.dice, &archives).clone();
            let part = trial.dice.roll(parts.len());
            let (name, good) = &parts[part];
            let (xml, what) = mutate::text(&mut trial.dice, &String::from_utf8_lossy(good));
            let what = format!("{name} {what}");
            parts[part].1 = xml.into_bytes();
            let mut bytes = formats::tests::pack(&parts).unwrap();
            if trial.dice.roll(8) == 0 {
                let at = trial.dice.roll(bytes.len());
                bytes[at] = trial.dice.roll(256) as u8;
            }
            bring_in(trial, &what, &bytes, extension);
        }
    });
}

fn spoilt(dice: &mut Dice, good: &str) -> String {
    match good {
        "" => mutate::noise(dice, 30),
        _ => (0..=dice.roll(5)).fold(good.to_owned(), |text, _| mutate::text(dice, &text).0),
    }
}

fn read_as_prose(source: &str, dice: &mut Dice) {
    let start = source.floor_char_boundary(dice.roll(source.len() + 1));
    let find = &source[start..source.floor_char_boundary(start + dice.roll(40))];
    let spans = [
        Vec::from_iter(text::blocks(source).into_iter().map(|block| block.span)),
        text::sentences(source),
        text::note_spans(source),
        text::locked_spans(source),
        Quotes::new(source).find_all(find),
    ];
    for span in spans.concat() {
        assert!(
            source.get(span.clone()).is_some(),
            "{span:?} is not in the text"
        );
    }
    let edit = Edit {
        issue: 1,
        find: find.to_owned(),
        replace: mutate::noise(dice, 3),
    };
    patch::place(source, [&edit], &["It rained.".to_owned()], |_, _| {
        Vec::new()
    });
    let _ = (reply::prose(source), text::slug(source));
}

fn publish(draft: &str, dice: &mut Dice) -> Result<()> {
    let (title, language) = (
        mutate::noise(dice, 3),
        *pick(dice, &["en", "fr", "de", "ja"]),
    );
    let mut edition = Edition::new(&title, Some(&title), language, Default::default());
    let imported = dice.roll(2) == 0;
    edition.add_matter(Division::Front, draft);
    edition.add_chapters(&[Stored {
        number: 1,
        draft,
        title: &title,
        label: None,
        part: None,
        imported,
    }]);
    write::html::write(&edition);
    write::docx::write(&edition)?;
    write::epub::write(&edition).map(drop)
}

fn bring_in(trial: &mut Trial, what: &str, bytes: &[u8], extension: &str) {
    trial.case(&format!("{extension} {what}"), |_| {
        let manuscript = formats::split(read_file(bytes, extension)?, None);
        manuscript.numbering_gaps();
        if !manuscript.has_prose() {
            return Ok(());
        }
        let project = Project::in_memory();
        project.create(NewBook::default(), |book| {
            import(book, &manuscript, &ImportOverrides::default())
        })?;
        project.read(|book| {
            assert_eq!(progress::check::check(book).unwrap(), []);
            Ok(())
        })
    });
}

fn parts(archive: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(archive)).unwrap();
    let names = Vec::from_iter(archive.file_names().map(|name| name.unwrap().to_string()));
    let part = |name: String| {
        let mut bytes = Vec::new();
        archive
            .by_name(&name)
            .unwrap()
            .read_to_end(&mut bytes)
            .unwrap();
        (name, bytes)
    };
    names.into_iter().map(part).collect()
}
