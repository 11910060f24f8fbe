"""Schemas, fake tensors and autograd are registered as torch expects."""

import pytest
import torch

from tests.ops.cases import TYPICAL, tensors

# The operator behind each function, and its flat arguments from the named ones (a) and their tensors (t).
OPERATORS = {
    "item_keys": lambda a, t: ("item_keys", (int(a["rule"]), t[-1], *t[:-1])),
    "collect_supernodes": lambda a, t: ("collect_supernodes", (*t, a["counted"])),
    "similarity": lambda a, t: ("metapaths", (0, True, False, a["base"].width, *t)),
    "top_neighbours": lambda a, t: ("metapaths", (a["top"], True, True, a["base"].width, *t)),
    "attend_within": lambda a, t: ("attend_within", t),
    "attend_across": lambda a, t: ("attend_across", t),
    "contrast": lambda a, t: ("contrast", (a["tau"], *t)),
    "adam_rows": lambda a, t: ("adam_rows", (*t, a["rate"], a["step"])),
}


@pytest.mark.parametrize("name", TYPICAL)
def test_an_operator_passes_opcheck(name):
    arguments = TYPICAL[name].to("cpu").tracked().arguments
    operator, flat = OPERATORS[name](arguments, tuple(tensors(arguments).values()))
    torch.library.opcheck(getattr(torch.ops.gchgnn, operator).default, flat)
