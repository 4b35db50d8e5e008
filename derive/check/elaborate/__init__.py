"""From the untyped tree to terms. Each module takes one kind of notation, for a `Reader`."""
