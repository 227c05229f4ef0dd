import subprocess
import sys

from games.cli import main


def test_help_lists_every_command_and_imports_none():
    script = "import sys; from games.cli import main; main(['--help'], standalone_mode=False); "
    printed = subprocess.check_output(
        [sys.executable, "-c", f"{script}print(*sys.modules)"], text=True
    )
    *lines, modules = printed.splitlines()
    listed = {line.split()[0] for line in lines if line.startswith("  ")}
    assert {command.name for command in main.commands.values()} <= listed
    assert not {"numpy", "pydantic", "django"} & set(modules.split())
