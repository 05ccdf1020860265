"""The VS Code extension's `protocol.ts` is held to the server's own types, by TypeScript's compiler."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin, get_type_hints

import pytest

from house_lsp.server.handlers.plugin import REQUESTS
from house_lsp.server.protocol.arguments import Arguments
from house_lsp.server.protocol.messages import PROTOCOL_VERSION
from house_lsp.server.protocol.results import CommandReply
from house_lsp.server.protocol.wire import PluginMessage, wire_keys
from tests.support.workspace import CHECKOUT

EXTENSION = CHECKOUT / "editors/vscode"
TSC = EXTENSION / "node_modules/typescript/bin/tsc"
PRIMITIVES = {str: "string", int: "number", bool: "boolean", NoneType: "null", Arguments: "Record<string, unknown>"}
# Each line compiles only if what one end sends is what the other end reads.
CHECKS = """
import type { Asks, Notifications, Requests, Result, VERSION } from "./protocol";
type Reads<Read, Sent extends Read> = [Read, Sent];
type KeysOf<T> = T extends unknown ? keyof T : never;
type Methods = Exclude<keyof Requests, "workspace/executeCommand">;
type UnknownKeys = { [M in Methods]: Exclude<keyof Requests[M][0], keyof ServerParams[M]> }[Methods];

export type Checks = [
  Reads<typeof VERSION, ServerVersion>,
  Reads<Notifications, ServerMessages>,
  Reads<{ [M in keyof Asks]: Asks[M][0] }, ServerMessages>,
  Reads<{ [M in Methods]: Requests[M][1] }, ServerReplies>,
  Reads<Pick<ServerParams, Methods>, { [M in Methods]: Requests[M][0] }>,
  Reads<never, UnknownKeys>,
  Reads<Result, ServerResult>,
  Reads<KeysOf<ServerResult>, keyof Result>,
];
"""


def as_typescript(hint):
    origin, parameters = get_origin(hint), get_args(hint)
    if origin is Literal:
        return " | ".join(map(json.dumps, parameters))
    if origin in (Union, UnionType):
        return " | ".join(map(as_typescript, parameters))
    if origin is Annotated:
        return as_typescript(parameters[0])
    if origin in (Sequence, list):
        return f"({as_typescript(parameters[0])})[]"
    if origin is tuple:
        return f"[{', '.join(map(as_typescript, parameters))}]"
    return PRIMITIVES.get(hint) or sent_object(hint)


def sent_object(kind):
    hints, members = get_type_hints(kind), {}
    for attribute, key, omitted_if_none in wire_keys(kind):
        sent = as_typescript(hints[attribute])
        if omitted_if_none:
            members[f"{key}?"] = f"Exclude<{sent}, null>"
        else:
            members[key] = sent
    return braced(members)


def accepted_object(model):
    members = {}
    for field in model.model_fields.values():
        key = field.alias if field.is_required() else f"{field.alias}?"
        members[key] = as_typescript(field.annotation)
    return braced(members)


def braced(members):
    return "{ " + "; ".join(f"{key}: {type}" for key, type in members.items()) + " }"


def server_types():
    messages = {json.dumps(kind.METHOD): sent_object(kind) for kind in PluginMessage.__subclasses__()}
    params, replies = {}, {}
    for method, (handler, model) in REQUESTS.items():
        params[json.dumps(method)] = accepted_object(model)
        replies[json.dumps(method)] = as_typescript(get_type_hints(handler)["return"])
    types = {
        "ServerVersion": PROTOCOL_VERSION,
        "ServerMessages": braced(messages),
        "ServerParams": braced(params),
        "ServerReplies": braced(replies),
        "ServerResult": " | ".join(map(sent_object, [CommandReply, *CommandReply.__subclasses__()])),
    }
    return "".join(f"type {name} = {type};\n" for name, type in types.items())


@pytest.mark.editor
def test_the_extension_reads_what_the_server_sends_and_sends_what_it_takes(tmp_path, require):
    require(TSC.exists() and shutil.which("node"), "Node, and TypeScript from `make tools`")
    shutil.copy(EXTENSION / "src/protocol.ts", tmp_path)
    (tmp_path / "checks.ts").write_text(CHECKS + server_types())
    # This stands in for its one import, whose own types would take seconds to read.
    (tmp_path / "client.d.ts").write_text(
        'declare module "vscode-languageclient" {'
        ' export type Range = Record<"start" | "end", { line: number; character: number }> }'
    )
    options = {"strict": True, "noEmit": True, "lib": ["ES5"], "types": [], "skipLibCheck": True}
    (tmp_path / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))

    compiled = subprocess.run(["node", TSC, "--project", tmp_path], capture_output=True, text=True)

    assert compiled.returncode == 0, compiled.stdout + compiled.stderr
