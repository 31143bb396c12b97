"""Plans whose classes were generated from content, which a worker must generate again."""

from dataclasses import dataclass, replace
from typing import Any

from kit.catalog.discovery import SystemType, get_system_type
from kit.play.encounters import validate_encounter
from kit.sim.plans import Plan


@dataclass(frozen=True, slots=True)
class PortablePlan:
    plan: Plan  # with the declared class, and no legs
    legs: tuple[dict[str, Any], ...]

    def build_plan(self) -> Plan:
        legs = tuple(validate_encounter(data, "", self.plan.system_type) for data in self.legs)
        return replace(self.plan, legs=legs, system_type=get_system_type(legs[0]))


def list_generated_types(plan: Plan) -> list[SystemType]:
    system_types = map(get_system_type, plan.legs)
    return [item for item in system_types if item is not item.get_declared_type()]


def make_portable(plan: Plan) -> Plan | PortablePlan:
    """Return `plan` in a form that holds no generated class."""
    if not list_generated_types(plan):
        return plan
    return PortablePlan(
        replace(plan, legs=(), system_type=plan.system_type.get_declared_type()),
        tuple(leg.model_dump(exclude_unset=True) for leg in plan.legs),
    )


def restore_plan(plan: Plan | PortablePlan) -> Plan:
    return plan.build_plan() if isinstance(plan, PortablePlan) else plan
