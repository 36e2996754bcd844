//! RTF's syntax: groups, control words and bytes of text.

#[derive(Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Open,
    Close,
    /// `\name` or `\name12`. A control symbol, such as `\~`, is a word of one character.
    Word(&'a str, Option<i32>),
    /// `\'e9`: one byte in the present code page.
    Escape(u8),
    Text(&'a [u8]),
    /// The raw data after `\bin`.
    Binary(&'a [u8]),
}

/// The tokens of the bytes that are left.
pub struct Tokens<'a>(pub &'a [u8]);

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        // Line ends only lay out the file.
        self.take_bytes(|byte| b"\r\n\0".contains(&byte));
        let (token, length) = match self.0 {
            [] | [b'\\'] => return None,
            [b'{', ..] => (Token::Open, 1),
            [b'}', ..] => (Token::Close, 1),
            [b'\\', letter, ..] if letter.is_ascii_alphabetic() => return Some(self.word()),
            [b'\\', b'\'', high, low, ..] if let Some(byte) = hex(*high, *low) => {
                (Token::Escape(byte), 4)
            }
            [b'\\', byte @ (b'\\' | b'{' | b'}'), ..] => (Token::Escape(*byte), 2),
            [b'\\', b'\r' | b'\n', ..] => (Token::Word("par", None), 2),
            [b'\\', ..] => (Token::Word(ascii(&self.0[1..2]), None), 2),
            _ => {
                return Some(Token::Text(
                    self.take_bytes(|b| !b"\\{}\r\n\0".contains(&b)),
                ));
            }
        };
        self.advance(length);
        Some(token)
    }
}

impl<'a> Tokens<'a> {
    fn word(&mut self) -> Token<'a> {
        self.advance(1);
        let name = ascii(self.take_bytes(|byte| byte.is_ascii_alphabetic()));
        let sign = usize::from(matches!(self.0, [b'-', b'0'..=b'9', ..]));
        let digits = self.0[sign..]
            .iter()
            .take_while(|b| b.is_ascii_digit())
            .count();
        let number = ascii(self.advance(sign + digits)).parse().ok();
        self.advance(usize::from(self.0.starts_with(b" ")));
        match (name, number) {
            ("bin", Some(length @ 0..)) => Token::Binary(self.advance(length as usize)),
            _ => Token::Word(name, number),
        }
    }

    fn take_bytes(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        self.advance(self.0.iter().take_while(|byte| wanted(**byte)).count())
    }

    fn advance(&mut self, length: usize) -> &'a [u8] {
        let passed;
        (passed, self.0) = self.0.split_at(length.min(self.0.len()));
        passed
    }
}

fn ascii(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

pub fn hex(high: u8, low: u8) -> Option<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    Some((digit(high)? * 16 + digit(low)?) as u8)
}
