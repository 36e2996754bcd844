use crate::support::Scratch;

#[test]
fn the_skill_is_installed_with_every_file_that_it_links_to() {
    let scratch = Scratch::new();
    scratch.run("skill install skills").expect(0);
    let skill = scratch.read("skills/novel/SKILL.md");
    assert!(skill.starts_with("---\nname: novel\ndescription: "));
    let links: Vec<&str> = skill
        .split("](")
        .skip(1)
        .filter_map(|rest| rest.split(')').next())
        .collect();
    assert!(!links.is_empty());
    for link in links {
        assert!(scratch.path("skills/novel").join(link).is_file(), "{link}");
    }
}

#[test]
fn a_changed_skill_is_replaced_only_when_asked() {
    let scratch = Scratch::new();
    scratch.run("skill install").expect(0);
    scratch.run("skill install").expect(0);
    scratch.write(".agents/skills/novel/SKILL.md", "Mine.");
    scratch.run("skill install").expect(3);
    assert_eq!(scratch.read(".agents/skills/novel/SKILL.md"), "Mine.");
    scratch.run("skill install --force").expect(0);
    assert_ne!(scratch.read(".agents/skills/novel/SKILL.md"), "Mine.");
}

#[test]
fn by_default_claude_code_gets_a_copy_too_and_a_refusal_writes_neither() {
    let scratch = Scratch::new();
    scratch.write(".claude/skills/novel/SKILL.md", "Mine.");
    scratch.run("skill install").expect(3);
    assert!(!scratch.path(".agents").exists());
    let result = scratch.run("skill install --force").expect(0);
    assert_eq!(result["skill"], result["skills"][0]);
    assert_eq!(
        scratch.read(".claude/skills/novel/SKILL.md"),
        scratch.read(".agents/skills/novel/SKILL.md")
    );
}
