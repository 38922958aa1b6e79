"""A game of any size in which every card has a rule of its own, to measure how the cost of a decision grows."""

from typing import Any

Json = dict[str, Any]

HAND = 5


def card(number: int) -> Json:
    """Cards take turns to have a trigger, an aura, a modifier of their own, and an action."""
    gain = {"do": "increment_tracker", "tracker": "score", "by": 1 + number % 3}
    rules: list[Json] = [
        {"on": "strike", "when": "event.card == self", "effect": gain},
        {"modify": "power", "of": "field", "add": 1},
        {"modify": "power", "of": "self", "add": 1 + number % 3},
        {"action": {"id": f"use_{number}", "effect": gain}},
    ]
    return {"id": f"unit_{number}", "attributes": {"power": 1}, "rules": [{"in": "field", **rules[number % 4]}]}


def crowded_game(pool: int, in_play: int) -> Json:
    """Two players share `in_play` cards of the pool, and play 100 turns of one action."""
    each = in_play // 2
    setup = [
        {"do": "create", "for": "players", "cards": f"card_ids.first({each + HAND})", "to": "deck"},
        {"do": "shuffle", "for": "players", "target": "deck"},
        {"do": "draw", "for": "players", "count": each, "to": "field"},
        {"do": "draw", "for": "players", "count": HAND},
    ]
    actions = [
        {"id": "strike", "from": "field", "effect": {"do": "increment_tracker", "tracker": "score", "by": "card.power"}},
        {"id": "relieve", "from": "hand", "to": "field", "effect": {"do": "move", "from": "field", "to": "hand"}},
    ]
    return {
        "briefing": {"game_name": "Crowd", "player_count_min": 2, "player_count_max": 2},
        "schema": {"types": [{"id": "unit", "fields": [{"id": "power"}]}]},
        "content": {"cards": [card(number) for number in range(pool)]},
        "economy": {"trackers": [{"id": "score"}]},
        "topology": {
            "zones": [
                {"id": "deck", "owner": "per_player"},
                {"id": "hand", "owner": "per_player", "visibility": "owner"},
                {"id": "field", "owner": "per_player", "visibility": "public", "ordering": "queue"},
            ]
        },
        "flow": {
            "setup": setup,
            "phases": [{"id": "main", "allowed_actions": actions}],
            "win_conditions": [{"id": "time", "when": "turn > 100", "winner": "players.all_max(it.score)"}],
        },
    }
