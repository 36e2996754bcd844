use serde_json::{Value, json};

use crate::support::Scratch;

const FERRY: &str = "The ferry left at six without its pilot.";
const KILN: &str = "Nobody had opened the kiln since March.";

fn two_texts(repeats: usize) -> Scratch {
    let scratch = Scratch::new();
    let chapter =
        |line: &str| Vec::from_iter((0..repeats).map(|n| format!("{line} It was day {n}.")));
    let ferry = chapter(FERRY).join("\n\n");
    scratch.write(
        "mine.md",
        format!("# Chapter 1: Giveaway\n\n<!-- secret -->\n{ferry}\n"),
    );
    scratch.write("theirs.txt", chapter(KILN).join("\r\n\r\n"));
    scratch
}

/// A judge who likes the ferry, but who in matters of prose likes whatever came first.
fn judgment(prompt: &str) -> String {
    let ferry_first = prompt.find(FERRY) < prompt.find(KILN);
    let (number, quotes) = if ferry_first {
        (1, [FERRY, KILN])
    } else {
        (2, [KILN, FERRY])
    };
    let choice =
        |better: &str| json!({"reason": format!("Text {number} moves."), "better": better});
    let ferry = choice(&format!("text-{number}"));
    let reply = json!({
        "read_on": ferry, "characters": ferry, "plot": ferry, "freshness": ferry, "promise": ferry,
        "prose": choice("text-1"), "consistency": choice("neither"),
        "quote_1": quotes[0], "quote_2": quotes[1], "overall": ferry, "margin": "clear",
    });
    reply.to_string()
}

/// Answers every task, and returns the job's outcome with the prompts that it took.
fn judged(scratch: &Scratch, mut result: Value) -> (Value, Vec<String>) {
    let mut prompts = Vec::new();
    while let Some(prompt) = result["task"]["prompt"].as_str().map(str::to_owned) {
        assert_eq!(result["task"]["clean_context"], true);
        let quote = if prompt.contains(FERRY) { FERRY } else { KILN };
        let reply = match result["task"]["kind"] == "comparison" {
            true => judgment(&prompt),
            false => {
                json!({"summary": "Days pass.", "impression": "Slow.", "quote": quote}).to_string()
            }
        };
        let id = result["task"]["id"].as_str().unwrap();
        result = scratch.feed(&format!("submit {id}"), &reply).expect(0);
        prompts.push(prompt);
    }
    (result["outcome"].take(), prompts)
}

#[test]
fn two_texts_are_read_unsigned_in_both_orders_and_only_once() {
    let scratch = two_texts(3);
    let command = "compare mine.md theirs.txt --genre thriller";
    let first = scratch.run(command).expect(1);
    let id = first["task"]["id"].as_str().unwrap();
    let invented = judgment(first["task"]["prompt"].as_str().unwrap()).replace("March", "May");
    scratch.feed(&format!("submit {id}"), &invented).expect(4);

    let (outcome, prompts) = judged(&scratch, first);
    let ferry_first = Vec::from_iter(prompts.iter().map(|it| it.find(FERRY) < it.find(KILN)));
    assert!(ferry_first == [true, false] || ferry_first == [false, true]);
    for clue in ["mine", "theirs", "Giveaway", "secret"] {
        assert!(!prompts.concat().contains(clue), "{clue}");
    }
    assert_eq!(outcome["preferred"], "a");
    let preferred = [0, 4, 6].map(|index| outcome["criteria"][index]["preferred"].clone());
    assert_eq!(preferred, ["a", "split", "neither"]);
    assert_eq!(
        [0, 1].map(|n| outcome["readings"][n]["reason"].clone()),
        ["A moves."; 2]
    );

    let view = scratch.run(&format!("{command} --human"));
    assert!(
        view.stdout.starts_with("The judge prefers A, mine.md."),
        "{view:?}"
    );
    scratch.run(&format!("{command} --again")).expect(1);
}

#[test]
fn texts_that_outgrow_the_window_are_read_in_parts() {
    let scratch = two_texts(600);
    let first = scratch
        .run("compare theirs.txt mine.md --window 8000")
        .expect(1);
    let (outcome, prompts) = judged(&scratch, first);
    assert_eq!(outcome["preferred"], "b");
    let (parts, readings) = prompts.split_at(prompts.len() - 2);
    for line in [FERRY, KILN] {
        assert_eq!(parts.concat().matches(line).count(), 600);
    }
    assert!(
        readings
            .iter()
            .all(|it| it.contains("Part 2: Days pass.") && it.contains("day 599."))
    );
}

#[test]
fn a_plain_draft_is_compared_with_its_cost() {
    let scratch = two_texts(3);
    let mut result = scratch
        .run("run --plain --premise Kilns. --target-word-count 3500")
        .expect(1);
    let mut asked = Vec::new();
    while let Some(id) = result["task"]["id"].as_str() {
        asked.push(result["task"]["target_words"].clone());
        let days = (0..124).map(|n| format!(" On day {n} the clay dried out again."));
        let prose = KILN.to_owned() + &String::from_iter(days);
        result = scratch.feed(&format!("submit {id}"), &prose).expect(0);
    }
    assert_eq!(asked, [Value::Null, 1750.into(), 2501.into()]);
    assert_eq!(result["outcome"]["words"], 1998);
    let (outcome, _) = judged(&scratch, scratch.run("compare mine.md .").expect(1));
    assert!(outcome["a"]["tokens"].is_null() && outcome["b"]["tokens"].as_u64() > Some(2000));
}

#[test]
fn bad_input_names_its_cause_and_starts_nothing() {
    let scratch = two_texts(3);
    scratch.write("blank.md", "# Title\n");
    for (other, cause) in [
        ("absent.md", "absent.md"),
        ("blank.md", "no prose"),
        ("mine.md", "same prose"),
    ] {
        let error = scratch.run(&format!("compare mine.md {other}")).expect(3);
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert!(!scratch.path("working").exists());
}
