"""Test your own numpy code against a model, from pytest.

The oracle is the model's joint density in scipy's families. No derivation enters a verdict.
"""

from derive.testing.conditionals import assert_conditional
from derive.testing.samplers import assert_sampler

__all__ = ["assert_conditional", "assert_sampler"]
