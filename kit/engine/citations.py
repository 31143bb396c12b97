"""Citing a variant's rules in place of the base system's, which inherited rule code names."""

from dataclasses import replace
from typing import Any

from kit.engine.inputs import InputRequest, Value
from kit.engine.questions import Decision, Refusal, Refused
from kit.engine.rules import get_cited_rule, has_replaced_rules


def cite_refusal(system: Any, refusal: Refusal | None) -> Refusal | None:
    return refusal and replace(refusal, rule=get_cited_rule(system, refusal.rule))


def cite_request(system: Any, request: InputRequest) -> None:
    """Make the decision of `request`, and its validation errors, cite the rules of `system`."""
    if not has_replaced_rules(system):
        return
    build_decision, validate_value = request.build_decision, request.validate_value

    def build_cited_decision() -> Decision | None:
        if (decision := build_decision()) is None:
            return None
        options = tuple(
            replace(
                option,
                rule=get_cited_rule(system, option.rule),
                refusal=cite_refusal(system, option.refusal),
            )
            for option in decision.options
        )
        return replace(decision, rule=get_cited_rule(system, decision.rule), options=options)

    def validate_cited_value(value: Value) -> Value:
        try:
            return validate_value(value)
        except Refused as error:
            error.rule = error.rule and get_cited_rule(system, error.rule)
            raise

    request.build_decision, request.validate_value = build_cited_decision, validate_cited_value
