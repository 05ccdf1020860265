"""The earlier place of these."""

from house_lsp.platform.processes import Process as Process
from house_lsp.platform.processes import agent_process as agent_process
