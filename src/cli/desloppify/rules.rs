//! `--list` and `--explain`.

use crate::api::lint::{Explanation, RuleList};
use crate::cli::outcome::Outcome;
use crate::cli::page::{Page, Tone, mark};
use crate::command::Command;
use crate::lint::Rule;

const SCORE: &str = "The score is the weighted number of stock phrases in a thousand words. Each hit shows \
    its share as `points`.";

pub fn list(list: RuleList) -> Outcome {
    let (count, explain) = (list.rules.len(), Command::DesloppifyExplain);
    let message = format!("{count} rules. `{explain}` explains one.");
    Outcome::success(&list).message(&message).view(move |page| {
        for pack in &list.packs {
            page.heading(&pack.name);
            page.paragraph(2, Tone::Faint.on(&pack.about));
            let rows = pack.rules.iter().map(|rule| {
                let (id, effect) = (Tone::Accent.on(&rule.id), Tone::Faint.on(rule.effect()));
                vec![id, effect, rule.phrase.as_str().into()]
            });
            page.table(&["", "", ""], rows);
        }
        page.gap();
        page.line(message);
    })
}

pub fn explanation(explanation: Explanation) -> Outcome {
    let outcome = Outcome::success(&explanation);
    match explanation {
        Explanation::Score { why, instead, .. } => {
            outcome.messages([SCORE, why, instead].map(String::from))
        }
        Explanation::Rule(rule) => {
            let reasons = [rule.why.clone(), rule.instead.clone()].into_iter();
            let outcome = outcome.messages(reasons.filter(|text| !text.is_empty()));
            outcome.view(move |page| show_rule(page, &rule))
        }
    }
}

fn show_rule(page: &mut Page, rule: &Rule) {
    page.spans([
        Tone::Strong.on(&rule.id),
        Tone::Faint.on(format!("  {} · {}", rule.pack, rule.effect())),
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
