use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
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
        (r#"{"scene": "She left."}"#, "JSON"),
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
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn prose_that_is_kept_was_in_the_reply(reply in r#"([{}\[\]",:\\\né潮#.]|```|</?think>|"score"|She ran| ){0,40}"#) {
        prop_assert!(json::<Verdict>(&reply).is_err());
        if let Ok(story) = prose(&reply) {
            prop_assert!(story.lines().all(|line| reply.contains(line)));
        }
    }
}
