import pytest

from faultatlas_classifier.repro.preparing import depends_on_chance, needs_cold_start
from faultatlas_classifier.repro.releases.recipes import load_recipe
from faultatlas_classifier.repro.selection import handicap, scripts_in, states_a_check
from faultatlas_miner.records import Script

RECIPE = load_recipe("paddle")


def programs(*blocks):
    return scripts_in([Script(code, "fenced") for code in blocks], RECIPE)


@pytest.mark.parametrize(
    ("block", "program"),
    [
        ("F.relu(np.ones(1))", "import numpy as np\nimport paddle.nn.functional as F\nF.relu(np.ones(1))\n"),
        ("from torch import nn\nnn.Linear()", "from torch import nn\nnn.Linear()\n"),
        ("def f(F):\n    return F\nf(1)", "def f(F):\n    return F\nf(1)\n"),
        (
            "from future import division\npaddle.ones(1)",
            "from __future__ import division\nimport paddle\npaddle.ones(1)\n",
        ),
        ("!pip install anything\n%time\nimport paddle", "pass\npass\nimport paddle\n"),
        ("import paddle\nprint paddle.ones(1)", "import paddle\nprint(paddle.ones(1))\n"),
        ("    import paddle\n    paddle.ones(1)", "import paddle\npaddle.ones(1)\n"),
        ("x = (5\n% 2)\nprint(x)", "x = (5\n% 2)\nprint(x)\n"),
    ],
)
def test_a_block_is_made_runnable_without_changing_what_it_means(block, program):
    assert programs(block) == [program]


@pytest.mark.parametrize(
    "block", ["[2, 3]", "lr: 0.1", "int main() {}", "return f(x)", "f(\0)", "(" * 5000, "f()\n" * 50000], ids=range(7)
)
def test_what_is_not_a_program_is_left_out(block):
    assert programs(block) == []


def test_a_block_gets_the_earlier_ones_that_it_uses():
    model, unrelated, use = "class Net:\n    size = int(1)", "print('x')", "Net()"
    assert programs(model, unrelated, use)[-1] == f"{model}\n\n{use}\n"


def test_complete_short_and_self_contained_scripts_come_first():
    best_first = [
        "import paddle\npaddle.ones([1])",
        "import paddle\nx = paddle.ones([1])\nprint(x + x)",
        "import paddle\npaddle.set_device('gpu')",
        "import paddle\npaddle.load('a')",
        "import paddle\ndef f(): paddle.ones([1])",
        "import paddleocr\npaddleocr.f()",
        "model(x)",
    ]
    ranks = [handicap(code, RECIPE, reported_on=None, releases=["3.3.1"], has_gpu=False) for code in best_first]
    assert ranks == sorted(set(ranks))


def test_a_script_from_the_era_of_the_release_comes_first():
    old, new = (
        handicap(code, RECIPE, reported_on=version, releases=["3.3.1"], has_gpu=False)
        for code, version in (("f = int()", "1.8.5"), ("longer = int()", "3.0.0"))
    )
    assert new < old


@pytest.mark.parametrize(
    ("code", "cold"),
    [
        ("import numpy, paddle, os", False),
        ("import os\nos.environ['FLAGS_x'] = '1'\nimport paddle", True),
        ("import cv2\nimport paddle", True),
    ],
)
def test_a_script_that_could_tell_a_fork_runs_cold(code, cold):
    assert needs_cold_start(code, "paddle") is cold


def test_random_values_alone_do_not_make_a_script_depend_on_chance():
    assert not depends_on_chance("x = np.random.random([2])\nif __name__ == '__main__':\n    f(x)")
    assert depends_on_chance("if np.random.rand() < 0.5:\n    f()") and depends_on_chance("f(paddle.randint(0, 9))")


def test_a_check_is_an_assertion():
    assert states_a_check("assert x") and states_a_check("np.testing.assert_allclose(x, y)")
    assert not states_a_check("print(x)  # I assert that it is wrong")
