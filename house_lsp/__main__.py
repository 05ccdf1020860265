"""The entry points. A hook call goes straight to its flow, because importing the CLI would cost more than it."""

import sys


def main() -> None:
    from house_lsp.cli.app import run

    run(sys.argv[1:])


def lsp() -> None:
    sys.argv.insert(1, "lsp")
    main()


if __name__ == "__main__":
    main()
