"""The hook by which Jupyter asks an object to typeset itself."""


class Displayed:
    """A class that `derive.render.jupyter` knows how to show."""

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        # The one import that points up. It runs only inside a notebook.
        from derive.render.jupyter import bundle

        return bundle(self)
