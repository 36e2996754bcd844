//! Recognises a model's talk to its user, before and after the story.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

/// Chat is brief; a longer line is story, whatever it starts with.
const LONGEST_CHAT: usize = 400;
/// In bytes. A closing note may run to a short list.
const LONGEST_NOTE: usize = 1500;

// Each pattern needs talk of the writing itself, so that a narrator may still open with "Sure".
static PREAMBLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^((sure|certainly|of course|absolutely|okay|ok|alright|understood|got it)\b.{{0,80}})?
          (here('s| is| are| you go)|below is|i('ve| have) (written|drafted|revised)|i('ll| will) (write|continue))\b
          (.{{0,60}}\b{WRITING}\b(.{{0,200}}:|.{{0,12}}[.!]|.*\b(requested|asked for|words)\b.*)| ?:)$
        |^(sure|certainly|of course|absolutely)(( thing)?!|\b.{{0,20}}\bhere('s| is)\b.{{0,120}}:)$
        |^(scene \d+|chapter \d+)( ?[:,—–-].{{0,80}})?$"
    ))
});
static POSTAMBLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(let me know (if|whether|what|how)|would you like|do you want me|shall i|i hope this|hope this|i hope you (enjoy|like)|feel free to|if you'd like)\b
          .*\b({WRITING}|changes?|revis\w+|adjust\w*|edits?|tweaks?|expand\w*|continue|helps|tone|anything else)\b
        |^(i can|(i'm |i'd be )?happy to) (also )?(revise|adjust|expand|tweak|shorten|rewrite)\b
        |^i hope you (enjoy(ed)?|liked?) (it|this)!$
        |^(author's )?note:.*\b({WRITING}|beats?|word count)\b
        |^let me know (if\b.{{0,120}}|what you think.?)$
        |^(total |approximate |final )?word count\b
        |^(about |approx\w*\.? |~)?\d[\d,]* words\.?$
        |^end of (scene|chapter)( \d+)?\.?$"
    ))
});
static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^as an ai\b
        |^((i'm|i am) sorry|sorry|i apologi[sz]e|unfortunately)?[,.]? ?(but )?
          (i (can't|cannot|won't|must decline to)|(i'm|i am) (unable|not able) to)[ ]
          (help (you )?with|assist|comply|fulfill?|(write|create|generate|produce|provide|continue) (this|that|content|the (scene|story)|such|explicit))\b",
    )
});
static NOTE_TITLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^((a few|some|author's|writer's|craft|revision|key) )?(notes?|changes)( (on|for|to|made)\b[^:]{0,40})?(:|$)",
    )
});
/// How a paragraph opens when a model accounts for its work, or plans it.
static ACCOUNT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(i|we|if you|let me|would you|want me|here|okay|the user|thinking process
          |(in )?(this|that|the|the above) {WRITING})\b"
    ))
});
/// The terms in which a task is set and its result discussed.
static CRAFT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"\b((this|the|next|previous) (scene|chapter|draft|revision|rewrite)|(the|story|all|planned) beats
          |word (count|target)|\d[\d,]*[ -]words?|pov|point of view|pacing|subtext|foreshadow\w*|sensory|dialogue
          |(character|emotional) arc|protagonist|the reader|cliffhanger|establishes|sets up|the (tone|tension)
          |(as|you) (requested|specified|instructed)|(your|the) (outline|prompt|user)|your (brief|guidelines)
          |let me know|i can (adjust|revise|expand|continue)|(write|wrote|written) an? {WRITING})\b"
    ))
});
const WRITING: &str =
    "(scene|chapter|draft|passage|rewrite|revision|version|continuation|prose|text)";

/// Compiles a pattern that is laid out over several lines.
fn pattern(source: &str) -> Regex {
    let source: String = source.lines().map(str::trim).collect();
    // Unicode classes would take longer to compile than the whole command takes to run.
    let source = source
        .replace(r"\b", r"(?-u:\b)")
        .replace(r"\w", "[a-z]")
        .replace(r"\d", "[0-9]");
    Regex::new(&source).expect("the patterns are tested")
}

/// The text without the lines at its edges that are surely not story.
pub fn without_chat(answer: &str) -> String {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let is_content = |c: char| c.is_alphanumeric() || "\"“”{}[]".contains(c);
    let is_frame = |line: &str| !line.contains(is_content);
    let lines: Vec<&str> = answer.lines().map(str::trim_end).collect();
    let mut lines = lines.as_slice();
    while let [first, rest @ ..] = lines
        && (is_frame(first)
            || is_fence(first)
            || first.starts_with('#')
            || matches(&PREAMBLE, first))
    {
        lines = rest;
    }
    lines = &lines[..closing_note(lines).unwrap_or(lines.len())];
    while let [rest @ .., last] = lines
        && (is_frame(last) || is_fence(last) || matches(&POSTAMBLE, last))
    {
        lines = rest;
    }
    lines.join("\n")
}

/// The line at which a note to the user starts: one that is headed as a note, or set off by a
/// rule, and speaks of the writing.
fn closing_note(lines: &[&str]) -> Option<usize> {
    let (mut start, mut length) = (None, 0);
    for at in (1..lines.len()).rev() {
        length += lines[at].len() + 1;
        if length > LONGEST_NOTE {
            break;
        }
        let terms = || craft_terms(&lines[at..].join("\n"));
        let next = || lines[at + 1..].iter().find(|line| !line.is_empty());
        let is_note = match lines[at] {
            "---" => next().is_some_and(|line| ACCOUNT.is_match(&plain(line))) && terms() >= 3,
            line => lines[at - 1].is_empty() && matches(&NOTE_TITLE, line) && terms() >= 2,
        };
        start = if is_note { Some(at) } else { start };
    }
    start
}

/// A first or last paragraph that reads like talk about the writing. A narrator who is a writer
/// could say the same, so it cannot simply be dropped.
pub fn in_doubt(story: &str) -> Option<&str> {
    let last_section = story.rsplit_once("\n---\n").map(|(_, last)| last.trim());
    let mut paragraphs = story.split("\n\n");
    let edges = [paragraphs.next(), paragraphs.last(), last_section];
    edges.into_iter().flatten().find(|part| {
        let opening = || plain(part.lines().next().unwrap_or_default());
        part.len() <= LONGEST_NOTE
            && craft_terms(part) >= 2
            && (ACCOUNT.is_match(&opening()) || NOTE_TITLE.is_match(&opening()))
    })
}

pub fn is_refusal(story: &str) -> bool {
    story.len() < 2 * LONGEST_CHAT && matches(&REFUSAL, story.lines().next().unwrap_or_default())
}

fn craft_terms(text: &str) -> usize {
    let text = plain(text);
    BTreeSet::from_iter(CRAFT.find_iter(&text).map(|term| term.as_str())).len()
}

fn matches(pattern: &Regex, line: &str) -> bool {
    let line = plain(line);
    line.len() <= LONGEST_CHAT && pattern.is_match(&line)
}

/// In lower case, and without emphasis, brackets or the marks of a heading.
fn plain(text: &str) -> String {
    let bare = text.trim_matches(|c: char| c.is_whitespace() || "*_()[]#".contains(c));
    bare.to_lowercase().replace('’', "'").replace('*', "")
}
