//! A model that counts more tokens than the planner estimates.

use super::replies::AT_SCENE;
use super::*;
use crate::prompt::tokens;

/// Counts `per_ten_bytes` tokens for each ten bytes, and rejects what overflows its window.
fn dense(per_ten_bytes: u64, window: u64) -> Models {
    let provider = FnProvider(move |request: &Request| {
        let input = request.prompt().len() as u64 * per_ten_bytes / 10;
        match input + request.max_output_tokens > window {
            true => Err(Fault::ContextOverflow.because(format!("{input} tokens"))),
            false => Ok(scripted(&Script::default(), request).with_usage(input, 100)),
        }
    });
    everyone(Model {
        window,
        ..Model::new("dense", provider)
    })
}

#[test]
fn a_book_is_finished_within_the_window_as_the_model_counts_it() {
    let book = TestBook::new(9_000);
    book.finish(&dense(4, 14_000));
    assert!(book.holds(".novel/job.json", "14000"));
}

#[test]
fn a_prompt_that_is_packed_smaller_for_a_model_is_handed_off_as_it_was() {
    let mut book = TestBook::holding(&AT_SCENE);
    let window = tokens(book.next().prompt.as_ref().unwrap()) as u64 * 7 / 4;
    let by_hand = Models {
        window: Some(window),
        ..Models::default()
    };
    book.pause(&by_hand);
    let handed_off = book.next();

    let sent = Arc::new(Mutex::new(String::new()));
    let log = Arc::clone(&sent);
    let failing = FnProvider(move |request: &Request| {
        *log.lock().unwrap() = request.prompt();
        Err(Fault::NoCredit.because("no credit"))
    });
    let models = everyone(Model {
        window,
        ..Model::new("unmeasured", failing)
    });
    assert_eq!(book.run(&models).unwrap_err().kind(), ErrorKind::NoCredit);
    assert!(sent.lock().unwrap().len() < handed_off.prompt.as_ref().unwrap().len());
    assert_eq!(book.next().prompt, handed_off.prompt);

    book.caps.tokens = Some(1);
    let task = book
        .run(&models)
        .unwrap()
        .task
        .expect("the run did not pause");
    assert_eq!((task.id, task.prompt), (handed_off.id, handed_off.prompt));
}

#[test]
fn a_cap_holds_from_the_first_call_however_the_model_counts() {
    for per_ten_bytes in [4, 9] {
        let provider = FnProvider(move |request: &Request| {
            let input = request.prompt().len() as u64 * per_ten_bytes / 10;
            Ok(scripted(&Script::default(), request).with_usage(input, 100))
        });
        let models = everyone(Model {
            max_output_tokens: Some(100),
            ..Model::new("dense", provider)
        });
        let mut book = TestBook::holding(&AT_SCENE);
        // A damaged record is no worse than none.
        book.disk.put(".novel/token-counts.json", "<<<<<<< ours");
        for cap in (1..=20).map(|step| step * 2_000) {
            book.caps.tokens = Some(cap);
            book.pause(&models);
            assert!(book.spent().usage.total() <= cap);
        }
        assert!(book.spent().usage.total() > 20_000);
    }
}
