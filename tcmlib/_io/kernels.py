"""Settings for kernels that run side by side."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from traitlets.config import Config


@contextmanager
def kernel_config() -> Iterator[Config]:
    """Reach the kernel by private sockets where the system has them: two may pick one TCP port."""
    with TemporaryDirectory() as folder:
        private = {"transport": "ipc", "ip": str(Path(folder, "kernel"))}
        yield Config({"KernelManager": private if os.name == "posix" else {}})
