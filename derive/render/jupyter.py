"""Models, derivations, results and findings in a notebook, by media type."""

from derive.bayes.derivation import Derivation, Result
from derive.bayes.family import Law
from derive.bayes.model import Model, ModelReport
from derive.check import finding
from derive.render import markdown, page, text
from derive.render.blocks import Block, Declarations, Heading, sentence, set_member
from derive.render.findings import html, terminal, wording
from derive.render.outline import Outline
from derive.terms.printing import Latex, Layout


def bundle(thing: object) -> dict[str, str]:
    match thing:
        case finding.Finding():
            plain = f"{wording.place(thing)}: {thing.verdict}: {thing.message}"
            return {
                "text/plain": plain,
                "text/html": page.fragment(html.card(thing, page.Typesetter())),
            }
        case finding.Report():
            plain = terminal.render([thing]).plain
            return {"text/plain": plain, "text/html": page.fragment(html.body([thing]))}
        case Law():
            return {"text/latex": f"${set_member(thing, Layout(Latex())).source}$"}
    blocks = [block for block in _blocks(thing) if not isinstance(block, Declarations)]
    return {"text/plain": text.render(blocks), "text/markdown": markdown.render(blocks)}


def _blocks(thing: object) -> list[Block]:
    match thing:
        case Model():
            return [Heading(3, (thing.title or thing.name,)), *Outline().model(thing)]
        case Result():
            return list(Outline(["result"]).result(thing))
        case Derivation():
            return [Heading(3, sentence(thing.title)), *Outline().derivation(thing)]
        case ModelReport():
            return list(Outline().report(thing))
    raise TypeError(f"no display for {type(thing).__name__}")
