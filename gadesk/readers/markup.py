"""Tables that were copied out of a chat, a paper or a program, without the marks that draw them."""

import re

_LONGEST = 5_000_000
"""A longer text was written by a program, and is spared the search."""
_FENCE = re.compile(r"\s*(```|~~~)[\w -]*")
_TABULAR = re.compile(r"\s*\\(begin|end)\{(tabular[x*]?|longtable|array|[pbv]?matrix)\}.*")
_RULE = re.compile(r"(?=.*(?:[-=─━═]{3}|\|\s*:?-+:|\|\s*:-|\|-+\|))[-=+|: \t\u2500-\u257f]+")
_LATEX_RULE = re.compile(r"\\(hline|(top|mid|bottom)rule|c(midrule|line)(\(\w*\))?\{[^}]*\})|\\\\(\[\w*\])?")
_LATEX_STYLE = re.compile(r"\\(?:text\w*|math\w+|emph)\{([^{}]*)\}")
_LATEX_SIGNS = {r"\&": "&", r"\%": "%", r"\$": "$", r"\_": "_", r"\infty": "inf", r"\,": "", "{,}": ","}
_EMPHASIS = re.compile(r"(\*\*|__|`)([^|*`]+)\1")
_CODE_COMMENT = re.compile(r"(#|//|%).*")
_LITERAL = re.compile(
    r"(?:[\w\[\] .\"']{1,80}(?:=|<-|:)\s*)?(?:[\w.]{1,20}\(\s*)?[\[{](?P<rows>.*)[\]}]\s*(?:,[\w =.]*)?\)?;?",
    re.DOTALL,
)
_INNER_ROW = re.compile(r"[\[{(]([^\[\]{}()]*)[\]})]")
_LONGEST_LINE = 200
_NAMED_POINT = re.compile(
    r"""\s*["']?([^\W\d][^"':=()\[\]]*?)["']?\s*[:=]?\s*[(\[]\s*([-+\d.]+),\s*([-+\d.]+)\s*[)\]],?\s*"""
)
_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|nan)", re.IGNORECASE)


def without_markup(text: str) -> str:
    """Each row stays on its line, so that messages can name it. Prose around a table becomes comments."""
    if len(text) > _LONGEST:
        return text
    if "```" in text or "~~~" in text:
        text = "\n".join(line for line, _ in _blocks(text, _FENCE))
    if "\\begin{" in text:
        text = "\n".join(_latex_row(line) if inside else line for line, inside in _blocks(text, _TABULAR))
    if re.search(r"---|===|[|\u2500-\u257f]", text[:20_000]):
        text = "\n".join(map(_undrawn, text.split("\n")))
    return _rows_of_literal(text) or _named_points(text) or text


def _named_points(text: str) -> str:
    """If the text only gives points by name, as in `'A': (0, 5),`, a name and two numbers a line."""
    rows = []
    for line in text.split("\n"):
        found = _NAMED_POINT.fullmatch(line) if len(line) < _LONGEST_LINE else None
        if not found and not re.fullmatch(r"\s*(\w+\s*=\s*)?[{}]?;?\s*", line[:_LONGEST_LINE]):
            return ""
        rows.append("\t".join(found.groups()) if found else "")
    return "\n".join(rows) if sum(map(bool, rows)) > 2 else ""


def _blocks(text: str, border: re.Pattern[str]) -> list[tuple[str, bool]]:
    """Each line, and whether it lies between two borders. With a border missing, all lines do."""
    lines = text.split("\n")
    borders = [bool(border.fullmatch(line)) for line in lines]
    if not any(borders):
        return [(line, False) for line in lines]
    is_paired = sum(borders) % 2 == 0
    inside = not is_paired
    found = []
    for line, is_border in zip(lines, borders, strict=True):
        if is_border:
            inside = not inside if is_paired else True
        if is_border or not line.strip():
            found.append(("", False))
        else:
            found.append((line if inside else f"# {line}", inside))
    return found


def _latex_row(line: str) -> str:
    line = _LATEX_STYLE.sub(r"\1", _LATEX_RULE.sub("", line))
    line = re.sub(r"(?<!\\)&", "\t", re.sub(r"(?<!\\)(\$|%.*)", "", line))
    for sign, meaning in _LATEX_SIGNS.items():
        line = line.replace(sign, meaning)
    return line


def _undrawn(line: str) -> str:
    if _RULE.fullmatch(line):
        return ""
    line = re.sub("[│┃║]", "|", line)
    return _EMPHASIS.sub(r"\2", line) if line.count("|") > 1 else line


def _rows_of_literal(text: str) -> str:
    """If the text is one matrix as Python, NumPy, MATLAB, C or JSON write it, its rows."""
    if not re.search(r"[\[{]", text[:2000]):
        return ""
    code = _CODE_COMMENT.sub("", text)
    found = _LITERAL.fullmatch(code.strip())
    if not found:
        return ""
    inner = re.sub(r"\b(np|numpy|math)\.|float\(['\"](inf)['\"]\)", r"\2", found["rows"])
    rows = _INNER_ROW.findall(inner)
    if rows and _INNER_ROW.sub("", inner).strip(", \t\n"):
        return ""
    if not rows:  # In MATLAB a line's end parts rows too, but a list in Python may simply be wrapped.
        rows = re.split(r"[;\n]", re.sub(r"(\.\.\.|,) *\n", " ", inner))
    cells = [row.replace(",", " ").split() for row in rows if row.strip()]
    is_numeric = all(_NUMBER.fullmatch(cell) for row in cells for cell in row)
    if len(cells) < 2 or len({len(row) for row in cells}) > 1 or not is_numeric:
        return ""
    start = re.search(r"[\[{][\s\[{(]*[-+.\d]", code)
    return "\n" * code.count("\n", 0, start.end() if start else 0) + "\n".join(map(" ".join, cells)) + "\n"
