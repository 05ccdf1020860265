"""The `house` command: parsing and printing. `commands.py` lists the commands, and says how to add one."""
