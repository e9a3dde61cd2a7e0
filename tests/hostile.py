"""Texts made to be slow: one piece, repeated to a size."""

from faultatlas_miner.parse.lexer import lexer_for

PIECES = (
    *(
        "a",
        "a.py in f(a, ",
        "a.py in f(a,\n",
        "<",
        "(",
        "[",
        '"',
        "'",
        "`",
        "\\",
        "/",
        "-",
        "*",
        "#",
        " ",
        "\n",
        "\r",
        "\t",
        "0",
        "_",
        ".",
        ":",
        "错",
        "&",
        ">",
    ),
    *(
        "a.",
        "a/",
        "a b ",
        "a\n",
        "\n> ",
        "\n  ",
        "1 ",
        "0x1 ",
        "_Z",
        "```",
        "```\nimport a\n",
        "import a\n",
        ">>> a\n",
        "\x1b[",
    ),
    *(
        'File "',
        'File "a", line 1',
        '  File "a.py", line 1, in f\n    g()\n',
        '  File "a.py", line 1, in f\n',
        'File "a\n',
    ),
    *("ValueError: a\n", "ValueError: a b ", "ValueError:\n", "Traceback (most recent call last):\n", "[Hint: a "),
    *(
        "#1 0x1 in f ()\n",
        "#0 0x1 in f ()\n",
        " @ 0x1 f<",
        "0   paddle::f()\n",
        "1 phi::f() ",
        "a.py in f\n 1 a\n",
        "--> 2 a\n",
    ),
    *(
        "[1,0]<stderr>:a\n",
        "[rank1]: a ",
        "token=",
        "password: ",
        "://a:",
        "paddle ",
        "python 3",
        "例如 paddle 1.1 ",
        "![",
        "<!--",
    ),
)
HEADS = (
    "",
    "Traceback (most recent call last):\nValueError: ",
    "C++ Traceback (most recent call last):\n0   ",
    "#0 0x1 in ",
)


def texts(profile, size):
    """Each piece after each head, and each of the profile's anchors by itself, as (name, text)."""
    for piece in PIECES:
        for head in HEADS:
            yield repr(head[:12] + piece), head + piece * (size // len(piece))
    for anchor in sorted(lexer_for(profile).anchors):
        for piece in (anchor, f"{anchor} a\n"):
            yield repr(piece), piece * (size // len(piece))
