use proptest::prelude::*;

use super::*;
use crate::formats::tests::{outline, png};

fn shown(body: &str) -> String {
    let file = format!(r"{{\rtf1\ansi{body}}}");
    outline(&read(file.as_bytes(), Encoding::default()).unwrap())
}

#[test]
fn bytes_are_read_in_the_code_page_that_is_declared() {
    for (body, expected) in [
        (r" na\'efve \'a35", "naïve £5"),
        (r"\ansicpg1251 \'e4\'e0", "да"),
        (r"\mac caf\'8e", "café"),
        (
            r"{\fonttbl\f0\fcharset0 A;\f1\fcharset238 B;}\f0\'e8{\f1\'e8}\'e8",
            "èčè",
        ),
        (
            r"\deff1{\fonttbl{\f1\fcharset128 \'82\'6c;}}\'94\\\'83A",
            "能ア",
        ),
        (
            r" \u8220\'93a\u8221?\uc2\u28526\'b3\'b1{\uc0\u233 t}\u-10179??\u-8704??",
            "“a”潮ét😀",
        ),
        (r" a\emdash b\~c\-d\{é\}", "a—b\u{A0}cd{é}"),
    ] {
        assert_eq!(shown(body), expected);
    }
    let named = read(br"{\rtf1 \'e4\'e0}", "windows-1251".parse().unwrap());
    assert_eq!(outline(&named.unwrap()), "да");
}

#[test]
fn text_is_read_as_its_author_sees_it() {
    let body = r#"{\fonttbl{\f0 Times{\*\falt Webdings};}{\f1\fcharset2 Fleurs;}}
{\stylesheet{\s0 Normal;}{\s1\b heading 1;}{\*\cs2 Title;}{\s3 Quote;}}{\header Marl / 1\par}
\pard\s1{\listtext Chapter 1\tab}Ash\par
\pard The {\deleted old \par}{\revised new }\i kiln\i0  {\strike broke }cracked.{\*\footnote\pard Or {\b twice}.}
{\*\atnauthor Wen}{\*\annotation Why?}{\*\unknown lost}\par
{\f1 v}\par \pard\s3 Rope,\line salt.\par
\pard\dropcapli3 N\par\pard obody {\field{\*\fldinst HYPERLINK "x"}{\fldrslt\ul came}}.\page
\intbl Jug.\par\cell Lid.\cell\row\pard\outlinelevel1 End"#;
    assert_eq!(
        shown(body),
        "# Chapter 1: Ash|The new *kiln* cracked.[^1]|<!-- Struck out: broke -->|[^1]: Or **twice**.|\
         <!-- Comment by Wen: Why? -->|* * *|> Rope,\\\n> salt.|Nobody came.|¶Jug.|Lid.|## End"
    );
}

#[test]
fn a_picture_is_kept_once() {
    let digits = String::from_iter(png(2, 1).iter().map(|byte| format!("{byte:02x}\n")));
    let body = format!(
        r"{{\*\shppict{{\pict{{\*\picprop{{\sp{{\sn wzDescription}}{{\sv A map}}}}}}\pngblip {digits}}}}}{{\nonshppict{{\pict 00}}}}"
    );
    assert_eq!(
        shown(&body),
        Picture::new(&png(2, 1)).unwrap().markdown("A map")
    );
}

#[test]
fn what_cannot_be_read_rightly_is_refused() {
    let deep = format!(r"{{\rtf1 {}", "{".repeat(DEEPEST_GROUP));
    for (file, cause) in [
        (r"{\rtf1 She {\i ran", "ends early"),
        (r"{\rtf1\pc caf\'82}", "code page 437"),
        (&deep, "too deeply"),
    ] {
        let error = read(file.as_bytes(), Encoding::default()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(3))]

    #[test]
    fn no_text_panics(
        body in r"(\{|\}|\\|\\'|\\\*|é| |;|a|-|[0-9]{1,11}|\\(u|uc|bin|par|page|footnote|pict|fonttbl|outlinelevel|field|sv|f)){0,40}",
    ) {
        let file = format!(r"{{\rtf1 {body}}}}}}}");
        if let Err(error) = read(file.as_bytes(), Encoding::default()) {
            prop_assert_eq!(error.kind(), crate::error::ErrorKind::Input);
        }
    }
}
