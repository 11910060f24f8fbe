import pytest
import torch


@pytest.fixture(params=[torch.device("cpu")], ids=str)
def device(request):
    """Each place where the kernels can run."""
    return request.param
