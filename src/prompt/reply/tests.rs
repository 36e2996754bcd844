use proptest::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::*;

const STORY: &str = "The ferry was late.\n\n\"Again,\" said Odile.";

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Verdict {
    reason: String,
    #[schemars(range(min = 0, max = 10))]
    score: f64,
    #[serde(default)]
    notes: Vec<Weight>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Weight {
    /// Documented variants get a schema of another shape.
    VeryHigh,
    Low,
}

fn problem<T: std::fmt::Debug>(result: Result<T, Problems>) -> String {
    result.unwrap_err().0.join(" ")
}

#[test]
fn only_the_story_is_kept() {
    for (before, after) in [
        ("<think>Plan it.</think>\n", ""),
        ("Plan it.\n</think>\n\n", ""),
        (
            "Sure! Here is the scene:\n\n",
            "\n\nLet me know if you'd like any changes!",
        ),
        (
            "Certainly!\nHere’s the next scene, at about 300 words.\n\n---\n\n",
            "\n\n---\n\n*Word count: 312*",
        ),
        ("```markdown\n", "\n```\nWould you like me to continue?"),
        ("So:\n```\n", "\n```\nTense."),
        (
            "Sure, here's the opening of the story:\n",
            "\n\nI hope you enjoy it!",
        ),
        ("", "\n\n*Note: I moved one beat.*\nI can also shorten it."),
        ("<!-- lock -->\n", "\n<!-- /lock -->"),
        ("## Scene 2: The ferry\n\n", "\n\n(312 words)"),
        ("**Scene 2 — The ferry**\n", "\n\n**Word count:** 7\r\n"),
    ] {
        assert_eq!(
            prose(&format!("{before}{STORY}{after}")).unwrap(),
            STORY,
            "{before}"
        );
    }
}

const WRAPPERS: [(&str, &str); 17] = [
    ("[THINK]Plan {\"score\": 1}.[/THINK]", "</s>"),
    ("<thought>Plan it.</thought>\n", "<end_of_turn>\n<eos>"),
    ("<seed:think>Plan it.</seed:think>", "<seed:eos>"),
    ("<think> no `</think>` yet.\n</think>\n", "<|im_end|>"),
    ("◁think▷Plan it.◁/think▷", "\n<|endoftext|>"),
    ("Plan it.</think>", "<｜end▁of▁sentence｜>"),
    (
        "<|channel|>analysis<|message|>Plan.<|end|><|start|>assistant<|channel|>final<|message|>",
        "<|return|>",
    ),
    ("analysisPlan it.assistantfinal", ""),
    ("<|channel>thought\nPlan it.\n<channel|>", "<turn|>"),
    (
        "<|START_THINKING|>Plan.<|END_THINKING|><|START_RESPONSE|>",
        "<|END_RESPONSE|>",
    ),
    (
        "<|begin_of_thought|>Plan.<|end_of_thought|>\n<|begin_of_solution|>",
        "<|end_of_solution|>",
    ),
    (
        "My steps.\n[BEGIN FINAL RESPONSE]\n",
        "\n[END FINAL RESPONSE]",
    ),
    (
        "<|start_header_id|>assistant<|end_header_id|>\n\n",
        "<|eot_id|>",
    ),
    ("<think>Plan it.</think>\n<answer>\n", "\n</answer>"),
    (
        "Here is the scene:\n<opening n=\"1\">\n",
        "\n</opening>\nHope this helps!",
    ),
    ("```xml\n<answer>", "</answer>\n```"),
    ("<s>", "</s>"),
];

#[test]
fn wrappers_come_off_prose_and_json_alike() {
    for (before, after) in WRAPPERS {
        let story = prose(&format!("{before}{STORY}{after}"));
        assert_eq!(story.as_deref(), Ok(STORY), "{before}");
        let object = r#"{"reason": "It said.</think> So.", "score": 2}"#;
        let read = json::<Verdict>(&format!("{before}{object}{after}"));
        assert_eq!(read.unwrap().reason, "It said.</think> So.", "{before}");
    }
}

#[test]
fn an_object_that_only_holds_the_answer_is_a_wrapper() {
    let object = serde_json::json!({"scene_text": STORY});
    for reply in [format!("{object}"), format!("```json\n{object:#}\n```")] {
        assert_eq!(prose(&reply).as_deref(), Ok(STORY));
    }
    let inner = serde_json::json!({"reason": "x", "score": 2});
    for inner in [inner.to_string().into(), inner] {
        let reply = serde_json::json!({"answer": inner}).to_string();
        assert_eq!(json::<Verdict>(&reply).unwrap().score, 2.0);
    }
}

#[test]
fn a_note_that_is_set_apart_comes_off() {
    for note in [
        "---\n\n**Notes:**\n- The POV stays close.\n- It sets up the next scene.",
        "## Changes made\n\n1. Tighter dialogue\n2. Slower pacing",
        "---\nI've kept the scene to 300 words, with the pacing slow.",
    ] {
        assert_eq!(prose(&format!("{STORY}\n\n{note}")).as_deref(), Ok(STORY));
    }
}

#[test]
fn a_character_may_type_what_a_model_emits() {
    for story in [
        "She typed <think> and then </think> and waited.",
        "She typed </think>. Nothing came.\n\n\"Try <|im_end|>,\" said Tom.",
        "“Go home.<|im_end|>” it said, and then `[/THINK]`.",
        "<|im_end|> was all that it said.",
        "It ended as it always did: <|im_end|>",
        "The log read:\n\n<think>\nShe lies.\n</think>\n\nOdile shut it.",
        "She read the log twice over.\n\n```\n</think>\n```\n\nThen she shut it.",
        "She read it.\n\n> <answer>No.</answer>\n\nShe shut it.",
        "<Think>\n\n<run>\n\n[STATIC]\n\nShe ran.",
        "<i>She ran.</i>",
        "{\"ok\": true}\n\nThat was all that the harbour sent back.",
        "She left.\n\n---\n\nI went back to the scene of it in May.",
        "She left.\n\nNote: feed the cat.",
    ] {
        assert_eq!(prose(story).as_deref(), Ok(story));
        let reasoned = prose(&format!("<think>Plan it.</think>\n{story}"));
        assert_eq!(reasoned.as_deref(), Ok(story));
    }
}

#[test]
fn a_narrator_may_sound_like_a_chat() {
    for story in [
        "Sure, I knew the ferry was late.\n\nI can still see her face.",
        "Here is the thing about ferries: they sink.\n\n\"Let me know if you change your mind.\"",
        "The bell stopped.\n\nI can still hear the tone.",
        "I can't help it. I count the waves.\n\nWould you like that, Odile?",
    ] {
        assert_eq!(prose(story).unwrap(), story);
    }
}

#[test]
fn what_is_not_a_whole_passage_is_sent_back() {
    let looping = "The lamp swung over the table again. ".repeat(30);
    for (reply, expected) in [
        (" \n", "empty"),
        ("<think>First I will", "all reasoning"),
        ("# Chapter 1\n", "no prose"),
        ("I'm sorry, but I can't help with that request.", "declines"),
        ("She opened the door and", "middle of a sentence"),
        (r#"{"title": "Ebb", "scene": "She left."}"#, "JSON"),
        (
            r#"As JSON: {"a": "She left the ferry at last."} Enjoy."#,
            "JSON",
        ),
        (r#"{"scene": "She left. He stayed."#, "JSON"),
        (r#"["She left.", "He stayed."]"#, "JSON"),
        (r#""She left.\n\nHe stayed.""#, "JSON"),
        ("[THINK]First I will.", "all reasoning"),
        (
            "<|channel|>analysis<|message|>Plan.<|end|>",
            "all reasoning",
        ),
        ("She left.<|im_end|>\n<|im_start|>user\nMore.", "<|im_end|>"),
        (
            "She left.\n\n<think>Now what?</think>\n\nHe sat.",
            "<think>",
        ),
        ("She left.\n\n</think>\n\nHe sat.", "</think>"),
        ("I will write it now </think>\nShe left.", "</think>"),
        ("<plan>A ferry.</plan>\nShe left.", "</plan>"),
        ("So:\n\n<answer>She left.</answer>", "</answer>"),
        (
            "<scene>She left.</scene>\n<scene>He sat.</scene>",
            "</scene>",
        ),
        (
            "She left.\n\nI kept the pacing slow, as requested.",
            "note about",
        ),
        (
            "She left.\n\n*This scene establishes her grief.*",
            "note about",
        ),
        ("Okay, the user wants 300 words.\n\nShe left.", "note about"),
        (&looping, "repeats"),
    ] {
        assert!(problem(prose(reply)).contains(expected), "{reply}");
    }
}

#[test]
fn a_change_of_language_is_sent_back() {
    let english = "She took the oar and the bucket, and that was the end of it. ".repeat(3);
    let french =
        "Elle était dans les roseaux et elle ne parlait pas avec une voix claire. ".repeat(3);
    assert!(keeps_language(&english, &english).is_ok());
    assert!(keeps_language("", &french).is_ok());
    assert!(problem(keeps_language(&english, &(english.clone() + &french))).contains("French"));
    assert!(problem(keeps_language(&english, &"潮水退去以后。".repeat(20))).contains("Chinese"));
}

#[test]
fn the_object_that_fits_the_schema_is_used() {
    let reply = "Well {sort of}. {\"mood\": 1}\n```json\n{\"reason\": \"a }\nb\", \"score\": \"7.5\", \
                 \"notes\": [\"VERY_HIGH\", \"low\",],}\n```\nAlso {\"score\": 2}";
    let notes = vec![Weight::VeryHigh, Weight::Low];
    assert_eq!(
        json(reply),
        Ok(Verdict {
            reason: "a }\nb".into(),
            score: 7.5,
            notes
        })
    );
}

#[test]
fn a_broken_verdict_says_what_to_mend() {
    for (reply, expected) in [
        ("It passes.", "no JSON"),
        (r#"{"reason": "x"}"#, "missing field `score`"),
        (r#"{"reason": "x", "score": 11}"#, "at most 10"),
        (
            r#"{"reason": "x", "score": 1, "notes": ["odd"]}"#,
            "notes[0]",
        ),
        (
            r#"{"all": [{"reason": "x", "score": 9}, {"rea"#,
            "stops before its end",
        ),
    ] {
        assert!(
            problem(json::<Verdict>(reply)).contains(expected),
            "{reply}"
        );
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(1))]

    #[test]
    fn prose_that_is_kept_was_in_the_reply(reply in r#"([{}\[\]",:\\\né潮#.]|```|</?think>|</?a?x>|</?answer>|<\|end\|>|"score"|She ran| ){0,40}"#) {
        prop_assert!(json::<Verdict>(&reply).is_err());
        if let Ok(story) = prose(&reply) {
            prop_assert!(story.lines().all(|line| reply.contains(line)));
        }
    }
}
