import pytest
from django.core.cache import cache

from games.accounts.models import Visitor
from games.machines import services


@pytest.fixture
def machine(teacher, frozen, queued):
    cache.clear()
    return services.create(Visitor("", teacher.pk), "stats")[0]
