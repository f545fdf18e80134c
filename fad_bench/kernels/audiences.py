"""How many different accounts come after an account in its cascades."""

import numpy as np

from fad_bench.core.arrays import Ints
from fad_bench.kernels.jit import serial


@serial
def audience_sizes(members: Ints, cascade_end: Ints, places: Ints, n_nodes: int) -> Ints:
    """Per account, the others that follow any of its `places` in `members`, within a cascade.

    `members` lists each cascade's accounts in time order, and `cascade_end` says where the cascade
    of each entry stops. `places` is sorted by account.
    """
    sizes, counted_for = np.zeros(n_nodes, np.int64), np.full(n_nodes, -1)
    for place in places:
        account = members[place]
        counted_for[account] = account
        for later in members[place + 1 : cascade_end[place]]:
            if counted_for[later] != account:
                counted_for[later] = account
                sizes[account] += 1
    return sizes
