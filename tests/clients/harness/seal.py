"""Runs a command as an ordinary user with a scratch home, an empty environment and loopback as its only network.

The seal is a set of Linux namespaces. Everything started inside ends with the command, daemons included.
"""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

USER = 1500
MARK = "CARRY_CLIENTS_SEALED"
REPOSITORY = Path("/home/kit/repository")
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
#: The system's programs that the suite needs, and the Debian packages that have them.
NEEDED = {
    "git": "git",
    "ip": "iproute2",
    "python3": "python3",
    "rg": "ripgrep",
    "setpriv": "util-linux",
    "tmux": "tmux",
    "unshare": "util-linux",
}

# The shell stays as process 1, where it reaps the orphans that clients and hooks leave.
_ENTER = """
set -eu
scratch=$1 kit=$2 cache=$3
shift 3
ip link set lo up
mount --bind "$kit" "$scratch/home/kit"
mount --bind "$cache" "$scratch/home/clients"
mount --bind "$scratch/passwd" /etc/passwd
mount --rbind "$scratch/home" /home
mount --bind /home/tmp /tmp
cd /home/dev
"$@" &
wait $!
"""


@dataclass(frozen=True)
class Seal:
    """`kit` holds `bin/carry` and `repository/`. `path` names the folders in `cache` that hold programs."""

    kit: Path
    cache: Path
    path: Sequence[Path]

    def start(self, scratch: Path, command: Sequence[str], output: IO[bytes]) -> "subprocess.Popen[bytes]":
        """Starts `command` with `scratch/home/dev` as its home folder."""
        for folder in ("dev", "tmp", "kit", "clients"):
            (scratch / "home" / folder).mkdir(parents=True)
        (scratch / "home/tmp").chmod(0o1777)
        (scratch / "passwd").write_text(f"root:x:0:0::/root:/bin/bash\ndev:x:{USER}:{USER}::/home/dev:/bin/bash\n")
        namespaces = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        if os.geteuid() == 0:
            os.chown(scratch / "home/dev", USER, USER)
            become = ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]
        else:
            namespaces.append("--map-root-user")
            become = ["unshare", f"--map-user={USER}", f"--map-group={USER}"]
        variables = [f"{name}={value}" for name, value in self._variables().items()]
        enter = ["bash", "-c", _ENTER, "seal", str(scratch), str(self.kit), str(self.cache)]
        return subprocess.Popen(
            [*namespaces, *enter, *become, "env", "-i", *variables, *command],
            env={"PATH": f"{SYSTEM_PATH}:/usr/sbin:/sbin"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )

    def _variables(self) -> dict[str, str]:
        return {
            "HOME": "/home/dev",
            "USER": "dev",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "PATH": ":".join(["/home/kit/bin", *(f"/home/clients/{folder}" for folder in self.path), SYSTEM_PATH]),
            "PYTHONPATH": str(REPOSITORY / "tests/clients"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "CARRY_CLIENTS_DEADLINE": os.environ.get("CARRY_CLIENTS_DEADLINE", ""),
            MARK: "1",
        }


def missing_packages() -> list[str]:
    """The Debian packages of the needed programs that this machine lacks."""
    path = f"{SYSTEM_PATH}:/usr/sbin:/sbin"
    return sorted({package for program, package in NEEDED.items() if not shutil.which(program, path=path)})
