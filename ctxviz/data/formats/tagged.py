"""What the formats with a tag on each token share."""

import io
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

from ctxviz.data import limits
from ctxviz.data.building import Use, dataset_of
from ctxviz.data.dataset import Dataset, Problem
from ctxviz.data.files import File
from ctxviz.runtime.errors import CtxvizError


class Token(NamedTuple):
    text: str
    use: Use | None = None  # its word and tags, if it is a target
    space_after: bool = True


class TaggedText:
    """Collects sentences of tokens as uses."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._uses: list[Use] = []
        self._sentences = 0

    def add(self, tokens: list[Token], document: str, label: str) -> None:
        self._sentences += 1
        sentence = "".join(token.text + " " * token.space_after for token in tokens).rstrip()
        if reason := limits.too_long(sentence, sum(token.use is not None for token in tokens)):
            self.problems.append(Problem(label, reason))
            return
        place = {"sentence": sentence, "document": document, "sentence_number": self._sentences}
        start = 0
        for text, use, space_after in tokens:
            if use is not None and text:
                self._uses.append({**use, **place, "start": start, "end": start + len(text)})
            elif use is not None:
                self.problems.append(Problem(label, f"the target {use['word']!r} has no text"))
            start += len(text) + space_after

    def dataset(self, credit: str) -> Dataset:
        return dataset_of(self._uses, self.problems, credit)


def xml_sentences(file: File, tag: str) -> Iterator[tuple[Element, list[Element]]]:
    """Each element with this tag, and its ancestors from the root down."""
    from defusedxml import DefusedXmlException, ElementTree

    text = file.text().lstrip()
    # Only a document type can declare entities, and the parser that refuses them takes twice as long.
    parse = ElementTree.iterparse if "<!DOCTYPE" in text else iterparse
    ancestors: list[Element] = []
    try:
        with io.StringIO(text) as stream:
            for event, element in parse(stream, events=("start", "end")):
                if event == "start":
                    ancestors.append(element)
                    if len(ancestors) > limits.XML_DEPTH:
                        raise CtxvizError(
                            f"{file.path} nests elements more than {limits.XML_DEPTH} deep, the limit. "
                            "Check that it is the file you meant."
                        )
                elif ancestors.pop().tag == tag:
                    yield element, ancestors
                    element.clear()
    except ParseError as error:
        raise CtxvizError(f"{file.path} is not well-formed XML: {error}. Correct it, or get a new copy.") from error
    except DefusedXmlException as error:
        raise CtxvizError(
            f"{file.path} declares XML entities, which are not read. Write out their text and remove them."
        ) from error


def element_text(element: Element) -> str:
    return (element.text or "").strip()
