r"""What the words around inline math say of a symbol, in English and in Chinese.

A symbol is described by the noun phrase just before it ("the $n \times p$ design matrix $X$") and
by a predicate just after it ("$X$ is an $n \times p$ matrix", "$X$ 是 $n \times p$ 矩阵").
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.check.infer.evidence import Kind
from derive.check.infer.usage import Usage, shape_in
from derive.check.names import items, variable_name
from derive.syntax import tree as t

# In the text that is searched, each formula is a number between these marks.
_SLOT = re.compile("⟦(\\d+)⟧")
_MARKUP = re.compile(r"\]\([^()\s]*\)|\\(?:emph|text\w+)|[\[\]*_{}~]|<\w+>")
_LIST = r"(?:(?:\s*(?:,|and|和|与|、|，|及)\s*)+⟦\d+⟧)*"
_STOP = re.compile(
    r"[,.;:()，。；：（）]|其中|则|那么|以及|和|与|对(?![称角])|关于|是|为|\b(?:and|with|where|of|"
    r"for|in|to|as|on|at|by|from|that|which|is|are|be|if|then|let|given|between|over|times|has|"
    r"have)\b"
)
_COPULA = re.compile(
    _LIST + r"\s*(?:,?(?= (?:an?|the) )|\(|（|:|：|"
    r"\b(?:is|are|be|being|denotes?|represents?|has|of(?= (?:size|"
    r"dim|shape|length|order)))\b|都?是|均?为|表示|代表|的(?=维|大小|形状))"
)
_PREDICATE_END = re.compile(
    r"[,.;:)，。；：）]|\b(?:and|with|where|whose|for|to|that|which|if|then|such|so|given|by|in|on|"
    r"between|across|from|over|at|under|as|containing|"
    r"of(?! (?:size|dim|shape|length|order)))\b|且|其中"
)
_KINDS: tuple[tuple[str, Kind], ...] = (
    (r"row vectors?|行向量", "row"),
    (r"vectors?|向量|矢量", "vector"),
    (r"matri(?:x|ces)|矩阵|方阵|[差称定]阵", "matrix"),
    (r"scalars?|real numbers?|标量|实数", "scalar"),
)
_DOMAINS = (
    (r"\bdefinite|(?<!cross-)\b(?:co)?variance|precision|正定|方差|精度", "positive"),
    (r"(?<!non-)\bpositive\b|standard deviation|\brate\b|标准差|正实?数", "positive"),
    (r"(?<![-\w])symmetric|(?<![反非])对称", "symmetric"),
    (r"probability\s*$|概率\s*$", "probability"),
    (r"\bbinary|\bindicator|one-hot|二值|指示变量", "binary"),
    (r"\bsquare\b|方阵", "square"),
    (r"orthogonal|orthonormal|idempotent|diagonal|triangular|projection|rotation|permutation|"
     r"unitary|正交|幂等|对角|三角|投影", "special"),
    (r"\bunit\b|normali[sz]ed|orthonormal|单位向量", "unit"),
    (r"cent(?:e|r)r?ed\b|zero[- ]mean|中心化|零均值", "centred"),
    (r"identity|单位矩?阵", "identity"),
    (r"sample (?:(?:co)?variance|standard dev|correlation)|样本(?:协?方差|标准差|相关)", "sample"),
)  # fmt: skip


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
        phrases = [_STOP.split(self._before(at))[-1]]
        after = self._after(at)
        copula = _COPULA.match(after)
        if copula and not (signs and "⟦" in copula[0]):
            phrases.append(_PREDICATE_END.split(after[copula.end() :])[0])
        for phrase in phrases:
            self._apply(phrase, nodes, usage)

    def _before(self, at: int) -> str:
        text = self.formulas[at].before[-200:]
        if at and len(text) < 200:
            text = f"{self.formulas[at - 1].before[-80:]}⟦{at - 1}⟧{text}"
        return _MARKUP.sub("", text).rpartition("\n\n")[2]

    def _after(self, at: int) -> str:
        text = self.formulas[at].after[:200]
        for k in range(at + 1, min(at + 5, len(self.formulas))):
            if len(text) < 200 and not self.formulas[k].display:
                text += f"⟦{k}⟧{self.formulas[k].after[:200]}"
            else:
                break
        return _MARKUP.sub("", text).partition("\n\n")[0]

    def _apply(self, phrase: str, nodes: list[t.Node], usage: Usage) -> None:
        sizes: tuple[t.Node, ...] = ()
        for slot in _SLOT.finditer(phrase):
            statements = self.formulas[int(slot[1])].statements
            found = shape_in(statements[0].members[0]) if statements else ()
            rest, lead = phrase[slot.end() :], phrase[: slot.start()]
            counted = re.match(r"\s*-?\s*(dim|vector|variate|维|阶|元)", rest)
            if statements and statements[0].links:
                return
            if len(found) == 2 or counted or re.search(r"(length|dimension|order)\s*$", lead):
                sizes = found
            else:  # The words before another formula speak of that one.
                phrase = rest if not sizes and "的" in rest else lead if sizes else ""
                break
        phrase = phrase.rpartition("的")[2] if not sizes else phrase
        words = phrase.lower().rstrip()
        if len(words.split()) > 9:
            return
        nouns = [(m.end(), kind) for noun, kind in _KINDS for m in re.finditer(noun, words)]
        kind = max(nouns, key=lambda noun: noun[0])[1] if nouns else None
        if len(sizes) == 1:
            if kind is None and not re.search("dim|维", words):
                return
            sizes = {"matrix": sizes * 2, "row": (t.Number(1), *sizes)}.get(kind or "", sizes)
        for node in nodes:
            if sizes or kind:
                usage.state(node, sizes, None if sizes else kind)
            for pattern, domain in _DOMAINS:
                crossed = "cov" in words or "协" in words
                if re.search(pattern, words) and not (
                    crossed and domain == "positive" and not (sizes or kind)
                ):
                    usage.mark(node, domain, stated=True)
