import pytest

manager = pytest.importorskip("jupyter_client.manager")
pytest.importorskip("ipykernel")

SETUP = r"""
from derive import models
from derive.check import check_text
model = models.find("gamma-poisson")
report = check_text("<!-- derive\na: real\n-->\n<img src=x> $$ (a + 1)^2 = a^2 + 1 $$")
"""
SHOWN = [
    ("model", "text/markdown", r"\sim \mathrm{Poisson}"),
    ("model.posterior()", "text/markdown", r"\mid y \sim \mathrm{Gamma}"),
    ("model.posterior().derivations[0]", "text/markdown", r"\propto"),
    ("model.report()", "text/markdown", "evidence"),
    ("model.posterior().distribution", "text/latex", r"\mathrm{Gamma}("),
    ("model.evidence().value", "text/latex", r"\log \Gamma"),
    ("report", "text/html", '&lt;img src=x&gt; <span class="display"><math'),
    ("report.findings[0]", "text/html", "counterexample"),
]


def test_objects_are_typeset_in_a_real_kernel():
    kernel, client = manager.start_new_kernel(kernel_name="python3")
    try:
        assert client.execute_interactive(SETUP, timeout=120)["content"]["status"] == "ok"
        for code, medium, expected in SHOWN:
            messages = []
            client.execute_interactive(code, timeout=120, output_hook=messages.append)
            (result,) = (
                m["content"] for m in messages if m["msg_type"] in ("execute_result", "error")
            )
            assert expected in result["data"][medium], code
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
