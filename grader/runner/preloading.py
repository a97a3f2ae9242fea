"""Loads the parts that the scientific packages put off, so that no run pays their time or memory.

The lists are fixed. If they followed what solutions import, one solution would show in the next's process.
"""

import sys
from contextlib import suppress
from importlib import import_module

_SUBMODULES = {
    "numpy": "char fft linalg ma polynomial rec typing",
    "pandas": "io.formats.csvs io.formats.html io.formats.string io.formats.style",
    "scipy": """
        cluster constants fft integrate interpolate io linalg ndimage optimize signal sparse.csgraph
        sparse.linalg spatial special stats
    """,
    # `experimental` is left out, because importing from it changes the other parts.
    "sklearn": """
        calibration cluster compose datasets decomposition discriminant_analysis dummy ensemble
        feature_extraction feature_selection impute inspection linear_model manifold metrics mixture
        model_selection multiclass naive_bayes neighbors neural_network pipeline preprocessing svm tree
    """,
    "matplotlib": "pyplot backends.backend_agg",
}
_LARGE_ENOUGH_FOR_A_BUFFER = 200


def preload() -> None:
    """Call this once the exercise's packages have been imported. It covers those that they import too."""
    for package, submodules in _SUBMODULES.items():
        if is_loaded(package):
            for submodule in submodules.split():
                with suppress(ImportError):  # It needs an optional package, or another version.
                    import_module(f"{package}.{submodule}")
    if is_loaded("pandas") and is_loaded("matplotlib"):
        import_module("pandas.plotting._matplotlib")
    if is_loaded("numpy"):
        _reserve_blas_buffers()
    if is_loaded("sklearn"):
        # scikit-learn looks through all loaded libraries the first time that it needs this.
        with suppress(AttributeError):
            import_module("sklearn.utils.parallel")._get_threadpool_controller()


def is_loaded(package: str) -> bool:
    """A stand-in does not count."""
    return package in sys.modules and "__file__" in vars(sys.modules[package])


def _reserve_blas_buffers() -> None:
    """The OpenBLAS of NumPy 2.0 and SciPy 1.13 takes 32 MB for its first product, and hangs without it."""
    square = sys.modules["numpy"].ones((_LARGE_ENOUGH_FOR_A_BUFFER,) * 2)
    square.dot(square)
    if is_loaded("scipy.linalg"):
        sys.modules["scipy.linalg"].blas.dgemm(1, square, square)
