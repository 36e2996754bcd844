//! Sets the engine's books against plain drafts of the same premises, by `novel compare`.
//!
//!     cargo bench --bench quality -- FOLDER [FLAGS]
//!
//! The flags, such as `--provider SPEC`, go to every command. Books are written at the `standard`
//! effort, unless `NOVEL_EFFORT` names another. With no provider, each folder stops at a task for
//! `novel next` and `novel submit`; run this again when they are answered.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Premises {
    book: Vec<Premise>,
}

#[derive(Deserialize)]
struct Premise {
    name: String,
    genre: String,
    words: usize,
    premise: String,
    #[serde(default)]
    held_out: bool,
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|word| word != "--bench");
    let Some(folder) = arguments.next() else {
        println!("Skipped: this benchmark needs a folder, and a model or someone to answer.");
        return Ok(());
    };
    let flags = Vec::from_iter(arguments);
    let premises: Premises = toml::from_str(include_str!("premises.toml"))?;
    println!(
        "| Premise | Words, ours and plain | Tokens a word | Readings | Ours wins on | Plain wins on |"
    );
    println!("|---|---|---|---|---|---|");
    let mut totals = [(0, 0); 2];
    for premise in &premises.book {
        let Some(result) = measure(premise, &Path::new(&folder).join(&premise.name), &flags)?
        else {
            continue;
        };
        println!("{}", row(premise, &result));
        let (won, read) = &mut totals[usize::from(premise.held_out)];
        for reading in list(&result["readings"]) {
            *won += usize::from(reading["preferred"] == "a");
            *read += 1;
        }
    }
    for ((won, read), name) in totals.into_iter().zip(["Tuned on", "Held out"]) {
        println!("\n{name}: ours was preferred in {won} of {read} readings.");
    }
    Ok(())
}

/// `None` while any step waits for a reply.
fn measure(premise: &Premise, folder: &Path, flags: &[String]) -> Result<Option<Value>> {
    let words = premise.words.to_string();
    let run = [
        "run",
        "--premise",
        &premise.premise,
        "--genre",
        &premise.genre,
        "--target-word-count",
        &words,
    ];
    let effort = std::env::var("NOVEL_EFFORT").unwrap_or("standard".to_owned());
    let ours = novel(
        &folder.join("ours"),
        &[&run[..], &["--effort", &effort]].concat(),
        flags,
    )?;
    let plain = novel(
        &folder.join("plain"),
        &[&run[..], &["--plain"]].concat(),
        flags,
    )?;
    match ours.and(plain) {
        Some(_) => novel(
            &folder.join("judge"),
            &["compare", "../ours", "../plain"],
            flags,
        ),
        None => Ok(None),
    }
}

/// A book that ends with decisions is compared as it stands, since no person may help it.
fn novel(folder: &Path, command: &[&str], flags: &[String]) -> Result<Option<Value>> {
    std::fs::create_dir_all(folder)?;
    let mut novel = Command::new(env!("CARGO_BIN_EXE_novel"));
    novel
        .current_dir(folder)
        .args(command)
        .args(flags)
        .env_remove("NOVEL_OUTPUT");
    let output = novel.stderr(Stdio::inherit()).output()?;
    let mut envelope: Value = serde_json::from_slice(&output.stdout)?;
    let (code, said) = (
        output.status.code().context("novel was killed")?,
        &envelope["messages"],
    );
    ensure!(![2, 3].contains(&code), "{}: {said}", folder.display());
    if code == 1 {
        eprintln!("{} waits: {said}", folder.display());
    }
    Ok((code != 1).then(|| envelope["result"].take()))
}

fn row(premise: &Premise, result: &Value) -> String {
    let number = |side: &str, key: &str| result[side][key].as_f64().unwrap_or(f64::NAN);
    let [words, rate] = [
        format!("{}, {}", number("a", "words"), number("b", "words")),
        ["a", "b"]
            .map(|side| format!("{:.1}", number(side, "tokens") / number(side, "words")))
            .join(", "),
    ];
    let readings = list(&result["readings"]).map(|reading| match reading["preferred"].as_str() {
        Some("a") => format!("ours ({})", word(&reading["margin"])),
        Some(_) => format!("plain ({})", word(&reading["margin"])),
        None => "neither".to_owned(),
    });
    let [won, lost] = ["a", "b"].map(|side| {
        let criteria = list(&result["criteria"]).filter(|judged| judged["preferred"] == side);
        Vec::from_iter(criteria.map(|judged| word(&judged["criterion"]))).join(", ")
    });
    let (genre, readings) = (&premise.genre, Vec::from_iter(readings).join(", "));
    let held_out = if premise.held_out { ", held out" } else { "" };
    format!("| {genre}{held_out} | {words} | {rate} | {readings} | {won} | {lost} |")
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn word(value: &Value) -> String {
    value.as_str().unwrap_or_default().replace('_', " ")
}
