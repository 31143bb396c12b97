"""Parsing, text forms, limits and exact distributions of dice expressions."""

import pickle
import random
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

import pytest

import kit
from kit.engine import (
    Dice,
    add_dice,
    compute_distribution,
    parse_check,
    parse_dice,
    parse_expression,
)

D4, D6, FATE = range(1, 5), range(1, 7), (-1, 0, 1)


def compute_exact_probabilities(roll):
    die = compute_distribution(roll)
    return {total: Fraction(weight, die.denominator()) for total, weight in die.items()}


@pytest.mark.parametrize(
    ("text", "dice", "calculate_total"),
    [
        ("d4 + d6 - 1", [D4, D6], lambda a, b: a + b - 1),
        ("3 - (d4 - 2d6)", [D4, D6, D6], lambda a, b, c: 3 - a + b + c),
        ("4d6kh3", [D6] * 4, lambda *faces: sum(faces) - min(faces)),
        ("4d6dl1", [D6] * 4, lambda *faces: sum(faces) - min(faces)),
        ("4d4dh1", [D4] * 4, lambda *faces: sum(faces) - max(faces)),
        ("4d4kl2", [D4] * 4, lambda *faces: sum(sorted(faces)[:2])),
        ("2d6kl1 + d4", [D6, D6, D4], lambda a, b, c: min(a, b) + c),
        ("2d4r1", [D4] * 4, lambda a, b, c, d: (b if a == 1 else a) + (d if c == 1 else c)),
        ("2d4r<3kh1", [D4] * 4, lambda a, b, c, d: max(b if a < 3 else a, d if c < 3 else c)),
        ("d6r<=6", [D6, D6], lambda a, b: b),
        ("d%", [range(1, 101)], lambda a: a),
        ("4dF + 1", [FATE] * 4, lambda *faces: sum(faces) + 1),
        ("3dFkh2", [FATE] * 3, lambda *faces: sum(faces) - min(faces)),
        ("5d6cs>=5", [D6] * 5, lambda *faces: faces.count(5) + faces.count(6)),
        ("3d6cs<3 - 2d4cs=1", [D6] * 3 + [D4] * 2,
         lambda *faces: sum(face < 3 for face in faces[:3]) - faces[3:].count(1)),
        ("max(1, d6 - d4, 2d4kl1)", [D6, D4, D4, D4], lambda a, b, c, d: max(1, a - b, min(c, d))),
        ("min(d6, 3) * d4", [D6, D4], lambda a, b: min(a, 3) * b),
        ("-d6 / 2 - d4 / 3", [D6, D4], lambda a, b: -a // 2 - b // 3),
        ("d6 / (d4 - 2)", [D6, D4], lambda a, b: 0 if b == 2 else a // (b - 2)),
    ],
)  # fmt: skip
def test_distribution_matches_exhaustive_enumeration(text, dice, calculate_total):
    totals = Counter(calculate_total(*faces) for faces in product(*dice))
    expected = {total: Fraction(count, prod(map(len, dice))) for total, count in totals.items()}
    roll = kit.parse_dice(text)
    assert compute_exact_probabilities(roll) == expected
    assert roll.distribution == {total: float(value) for total, value in expected.items()}
    assert roll.mean == pytest.approx(sum(total * value for total, value in expected.items()))


@pytest.mark.parametrize(
    ("text", "calculate_total"),
    [
        ("2d4!", lambda a, b: sum(a + b)),
        ("2d4!kh1", lambda a, b: max(sum(a), sum(b))),
        ("2d4!cs>=3", lambda a, b: sum(face >= 3 for face in a + b)),
    ],
)
def test_exploding_distribution_matches_enumeration_to_ten_extra_rolls(text, calculate_total):
    sequences = [(4,) * length + (face,) for length in range(11) for face in (1, 2, 3)]
    expected = Counter()
    for first, second in product([*sequences, (4,) * 11], repeat=2):
        expected[calculate_total(first, second)] += Fraction(1, 4 ** len(first + second))
    assert compute_exact_probabilities(parse_dice(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        ("1 + D8 + 1 d 6 − 2", "d8+d6-1"),
        ("2D20KH", "2d20 (highest)"),
        ("4 + 2d20 (Lowest)", "2d20 (lowest)+4"),
        ("4d6 k3", "4d6kh3"),
        ("4d6dl", "4d6kh3"),
        ("4d6dh1", "4d6kl3"),
        ("2d6kh2", "2d6"),
        ("3d6 × 10", "3d6*10"),
        ("3d6x10", "3d6*10"),
        ("2d6 ÷ 2", "2d6/2"),
        ("0 - d6 / 2", "-(d6/2)"),
        ("2d6ro<=2", "2d6r<=2"),
        ("5d10k3!", "5d10!kh3"),
        ("4df", "4dF"),
        ("4D6 R1KH3 X 2", "4d6r1kh3*2"),
        ("2d10 CS>7", "2d10cs>7"),
        ("d%", "d100"),
        ("6d6 cs ≥ 5", "6d6cs>=5"),
        ("(1 + 2)d(2 * 3)", "3d6"),
        ("MAX(d4, 2)", "max(d4,2)"),
        ("-7 / 2", "-4"),
    ],
)
def test_notation_variants_have_one_text_form(text, expected_text):
    roll = parse_dice(text)
    assert str(roll) == expected_text
    assert parse_dice(expected_text) == roll == pickle.loads(pickle.dumps(roll))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("D20 + might", Dice(1, 20, 3)),
        ("weapon + might", Dice(1, 8, 4)),
        ("max(1, might - target.armor)", Dice(0, 1, 1)),
        ("(might)d(target.armor)kh", Dice(3, 12, 0, "highest")),
        ("(might - 4)d6cs>=5", Dice(0, 1, 0)),
        ("might / dex", Dice(0, 1, 0)),
        ("(might)d6cs>=(might + 2)", "3d6cs>=5"),
        ("2 * weapon - weapon", "2*(d8+1)-d8-1"),
    ],
)
def test_substitution_folds_constants(text, expected):
    values = {"might": 3, "dex": 0, "weapon": Dice(1, 8, 1), "target.armor": 12}
    assert parse_expression(text).substitute(values) == parse_dice(expected)


@pytest.mark.parametrize(
    ("values", "message"),
    [({"pool": 101}, "pool = 101: 101d6 is out of range"), ({"pool": Dice(1, 4)}, "cannot be dice"),
     ({}, "needs a value for “pool”")],
)  # fmt: skip
def test_substitution_rejects_invalid_values(values, message):
    with pytest.raises(ValueError, match=message):
        parse_expression("(pool)d6").substitute(values)


def test_names_are_distinct_and_never_read_as_dice():
    expression = parse_expression("Dex + damage * dex + dfense + x + maximum + target.défense")
    assert expression.names == ("Dex", "damage", "dex", "dfense", "x", "maximum", "target.défense")
    assert not expression.has_dice


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("6d6cs>=5 >= 2", ("6d6cs>=5", ">=", "2")),
        ("d20+might=target.armor", ("d20 + might", "==", "target.armor")),
        ("d6!=3", ("d6", "!=", "3")),
        ("d6!>=4", ("d6!", ">=", "4")),
        ("d% ≤ skill / 2", ("d100", "<=", "skill / 2")),
    ],
)
def test_check_has_two_sides_and_an_operator(text, expected):
    check = parse_check(text)
    assert tuple(map(str, check)) == expected
    assert parse_check(str(check)) == check


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_expression, "might d6", "write (might)d6, and to add write might + d6"),
        (parse_expression, "2 weapon", "To multiply, write 2 * weapon"),
        (parse_expression, "2damage", "To multiply, write 2 * damage"),
        (parse_expression, "2dmight", "write 2d(might)"),
        (parse_expression, "2d might", "Give the number of sides"),
        (parse_expression, "d6 might", "An operator such as + may be missing"),
        (parse_expression, "might * 1.5", "Numbers are whole"),
        (parse_expression, "floor(might / 2)", "The functions are min and max"),
        (parse_expression, "mİn(1, 2)", "is unexpected"),
        (parse_expression, "max(might)", "two or more values"),
        (parse_expression, "might / 0", "divides by 0"),
        (parse_expression, "(d6", "brackets do not match"),
        (parse_expression, "", "is empty"),
        (parse_expression, True, "neither text nor a whole number"),
        (parse_expression, "d20 + might >= 12", "“>= 12” is unexpected"),
        (parse_check, "6d6cs>=5", "has no comparison"),
        (parse_check, "d20 >=", "is incomplete"),
        (parse_check, "1 < d20 < 5", "“< 5” is unexpected"),
        (parse_dice, "d6 + might", "“might” is neither dice nor a number"),
        (parse_dice, "4d6d1", "write 4d6dl1"),
        (parse_dice, "6d6>=5", "write 6d6cs>=5"),
        (parse_dice, "4d6kh3kl2", "one of keep, drop"),
        (parse_dice, "4d6kh0", "keeps no dice"),
        (parse_dice, "2d6dl2", "keeps no dice"),
        (parse_dice, "d1!", "cannot explode"),
        (parse_dice, "(d4)d6", "cannot be dice"),
        (parse_dice, "60d6 + 41d4", "up to 100 dice"),
        (parse_dice, "+".join(["d2"] * 21), "in 20 terms"),
        (parse_dice, "d6 + 10000", "up to 9999"),
        (parse_dice, "d6 * 1000001", "up to 1,000,000"),
        (parse_dice, "d2 * 100000 * 100000", "up to 1,000,000,000"),
        (parse_dice, "d1000 * d1000 * d1000", "exact odds"),
        (parse_dice, "100d1000kh50", "exact odds"),
        (parse_dice, "3d1000kh2", "exact odds"),
        (parse_dice, "100d1000!", "exact odds"),
        pytest.param(parse_dice, "1+" * 100_000, "longer than 200", id="length"),
        (parse_dice, "(" * 11 + "d6" + ")" * 11, "more than 10 deep"),
    ],
)
def test_invalid_text_is_rejected_with_its_cause(parse, text, message):
    with pytest.raises(ValueError, match=r"^Cannot read the") as error:
        parse(text)
    assert message in str(error.value)


def generate_expression(rng, depth=0):
    """Return the text of a random expression, which is usually valid."""
    if depth > 2 or rng.random() < 0.35:
        modifiers = rng.sample(["kh2", "kl", "dl1", "!", "r1", "r<(a)", "cs>=3"], rng.randrange(3))
        term = f"{rng.choice(['', '2', '3', '(a)'])}d{rng.choice(['4', '6', 'F', '(b)'])}"
        return rng.choice([term + "".join(modifiers), term, "a", "b", str(rng.randrange(4))])
    form = rng.choice(["{}+{}", "{}-{}", "{}*{}", "{}/{}", "-({}-{})", "({})*-{}", "min({},{})"])
    return form.format(generate_expression(rng, depth + 1), generate_expression(rng, depth + 1))


def test_random_text_round_trips_or_raises_a_clear_value_error():
    rng, parsed_count = random.Random(1), 0
    tokens = [*"dDfF%!()+-*/x,.<>= 0169\0\n²٣İ−'_", "kh", "cs", "r", "min", "(highest)", "9999999"]
    for _ in range(3000):
        text = generate_expression(rng) + rng.choice(["", "", ">=d6"])
        for _ in range(rng.randrange(3)):
            index = rng.randrange(len(text) + 1)
            text = text[:index] + rng.choice(tokens) + text[index + rng.randrange(2) :]
        for parse in (parse_dice, parse_expression, parse_check):
            try:
                result = parse(text)
            except ValueError as error:
                assert type(error) is ValueError and str(error).startswith("Cannot read the ")
            else:
                assert parse(str(result)) == result
                parsed_count += 1
    assert parsed_count > 1000


def test_random_arithmetic_matches_python():
    rng, checked_count = random.Random(2), 0
    for _ in range(2000):
        text = generate_expression(rng)
        if "d" in text:
            continue
        values = {"a": rng.randint(-9, 9), "b": rng.randint(-9, 9)}
        try:
            expected = eval(text.replace("/", "//"), values.copy())
        except ZeroDivisionError:
            continue
        for expression in (parse_expression(text), parse_expression(str(parse_expression(text)))):
            assert expression.substitute(values) == Dice(0, 1, expected), text
        checked_count += 1
    assert checked_count > 300


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [("d8+2", "2d8+2"), ("d8+d6", "2d8+d6"), ("max(1,d6!-2)", "max(1,2d6!-2)"), ("3", "3")],
)
def test_add_dice_enlarges_the_first_term(text, expected_text):
    assert add_dice(parse_dice(text), 1) == parse_dice(expected_text)


def test_playing_with_plain_dice_imports_neither_lark_nor_icepool():
    program = """if True:
        import sys, kit
        for system in ("alternating", "action-points", "clash", "turn-effects"):
            kit.Game(f"{system}/skirmish", seed=1, bots="tactical")
        assert not {"lark", "icepool"} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", program], check=True)
