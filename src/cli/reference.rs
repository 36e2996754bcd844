//! Keeps the manual in step with the grammar.

use std::path::Path;

use clap::error::ErrorKind::{ArgumentConflict, InvalidSubcommand, UnknownArgument};
use clap::{Arg, Command, CommandFactory, Parser};
use regex::Regex;
use walkdir::WalkDir;

use super::args::Arguments;

const UNEXPLAINED: &str = "UNEXPLAINED";

fn page() -> String {
    let mut root = Arguments::command();
    root.build();
    let mut page = "# Commands\n\nGenerated from the program's own help. To refresh it, run\n\
                    `NOVEL_BLESS=1 cargo test --lib reference`.\n\nEvery command takes:\n"
        .to_owned();
    page += &table(root.get_arguments().filter(|arg| arg.is_global_set()));
    root.get_subcommands()
        .for_each(|command| describe(command, &mut page));
    page
}

fn describe(command: &Command, page: &mut String) {
    if command.get_name() == "help" || command.is_hide_set() {
        return;
    }
    let name = command.get_bin_name().unwrap();
    let level = "#".repeat(name.split(' ').count());
    let usage = command
        .clone()
        .render_usage()
        .to_string()
        .replace("Usage: ", "")
        .replace("\n       ", "\n    ");
    *page += &format!(
        "\n{level} {name}\n\n{}.\n\n    {usage}\n",
        command.get_about().unwrap()
    );
    *page += &table(
        command
            .get_arguments()
            .filter(|arg| !arg.is_global_set() && !arg.is_hide_set() && arg.get_id() != "help"),
    );
    command
        .get_subcommands()
        .for_each(|inner| describe(inner, page));
}

fn table<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let rows = arguments.map(|arg| {
        let mut help = arg
            .get_help()
            .map_or(UNEXPLAINED.to_owned(), ToString::to_string);
        if arg.get_action().takes_values() {
            let choices: Vec<String> = arg
                .get_possible_values()
                .iter()
                .map(|v| v.get_name().to_owned())
                .collect();
            if !choices.is_empty() {
                help += &format!(" [one of: {}]", choices.join(", "));
            }
            if let [default] = arg.get_default_values() {
                help += &format!(" [default: {}]", default.display());
            }
        }
        format!("| `{arg}` | {} |\n", help.replace('|', "\\|"))
    });
    match rows.collect::<String>() {
        rows if rows.is_empty() => rows,
        rows => format!("\n| Argument | Meaning |\n|---|---|\n{rows}"),
    }
}

#[test]
fn the_command_reference_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");
    if std::env::var_os("NOVEL_BLESS").is_some() {
        std::fs::write(path, page()).unwrap();
    }
    assert!(!page().contains(UNEXPLAINED), "an argument has no help");
    let stale = std::fs::read_to_string(path).unwrap() != page();
    assert!(!stale, "run `NOVEL_BLESS=1 cargo test --lib reference`");
}

/// The `novel` commands on a page: lines of a code block, and spans of code in the text.
fn commands_shown(page: &str) -> Vec<String> {
    let command = Regex::new(r"(?m)(?:^|^    |^- run: |`|\$\()(novel [^`#|\n]+)").unwrap();
    let page = page.replace("\\\n", " ");
    let found = command.captures_iter(&page);
    found
        .map(|found| found[1].trim_end_matches('…').to_owned())
        .collect()
}

#[test]
fn the_manual_and_the_skill_show_only_commands_that_exist() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = ["README.md", "docs", "references/skill"]
        .into_iter()
        .flat_map(|place| WalkDir::new(root.join(place)))
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .filter(|path| !path.ends_with("commands.md"));
    let shown = pages.flat_map(|path| commands_shown(&std::fs::read_to_string(path).unwrap()));
    let shown = Vec::from_iter(shown);
    assert!(shown.len() > 80);
    // A page may leave out an argument, or put a name such as N for its value.
    let is_wrong = |line: &&String| {
        let refusal = Arguments::try_parse_from(shlex::split(line).unwrap()).err();
        matches!(
            refusal.map(|error| error.kind()),
            Some(UnknownArgument | InvalidSubcommand | ArgumentConflict)
        )
    };
    assert_eq!(shown.iter().find(is_wrong), None);
}

#[test]
fn every_suggested_command_parses() {
    use crate::command::{Command as Suggested, GateFlags};

    let id = || "chapter-03/evaluate/2@9f2c41".to_owned();
    for command in <Suggested as strum::IntoEnumIterator>::iter() {
        // Any other default, a zero or an empty word, is as good to the grammar as a real value.
        let command = match command {
            Suggested::StateSetGate(_) => {
                Suggested::StateSetGate(GateFlags(vec![(30, true), (80, false)]))
            }
            Suggested::StateReconcileEncoding(_) => {
                Suggested::StateReconcileEncoding("windows-1252".into())
            }
            Suggested::Retry(_) => Suggested::Retry(id()),
            Suggested::Submit(_) => Suggested::Submit(id()),
            Suggested::SubmitFile(_) => Suggested::SubmitFile(id()),
            other => other,
        };
        let line = command
            .to_string()
            .replace(" N", " 1")
            .replace("''", "word");
        if let Err(error) = Arguments::try_parse_from(shlex::split(&line).unwrap()) {
            assert_eq!(
                error.kind(),
                clap::error::ErrorKind::DisplayHelp,
                "{line}: {error}"
            );
        }
    }
}
