"""What a server tells of itself: which kind it is, its models, and a model's window."""

from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import quote

from house_lsp.agents.builtin.connection import Connection
from house_lsp.agents.builtin.providers import PROVIDERS, UNKNOWN, ModelLocation, Provider
from house_lsp.agents.builtin.refusals import RefusalError
from house_lsp.tuples import NamedTuple

# In a listing of models, in the order of vLLM, OpenRouter, DeepSeek, Mistral, Anthropic and Gemini.
_WINDOW_FIELDS = "max_model_len context_length context_window max_context_length max_input_tokens inputTokenLimit"


class ModelLimits(NamedTuple):
    """The most tokens in a model's window, and in one reply."""

    window: int | None = None
    reply: int | None = None


class Discovery:
    """Asks a server about itself. Nothing here fails: if it doesn't tell, its window is unknown."""

    def __init__(self, connection: Connection, target: ModelLocation, wanted: int | None) -> None:
        self._connection, self._target, self._wanted = connection, target, wanted

    @cached_property
    def provider(self) -> Provider:
        if self._target.provider is not UNKNOWN:
            return self._target.provider
        owners = [entry.get("owned_by") for entry in self._listing]
        for owner, name in (("llamacpp", "llamacpp"), ("vllm", "vllm"), ("organization_owner", "lmstudio")):
            if owner in owners:
                return PROVIDERS[name]
        return (
            PROVIDERS["ollama"] if isinstance(_field(self._connection.get_json("/api/ps"), "models"), list) else UNKNOWN
        )

    @property
    def loads(self) -> bool:
        """Whether the window is chosen when the model is loaded, which the first request does."""
        if self.provider.name == "lmstudio":
            return bool(self._in_lm_studio())
        return self.provider.name == "ollama" and not self._target.model.endswith("cloud")

    def models(self) -> list[str]:
        return [entry["id"] for entry in self._listing if isinstance(entry.get("id"), str)]

    @cached_property
    def limits(self) -> ModelLimits:
        get_json, model = self._connection.get_json, self._target.model
        match self.provider.name:
            case "openai":
                return ModelLimits()
            case "anthropic":
                entry = get_json(f"/v1/models/{quote(model)}")
                return ModelLimits(_window(entry), _count(entry, "max_tokens"))
            case "gemini":
                entry = get_json(f"../models/{quote(model.removeprefix('models/'))}", key_header="x-goog-api-key")
                return ModelLimits(_window(entry))
            case "ollama":
                return ModelLimits(self._loaded_by_ollama())
            case "lmstudio":
                return ModelLimits(self._loaded_by_lm_studio())
            case "llamacpp":
                settings = _field(get_json("/props"), "default_generation_settings")
                return ModelLimits(_count(settings, "n_ctx") or _count(self._entry().get("meta"), "n_ctx"))
        return ModelLimits(_window(self._entry()))

    @cached_property
    def _listing(self) -> list[dict[str, Any]]:
        rooted = self._target.provider.wire in ("messages", "ollama")
        return _entries(self._connection.get_json("/v1/models" if rooted else "models"), "data")

    def _entry(self) -> dict[str, Any]:
        model = self._target.model
        plain = model.partition(":")[0] if self.provider.name == "openrouter" else model  # as in NAME:nitro
        named = (entry for name in (model, plain) for entry in self._listing if entry.get("id") == name)
        return next(named, {})

    def _loaded_by_ollama(self) -> int | None:
        model = self._target.model
        options = {"num_ctx": self._wanted} if self._wanted else {}
        self._load("/api/chat", {"model": model, "messages": [], "options": options})
        names = model.lower(), f"{model.lower()}:latest"
        running = _entries(self._connection.get_json("/api/ps"), "models")
        return next((_window(entry) for entry in running if str(entry.get("name")).lower() in names), None)

    def _loaded_by_lm_studio(self) -> int | None:
        model = self._target.model
        if (entry := self._in_lm_studio()) and not _entries(entry, "loaded_instances"):
            greeting = [{"role": "user", "content": "Hello"}]
            self._load("chat/completions", {"model": model, "messages": greeting, "max_tokens": 1})
            entry = self._in_lm_studio()
        instances = sorted(_entries(entry, "loaded_instances"), key=lambda instance: instance.get("id") != model)
        return _window(instances[0].get("config")) if instances else None

    def _in_lm_studio(self) -> dict[str, Any]:
        for entry in _entries(self._connection.get_json("/api/v1/models"), "models"):
            if self._target.model in (
                entry.get("key"),
                *(instance.get("id") for instance in _entries(entry, "loaded_instances")),
            ):
                return entry
        return {}

    def _load(self, path: str, body: object) -> None:
        with suppress(RefusalError), self._connection.post(path, body) as documents:
            list(documents)


def _field(document: Any, name: str) -> Any:
    return document.get(name) if isinstance(document, dict) else None


def _entries(document: Any, name: str) -> list[dict[str, Any]]:
    found = _field(document, name)
    return [entry for entry in found if isinstance(entry, dict)] if isinstance(found, list) else []


def _count(document: Any, name: str) -> int | None:
    return found if isinstance(found := _field(document, name), int) and found > 0 else None


def _window(entry: Any) -> int | None:
    return next(filter(None, (_count(entry, name) for name in _WINDOW_FIELDS.split())), None)
