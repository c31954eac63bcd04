"""`make lint` checks the layers. This finds what they allow: a circle inside one package."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_by_way_of_others():
    graph = grimp.build_graph("arena", cache_dir=None, exclude_type_checking_imports=True)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # a `CycleError` names the circle
    assert order.index("arena.errors") < order.index("arena.cli")
