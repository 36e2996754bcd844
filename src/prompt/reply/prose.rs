//! Separates story from the chat around it, and refuses what is not a whole passage of story.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::Problems;
use crate::text;

/// Chat is brief; a longer line is story, whatever it starts with.
const LONGEST_CHAT: usize = 400;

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

/// The story in a reply, without fences, headings or chat.
pub fn prose(raw: &str) -> Result<String, Problems> {
    let answer = text::without_controls(super::answer(raw)?);
    let answer = answer.replace("\r\n", "\n").replace('\r', "\n");
    // Notes and locks are the author's alone to write.
    let answer = text::without_notes(&answer);
    let story = without_chat(fenced(&answer).unwrap_or(&answer));
    let first_line = story.lines().next().unwrap_or_default();
    let problem = if !text::has_words(&story) {
        "The reply holds no prose."
    } else if story.len() < 2 * LONGEST_CHAT && matches(&REFUSAL, first_line) {
        "The reply declines the task. Write the passage, or as much of it as you are willing to."
    } else if story.starts_with('{') && story.ends_with('}') {
        "The reply is JSON. This task wants the prose itself."
    } else if repeats_itself(&story) {
        "The reply repeats the same sentences over and over. Say each thing once, and stop."
    } else if ends_mid_sentence(&story) {
        "The reply stops in the middle of a sentence. Write the passage through to its end."
    } else {
        return Ok(story);
    };
    Err(Problems::one(problem))
}

/// True if the text ends on a word or a comma. Thai and Lao mark no sentence ends.
fn ends_mid_sentence(text: &str) -> bool {
    let text = text.trim_end();
    let unmarked = |c: char| ('\u{0E00}'..='\u{0EFF}').contains(&c);
    text.ends_with(|c: char| (c.is_alphanumeric() && !unmarked(c)) || ",;，、“(".contains(c))
}

/// The inside of a fence that holds most of the reply. Whatever is said around it is chat.
fn fenced(answer: &str) -> Option<&str> {
    let (_, inside) = answer.split_once("```")?.1.split_once('\n')?;
    let (inside, _) = inside.rsplit_once("\n```")?;
    (inside.len() * 3 > answer.len() * 2 && !inside.contains("```")).then_some(inside)
}

fn without_chat(answer: &str) -> String {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let is_frame =
        |line: &str| !line.contains(char::is_alphanumeric) && !line.contains(['"', '“', '”']);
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
    while let [rest @ .., last] = lines
        && (is_frame(last) || is_fence(last) || matches(&POSTAMBLE, last))
    {
        lines = rest;
    }
    lines.join("\n")
}

fn matches(pattern: &Regex, line: &str) -> bool {
    let bare = line.trim_matches(|c: char| c.is_whitespace() || "*_()[]".contains(c));
    bare.len() <= LONGEST_CHAT
        && pattern.is_match(&bare.to_lowercase().replace('’', "'").replace('*', ""))
}

/// True if over a third of a long text is sentences that it has already used.
pub fn repeats_itself(story: &str) -> bool {
    let mut seen = HashSet::new();
    let sentences = text::sentences(story)
        .into_iter()
        .map(|span| story[span].trim());
    let repeated = sentences.filter(|sentence| sentence.len() > 12 && !seen.insert(*sentence));
    let repeated: usize = repeated.map(str::len).sum();
    repeated > 200 && repeated * 3 > story.len()
}
