"""The earlier name of `timed_run`."""

from house_lsp.workspace.timed_run import Finished as Finished
from house_lsp.workspace.timed_run import run as run
