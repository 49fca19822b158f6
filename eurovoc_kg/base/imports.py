"""Puts off imports that take longer than a short command's own work."""

import sys
from importlib.util import LazyLoader, find_spec, module_from_spec


def use_compiled(is_large: bool) -> bool:
    """Whether to use `base.compiled`: if the work repays its import, or that is paid already."""
    return is_large or "eurovoc_kg.base.compiled" in sys.modules


def defer_numpy_tools() -> None:
    """SciPy imports all of NumPy. These two parts take a tenth of a second, and can wait.

    Only for processes that are ours alone: the command and its workers.
    """
    import numpy

    for name in ("f2py", "testing"):
        full = f"numpy.{name}"
        if full not in sys.modules and (spec := find_spec(full)) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[full] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)
