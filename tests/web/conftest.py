from contextlib import ExitStack

import pytest

from tests.processes.conftest import cluster, shell  # noqa: F401
from tests.service.conftest import make_platform, scripted  # noqa: F401
from tests.web.site import PLATFORM_KEY, SECRET, Site


@pytest.fixture
def make_site(scripted):  # noqa: F811
    """The dashboard of a platform whose LLM gives these texts in turn."""
    with ExitStack() as opened:

        def make(*texts, **settings):
            platform = scripted(*texts, **{"jwt_secret": SECRET, "platform_key": PLATFORM_KEY} | settings)
            return opened.enter_context(Site(platform))

        yield make
