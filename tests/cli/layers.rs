//! Imports point down the table in `docs/architecture.md`.

use std::path::Path;

use walkdir::WalkDir;

#[test]
fn no_module_imports_one_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let rows = page
        .split("## Modules")
        .nth(1)
        .unwrap()
        .lines()
        .filter(|line| line.starts_with("| `"));
    let layers: Vec<&str> = rows.map(|row| row.split('|').nth(1).unwrap()).collect();
    let layer = |module: &str| {
        layers
            .iter()
            .position(|row| row.contains(&format!("`{module}`")))
    };

    let mut upward = Vec::new();
    for entry in WalkDir::new(root.join("src"))
        .into_iter()
        .map(Result::unwrap)
    {
        let path = entry.path().strip_prefix(root.join("src")).unwrap();
        let name = path.to_string_lossy();
        if !name.ends_with(".rs")
            || name.contains("test")
            || ["build.rs", "lib.rs", "main.rs"].contains(&&*name)
        {
            continue;
        }
        let module = name.split(['/', '\\', '.']).next().unwrap();
        let own = layer(module).unwrap_or_else(|| panic!("{module} is not in the table"));
        let source = std::fs::read_to_string(entry.path()).unwrap();
        let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for rest in product.split("crate::").skip(1) {
            let used = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            if layer(used).is_some_and(|theirs| theirs < own) {
                upward.push(format!("{name} uses {used}"));
            }
        }
    }
    assert_eq!(upward, [""; 0]);
}
