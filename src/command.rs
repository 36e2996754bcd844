//! Every command that `novel` suggests, spelt once. A test parses each with the real grammar.

use std::fmt;

use derive_more::Display;
use serde::{Serialize, Serializer};

macro_rules! commands {
    ($($name:ident $(($($argument:ty),+))? => $line:tt,)+) => {
        /// A word in capitals is for the user to fill in. A `u32` is a chapter's number.
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
        #[cfg_attr(test, derive(strum::EnumIter))]
        #[strum(prefix = "novel ")]
        pub enum Command {
            $(#[strum(to_string = $line)] $name $(($($argument),+))?,)+
        }
    };
}

commands! {
    ApprovePick(Word) => "approve {0} --pick N",
    ApproveRedo(Word) => "approve {0} --redo TEXT",
    Approve(Word) => "approve {0}",
    ChapterHelp => "chapter --help",
    ChapterAdd => "chapter add TITLE",
    ChapterImpact(u32) => "chapter impact {0}",
    ChapterMerge(u32, u32) => "chapter merge {0} {1}",
    ChapterRemove(u32) => "chapter remove {0}",
    ChapterRewrite(u32) => "chapter rewrite {0} --note TEXT",
    ChapterSplitAny => "chapter split N --at TEXT",
    ChapterSplit(u32) => "chapter split {0} --at TEXT",
    ChapterUnlock(u32) => "chapter unlock {0}",
    Compare => "compare A B",
    CompileEpub => "compile --format epub",
    CompileNotes => "compile --format docx --notes",
    Compile => "compile",
    DemoElsewhere => "demo another-folder",
    DesloppifyCalibrate => "desloppify --calibrate DIR",
    DesloppifyExplain => "desloppify --explain RULE",
    DesloppifyHelp => "desloppify --help",
    DesloppifyHuman => "desloppify --human",
    DesloppifyList => "desloppify --list",
    Desloppify => "desloppify",
    DoctorProbe => "doctor --probe",
    Doctor => "doctor",
    DoneStrict => "done --strict",
    Done => "done",
    Edit => "edit",
    GateHelp => "gate --help",
    GateAccept(u32) => "gate accept {0} --why TEXT",
    GateAllContinuityOnly => "gate all --continuity-only",
    GateAllEvaluateOnly => "gate all --evaluate-only",
    GateAll => "gate all",
    GateCalibrate => "gate calibrate",
    GateReset(u32) => "gate reset {0}",
    GateSet(Word, Word) => "gate set {0} {1}",
    GateStatus => "gate status",
    GateAllowEdits(u32) => "gate {0} --allow-edits",
    GateAllowRewrite(u32) => "gate {0} --allow-rewrite",
    GateAllSuggest => "gate all --suggest",
    GateSuggest(u32) => "gate {0} --suggest",
    GateEvaluateOnly(u32) => "gate {0} --evaluate-only",
    Gate(u32) => "gate {0}",
    HistoryHelp => "history --help",
    HistoryDiff(Word, usize) => "history diff {0} {1}",
    HistoryRestore(Word, usize) => "history restore {0} {1}",
    HistoryShow(Word, usize) => "history show {0} {1}",
    HistoryOf(Word) => "history {0}",
    History => "history",
    ImportUpdate => "import --update PATH",
    Import => "import PATH",
    NextToFile => "next --prompt-file prompt.md",
    Next => "next",
    NoteList => "note list",
    NoteWithdraw(Word) => "note withdraw {0}",
    Note => "note \"TEXT\"",
    QaAnyChapter => "qa --chapter N",
    QaChapter(u32) => "qa --chapter {0}",
    QaOverrideChapter(u32) => "qa override --chapter {0} --why TEXT",
    QaOverride => "qa override --why TEXT",
    QaOverrideFile(Word) => "qa override {0} --why TEXT",
    QaFile(Word) => "qa {0}",
    Qa => "qa",
    RenameAlso(Word, Word, usize) => "rename {0} {1} --also {2}",
    Report => "report",
    Retry(TaskId) => "retry {0}",
    ReviewAccept(Word) => "review accept {0}",
    ReviewAcceptAny => "review accept ID",
    ReviewEditAny => "review edit ID TEXT",
    ReviewRefuseAny => "review refuse ID",
    Review => "review",
    ReviseAny => "revise 3 \"Make the quarrel sharper\"",
    RunAllowEdits => "run --allow-edits",
    RunApprove => "run --approve plan",
    RunHelp => "run --help",
    RunWithPremise => "run --premise TEXT",
    RunWithBoth => "run --premise \"…\" --provider anthropic:MODEL",
    RunWithProvider => "run --provider SPEC",
    Run => "run",
    SnapshotList => "snapshot list",
    SnapshotRestore(Word) => "snapshot restore {0}",
    Snapshot => "snapshot",
    StateAdvanceByForce => "state advance-phase --force --why TEXT",
    StateAdvance => "state advance-phase",
    StateCheck => "state check",
    StateCompleteFinalPass => "state complete-final-pass",
    StateInit => "state init --title TITLE",
    StateReconcileEncoding(Word) => "state reconcile --encoding {0}",
    StateReconcileRecord(Word) => "state reconcile --record {0}",
    StateReconcile => "state reconcile",
    StateRecount => "state recount",
    StateSetChapters => "state set-chapters --chapters JSON",
    StateSetCursor(u32) => "state set-cursor --chapter {0}",
    StateSetGate(GateFlags) => "state set-gate {0}",
    StateSetTarget(usize) => "state set-target --words {0}",
    Status => "status",
    SubmitAny => "submit ID",
    SubmitFile(TaskId) => "submit {0} --file REPLY",
    Submit(TaskId) => "submit {0}",
    WaiveBlocker(u32) => "waive blocker {0} --why TEXT",
    WaiveContradiction(Word) => "waive contradiction {0} --why TEXT",
    WaiveLength => "waive length --why TEXT",
    WaiveLint(Word) => "waive lint {0} --why TEXT",
    WaiveNote(Word) => "waive note {0} --why TEXT",
    WaivePromise(Word) => "waive promise {0} --why TEXT",
}

impl Serialize for Command {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One argument, quoted if a shell would otherwise split or expand it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Display)]
#[display("{}", shlex::try_quote(_0).unwrap_or_default())]
pub struct Word(String);

impl<T: Into<String>> From<T> for Word {
    fn from(text: T) -> Self {
        Self(text.into())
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
