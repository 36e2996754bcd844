use itertools::Itertools;

use super::structure::BEATS;
use super::*;
use crate::book::state::Chapter;
use crate::book::{NewBook, Project};

/// The rules of `phase` over these files, in a book of two chapters and 1,500 words.
fn report(phase: Phase, files: &[(&str, &str)]) -> ExitReport {
    let judge = |book: &mut Book| {
        let chapter = |number| Chapter::new(number, format!("c{number}"), "T", 750);
        crate::book::manifest::set_chapters(book, vec![chapter(1), chapter(2)])?;
        files
            .iter()
            .try_for_each(|(path, text)| book.write(path, text))?;
        exit_rules(book, phase)
    };
    Project::in_memory()
        .create(NewBook::new("Thaw", 1500), judge)
        .unwrap()
}

fn faults(phase: Phase, files: &[(&str, &str)]) -> String {
    let unmet = report(phase, files).unmet.into_iter();
    unmet.map(|unmet| unmet.reason).join("; ")
}

#[test]
fn a_section_may_be_marked_in_any_ordinary_way() {
    let forms = [
        "# Thaw — Premise\n\n## Logline\n\nLOG\n\n## Premise\n\nBODY\n",
        "# Premise\n\n**Logline:** LOG\n\nBODY\n",
        "**One-sentence logline.** LOG\n\n**One-paragraph premise.** BODY\n",
        "**Logline**\nLOG\n\n**Premise**\nBODY\n",
        "Logline: LOG\nPremise: BODY\n",
        "- **Logline** — LOG\n- **Premise** — BODY\n",
        "• One-sentence logline. LOG\n• One-paragraph premise. BODY\n",
        "- What is the logline? LOG\n- Premise. BODY\n",
        "1. Logline: LOG\n2. Premise: BODY\n",
        "LOGLINE\n=======\nLOG\n\nPREMISE\n=======\nBODY\n",
        "| Part | Text |\n|---|---|\n| Logline | LOG |\n| Premise | BODY |\n",
        "| Logline | Premise |\n|---|---|\n| LOG | BODY |\n",
        "## Logline\n\n> LOG\n\n## Premise\n\nBODY\n",
        "## Logline\n\n**LOG**\n\n## Premise\n\nBODY\n",
    ];
    for form in forms {
        let with = |words: usize, body: &str| {
            let text = form
                .replace("LOG\n", "LOG \n")
                .replace("LOGLINE", "Logline");
            let text = text
                .replace("LOG", "thaw ".repeat(words).trim())
                .replace("BODY", body);
            faults(Phase::Premise, &[(layout::PREMISE, &text)])
        };
        let body = "Ines keeps the last ice house in the valley, and the ice is going.";
        assert_eq!(with(30, body), "", "{form}");
        assert_eq!(with(4, body), "", "{form}");
        assert!(with(31, body).contains("31 words"), "{form}");
        assert!(with(30, "").contains("no Premise section"), "{form}");
    }
}

#[test]
fn a_treatment_needs_an_ending_and_themes_with_something_in_them() {
    let faults = |text| faults(Phase::Treatment, &[(layout::TREATMENT, text)]);
    assert_eq!(
        faults("## Ending\n### Final image\nShe leaves.\n## Themes\n- Loss\n- Heat\n"),
        ""
    );
    assert_eq!(
        faults("• Ending. She leaves: alone.\n• Mr. Roca's themes: loss.\n"),
        ""
    );
    assert!(
        faults("- She has never been any good at an ending. So it goes.\n").contains("no Ending")
    );
    assert!(faults("## Pending\nShe waits.\n## Themes\nLoss.\n").contains("no Ending"));
    assert!(faults("## Ending\nShe leaves.\n## Themes\n<!-- later -->\n").contains("no Themes"));
    assert!(faults("# Treatment\n").contains("has nothing in it"));
}

#[test]
fn every_character_needs_a_file_and_an_attractor() {
    let mut files = vec![
        (
            layout::CHARACTER_INDEX,
            "- [Ines](ines-roca.md)\n- [Pau](pau-roca.md)\n- [Oriol](oriol.md)\n",
        ),
        (layout::RELATIONSHIPS, "## Ines\n- Pau: her brother\n"),
        ("characters/ines-roca.md", "**Attractor:** the cold room.\n"),
        ("characters/pau-roca.md", "He is tall.\n\n## Attractor\n"),
    ];
    let wanted = "working/characters/pau-roca.md has no Attractor section; \
                  working/characters/oriol.md is in the index, but missing";
    assert_eq!(faults(Phase::Characters, &files), wanted);
    files.extend(
        ["characters/pau-roca.md", "characters/oriol.md"]
            .map(|path| (path, "## Attractor\nLeaving.\n")),
    );
    let report = report(Phase::Characters, &files);
    assert!(report.hold());
    assert!(
        matches!(&report.warnings[..], [only] if only.contains("oriol.md")),
        "{report:?}"
    );
}

#[test]
fn the_beats_must_all_be_there_and_sum_to_the_target() {
    let forms = [
        ("", "### NO. NAME (~WORDS words)\nIt happens.\n"),
        (
            "",
            "### NO. NAME\n\n**Target:** WORDS\n\nIt happens in 3 words.\n",
        ),
        (
            "",
            "### Beat NO — NAME\n- **Word count:** WORDS\n- **Description:** It happens.\n",
        ),
        ("", "• NAME. WORDS words. It happens.\n"),
        ("", "### NAME\n• Target word count. WORDS\n"),
        ("", "NO. **NAME** (WORDS words): it happens.\n"),
        ("", "**NO. NAME** — WORDS words\nIt happens.\n\n"),
        (
            "| # | Beat | Words | Event |\n|---|---|---|---|\n",
            "| NO | NAME | WORDS | It happens. |\n",
        ),
    ];
    for (head, form) in forms {
        let faults = |beats: usize, words: &str| {
            let beat = |(index, names): (usize, &&[&str])| {
                form.replace("NO", &(index + 1).to_string())
                    .replace("NAME", names[0])
                    .replace("WORDS", words)
            };
            let sheet: String = BEATS[..beats].iter().enumerate().map(beat).collect();
            faults(
                Phase::Stc,
                &[(layout::GENRE_STC, &format!("{head}{sheet}"))],
            )
        };
        assert_eq!(faults(15, "110"), "", "{form}");
        assert_eq!(faults(15, "400–900"), "", "a range is not a sum: {form}");
        assert!(faults(15, "111").contains("1665 words"), "{form}");
        assert!(faults(15, "1,000").contains("15000 words"), "{form}");
        assert!(
            faults(14, "100").ends_with("nothing for Final Image"),
            "{form}"
        );
    }
}

#[test]
fn every_chapter_of_the_outline_needs_an_outcome() {
    let first = "## Chapter 1: Melt\n- **Outcome:** She sells.\n- **STC beats:** Opening Image to Midpoint\n";
    let outline = |second: &str| {
        report(
            Phase::ChapterPlanning,
            &[(layout::OUTLINE, &format!("{first}{second}"))],
        )
    };
    let whole = outline("## Chapter 2\nOutcome: She leaves.\nBeats: 10-14\n");
    assert!(whole.hold());
    assert!(
        matches!(&whole.warnings[..], [only] if only.ends_with("a chapter to Final Image")),
        "{whole:?}"
    );
    assert!(
        outline("## Chapter 2\n- **Outcome:**\n- **POV:** Ines\n").unmet[0]
            .reason
            .ends_with("to chapter 2")
    );
    let table = "| # | Title | Outcome |\n|---|---|---|\n| 1 | Melt | She sells. |\n| 2 | Go | She leaves. |\n";
    assert_eq!(
        faults(Phase::ChapterPlanning, &[(layout::OUTLINE, table)]),
        ""
    );
}

#[test]
fn each_phase_names_the_files_that_it_lacks() {
    for (phase, wanted) in [
        (Phase::ConflictAnalysis, &[layout::CONFLICT_MAP][..]),
        (Phase::Setting, &layout::WORLD),
        (Phase::ReaderFit, &[layout::AUDIENCE, layout::COMPS]),
    ] {
        let paths: Vec<_> = report(phase, &[])
            .unmet
            .into_iter()
            .filter_map(|unmet| unmet.path)
            .collect();
        assert_eq!(
            paths,
            wanted
                .iter()
                .map(|path| layout::shown(path))
                .collect::<Vec<_>>()
        );
        let written: Vec<_> = wanted
            .iter()
            .map(|path| (*path, "Job to be done: to feel the cold."))
            .collect();
        assert_eq!(faults(phase, &written), "");
    }
}
