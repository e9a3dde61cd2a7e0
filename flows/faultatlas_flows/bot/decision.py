"""The one decision behind every door: what to change, given the advice and how the issue stands.

It compares the two and returns the difference, so deciding again after acting gives nothing.
"""

from faultatlas_flows.bot.advice import Advice
from faultatlas_flows.bot.journal import Action
from faultatlas_flows.bot.options import BotSettings
from faultatlas_flows.bot.standing import Standing

_NOT_KINDS = ("known", "regression")


def decide(advice: Advice, standing: Standing, settings: BotSettings) -> list[Action]:
    prefix = settings.prefix.lower()

    def is_kind(label: str) -> bool:
        return label.startswith(prefix) and label.removeprefix(prefix) not in _NOT_KINDS

    # A kind that a person chose is not argued with.
    settled = any(map(is_kind, standing.labels - standing.own_labels))
    actions = [
        Action("add-label", label)
        for label in advice.labels
        if label.lower() not in standing.labels | standing.refused_labels and not (settled and is_kind(label.lower()))
    ]
    stale = standing.own_labels - {label.lower() for label in advice.labels}
    actions += (Action("remove-label", label) for label in sorted(stale) if advice.informed or is_kind(label))
    return actions + (_comment(advice, standing, prefix) if settings.comment else [])


def take_back(standing: Standing) -> list[Action]:
    actions = [Action("remove-label", label) for label in sorted(standing.own_labels)]
    return actions + ([Action("delete-comment", "", standing.comment.id)] if standing.comment else [])


def _comment(advice: Advice, standing: Standing, prefix: str) -> list[Action]:
    if standing.comment:
        text = advice.comment or (advice.retraction if advice.informed else standing.comment.text)
        return [] if text == standing.comment.text else [Action("edit-comment", text, standing.comment.id)]
    # Someone who took the label off has said that the match is wrong, and the comment would say it again.
    claims = {f"{prefix}known", f"{prefix}screenshot"} & {label.lower() for label in advice.labels}
    disputed = claims & standing.refused_labels
    return [Action("comment", advice.comment)] if advice.comment and not (standing.has_commented or disputed) else []
