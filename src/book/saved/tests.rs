use super::*;
use crate::book::NewBook;
use crate::book::manifest::set_chapters;
use crate::book::state::Chapter;
use crate::storage::{FixedClock, MemDisk};

const DRAFT: &str = "manuscript/chapter-01/draft.md";

/// A fresh process on the same disk.
fn open(disk: &MemDisk) -> Project {
    Project::with(disk.clone(), FixedClock)
}

fn chapters(count: u32) -> Vec<Chapter> {
    Vec::from_iter((1..=count).map(|number| Chapter::new(number, format!("c{number}"), "T", 9)))
}

fn one_chapter() -> MemDisk {
    let disk = MemDisk::new();
    let start = |book: &mut Book| {
        set_chapters(book, chapters(1))?;
        book.write_draft(1, "The ferry was late.\n")
    };
    (open(&disk).create(NewBook::new("Crossing", 9), start)).unwrap();
    disk
}

fn book_files(disk: &MemDisk) -> BTreeMap<String, Vec<u8>> {
    let mut files = disk.files();
    files.retain(|path, _| belongs_to_book(path));
    files
}

fn texts(disk: &MemDisk, path: &str) -> Vec<Option<String>> {
    open(disk).must_read(|book| {
        let text = |version| {
            let bytes = history::content(book, path, &version)?;
            Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
        };
        history::versions(book, path)?
            .into_iter()
            .map(text)
            .collect()
    })
}

#[test]
fn a_paragraph_written_and_deleted_by_hand_is_kept_by_any_write_between() {
    let disk = one_chapter();
    disk.put(DRAFT, "The ferry was late.\n\nShe swam.\n");
    disk.put("notes/idea.txt", "A whale.");
    open(&disk).must_change(|book| book.write("premise.md", "A debt."));
    disk.put(DRAFT, "The ferry was late.\n");
    disk.put("notes/idea.txt", "");
    let drafts = texts(&disk, DRAFT);
    assert_eq!(drafts.len(), 3);
    assert!(drafts[1].as_ref().unwrap().contains("She swam."));
    assert_eq!(
        texts(&disk, "notes/idea.txt")[0].as_deref(),
        Some("A whale.")
    );
}

#[test]
fn a_hand_edit_is_recorded_once_and_a_change_of_line_ends_never() {
    let disk = one_chapter();
    disk.put(DRAFT, "She swam.\n");
    let unrecorded = disk.files();
    open(&disk).must_read(|book| book.words());
    let refused = open(&disk).change(|_| Err::<(), _>(Error::refused("no", "")));
    open(&disk).must_change(|_| Ok(()));
    assert!(refused.is_err() && disk.files() == unrecorded);
    open(&disk).must_change(|book| book.write("premise.md", "One."));
    disk.put(DRAFT, "She swam.\r\n");
    open(&disk).must_change(|book| book.write("premise.md", "Two."));
    assert_eq!(texts(&disk, DRAFT).len(), 2);
}

#[test]
fn a_restore_brings_back_the_whole_book_and_can_itself_be_undone() {
    let disk = one_chapter();
    disk.put("research/map.png", [0, 159, 146]);
    save(&open(&disk), Some("First draft")).unwrap();
    let first = book_files(&disk);
    open(&disk).must_change(|book| {
        book.state_mut().chapters = chapters(3);
        book.make_dir("manuscript/chapter-03")?;
        book.write_draft(2, "It sank.\n")?;
        book.set_config("tense", "present")?;
        book.write(".novel/spend.json", "{}")?;
        book.remove("research")
    });
    disk.put(DRAFT, "By hand.\n");
    let second = book_files(&disk);

    let restored = restore(&open(&disk), "first draft").unwrap();
    assert_eq!(book_files(&disk), first);
    assert!(restored.removed.contains(&"working/config.toml".to_owned()));
    assert!(disk.files().contains_key(".novel/spend.json"));
    open(&disk).must_read(|book| {
        assert!(!book.exists("manuscript/chapter-03"));
        assert!(!book.has_record(".novel/chapters/chapter-02/written.json"));
        Ok(())
    });
    assert!(!restore(&open(&disk), "First draft").unwrap().changed);

    assert_eq!(
        restored.undo.unwrap(),
        "novel snapshot restore before-restore"
    );
    restore(&open(&disk), "before-restore").unwrap();
    assert_eq!(book_files(&disk), second);
    assert_eq!(list(&open(&disk)).unwrap().snapshots.len(), 2);
}

#[test]
fn a_bad_name_or_a_damaged_snapshot_changes_nothing() {
    let disk = one_chapter();
    save(&open(&disk), Some("one")).unwrap();
    disk.put(DRAFT, "Later.\n");
    let object = history::object(Fingerprint::of("The ferry was late.\n"));
    disk.put(&object, "spoiled");
    let before = book_files(&disk);
    for name in ["One", "", "../up", &"x".repeat(51)] {
        assert!(save(&open(&disk), Some(name)).is_err(), "{name}");
    }
    assert!(restore(&open(&disk), "two").is_err());
    let error = restore(&open(&disk), "one").unwrap_err();
    assert!(error.located().contains(&object));
    assert_eq!(book_files(&disk), before);
}
