import ast

from hypothesis import given, settings, strategies

from derive.emit.layout import WIDTH, docstring, indented, laid_out, literal

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
texts = strategies.text(strategies.sampled_from("ab \"\\'\n\r\x1b{}(,μ\u202e"), min_size=1)
expressions = strategies.recursive(
    strategies.sampled_from(["a_rather_long_name", "y[..., None, :]", '"a, (b + c"', "2"]),
    lambda parts: strategies.builds(
        str.format,
        strategies.sampled_from(["{} + {}", "{} * {}", "({} - {})", "f({}, {})", "g({}).h({})"]),
        parts,
        parts,
    ),
    max_leaves=30,
)


@quick
@given(expressions)
def test_breaking_lines_changes_no_meaning(expression):
    text = laid_out([f"value = {expression}"])
    assert ast.dump(ast.parse(text)) == ast.dump(ast.parse(f"value = {expression}"))
    assert max(map(len, text.splitlines())) <= WIDTH


@quick
@given(texts, texts)
def test_text_stays_text(prose, line):
    source = laid_out(["def f():", *indented([*docstring(f"A{prose}", [line]), "return 1"])])
    (function,) = ast.parse(source).body
    assert [type(statement) for statement in function.body] == [ast.Expr, ast.Return]
    assert all(part.isprintable() for part in source.split("\n"))
    assert ast.literal_eval(literal(f"A{prose}")).split() == f"A{prose}".split()
