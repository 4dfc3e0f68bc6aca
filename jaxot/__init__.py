"""An exact simulator of how Optimality Theory grammars are learned.

Names are imported on first use, so that `jaxot --help` need not wait for JAX. `__init__.pyi`
lists them, for type checkers and for this module alike.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
