name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # .ci/run installs what it needs on Debian, as root. --init reaps the processes that tests kill.
    container:
      image: debian:bookworm
      options: --init --shm-size 1g
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: .ci/run

  # What a teacher's laptop does: the plain install, with no `make` and no labs.
  laptop:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - run: uv run --locked server-sim lessons
      - run: uv run --locked --group dev pytest tests/laptop
