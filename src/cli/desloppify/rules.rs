//! `--list` and `--explain`.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Tone, mark};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::lint::{Level, Linter, Pack, Rule, SCORE_INSTEAD, SCORE_RULE, SCORE_WHY};

/// The linter's packs, and on request the built-in ones that it leaves out.
pub fn packs(linter: &Linter, with_built_in: bool) -> Vec<Arc<Pack>> {
    let mut packs = linter.packs().to_vec();
    for pack in Pack::all_built_in().into_iter().filter(|_| with_built_in) {
        if !packs.iter().any(|known| Arc::ptr_eq(known, &pack)) {
            packs.push(pack);
        }
    }
    packs
}

pub fn list(packs: Vec<Arc<Pack>>) -> Outcome {
    let rules = packs
        .iter()
        .flat_map(|pack| pack.rules.iter().map(|rule| described(pack, rule)));
    let rules: Vec<Value> = rules.collect();
    let message = format!(
        "{} rules. `{}` explains one.",
        rules.len(),
        Command::DesloppifyExplain
    );
    Outcome::success(json!({"rules": rules}))
        .message(&message)
        .view(move |page| {
            for pack in &packs {
                page.heading(&pack.name);
                page.paragraph(2, Tone::Faint.on(&pack.about));
                let row = |rule: &Rule| {
                    vec![
                        Tone::Accent.on(&rule.id),
                        Tone::Faint.on(rule.standing()),
                        rule.phrase.as_str().into(),
                    ]
                };
                page.table(&["", "", ""], pack.rules.iter().map(row));
            }
            page.gap();
            page.line(message);
        })
}

/// The id of a hit explains its rule.
pub fn explain(packs: &[Arc<Pack>], id: &str) -> Result<Outcome> {
    if id == SCORE_RULE {
        let result = json!({"rule": {"rule_id": id, "level": Level::Error, "why": SCORE_WHY, "instead": SCORE_INSTEAD}});
        let what = "The score is the weighted number of tells in a thousand words. Each hit shows its share as `points`.";
        return Ok(
            Outcome::success(result).messages([what, SCORE_WHY, SCORE_INSTEAD].map(String::from))
        );
    }
    let is_named =
        |rule: &Rule| rule.id == id || id.rsplit_once('@').is_some_and(|(name, _)| name == rule.id);
    let mut places = packs
        .iter()
        .filter_map(|pack| Some((pack.clone(), pack.rules.iter().position(is_named)?)));
    let Some((pack, index)) = places.next() else {
        return Err(Error::usage(
            format!("there is no rule `{id}`"),
            format!("`{}` shows them all.", Command::DesloppifyList),
        ));
    };
    let rule = &pack.rules[index];
    let outcome = Outcome::success(json!({"rule": described(&pack, rule)}));
    let outcome = outcome.messages(
        [rule.why.clone(), rule.instead.clone()]
            .into_iter()
            .filter(|text| !text.is_empty()),
    );
    Ok(outcome.view(move |page| explanation(page, &pack, &pack.rules[index])))
}

fn described(pack: &Pack, rule: &Rule) -> Value {
    json!({
        "rule_id": rule.id,
        "pack": pack.name,
        "phrase": rule.phrase,
        "level": rule.level,
        "scope": rule.scope,
        "threshold": rule.allowance.threshold,
        "basis": rule.allowance.basis,
        "weight": rule.weight,
        "why": rule.why,
        "instead": rule.instead,
        "matches": rule.matches,
        "ignores": rule.ignores,
    })
}

fn explanation(page: &mut Page, pack: &Pack, rule: &Rule) {
    page.spans([
        Tone::Strong.on(&rule.id),
        Tone::Faint.on(format!("  {} · {}", pack.name, rule.standing())),
    ]);
    for (title, text) in [
        ("Looks for", &rule.phrase),
        ("Why", &rule.why),
        ("Instead", &rule.instead),
    ] {
        if !text.is_empty() {
            page.heading(title);
            page.paragraph(2, text);
        }
    }
    page.gap();
    let examples = rule.matches.iter().map(|example| (false, example));
    for (is_fine, example) in examples.chain(rule.ignores.iter().map(|example| (true, example))) {
        page.spans([
            "  ".into(),
            mark(is_fine),
            format!(" {}", example.replace("\n\n", " ¶ ")).into(),
        ]);
    }
}
