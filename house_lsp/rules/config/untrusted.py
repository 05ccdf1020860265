"""What holds of a project's house.toml that the person hasn't said yes to: only what makes the gate stricter."""

from house_lsp.rules.config.policy import Policy, Settings

# The values of each setting, the strictest first.
_BY_STRICTNESS: dict[str, tuple[object, ...]] = {
    "mode": ("ask", "auto", "review"),
    "trust": ("file", "task"),
    "overwrite": ("ask", "allow"),
    "skip_prompt": (False, True),
}


def only_stricter(project: Settings, user: Settings) -> Settings:
    """The project's settings that run nothing, and let nothing through that the user's own would ask about."""
    without_it = Policy(**user)
    kept = {
        field: project[field]
        for field, order in _BY_STRICTNESS.items()
        if field in project and order.index(project[field]) <= order.index(getattr(without_it, field))
    }
    if "protect" in project:
        # The last pattern that matches decides, so no `!` of the project's lifts one of the user's.
        kept["protect"] = [*project["protect"], *without_it.protect]
    return kept
