"""Which column of a table plays which part, judged by its name."""

import re
from collections.abc import Iterable, Sequence

# Each part is a pattern for a whole name as `words` spells it.
_ID = r"( ?(id|name|index|idx|number|no|key))?"
_NODE = r"( ?(node|vertex|atom))?"
SMILES = r"((canonical|isomeric) ?)?smiles?|smi"
SMILES_LIKE = r".*smiles.*"
GRAPH = rf"graph{_ID}|graph indicator|gid"
GRAPH_LIKE = rf"(g|net|network|mol|molecule|subgraph){_ID}"
NODE = r"(node|vertex)( ?(id|index|idx|number|no|key))?|nid"
NODE_LIKE = rf"id|(node|vertex|atom){_ID}"
NODE_LABEL = r"((node|vertex) ?)?labels?"
NODE_LABEL_LIKE = r"((node|vertex|atom) ?)?(type|kind|class|category)|element|symbol|atom"
LABEL = r"((graph|class) ?)?(labels?|class)|y"
ID = r"id|identifier"
ID_LIKE = r".* (id|identifier)|id .*|(c|s|mol|compound|chembl|zinc)id"
NAME = r"(.* )?(name|title)"
SPLIT = r"(.* )?(split|fold|set|subset|dataset|partition)s?( .*)?"
ROW_NUMBER = r"index|idx|num|number|no|nr|row|unnamed( \d+)?|index level \d+|"
WEIGHT = r"(edge ?)?weights?|w"
EDGE_TYPE = r"((edge|bond|link|relation|interaction) ?)?(type|kind|label)|bond|relation(ship)?|interaction"
EDGE_DETAIL = r"(edge|bond|link|relation).*"

_ENDS = [("source", "target"), ("src", "dst"), ("from", "to")]
_ENDS_LIKE = [("1", "2"), ("a", "b"), ("u", "v"), ("i", "j"), ("head", "tail"), ("start", "end")]
_ENDS_LIKE += [("parent", "child"), ("caller", "callee"), ("sender", "receiver")]


def _end(word: str) -> str:
    return rf"{_NODE}{_ID} ?({word}){_NODE}{_ID}"


SOURCE, TARGET = _end("source|src|from"), _end("target|tgt|dst|dest|destination|to")
SOURCE_LIKE, TARGET_LIKE = (_end("|".join(side)) for side in zip(*_ENDS_LIKE, strict=True))
KNOWN = "|".join([SMILES, GRAPH, NODE, LABEL, ID, SOURCE, TARGET, "name"])


def find_column(names: Iterable[str], wanted: str) -> str | None:
    """The name that is `wanted`, or else the first that differs from it only in letter case or padding."""
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    return wanted if wanted in alike else next(iter(alike), None)


def words(name: str) -> str:
    """One spelling for "graphId", "Graph ID" and "graph_id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def matching(names: Iterable[str], *patterns: str) -> list[str]:
    """The names that fit the first pattern that any name fits."""
    spelt = [(name, words(name)) for name in names]
    fits = ([name for name, text in spelt if re.fullmatch(pattern, text)] for pattern in patterns)
    return next(filter(None, fits), [])


def target_patterns(source: str) -> list[str]:
    """The source's own partner first, so that in "src, dst, target" the last is free to be the label."""
    partners = [_end(end) for start, end in _ENDS + _ENDS_LIKE if matching([source], _end(start))]
    return [*partners, TARGET, TARGET_LIKE]


def listed(names: Sequence[str], limit: int = 20) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(repr(name[:60]) for name in names[:limit]) + more
