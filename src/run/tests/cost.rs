//! Caps, the ledger, the cacheable prefix and the estimate.

use std::collections::BTreeSet;

use super::*;
use crate::provider::{Money, Usage};
use crate::run::estimate::{Estimator, Remaining};

#[test]
fn a_cap_holds_even_when_every_reply_uses_all_it_may_and_across_restarts() {
    let greedy = answered_by(|request| {
        let input = request.prompt().len() as u64 * 2 / 5;
        let usage = Some(Usage::uncached(input, request.max_output_tokens));
        Ok(Reply {
            usage,
            ..scripted(&Script::default(), request)
        })
    });
    let mut book = TestBook {
        jobs: 4,
        ..TestBook::new(2_400)
    };
    for dollars in [0.0, 0.2, 0.5, 1.0, 2.0, 4.0, 8.0] {
        book.caps.cost = Some(Money::from(dollars));
        assert_eq!(book.pause(&greedy), RunStatus::MaxCost);
        let spent = book.spent();
        assert!(
            (dollars - 1.1..=dollars).contains(&spent.cost.into()),
            "{spent:?}"
        );
        book.pause(&greedy);
        assert_eq!(book.spent(), spent);
    }
    let cap = book.spent().usage.total() + 250_000;
    book.caps = Caps {
        cost: None,
        tokens: Some(cap),
    };
    assert_eq!(book.pause(&greedy), RunStatus::MaxTokens);
    assert!((cap - 110_000..=cap).contains(&book.spent().usage.total()));
}

#[test]
fn the_ledger_splits_the_bill_by_role_and_chapter() {
    let book = TestBook::at("scene").pausing_after(1);
    let usage = Usage {
        cached_tokens: 600,
        ..Usage::uncached(1_000, 500)
    };
    book.pause(&answered_by(move |request| {
        Ok(Reply {
            usage: Some(usage),
            ..scripted(&Script::default(), request)
        })
    }));
    let spend = book.project().must_read(spend::of);
    let tally = Tally {
        calls: 1,
        usage,
        cost: Money::from(0.007),
        ..Tally::default()
    };
    assert_eq!(spend.total, tally);
    assert_eq!(spend.by_role, [(Role::Writer, tally)].into());
    assert_eq!(spend.by_chapter, [("01".to_owned(), tally)].into());
}

/// Finishes the book as far as the script can, and checks the bill against the forecast.
fn assert_within_estimate(book: &TestBook, models: &Models) {
    let remaining = book.project().must_read(Remaining::of);
    let range = Estimator {
        models,
        price: None,
        gated: true,
    }
    .range(&remaining);
    let [low, high] = range.map(|end| end.into_values().fold(book.spent(), Tally::plus));
    book.run(models).unwrap();
    let measures = |tally: Tally| {
        let millionths = (f64::from(tally.cost) * 1e6) as u64;
        [
            tally.calls,
            tally.usage.input_tokens,
            tally.usage.output_tokens,
            millionths,
        ]
    };
    let [low, real, high] = [low, book.spent(), high].map(measures);
    println!(
        "calls, tokens in, tokens out, millionths of a dollar: {low:?} <= {real:?} <= {high:?}"
    );
    assert!((0..4).all(|n| (low[n]..=high[n]).contains(&real[n])));
}

#[test]
fn a_novel_stays_within_its_estimate_and_most_of_its_drafting_prompts_can_be_cached() {
    let book = TestBook::new(80_000);
    let (models, requests) = logged(Script::in_chapters(25));
    assert_within_estimate(&book, &models);
    assert_eq!(book.files(|path| path.ends_with("/done.flag")).len(), 25);

    let (mut bytes, mut repeated, mut marked) = (0, 0, 0);
    let (mut previous, mut cached) = (String::new(), BTreeSet::new());
    for request in requests.lock().unwrap().iter() {
        let prompt = request.prompt();
        let openings = [
            request.prefix.clone(),
            format!("{}{}", request.prefix, request.context),
        ];
        if request.task["kind"] == "scene" {
            bytes += prompt.len();
            repeated += previous
                .bytes()
                .zip(prompt.bytes())
                .take_while(|(a, b)| a == b)
                .count();
            marked += openings
                .iter()
                .rfind(|opening| cached.contains(*opening))
                .map_or(0, String::len);
        }
        cached.extend(openings);
        previous = prompt;
    }
    println!(
        "of {bytes} bytes of scene prompts, {repeated} repeat a prefix; {marked} hit a cache mark"
    );
    assert!(repeated * 100 >= bytes * 60);
    assert!(marked * 100 >= bytes * 50);
}

#[test]
fn short_rough_and_half_written_books_stay_within_their_estimates() {
    for never_satisfied in [false, true] {
        let models = logged(Script {
            never_satisfied,
            ..Script::default()
        })
        .0;
        assert_within_estimate(&TestBook::new(2_400), &models);
        assert_within_estimate(&TestBook::at("evaluate"), &models);
    }
}
