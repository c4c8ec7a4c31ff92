"""Discord moves a long paste into a file, and leaves the command without text."""

from lab.provider import Reply


async def test_a_question_may_be_only_a_paste(world, llm):
    for command in ("ask", "quick"):
        llm.script(Reply(f"Answered by {command}."))
        paste = ("message.txt", f"What does {command} mean?".encode())
        shown = await world.say(world.alice, f"!ai {command}", attachments=[paste])
        assert f"Answered by {command}." in shown.text
        assert f"What does {command} mean?" in world.prompt
