"""The labelling bot: one decision, reached by an Actions event, a webhook or a poll."""
