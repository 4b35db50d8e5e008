r"""`\newcommand` and its kin: where a definition ends, and the macros that it makes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from derive.syntax import limits
from derive.syntax.source import NOWHERE
from derive.syntax.tokens import Token, Tokens

NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"

_XPARSE = ("New", "Renew", "Provide", "Declare")
# For each form of definition: the number of its mandatory arguments, and the commands that have it.
_FORMS = {
    "command": (2, """newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd
        renewrobustcmd providerobustcmd"""),
    "def": (2, "def gdef edef xdef"),
    "let": (2, "let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy"),
    "operator": (2, "DeclareMathOperator"),
    "delimiter": (3, "DeclarePairedDelimiter"),
    "delimiter with body": (4, "DeclarePairedDelimiterX"),
    "delimiter with all": (6, "DeclarePairedDelimiterXPP"),
    "environment": (3, "newenvironment renewenvironment provideenvironment"),
    "environ": (2, "NewEnviron RenewEnviron"),
    "xparse": (3, " ".join(f"{x}{y}DocumentCommand" for x in _XPARSE for y in ("", "Expandable"))),
    "xparse environment": (4, " ".join(f"{x}DocumentEnvironment" for x in _XPARSE)),
}  # fmt: skip
DEFINERS = {"\\" + name: form for form, (_, names) in _FORMS.items() for name in names.split()}
DEFINER = re.compile(rf"(?:{'|'.join(map(re.escape, DEFINERS))})(?![a-zA-Z@])")

_PART = re.compile(
    r"\\[a-zA-Z@]+|\\.|[{}]|\[(?:[^\[\]{}\n]|\{[^{}\n]*\}){0,80}\]|%[^\n]*|\n\s*\n|[^\s*=]"
)


class TokenStack(list[Token]):
    """The tokens to come, the next at the end. `last` is the place of the one taken last."""

    def __init__(self, tokens: Tokens) -> None:
        super().__init__(reversed(tokens))
        self.last = NOWHERE

    def next(self) -> Token:
        self.last = self[-1].span
        return self.pop()


@dataclass(frozen=True)
class MacroParameter:
    """An argument: a token or a group, or else what stands between `opener` and `closer`.

    It has a `default` if it may be left out. A `flag` is its opener alone, there or not.
    """

    opener: str = ""
    closer: str = ""
    default: Tokens | None = None
    flag: bool = False


@dataclass(frozen=True)
class Macro:
    """`ignored` may stand before the arguments and mean nothing, as a star does."""

    body: Tokens
    parameters: tuple[MacroParameter, ...] = ()
    ignored: tuple[MacroParameter, ...] = ()


Table = Mapping[str, Macro]

_STAR = MacroParameter("*", flag=True)
_SIZE = MacroParameter("[", "]", [])


def definition_end(text: str, definer: str, at: int) -> int:
    """The end of the definition whose first command ends at `at`."""
    form = DEFINERS[definer]
    wanted, depth, blank = _FORMS[form][0], 0, 0
    last = min(len(text), at + limits.FORMULA_CHARACTERS)
    for match in _PART.finditer(text, at, last):
        part = match[0]
        if part[0] == "\n":
            blank = blank or match.start()
        if blank and (depth <= 0 or match.start() > blank + 2000):
            break
        depth += (part == "{") - (part == "}")
        is_parameter = form == "def" and wanted == 1 and part != "}"
        if depth <= 0 and part[0] not in "[%" and not is_parameter:
            wanted, blank = wanted - 1, 0
        if not wanted:
            return match.end()
    return blank or last


def definitions(definer: str, stack: TokenStack, table: Table) -> dict[str, Macro]:
    r"""The macros that a definition makes. An environment is `\begin{name}` and `\end{name}`."""
    form = DEFINERS[definer]
    take(stack, "*")
    name = _text(argument(stack))
    if name == r"\csname":
        name = "\\" + _text(until(stack, r"\endcsname"))
    if form == "let":
        take(stack, "=")
        old = _text(argument(stack))
        return {name: table.get(old, Macro([Token(old, NOWHERE, "primitive")]))}
    if form == "operator":
        return {name: Macro([*plain(r"\operatorname", "{"), *argument(stack), *plain("}")])}
    if form == "def":
        ignored, parameters = _pattern(stack)
        return {name: Macro(argument(stack), parameters, ignored)}
    if form.startswith("delimiter"):
        return {name: _delimiter(form, stack)}
    name = name.rstrip("*") if "environ" in form else name
    begin, end = rf"\begin{{{name}}}", rf"\end{{{name}}}"
    is_xparse = form.startswith("xparse")
    parameters = tuple(_xparse(TokenStack(argument(stack)), end)) if is_xparse else _counted(stack)
    body = argument(stack)
    if form == "environ":
        content = plain(f"#{len(parameters) + 1}")
        body = [new for old in body for new in (content if old.text == r"\BODY" else [old])]
        return {begin: Macro(body, (*parameters, MacroParameter(closer=end)))}
    if "environ" not in form:
        return {name: Macro(body, parameters, (_STAR,) if parameters and not is_xparse else ())}
    if parameters and parameters[-1].closer == end:
        return {begin: Macro(body + argument(stack), parameters)}
    return {begin: Macro(body, parameters), end: Macro(argument(stack))}


def _counted(stack: TokenStack) -> tuple[MacroParameter, ...]:
    """`[2][default]`."""
    count = _text(until(stack, "]")) if take(stack, "[") else ""
    first = MacroParameter("[", "]", until(stack, "]")) if take(stack, "[") else MacroParameter()
    return (first, *[MacroParameter()] * (int(count) - 1)) if re.fullmatch("[1-9]", count) else ()


def _pattern(stack: TokenStack) -> tuple[tuple[MacroParameter, ...], tuple[MacroParameter, ...]]:
    r"""What `\def` has before its body, such as `(#1,#2)`: the signs ahead, and the parameters."""
    ahead: list[MacroParameter] = []
    parameters: list[MacroParameter] = []
    while stack and stack[-1].text != "{":
        text = stack.next().text
        if re.fullmatch(r"#\d", text):
            parameters.append(MacroParameter())
        elif text != " " and parameters:
            parameters[-1] = MacroParameter(closer=text)
        elif text != " ":
            ahead.append(MacroParameter(text, flag=True))
    return tuple(ahead or ([_STAR] if parameters else [])), tuple(parameters)


def _delimiter(form: str, stack: TokenStack) -> Macro:
    parameters = (MacroParameter(),) if form == "delimiter" else _counted(stack)
    before = argument(stack) if form == "delimiter with all" else []
    left, right = argument(stack), argument(stack)
    after = argument(stack) if form == "delimiter with all" else []
    inside = plain("#1") if form == "delimiter" else argument(stack)
    body = [*before, *plain(r"\left"), *left, *inside, *plain(r"\right"), *right, *after]
    return Macro(body, parameters, (_STAR, _SIZE))


def _xparse(letters: TokenStack, end: str) -> Iterator[MacroParameter]:
    """An argument specification, such as `s O{2} m`. A capital letter has a default."""
    while letters:
        letter = letters.next().text
        kind = letter.lower()
        pair = {"o": "[]", "g": "{}", "s": "*"}.get(kind, "")
        signs = [*pair] or [_text(argument(letters)) for _ in range(2 * (kind in ("r", "d")))]
        given = argument(letters) if kind in ("t", "u", "e", ">", "=") else []
        default = argument(letters) if letter.isupper() else plain(NO_VALUE)
        if kind in ("m", "v", "b", "u"):
            yield MacroParameter(closer=end if kind == "b" else _text(given))
        elif kind in ("s", "t"):
            yield MacroParameter(_text(given) or "*", flag=True)
        elif kind == "e":
            defaults = TokenStack(default)
            for sign in (token.text for token in given if token.text != " "):
                yield MacroParameter(sign, "", argument(defaults) or plain(NO_VALUE))
        elif signs:
            yield MacroParameter(signs[0], signs[1], default)


def supplied(parameter: MacroParameter, stack: TokenStack) -> Tokens | None:
    """The argument that a call gives, if it gives one."""
    is_there = not parameter.opener or take(stack, parameter.opener)
    if parameter.flag:
        return plain(TRUE if is_there else FALSE)
    if not is_there:
        return None
    return until(stack, parameter.closer, parameter.opener) if parameter.closer else argument(stack)


def plain(*texts: str) -> Tokens:
    return [Token(text, NOWHERE) for text in texts]


def take(stack: TokenStack, text: str) -> bool:
    while stack and stack[-1].text == " ":
        del stack[-1]
    return bool(stack and stack[-1].text == text and stack.next())


def until(stack: TokenStack, closer: str, opener: str = "") -> Tokens:
    """The tokens up to the closer, which is dropped. Braces nest, and so does the opener."""
    taken: Tokens = []
    braces = pairs = 0
    while stack and ((token := stack.next()).text != closer or braces or pairs):
        braces += (token.text == "{") - (token.text == "}")
        if not braces and opener != "{":
            pairs += (token.text == opener) - (token.text == closer != "}")
        taken.append(token)
    return taken


def argument(stack: TokenStack) -> Tokens:
    """One token or one group."""
    return until(stack, "}") if take(stack, "{") else [stack.next()] if stack else []


def _text(tokens: Tokens) -> str:
    return "".join(token.text for token in tokens).strip()
