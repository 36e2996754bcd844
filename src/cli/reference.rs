//! Keeps `docs/commands.md` in step with the grammar.

use clap::{Arg, Command, CommandFactory};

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
