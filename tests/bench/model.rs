//! The tests' scripted model, writing the benchmark's prose, at the real command line.

#[path = "../../src/testing/drafting.rs"]
mod drafting;
#[path = "../../src/testing/gate.rs"]
mod gate;
#[path = "../../src/testing/planning.rs"]
mod planning;
#[path = "../../src/testing/qa.rs"]
mod qa;
#[path = "../../src/testing/script.rs"]
mod script;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use self::script::{Asked, Script};
use crate::measure::{NOVEL, empty};
use crate::prose::{Dice, passage, sentences};

/// Answers tasks and settles decisions until `stop` likes a task's id, or nothing is left.
pub fn write_until(book: &Path, chapters: usize, stop: impl Fn(&str) -> bool) -> Result<()> {
    let script = Script {
        chapters: Some(chapters),
        ..Script::default()
    };
    let mut ahead = call(book, &["next"], "")?;
    let mut settled = Vec::new();
    loop {
        let task = &ahead["task"];
        ahead = if let Some(id) = task["id"].as_str() {
            if stop(id) {
                return Ok(());
            }
            let submitted = call(book, &["submit", id], &reply(&script, id, task))?;
            ensure!(
                submitted["task"]["id"] != id,
                "{id}: {}",
                submitted["problems"]
            );
            submitted
        } else if let Some(decision) = ahead["decisions"].get(0) {
            ensure!(!settled.contains(decision), "stuck at {decision}");
            settled.push(decision.clone());
            let line = decision["commands"][0].as_str().and_then(shlex::split);
            call(book, &line.context("a decision has no command")?[1..], "")?;
            call(book, &["next"], "")?
        } else {
            return Ok(());
        };
    }
}

/// Fills a folder with an evaluation of each chapter, which `replay:` gives back at once.
pub fn record_evaluations(folder: &Path, chapters: &[String]) -> Result<()> {
    empty(folder)?;
    for (number, text) in (1..).zip(chapters) {
        for (role, kind, title, name) in [
            ("evaluator", "evaluate", "Chapter", "evaluate.1"),
            ("archivist", "archive", "The chapter", "archive"),
        ] {
            let prompt = format!("<material name=\"{title}\">\n{text}\n</material>");
            let task = json!({"role": role, "kind": kind, "prompt": prompt});
            let name = format!("chapter-{number:02}.{name}.txt");
            fs_err::write(folder.join(&name), reply(&Script::default(), &name, &task))?;
        }
    }
    Ok(())
}

fn reply(script: &Script, id: &str, task: &Value) -> String {
    if task["role"].is_null() {
        return String::new();
    }
    script.answer(&Asked {
        id,
        kind: task["kind"].as_str().unwrap_or_default(),
        chapter: task["chapter"].as_u64().map(|number| number as u32),
        target_words: task["target_words"].as_u64().map(|words| words as usize),
        schema: task.get("schema").filter(|schema| !schema.is_null()),
        prompt: task["prompt"].as_str().unwrap_or_default(),
    })
}

/// The `result` of a command that ends in an outcome, and not in an error.
fn call(book: &Path, arguments: &[impl AsRef<str>], input: &str) -> Result<Value> {
    let mut child = Command::new(NOVEL)
        .args(arguments.iter().map(AsRef::as_ref))
        .current_dir(book)
        .env_remove("NOVEL_OUTPUT")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    child
        .stdin
        .take()
        .context("no pipe")?
        .write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    let mut envelope: Value = serde_json::from_slice(&output.stdout)?;
    ensure!(matches!(output.status.code(), Some(0 | 4)), "{envelope}");
    Ok(envelope["result"].take())
}
