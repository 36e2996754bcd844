use std::collections::BTreeMap;

use super::manifest::set_chapters;
use super::state::Chapter;
use super::*;
use crate::error::{Error, ErrorKind, Result};
use crate::storage::{FixedClock, MemDisk};

const JOURNAL: &str = ".novel/journal";

type Tree = BTreeMap<String, Vec<u8>>;

/// A fresh process on the same disk.
fn open(disk: &MemDisk) -> Project {
    Project::with(disk.clone(), FixedClock)
}

fn two_chapters() -> MemDisk {
    let disk = MemDisk::new();
    let chapter = |number| Chapter::new(number, format!("c{number}"), "T", 9);
    let start = |book: &mut Book| {
        set_chapters(book, vec![chapter(1), chapter(2)])?;
        book.write_draft(1, "The ferry was late.\n")?;
        book.write("research/old/ferries.md", "Timetables.\n")
    };
    open(&disk)
        .create(NewBook::new("Crossing", 18), start)
        .unwrap();
    disk
}

/// Uses every kind of step that a journal has.
fn large_change(book: &mut Book) -> Result<()> {
    book.write_draft(1, "The ferry never came back.\n")?;
    book.move_all(&[("research/old".into(), Some("notes/deep/er".into()))])?;
    book.log("Reworked the opening.");
    Ok(())
}

/// A half-written temporary file is no part of the tree.
fn tree(disk: &MemDisk) -> Tree {
    let mut files = disk.files();
    files.remove(".novel/incoming");
    files
}

fn seen_by_a_reader(disk: &MemDisk, paths: &[&String]) -> Tree {
    let before = disk.files();
    let look = |book: &Book| {
        let present = |path: &&String| Some(((*path).clone(), book.bytes(path).unwrap()?.to_vec()));
        Ok(paths.iter().filter_map(present).collect())
    };
    let seen = open(disk).must_read(look);
    assert_eq!(disk.files(), before, "a reader wrote");
    seen
}

fn recover(disk: &MemDisk) -> Result<()> {
    open(disk).change(|_| Ok(()))
}

/// A seeded stream of coin tosses.
fn luck(mut seed: u64) -> impl FnMut() -> bool {
    move || {
        seed = seed
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        seed >> 63 == 1
    }
}

struct Outcomes {
    old: Tree,
    new: Tree,
    calls: usize,
}

impl Outcomes {
    fn measure() -> Self {
        let disk = two_chapters();
        let (old, before) = (tree(&disk), disk.calls());
        open(&disk).must_change(large_change);
        Self {
            old,
            new: tree(&disk),
            calls: disk.calls() - before,
        }
    }

    /// Recovers, and returns whether the change took effect.
    #[track_caller]
    fn check(&self, disk: &MemDisk, case: &str) -> bool {
        let paths: Vec<&String> = self.old.keys().chain(self.new.keys()).collect();
        let seen = seen_by_a_reader(disk, &paths);
        recover(disk).unwrap();
        assert!(!disk.files().contains_key(JOURNAL));
        disk.crash();
        let mut after = tree(disk);
        // One whose removal was never synced may return, with nothing left to do.
        after.remove(JOURNAL);
        assert!(
            after == self.old || after == self.new,
            "{case}: a mixed tree"
        );
        assert!(
            seen == after,
            "{case}: a reader saw another tree than recovery made"
        );
        after == self.new
    }
}

#[test]
fn a_power_cut_at_any_call_leaves_the_old_tree_or_the_new() {
    let outcomes = Outcomes::measure();
    let mut took_effect = Vec::new();
    for spared in 0..=outcomes.calls {
        for fate in 0..4 {
            let disk = two_chapters();
            disk.fail_after(spared);
            let reported = open(&disk).change(large_change);
            match fate {
                0 => disk.crash(),
                1 => disk.crash_keeping(|| true),
                _ => disk.crash_keeping(luck((spared * 4 + fate) as u64)),
            }
            let is_new = outcomes.check(&disk, &format!("call {spared}, fate {fate}"));
            assert!(
                is_new || reported.is_err(),
                "a change that was reported is lost"
            );
            took_effect.push(is_new);
        }
    }
    assert!(took_effect.contains(&true) && took_effect.contains(&false));
}

#[test]
fn one_failed_call_is_always_reported_and_never_leaves_half_a_change() {
    let outcomes = Outcomes::measure();
    for spared in 0..outcomes.calls {
        let disk = two_chapters();
        disk.fail_once_after(spared);
        assert!(
            open(&disk).change(large_change).is_err(),
            "call {spared} failed unheard"
        );
        outcomes.check(&disk, &format!("call {spared}"));
    }
}

/// The disk just after the commit point of `large_change`, or `later` calls beyond it.
fn interrupted(later: usize) -> MemDisk {
    let cut = |spared| {
        let disk = two_chapters();
        disk.fail_after(spared);
        open(&disk).change(large_change).unwrap_err();
        disk.crash();
        disk
    };
    static COMMIT_POINT: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    let is_decided = |spared: &usize| cut(*spared).files().contains_key(JOURNAL);
    cut(COMMIT_POINT.get_or_init(|| (0..).find(is_decided).unwrap()) + later)
}

#[test]
fn a_power_cut_during_recovery_is_recovered_too() {
    let outcomes = Outcomes::measure();
    for spared in 0.. {
        let disk = interrupted(spared % 30);
        disk.fail_after(spared);
        let finished = recover(&disk).is_ok();
        disk.crash_keeping(luck(spared as u64));
        assert!(outcomes.check(&disk, &format!("call {spared} of recovery")));
        if finished {
            break;
        }
    }
}

#[test]
fn a_power_cut_while_starting_leaves_a_book_or_none() {
    let start = |disk: &MemDisk| open(disk).create(NewBook::new("Crossing", 18), |_| Ok(()));
    let whole = MemDisk::new();
    start(&whole).unwrap();
    for spared in 0..whole.calls() {
        let disk = MemDisk::new();
        disk.fail_after(spared);
        start(&disk).unwrap_err();
        disk.crash_keeping(luck(spared as u64));
        match open(&disk).exists() {
            true => recover(&disk).unwrap(),
            false => start(&disk).unwrap(),
        }
        assert!(tree(&disk) == tree(&whole), "call {spared}");
    }
}

#[test]
fn an_edit_made_before_recovery_is_kept_and_reported() {
    let (disk, draft) = (interrupted(0), layout::draft(1));
    disk.put(&draft, "My own opening.\n");
    disk.put("research/old/ferries.md", "More timetables.\n");
    let project = open(&disk);
    assert_eq!(project.must_read(|book| Ok(book.draft(1)?.words())), 3);
    project.must_change(|_| Ok(()));

    let files = disk.files();
    assert_eq!(files[&draft], b"My own opening.\n");
    assert_eq!(files["research/old/ferries.md"], b"More timetables.\n");
    assert_eq!(project.take_notices().len(), 2);
    assert!(
        String::from_utf8_lossy(&files[layout::LOG])
            .contains("Kept working/manuscript/chapter-01/draft.md")
    );
    assert_eq!(
        texts(&project, &draft),
        [
            "The ferry was late.\n",
            "The ferry never came back.\n",
            "My own opening.\n"
        ]
    );
}

#[test]
fn an_edit_between_our_read_and_our_commit_stops_the_commit() {
    for path in [
        layout::draft(1),
        layout::STATE.to_owned(),
        "notes/deep/er/ferries.md".to_owned(),
    ] {
        let disk = two_chapters();
        let mut edited = Tree::new();
        let outcome = open(&disk).change(|book| {
            large_change(book)?;
            disk.put(&path, "# mine");
            edited = disk.files();
            Ok(())
        });
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Stale);
        assert!(disk.files() == edited, "{path}");
    }
}

#[test]
fn a_refused_or_empty_change_writes_nothing() {
    let disk = two_chapters();
    let before = disk.files();
    let refused = open(&disk).change(|book| large_change(book).and(Err::<(), _>(Error::bug("no"))));
    assert!(refused.is_err());
    let same_again = |book: &mut Book| book.write_draft(1, "The ferry was late.\n");
    open(&disk).must_change(same_again);
    open(&disk).must_change(|book| large_change(&mut book.clone()));
    assert!(disk.files() == before);
}

fn texts(project: &Project, path: &str) -> Vec<String> {
    let look = |book: &Book| {
        let text = |version| {
            String::from_utf8(
                history::content(book, path, &version)
                    .unwrap()
                    .unwrap_or_default()
                    .to_vec(),
            )
        };
        Ok(history::versions(book, path)?
            .into_iter()
            .map(text)
            .map(Result::unwrap)
            .collect())
    };
    project.must_read(look)
}

#[test]
fn the_history_names_who_wrote_each_version() {
    let (disk, draft) = (two_chapters(), layout::draft(1));
    let project = open(&disk);
    disk.put(&draft, "Mine.\n");
    assert!(project.must_read(|book| book.edited_by_person(1)));
    let editor = Author::Model(Role::Editor);
    project.must_change(|book| book.credited_to(editor, |book| book.write_draft(1, "Edited.\n")));
    assert!(!project.must_read(|book| book.edited_by_person(1)));
    project.must_change(|book| book.remove(&draft));

    let versions = project.must_read(|book| history::versions(book, &draft));
    let authors: Vec<Author> = versions.iter().map(|version| version.who).collect();
    assert_eq!(
        authors,
        [Author::Tool, Author::Person, editor, Author::Tool]
    );
    assert_eq!(
        texts(&project, &draft),
        ["The ferry was late.\n", "Mine.\n", "Edited.\n", ""]
    );
}

#[test]
fn folders_can_swap_places_and_go_with_their_last_file() {
    let project = open(&two_chapters());
    let [one, two] = [1, 2].map(layout::chapter_dir);
    let swap = |book: &mut Book| {
        book.move_all(&[(one.clone(), Some(two.clone())), (two, Some(one))])?;
        book.remove("research/old/ferries.md")
    };
    project.must_change(swap);
    let look = |book: &Book| {
        assert_eq!(book.list("manuscript")?, ["chapter-01", "chapter-02"]);
        assert_eq!([book.draft(1)?.words(), book.draft(2)?.words()], [0, 4]);
        assert!(!book.exists("research/old"));
        history::versions(book, &layout::draft(2))
    };
    assert_eq!(
        project.must_read(look)[0].moved_from,
        Some(layout::draft(1))
    );
}

#[test]
fn no_path_leaves_the_book() {
    let project = open(&two_chapters());
    for path in [
        "../x",
        "/x",
        "a/../../x",
        "a//b",
        "",
        ".",
        ".git/config",
        "a\0b",
    ] {
        assert!(
            project.change(|book| book.write(path, "x")).is_err(),
            "{path}"
        );
        assert!(
            project.read(|book| Ok(book.exists(path))).is_err(),
            "{path}"
        );
    }
}

#[test]
fn a_second_run_is_told_who_holds_the_book() {
    let disk = two_chapters();
    let first = open(&disk).claim_run().unwrap();
    let refusal = open(&disk).claim_run().err().unwrap();
    assert!(
        refusal
            .to_string()
            .contains(&format!("process {}", std::process::id()))
    );
    open(&disk).must_change(large_change);
    drop(first);
    assert!(open(&disk).claim_run().is_ok());
}

#[test]
fn a_commit_makes_as_many_disk_calls_in_a_long_book_as_in_a_short_one() {
    let calls_with = |chapters: u32| {
        let (disk, plan) = (MemDisk::new(), 1..=chapters);
        let project = open(&disk);
        let start = |book: &mut Book| {
            let chapter = |number| Chapter::new(number, format!("c{number}"), "T", 9);
            set_chapters(book, plan.clone().map(chapter).collect())?;
            plan.into_iter()
                .try_for_each(|number| book.write_draft(number, format!("Day {number}.")))
        };
        project.create(NewBook::default(), start).unwrap();
        let before = disk.calls();
        project.must_change(|book| book.write_draft(1, "A longer day."));
        disk.calls() - before
    };
    assert_eq!(calls_with(2), calls_with(200));
}
