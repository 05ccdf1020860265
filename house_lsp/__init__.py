"""A gatekeeper for coding agents that lives in the editor."""

__version__ = "0.2.0"
