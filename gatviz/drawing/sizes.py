"""Every number that the Python drawing and its JavaScript twin both use.

The viewer is sent this table, so `SIZES["longestBond"]` here is `SIZES.longestBond` there. Lengths
are in pixels unless a comment gives another unit. A panel's "side" is its shorter one, and "marks"
are multiples of `Frame.mark_scale`.
"""

from typing import Any

_PLAN_PARTS = ("runsDown", "tiers", "hasTags", "leastFont", "leastLength", "depthShare")
# Ways to set a sentence, best first. The words may take `depthShare` of the room across the line.
_LINE_PLANS = (
    (False, 1, True, 17, 0, 0.24),
    (False, 1, False, 16, 0, 0.2),
    (True, 1, True, 15, 0, 0.4),
    (False, 1, False, 13, 0, 0.2),
    (True, 1, False, 11, 150, 0.42),
    (False, 1, False, 11, 0, 0.2),
    (False, 2, False, 11, 260, 0.3),
    (True, 2, False, 10, 300, 0.66),
    (False, 3, False, 10, 300, 0.3),
    (False, 4, False, 10, 500, 0.35),
    (False, 1, False, 9, 250, 0.2),
)

SIZES: dict[str, Any] = {
    # How much is drawn
    "panels": 16,  # heads at once
    "ring": 24,  # neighbours of a focus, or one for each head if that is more
    "outer": 400,  # neighbours of those neighbours
    "legend": 12,  # entries
    "hoveredEdges": 1000,  # with more edges than this, none has a hover text
    # Around a focus, where the outermost circle has radius 1
    "innerRadius": 0.58,  # of the ring, when there is a second hop
    "nodesPerCircle": 120,  # the second hop takes one more circle for each so many nodes
    "circleSpacing": 0.09,  # between those circles
    "focusExtent": [[-0.8, 0.6], [0.8, -0.8]],  # always in view: there is room for the self-loop
    # An edge, in marks, when its α is 1
    "focusWidth": 0.3,
    "givenNarrowing": 3,  # divides that among a focus's receivers, whose α may all be near 1
    "arrowWidth": 0.3,  # beside a bond
    # An edge's shape
    "shortestWedge": 1e-9,  # so that two nodes in one place divide by no zero
    "lengthPerInset": 3,  # a wedge gives up at most a third of its length at each end
    "loopRadius": 0.8,  # in node radii
    "loopSides": 24,
    "speckLoopSides": 6,
    "hairline": 0.5,  # keeps a focus's weakest edges in sight
    "tangleOpacity": 0.75,  # of a whole graph's edges
    "hoverAt": 0.4,  # of the way from sender to receiver
    # An arrow beside a bond, in bond lengths
    "arrowInset": 0.26,  # from each atom
    "arrowGap": 0.025,  # from the bond's lines to its head
    "longestArrowHead": 0.2,
    "arrowBarbs": 0.11,  # its head is this much wider than its shaft,
    "barbsPerWidth": 2.5,  # or so many widths if that is less
    "bondLine": 0.028,
    "thinnestBondLine": 1,  # in pixels
    # Colour and numbers
    "fullLift": 4,  # the colour scale runs from a quarter of an equal share to four times one
    "smallestLift": 1e-9,  # so that α = 0 has a logarithm
    "magnification": 10,  # of the colours, when the viewer magnifies
    "toneSteps": 8,  # colours on each side of the scale's centre
    "fullDifferenceSize": 0.5,  # the α that is drawn as wide as the end of a scale of differences
    "scaleEnds": [float(f"{step}e{power}") for power in range(-4, 9) for step in (1, 2, 5)],
    "fewestDigits": 2,
    "logSlack": 1e-6,  # so that 0.1 in float32 counts as 0.1
    "nodeValueDigits": 3,
    "storedAlphaOne": 65535,  # an epoch's α is sent as a 16-bit share of this
    # Nodes. Their radius, in marks, is a constant over the root of their number.
    "wholeRadius": 0.3,
    "focusRadius": 0.24,
    "largestRadius": 0.08,
    "atomRadius": 0.25,  # however many there are
    "smallestRadius": 0.5,  # in pixels, as are the next two
    "speck": 0.9,  # a smaller node lies under the edges
    "lettered": 5.5,  # from this radius the largest halos show their α
    "haloReach": 0.3,  # in marks, when the read-out's α is 1
    "atomHaloReach": 0.9,
    # Fitting a scene into a panel
    "smallestSpan": 0.4,  # in the scene's units, so that a row of nodes has some height
    "largestMarkScale": 0.6,  # of the side
    "bareMargin": 8,  # where there are no names
    "nameMargin": 0.065,  # of the side, besides the names' lines
    "wholeMargin": 1.4,  # at least, in the radii that nodes would have if a mark were the side
    "focusMargin": 0.8,
    "widthPerSideMargin": 3.7,  # a crowded ring's names get at most this part of the width
    "numberLetters": 8,  # the room after such a name for its number
    "moleculePadding": [1.9, 1.5],  # in bond lengths, across and up
    "longestBond": 110,
    # A sentence's line
    "linePlans": [dict(zip(_PLAN_PARTS, plan, strict=True)) for plan in _LINE_PLANS],
    "widestDownwards": 1.6,  # the width over the height of a panel that it may run down
    "lineMargin": 0.018,  # at each end, of the room along it
    "largestWordFont": 36,
    "smallestTagFont": 11,
    "tagSize": 0.47,  # in the words' font size, as are the next four
    "wordSpace": 0.5,
    "tierGap": 1.0,
    "wordRadius": 0.7,
    "arcNumberSize": 0.68,
    "leastWordStep": 0.7,  # of the mean step from word to word
    "widestStretch": 1.6,  # of the line, to fill its panel
    # Its arcs
    "arcWidth": 0.15,  # in marks, when α is 1. In pixels that is
    "arcWidthPerStep": 0.36,  # this much of the mean step,
    "leastArcWidth": 5,  # and this much more,
    "arcWidthPerDepth": 0.085,  # but at most this much of the room across the line
    "wordLoopRadius": 0.13,  # in that width, as are the next two
    "wideFootStep": 0.55,  # between the arcs that leave one word
    "tipFootStep": 0.2,
    "feetShare": 0.36,  # of the way to the next word, that those arcs may stand on
    "wordLoopWidth": 0.6,  # of an arc's with the same α, to keep the ring small
    "arcGap": 3,  # between the words and the arcs
    "arcRisePower": 0.6,  # an arc's height grows as this power of its span,
    "steepestArc": 1.25,  # up to so many spans
    "arcSteps": 32,
    "arcNumberSteps": [16, 12, 20, 9, 23],  # tried in turn
    "arcOpacity": 0.9,
    "fadedOpacity": 0.3,  # of the arcs that are not the focus's
    # Type
    "font": 14,  # of titles
    "titleHeight": 1.6,  # in font sizes, as are the next three
    "lineHeight": 1.3,
    "labelHalfHeight": 0.55,
    "letterWidth": 0.56,
    "lastNarrowLetter": 0x2E80,  # from here on, letters are as wide as high
    "smallestFont": 12,
    "largestFont": 16,
    "sidePerFont": 22,
    "crowdedSidePerFont": 28,
    # Which labels there is room for
    "sideForNames": 170,
    "stripForNames": [240, 120],  # or this width with this side
    "fewNodes": 12,  # a whole graph of no more keeps a margin for names
    "crowdedRing": 10,  # past this, a number stands with its name and not beside its edge
    "roomPerName": 4000,  # square pixels for each node
    "roomPerNumber": 7000,  # square pixels for each edge of a whole graph
    "haloNumbers": 3,  # on the largest halos, if they pass the next two
    "haloNumberTone": 0.25,
    "haloNumberSize": 0.08,
    # Where labels go
    "labelPadding": 1,
    "nameGapRadii": 1.3,  # from a node's centre to its name,
    "nameGapPixels": 2,  # and this much more
    "level": 0.01,  # a direction with less of a rise or run has none
    "columnStep": 1.2,  # in font sizes, between the names of a crowded ring
    "numberStops": [0.5, 0.35, 0.65],  # tried in turn, along an edge
    "compass": [
        [0, 1],
        [0, -1],
        [1, 0],
        [-1, 0],
        [0.7, 0.7],
        [-0.7, -0.7],
        [-0.7, 0.7],
        [0.7, -0.7],
    ],
    "nearby": 1.3,  # in marks: a halo's number keeps away from the nodes that are so near
    "crowdingSteps": 7.3,  # directions that are about as free keep the compass's order
    "letterReach": 0.3,  # from the middle of an atom's letters, in their font size
    # Letters that a name is cut to
    "nameLengths": [24, 14, 9],  # tried in turn
    "nameTail": 3,  # kept from its end
    "lookNameLength": 30,
    "textLength": 80,
}
