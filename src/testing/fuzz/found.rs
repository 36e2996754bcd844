//! Inputs that once broke a reader. The large ones took quadratic time or memory.

use serde_json::{Value, json};

use crate::book::{Project, compiled, layout};
use crate::chapters::{self, import};
use crate::formats;
use crate::markdown::sections::Sections;
use crate::planner::{self, ReplyStatus};
use crate::progress;
use crate::prompt::patch::{self, Edit, Fault, Placement};
use crate::stages::critic::blockers::live_blockers;
use crate::task::Task;
use crate::testing::{Script, new_book, read_file, submit};
use crate::text;

/// A book whose next task is of this kind, and that task's good reply.
fn reach(kind: &str) -> (Project, Task, Value) {
    let script = Script::in_chapters(2);
    let project = new_book(4_000);
    let task = script.reach(&project, kind);
    let reply = serde_json::from_str(&script.reply(&task)).unwrap();
    (project, task, reply)
}

fn text_of(project: &Project, path: &str) -> String {
    project
        .must_read(|book| book.text(path))
        .unwrap()
        .to_string()
}

#[test]
fn control_characters_never_make_a_file_unreadable() {
    let (project, task, mut reply) = reach("treatment");
    reply["ending"] = "She\0 sells\u{1}.".into();
    submit(&project, &task, &reply.to_string());
    assert!(text_of(&project, layout::TREATMENT).contains("She sells."));
    assert_eq!(
        crate::prompt::reply::prose("She\0 left.\rHe stayed.").unwrap(),
        "She left.\nHe stayed."
    );

    project.must_change(|book| book.write(layout::SEED, "A\0 debt."));
    assert_eq!(text_of(&project, layout::SEED), "A debt.");
}

#[test]
fn a_scene_plan_cannot_hide_its_own_scenes_or_run_away() {
    let (project, task, mut reply) = reach("scenes");
    let runaway = json!({"scenes": vec![&reply["scenes"][0]; 1_001]});
    let verdict = submit(&project, &task, &runaway.to_string());
    assert!(
        matches!(verdict, ReplyStatus::Rejected { problems, .. } if problems[0].contains("1001 entries"))
    );

    reply["scenes"] = json!([reply["scenes"][0], reply["scenes"][0]]);
    reply["scenes"][0]["goal"] = "Credit <!--".into();
    reply["scenes"][1]["goal"] = "--> Credit".into();
    submit(&project, &task, &reply.to_string());
    let plan = text_of(&project, &layout::chapter_file(1, layout::SCENES));
    assert!(text::without_notes(&plan).contains("## Scene 2"));
}

#[test]
fn a_count_at_its_limit_does_not_overflow() {
    let (project, task, reply) = reach("scenes");
    submit(&project, &task, &reply.to_string());
    let full = json!({"asked": usize::MAX, "delivered": usize::MAX});
    project.must_change(|book| book.write_record(".novel/length.json", &full));
    let task = project.must_read(planner::next).tasks.remove(0);
    let verdict = submit(&project, &task, &Script::default().reply(&task));
    assert!(matches!(verdict, ReplyStatus::Accepted));
}

#[test]
fn a_draft_restored_by_an_escalation_is_compiled() {
    let script = Script::in_chapters(2).spiteful();
    let project = new_book(1_000);
    script.until(&project, |task| task.kind == "evaluate");
    project.must_change(compiled::compile);
    script.until(&project, |task| {
        assert_eq!(project.must_read(progress::check::check), []);
        task.chapter == Some(2)
    });
}

#[test]
fn a_number_padded_without_end_can_be_renumbered() {
    let source = format!(
        "# Chapter {}1\n\nShe left.\n\n# Chapter 2\n\nHe came.\n",
        "0".repeat(70_000)
    );
    let manuscript = formats::split(read_file(source.as_bytes(), "md").unwrap(), None);
    let moved = new_book(1_000).change(|book| {
        import::import(book, &manuscript, &import::ImportOverrides::default())?;
        chapters::relocate(book, 1, 2)?;
        book.draft(2)
    });
    assert!(moved.unwrap().source.starts_with("# Chapter 00000002\n"));
}

#[test]
fn a_plan_is_not_copied_once_for_each_line() {
    let nested = String::from_iter((0..200).map(|depth| format!("{}- a: b\n", " ".repeat(depth))));
    let table = format!("| a | {} | c |\n|--|--|--|\n", "word ".repeat(2_000));
    for plan in [
        nested + &"x\n".repeat(5_000),
        table + &"| a | b | c |\n".repeat(500),
    ] {
        let sections = Sections::of(&plan);
        let copied: usize = sections.iter().map(|s| s.label.len() + s.body.len()).sum();
        assert!(copied < 20 * plan.len());
    }
}

#[test]
fn long_lines_above_many_short_ones_are_read_once() {
    let long = "word ".repeat(10_000);
    let graded = format!(
        "## MINOR\n### {long}\n{}",
        "BLOCKER: x\nSeverity: BLOCKER\n".repeat(100)
    );
    assert_eq!(
        live_blockers(&graded)
            .iter()
            .filter(|b| b.line == 2)
            .count(),
        1
    );
    let table = format!("| {long} | b |\n|--|--|\n{}", "| a | b |\n".repeat(2_000));
    assert_eq!(live_blockers(&table), []);
}

#[test]
fn an_edit_of_repeated_text_is_not_sought_at_every_letter() {
    let edit = Edit {
        issue: 1,
        find: "a".repeat(1_000),
        replace: String::new(),
    };
    let source = format!("<!-- {0} -->{0}", "a".repeat(10_002));
    let placed = patch::place(&source, [&edit], &[], |_, _| Vec::new());
    assert_eq!(placed, [Placement::Refused(Fault::Ambiguous(12))]);
}

fn document_of(parts: &[(&str, String)]) -> formats::Document {
    let parts = parts
        .iter()
        .map(|(name, xml)| (name.to_string(), xml.clone().into_bytes()));
    let archive = formats::tests::pack(&Vec::from_iter(parts)).unwrap();
    read_file(&archive, "").unwrap()
}

#[test]
fn a_long_style_id_is_not_read_again_for_each_paragraph() {
    let id = "x".repeat(200_000);
    let styles = format!(
        r#"<s><style styleId="a"><basedOn val="{id}"/></style>
        <style styleId="{id}"><basedOn val="{id}"/><i/></style></s>"#
    );
    let body = r#"<p><pStyle val="a"/><t>Ash.</t></p>"#.repeat(5_000);
    let document = document_of(&[("word/styles.xml", styles), ("word/document.xml", body)]);
    assert_eq!(document.blocks[4_999].markdown, "*Ash.*");
}

#[test]
fn a_long_path_is_not_read_again_for_each_link() {
    let folder = "x/".repeat(30_000);
    let sheets = (0..5_000).map(|n| format!(r#"<item href="{n}" media-type="text/css"/>"#));
    let package = String::from_iter(sheets)
        + r#"<item id="a" href="a" media-type="html"/><itemref idref="a"/>"#;
    let cited = r#"<p>Ash.<a type="noteref" href="a#n"/></p>"#.repeat(5_000);
    let document = document_of(&[
        (
            "META-INF/container.xml",
            format!(r#"<rootfile full-path="{folder}p"/>"#),
        ),
        (&format!("{folder}p"), package),
        (&format!("{folder}a"), cited + r#"<p id="n">Cold.</p>"#),
    ]);
    assert_eq!(document.blocks[1].markdown, "[^1]: Cold.");
}
