"""Accessibility checks with axe-core."""

from axe_playwright_python.sync_playwright import Axe


def list_violations(page, selector="#rendered_cells"):
    """Return (rule id, sample HTML) for each serious or critical violation under `selector`."""
    violations = Axe().run(page, context=selector).response["violations"]
    return [
        (violation["id"], [node["html"][:120] for node in violation["nodes"][:3]])
        for violation in violations
        if violation["impact"] in {"serious", "critical"}
    ]
