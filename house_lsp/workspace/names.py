"""Finding files by the end of their path, for the naming rule."""

from contextlib import closing

from house_lsp.rules.naming import fold
from house_lsp.workspace.folders import Folders


def files_ending(root: str, state: str, ending: str | tuple[str, ...], as_of: str) -> list[str]:
    """The files whose folded path ends with the text, or with one of several.

    They come from the index if it is no older than `as_of`.
    """
    if Folders.exist(state):
        folders = Folders(state)
        with closing(folders.db):
            if (folders.note("at") or "") >= as_of > "":
                endings = [ending] if isinstance(ending, str) else ending
                return [path for one in endings for path in folders.files_ending(one)]
    from house_lsp.workspace.ignore import walk

    return list(walk(root, wanted=lambda path: fold(path).endswith(ending)))
