//! However a run is driven, interrupted or replayed, it makes the same book.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::{Condvar, LazyLock};

use super::*;
use crate::planner::decisions::resolve;
use crate::provider::Spec;
use crate::task::Resolution;

const SHORT: usize = 2_400;

static UNBROKEN: LazyLock<TestBook> = LazyLock::new(|| {
    let book = TestBook::new(SHORT);
    book.finish(&logged(Script::default()).0);
    book
});

#[test]
fn a_run_makes_the_book_that_next_and_submit_make() {
    let by_hand = TestBook::new(SHORT);
    Script::default().finish(&by_hand.project());
    assert_same(&by_hand.visible_files(), &UNBROKEN.visible_files());
    assert!(
        UNBROKEN
            .visible_files()
            .contains_key("manuscript/compiled.md")
    );
}

/// Fails the test if it is asked for a reply that the disk already holds.
fn never_paid_twice(disk: &MemDisk) -> Models {
    let disk = disk.clone();
    answered_by(move |request| {
        let id = id_of(request);
        let stored = format!(
            ".novel/calls/{}@{}",
            request.name,
            id.rsplit('@').next().unwrap()
        );
        assert!(
            !disk.files().keys().any(|path| path.starts_with(&stored)),
            "{id} was paid for twice"
        );
        Ok(scripted(&Script::default(), request))
    })
}

#[test]
fn power_lost_at_each_disk_call_of_a_task_loses_nothing_that_was_stored() {
    let start = TestBook::at("scene").disk.files();
    let one_task = || TestBook::holding(&start).pausing_after(1);
    let whole = one_task();
    let scene = whole.next().id;
    let before = whole.disk.calls();
    whole.pause(&never_paid_twice(&whole.disk));

    let mut reused = 0;
    for spared in 0..whole.disk.calls() - before {
        let book = one_task();
        book.disk.fail_after(spared);
        let _ = book.run(&never_paid_twice(&book.disk));
        book.disk.crash();
        if book.next().id == scene {
            reused += book.spent().calls;
            book.pause(&never_paid_twice(&book.disk));
        }
        // The next writer finishes a commit that was cut short.
        book.project().must_change(|_| Ok(()));
        assert_same(&book.visible_files(), &whole.visible_files());
        assert_eq!(book.spent(), whole.spent(), "after {spared} disk calls");
    }
    assert!(
        reused > 0,
        "no crash fell between storing a reply and using it"
    );
}

#[test]
fn a_run_that_keeps_losing_power_ends_with_the_same_book_and_bill() {
    let book = TestBook::new(SHORT);
    let models = never_paid_twice(&book.disk);
    let mut crashes = 0;
    loop {
        book.disk
            .fail_after(150 + crashes * 137 % 750 + crashes * 10);
        let outcome = book.run(&models);
        book.disk.crash();
        match outcome {
            Ok(_) => break,
            Err(error) => assert_eq!(error.kind(), ErrorKind::Io, "{error}"),
        }
        crashes += 1;
    }
    book.finish(&models);
    assert!(crashes > 10, "only {crashes} crashes");
    assert_same(&book.visible_files(), &UNBROKEN.visible_files());
    assert_eq!(book.spent(), UNBROKEN.spent());
}

#[test]
fn a_run_whose_every_call_first_fails_or_is_interrupted_ends_with_the_same_book() {
    let book = TestBook {
        jobs: 3,
        ..TestBook::new(SHORT)
    };
    let (seen, stop) = (Mutex::new(BTreeSet::new()), Arc::clone(&book.observer.stop));
    let models = answered_by(move |request| {
        let mut seen = seen.lock().unwrap();
        let half = |ending| {
            Ok(Reply {
                ending,
                ..Reply::complete("Half a reply that")
            })
        };
        match (seen.insert(request.name.clone()), seen.len() % 3) {
            (false, _) => Ok(scripted(&Script::default(), request)),
            (true, 0) => Err(Fault::Unreachable.because("the network is down")),
            (true, 1) => half(Ending::Filtered),
            (true, _) => {
                stop.store(true, Relaxed);
                half(Ending::Interrupted)
            }
        }
    });
    let finished = (0..1_000).any(|_| {
        book.observer.stop.store(false, Relaxed);
        book.run(&models)
            .is_ok_and(|report| report.status == RunStatus::Finished)
    });
    assert!(finished);
    assert_same(&book.visible_files(), &UNBROKEN.visible_files());
    assert!(
        book.spent().calls > UNBROKEN.spent().calls,
        "half replies are billed too"
    );
}

#[test]
fn parallel_calls_that_return_backwards_change_nothing() {
    let book = TestBook {
        jobs: 64,
        ..TestBook::new(SHORT)
    };
    let (project, overtaken) = (book.project(), Arc::new(AtomicUsize::new(0)));
    let (returned, changed) = (Mutex::new(BTreeSet::new()), Condvar::new());
    let count = Arc::clone(&overtaken);
    book.finish(&answered_by(move |request| {
        let open = std::iter::repeat_with(|| project.read(planner::next))
            .find_map(Result::ok)
            .unwrap()
            .tasks;
        let behind = open
            .iter()
            .skip_while(|task| task.id != id_of(request))
            .nth(1);
        let mut returned = returned.lock().unwrap();
        while behind.is_some_and(|task| !returned.contains(&task.id)) {
            returned = changed.wait(returned).unwrap();
        }
        count.fetch_add(behind.is_some().into(), Relaxed);
        returned.insert(id_of(request));
        changed.notify_all();
        Ok(scripted(&Script::default(), request))
    }));
    assert!(overtaken.load(Relaxed) > 0, "no calls ran together");
    assert_same(&book.visible_files(), &UNBROKEN.visible_files());
    assert_eq!(book.spent(), UNBROKEN.spent());
}

#[test]
fn an_edit_made_while_a_call_is_out_survives_and_the_stale_reply_is_kept() {
    const DRAFT: &str = "manuscript/chapter-01/draft.md";
    const EDIT: &str = "\nShe bolted the wheelhouse door.\n";
    let book = TestBook::at("critique").pausing_after(1);
    let (disk, asked) = (book.disk.clone(), book.next());
    book.pause(&answered_by(move |request| {
        disk.put(DRAFT, [&disk.files()[DRAFT], EDIT.as_bytes()].concat());
        Ok(scripted(&Script::default(), request))
    }));
    assert!(book.holds(DRAFT, EDIT));
    assert!(book.holds(".novel/unused/", &Script::default().reply(&asked)));
    assert_ne!(book.next().id, asked.id);
}

#[test]
fn a_second_run_is_refused_while_the_first_holds_the_book() {
    let book = TestBook::new(SHORT);
    let _first = book.project().claim_run().unwrap();
    assert_eq!(
        book.run(&Models::default()).unwrap_err().kind(),
        ErrorKind::Busy
    );
}

pub(super) fn replay_of(files: Files) -> (tempfile::TempDir, Models) {
    let root = tempfile::tempdir().unwrap();
    let replies = root.path().join("working/.novel/replies");
    std::fs::create_dir_all(&replies).unwrap();
    for (path, bytes) in files {
        if let Some(name) = path.strip_prefix(".novel/replies/") {
            std::fs::write(replies.join(name), bytes).unwrap();
        }
    }
    let provider_config = ProviderConfig::load(Environment::default()).unwrap();
    let model = provider_config.model(&Spec::Replay(root.path().into()), Overrides::default());
    (root, everyone(model.unwrap().unwrap()))
}

#[test]
fn a_replay_is_free_and_hands_off_what_it_lacks_or_has_wrong() {
    let scene = TestBook::at("scene").next();
    let recorded = format!(".novel/replies/{}.txt", scene.recording);
    let book = TestBook::new(SHORT);
    let mut damaged = UNBROKEN.files(|path| path != recorded);
    for _ in ["missing", "empty"] {
        assert_eq!(
            book.pause(&replay_of(damaged.clone()).1),
            RunStatus::HandedOff
        );
        assert_eq!(book.next().id, scene.id);
        damaged.insert(recorded.clone(), Vec::new());
    }
    book.finish(&replay_of(UNBROKEN.disk.files()).1);
    assert_same(&book.visible_files(), &UNBROKEN.visible_files());
    assert_eq!(book.spent(), Tally::default());
}

#[test]
fn a_replay_repeats_the_decisions_that_a_person_made() {
    let first = TestBook::new(SHORT);
    let models = logged(Script::never_satisfied()).0;
    let mut resolutions = 0;
    while let [open, ..] = &first.run(&models).unwrap().decisions[..] {
        let why = "It reads well to me.".to_owned();
        let resolution = Resolution {
            kind: open.kind,
            subject: open.subject.clone(),
            why,
        };
        first
            .project()
            .must_change(|book| resolve(book, &resolution));
        resolutions += 1;
        assert!(resolutions < 50, "{open:?}");
    }
    assert!(resolutions > 0);
    let second = TestBook::new(SHORT);
    second.finish(&replay_of(first.disk.files()).1);
    assert_same(&second.visible_files(), &first.visible_files());
}
