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
