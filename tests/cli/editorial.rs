use serde_json::{Value, json};

use crate::support::Scratch;

const FERRY: &str = "The ferry left at six without its pilot.";

fn imported() -> Scratch {
    let scratch = Scratch::new();
    let draft = format!(
        "# Chapter 1: Kiln\n\nNobody had opened the kiln since March.\n\n# Chapter 2: Ferry\n\n{FERRY}\n"
    );
    scratch.write("draft.md", draft);
    scratch.run("import draft.md").expect(0);
    scratch
}

fn answer(scratch: &Scratch, result: &Value, reply: Value) -> Value {
    let line = format!("submit {}", result["task"]["id"].as_str().unwrap());
    scratch.feed(&line, &reply.to_string()).expect(0)
}

#[test]
fn a_letter_is_priced_first_and_no_chapter_is_read_again_for_a_move_or_a_title() {
    let scratch = imported();
    let estimate = || scratch.run("edit --estimate --price 2,10").expect(0)["estimate"].take();
    assert_eq!(estimate()["chapters_to_read"], json!([1, 2]));
    let started = scratch.run("edit");
    assert!(started.stderr.contains("about 2 calls"), "{started:?}");

    let read =
        |chapter| json!({"chapter": chapter, "summary": "It waits.", "assessment": "Brief."});
    let reading = json!({"chapters": [read(1), read(2)]});
    let next = answer(&scratch, &started.expect(1), reading);
    let letter = json!({
        "opening": "It is short.", "what_works": "", "structure_and_pace": "", "characters": "",
        "continuity": "", "prose": "", "plan": [], "closing": "",
        "problems": [{"title": "No pilot", "discussion": format!("<q>{FERRY}</q>"), "fix": "Add one."}],
    });
    let ended = answer(&scratch, &next, letter);
    assert_eq!(ended["outcome"]["problems"][0]["chapters"], json!([2]));

    scratch.run("chapter retitle 1 Oven").expect(0);
    assert_eq!(estimate()["cost"], 0.0);
    scratch.run("edit").expect(0);
    scratch.run("chapter move 2 1").expect(0);
    assert_eq!(estimate()["chapters_to_read"], json!([]));
    assert_eq!(estimate()["calls"], 1);
}

#[test]
fn an_answer_is_shown_by_submit_and_by_asking_again() {
    let scratch = imported();
    for bad in ["ask ' '", "edit --question ''", "pitch --note ?"] {
        scratch.run(bad).expect(2);
    }
    let asked = scratch.run("ask 'When does it leave?'").expect(1);
    let reply = json!({"passages": [{"quote": FERRY}], "book_says": "yes", "answer": "At six."});
    assert_eq!(
        answer(&scratch, &asked, reply)["outcome"]["answer"],
        "At six."
    );
    let again = scratch.run("ask 'When does it leave?' --human").stdout;
    assert!(
        again.contains("Chapter 2") && again.contains(FERRY),
        "{again}"
    );
}
