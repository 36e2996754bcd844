use serde_json::json;

use crate::support::Scratch;

const DRAFT: &str = "working/manuscript/chapter-01/draft.md";

#[test]
fn an_author_asks_for_edits_by_hand_off_and_decides_each_by_its_id() {
    let scratch = Scratch::new();
    let text = "# Chapter 1\n\nIt rained hard. Ilse waited.\n\nHe sat down. The well was dry.\n";
    scratch
        .write("mine.md", text)
        .run("import mine.md")
        .expect(0);
    let imported = scratch.read(DRAFT);

    let asked = scratch.run("revise 1 'Make it brisker'").expect(1);
    let edits = [
        ("rained hard", "poured"),
        ("sat down", "sat"),
        ("dry", "full"),
    ]
    .map(|(find, replace)| json!({"find": find, "replace": replace}));
    let reply = json!({"versions": [{"approach": "Fewer \u{1b}[2Jwords.", "edits": edits}]});
    let submit = format!("submit {}", asked["task"]["id"].as_str().unwrap());
    let submitted = scratch.feed(&submit, &reply.to_string()).expect(0);
    let listed = scratch.run("review").expect(0)["suggestions"].clone();
    assert_eq!(submitted["outcome"]["suggestions"], listed);
    assert_eq!(scratch.read(DRAFT), imported);

    let view = scratch.run("review --chapter 1 --human").stdout;
    assert!(
        view.contains("[-dry.-] {+full.+}") && !view.contains('\u{1b}'),
        "{view}"
    );
    let [rain, seat, well] = [0, 1, 2].map(|index| listed[index]["id"].as_str().unwrap());
    for (line, code) in [
        (format!("review accept {rain} nothing"), 2),
        ("review accept".to_owned(), 2),
        (format!("review refuse {rain} --all"), 2),
        ("review --chapter 9".to_owned(), 2),
    ] {
        scratch.run(&line).expect(code);
    }
    assert_eq!(scratch.read(DRAFT), imported);

    scratch.run(&format!("review refuse {well}")).expect(0);
    scratch.run(&format!("review edit {seat} knelt")).expect(0);
    let rest = scratch.run("review accept --all").expect(0);
    assert_eq!(
        (&rest["accepted"], &rest["waiting"]),
        (&json!([rain]), &json!(0))
    );
    let expected = imported
        .replace("rained hard", "poured")
        .replace("sat down", "knelt");
    assert_eq!(scratch.read(DRAFT), expected);
}
