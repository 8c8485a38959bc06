"""Run every task that the given files allow, on every system, side by side."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from os.path import basename
from typing import Any

from wordvec_spark import files
from wordvec_spark.errors import UsageError
from wordvec_spark.evaluation import polarity as polarity_task
from wordvec_spark.evaluation import senses as senses_task
from wordvec_spark.evaluation import sweeps as sweeping
from wordvec_spark.evaluation import thesaurus as thesaurus_task
from wordvec_spark.evaluation.score import Score
from wordvec_spark.evaluation.similarity import score_entailment, score_similarity
from wordvec_spark.formats import judgements
from wordvec_spark.formats.judgements import Context
from wordvec_spark.formats.text import Source
from wordvec_spark.query.build import NEIGHBOUR_TABLES, Build, load
from wordvec_spark.query.vectors import Vectors, load_vectors

Paths = files.PathLike | Sequence[files.PathLike]

_SAMPLE_WORDS = 8
_SAMPLE_NEIGHBOURS = 6


@dataclass(frozen=True)
class Yardsticks:
    """The evaluation data, by file name, and how the classifiers are to be run on it."""

    similarity: dict[str, list[tuple[str, str, float]]]
    entailment: dict[str, list[tuple[str, str, bool]]]
    polarity: dict[str, list[tuple[str, str]]]
    examples: list[tuple[str, str]]
    senses: list[list[Context]]
    gold: dict[str, thesaurus_task.Gold]
    held_out: dict[str, set[tuple[str, str]]]
    protocol: senses_task.Protocol

    @classmethod
    def read(
        cls, protocol: senses_task.Protocol | None = None, encoding: str = "utf-8", **paths: Paths
    ) -> "Yardsticks":
        protocol = protocol or senses_task.Protocol()
        has_task = any(given for task, given in paths.items() if task != "examples")

        def read(task: str, reader: Any) -> dict[str, Any]:
            found = [files.resolve(path) for path in files.as_list(paths.get(task, ()))]
            sources = (Source(path, encoding=encoding) for path in found)
            return dict(zip(_short_names(found), map(reader, sources), strict=True))

        contexts = (c for some in read("senses", judgements.read_contexts).values() for c in some)
        words = senses_task.by_word(contexts).values()
        labelled = (
            read("polarity", judgements.read_polarity)
            if has_task
            else polarity_task.packaged(polarity_task.PAPERS_TEST_WORDS)
        )
        examples = read("examples", judgements.read_polarity) or polarity_task.packaged(
            polarity_task.EXAMPLE_PAIRS
        )
        return cls(
            read("similarity", judgements.read_similarity),
            read("entailment", judgements.read_entailment),
            _join_word_lists(labelled),
            [word for some in examples.values() for word in some],
            [senses_task.tested_contexts(word, protocol.all_senses) for word in words],
            read("gold", thesaurus_task.read_gold),
            read("held_out", thesaurus_task.read_held_out),
            protocol,
        )


@dataclass(frozen=True)
class Evaluation:
    systems: dict[str, str]  # What each is.
    scores: list[Score]
    sweeps: list[sweeping.Sweep] = field(default_factory=list)
    neighbours: dict[str, dict[str, list[str]]] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        scores, sweeps = [score.to_json() for score in self.scores], list(map(asdict, self.sweeps))
        return vars(self) | {"scores": scores, "sweeps": sweeps}

    def write_report(self, path: files.PathLike) -> None:
        """One HTML page that needs no other file."""
        from wordvec_spark.evaluation.report import render

        with files.create(files.resolve(path)) as file:
            file.write(render(self).encode(errors="replace"))


def evaluate(
    builds: Build | files.PathLike | Sequence[Build | files.PathLike] = (),
    *,
    vectors: Vectors | files.PathLike | Sequence[Vectors | files.PathLike] = (),
    tables: Sequence[str] = (),
    sweeps: bool = False,
    protocol: senses_task.Protocol | None = None,
    encoding: str = "utf-8",
    similarity: Paths = (),
    polarity: Paths = (),
    examples: Paths = (),
    senses: Paths = (),
    entailment: Paths = (),
    gold: Paths = (),
    held_out: Paths = (),
) -> Evaluation:
    """Score the tables of `builds`, and outside `vectors`, on each kind of file that is given.

    With no files, the 1994 paper's positive and negative words are used. `sweeps` adds its figures
    3 to 6, as far as the files allow, and sample neighbours.
    """
    opened = [b if isinstance(b, Build) else load(b) for b in files.as_list(builds)]
    yardsticks = Yardsticks.read(
        protocol,
        encoding,
        similarity=similarity,
        polarity=polarity,
        examples=examples,
        senses=senses,
        entailment=entailment,
        gold=gold,
        held_out=held_out,
    )
    systems = [v if isinstance(v, Vectors) else load_vectors(v) for v in files.as_list(vectors)]
    described = {system.name: _describe(system) for system in systems}
    scores = []
    for build, prefix in zip(opened, _short_names([build.root for build in opened]), strict=True):
        for table in _tables_of(build, tables):
            name = f"{prefix}: {table}" if len(opened) > 1 else table
            if table == "thesaurus":
                scores += _score_thesaurus(build, name, yardsticks)
                described[name] = f"{len(build.thesaurus().words):,} entries, build {build.id}"
            else:
                systems.append(build.vectors(table).renamed(name))
                described[name] = f"{_describe(systems[-1])}, build {build.id}"
    scores = [score for system in systems for score in score_vectors(system, yardsticks)] + scores
    if not scores:
        raise UsageError(
            "Nothing to score. Vectors take --similarity, --polarity, --senses or --entailment; "
            "a thesaurus takes --gold, --entailment or --held-out."
        )
    if not sweeps:
        return Evaluation(described, scores)
    return Evaluation(
        described,
        scores,
        _sweeps(opened, systems, tables, yardsticks),
        _samples(opened, systems, tables),
    )


def score_vectors(vectors: Vectors, data: Yardsticks) -> list[Score]:
    protocols = list(dict.fromkeys([data.protocol, replace(data.protocol, **senses_task.BEST)]))
    scores = [score_similarity(vectors, *named) for named in data.similarity.items()]
    scores += [score_entailment(vectors, *named) for named in data.entailment.items()]
    for named in data.polarity.items():
        methods = dict.fromkeys([data.protocol.method, "mean"])
        scores += polarity_task.score_polarity(vectors, *named, data.examples, methods)
    for contexts in data.senses:
        scores += senses_task.score_senses(vectors, contexts, protocols)
    return scores


def _score_thesaurus(build: Build, name: str, data: Yardsticks) -> list[Score]:
    scores = [
        thesaurus_task.score_pseudo_words(build, name, *named) for named in data.held_out.items()
    ]
    for gold in data.gold.items():
        scores += thesaurus_task.score_precision(build.thesaurus(), name, *gold)
    for judged in data.entailment.items():
        scores += thesaurus_task.score_judged_pairs(build.thesaurus(), name, *judged)
    return scores


def _tables_of(build: Build, wanted: Sequence[str]) -> list[str]:
    chosen = [
        build.choose(table, NEIGHBOUR_TABLES, "neighbours") for table in files.as_list(wanted)
    ]
    return chosen or [
        table for table in NEIGHBOUR_TABLES if table in build.tables and build.stored(table).rows
    ]


def _sweeps(
    builds: list[Build], systems: list[Vectors], tables: Sequence[str], data: Yardsticks
) -> list[sweeping.Sweep]:
    sized = {
        b.manifest.tables["vocabulary"].statistics["tokens"]: b
        for b in builds
        if "vocabulary" in b.tables
    }
    found = []
    if data.senses and len(sized) > 1:
        points = [
            (tokens, build.vectors(table))
            for tokens, build in sized.items()
            for table in _tables_of(build, tables)
            if table not in ("thesaurus", "distance")
        ]
        found.append(sweeping.corpus_size_sweep(points, data.senses, data.protocol))
        # The smaller corpora are there for that figure, and would crowd the others.
        smaller = {id(vectors.matrix) for tokens, vectors in points if tokens < max(sized)}
        systems = [system for system in systems if id(system.matrix) not in smaller]
    if data.senses and systems:
        found += sweeping.sense_sweeps(systems, data.senses, data.protocol)
    for named in data.polarity.items() if systems else ():
        found.append(
            sweeping.example_pairs_sweep(systems, *named, data.examples, data.protocol.method)
        )
    return sorted(found, key=lambda sweep: sweep.figure)


def _samples(
    builds: list[Build], systems: list[Vectors], tables: Sequence[str]
) -> dict[str, dict[str, list[str]]]:
    """Neighbours of words spread over the ranks at which most content words lie."""
    sources: dict[str, Any] = {system.name: system for system in systems}
    if len(builds) == 1 and "thesaurus" in _tables_of(builds[0], tables):
        sources["thesaurus"] = builds[0].thesaurus()
    words = (
        builds[-1].commonest_words(_tables_of(builds[-1], tables)[0])
        if builds
        else systems[0].words
    )
    words = words[min(200, len(words) // 10) : 2000]
    return {
        word: {
            name: [found.word for found in source.most_similar(word, topn=_SAMPLE_NEIGHBOURS)]
            for name, source in sources.items()
            if source.lookup.find(word) is not None
        }
        for word in words[:: max(1, len(words) // _SAMPLE_WORDS)][:_SAMPLE_WORDS]
    }


def _describe(vectors: Vectors) -> str:
    return f"{len(vectors):,} words, {vectors.matrix.shape[1]:,} dimensions"


def _short_names(paths: list[str]) -> list[str]:
    names = [basename(path) for path in paths]
    return names if len(set(names)) == len(names) else paths


def _join_word_lists(sets: dict[str, list[tuple[str, str]]]) -> dict[str, list[tuple[str, str]]]:
    """A list of positive words and a list of negative ones are one test."""
    lists = [name for name, words in sets.items() if len({label for _, label in words}) == 1]
    joined = [word for name in lists for word in sets.pop(name)]
    return sets | {" + ".join(lists): joined} if lists else sets
