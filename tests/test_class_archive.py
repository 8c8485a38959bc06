"""java.sh, around a stand-in for Java that notes each time it is asked for an archive."""

import os
import subprocess
from importlib import resources

import pytest

JAVA = """#!/bin/sh
case $1 in
-XX:DumpLoadedClassList=*) echo ShuffleMapTask >"${1#*=}" ;;
-Xshare:dump) echo asked >>"$NOTES" && touch "${3#*=}" ;;
esac
"""


@pytest.fixture
def run_spark(tmp_path):
    java = tmp_path / "java"
    java.write_text(JAVA)
    java.chmod(0o700)
    (tmp_path / "notes").touch()
    variables = {"WORDVEC_JAVA": java, "WORDVEC_CLASSES": tmp_path / "a.jsa"}
    script = resources.files("wordvec_spark.cluster") / "java.sh"

    def run():
        # The background job inherits the pipe, which therefore ends only when that job does.
        ended, held = os.pipe()
        subprocess.run(
            ["sh", script, "org.apache.spark.deploy.SparkSubmit"],
            env=os.environ | variables | {"NOTES": tmp_path / "notes"},
            pass_fds=[held],
            check=True,
        )
        os.close(held)
        with open(ended) as pipe:
            pipe.read()
        return (tmp_path / "notes").read_text().count("asked")

    return run


def test_classes_are_archived_once(run_spark, tmp_path):
    assert [run_spark(), run_spark()] == [1, 1]
    assert sorted(os.listdir(tmp_path)) == ["a.jsa", "java", "notes"]


def test_another_runs_archiving_is_not_repeated_unless_it_died(run_spark, tmp_path):
    lock = tmp_path / "a.jsa.lock"
    lock.mkdir()
    assert run_spark() == 0
    os.utime(lock, (0, 0))
    assert run_spark() == 1
