"""The `locksim` fixture."""

import re
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path

import pytest

from locksim.sim import LockSim

SIM = pytest.StashKey[LockSim]()
HAS_PASSED = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--locksim-reports",
        type=Path,
        metavar="DIR",
        default=Path(".locksim"),
        help="where the timelines of failed tests go (default: .locksim under the root directory)",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "locksim(**options): arguments for the fixture's LockSim")


@pytest.fixture
def locksim(request: pytest.FixtureRequest) -> Iterator[LockSim]:
    """A simulated Redis Cluster for this test alone, verified when the test ends."""
    marker = request.node.get_closest_marker("locksim")
    with LockSim(*marker.args, **marker.kwargs) if marker else LockSim() as sim:
        request.node.stash[SIM] = sim
        yield sim
        # Other fixtures have released their locks by now, so what is still held has leaked.
        if request.node.stash.get(HAS_PASSED, False):
            verify(request.node, leaks=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    item.stash[HAS_PASSED] = False
    try:
        yield
    except (Exception, pytest.fail.Exception):
        if SIM in item.stash:
            lines = [*map(str, item.stash[SIM].findings()), save_timeline(item)]
            item.add_report_section("call", "locksim", "\n".join(lines))
        raise
    if SIM in item.stash:
        verify(item, leaks=False)
        item.stash[HAS_PASSED] = True


def verify(item: pytest.Item, *, leaks: bool) -> None:
    try:
        item.stash[SIM].verify(leaks=leaks)
    except AssertionError as error:
        story = f"{error}\n\n{save_timeline(item)}"
        raise pytest.fail.Exception(story, pytrace=False) from None


def save_timeline(item: pytest.Item) -> str:
    """Returns a line that names the file."""
    directory: Path = item.config.rootpath / item.config.getoption("--locksim-reports")
    name = re.sub(r"\W+", "_", item.name)[:100]
    file = directory / f"{name}-{zlib.crc32(item.nodeid.encode()):08x}.html"
    try:
        directory.mkdir(parents=True, exist_ok=True)
        file.write_text(item.stash[SIM].report(), encoding="utf-8")
    except OSError as error:
        return f"The timeline could not be saved: {error}"
    return f"Timeline: {file}"
