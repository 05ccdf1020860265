"""Agents that people already use, behind their hooks: one flow, and a small dialect for each."""
