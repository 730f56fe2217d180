"""Where a torch model runs, and in which number format."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from temprel.errors import TempRelError, import_extra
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

    _largest_batch: int | None = None

    @property
    def precision(self) -> str:
        return best_hardware().precision

    @property
    def batch_size(self) -> int:
        return self._largest_batch or best_hardware().batch_size

    def for_images(self, value: Any) -> Any:
        """Move a module or a tensor to the device, in the image tower's format unless it holds integers."""
        torch = import_torch()
        if torch.is_tensor(value) and not value.is_floating_point():
            return value.to(best_hardware().device)
        return value.to(best_hardware().device, getattr(torch, self.precision))

    def on_device(self, model: Any) -> Any:
        """A model on the device, set up for inference."""
        # Its weights keep ``requires_grad``: without it, torch takes a path for batches that is half as fast.
        return model.eval().to(best_hardware().device)

    def run_batch(self, work: Callable[[list[Any]], NDArray[Any]], batch: list[Any]) -> NDArray[Any]:
        """Run without gradients. A batch that the device has no memory for is halved, and so are all later ones."""
        torch = import_torch()
        try:
            with torch.no_grad():
                return work(batch)
        except RuntimeError as error:
            # CUDA has an error class for this, and Apple's GPUs have only the words.
            if not isinstance(error, torch.OutOfMemoryError) and "out of memory" not in str(error):
                raise
        # Only here, past the handler, are the failed attempt's tensors released.
        if len(batch) == 1:
            raise TempRelError(
                f"The scorer {self.name!r} runs out of memory on {best_hardware().device}, even with one frame.\n"
                "Stop other programs that use the device, or choose a smaller scorer."
            )
        self._largest_batch = len(batch) // 2
        return self.in_batches(work, batch)


def to_array(tensor: Any) -> NDArray[Any]:
    """A tensor as a float32 array."""
    array: NDArray[Any] = tensor.float().cpu().numpy()
    return array
