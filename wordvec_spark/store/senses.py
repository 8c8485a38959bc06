"""The `senses` table as flat arrays, with the senses of all its dictionaries numbered as one."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wordvec_spark import arrays
from wordvec_spark.arrays import Flags, Ints
from wordvec_spark.store.tables import Table


class Senses(NamedTuple):
    definitions: pa.Array  # One for each sense; null where the words are only mentioned.
    is_defined: Flags
    words: pa.Array  # One for each word of each sense, as are the next two.
    sense_of_word: Ints
    ranks: Ints
    link_kinds: pa.Array  # One for each link, as are the next two.
    link_sources: Ints
    link_targets: Ints

    def links(self, *kinds: str) -> tuple[Ints, Ints]:
        wanted = arrays.positions_in(self.link_kinds, arrays.strings(kinds)) >= 0
        return self.link_sources[wanted], self.link_targets[wanted]


def read_senses(table: Table) -> Senses:
    content = table.read()
    members = arrays.to_rows(content["ranks"], content["ranks"])
    links = arrays.to_rows(content["targets"], content["targets"])
    sizes = [part.rows for part in table.parts]
    first_of_part = np.repeat(arrays.offsets_of(sizes)[:-1], sizes)
    sources = links.row_of_each_cell()
    definitions = arrays.whole(content["definition"])
    return Senses(
        definitions,
        arrays.to_numpy(definitions.is_valid().cast(pa.int8())).astype(bool),
        arrays.whole(content["words"]).flatten(),
        members.row_of_each_cell(),
        members.values,
        arrays.whole(content["kinds"]).flatten(),
        sources,
        links.values + first_of_part[sources],
    )
