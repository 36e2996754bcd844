use super::*;
use crate::formats::split;
use crate::formats::tests::{outline, zipped};
use crate::testing::read_file;

/// A binder's item, which a leading `-` in its title leaves out of compile. Its title is its id.
fn item(title: &str, children: &[String]) -> String {
    let kind = if children.is_empty() {
        "Text"
    } else {
        "Folder"
    };
    let (title, included) = match title.strip_prefix('-') {
        Some(title) => (title, ""),
        None => (title, "<IncludeInCompile>Yes</IncludeInCompile>"),
    };
    format!(
        r#"<BinderItem UUID="{title}" Type="{kind}"><Title>{title}</Title><MetaData>{included}</MetaData><Children>{}</Children></BinderItem>"#,
        children.concat()
    )
}

fn binder(draft: &[String]) -> String {
    format!(
        r#"<ScrivenerProject><Binder><BinderItem Type="DraftFolder"><Title>Manuskript</Title><Children>{}</Children></BinderItem>{}
        <BinderItem Type="TrashFolder"/></Binder><ProjectProperties><ProjectTitle>The Kiln</ProjectTitle></ProjectProperties></ScrivenerProject>"#,
        draft.concat(),
        item("Research", &[item("Clay", &[])])
    )
}

/// A project in which each text says its own title, apart from those in `files`.
fn project(draft: &[String], files: &[(&str, &str)]) -> Document {
    let binder = binder(draft);
    let mut load = |path: &str| {
        let given = files
            .iter()
            .find(|(name, _)| *name == path)
            .map(|file| file.1.to_owned());
        let id = path
            .strip_prefix("Files/Data/")
            .and_then(|p| p.strip_suffix("/content.rtf"));
        let own = id
            .filter(|id| id.len() == 1)
            .map(|id| format!(r"{{\rtf1 Scene {id} is here.}}"));
        let binder = (path == "k.scrivx").then(|| binder.clone());
        Ok(given.or(own).or(binder).map(String::into_bytes))
    };
    read("k.scrivx", &mut load).unwrap()
}

#[test]
fn folders_are_parts_and_chapters_and_texts_are_scenes() {
    let text = |title| item(title, &[]);
    let document = project(
        &[
            item("Prologue", &[text("z")]),
            item(
                "Winter",
                &[
                    item("Chapter", &[text("b"), text("-x"), text("a")]),
                    item("Cut", &[text("-y")]),
                ],
            ),
            item(
                "Part Two",
                &[item("-Chapter 2: Ash", &[text("c")]), text("Chapter 3")],
            ),
        ],
        &[("Files/Data/a/synopsis.txt", "She counts.")],
    );
    assert_eq!(
        document.left_out,
        [
            "Research (1 document)",
            "the synopses and notes of 1 document"
        ]
    );
    let aside = Vec::from_iter(document.set_aside.iter().map(|text| text.markdown.as_str()));
    assert_eq!(aside, ["Scene x is here.", "Scene y is here."]);
    let book = split(document, None);
    assert_eq!(book.title.as_deref(), Some("The Kiln"));
    let chapters = book
        .chapters
        .iter()
        .map(|c| (c.part.as_deref(), c.heading.as_str(), c.body.as_str()));
    assert_eq!(
        Vec::from_iter(chapters),
        [
            (None, "Prologue", "Scene z is here."),
            (
                Some("Part 1: Winter"),
                "Chapter 1",
                "Scene b is here.\n\n* * *\n\nScene a is here."
            ),
            (Some("Part Two"), "Chapter 2: Ash", "Scene c is here."),
            (None, "Chapter 3", ""),
        ]
    );
}

#[test]
fn marks_in_the_text_become_notes_footnotes_and_styles() {
    let rtf = r#"{\rtf1 <$ScrKeepWithNext><$Scr_H::2><$Scr_Ps::0>Dawn\
<!$Scr_H::2><!$Scr_Ps::0>She {\b0 ran\{\\Scrv_annot \\color=\{\\R=1.0\\G=0.0\\B=0.0\} \\text=Too}{\i  fast?\
Cut.\\end_Scrv_annot\}} home.\{\\Scrv_fn=On <$Scr_Cs::2>\i foot\i0 <!$Scr_Cs::2>.\\end_Scrv_fn\} It {\field{\*\fldinst{HYPERLINK "scrivcmt://A-1"}}{\fldrslt rained}}.<$Scr_Ps::1>\
Rope.<!$Scr_Ps::1>\
\{\\Scrv_ps=Salt.\\end_Scrv_ps\}}"#;
    let files = [
        ("Files/Data/a/content.rtf", rtf),
        (
            "Files/Data/a/content.comments",
            r#"<Comments><Comment ID="A-1" Footnote="Yes"><![CDATA[{\rtf1 Hard.}]]></Comment></Comments>"#,
        ),
        ("Files/Data/a/content.styles", "H,Q"),
        (
            STYLES,
            r#"<Styles><Style Name="Block Quote" ID="Q"/></Styles>"#,
        ),
    ];
    assert_eq!(
        outline(&project(&[item("a", &[])], &files)),
        "## Dawn|She ran home.[^1] It rained[^2].|<!-- Comment: Too fast? Cut. -->|[^1]: On *foot*.|\
         [^2]: Hard.|> Rope.|Salt."
    );
}

#[test]
fn a_zipped_project_of_version_2_is_read() {
    let binder =
        binder(&[r#"<BinderItem ID="3" Type="Text"><Title>Ash</Title></BinderItem>"#.to_owned()]);
    let backup = zipped(&[
        ("k.scriv/k.scrivx", &binder),
        ("k.scriv/Files/Docs/3.rtf", r"{\rtf1 Cold.}"),
    ]);
    assert_eq!(outline(&read_file(&backup, "zip").unwrap()), "Cold.");
}

#[test]
fn no_id_leads_out_of_the_project() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("k.scriv");
    std::fs::create_dir_all(folder.join("Files/Data/a")).unwrap();
    let draft = [item("a", &[]), item("../../..", &[])];
    for (path, text) in [
        ("k.scrivx", binder(&draft).as_str()),
        ("k (conflicted copy).scrivx", ""),
        ("Files/Data/a/content.rtf", r"{\rtf1 Cold.}"),
        ("../content.rtf", r"{\rtf1 Private.}"),
    ] {
        std::fs::write(folder.join(path), text).unwrap();
    }
    let document = read_folder(&binder_at(&folder).unwrap().unwrap()).unwrap();
    assert_eq!(outline(&document), "Cold.|# ../../..");
}
