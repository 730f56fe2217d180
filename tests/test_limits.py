import math

import pytest

from temprel import TempRelError
from temprel.limits import check_limit


@pytest.mark.parametrize(
    ("value", "shown"), [(86400.4, "86,400.4"), (86400.001, "86,400.1"), (10**5, "100,000"), (math.inf, "enormous")]
)
def test_a_refused_value_reads_as_above_its_limit(value, shown):
    with pytest.raises(TempRelError, match=f"is {shown}, past the limit of 86,400"):
        check_limit("The length", value, 86400, "")
