"""Findings as one JSON object."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from derive.check.finding import Report
from derive.render.findings import wording


def render(reports: Sequence[Report]) -> str:
    files = [
        {"file": r.file, "formulas": r.formulas, "inferred": r.inferred, "error": r.error}
        for r in reports
    ]
    findings = [asdict(finding) for finding in wording.findings(reports)]
    return json.dumps({"findings": findings, "files": files}, indent=2) + "\n"
