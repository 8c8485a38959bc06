"""What to build. Where to run it is for Spark's own properties to say."""

import codecs
import os
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_core import ErrorDetails

from wordvec_spark import files
from wordvec_spark.errors import InputError, UsageError, did_you_mean
from wordvec_spark.spelling import normalize_term

MAX_WINDOW = 1_000
MAX_ORIGINS = 20_000
INPUT_KINDS = ("corpus", "parsed", "dictionary")


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except LookupError:
        raise ValueError(f"{name!r} is not a text encoding") from None
    return codecs.lookup(name).name


def _known_language(code: str) -> str:
    if code != "en":
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        if code not in SUPPORTED_LANGUAGES:
            known = ", ".join(sorted(SUPPORTED_LANGUAGES))
            raise ValueError(f"there are no lemmas for {code!r}, only for {known}")
    return code


def _one_or_many(value: object) -> object:
    return [value] if isinstance(value, str | os.PathLike) else value


Path = Annotated[str, BeforeValidator(lambda p: os.fspath(p) if isinstance(p, os.PathLike) else p)]
Paths = Annotated[tuple[Path, ...], BeforeValidator(_one_or_many)]
Count = Annotated[int, Field(ge=1, strict=True)]
Window = Annotated[Count, Field(le=MAX_WINDOW)]
Share = Annotated[float, Field(ge=0, le=1)]
Language = Annotated[str, AfterValidator(_known_language)]


class Section(BaseModel):
    # Building validators takes time that a worker, which only reads settings, need not spend.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    def pick(self, *keys: str) -> dict[str, Any]:
        return {key: getattr(self, key) for key in keys}


class Input(Section):
    paths: Paths = ()
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"
    skip_bad_records: bool = False


class Corpus(Input):
    format: Literal["auto", "text", "wikiextractor", "jsonl", "csv", "parquet"] = "auto"
    documents: Literal["line", "paragraph", "file"] = "line"
    text_column: str = "text"
    tokens: Literal["words", "whitespace"] = "words"
    lowercase: bool = True
    lemmatize: bool = False
    language: Language = "en"
    deduplicate: bool = False
    stop_words: tuple[str, ...] | Path = ()
    min_count: Count = 5
    max_words: Annotated[Count, Field(le=20_000_000)] = 1_000_000


class Parsed(Input):
    pass


class Parser(Section):
    model: Path | None = None


class Dictionary(Input):
    format: Literal["auto", "dictd", "lmf", "csv", "json", "jsonl"] = "auto"
    lemmatize: bool = True
    language: Language | None = None


class Phrases(Section):
    words: tuple[str, ...] | Path = ()
    find: bool = False
    min_count: Count = 20
    min_npmi: Share = 0.5


class Origins(Section):
    ranks: tuple[Count, Count] = (51, 1050)
    words: Annotated[tuple[str, ...], Field(max_length=MAX_ORIGINS)] = ()

    @field_validator("ranks")
    @classmethod
    def _in_order(cls, ranks: tuple[int, int]) -> tuple[int, int]:
        if not 0 <= ranks[1] - ranks[0] < MAX_ORIGINS:
            raise ValueError(f"give [first, last], spanning from 1 to {MAX_ORIGINS:,} ranks")
        return ranks

    @field_validator("words")
    @classmethod
    def _distinct(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        for word, times in Counter(map(normalize_term, words)).items():
            if times > 1 or not word:
                raise ValueError(f"{word!r} is listed {times} times" if word else "a word is empty")
        return words


class Distance(Section):
    link_length: Literal["frequency", "unit"] = "frequency"
    normalize: bool = True
    algorithm: Literal["sweep", "per-origin"] = "sweep"


class Cooccurrence(Section):
    window: Window = 50


class Counts(Section):
    window: Window = 10
    weighting: Literal["flat", "linear", "harmonic"] = "harmonic"
    subsample: Annotated[float, Field(ge=0, lt=1)] = 1e-5
    side: Literal["both", "left", "right"] = "both"


class Features(Section):
    weight: Literal["mi", "lin-mi", "log-frequency", "probability"] = "mi"
    min_word_count: Annotated[int, Field(ge=0, strict=True)] = 10
    min_feature_count: Annotated[int, Field(ge=0, strict=True)] = 10
    min_weight: float = 4
    window: Annotated[Count, Field(le=10)] = 2


class Thesaurus(Section):
    method: Literal["blend", "lin98", "rff"] | None = None
    measure: Literal["lin", "jaccard", "cosine", "jensen-shannon", "weeds"] | None = None
    top_k: Annotated[Count, Field(le=10_000)] = 100
    rff_threshold: Annotated[float, Field(ge=0, lt=1)] | None = None
    rff_features: Count = 100

    @field_validator("measure")
    @classmethod
    def _suits_the_method(cls, measure: str | None, others: ValidationInfo) -> str | None:
        if measure and others.data.get("method") == "blend":
            raise ValueError('"blend" has a measure of its own; choose "lin98" or "rff" as method')
        return measure

    @property
    def chosen(self) -> dict[str, str]:
        """The measures are the papers', so naming one alone means Lin98."""
        method = self.method or ("lin98" if self.measure else "blend")
        return {
            "method": method,
            "measure": "margin" if method == "blend" else self.measure or "lin",
        }


class Svd(Section):
    dimensions: Annotated[Count, Field(le=2_000)] = 300
    contexts: Annotated[Count, Field(le=200_000)] = 30_000
    smoothing: Annotated[float, Field(gt=0, le=1)] = 0.9
    passes: Annotated[Count, Field(le=50)] = 3
    pool_forms: bool = True
    seed: Annotated[int, Field(ge=0, strict=True)] = 0


class Hybrid(Section):
    without: tuple[
        Literal[
            "distance",
            "definitions",
            "synonyms",
            "similar",
            "hypernyms",
            "hyponyms",
            "derivations",
            "related",
            "antonyms",
            "contrast",
            "stretch",
        ],
        ...,
    ] = ()


class Gates(Section):
    table: Literal["hybrid", "svd", "thesaurus", "cooccurrence", "distance"] | None = None
    min_similarity: dict[Path, float] = {}
    min_polarity: dict[Path, float] = {}
    min_senses: dict[Path, float] = {}
    max_churn: Share | None = None
    max_shrinkage: Share | None = None
    neighbours: tuple[tuple[str, str], ...] = ()
    within: Count = 20


class Store(Section):
    keep_builds: Count = 3


class Run(Section):
    """How the work is divided. No table's content depends on these."""

    partitions: Count | None = None
    split_bytes: Annotated[Count, Field(le=128 << 20)] = 32 << 20
    block_cells: Annotated[Count, Field(le=1 << 26)] = 1 << 24


class Config(Section):
    """A build's settings. Sections may be given as dicts: `Config(counts={"window": 10})`."""

    out: Path | None = None
    corpus: Corpus = Corpus.model_construct()
    parsed: Parsed = Parsed.model_construct()
    parser: Parser = Parser.model_construct()
    dictionary: Dictionary = Dictionary.model_construct()
    phrases: Phrases = Phrases.model_construct()
    origins: Origins = Origins.model_construct()
    distance: Distance = Distance.model_construct()
    cooccurrence: Cooccurrence = Cooccurrence.model_construct()
    counts: Counts = Counts.model_construct()
    features: Features = Features.model_construct()
    thesaurus: Thesaurus = Thesaurus.model_construct()
    svd: Svd = Svd.model_construct()
    hybrid: Hybrid = Hybrid.model_construct()
    gates: Gates = Gates.model_construct()
    store: Store = Store.model_construct()
    run: Run = Run.model_construct()

    def __init__(self, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            faults = dict.fromkeys(map(_describe, error.errors()))
            raise UsageError("\n".join(faults)) from None

    @classmethod
    def from_file(cls, path: files.PathLike) -> "Config":
        """Read TOML. Paths in it are relative to its own folder."""
        path = files.resolve(path)
        try:
            with files.open_file(path) as file:
                settings = tomllib.loads(file.read().decode("utf-8-sig"))
            return cls(**settings).with_paths_resolved(path.rpartition("/")[0] or "/")
        except OSError as error:
            raise InputError.at(path, None, f"cannot be opened: {error.strerror}.") from None
        except UnicodeError:
            raise InputError.at(path, None, "not UTF-8, which TOML must be.") from None
        except (tomllib.TOMLDecodeError, RecursionError, UsageError) as error:
            raise InputError.at(path, None, str(error)) from None

    def with_settings(self, changes: Mapping[str, object]) -> "Config":
        """A copy with changes such as `{"counts.window": 10}`."""
        settings = self.model_dump()
        for name, value in changes.items():
            section, dot, key = name.partition(".")
            if not dot:
                settings[name] = value
            elif isinstance(settings.setdefault(section, {}), dict):
                settings[section][key] = value
            else:
                raise UsageError(f"{name}: unknown setting.")
        return Config(**settings)

    def with_paths_resolved(self, base: str = ".") -> "Config":
        changes: dict[str, object] = {}
        for name in _PATH_SETTINGS:
            value: Any = self
            for key in name.split("."):
                value = getattr(value, key)
            if isinstance(value, str):
                changes[name] = files.resolve(value, base)
            elif isinstance(value, dict):
                changes[name] = {files.resolve(path, base): floor for path, floor in value.items()}
            elif name.endswith(".paths"):
                changes[name] = [files.resolve(path, base) for path in value]
        return self.with_settings(changes)

    @property
    def dictionary_language(self) -> str:
        return self.dictionary.language or self.corpus.language


_PATH_SETTINGS = (
    "out",
    "corpus.stop_words",
    "phrases.words",
    *(f"gates.min_{task}" for task in ("similarity", "polarity", "senses")),
    *(f"{kind}.paths" for kind in INPUT_KINDS),
)


def parse_assignments(assignments: Iterable[str]) -> dict[str, object]:
    """Read `section.key=TOML_VALUE`. Shells eat quotation marks, so a bare word is a string."""
    changes = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise UsageError(f"--set {assignment}: write section.key=VALUE.")
        try:
            changes[name.strip()] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            if value.lstrip().startswith(("[", "{", '"', "'")):
                raise UsageError(
                    f'--set {assignment}: not a TOML value. Quote strings: \'{name}=["a", "b"]\'.'
                ) from None
            changes[name.strip()] = value.strip()
    return changes


def setting_names(model: type[BaseModel] = Config, prefix: str = "") -> list[str]:
    names = []
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Section):
            names += setting_names(field.annotation, f"{prefix}{name}.")
        else:
            names.append(prefix + name)
    return names


def _describe(fault: ErrorDetails) -> str:
    name = ".".join(map(str, fault["loc"][:2]))
    if fault["type"] != "extra_forbidden":
        return f"{name}: {fault['msg'].removeprefix('Value error, ')} (got {fault['input']!r:.60})."
    known = setting_names()
    misplaced = [other for other in known if other.endswith(f".{fault['loc'][-1]}")]
    hint = did_you_mean(name, [*known, *Config.model_fields])
    return f"{name}: unknown setting.{f' Did you mean {misplaced[0]!r}?' if misplaced else hint}"
