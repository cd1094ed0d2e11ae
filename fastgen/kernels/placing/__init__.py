"""Where things are on a map: doors, places, gates, set pieces, shortcuts and overlays."""

from typing import TYPE_CHECKING

from fastgen.kernels.lazy import loader_for

if TYPE_CHECKING:
    from fastgen.kernels.placing import approaches as approaches
    from fastgen.kernels.placing import doorways as doorways
    from fastgen.kernels.placing import gate_sites as gate_sites
    from fastgen.kernels.placing import gates as gates
    from fastgen.kernels.placing import marking as marking
    from fastgen.kernels.placing import overlaying as overlaying
    from fastgen.kernels.placing import picking as picking
    from fastgen.kernels.placing import scatter as scatter
    from fastgen.kernels.placing import short_walks as short_walks
    from fastgen.kernels.placing import shortcuts as shortcuts
    from fastgen.kernels.placing import stamping as stamping
    from fastgen.kernels.placing import vaults as vaults
else:
    __getattr__ = loader_for(__name__)
