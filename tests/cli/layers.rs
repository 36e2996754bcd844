//! The source keeps the shape that `docs/architecture.md` describes.

use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// Each file of the product by its path under `src/`, without its tests and comments.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = WalkDir::new(&root).into_iter().filter_map(|entry| {
        let path = entry.unwrap().into_path();
        let name = path
            .strip_prefix(&root)
            .unwrap()
            .to_str()?
            .replace('\\', "/");
        let is_test = ["test", "fixtures", "/reference"]
            .iter()
            .any(|word| name.contains(word));
        (name.ends_with(".rs") && !is_test).then(|| (name, std::fs::read_to_string(path).unwrap()))
    });
    let product = |(name, source): (String, String)| {
        let lines = source
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .lines();
        let code = lines.filter(|line| !line.trim_start().starts_with("//"));
        (name, Vec::from_iter(code).join("\n"))
    };
    files.map(product).collect()
}

/// The imports that do not point down the table under `heading`, among the modules in `folder`.
fn upward_imports(heading: &str, folder: &str, parent: &str) -> Vec<String> {
    let page = include_str!("../../docs/architecture.md");
    let rows = page
        .split(heading)
        .nth(1)
        .unwrap()
        .split("\n#")
        .next()
        .unwrap()
        .lines();
    let rows = Vec::from_iter(rows.filter_map(|row| row.split('|').nth(1)));
    let layer = |module: &str| {
        rows.iter()
            .position(|row| row.contains(&format!("`{module}`")))
    };
    let import = Regex::new(&format!(r"\b{parent}::(\w+|\{{[^}}]*)")).unwrap();

    let mut upward = Vec::new();
    for (name, source) in sources() {
        let module = name
            .strip_prefix(folder)
            .and_then(|rest| rest.split(['/', '.']).next());
        let Some(module) = module.filter(|module| !["lib", "main", "mod"].contains(module)) else {
            continue;
        };
        let own = layer(module).unwrap_or_else(|| panic!("{module} is not in the table"));
        for found in import.captures_iter(&source) {
            let used = found[1].split(|c: char| !c.is_alphanumeric());
            let above =
                used.filter(|used| *used != module && layer(used).is_some_and(|it| it <= own));
            upward.extend(above.map(|used| format!("{name} uses {used}")));
        }
    }
    upward
}

/// The files that `is_checked` likes and in which `pattern` occurs.
fn files_with(pattern: &str, is_checked: fn(&str) -> bool) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let found = sources().into_iter().filter(|(name, _)| is_checked(name));
    let found =
        found.filter_map(|(name, code)| Some(format!("{name}: {}", pattern.find(&code)?.as_str())));
    found.collect()
}

#[test]
fn imports_point_down_the_tables() {
    assert_eq!(upward_imports("## Modules", "", "crate"), [""; 0]);
    assert_eq!(upward_imports("### Stages", "stages/", "stages"), [""; 0]);
}

#[test]
fn the_command_line_only_parses_calls_and_prints() {
    let use_case = r"json!|\.(read|change|create)\(\s*\||\b(book::|&|&mut )Book\b|set_current_dir";
    assert_eq!(
        files_with(use_case, |name| name.starts_with("cli/")),
        [""; 0]
    );
}

#[test]
fn no_suggested_command_is_spelt_outside_their_list() {
    let spelt =
        r#"`novel [a-z]|("|: )novel (chapter|gate|history|next|qa|run|state|submit|waive) [^<]"#;
    assert_eq!(files_with(spelt, |name| name != "command.rs"), [""; 0]);
}
