//! Every prompt, view and result key over two recorded books, as last reviewed. After a deliberate
//! change, run the tests with `INSTA_UPDATE=always` and read the diff.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::{Captures, Regex};
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::support::{Ran, Scratch};

const ANOTHER_CHAPTER: &str =
    "# Chapter 5\n\nThe band went home by the coast road.\n\n# Acknowledgements\n\nThanks, all.\n";

/// Run in order on a finished book, so the commands that change it come last.
const COMMANDS: &[&str] = &[
    "status",
    "next",
    "done",
    "done --strict",
    "wordcount",
    "state check",
    "compile --check",
    "compile --format epub",
    "report",
    "desloppify",
    "desloppify --chapter 2 --all",
    "desloppify --explain score",
    "gate status",
    "gate thresholds",
    "gate history 1",
    "gate systemic",
    "gate 1",
    "gate all --evaluate-only",
    "qa status",
    "qa",
    "history",
    "history 1",
    "history show premise.md 1",
    "chapter impact 1",
    "doctor",
    "run",
    "run --estimate --target-word-count 60000 --price 2,10",
    "import book.epub --dry-run",
    "import more.md --dry-run",
    "import --update book.epub --dry-run",
    "edit --estimate --price 2,10",
    "review",
    "compile --format docx --notes",
    "gate all --continuity-only",
    "rename Bryn Owen --dry-run",
    "snapshot first",
    "snapshot list",
    "gate --estimate",
    "stauts",
    "skill install",
    "compile",
    "state reconcile",
    "state recount",
    "state set-cursor --chapter 2",
    "state set-fangirl --last-chapter 4",
    "state set-critic-pass --pass 1",
    "state set-gate --knitting-30",
    "state complete-final-pass",
    "state advance-phase",
    "qa --chapter 1 --measure-only",
    "gate set genesis_floor 9.5",
    "gate 1 --evaluate-only",
    "gate accept 1 --why good",
    "gate reset 2",
    "gate calibrate",
    "state set-target --words 9000",
    "waive length --why short",
    "chapter lock 1",
    "chapter retitle 2 Skegness",
    "history diff 2",
    "history restore 2 1",
    "chapter move 4 3",
    "chapter add Coda",
    "chapter merge 2 3",
    "chapter remove 4",
    "retry premise@000000",
    "submit premise@000000 --file report.html",
    "done --strict",
    "status",
    "next",
    "snapshot restore first",
    "rename Bryn Owen",
    "history 1",
    "note 'Less about the weather.'",
    "note list",
    "run",
    "note withdraw note-1",
    "approve",
    "revise 2 'Make it sharper.' --suggest",
    "edit",
    "ask 'Who drives?'",
    "pitch",
];

const DEMO: &str = "references/demo";
/// A book at the classic effort, which has every kind of record, as release 1.0 recorded it.
const RELEASE_1: &str = "tests/stored/release-1-recording";

/// Starts the book that was recorded in `folder`, and returns the path of its replies.
fn start(scratch: &Scratch, folder: &str) -> PathBuf {
    let recording = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let start = std::fs::read_to_string(recording.join("start.toml")).unwrap();
    let mut init = scratch.command("state init");
    for (key, value) in &toml::from_str::<toml::Table>(&start).unwrap() {
        let value = value.as_str().map_or(value.to_string(), str::to_owned);
        init.arg(format!("--{}={value}", key.replace('_', "-")));
    }
    assert!(init.output().unwrap().status.success());
    recording.join("replies")
}

/// Once the demo has been shown, the book that the other commands work on is made beside it.
fn after(command: &str, ran: &Ran, scratch: &Scratch) {
    if command.starts_with("demo") {
        assert_eq!(ran.code, 0, "{ran:?}");
        let provider = format!("--provider=replay:{}", start(scratch, RELEASE_1).display());
        let replayed = scratch.command("run").arg(provider).output().unwrap();
        assert!(replayed.status.success(), "{replayed:?}");
        scratch
            .run("compile --format epub --output book.epub")
            .expect(0);
        scratch.write("more.md", ANOTHER_CHAPTER);
    }
}

#[test]
#[cfg_attr(
    not(target_os = "linux"),
    ignore = "the views hold paths, whose length and separators vary"
)]
fn views_of_the_demo_book() {
    let scratch = Scratch::new();
    let time = Regex::new(r"\d{4}-\d\d-\d\d( \d\d:\d\d)?|\b[0-9a-f]{6}\.txt").unwrap();
    let mut transcript = String::new();
    for command in ["demo"].iter().chain(COMMANDS) {
        let ran = scratch.run(&format!("{command} --human"));
        after(command, &ran, &scratch);
        let (code, stdout, stderr) = (ran.code, ran.stdout, ran.stderr);
        transcript += &format!("$ novel {command}\n{stderr}{stdout}[exit {code}]\n\n");
    }
    let transcript = transcript.replace(scratch.root().to_str().unwrap(), "~");
    let too_wide: Vec<&str> = transcript.lines().filter(|line| !fits(line)).collect();
    assert_eq!(too_wide, [""; 0]);
    insta::assert_snapshot!(time.replace_all(&transcript, "[time]"));
}

/// Only a line that is one command or one path may pass 80 columns.
fn fits(line: &str) -> bool {
    let text = line.trim().trim_start_matches(['$', ' ', '`']);
    line.width() <= 80 || text.starts_with("novel ") || !text.contains(' ')
}

/// A later release may add keys, and may never lose one.
#[test]
fn result_keys_of_the_demo_book() {
    let scratch = Scratch::new();
    let mut transcript = String::new();
    for command in ["demo"].iter().chain(COMMANDS) {
        let ran = scratch.run(command);
        after(command, &ran, &scratch);
        let mut keys = BTreeSet::new();
        collect_keys(&ran.expect(ran.code), "", &mut keys);
        let keys = Vec::from_iter(keys).join("\n  ");
        transcript += &format!("novel {command} [exit {}]\n  {keys}\n", ran.code);
    }
    insta::assert_snapshot!(transcript);
}

fn collect_keys(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    match value {
        Value::Object(object) if !path.ends_with(".schema") && !object.is_empty() => {
            let (nested, plain): (Vec<_>, Vec<_>) = object.iter().partition(|(_, inner)| {
                inner.is_object() || inner.get(0).is_some_and(Value::is_object)
            });
            let plain = BTreeSet::from_iter(plain.iter().map(|(key, _)| key.as_str()));
            keys.insert(format!("result{path}: {}", Vec::from_iter(plain).join(" ")));
            for (key, inner) in nested {
                collect_keys(inner, &format!("{path}.{key}"), keys);
            }
        }
        Value::Array(items) => (items.iter()).for_each(|item| collect_keys(item, path, keys)),
        _ => drop(keys.insert(format!("result{path}"))),
    }
}

#[test]
fn prompts_of_the_demo_book() {
    insta::assert_snapshot!(prompts(DEMO));
}

#[test]
fn prompts_of_a_classic_book() {
    insta::assert_snapshot!(prompts(RELEASE_1));
}

/// The book's own words are reduced to their length. The hash in each id covers them.
fn prompts(recording: &str) -> String {
    let scratch = Scratch::new();
    let replies = start(&scratch, recording);
    let mut names = Vec::new();
    let material = Regex::new(r"(?s)(<material name=[^\n]*>)\n(.*?)\n(</material>)").unwrap();
    let mut paragraphs_shown = BTreeSet::new();
    let mut transcript = String::new();
    let mut task = scratch.run("next").expect(0)["task"].take();
    while let Some(id) = task["id"].as_str().map(str::to_owned) {
        let prompt = material.replace_all(task["prompt"].as_str().unwrap(), |found: &Captures| {
            format!("{} {} bytes {}", &found[1], found[2].len(), &found[3])
        });
        transcript += &format!("==== {id}\n\n");
        for paragraph in prompt.trim_end().split("\n\n") {
            let opening = &paragraph[..paragraph.floor_char_boundary(40)];
            transcript += &match paragraphs_shown.insert(paragraph.to_owned()) {
                false if paragraph.len() > 120 => format!("[as above: {opening:?}]\n\n"),
                _ => format!("{paragraph}\n\n"),
            };
        }
        let name = id.split('@').next().unwrap().replace('/', ".");
        names.push(name.clone());
        let file = match names.iter().filter(|asked| **asked == name).count() {
            1 => format!("{name}.txt"),
            time => format!("{name}~{time}.txt"),
        };
        let reply = std::fs::read_to_string(replies.join(file));
        let submitted = scratch.feed(&format!("submit {id}"), &reply.unwrap_or_default());
        task = submitted.expect(0)["task"].take();
    }
    scratch.run("done --strict").expect(0);
    transcript
}
