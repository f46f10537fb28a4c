import inspect
from pathlib import Path

from mvbench.registry.sources import cell_sources
from mvbench.score_table.reading import read_scores


def test_editing_the_reader_of_score_tables_discards_no_cached_fit():
    package = Path(inspect.getfile(read_scores)).parent
    assert not [file for file in cell_sources() if file.is_relative_to(package)]
