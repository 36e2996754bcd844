//! Generates docs/rules.md from the built-in packs, and fails when the page is stale.

use std::fmt::Write;
use std::path::Path;

use super::pack::Pack;
use super::rule::{Rule, Scope};

const INTRODUCTION: &str = "\
# Rules

The built-in rules of `novel desloppify`. [Linting](linting.md) explains allowances, weights and the
score. This page is generated from `references/packs/` by `NOVEL_BLESS=1 cargo test --lib reference`.
";

fn page() -> Result<String, std::fmt::Error> {
    let mut page = INTRODUCTION.to_owned();
    for pack in Pack::all_built_in() {
        writeln!(page, "\n## {}\n\n{}", pack.name, pack.about)?;
        for rule in &pack.rules {
            section(&mut page, rule)?;
        }
    }
    Ok(page)
}

fn section(page: &mut String, rule: &Rule) -> std::fmt::Result {
    let scope = match rule.scope {
        Scope::All => "",
        Scope::Narration => ", in narration",
        Scope::Dialogue => ", in dialogue",
        Scope::Ending => ", in the last lines of a scene",
    };
    let gate = rule
        .gate
        .map_or(String::new(), |pattern| format!(", gate pattern {pattern}"));
    writeln!(page, "\n### `{}`\n", rule.id)?;
    writeln!(page, "*{}* ({}{scope}{gate})\n", rule.phrase, rule.effect())?;
    writeln!(page, "{} {}", rule.why, rule.instead)?;
    for (label, examples) in [
        ("\n- Marked:", &rule.matches),
        ("- Left alone:", &rule.ignores),
    ] {
        if let Some(example) = examples.first() {
            writeln!(page, "{label} {example}")?;
        }
    }
    Ok(())
}

#[test]
fn the_rule_reference_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules.md");
    let page = page().unwrap();
    if std::env::var_os("NOVEL_BLESS").is_some() {
        fs_err::write(&path, &page).unwrap();
    }
    let written = fs_err::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(
        written == page,
        "stale: run `NOVEL_BLESS=1 cargo test --lib reference`"
    );
}
