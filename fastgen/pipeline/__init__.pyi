# A stub may name only its own package's modules, so Area and Patch come by way of one that imports them.
from .stage import Area as Area  # type: ignore[attr-defined]
from .stage import Context as Context
from .stage import Patch as Patch  # type: ignore[attr-defined]
from .stage import Stage as Stage
