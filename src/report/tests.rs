use regex::Regex;
use serde_json::json;

use super::{Spending, page, render};
use crate::book::waivers::{self, Waiver};
use crate::book::{Book, layout};
use crate::error::Result;
use crate::stages::gate::evaluation::{Evaluation, Issue, IssueClass, QuotedPlace, Strength};
use crate::stages::gate::history::{Escalation, GateRound};
use crate::stages::gate::{EscalationReason, History, fixtures};
use crate::stages::qa;
use crate::stages::revision::edit_log::{
    EditLog, EditOutcome, EditRecord, JudgeVote, Preference, Revision,
};
use crate::task::Subject;
use crate::text::Fingerprint;

const PROSE: &str = "# Fares\n\nThe ferry was late. Odile counted the fares twice.\n";

/// The page of a book in drafting with these chapters, once `prepare` has changed it.
fn page_of(drafts: &[&str], prepare: impl FnOnce(&mut Book) -> Result<()>) -> String {
    let mut book = crate::testing::book_of(drafts);
    prepare(&mut book).unwrap();
    render(&book, &Spending::default()).unwrap()
}

/// The words of one section, or with `cover` of the first screen.
fn words(page: &str, id: &str) -> String {
    let opening = if id == "cover" {
        "<main".to_owned()
    } else {
        format!("<section id=\"{id}\"")
    };
    let (_, rest) = page.split_once(&opening).unwrap();
    let inside = rest
        .split_once('>')
        .unwrap()
        .1
        .split("<section")
        .next()
        .unwrap();
    let bare = Regex::new("<[^>]*>").unwrap().replace_all(inside, " ");
    bare.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_has(text: &str, expected: &[&str]) {
    for expected in expected {
        assert!(text.contains(expected), "no {expected:?} in {text}");
    }
}

/// Each marked passage of the text, with its kind.
fn marks(page: &str) -> Vec<String> {
    let layout = page.split_once("<article").unwrap().1;
    let mark = Regex::new(r#"<mark class="(\w+)">(.*?)</mark>"#).unwrap();
    mark.captures_iter(layout)
        .map(|found| format!("{}: {}", &found[1], &found[2]))
        .collect()
}

fn quoting(quote: &str) -> QuotedPlace {
    QuotedPlace {
        quote: quote.to_owned(),
        ..QuotedPlace::default()
    }
}

fn evaluate(book: &mut Book, chapter: u32, evaluation: Evaluation) -> Result<()> {
    let prose = book.draft(chapter)?.fingerprint();
    let round = GateRound {
        prose,
        date: String::new(),
        evaluation,
        carried: false,
        revision: None,
    };
    History::amend(book, chapter, |history| {
        history.current().rounds.push(round)
    })
}

fn propose(book: &mut Book, edits: Vec<EditRecord>) -> Result<()> {
    let revisions = vec![Revision {
        edits,
        ..Revision::default()
    }];
    EditLog::amend(book, 1, |ledger| ledger.revisions = revisions)
}

fn edit(fate: EditOutcome, before: &str, after: &str) -> EditRecord {
    EditRecord {
        before: before.to_owned(),
        after: after.to_owned(),
        fate,
        ..EditRecord::default()
    }
}

fn criticise(book: &mut Book, notes: &str) -> Result<()> {
    book.write(&layout::chapter_file(1, layout::CRITIC_NOTES), notes)
}

fn archive(book: &mut Book, chapter: u32, mut record: serde_json::Value) -> Result<()> {
    record["prose"] = json!(book.draft(chapter)?.fingerprint());
    book.write_record(&layout::chapter_record(chapter, "continuity.json"), &record)
}

#[test]
fn the_bible_gives_cast_places_and_times_by_chapter() {
    let page = page_of(&[PROSE, PROSE], |book| {
        let fact = json!({"id": "F1", "about": ["Ida", "Stan", "Old Joe"], "text": "Ida rows <b>.", "quote": "x"});
        let first = json!({"when": "Monday", "gist": "She rows.", "people": ["Ida Brandt", "Tom"], "facts": [fact]});
        book.write("characters/stan.md", "# Stan Brandt\n\nDead.")?;
        archive(book, 1, first)?;
        archive(book, 2, json!({"people": ["Ida"], "places": ["The mill"]}))
    });
    let said = [
        "In chapters 1, 2. 1 Ida rows",
        "Stan Mentioned in the text. 1 Ida rows",
        "Other people and things Old Joe Mentioned",
        "The mill 2 In chapter 2.",
        "1 Monday She rows. Ida Brandt, Tom",
    ];
    assert_has(&words(&page, "bible"), &said);
    assert!(page.contains("Ida rows &lt;b&gt;"));
}

#[test]
fn a_chapter_with_a_live_blocker_is_not_called_passed() {
    let page = page_of(&[PROSE], |book| {
        evaluate(book, 1, fixtures::scored(&[]))?;
        criticise(book, "- BLOCKER: She is dead by now.\n")
    });
    assert!(page.contains("Has a serious fault") && !page.contains("Passed"));
}

#[test]
fn a_book_with_no_chapters_says_so_in_every_section() {
    let page = page_of(&[], |_| Ok(()));
    for (section, says) in [
        ("cover", "In planning. The book is in its premise phase"),
        (
            "cover",
            "Stock phrases are within their limits : nothing to check",
        ),
        ("scores", "No chapter has been evaluated"),
        ("slop", "no prose to scan"),
        ("text", "No chapter has been drafted"),
        ("edits", "No model has proposed"),
        ("promises", "No promise has been recorded"),
        ("qa", "QA has not judged"),
        ("progress", "0 words of 2,000"),
        ("spending", "No model has been called"),
    ] {
        assert_has(&words(&page, section), &[says]);
    }
}

#[test]
fn progress_counts_what_is_drafted_and_says_what_is_unmet() {
    let page = page_of(&[PROSE, ""], |_| Ok(()));
    let cover = [
        "1 of 2 chapters drafted.",
        "9 words, 0% of 2,000",
        "Not yet written",
        "The length is on target : not yet",
    ];
    assert_has(&words(&page, "cover"), &cover);
    assert_has(
        &words(&page, "progress"),
        &["Crossing 1 9 500", "no prose: chapter 2"],
    );
}

#[test]
fn scores_show_their_movement_and_an_escalation_its_commands() {
    let page = page_of(&[PROSE, PROSE], |book| {
        evaluate(
            book,
            1,
            fixtures::scored(&[("pacing", 5.0), ("theme", 8.4)]),
        )?;
        evaluate(book, 1, fixtures::scored(&[("pacing", 6.2)]))?;
        evaluate(book, 2, fixtures::scored(&[]))?;
        let (reasons, kept) = (
            vec![EscalationReason::Regression],
            book.draft(1)?.fingerprint(),
        );
        History::amend(book, 1, |history| {
            history.current().escalation = Some(Escalation { reasons, kept })
        })
    });
    let rows = [
        "Left to you 8.0 8.0 −0.4 8.0 8.0 6.2 +1.2 8.0 8.0",
        "Mean 8.0 8.0 8.0 8.0 7.1",
    ];
    assert_has(&words(&page, "scores"), &rows);
    assert_has(
        &words(&page, "text"),
        &["On pacing. 5.0 → 6.2", "Fails: Lowest score, 6.2"],
    );
    assert_has(
        &words(&page, "cover"),
        &["one has cleared the gate", "One decision waits for you"],
    );
    assert_has(&words(&page, "next"), &["novel gate accept 1 --why"]);
}

#[test]
fn marks_land_on_their_words_through_notes_emphasis_and_typography() {
    let draft = "---\nmood: grey\n---\n# Fares\n\n\"Wait...no--it's *late*, very late,\" said Zoë <!-- é -->. The air was\n\
        thick with [smoke](a.png).\n\nNo one came.\n\n* * *\n\nShe waited. No one came.\n";
    let page = page_of(&[draft], |book| {
        criticise(
            book,
            "## MAJOR\n### M1 — Slack\n> it's late, very late\n\nProblem: Said twice.\n\nFix: Cut one.",
        )?;
        let mut evaluation = fixtures::scored(&[]);
        let second = QuotedPlace {
            span: draft.rfind("No one").unwrap()..draft.len(),
            ..quoting("No one came.")
        };
        evaluation.reading.strengths = vec![Strength {
            place: second,
            why: "It lands.".into(),
        }];
        evaluate(book, 1, evaluation)
    });
    let expected = [
        "serious: it’s ",
        "serious: <em>late</em>",
        "serious: , very late",
        "tell: air was thick with",
        "strength: No one came.",
    ];
    assert!(
        marks(&page).ends_with(&expected.map(String::from)),
        "{:?}",
        marks(&page)
    );
    assert_has(&page, &["She waited. <mark"]);
    assert_has(
        &words(&page, "text"),
        &[
            "Critic · major Slack. Said twice. Cut one.",
            "Gate · keep It lands.",
        ],
    );
    assert_has(
        &words(&page, "slop"),
        &["air-thick-with, over its allowance 1"],
    );
}

#[test]
fn a_habit_is_quoted_as_the_reader_sees_it() {
    let twice = "> *Heron* had not sailed[^1] since the river\\\n> changed its mind.\n\nNo.\n\n";
    let page = page_of(&[&twice.repeat(2)], |_| Ok(()));
    assert_has(
        &words(&page, "slop"),
        &["Heron had not sailed[1] since the river changed its mind. repeated-sentence"],
    );
}

#[test]
fn overlapping_notes_are_all_cited_and_a_lost_quote_keeps_its_note() {
    let page = page_of(&[PROSE], |book| {
        criticise(
            book,
            "## BLOCKER\n### B1 — No tide [resolved]\n> The tide was out\n\n## Other\n### x\n> ferry",
        )?;
        let issue = |class, quote| Issue {
            class,
            places: vec![quoting(quote)],
            ..Issue::default()
        };
        let mut evaluation = fixtures::scored(&[]);
        evaluation.reading.issues = vec![
            issue(IssueClass::Prose, "Odile counted the"),
            issue(IssueClass::Factual, "the fares"),
        ];
        evaluate(book, 1, evaluation)
    });
    assert_eq!(
        marks(&page),
        ["finding: Odile counted ", "serious: the", "serious:  fares"]
    );
    let text = [
        "counted the 1 fares 2 twice",
        "present text Critic · blocker, resolved The tide was out No tide.",
    ];
    assert_has(&words(&page, "text"), &text);
}

#[test]
fn a_format_1_request_and_an_objection_of_qa_reach_the_margin() {
    let page = page_of(&[PROSE], |book| {
        let order = json!({"what": "Cut it.", "why": "It idles.", "quote": "was late"});
        book.write_record(
            &layout::chapter_record(1, "pipeline.json"),
            &json!({"orders": [order]}),
        )?;
        let mut report = qa::report::QaReport::default();
        let objection =
            json!({"check": "voice", "level": "REPAIR", "quote": "the fares", "problem": "Flat."});
        report.verdict.findings = vec![serde_json::from_value(objection).unwrap()];
        qa::record::QaRecord::amend(book, &Subject::Book, |case| {
            case.conclude(round(report.text), report)
        })
    });
    assert_eq!(marks(&page), ["serious: was late", "serious: the fares"]);
    assert_has(
        &words(&page, "text"),
        &["Reader · major It idles. Cut it.", "QA · voice Flat."],
    );
}

fn round(text: Fingerprint) -> qa::record::RoundKey {
    qa::record::RoundKey {
        text,
        profile: text,
    }
}

#[test]
fn each_edit_shows_its_changed_words_and_its_fate() {
    let page = page_of(&[PROSE], |book| {
        let vote = Some(JudgeVote {
            prefers: Preference::Old,
            reason: "Plainer.".into(),
        });
        let lost = EditRecord {
            votes: [vote.clone(), vote],
            ..edit(EditOutcome::Lost, "was late", "dawdled")
        };
        let refused = EditRecord {
            refusal: Some("it is locked".into()),
            ..edit(EditOutcome::Refused, "Odile", "")
        };
        propose(
            book,
            vec![
                edit(
                    EditOutcome::Won,
                    "counted the money twice",
                    "counted the fares twice",
                ),
                lost,
                refused,
            ],
        )
    });
    assert_has(
        &page,
        &[
            "counted the <del>money </del>twice",
            "counted the <ins>fares </ins>twice",
        ],
    );
    let said = [
        "1 won",
        "1 lost",
        "1 of 3 edits kept",
        "Proposed dawdled",
        "old. Plainer.",
        "(cut) Refused: it is locked",
    ];
    assert_has(&words(&page, "edits"), &said);
}

#[test]
fn only_an_open_promise_offers_its_waiver() {
    let page = page_of(&[PROSE, PROSE], |book| {
        let promises = json!([{"id": "p1", "text": "A debt."}, {"id": "p2", "text": "A leak."}]);
        archive(book, 1, json!({"promises": promises}))?;
        archive(book, 2, json!({"paid": [{"id": "p1"}]}))?;
        waivers::add(
            book,
            Waiver::new(waivers::WaiverKind::Length, "", "It is a novella."),
        )
    });
    assert_has(
        &words(&page, "progress"),
        &["Let stand by a person Length It is a novella."],
    );
    let said = words(&page, "promises");
    assert_has(
        &said,
        &[
            "A leak. Chapter 1 → open novel waive promise p2",
            "A debt. Chapter 1 → 2",
        ],
    );
    assert!(!said.contains("promise p1"));
}

#[test]
fn a_qa_verdict_is_shown_only_for_the_text_that_it_judged() {
    let judge = |book: &mut Book| {
        let (text, evidence) = (Subject::Book.fingerprint(book)?, qa::fixtures::approved());
        let verdict = qa::verdict::decide(&evidence);
        let report = qa::report::QaReport {
            text,
            verdict,
            evidence,
            ..qa::report::QaReport::default()
        };
        qa::record::QaRecord::amend(book, &Subject::Book, |case| {
            case.conclude(round(text), report)
        })
    };
    let page = page_of(&[PROSE], judge);
    assert_has(&words(&page, "cover"), &["Ship the QA verdict"]);
    assert_has(&words(&page, "qa"), &["QA says SHIP", "Somatic Gate Pass"]);

    let page = page_of(&[PROSE], |book| {
        judge(book)?;
        book.write_draft(1, "The ferry sank.")
    });
    assert_has(&words(&page, "cover"), &["no QA verdict"]);
    assert_has(&words(&page, "qa"), &["before its text changed. novel qa"]);
}

#[test]
fn markup_from_anywhere_stays_text() {
    const EVIL: &str = "\"'><script src=x>{{ 7 * 7 }}</style>\u{1b}";
    let page = page_of(&[&format!("Odile said {EVIL} twice.")], |book| {
        book.state_mut().novel.title = EVIL.into();
        book.state_mut().chapters[0].title = EVIL.into();
        book.set_config("author", EVIL)?;
        book.write(layout::PREMISE, format!("## Logline\n\n{EVIL}"))?;
        criticise(
            book,
            &format!("## BLOCKER\n### B1 — {EVIL}\n> {EVIL}\n{EVIL}\nFix: {EVIL}"),
        )?;
        let mut evaluation = fixtures::scored(&[]);
        evaluation.reading.dimensions[0].reason = EVIL.into();
        evaluation.reading.issues = vec![Issue {
            problem: EVIL.into(),
            fix: EVIL.into(),
            ..Issue::default()
        }];
        evaluate(book, 1, evaluation)?;
        archive(
            book,
            1,
            json!({"promises": [{"id": EVIL, "text": EVIL, "quote": EVIL}]}),
        )?;
        propose(
            book,
            vec![EditRecord {
                reason: EVIL.into(),
                ..edit(EditOutcome::Won, EVIL, EVIL)
            }],
        )
    });
    assert!(page.matches("&lt;script").count() > 20);
    assert!(!page.contains("<script") && !page.contains('\u{1b}') && page.contains("{{ 7 * 7 }}"));
    assert_eq!(page.matches("</style>").count(), 1);
}

#[test]
fn the_template_trusts_no_value_and_fetches_nothing() {
    for banned in [
        "|safe",
        "autoescape",
        "<script",
        "<link",
        "src=",
        "url(",
        "@import",
        "//",
    ] {
        assert!(!page::TEMPLATE.contains(banned), "{banned}");
    }
    assert_eq!(
        page::TEMPLATE.matches("href=").count(),
        page::TEMPLATE.matches("href=\"#").count()
    );
}

#[test]
fn private_notes_stay_out() {
    let draft = "---\nplan: SECRET\n---\nThe air was <!-- SECRET --> thick with smoke. %% SECRET %%\n\n<!--\nSECRET\n\nSECRET\n-->\n";
    let page = page_of(&[draft], |book| {
        book.write(
            layout::PREMISE,
            "## Logline\n\nA pilot <!-- SECRET --> owes.",
        )?;
        criticise(book, "## MINOR\n### m1 — Flat\n> smoke\n<!-- SECRET -->")?;
        propose(
            book,
            vec![edit(EditOutcome::Split, draft, "Smoke. <!-- SECRET -->")],
        )
    });
    assert!(!page.to_uppercase().contains("SECRET"));
    assert_has(&page, &["A pilot owes.", "air-thick-with"]);
}

#[test]
fn every_link_in_a_book_of_two_hundred_chapters_leads_somewhere() {
    let mut drafts = vec![PROSE; 150];
    drafts.resize(200, "");
    let page = page_of(&drafts, |book| evaluate(book, 150, fixtures::scored(&[])));
    let found = |pattern: &str| -> std::collections::BTreeSet<String> {
        let pattern = Regex::new(pattern).unwrap();
        pattern
            .captures_iter(&page)
            .map(|found| found[1].to_owned())
            .collect()
    };
    let (links, ids) = (found(r##"href="#([^"]*)""##), found(r#" id="([^"]*)""#));
    assert!(links.len() > 150 && links.is_subset(&ids));
    assert_has(&words(&page, "cover"), &["150 of 200 chapters drafted"]);
}
