"""Runs tests that must fail, and reads what pytest prints."""

import pytest

LOSES_A_LOCK = """
import contextlib, redis

def test_it(locksim):
    with contextlib.suppress(redis.exceptions.LockNotOwnedError):
        with locksim.cluster().lock("order:42", timeout=1):
            locksim.advance(2)
"""


def run(pytester: pytest.Pytester, source: str) -> pytest.RunResult:
    pytester.makepyfile(source)
    return pytester.runpytest()


def test_an_undeclared_finding_fails_with_its_story_and_a_timeline(pytester: pytest.Pytester):
    result = run(pytester, LOSES_A_LOCK)

    result.assert_outcomes(failed=1)
    result.stdout.re_match_lines([r"error \[lost-lock\]: .*order:42", "Timeline: .*html"])
    (timeline,) = pytester.path.glob(".locksim/test_it-*.html")
    assert "order:42" in timeline.read_text()


def test_a_failed_assertion_is_kept_and_gets_the_findings(pytester: pytest.Pytester):
    result = run(pytester, LOSES_A_LOCK + "    assert locksim.locks()")

    result.assert_outcomes(failed=1)
    result.stdout.re_match_lines([r"E +assert \[\]", r"error \[lost-lock\]", "Timeline: "])


def test_an_allowed_finding_passes(pytester: pytest.Pytester):
    result = run(pytester, LOSES_A_LOCK + '    locksim.allow("lost-lock", "deadlock")')

    result.assert_outcomes(passed=1)


def test_an_expected_finding_must_occur(pytester: pytest.Pytester):
    result = run(pytester, 'def test_it(locksim): locksim.expect("deadlock")')

    result.assert_outcomes(failed=1)
    result.stdout.re_match_lines(["The test expects deadlock"])


@pytest.mark.parametrize(("teardown", "errors"), [("lock.release()", 0), ("pass", 1)])
def test_leaks_are_judged_after_other_fixtures_end(
    pytester: pytest.Pytester, teardown: str, errors: int
):
    source = f"""
        import pytest

        @pytest.fixture
        def lock(locksim):
            lock = locksim.cluster().lock("order:42")
            with lock:
                pass
            lock.acquire()
            yield lock
            {teardown}

        def test_it(lock):
            assert lock.owned()
    """

    run(pytester, source).assert_outcomes(passed=1, errors=errors)
