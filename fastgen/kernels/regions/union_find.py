"""Union-find, and the minimum spanning tree that is built on it."""

import numpy as np
from numpy.typing import NDArray

from fastgen.kernels.arrays import Ints, Table
from fastgen.kernels.jit import allocating, inlined


@allocating
def counting(count: int) -> Ints:
    """0, 1, 2 and so on: as parents, each node on its own."""
    numbers = np.empty(count, np.int32)
    for i in range(count):
        numbers[i] = i
    return numbers


@inlined
def root(parents: Ints, node: int) -> int:
    node = parents[np.uint32(parents[np.uint32(node)])]  # nearly always enough, so the loop is predictable
    while parents[np.uint32(node)] != node:
        parents[np.uint32(node)] = parents[np.uint32(parents[np.uint32(node)])]
        node = parents[np.uint32(node)]
    return node


@inlined
def join(parents: Ints, a: int, b: int) -> bool:
    """Whether the two were apart. A set's root is always its first node."""
    root_a, root_b = root(parents, a), root(parents, b)
    first = min(root_a, root_b)
    parents[np.uint32(max(root_a, root_b))] = parents[np.uint32(a)] = parents[np.uint32(b)] = first
    return root_a != root_b


@allocating
def spanning_tree(edges: Table, nodes: int) -> NDArray[np.bool_]:
    """Which rows `(weight, node, node, ...)` form the minimum tree. Borůvka's rounds need no sorting."""
    parents, cheapest = counting(nodes), np.full(nodes, -1, np.int32)
    chosen, open_edges = np.zeros(len(edges), np.bool_), counting(len(edges))
    while len(open_edges):
        kept = 0
        for edge in open_edges:
            a, b = root(parents, edges[edge, 1]), root(parents, edges[edge, 2])
            if a != b:
                open_edges[kept] = edge
                kept += 1
                for end in (a, b):
                    if cheapest[end] < 0 or edges[edge, 0] < edges[cheapest[end], 0]:
                        cheapest[end] = edge
        open_edges = open_edges[:kept]
        for node in range(nodes):
            edge = cheapest[node]
            if edge >= 0:
                chosen[edge] |= join(parents, edges[edge, 1], edges[edge, 2])
                cheapest[node] = -1
    return chosen
