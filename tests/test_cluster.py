"""Real servers on loopback, and builds that are killed or run out of room."""

import os
import random
import signal
import socket
import subprocess
import sys
import time
import venv
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pyspark
import pytest

import wordvec_spark as wv
from tests.samples import ZOO_GLOSSARY, all_tables, zoo_text

pytestmark = pytest.mark.cluster

ROOT = Path(__file__).parent.parent
WORDVEC = [sys.executable, "-m", "wordvec_spark"]
LOOPBACK = [
    "--conf=spark.driver.host=127.0.0.1",
    "--conf=spark.driver.bindAddress=127.0.0.1",
    "--conf=spark.ui.enabled=false",
]
KILLS = int(os.environ.get("WORDVEC_TEST_KILLS", 5))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, **options):
    """A process that is killed, with all that it started, on the way out."""
    process = psutil.Popen(list(map(str, command)), **options)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [process, *process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


def run(*command, exit_code=0, **environment):
    environment = (
        os.environ
        | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_DRIVER_PYTHON": sys.executable}
        | environment
    )
    result = subprocess.run(
        list(map(str, command)), env=environment, capture_output=True, text=True
    )
    assert result.returncode == exit_code, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "text").mkdir()
    for seed in range(4):
        (folder / f"text/{seed}.txt").write_text(zoo_text(400, seed))
    (folder / "zoo.tsv").write_text(ZOO_GLOSSARY)
    return folder


def arguments(inputs, out):
    settings = [
        "--set=run.split_bytes=5000",
        "--set=features.min_weight=0",
        "--set=svd.dimensions=20",
    ]
    return [
        "--corpus",
        f"{inputs}/text",
        "--dictionary",
        f"{inputs}/zoo.tsv",
        "--out",
        out,
        *settings,
    ]


@pytest.fixture(scope="module")
def expected(inputs):
    run(*WORDVEC, "build", *arguments(inputs, inputs / "out"))
    return all_tables(wv.load(inputs / "out"))


@pytest.fixture(scope="module")
def standalone(tmp_path_factory):
    """submit.sh's command for a new cluster, a Python with no packages, and the two workers."""
    folder, port = tmp_path_factory.mktemp("standalone"), free_port()
    venv.create(folder / "bare", symlinks=True)
    home, master = Path(pyspark.__file__).parent, f"spark://127.0.0.1:{port}"
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | {
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_DAEMON_JAVA_OPTS": "-Dspark.master.rest.enabled=false",
    }

    def daemon(name, *options):
        command = [
            home / "bin/spark-class",
            f"org.apache.spark.deploy.{name}",
            "--host",
            "127.0.0.1",
            "--webui-port",
            0,
            *options,
        ]
        return stack.enter_context(
            running(command, env=environment, cwd=folder, stderr=subprocess.DEVNULL)
        )

    with ExitStack() as stack:
        daemon("master.Master", "--port", port)
        wait_until(lambda: is_listening(port))
        workers = [
            daemon("worker.Worker", "--cores", 1, "--work-dir", folder / str(n), master)
            for n in range(2)
        ]
        options = [
            "--properties-file",
            ROOT / "conf/standalone.properties",
            "--master",
            master,
            "--executor-cores",
            1,
        ]
        yield [ROOT / "submit.sh", *options, *LOOPBACK], str(folder / "bare/bin/python"), workers


def test_a_cluster_without_the_package_gives_the_same_tables(
    standalone, inputs, expected, tmp_path
):
    submit, bare, _ = standalone
    command = ["--", *arguments(inputs, tmp_path / "out")]
    assert "lacks a dependency" in run(*submit, *command, exit_code=1, PYSPARK_PYTHON=bare)
    run(*submit, "--pack", *command, PYSPARK_PYTHON=bare)
    assert all_tables(wv.load(tmp_path / "out")) == expected


def test_an_executor_is_killed_mid_stage(standalone, inputs, expected, tmp_path):
    submit, _, workers = standalone
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with running([*submit, "--", *arguments(inputs, tmp_path / "out")], env=environment) as build:
        wait_until(lambda: list(tmp_path.glob("out/tables/vocabulary-*.json")))
        wait_until(lambda: [child for child in workers[0].children() if child.name() == "java"])[
            0
        ].kill()
        assert build.wait() == 0
    assert all_tables(wv.load(tmp_path / "out")) == expected


def test_tasks_that_fail_once_run_again(inputs, expected, tmp_path):
    """Each task first fails after it has written its file, so every write happens twice."""
    script = tmp_path / "flaky.py"
    script.write_text(
        "import pyspark\n"
        "from wordvec_spark.cluster.tasks import Tasks\n"
        "def fail_once(result):\n"
        "    assert pyspark.TaskContext.get().attemptNumber() > 0\n"
        "    return result\n"
        "results = Tasks.results\n"
        "Tasks.results = lambda tasks: results(tasks.map(fail_once))\n"
        "import wordvec_spark.__main__\n"
    )
    run(
        sys.executable,
        script,
        "build",
        *arguments(inputs, tmp_path / "out"),
        "--master",
        "local[2,2]",
    )
    assert all_tables(wv.load(tmp_path / "out")) == expected


def test_submit_in_local_mode_passes_on_the_exit_code(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"caf\xe9")
    submit = [ROOT / "submit.sh", "--properties-file", ROOT / "conf/local.properties", "--"]
    printed = run(*submit, "--corpus", tmp_path / "a.txt", "--out", tmp_path / "out", exit_code=2)
    assert "a.txt:1: not UTF-8" in printed
    assert "Traceback" not in printed


def test_scripts_in_the_working_folder_are_not_imported(inputs, tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit(9)\n")
    monkeypatch.chdir(tmp_path)
    command = [sys.executable, "-P", "-m", "wordvec_spark", "build", "--only=vocabulary"]
    assert "is live" in run(*command, *arguments(inputs, "out"))


def test_builds_killed_at_random_moments(inputs, expected, tmp_path):
    out, rng = tmp_path / "out", random.Random(0)
    command = [*WORDVEC, "build", *arguments(inputs, out), "--set=store.keep_builds=1"]
    started = time.monotonic()
    run(*command)
    duration = time.monotonic() - started
    for _ in range(KILLS):
        os.utime(inputs / "text/0.txt")  # So that there is work to do, with the same result.
        with running(command, stderr=subprocess.DEVNULL):
            time.sleep(rng.uniform(0.2, 1) * duration)
        assert all_tables(wv.load(out)) == expected
    run(*command)
    assert all_tables(wv.load(out)) == expected


def test_sigterm_clears_up(inputs, tmp_path):
    with running([*WORDVEC, "build", *arguments(inputs, tmp_path / "out")]) as build:
        wait_until(lambda: list(tmp_path.glob("out/tables/*.json")))
        build.send_signal(signal.SIGTERM)
        assert build.wait(60) == 1
    assert not [*tmp_path.glob("out/running/*"), *tmp_path.glob("out/current.json")]


def test_a_full_disk(inputs, expected, tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", tmp_path]).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        command = [*WORDVEC, "build", *arguments(inputs, tmp_path / "out")]
        run(*command, "--only=vocabulary")
        free = os.statvfs(tmp_path)
        (tmp_path / "filler").write_bytes(bytes(free.f_bavail * free.f_frsize - 60_000))
        assert "No space left on device" in run(*command, exit_code=1)
        assert all_tables(wv.load(tmp_path / "out")) == {"vocabulary": expected["vocabulary"]}
        (tmp_path / "filler").unlink()
        run(*command)
        assert all_tables(wv.load(tmp_path / "out")) == expected
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_an_object_store(inputs, expected, monkeypatch, tmp_path):
    import boto3

    port = free_port()
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "dummy-key",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret",
        "AWS_EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("AWS_ENDPOINT_URL_S3", raising=False)
    with running(
        [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port],
        stderr=subprocess.DEVNULL,
    ):
        wait_until(lambda: is_listening(port))
        bucket = boto3.resource("s3", endpoint_url=os.environ["AWS_ENDPOINT_URL"]).create_bucket(
            Bucket="words"
        )
        for path in [*inputs.glob("text/*"), inputs / "zoo.tsv"]:
            bucket.put_object(Key=f"in/{path.relative_to(inputs)}", Body=path.read_bytes())
        command = [
            *WORDVEC,
            "build",
            *arguments("s3a://words/in", "s3://words/out"),
            "--set=store.keep_builds=1",
        ]
        log = run(*command, "--set=thesaurus.top_k=1") + run(*command) + run(*command)
        assert "nothing has changed" in log
        assert all_tables(wv.load("s3://words/out")) == expected
        keys = [item.key for item in bucket.objects.all()]
        assert (
            len(
                [
                    key
                    for key in keys
                    if key.startswith("out/tables/thesaurus") and key.endswith(".json")
                ]
            )
            == 1
        )
        manifests = "".join(
            bucket.Object(key).get()["Body"].read().decode()
            for key in keys
            if key.endswith(".json")
        )
        assert "dummy-" not in log + manifests
