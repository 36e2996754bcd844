//! A model that reasons past its output cap.

use super::replies::{AT_SCENE, AT_VERDICT};
use super::*;

/// A model that is cut off after `text` under any cap below `needs`, and the caps that it is sent.
fn reasoner(needs: u64, text: &'static str) -> (Models, Arc<Mutex<Vec<u64>>>) {
    let caps = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&caps);
    let models = answered_by(move |request| {
        let cap = request.max_output_tokens;
        log.lock().unwrap().push(cap);
        Ok(match cap < needs {
            true => Reply::truncated(text).with_usage(1_000, cap),
            false => scripted(&Script::default(), request).with_usage(1_000, needs),
        })
    });
    (models, caps)
}

fn one_task(files: &Files) -> TestBook {
    TestBook::holding(files).pausing_after(1)
}

#[test]
fn the_cap_grows_until_the_answer_fits_and_later_tasks_start_there() {
    for (files, text) in [(&AT_SCENE, "<think>Hmm."), (&AT_VERDICT, "{\"dimens")] {
        let (book, (models, caps)) = (one_task(files), reasoner(40_000, text));
        book.pause(&models);
        assert_eq!(book.next().attempt, 0);
        book.pause(&models);
        let caps = caps.lock().unwrap();
        assert!(
            matches!(caps[..], [25_000..40_000, 50_000..100_000, 40_000..100_000]),
            "{caps:?}"
        );
    }
}

#[test]
fn a_reply_that_was_cut_off_is_never_bought_again() {
    for (files, text, calls) in [(&AT_SCENE, "", 3), (&AT_VERDICT, "{\"dimens", 4)] {
        let (book, (models, caps)) = (TestBook::holding(files), reasoner(u64::MAX, text));
        for _ in ["first run", "restart"] {
            assert_eq!(book.run(&models).unwrap_err().kind(), ErrorKind::Truncated);
            let caps = caps.lock().unwrap();
            // The fourth call asks for shorter JSON.
            assert_eq!(caps.len(), calls, "{caps:?}");
            assert!(caps[0] < caps[1] && caps[1] < caps[2] && caps[2] < 100_000);
        }
        let other = FnProvider(|request: &Request| Ok(scripted(&Script::default(), request)));
        let book = one_task(&book.disk.files());
        assert_eq!(
            book.pause(&everyone(Model::new("other", other))),
            RunStatus::MaxTasks
        );
    }
}

#[test]
fn the_cap_grows_no_further_than_the_budget_and_goes_on_when_that_is_raised() {
    let (mut book, (models, caps)) = (one_task(&AT_SCENE), reasoner(70_000, ""));
    book.caps.cost = Some(0.8.into());
    assert!(matches!(
        book.pause(&models),
        RunStatus::MaxCost | RunStatus::MaxTokens
    ));
    assert!(book.spent().cost <= 0.8.into() && book.spent().calls == 2);
    book.caps.cost = None;
    assert_eq!(book.pause(&models), RunStatus::MaxTasks);
    assert!(caps.lock().unwrap().is_sorted_by(|one, next| one < next));
}

#[test]
fn a_models_own_limit_is_learned_from_its_rejection_and_reported() {
    let stub = Stub::start([Wire::Anthropic.says("", End::AtCap)]);
    let models = served_by(&stub, ("anthropic:stub-8k", "ANTHROPIC_BASE_URL"));
    let book = one_task(&AT_SCENE);
    for _ in ["first run", "restart"] {
        assert_eq!(book.run(&models).unwrap_err().kind(), ErrorKind::Truncated);
        assert_eq!(book.spent().calls, 1);
    }
    assert_eq!(stub.received()[1].body["max_tokens"], 8_192);
    assert!(book.holds(".novel/calls/", "smaller-cap"));
}
