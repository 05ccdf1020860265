"""The editor's open files: which are unsaved, and where a change's lines lie in them."""
