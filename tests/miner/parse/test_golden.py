import pytest

from tests import goldens


@pytest.mark.parametrize("path", goldens.FILES, ids=goldens.name)
def test_golden(path, request):
    text = goldens.text_of(path)
    found = goldens.render(text, goldens.profile_of(path)) + goldens.RULE + text
    if request.config.getoption("--update-golden"):
        path.write_text(found, encoding="utf-8")
    assert found == path.read_text(encoding="utf-8")
