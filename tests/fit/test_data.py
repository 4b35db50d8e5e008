"""Data as people have them give the clean answer, or an error that names the cause."""

import json

import numpy as np
import pandas as pd
import pytest

from derive import Beta, Binomial, Model, Normal, count, models, natural, plate, real
from derive.cli import main

i, j = plate("i", natural("n")), plate("j", natural("J"))


@pytest.fixture(scope="module")
def groups():
    model = Model()
    u = model.draw("u", Normal(real("m", over=j)[j], 1), over=j)
    model.observe("y", Normal(u[natural("g", over=i)[i]], 1), over=i)
    return model


@pytest.fixture
def fitted(groups, tmp_path):
    def fit(text, *more, encoding="utf-8", **options):
        (path := tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return groups.fit(path, *more or [{"m": 0}], **options)

    return fit


@pytest.mark.parametrize(
    "text",
    [
        "g,y\nb,1.5\na,4\nb,3\n",
        "\ufeffg,y\r\nb,1.5\r\na,4\r\nb,3",
        "g;y\rb;1.5\ra;4\rb;3\r",
        "g\ty\nb\t1.5\na\t4\nb\t3\n",
        '"","g","y"\n"1","b",1.5\n"2","a",4\n"3","b",3\n',
        ",,\n\ng , y,\n\nb, 15E-1,\n,,\na,4,\nb,+3,\n,,\n\n",
        'y,note,g\n1.5,"two,\nlines",b\n4,,a\n3,,b\n',
    ],
)
def test_a_file_as_it_is_saved(text, fitted):
    assert fitted(text).summary()["mean"] == pytest.approx({"u[a]": 2, "u[b]": 1.5})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("g;y\nb;1,5\n", "column y, row 2: y must have a decimal point"),
        ("g,y\nb,1,5\n", "row 2 has 3 cells.*decimal comma"),
        ("Trial one\n\ng,y\nb,1\n", "named in row 3"),
        ("Trial one;\ng;y\nb;1\n", "named in row 2"),
        ("g,y\nb,1\n\na,NA\n", "column y, row 4: .*'NA'"),
        ("g,y\nb,1\na,\n", "column y, row 3: .*empty"),
        ("g,y,id\nb,1,1\n,,2\n", "row 3"),
        ("g,y\nb,1\n,2\n", "column g, row 3"),
        ("g,y\nb,inf\n", "column y, row 2"),
        ("g,y\nb,1_0\n", "column y, row 2"),
        ("g,Y\nb,1\n", r"lack y \(n values\); they have g, Y"),
        ("g,y\n", "no rows"),
        ('g,y\nb,1\na,"2\n', "row 3 is not CSV"),
        ("sep=;\ng;y\nb;1\n", "named in row 2"),
        ("g,y,y\nb,1,2\n", "'y' twice"),
        ("g,y,m\nb,1,2\n", "m is given twice"),
        ("", "is empty"),
    ],
)
def test_a_faulty_file(text, cause, fitted):
    with pytest.raises(ValueError, match=cause):
        fitted(text)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding(encoding, fitted):
    with pytest.raises(ValueError, match="not UTF-8"):
        fitted("g,y\né,1\n", encoding=encoding)


def test_whole_labels_are_places_only_where_their_number_is_given(groups):
    data = {"g": [1, 2], "y": [2, 4], "m": 0}
    assert groups.fit(data).summary()["mean"] == {"u[1]": 1, "u[2]": 2}
    assert groups.fit(data, {"J": 3})["u"].mean.tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match=r"g\[1\]: g must be from 0 to 1"):
        groups.fit(data, {"J": 2})


def test_values_for_named_groups_go_by_name(groups):
    data = {"g": ["b", "a"], "y": [2, 4]}
    for m in ({"b": 10, "c": 7, "a": 0}, pd.Series({"c": 7, "a": 0, "b": 10})):
        assert groups.fit(data, {"m": m}).summary()["mean"] == {"u[a]": 2, "u[b]": 6, "u[c]": 7}
    assert groups.fit(data, {"m": [10, 0], "J": ["b", "a"]})["u"].mean.tolist() == [6, 2]
    with pytest.raises(ValueError, match="which value is whose"):
        groups.fit(data, {"m": [10, 0]})


def test_series_are_aligned_and_a_frame_names_its_rows(groups):
    frame = pd.DataFrame({"g": ["a", "b"], "y": [2, 4]}, index=["r", "s"])
    assert groups.fit({"g": frame.g, "y": frame.y[::-1], "m": 0})["u"].mean.tolist() == [1, 2]
    with pytest.raises(ValueError, match="column y, row s"):
        groups.fit(frame.assign(y=[2, None]), {"m": 0})


def test_a_design_is_made_of_columns(capsys, tmp_path):
    x, y = np.array([0, 1, 2, 3, 4, 5.0]), np.array([1, 3, 4, 7, 8, 12.0])
    pd.DataFrame({"Dose": x, "y": y, "X1": 1, "X2": x}).to_csv(path := tmp_path / "d.csv")
    command = ["fit", "regression-noninformative", "--data", str(path), "--format", "json"]
    for more, labels in (([], None), (["--column", "X=1,Dose"], ["1", "Dose"])):
        assert main(command + more) == 0
        beta = json.loads(capsys.readouterr().out)["variables"]["beta"]
        assert beta["mean"] == pytest.approx(np.polyfit(x, y, 1)[::-1])
        assert beta["labels"] == [labels]
    assert main([*command, "--set", "z=1"]) == 2
    assert "the model has no z" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"y": [1, 5], "t": [2, 4]}, r"y\[1\]: the model needs"),
        ({"y": [1, -1], "t": [2, 4]}, r"y\[1\]: y must be a whole number from 0"),
        ({"y": [1, 1], "t": [2, 4, 4]}, "t has 3 values, but n = 2 by y"),
        ({"y": [[1], [1]], "t": 4}, r"y must be of shape \(n\)"),
        ({"y": np.ma.array([1, 1], mask=[0, 1]), "t": 4}, r"y\[1\]"),
    ],
)
def test_values_that_the_model_forbids(data, cause):
    model = Model()
    model.observe("y", Binomial(count("t", over=i)[i], model.draw("p", Beta(1, 1))), over=i)
    with pytest.raises(ValueError, match=cause):
        model.fit(data)


def test_hyperparameters_may_stand_in_the_table(tmp_path):
    (path := tmp_path / "d.csv").write_text("y,a,b\n3,2,1\n0,,1\n")
    assert models.find("gamma-poisson").fit(path)["lambda_"].mean == pytest.approx(5 / 3)


def test_a_quoted_gap_in_a_lone_column_is_missing(tmp_path):
    (path := tmp_path / "d.csv").write_text('y\n3\n""\n1\n')
    with pytest.raises(ValueError, match="row 3"):
        models.find("gamma-poisson").fit(path, {"a": 1, "b": 1})


def test_labels_stay_text_in_every_output(groups, tmp_path):
    names = ["<b>$x_^$", "\x1b[31m北"]
    fit = groups.fit({"g": names, "y": [1, 2], "m": 0})
    assert "<b>" not in fit._repr_html_() and "\x1b" not in str(fit)
    assert json.loads(fit.to_json())["variables"]["u"]["labels"] == [sorted(names)]
    assert fit.to_arviz().posterior.u.sel(J=names[0]).mean() == pytest.approx(0.5, abs=0.05)
    groups.fit({"g": names[:1], "y": [1], "m": 0}).plot(tmp_path / "p.svg")
