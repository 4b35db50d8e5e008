"""How much of a stretch of prose is understood, by the words that it uses."""

import re
from enum import IntEnum

from derive.check.cues import CONTRAST, DENYING, NOT_ROLE, VALUE, any_of, cue


class Grade(IntEnum):
    PLAIN = 0  # it leads in to a formula, or gives a type
    NAMING = 1  # it calls something a mean, an estimate or the like, which may tie it to others
    UNKNOWN = 2
    RESTRICTING = 3  # it states a property or a special case that is not read


_PROPERTY = (
    r"symmetric|square|commute|ortho\w+|idempotent|diagonal|triangular|invertible"
    r"|(?:positive )?definite"
    r"|(?:of )?unit \w+|zero|cent(?:e|r)r?ed|standardi[sz]ed|normali[sz]ed|equal|small"
    r"|(?:sum|add)(?: up)? to (?:one|1)|have (?:mean zero|zero mean)"
)
_DENIED = (
    rf"{DENYING}(?:(?: necessarily| an?| be| been| even| yet)*"
    rf"| (?:assume|require)d? (?:[^,.;]{{1,50}} (?:is|are|to be)|to be)) (?:{_PROPERTY})"
)
# Phrases that restrict nothing, though a word of theirs might, such as a property that is denied.
_UNDERSTOOD = cue(
    any_of(
        rf"{_DENIED}"
        r"|equals?(?: to)?(?=\W*$|\s*⟪)|the same (?:way|prior|size|shape|length|dimensions?|order)"
        r"|degrees of freedom|identically distributed|unit[- ]variance|(?:zero|0|⟧) otherwise"
        r"|is one if|approximat(?:e|ing) (?:posterior|distribution|density)"
        r"|(?:variational|field|factori[sz]ed) approximation|the approximation(?= ⟦)"
        r"|factori[sz]es as(?= [⟦⟪])"
        r"|of one(?= (?:size|shape|length|order|dimension|part|block)\b)|up to and including"
        r"|not all (?:zero|equal)"
        r"|no need (?:for|to)|(?:real|positive) numbers?(?! of)"
        r"|no (?:further|more) information|(?:terms|deviations|residuals) sum to zero"
        r"|between (?:zero|0) and (?:one|1)|(?:never|not) (?:stor|sampl|instantiat)\w+|needs only"
        r"|constant,? (?:since it|that|which) does(?: not|n't) depend"
        r"|does(?: not|n't) depend(?=[^.]{0,60} constant)"
        r"|depends? (?:only on|on (?:⟦\d+⟧|the [\w ]{1,30}) (?:only|alone))"
        r"|(?:only|drop\w*|ignor\w+|omit\w*) (?:the |those |all )?(?:terms|factors|parts?|what\w*)"
        r"(?: that| which)?(?: do(?:es)?(?: not|n't))?(?: depend\w*| involv\w+| contain\w*)?"
        r"|(?<=⟧)-?th|is one of|simplicity|(?:non-)cent(?:e|r)r?ed|cent(?:e|r)r?ed (?:at|on)(?= ⟦)"
        r"|as a function of(?= ⟦| the)|stochastic (?:block|volatility)|(?:held|kept) fixed"
        r"|(?:of|for|each) unit(?=\s*(?:⟦\d+⟧)?\s*(?:[.,;]|$))"
        r"|maximum (?:likelihood|a posteriori)|normali[sz]\w+ (?:constant|factor)|(?:either"
        r"|any) sign"
        r"|(?:equation|eq|eqn|section|theorem|step|lemma|example|exercise|figure"
        r"|chapter)s? \(?[\d.]+",
        "(?:并未|并不|不)(?:一定|是|为)*(?:对称|正交|正定|可逆|可交换|中心化|零)|归一化(?:系数|常数|因子)|"
        "[最极]大似然|一[个般下步些样]|[第进]一",
    )
)  # fmt: skip
_RESTRICTING = cue(
    any_of(
        r"zeros?|unit[ys]?|vanish\w*|equal|same|identical|either|(?:sums?|adds?) (?:up )?to"
        r"|(?:is|are|of|to|be|or|mean|average|length|norm|trace|equals|exactly|than|exceeds)"
        r" (?:-?\d[\d.]*|one)"
        r"|ortho\w+|idempotent|diagonal|triangular|skew|antisym\w+|symmetry|project\w+|commut\w+"
        r"|rotation|permutation|stochastic|cent(?:e|r)r?ed|standardi[sz]ed|normali[sz]ed|weighted"
        r"|constrain\w+|restrict\w+|\w*correlat(?<!uncorrelat)(?!ion ⟦)\w+|depend\w*|function of"
        r"|balanced|(?:divided|scaled) by (?:their|its)"
        r"|truncated|censored|small|large|negligible|approx\w*|roughly|taylor|stirling|limit"
        r"|asymptotic\w*"
        r"|(?:first|second|leading)[- ]order|lineari[sz]\w+|optim\w+|maxim\w+|minim\w+|mode|roots?"
        r"|stationar\w+|equilibrium|converge\w*|steady|fixed point|solution|modulo|complement\w*"
        r"|binary|indicator|one-hot|eigen\w+|\w*decomposition|factori[sz]\w+|rank|singular|complex"
        r"|(?:element|entry|component)-?wise|abuse|null|less|greater|exceeds?|at (?:most|least)"
        r"|odd|integer|sorted|ordered|disjoint|exclusive|drop\w*|ignor\w+|omit\w*|neglect\w*|up to",
        "零|为\\s*\\d|和为|相[等同]|正交|幂等|对角|三角|反对称|对称性|投影|中心化|标准化|归一|加权|约束|"
        "相关|依赖|很[大小]|充分|足够|近似|泰勒|趋[于近]|极限|最[优大小]|极[值大小]|特征[值向]|分解|逐元素|"
        "忽略|省略|不变",
    )
)  # fmt: skip
# These speak of the values at hand, and make no identity true beyond their own sentence.
_PASSING = cue(
    any_of(
        r"depend\w*|function of|small|large|approx\w*|roughly|less|greater|exceeds?|either"
        r"|at (?:most|least)|same|equal|identical|weighted|(?:first|second)[- ]order|stirling"
        r"|taylor"
        r"|limit|converge\w*|factori[sz]\w+|drop\w*|ignor\w+|omit\w*|up to|abuse",
        "依赖|很[大小]|充分|足够|近似|泰勒|趋[于近]|极限|忽略|省略|加权",
    )
)
# These say what a derivation does, or what its symbols are, and leave the model as it is.
_ROUTINE = cue(
    any_of(
        r"(?:approx|optim|maxim|minim|factori[sz]|normali[sz])\w*|mode|solution|function of|up to"
        r"|stationary point"
        r"|(?:derivative|gradient|it|this)\b[^.]{0,60}\b(?:to zero|vanish\w*)"
        r"|(?:sums?|adds?) (?:up )?to (?:one|1)"
        r"|drop\w* (?:\w+ ){0,2}(?:terms|constants?)|(?:not|n't) depend|free of|binary|indicators?"
        r"|one-hot|integers?|(?:draw|imput|sampl)\w+ the missing|as missing data"
        r"|zero[- ]mean|mean zero|digamma|trigamma|add\w* (?:\w+ ){0,2}noise|truncated stick"
        r"|replac\w+ [\w' ]{0,30}(?:factor|estimate)"
        r"|(?:which|this|it|term|bound|update|loss) (?:\w+ ){0,3}becomes"
        r"|equals? to ⟦|half line|(?:product|field) restriction",
    )
)  # fmt: skip
# These may make a law another than the one that is written.
_ALTERING = cue(
    any_of(
        r"instead|replac\w+|extend\w*|modif\w+|no longer|becomes?|special|truncat\w+|tilted"
        r"|(?<!still )missing|raised to"
        r"|restrict\w+|only (?:when|if)|colou?red|(?<!un)(?<!not )correlat\w+|dependen\w+"
        r"|also depends"
        r"|complex|(?:be|are) the marginals|under the prior|infinity|(?<!detection )limit",
        "改为|替换|缺失|截断",
    )
)  # fmt: skip
# These may restrict what is best.
_CONSTRAINING = cue(
    any_of(
        r"constrain(?:ed|s)?|constraint|impos\w+|identifiab\w+|basis|vanish\w*|small|large|ortho\w+"
        r"|(?:sums?|adds?) (?:up )?to (?:zero|0)|unit (?:length|norm)|diagonal|isotropic|spherical"
        r"|tied|shared|equal(?:ly)?|identical|sparse|symmetry|is the identity|standardi[sz]ed"
        r"|cent(?:e|r)r?ed"
        r"|same (?:co)?(?:variance|precision|mean|rate|weight)s?",
        "约束|对角|正交|相[等同]",
    )
)
# These may change an objective that is not written out, or what a step of a chain is.
_ADDING = cue(
    any_of(
        r"penal\w+|discount\w*|raised|add(?:s|ed|ing)?|also|ignor\w+|neglect\w*|omit\w*|weighted"
        r"|occurs|steady|stationary|equilibrium|converge\w*|fixed[- ]point|log(?= \w+ ⟦)"
        r"|the (?:fraction|proportion|share) of|(?:comes?|came|seen|drawn) before|preced\w+"
        r"|not in|without (?:remov|exclud|leav)\w+|an? (?:\w+ ){1,2}prior(?! ⟦| is| on ⟦)",
        "惩罚|忽略|加权|稳态",
    )
)
_VALUED = cue(
    any_of(
        r"(?:is|are|at|to|be|variance|mean|precision|rate|scale) (?:one|zero|\d[\d.]*)|unit|no"
        r"|never"
        r"|constant(?= \w+)(?! (?:terms?|factors?|in|that))|the standard|point (?:estimate|mass)",
        "为\\s*\\d|没有|不变",
    )
)
# These only announce a formula.
_HEADLINE = set(
    """
    approximate backward bound closed collapse current digamma divergence drawn emission filter
    forward gain gibbs hidden item kalman kullback lagrange leibler lower markov mixture multiplier
    optimal predict prediction process recursion variational word
    algorithm class exposure solution label treat effect family reading forecast
    adjacent consecutive correction cycle measurement neighbor neighbour pairwise successive
    """.split()  # noqa: SIM905
)
_PLAIN = set(
    """
    a above absolute according accordingly add after again algebra all along already also always an
    and another any appear apply arbitrary are argument around arrive as assume at back bayes
    bayesian be because become been before begin being below bernoulli beta between binomial both
    bracket but by calculate calculation call can cancel carry case chain change check choose claim
    clear clearly coefficient collect column combine come common complete component compute
    computation conclude conditional conjugacy conjugate consequently consider constant contain
    continue convenient coordinate correct covariance cross cyclic data define definite definition
    denominator denote density derivation derivative derive design determinant determine difference
    differentiate differentiation dimension dimensional direct directly dirichlet distribute
    distribution divide division do does done draw each easily easy eg element elementary end enter
    entropy entries entry equation equivalent equivalently error evaluate every evidence exact
    exactly example expand expansion exponent exponential express expression fact factor familiar
    fast faster final finally find first fix follow for form formula found fraction from full
    function further gamma gather gaussian general generally geometric get give given go got
    gradient group hand handy have has he hence here hessian hold how hyperparameter identity ie if
    iid imply in indeed independent independently index information inner inside instead integral
    integrand integrate integration into inverse invert invertible involve is it its jacobian joint
    just keep kernel know known last later law lead leave left lemma length let like likelihood
    likewise line linear linearity location log logarithm look loss make manipulation marginal mass
    matrices matrix may method model more moreover move multinomial multiply multivariate must
    namely natural need negative new next noise nonnegative norm normal normaliser normalizer note
    notice now numerator objective observation observe obtain of on once one or order other our out
    outer outside over pair parameter part partial pdf piece plug point poisson positive posterior
    power precision predictive previous prior probability problem proceed produce product proof
    property proportional prove pull put quadratic quantity quotient random rate ratio reach read
    real rearrange recall recognise recognize reduce regression remain remember replace respect
    response result reveal rewrite rewritten right row rule sample satisfy say scalar scale score
    second see seen separate series set shape show shown side sign similarly simple simplification
    simplify simply since single size so solve some split square standard start state step still
    straightforward substitute subtract such sum suppose symmetric take taken term that the their
    them then theorem there therefore these they third this those three through thus times to
    together trace transpose trick true turn twice two uncorrelated under uniform unknown update us
    use useful usual value variable vector verify want was way we weight well were what whatever
    when where which while whole whose will wishart with work would write written wrt yield you
    """.split()  # noqa: SIM905
)
_NAMING = set(
    """
    average bias count deviation estimate estimator expect expectation failure frequency mean mle
    moment number proportion residual statistic success total trial variance
    """.split()  # noqa: SIM905
)
_PLAIN_CHINESE = re.compile(
    "我们|可以|得到|可得|于是|因此|所以|从而|那么|其中|这里|由于|因为|根据|利用|注意到?|展开|化简|整理|"
    "合并|配方|计算|求导|导数|梯度|积分|对数|代入|两边|同时|如下|下式|上式|下面|结果|公式|恒等式|矩阵|向量|"
    "标量|实数|正数|对称|正定|可逆|方阵|任意|平方|容易|显然|首先|然后|最后|现在|关于|成立|写成|参数|数据|"
    "常数|已知|先验|后验|似然|分布|密度|函数|协方差|精度|样本|概率|正态|服从|独立|共轭|性质|"
    "[的是为有则即得故设令对和与及且在由将把可了中其这个式求取维阶项它都]"
)
_NAMING_CHINESE = re.compile("均值|期望|(?<!协)方差|估计|次数|总和|残差")
# Words of ordinary mathematical prose. They may restrict a symbol, but they change no notation.
_COMMON = set(
    """
    about accept achieve across actual additional affine against agree algorithm allow almost
    alternative analog analogous analysis analytic analytically answer appendix application approach
    appropriate approximate approximation article assign associate assumption available avoid axis
    base basic basis behave behaviour belief belong best better big bit block book bound build
    canonical categorical category central certain chapter characteristic chi class classical close
    coin collapse combination compact comparison compare concave concentration condition confidence
    consist construct context continuous convenience convex correspond could cost course credible
    cumulative current curvature curve dataset decomposition decrease degree depend dependent
    describe desire detail develop diagonal different difficult digamma discrete discuss distance
    divergence due earlier early effect efficient eigenvalue eigenvector either else empirical
    energy ensure entire equal equality especially essential establish estimation even event
    exercise exist expected experiment explain explicit explicitly exponentiate extend extra family
    feature few figure filter finite fisher fit flat focus forward four free freedom fully
    functional gain generate generative gibbs goal good great guess half happen hard head help
    hidden hierarchical high hint hyperprior hypothesis idea identical identify illustrate immediate
    immediately implement important include increase indicate indicator individual inequality infer
    inference infinite informative initial input insert instance intercept interest interpret
    interval introduce introduction intuition intuitive intuitively item iterate iteration itself
    jeffreys jensen kalman kind kullback label lagrange lagrangian laplace large latent latter learn
    least lecture leibler less level lie limit little local logarithmic logistic long low lower
    machine made main major make many map markov mathematical maximise maximize maximum measure
    measurement mention might minimise minimize minimum minus mix mixture mode moreover most much
    multiple multiplication multiplier name near necessary neat nice nothing non nonsingular
    normalisation normalise normalization normalize not numerical occur off often omit operation
    operator optimal optimisation optimization ordinary original outcome output overall own page
    paper parameterisation parameterization parameterize parametrisation parametrization parametrize
    particular penalty perform place play plot plus popular population possible practice precede
    precise predict prediction predictor present principle procedure process proportionality
    proposition provide purpose question quite range rank reading reason recover recursion recursive
    reference refer regard regressor regularisation regularization relate relation relationship
    relative relevant remark repeat represent representation require resp respective respectively
    rest return ridge role root run same schur search section select separately sequence several
    shall short should shrinkage similar simplicity situation slope small solution source space
    special specific specifically specify spread stack stage statement statistical strictly
    structure student study subject substitution sufficient suitable summarise summarize summary
    summation support system table tail target technique tell ten test than theory thing think time
    too top toss track train transform transformation treat try type typical typically uncertainty
    underlying understand unique univariate unit until upon upper valid variation variational
    various vary version very via view weak weighted whether why within without word yes zero
    exposure lifetime
    accuracy complement complexity contrast criterion down ease effective jeffrey
    kronecker null notation parallel pooled subset transposition unequal wise
    """.split()  # noqa: SIM905
)
# These are as ordinary where the page's own laws settle a claim.
_TRADE = set(
    """
    allocation amortise amortize ancestral angle arise ascent assignment augment augmentation
    auxiliary backward break cavi clean cluster code currently datum ddpm decoder decompose denoise
    differential diffusion document dynamics elbo emission emit encoder exclude field held hmm
    horseshoe importance innovation lasso latent lda loading mahalanobis marginalise marginalize
    membership message noisy obey occurrence old pca polya probabilistic probit proposal regulariser
    regularizer remove resample responsibility reverse sampler schedule scheme smooth smoother soft
    stick success token topic transition utility vae visible vocabulary
    cdf censor impute imputation tobit
    albert baum blei casella chapman chib griffiths kolmogorov park polson rauch scott steyvers
    striebel tung viterbi welch windle
    """.split()  # noqa: SIM905
)
_COMMON_CHARACTERS = set(
    "也就是说无信息自由度接下来二次型行列式贝叶斯归一化正则模假设定考虑选取择条件边缘际联合预测多"
    "元项指数泊松伽马均匀高卡方形此时处现在面上前之后继续立刻直简单类似同样理致相不结论果推导出证"
    "明义引例子问题法过程步骤部分情况位置尺状更新观察未知随机变量线性回系误差噪声权重平加乘积以除"
    "求和解偏转素对角特征表示达写作记称为叫做等于价比满足使得给需要能够应该可容易发看到道或者及并"
    "且如那么这种些还有没个两每各所其他余别具体实通常般用见经典统计充最大极小近采抽迭代算换替整完"
    "全进成关非较值期望估很又再先从而若当内会族逆迹三我们因中里根据利注意展开配梯入公恒矩阵向标任"
    "显然首参已验布密函协精本概率态服独共轭质的即故令与将把了维阶它都获仿照走读兴趣难核供感只曲键"
    "准映助析确越周围集恰好言反另候但复杂终决弯口峰抛物带节原始依己深克雷狄想手段操省乎第倍末左右"
    "号附研究讨介绍识须至被让什怎何外述文章课答案稍微略太真错幂限域区间范"
)
_ENDINGS = re.compile(r"(ies|ied|ying|es|s|ed|d|ing|ly)$")


def graded(words: str) -> tuple[Grade, str]:
    """The grade, and the first word that has it. One that gives a value goes before the others.

    >>> graded("Expanding the square gives")[0].name, graded("for small h")
    ('PLAIN', (<Grade.RESTRICTING: 3>, 'small'))
    """
    words = _UNDERSTOOD.sub(" ", words)
    if found := [x[0] for x in _RESTRICTING.finditer(words)]:
        return Grade.RESTRICTING, next(filter(VALUE.search, found), found[0])
    named = [(Grade.NAMING, word) for word in _NAMING_CHINESE.findall(words)]
    rest = re.findall(
        r"[^\W\d_]+", _PLAIN_CHINESE.sub(" ", _NAMING_CHINESE.sub(" ", words)).lower()
    )
    return max([(Grade.PLAIN, ""), *named, *((_grade(x), x) for x in rest)], key=lambda x: x[0])


def lasting(words: str) -> tuple[Grade, str]:
    """The same, for what still counts in a later derivation."""
    words = _PASSING.sub(" ", _UNDERSTOOD.sub(" ", words))
    grade, word = graded(words)
    if grade is not Grade.UNKNOWN or unfamiliar(words):
        return grade, word
    return graded(" ".join(x for x in re.findall("[a-z]+", words.lower()) if _grade(x) < grade))


def unfamiliar(words: str) -> list[str]:
    """The words that are no part of ordinary mathematical prose. Two hanzi make one."""
    words = _UNDERSTOOD.sub(" ", words).lower()
    strange = "".join(
        x for x in re.findall(r"[\u4e00-\u9fff]", words) if x not in _COMMON_CHARACTERS
    )
    found = (x for x in re.findall("[a-z]{3,}", words) if _grade(x) is Grade.UNKNOWN)
    return [*(x for x in found if _COMMON.isdisjoint(_stems(x))), *re.findall("..", strange)]


def qualifying(words: str, is_update: bool, has_objective: bool) -> list[str]:
    """The words that may change a model, or pick a special case of it."""
    words = _ROUTINE.sub(" ", _UNDERSTOOD.sub(" ", words))
    kinds = [_ALTERING, _CONSTRAINING] if is_update else [_ALTERING]
    kinds += [_ADDING] if is_update and not has_objective else []
    return [x[0].lower() for kind in kinds for x in kind.finditer(words)]


def telling(words: str) -> list[str]:
    """The words by which a remark says more than what things are called."""
    words = _ROUTINE.sub(" ", _UNDERSTOOD.sub(" ", words)).lower()
    found = (x for x in re.findall("[a-z]{3,}", words) if _grade(x) is Grade.UNKNOWN)
    return [x for x in found if not is_of_the_trade(x)]


def eventful(words: str) -> list[str]:
    """The words that neither lead in to a formula nor announce one. Two hanzi make one."""
    rest = _PLAIN_CHINESE.sub("", _NAMING_CHINESE.sub("", _UNDERSTOOD.sub(" ", words)))
    hanzi = "".join(re.findall(r"[\u4e00-\u9fff]", rest))
    found = (x for x in telling(words) if _HEADLINE.isdisjoint(_stems(x)))
    return [*dict.fromkeys(found), *re.findall("..", hanzi)]


def specialising(words: str) -> list[str]:
    """The words by which a sentence may give a parameter a value."""
    words = _ROUTINE.sub(" ", words)
    return [
        *_VALUED.findall(words),
        *(x for x in telling(words) if _HEADLINE.isdisjoint(_stems(x))),
    ]


def is_of_the_trade(word: str) -> bool:
    return not _TRADE.isdisjoint(_stems(word.lower()))


def denies(words: str) -> bool:
    """Whether they say that something lacks a property."""
    return bool(re.search(_DENIED, words))


def contrast(words: str) -> re.Match[str] | None:
    return CONTRAST.search(_UNDERSTOOD.sub(" ", NOT_ROLE.sub(" ", words)))


def _stems(word: str) -> set[str]:
    stem = _ENDINGS.sub("", word)
    bare = {stem + "e", stem + "y", stem[:-1] if stem[-2:-1] == stem[-1:] else stem}
    return {word, stem} | (bare if stem != word else set())


def _grade(word: str) -> Grade:
    forms = _stems(word)
    if forms & _PLAIN or (len(word) == 1 and word.isascii()):
        return Grade.PLAIN
    return Grade.NAMING if forms & _NAMING else Grade.UNKNOWN
