# A stub may name only its own package's modules, so Area and Patch come by way of one that imports them.
from .context import Area as Area  # type: ignore[attr-defined]
from .context import Context as Context
from .context import Patch as Patch  # type: ignore[attr-defined]
from .stage import Stage as Stage
