use crate::support::Scratch;

#[test]
fn a_usage_error_gets_an_envelope_with_a_hint() {
    let ran = Scratch::new().run("-C . completions klingon");
    let error = &ran.expect(2)["error"];
    assert_eq!(error["kind"], "usage");
    assert_eq!(error["hint"], "See `novel completions --help`.");
    assert!(ran.stdout.starts_with(r#"{"command":"novel completions","#));
}

#[test]
fn an_unknown_verb_is_not_named_as_the_command() {
    let ran = Scratch::new().run("bogus");
    ran.expect(2);
    assert!(ran.stdout.starts_with(r#"{"command":"novel","#));
}

#[test]
fn help_version_and_completions_are_plain_text() {
    for line in ["", "--help", "--version", "completions bash"] {
        let ran = Scratch::new().run(line);
        assert_eq!(ran.code, 0, "{line}");
        assert!(
            ran.stdout.contains("novel") && !ran.stdout.starts_with('{'),
            "{line}"
        );
    }
}

#[test]
fn people_get_errors_on_standard_error() {
    let ran = Scratch::new().run("bogus --human");
    assert_eq!((ran.code, ran.stdout.as_str()), (2, ""));
    assert!(ran.stderr.starts_with("error: ") && ran.stderr.contains("hint: "));
}

#[test]
fn a_chapter_that_the_book_lacks_is_the_same_error_everywhere() {
    let scratch = Scratch::new();
    scratch
        .feed("import -", "# Chapter 1\n\nThe ferry left.\n")
        .expect(0);
    for command in [
        "desloppify --chapter 9",
        "gate 9",
        "gate history 9",
        "gate accept 9 --why x",
        "qa --chapter 9",
        "chapter lock 9",
        "chapter move 9 1",
        "chapter impact 9",
        "waive blocker 9 --why x",
    ] {
        let error = scratch.run(command).expect(2)["error"].take();
        assert_eq!(error["message"], "the book has no chapter 9", "{command}");
    }
}

#[test]
fn every_command_that_takes_a_file_refuses_other_encodings_until_they_are_named() {
    for command in [
        "import a.txt",
        "desloppify a.txt",
        "wordcount a.txt",
        "qa a.txt --measure-only",
        "compare a.txt b.txt",
        "state init --title T --premise-file a.txt",
        "run --premise-file a.txt",
    ] {
        let scratch = Scratch::new();
        scratch.write("book/a.txt", b"One.\n\nThe na\xEFve clerk paid \xA35.\n");
        scratch.write("book/b.txt", "Two.");
        let error = scratch.run(&format!("-C book {command}")).expect(3)["error"].take();
        assert_eq!(
            (&error["path"], &error["line"]),
            (&"a.txt".into(), &3.into()),
            "{command}"
        );
        assert!(
            error["hint"].as_str().unwrap().contains("--encoding"),
            "{command}"
        );
        let named = scratch.run(&format!("-C book {command} --encoding windows-1252"));
        assert!([0, 1, 4].contains(&named.code), "{command}: {named:?}");
    }
}
