"""The packages of the `data` extra as a course uses them. Each set of packages has one server for all tests."""

import json
import os
import socket
import subprocess
import sys

import pytest
from helpers import DOUBLE, SourceGrader, notebook

from grader import SandboxError, cache
from grader.sandbox.linux.doctor import try_packages
from grader.sandbox.linux.sandbox import Sandbox

ALL = "matplotlib, numpy, pandas, scipy, seaborn, sklearn"
RIGHT = "\ndef f(x): return 2 * x\n"
PRELUDE = """
import hashlib, io, os, sys
import numpy as np
def picture():
    import matplotlib.pyplot as plt
    plt.savefig(buffer := io.BytesIO())
    plt.close("all")
    return hashlib.sha256(buffer.getvalue()).hexdigest()
def table():
    import pandas as pd
    days = pd.date_range("2024-03-25", periods=12)
    return pd.DataFrame({"g": list("ab" * 6), "x": np.arange(12.0), "y": np.arange(12.0) ** 2 % 7, "t": days})
"""
IRIS = "from sklearn import datasets\nX, y = datasets.load_iris(return_X_y=True)\n"
# Each sample leaves its `answer`, and runs with just the package that it is listed under.
SAMPLES = {
    "pandas": {
        "files": """import pandas as pd
table().to_csv("a.csv.gz"); table().to_json("a.json", date_format="iso")
answer = pd.read_csv("a.csv.gz").groupby("g").x.mean(), pd.read_json("a.json").y.sum()""",
        "time zones": "answer = table().t.dt.tz_localize('US/Eastern').dt.tz_convert('Europe/Amsterdam')",
        "html": "answer = table().to_html(), table().style.set_uuid('a').highlight_max('x').to_html()",
    },
    "sklearn": {
        "neighbours and clusters": f"""{IRIS}from sklearn import cluster, neighbors
brute = neighbors.KNeighborsClassifier(algorithm="brute", n_jobs=-1).fit(X, y)
answer = brute.score(X, y), cluster.KMeans(3, random_state=0).fit(X).labels_""",
        "n_jobs": f"""{IRIS}from sklearn import ensemble, model_selection, svm
answer = (
    model_selection.cross_val_score(svm.SVC(), X, y, n_jobs=-1),
    model_selection.GridSearchCV(svm.SVC(), {{"C": [1, 9]}}, n_jobs=2).fit(X, y).best_params_,
    ensemble.RandomForestClassifier(10, random_state=0, n_jobs=-1).fit(X, y).predict(X),
)""",
        "joblib": """from joblib import Parallel, delayed
answer = [Parallel(2, backend)(delayed(abs)(-n) for n in range(3)) for backend in ("loky", "threading")]""",
        "threadpoolctl": """import sklearn, threadpoolctl
answer = sorted(library["user_api"] for library in threadpoolctl.threadpool_info())""",
        "pipeline": f"""{IRIS}from sklearn import decomposition, linear_model, metrics, pipeline, preprocessing
steps = preprocessing.StandardScaler(), decomposition.PCA(2), linear_model.LogisticRegression()
model = pipeline.make_pipeline(*steps).fit(X, y)
answer = model, "PCA" in model._repr_html_(), metrics.classification_report(y, model.predict(X))""",
        "scipy": """from scipy import integrate, linalg, optimize, sparse, stats
answer = (
    stats.ttest_ind([1, 2, 3], [2, 4, 9]), optimize.minimize(optimize.rosen, [0, 0]).x.round(3),
    linalg.inv([[1, 2], [3, 4]]), sparse.eye(3).tocsr().sum(), integrate.quad(np.sin, 0, 1),
)""",
    },
    "seaborn": {
        "text": """import matplotlib.pyplot as plt
plt.plot([1, 2], label=r"$\\alpha^2$"); plt.legend(); plt.title("Eén", family="serif")
answer = picture()""",
        "3D and styles": """import matplotlib.pyplot as plt
from mpl_toolkits.mplot3d import Axes3D
with plt.style.context("ggplot"):
    plt.figure().add_subplot(projection="3d").scatter([1], [2], [3])
    answer = picture()""",
        "pandas": "table().plot(x='t', y='x'); answer = picture()",
        "seaborn": """import seaborn as sns
sns.set_theme(font="DejaVu Sans"); sns.histplot(table(), x="x", hue="g"); sns.scatterplot(table(), x="x", y="y")
answer = picture()""",
    },
}
RUN_PLAINLY = """
import hashlib, json, sys
digests = {}
for name, code in json.load(sys.stdin).items():
    exec(code, scope := {})
    digests[name] = hashlib.sha256(repr(scope["answer"]).encode()).hexdigest()
print(json.dumps(digests))
"""


@pytest.fixture(scope="module")
def grader_with(tmp_path_factory, private_cache):
    """A grader whose exercise allows these packages."""
    graders = {}

    def grader_with(packages):
        if packages not in graders:
            folder = tmp_path_factory.mktemp("week")
            (folder / "opgave.yaml").write_text(f"packages: [{packages}]{DOUBLE}")
            graders[packages] = SourceGrader(folder)
        return graders[packages]

    yield grader_with
    for grader in graders.values():
        grader.sandbox.close()


def answer_of(grader, code):
    """What the code leaves in `answer`, as text. It comes out as the message of an exception."""
    result = grader.source(f"{PRELUDE}{code}\nraise LookupError(str(answer)){RIGHT}")
    (note,) = result.files[0].notes
    assert note.error.name == "LookupError"
    return note.error.message


def errors_of(grader, code):
    return [note.error.name for note in grader.source(f"{PRELUDE}{code}{RIGHT}").files[0].notes]


@pytest.mark.parametrize("package", SAMPLES)
def test_one_package_brings_all_that_it_needs_and_answers_as_plain_python(grader_with, tmp_path, package):
    samples = SAMPLES[package]
    plain = subprocess.run(
        [sys.executable, "-c", RUN_PLAINLY],
        input=json.dumps({name: PRELUDE + code for name, code in samples.items()}).encode(),
        env={"HOME": str(tmp_path), "MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1"},
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        check=True,
    )
    digest = "\nanswer = hashlib.sha256(repr(answer).encode()).hexdigest()"
    graded = {name: answer_of(grader_with(package), code + digest) for name, code in samples.items()}
    assert graded == json.loads(plain.stdout)


@pytest.mark.parametrize(
    ("package", "modules"),
    [
        ("pandas", "pandas.io.formats.style"),
        ("sklearn", "scipy.signal scipy.stats sklearn.cluster sklearn.ensemble sklearn.linear_model"),
        ("seaborn", "matplotlib.backends.backend_agg mpl_toolkits.mplot3d pandas.plotting._matplotlib"),
    ],
)
def test_the_usual_parts_are_loaded_before_a_run(grader_with, package, modules):
    assert answer_of(grader_with(package), f"answer = set({modules.split()}) - set(sys.modules)") == "set()"


def test_the_memory_of_blas_is_not_the_students(grader_with):
    """This bites at the low end of the `data` extra's versions. Later ones have their buffer at the fork."""
    code = """from scipy.linalg import blas
nearly_all, square = np.empty(235 << 20, "u1"), np.ones((300, 300))
answer = (square @ square)[0, 0], blas.dgemm(1, square, square)[0, 0]
answer = sum(answer)"""
    assert answer_of(grader_with("sklearn"), code) == "600.0"


def test_unseeded_code_gives_the_same_twice(grader_with):
    code = f"""{IRIS}from scipy import stats
from sklearn import ensemble, model_selection
forest = ensemble.RandomForestClassifier(3, n_jobs=-1).fit(X, y)
answer = forest.feature_importances_, model_selection.train_test_split(y)[1][:9], stats.norm.rvs()"""
    assert answer_of(grader_with("sklearn"), code) == answer_of(grader_with("sklearn"), code)


def test_a_theme_does_not_reach_the_next_student(grader_with):
    grid = "import matplotlib; answer = matplotlib.rcParams['axes.grid']"
    assert answer_of(grader_with("seaborn"), f"import seaborn; seaborn.set_theme(); {grid}") == "True"
    assert answer_of(grader_with("seaborn"), grid) == "False"


def test_a_notebook_may_ask_for_a_window(grader_with):
    cells = (
        "%matplotlib inline\nimport matplotlib\nmatplotlib.use('TkAgg')",
        "import matplotlib.pyplot as plt",
    )
    cells += ("plt.ion(); plt.plot([1]); plt.tight_layout(); plt.show()", RIGHT)
    result = grader_with("seaborn").source(notebook(*cells))
    assert (result.exercises[0].status, result.files[0].notes) == ("passed", [])


def test_matplotlib_has_its_own_fonts_alone_and_leaves_no_files(grader_with):
    code = """import matplotlib.pyplot as plt
from matplotlib import font_manager
plt.title("a", family="Liberation Sans"); picture()
answer = os.listdir() == [os.path.basename(__file__)], all(open(font.fname) for font in font_manager.fontManager.ttflist)"""
    assert answer_of(grader_with("seaborn"), code) == "(True, True)"


def test_matplotlib_ignores_the_teachers_settings_and_lists_its_fonts_once(grader_for, write, monkeypatch):
    settings = write("home/matplotlibrc", "lines.linewidth: 9")
    monkeypatch.chdir(settings.parent)
    monkeypatch.setenv("MPLCONFIGDIR", str(settings.parent))
    monkeypatch.setenv("XDG_CACHE_HOME", str(settings.parent / "cache"))
    grader = grader_for(f"packages: [matplotlib]{DOUBLE}")
    assert answer_of(grader, "import matplotlib; answer = matplotlib.rcParams['lines.linewidth']") == "1.5"
    grader.sandbox.close()
    # A name that is changed in the cache shows that the next server reads the list from there.
    (key,) = [entry.name for entry in cache.folder().iterdir() if b"fontlist" in entry.read_bytes()]
    cache.store(key, cache.load(key).replace(b'"name": "cmr10"', b'"name": "Trace"'))
    code = "from matplotlib import font_manager; answer = 'Trace' in font_manager.get_font_names()"
    assert answer_of(grader, code) == "True"


def test_matplotlibs_folder_is_out_of_reach(grader_with):
    code = """import matplotlib
folder = matplotlib.get_cachedir()
assert os.path.isdir(folder)
os.listdir(folder)
open(f"{folder}/fontlist-v{matplotlib.font_manager.FontManager.__version__}.json")
open(f"{folder}/matplotlibrc", "w")"""
    assert errors_of(grader_with("seaborn"), code) == ["PermissionError"] * 3


@pytest.mark.parametrize("package", SAMPLES)
def test_the_packages_open_nothing_else(grader_with, write, package):
    attempts = [
        f"open({str(write('canary', 'secret'))!r})",
        f"open({pytest.__file__!r})",
        f"os.listdir({os.path.dirname(os.path.dirname(pytest.__file__))!r})",
        f"os.listdir({str(cache.folder())!r})",
        "open('/proc/self/maps')",
        "os.fork() or os._exit(0)",
    ]
    assert errors_of(grader_with(package), "\n".join(attempts)) == ["PermissionError"] * len(attempts)
    assert answer_of(grader_with(package), "answer = list(os.environ)") == "['HOME']"


@pytest.mark.parametrize(
    ("package", "download"),
    [
        (
            "sklearn",
            "from sklearn.datasets import _california_housing as it\n"
            "    it.ARCHIVE = it.ARCHIVE._replace(url=URL); it.fetch_california_housing()",
        ),
        (
            "seaborn",
            "import seaborn as sns\n"
            "    sns.utils.DATASET_SOURCE = sns.utils.DATASET_NAMES_URL = URL; sns.load_dataset('tips')",
        ),
        ("pandas", "import pandas; pandas.read_csv(URL)"),
    ],
    ids=["fetch_california_housing", "load_dataset", "read_csv"],
)
def test_a_download_is_refused_in_plain_words(grader_with, package, download):
    grader = grader_with(package)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(0)
        url = f"https://127.0.0.1:{listener.getsockname()[1]}/data.csv"
        result = grader.source(f"URL = {url!r}\ndef f(x):\n    {download}")
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert "netwerk" in grader.render(result)


def test_a_pool_of_processes_is_still_explained_once_joblib_is_loaded(grader_with):
    grader = grader_with("sklearn")
    result = grader.source("import multiprocessing\ndef f(x): multiprocessing.Pool(1).close()")
    assert "ander programma" in grader.render(result)


def test_a_package_that_breaks_on_import_is_no_fault_of_the_sandbox_or_the_student(write, monkeypatch):
    site = write("site/broken.py", "raise RuntimeError('half installed')").parent
    write("site/broken-1.dist-info/METADATA", "Name: broken\nVersion: 1")
    write("site/broken-1.dist-info/RECORD", "broken.py,,")
    monkeypatch.syspath_prepend(site)
    week = write("week/opgave.yaml", f"packages: [broken]{DOUBLE}").parent
    with Sandbox() as sandbox, pytest.raises(SandboxError, match="cannot import broken: RuntimeError: half"):
        SourceGrader(week, sandbox=sandbox).source(RIGHT)


def test_doctor_tries_each_package():
    assert try_packages() == {f"{package} works": True for package in ALL.split(", ")}
