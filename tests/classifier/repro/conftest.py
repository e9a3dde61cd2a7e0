from tests.classifier.repro.fixtures import bwrap, fit_cards, index, toy_workspace  # noqa: F401
