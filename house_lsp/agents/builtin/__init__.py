"""The built-in agent: function tools over Chat Completions."""
