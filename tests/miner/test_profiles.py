import pytest

from faultatlas_classifier.rules import rules_of
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.parse.origins import origin_of
from faultatlas_miner.profiles import Profiles


@pytest.mark.parametrize(
    ("repo", "name"),
    [
        ("PaddlePaddle/FastDeploy", "paddle"),
        ("someone/PADDLEocr", "paddle"),
        ("pytorch/vision", "pytorch"),
        ("tensorflow/tensorflow", "tensorflow"),
        ("huggingface/datasets", "generic"),
        (None, "paddle"),
    ],
)
def test_the_repository_chooses(repo, name):
    assert Profiles().choose(None, repo).name == name


def test_a_workspace_adds_profiles_and_extends_bundled_ones(tmp_path):
    (tmp_path / "jax.toml").write_text('repositories = ["*/jax"]\npackages = ["jax"]')
    (tmp_path / "paddle.toml").write_text('packages = ["paddlenlp"]')
    profiles = Profiles(tmp_path)
    assert profiles.choose(None, "jax-ml/jax").packages == ("jax",)
    assert {"paddle", "paddlenlp"} <= set(profiles.get("paddle").packages)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("packages = [", "mine.toml"),
        ("pakages = []", "unknown key 'pakages'"),
        ('packages = "jax"', "must be a list"),
        ('[frames]\nnoise = ["("]', "profile mine"),
        ('[classes]\nmasks = [["a"]]', "profile mine"),
        ('notices = [{ anchor = "a", pattern = "(", kind = "log" }]', "profile mine"),
    ],
)
def test_a_broken_profile_is_named(text, message, tmp_path):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(FaultatlasError, match=message):
        rules_of(Profiles(tmp_path).get("mine"))


@pytest.mark.parametrize(
    ("file", "origin"),
    [
        (r"C:\envs\a\Lib\site-packages\paddle\nn\layer.py", "framework"),
        ("/src/Paddle/build/python/paddle/fluid/io.py", "framework"),
        ("/conda/envs/paddle/lib/python3.9/site-packages/numpy/core.py", "library"),
        ("/conda/envs/paddle/lib/python3.9/threading.py", "library"),
        (r"D:\Python37\lib\runpy.py", "library"),
        ("/home/wen/paddle/train.py", "user"),
        ("lib/model.py", "user"),
    ],
)
def test_origin(file, origin, paddle):
    assert origin_of("python", None, file, paddle) == origin
