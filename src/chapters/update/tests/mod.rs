//! Whole trips out to Word and back, with the author's part played by edits to the file's XML.

mod matching;

use std::io::{Cursor, Read};
use std::path::PathBuf;

use regex::Regex;

use super::{Terms, Updated};
use crate::book::annotation::Annotator;
use crate::book::author_notes::AuthorNotes;
use crate::book::{Book, Project, layout, saved};
use crate::error::Result;
use crate::formats::marked::{Marker, Piece, Remark};
use crate::formats::tests::pack;
use crate::formats::write::Format;
use crate::progress::check::check;
use crate::prompt::patch::Edit;
use crate::stages::revision::suggestions::{self, SuggestionState};
use crate::text::locked_spans;

const AWKWARD: &str = "# Chapter 1 -- Ash\n\n\
    \"It's _very_ cold,\" said Wen -- and then... nothing.[^a] Salt & <ash> lay about.\n\n\
    <!-- check the date -->\n\n\
    She just swept the *long grey yard* until dusk came. <!-- too slow? -->\n\n\
    ---\n\n\
    > Rope for the well,\n> salt for the door\n\n\
    <!-- lock -->\n\nThe kiln had been her mother's before her.\n\n<!-- /lock -->\n\n\
    Nobody came up the hill that night. The dog slept by the gate.\n\n\
    Morning was no better than the night had been.\n\n\
    [^a]: So the old ledger says, at any rate.\n";
const BODY: &str = "word/document.xml";

struct Trip {
    project: Project,
    folder: tempfile::TempDir,
}

/// Six paragraphs with no phrase that another `name`'s have.
fn story(name: &str) -> String {
    let sentence = |n| format!("The {name} barge left {name}{n} late, with {n} {name} crates.\n\n");
    (0..6).map(sentence).collect()
}

fn chapters(named: &[(&str, String)]) -> String {
    let chapter = |(heading, body): &(&str, String)| format!("# {heading}\n\n{body}");
    named.iter().map(chapter).collect()
}

fn numbered(names: &[&str]) -> String {
    let chapter = |(name, n): (&&str, u32)| format!("# Chapter {n}\n\n{}", story(name));
    names.iter().zip(1..).map(chapter).collect()
}

impl Trip {
    fn of(source: &str) -> Self {
        let trip = Self {
            project: Project::in_memory(),
            folder: tempfile::tempdir().unwrap(),
        };
        let path = trip.save("first.md", source.as_bytes());
        trip.project.import(path, &Default::default()).unwrap();
        trip
    }

    /// The first draft is written as a person might, not as an import would leave it.
    fn awkward() -> Self {
        let trip = Self::of(&numbered(&["red", "blue"]));
        (trip.project).must_change(|book| book.write_draft(1, AWKWARD));
        trip
    }

    fn save(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn book(&self) -> Book {
        self.project.must_read(|book| Ok(book.clone()))
    }

    fn draft(&self, number: u32) -> String {
        self.book().draft(number).unwrap().source.to_string()
    }

    fn edit(&self, number: u32, from: &str, to: &str) {
        let draft = self.draft(number).replacen(from, to, 1);
        (self.project).must_change(|book| book.write(&layout::draft(number), draft));
    }

    fn suggest(&self, chapter: u32, find: &str, replace: &str) -> String {
        let (find, replace) = (find.to_owned(), replace.to_owned());
        let edit = Edit {
            issue: 1,
            find,
            replace,
        };
        let add = |book: &mut Book| {
            suggestions::add(book, chapter, Annotator::Editor, &edit, "Tighter <&>.")
        };
        self.project.must_change(add).unwrap()
    }

    fn state(&self, id: &str) -> SuggestionState {
        suggestions::find(&self.book(), id)
            .unwrap()
            .unwrap()
            .1
            .state
    }

    fn export(&self) -> Docx {
        let path = self.folder.path().join("out.docx");
        self.project.export_with_notes(Some(&path)).unwrap();
        let mut zip = zip::ZipArchive::new(Cursor::new(std::fs::read(path).unwrap())).unwrap();
        let part = |index| {
            let (mut file, mut xml) = (zip.by_index(index).unwrap(), String::new());
            file.read_to_string(&mut xml).unwrap();
            (file.name().unwrap().to_string(), xml)
        };
        Docx((0..10).map(part).collect())
    }

    fn bring(&self, name: &str, bytes: &[u8], terms: Terms) -> Result<Updated> {
        let report = (self.project).update(&self.save(name, bytes), &Default::default(), terms)?;
        assert_eq!(check(&self.book()).unwrap(), []);
        Ok(report.updated)
    }

    fn back(&self, docx: &Docx) -> Result<Updated> {
        let parts = docx
            .0
            .iter()
            .map(|(name, xml)| (name.clone(), xml.clone().into_bytes()));
        self.bring(
            "back.docx",
            &pack(&Vec::from_iter(parts)).unwrap(),
            Terms::default(),
        )
    }

    fn markdown(&self, source: &str) -> Result<Updated> {
        self.bring("back.md", source.as_bytes(), Terms::default())
    }
}

#[derive(Clone)]
struct Docx(Vec<(String, String)>);

impl Docx {
    fn part(&self, name: &str) -> &str {
        &self.0.iter().find(|(own, _)| own == name).unwrap().1
    }

    fn replace(mut self, pattern: &str, with: &str) -> Self {
        let pattern = Regex::new(pattern).unwrap();
        assert!(
            self.0.iter().any(|(_, xml)| pattern.is_match(xml)),
            "{pattern}"
        );
        for (_, xml) in &mut self.0 {
            *xml = pattern.replace_all(xml, with).into_owned();
        }
        self
    }

    /// The words of each tracked change, as `-old` or `+new`.
    fn changes(&self, part: &str) -> String {
        let change = Regex::new("<w:(ins|del) [^>]*?(?:/>|>.*?preserve\">(.*?)</)").unwrap();
        let shown = change.captures_iter(self.part(part)).map(|it| {
            let sign = if &it[1] == "ins" { "+" } else { "-" };
            format!("{sign}{}", it.get(2).map_or("¶", |words| words.as_str()))
        });
        Vec::from_iter(shown).join("|")
    }

    /// Gives the changes that hold these words to the author, which is as good as accepting them.
    fn accepting(self, words: &str) -> Self {
        let pattern = format!("(<w:(?:ins|del) w:id=\"[0-9]+\") [^>]*(><w:r><[^>]*>{words}<)");
        self.replace(&pattern, "$1 w:author=\"Ida\"$2")
    }

    fn refusing_deletion(self, words: &str) -> Self {
        let pattern =
            format!("<w:del [^>]*><w:r><w:delText[^>]*>({words})</w:delText></w:r></w:del>");
        self.replace(&pattern, "<w:r><w:t>$1</w:t></w:r>")
    }

    fn commenting(self, words: &str, id: u32, text: &str) -> Self {
        let range = format!(
            "</w:t></w:r><w:commentRangeStart w:id=\"{id}\"/><w:r><w:t>{words}</w:t></w:r>\
             <w:commentRangeEnd w:id=\"{id}\"/><w:r><w:commentReference w:id=\"{id}\"/></w:r><w:r><w:t>"
        );
        let comment = format!(
            "<w:comment w:id=\"{id}\" w:author=\"Editor\"><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:comment></w:comments>"
        );
        self.replace(words, &range)
            .replace("</w:comments>", &comment)
    }
}

fn changes(updated: &Updated) -> String {
    let rows = updated.chapters.iter();
    Vec::from_iter(rows.map(|it| format!("{}{:?}", it.was.unwrap_or(0), it.changes))).join(" ")
}

#[track_caller]
fn assert_refused(outcome: Result<Updated>, words: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

/// Suggestions across emphasis, a footnote's mark, a footnote and two paragraphs.
fn suggest_awkwardly(trip: &Trip) -> [String; 5] {
    [
        (
            "nothing.[^a] Salt & <ash> lay",
            "silence.[^a] Salt & <ash> drifted",
        ),
        ("just swept the *long grey yard*", "swept the *long yard*"),
        ("the gate.\n\nMorning was", "the gate, and morning was"),
        ("the hill that night. The", "the hill that night.\n\nThe"),
        ("old ledger says", "parish ledger says"),
    ]
    .map(|(find, replace)| trip.suggest(1, find, replace))
}

#[test]
fn changes_are_as_small_as_their_words_and_undecided_ones_come_back_to_nothing() {
    let trip = Trip::awkward();
    let ids = suggest_awkwardly(&trip);
    let overlapping = trip.suggest(1, "She just swept", "She only swept");
    let docx = trip.export();
    assert_eq!(docx.changes("word/footnotes.xml"), "-old|+parish");
    let changes = docx.changes(BODY);
    assert!(
        changes.starts_with("-nothing|+silence|-lay|+drifted|-just|+only|+¶|- |"),
        "{changes}"
    );
    assert!(docx.part(BODY).contains("said Wen -- and then... "));
    let comments = docx.part("word/comments.xml");
    assert!(
        comments.contains("w:author=\"Editor (novel)\"")
            && comments.contains("Tighter &lt;&amp;&gt;.")
    );
    assert!(comments.contains("Suggested in place of these words: swept the long yard"));

    let updated = trip.back(&docx).unwrap();
    assert!(!updated.changed, "{updated:?}");
    assert_eq!(trip.draft(1), AWKWARD);
    assert!(
        ids.iter()
            .chain([&overlapping])
            .all(|id| trip.state(id) == SuggestionState::Waiting)
    );
}

#[test]
fn what_libreoffice_would_restyle_or_call_a_move_is_still_not_taken() {
    let trip = Trip::awkward();
    trip.suggest(1, "*long grey yard*", "long grey yard");
    let (by, paragraphs) = Default::default();
    let reason = Remark { by, paragraphs };
    let joins = |source| Marker::new(source, "").change(&(7..9), " ", &reason);
    assert!(joins("It ran.\n\nIt fell.") && !joins("> Rope.\n\nIt fell."));
    trip.suggest(2, "The blue barge left blue5 late, with 5 blue crates.", "");
    let docx = trip.export();
    assert_eq!(
        docx.changes(BODY),
        "-long grey yard|+long grey yard|-¶|-The blue barge left blue5 late, with 5 blue crates."
    );
    let moved = (docx.replace("w:del\\b", "w:moveFrom")).replace("w:ins\\b", "w:moveTo");
    assert!(!trip.back(&moved).unwrap().changed);
}

#[test]
fn undecided_changes_in_an_opendocument_are_not_taken() {
    let region = |id, kind, by, text| {
        format!(
            "<text:changed-region text:id=\"{id}\"><text:{kind}><office:change-info>\
             <dc:creator>{by}</dc:creator></office:change-info>{text}</text:{kind}></text:changed-region>"
        )
    };
    let regions = [
        region(
            1,
            "deletion",
            "Editor (novel)",
            "<text:p>cold.</text:p><text:p>It</text:p>",
        ),
        region(2, "insertion", "Editor (novel)", ""),
        region(3, "deletion", "Ida", "<text:p>very</text:p>"),
    ];
    let content = format!(
        "<office:text>{}<text:p>It was <text:change text:change-id=\"3\"/><text:change text:change-id=\"1\"/>\
         <text:change-start text:change-id=\"2\"/>hot and<text:change-end text:change-id=\"2\"/> \
         rained.</text:p></office:text>",
        regions.concat()
    );
    let odt = crate::formats::tests::zipped(&[("content.xml", &content)]);
    let document = crate::testing::read_file(&odt, "odt").unwrap();
    assert_eq!(document.markdown(), "It was cold.\n\nIt rained.");
    assert_eq!(document.as_suggested.unwrap(), "It was hot and rained.");
}

#[test]
fn a_comment_lies_on_its_words_or_else_on_a_citation_or_the_heading() {
    let mut marker = Marker::new(AWKWARD, "");
    for words in [
        "very_ cold",
        "grey yard* until",
        "gate.\n\nMorning",
        "old ledger",
        "too slow",
    ] {
        let start = AWKWARD.find(words).unwrap();
        let (by, paragraphs) = Default::default();
        marker.comment(
            Some(&(start..start + words.len())),
            Remark { by, paragraphs },
        );
    }
    let pieces = marker
        .finish()
        .paragraphs
        .into_iter()
        .flat_map(|it| it.pieces);
    let shown = String::from_iter(pieces.map(|piece| match piece {
        Piece::Text(text, ..) => text,
        Piece::RemarkStart(_) => "[".to_owned(),
        Piece::RemarkEnd(_) => "]".to_owned(),
        _ => "†".to_owned(),
    }));
    for words in [
        "[Chapter 1 -- Ash]",
        "[very cold]",
        "[grey yard until]",
        "[gate.Morning]",
        "[†]",
    ] {
        assert!(shown.contains(words), "{words} in {shown}");
    }
}

#[test]
fn accepting_everything_in_word_gives_the_suggested_text_and_keeps_private_notes() {
    let trip = Trip::awkward();
    let ids = suggest_awkwardly(&trip);
    let docx = trip
        .export()
        .replace("(<w:(?:ins|del) w:id=\"[0-9]+\") w:author=\"[^\"]*\"", "$1");
    assert_eq!(changes(&trip.back(&docx).unwrap()), "1[Revised] 2[]");
    assert!(
        ids.iter()
            .all(|id| trip.state(id) == SuggestionState::Accepted)
    );
    let draft = trip.draft(1);
    for words in [
        "silence.[^1] Salt & <ash> drifted about.\n\n[^1]: So the parish ledger says",
        "She swept the *long yard* until",
        "<!-- check the date -->",
        "<!-- too slow? -->",
        "---\n\n> Rope for the well,\n> salt for the door\n\n<!-- lock -->",
        "that night.\n\nThe dog slept by the gate, and morning was no",
    ] {
        assert!(draft.contains(words), "{words} in {draft}");
    }
    assert!(!trip.back(&docx).unwrap().changed);
}

#[test]
fn a_plain_export_in_any_format_comes_back_to_nothing() {
    let trip = Trip::awkward();
    trip.edit(2, "# Chapter 2\n", "# Chapter 2: Glaze\n\n## Glaze\n");
    (trip.project).must_change(|book| book.set_config("author", "ida marl"));
    for format in [Format::Docx, Format::Epub] {
        let path = trip.folder.path().join(format!("plain.{format}"));
        trip.project.export(format, &path).unwrap();
        let report = (trip.project).update(&path, &Default::default(), Terms::default());
        let updated = report.unwrap().updated;
        assert!(!updated.changed, "{format}: {updated:?}");
    }
}

#[test]
fn each_suggestion_gets_its_own_verdict_and_only_the_authors_comments_become_notes() {
    let trip = Trip::awkward();
    let accepted = trip.suggest(2, "blue0 late", "blue0 early");
    let refused = trip.suggest(2, "with 0 blue crates", "with 0 crates");
    let undecided = trip.suggest(2, "blue4 late", "blue4 slowly");
    let docx = (trip
        .export()
        .accepting("early")
        .refusing_deletion(" ?blue ?"))
    .replace(
        "(blue0 </w:t></w:r><w:commentRangeStart[^>]*>)<w:del .*?</w:del>",
        "$1",
    )
    .commenting("blue2 late", 900, "Too many barges?")
    .commenting("blue5 late", 901, "Too many barges?")
    .replace("her mother's", "her aunt's");
    let late = trip.suggest(2, "blue3 late", "blue3 never");

    let updated = trip.back(&docx).unwrap();
    use SuggestionState::{Accepted, Refused, Waiting};
    let states = [&accepted, &refused, &undecided, &late].map(|id| trip.state(id));
    assert_eq!(states, [Accepted, Refused, Waiting, Waiting]);
    assert_eq!(
        trip.draft(2).trim(),
        format!(
            "# Chapter 2\n\n{}",
            story("blue").replace("0 late", "0 early")
        )
        .trim()
    );
    let draft = trip.draft(1);
    assert!(
        draft[locked_spans(&draft)[0].clone()].contains("her aunt's"),
        "{draft}"
    );
    assert!(draft.contains("\"It's _very_ cold,\""));

    assert_eq!(updated.notes.len(), 2);
    let again = trip
        .back(&docx.replace("blue5 late", "blue5 last"))
        .unwrap();
    assert_eq!(
        (changes(&again).as_str(), again.notes.len()),
        ("1[] 2[Revised]", 0)
    );
    let notes = AuthorNotes::of(&trip.book()).unwrap();
    let places = Vec::from_iter(notes.notes.iter().map(|it| (it.chapter, it.quote.as_str())));
    assert_eq!(places, [(Some(2), "blue2 late"), (Some(2), "blue5 late")]);
}

#[test]
fn a_file_stripped_of_its_names_does_not_pass_our_changes_off_as_the_authors() {
    let trip = Trip::of(&numbered(&["red", "blue"]));
    trip.suggest(1, "red0 late", "red0 soon");
    let docx = trip
        .export()
        .replace("w:author=\"[^\"]*\"", "w:author=\"Author\"");
    assert_refused(trip.back(&docx), "lost the names");
}

#[test]
fn a_title_that_has_lost_its_style_is_not_front_matter() {
    let trip = Trip::of(&numbered(&["red", "blue"]));
    trip.project.must_change(|book| {
        book.state_mut().novel.title = "Whose Barge?".to_owned();
        Ok(())
    });
    let file = format!(
        "about 100 words\n\nWhose Barge?\n\n{}",
        numbered(&["red", "blue"])
    );
    let updated = trip.markdown(&file).unwrap();
    assert!(!updated.changed, "{updated:?}");
}

#[test]
fn a_cut_is_still_undecided_when_a_space_has_moved_out_of_it() {
    let trip = Trip::awkward();
    let id = trip.suggest(1, "up the hill that night", "up the hill");
    let docx = trip.export().replace(
        "(<w:del [^>]*><w:r><[^>]*>) ",
        "<w:r><w:t xml:space=\"preserve\"> </w:t></w:r>$1",
    );
    assert_eq!(trip.back(&docx).unwrap().suggestions.undecided, [id]);
}

#[test]
fn a_comment_over_several_runs_keeps_all_its_words_in_any_script() {
    let (trip, first) = (Trip::awkward(), "баржа ".repeat(30));
    let runs = format!("{first}</w:t></w:r><w:r><w:t>ушла");
    let docx = trip.export().commenting("blue2 late", 900, "Which barge?");
    trip.back(&docx.replace("blue2 late", &runs)).unwrap();
    let notes = AuthorNotes::of(&trip.book()).unwrap();
    assert!(notes.notes[0].quote.ends_with("ушла"), "{:?}", notes.notes);
}
