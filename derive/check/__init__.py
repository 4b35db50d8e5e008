"""Check derivations that people have written. Each module imports only those above it here.

errors, finding                 why a formula gives no term; the results, as data
assumptions, cues, vocabulary   what is taken for granted; the patterns and words that read prose
notation, infer, page           spellings; guessed types; all that is known of a document, frozen
elaborate, readings             from a link to its claim, under the default reading and its rivals
decide, repair                  a theorem or a counterexample; the edit that would mend a link
revisions, redefinitions        words that change a law or a value; words that change a notation
cases, surroundings             prose that makes a statement a case, or changes what it means
grounds, written, rounding      doubts about a reading; readings with atoms; decimals
account, outcome, wording       remarks that may change a model; a link's result, and its message
verdict                         the one policy
stated                          updates and filter steps, which the model settles
links, solving, boxes           definitions and laws; runs of equations; the answers to exercises
blame                           one alarm a slip
agreement, hints                conventions that the links agree on; declarations to ask for
note                            the model that a note states, for deriving and fitting
document, marking, files        reports and marks
"""

from derive.check.files import check_paths, check_text, document_model, mark_paths
from derive.check.finding import Counterexample, Finding, Repair, Report, Script

__all__ = [
    "Counterexample",
    "Finding",
    "Repair",
    "Report",
    "Script",
    "check_paths",
    "check_text",
    "document_model",
    "mark_paths",
]
