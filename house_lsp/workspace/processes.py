"""The earlier place of these."""

from house_lsp.platform.processes import ancestor_named as ancestor_named
from house_lsp.platform.processes import has_died as has_died
