"""Explain a TOML syntax error that a word processor's character caused."""

import re
from collections.abc import Callable
from tomllib import TOMLDecodeError

# Each group: its characters, their description, the ASCII replacement and the fix.
CHARACTER_GROUPS = (
    ("“”„‟«»″＂", "a curly quote", '"', 'Replace it with a straight quote (").'),
    ("‘’‚‛‹›′´＇", "a curly quote", "'", "Replace it with a straight quote (')."),
    ("\xa0\u2007\u202f", "a no-break space", " ", "Replace it with an ordinary space."),
    (
        "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u205f\u3000",
        "a typographic space",
        " ",
        "Replace it with an ordinary space.",
    ),
    ("\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", "an invisible character", "", "Delete it."),
    ("‐‑‒–—−", "a typographic dash", "-", "Replace it with a hyphen (-)."),
    ("\r\v\f\x85\u2028\u2029", "a non-standard line break", "\n", "Replace it with a newline."),
    *(
        (chr(ord(symbol) + 0xFEE0), "a full-width symbol", symbol, f"Replace it with {symbol}.")
        for symbol in "=,:[]{}#"
    ),
)
GROUP_BY_CHARACTER = {character: group for group in CHARACTER_GROUPS for character in group[0]}
TO_ASCII = str.maketrans({character: group[2] for character, group in GROUP_BY_CHARACTER.items()})
# Three quotes are one candidate, because they delimit a multi-line string only together.
CANDIDATE = re.compile(
    f"""(?!\"{{3}}|'{{3}})(?:["“”]{{3}}|['‘’]{{3}})|[{"".join(GROUP_BY_CHARACTER)}]"""
)
MAX_ATTEMPTS = 5  # each one parses the text again

type Parser = Callable[[str], object]


def describe_typographic_error(text: str, parse: Parser) -> str | None:
    """Return the line, cause and fix if a typographic character makes `parse(text)` fail.

    A character is the cause only if `parse` gets further with its ASCII replacement. So one inside
    a string or a comment is not blamed for an unrelated error.
    """
    # Without a later apostrophe, tomllib reports an unclosed 'string' at the end of the text.
    text = text.replace("\r\n", "\n") + "\n# '"
    error_index = find_error_index(text, parse)
    line_start = text.rfind("\n", 0, error_index) + 1
    line_end = text.find("\n", error_index) % (len(text) + 1)
    candidates = [
        match
        for match in CANDIDATE.finditer(text, 0, line_end)
        if match.start() >= line_start or len(match[0]) > 1
    ]
    candidates.sort(key=lambda match: abs(match.start() - error_index))
    for match in candidates[:MAX_ATTEMPTS]:
        replacement = match[0].translate(TO_ASCII)
        new_index = find_error_index(
            text[: match.start()] + replacement + text[match.end() :], parse
        )
        if new_index >= match.start():
            new_index += len(match[0]) - len(replacement)
        if new_index > error_index:
            return format_error(text, match)
    return None


def find_error_index(text: str, parse: Parser) -> int:
    """Return the index of the first syntax error, or an index past the end if there is none."""
    try:
        parse(text)
    except TOMLDecodeError as error:
        return error.pos
    except ValueError, RecursionError:  # a size limit, which has no position
        return 0
    return len(text) + 1


def format_error(text: str, match: re.Match[str]) -> str:
    index = next(i for i in range(*match.span()) if text[i] in GROUP_BY_CHARACTER)
    _, description, _, fix = GROUP_BY_CHARACTER[text[index]]
    line, column = text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index)
    return (
        f"line {line}, column {column} has {description} (U+{ord(text[index]):04X}). {fix} "
        "Word processors insert such characters, so edit the file in a plain-text editor."
    )
