"""The declarations that the checker inferred, as a block to correct and paste in."""

from collections.abc import Sequence

from derive.check.finding import Report
from derive.render.findings.wording import printable


def render(reports: Sequence[Report]) -> str:
    sections = []
    for report in (report for report in reports if report.error is None):
        if report.file.lower().endswith((".tex", ".rnw")):
            lines = [f"% derive: {line}" for line in report.inferred]
        elif report.file.lower().endswith(".rst"):
            lines = [".. derive", *(f"   {line}" for line in report.inferred)]
        else:
            lines = ["<!-- derive", *report.inferred, "-->"]
        title = [f"{report.file}:"] if len(reports) > 1 else []
        sections.append("".join(f"{printable(line)}\n" for line in title + lines))
    return "\n".join(sections)
