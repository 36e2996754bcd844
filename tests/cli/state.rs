use serde_json::json;

use crate::books::*;
use crate::support::Scratch;

#[test]
fn init_records_what_it_is_told_and_only_once() {
    let book = Scratch::new();
    assert_eq!(untouched(&book, "done", 3)["error"]["kind"], "no-book");
    for refused in [
        "--title ' '",
        "--title T --target-word-count 0",
        "--title T --premise ''",
    ] {
        untouched(&book, &format!("state init {refused}"), 3);
        assert!(!book.path("working").exists());
    }
    let line = r#"state init --title 'L’Été "dernier"' --premise 'Ice melts.' --author 'R. Vale' --language fr"#;
    assert_eq!(
        book.run(line).expect(0),
        json!({"working_dir": "working", "slug": "lete-dernier"})
    );
    assert_eq!(book.read("working/seed.md"), "Ice melts.\n");
    assert_eq!(
        book.read("working/config.toml"),
        "author = \"R. Vale\"\nlanguage = \"fr\"\n"
    );
    assert_eq!(book.run("status").expect(0)["title"], "L’Été \"dernier\"");
    follow(&book, &untouched(&book, line, 3)["error"]["hint"]);
}

#[test]
fn from_inside_a_book_its_root_is_named() {
    let book = drafting();
    for line in ["wordcount", "state init --title Other"] {
        let root = untouched(&book, &format!("-C working/manuscript {line}"), 3)["root"].take();
        assert_eq!(
            std::path::Path::new(root.as_str().unwrap()).file_name(),
            book.root().file_name()
        );
    }
    assert!(!book.path("working/manuscript/working").exists());
}

#[test]
fn a_plan_of_chapters_is_checked_before_it_is_recorded() {
    let book = Scratch::new();
    book.run("state init --title T").expect(0);
    let plan = |entries: &[(i64, &str, i64)]| {
        let entry = |&(number, slug, words): &(i64, &str, i64)| json!({"number": number, "slug": slug, "title": "É", "target_words": words});
        json!(entries.iter().map(entry).collect::<Vec<_>>()).to_string()
    };
    let bad: [&[_]; 6] = [
        &[],
        &[(2, "a", 5)],
        &[(-1, "a", 5)],
        &[(1, "a", -5)],
        &[(1, "a", 5), (1, "b", 5)],
        &[(1, "a", 5), (2, "a", 5)],
    ];
    for entries in bad {
        untouched(
            &book,
            &format!("state set-chapters --chapters '{}'", plan(entries)),
            3,
        );
    }
    book.write(
        "long.json",
        plan(&(1..=2001).map(|n| (n, "a", 5)).collect::<Vec<_>>()),
    );
    assert_eq!(
        untouched(&book, "state set-chapters --chapters @long.json", 3)["error"]["kind"],
        "limit"
    );
    book.write("torn.json", "[\n{\"number\": 1}]");
    assert_eq!(
        untouched(&book, "state set-chapters --chapters @torn.json", 2)["error"]["line"],
        2
    );

    let text = format!("\u{feff}{}", plan(&[(2, "b", 5), (1, "a", 5)]));
    book.write(
        "plan.json",
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    let recorded = book
        .run("state set-chapters --chapters @plan.json")
        .expect(0);
    assert_eq!(
        recorded["chapters"][0],
        json!({"number": 1, "slug": "a", "title": "É", "target_words": 5, "id": "ca9781"})
    );
    assert_eq!(book.run("state check").expect(0)["violations"], json!([]));
    untouched(&book, "state set-chapters --chapters @plan.json", 3);
}

#[test]
fn each_setter_reports_its_value_leaves_a_receipt_and_refuses_the_impossible() {
    let book = drafting();
    for (line, result) in [
        (
            "set-cursor --chapter 2",
            json!({"current_chapter": 2, "current_scene": 0, "current_beat": 0}),
        ),
        (
            "set-critic-pass --pass 3",
            json!({"drafting": {"critic": {"pass": 3}}}),
        ),
        (
            "set-fangirl --last-chapter 3",
            json!({"drafting": {"fangirl": {"last_chapter_passed": 3}}}),
        ),
        (
            "set-target --words 800",
            json!({"target": 800, "previous": 1000}),
        ),
        (
            "set-gate --knitting-30",
            json!({"gates": {"knitting": {"done_30": true}}}),
        ),
    ] {
        let log = book.read("working/log.md");
        assert_eq!(book.run(&format!("state {line}")).expect(0), result);
        assert_eq!(
            book.read("working/log.md").lines().count(),
            log.lines().count() + 2,
            "{line}"
        );
        untouched(&book, &format!("state {line}"), 0);
    }
    for (line, code) in [
        ("set-cursor --chapter 4", 3),
        ("set-cursor --chapter 0 --scene 1", 3),
        ("set-cursor --chapter 1 --beat -1", 3),
        ("set-critic-pass --pass 0", 3),
        ("set-critic-pass --pass many", 2),
        ("set-fangirl --last-chapter -1", 3),
        ("set-target --words 0", 3),
        ("set-gate", 2),
        ("set-gate --final --no-final", 2),
        ("set-gate --knitting-50", 3),
        ("advance-phase --force", 2),
        ("advance-phase --force --why ' '", 2),
        ("complete-final-pass", 3),
    ] {
        untouched(&book, &format!("state {line}"), code);
    }
    book.run("state set-cursor --chapter 3").expect(0);
    assert!(
        book.read(STATE).contains("\npass = 1\n"),
        "a new chapter starts its critic afresh"
    );
}

#[test]
fn a_gate_falls_due_and_stays_passed_after_cuts() {
    let book = drafting();
    book.write(&chapter(3, "draft.md"), words(50));
    book.run("state recount").expect(0);
    assert_eq!(
        book.run("state check").expect(0)["due"],
        json!(["knitting-30"])
    );
    book.run("state set-gate --knitting-30").expect(0);

    book.write(&chapter(3, "draft.md"), words(10));
    let refusal = untouched(&book, "state recount", 3);
    assert_eq!(refusal["violations"], json!(["gate-ratio-consistent"]));
    let reopened = cloned(&book);
    follow(&reopened, &refusal["error"]["hint"]);
    reopened.run("state check").expect(0);
    book.write("working/reviews/knitting-30.md", "It holds.\n");
    assert_eq!(book.run("state recount").expect(0)["current"], 260);

    (1..=3).for_each(|number| _ = book.write(&chapter(number, "done.flag"), ""));
    assert_eq!(
        book.run("state check").expect(0)["due"],
        json!(["knitting-50", "knitting-80"])
    );
}

#[test]
fn what_can_be_derived_is_repaired_by_following_the_hint() {
    let torn = |operation, path| {
        format!("[pending_turn]\noperation = '{operation}'\npaths = ['{path}']\n[novel]")
    };
    let state_edits = [
        (
            "completed-prefix",
            "repair-state",
            "[\"premise\", ",
            "[".to_owned(),
        ),
        (
            "by-chapter-sum",
            "recount",
            "current = 250",
            "current = 9".to_owned(),
        ),
        (
            "consecutive-clean-within-target",
            "repair-state",
            "clean = 0",
            "clean = -1".to_owned(),
        ),
        (
            "convergence-target-at-least-one",
            "repair-state",
            "convergence_target = 1",
            "convergence_target = 0".to_owned(),
        ),
        (
            "consecutive-clean-within-drafted",
            "repair-state",
            "clean = 0\nconvergence_target = 1",
            "clean = 3\nconvergence_target = 3".to_owned(),
        ),
        (
            "cursor-coherent",
            "repair-state",
            "current_chapter = 0",
            "current_chapter = 9".to_owned(),
        ),
        (
            "pending-turn-cleared",
            "complete-pending-turn",
            "[novel]",
            torn("set-chapters", "working/manuscript/chapter-03"),
        ),
        (
            "pending-turn-cleared",
            "rollback-pending-turn",
            "[novel]",
            torn("draft", "working/manuscript/chapter-03/draft.md"),
        ),
        (
            "pending-turn-cleared",
            "rollback-pending-turn",
            "[novel]",
            torn("set-chapters", "working/../elsewhere"),
        ),
        (
            "word-counts-cover-drafts",
            "recount",
            "03 = 0",
            "07 = 0".to_owned(),
        ),
    ];
    let sound = drafting();
    let repairs = |book: Scratch, violation: &str, action: &str| {
        let found = untouched(&book, "state check", 4);
        assert_eq!(found["violations"], json!([violation]));
        assert_eq!(found["reconciliation"]["action"], action, "{violation}");
        follow(&book, &found["details"][0]["hint"]);
        assert_eq!(
            untouched(&book, "state reconcile", 0)["action"],
            "none",
            "{violation}"
        );
    };
    for (violation, action, old, new) in state_edits {
        let book = cloned(&sound);
        edit(&book, STATE, old, &new);
        repairs(book, violation, action);
    }
    let [stale, recounted, unlogged] = [(); 3].map(|()| cloned(&sound));
    stale.write(COMPILED, "old");
    repairs(stale, "compiled-matches-drafts", "recompile");
    recounted.write(&chapter(1, "draft.md"), words(101));
    repairs(recounted, "word-counts-match-drafts", "recount");
    remove(&unlogged, "working/log.md");
    repairs(unlogged, "log-present", "recreate-log");
}

#[test]
fn one_reconcile_makes_every_repair() {
    let book = drafting();
    book.write(COMPILED, "A line that I typed here by mistake.")
        .write(&chapter(1, "draft.md"), words(90));
    remove(&book, "working/log.md");
    edit(&book, STATE, "current_beat = 0", "current_beat = -4");
    let result = book.run("state reconcile").expect(0);
    assert_eq!(
        result["repairs"],
        json!(["repair-state", "recount", "recompile", "recreate-log"])
    );
    assert_eq!(result["by_chapter"], json!({"01": 90, "02": 150, "03": 0}));
    book.run("state check").expect(0);
    assert_eq!(
        book.run("history show manuscript/compiled.md 1").expect(0)["text"],
        "A line that I typed here by mistake."
    );
}

#[test]
fn what_needs_judgement_is_refused_and_the_evidence_is_left() {
    let whole = finished();
    let [lost, stray, folderless] = [(); 3].map(|()| cloned(&whole));
    remove(&lost, &chapter(2, "draft.md"));
    stray.write("working/manuscript/chapter-4/draft.md", "More.");
    remove(&folderless, "working/manuscript/chapter-02");
    for (book, violation) in [
        (lost, "done-flag-without-draft"),
        (stray, "manifest-disk-bijection"),
        (folderless, "manifest-disk-bijection"),
    ] {
        let result = untouched(&book, "state reconcile", 4);
        assert_eq!(
            (&result["action"], &result["discrepancies"]),
            (&json!("refuse"), &json!([violation]))
        );
    }
}

#[test]
fn two_faults_cannot_block_each_others_way_out() {
    let book = finished();
    edit(&book, STATE, "done_50 = true", "done_50 = false");
    edit(&book, STATE, "done_80 = true", "done_80 = false");
    edit(&book, STATE, "current_chapter = 0", "current_chapter = 9");
    assert_eq!(
        book.run("state reconcile").expect(4)["repairs"],
        json!(["repair-state"])
    );
    follow(
        &book,
        &book.run("state check").expect(4)["details"][0]["hint"],
    );
    book.run("state check").expect(0);

    book.run("state set-cursor --chapter 1 --scene 2").expect(0);
    let found = book.run("state check").expect(4);
    assert_eq!(found["violations"], json!(["cursor-plan-present"]));
    follow(&book, &found["details"][0]["hint"]);
    book.run("state check").expect(0);
}

#[test]
fn a_phase_is_left_by_its_rules_or_by_a_recorded_force() {
    let book = Scratch::new();
    book.run("state init --title T").expect(0);
    assert_eq!(
        untouched(&book, "state advance-phase", 3)["unmet"][0]["path"],
        "working/premise.md"
    );
    book.write(
        "working/premise.md",
        "Logline: Ice melts.\n\nPremise: It melts slowly.\n",
    );
    assert_eq!(
        book.run("state advance-phase --force --why unneeded")
            .expect(0)["to"],
        "treatment"
    );
    book.run("state advance-phase --force --why 'it is in my head'")
        .expect(0);
    let waivers = json!([{"kind": "phase", "id": "treatment", "why": "it is in my head"}]);
    assert_eq!(book.run("done --strict").expect(1)["waivers"], waivers);
}

#[test]
fn force_carries_a_short_book_through_the_last_phases() {
    let book = drafting();
    book.write(&chapter(3, "draft.md"), words(100));
    book.run("state advance-phase --force --why 'a sampler'")
        .expect(0);
    untouched(&book, "state set-gate --final", 3);
    book.run("state set-gate --final --force --why 'short on purpose'")
        .expect(0);
    let result = book.run("done --strict").expect(1);
    assert_eq!(
        (&result["length_in_band"], &result["all_chapters_flagged"]),
        (&json!(true), &json!(false))
    );
}

#[test]
fn wordcount_measures_the_drafts_and_the_way_to_the_next_gate() {
    let book = drafting();
    book.write(
        &chapter(3, "draft.md"),
        "# Three\n\nIt ran—fast. <!-- cut this -->\n",
    );
    let result = untouched(&book, "wordcount", 0);
    let wanted = json!({"number": 2, "id": "9c0abe", "title": "Thaw 2", "words": 150, "target_words": 100,
        "percent_of_chapter_target": 150.0, "delta_against_target": 50});
    assert_eq!(result["chapters"][1], wanted);
    let wanted = json!({"current": 253, "target": 1000, "percent_of_target": 25.3, "gate_triggered_30": false,
        "gate_triggered_50": false, "gate_triggered_80": false, "next_gate_threshold": 0.3, "next_gate_distance": 47});
    assert_eq!(result["cumulative"], wanted);
    let view = book.run("wordcount --human").stdout;
    assert!(
        view.contains("50 over") && view.contains("253 of 1,000 words"),
        "{view}"
    );
}

#[test]
fn status_shows_each_chapter_and_what_is_due() {
    let book = drafting();
    book.write(&chapter(1, "done.flag"), "")
        .write(&chapter(2, "draft.md"), words(200));
    let result = untouched(&book, "status", 0);
    let stages: Vec<_> = (0..3)
        .map(|index| &result["chapters"][index]["status"])
        .collect();
    assert_eq!(stages, ["done", "drafted", "outlined"]);
    assert_eq!(
        (&result["words"], &result["due"]),
        (&json!(300), &json!(["knitting-30"]))
    );
    assert_eq!(
        result["next"]["id"],
        book.run("next").expect(0)["task"]["id"]
    );
    assert!(
        book.run("status --human")
            .stdout
            .contains("drafting (phase 9 of 10)")
    );
}

#[test]
fn wordcount_takes_a_file_with_or_without_a_book() {
    let count = untouched(&finished(), "wordcount compiled.md", 0);
    assert_eq!(
        [&count["path"], &count["cumulative"]["current"]],
        [&json!(COMPILED), &json!(1000)]
    );
    let loose = Scratch::new();
    loose.write("tale.md", "# Ice\n\nIt held. <!-- did it? -->\n");
    assert_eq!(untouched(&loose, "wordcount tale.md", 0)["words"], 2);
}

#[test]
fn a_final_pass_that_comes_too_early_names_the_way_on() {
    let hint = untouched(&drafting(), "state complete-final-pass", 3)["error"]["hint"].take();
    assert!(
        hint.as_str()
            .unwrap()
            .contains("`novel state advance-phase`")
    );
}
