"""The contracts in pyproject.toml order the packages. This looks inside them."""

from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("jazzlab", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # A `CycleError` names the circle.
    assert order.index("jazzlab.source") < order.index("jazzlab.program")
