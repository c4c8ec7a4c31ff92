"""The Korean catalogue is whole, and it is what people in a Korean server see.

After changing a text, run `python -m tools.catalogue ko-KR` and fill in what it left empty.
"""

import contextvars
import re
import string

import pytest
from discord import app_commands
from lab.provider import FakeProvider, Reply
from lab.world import Shown, world_with
from redbot.core import i18n

from tools import catalogue

HANGUL = re.compile("[가-힣]")


def in_korean(work):
    def run():
        i18n.set_contextual_locale("ko-KR")
        return work()

    return contextvars.copy_context().run(run)


@pytest.fixture(scope="module")
def korean():
    """The translations as Red reads them. It leaves out the empty ones."""
    with catalogue.path_of("ko-KR").open(encoding="utf-8") as file:
        parsed = in_korean(lambda: i18n._parse(file))["ko-KR"]
    return {text: translation for text, translation in parsed.items() if text}


@pytest.fixture(scope="module")
def texts():
    return catalogue.texts()


@pytest.fixture
async def world():
    """The lab's server speaks Korean, and the bot as a whole English."""
    async with FakeProvider() as llm, world_with(llm) as world:
        await world.connect()
        await world.manage("set locale server ko-KR")
        yield world


def test_every_text_is_translated(korean, texts):
    assert [text for text in texts if not HANGUL.search(korean.get(text, ""))] == []


def test_no_translation_is_left_over(korean, texts):
    assert [text for text in korean if text not in texts] == []


def placeholders(text):
    return sorted(part[1:] for part in string.Formatter().parse(text) if part[1] is not None)


def things_to_type(text):
    return sorted(re.findall(r"`[^`]*`|\[p\]", text))


@pytest.mark.parametrize("kept", [placeholders, things_to_type])
def test_a_translation_keeps(kept, korean):
    assert {text: ours for text, ours in korean.items() if kept(text) != kept(ours)} == {}


def test_no_particle_depends_on_a_value(korean):
    particle = re.compile(r"\}[`*]*(은|는|이|가|을|를|과|와|으로|로|이?나|이에요|예요)(?![가-힣])")
    assert [ours for ours in korean.values() if particle.search(ours)] == []


def test_the_tool_changes_only_what_the_source_changed(texts, tmp_path, monkeypatch):
    shipped = catalogue.path_of("ko-KR").read_text(encoding="utf-8")
    copy = tmp_path / "ko-KR.po"
    copy.write_text(shipped, encoding="utf-8")
    monkeypatch.setattr(catalogue, "path_of", lambda locale: copy)
    changed = {text: path for text, path in texts.items() if text != "Approve"} | {"Hm": "cog.py"}
    monkeypatch.setattr(catalogue, "texts", lambda: changed)

    assert catalogue.update("ko-KR") == 1
    once = copy.read_text(encoding="utf-8")
    assert once.startswith(shipped.partition("\n\n")[0]) and "Model-written" in once
    assert 'msgid "Hm"\nmsgstr ""' in once and 'msgid "Approve"' not in once
    assert 'msgid "Reject"\nmsgstr "거절"' in once
    catalogue.update("ko-KR")
    assert copy.read_text(encoding="utf-8") == once


async def test_all_help_is_korean(world):
    described = [world.cog, *world.cog.walk_commands()]
    assert len(described) > 40
    helps = in_korean(lambda: {each.qualified_name: each.help for each in described})
    assert [name for name, text in helps.items() if not HANGUL.search(text)] == []


async def test_the_usage_chart_has_its_headings_over_its_columns(world):
    def right_edges(line):
        # A code block's font has no Hangul. Its stand-in is one em wide, and a column 0.6 em.
        widths = [1 / 0.6 if HANGUL.match(each) else 1 for each in line]
        return [sum(widths[: word.end()]) for word in re.finditer(r"\S+", line)]

    await world.mention(world.alice, "안녕", "안녕하세요")
    heading, day = (await world.manage("ai usage")).text.split("```")[1].strip().splitlines()[:2]
    assert "호출" in heading
    assert right_edges(heading)[1:] == pytest.approx(right_edges(day)[1:4], abs=0.5)


async def test_each_server_is_spoken_to_in_its_own_language(world):
    abroad = world.lab.env.create_guild("Abroad")
    lobby, dave = abroad.create_text_channel("lobby"), world.lab.env.create_user("dave")
    dave = abroad.add_member(dave)
    await world.lab.env.settle()
    await world.manage("ai set reviewchannel other")

    panel = await world.say(world.alice, "!memory")
    english_panel = await world.say(dave, "!memory", lobby)
    assert "이 서버의 메모리" in panel.text
    assert all(HANGUL.search(label) for label in panel.labels)
    assert "This server's memory" in english_panel.text

    assert "예: `!ai set history 30`" in (await world.manage("help ai set")).text
    assert "봇에게 질문해요" in (await world.say(world.alice, "!help ai ask")).text
    assert "Ask the bot a question" in (await world.say(dave, "!help ai ask", lobby)).text

    panel = await panel.click("DM 알림")
    assert "DM 알림: 켜짐" in panel.labels
    form = await panel.click("추가")
    assert form.result.modal["title"] == "메모리 추가"
    assert form.form["title"]["label"] == "제목(선택)"
    assert (await english_panel.click("Add")).result.modal["title"] == "Add a memory"

    submitted = await form.submit(body="배포는 화요일에 해요")
    assert "#1 제안으로 제출했어요" in submitted.text
    posted = [each for each in submitted.messages if each.channel.id == world.other.id]
    card = Shown(world, world.admin, posted)
    assert "상태: 검토 대기" in card.text and card.labels == ["승인", "거절"]
    decided = await card.click("승인")
    assert "상태: 승인됨" in decided.text
    assert "#1 제안의 검토 결과: 승인됨" in decided.text  # the author's DM

    failed = await world.mention(world.bob, "안녕", Reply(status=401))
    assert "제공자가 키를 거부했어요. 관리자가 `!ai key`" in failed.text
    assert "No model is connected" in (await world.mention(dave, "hello", where=lobby)).text


def synced(world):
    """Every command, subcommand and option, as Discord got it."""

    def walk(entries):
        for entry in entries:
            yield entry
            yield from walk(entry.get("options") or ())

    sync = [each for each in world.lab.env.http_requests if each.method == "PUT"][-1]
    return list(walk(sync.json))


async def test_slash_descriptions_are_korean_and_names_are_not(world):
    await world.sync_slash()
    described = [each for each in synced(world) if each.get("description")]
    assert len(described) > 100
    for each in described:
        korean = each["description_localizations"]["ko"]
        assert HANGUL.search(korean) and len(korean) <= 100 and "\n" not in korean, each
        assert not HANGUL.search(each["description"]) and not each.get("name_localizations")
    (menu,) = (each for each in synced(world) if each["name"] == "Remember this")
    assert menu["name_localizations"] == {"ko": "메모리에 추가"}


async def test_the_slash_translator_leaves_with_the_cog_and_yields_to_another(world):
    tree, theirs = world.lab.bot.tree, app_commands.Translator()
    await world.say(world.owner, "!unload aimemory", expect=1)
    assert tree.translator is None
    await tree.set_translator(theirs)
    for command in ("load", "unload"):
        await world.say(world.owner, f"!{command} aimemory", expect=1)
        assert tree.translator is theirs


async def test_the_same_words_in_another_cogs_command_are_left_alone(world):
    @app_commands.command(description="Upload")
    @app_commands.describe(file="The file")
    async def upload(interaction, file: str):
        pass

    tree = world.lab.bot.tree
    (option,) = (await upload.get_translated_payload(tree, tree.translator))["options"]
    assert option["description"] == "The file" and not option.get("description_localizations")
