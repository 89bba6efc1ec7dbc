"""Bracketed trees, as in the Penn Treebank: the leaves are the sentence, and their labels its parts of speech.

Where the root's label is a number, as in the Stanford Sentiment Treebank, it is the sentence's `label`.
"""

import re
from collections.abc import Iterator

from ctxviz.data.files import File
from ctxviz.data.formats.tagged import MOST_TOKENS, Token, tagged_sentence

NAME = "bracketed trees"
# A word with its label in brackets, an opening bracket with any label, a closing one, or a word by itself.
# A no-break space is part of a word, as in 8 1/2.
_PIECE = re.compile(r"\(\s*+([^\s()]++)\s++([^ \t\n()]++)\s*+\)|\(\s*+([^\s()]*+)|\)|([^\s()][^ \t\n()]*+)")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def recognises(file: File, head: str) -> bool:
    if not re.match(r"\s*+\(\s*+[^\s()]*+\s*+\(", head):
        return False
    leaves = re.findall(r"\(\s*+[^\s()]++\s++[^\s()]++\s*+\)", head)
    return 4 * len(leaves) > len(re.findall(r"[^\s()]+", head))


def read_text(file: File, language: str) -> Iterator[str]:
    depth = trees = 0
    tokens: list[Token] = []
    section = None
    text = file.text()
    lacks_brackets = text.count("(") > text.count(")")
    for piece in _PIECE.finditer(text):
        label, leaf, opened, bare = piece.groups()
        is_opening = piece[0][0] == "("
        # A tree that is never closed would take in all later ones, so it ends at a line that is not indented.
        if is_opening and (not depth or (lacks_brackets and text[piece.start() - 1] == "\n")):
            if tokens:
                yield tagged_sentence(tokens, section)
            depth, tokens, trees, root = 0, [], trees + 1, label or opened
            section = {"label": root, "tree": str(trees)} if root.isdigit() else None
        if not (word := leaf or bare):
            depth = depth + 1 if is_opening else max(depth - 1, 0)
        elif label != "-NONE-" and (leaf or depth):  # not a trace, which nobody wrote, or a remark between trees
            if len(tokens) == MOST_TOKENS:
                yield tagged_sentence(tokens, section)
                tokens = []
            form = _BRACKETS.get(word, word.replace("\\/", "/").replace("\\*", "*"))
            tokens.append(Token(form[:200], {"pos": label} if label and not label.isdigit() else {}))
    if tokens:
        yield tagged_sentence(tokens, section)
