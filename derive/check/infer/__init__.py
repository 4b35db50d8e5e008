"""Infer the declarations that a document does not make."""

from dataclasses import dataclass

from derive.syntax import tree


@dataclass(frozen=True)
class Reading:
    """Declarations for a page's symbols. `guessed` names those whose line the page does not state."""

    lines: tuple[tree.TypeLine | tree.GivenLine, ...] = ()
    guessed: frozenset[str] = frozenset()


class Inference:
    lines: tuple[str, ...] = ()

    def readings(self, formula: tree.Formula) -> list[Reading]:
        return [Reading()]


def infer(document: tree.Document) -> Inference:
    return Inference()
