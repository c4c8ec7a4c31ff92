"""Measures the evidence check on LoCoMo's observations, which are not part of this project.

    python -m tools.evidence_bench locomo10.json [--show right]

Each observation is tried against the message that it cites. An invention is an observation from
another conversation, and another speaker's fact is one of the partner's from the same session.
Both get the speaker's name, so that a name alone cannot give them away.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from aimemory.knowledge.evidence.check import supports

VERB = re.compile(r"\b(is|are|was|were|has|have|will|can)\b(?! not| never|'t)")
NUMBER = re.compile(r"\b(\d+|two|three|four|five|six|seven|eight|nine|ten)\b")


@dataclass(frozen=True)
class Observation:
    conversation: int
    session: str
    speaker: str
    text: str
    message: str

    def told_of(self, other: "Observation") -> str:
        names = {self.speaker: other.speaker, other.speaker: self.speaker}
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), self.text)


def read(path: Path) -> Iterator[Observation]:
    for number, sample in enumerate(json.loads(path.read_text("utf-8"))):
        sessions = [each for each in sample["conversation"].values() if isinstance(each, list)]
        turns = {turn["dia_id"]: turn["text"] for session in sessions for turn in session}
        for session, speakers in sample["observation"].items():
            for speaker, observations in speakers.items():
                for text, cited in observations:
                    if isinstance(cited, str) and cited in turns:
                        yield Observation(number, session, speaker, text, turns[cited])


def trials(one: Observation, every: list[Observation], pick: random.Random) -> dict[str, list[str]]:
    strangers = [each for each in every if each.conversation != one.conversation]
    partner = [
        each
        for each in every
        if (each.conversation, each.session) == (one.conversation, one.session)
        and each.speaker != one.speaker
    ]
    negated = VERB.sub(r"\1 not", one.text, count=1)
    recounted = NUMBER.sub("37", one.text, count=1)
    return {
        "right": [one.text],
        "invented": [each.told_of(one) for each in pick.sample(strangers, min(len(strangers), 10))],
        "other speaker's": [each.told_of(one) for each in partner],
        "negated": [negated] if negated != one.text else [],
        "number changed": [recounted] if recounted != one.text else [],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("--show", help="print the misjudged trials of this kind")
    options = parser.parse_args()
    every, pick = list(read(options.file)), random.Random(1)
    verdicts: dict[str, list[bool]] = defaultdict(list)
    for one in every:
        for kind, texts in trials(one, every, pick).items():
            for text in texts:
                stands = supports(one.message, text, one.speaker)
                verdicts[kind].append(stands)
                if kind == options.show and stands != (kind == "right"):
                    print(f"{text}\n    {one.message}")
    for kind, stood in verdicts.items():
        print(f"{kind}: {sum(stood)} of {len(stood)} stand ({sum(stood) / len(stood):.1%})")


if __name__ == "__main__":
    main()
