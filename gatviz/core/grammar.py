"""Everyday words for the parts of speech and the roles of Universal Dependencies."""

import numpy as np

from gatviz.core.arrays import Array

# Each code's word, and its plural.
PARTS_OF_SPEECH = {
    "ADJ": ("adjective", "adjectives"),
    "ADP": ("preposition", "prepositions"),
    "ADV": ("adverb", "adverbs"),
    "AUX": ("auxiliary verb", "auxiliary verbs"),
    "CCONJ": ("conjunction", "conjunctions"),
    "DET": ("determiner", "determiners"),
    "INTJ": ("interjection", "interjections"),
    "NOUN": ("noun", "nouns"),
    "NUM": ("numeral", "numerals"),
    "PART": ("particle", "particles"),
    "PRON": ("pronoun", "pronouns"),
    "PROPN": ("proper noun", "proper nouns"),
    "PUNCT": ("punctuation mark", "punctuation marks"),
    "SCONJ": ("subordinator", "subordinators"),
    "SYM": ("symbol", "symbols"),
    "VERB": ("verb", "verbs"),
    "X": ("other word", "other words"),
}
POSTPOSITION = ("postposition", "postpositions")  # ADP, in a language such as Japanese
ROLES = {
    "acl": "noun's clause",
    "advcl": "adverbial clause",
    "advmod": "adverbial",
    "amod": "describes a noun",
    "appos": "apposition",
    "aux": "helps a verb",
    "case": "marks a noun",
    "cc": "joins",
    "ccomp": "clause as object",
    "clf": "classifier",
    "compound": "compound",
    "conj": "joined on",
    "cop": "copula",
    "csubj": "clause as subject",
    "dep": "other role",
    "det": "determines a noun",
    "discourse": "filler",
    "dislocated": "dislocated",
    "expl": "dummy subject",
    "fixed": "fixed phrase",
    "flat": "part of a name",
    "goeswith": "part of a word",
    "iobj": "indirect object",
    "list": "list item",
    "mark": "marks a clause",
    "nmod": "noun's modifier",
    "nsubj": "subject",
    "nummod": "counts a noun",
    "obj": "object",
    "obl": "circumstance",
    "orphan": "left by a gap",
    "parataxis": "side clause",
    "punct": "punctuation",
    "reparandum": "slip",
    "root": "main word",
    "vocative": "addressee",
    "xcomp": "complement",
}


def words_for_kinds(
    codes: tuple[str, ...], kinds: Array, senders: Array, receivers: Array
) -> list[tuple[str, str]]:
    """For each part of speech of a text. One that is not a known code keeps its own name."""
    words = [PARTS_OF_SPEECH.get(code, (code, code)) for code in codes]
    if "ADP" in codes:
        adposition = codes.index("ADP")
        steps = (senders - receivers)[kinds[senders] == adposition]
        if np.sign(steps).sum() > 0:  # most come after the word that they belong to
            words[adposition] = POSTPOSITION
    return words
