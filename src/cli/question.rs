//! Questions for a person at a terminal. They go to standard error, which leaves the result alone.

use std::io::{IsTerminal, Write, stderr, stdin, stdout};

use console::{Key, Term};

use super::page::{Page, Span, Tone};

/// Whether a person is there to answer. Nothing else here may be called otherwise.
pub fn can_ask() -> bool {
    stdin().is_terminal() && stdout().is_terminal() && stderr().is_terminal()
}

/// Shows what a question is about.
pub fn show(page: Page) {
    write(&page.finish());
}

/// Waits for the key of one of the choices, each a key, a label and what it stands for.
/// One with no label works, but is not listed.
/// `None` if the person presses Escape, Ctrl-C or Ctrl-D, or the terminal has gone.
pub fn choose<T: Copy>(choices: &[(char, &str, T)]) -> Option<T> {
    let mut page = Page::default();
    let shown = choices.iter().filter(|(_, label, _)| !label.is_empty());
    page.spans(shown.flat_map(|(key, label, _)| {
        [
            Tone::Accent.on(format!("[{key}]")),
            Span::from(format!(" {label}  ")),
        ]
    }));
    write(&format!("{}\n> ", page.finish().trim_end()));
    let chosen = loop {
        match Term::stderr().read_key_raw() {
            Ok(Key::Escape | Key::CtrlC | Key::Char('\u{4}')) | Err(_) => break None,
            Ok(Key::Char(pressed)) => {
                let mut matching = choices.iter();
                if let Some(choice) = matching.find(|it| it.0.eq_ignore_ascii_case(&pressed)) {
                    break Some(choice);
                } else if pressed.is_alphanumeric() {
                    write(&format!(
                        "{pressed}\nPress one of the keys in brackets.\n> "
                    ));
                }
            }
            Ok(_) if can_ask() => {}
            Ok(_) => break None,
        }
    };
    write(&format!("{}\n", chosen.map_or("", |choice| choice.1)));
    chosen.map(|choice| choice.2)
}

/// Asks for a line of text. `None` if the person gives none.
pub fn line(question: &str) -> Option<String> {
    let mut page = Page::default();
    page.line(question);
    write(&format!("{}> ", page.finish()));
    let mut answer = String::new();
    stdin().read_line(&mut answer).ok()?;
    // The further lines of a paste would otherwise be taken as keys that answer later questions.
    #[cfg(unix)]
    let _ = rustix::termios::tcflush(stdin(), rustix::termios::QueueSelector::IFlush);
    Some(answer.trim().to_owned()).filter(|answer| !answer.is_empty())
}

fn write(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}
