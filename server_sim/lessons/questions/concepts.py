"""A quiz question on the idea behind each lesson. No number in the lesson can change its answer."""

from random import Random

from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.lessons.ideas import idea_behind
from server_sim.lessons.questions.question import Kind, Question

_COMMONS = (
    _("Why do people overuse something that is shared and free?"),
    _("Each keeps the gain from taking more, and everyone shares the harm"),
    _("They do not know that it can run out, and would stop if someone told them"),
    _("They want to hurt each other"),
)

# By the key of the lesson's claim: the question, its right answer, and two common mistakes.
_CONCEPTS: dict[str, tuple[Phrase, ...]] = {
    "be_nice": (
        _("A long and a short job wait for one machine. Which order makes the least waiting?"),
        _("The short job runs first"),
        _("The long job runs first"),
        _("They run side by side, at half speed"),
    ),
    "escalation": (
        _("In an arms race, both sides would gain if both held back. Why does neither do it?"),
        _("Whoever holds back alone loses ground"),
        _("Neither side has noticed what the race costs"),
        _("The race makes the prize bigger"),
    ),
    "no_punishment": (
        _("Which of these is an externality?"),
        _("My job slows yours down, and that costs me nothing"),
        _("I pay for every worker that I start"),
        _("My job is slow because I started too few workers"),
    ),
    "shutdown": (
        _("Punishing costs the punisher too. What can still make the threat of it credible?"),
        _("The two will meet again, and sharing then is worth the cost"),
        _("The threat is repeated loudly and often, so that nobody can overlook it"),
        _("Both know that this is the last round"),
    ),
    "private_need": (
        _("B says: “I need the server today.” Why might A not believe it?"),
        _("It costs B nothing to say so, whether it is true or not"),
        _("B cannot know what it needs"),
        _("A can see B’s work for itself, and so has no need to listen to B"),
    ),
    "delayed_punishment": (
        _("The punishment for taking too much comes tomorrow. Whom does it stop?"),
        _("Someone who cares a lot about tomorrow"),
        _("Someone who is leaving tonight"),
        _("Everyone, however late it comes"),
    ),
    "padding": (
        _("A queue lets jobs go ahead into gaps. Why can a long request make my job start later?"),
        _("The queue plans with my request, and that no longer fits in the gap"),
        _("The queue punishes users who have asked for more than they needed before"),
        _("My job runs more slowly when it has more time"),
    ),
    "bigger_server": (
        _("A free server gets more cores. When does the crowding come back?"),
        _("When some user can always make use of more"),
        _("Only when new users arrive"),
        _("Only when the new cores are slower than the old ones"),
    ),
    "nice_loophole": (
        _("A rule makes each of my workers weaker. What is the selfish way round it?"),
        _("I start more workers"),
        _("I start fewer workers"),
        _("I run the same workers later"),
    ),
    "reserve_or_on_demand": (
        _("Why do free bookings leave things standing empty?"),
        _("People book just in case, since an unused booking costs them nothing"),
        _("People forget how to book"),
        _("People book too late, when the time that they wanted is nearly over"),
    ),
    "ask_for_more": (
        _("Why does a fee for asking tell the administrator something?"),
        _("It is worth paying only for those who have much to gain"),
        _("It pays for a bigger server"),
        _("It makes every request less urgent than it would have been for free"),
    ),
    "memory": (
        _("The cores are shared fairly, but one user has filled the memory. What helps?"),
        _("A limit on each user’s memory"),
        _("A higher priority on the cores"),
        _("More cores"),
    ),
    "cores_or_memory": (
        _("A server’s memory is full, while half of its cores are idle. What is worth buying?"),
        _("Memory"),
        _("Cores"),
        _("Both, in the same ratio as today"),
    ),
    "many_light_users": (
        _("No user of a server is big, and yet it is crowded. Why?"),
        _("Each user ignores the small delay that they cause all the others"),
        _("One of them must be cheating"),
        _("Small jobs cannot share a core, so each of them blocks a whole one for itself"),
    ),
    "overload_penalty": (
        _("When does a penalty stop a selfish user?"),
        _("When it costs more than breaking the rule gains"),
        _("Whenever it is announced in advance, however small it is"),
        _("Whenever it is the same for everyone"),
    ),
    "open_server": (
        _("Why can a rule that cures one server fail on another?"),
        _("It limits one thing, and on the other server something else runs out"),
        _("Rules work only on large servers"),
        _("A rule works only while it is new, and those users have met it before"),
    ),
    "live_server": (
        _("What is the advantage of a penalty that starts small and grows?"),
        _("A slip costs little, but going on does not pay"),
        _("Nobody is ever punished, so nobody has cause to complain"),
        _("It makes the server faster"),
    ),
}


def concept_question(claim: str | None) -> Question:
    text, right, *wrong = _CONCEPTS.get(claim or "", _COMMONS)
    options = [right, *wrong]
    Random(text.template).shuffle(options)
    return Question(
        kind=Kind.QUIZ,
        text=text,
        options=tuple(options),
        right=(options.index(right),),
        explanation=idea_behind(claim).sentence,
    )
