//! `command:PROGRAM ARGS`: the prompt on standard input, the reply on standard output.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use fs_err::File;

use super::environment::Redactor;
use super::{
    Caller, Environment, Failure, Fault, MAX_REPLY_BYTES, Provider, Reply, Request, STOP_POLL,
    executable,
};

/// How much of the end of the program's output may explain its failure.
const TAIL_BYTES: u64 = 64 << 10;
const TAIL_LINES: usize = 4;

pub struct Program {
    program: PathBuf,
    arguments: Vec<PathBuf>,
    timeout: Duration,
    redactor: Redactor,
}

/// Kills the program unless it has ended, whichever way the call returns.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Program {
    /// The program runs elsewhere, so words that are plainly relative paths are anchored at `base`.
    pub(super) fn new(
        program: &str,
        arguments: &[String],
        base: &Path,
        environment: &Environment,
        timeout: Duration,
        redactor: Redactor,
    ) -> Self {
        let anchored = |word: &str, is_path: bool| match is_path {
            true => base.join(word),
            false => PathBuf::from(word),
        };
        let relative = |word: &str| word.starts_with("./") || word.starts_with("../");
        let program = anchored(program, program.contains('/'));
        let on_windows =
            cfg!(windows).then(|| executable::find(&program, environment, Path::is_file));
        Self {
            program: on_windows.flatten().unwrap_or(program),
            arguments: (arguments.iter().map(|word| anchored(word, relative(word)))).collect(),
            timeout,
            redactor,
        }
    }

    /// The program alone, since its arguments may hold a key.
    pub fn name(&self) -> String {
        let name = self.program.file_name().unwrap_or_default();
        self.redactor.hide(&name.to_string_lossy())
    }

    /// All three streams are files. A pipe could fill, or be held open by a process that the
    /// program left behind, and either would hang the run.
    fn start(&self, request: &Request, scratch: &Path) -> io::Result<Running> {
        fs_err::create_dir(scratch.join("empty"))?;
        fs_err::write(scratch.join("task.json"), request.task.to_string())?;
        fs_err::write(scratch.join("stdin"), request.prompt())?;
        let mut command = Command::new(&self.program);
        command
            .args(&self.arguments)
            .current_dir(scratch.join("empty"))
            .env("PWD", scratch.join("empty"))
            .env("NOVEL_TASK", scratch.join("task.json"))
            .stdin(File::open(scratch.join("stdin"))?.into_file())
            .stdout(File::create(scratch.join("stdout"))?.into_file())
            .stderr(File::create(scratch.join("stderr"))?.into_file());
        command.spawn().map(Running)
    }

    fn wait(
        &self,
        mut running: Running,
        scratch: &Path,
        caller: &dyn Caller,
    ) -> Result<ExitStatus, Failure> {
        let size =
            |name| std::fs::metadata(scratch.join(name)).map_or(0, |file| file.len() as usize);
        let started = Instant::now();
        loop {
            let status = running
                .0
                .try_wait()
                .map_err(|cause| self.cannot_run(&cause))?;
            let printed = size("stdout");
            if printed > MAX_REPLY_BYTES || size("stderr") > 8 * MAX_REPLY_BYTES {
                return Err(Failure::too_large());
            }
            match status {
                Some(status) => return Ok(status),
                None if caller.wants_to_stop() => return Err(Failure::interrupted()),
                None if started.elapsed() > self.timeout => {
                    let message = format!("the program had not finished after {:?}", self.timeout);
                    return Err(Fault::Stalled.because(message));
                }
                None => caller.receiving(printed),
            }
            // A quick program is not kept waiting, and a slow one is not polled hard.
            std::thread::sleep((started.elapsed() / 8).clamp(Duration::from_millis(1), STOP_POLL));
        }
    }

    fn cannot_run(&self, cause: &io::Error) -> Failure {
        let message = format!("cannot run {}: {cause}", self.program.display());
        Fault::Program.because(self.redactor.quote(&message))
    }

    /// The last lines that the program wrote to one stream.
    fn last_lines(&self, path: &Path) -> Option<String> {
        let mut file = File::open(path).ok()?;
        let start = file.metadata().ok()?.len().saturating_sub(TAIL_BYTES);
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(start)).ok()?;
        file.take(TAIL_BYTES).read_to_end(&mut bytes).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        // A cut first line could begin with part of a key, which would not be redacted.
        let lines = text.lines().skip(usize::from(start > 0));
        let lines: Vec<&str> = lines.filter(|line| !line.trim().is_empty()).collect();
        let last = lines.rchunks(TAIL_LINES).next()?;
        Some(self.redactor.quote(&last.join(" ")))
    }
}

impl Provider for Program {
    fn complete(&self, request: &Request, caller: &dyn Caller) -> Result<Reply, Failure> {
        let cannot_run = |cause: io::Error| self.cannot_run(&cause);
        let scratch = (tempfile::Builder::new().prefix("novel-").tempdir()).map_err(cannot_run)?;
        let scratch = scratch.path();
        let running = self.start(request, scratch).map_err(cannot_run)?;
        let status = self.wait(running, scratch, caller)?;
        if !status.success() {
            // Ctrl-C at a terminal reaches the program too, and it may be the quicker to notice.
            std::thread::sleep(STOP_POLL);
        }
        if caller.wants_to_stop() {
            // It may have caught the signal and left with half a reply and a status of 0.
            return Err(Failure::interrupted());
        }
        if !status.success() {
            let said = ["stderr", "stdout"]
                .iter()
                .find_map(|name| self.last_lines(&scratch.join(name)));
            let said = said.unwrap_or_else(|| "it printed nothing".to_owned());
            return Err(Fault::Program.because(format!("the program failed ({status}): {said}")));
        }
        let bytes = fs_err::read(scratch.join("stdout")).map_err(cannot_run)?;
        let text = crate::text::decode(&bytes)
            .map_err(|cause| Fault::Program.because(format!("its output is not text: {cause}")))?;
        Ok(Reply::complete(self.redactor.hide(&text)))
    }
}
