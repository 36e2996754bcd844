//! The tags and control tokens that models put around an answer.
//!
//! A marker is known by its shape, and its job by the words in its name, so a new model's
//! spelling needs no new case. One at an edge of the reply is a wrapper, and is removed. One inside
//! a sentence, a quotation or a fence was typed by a character, and stays. Any other is in doubt.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::markup_spans;

const REASONING: &str = "think thinking thought thoughts reasoning analysis commentary reflection \
    scratchpad";
const ANSWER: &str = "answer final response reply output result solution content text prose \
    story scene chapter draft";
const CONTROL: &str = "bos eos eot turn inst";

static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        // A token between bars, with the speaker or channel that it announces.
        r"(<[|｜][A-Za-z_▁/]{1,40}[|｜]?>|<start_of_turn>)((assistant|model|final|analysis|commentary|thought)(?-u:\b))?",
        r"<[a-z_]{1,40}\|>|\[\|[a-z_]{1,40}\|\]|◁/?[a-z]{1,40}▷",
        r#"</?([a-z][a-z0-9_:-]{0,40}|[A-Z][A-Z0-9_:-]{0,40})( [a-z_]{1,20}="[ -!#-~]{0,80}"){0,3}>"#,
        r"\[/?(THINK|THINKING|THOUGHT|REASONING|ANSWER|INST)\]|\[(BEGIN|END) [A-Z ]{0,20}(RESPONSE|ANSWER)\]",
        // What is left of a change of channel when a server drops the tokens.
        "assistantfinal",
    ];
    Regex::new(&shapes.join("|")).expect("the pattern is tested")
});

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Reasoning,
    Answer,
    /// A token of the chat template, such as the end of a turn.
    Control,
    /// Emphasis and the like, which prose may hold.
    Html,
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
enum Setting {
    /// Part of a sentence, a quotation or a fenced block.
    Typed,
    /// An unfinished sentence leads to it: it ends that line, or starts the one after a colon.
    Introduced,
    /// It starts the line after a blank one.
    OpensParagraph,
    Loose,
}

struct Marker {
    span: Range<usize>,
    name: String,
    role: Role,
    closes: bool,
    /// Not a tag that someone might write, but a token of a model's vocabulary.
    is_token: bool,
    setting: Setting,
}

impl Marker {
    fn new(spelling: &str, span: Range<usize>, setting: Setting) -> Self {
        let is_token = spelling.contains(['|', '｜']) || !spelling.starts_with('<');
        let tag = match spelling.split_once(' ') {
            Some((tag, _attributes)) if !is_token => tag,
            _ => spelling,
        };
        let lower = tag.to_lowercase().replace("assistant", "");
        let words = lower.split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let has = |list: &str| list.split(' ').any(|word| words.contains(&word));
        let ends_channel = spelling == "<channel|>";
        let role = match () {
            _ if has(REASONING) || ends_channel => Role::Reasoning,
            _ if has(ANSWER) && !has("of") || has("solution") => Role::Answer,
            _ if has(CONTROL) || is_token => Role::Control,
            // `<s>` is also the start of a sequence, and no model strikes out a whole reply.
            _ if words != ["s"] && !markup_spans(spelling).is_empty() => Role::Html,
            _ => Role::Unknown,
        };
        Self {
            span,
            name: words.join(" "),
            role,
            closes: tag.contains('/') || has("end") || ends_channel,
            is_token,
            setting,
        }
    }

    fn opens(&self, role: Role) -> bool {
        self.role == role && !self.closes
    }

    fn ends_reasoning(&self) -> bool {
        self.role == Role::Reasoning && self.closes || self.opens(Role::Answer) && self.is_token
    }
}

fn markers(text: &str) -> Vec<Marker> {
    let mut markers = Vec::new();
    let (mut at, mut in_fence, mut of_line_start) = (0, false, Setting::Loose);
    for line in text.split_inclusive('\n') {
        let bare = line.trim();
        in_fence ^= bare.starts_with("```");
        for found in SHAPES.find_iter(line) {
            let (before, after) = (&line[..found.start()], &line[found.end()..]);
            let follows_word = (before.strip_suffix(' '))
                .is_some_and(|before| before.ends_with(char::is_alphanumeric));
            let setting = if in_fence || bare.starts_with('>') {
                Setting::Typed
            } else if follows_word && is_blank(after) {
                Setting::Introduced
            } else if is_in_sentence(before, after) {
                Setting::Typed
            } else if before.trim_end().is_empty() {
                of_line_start
            } else {
                Setting::Loose
            };
            let span = at + found.start()..at + found.end();
            markers.push(Marker::new(found.as_str(), span, setting));
        }
        of_line_start = match bare {
            "" if of_line_start == Setting::Introduced => Setting::Introduced,
            "" => Setting::OpensParagraph,
            _ if bare.ends_with(':') => Setting::Introduced,
            _ => Setting::Loose,
        };
        at += line.len();
    }
    markers
}

/// Whether a sentence leads up to the marker between these parts of a line, or goes on after it.
fn is_in_sentence(before: &str, after: &str) -> bool {
    let leads_up = |c: char| c.is_alphanumeric() || ",:;—".contains(c);
    let is_led = before.ends_with(' ') && before.trim_end().ends_with(leads_up);
    let rest = after.trim_start_matches(|c| ".,;:!?)\"”'’`*_".contains(c));
    let is_punctuated = rest.len() < after.len() && !rest.starts_with(char::is_alphanumeric);
    is_led || is_punctuated || goes_on(after)
}

fn goes_on(after: &str) -> bool {
    let next = after.strip_prefix([' ', ',']);
    next.is_some_and(|next| next.trim_start_matches(' ').starts_with(char::is_lowercase))
}

/// What follows the model's reasoning and the markers that open its answer; `None` if the
/// reasoning never ends.
pub fn after_reasoning(reply: &str) -> Option<&str> {
    let end = unopened_reasoning(reply).filter(|end| end.is_token || end.setting == Setting::Loose);
    after_openers(end.map_or(reply, |end| reply[end.span.end..].trim_start()))
}

/// The same, for a reply that is no story, in which a lone end of reasoning is never in doubt.
pub fn after_any_reasoning(reply: &str) -> Option<&str> {
    after_openers(unopened_reasoning(reply).map_or(reply, |end| &reply[end.span.end..]))
}

/// The end of reasoning whose start a chat template supplied.
fn unopened_reasoning(reply: &str) -> Option<Marker> {
    let is_sign = |marker: &Marker| marker.role == Role::Reasoning || marker.ends_reasoning();
    let first = markers(reply).into_iter().find(is_sign)?;
    let line = reply[..first.span.start].rsplit('\n').next()?;
    let is_in_field = line.contains("\":") && line.matches('"').count() % 2 == 1;
    let is_json = is_in_field || reply.trim_start().starts_with('{');
    (first.ends_reasoning() && first.setting != Setting::Typed && !is_json).then_some(first)
}

fn after_openers(text: &str) -> Option<&str> {
    let markers = markers(text);
    let (mut rest, mut start) = (markers.as_slice(), 0);
    while let [first, later @ ..] = rest
        && text[start..first.span.start].trim_start().is_empty()
    {
        let is_subject = goes_on(&text[first.span.end..]);
        let passed = match first.role {
            Role::Reasoning if !first.closes => {
                let ends = |marker: &Marker| marker.ends_reasoning();
                let plain = |marker: &Marker| ends(marker) && marker.setting != Setting::Typed;
                1 + (later.iter().position(plain)).or_else(|| later.iter().position(ends))?
            }
            Role::Reasoning | Role::Answer | Role::Control if !is_subject => 0,
            _ => break,
        };
        (start, rest) = (rest[passed].span.end, &rest[passed + 1..]);
    }
    Some(if start == 0 {
        text
    } else {
        text[start..].trim_start()
    })
}

/// The text inside the markers at both its edges; `None` if it is reasoning that never ends.
pub fn unwrapped(text: &str) -> Option<&str> {
    let mut text = after_openers(text)?;
    let (mut markers, mut start) = (markers(text), 0);
    let openers = markers.iter().filter(|marker| !marker.closes);
    let opened = BTreeSet::from_iter(openers.map(|marker| marker.name.clone()));
    while let Some(last) = markers.pop()
        && text[last.span.end..].trim_end().is_empty()
    {
        let before = &text[..last.span.start];
        let mut namesakes = markers.iter().filter(|other| other.name == last.name);
        let is_wrapper = match last.role {
            Role::Html | Role::Reasoning => false,
            Role::Control => !before.trim_end().ends_with(':'),
            _ if !last.closes => false,
            _ if !opened.contains(&last.name) => true,
            _ => match (namesakes.next(), namesakes.next()) {
                (Some(opener), None)
                    if text.get(start..opener.span.start).is_some_and(is_blank) =>
                {
                    start = opener.span.end;
                    true
                }
                _ => false,
            },
        };
        if !is_wrapper {
            break;
        }
        text = before;
    }
    Some(text.get(start..).unwrap_or_default().trim())
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

/// The first marker that may be the model's own, in a story whose wrappers are gone.
pub fn in_doubt(story: &str) -> Option<&str> {
    let mut shown = BTreeSet::new();
    let doubtful = markers(story).into_iter().find(|marker| {
        let is_last = marker.span.end == story.len();
        let is_story = match (marker.role, marker.setting) {
            (Role::Html, _) | (_, Setting::Typed) => true,
            _ if marker.closes && shown.contains(&marker.name) => !is_last,
            (_, Setting::Introduced) => !is_last && !marker.ends_reasoning(),
            // A telepath may say `<run>`, but does not go on to close it.
            (Role::Unknown, _) => return marker.closes && marker.name != "s",
            _ => false,
        };
        shown.extend((is_story && !marker.closes).then(|| marker.name.clone()));
        !is_story
    });
    doubtful.map(|marker| &story[marker.span])
}

/// Whether a JSON field of this name would hold a model's whole answer.
pub fn names_answer(key: &str) -> bool {
    let key = key.to_lowercase();
    (key.split(['_', ' ', '-'])).all(|word| ANSWER.split(' ').any(|known| known == word))
}
