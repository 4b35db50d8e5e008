"""Check hand-written derivations: untyped tree and declarations, to claims, to findings."""
