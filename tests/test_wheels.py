"""No platform needs a compiler. scripts/lock_action.py records the wheels that are published."""

import itertools
import json
import re
import tomllib

import pytest
from packaging import tags
from packaging.utils import parse_wheel_filename

from tests.support import PROJECT

RECORD = json.loads((PROJECT / "tests/wheels.json").read_bytes())
LOCK = (PROJECT / "action/requirements.txt").read_text()
PYTHONS = [(3, minor) for minor in range(11, 16)]


def glibc(machine):
    """As on RHEL 8 and Debian 10, which have glibc 2.28."""
    return [f"manylinux_2_{minor}_{machine}" for minor in range(5, 29)]


def musl(machine):
    return [f"musllinux_1_{minor}_{machine}" for minor in range(3)]


PLATFORMS = {
    "glibc x86-64": glibc("x86_64"),
    "glibc ARM": glibc("aarch64"),
    "musl x86-64": musl("x86_64"),
    "musl ARM": musl("aarch64"),
    "macOS 10.15 Intel": list(tags.mac_platforms((10, 15), "x86_64")),
    "macOS 26 Intel": list(tags.mac_platforms((26, 0), "x86_64")),
    "macOS 11 ARM": list(tags.mac_platforms((11, 0), "arm64")),
    "macOS 26 ARM": list(tags.mac_platforms((26, 0), "arm64")),
    "Windows x64": ["win_amd64"],
    "Windows ARM": ["win_arm64"],
}


def gaps(wheels):
    """The platforms and Pythons on which none of these wheels can be installed."""
    offered = {tag for name in wheels for tag in parse_wheel_filename(name)[3]}
    found = set()
    for (platform, names), python in itertools.product(PLATFORMS.items(), PYTHONS):
        interpreter = f"cp3{python[1]}"
        compiled = tags.cpython_tags(python, [interpreter], names)
        pure = tags.compatible_tags(python, interpreter, ["any"])
        if offered.isdisjoint(pure) and offered.isdisjoint(compiled):
            found.add((platform, python))
    # docs/setup.md asks for Python 3.12 there, as PyYAML has no wheel for 3.11.
    return found - {("Windows ARM", (3, 11))}


def test_the_record_is_of_the_present_dependencies():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    assert RECORD["dependencies"] == project["dependencies"], "run scripts/lock_action.py"
    assert project["requires-python"] == f">=3.{PYTHONS[0][1]}"


@pytest.mark.parametrize("package", RECORD["packages"], ids=lambda package: package["name"])
def test_a_dependency_has_wheels_everywhere(package):
    assert not gaps(package["wheels"])


def test_the_lock_file_allows_a_wheel_everywhere():
    recorded = {(package["name"], package["version"]): package for package in RECORD["packages"]}
    pins = re.findall(r"(?m)^([\w-]+)==(\S+)", LOCK)
    assert pins
    for pin in pins:
        wheels = recorded[pin]["wheels"]
        allowed = [name for name, digest in wheels.items() if f"--hash=sha256:{digest}" in LOCK]
        assert not gaps(allowed), pin


def test_missing_wheels_are_noticed():
    platforms = ["macosx_15_0_universal2", "win_amd64", "win_arm64"]
    platforms += ["manylinux_2_28_x86_64", "manylinux_2_34_aarch64"]
    found = gaps(f"example-1-cp311-abi3-{platform}.whl" for platform in platforms)
    assert {platform for platform, _ in found} == {
        *("glibc ARM", "musl x86-64", "musl ARM", "macOS 10.15 Intel", "macOS 11 ARM")
    }
    assert ("Windows x64", (3, 12)) in gaps(["example-1-cp311-cp311-win_amd64.whl"])
