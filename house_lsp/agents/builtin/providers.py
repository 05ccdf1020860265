"""The providers that the house knows, and which of them a person means."""

import os
import re
from enum import Enum, auto
from typing import Literal
from urllib.parse import urlsplit

from house_lsp.errors import UsageError
from house_lsp.tuples import NamedTuple

WireName = Literal["chat", "responses", "messages", "ollama"]


class Quirk(Enum):
    """A way in which a server departs from its protocol's plainest form. A refusal can teach one too."""

    STRICT_ORDER = auto()  # the person and the model take turns, and a tool's result is followed by the model
    SHORT_IDS = auto()  # a call's id is nine letters or digits
    ALWAYS_REASONED = auto()  # every turn of the model's comes back with reasoning
    ALWAYS_SIGNED = auto()  # every turn with calls comes back with a signature
    COMPRESSES = auto()  # it drops the middle of a long conversation unless told not to
    BOUND_THINKING = auto()  # it refuses reasoning whose conversation has changed, unless told to skip it
    NO_STREAM = auto()
    NO_STREAM_OPTIONS = auto()
    NO_REASONING = auto()
    NO_CACHE = auto()


class Provider(NamedTuple):
    """A maker of a model server.

    `keys` are the variables that may hold its key. A `hosted` one needs a key, and never drops part of
    a conversation without saying so.
    """

    name: str
    title: str
    address: str
    keys: tuple[str, ...]
    wire: WireName = "chat"
    quirks: tuple[Quirk, ...] = ()
    hosted: bool = True

    @property
    def address_variable(self) -> str:
        return "OLLAMA_HOST" if self.name == "ollama" else f"{self.name.upper()}_BASE_URL"


PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider("openai", "OpenAI", "https://api.openai.com/v1", ("OPENAI_API_KEY",), "responses"),
        Provider("anthropic", "Anthropic", "https://api.anthropic.com", ("ANTHROPIC_API_KEY",), "messages"),
        Provider(
            "gemini",
            "Gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
            quirks=(Quirk.ALWAYS_SIGNED,),
        ),
        Provider(
            "deepseek", "DeepSeek", "https://api.deepseek.com", ("DEEPSEEK_API_KEY",), quirks=(Quirk.ALWAYS_REASONED,)
        ),
        Provider(
            "mistral",
            "Mistral",
            "https://api.mistral.ai/v1",
            ("MISTRAL_API_KEY",),
            quirks=(Quirk.STRICT_ORDER, Quirk.SHORT_IDS, Quirk.NO_STREAM_OPTIONS),
        ),
        Provider(
            "openrouter",
            "OpenRouter",
            "https://openrouter.ai/api/v1",
            ("OPENROUTER_API_KEY",),
            quirks=(Quirk.COMPRESSES,),
        ),
        Provider("ollama", "Ollama", "http://127.0.0.1:11434", ("OLLAMA_API_KEY",), "ollama", hosted=False),
        Provider("lmstudio", "LM Studio", "http://127.0.0.1:1234/v1", ("LM_API_TOKEN",), hosted=False),
        Provider("vllm", "vLLM", "http://127.0.0.1:8000/v1", ("VLLM_API_KEY",), hosted=False),
        Provider("llamacpp", "llama.cpp", "http://127.0.0.1:8080/v1", ("LLAMA_API_KEY",), hosted=False),
    )
}

# Whatever else speaks Chat Completions.
UNKNOWN = Provider("", "The server", "", ("OPENAI_API_KEY",), hosted=False)

# Names that no local server gives its models.
_FAMILIES = {"claude-": "anthropic", "gemini-": "gemini"}


class ModelLocation(NamedTuple):
    """Where a model is. `key_variable` is the one that holds `key`, or that should."""

    provider: Provider
    model: str
    address: str
    key: str
    key_variable: str


def named_in(model: str) -> str | None:
    """The provider of a name such as `ollama:qwen3:8b`."""
    prefix, _, rest = model.partition(":")
    return prefix if rest and prefix in PROVIDERS else None


def locate(model: str, base_url: str | None, name: str | None) -> ModelLocation:
    """Find a model's provider, address and key. `name` is the provider that the person named, if they did."""
    if name and name not in PROVIDERS:
        raise UsageError(f"there is no provider {name}. Use one of {', '.join(PROVIDERS)}, or give --base-url alone.")
    if base_url and not name:
        host = urlsplit(without_password(base_url)).hostname
        provider = next(
            (known for known in PROVIDERS.values() if known.hosted and urlsplit(known.address).hostname == host),
            UNKNOWN,
        )
        return ModelLocation(provider, model, base_url, *_key((*provider.keys, *UNKNOWN.keys)))
    family = next((owner for start, owner in _FAMILIES.items() if model.startswith(start)), None)
    meant = name or family
    provider = PROVIDERS[meant or "openai"]
    address = base_url or _address_of(provider)
    key, variable = _key(provider.keys)
    if not key and provider.hosted and address == provider.address:
        raise UsageError(
            f"there is no key for {provider.title}. Set {variable}."
            if meant
            else "there is no endpoint. Set OPENAI_API_KEY, give --base-url for a local server, or name the provider, "
            f"as in --model ollama:{model}."
        )
    return ModelLocation(
        provider, model.removeprefix(f"{provider.name}:") if named_in(model) else model, address, key, variable
    )


def without_password(address: str, source: str = "--base-url") -> str:
    """The address without any password in it."""
    try:
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and address.isprintable():
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    except ValueError:
        pass
    raise UsageError(f"{source} isn't a web address. Give one such as http://localhost:8080/v1.")


def _address_of(provider: Provider) -> str:
    address = os.environ.get(provider.address_variable, "").strip() or provider.address
    if provider.name == "ollama" and "://" not in address:  # Ollama's own programs take HOST, HOST:PORT and :PORT
        host = f"127.0.0.1{address}" if address.startswith(":") else address
        address = f"http://{host}" if re.search(r":\d+$", host) else f"http://{host}:11434"
    without_password(address, provider.address_variable)
    return address


def _key(variables: tuple[str, ...]) -> tuple[str, str]:
    for variable in variables:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise UsageError(f"{variable} holds a character that no key has. Copy the key again.")
            return key, variable
    return "", variables[0]
