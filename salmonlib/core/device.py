"""Moving arrays to a GPU and back. On the CPU they stay NumPy arrays, whose products are the faster."""

from typing import Any

import numpy as np

from salmonlib.core.errors import InputError


def check_device(device: str) -> None:
    """Refuse a GPU that torch cannot reach."""
    if device.startswith("cuda"):
        import torch

        if (torch.device(device).index or 0) >= torch.cuda.device_count():
            raise InputError(f"device={device} needs a GPU and a CUDA build of torch. Use device=cpu here.")


def to_device(array: np.ndarray, device: str) -> Any:
    """Return the array itself for ``cpu``, and a tensor for any other torch device."""
    if device == "cpu":
        return array
    import torch

    check_device(device)
    return torch.as_tensor(array, device=device)


def to_numpy(array: Any) -> np.ndarray:
    """Undo `to_device`."""
    return array if isinstance(array, np.ndarray) else array.cpu().numpy()
