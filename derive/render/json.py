"""Derivations as one JSON object. Each formula comes both as LaTeX and as text."""

import json
from collections.abc import Iterable
from typing import Any

from derive import terms
from derive.bayes.derivation import Chain, Obstacle, Result, Step, words
from derive.bayes.family import Statement
from derive.bayes.model import ModelReport
from derive.render import selection
from derive.terms import Fact, Term


def render(report: ModelReport, method: str | None = None) -> str:
    return json.dumps(_report(report, method), indent=2, ensure_ascii=False) + "\n"


def _report(report: ModelReport, method: str | None) -> dict[str, Any]:
    return {
        "model": report.model.name,
        "title": report.model.title,
        "statements": [_statement(x) for s in report.model.statements for x in (*s.starts, s)],
        "about": [words(x) if isinstance(x, tuple) else _definitions([x]) for x in report.about],
        "results": [_result(result, method) for result in report.results],
        "omitted": report.omitted,
        "companions": [_report(companion, method) for companion in report.companions],
    }


def _formula(term: Term | Fact) -> dict[str, str]:
    return {"latex": terms.latex(term), "text": terms.text(term)}


def _definitions(roots: Iterable[Term]) -> list[dict[str, Any]]:
    symbols = terms.definitions(*roots)
    return [{"symbol": _formula(symbol), "value": _formula(symbol.value)} for symbol in symbols]


def _statement(statement: Statement) -> dict[str, Any]:
    law = statement.distribution
    return {
        "variables": [_formula(point) for point in statement.points],
        "family": law and law.family.name,
        "parameters": law and {name: _formula(value) for name, value in law.parameters.items()},
        "density": _formula(statement.density),
        "observed": statement.observed,
    }


def _result(result: Result | Obstacle, method: str | None) -> dict[str, Any]:
    named = {"name": selection.key(result), "head": _formula(result.head)}
    if isinstance(result, Obstacle):
        return named | {
            "kind": result.kind,
            "message": str(result),
            "term": _formula(result.term),
        }
    ways = selection.derivations(result, method)
    return named | {
        "kind": result.kind,
        "title": words(result.title),
        "value": _formula(result.value),
        "factors": [_statement(factor) for factor in result.factors],
        "definitions": _definitions([result.value]),
        "conditions": [_formula(fact) for fact in result.conditions],
        "derivations": [
            {"method": way.method, "title": words(way.title), "chains": [*map(_chain, way.chains)]}
            for way in ways
        ],
        "methods_agree": result.agreement is not None if len(ways) > 1 else None,
    }


def _chain(chain: Chain) -> dict[str, Any]:
    return {
        "lead": words(chain.lead),
        "head": _formula(chain.head),
        "variables": [_formula(variable) for variable in chain.variables],
        "steps": [_step(step) for step in chain.steps],
        "definitions": _definitions([chain.head, *(step.term for step in chain.steps)]),
    }


def _step(step: Step) -> dict[str, Any]:
    return {
        "relation": step.relation,
        **_formula(step.term),
        "reason": words(step.reason),
        "by": "algebra" if step.proof else "the model",
        "conditions": [_formula(fact) for fact in step.conditions],
        "uses": step.proof.used if step.proof else (),
    }
