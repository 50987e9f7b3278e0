"""The examples in the manual's page on pytest."""

import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[3] / "docs" / "pytest.md"


def test_each_example_passes(pytester: pytest.Pytester):
    examples = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    pytester.makepyfile("\n".join(examples))

    pytester.runpytest().assert_outcomes(passed=2)
