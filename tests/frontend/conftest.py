import pytest
from django.core.cache import cache
from django.test import Client


@pytest.fixture(autouse=True)
def _forget_rates():
    cache.clear()


@pytest.fixture
def signed_in(teacher):
    client = Client()
    client.force_login(teacher)
    return client
