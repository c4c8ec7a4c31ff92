"""An AI member for Red, with a memory that people govern."""

from __future__ import annotations

import asyncio
import importlib
from typing import TYPE_CHECKING

from redbot.core.utils import get_end_user_data_statement_or_raise

if TYPE_CHECKING:
    from redbot.core.bot import Red

__red_end_user_data_statement__ = get_end_user_data_statement_or_raise(__file__)


async def setup(bot: Red) -> None:
    """Red's entry point. Nothing that needs the SDK is imported until the SDK is known to work."""
    from .base.sdk_repair import ensure_sdk

    await ensure_sdk()
    cog = await asyncio.to_thread(importlib.import_module, ".cog", __name__)
    await bot.add_cog(cog.AIMemory(bot))
