"""What a heading or a row's name says that it holds. Patterns match the whole of `plain(name)`."""

import re

from mvbench.io.tables.table import folded


def plain(name: str) -> str:
    """The name as lower-case words: `Avg.Rank`, `avg_rank` and `AvgRank` are all `avg rank`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name)
    return " ".join(re.findall(r"\w+|[#±]", folded(spaced)))


def _phrase(core: str, others: str) -> re.Pattern[str]:
    """One of the `core` words, among any number of those and the `others`."""
    either = f"(?:{core}|{others})"
    return re.compile(rf"(?=(?:.* )?(?:{core})\b){either}(?: {either})*")


_METRIC = (
    "acc|accuracy|error|err|loss|f1|auc|auroc|precision|recall|nmi|ari|purity|mcc|kappa|brier|ece|"
    "rmse|mse|mae|r2|time|runtime|seconds"
)
_PART = "train|training|test|val|valid|validation|dev"
_MEAN = "avg|ave|average|mean|overall|total"
_SPREAD = "std|stdev|stddev|stderr|sd|dev(?:iation)?|variance|±"
_STANDING = "ranks?|ranking|wins?|ties|losses|w t l|w d l|p value|gain|improvement|diff|delta|δ"
_FILLER = "of|no|number|#|standard|balanced|macro|micro|weighted|log|roc|score|rate|fit|s|ms|sec"

DATASET = re.compile(r"(data ?sets?|data|tasks?|problems?|benchmarks?|corpus)( name| id)?")
LEARNER = re.compile(
    r"((learner|method|model|classifier|algorithm|algo|estimator|system)s?|approach(es)?)( name)?"
)
SCORE = re.compile("score|mean|value|accuracy|acc")
REPEAT = re.compile(r"(cv |random )?(split|fold|seed|run|rep|repeat|repetition|trial)( id)?")
PART = re.compile(_PART)
IDENTIFIER = re.compile(r"|#|no|nr|index|idx|unnamed \d+|(.* )?id")
_COUNTED = "class(es)?|feat(ure)?s?|attributes|samples|instances|examples|rows|views|dim(ension)?s?"
COUNT = re.compile(rf"n|year|{_COUNTED}|{IDENTIFIER.pattern}|{REPEAT.pattern}")
DESCRIPTOR = re.compile(
    rf"# .*|(n|no|num|number)( of)? ({_COUNTED}|{_PART})|(train |test |sample )?size"
    r"|imbalance( ratio)?|(params|parameters|g?flops)( \w)?"
)
MEASURE = _phrase(_METRIC, f"{_PART}|{_MEAN}|{_SPREAD}|{_FILLER}")
MEASURE_WORD = re.compile(f"{_METRIC}|{_PART}|rank")
SPREAD = re.compile(rf"(.* )?((?!dev\b)(?:{_SPREAD})|std dev|se|sem|var|ci|ci95)( \d+)?|std .*")
SUMMARY = _phrase(
    f"{_MEAN}|{_STANDING}|median|sum|max|min|best|count",
    f"{_METRIC}|{_FILLER}|grand|geo|geometric|harmonic|friedman|tie|draw|lose|data ?sets",
)
HINT_OF_SUMMARY = re.compile(rf"({_MEAN}|{_STANDING}) .*|.* ({_MEAN}|{_STANDING})")
# Summaries whose names are also those of rules for fusing views.
FUSION = re.compile(f"{_MEAN}|median|sum|max|min|best|all")
