"""The phrases in which a text states a law, in English and in Chinese.

A phrase has `subjects`, perhaps what they are `given`, and a law: a `formula`, or a `family` with a
`bracket`, an `interval` or named `roles`. One that gives only `moments` has roles and no family.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from derive.check import cues
from derive.check.cues import any_of, cue

WORDS = {"zero": "0", "one": "1", "unit": "1"}
NUMBER = r"(?:-?\d+(?:\.\d+)?(?:/[1-9]\d*)?(?![\d%]|[.,]\d)|zero|one|unit)"
_CHINESE = {
    "正态": "normal", "高斯": "normal", "指数": "exponential", "伽马": "gamma", "伽玛": "gamma",
    "泊松": "poisson", "二项": "binomial", "伯努利": "bernoulli", "贝塔": "beta", "均匀": "uniform",
    "几何": "geometric", "卡方": "chi2", "逆伽马": "invgamma", "拉普拉斯": "laplace",
}  # fmt: skip
_ROLES = cues.ROLES | {
    "success chance": f"{cues.ROLES['success chance']}|probability",
    "trials": "size|trials",
    "": "(?:shape )?parameters|parameter|参数",
}

_SLOT = r"⟦\d+⟧"
_SLOTS = rf"{_SLOT}(?:(?:, |,? and | ?[、和与] ?){_SLOT}){{0,5}}"
_SUBJECTS = rf"(?P<subjects>{_SLOTS})"
_VALUE = rf"(?:{_SLOT}|{NUMBER})"
_NOUNS = r"(?:(?!(?:of|the|and|given|is|are|mean|mode|variance) )[a-z-]+ ){0,3}?"
_ROLE = (
    r"(?:(?:an?|the|(?:un)?known|common|fixed) )*"
    rf"(?:({'|'.join(reversed(_ROLES.values()))})(?: parameter| matrix| vector)?"
    rf"(?: of| equal to|(?<=mean) is|(?<=rate) is|为)? ?({_VALUE})"
    rf"(?:(?: and | ?[、和] ?)({_VALUE})(?! (?:degree|trials|mean|variance|is |are |be |ha[sv])))?"
    rf"|({_VALUE}) (mean|variance|degrees? of freedom|trials))"
)
_NAMED = rf"(?P<roles>{_ROLE}(?:(?:,? and |, | ?[、，和] ?){_ROLE}){{0,2}})"
_EACH = (
    r"(?P<each>(?:(?:an?|the|and|each|all|both|also|again|then|thus|therefore|still|vague|diffuse"
    r"|conjugate|i\.?i\.?d\.?|(?:conditionally |mutually )?independent(?:ly)?,?"
    r"|identically distributed|(?:assumed|taken) to (?:be|have|follow)|given(?= an? )|prior"
    r"|distributed (?:as|according to)|modell?ed as"
    r"|(?:(?:random )?samples?|draws?|drawn|sampled|generated|observations)"
    r"(?: independently| i\.?i\.?d\.?)? from) )*)"
)
_FAMILY = r"(?P<family>(?:(?:inverse|multivariate|negative|scaled|log|chi) ){0,2}[a-z][a-z-]*)"
_KIND = (
    r"(?P<kind>distributions?|law|density|distributed|(?:random )?(?:variables?|vectors?)|trials"
    r"|counts|noise|errors?|draws|observations|measurements|(?:hyper)?priors?(?: distributions?)?"
    r"|factor)"
)
_LAW = (
    rf"{_EACH}(?:(?P<formula>[⟦⟪]\d+[⟧⟫])|(?:(?P<standard>standard) |(?P<centred>zero[ -]mean) )?"
    rf"{_FAMILY}(?: ?(?P<bracket>\([^()]{{1,60}}\)|{_SLOT}))?)(?:[ -]{_KIND})?"
)
_WITH = (
    rf"(?:,? (?:(?:each )?with|whose(?= (?:mean|rate) is)) {_NAMED}"
    rf"| (?:on|over) (?:the (?:interval )?)?(?P<interval>{_SLOT}|[(\[][^()\[\]]{{1,40}}[)\]]))?"
)
_GIVEN = rf"\b(?:given|conditional(?:ly)? on) (?:(?:the|its|that) {_NOUNS})?(?P<given>{_SLOTS}), "
_WHOSE = (
    r"\b(?P<whose>(?P<posterior>posterior)|prior|distribution|law)(?: distribution| density)?"
    r" (?:of|for|on|over) (?:the |each )?"
)
_VERB = r"(?:each |all |both )?(?P<verb>is|are|be|being|has|have|gets?|follows?|comes? from|~)"
_TAKING = (
    r"\b(?P<opening>(?:tak|us|plac|put|assum|choos|assign|adopt|specif)\w* |with |under )"
    r"(?=an? |ind)"
)
_PHRASES = tuple(map(cue, (
    # X is normal with mean μ and variance σ². In "X ~ Poisson(λ)" the sign may be in X's formula.
    rf"(?:{_WHOSE}{_NOUNS}|{_GIVEN}(?P<opening>let |suppose (?:that )?)?(?:the )?{_NOUNS})?"
    rf"{_SUBJECTS}(?:,? given (?P<also>{_SLOTS}),?)?"
    rf"(?: {_VERB} |(?P<open>) ?(?=[a-z-]+ ?[(⟦])){_LAW}{_WITH}"
    rf"(?:,? given (?P<last>{_SLOTS}))?",
    # with τ exponential with rate λ
    rf"\b(?P<opening>with )(?P<subjects>{_SLOT}) {_FAMILY}(?<!s)(?: distributed)? with {_NAMED}",
    # the posterior is Beta(a, b)
    rf"(?<=\bthe )(?P<posterior>posterior)(?: distribution)? is {_LAW}{_WITH}",
    # give θ a Beta(a, b) prior
    rf"\b(?P<opening>give |giving |assign )(?:the {_NOUNS})?{_SUBJECTS} (?=an? |the |ind)"
    rf"{_LAW}(?<!draws)(?<!trials)(?<!variables){_WITH}",
    # put a gamma prior with shape a and rate b on λ, or on λ with shape a and rate b
    rf"{_TAKING}{_LAW}(?:,? with {_NAMED})? (?:on|for) (?:the {_NOUNS})?{_SUBJECTS}",
    rf"{_TAKING}{_LAW} (?:on|for) (?:the {_NOUNS})?{_SUBJECTS},? with {_NAMED}",
    # a gamma factor q(τ) with shape a and rate b
    rf"\b(?:an?|the) {_FAMILY} (?P<kind>factor) {_SUBJECTS},? with {_NAMED}",
    # X has mean μ and variance σ²
    rf"{_SUBJECTS} (?P<moments>(?:each )?(?:has|have)|(?:is|are|be) {_EACH}"
    rf"(?:(?:random )?(?:variables?|vectors?|sample|draws|observations),? )?(?:each )?"
    rf"(?:from an? (?:distribution|population) )?with) {_NAMED}",
    # X 服从参数为 λ 的泊松分布
    rf"{_SUBJECTS} ?(?:相互)?(?:独立(?:同分布)?[地且，]?)?[均都]?服从 ?"
    rf"(?:{_NAMED} ?的|(?:区间)? ?(?P<interval>{_SLOT}) ?上的)?(?P<standard>标准)?"
    rf"(?:(?P<family>{'|'.join(_CHINESE)})分布)? ?(?P<formula>{_SLOT})?",
)))  # fmt: skip
_ONE_ROLE = cue(_ROLE)
_STOP = re.compile(r"\n\s*\n(?!\s*⟪)|(?<!i\.i\.d)[.!?](?=\s)|[。；]")
# A phrase that goes on in any other way may say more of the law, and so is not read.
_END = cue(
    r"\s*(?:[.;:)，。；⟪]|,?\s*$|,? (?:and|so|then|where|which|while|otherwise|in which case|each"
    r"|independent\w*|i\.?i\.?d|respectively|such that)\b|,? for (?:⟦|each|all)"
    r"|, (?:(?:for|the|an?|we|it|its)\b|⟦)|,? with (?:an?|the) (?:\w+ )?prior)"
)
_EXPLAINED = cue(rf",? with (?:\w+ )?(?:⟦|{'|'.join(cues.ROLES.values())})")
# Just before a symbol, these make the subject something else: "the logarithm of the rate λ".
_WITHIN = cue(
    any_of(
        "of|in|on|at|by|to|from|between|with|for|over|under|about|than|given|minus|plus|times"
        "|log|squared?|inverse|neither|nor|twice|thrice|half|double"
    )
    + r" (?:(?:the|an?|each|its) )?(?:(?!the |an? |let |that |and |if |where )[a-z-]+ ){0,2}$"
    r"|\b(?:of|between) ⟦\d+⟧ and $|[-/]$|(?:对数|平方|倒数|给定.*|⟧ ?[^ ，,；且则而]{1,2})\s*$"
)
_EACH_OF = cue(r"^\W*(?:each|all) of the [a-z]+s $")
# What stands before the subject may pick a case, or report what others hold.
_FRAMING = cue(
    r"^\W*(?:on|at|for|if|when|unless)\b[^⟦,]+,|\btrue or false"
    r"|[时后][，,]|(?:若|如果)[^⟦]+则|[以认]为"
    r"|(?<!suppose)(?<!\bso)(?<!such)(?<!know)(?<!note)(?<!recall)(?<!meaning)(?<!follows)"
    r"(?<!^assume)(?<!we assume)(?<!and assume)(?<!assuming)(?<!assumed) that (?!is\b)"
)
_LISTING = cue(r"⟧(?:,|,? and| ?[、和与]) ?$")
# Earlier in the sentence, these may make it the law of some case, or no law at all.
_QUALIFYING = cue(
    any_of(
        r"(?:a )?posteriori?|given|conditional\w*|under|not|approx\w+|asymptotic\w*|marginal\w*"
        r"|after|having|roughly|large|limit\w*|normali[sz]\w+|constant|predictive|variational",
        "后验|近似|渐近|条件",
    )
)


def phrases(text: str) -> Iterator[tuple[int, int, Mapping[str, str]]]:
    """Where each phrase starts and ends, and its parts. They come in order, and may overlap."""
    ends = [*(x.end() for x in _STOP.finditer(text)), len(text)]
    for start, end in zip([0, *ends], ends, strict=False):
        if not cues.SLOT.search(text, start, end):
            continue
        plain = re.sub(r"[\s*]", " ", text[start:end])
        at = [k for k in range(len(plain)) if plain[k : k + 2] != "  "]
        sentence = "".join(plain[k] for k in at)
        found = (x for pattern in _PHRASES for x in _matches(pattern, sentence))
        for match in sorted(found, key=lambda x: (x.start(), -x.end())):
            if said := _parts(match):
                yield start + at[match.start()], start + at[match.end() - 1] + 1, said


def _matches(pattern: re.Pattern[str], sentence: str) -> Iterator[re.Match[str]]:
    """Each match, and then those that leave out its first subject."""
    at = 0
    while match := pattern.search(sentence, at):
        yield match
        at = match.start("subjects" if "subjects" in pattern.groupindex else 0) + 1


def _parts(match: re.Match[str]) -> Mapping[str, str] | None:
    groups = match.groupdict()
    said = defaultdict(str, {name: text for name, text in groups.items() if text})
    lead, rest = match.string[: match.start()], match.string[match.end() :]
    is_written = bool(said["formula"] or said["bracket"])
    if not (_END.match(rest) or (is_written and _EXPLAINED.match(rest))):
        return None
    is_one = said["verb"].endswith("s") or said["verb"] == "comes from"
    if slots(said["subjects"])[1:] if is_one else _LISTING.search(lead) and not said["opening"]:
        return None
    is_first = match[0].startswith("⟦") or said["whose"] or said["posterior"]
    is_qualified = (_QUALIFYING.search(lead) or _FRAMING.search(lead)) and said["kind"] != "factor"
    is_part = is_first and _WITHIN.search(lead) and not _EACH_OF.search(lead)
    if is_part or is_qualified or cues.MIXED.search(lead):
        return None
    said["given"] += said["also"] + said["last"]
    said["whole"], said["open"] = match[0], "~" * (groups.get("open") is not None)
    return said


def slots(text: str) -> list[int]:
    return [int(k) for k in cues.SLOT.findall(text)]


def family(words: str) -> str:
    """The name as a formula would spell it.

    >>> [family(x) for x in ("Inverse gamma", "normally", "chi-squared", "Poisson-distributed")]
    ['inversegamma', 'normal', 'chi2', 'poisson']
    """
    name = re.sub(r"[\s-]|distributed$|ly$|(?<=normal)s$|(?<=gaussian)s$", "", words.lower())
    return _CHINESE.get(words) or re.sub(r"chisquared?$", "chi2", name)


def parameters(said: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each parameter's role, if it has one, and its text."""
    if said["bracket"] or said["interval"]:
        yield "", said["bracket"] or said["interval"]
        return
    if said["standard"] and family(said["family"]) in ("normal", "gaussian"):
        yield from (("mean", "0"), ("variance", "1"))
    yield from [("mean", "0")] if said["centred"] else []
    for match in _ONE_ROLE.finditer(said["roles"]):
        yield from ((_role(match), x) for x in match.groups()[1:4] if x)


def names_a_law(said: Mapping[str, str]) -> bool:
    """Whether the subject is itself a law, as in "φ is the standard normal density"."""
    is_drawn = said["whose"] or re.search("from|as|to|given|prior", said["each"])
    is_noun = re.match("distribution|law|density", said["kind"])
    return said["verb"] in ("is", "are", "be", "being") and bool(is_noun) and not is_drawn


def is_independent(said: Mapping[str, str]) -> bool:
    return bool(
        cues.INDEPENDENT.search(said["whole"].replace(".", "")) or "random sample" in said["whole"]
    )


def restated(said: Mapping[str, str], slot: str) -> str:
    """The phrase around the formula that states it. It keeps what the symbols are said to be."""
    opening = said["opening"] or (f"{said['whose'] or said['posterior']} is ").removeprefix(" is ")
    is_written = said["formula"] or said["bracket"]
    roles = (x for x in _ONE_ROLE.finditer(said["roles"]) if is_written or slots(x[0]))
    own = [re.sub(rf".*(?:{_ROLES['']})为?", "", x[0]) if not _role(x) else x[0] for x in roles]
    bound = f" on {said['interval']}" if is_written and said["interval"] else ""
    explained = f" with {' and '.join(own)}" if own else ""
    return opening + slot + bound + explained + " independently" * is_independent(said)


def _role(match: re.Match[str]) -> str:
    words = (match[1] or match[5]).lower().replace("degree ", "degrees ")
    return next(x for x in _ROLES if re.fullmatch(_ROLES[x], words))
