//! Finds a program as the Windows shell does. The standard library tries only `.exe`, and so
//! misses the `.cmd` files that npm installs.

use std::path::{Path, PathBuf};

use super::Environment;

const USUAL_EXTENSIONS: &str = ".COM;.EXE;.BAT;.CMD";

/// The first file that `program` names, with an extension from `PATHEXT`. A bare name is looked for
/// on `PATH`, but never in a relative folder, which could lie in a stranger's book.
pub fn find(
    program: &Path,
    environment: &Environment,
    is_file: impl Fn(&Path) -> bool,
) -> Option<PathBuf> {
    let extensions = list(environment, "PATHEXT").unwrap_or_else(|| split(USUAL_EXTENSIONS));
    let name = program.file_name()?.to_str()?;
    let has = |extension: &&str| name.to_lowercase().ends_with(&extension.to_lowercase());
    let names = match extensions.iter().any(has) {
        true => vec![name.to_owned()],
        false => Vec::from_iter(
            extensions
                .iter()
                .map(|extension| format!("{name}{extension}")),
        ),
    };
    let folders = match program.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => vec![folder],
        _ => (list(environment, "PATH")?.into_iter().map(Path::new))
            .filter(|folder| folder.is_absolute())
            .collect(),
    };
    (folders.iter())
        .flat_map(|folder| names.iter().map(|name| folder.join(name)))
        .find(|path| is_file(path))
}

/// Windows ignores the case of a variable's name, and usually spells this one `Path`.
fn list<'a>(environment: &'a Environment, name: &str) -> Option<Vec<&'a str>> {
    let mut names = environment.variables.keys();
    let name = names.find(|known| known.eq_ignore_ascii_case(name))?;
    environment.get(name).map(split)
}

fn split(list: &str) -> Vec<&str> {
    let entries = list.split(';').map(|entry| entry.trim_matches([' ', '"']));
    entries.filter(|entry| !entry.is_empty()).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn folders_are_searched_in_order_for_each_extension() {
        let files = [
            "/npm/tool",
            "/npm/tool.CMD",
            "/bin/tool.EXE",
            "/bin/a.b.EXE",
            "/bin/b.PY",
            "here/c.EXE",
        ];
        let found = |program: &str, extensions: &str| {
            let variables = [("Path", "here;;\"/npm\";/bin"), ("PATHEXT", extensions)];
            let is_file = |path: &Path| files.iter().any(|file| path == Path::new(file));
            find(Path::new(program), &Environment::of(&variables), is_file)
        };
        for (program, extensions, path) in [
            ("tool", "", Some("/npm/tool.CMD")),
            ("tool", ".EXE", Some("/bin/tool.EXE")),
            ("tool.EXE", "", Some("/bin/tool.EXE")),
            ("/bin/tool", "", Some("/bin/tool.EXE")),
            ("a.b", "", Some("/bin/a.b.EXE")),
            ("b", ".EXE;.PY", Some("/bin/b.PY")),
            ("b", "", None),
            ("c", "", None),
        ] {
            assert_eq!(
                found(program, extensions),
                path.map(PathBuf::from),
                "{program}"
            );
        }
    }
}
