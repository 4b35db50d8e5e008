r"""What the words around inline math say of a symbol's type.

A symbol is described by the noun phrase just before it ("the $n \times p$ design matrix $X$") and
by a predicate just after it ("$X$ is an $n \times p$ matrix", "$X$ 是 $n \times p$ 矩阵").
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import cast

from derive.check import cues, vocabulary
from derive.check.infer.evidence import Kind
from derive.check.infer.usage import Usage, domain_of, shape_in
from derive.check.notation.names import items, variable_name
from derive.check.notation.rewriting import lone_in
from derive.syntax import tree as t

NEAR = 200  # characters
LONGEST_PHRASE = 9  # words


class Prose:
    def __init__(self, formulas: Sequence[t.Formula]) -> None:
        self.formulas = formulas

    def describe(self, at: int, usage: Usage) -> None:
        """Note what is said of the symbols that this formula consists of or defines."""
        formula = self.formulas[at]
        if not formula.statements:
            return
        statement = formula.statements[0]
        signs = [link.sign for link in statement.links[:1]]
        if formula.display or signs not in ([], ["="], [":="], [r"\in"], [r"\sim"]):
            return
        nodes = [node for node in items(statement.members[0]) if variable_name(node)]
        if not nodes or re.match(r"\s*(-|dim|维|阶)", formula.after):
            return
        before, after = self._before(at), self._after(at)
        phrases = [cues.PHRASE_START.split(before)[-1]]
        if companions := cues.EARLIER_COMPANIONS.search(before):  # "the matrices A and B"
            shared = cues.PHRASE_START.split(before[: companions.start()])[-1]
            phrases += [shared] if cues.PLURAL.search(shared) else []
        copula = cues.COPULA.match(after)
        if copula and not (signs and "⟦" in copula[0]):
            negated = " not" if copula[0].endswith("n't") else ""
            phrases.append(negated + cues.PREDICATE_END.split(after[copula.end() :])[0])
        if copula and (denial := cues.DENIED_AFTER.match(after, copula.end())):
            phrases.append(denial[1])
        beside = map(int, cues.SLOT.findall(cues.SENTENCE_END.split(after)[0]))
        if any(lone_in(self.formulas[k]) == t.Negative(t.Numeral(1)) for k in beside):
            phrases = [cues.TYPING.sub("", x) for x in phrases]  # it is coded ±1
        if cues.PART_OF.search(before):  # its columns are orthogonal
            phrases = [x.replace("orthogonal", "") for x in phrases]
        for phrase in phrases:
            if cues.LIFTED.search(before) or cues.UNPROMISED.search(before):
                # all that it names is taken back
                phrase = "general " + " ".join(re.findall("square|matri\\w+|vector", phrase))
            self._apply(phrase, nodes, usage)

    def dimension(self, at: int) -> tuple[str, list[int]] | None:
        """The p of a lone ℝᵖ, of p × p or of "the p weights", and the formulas that follow it in
        its sentence."""
        node, after = lone_in(self.formulas[at]), self._after(at)
        space = domain_of(node) if node else None
        sizes = space[1] if space else shape_in(node) if node else ()
        is_size = space or sizes[1:] or cues.ENTRIES.match(after)
        if not (is_size and len({*sizes}) == 1 and isinstance(sizes[0], t.Symbol)):
            return None
        return sizes[0].name, [*map(int, cues.SLOT.findall(cues.SENTENCE_END.split(after)[0]))]

    def _before(self, at: int) -> str:
        text = self.formulas[at].before[-NEAR:]
        for k in range(at - 1, max(-1, at - 4), -1):
            if len(text) < NEAR and not self.formulas[k].display:
                text = f"{self.formulas[k].before[-80:]}⟦{k}⟧{text}"
            else:
                break
        text = re.split(r"(?m)^#+ .*\n", text)[-1]  # a heading needs no blank line after it
        return cues.MARKUP.sub("", text).rpartition("\n\n")[2]

    def _after(self, at: int) -> str:
        text = self.formulas[at].after[:NEAR]
        for k in range(at + 1, min(at + 5, len(self.formulas))):
            if len(text) < NEAR and not self.formulas[k].display:
                text += f"⟦{k}⟧{self.formulas[k].after[:NEAR]}"
            else:
                break
        return cues.MARKUP.sub("", text).partition("\n\n")[0]

    def _sized(self, phrase: str) -> tuple[str, tuple[t.Node, ...]]:
        """The words that speak of the symbol, and the sizes among them."""
        sizes: tuple[t.Node, ...] = ()
        for slot in cues.SLOT.finditer(phrase):
            rest, lead = phrase[slot.end() :], phrase[: slot.start()]
            statements = self.formulas[int(slot[1])].statements
            if statements and statements[0].links:
                return lead if cues.SIZE_BEFORE.search(lead) else "", ()
            found = shape_in(statements[0].members[0]) if statements else ()
            if len(found) == 2 or cues.UNIT_OF_SIZE.match(rest) or cues.SIZE_BEFORE.search(lead):
                sizes = found
            else:  # The words before another formula speak of that one.
                phrase = rest if not sizes and "的" in rest else lead if sizes else ""
                break
        return phrase if sizes else phrase.rstrip("的 ").rpartition("的")[2], sizes

    def _apply(self, phrase: str, nodes: list[t.Node], usage: Usage) -> None:
        phrase, sizes = self._sized(phrase)
        words = phrase.lower().rstrip()
        if len(words.split()) > LONGEST_PHRASE:
            return
        nouns = [(m.end(), kind) for noun, kind in cues.KINDS for m in re.finditer(noun, words)]
        kind = cast(Kind, max(nouns, key=lambda x: x[0])[1]) if nouns else None
        if len(sizes) == 1:
            if kind is None and not re.search("dim|维", words):
                return
            sizes = {"matrix": sizes * 2, "row": (t.Numeral(1), *sizes)}.get(kind or "", sizes)
        denied, affirmed = cues.NEGATION.findall(words), cues.NEGATION.sub(" ", words)
        said = {name for pattern, name in cues.PROPERTIES if re.search(pattern, affirmed)}
        if cues.LOGGED.search(affirmed):
            said -= {"positive", "probability"} if not cues.SIGN.search(affirmed) else set()
        if cues.CROSSED.search(words) and not (sizes or kind):
            said.discard("positive")
        said |= {"oblong" if cues.SQUARE.search(denial) else "general" for denial in denied}
        said |= {"either sign" for denial in denied if cues.SIGN.search(denial)}
        if (
            not said
            and cues.ARTICLE.search(words)
            and vocabulary.graded(words)[0] >= vocabulary.Grade.UNKNOWN
        ):
            said.add("described")
        for node in nodes:
            if sizes or kind:
                usage.state(node, sizes, None if sizes else kind)
            for name in said:
                usage.mark(node, name, stated=True)
