import pytest

from games.core import environment
from server_sim import InputError


def test_without_postgresqls_driver_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(environment, "find_spec", lambda name: name != "psycopg_pool")
    with pytest.raises(InputError, match=r"DATABASE_URL: .* --extra postgresql"):
        environment.require_postgresql_driver()
