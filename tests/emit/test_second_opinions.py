"""Emitted code gives the right value, and a fault in the printer is caught three times over."""

from contextlib import suppress

import numpy as np
import pytest

from derive import terms
from derive.bayes import (
    Categorical,
    Gamma,
    Model,
    Normal,
    Poisson,
    matrix,
    natural,
    plate,
    positive,
    real,
    spd,
    vector,
)
from derive.emit import EmitError, emit
from derive.emit.kernel import kernels_of
from derive.emit.printer import Printer
from derive.emit.promises import loaded
from derive.terms import Indicator, Term
from tests.emit.random_terms import WITHOUT_CODE, compiled, disagreement, grown

n, d = natural("n, d")
i = plate("i", n)
SEEDS = range(600)

# British coal-mining disasters in each year from 1851 to 1962: Jarrett (1979), Biometrika 66.
DISASTERS = [*map(int, "45410434063340263354531441553425223421322111130010110031"
                       "03220111010100021000110233112111123300014000100000100101")]  # fmt: skip


def threshold(relation):
    model = Model(name="threshold")
    step = Indicator(real("x", over=i)[i], relation, real("c"))
    model.observe("y", Normal(model.draw(r"\mu", Normal(0, 1)) * step, 1), over=i)
    return model


def offset():
    model = Model(name="offset")
    A = matrix("A", d, d)
    model.observe("y", Normal(A.T * model.draw("x", Normal(vector("m", d), spd("P", d))), 1))
    return model


@pytest.mark.parametrize(
    ("relation", "mean"),
    [(">", 50), (">=", 110 / 3), ("<", 0.5), ("<=", 11 / 3), ("=", 5), ("!=", 101 / 3)],
)
def test_each_relation_keeps_its_meaning(relation, mean, tmp_path):
    module, _ = emit(threshold(relation), tmp_path)
    found = loaded(module.read_text("utf-8")).mu_conditional(y=[1, 10, 100], x=[0, 1, 2], c=1)
    assert found.mean() == pytest.approx(mean)


def test_a_changepoint_sampler_finds_the_rates(tmp_path):
    model = Model(name="coal")
    early, late = (model.draw(name, Gamma(2, 1)) for name in ("a", "b"))
    change = model.draw("m", Categorical(vector("w", n, "simplex")))
    rate = early ** Indicator(i, "<=", change) * late ** Indicator(i, ">", change)
    model.observe("y", Poisson(rate), over=i)
    sweep = loaded(emit(model, tmp_path)[0].read_text("utf-8")).gibbs_sweep

    rng, years = np.random.default_rng(0), len(DISASTERS)
    state = {"a": np.ones(400), "b": np.ones(400), "m": np.full(400, 50)}
    for _ in range(15):
        state = sweep(rng, y=DISASTERS, w=np.full(years, 1 / years), **state)
    assert (state["a"].mean(), state["b"].mean()) == pytest.approx((3.09, 0.94), abs=0.05)


def test_random_terms_agree_with_the_evaluator():
    found = [disagreement(seed) for seed in SEEDS]
    assert [fault for fault in found if fault] == []
    assert found.count(None) < len(found) / 4


def test_the_random_terms_have_every_node_function_and_relation():
    parts = list(terms.subterms(*map(grown, SEEDS)))
    exported = [getattr(terms, name) for name in terms.__all__]
    kinds = {x for x in exported if isinstance(x, type) and issubclass(x, Term)}
    abstract = {Term, terms.Abbreviation, terms.Binder, terms.Ranged}
    assert kinds - abstract - set(map(type, parts)) == set(WITHOUT_CODE)
    # scipy has no Pólya-gamma density, so tests/numeric/test_variates.py has that one.
    assert {x.label for x in parts if isinstance(x, terms.Call)} == {*terms.FUNCTIONS} - {"polya"}
    assert {x.label for x in parts if isinstance(x, Indicator)} == set(terms.RELATIONS)


def test_a_node_with_no_code_is_refused():
    a, A = positive("a"), matrix("A", d, d)
    examples = [
        terms.Atom("f", "real", a),
        terms.Block([[A, A]]), terms.Derivative(a**2, a), terms.Integral(a, a, (0, 1)),
        terms.Kron(A, A), terms.Probability([a]), terms.Unknown("f", a), terms.Vec(A),
    ]  # fmt: skip
    assert tuple(map(type, examples)) == WITHOUT_CODE
    for term in examples:
        with pytest.raises(EmitError, match="no kernel can be written"):
            compiled(term)


def swapped(monkeypatch, printed="<="):
    right = Printer._print_Indicator

    def wrong(printer, term):
        relation = printed if term.label == ">" else term.label
        return right(printer, Indicator(term.args[0], relation, term.args[1]))

    monkeypatch.setattr(Printer, "_print_Indicator", wrong)
    return threshold(">")


def untransposed(monkeypatch):
    monkeypatch.setattr(Printer, "_print_Transpose", lambda self, term: self.code(term.args[0]))
    return offset()


def test_a_relation_that_is_wrong_only_at_a_tie_is_caught(monkeypatch, tmp_path):
    with pytest.raises(EmitError, match="where its formula gives"):
        emit(swapped(monkeypatch, ">="), tmp_path)
    assert any(map(disagreement, SEEDS))


@pytest.mark.parametrize("mutate", [swapped, untransposed])
class TestAFaultyPrinter:
    def test_writes_nothing(self, mutate, monkeypatch, tmp_path):
        with pytest.raises(EmitError, match="where its formula gives"):
            emit(mutate(monkeypatch), tmp_path)
        assert not list(tmp_path.iterdir())

    def test_fails_the_emitted_tests(self, mutate, monkeypatch, check):
        found = kernels_of(model := mutate(monkeypatch))
        with pytest.raises(AssertionError):
            check(model, loaded(found.text), found.names, examples=30)

    def test_fails_on_a_random_term(self, mutate, monkeypatch):
        def gives_another_value(seed):
            with suppress(ValueError):  # shapes that do not fit give no value at all
                return disagreement(seed)

        mutate(monkeypatch)
        assert any(map(gives_another_value, SEEDS))
