"""The f-strings of Python 3.12 mean the same on every version."""

import ast
import random
import time

import pytest

from grader.runner.syntax import BrokenBlock, statements

NAMES = {"x": 3, "w": 4, "d": {"a": "é", "(": "b"}, "xs": ["p", "q"]}
EXPRESSIONS = ['d["a"]', "d['(']", r"'\n'.join(xs)", "x != w", "x\n% w", "(lambda: '}')()", "x, w", '"#"']


def run(source):
    body = statements(source, 1, "s.py")
    for statement in body:
        if isinstance(statement, BrokenBlock):
            raise statement.error
    names = dict(NAMES)
    exec(compile(ast.Module(body, []), "s.py", "exec"), names)
    return names


def value_of(source):
    """The first f-string keeps Python 3.11 from reading the line by itself."""
    return run(f'value = (f"{{""}}", {source})[1]')["value"]


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ('f"{f"{f"{x}"}"}"', "3"),
        ('f"{d["a"] = }"', "d[\"a\"] = 'é'"),
        ('f"{d["a"]=:>2}{x=!s}"', 'd["a"]= éx=3'),
        ('f"{x # a "comment" }\n=}"', "x \n=3"),
        ('f"{x:{"*"}^{w:{"d"}}}"', "*3**"),
        ('f"{x:=3}{x!r }{x>=w}"', "  33False"),
        (r'f"\N{BULLET}\\N{x}\"{{{x}}}"', '•\\N3"{3}'),
        (r'Rf"\n\{x}\N{x}"', r"\n\3\N3"),
        ('f"""a"{x}""{x}\\\n"b"""', 'a"3""3"b'),
        ('"{x}" f"{x}" r"\\n" # c\n ""f\'\'""', "{x}3\\n"),
        ('f"{"a" "b"}".upper() if"a"else 0', "AB"),
        ('"+".join(f"{"a"}" for _ in xs)', "a+a"),
    ],
)
def test_the_meaning_of(source, value):
    assert value_of(source) == value


@pytest.mark.parametrize(
    "source",
    [
        *(
            'f"{}"',
            'f"{ # c\n}"',
            'f"{x"',
            'f"}"',
            'f"{x!z}"',
            'f"{x! r}"',
            'f"{x w}"',
            'f"a\n"',
            'f"{x)(x}"',
        ),
        *('f"{lambda: 1}"', 'f"{a for a in xs}"', 'f"{*xs}"', 'f"{x:{x:{x:{x}}}}"', r'f"\x{x}"', 'f"{x # }"'),
        *('b"" f"{x}"', 'print f"{x}"', 'f"{x}" := 1', 'f"{' * 150 + "x" + '}"' * 150),
    ],
    ids=lambda source: source[:20],
)
def test_a_syntax_error_stays_one(source):
    with pytest.raises(SyntaxError):
        value_of(source)


def drawn(draw, depth):
    """An f-string, and the value that `format` gives for it."""
    quote = draw.choice(['"', "'", '"""'])
    source = value = ""
    for _ in range(draw.randint(1, 3)):
        literal, meaning = draw.choice([("", ""), ("é ", "é "), ("{{", "{"), ("}}", "}"), (r"\t", "\t")])
        code = draw.choice(EXPRESSIONS)
        code, inner = drawn(draw, depth - 1) if depth and draw.random() < 0.4 else (code, None)
        inner = inner or eval(f"({code})", dict(NAMES))
        conversion, convert = draw.choice([("!s", str), ("!r", repr), ("!a", ascii)])
        spec, plain_spec = draw.choice([("", ""), (":>9", ">9"), (':{"."}<{w}', ".<4")])
        gap = draw.choice(["", " ", "\n", " # '\n"])
        source += f"{literal}{{{gap}{code}{conversion}{spec}}}"
        value += meaning + format(convert(inner), plain_spec)
    return f"f{quote}{source}{quote}", value


def test_drawn_f_strings_give_what_format_gives():
    draw = random.Random(701)
    for _ in range(300):
        source, value = drawn(draw, depth=2)
        assert value_of(source) == value, source


def test_code_keeps_its_line_and_column():
    source = 'a = f"é{d["a"]}{\n  f"é{w}"}" + b\nc'
    lines = [line.encode() for line in ["", *source.split("\n")]]
    tree = ast.Module(statements(source, 11, "s.py"), [])
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    assert (
        sorted(lines[n.lineno - 10][n.col_offset : n.end_col_offset] for n in names) == b"a b c d w".split()
    )


@pytest.mark.parametrize("piece", ['f"{"a"}"\n', 'f"{"a"}" ', 'f"{(\n', 'f"{#" ', "f'''{x}\n", '"a\\'])
def test_a_long_text_is_read_in_time(piece):
    started = time.process_time()
    statements(piece * 3000, 1, "s.py")
    assert time.process_time() - started < 5
