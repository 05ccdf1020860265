"""Stated limits. docs/limits.md says what happens past each."""

MIB = 1 << 20

TEXT_BYTES = 16 * MIB  # a file that is read, edited or shown as a diff
KEPT_BYTES = 100 * MIB  # a file whose bytes the house hashes and keeps
SNAPSHOT_BYTES = 2048 * MIB  # copies that one scan of the workspace makes
IGNORED_BYTES = 256 * MIB  # those of them that are of ignored files
CONTENTS_BYTES = 4096 * MIB  # all that the house keeps, before it forgets old changes
SMALL_FOLDER = 1000  # files and folders, in an ignored folder that the house looks into
INDEX_FILES = 1_000_000
REQUEST_BYTES = 1 * MIB
COMMENT_CHARACTERS = 6000  # with its lines, it must fit in a notice
NOTICE_CHARACTERS = 9000  # Claude Code passes on 10,000
PAYLOAD_BYTES = 64 * MIB  # a hook's payload, or a script
CONFIG_BYTES = 1 * MIB
COMMAND_CHARACTERS = 100_000  # a shell command that is read before it runs
OUTPUT_BYTES = 32 * 1024  # what is kept of a command's output
CHECKS_SECONDS = 3000  # all the checks after one answer, which must end before an agent gives up on its hook
PATIENCE_SECONDS = 10  # how long a question waits before the person is called
REPAIR_DEPTH = 16


def size(count: int) -> str:
    return f"{count / MIB:,.0f} MiB"
