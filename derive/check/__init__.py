"""Check hand-written derivations: untyped tree and declarations, to claims, to findings.

page, definitions   the statements in order, and which of them define what
reader              trees to terms, with arithmetic, functions, calculus, laws, densities, moments
links, judge        what a link claims, and its verdict over all the ways to read it
modelling, solving  claims about a stated model, and equations that are set up and solved
chains, document    one finding a link, one alarm a slip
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
