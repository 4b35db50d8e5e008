"""What is written, and what is left alone."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import derive.emit
from derive import files, models
from derive.bayes import Bernoulli, Beta, Gamma, Model, NegativeBinomial, positive
from derive.emit import EmitError, emit, kernels
from derive.emit.promises import loaded

ROOT = Path(__file__).parents[2]
MODEL = models.find("gamma-poisson")


def python(*arguments, cwd, **environment):
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | environment
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, timeout=300)


def test_the_emitted_tests_pass_in_their_folder(tmp_path):
    written = emit(models.find("kalman-update"), tmp_path / "new folder")
    assert [path.name for path in written] == [
        "kalman_update_kernels.py",
        "test_kalman_update_kernels.py",
    ]
    run = python("-m", "pytest", "-q", cwd=written[0].parent)
    assert b"4 passed" in run.stdout, run.stdout


@pytest.mark.parametrize(
    ("name", "stem", "prior"),
    [
        ("2 Pumps", "model_2_pumps", "Model2Pumps"),
        ("泵", "泵", "泵"),
        ("prior", "prior", "ModelPrior"),
    ],
)
def test_any_name_gives_a_module_and_a_class(tmp_path, monkeypatch, name, stem, prior):
    monkeypatch.setattr(MODEL, "name", name)
    module, _ = emit(MODEL, tmp_path)
    assert module.name == f"{stem}_kernels.py"
    assert getattr(loaded(files.read(module)), prior)(a=1, b=1).update([2]).a == 3


def test_a_file_is_no_folder(tmp_path):
    (path := tmp_path / "out").touch()
    with pytest.raises(EmitError, match="out is a file"):
        emit(MODEL, path)


def test_its_own_files_are_replaced(tmp_path):
    before = [path.read_bytes() for path in emit(MODEL, tmp_path)]
    assert [path.read_bytes() for path in emit(MODEL, tmp_path)] == before


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("change", [lambda _: "", lambda _: "mine\n", lambda text: text + "# 2\n"])
def test_a_foreign_or_changed_file_stops_all_writing(tmp_path, which, change):
    paths = emit(MODEL, tmp_path)
    paths[1 - which].unlink()
    files.write_all({paths[which]: (text := change(files.read(paths[which])))})
    with pytest.raises(EmitError, match=paths[which].name):
        emit(MODEL, tmp_path)
    assert list(tmp_path.iterdir()) == [paths[which]]
    assert files.read(paths[which]) == text


def test_a_model_with_nothing_conjugate_gets_a_slice_step(tmp_path):
    model = Model()
    model.observe("y", Gamma(model.draw("a", Gamma(1, 1)), positive("b")))
    module, _ = emit(model, tmp_path)
    assert "a takes a slice step" in module.read_text("utf-8")
    assert b"2 passed" in python("-m", "pytest", "-q", cwd=tmp_path).stdout


def test_the_text_is_the_same_under_any_hash_seed():
    names = ["regression", "hierarchical-normal", "beta-geometric"]
    script = (
        "import sys; from derive import models; from derive.emit.kernel import kernels_of\n"
        f"for name in {names}: sys.stdout.buffer.write(kernels_of(models.find(name)).text.encode())"
    )
    texts = [python("-c", script, cwd=ROOT, PYTHONHASHSEED=seed).stdout for seed in "12"]
    assert texts[0] == texts[1] != b""


@pytest.fixture
def generated(tmp_path, monkeypatch):
    """A checkout whose catalogue has one model."""
    monkeypatch.setattr(models, "catalogue", lambda: [MODEL])
    families = [Gamma, NegativeBinomial, Beta, Bernoulli]
    monkeypatch.setattr(derive.emit, "FAMILIES", families)
    files.write_all(kernels(tmp_path))
    return tmp_path / "numeric" / "generated"


def test_regenerating_follows_the_catalogue_and_leaves_other_files(generated, monkeypatch):
    (generated / "mine.py").write_text("mine\n")
    monkeypatch.setattr(models, "catalogue", lambda: [models.find("beta-bernoulli")])
    wanted = {path.stem: text for path, text in kernels(generated.parents[1]).items()}
    assert set(wanted) == {"__init__", "families", "beta_bernoulli", "gamma_poisson"}
    assert wanted["gamma_poisson"] is None
    assert "import BetaBernoulli" in wanted["__init__"]


def test_regenerating_refuses_a_file_in_its_way(generated):
    (generated / "gamma_poisson.py").write_text("mine\n")
    with pytest.raises(EmitError, match="gamma_poisson"):
        kernels(generated.parents[1])
