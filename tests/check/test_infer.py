import pytest

from derive.check import check_text
from derive.check.infer import infer
from derive.syntax import parse, spell
from derive.syntax import tree as t


def types(reading):
    found = {}
    for line in reading.lines:
        if isinstance(line, t.TypeLine):
            sizes = f"({', '.join(map(spell, line.sizes))})" if line.sizes else ""
            found[spell(line.names[0])] = (
                line.kind + sizes + "".join(f" to {spell(each.last)}" for each in line.ranges)
            )
    return found


def readings(text, which=-1):
    document = parse(text)
    return infer(document).guesses(document.formulas[which])


def best(text, which=-1):
    return types(readings(text, which)[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$$f = (x - \mu)^T \Sigma^{-1} (x - \mu)$$", {r"\mu": "vector(d)", r"\Sigma": "spd(d)"}),
        (r"$$f = (x - \mu)^2 / \sigma^2$$", {"x": "real", r"\sigma": "positive"}),
        (r"$$b = (X'X)^{-1}X'y$$", {"X": "matrix(p, d)", "y": "vector(p)", "b": "vector(d)"}),
        (r"$$c = (2\pi)^{-k/2} |S|^{-1/2}$$", {"S": "spd(k)", "k": "natural"}),
        (r"$$\sum_{i=1}^m y_i^2 = y^T y$$", {"y_i": "real to m"}),
        (r"$$S = \sum_{n=1}^N x_n x_n^T$$", {"x_n": "vector(d) to N", "S": "spd(d)"}),
        (r"$$f = \sum_{i=1}^n (y_i - \mu_n)$$", {"y_i": "real to n", r"\mu_n": "real"}),
        (r"$$f = \sum_{j=1}^k \log \Gamma(a_{0j})$$", {"a_{0j}": "positive to k"}),
        (r"$$\ell = k \log q + \log(1 - q)$$", {"q": "probability"}),
        (r"$y \sim \mathrm{Bin}(m, q)$", {"y": "count", "m": "natural", "q": "probability"}),
        (r"$w \sim \mathrm{Dir}(a)$ for $w \in \mathbb{R}^K$", {"w": "simplex(K)"}),
        (r"$L \sim \mathcal{W}(V, v)$", {"L": "spd(d)", "V": "spd(d)", "v": "positive"}),
        (r"$A \in \mathbb{R}^{m \times n}$, $b = Ax$", {"x": "vector(n)", "b": "vector(m)"}),
    ],
)
def test_usage(text, expected):
    assert expected.items() <= best(text).items()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"the $n \times p$ [design matrix](/wiki) $G$", "matrix(n, p)"),
        (r"where $G$ is an $m \times n$ matrix of rank $r$", "matrix(m, n)"),
        (r"Let $G$ and $H$ be $k$-dimensional vectors", "vector(k)"),
        (r"$G$ is a vector of length $k$", "vector(k)"),
        (r"a $k \times k$ covariance matrix $G$", "spd(k)"),
        (r"$G$ is a symmetric $k \times k$ matrix", "symmetric(k)"),
        (r"$G$ is a $1 \times k$ row vector", "matrix(1, k)"),
        (r"其中 $G$ 是 $N \times p$ 的矩阵", "matrix(N, p)"),
        (r"设 $G$ 为 $k$ 维列向量", "vector(k)"),
        (r"$k$ 阶正定矩阵 $G$", "spd(k)"),
    ],
)
def test_prose(text, expected):
    [reading, *_] = readings(text)
    assert types(reading)["G"] == expected
    assert "G" not in reading.guessed


def test_words_about_another_symbol_say_nothing():
    assert best(r"the rank $r$ of the matrix $G$ is $r = 1 + s$")["r"] == "real"
    assert best(r"$r$ is the trace of the matrix $G$, so $r = 1 + s$")["r"] == "real"


def test_one_slip_is_outvoted():
    text = r"""$$a = x^T A x$$ $$b = x^T A y + y^T A x$$ $$c = x A y + y^T y$$"""
    for reading in readings(text):
        assert types(reading)["y"].startswith("vector")
    assert best(text)["x"] == "vector(d)"


def test_a_dropped_transpose_does_not_make_a_matrix_square():
    steps = ["a = y^T X b", "c = b^T X^T X b", "g = X^T y", "h = X^T X b", "k = X X b"]
    document = parse(" ".join(f"$${step}$$" for step in steps))
    inference = infer(document)
    assert [inference.fits(formula) for formula in document.formulas] == [True] * 4 + [False]
    assert "X: matrix(d, p)" in inference.lines


def test_letters_change_their_meaning_between_sections():
    text = r"""$$f = \exp(-(x - \mu)^2 / \sigma^2)$$ $\theta \sim \mathrm{Beta}(a, b)$
# Several dimensions
$\theta \sim \mathrm{Gamma}(a, b)$ $$g = \exp(-(x - \mu)^T \Sigma^{-1} (x - \mu))$$"""
    assert [best(text, k)["x"] for k in (0, -1)] == ["real", "vector(d)"]
    assert [best(text, k)[r"\theta"] for k in (1, -1)] == ["probability", "positive"]


def test_a_lemma_has_letters_of_its_own():
    text = r"A vector $A$ has $a = A^T A$. Recall $\mathrm{tr}(ABC) = \mathrm{tr}(BCA)$."
    assert best(text)["A"].startswith("matrix")
    assert best(text, 1)["A"].startswith("vector")


def test_rivals_cover_what_the_page_leaves_unsaid():
    def rivals(text, name):
        return [types(reading)[name] for reading in readings(text)]

    assert rivals(r"$$\nabla_x x^T A x = 2 A x$$", "A") == ["matrix(d, d)", "spd(d)"]
    assert rivals(r"$$\int e^{-\tau^2} d\tau = c$$", r"\tau") == ["positive", "real"]
    assert "spd(m)" in rivals(r"$$|2 \Sigma| = 2^m |\Sigma|$$", r"\Sigma")


def test_conventions():
    def givens(text):
        return [line for line in infer(parse(text)).lines if line.startswith("given")]

    use = r"$$a = \sum_{i=1}^m (y_i - \bar y)$$"
    assert givens(use) == [r"given \bar{y} = \frac{1}{m} \sum_{i=1}^{m} y_i"]
    assert givens(use + r" where $\bar y = 3 y_1$") == []
    spread = readings(use + "and the sample variance $s^2$ is $s^2 + a$")
    laws = [spell(reading.lines[-1].statement.members[1]) for reading in spread]
    assert [law.split(r" \sum")[0] for law in laws] == [r"\frac{1}{m - 1}", r"\frac{1}{m}"]


def test_more_conventions():
    def givens(text):
        return {line[6:] for line in infer(parse(text)).lines if line.startswith("given")}

    assert givens(r"$\tau = 1/v$, so $a = \tau_1 v_1 + \tau_2$") == {r"\tau_1 = 1 / v_1"}
    assert givens(r"$a = x^T \Sigma_{12} y + y^T \Sigma_{21} x$") == {
        r"\Sigma_{21} = \Sigma_{12}^\top"
    }
    assert givens(r"$y \sim \mathrm{Bin}(n, q)$") == {r"n \ge y"}
    assert givens(r"$a = \sum_{k=0}^n \binom{n}{k}$") == set()


def test_what_prose_says_and_no_type_can_is_a_rival_hypothesis():
    first, rival = readings(r"For a unit vector $u$, $$x^T u u^T u = x^T u$$")
    assert not any(isinstance(line, t.GivenLine) for line in first.lines)
    assert list(map(spell, rival.lines[-1].statement.members)) == [r"u^\top u", "1"]


def test_a_formula_fits_unless_the_page_settles_shapes_against_it():
    document = parse(r"$$a = x^T A x$$ $$b = x^T A y + y^T A x$$ $$c = x A y + y^T y$$")
    assert list(map(infer(document).fits, document.formulas)) == [True, True, False]


def test_declared_types_spread_and_are_not_repeated():
    document = parse("<!-- derive\nA: matrix(m, k)\n-->$b = A x$")
    assert infer(document).lines == ("m, k: natural", "b: vector(m)", "x: vector(k)")


def test_the_block_reads_back_and_leaves_nothing_to_infer():
    page = r"""$k \sim \mathrm{Bin}(m, q)$ $y_i \sim N(\mu, \sigma^2)$
$$a = \sum_{i=1}^n (y_i - \bar y)^2$$
# Vectors
$$a = \sum_{i=1}^n (y_i - \mu)^T \Sigma^{-1} (y_i - \mu)$$"""
    block = "\n".join(infer(parse(page)).lines)
    assert "from line 4" in block
    assert infer(parse(f"<!-- derive\n{block}\n-->\n{page}")).lines == ()


def test_vectors_that_are_said_to_be_rows_are_rows():
    pages = (f"$x$ and $z$ are row vectors.\n\n$${x}$$" for x in ("x^T z = z^T x", "x z^T = z x^T"))
    assert [check_text(page).findings[-1].verdict for page in pages] == ["refuted", "proved"]


@pytest.mark.parametrize("arguments", [r"\nu_U, W_U", r"\nu_0 + N, W_U", r"W_U, \nu_U"])
def test_a_wisharts_scale_is_found_in_either_order(arguments):
    text = f"<!-- derive\nX: spd(k)\n-->\n\n$$X \\sim \\mathrm{{Wishart}}({arguments})$$"
    assert best(text)["W_U"] == "spd(k)"
