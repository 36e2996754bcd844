use itertools::Itertools;

use super::import::{ImportOverrides, Imported};
use super::*;
use crate::book::state::{Knitting, Phase};
use crate::book::waivers::{self, Waiver, WaiverKind};
use crate::book::{Book, NewBook, Project, layout};
use crate::error::Result;
use crate::formats;
use crate::progress::check::check;
use crate::testing::{Script, read_file};

const SOURCE: &str = "# Prologue\n\nBefore the kiln.\n\n# Part One\n\n\
    # Chapter One: Ash\n\nThe kiln was cold. Nobody spoke.\n\n* * *\n\n“Light it,” said Wen.\n\n\
    # Chapter Two: Glaze\n\nIt ran green.\n\n# Part Two\n\n# Chapter Three\n\nShe sold the jug.\n";
const OUTLINE: &str = "# Outline\n\n## Chapter 1: Prologue\n\nbefore\n\n## Chapter 2: Ash\n\ncold\n\n\
    # Act II\n\n## Chapter 3: Glaze\n\ngreen\n\n## Chapter 4\n\nsold\n";

fn bring(book: &mut Book, source: &str, target: Option<usize>) -> Result<Imported> {
    let manuscript = formats::split(read_file(source.as_bytes(), "md")?, None);
    import::import(
        book,
        &manuscript,
        &ImportOverrides {
            target,
            ..ImportOverrides::default()
        },
    )
}

/// A finished book of four chapters, with something of every kind that carries a chapter's number.
fn finished() -> Project {
    let project = Project::in_memory();
    let finish = |book: &mut Book| {
        bring(book, SOURCE, None)?;
        for number in 1..=4 {
            book.write(&layout::chapter_file(number, layout::DONE_FLAG), "")?;
            book.write(
                &layout::chapter_file(number, layout::SCENES),
                format!("# Chapter {number}: scenes\n"),
            )?;
            book.write(
                &format!("evaluations/quality-gate-ch{number}-final.md"),
                format!("of {number}"),
            )?;
            let judged = book.draft(number)?.fingerprint();
            book.write_record(&layout::chapter_record(number, "verdict.json"), &judged)?;
        }
        for gate in Knitting::ALL {
            book.write(&layout::knitting_review(gate), "Read.")?;
            crate::stages::readers::knitting_gates::set_gate(book, gate, true)?;
        }
        waivers::add(book, Waiver::new(WaiverKind::Blocker, 3, "meant"))?;
        book.write(layout::OUTLINE, OUTLINE)?;
        book.state_mut().enter(Phase::Done);
        book.state_mut().set_cursor(3, 0, 0);
        book.state_mut().gates.r#final.final_pass_complete = true;
        crate::book::compiled::compile(book)
    };
    project.create(NewBook::default(), finish).unwrap();
    project
}

/// The book as committed by `change`, which must leave it coherent.
fn after(project: &Project, change: impl FnOnce(&mut Book) -> Result<u32>) -> Book {
    project.must_change(change);
    let book = project.must_read(|book| Ok(book.clone()));
    assert_eq!(check(&book).unwrap(), []);
    book
}

fn text(book: &Book, path: &str) -> String {
    book.text(path).unwrap().unwrap_or_default().to_string()
}

fn headings_of(book: &Book) -> String {
    let heading = |number| {
        let part = book
            .meta(number)
            .unwrap()
            .part
            .iter()
            .map(|part| format!("[{part}] "))
            .collect::<String>();
        part + text(book, &layout::draft(number))
            .lines()
            .next()
            .unwrap_or("-")
            .trim_start_matches("# ")
    };
    book.state().numbers().map(heading).join("|")
}

fn verdict_is_current(book: &Book, number: u32) -> bool {
    let judged = book
        .record(&layout::chapter_record(number, "verdict.json"))
        .unwrap();
    book.draft(number).unwrap().fingerprint() == *judged
}

#[test]
fn a_moved_chapter_takes_everything_with_it() {
    let book = after(&finished(), |book| relocate(book, 3, 2));
    let expected =
        "Prologue|[Part One] Chapter One: Glaze|Chapter Two: Ash|[Part Two] Chapter Three";
    assert_eq!(headings_of(&book), expected);
    assert!((1..=4).all(|number| verdict_is_current(&book, number)));
    assert_eq!(text(&book, "evaluations/quality-gate-ch2-final.md"), "of 3");
    assert_eq!(
        text(&book, "manuscript/chapter-02/scenes.md"),
        "# Chapter 2: scenes\n"
    );
    assert_eq!(waivers::list(&book).unwrap()[0].id, "2");
    assert_eq!(book.state().drafting.current_chapter, 2);
    assert!(
        text(&book, layout::OUTLINE)
            .contains("## Chapter 2: Glaze\n\ngreen\n\n# Act II\n\n## Chapter 3: Ash\n\ncold\n")
    );
    assert_eq!(
        (
            book.state().phase.current,
            book.state().final_pass_complete()
        ),
        (Phase::FinalPass, false)
    );
}

#[test]
fn moving_there_and_back_changes_no_text() {
    let project = finished();
    let before = after(&project, |_| Ok(0));
    let compiled = text(&before, layout::COMPILED);
    after(&project, |book| relocate(book, 2, 4));
    let book = after(&project, |book| relocate(book, 4, 2));
    assert_eq!(
        (text(&book, layout::COMPILED), text(&book, layout::OUTLINE)),
        (compiled, OUTLINE.to_owned())
    );
}

#[test]
fn an_added_chapter_reopens_drafting_at_itself() {
    let new = NewChapter {
        title: "Slip",
        at: Some(3),
        target_words: None,
        premise: Some("She errs."),
    };
    let book = after(&finished(), |book| add(book, &new));
    assert!(headings_of(&book).ends_with("Ash|-|Chapter Three: Glaze|[Part Two] Chapter Four"));
    assert_eq!(book.state().chapter(5).unwrap().title, "Chapter Four");
    assert_eq!(
        (
            book.state().phase.current,
            book.state().drafting.current_chapter
        ),
        (Phase::Drafting, 3)
    );
    assert!(
        outline::entry(&book, 3)
            .unwrap()
            .unwrap()
            .contains("She errs.")
    );
    assert!(
        outline::entry(&book, 4)
            .unwrap()
            .unwrap()
            .ends_with("green")
    );
}

#[test]
fn a_removed_chapter_leaves_nothing_behind_but_its_part() {
    let project = finished();
    let book = after(&project, |book| remove(book, 2));
    assert_eq!(
        headings_of(&book),
        "Prologue|[Part One] Chapter One: Glaze|[Part Two] Chapter Two"
    );
    assert_eq!(book.list("evaluations").unwrap().len(), 3);
    assert!(!text(&book, layout::OUTLINE).contains("cold"));
    assert_eq!(
        waivers::list(&after(&project, |book| remove(book, 2))).unwrap(),
        []
    );
}

#[test]
fn a_split_and_a_merge_undo_each_other() {
    let project = finished();
    let whole = after(&project, |_| Ok(0)).draft(2).unwrap().fingerprint();
    let book = after(&project, |book| split(book, 2, "Light it", Some("Fire")));
    assert_eq!(
        text(&book, &layout::draft(2)),
        "# Chapter One: Ash\n\nThe kiln was cold. Nobody spoke.\n"
    );
    assert_eq!(
        text(&book, &layout::draft(3)),
        "# Chapter Two: Fire\n\n“Light it,” said Wen.\n"
    );
    assert!(book.meta(3).unwrap().imported && !book.is_flagged(2) && !verdict_is_current(&book, 2));
    assert!(book.is_flagged(4) && verdict_is_current(&book, 4));

    after(&project, |book| set_locked(book, 3, true));
    let book = after(&project, |book| merge(book, 2, 3));
    assert_eq!(book.draft(2).unwrap().fingerprint(), whole);
    assert!(book.meta(2).unwrap().locked);
    assert_eq!(book.state().chapter(2).unwrap().target_words, 10);
}

#[test]
fn a_merge_keeps_a_lock_that_opens_above_the_heading() {
    let book = after(&finished(), |book| {
        let draft = "---\nmood: green\n---\n<!-- lock -->\n# Glaze\n\nIt ran.<!-- /lock -->\n";
        book.write(&layout::draft(3), draft)?;
        merge(book, 2, 3)
    });
    let merged = text(&book, &layout::draft(2));
    let locks = crate::text::locked_spans(&merged).into_iter();
    let locked = Vec::from_iter(locks.map(|span| &merged[span]));
    assert_eq!(locked, ["<!-- lock -->\n\nIt ran.<!-- /lock -->"]);
    assert!(merged.contains("<!-- Merged in: ---\nmood: green\n---\nGlaze -->"));
}

#[test]
fn a_split_leaves_a_footnote_with_its_citation() {
    let book = after(&finished(), |book| {
        book.write(
            &layout::draft(1),
            "# Ash\n\nShe left.[^a] He stayed.\n\n[^a]: By boat.\n",
        )?;
        split(book, 1, "He stayed", Some("Salt"))
    });
    let drafts = [1, 2].map(|number| text(&book, &layout::draft(number)));
    assert_eq!(
        drafts,
        [
            "# Ash\n\nShe left.[^a]\n\n[^a]: By boat.\n",
            "# Salt\n\nHe stayed.\n"
        ]
    );
}

#[test]
fn a_chapter_cannot_be_split_from_its_own_footnotes() {
    let refused = finished().change(|book| {
        book.write(
            &layout::draft(1),
            "She left.[^a]\n\n## Notes\n\n[^a]: By boat.\n",
        )?;
        split(book, 1, "Notes", None)
    });
    assert!(refused.unwrap_err().to_string().contains("no prose"));
}

#[test]
fn a_split_inside_an_underlined_heading_is_refused() {
    let refused = finished().change(|book| {
        book.write(&layout::draft(1), "The Long Night\n===\n\nShe left.\n")?;
        split(book, 1, "Night", None)
    });
    assert!(refused.unwrap_err().to_string().contains("no prose"));
}

#[test]
fn a_new_title_keeps_the_verdict_and_the_finished_book() {
    let project = finished();
    let book = after(&project, |book| retitle(book, 2, "*Cinders*"));
    assert!(headings_of(&book).contains(r"Chapter One: \*Cinders\*|"));
    assert!(verdict_is_current(&book, 2) && book.state().phase.current == Phase::Done);
    let book = after(&project, |book| retitle(book, 3, "Interlude: Rain"));
    assert!(headings_of(&book).ends_with("|Interlude: Rain|[Part Two] Chapter Two"));
}

#[test]
fn outlines_in_other_forms_are_renumbered_in_place() {
    for (before, expected) in [
        (
            "| # | Title |\n|---|---|\n| 2 | Ash |\n| 3 | Glaze |\n| 4 | Jug |\n",
            "| # | Title |\n|---|---|\n| 2 | Glaze |\n| 3 | Jug |\n",
        ),
        ("2. Ash\n3. Glaze, 3 jugs\n", "2. Glaze, 3 jugs\n"),
        (
            "**Chapter Two** Ash\n\n## Chapter Three\nGlaze\n",
            "**Chapter Two** Ash\n\n## Chapter Two\nGlaze\n",
        ),
    ] {
        let book = after(&finished(), |book| {
            book.write(layout::OUTLINE, before)?;
            remove(book, 2)
        });
        assert_eq!(text(&book, layout::OUTLINE), expected);
    }
}

#[test]
fn impossible_changes_are_refused() {
    let book = after(&finished(), |_| Ok(0));
    let refused = |change: &dyn Fn(&mut Book) -> Result<u32>, cause: &str| {
        let error = change(&mut book.clone()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    };
    refused(&|book| relocate(book, 1, 5), "no chapter 5");
    refused(&|book| remove(book, -1), "no chapter -1");
    refused(&|book| merge(book, 2, 2), "itself");
    refused(&|book| split(book, 2, "The kiln", None), "no prose");
    refused(
        &|book| split(book, 2, "the jug", None),
        "not in the chapter",
    );
    refused(
        &|book| {
            book.write("manuscript/chapter-05/draft.md", "Stray.")
                .and_then(|()| remove(book, 1))
        },
        "chapter-05",
    );
    refused(
        &|book| {
            book.write(&layout::draft(1), "A. <!-- lock -->B. Cut here.")
                .and_then(|()| split(book, 1, "Cut", None))
        },
        "locked",
    );
    refused(&|book| bring(book, SOURCE, None).map(|_| 0), "already has");
}

#[test]
fn a_larger_target_plans_chapters_that_a_later_import_fills() {
    let project = Project::in_memory();
    let imported = project
        .create(NewBook::default(), |book| bring(book, SOURCE, Some(32)))
        .unwrap();
    assert_eq!((imported.words, imported.to_draft), (20, vec![5, 6, 7]));
    let book = after(&project, |book| {
        bring(book, "# Chapter Four\n\nThe jug came back.", None).map(|_| 0)
    });
    let titles: Vec<&str> = book.state().chapters[4..]
        .iter()
        .map(|c| c.title.as_str())
        .collect();
    assert_eq!(titles, ["Chapter Four", "Chapter 5", "Chapter 6"]);
    assert_eq!(
        book.state()
            .chapters
            .iter()
            .map(|c| c.target_words)
            .sum::<usize>(),
        book.state().target()
    );
}

#[test]
fn the_loop_drafts_only_what_is_missing_and_carries_out_a_rewrite() {
    let script = Script::default();
    let written = crate::testing::new_book(2400);
    script.until(&written, |task| {
        task.chapter == Some(3) && task.kind == "scene"
    });
    let drafts = |project: &Project| {
        let drafts = |book: &Book| Ok([1, 2].map(|number| text(book, &layout::draft(number))));
        project.must_read(drafts)
    };
    let source = drafts(&written).join("\n\n");

    let project = Project::in_memory();
    let target = Some(crate::text::count_words(&source) * 3 / 2);
    project
        .create(NewBook::default(), |book| bring(book, &source, target))
        .unwrap();
    let imported = drafts(&project);
    script.finish(&project);
    let book = after(&project, |_| Ok(0));
    assert!(book.draft(3).unwrap().has_prose() && book.is_flagged(3));
    assert_eq!(drafts(&project), imported);

    after(&project, |book| rewrite(book, 2, "Slower."));
    script.until(&project, |task| task.kind == "rewrite");
    let next = project.must_read(crate::planner::next);
    assert_eq!(
        (next.tasks[0].kind, next.tasks[0].chapter),
        ("rewrite", Some(2))
    );
}

fn titled(title: &str) -> NewChapter<'_> {
    NewChapter {
        title,
        at: None,
        target_words: None,
        premise: None,
    }
}

#[test]
fn a_title_that_reads_as_a_number_is_not_renumbered() {
    let project = finished();
    after(&project, |book| add(book, &titled("X")));
    after(&project, |book| retitle(book, 3, "Seven"));
    let book = after(&project, |book| relocate(book, 3, 2));
    let title = |number| book.state().chapter(number).unwrap().title.as_str();
    assert_eq!([title(2), title(5)], ["Seven", "X"]);
}

#[test]
fn adding_a_last_chapter_takes_in_the_folder_that_its_author_made() {
    let project = finished();
    let by_hand = |book: &mut Book| {
        book.write(&layout::draft(5), "The jug came back.")?;
        book.write(&layout::draft(6), "It had a crack.")
    };
    project.must_change(by_hand);
    project.must_change(|book| add(book, &titled("Return")));
    let book = after(&project, |book| add(book, &titled("Crack")));
    assert_eq!(book.state().chapters.len(), 6);
    assert_eq!(text(&book, &layout::draft(5)), "The jug came back.");
}

fn ids(book: &Book) -> Vec<String> {
    let chapters = book.state().chapters.iter();
    chapters.map(|entry| entry.id.as_str().to_owned()).collect()
}

#[test]
fn an_id_stays_with_its_chapter_and_is_never_shared() {
    let project = finished();
    let [a, b, c, d] = <[String; 4]>::try_from(ids(&after(&project, |_| Ok(0)))).unwrap();
    after(&project, |book| retitle(book, 2, "Cinders"));
    let split = ids(&after(&project, |book| {
        split(book, 2, "Light it", Some("Ash"))
    }));
    let new = split[2].clone();
    assert!(![&a, &b, &c, &d].contains(&&new));
    after(&project, |book| relocate(book, 5, 1));
    assert_eq!(
        ids(&after(&project, |book| merge(book, 5, 2))),
        [d, b, new, c]
    );
}

#[test]
fn a_prompt_gets_the_notes_of_its_own_chapter_after_any_change() {
    use crate::stages::context::ADJUSTMENTS;
    type Change = fn(&mut Book) -> Result<u32>;
    let add_first: Change = |book| {
        add(
            book,
            &NewChapter {
                at: Some(1),
                ..titled("Dawn")
            },
        )
    };
    // For each chapter afterwards: whose changes of plan it gets, and whose fangirl notes.
    let cases: [(Change, &[(&str, &str)]); 4] = [
        (
            |book| relocate(book, 3, 1),
            &[("3", ""), ("1", "3"), ("2", "31")],
        ),
        (add_first, &[("", ""), ("1", ""), ("2", "1"), ("3", "12")]),
        (|book| remove(book, 1), &[("2", ""), ("3", "2")]),
        (|book| merge(book, 1, 2), &[("12", ""), ("3", "")]),
    ];
    let script = Script::in_chapters(3);
    let project = crate::testing::new_book(2400);
    script.until(&project, |task| task.kind == "scenes");
    let planned = project.must_read(|book| Ok(book.clone()));
    for (change, expected) in cases {
        let mut book = planned.clone();
        for (path, heading, mark) in [
            (ADJUSTMENTS, "Chapter", "plan"),
            (layout::FANGIRL_RUNNING, "After chapter", "note"),
        ] {
            let sections = [1, 2, 3].map(|n| format!("## {heading} {n}\n\n- {mark}#{n}\n\n"));
            book.write(path, sections.concat()).unwrap();
        }
        change(&mut book).unwrap();
        for (number, (plans, notes)) in (1..).zip(expected) {
            let prompt = loop {
                let task = crate::planner::next(&book).unwrap().tasks.remove(0);
                if task.chapter == Some(number) && task.kind == "scenes" {
                    break task.prompt.unwrap();
                }
                crate::planner::submit(&mut book, &task.id, &script.reply(&task)).unwrap();
            };
            let marks =
                |mark: &str| String::from_iter(prompt.split(mark).skip(1).map(|rest| &rest[..1]));
            assert_eq!(
                [marks("plan#"), marks("note#")],
                [*plans, *notes],
                "chapter {number}"
            );
        }
    }
}

#[test]
fn the_records_of_a_written_book_follow_their_chapters() {
    let project = crate::testing::new_book(2400);
    Script::in_chapters(3).finish(&project);
    let before = after(&project, |book| {
        book.write(
            ".novel/spend.json",
            r#"{"by_chapter": {"01": {"calls": 1}, "02": {"calls": 2}, "03": {"calls": 4}}}"#,
        )?;
        book.write(".novel/qa/more.json", r#"[{"chapter": 1}, {"chapter": 3}]"#)?;
        book.write(
            "reviews/mine.md",
            "# Mine\n## Pace in chapter 1\nSlow.\n## Pace in chapter 3\nFast.\n",
        )?;
        Ok(0)
    });
    let scene =
        |book: &Book, n: u32| text(book, &format!(".novel/replies/chapter-0{n}.scene.1.txt"));
    let [first, third] = [1, 3].map(|number| scene(&before, number));
    assert!(!first.is_empty());
    let book = after(&project, |book| remove(book, 1));
    // Anything stored under a chapter's number that the table lacks would be left at 3.
    for folder in book.list("").unwrap() {
        let mut paths = book.files_under(&folder, "").unwrap();
        paths.retain(|path| {
            !path.contains("unused") && (path.contains("chapter-03") || path.contains("-ch3-"))
        });
        assert_eq!(paths, [""; 0]);
    }
    assert_eq!(scene(&book, 2), third);
    let kept = format!(".novel/unused/{}.chapter-01.scene.1.txt", ids(&before)[0]);
    assert_eq!(text(&book, &kept), first);
    for receipt in crate::task::receipts::of_kinds(&book, &["scene"]).unwrap() {
        assert!(
            receipt
                .id
                .starts_with(&format!("chapter-0{}/", receipt.chapter.unwrap()))
        );
    }
    assert_eq!(
        text(&book, "reviews/mine.md"),
        "# Mine\n## Pace in chapter 2\nFast.\n"
    );
    assert_eq!(
        text(&book, ".novel/qa/more.json")
            .split_whitespace()
            .collect::<String>(),
        r#"[{"chapter":2}]"#
    );
    let spend = crate::run::spend::of(&after(&project, |book| merge(book, 1, 2))).unwrap();
    assert_eq!(
        spend
            .chapters()
            .map(|(key, tally)| (key.as_str(), tally.calls))
            .collect_vec(),
        [("01", 6)]
    );
}

#[test]
fn an_authors_note_follows_its_words_and_outlives_its_chapter() {
    use crate::book::author_notes::{AuthorNotes, NoteState, Triage};
    use crate::stages::steering::notes;

    let project = finished();
    let places = |book: &Book| {
        let all = AuthorNotes::of(book).unwrap();
        Vec::from_iter(all.notes.iter().map(|note| (note.chapter, note.state())))
    };
    let book = after(&project, |book| {
        notes::add(book, "Louder.", Some((2, "said Wen")))?;
        let id = notes::add(book, "Wen is never cruel.", Some((2, "Light it")))?;
        AuthorNotes::amend(book, &id, |note| {
            (note.triage, note.rule) = (Triage::Done, Some("Wen is kind.".to_owned()));
        })?;
        notes::add(book, "Colder.", Some((2, "kiln was cold")))?;
        split(book, 2, "Light it", None)
    });
    let (waiting, standing) = (NoteState::Waiting, NoteState::Standing);
    assert_eq!(
        places(&book),
        [(Some(3), waiting), (Some(3), standing), (Some(2), waiting)]
    );
    let book = after(&project, |book| remove(book, 3));
    assert_eq!(
        places(&book),
        [
            (None, NoteState::Withdrawn),
            (None, standing),
            (Some(2), waiting)
        ]
    );
}
