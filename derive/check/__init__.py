"""Check hand-written derivations: untyped tree and declarations, to claims, to findings.

page, scope, definitions   the statements in order, their types, and which of them define what
infer                      types and habits that the page does not declare
reader, elaborate          trees to terms, under one choice wherever notation is open
links, judge, decide       what a link claims, and its verdict over all the ways to read it
modelling, posteriors      the model that a page states, and claims about it
solving, defining, chains  one finding a link, and one alarm a slip
repair, document, files    small edits that are proved, and reports
"""

from derive.check.files import check_paths, check_text, document_model
from derive.check.finding import Counterexample, Finding, Repair, Report

__all__ = [
    "Counterexample",
    "Finding",
    "Repair",
    "Report",
    "check_paths",
    "check_text",
    "document_model",
]
