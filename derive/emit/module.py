"""Put generated definitions together as a module, with the imports that they need."""

from collections.abc import Iterable, Sequence

from derive.emit.layout import blocks, docstring, laid_out, names_in
from derive.emit.scope import RUNTIME

# In the order in which they are written, a dict for each paragraph of imports.
_IMPORTS = (
    {"math": (), "collections.abc": ("Callable", "Iterator"), "typing": ("Any", "Self")},
    {
        "numpy as np": (),
        "pytest": (),
        "hypothesis": ("given", "settings"),
        "numpy.typing": ("ArrayLike",),
        "scipy": ("special", "stats"),
    },
    {
        "derive.emit.climbs": ("check_ascent",),
        "derive.emit.properties": ("Reference", "censored"),
        "derive.testing": ("assert_sampler",),
        "numeric.generated": ("families",),
        "numeric.runtime": RUNTIME,
    },
)


def module(
    about: Sequence[str | Iterable[str]], definitions: Iterable[list[str]], *neighbours: str
) -> str:
    """`neighbours` are modules in the same folder."""
    body = blocks(definitions, gap=2)
    used = names_in(body)
    imports: list[list[str]] = []
    for paragraph in (*_IMPORTS, dict.fromkeys(neighbours, ())):
        imports.append(lines := [])
        for source, offered in paragraph.items():
            names = ", ".join(name for name in offered if name in used)
            if names or (not offered and source.split()[-1] in used):
                lines.append(f"from {source} import {names}" if names else f"import {source}")
    head = blocks([docstring(*about), *imports])
    return laid_out(blocks([head, body], gap=2))
