import re
import subprocess

import pytest

from kiln_client import CHECKOUT
from support import need

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
EXAMPLES = [(page.name, code) for page in PAGES for code in re.findall(r"```java\n(.*?)```", page.read_text(), re.S)]


@pytest.mark.parametrize(("page", "code"), EXAMPLES, ids=[page for page, _ in EXAMPLES])
def test_the_java_examples_run(kernel, page, code):
    assert kernel.collect(kernel.send(code)).error == ""


def test_the_workflow_passes_actionlint():
    workflow = re.search(r"```yaml\n(.*?)```", (CHECKOUT / "docs/ci.md").read_text(), re.S)[1]
    subprocess.run([need("actionlint"), "-"], input=workflow, text=True, check=True)


@pytest.mark.parametrize("page", [*PAGES, CHECKOUT / "THIRD-PARTY.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert heading in [re.sub(r"[^\w-]", "", title.lower().replace(" ", "-")) for title in titles], heading
