use super::*;

#[test]
fn every_rule_explains_itself_and_keeps_to_its_examples() {
    for pack in Pack::all_built_in() {
        assert_eq!(pack.broken_examples().unwrap(), Vec::<String>::new());
        for rule in &pack.rules {
            assert!(
                !rule.why.is_empty() && !rule.instead.is_empty(),
                "{}",
                rule.id
            );
            let has_examples = !rule.matches.is_empty() && !rule.ignores.is_empty();
            assert!(has_examples || pack.name == "book", "{}", rule.id);
        }
    }
}
