"""A word processor's character in a file's syntax is named, with its line and the fix."""

import re

import pytest

import kit
from kit.catalog.typography import GROUP_BY_CHARACTER

HEADER = 'system = "alternating"\n# A comment’s “quotes” – and\xa0spaces – are legal.\n'
FOOTER = '\n[[party]]\nname = "Ka’el"\n\n[[foes]]\nname = "“Orc”"\n'


@pytest.fixture
def write_file(tmp_path):
    def write(lines, newline="\n"):
        path = tmp_path / "file.toml"
        path.write_text(HEADER + lines + FOOTER, encoding="utf-8", newline=newline)
        return path

    return write


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("load", [kit.encounter, kit.Course])
@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("title = “Duel”", 'line 3, column 9 has a curly quote (U+201C). Replace it with a'),
        ('title = "Duel”', "line 3, column 14 has a curly quote"),
        ('title = "A’s, B’s, C’s, D’s, E’s, F’s”', "line 3, column 38 has a curly quote"),
        ("title = ‘Duel’", "line 3, column 9 has a curly quote (U+2018)"),
        ("title = 'Duel’", "line 3, column 14 has a curly quote (U+2019)"),
        ("title = „Duel“", "line 3, column 9 has a curly quote"),
        ("“title” = 1", "line 3, column 1 has a curly quote"),
        ('bots = { party = "random”, foes = "random" }', "line 3, column 25 has a curly quote"),
        ("about = “””\nText.”””", "line 3, column 9 has a curly quote"),
        ('about = """\nIt’s text.”””', "line 4, column 11 has a curly quote"),
        ('about = """\nText."””\ntitle = """Duel"""', "line 4, column 7 has a curly quote"),
        ('about = """\\\xa0\nText."""', "line 3, column 13 has a no-break space"),
        ("round\xa0=\xa01", "line 3, column 6 has a no-break space (U+00A0). Replace it with an"),
        ('title = "“Duel”"\xa0', "line 3, column 17 has a no-break space"),
        ("\u2003round = 1", "line 3, column 1 has a typographic space"),
        ("round = \u200b\u200b1", "line 3, column 9 has an invisible character (U+200B). Delete"),
        ("round = –1", "line 3, column 9 has a typographic dash (U+2013). Replace it with a"),
        ("round = 1\vround_cap = 9", "line 3, column 10 has a non-standard line break"),
        ("round = 1\rround_cap = 9", "line 3, column 10 has a non-standard line break (U+000D)"),
        ("round ＝ 1", "line 3, column 7 has a full-width symbol (U+FF1D). Replace it with =."),
    ],
)  # fmt: skip
def test_error_names_the_character_line_and_fix(write_file, load, lines, expected, newline):
    with pytest.raises(kit.BadFile, match=re.escape(f"file.toml: {expected}")):
        load(write_file(lines, newline))


@pytest.mark.parametrize(
    "lines",
    [
        'title = "It’s “a”\xa0duel\u200b" oops',
        'title = "It’s a duel',
        "title = Bob’s duel",
        "round = # “one”\u200b",
        'title = "“A”"\ntitle = "“B”"',
    ],
)
def test_character_in_a_string_or_comment_is_not_blamed(write_file, lines):
    with pytest.raises(kit.BadFile, match="this is not valid TOML"):
        kit.encounter(write_file(lines))


def test_characters_stay_legal_inside_strings(write_file):
    expected = (
        "a" + "".join(character for character in GROUP_BY_CHARACTER if character >= " ") + "z"
    )
    assert kit.encounter(write_file(f'about = "{expected}"')).about == expected
