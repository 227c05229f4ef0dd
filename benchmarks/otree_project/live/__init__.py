"""Three players on one live page. Each move is stored, and the last brings all three a result."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models


class C(BaseConstants):
    NAME_IN_URL = "live"
    PLAYERS_PER_GROUP = 3
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    moved_in = models.IntegerField(initial=0)
    workers = models.IntegerField(initial=0)


class Play(Page):
    @staticmethod
    def live_method(player, data):
        if "round" not in data:
            return {player.id_in_group: {"group": player.group.id_in_subsession}}
        player.moved_in, player.workers = data["round"], data["workers"]
        members = player.group.get_players()
        if all(each.moved_in == data["round"] for each in members):
            return {0: {"round": data["round"], "workers": [each.workers for each in members]}}
        return None


page_sequence = [Play]
