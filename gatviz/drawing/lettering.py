"""Text whose width is known beforehand, because it is set in a face that every system has."""

import unicodedata

from gatviz.drawing.sizes import SIZES

# All three have the same widths.
FAMILY = "Arial,Helvetica,Liberation Sans,sans-serif"
# In thousandths of the font's size.
_LETTERS_BY_WIDTH = {
    191: "'", 222: "ijl‘’", 260: "|", 278: " !,./:;I[\\]ft", 333: "()-`r{}“”", 355: '"', 389: "*",
    469: "^", 500: "Jcksvxyz", 556: "#$0123456789?L_abdeghnopqu–", 584: "+<=>~−", 611: "FTZ",
    667: "&ABEKPSVXY", 722: "CDHNRUw", 778: "GOQ", 833: "Mm", 889: "%", 944: "W", 1015: "@…—",
}  # fmt: skip
_WIDTHS = {letter: width / 1000 for width, same in _LETTERS_BY_WIDTH.items() for letter in same}
OTHER_LETTER_WIDTH = 0.65


def text_width(text: str) -> float:
    """In font sizes. An accent adds nothing to its letter."""
    letters = unicodedata.normalize("NFD", text)
    return round(sum(_letter_width(each) for each in letters if not unicodedata.combining(each)), 3)


def _letter_width(letter: str) -> float:
    if ord(letter) > SIZES["lastNarrowLetter"]:
        return 1.0
    return _WIDTHS.get(letter, OTHER_LETTER_WIDTH)


def lettered(markup: str) -> str:
    """For Plotly. The face is on the text itself, since the viewer restyles a trace's font."""
    return f'<span style="font-family:{FAMILY}">{markup}</span>'
