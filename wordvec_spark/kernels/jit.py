"""How kernels are compiled, and the machine instructions that numba has no words for."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import resources
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils, config
from numba.core.caching import CompileResultCacheImpl, FunctionCache, _CacheLocator
from numba.core.runtime import rtsys
from numba.extending import intrinsic

from wordvec_spark.caches import cache_folder

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_BYTE_POINTER = ir.IntType(8).as_pointer()
_INT32 = ir.IntType(32)


@cache
def _sources_digest() -> str:
    sources = sorted(resources.files(__package__).iterdir(), key=lambda source: source.name)
    return sha256(
        str(config.BOUNDSCHECK).encode()
        + b"".join(source.read_bytes() for source in sources if source.name.endswith(".py"))
    ).hexdigest()[:16]


class _ByContent(_CacheLocator):
    """Names the cache by what the kernels say, not by where they lie.

    Executors get the package in a new folder for each run, and one file's kernels inline another's.
    """

    def __init__(self, function: Any, source_file: str) -> None:
        self._py_file, self._line = source_file, function.__code__.co_firstlineno

    @classmethod
    def from_function(cls, function: Any, source_file: str) -> "_ByContent":
        return cls(function, source_file)

    def get_cache_path(self) -> str:
        return os.path.join(config.CACHE_DIR or cache_folder(), f"kernels-{_sources_digest()}")

    def get_source_stamp(self) -> str:
        return _sources_digest()

    def get_disambiguator(self) -> str:
        return str(self._line)


class _Cache(FunctionCache):
    """numba's disk cache, made quick to load from and harmless when it cannot be used."""

    _impl_class = type("Impl", (CompileResultCacheImpl,), {"_locator_classes": [_ByContent]})

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The base class first imports all that compiling would need: half a second per worker.
        rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            self._save_overload(signature, result)


def kernel(function: F) -> F:
    """Compile on first use, once per machine. Kernels are serial: Spark supplies the parallelism.

    A kernel cannot allocate, so its caller passes the room. That spares inner loops numba's atomic
    reference counts, and NumPy's large arrays get huge pages where numba's would not.
    """
    compiled = njit(function, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)
    compiled._cache = _Cache(function)
    return cast(F, compiled)


def inlined(function: F) -> F:
    """A step of a kernel's inner loop, where a call would cost more than the step."""
    return cast(F, njit(function, inline="always", **_OPTIONS))


def address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of `array.flat[index]`, for an intrinsic whose arguments start with those two."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(array.data, [index])


def repeated(builder: Any, value: Any, count: int) -> Any:
    """A vector that holds `value` so many times."""
    first = builder.insert_element(ir.VectorType(value.type, count)(ir.Undefined), value, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, count)(None))


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array.flat[index]` into the cache. Harmless out of bounds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.bitcast(address(context, builder, signature, arguments), _BYTE_POINTER)
        kind = ir.FunctionType(ir.VoidType(), [_BYTE_POINTER, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, _INT32(0), _INT32(3), _INT32(1)])
        return context.get_dummy_value()

    return types.void(array, index), generate


@intrinsic
def eight_bytes(_: Any, array: Any, index: Any) -> Any:
    """`array[index:index + 8]` as one little-endian number. The caller checks the bounds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(pointer, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(array, index), generate


@intrinsic
def places_of(_: Any, array: Any, index: Any, byte: Any) -> Any:
    """Bit i is set if `array[index + i] == byte`, for i below 64. The caller checks the bounds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), 64)
        pointer = builder.bitcast(
            address(context, builder, signature, arguments), kind.as_pointer()
        )
        equal = builder.icmp_unsigned(
            "==", builder.load(pointer, align=1), repeated(builder, arguments[2], 64)
        )
        return builder.bitcast(equal, ir.IntType(64))

    return types.uint64(array, index, types.uint8), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit of a non-zero uint64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.uint64), generate


@intrinsic
def bit_count(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate
