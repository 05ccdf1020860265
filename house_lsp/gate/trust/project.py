"""A project's house.toml comes with a clone, so it runs nothing and loosens nothing until the person trusts it."""

import json

from house_lsp.errors import ConfigError
from house_lsp.gate.house import House, user_settings
from house_lsp.rules.config.policy import Policy, policy_of
from house_lsp.rules.config.untrusted import only_stricter

NOT_TRUSTED = (
    "This project's house.toml would run programs or let more through without a question, and you haven't said yes "
    "to it, so only its stricter settings hold. Read it, and run `house init` here to say yes."
)


def waits_for_trust(house: House) -> bool:
    """Whether the person's yes would put a setting in force."""
    if house.is_trusted():
        return False
    try:
        project, user = house.project_settings(), user_settings()
    except ConfigError:  # while it is broken, nothing is run or allowed anyway
        return False
    wanted, in_force = (policy_of(project=settings, user=user) for settings in (project, only_stricter(project, user)))
    return _comparable(wanted) != _comparable(in_force)


def what_it_asks_for(house: House) -> list[str]:
    """In words, each setting that waits for the person's yes."""
    from house_lsp.rules.config.parse import fields_by_key  # a hook is spared the TOML parser where there is no file

    project = house.project_settings()
    in_force, lines = only_stricter(project, user_settings()), []
    for key, field in fields_by_key().items():
        if field in ("checks", "capabilities"):
            lines += [f"to run `{' '.join(check.run)}`" for check in project.get(field, ())]
        elif field in project and project[field] != in_force.get(field):
            lines.append(f"{key} = {json.dumps(project[field], ensure_ascii=False)}")
    return lines


def trust(house: House) -> None:
    house.project_trust.give()


def should_tell(house: House) -> bool:
    """Whether the person is to hear `NOT_TRUSTED` now, which is so only once."""
    return waits_for_trust(house) and house.project_trust.is_first_to_ask()


def _comparable(policy: Policy) -> list[object]:
    values = policy._replace(protect=sorted(set(policy.protect)))
    return [list(value) if isinstance(value, tuple) else value for value in values]
