//! A large first letter that an e-book sets apart from its word, in a box or as a picture.

/// A letter that waits for the rest of its word.
pub struct DropCap {
    /// With any quotation mark before it.
    letter: String,
    /// A picture's letter is often repeated in the text, and hidden by the style sheet.
    pictured: bool,
    /// Whether a space has come since, in the same paragraph.
    spaced: bool,
}

impl DropCap {
    /// `None` unless the text is one capital letter.
    pub fn new(text: &str, pictured: bool) -> Option<Self> {
        let mut letters = text
            .trim()
            .trim_start_matches(['"', '“', '‘', '\'', '«'])
            .chars();
        let is_capital = letters.next().is_some_and(char::is_uppercase) && letters.next().is_none();
        is_capital.then(|| Self {
            letter: text.trim().to_owned(),
            pictured,
            spaced: text.ends_with(' '),
        })
    }

    /// Takes in white space between the letter and the next word. A line end only lays out the
    /// markup.
    pub fn skip(&mut self, space: &str) {
        self.spaced |= !space.is_empty() && !space.contains('\n');
    }

    /// The letter and the text that follows it, as one.
    pub fn join(mut self, text: &str) -> String {
        let rest = text.trim_start();
        self.skip(&text[..text.len() - rest.len()]);
        if self.pictured && rest.starts_with(&self.letter) {
            return rest.to_owned();
        }
        let mut letters = rest.chars();
        let is_whole_word = letters.next().is_some_and(char::is_uppercase)
            && letters.next().is_some_and(char::is_lowercase);
        let gap = if self.spaced || is_whole_word {
            " "
        } else {
            ""
        };
        format!("{}{gap}{rest}", self.letter)
    }

    pub fn into_letter(self) -> String {
        self.letter
    }
}
