"""Where a torch model runs, and in which number format."""

import functools
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from temprel.errors import import_extra
from temprel.scorers.base import Scorer


@dataclass(frozen=True, slots=True)
class Hardware:
    """A torch device, the name of the dtype for image towers, and the batch size that suits them."""

    device: str
    precision: str
    batch_size: int


def import_torch() -> Any:
    """torch, or an error that names the extra."""
    return import_extra("torch", "models", "Scoring a query")


@functools.cache
def best_hardware() -> Hardware:
    """A GPU if there is one, and bfloat16 only where the hardware has it: emulated, it is several times slower."""
    torch = import_torch()
    if torch.cuda.is_available():
        return Hardware("cuda", "bfloat16" if torch.cuda.is_bf16_supported(False) else "float32", 32)
    if torch.backends.mps.is_available():
        return Hardware("mps", "float32", 32)
    native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return Hardware("cpu", "bfloat16" if native else "float32", 8)


class TorchScorer(Scorer):
    """What the torch back ends share. Only image towers use the faster format: text is too little work to matter."""

    @property
    def precision(self) -> str:
        return best_hardware().precision

    @property
    def batch_size(self) -> int:
        return best_hardware().batch_size

    def for_images(self, value: Any) -> Any:
        """Move a module or a tensor to the device, in the image tower's format unless it holds integers."""
        torch = import_torch()
        if torch.is_tensor(value) and not value.is_floating_point():
            return value.to(best_hardware().device)
        return value.to(best_hardware().device, getattr(torch, self.precision))

    def frozen(self, model: Any) -> Any:
        """A model on the device, set up for inference."""
        return model.eval().requires_grad_(False).to(best_hardware().device)


def to_array(tensor: Any) -> NDArray[Any]:
    """A tensor as a float32 array."""
    array: NDArray[Any] = tensor.float().cpu().numpy()
    return array
