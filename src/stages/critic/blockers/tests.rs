use super::reader::live_blockers;

fn misread(cases: &[&str], wanted: usize) -> Vec<String> {
    let found = cases.iter().map(|notes| (notes, live_blockers(notes)));
    let wrong = found.filter(|(_, found)| found.len() != wanted);
    wrong
        .map(|(notes, found)| format!("{notes:?} gave {found:?}"))
        .collect()
}

#[test]
fn a_blocker_is_live_in_any_ordinary_wording() {
    let cases = [
        "## BLOCKER\n### B1 — The key is in two pockets\n> she turned the key\n\nWhat is wrong: both.\n- Cut one.\n",
        "## Blockers\n### The key is in two pockets\n",
        "## BLOCKER (1)\n### B1 — x\n",
        "## BLOCKER (1)\n",
        "## BLOCKER (0)\n### B1 — x\n",
        "## **BLOCKER**\n**B1** — x\n",
        "## 🔴 Blocker issues\n1. The key is in two pockets.\n",
        "## 1. Blockers (must fix before going on)\n- The key.\n",
        "## Blocking issues\n- The key.\n",
        "## BLOCKER\n- No motive is given.\n",
        "## BLOCKER\nNone of this scene can have happened.\n",
        "## BLOCKER\nNo, she cannot be in the room.\n",
        "## BLOCKER\n> she turned the key\n",
        "## BLOCKER\nNone.\n\n### B1 — On second thoughts\n",
        "## BLOCKER\n## B1 — x\n",
        "## BLOCKER\n| # | Issue |\n|---|---|\n| 1 | The key |\n",
        "BLOCKERS\n--------\n* The key.\n",
        "**BLOCKER**\n\nThe key is in two pockets.\n\n**MINOR**\n\nA comma.\n",
        "BLOCKER:\n- The key.\n\nMAJOR:\n- The pace.\n",
        "- BLOCKER\n  - The key.\n- MINOR\n  - A comma.\n",
        "## Pass 1\n### BLOCKER\n#### B1 — x\n",
        "### B1 — No motive (BLOCKER)\n",
        "### BLOCKER 1: the key\n",
        "### The key is a blocker\n",
        "### B1 — x\n",
        "| B1 | BLOCKER | x |\n",
        "| ID | Severity | Issue | Done |\n|---|---|---|---|\n| 1 | Blocker | The key | no |\n| 2 | Minor | x | no |\n",
        "| BLOCKER | MAJOR |\n|---|---|\n| 1 | 0 |\n",
        "BLOCKER: the key is in two pockets\n",
        "BLOCKER: no motive is given\n",
        "BLOCKER the key is in two pockets\n",
        "- [BLOCKER] The key.\n",
        "1. **Blocker** - the key\n",
        "> **BLOCKER:** the key\n",
        "### The key\n**Severity:** BLOCKER\n",
        "## MINOR\n### m1 — x\n\n### The key (BLOCKER)\n",
        "## MINOR\n- A comma.\n\nBLOCKER: the key\n",
        "BLOCKER: 1, MAJOR: 0\n",
        "Found 2 blockers and no majors.\n",
        "No MAJOR. One BLOCKER.\n",
        "The blocker is not resolved.\n",
        "No BLOCKER. No MAJOR.\n\n## BLOCKER\n### B1 — x\n",
        "## BLOCKER\n### B1 — x [resolved]\n### B2 — y\n",
        "## BLOCKER\n**B1** — x [resolved]\n**B2** — y\n",
        "## BLOCKER\n- x [resolved]\n- y\n",
        "## BLOCKER\n### B1 — x [unresolved]\n",
        "## BLOCKER\n### B1 — x [resolved] in part\n",
        "## BLOCKER\n### B1 — x\nThe last one was [resolved]\n",
        "## BLOCKER\n### B1 — x [resolved]\n\n## Verdict\nOne new blocker: the key.\n",
        "## BLOCKER / MAJOR\n- The key.\n",
    ];
    assert_eq!(misread(&cases, 1), [""; 0]);
}

#[test]
fn clean_notes_have_none() {
    let cases = [
        "",
        "No BLOCKER. No MAJOR.\n",
        "No blockers or majors were found in this pass.\n",
        "There are no MAJOR or BLOCKER issues.\n",
        "Zero blockers, 3 minor.\n",
        "I found no structural blockers.\n",
        "BLOCKER: 0, MAJOR: 2\n",
        "0 BLOCKER, 2 MAJOR\n",
        "**BLOCKER:** none\n",
        "**Blockers:** None. The chapter holds together.\n",
        "- Blockers: n/a\n",
        "Both blockers from the last pass are resolved.\n",
        "| Severity | Count |\n|---|---|\n| BLOCKER | 0 |\n| MAJOR | 1 |\n",
        "| BLOCKER | MAJOR |\n|---|---|\n| 0 | 1 |\n",
        "## BLOCKER\n\n## MAJOR\n### M1 — x\n",
        "## BLOCKER (0)\n\n## MAJOR\n### M1 — x\n",
        "## BLOCKER\n\n_None._\n\nThe structure is sound.\n\n## MINOR\n### m1 — x\n",
        "## BLOCKER\n- (none)\n\n---\n\n## Summary\nSound work.\n",
        "## BLOCKER\nNo blockers remain — the key is mended.\n",
        "## BLOCKER\nNo BLOCKER. No MAJOR.\n",
        "## BLOCKER: none\n",
        "## BLOCKER\n### B1 — x [resolved]\n> a quote\n\n**What is wrong:** it was.\n- Mended.\n",
        "## BLOCKER (1)\n### B1 — x [RESOLVED]\n",
        "## BLOCKER\n### B1 — x [resolved]\n**Severity:** BLOCKER\n",
        "## BLOCKER\n- The key. [resolved]\n  It is in one pocket now.\n",
        "| B1 | BLOCKER | x [resolved] |\n",
        "## MINOR\n### m1 — x\nThis is not a BLOCKER.\n",
        "## MINOR\n### m1 — x\n> the blocker: a wall of a man\n\nIt would be a blocker in a thriller.\n",
        "## MINOR\n### m1 — Blocking: who stands where is unclear\n",
        "## MAJOR\n### M1 — x\n**Blocking:** she crosses the room twice.\n",
        "The blocking of the fight is clear.\n",
    ];
    assert_eq!(misread(&cases, 0), [""; 0]);
}
