"""The commands, characters and words that formulas are made of."""


def _words(text: str) -> list[str]:
    return text.split()


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, group in table.items() for spelling in group.split()}


GREEK = {
    letter: "\\" + name
    for letter, name in zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ",
        _words("""alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho
        sigma tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi
        Psi Omega"""),
        strict=True,
    )
}
LETTERS = frozenset(GREEK.values()) | _commands(
    "epsilon vartheta varphi varrho varsigma varpi varkappa ell infty square top dagger emptyset"
)
UNICODE = _spellings({
    "-": "− – ‐ ‑ —", "*": "∗", "'": "′ ’", ".": "。", ",": "、", "/": "÷ ∕", "|": "∣",
    r"\|": "‖ ∥", "[": "【", "]": "】", r"\times": "×",
    r"\cdot": "· ⋅ ∙ •", r"\pm": "±", r"\otimes": "⊗",
    r"\odot": "⊙", r"\circ": "∘", r"\sum": "∑", r"\prod": "∏", r"\int": "∫", r"\iint": "∬",
    r"\partial": "∂", r"\nabla": "∇", r"\sqrt": "√", r"\infty": "∞", r"\propto": "∝",
    r"\sim": "∼ ～", r"\approx": "≈", r"\le": "≤ ⩽", r"\ge": "≥ ⩾", r"\ne": "≠", r"\in": "∈",
    r"\equiv": "≡ ≜ ≔", r"\to": "→", r"\Rightarrow": "⇒ ⟹", r"\Leftrightarrow": "⇔ ⟺",
    r"\top": "⊤", r"\perp": "⊥", r"\dots": "… ⋯", r"\langle": "⟨", r"\rangle": "⟩", r"\ell": "ℓ",
    r"\epsilon": "ϵ", r"\forall": "∀", r"\therefore": "∴", r"\because": "∵", r"\square": "□",
})  # fmt: skip

RELATIONS = _spellings({
    "=": r"= \doteq", ":=": r"\equiv \triangleq \coloneqq \coloneq \defeq", "=:": r"\eqqcolon",
    r"\propto": r"\propto \varpropto", r"\sim": r"\sim \thicksim \backsim",
    r"\approx": r"\approx \simeq \cong \approxeq \asymp", "<": r"< \lt \ll \prec",
    ">": r"> \gt \gg \succ", r"\le": r"\le \leq \leqslant \leqq \lesssim \preceq",
    r"\ge": r"\ge \geq \geqslant \geqq \gtrsim \succeq", r"\ne": r"\ne \neq \notin \nsim",
    r"\in": r"\in", r"\to": r"\to \rightarrow \longrightarrow \mapsto",
    r"\gets": r"\gets \leftarrow \longleftarrow", r"\subset": r"\subset \subseteq \supset",
    r"\perp": r"\perp \bot",
})  # fmt: skip
SIGNS = _spellings({
    "+": "+", "-": "-", r"\pm": r"\pm", r"\mp": r"\mp", "/": r"/ \div \slash",
    r"\cdot": r"\cdot * \ast \star \bullet \cdotp \centerdot", r"\times": r"\times",
    r"\otimes": r"\otimes", r"\odot": r"\odot", r"\circ": r"\circ", r"\cap": r"\cap",
    r"\cup": r"\cup", r"\setminus": r"\setminus \backslash",
})  # fmt: skip
ADDING = ("+", "-", r"\pm", r"\mp")
ARROWS = _spellings({
    r"\Rightarrow": r"\Rightarrow \implies \Longrightarrow \therefore \leadsto",
    r"\Leftrightarrow": r"\Leftrightarrow \iff \Longleftrightarrow \leftrightarrow",
    r"\Leftarrow": r"\Leftarrow \impliedby \Longleftarrow",
    "for all": r"\forall", "for some": r"\exists", "because": r"\because",
    "and": r"\wedge \land", "or": r"\vee \lor",
})  # fmt: skip
OPENING = _spellings({
    "(": r"( \lparen", "[": r"[ \lbrack", "{": r"\{ \lbrace", "<": r"\langle",
    "floor": r"\lfloor", "ceil": r"\lceil",
})  # fmt: skip
CLOSING = _spellings({
    "(": r") \rparen", "[": r"] \rbrack", "{": r"\} \rbrace", "<": r"\rangle",
    "floor": r"\rfloor", "ceil": r"\rceil",
})  # fmt: skip
BARS = _spellings({"|": r"| \vert \lvert \rvert \mid", "||": r"\| \Vert \lVert \rVert \parallel"})
SIZES = _commands("left right middle mleft mright") | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
DOTS = _commands("dots ldots cdots vdots ddots dotsc dotsb dotsm")
ACCENTS = _spellings({
    "bar": r"\bar \overline \widebar", "hat": r"\hat \widehat", "tilde": r"\tilde \widetilde",
    "dot": r"\dot", "ddot": r"\ddot", "check": r"\check", "breve": r"\breve",
    "vec": r"\vec \overrightarrow", "underline": r"\underline",
})  # fmt: skip
FONTS = _spellings({
    "mathbf": r"\mathbf \boldsymbol \bm \pmb \bold \symbf \mathbfit \boldmath \bf",
    "mathcal": r"\mathcal \mathscr \mathfrak \cal", "mathbb": r"\mathbb \Bbb \mathds \mathbbm",
    "mathrm": r"\mathrm \operatorname \mathsf \mathit \mathtt \rm \sf \it",
    "text": r"""\text \textrm \textit \textbf \textsf \texttt \textsc \textnormal \textup \mbox
        \hbox \emph \intertext \shortintertext""",
})  # fmt: skip
FONT_SWITCHES = _commands("bf cal rm sf it boldmath")
GAPS = _commands("quad qquad hfill")
SPACES = ("~", "\\ ", r"\;", r"\:", r"\space")
SILENT = {" ", "~", "\\ "} | _commands(
    """, ; : ! > / space enspace thinspace displaystyle textstyle scriptstyle limits nolimits
    nonumber notag small large Large LARGE huge Huge normalsize footnotesize scriptsize tiny hline
    strut mathstrut allowbreak displaybreak relax qedhere qed blacksquare checkmark xspace protect
    nobreak"""
)
# For each command that only decorates: its number of arguments, and the one that is content.
DECORATIONS: dict[str, tuple[int, int | None]] = {
    **dict.fromkeys(_commands("phantom hphantom vphantom color vspace tag require"), (1, None)),
    **dict.fromkeys(
        _commands(
            """underbrace overbrace underbracket overbracket boxed cancel bcancel xcancel smash
            mathop mathbin mathrel mathord mathopen mathclose mathclap mathrlap mathllap ensuremath
            lefteqn shoveleft shoveright substack bbox Aboxed"""
        ),
        (1, 0),
    ),
    **dict.fromkeys(_commands("textcolor cancelto class style"), (2, 1)),
}
FUNCTIONS = _spellings({
    "exp": "exp", "log": "log ln", "tr": "tr Tr trace Trace", "det": "det Det",
    "diag": "diag Diag", "vec": "vec Vec", "rank": "rank rk", "sign": "sign sgn",
    "logistic": "logistic expit sigmoid invlogit ilogit", "besselk": "besselk", "polya": "polya",
    **{name: name for name in _words("lg etr logit erf dim sin cos tan cot sec")},
    **{name: name for name in _words("sinh cosh tanh arcsin arccos arctan")},
})  # fmt: skip
BIG = frozenset(_words("""sum prod max min argmax argmin lim sup inf arg"""))
# Names that people type with no backslash, beside the functions.
NAMES = frozenset(_words("""var cov Var Cov const KL ELBO RSS SSE SSR SST TSS ESS MSE pdf"""))
LAWS = frozenset(_words("Ga Be Po IG NG IW NIG NIW MVN beta"))  # only before a bracket
CONNECTIVES = frozenset(
    _words("""and or so if for with where when then thus hence since because therefore as by given
        let otherwise else st ie eg iid all any each which but is are gives giving implies
        using""")
)
MATRICES = {
    "matrix": "", "smallmatrix": "", "array": "", "pmatrix": "(", "bmatrix": "[", "Bmatrix": "{",
    "vmatrix": "|", "Vmatrix": "||", "psmallmatrix": "(", "bsmallmatrix": "[",
}  # fmt: skip
DISPLAYS = frozenset(
    _words("""equation align aligned alignat alignedat flalign gather gathered multline multlined
        split eqnarray displaymath math dmath IEEEeqnarray""")
)
