"""Where the nodes of a whole graph go: pivot MDS, then forces, one component at a time."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from gatviz.core.arrays import Array

PIVOTS = 24
EXACT_REPULSION_BELOW = 200
REPULSION_SAMPLE = 64
TINY_BELOW = 12
# Of the forces. A tiny component settles at once, and a large one's steps are slow.
TINY_STEPS = 20
SMALL_STEPS = 150
LARGE_STEPS = 100


def layout(size: int, senders: Array, receivers: Array) -> Array:
    """Positions in the square from −1 to 1, the same on every call."""
    adjacency = sparse.csr_array((np.ones(len(senders)), (receivers, senders)), shape=(size, size))
    adjacency = ((adjacency + adjacency.T) > 0).astype(float)
    component = csgraph.connected_components(adjacency, directed=False)[1]
    sizes = np.bincount(component)
    groups = np.split(np.argsort(component, kind="stable"), np.cumsum(sizes)[:-1])
    groups.sort(key=len, reverse=True)
    radii = np.sqrt([len(group) for group in groups])
    places = np.zeros(size, complex)
    for group, radius, centre in zip(groups, radii, _pack(radii), strict=True):
        places[group] = centre + (radius - 0.7) * _place_component(adjacency, group)
    return fit_to_square(np.column_stack([places.real, places.imag]))


def fit_to_square(positions: Array) -> Array:
    low, high = positions.min(axis=0), positions.max(axis=0)
    return (positions - (low + high) / 2) / ((high - low).max() / 2 or 1)


def _pack(radii: Array) -> Array:
    """Centres of discs: the largest in the middle, the rest in rings around it."""
    centres = np.zeros(len(radii), complex)
    inner = radii[0]
    first = 1
    while first < len(radii):
        orbit = inner + radii[first]
        arcs = 2 * np.arcsin(radii[first:] / orbit)
        arcs = arcs[: max(1, np.searchsorted(np.cumsum(arcs), 2 * np.pi))]
        angles = (np.cumsum(arcs) - arcs / 2) * min(2 * np.pi / arcs.sum(), 2)
        centres[first : first + len(arcs)] = orbit * np.exp(1j * angles)
        inner = orbit + radii[first]
        first += len(arcs)
    return centres


def _place_component(adjacency: sparse.csr_array, group: Array) -> Array:
    """Complex positions within the unit disc."""
    if len(group) <= 3:
        return np.exp(2j * np.pi * np.arange(len(group)) / len(group)) * (len(group) > 1)
    links = adjacency[group][:, group]
    rng = np.random.default_rng(0)
    places = _relax(_pivot_mds(links, rng), links.tocoo(), rng)
    places -= places.mean()
    # Pull in the long tendrils, which would otherwise take most of the picture.
    reach = np.abs(places) / np.quantile(np.abs(places), 0.9)
    places = np.exp(1j * np.angle(places)) * np.where(
        reach > 1, 1 + 0.3 * np.tanh((reach - 1) / 0.3), reach
    )
    return places / np.abs(places).max()


def _pivot_mds(links: sparse.csr_array, rng: np.random.Generator) -> Array:
    """Brandes and Pich 2006: classical scaling from the distances to a few nodes."""
    size = links.shape[0]
    pivots = rng.choice(size, min(PIVOTS, size), replace=False)
    squared = csgraph.dijkstra(links, unweighted=True, indices=pivots).T ** 2
    centred = squared - squared.mean(axis=0) - squared.mean(axis=1, keepdims=True) + squared.mean()
    plane = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    places = (plane[:, 1] + 1j * plane[:, 0]) / (plane.std() or 1) * np.sqrt(size)
    return places + 0.1 * (rng.standard_normal(size) + 1j * rng.standard_normal(size))


def _relax(places: Array, links: sparse.coo_array, rng: np.random.Generator) -> Array:
    """Fruchterman–Reingold forces; in a large component each step repels from a sample."""
    size = len(places)
    is_small = size < EXACT_REPULSION_BELOW
    x, y = places.real.astype(np.float32), places.imag.astype(np.float32)
    steps = SMALL_STEPS if is_small else LARGE_STEPS
    if size < TINY_BELOW:
        steps = TINY_STEPS
    for heat in np.sqrt(size) * np.geomspace(0.3, 0.01, steps):
        others = np.arange(size) if is_small else rng.choice(size, REPULSION_SAMPLE, replace=False)
        dx, dy = x - x[others, None], y - y[others, None]
        push = (size / len(others)) / (dx * dx + dy * dy + (0.01 if is_small else size / 200))
        along_x, along_y = x[links.col] - x[links.row], y[links.col] - y[links.row]
        pull = np.sqrt(np.hypot(along_x, along_y)) if is_small else np.hypot(along_x, along_y) / 2
        force_x = np.einsum("ij,ij->j", dx, push) + np.bincount(links.row, along_x * pull, size)
        force_y = np.einsum("ij,ij->j", dy, push) + np.bincount(links.row, along_y * pull, size)
        step = np.minimum(0.3, heat / (np.hypot(force_x, force_y) + 1e-9))
        x += force_x * step
        y += force_y * step
    return x.astype(float) + 1j * y
