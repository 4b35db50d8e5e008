"""The macros that a document has without defining them."""

# Shorthands from common packages, and those that a site defines out of the page's sight.
PRELUDE = r"""
\def\R{\mathbb{R}} \def\Reals{\mathbb{R}} \def\N{\mathcal{N}} \def\T{\top}
\def\intercal{\top} \def\transpose{\top} \def\given{\mid} \def\prime{'} \def\colon{:}
\def\Pr{\mathrm{P}} \def\KL{\mathrm{KL}}
\def\dd{\mathrm{d}} \def\diff{\mathrm{d}}
\def\dfrac{\frac} \def\tfrac{\frac} \def\cfrac{\frac} \def\nicefrac{\frac} \def\sfrac{\frac}
\def\dbinom{\binom} \def\tbinom{\binom} \def\stackrel{\overset} \def\cr{\\} \def\newline{\\}
\def\norm#1{\left\|#1\right\|} \def\abs#1{\left|#1\right|} \def\Box{\square}
\def\xlongequal#1{\overset{#1}{=}} \def\xrightarrow#1{\overset{#1}{\to}}
\def\xRightarrow#1{\Rightarrow} \def\hspace#1{\quad} \def\iint{\int\int} \def\iiint{\int\int\int}
\def\varSigma{\Sigma} \def\varLambda{\Lambda} \def\varGamma{\Gamma} \def\varPhi{\Phi}
\def\varOmega{\Omega} \def\varTheta{\Theta} \def\varPsi{\Psi} \def\Beta{\mathrm{B}}
\def\infin{\infty} \def\triangledown{\nabla} \def\bigtriangledown{\nabla} \def\ref{\eqref}
\def\%{\cdot\frac{1}{100}} \def\cref{\eqref} \def\sp{^} \def\sb{_}
\NewDocumentCommand\@derivative{m s o m g}{\frac
  {#1\IfValueT{#3}{^{#3}} \IfValueT{#5}{#4}}{#1 \IfValueTF{#5}{#5}{#4}\IfValueT{#3}{^{#3}}}}
\def\pdv{\@derivative\partial} \def\dv{\@derivative\dd} \def\odv{\dv} \def\mathchoice#1#2#3#4{#1}
\def\delimsize{} \def\global{} \def\long{} \def\par{} \def\noindent{} \def\centering{}
\def\ignorespaces{} \def\ignorespacesafterend{} \def\nonscript{} \def\allowdisplaybreaks{}
\newenvironment{subequations}{}{} \newenvironment{center}{}{}
\newenvironment{empheq}[2][]{\begin{align}}{\end{align}}
\newenvironment{xalignat}[1]{\begin{align}}{\end{align}}
\newenvironment{darray}{\begin{align}}{\end{align}}
\def\equation{\begin{equation}} \def\endequation{\end{equation}}
\def\align{\begin{align}} \def\endalign{\end{align}}
\def\gather{\begin{gather}} \def\endgather{\end{gather}}
"""

# Names that mean something else, such as a vector b, where the package is not loaded.
PACKAGES = {
    "physics": r"""
    \NewDocumentCommand\quantity{g}{\IfValueT{#1}{\left\{#1\right\}}} \let\qty\quantity
    \def\pqty#1{\left(#1\right)} \def\bqty#1{\left[#1\right]} \def\Bqty#1{\left\{#1\right\}}
    \let\vqty\abs \def\vb#1{\mathbf{#1}} \def\va#1{\vec{#1}} \def\vu#1{\hat{\mathbf{#1}}}
    \def\vdot{\cdot} \def\grad{\nabla} \def\flatfrac#1#2{(#1)/(#2)} \let\derivative\dv
    \let\partialderivative\pdv \def\qq#1{\quad\text{#1}\quad} \def\qc{,\quad}
    """,
    "siunitx": r"\newcommand\num[2][]{#2}",
    "commath": r"""
    \newcommand\del[2][]{\left(#2\right)} \newcommand\sbr[2][]{\left[#2\right]}
    \newcommand\cbr[2][]{\left\{#2\right\}} \def\dif{\dd} \let\od\dv \let\pd\pdv
    """,
}
