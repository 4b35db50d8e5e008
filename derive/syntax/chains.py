r"""Cut a formula into statements, and those into members and links.

Rows are joined where a member runs on. A row is then cut at words, arrows, commas and wide gaps,
and a row that opens with a relation goes on with the main statement of the row above.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from derive.syntax import tree
from derive.syntax.parser import readings
from derive.syntax.tokens import Token, Tokens, cover, flatten, split

_SPACE = ("&", "gap")
_BINDING = ("sign", "relation")
_IID = re.compile(r"(?i)i\.?i\.?d\.?|ind(?:ep(?:endent)?)?\.?")


@dataclass
class _Clause:
    lead: str = ""
    tokens: Tokens = field(default_factory=list)
    aligned: bool = False


def chains(tokens: Tokens, previous: tree.Calculation | None) -> tuple[tree.Calculation, ...]:
    """The statements of a formula. One that opens with a relation continues `previous`."""
    clauses: list[_Clause] = []
    main = None
    for row in _rows(tokens):
        found = _clauses(row)
        opens = found and found[0].tokens[0].kind == "relation"
        if main and opens:
            if main.tokens[-1].kind == "relation":  # repeated over the break
                main.tokens.pop()
            main.tokens += found.pop(0).tokens
        elif found:
            main = found[0]
        for clause in found:
            is_aligned = clause.aligned and (_related(clause.tokens) or not opens)
            if is_aligned or (clause.lead.startswith("\\") and not (main and main.aligned)):
                main = clause
        clauses += found
    # A sign that stands alone is spoken of, not used.
    used = [c for c in clauses if any(token.kind not in _BINDING for token in c.tokens)]
    made = [_statement(clause, None if k else previous) for k, clause in enumerate(used)]
    faults = (x for each in made for x in each.members if isinstance(x, tree.Unreadable))
    is_cut = {"closed", "nothing"} <= {fault.reason.split()[-1] for fault in faults}
    return tuple(map(_well_formed, made) if is_cut else made)


def _well_formed(statement: tree.Calculation) -> tree.Calculation:
    """A bracket that opens in one cell of a table and closes in another is no fault."""
    members = (
        replace(x, malformed=False) if isinstance(x, tree.Unreadable) else x
        for x in statement.members
    )
    return replace(statement, members=tuple(members))


def visible(tokens: Tokens) -> Tokens:
    return [token for token in tokens if token.kind not in (*_SPACE, "row", "label")]


def _related(tokens: Tokens) -> bool:
    return any(token.kind == "relation" for token in tokens)


def _with_breaks(tokens: Tokens) -> Tokens:
    r"""Supply a forgotten `\\` before a line of the source that opens with `name =`."""
    done: Tokens = []
    for k, token in enumerate(tokens):
        if k and token.kind == "symbol" and token.span.line > tokens[k - 1].span.end_line:
            rest = [t for t in tokens[k + 1 : k + 6] if t.kind not in ("^", "_", "&")]
            ended = tokens[k - 1].kind not in (
                *_BINDING,
                *_SPACE,
                "big",
                "int",
                "function",
                "given",
            )
            if (
                ended
                and rest
                and rest[0].kind == "relation"
                and rest[0].span.line == token.span.line
            ):
                done.append(Token("\\\\", token.span, "row"))
        done.append(token)
    return done


def _rows(tokens: Tokens) -> list[Tokens]:
    """The rows, each joined to the one above if it goes on with the same member."""
    rows: list[Tokens] = []
    related = False
    for row in split(_with_breaks([t for t in tokens if t.kind != "label"]), "\\\\"):
        if not (seen := visible(row)):
            continue
        row = _without_remark(row)
        last = next((t for t in reversed(rows[-1]) if t.kind not in _SPACE), None) if rows else None
        first, indented = seen[0], row[0].kind in _SPACE if row else False
        if last is None or first.kind in ("relation", "prose"):
            joins = False
        elif last.kind in _BINDING:
            joins = True
        elif first.kind == "sign":
            joins = first.text != "-" or indented or not related or not _related(row)
        elif _related(row) or last.kind == "prose" or last.text in ",;.:" or first.kind == "dots":
            joins = False
        else:
            joins = True
            if not indented and related:
                reason = "it is not clear whether this row goes on from the one above"
                row = [Token(reason, cover(seen), "unknown")]
        if joins and last:
            while rows[-1][-1].kind in _SPACE:
                rows[-1].pop()
            start = next((k for k, t in enumerate(row) if t.kind not in _SPACE), 0)
            repeated = first.kind == last.kind == "sign" and first.text == last.text
            rows[-1] += row[start + repeated :]
        elif visible(row):
            rows.append(row)
        related = _related(row) or (joins and related)
    return rows


def _without_remark(row: Tokens) -> Tokens:
    r"""Drop `\quad (3)` or `(\text{by Bayes' rule})` from the end, and open `(i = 1, ..., n)`."""
    while row and (row[-1].kind in (*_SPACE, "reference") or row[-1].text in (".", ",")):
        if row[-1].kind == "punctuation" and not any(t.kind in _SPACE for t in row[-3:-2]):
            return row
        row = row[:-1]
    if row[2:] and row[-1].kind in ("prose", "word") and row[-2].text == r"\gets":
        return _without_remark(row[:-2]) if row[-3].kind in _SPACE else row  # ← a remark
    if len(row) < 2 or row[-2].kind in _BINDING:
        return row
    last, apart = row[-1], row[-2].kind in (*_SPACE, "dots") or row[-2].text == ","
    if (before := visible(row[:-1])) and before[-1].kind in _BINDING:
        return row
    if last.kind == "word" and apart:
        return row[:-1]
    if last.kind != "bracket" or last.text not in "([":
        return row
    inside = last.parts[0]
    tag = all(t.kind in ("number", "word", "reference") or t.text in r"-.\cdot" for t in inside)
    if (inside and inside[0].kind == "prose") or (
        apart and (tag or any(t.kind == "prose" for t in inside))
    ):
        row = row[:-1]
        while row and row[-1].kind == "dots":
            row = row[:-1]
        return row
    if apart and _related(inside):
        return [*row[:-1], Token(";", last.span, "punctuation"), *inside]
    return row


def _with_conditions(row: Tokens) -> Tokens:
    """In yᵢ | zᵢ = k ~ …, the first relation is a condition and no link, so it is bracketed."""
    signs = [k for k, token in enumerate(row) if token.kind == "relation"]
    for before, k, after in zip([0, *signs], signs, signs[1:], strict=False):
        bar = next((n for n in range(k, before, -1) if row[n].kind == "given"), None)
        if bar is None or (row[k].text, row[after].text) != ("=", r"\sim"):
            continue
        start = k - 1 - (row[k - 1].kind == "_")
        is_label = row[start].kind == "symbol" and row[k + 1].kind in ("symbol", "number")
        is_one = all(token.kind != "gap" for token in row[bar:after])
        is_last = all(token.kind == "&" for token in row[k + 2 : after])
        if is_label and is_one and k + 1 < after and (row[k + 2].text == "," or is_last):
            inside = row[start : k + 2]
            bracket = Token("(", cover(inside), "bracket", (inside,))
            return _with_conditions([*row[:start], bracket, *row[k + 2 :]])
    return row


def _clauses(row: Tokens) -> list[_Clause]:
    row = _with_conditions(
        [
            x
            for k, x in enumerate(row)
            if not (k and row[k - 1].text == r"\sim" and _IID.fullmatch(x.text))
        ]
    )
    cuts = _cuts(row)
    clauses = [_Clause()]
    for k, token in enumerate(row):
        clause = clauses[-1]
        if k in cuts:
            if token.text == ":" and clause.tokens and not _related(clause.tokens):
                clauses[-1] = _Clause(f"{clause.lead} {cover(clause.tokens).text}:".strip())
                continue
            if clause.tokens:
                clauses.append(clause := _Clause())
            if token.kind in ("prose", "relation"):
                words = r"\Rightarrow" if token.kind == "relation" else token.text
                clause.lead = f"{clause.lead} {words}".strip()
        elif token.kind == "&":
            clause.aligned |= not any(c.aligned for c in clauses) and k > 0
        elif token.kind != "gap":
            if token.kind == "prose" and re.match("(?i)(some |a )?const|常数", token.text):
                token = Token("const", token.span, "word")
            clause.tokens.append(token)
    return [clause for clause in clauses if clause.tokens]


def _cuts(row: Tokens) -> set[int]:
    """The places of the tokens that stand between statements."""
    cuts: set[int] = set()
    seen = [k for k, token in enumerate(row) if token.kind not in _SPACE]
    for before, k, after in zip([None, *seen], seen, [*seen[1:], None], strict=False):
        token = row[k]
        if token.kind == "prose":
            operand = before is not None and row[before].kind in _BINDING
            heads = after is not None and row[after].kind in _BINDING and before is None
            if token.text.startswith("\\") or not (operand or (heads and " " in token.text)):
                cuts.add(k)
        elif token.text == ":" and before is not None and row[before].kind == "number":
            continue  # a ratio
        elif token.kind == "punctuation" and (
            token.text in ";:"
            or after is None
            or (
                token.text == ","
                and (before is None or "prose" in (row[before].kind, row[after].kind))
            )
        ):
            if token.text not in "!'":
                cuts.add(k)
        elif token.text == "." and after is not None and row[after].kind != "number":
            cuts.add(k)
        elif token.text == r"\to" and token.kind == "relation":
            is_implication = before is None or (_related(row[:k]) and _related(row[k + 1 :]))
            if is_implication:
                cuts.add(k)
    marks = sorted({*cuts, *(k for k in seen if row[k].kind == "relation")})
    for left, right in pairwise([*marks, len(row)]):
        if left not in cuts:
            closed = right < len(row) and right not in cuts
            if (cut := _between(row[left + 1 : right], closed)) is not None:
                cuts.add(left + 1 + cut)
    return cuts


def _between(tokens: Tokens, closed: bool) -> int | None:
    """Where one statement ends after a relation. If `closed`, another relation follows."""
    seen = [k for k, token in enumerate(tokens) if token.kind not in _SPACE]
    commas = [k for k in seen if tokens[k].text == "," and not _in_number(tokens[k - 1 : k + 2])]
    dots = [k for k in seen if tokens[k].kind == "dots"]
    if dots and commas and tokens[seen[0]].kind == "number":  # 1, ..., n
        commas = [k for k in commas if k > dots[0] + 1]
    elif not closed and dots:
        commas = []
    gaps = [
        a + 1
        for a, b in pairwise(seen)
        if b > a + 1 and tokens[a].kind != "sign" and tokens[b].kind != "sign"
        if closed or b > a + 2 or tokens[a].text == ","
        if not (dots and dots[0] - 2 <= b <= dots[0] + 3 and commas != [a])
        if tokens[a + 1].kind == "gap" or b > a + 2 or closed
    ]
    if commas and (closed or tokens[seen[0]].kind != "number"):
        return next((k for k in commas if k + 1 in gaps), commas[0])
    return gaps[0] if gaps else None


def _in_number(around: Tokens) -> bool:
    return bool(around) and re.fullmatch(r"\d+,\d{3}", cover(around).text) is not None


def _statement(clause: _Clause, previous: tree.Calculation | None) -> tree.Calculation:
    links: list[tree.Link] = []
    pieces: list[Tokens] = [[]]
    for token in clause.tokens:
        if token.kind == "relation":
            links.append(_link(token))
            pieces.append([])
        else:
            pieces[-1].append(token)
    places = [link.span for link in [*links[:1], *links]] or [cover(clause.tokens)]
    parsed = [readings(piece, place) for piece, place in zip(pieces, places, strict=True)]
    for k, link in enumerate(links, 1):
        if link.sign == r"\in" and isinstance(member := parsed[k][0], tree.Unreadable):
            parsed[k] = (replace(member, malformed=False),)  # ]0, 1[
    head = None
    if previous and not pieces[0]:
        head = previous.head or previous.members[0]
        parsed[0] = (previous.members[-1], *previous.rivals[-1])
    members, rivals = tuple(p[0] for p in parsed), tuple(p[1:] for p in parsed)
    return tree.Calculation(members, tuple(links), clause.lead, head is not None, head, rivals)


def _link(token: Token) -> tree.Link:
    over = list(flatten(token.parts[0])) if token.parts else []
    note = "".join(t.text for t in over if t.kind != "reference" and not t.parts)
    references = tuple(t.text for t in over if t.kind == "reference")
    defines = token.text == "=" and re.match(r"(?i)def|\\Delta|\\triangle", note)
    return tree.Link(":=" if defines else token.text, token.span, note, references)
