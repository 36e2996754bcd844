//! Caps, the ledger, the cacheable prefix and the estimate.

use std::collections::BTreeSet;

use super::*;
use crate::provider::{Money, Usage};
use crate::roles::tokens;
use crate::run::Shortfall;

#[test]
fn a_cap_holds_even_when_every_reply_uses_all_it_may_and_across_restarts() {
    let greedy = staff_of(|request| {
        let usage = Some(Usage::uncached(tokens(&request.prompt()) as u64, request.max_output_tokens));
        Ok(Reply { usage, ..scripted(&Script::default(), request) })
    });
    let mut bench = Bench { jobs: 4, ..Bench::new(2_400) };
    for dollars in [0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0] {
        bench.caps.cost = Some(Money::from(dollars));
        assert!(matches!(bench.pause(&greedy), Pause::Cap(Shortfall::Cost { .. })));
        let spent = bench.spent();
        assert!((dollars - 0.25..=dollars).contains(&spent.cost.into()), "{spent:?}");
        bench.pause(&greedy);
        assert_eq!(bench.spent(), spent);
    }
    let cap = bench.spent().usage.total() + 50_000;
    bench.caps = Caps { cost: None, tokens: Some(cap) };
    assert!(matches!(bench.pause(&greedy), Pause::Cap(Shortfall::Tokens { .. })));
    assert!((cap - 30_000..=cap).contains(&bench.spent().usage.total()));
}

#[test]
fn the_ledger_splits_the_bill_by_role_and_chapter() {
    let bench = Bench { max_tasks: Some(1), ..Bench::at("scene") };
    let usage = Usage { cached_tokens: 600, ..Usage::uncached(1_000, 500) };
    bench.pause(&staff_of(move |request| Ok(Reply { usage: Some(usage), ..scripted(&Script::default(), request) })));
    let spend = bench.project().read(spend::of).unwrap();
    let tally = Tally { calls: 1, usage, cost: Money::from(0.007), ..Tally::default() };
    assert_eq!(spend.total, tally);
    assert_eq!(spend.by_role, [(Role::Writer, tally)].into());
    assert_eq!(spend.by_chapter, [("01".to_owned(), tally)].into());
}
