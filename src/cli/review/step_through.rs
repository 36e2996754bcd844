//! Going through the suggestions at a terminal. Each verdict is saved as it is given.

use std::collections::BTreeSet;

use super::view;
use crate::api::review::{self, Reviewed, Selection, Verdict, WaitingSuggestion};
use crate::book::Project;
use crate::cli::page::{Page, Tone};
use crate::cli::question;
use crate::error::{ErrorKind, Result};
use crate::text;

#[derive(Clone, Copy)]
enum Choice {
    /// The alternative at this index.
    Accept(usize),
    Refuse,
    Edit,
    Skip,
    Quit,
}

pub fn run(project: &Project, chapter: Option<u32>) -> Result<Reviewed> {
    let (mut reviewed, mut skipped) = (Reviewed::default(), BTreeSet::new());
    loop {
        // Read afresh each time, since a verdict or the author's own editor may change the rest.
        let mut left = review::waiting(project, chapter)?;
        left.retain(|it| !skipped.contains(&it.id));
        let Some(first) = left.first() else { break };
        let is_offered =
            |it: &&WaitingSuggestion| it.id == first.id || first.alternatives.contains(&it.id);
        let offered = Vec::from_iter(left.iter().filter(is_offered));
        let ids = Vec::from_iter(offered.iter().map(|it| it.id.clone()));
        show(&offered, left.len());
        let decide = |verdict, ids| review::decide(project, verdict, &Selection::Ids(ids));
        let decided = match choose(offered.len()) {
            Choice::Quit => break,
            Choice::Skip => {
                skipped.extend(ids);
                continue;
            }
            Choice::Accept(index) => decide(Verdict::Accept, &ids[index..=index]),
            Choice::Refuse => decide(Verdict::Refuse, &ids),
            Choice::Edit => match own_words(first) {
                Some(words) => review::reword(project, &first.id, &words),
                None => continue,
            },
        };
        match decided {
            Ok(decided) => reviewed.add(decided),
            Err(error) if error.kind() == ErrorKind::Refused => {
                say(
                    Tone::Warn,
                    format!("That was not done, because {error}. {}", error.hint()),
                );
            }
            Err(error) => return Err(error),
        }
    }
    say(Tone::Plain, String::new());
    reviewed.waiting = review::count(project)?;
    Ok(reviewed)
}

fn show(offered: &[&WaitingSuggestion], left: usize) {
    let mut page = Page::default();
    page.line("");
    page.spans([
        Tone::Strong.on(view::source(offered[0])),
        Tone::Faint.on(format!("  ({left} left)")),
    ]);
    for (number, suggestion) in (1..).zip(offered) {
        if offered.len() > 1 {
            page.heading(format!("Alternative {number}"));
        }
        view::body(&mut page, suggestion);
    }
    page.gap();
    question::show(page);
}

fn choose(alternatives: usize) -> Choice {
    let keys = ('1'..='9').take(alternatives);
    let labels = Vec::from_iter(keys.map(|key| (key, format!("take {key}"))));
    let mut choices = match alternatives {
        1 => vec![
            ('a', "accept", Choice::Accept(0)),
            ('r', "refuse", Choice::Refuse),
            ('e', "edit in your own words", Choice::Edit),
        ],
        _ => (labels.iter().enumerate())
            .map(|(index, (key, label))| (*key, label.as_str(), Choice::Accept(index)))
            .chain([('r', "refuse all", Choice::Refuse)])
            .collect(),
    };
    choices.extend([('s', "skip", Choice::Skip), ('q', "quit", Choice::Quit)]);
    question::choose(&choices).unwrap_or(Choice::Quit)
}

fn own_words(suggestion: &WaitingSuggestion) -> Option<String> {
    let mut page = Page::default();
    for (title, words) in [
        ("Your text", &suggestion.before),
        ("Suggested", &suggestion.after),
    ] {
        let words = text::one_line(&words.trim().replace("\n\n", " ¶ "));
        let words = if words.is_empty() { "(cut)" } else { &words };
        page.spans([Tone::Faint.on(format!("  {title}: ")), words.into()]);
    }
    question::show(page);
    let words = question::line(
        "On one line, type what should replace your text, or press Enter to go back.",
    )?;
    Some(Vec::from_iter(words.split('¶').map(str::trim)).join("\n\n"))
}

fn say(tone: Tone, sentence: String) {
    let mut page = Page::default();
    page.line(tone.on(sentence));
    question::show(page);
}
