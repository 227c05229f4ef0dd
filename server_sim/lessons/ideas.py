"""The idea that each lesson ends on: its name, a sentence to read aloud, and a parallel."""

from dataclasses import dataclass

from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _


@dataclass(frozen=True)
class Idea:
    name: Phrase
    sentence: Phrase
    parallel: Phrase


COMMONS = Idea(
    _("The tragedy of the commons"),
    _(
        "When a shared thing is free to take, each of us gains by taking more, and together we "
        "ruin it."
    ),
    _("Every boat gains by catching one more fish, until the sea is empty."),
)
EXTERNALITY = Idea(
    _("An externality"),
    _("An externality is a cost that I cause and somebody else pays, so I have no reason to stop."),
    _("A factory keeps its profit, and its neighbours breathe the smoke."),
)
CREDIBLE_THREAT = Idea(
    _("A credible threat"),
    _(
        "A threat works only if you would really carry it out. That can be worth the cost when "
        "you will meet again."
    ),
    _("A union strikes, and loses pay, so that the employer believes it next year."),
)
LOOPHOLE = Idea(
    _("Gaming the rule"),
    _("Limit one way of taking too much, and people switch to a way that the rule does not count."),
    _("Allow each passenger one bag, and the bags get bigger."),
)

# By the key of the lesson's claim.
_IDEAS = {
    "be_nice": Idea(
        _("Shortest job first"),
        _("Letting a short job go first costs a long job little, and saves the short one a lot."),
        _("With a full trolley, you let someone with one item go ahead at the checkout."),
    ),
    "escalation": Idea(
        _("An arms race"),
        _("Each side asks for more just to keep up, so both pay more and neither gets more."),
        _("At a concert, one row stands up to see. Soon everyone stands, and nobody sees better."),
    ),
    "no_punishment": EXTERNALITY,
    "shutdown": CREDIBLE_THREAT,
    "private_need": Idea(
        _("Private information"),
        _("When only I know what I need, you must either leave room for nothing or risk a fight."),
        _("A coat lies on a seat in the train. Is somebody really coming back?"),
    ),
    "delayed_punishment": Idea(
        _("The shadow of the future"),
        _("A punishment tomorrow stops only those who care more about tomorrow than about today."),
        _("A driver who is late for a wedding speeds, and pays the fine next month."),
    ),
    "padding": Idea(
        _("Padding"),
        _("A safety margin protects me, but it misleads everyone who plans around my word."),
        _("I book a meeting room all day just in case, and others must avoid an empty room."),
    ),
    "bigger_server": Idea(
        _("Induced demand"),
        _("If using something is free, more of it invites more use, and the crowding comes back."),
        _("A city widens its motorway, more people drive, and the traffic jam returns."),
    ),
    "nice_loophole": LOOPHOLE,
    "reserve_or_on_demand": Idea(
        _("Hoarding"),
        _("When booking is free, people book just in case, and what they booked stands empty."),
        _("At dawn, towels cover every sunbed by the pool, and nobody lies on them."),
    ),
    "ask_for_more": Idea(
        _("A costly signal"),
        _("Anyone can say that it is urgent. Only a request that costs something shows it."),
        _("If express post cost no more, every parcel would be urgent."),
    ),
    "memory": Idea(
        _("The bottleneck"),
        _("Sharing one thing fairly does not help if something else runs out first."),
        _("A restaurant with free tables is still full when its kitchen cannot keep up."),
    ),
    "cores_or_memory": Idea(
        _("Complements"),
        _("When two things are needed together, buy the one that is short. The other would idle."),
        _("More buses are of no use to a company that lacks drivers."),
    ),
    "many_light_users": Idea(
        _("Congestion"),
        _("Every user slows all the others a little, so even small users need a rule together."),
        _("No single car causes the rush hour, but every car adds to it."),
    ),
    "overload_penalty": Idea(
        _("Deterrence"),
        _("A penalty stops people only if it costs more than they gain. Below that, it is a fee."),
        _("If the parking fine is cheaper than the car park, people park in the street."),
    ),
    "open_server": Idea(
        COMMONS.name,
        _(
            "When a shared thing is free to take, each of us takes too much. A rule can cure that, "
            "but only if it limits what really runs out."
        ),
        _("Every boat gains by catching more, until the sea is empty. Quotas limit the catch."),
    ),
    "live_server": Idea(
        _("Graduated sanctions"),
        _("A penalty that starts small and grows keeps people in line, with nobody on guard."),
        _("In football, a warning comes first, then a yellow card, and then a red one."),
    ),
}


def idea_behind(claim: str | None) -> Idea:
    """A lesson that claims nothing of its own is still about a commons."""
    return _IDEAS.get(claim or "", COMMONS)
