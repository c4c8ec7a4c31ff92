"""The providers that we know by name, and how to recognise one from its URL."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from yarl import URL


@dataclass(frozen=True)
class Preset:
    """A provider that can be chosen by name."""

    name: str
    url: str
    needs_key: bool
    context: int | None


PRESETS: dict[str, Preset] = {
    "openai": Preset("OpenAI", "https://api.openai.com/v1", True, None),
    "openrouter": Preset("OpenRouter", "https://openrouter.ai/api/v1", True, None),
    "ollama": Preset("Ollama", "http://localhost:11434/v1", False, 4096),
    "lmstudio": Preset("LM Studio", "http://localhost:1234/v1", False, 4096),
}

# Host to vendor. Vendors are spelled as in the model ids of OpenRouter's price list.
VENDORS: dict[str, str] = {
    "api.openai.com": "openai",
    "openrouter.ai": "openrouter",
    "eu.openrouter.ai": "openrouter",
    "us.openrouter.ai": "openrouter",
    "api.anthropic.com": "anthropic",
    "generativelanguage.googleapis.com": "google",
}

_SELF_HOSTED_PORTS = {URL(p.url).port: p for p in PRESETS.values() if not p.needs_key}


def vendor_of(url: str) -> str | None:
    """The hosted provider behind `url`. The host decides, since anyone can reuse a model's name."""
    return VENDORS.get(_host_and_port(url)[0])


def preset_for(url: str) -> Preset | None:
    """A hosted provider is known by its host, and a self-hosted one by its port on any machine."""
    if vendor := vendor_of(url):
        return PRESETS.get(vendor)
    return _SELF_HOSTED_PORTS.get(_host_and_port(url)[1])


@lru_cache(256)
def _host_and_port(url: str) -> tuple[str, int | None]:
    try:
        parsed = URL(url)
        return (parsed.raw_host or "").rstrip("."), parsed.port
    except ValueError:
        return "", None
