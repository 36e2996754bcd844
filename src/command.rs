//! Every command that `novel` suggests, spelt once. A test parses each with the real grammar.

use std::fmt;

use serde::{Serialize, Serializer};

/// A word in capitals is for the user to fill in. A `u32` is a chapter's number.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[cfg_attr(test, derive(strum::EnumIter))]
#[strum(prefix = "novel ")]
pub enum Command {
    #[strum(to_string = "chapter add TITLE")]
    ChapterAdd,
    #[strum(to_string = "chapter --help")]
    ChapterHelp,
    #[strum(to_string = "chapter impact {0}")]
    ChapterImpact(u32),
    #[strum(to_string = "chapter merge {0} {1}")]
    ChapterMerge(u32, u32),
    #[strum(to_string = "chapter remove {0}")]
    ChapterRemove(u32),
    #[strum(to_string = "chapter rewrite {0} --note TEXT")]
    ChapterRewrite(u32),
    #[strum(to_string = "chapter split {0} --at TEXT")]
    ChapterSplit(u32),
    #[strum(to_string = "chapter unlock {0}")]
    ChapterUnlock(u32),
    #[strum(to_string = "compile")]
    Compile,
    #[strum(to_string = "compare A B")]
    Compare,
    #[strum(to_string = "compile --format epub")]
    CompileEpub,
    #[strum(to_string = "demo another-folder")]
    DemoElsewhere,
    #[strum(to_string = "desloppify")]
    Desloppify,
    #[strum(to_string = "desloppify --calibrate DIR")]
    DesloppifyCalibrate,
    #[strum(to_string = "desloppify --explain RULE")]
    DesloppifyExplain,
    #[strum(to_string = "desloppify --help")]
    DesloppifyHelp,
    #[strum(to_string = "desloppify --human")]
    DesloppifyHuman,
    #[strum(to_string = "desloppify --list")]
    DesloppifyList,
    #[strum(to_string = "doctor")]
    Doctor,
    #[strum(to_string = "doctor --probe")]
    DoctorProbe,
    #[strum(to_string = "done")]
    Done,
    #[strum(to_string = "done --strict")]
    DoneStrict,
    #[strum(to_string = "gate {0}")]
    Gate(u32),
    #[strum(to_string = "gate accept {0} --why TEXT")]
    GateAccept(u32),
    #[strum(to_string = "gate all")]
    GateAll,
    #[strum(to_string = "gate all --evaluate-only")]
    GateAllEvaluateOnly,
    #[strum(to_string = "gate {0} --allow-edits")]
    GateAllowEdits(u32),
    #[strum(to_string = "gate {0} --allow-rewrite")]
    GateAllowRewrite(u32),
    #[strum(to_string = "gate calibrate")]
    GateCalibrate,
    #[strum(to_string = "gate {0} --evaluate-only")]
    GateEvaluateOnly(u32),
    #[strum(to_string = "gate --help")]
    GateHelp,
    #[strum(to_string = "gate reset {0}")]
    GateReset(u32),
    #[strum(to_string = "gate set {0} {1}")]
    GateSet(Word, Word),
    #[strum(to_string = "gate status")]
    GateStatus,
    #[strum(to_string = "history")]
    History,
    #[strum(to_string = "history diff {0} {1}")]
    HistoryDiff(Word, usize),
    #[strum(to_string = "history --help")]
    HistoryHelp,
    #[strum(to_string = "history {0}")]
    HistoryOf(Word),
    #[strum(to_string = "history restore {0} {1}")]
    HistoryRestore(Word, usize),
    #[strum(to_string = "history show {0} {1}")]
    HistoryShow(Word, usize),
    #[strum(to_string = "import PATH")]
    Import,
    #[strum(to_string = "next")]
    Next,
    #[strum(to_string = "next --prompt-file prompt.md")]
    NextToFile,
    #[strum(to_string = "qa")]
    Qa,
    #[strum(to_string = "qa --chapter {0}")]
    QaChapter(u32),
    #[strum(to_string = "qa --chapter N")]
    QaAnyChapter,
    #[strum(to_string = "qa {0}")]
    QaFile(Word),
    #[strum(to_string = "qa override --why TEXT")]
    QaOverride,
    #[strum(to_string = "qa override --chapter {0} --why TEXT")]
    QaOverrideChapter(u32),
    #[strum(to_string = "qa override {0} --why TEXT")]
    QaOverrideFile(Word),
    #[strum(to_string = "report")]
    Report,
    #[strum(to_string = "retry {0}")]
    Retry(TaskId),
    #[strum(to_string = "run")]
    Run,
    #[strum(to_string = "run --allow-edits")]
    RunAllowEdits,
    #[strum(to_string = "run --help")]
    RunHelp,
    #[strum(to_string = "run --premise \"…\" --provider anthropic:MODEL")]
    RunWithBoth,
    #[strum(to_string = "run --premise TEXT")]
    RunWithPremise,
    #[strum(to_string = "run --provider SPEC")]
    RunWithProvider,
    #[strum(to_string = "state advance-phase")]
    StateAdvance,
    #[strum(to_string = "state advance-phase --force --why TEXT")]
    StateAdvanceByForce,
    #[strum(to_string = "state check")]
    StateCheck,
    #[strum(to_string = "state complete-final-pass")]
    StateCompleteFinalPass,
    #[strum(to_string = "state init --title TITLE")]
    StateInit,
    #[strum(to_string = "state reconcile")]
    StateReconcile,
    #[strum(to_string = "state reconcile --encoding {0}")]
    StateReconcileEncoding(Word),
    #[strum(to_string = "state reconcile --record {0}")]
    StateReconcileRecord(Word),
    #[strum(to_string = "state recount")]
    StateRecount,
    #[strum(to_string = "state set-chapters --chapters JSON")]
    StateSetChapters,
    #[strum(to_string = "state set-cursor --chapter {0}")]
    StateSetCursor(u32),
    #[strum(to_string = "state set-gate {0}")]
    StateSetGate(GateFlags),
    #[strum(to_string = "state set-target --words {0}")]
    StateSetTarget(usize),
    #[strum(to_string = "status")]
    Status,
    #[strum(to_string = "submit {0}")]
    Submit(TaskId),
    #[strum(to_string = "submit ID")]
    SubmitAny,
    #[strum(to_string = "submit {0} --file REPLY")]
    SubmitFile(TaskId),
    #[strum(to_string = "waive blocker {0} --why TEXT")]
    WaiveBlocker(u32),
    #[strum(to_string = "waive contradiction {0} --why TEXT")]
    WaiveContradiction(Word),
    #[strum(to_string = "waive note {0} --why TEXT")]
    WaiveNote(Word),
    #[strum(to_string = "waive length --why TEXT")]
    WaiveLength,
    #[strum(to_string = "waive lint {0} --why TEXT")]
    WaiveLint(Word),
    #[strum(to_string = "waive promise {0} --why TEXT")]
    WaivePromise(Word),
}

impl Serialize for Command {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One argument, quoted if a shell would otherwise split or expand it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Word(String);

impl<T: Into<String>> From<T> for Word {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shlex::try_quote(&self.0).unwrap_or_default())
    }
}

/// Knitting gates by their percentage, each with whether it is to be passed or reopened.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct GateFlags(pub Vec<(usize, bool)>);

impl fmt::Display for GateFlags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flags = self.0.iter().map(|(percent, passed)| match passed {
            true => format!("--knitting-{percent}"),
            false => format!("--no-knitting-{percent}"),
        });
        f.write_str(&Vec::from_iter(flags).join(" "))
    }
}

#[cfg(test)]
impl PartialEq<&str> for Command {
    fn eq(&self, line: &&str) -> bool {
        let spelt = self.to_string();
        spelt == *line
    }
}

/// An id holds nothing that a shell would split or expand.
type TaskId = String;
