"""Withholding a preview when a variant overrides a rule step that the preview describes."""

from collections.abc import Callable, Mapping
from functools import lru_cache, wraps
from inspect import unwrap
from typing import Any, cast

from kit.engine.questions import Action

WITHHELD_PREVIEW = "Changed by this variant"
# Steps that select another step by action. A variant overrides them to add an option.
DISPATCH_STEPS = frozenset({
    "take_turn", "take_actions", "perform_action", "perform_main_action", "perform_minor_action",
    "focus_action", "resolve_action",
})  # fmt: skip


def describes_steps[F: Callable[..., str]](
    steps_by_action_id: Mapping[str, tuple[str, ...]], default_steps: tuple[str, ...] = ()
) -> Callable[[F], F]:
    """Decorate a system's `preview` with the names of the methods that resolve each action.

    The preview is WITHHELD_PREVIEW if a subclass overrides one of them, unless the subclass lists
    that method in `preview_safe_steps`. `default_steps` resolve any other action.
    """

    def wrap_preview(preview: F) -> F:
        package = preview.__module__.rpartition(".")[0]

        @wraps(preview)
        def get_preview(
            system: Any, state: Any, character: Any, action: Action, target: Any
        ) -> str:
            text = preview(system, state, character, action, target)
            system_type: Any = type(system)
            step_names = steps_by_action_id.get(action.id, default_steps)
            if text and is_action_overridden(system_type, package, action.id, step_names):
                return WITHHELD_PREVIEW
            return text

        return cast("F", get_preview)

    return wrap_preview


@lru_cache(maxsize=1024)
def is_action_overridden(
    system_type: type, package: str, action_id: str, step_names: tuple[str, ...]
) -> bool:
    """Return whether a subclass of the system in `package` changes the action's steps."""
    classes = system_type.__mro__
    owners = [base for base in classes if base.__module__.startswith(f"{package}.")]
    return any(
        name not in DISPATCH_STEPS or not delegates_action(vars(base)[name], action_id, step_names)
        for base in (classes[: classes.index(owners[-1])] if owners else ())
        if "declared_type" not in vars(base)  # a class generated for an encounter's content
        for name in step_names
        if name in vars(base) and name not in vars(base).get("preview_safe_steps", ())
    )


def delegates_action(method: Any, action_id: str, step_names: tuple[str, ...]) -> bool:
    """Return whether the bytecode of a dispatch step passes the action on to one of `step_names`.

    If it names the action, it must call a step that resolves it; a `super()` call is not enough.
    """
    if (code := getattr(unwrap(method), "__code__", None)) is None:
        return False
    called_steps = set(code.co_names).intersection(step_names)
    if action_id.upper().replace("-", "_") in code.co_names or action_id in code.co_consts:
        called_steps -= DISPATCH_STEPS
    return bool(called_steps)
