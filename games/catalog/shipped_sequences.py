"""The sequences that come with the product. Their notes are the teacher's guide."""

from typing import Any

from django.utils.translation import gettext_noop

_NO_PUNISHMENT = gettext_noop(
    "Expect A to take all 4 cores within two rounds. Ask the Bs what they could do about it, and "
    "let them say that they want a weapon."
)
_BIGGER_SERVER = gettext_noop(
    "Before you start, show the projector’s slide on this lesson, and have the class vote on "
    "whether twice the server will help B. Afterwards, show the slide with B’s score under each "
    "rule."
)
_OPEN_SERVER = gettext_noop(
    "Now LA has every lever, and the conditions shift. Show the slide with the same moves under "
    "other rules, and point out how much changes once users adapt. Then name it: a shared "
    "resource that costs nothing to take is a commons. Ask where else they have met one."
)

SEQUENCES: dict[str, tuple[str, dict[str, Any]]] = {
    "45-minutes": (
        gettext_noop("45 minutes: from the problem to the rule"),
        {
            "introduction": gettext_noop(
                "The class meets the problem, tries the obvious cure, and then looks for a better "
                "one. Say only that they share a server and should score as much as they can. "
                "Do not mention the commons: let them find it."
            ),
            "opening_minutes": 4,
            "steps": [
                {
                    "lessons": ["no-punishment"],
                    "practice": True,
                    "talk_minutes": 3,
                    "note": _NO_PUNISHMENT,
                },
                {
                    "lessons": ["shutdown"],
                    "rotate_roles": True,
                    "chat": True,
                    "talk_minutes": 4,
                    "note": gettext_noop(
                        "The same pairs swap roles, B gets its weapon, and the chat opens. "
                        "Replay a group in which B shut down, and one in which it never had to."
                    ),
                },
                {
                    "lessons": ["bigger-server"],
                    "groups": "shuffle",
                    "practice": True,
                    "talk_minutes": 4,
                    "note": _BIGGER_SERVER,
                },
                {
                    "lessons": ["open-server"],
                    "rotate_roles": True,
                    "talk_minutes": 7,
                    "note": _OPEN_SERVER,
                },
            ],
        },
    ),
    "90-minutes": (
        gettext_noop("90 minutes: threats, loopholes and rules"),
        {
            "introduction": gettext_noop(
                "The first half is about what users can do on their own, and the second about "
                "what an administrator can. Say only that they share a server and should score "
                "as much as they can."
            ),
            "steps": [
                {
                    "lessons": ["escalation"],
                    "chat": True,
                    "practice": True,
                    "talk_minutes": 4,
                    "note": gettext_noop(
                        "Most pairs end with both asking for 4. Show that sharing would have "
                        "given both more, and ask why they did not."
                    ),
                },
                {
                    "lessons": ["no-punishment"],
                    "groups": "shuffle",
                    "rotate_roles": True,
                    "talk_minutes": 3,
                    "note": _NO_PUNISHMENT,
                },
                {
                    "lessons": ["shutdown", "delayed-punishment"],
                    "rotate_roles": True,
                    "talk_minutes": 14,
                    "note": gettext_noop(
                        "An experiment: by lot, half of the pairs punish at once, and half a "
                        "round later with urgent rounds mixed in. Compare the two, and then take "
                        "a short break."
                    ),
                },
                {
                    "lessons": ["bigger-server"],
                    "groups": "shuffle",
                    "practice": True,
                    "talk_minutes": 4,
                    "note": _BIGGER_SERVER,
                },
                {
                    "lessons": ["nice-loophole"],
                    "rotate_roles": True,
                    "talk_minutes": 4,
                    "note": gettext_noop(
                        "Most LAs force nice first. Ask an A who beat it to explain how, and an "
                        "LA who closed the hole."
                    ),
                },
                {
                    "lessons": ["memory"],
                    "rotate_roles": True,
                    "talk_minutes": 4,
                    "note": gettext_noop(
                        "Everyone has now had every role. Replay a first round, and look at the "
                        "memory plot: the cores are not what is short."
                    ),
                },
                {
                    "lessons": ["open-server"],
                    "groups": "shuffle",
                    "rotate_roles": True,
                    "talk_minutes": 16,
                    "note": _OPEN_SERVER,
                },
            ],
        },
    ),
}
