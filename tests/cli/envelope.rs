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
