//! A scratch directory in which the real binary runs with a cleared environment.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Scratch(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        // On macOS the temporary folder lies behind a link, and the binary sees where it leads.
        let parent = match cfg!(unix) {
            true => std::env::temp_dir().canonicalize().unwrap(),
            false => std::env::temp_dir(),
        };
        Self(tempfile::tempdir_in(parent).unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap_or_else(|e| panic!("{relative}: {e}"))
    }

    /// The binary with these arguments, which are split as a shell would split them.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_novel"));
        command
            .args(shlex::split(line).unwrap())
            .current_dir(self.root());
        command.env_clear().env("HOME", self.root());
        // Without these, a program on Windows can open neither a socket nor a temporary file.
        for name in ["SystemRoot", "TEMP", "TMP"] {
            if let Some(value) = std::env::var_os(name).filter(|_| cfg!(windows)) {
                command.env(name, value);
            }
        }
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.feed(line, "")
    }

    pub fn feed(&self, line: &str, input: &str) -> Ran {
        Ran::of(self.command(line), input)
    }
}

impl Ran {
    pub fn of(mut command: Command, input: &str) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // A command that needs no input may exit before it is written.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        Self {
            code: output.status.code().expect("ended by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts the exit code and the envelope's shape, and returns `result`.
    #[track_caller]
    pub fn expect(&self, code: i32) -> Value {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        assert_eq!(self.stdout.lines().count(), 1, "{}", self.stdout);
        let envelope: Value = serde_json::from_str(&self.stdout).unwrap();
        let keys: Vec<&String> = envelope.as_object().unwrap().keys().collect();
        assert_eq!(
            keys,
            [
                "command",
                "schema_version",
                "ok",
                "working_dir",
                "result",
                "messages"
            ]
        );
        assert_eq!(envelope["ok"], code == 0);
        envelope["result"].clone()
    }
}
