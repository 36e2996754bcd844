//! Caps, the ledger, the cacheable prefix and the estimate.

use std::collections::BTreeSet;

use super::*;
use crate::book::state::{Chapter, Phase};
use crate::book::{Book, Effort};
use crate::provider::{Money, Usage};
use crate::run::estimate::{Estimator, Intent, Remaining};
use crate::testing::{Dice, imported, passage};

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

/// Calls, tokens and millionths of a dollar, once the rest of the book is added to its bill: the
/// low end, the likely figure and the high end.
fn forecast(book: &TestBook, models: &Models, options: BookOptions) -> [[u64; 3]; 3] {
    let intent = Intent {
        options,
        ..Intent::default()
    };
    let remaining = book
        .project()
        .must_read(|book| Remaining::of(book, &intent));
    let range = Estimator { models }.range(&remaining);
    range.map(|end| measures(end.into_values().fold(book.spent(), Tally::plus)))
}

fn measures(tally: Tally) -> [u64; 3] {
    [
        tally.calls,
        tally.usage.total(),
        (f64::from(tally.cost) * 1e6) as u64,
    ]
}

/// Finishes the book as far as the script can, and checks the bill against the forecast.
fn assert_within_estimate(book: &TestBook, models: &Models) {
    let [low, likely, high] = forecast(book, models, BookOptions::default());
    let is_begun = book.project().must_read(Book::words) > 0;
    book.run(models).unwrap();
    let real = measures(book.spent());
    println!("calls, tokens, millionths of a dollar: {real:?} in {low:?}, {likely:?}, {high:?}");
    assert!((0..3).all(|n| (low[n]..=high[n]).contains(&real[n])));
    assert!(is_begun || high[2] <= 3 * low[2]);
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
fn a_book_at_each_effort_stays_within_its_estimate() {
    for effort in [
        Effort::Draft,
        Effort::Standard,
        Effort::Best,
        Effort::Classic,
    ] {
        let book = TestBook::new(2_400);
        let set = |book: &mut Book| book.set_config("effort", &effort.to_string());
        book.project().change(set).unwrap();
        assert_within_estimate(&book, &logged(Script::default()).0);
    }
}

#[test]
fn a_half_written_book_stays_within_its_estimate_and_then_has_nothing_left() {
    let (book, models) = (TestBook::at("evaluate"), logged(Script::default()).0);
    assert_within_estimate(&book, &models);
    let left = forecast(&book, &models, BookOptions::default());
    assert_eq!(left, [measures(book.spent()); 3]);
}

#[test]
fn an_imported_book_is_charged_for_its_plans_and_only_for_the_changes_that_are_allowed() {
    let (book, models) = (TestBook::new(2_400), logged(Script::default()).0);
    let import = |book: &mut Book| {
        book.state_mut().enter(Phase::Drafting);
        book.state_mut().set_cursor(1, 0, 0);
        for (number, slug) in (1..).zip(["ebb", "flood"]) {
            let chapter = Chapter::new(number, slug.to_owned(), slug.to_owned(), 1_200);
            book.state_mut().chapters.push(chapter);
            book.write_draft(number, passage(&mut Dice::from(slug), 1_200))?;
            book.set_meta(number, imported())?;
        }
        Ok(())
    };
    book.project().change(import).unwrap();
    let likely_cost = |allow_edits, allow_rewrite| {
        let options = BookOptions {
            allow_edits,
            allow_rewrite,
            ..BookOptions::default()
        };
        forecast(&book, &models, options)[1][2]
    };
    assert!(likely_cost(false, false) < likely_cost(true, false));
    assert!(likely_cost(true, false) < likely_cost(true, true));
    assert_within_estimate(&book, &models);
}
