import base64

import nbclient
import nbformat

from harness.processes import ROOT


def test_the_notebook_goes_from_a_function_to_a_plot_in_five_lines(tmp_path, monkeypatch):
    for variable in "IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR":
        monkeypatch.setenv(variable, str(tmp_path))  # no kernel or profile of the user's
    notebook = nbformat.read(ROOT / "docs/minimize.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    first, summary, pairs, surrogate = (x for x in notebook.cells if x.cell_type == "code")
    assert len([line for line in first.source.splitlines() if line]) <= 5
    for cell in first, pairs:
        assert len(base64.b64decode(cell.outputs[-1].data["image/png"])) > 10_000
    said = "".join(output.get("text", "") for output in first.outputs)
    assert "30/30" in said and "Warning" not in said
    assert "has the least value found" in summary.outputs[-1].data["text/html"]
    assert "'n': 5" in summary.outputs[-1].data["text/plain"]
    assert surrogate.outputs[-1].data["text/plain"].startswith("{'value': 1.")
