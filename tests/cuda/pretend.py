"""A pretended GPU, which finds code that would mix devices. Its tensors lie on the CPU with a mark on their storage."""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

GPU = torch.device("cuda")
# As on a real GPU, these may take CPU tensors beside a GPU tensor in first place.
_INDEXING = {"__getitem__", "__setitem__", "index_put_"}
_ANY_DEVICE = {"copy_", "__set__", "_has_compatible_shallow_copy_type", "grad"}


def _storage(tensor):
    return (tensor._values() if tensor.is_sparse else tensor).untyped_storage()


def on_gpu(tensor):
    return getattr(_storage(tensor), "pretended", False)


def _placed(result, gpu):
    for leaf in tree_leaves(result):
        if isinstance(leaf, torch.Tensor):
            _storage(leaf).pretended = gpu
    return result


class PretendedGpu(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        leaves = tree_leaves((args, kwargs))
        tensors = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
        places = [on_gpu(tensor) for tensor in tensors]
        if name == "_parse_to":
            return function(*args, **kwargs)
        if function == torch.Tensor.device.__get__:
            return GPU if places[0] else function(*args)
        if name in ("numpy", "__array__") and places[0]:
            raise TypeError("a tensor on the GPU was read as a numpy array")
        asked = [leaf.type == "cuda" for leaf in leaves if isinstance(leaf, torch.device)]
        if asked or name == "cpu":
            args, kwargs = tree_map(lambda x: torch.device("cpu") if isinstance(x, torch.device) else x, (args, kwargs))
            result = function(*args, **kwargs)
            return _placed(result if any(asked) == on_gpu(result) else result.clone(), any(asked))
        hosted = [tensor for tensor, gpu in zip(tensors, places, strict=True) if not gpu and tensor.ndim]
        if name == "__setitem__" and places[0]:
            hosted = [tensor for tensor in hosted if tensor is args[2]]
        elif name in _ANY_DEVICE or (name in _INDEXING and places[0]):
            hosted = []
        if any(places) and hosted:
            raise RuntimeError(f"{name} was given tensors on both the GPU and the CPU")
        result = function(*args, **kwargs)
        return _placed(result, True) if any(places) else result
