use proptest::prelude::*;

use super::*;

fn blank() -> String {
    StateFile::new("Thaw", "thaw", 900, "2030-01-01T00:00:00Z")
        .unwrap()
        .text()
        .to_owned()
}

fn chapter(number: u32, slug: &str) -> Chapter {
    Chapter::new(number, slug, "A \"title\"\nin 'two' lines", 5)
}

/// A file as a person might keep it: commented, extended, and with the manifest in tables.
fn annotated() -> String {
    blank()
        .replace("chapters = []", "# my notes")
        .replace("slug = \"thaw\"", "slug = 'thaw'\nmood = \"grim\"")
        .replace("\"2030-01-01T00:00:00Z\"", "2030-01-01T00:00:00Z")
        .replace(
            "current_scene = 0",
            "current_scene   =   0 # where I stopped",
        )
        .replace(
            "by_chapter = {}",
            "[word_counts.by_chapter]\n01 = 0\n\"02\" = 0",
        )
        + "\n[[chapters]]\nnumber = 2\nslug = \"b\"\ntitle = \"B\"\ntarget_words = 5\npov = \"Ines\"\n"
        + "\n# the opening\n[[chapters]]\nnumber = 1\nslug = \"a\"\ntitle = \"A\"\ntarget_words = 5\n"
        + "\n[pending_turn]\noperation = \"x\"\npaths = []\n\n[mine]\nkey = 1\n"
}

fn changed(file: &StateFile, edit: impl FnOnce(&mut State)) -> StateFile {
    let mut state = State::clone(file.state());
    edit(&mut state);
    state.set_chapters(state.chapters.clone());
    let updated = file.updated(&state).unwrap();
    assert_eq!(
        **StateFile::parse(updated.text()).unwrap().state(),
        state,
        "{}",
        updated.text()
    );
    updated
}

#[test]
fn a_changed_counter_disturbs_nothing_else() {
    let file = changed(&StateFile::parse(&annotated()).unwrap(), |state| {
        state.drafting.current_scene = 12
    });
    assert_eq!(file.text(), annotated().replace("0 # where", "12 # where"));
}

#[test]
fn a_chapter_keeps_its_comment_and_its_own_keys_when_it_moves() {
    let file = changed(&StateFile::parse(&annotated()).unwrap(), |state| {
        state.chapters = vec![chapter(1, "b"), chapter(2, "new"), chapter(3, "a")];
    });
    let document: toml::Table = file.text().parse().unwrap();
    assert_eq!(document["chapters"][0]["pov"].as_str(), Some("Ines"));
    assert!(
        file.text()
            .contains("# the opening\n[[chapters]]\nnumber = 3")
    );
}

#[test]
fn every_chapter_has_its_own_id_whatever_the_file_says() {
    let ids = |text: &str| {
        let chapters = StateFile::parse(text).unwrap().state().chapters.clone();
        [0, 1].map(|index| chapters[index].id.as_str().to_owned())
    };
    assert_eq!(ids(&annotated()), ["ca9781", "3e23e8"]);
    let copied = annotated().replace("target_words = 5", "target_words = 5\nid = 7");
    assert_eq!(ids(&copied), ["7", "3e23e8"]);
    let [first, second] = ids(&annotated().replace("\"b\"", "\"a\""));
    assert_ne!(first, second);
}

#[test]
fn an_error_names_the_key_or_the_line() {
    for (old, new, wanted) in [
        ("done_50", "done50", "missing field `done_50`"),
        (
            "\"premise\"",
            "\"prelude\"",
            "state.toml:11: unknown variant `prelude`",
        ),
        ("pass = 1", "pass = \"1\"", "state.toml:20: invalid type"),
        ("[phase]", "[phase", "state.toml:10:"),
        ("schema_version = 1", "schema_version = 2", "newer"),
        ("schema_version = 1", "", "`schema_version = 1` is required"),
        ("\ntarget = 900", "\ntarget = 0", "`word_counts.target`"),
    ] {
        let error = StateFile::parse(&blank().replace(old, new))
            .err()
            .unwrap()
            .located();
        assert!(error.contains(wanted), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..crate::testing::seeded(7) })]

    #[test]
    fn any_series_of_changes_reads_back_and_keeps_the_rest(
        by_hand: bool,
        steps in prop::collection::vec((0..9, 0..1200_u32, ".{0,6}"), 1..12),
    ) {
        let mut file = StateFile::parse(&if by_hand { annotated() } else { blank() }).unwrap();
        for (kind, number, text) in steps {
            file = changed(&file, |state| match kind {
                0 => state.set_cursor(number, number / 7, 0),
                1 => state.word_counts.record(number % 4 * 40 + 1, number as usize),
                2 => state.enter(Phase::ALL[number as usize % 11]),
                3 => state.novel.title = format!("{text}\n\"{text}'"),
                4 => state.chapters = (1..number % 5).map(|n| chapter(n, &format!("{text}{n}"))).collect(),
                5 => drop(state.quality_gate_config.insert(text, (f64::from(number) / 2.0).into())),
                6 => state.quality_gate_config.clear(),
                7 => drop(state.word_counts.by_chapter.pop_first()),
                _ => {
                    state.pending_turn = None;
                    state.set_knitted(Knitting::At50, true);
                    state.gates.r#final.final_pass_complete = true;
                    state.set_target(number as usize + 1);
                }
            });
        }
        for kept in ["# my notes", "mood = \"grim\"", "# where I stopped", "[mine]\nkey = 1"] {
            prop_assert_eq!(file.text().contains(kept), by_hand, "{}", file.text());
        }
    }
}
