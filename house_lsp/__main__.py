"""The entry points. A hook call goes straight to its flow, because importing the CLI would cost more than it."""

import sys


def main() -> None:
    match sys.argv[1:]:
        case ["hook", agent, *flags] if not agent.startswith("-") and flags in ([], ["--run"]):
            from house_lsp.agents.outside import hook

            sys.exit(hook.main(agent, for_run=bool(flags)))
    from house_lsp.cli.app import run

    run(sys.argv[1:])


def lsp() -> None:
    sys.argv.insert(1, "lsp")
    main()


if __name__ == "__main__":
    main()
