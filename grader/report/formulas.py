"""LaTeX as MathML that can wrap. A browser never breaks a formula, so it gets the formula in pieces."""

import html
from xml.etree.ElementTree import Element, SubElement, tostring

from latex2mathml.converter import convert_to_element

# The operators before which a line may break, those that bind least first.
_OPERATORS = (set("=≠<>≤≥≈≡→⇒⇔"), set("+\u2212±"), set("·⋅\xd7"))
_SHORT_ROW = 8  # elements; so few always fit, as in an index or an exponent


def mathml(latex: str, display: str) -> str:
    """`display` is `inline` or `block`. The classes `formula` and `terms` let the style wrap the pieces."""
    math = convert_to_element(latex, display=display)
    for element in math.iter():
        # The library writes characters as entities, and does not escape the rest.
        element.text = element.text and html.unescape(element.text)
    (row,) = math
    for inner in [*row.findall(".//mrow"), *row.findall(".//mstyle")]:
        _group_terms(inner)
    formula = Element("span", {"class": f"formula {display}"})
    formula.extend(_piece(piece, display) for piece in _split(list(row)))
    return tostring(formula, "unicode", short_empty_elements=False)


def _piece(row: list[Element], display: str) -> Element:
    """Nested, so that a line breaks inside a piece only if that piece fits on no line."""
    pieces = _split(row)
    if len(pieces) == 1:
        math = Element("math", displaystyle="true" if display == "block" else "false")
        math.extend(row)
        return math
    span = Element("span")
    span.extend(_piece(piece, display) for piece in pieces)
    return span


def _group_terms(row: Element) -> None:
    """Lets a long row wrap inside a fraction, a root or brackets that grow."""
    start, end = 0, len(row)
    if end <= _SHORT_ROW:
        return
    if row[0].get("fence") and row[-1].get("fence"):
        start, end = 1, end - 1
    terms = Element("mrow", {"class": "terms"})
    for piece in _split(row[start:end]):
        SubElement(terms, "mrow").extend(piece)
    if len(terms) > 1:
        row[start:end] = [terms]
        for term in terms:
            _group_terms(term)


def _split(row: list[Element]) -> list[list[Element]]:
    """Cuts a row at all of its best places to break: outside brackets, and at what binds least."""
    costs: dict[int, tuple[int, int]] = {}
    depth = 0
    for index, element in enumerate(row):
        if index and (binding := _binding(row[index - 1], element)) is not None:
            costs[index] = (depth, binding)
        text = "".join(element.itertext())
        depth += sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
    lowest = min(costs.values(), default=None)
    pieces: list[list[Element]] = [[]]
    for index, element in enumerate(row):
        if index in costs and costs[index] == lowest:
            pieces.append([])
            if any(element.text in operators for operators in _OPERATORS):
                # At the start of a piece, it would be taken for a sign and lose its spacing.
                element.set("form", "infix")
        pieces[-1].append(element)
    return pieces


def _binding(before: Element, element: Element) -> int | None:
    """How tightly two neighbours hold together, or None if no line may break between them."""
    if before.tag == "mspace" and (before.get("linebreak") or before.get("width") in ("1em", "2em")):
        return 0
    for binding, operators in enumerate(_OPERATORS, 1):
        if element.text in operators:
            return binding
    return None
