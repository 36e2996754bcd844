use crate::formats::tests::{outline, pack, png};
use crate::formats::{Conversion, Document, Picture};
use crate::testing::read_file;

const STYLES: &str = r#"<office:styles>
<style:default-style style:family="paragraph"><style:text-properties fo:language="en" fo:country="GB"/></style:default-style>
<style:style style:name="Emphasis" style:family="text"><style:text-properties fo:font-style="italic"/></style:style>
<style:style style:name="T1" style:family="text" style:parent-style-name="Emphasis"><style:text-properties fo:font-weight="700"/></style:style>
<style:style style:name="T2" style:family="text"><style:text-properties style:text-line-through-style="solid"/></style:style>
<style:style style:name="T3" style:family="text"><style:text-properties style:font-name="Wingdings1"/></style:style>
<style:style style:name="Quotations" style:family="paragraph"/>
<style:style style:name="P1" style:family="paragraph" style:parent-style-name="Quotations"><style:paragraph-properties fo:break-before="page"/></style:style>
<text:outline-style><text:outline-level-style text:level="1" style:num-prefix="Chapter " style:num-format="I"/></text:outline-style>
<text:list-style style:name="L1"><text:list-level-style-number text:level="1" style:num-suffix="." style:num-format="1"/></text:list-style>
</office:styles>"#;
const META: &str =
    "<m><dc:creator>Wen</dc:creator><meta:initial-creator>Ida Marl</meta:initial-creator></m>";

fn read(body: &str, manifest: &str) -> crate::error::Result<Document> {
    let files = [
        ("mimetype", "application/vnd.oasis.opendocument.text".into()),
        (
            "content.xml",
            format!("<office:text>{body}</office:text>").into(),
        ),
        ("styles.xml", STYLES.into()),
        ("meta.xml", META.into()),
        ("META-INF/manifest.xml", manifest.into()),
        ("Pictures/a.png", png(2, 1)),
        ("Pictures/a.svg", "<svg/>".into()),
    ];
    read_file(
        &pack(&files.map(|(name, bytes)| (name.to_owned(), bytes))).unwrap(),
        "odt",
    )
}

#[test]
fn text_is_read_as_its_author_sees_it() {
    let body = r#"<text:tracked-changes><text:changed-region><text:deletion><text:p>old</text:p></text:deletion></text:changed-region></text:tracked-changes>
        <text:p text:style-name="Title">The Kiln</text:p>
        <text:h text:outline-level="1"><text:number>Chapter I</text:number>Ash</text:h>
        <text:p>The<text:s/><text:span text:style-name="Emphasis">new <text:span text:style-name="T1">kiln</text:span></text:span>
        <text:span text:style-name="T2">broke</text:span> cracked.<text:note><text:note-citation>7</text:note-citation>
        <text:note-body><text:p>Twice.</text:p></text:note-body></text:note><office:annotation><dc:creator>Wen</dc:creator>
        <dc:date>2020</dc:date><text:p>Why?</text:p></office:annotation></text:p>
        <text:p><text:span text:style-name="T3">v</text:span></text:p>
        <text:p text:style-name="P1">Rope,<text:line-break/>salt.</text:p>
        <text:h text:outline-level="1"/>"#;
    let document = read(body, "").unwrap();
    assert_eq!(
        outline(&document),
        "The Kiln|# Chapter I: Ash|The *new **kiln*** cracked.[^1]|<!-- Struck out: broke -->|[^1]: Twice.|\
         <!-- Comment by Wen: Why? -->|* * *|¶> Rope,\\\n> salt.|# Chapter II"
    );
    let stated = [&document.title, &document.author, &document.language].map(Option::as_deref);
    assert_eq!(stated, ["The Kiln", "Ida Marl", "en-GB"].map(Some));
    assert_eq!(document.conversions.0[&Conversion::TrackedChanges], 1);
}

#[test]
fn a_list_counts_from_one_unless_it_continues() {
    let list = |attributes: &str| {
        format!(
            r#"<text:list text:style-name="L1" {attributes}><text:list-item><text:p>a</text:p><text:p>b</text:p></text:list-item></text:list>"#
        )
    };
    let body = list("") + &list(r#"text:continue-numbering="true""#) + &list("");
    assert_eq!(outline(&read(&body, "").unwrap()), "1. a|b|2. a|b|1. a|b");
}

#[test]
fn a_framed_picture_keeps_its_caption() {
    let body = r#"<text:p>Look.<draw:frame><draw:text-box><text:p><draw:frame><draw:image xlink:href="Pictures/a.svg"/>
        <draw:image xlink:href="Pictures/a.png"/><svg:title>Not prose</svg:title><svg:desc>A map</svg:desc></draw:frame>The yard</text:p></draw:text-box></draw:frame></text:p>"#;
    let map = Picture::new(&png(2, 1)).unwrap().markdown("A map");
    assert_eq!(
        outline(&read(body, "").unwrap()),
        format!("Look.|{map}|The yard")
    );
}

#[test]
fn a_password_or_damage_is_named() {
    let cause = |body, manifest| read(body, manifest).unwrap_err().to_string();
    assert!(cause("", "<manifest:encryption-data/>").contains("encrypted"));
    assert!(cause("<text:p>Cut", "").contains("damaged"));
}
