"""Verdicts and time a step, beside Math-Verify on the same steps. It needs the extra `bench`.

python -m tests.benchmarks.verdicts [CASES.json]     # from the checkout's root

A case has `right`, `wrong`, `declare`, `given` and perhaps `in`, the variables of its ∝. With no
file the steps are those of tests/check/slips.py. Each time is processor time from the text to the
verdict, with our search for a repair in it. Math-Verify takes no declarations, and is asked
whether the two members are equal, so steps with ∝ are left out for both.
"""

import argparse
import json
import logging
import time
from collections import Counter
from itertools import product
from pathlib import Path
from statistics import median

from math_verify import parse, verify

from derive.check import check_text
from derive.syntax import statements
from tests.check.slips import page, slips

TIMES = ("time, right", "time, wrong", "time, all")


def load(path):
    """Each step, whether it is right, and a page that ends with it."""
    if path is None:
        rows = [(wrong, right, (variables,)) for wrong, right, variables in slips()]
    else:
        cases = json.loads(path.read_text(encoding="utf-8"))
        rows = [(c["wrong"], c["right"], ("", c["declare"], c["given"])) for c in cases]
    for wrong, right, context in rows:
        if r"\propto" not in right:
            yield from ((step, step is right, page(step, *context)) for step in (right, wrong))


def ours(step, text):
    verdict = check_text(text).findings[-1].verdict
    return {"proved": True, "refuted": False, "malformed": False}.get(verdict)


def theirs(step, text):
    left, right = (parse(f"${member}$") for member in step)
    return verify(left, right)


def members(step):
    (sign,) = (link.span for chain in statements(step) for link in chain.links)
    return step[: sign.start], step[sign.end :]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="?", type=Path)
    steps = [(members(step), *rest) for step, *rest in load(parser.parse_args().cases)]
    logging.disable()  # Math-Verify logs each step that it can't parse
    print(f"{len(steps)} steps, half of them right; times are medians in ms")
    rows = [("", "right passed", "right faulted", "wrong faulted", "wrong passed", *TIMES)]
    for name, checker in (("derive", ours), ("Math-Verify", theirs)):
        checker(steps[0][0], steps[0][2])  # imports and tables are not timed
        tally, times = Counter(), {True: [], False: []}
        for step, is_right, text in steps:
            start = time.process_time()
            tally[is_right, checker(step, text)] += 1
            times[is_right].append(1000 * (time.process_time() - start))
        counts = [tally[pair] for pair in product((True, False), repeat=2)]
        spent = times[True], times[False], times[True] + times[False]
        rows.append((name, *counts[:2], *counts[:1:-1], *(round(median(x), 1) for x in spent)))
    for row in rows:
        print("".join(f"{cell:>14}" for cell in row))
    print(f"Math-Verify's median over ours: {rows[2][-1] / rows[1][-1]:.1f} (the goal is 3)")


if __name__ == "__main__":
    main()
