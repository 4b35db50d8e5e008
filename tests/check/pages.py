"""Small documents for the checker's tests."""

from derive.check import check_text


def page(declarations, *formulas):
    """Declarations separated by ` ; `, then a display for each formula. Prose starts with `>`."""
    block = "\n".join(["<!-- derive", *declarations.split(" ; "), "-->"]) if declarations else ""
    parts = [part[1:] if part.startswith(">") else f"$${part}$$" for part in formulas]
    return "\n\n".join([block, *parts]) + "\n"


def findings(declarations, *formulas, repairs=False):
    return check_text(page(declarations, *formulas), repairs=repairs).findings


def verdicts(declarations, *formulas):
    return [finding.verdict for finding in findings(declarations, *formulas)]


def last(prose, formula):
    return findings("", f">{prose}\n$${formula}$$")[-1].verdict
