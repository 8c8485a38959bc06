"""`deduplicated`: the corpus with one copy of each document. Boilerplate makes false synonyms.

Documents are the same if their tokens are, as told by a 64-bit hash.
"""

from collections.abc import Iterator

import numpy as np

from wordvec_spark import arrays, kernels
from wordvec_spark.arrays import Ints
from wordvec_spark.kernels import BOUNDARY
from wordvec_spark.stages.stage import Job, Result, Stage
from wordvec_spark.stages.text import save_shard, shards_of, text_result
from wordvec_spark.store.shards import Shard, read_ids, read_words

_DOCUMENTS_PER_BUCKET = 8_000_000


def run(job: Job) -> Result:
    shards, root, writer = shards_of(job, "tokens"), job.folder.root, job.writer
    # Document n is whatever lies between the corpus's boundaries n - 1 and n.
    first_documents = arrays.offsets_of([shard.boundaries for shard in shards])
    buckets = 1 + int(first_documents[-1]) // _DOCUMENTS_PER_BUCKET

    def hashes_in(shard: Shard, position: int) -> "kernels.numbering.Hashes":
        word_hashes = kernels.numbering.hash_words(read_words(root, shard)["word"])
        return kernels.tokens.hash_documents(read_ids(root, shard), word_hashes, position)

    def hash_documents(index: int) -> Iterator[tuple[int, Ints]]:
        """Of the documents that begin in this shard, reading on to the end of the last."""
        if index and not shards[index].boundaries:
            return
        hashes, position = hashes_in(shards[index], 0), shards[index].open_tail
        for following in shards[index + 1 :]:
            hashes[-1:] += hashes_in(following, position)[0]
            position += following.length
            if following.boundaries:
                break
        documents = np.stack(
            [hashes.view(np.int64), first_documents[index] + np.arange(len(hashes))]
        )
        documents = documents[:, 1 if index else 0 :]
        for bucket in range(buckets):
            yield bucket, documents[:, documents[0] % buckets == bucket]

    def find_copies(bucket: tuple[int, list[Ints]]) -> Iterator[tuple[int, Ints]]:
        hashes, documents = np.concatenate(bucket[1], axis=1)
        order = np.lexsort((documents, hashes))
        copies = np.sort(documents[order[1:]][hashes[order[1:]] == hashes[order[:-1]]])
        for index in range(len(shards)):
            first, last = np.searchsorted(
                copies, [first_documents[index], first_documents[index + 1] + 1]
            )
            yield index, copies[first:last] - first_documents[index]

    def rewrite(block: tuple[int, list[Ints]]) -> Shard:
        index, copies = block
        ids, words = read_ids(root, shards[index]), read_words(root, shards[index])["word"]
        is_copy = np.zeros(shards[index].boundaries + 1, bool)
        is_copy[np.concatenate(copies)] = True
        is_boundary = ids == BOUNDARY
        kept = ids[is_boundary | ~is_copy[np.cumsum(is_boundary)]]
        return save_shard(writer, f"{index:05}", kept, arrays.whole(words))[0]

    tasks = job.cluster.tasks(range(len(shards)))
    rewritten = (
        tasks.shuffle(hash_documents, buckets).shuffle(find_copies, len(shards)).collect(rewrite)
    )
    result = text_result(sorted(rewritten), {})
    removed = job.upstream["tokens"].statistics["documents"] - result.statistics["documents"]
    result.statistics["duplicates_removed"] = removed
    return result


STAGE = Stage("deduplicated", run, needs=lambda _: ["tokens"])
