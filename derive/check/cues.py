"""The patterns that read prose, in English and in Chinese. Those of a grammar stand with it.

In the text that is searched, an inline formula is ⟦number⟧ and a displayed one ⟪number⟫. No pattern
here excuses a link. A cue gives a statement a role, gives a symbol a type, or shows that the text
says more than was understood.
"""

import re


def any_of(words: str, other: str = "") -> str:
    """A pattern for any of the English words, which `|` parts, or else for the other pattern."""
    return rf"(?:\b(?:{words})\b{'|' if other else ''}{other})"


def cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# Sentences

SLOT = re.compile(r"[⟦⟪](\d+)[⟧⟫]")
MARKUP = re.compile(
    r"\]\([^()\s]*\)|\\(?:label|\w*ref|cite\w*|begin|end)\{[^{}]*\}|\\[a-zA-Z]+|<[^<>\n]{1,80}>"
    r"|\{[%#][^{}]*\}|[\[\]*_{}~`>\\]"
)
ABBREVIATION = cue(r"\b(?:i\.i\.d|i\.e|e\.g|w\.r\.t|s\.t|[pc]\.d\.f|eqs?|eqn|cf|resp|vs|et al)\.")
HEADING = re.compile(r"^(?:#{1,6} |\\(?:(?:sub)*section|chapter)\*?\{)(.*)$", re.MULTILINE)
SENTENCE_END = re.compile(
    r"(?<=[.!?])\s+|(?<=\.\))\s+(?=[A-Z])|(?<=[。！？])"
    r"|(?<!⟫)[ \t]*\n\s*\n(?!\s*⟪)|\n(?=\s*(?:[-+]|\d+\.) )"
    r"|(?<=⟫)\s+(?=[A-Z]|(?!其中|这里|式中)[\u4e00-\u9fff])"
)
CLAUSE_END = cue(
    r"(?<![⟧\s])\s*[,，、]|[,，](?!\s*(?:and\s*)?⟦)|[;:；：]"
    r"|(?<!⟧)(?<!⟧,)(?<!between zero)(?<!between 0)\sand\b|⟪\d+⟫|"
    + any_of("where|then|we|with|so|for|in", "其中|则")
)
GOING_ON = cue(
    any_of("it|its|they|their", "它")
    + r"|^\s*"
    + any_of("which|that|each|is|are|has|have|but|whose|all|not", "且|并|其|是|为")
)
# A sentence that opens so goes on from the one before it.
LEANING = cue(
    r"\W*(?:⟪|(?:and )?"
    + any_of(
        "then|hence|thus|so|therefore|consequently|it|they|these|this|that|its|their|but|however|"
        "in (?:this|that)"
    )
    + "|则|那么|因此|所以|于是|故|从而|此时|它)"
)
REMARK = re.compile(r"\\(?:text\w*|mbox)\s*\{([^{}]*)\}")
REMARK_WORDS = re.compile(r"\w\s+\w|[\u4e00-\u9fff]{3}")

# The roles of a statement, by the words just before it

_FILLER = (
    r"(?:\s|[:：]|" + any_of("that|now|we|have|the|following|also|only|holds?|an?|is|be") + ")*$"
)
LASTING = cue(
    any_of(
        r"assum\w+|suppos\w+|let|letting|set|setting|defin(?:e|es|ing|ed as|ed by)|throughout,?"
        r"|requir\w+|impos\w+|fix",
        "假设|假定|令|设|定义为?|记",
    )
    + r"(?:[^⟦⟪.。]{0,50}\bthat)?"
    + _FILLER
)
ESTIMATOR = cue(r"\s*is the (?:sample|least.squares|maximum.likelihood|OLS|MLE)")
DEFINING = cue(any_of("defin(?:e|ing)|let(?:ting)?", "定义|令") + r"[^⟦]*$")
CONDITIONAL = cue(
    any_of(
        r"if|iff|when|whenever|provided|unless|such that|subject to|st|constraints?|conditions?"
        r"|satisf\w+|obeys?|solves?|(?:the|an) equations?|consider|equating",
        "如果|若|满足|当|约束|方程|条件[为是]?",
    )
    + _FILLER
)
AS_A_LAW = cue(  # of all such things, and no condition on these
    r"(?!let|suppose|assume|if|the|our|these|both|some|given|when)(?:[a-z]+ ){0,3}"
    r"(?:matrices|vectors|numbers|reals|variables) ⟦\d+⟧ and ⟦\d+⟧ (?:satisfy|obey) "
)
ASSUMING = cue(any_of(r"(?:assum|suppos|impos|requir)\w+", "假设|假定"))
SUPPOSING = cue(any_of("if|when|whenever", "如果|若|当"))
AT = cue(any_of("at|about|around|near") + r"\s*$")
IF = cue(any_of("if|iff|when|whenever|unless", "当") + _FILLER + "|^if [^⟦]*$|(?:如果|若)[^⟦]*$")
# "Setting λ = 0 gives ..." is about that case alone.
YIELDING = cue(
    r"\s*(?:,? ?(?:we|one|you) )?"
    + any_of("gives?|recovers?|yields?|reduces|leads|would|gets?|turns|makes")
)
LIFTED = cue(
    any_of(
        r"(?:drop|relax|lift|remov|abandon|giv\w+ up|without"
        r"|no longer)\w* (?:\w+ ){0,2}(?:requir|assum|conditi|restrict|hypothes|constraint)\w*"
        r"|(?:assum|suppos|restrict|hypothes)\w+ (?:\w+ ){0,3}(?:dropp|relax|lift|abandon|reject)ed"
        r"|a contradiction",
        "去掉|不再[要假]|放弃|矛盾",
    )
    + "[^.。]*$"
)
EXACT = cue(any_of("exactly", "精确"))
UNROUNDED = cue(any_of(r"(?:no|without(?: any)?) rounding|not rounded|unrounded", "不[作做]?舍入"))
# These suppose only a formula that stands in the line.
PASSING = cue(
    any_of(
        r"for|with|where|given|at|under|case|take|taking|put|putting|plug\w*(?: in)?|substitut\w+"
        r"|choos\w+|instance,?|example,?",
        "取|代入|其中|对于?|例如|比如",
    )
    + _FILLER
)
REASON = cue(any_of("since|because|as|using|use|by|fact", "由于|因为|利用|根据|由") + _FILLER)
HYPOTHESIS = re.compile(r"H_\{?\w\}?\s*:$")
JOINED = cue(r"[\s,，、]*(?:and|和|且|及|与)\s*")
LISTED = cue(r"[\s,;，、]*")
EXPLAINING = cue(any_of("where|with|in which") + r"[^.]*$|(?:其中|这里|式中)[^。]*$")
CONCLUDING = cue(
    r"arrow|implies|iff|therefore|"
    + any_of(r"so|thus|hence|gives?|yields?|solv\w+|get|obtain", "得|所以|因此|故")
)
PREPARED = cue(any_of(r"cent(?:e|r)r?ed|standardi[sz]ed|ortho\w+|balanced", "中心化|标准化|正交"))
SOLVING = cue(any_of(r"solv\w+", "解得|解出"))
# A formula that is shown in order to be denied, or asked about.
QUOTED = cue(
    any_of(
        r"(?:mistake|(?:common|typical|frequent|classic) error|slip|misconception|blunder|trap"
        r"|fallacy) (?:is|was|would be|of)|pretend\w*"
        r"|(?<!we )(?<!I )(?:wrote|said|thought|believed?|claimed|answered|guessed)"
        r"|(?<=\w )(?<! of )(?<!the )claims(?= that|\W*$)|thinks?(?! in| of| about)|believes"
        r"|tempt\w+|(?:wrongly|incorrectly|mistakenly|erroneously|naively)"
        r"|(?:not true|false|wrong|incorrect|not the case|not follow) (?:in general )?(?:that|to)"
        r"|for (?:the sake of |a )?contradiction|is it true|whether|(?:cannot|not"
        r"|never) \w+ that|(?<!we )(?<!one )(?<!you )would (?:have|need|require|mean)"
        r"|(?:not|n't|never|cannot) (?:write|have|say)|(?:wrong|incorrect|false) (?:formula"
        r"|identity|claim)",
        "(?:常见|典型)的?错误|误[以认]?[为写]|错误地|反证|是否|不能写成",
    )
    + r"[^.。]*$"
)  # fmt: skip
OPTION = re.compile(r"(?:^|\s)\(?[A-E][).]\s*$")  # of a quiz
MISPRINT = cue(
    any_of(
        r"misprint\w*|typo\w*|errat\w+|mistake|wrong|incorrect|be rejected|ruled out|abandon\w*"
        r"|inadequate|inappropriate|(?:not|n't) (?:fit|apply)",
        "笔误|勘误|错误|有误|不适用",
    )
)
DENIED = cue(
    r"[\s,，]*(?:(?:but|and|however,|of course,?) )?(?:(?:which|this|that|it) (?:formula |step "
    r"|line )?)?"
    + any_of(
        r"(?:is|would be) (?:\w+ )?(?:absurd|wrong|false|incorrect|not (?:true|correct|valid)"
        r"|a mistake)"
        r"|does not hold|fails",
        r"这?是错|并?不成立|[?？]",
    )
)
# The closed class of words by which a sentence goes against what a reader would suppose.
CONTRAST = cue(
    any_of(
        r"but|however|although|though|whereas|yet|despite|except|unlike|instead|rather|actually"
        r"|really"
        r"|in fact|(?<!-)only|no|not|never|\w+n't|cannot|without|this time|otherwise",
        "但|却|然而|不过|其实|实际上|只|并非|不是|不再|而非|改[为用]",
    )
)
# Of those, these reach no further than their clause.
NEGATING = cue(any_of(r"only|no|not|never|\w+n't|cannot|without"))
REUSED = cue(
    r"\b(?:call|writ|denot)\w* [^.]{0,40}⟧ (?:too|again|as well)\b|\b(?:reus|overload)\w+"
    r"|\bsame (?:letter|symbol|name)|\bkeep\w* the (?:same )?(?:name|notation)"
)
RENEWING = cue(
    any_of(
        "now|new|next|from (?:here|now) on|henceforth|reuse|redefine\\w*|switch\\w*",
        "现在|现将|下面|改|重新",
    )
)
# A remark is about the model or the data, or else about the working.
SUBJECT_MATTER = cue(
    any_of(
        r"(?:assum|suppos|observ|independen)\w+|priors?|likelihoods?|data|samples?|trials?|counts?"
        r"|success\w*|failures?|means?|variances?|(?:take|consider) [^.,]* case",
        "假[设定]|已知|观[测察]|独立|先验|似然|数据|样本|均值|方差",
    )
)
WORKING = cue(
    any_of(
        r"(?:deriv|comput|calculat|multipl|combin|appl|conjuga|complet|expand|collect|recogni[sz]"
        r"|integrat|imput|depend|involv|substitut|simplif|proportional)\w*|find|show|bayes|kernel"
        r"|sampler|algorithm|step|posterior|before the first",
        "推导|计算|相乘|共轭|贝叶斯|积分|后验",
    )
)
INSTEAD = cue(any_of("instead|rest of|hereafter|again", "以下|今后"))
PICKING = cue(
    r"\W*(?:for|in(?! terms| other)|when|if|at|under)\b[^⟦⟪,]*,"
    r"|[^⟦⟪]*\b(?:first|earlier|original|former)\b"
)
BUT = cue(r"\W*(?:but|whereas|while|however|although|yet|但|而)")
MULTIPLE = cue(r"\s*(?:[万亿千百%]|(?:hundred|thousand|[mb]illion|per ?cent)\b)")
LETTERS = cue(r"\b(?:letters|symbols|quantities) (?:\w+ ){0,2}(?:are|denote|stand)\b")
GIVEN_IN_WORDS = cue(
    r"\W*(?:(?:after|having|once)(?! (?:\w+ing|some|a little|a bit)\b(?<!observing)(?<!seeing))"
    r"|knowing)\b(?=[^⟦⟪]*,)|\W*(?:已知|观[测察]到)(?=[^，]*[^⟧ ]，)"
)
# These turn from one case, model or person to another.
SWITCHING = cue(
    any_of(
        r"(?:for|in|with) the second(?! (?:\w+ )?(?:moment|deriv|term|line|equa|step|factor))"
        r"|another|alternative|back (?:in|to)|swap\w*|version"
        r"|(?-i:[A-Z][a-z]+)'s (?:prior|posterior)",
        "另一|第二[个种枚]|回到",
    )
)
_CASE = (
    r"(?:for|with|after|under|if|when|from) (?:an?|the|all|one|two|no|unit) (?!⟦|above|previous"
    r"|last|result|same|definition|model|\w+ (?:rule|equation|identity|integrated|marginal))"
)
CASE = cue(rf"\b{_CASE}|对于|如果|若|当")
NUMBERS = ("three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
NUMBER = cue(any_of("|".join(NUMBERS)) + "(?! terms| factors| steps)")
OPENING_CASE = cue(
    rf"^\W*(?:{_CASE}|(?:a|one) (?:single )?\w+ gives|对于|如果|若|当)"
    rf"|{NUMBER.pattern} |\btwenty "
    r"|(?<![⟦⟪.\d(（])\b\d+(?:\.\d+)?\b(?![⟧⟫)）])"
)
CALLED = cue(r"\s*the ([\w -]+) is\W*$")
PREFERRING = cue(any_of("work with|use|prefer|instead|convenien\\w+"))
NEGATED = cue(r"\b(?:its|the) negative\W*$")
TURNING = cue(any_of(r"second|third|next|other|another|instead|again|now let|\w+'s?(?= *$)", "再"))
CONTINUING = cue(
    any_of(
        r"this|thus|hence|therefore|finally|(?:apply|us|plugg|(?:re)?insert|substitut|combin)ing"
        r"|(?:re)?writ\w+|simplif\w+|expand\w*|rearrang\w+",
        "代入|化简|整理|展开|即",
    )
)
VALUE_CASE = cue(r"\b(?:for|with|if|when|at) ⟦(\d+)⟧")
OTHER_PRIOR = cue(r"\bprior instead|\binstead\W*$")
OTHER_LAW = re.compile(r"For (?:an?|the) [A-Z][a-z]+")
MOVING = cue(
    any_of(
        r"(?:changes|varies|moves|grows|shrinks) (?:\w+ ){0,3}(?:with|proportion)(?! respect)"
        r"|is tied to|not (?:\w+ ){0,2}constant",
        "随.{0,8}变",
    )
)
COMPARATIVE = cue(
    any_of(
        r"(?:less|greater|larger|smaller|bigger) than|below (?:one|zero|\d)"
        r"|exceeds?",
        "[大小介]于",
    )
)
BOUNDING = cue(
    any_of(
        r"(?:between|below|under|above|over|reach\w*) (?:zero|one|two|\d[\d.]*)(?! \w+s\b)|at most"
        r"|small|heavy|fraction|single degree|half of|twice the|times (?:the|as)",
        "[不超]过|之间|倍",
    )
)
WHOLE = cue(any_of("whole numbers?|integers?|discrete|equally likely", "整数|离散"))
SUMMARY = cue(
    r"\b(?:mean|average|sum|total|maximum|minimum)(?: ⟦\d+⟧)? of (?:the |⟦\d+⟧ |\w+ )?"
    r"(?:future|new|next|further)"
)
AVERAGE = cue(any_of("means?|averages?|variance", "均值|平均|方差"))
CUMULATIVE = cue(
    any_of(r"cdf|probit|(?:cumulative|distribution) function|cumulative distribution", "分布函数")
)
DISTRIBUTION_FUNCTION = cue(
    r"(?<!empirical )(?<!complementary )(?<!inverse )"
    r"\b(?:cdf|(?:cumulative )?distribution function)|(?<!经验)分布函数"
)
GENERATING = cue(r"(?<!factorial )(?<!log )(?<!log-)\b(?:mgf|moment[- ]generating)|矩母函数")
HAVING = cue(  # from a variable to its function
    r"⟦(\d+)⟧[ ,.，。]*"
    r"(?:(?:and|which|so|then|it|its|has|the|a|with|let ⟦\d+⟧ (?:be|denote)),? |的)*$"
)
BELONGING = cue(r"(?: functions?)?(?: ⟦\d+⟧)? of ⟦(\d+)⟧")
_TWO_EVENTS = (
    r"(?:(?:let|suppose|assume|if|since|as|because|that|the|two|events|hypotheses) )*"
    r"⟦(\d+)⟧ and ⟦(\d+)⟧ (?:are|be) (?:two )?(?:{})(?: events)?(?=[,.]| with ⟦| ⟦)"
)
INDEPENDENT_EVENTS = cue(_TWO_EVENTS.format("independent"))
DISJOINT_EVENTS = cue(_TWO_EVENTS.format("disjoint|mutually exclusive"))
ANY_EVENTS = cue(
    r"\b(?:any|all|arbitrary)(?: two| three| arbitrary)? events(?:(?:,| and| with)? ⟦\d+⟧)*"
    r"(?:[,.:]| we have|(?<=⟧)\s*$)|任意的?(?:两个|三个)?事件"
)
TIED_EVENTS = cue(r"independen|disjoint|exclusi|partition|compatib|独立|互斥|不相容")
NARROWED_EVENTS = cue(any_of(r"which|whose|where|such|provided|impl\w+|first|second|latter|former"))
TO_PLACES = cue(any_of(r"round\w*|places|decimals?|about|approximately|roughly", "约"))
AMOUNT = cue(
    r"\d+|"
    + any_of(r"twice|doubl\w+|tripl\w+|half|halv\w+|times (?:as|more)|\w+fold|certain", "倍|半")
)
MEASURE = cue(r"probability (?:measure|function)|概率测度")
COMPLEMENTARY = cue(any_of(r"complement\w*|negation|opposite", "补集|对立"))
COVARIANCE = cue(r"\bcovariance\b(?! matri| ⟦)|协方差(?!矩?阵)")
UNIT_VARIANCE = cue("unit[- ]variance")
VARIANCE = cue(any_of("variances?", "方差"))
OTHER_V = cue(r"(?:variance|value|lyapunov|link|utility) functions?|potential|volume of|bellman")
SIGMOID = cue("sigmoid|logistic (?:function|regression)")
DENSITY = cue(any_of("density|kernel|pdf|pmf|(?<!point )mass(?:es)?", "密度"))
GENERAL = cue(
    any_of(
        r"for (?:all|general)|(?:for|at) (?:any|every)|in general|generally|general case|arbitrary"
        r"|whatever(?! does| is not)|whichever|regardless|in (?:any|every|all)"
        r"|^any(?= \w+$| number of)|(?:have|allows?|takes?|be|^with) any",
        "任意|一般|无论",
    )
)
DROPPING = cue(
    any_of(
        r"constants|up to|drop\w*|ignor\w+|omit\w*|neglect\w*|discard\w*|irrelevant|not depend"
        r"|un-?normali[sz]ed"
        r"|(?:keep|retain|need|collect|gather)\w* (?:only )?(?:the |those )?(?:terms|factors|what)"
        r"(?= (?:that |which )?(?:depend|involv|contain|in ⟦|with ⟦))",
        "常数|忽略|省略|无关",
    )
)

THROUGHOUT = cue(any_of("throughout|from (?:here|now) on|will|always|below", "以下|下文|一律|全文"))
PRIOR = cue(any_of("prior", "先验"))
POSTERIOR = cue(
    any_of(
        r"posterior|(?:having|after|on|once we have) (?:seen|seeing|observ\w+|the data)"
        r"|after(?= ⟦\d+⟧ [a-z]+s\b)",
        "后验|观测到.{0,12}后",
    )
)

# Types, by the noun phrase before a symbol and the predicate after it

PHRASE_START = re.compile(
    r"[,.;:()，。；：（）]|其中|则|那么|以及|和|与|对(?![称角])|关于|是|为|"
    + any_of(
        "and|with|where|of|for|in|to|as|on|at|by|from|that|which|is|are|be|if|then|let|given"
        "|between|over|times|has|have|For"
    )
)
COMPANIONS = r"(?:(?:\s*(?:,|and|和|与|、|，|及)\s*)+⟦\d+⟧)*"
EARLIER_COMPANIONS = re.compile(r"(?:⟦\d+⟧(?:\s*(?:,|and|和|与|、|及)\s*)+)+$")
COPULA = re.compile(
    COMPANIONS
    + r"\s*(?:,?(?= (?:an?|any|some|the) )|\(|（|:|：|(?=\b(?:need|may|does|do) not)|"
    + any_of(
        r"is(?:n't)?|are|be|(?:can|may) (?:be|have|take)|being|denotes?|represents?|has"
        r"|(?:forms?|makes? up)(?= an? )"
        r"|of(?= (?:size|dim|shape|length|order))",
        "都?是|均?为|表示|代表|的(?=维|大小|形状)|(?=不|并不|并非|未必|对称|正定|可逆)",
    )
    + ")"
)
PREDICATE_END = re.compile(
    r"[,.;:)，。；：）]|且|其中|"
    + any_of(
        "and(?! (?:positive|symmetric|idempotent|orthogonal|invertible|square)\\b)|"
        "with|where|whose|for|to|that|which|if|then|such|so|given|by|in|on|between|across|"
        "(?<!far )from|over|at|under|as|containing|of(?! (?:size|dim|shape|length|order))"
    )
)
DENIED_AFTER = re.compile(
    r"(?: an? (?:\w+ )?⟦\d+⟧)?[^.;⟦]{0,60}?,? (?:but |and )?((?:not|neither) [a-z ]+)"
)
# The words that stand by one slot, as its noun phrase or its predicate.
BESIDE = (
    r"(?:[a-z-]+ |[\u4e00-\u9fff]{1,2}){0,3}(?:⟦\d+⟧(?:,| and|, and) )*⟦?slot⟧"
    r"(?:(?:,| and|, and) ⟦\d+⟧)*(?: ?(?:is|are|be|has|have|[a-z]+s|[\u4e00-\u9fff])[^⟦]{0,50})?"
)
LAYOUT = cue(r"\b(row|column)s?\b(?! vector| rank| space)")
ONE_HOT = cue(any_of(r"one[- ]hot|(?:1|one)[- ]of[- ]\S+|exactly one", "独热|只有一个"))
PLURAL = re.compile(r"(?:matrices|vectors|scalars|numbers|reals|矩阵|向量|数)\s*$")
UNIT_OF_SIZE = re.compile(r"\s*-?\s*(dim|vector|variate|维|阶|元)")
ONE_MORE = cue(r"\b(?:and|plus) (?:an|the|one) (?:intercept|bias|constant)\b")
ENTRIES = cue(
    r"\s*(?:-dimensional|(?:\w+ )?(?:values|weights|coefficients|parameters|entries|coordinates))\b"
)
SIZE_BEFORE = re.compile(r"(length|dimension|order)\s*$")
KINDS = (
    (r"row vectors?|行向量", "row"),
    (r"vectors?|向量|矢量", "vector"),
    (
        r"matri(?:x|ces)|矩阵|方阵|[差称定]阵|(?:symmetric|invertible|definite|对称|可逆|正定)$",
        "matrix",
    ),
    (r"scalars?|real numbers?|标量|实数", "scalar"),
)
DENYING = (
    r"(?:\b(?:not|neither|nor|never|no longer|far from|fails? to|anything but|by no means|hardly"
    r"|cannot|rather than|instead of|as opposed to)|n't)"
)
# What follows one of these is not promised.
NOT_ASSUMING = (
    rf"(?:{DENYING} (?:\w+ly )?(?:assum|suppos|requir|tak|need|insist|expect|know|ask|demand)\w*"
    r"|\b(?:nothing|no one|nobody) \w+s|\bno (?:reason|guarantee|need))"
)
UNPROMISED = cue(rf"(?:{NOT_ASSUMING}|[不未](?:假[定设]|要求))[^,.;:，。]*$")
# The property that follows is denied, or is not promised.
NEGATION = cue(
    rf"{DENYING}(?: (?:an?|be|is|of them|necessarily|always|assumed|need))* "
    r"(?:positive )?\w+|\b(?:non|un|skew|anti)-?\s?(?:symmetric|square)|\basymmetric"
    r"|(?:不|非|未必|反)(?:一定|必|是|为)*(?:对称|正定|方阵|正数?)"
)
# For a matrix, "positive" is positive definite. What is "general" gets no narrower type by habit.
PROPERTIES = (
    (r"(?<!semi-)(?<!semi )\bdefinite|(?<!半)正定", "positive"),
    (r"(?<!cross-)\b(?:co)?variance|precision|方差|精度", "positive"),
    (r"(?<!non-)\bpositive\b(?! semi)|standard deviation|\brate\b|标准差|正实?数", "positive"),
    (r"(?<!non-)\bpositive (?:count|integer|whole number)s?\s*$|正整数", "natural"),
    (r"symmetric|semi-? ?definite|indefinite|(?<![-\w])diagonal|对称|半正定|对角", "symmetric"),
    (r"(?<!non-)\bnegative\b(?! (?:log|bin|def|semi))|负实?数", "negative"),
    (r"\bnon-?negative\b|非负", "nonnegative"),
    (r"\breal\b|实数", "signed"),
    (r"semi-? ?definite|indefinite|\b(?:arbitrary|general)\b|半正定", "general"),
    (r"\bany (?:square|real|\S+ matri)|(?:either|any) sign|任意(?:实数|方阵)", "general"),
    (r"cross-?covariance|互协方差", "general"),
    (r"probability\s*$|概率\s*$", "probability"),
    (r"\bbinary|\bindicator|one-hot|二值|指示变量", "binary"),
    (r"\bsquare\b|invertible|non-?singular|方阵|可逆", "square"),
    (r"\bdesign\b|rectangular|\btall\b|ortho\w+ (?:columns|rows)|设计矩阵", "oblong"),
    (r"orthogonal|orthonormal|idempotent|diagonal|triangular|projection|rotation|permutation|"
     r"unitary|正交|幂等|对角|三角|投影", "special"),
    (r"orthogonal(?! proj| to| col| rows)|正交矩?阵", "orthogonal"),
    (r"idempotent|幂等", "idempotent"),
    (r"\bunit\b|normali[sz]ed|orthonormal|单位向量", "unit"),
    (r"cent(?:e|r)r?ed\b|zero[- ]mean|中心化|零均值", "centred"),
    (r"identity|单位矩?阵", "identity"),
    (r"sample (?:(?:co)?variance|standard dev|correlation)|样本(?:协?方差|标准差|相关)", "sample"),
)  # fmt: skip
LOGGED = cue(r"\blog(?:it|arithmic)?[ -](?!normal|linear|gaussian|concave)|对数")
CROSSED = re.compile("cov|协")
SQUARE = re.compile("square|方阵")

# A symbol that the text introduces with a meaning of its own

INTRODUCED = cue(
    r"(?:write|writing) ⟦(\d+)⟧ for|(?:denote by|is called) ⟦(\d+)⟧"
    r"|\bby ⟦(\d+)⟧ (?:we|I|one) (?:\w+ ){0,2}(?:mean|denote|understand)s?"
    r"|⟦(\d+)⟧ ?(?:always |here |will )?(?:denotes?|stands? for|means|表示|代表)"
)
NAMING = cue(any_of(r"denot\w+|call\w*|writ\w+|stands? for|defin\w+|let|is|be", "记|表示|称|是|为"))
SAID_TO_BE = cue(
    r"⟦(\d+)⟧ ?" + any_of("is|are|be|denotes?|stands? for|means|represents?", "是|为|表示|代表")
)
DESCRIBED = cue(r"⟦(\d+)⟧ ?(?:(?:is|be) (?:the|an?|our)\b|是|为)")
BUILT_IN = cue(
    any_of(
        r"identity|unit matrix|euler\w*|natural|exponential|digamma"
        r"|(?<!variate )(?<!incomplete )(?:\w*gamma|beta) functions?"
        r"|trigamma|sigmoid|logistic"
        r"|expect\w+ (?:value|operator)"
        r"|expectations?|variance|indicator"
        r"|standard normal (?:\w+ )?(?:distribution function|[cp]df|density)",
        "单位|自然|伽马|贝塔|期望|方差|示性|指示",
    )
)
GAUSSIAN = cue(any_of(r"(?<!no )normal|gaussian|probit|tobit", "正态|高斯") + r"|⟦\d+⟧\W*$")
NORM = re.compile(r"\s*(?:\\left)?(?:\\\||\\l?Vert|\|\|)")
BRACKETS = cue(
    r"\b(?:brackets|braces|parentheses|bars) (?:\w+ )?(?:denote|mean|stand|are)|括号表示"
)
VALUE = cue(any_of("zero|one|unity", "零") + r"|\d")
NO_POWER = cue(any_of("superscripts?|not (?:an? )?(?:power|exponent)s?", "上标"))
MORE_THAN = cue(r"\b(?:more|fewer)\b(?=[^.,]{1,40} than)")
EUCLIDEAN = cue(any_of("euclidean|frobenius|usual", "欧"))
COMPUTED = cue(
    any_of(r"sum|divided|times|largest|maxim\w+|weighted|scaled|minus|plus|per", "和|除")
)
SPECIAL_FUNCTION = cue(r"⟧ (?:is|denotes) the (?:di|tri)?gamma function")
OPERATION = cue(
    any_of(
        r"transpos\w+|inverse|determinant|trace|norm|length|absolute|modulus|mean|average"
        r"|(?:symmetric|principal|definite) (?:square )?root|(?:inner|dot|kronecker) product",
        "转置|逆|行列式|迹|范数|绝对值|内积",
    )
)
TIED = cue(
    r"⟦(\d+)⟧,? ?(?:(?:is|be|being|equals|denotes?|for the) [^⟦.]{0,40}\b(?:of|by|from|what\w*)"
    r"|depends? on|varies with|是|依赖于?)[^⟦.]{0,40}⟦(\d+)⟧"
)
EQUATED = cue(any_of("(?:equal|proportional|tied) to|the same as|equals", "等于"))
NORMALISER = cue(r"⟦(\d+)⟧ is the (?:partition function|normali[sz]\w+(?: constant)?)")
VARYING = cue(
    r"(?:as a function of|only what depends on|(?:terms|factors) (?:that involve|involving|in"
    r"|that depend on)) (?:the \w+ )?((?:⟦\d+⟧(?:, | and |, and )?)+)"
)
HEREAFTER = cue(r"\bin this (?:section|example|part|exercise)")
TRANSFORMED = cue(
    r"weighted|(?<=of the )(?:log\w*|squares|absolute|reciprocals|ranks|remaining|other|first|last)"
)
USUAL_STATISTIC = cue(
    any_of(
        r"(?:sample|empirical|arithmetic) (?:mean|average|(?:co)?variance|standard|corr)\w*"
        r"|identity",
        "样本|单位",
    )
)
IMPROPER = cue(
    any_of(
        r"improper|un-?normali[sz]ed|up to a (?:constant )?factor"
        r"|is (?:only|just) (?:the|a) kernel"
        r"|only (?:be )?(?:known|evaluated?) up to|known only up to",
        "非正常|未归一",
    )
)
FACTORED = cue(any_of(r"eigen\w+|spectral|\w*decomposition|svd", "分解|特征"))
WITH_MEAN = cue(
    r"[⟦⟪](\d+)[⟧⟫][^⟦⟪.]{0,40}\b(?:mean|expectation)(?: of| is)? (?:equal to )?"
    r"(?:[⟦⟪](\d+)|(\d+(?:\.\d+)?)(?![\d/%]))"
)
MEAN_SAID = cue(r"\bmean ⟦(\d+)⟧")
SPREAD = cue(any_of("standard deviation|precision", "标准差|精度"))
SIGN = cue("positive(?! def)|正(?!定)")
FISHER = cue(r"(?<!observed )\bfisher(?:'s)? information|费[希雪舍]尔?信息")
JEFFREYS = cue(r"\bjeffreys?(?:'s?)? (?:prior|rule)|杰弗里斯")
ENTROPY = cue(any_of("entropy|entropies|mutual information", "熵|互信息"))
RESPECTING = cue(any_of("with respect to|wrt"))
RESPECT = cue(
    r"(?:with respect to|wrt|taken in|(?:gradient|derivative)s?(?: (?:below|here|are|is|all))* in"
    r"|对|关于)\s*(?:the (?:⟦\d+⟧-)?\w+ )?⟦(\d+)⟧"
)
MOMENTS_SAID = cue(
    r"(?:(?<! of )|(?<=distribution of )|(?<=law of )|(?<=each of )|(?<=marginal of ))"
    r"⟦(\d+)⟧[^⟦.]{0,70}?"
    r"(?:with|has|have) (?:a |the )?(?:common )?mean ⟦(\d+)⟧(?:,? and (?:a "
    r"|the )?(?:co)?variance (?:matrix )?⟦(\d+)⟧)?"
)
_TWO = r"⟦(\d+)⟧ and ⟦(\d+)⟧"
JOINTLY_NORMAL = cue(
    rf"{_TWO} are (?:jointly|bivariate) (?:gaussian|normal)(?: under ⟦\d+⟧)?,? with means {_TWO},"
    rf" variances {_TWO},? and covariance ⟦(\d+)⟧"
)
CONSTANT = cue(any_of(r"constants?|fixed|known|non-?random|deterministic|numbers?", "常数|已知"))
KNOWN = cue(r"\bknown (?:\w+ )?⟦(\d+)⟧(?=,)|⟦(\d+)⟧ known(?=,)")
_FIXED = any_of("fixed|constant|non-?random|deterministic")
FIXED = cue(rf"{_FIXED}(?: \w+)? ⟦(\d+)⟧|⟦(\d+)⟧ (?:(?:is|be) )?(?:an? )?{_FIXED}")
_MADE = r"(?:estimat(?:e|or)|sample (?:mean|average|variance)|result|outcome)"
MADE = cue(rf"{_MADE} ⟦(\d+)⟧|⟦(\d+)⟧ (?:is|be) (?:the|an?|our) (?:\w+ )?{_MADE}")  # of the data
RANDOM = cue(any_of("random|poisson|binomial|geometric|drawn|coin", "随机"))
_GIVEN = r"(?:[^⟦.]{0,20}given[^⟦.]{0,20}⟦(\d+)⟧)?"
INDEPENDENT_PAIR = (
    cue(rf"⟦(\d+)⟧ and ⟦(\d+)⟧ (?:are|be) (?:conditionally |two )?independent{_GIVEN}"),
    cue(rf"⟦(\d+)⟧ (?:is|be) (?:conditionally )?independent of[^⟦.]{{0,20}}⟦(\d+)⟧{_GIVEN}"),
)
GIVEN_FIRST = cue(r"\b(?:given|conditional(?:ly)? on) (?:the \w+ )?⟦(\d+)⟧,[^⟦]*$")
CONDITIONED = cue(any_of(r"given|condition\w+|once|known|fixed|within|for each"))
# The first leaves some of the variables tied, and the second may speak of other things than these.
PAIRWISE = cue(any_of(r"pairwise independent|any two|independent (?:increments|pairs)", "两两独立"))
INDEPENDENT_OF = cue(r"independent (?:of|from)\b")
OF_THE_DATA = cue(any_of(r"sample|estimat\w+|mle|its|their|empirical|observed", "样本|估计"))
FAILING = cue(any_of(r"fails?|false|provided|unless|depends on"))
INDEPENDENT = cue(any_of(r"independen\w+|iid|uncorrelated", "独立"))
ARTICLE = cue(r"\b(?:the|an?|our)\b|[\u4e00-\u9fff]")

# Updates, and the steps of EM

UPDATING = cue(
    any_of(
        r"updat\w+|maximi[sz]\w+|optim(?:al|um)|CAVI|coordinate[- ]ascent|E[- ]step|VBE|VBM"
        r"|best factor",
        "更新|最优|E ?步",
    )
)
BEST_FACTOR = cue(r"\b(?:optimal|updated) (?:factor )?⟦\d+⟧ is (?:\w+ )?(?:gaussian|normal)\b")
# These go on from an estimate, or give an update that is not the exact one.
INEXACT = cue(
    any_of(
        r"initiali[sz]\w+|start\w* (?:from|with|at)|stochastic|mini-?batch\w*|step[- ]sizes?"
        r"|learning rates?|gradient (?:steps?|ascent|descent)|natural gradients?|newton\w*"
        r"|laplace app\w+"
        r"|taylor|damp\w*|temper\w+|anneal\w*|collapsed|propagation|online|unbiased|smoothing"
        r"|regulari[sz]\w+|penal\w+|hard|(?:tied|shared|common)(?! rate| mean)",
        "初始|随机|步长|学习率|梯度[上下]",
    )
)
ADJUSTING = cue(any_of(r"penal\w+|pseudo-?counts?|(?:laplace|add-one) smoothing|damp\w*|halfway"))
APPROXIMATE = cue(
    any_of(
        r"approx\w+|extended|unscented|ensemble|lineari[sz]\w+|learn\w+|network|choose|correlated",
        "近似|扩展",
    )
)
SOLUTION = cue(
    any_of(
        r"solution|solving|(?:this|which) (?:gives|yields)|we (?:get|obtain|find)|maximum is",
        "解[为得]",
    )
)
LIKELIEST = cue(
    any_of(
        r"(?-i:MLE?)|mle|maximum[- ]likelihood|maximi[sz]ing the (?:log.)?likelihood",
        "[最极]大似然",
    )
)
LIKELIHOOD = cue(
    r"(?P<log>\blog[- ]?|\blogarithm of the |对数)?(?:likelihood\b(?! ratio| estimat)|似然函数)"
)
OTHER_LIKELIHOOD = cue(
    any_of(
        "marginal|profile|negative|partial|complete|expected|conditional|penali[sz]ed|pseudo|quasi"
        r"|average|relative|scaled|integrated|restricted|minus|minimi[sz]\w+|per|twice|divid\w+",
        "负|边[缘际]|完全|平均",
    )
)
LIKELIHOOD_NAME = re.compile(r"[lL]|\\ell|\\mathcal\{L\}")
NORMALISING = cue(r"normali[sz](?:er|ing|ation)|partition function|归一化")
SUBSCRIPT_DERIVATIVE = cue(
    r"subscripts? [^.]*derivatives?|derivatives? (?:as|by|with) (?:a )?subscript"
)
MOST_PROBABLE = cue(any_of("(?-i:MAP)|maximum a[- ]posteriori|posterior mode", "最大后验"))
M_STEP = cue(any_of(r"M[- ]steps?|re-?estimat\w+", "M ?步"))
MAXIMISING = cue(
    any_of(
        r"M[- ]steps?|re-?estimat\w+|m(?:ax|in)imi[sz](?:ing|es?|ed|ers?)|lagrange"
        r"|m(?:ax|in)imum (?:(?:over|in) ⟦\d+⟧ )?is (?:at|attained|reached|achieved)"
        r"|is (?:largest|greatest|smallest|least) at"
        r"|(?:derivative|gradient)s?\b[^.]{0,60}\b(?:to zero|vanish\w*)",
        "M ?步|[最极][大小]化|拉格朗日",
    )
)
EXTREME = cue(r"\b(?:(maxim\w+|largest|greatest|peaks?|mode)|minim\w+|smallest|least)\b[^.⟦⟪]*$")
CONSTRAINED = cue(any_of(r"subject to|impos\w+|constrain\w+|lagrange|such that", "约束|拉格朗日"))
OBJECTIVE = re.compile(r"(?:\\math\w+\{)?(?:[QJLFE]|\\ell|l|f|ELBO)\}?")
_CHANCE = r"responsibilit(?:y|ies)|posterior (?:\w+ )?probabilit(?:y|ies)|soft assignments?"
CHANCE_BEFORE = cue(rf"(?:{_CHANCE}|响应度)(?: \w+){{0,3}}[\s:：]*$")
CHANCE_AFTER = cue(
    r"(?:\s*(?:be|is|are|denotes?|for)|,)? (?:the|its|a) (?:current |old )?"
    rf"(?:{_CHANCE}|probability (?:that|of) [^.]*\bgiven)"
)
E_STEP_GIVES = cue(r"\bE[- ]step [^.⟦]*⟦⟧,? (?:is )?the probability")
UNIFORM = cue(
    any_of(
        r"uniform\w*|equally (?:likely|probable)|equiprobable|equal (?:\w+ )?weights", "均匀|等概率"
    )
)
COUNTING = cue(
    any_of(
        r"counts?|counting|numbers? of|how (?:many|often)|times|sizes?"
        r"|(?<=⟧ )(?:points|members|items|observations|lie in|belong to)",
        r"\\sum|\\#|[个次]数",
    )
)
ONES = cue(r"[^.]*\b(?:number of|counts?)[^.]*\b(?:ones|successes|heads|equal (?:to )?(?:one|1))\b")
ZEROS = cue(r"^[^.]*\b(?:zeros|failures|tails|equal (?:to )?(?:zero|0))\b")
LEAVING_OUT = cue(
    any_of(
        r"exclud\w+|(?:leav\w+|left) (?:\w+ )?out|without|other|except|remov\w+"
        r"|not (?:count|includ)\w+",
        r"\\ne\b|除[去了]|不包[括含]",
    )
)
_IS = r"⟦⟧ (?:(?:is|be|for|denotes?) )?(?:the|their) "
STATISTICS = {
    "sum": cue(
        rf"{_IS}(?:sum|total\b(?! number)|number of (?:ones|heads|successes))"
        r"|(?:sum is|(?:add up|sum) to|with sum) ⟦⟧"
        r"|⟦⟧ of (?:those|them|these|which) (?:equal|are) (?:one|1)"
    ),
    "mean": cue(rf"{_IS}(?:sample )?(?:mean|average)|(?:mean|average) is ⟦⟧"),
    "size": cue(
        rf"{_IS}(?:number|size)"
        r"|⟦⟧ (?:counts|are assigned|(?:other )?(?:points|members|items|observations))"
    ),
}
_KINDS = {
    "group": "documents|groups",
    "label": "topics|categories|classes|components|clusters|outcomes|labels",
    "word": "(?:distinct |unique )?(?:words|terms)|word types",
}
COUNTED_KINDS = {
    role: cue(
        rf"⟦(\d+)⟧ (?:{words})\b|⟦(\d+)⟧ (?:is|be|denotes|for) the (?:number of (?:{words})"
        + (
            r"|vocabulary size|size of the vocabulary)|vocabulary (?:of |has )?(?:size )?⟦(\d+)⟧"
            if role == "word"
            else ")"
        )
    )
    for role, words in _KINDS.items()
}
MARKOV = cue(
    any_of(
        r"markov\w*|HMMs?|state[- ]space|filter\w*|smoother"
        r"|(?:forward|backward) (?:process|variable|message)|hidden chain",
        "马尔可夫|状态空间|滤波",
    )
)
NOT_MARKOV = cue(
    any_of(
        r"(?:non|semi)-markov\w*|(?:second|higher)[- ]order|integrated out|auto-?regressive"
        r"|switching (?:linear|regress|state|dynam)\w*|DDIM"
        r"|factorial"
    )
)
THRESHOLD = cue(
    r"⟦(\d+)⟧(?: (?:is|equals) (one|1))?,? (?:if|when|iff|whenever|exactly when)"
    r"(?: and only if)? ⟦(\d+)⟧"
)
TYPING = cue("binary|indicator|one-hot")
ONE_OF = cue(r"\b(?:1|one)-of-$")
EXPECTED = cue(
    any_of(
        r"expect\w+ (?:(?:value )?of the )?complete|expectation ⟦\d+⟧ of|Q[- ]function"
        r"|auxiliary function|⟧[- ]function",
        "Q ?函数",
    )
)
OPTIMISING = cue(r"(?:maxim|minim|optim|factori[sz])\w+")
STANDARD = cue("standard (?:normal|gaussian)|the noise")
APPROXIMATING = cue(
    any_of(
        r"under (?:it|⟦\d+⟧)|E[- ]step|approximat\w+|variational|factor"
        r"|under the (?:old|current) parameters?"
    )
)
MAXIMAND = cue(r"\b(?:m(?:ax|in)imi[sz](?:e[sd]?|ing)|objective)(?: \w+){0,4}[\s:]*$")
NORMAL_DENSITY = cue(
    r"standard (?:normal|gaussian)(?:'s)? (?:\w+ ){0,4}(?:density|pdf)"
    r"|(?:density|pdf) (?:\w+ ){0,4}of (?:an? |the )?(?:standard (?:normal|gaussian)|⟦(\d+)⟧)"
)
REPRESENTED = cue(
    any_of(
        r"auxiliar\w+|scale mixtures?|represent\w+|equivalent\w*|buil[dt]\w*|construct\w+",
        "辅助变量",
    )
)
TERM = cue(any_of(r"m(?:ax|in)imi[sz]\w+|objective|term|plus|minus"))
TYING = cue(
    any_of(
        r"(?:have|has|with) (?:a )?covariance(?! matrix)|bivariate|jointly|chain|coupled", "相关"
    )
)
HELD = cue(r"\bq is (?:now )?held fixed")
HELD_KNOWN = cue(r"\b(?:given|(?:if|once) we kn[eo]w) ⟦(\d+)⟧,")  # so it is not what is spoken of
CUTTING = cue("truncat|restrict|only|截断")
JENSEN = cue(any_of(r"jensen\w*", "琴生|詹森"))

# What a note may say of its model in words

NARROWING = cue(
    r"(?<!not )(?<!un)(?:truncated|censored|(?:constrained|restricted) (?:to|so)|is diagonal"
    r"|sums? to zero|(?:positive|negative) half\b(?![- ]line)|截断|删失)"
)
GIVEN_A_PRIOR = cue(
    r"((?:⟦\d+⟧(?:,| and|, and)? )+)(?:each )?(?:gets?|has|have|receives?|(?:is|are) given)"
    r" (?!no )[^.,;]{0,40}\bpriors?\b(?! mean| var| cov| prec)"
    r"|(?<!no )\bpriors? (?:on|for) ((?:⟦\d+⟧(?:, and |, | and )?)+)"
)
NUMBERED_ROLE = cue(r"(standard deviation|precision|scale|rate) (?:of )?(\d+(?:\.\d+)?)")
EVENT = cue(any_of("if|when|whenever|whether|probability|chance|for", "若|当|如果") + r"[^,.;]*$")
PROVIDED = cue(r"\b(?:if|when)\W*$")
IMPOSING = cue(any_of(r"impos\w+|requir\w+|enforc\w+|constrain\w*|restrict\w*|subject to", "约束"))
NOT_NARROWING = cue(
    r"\b(?:no|none|without)\b[^,;]{0,30}(?:truncat|censor)|conditional|posterior|后验|条件分布"
)
NEXT_CELL = re.compile(r"[ \t]*(?:[|&][^|&\n]*)?[|&][ \t]*")
IN_A_LIST = cue(r",? ?(?:and )?")
SAID_DRAWN = cue(r"⟦(\d+)⟧ (?:is|are|follows?|ha(?:s|ve)) (?:an? |iid |independent )*(\w+)")
_SYMBOLS = r"(⟦\d+⟧(?:,? (?:and )?⟦\d+⟧)*)"
OBSERVED = cue(
    rf"(?:^|[,;:⟫] |\b(?:here|where|and|but) )(?:both )?{_SYMBOLS} (?:is|are) (?:also |all |both )?"
    rf"observed(?: too)?(?=[.,;]|$)|\bwe observe (?:both )?{_SYMBOLS}(?=[.;]|$)"
)
SYMMETRIC = cue(any_of("symmetric", "对称"))
GIVING = cue(r"\b(?:put|place|assign|give|use|take|have|has)\w* (?!no )[^.;]{0,60}\bpriors?\b")
PRECISION = cue(any_of("precisions?", "精度"))
BUGS = re.compile("BUGS|JAGS|NIMBLE")

# Laws in prose

FAMILY_BEFORE = cue(
    r"(?<!inverse)(?<!log)(?<!ed)(?<!half)(?<!variate)(?<!prime)(?<!central)(?<!skew) ([a-z]{4,})"
    r" densit(?:y|ies)\s*$"
)
PRIOR_BEFORE = cue(
    r"\b(?:(?:hyper)?priors?|likelihood)(?: distribution| density)?(?: is| are)?[\s:]*$"
)
UNSURE = cue(
    any_of(r"posterior|given|conditional\w*|then|so|hence|thus|under|if|not|approx\w+|marginal\w*")
)
# Before a symbol, these make the subject of the sentence something else: "the logarithm of s".
PART_OF = cue(
    r"(?:(?<!distribution )(?<!prior )(?<!law )(?<!density )\b"
    r"(?:of|in|between|to|by|from)|log|squared?|inverse)\s*$"
)
# Earlier in the sentence, these make a law that is described one of a mixture's parts.
MIXED = cue(any_of("mixes|mixed with|mixture of|combines|point mass|atom at"))
FLAT_AROUND = cue(r"\bprior (?:on|for) ⟦⟧ is flat\b|\bflat prior (?:is used )?(?:on|for) ⟦⟧")
FLAT_AFTER = cue(r",? (?:with|under|and) an? (?:uniform|flat) prior[.,]")
UNDER_Q = cue(
    r"\bunder (?:q\b|the (?:variational|approximat\w+) (?:posterior|distribution|factor))"
    r"|\b(?:the|its|has) (?:variational (?:posterior|distribution|factor)|optimal (?:q-)?density)"
    r"(?=(?: (?:of|for) [^.,;]{0,50})?(?: is)?[\s:]*$)"
)
WITH_CHANCE = cue(r"\)?,? with (?:prior )?probability\s*")
# After a formula, this ends the phrase that it stands in, and so leaves its value as it is.
PHRASE_END = cue(
    r"\s*(?:[.;:)]|,?\s*$|,? (?:and|or|so|then|where|which|while|otherwise|in which case|each"
    r"|independent\w*|for\s*$|given|respectively|such that)\b|, (?:for|the|an?|we|it)\b)"
)
IN_A_PLACE = cue(r"\W*(?:at|on|for|among) an?\b")
ELSE = cue(r"\botherwise\b")
CONDITION = cue(
    r"\b(?:if|when|given|conditional(?:ly)? on)(?: (?:that|its|the|label|class|component))* ⟦(\d+)⟧"
    r"|\botherwise\b|\bin which case\b"
)
OTHERWISE = cue(any_of("prior|posterior|while|whereas|but|under|target|true|model") + "|;")
TOTAL_AFTER = cue(
    r"\s*(?:is|be|denotes?|for) (?:the |their )(?:(?:total )?number of (successes|heads|ones)"
    r"|(?:sum|total)(?: of (?:the |all )+(?:observations|counts|data|values|measurements))?)"
    r"(?: in the (?:sample|data)| observed)?(?=[.,;]| and )"
)
_OF = r"(?:(?:is|are|be|for|denotes?) )?the (?:\w+ )?"
_SPREAD = r"(?:co)?variance(?: matrix)?"
MOMENTS_OF = (
    cue(
        rf"⟦(?P<mean>\d+)⟧ and ⟦(?P<spread>\d+)⟧ {_OF}mean and {_SPREAD} of [^⟦.]{{0,30}}⟦"
        r"(?P<law>\d+)⟧"
    ),
    cue(rf"⟦(?P<mean>\d+)⟧ {_OF}mean of [^⟦.]{{0,30}}⟦(?P<law>\d+)⟧"),
    cue(rf"⟦(?P<spread>\d+)⟧ {_OF}{_SPREAD} of [^⟦.]{{0,30}}⟦(?P<law>\d+)⟧"),
    cue(
        r"(?:⟦(?P<law>\d+)⟧,? (?:is (?:an? )?(?:gaussian|normal),? with|has) mean ⟦"
        rf"(?P<mean>\d+)⟧ and {_SPREAD} ⟦(?P<spread>\d+)⟧)"
    ),
    cue(r"\bmean ⟦(?P<mean>\d+)⟧ of [^⟦.]{0,30}⟦(?P<law>\d+)⟧"),
    cue(rf"\b{_SPREAD} ⟦(?P<spread>\d+)⟧ of [^⟦.]{{0,30}}⟦(?P<law>\d+)⟧"),
    cue(r"\bmean of [^⟦.]{0,30}⟦(?P<law>\d+)⟧ is:? [⟦⟪](?P<mean>\d+)"),
    cue(rf"\b{_SPREAD} of [^⟦.]{{0,30}}⟦(?P<law>\d+)⟧ is:? [⟦⟪](?P<spread>\d+)"),
    cue(
        r"⟦(?P<law>\d+)⟧,? (?:is (?:an? )?(?:gaussian|normal),? with|has) mean:? [⟦⟪](?P<mean>\d+)"
    ),
    cue(
        rf"⟦(?P<law>\d+)⟧,? (?:is (?:an? )?(?:gaussian|normal),? with|has) {_SPREAD}:? [⟦⟪]"
        r"(?P<spread>\d+)"
    ),
)

# Conventions

ROLES = {
    "precision": "precisions?|(?:inverse|reciprocal|one over)(?: of)?(?: the| its)?[- ]"
    "(?:co)?variances?|精度|方差的倒数",
    "inverse scale": "inverse[- ]scales?",
    "variance": "(?:co)?variances?|协?方差",
    "sd": "standard deviations?|sd|square root of (?:the|its) variance|标准差",
    "mean": "means?|average|expectation|expected (?:value|life\\w*|\\w*time)|均值|期望|平均",
    "rate": "rates?|(?:inverse|reciprocal) of (?:the|its) (?:scale|mean)|速?率",
    "scale": "scales?|(?:inverse|reciprocal) of (?:the|its) rate|尺度",
    "shape": "shapes?|tail index|形状",
    "location": "location|位置",
    "df": "degrees of freedom|自由度",
    "dispersion": "(?:over)?dispersion",
    "concentration": "concentration",
    "minimum": "minimum|最小值",
    "geometric": "geometric (?:mean|standard deviation)",
    "median": "medians?|中位数",
    "mode": "modes?|众数",
    "success chance": "(?:probability|chance) of (?:a )?success|success probability|成功的?概率",
    "failure chance": "(?:probability|chance) of (?:a )?failure|failure probability|失败的?概率",
}
_ROLES = "|".join(sorted(ROLES.values(), key=len, reverse=True))
_ROLE = rf"(?<![a-z])(?<![概频效比])(?:{_ROLES})(?![a-z])"
_NOUN = r"(?:\s*(?:parameters?|matrix|vector|参数|矩阵))?"
ROLE = cue(_ROLE)
ROLE_BEFORE = cue(rf"({_ROLE}){_NOUN}\s*(?:is|为|是)?\s*⟦(\d+)⟧")
ROLE_AFTER = cue(
    rf"⟦(\d+)⟧\s*(?:(?:is|be(?:ing)?|denotes?|as|,|\()?\s*(?:the|an?|its|their) (?:(?!not )\w+ )??"
    rf"|(?:是|为|表示)\w{{0,2}}?)({_ROLE})"
)  # fmt: skip
ROLES_AFTER = cue(
    rf"(⟦\d+⟧) and (⟦\d+⟧) (?:are|be|denote) (?:the )?({_ROLE}) and (?:the )?({_ROLE})"
)
ROLE_OF_BOTH = cue(
    rf"(⟦\d+⟧) and (⟦\d+⟧) (?:are|be|denote) (?:both |the |scalar |known )*({_ROLE})(?! and)"
)
ROLES_BEFORE = cue(rf"({_ROLE}) and ({_ROLE}){_NOUN} (⟦\d+⟧) and (⟦\d+⟧)")
NOT_THAT = cue(r"(?:\bnot|rather than|instead of|而非|不再?(?:是|表示|指|代表))[^,.;，。；⟦]*")
NOT_ROLE = cue(rf"(?:\bnot|rather than|instead of|而非|不是)\s*(?:(?:the|an?|its|by) )*{_ROLE}")
OF_A_ROLE = cue(rf"\blog(?:it|arithm)?(?: of (?:the|its))?[ -]{_ROLE}")  # which is not that role
OF_THE_LOG = cue(r"\blog(?!-?normal)|\bln\b|underlying|对数(?!正态)")
ROLE_FIRST = cue(rf"({_ROLE}){_NOUN} (?:(?:comes|goes|is \w+) )?first\b")
ARGUMENT_OF = cue(r"(?<=argument) of ⟦\d+⟧|(?<=parameter) of ⟦\d+⟧")
PARAMETRISED = cue(
    any_of(
        r"paramet(?:e?ri[sz]\w+)|conventions?"
        r"|(?:second|last) (?:\w+ )?(?:argument|parameter|slot)s?"
        r"|(?:index|describ|specif|label|nam|writ|giv(?!en))\w* (?:\w+,? ){1,4}by"
        r" (?:its|their|mean|location|shape)"
        r"|indexed by|switch\w* to"
        r"|(?:first|second)(?=[,.]| and)|(?:rate|scale|precision) (?:parameter|form)",
        "参数化|第二个参数",
    )
)
AS_A_RULE = cue(any_of("every|all|laws|distributions|always|throughout|written", "所有|一律|均"))
OTHER_AUTHORS = cue(r"\b(?:some|other|many|older) (?:authors|(?:text)?books|texts|people|packages)")
# A sentence with one of these and a law's name says how that law is to be read.
OTHER_FORM = cue(
    any_of(
        r"arguments?|(?:information|canonical) form|(?:first|second) kind|type (?:II|2)"
        r"|(?:natural|canonical) parameters?|parameter (?:here )?is (?:here )?the (?:log\w*|odds)"
        r"|index (?:\w+ ){0,2}by",
        "括号[里内中]|[写放]在[前后]",
    )
)
CHINESE_LAWS = {"正态": "normal", "高斯": "normal", "指数分布": "exponential", "伽马": "gamma"}
COUNTED = cue(
    r"(?:counts?|counting|number of) (?:only |all )?(?:the )?(failures|trials|tosses|flips|attempts"
    r"|tries|rolls|draws|successes(?= before))|(失败|试验)的?次数"
    r"|number of \w+ (up to and including)"
    r"|the (toss|trial|flip|roll|attempt|draw|index|position|time) (?:of|(?:on|at) which) the first"
)
COUNTED_WORDS = {"failures": "failures", "失败": "failures", "successes": "successes"}  # or trials
OTHER_BASE = cue(r"\bbase\b|\bbits\b|decibel|(?:common|decimal|binary) log|为底")
BASE = cue(r"base[- ]⟦(\d+)⟧")
HABITS = (
    (
        cue(r"numerator[- ]layout|gradients? (?:is|are|as) (?:an? )?row|分子布局"),
        "numerator layout",
    ),
    (
        cue(r"denominator[- ]layout|gradient[^.]{0,60} same (?:layout|shape) as|分母布局"),
        "denominator layout",
    ),
    (cue(r"natural log|\bnats\b|base[- ]e\b|自然对数"), "log base e"),
    (cue(r"base[- ](?:2|two)\b|\bin bits\b|以\s*2\s*为底"), "log base 2"),
    (cue(r"base[- ](?:10|ten)\b|common logarithm|以\s*10\s*为底"), "log base 10"),
)
# Right after a law, these lead to the values that its variable takes.
SUPPORTED = cue(
    r"[\s,]*(?:(?:(?:supported|defined|taking values) )?(on|over|in|with support|subject to"
    r"|given that|condition(?:ed|al) on)(?: the (?:set|interval|integers|event))?|with|where)?\s*"
)
STARTING = cue(r"[\s,]*(?:start|count)(?:ing|ed) (?:at|from) (\w+|⟦)")
# A law that is spoken of so is not the one that its name gives.
ALTERED = cue(
    any_of(
        r"truncat(?:ed|es?|ing)|censored|temper\w+|discount\w*|down-?weight\w*|shifted|folded"
        r"|zero-inflated|non-?central|rectified|clipped|thresholded|inverse gaussian|half-\w+"
        r"|cut (?:off|down|at)|(?:upper|lower|left|right|positive|negative) half(?! line)"
        r"|(?:restricted|constrained|confined) to|conditioned to|(?:own|our|different|alternative"
        r"|another|other|non-?standard) (?:paramet(?:e?ri[sz]\w+)|convention)"
        r"|(?:at|for|in|among) the (?:others|rest|remainder)",
        "截断|删失|逆高斯",
    )
)
DEPENDENT = cue(
    any_of(
        rf"\w*{DENYING} (?:\w+ ){{0,2}}independent|dependent(?! variable)|(?<!not )(?:auto"
        r"|cross-)?correlat\w+"
        r"|have covariance|covariance between|jointly \w+,? with (?:a )?covariance",
        "(?<!不)相关|不独立|不是独立|并非.{0,2}独立",
    )
)
THE_DATA = cue(
    r"^\W*(?:\w+,? ){0,4}?"
    r"(?:they|the two|both|errors|observations|measurements|data|noise) (?:are|is)"
)
IN_A_CASE = cue(any_of("if|when|given|under|otherwise|else", "若|当|如果|否则"))
STATING = cue(r"\b(?:where|with|so that|such that)\W*$")
THAT_IS = cue(r"\s*|\W*(?:i\.?e|that is|namely)\W*")

# What else a line of bare numbers may be.
OTHER_ARITHMETIC = cue(
    any_of(
        r"base|mod(?:ulo)?|degrees|binary|approx\w*|roughly|about|units|per ?cent|nearest"
        r"|round\w*|significant|thousands|decimal comma",
        "约|近似|进制",
    )
)
OTHER_NUMERALS = cue(
    any_of(
        r"base|mod(?:ulo)?|binary|octal|hex\w*|separat\w+|thousands?|notation|writ\w+|means|mixed"
        r"|brackets",
        "进制|记|取整",
    )
)
# What may be part of a number: a unit, a power of ten, a fraction or a period.
SCALED = re.compile(
    r"\d\s*(?:\\[,; ]\s*)?(?:\\(?:text\w*|mbox)\s*\{[^{}]*[^\s%.,;{}\\]"
    r"|(?:\\mathrm\{)?[eE][{}]*[-+]\d"
    r"|\\[td]?frac|\.?\\(?:overline|bar|dot)\b)"
)
# A sentence with such words may be giving a model, or a special case of one, in prose alone.
MODELLING = cue(
    any_of(
        r"priors?|iid|likelihood|model|distributed|drawn|sampled?|special case|reduces", "先验|服从"
    )
)
FLAT = cue(any_of(r"flat|jeffreys\w*|improper|non-?informative|vague|special case", "均匀|无信息"))
NEW_PROBLEM = cue(any_of("problem|exercise|question|example|task", "例|习题"))
# Objects for which the algebra of real numbers and arrays is not the right one.
FOREIGN = cue(
    any_of(
        r"complex|hermitian|imaginary|quaternions?|modulo|modular|finite field|boolean|tropical"
        r"|floating[- ]point|(?:super|sub)scripts?"
        r"|products?(?= [^.]{0,60}(?:entry by entry|(?:entry|element)-?wise))",
        "复数|复向量|复矩阵|上标|下标",
    )
)
SIGNED = cue(
    any_of(
        r"signs?|(?<!non-)negative(?! log)|non-?zero|any (?!positive)(?:\w+ )?real"
        r"|(?<!non-)singular|rank.deficient|(?:sum|add up) to zero",
        "符号|正负|非零",
    )
)
GENERAL_ARRAYS = cue(r"\b(?:square|general|two) matrices")
ARRAYS = cue(
    any_of(
        r"rotations?|reflections?|permutations?|operators?|(?:linear )?(?:maps|transformations)"
        r"|tensors?|embeddings?|matri(?:x|ces)|vectors?",
        "矩阵|向量|算子",
    )
)
LAW_NAME = cue(
    any_of(
        "normals?|gaussians?|gamma|exponential|lognormal|wishart|beta|uniform|binomial|geometric"
        "|pareto|weibull|laplace|laws?",
        "分布",
    )
)
# A sentence with such a word may be saying what the arguments of a law are.
SPELLING_OUT = cue(
    any_of(
        r"writes?(?! the [\w-]+ (?:prior|likelihood))|written|(?<=⟧ )means"
        r"|(?:this|which|that) means|lists|paramet(?:e?ri[sz]\w+)|(?<!tail )index(?:ed)?"
        r"|is the law|as in"
        r"|(?:first|the) argument|(?:scale|shape|rate) first|(?:survival|hazard) function"
        r"|includ\w+|width|(?:has|with) (?:a )?mean (?:of )?\d+",
        "记作|(?<!形状)(?<!速率)(?<!尺度)(?<!位置)参数",
    )
)
# A sentence with such a word may be giving some notation a meaning.
NOTATION = cue(
    any_of(
        r"notations?|conventions?|short(?:hand)? for|stands? for|marks?|brackets?|primes?"
        r"|subscripts?|superscripts?"
        r"|letters?|slots?|arguments?|sense|throughout|from here on|these notes|called|denot\w+"
        r"|logarithms",
        "记号|符号|约定|括号|讲义|从略|简记",
    )
)
