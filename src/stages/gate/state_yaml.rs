//! Warns of gate settings in a `STATE.yaml`, where other tools keep them and `novel` does not look.

use std::path::Path;

use super::policy::Policy;
use super::settings::Parameter;
use crate::book::Project;
use crate::command::Command;
use crate::files::Cap;
use crate::text::listed;

const PLACES: [&str; 2] = ["STATE.yaml", "working/STATE.yaml"];

/// Gives notice of each setting there that is not the one in force. It never stops a command.
pub fn warn_of_unread_settings(project: &Project) {
    let Ok(policy) = project.read(Policy::of) else {
        return;
    };
    let files = project.files();
    for path in PLACES
        .into_iter()
        .filter(|path| files.locate(Path::new(path)).is_file())
    {
        let yaml = files.text(Path::new(path), Cap::DRAFT);
        let commands = match yaml.map(|yaml| commands_for(&yaml, &policy)) {
            Ok(commands) if commands.is_empty() => continue,
            Ok(commands) => commands,
            Err(_) => vec![Command::GateSet("PARAMETER".into(), "VALUE".into())],
        };
        project.add_notice(format!(
            "The gate does not read {path}. Its settings go under [quality_gate_config] in \
             working/state.toml; to put them there, run {}.",
            listed(commands.iter().map(|command| format!("`{command}`")))
        ));
    }
}

/// A command for each `key: value` under `quality_gate_config` that `policy` does not follow.
fn commands_for(yaml: &str, policy: &Policy) -> Vec<Command> {
    let lines = yaml.lines().filter_map(|line| line.split('#').next());
    let mut lines = lines.filter(|line| !line.trim().is_empty());
    let depth = |line: &str| line.len() - line.trim_start().len();
    let opening =
        lines.find_map(|line| Some((depth(line), line.split_once("quality_gate_config")?.1)));
    let Some((outer, same_line)) = opening else {
        return Vec::new();
    };
    let block = lines.take_while(|line| depth(line) > outer);
    let entries = block
        .chain([same_line])
        .flat_map(|line| line.split(['{', ',', '}']));
    let command = |entry: &str| {
        let (key, text) = entry.split_once(':')?;
        let [key, text] = [key, text].map(|it| it.trim().trim_matches(['"', '\'']));
        let parameter = Parameter::named(key).ok()?;
        let is_unset = matches!(text, "" | "null" | "~");
        (!is_unset && parameter.parse(text).ok() != parameter.value_in(policy))
            .then(|| Command::GateSet(parameter.to_string().into(), text.into()))
    };
    entries.filter_map(command).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_settings_that_are_not_in_force_are_named() {
        for yaml in [
            "genre: memoir\nquality_gate_config:\n  genre: \"commercial\"\n\n  em_dash_override: 2 # few\n  anti_ai: null\nother:\n  anti_ai: 1\n",
            "project:\n  quality_gate_config: {genesis_floor: 7, em_dash: '2'}\n  genre: memoir\n",
        ] {
            assert_eq!(
                commands_for(yaml, &Policy::default()),
                ["novel gate set em_dash 2"]
            );
        }
    }
}
