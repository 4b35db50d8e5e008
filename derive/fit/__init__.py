"""From a model and data to an answer, through emitted code."""

from derive.fit.fitting import fit
from derive.fit.result import Fit, NotMixed, Variable

__all__ = ["Fit", "NotMixed", "Variable", "fit"]
