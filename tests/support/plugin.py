"""The project's pytest plugin: the flag `--postgresql`, and what is done about skipped tests."""

import os
from collections import defaultdict
from pathlib import Path

import pytest

from tests.support import needs

_DATABASE_FIXTURES = {"db", "transactional_db"}
# Debian has no geckodriver, so CI installs it only where it has micromamba.
_MAY_LACK_IN_CI = {"geckodriver", "public data", "root outside a container"}
_NO_PACKAGE = {"Linux", "root", "uv", *_MAY_LACK_IN_CI}


def pytest_addoption(parser):
    parser.addoption(
        "--postgresql",
        action="store_true",
        help="Run only the tests that use the database, on a scratch PostgreSQL.",
    )


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config):
    """Before Django reads its settings. The processes of xdist inherit the address."""
    is_wanted = early_config.known_args_namespace.postgresql
    if is_wanted and needs.INITDB and "PYTEST_XDIST_WORKER" not in os.environ:
        from tests.support.services import PostgreSQL

        postgresql = PostgreSQL().__enter__()
        early_config.add_cleanup(postgresql.__exit__)
        os.environ["DATABASE_URL"] = postgresql.url
    return (yield)


def pytest_collection_modifyitems(config, items):
    if config.option.postgresql:
        config.hook.pytest_deselected(items=[item for item in items if not _uses_database(item)])
        items[:] = filter(_uses_database, items[:])
        for item in items:
            item.add_marker(needs.needs("postgresql"))
    # The slow files go first, so that no process is left working alone at the end.
    items.sort(key=lambda item: not {"served", "labs"} & {*item.path.parts[-2:]})


def _uses_database(item):
    return bool(item.get_closest_marker("django_db") or _DATABASE_FIXTURES & {*item.fixturenames})


def pytest_sessionfinish(session, exitstatus):
    """`make test-all` runs three suites, and a `-k` need not match a test in each."""
    option = session.config.option
    is_a_later_suite = option.postgresql or option.markexpr == "slow"
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and option.keyword and is_a_later_suite:
        session.exitstatus = pytest.ExitCode.OK


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every program, so a skip there is a fault, unless it cannot be installed."""
    report = yield
    is_a_skip_in_ci = report.skipped and os.environ.get("CI") == "true"
    if is_a_skip_in_ci and not set(needs.missing_in(report.longrepr[2])) <= _MAY_LACK_IN_CI:
        report.outcome = "failed"
        report.longrepr = f"CI allows no skip: {report.longrepr[2]}"
    return report


def pytest_terminal_summary(terminalreporter):
    if skipped := terminalreporter.stats.get("skipped"):
        reasons = [(report.nodeid, report.longrepr[2]) for report in skipped]
        terminalreporter.write_line(skips_in_one_line(reasons), yellow=True)


def skips_in_one_line(reasons):
    """From the id of each skipped test, and its reason."""
    tests_by_need = defaultdict(list)
    for test, reason in reasons:
        for name in needs.missing_in(reason):
            tests_by_need[name].append(Path(test.partition("::")[0]).name)
    parts = [
        f"{len(files)} for lack of {name} ({_some_of(files)})"
        for name, files in sorted(tests_by_need.items())
    ]
    line = f"Tests skipped: {'; '.join(parts)}."
    if packages := sorted(tests_by_need.keys() & needs.IS_AT_HAND.keys() - _NO_PACKAGE):
        line += f" To run them on Debian: sudo apt install {' '.join(packages)}."
    if "public data" in tests_by_need:
        line += " The public data is optional: see CONTRIBUTING.md."
    return line


def _some_of(files):
    names = sorted(set(files))
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more files" if len(names) > 3 else "")
