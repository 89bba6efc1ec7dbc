"""Bracketed trees, as in the Penn Treebank: the leaves are the sentence, and their labels its parts of speech.

Where the root's label is a number, as in the Stanford Sentiment Treebank, it is the sentence's `label`.
"""

import re
from collections.abc import Iterator

from ctxviz.data.files import File
from ctxviz.data.formats.tagged import MOST_TOKENS, Token, tagged_sentence

NAME = "bracketed trees"
_PIECE = re.compile(r"\(([^\s()]+) +([^ \t\n()]+) *\)|\((\d+(?![^\s(]))?|\)")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def recognises(file: File, head: str) -> bool:
    return bool(re.match(r"\s*\([^\s()]*\s*\(", head)) and 4 * len(re.findall(r"\([^\s()]+ [^\s()]+\)", head)) > len(
        head.split()
    )


def read_text(file: File, language: str) -> Iterator[str]:
    depth = trees = 0
    tokens: list[Token] = []
    section = None
    for piece in _PIECE.finditer(file.text()):
        label, leaf, number = piece.groups()
        if not depth and piece[0] != ")":
            trees, root = trees + 1, label or number or ""
            section = {"label": root, "tree": str(trees)} if root.isdigit() else None
        if not leaf:
            depth = max(depth + (-1 if piece[0] == ")" else 1), 0)
        elif label != "-NONE-":  # a trace, which nobody wrote
            form = _BRACKETS.get(leaf, leaf.replace("\\/", "/").replace("\\*", "*"))
            tokens.append(Token(form[:200], {} if label.isdigit() else {"pos": label}))
        if tokens and (not depth or len(tokens) == MOST_TOKENS):
            yield tagged_sentence(tokens, section)
            tokens = []
    if tokens:
        yield tagged_sentence(tokens, section)
