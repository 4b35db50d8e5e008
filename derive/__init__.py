"""Derive, check and teach conjugate Bayesian posteriors."""
