#!/usr/bin/env bash
# ./submit.sh [--pack] [SPARK_SUBMIT_OPTION]... -- BUILD_ARGUMENT...
#
# Runs `wordvec build` through spark-submit. Executors are sent this package; with --pack they are
# sent its dependencies too, and need only the same version of Python. See docs/clusters.md.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
options=() py_files='' archives='' pack=false
while [[ $# -gt 0 && $1 != -- ]]; do
    case $1 in
    --pack) pack=true ;;
    # spark-submit keeps only the last of each of these, so ours must join the user's.
    --py-files) py_files=,${2?} && shift ;;
    --archives) archives=,${2?} && shift ;;
    --py-files=*) py_files=,${1#*=} ;;
    --archives=*) archives=,${1#*=} ;;
    *) options+=("$1") ;;
    esac
    shift
done
if [[ $# -lt 2 ]]; then
    echo "usage: $0 [--pack] [SPARK_SUBMIT_OPTION]... -- BUILD_ARGUMENT..." >&2
    exit 2
fi
shift

python=python3
[[ -n ${VIRTUAL_ENV:-} || ! -x $here/.venv/bin/python ]] || python=$here/.venv/bin/python
python=$(command -v "${PYSPARK_DRIVER_PYTHON:-${PYSPARK_PYTHON:-$python}}")
export PYSPARK_DRIVER_PYTHON=$python PYSPARK_PYTHON=${PYSPARK_PYTHON:-$python}
export PYTHONPATH=$here${PYTHONPATH:+:$PYTHONPATH}
if [[ -z ${SPARK_HOME:-} ]]; then
    SPARK_HOME=$("$python" -c 'import pyspark; print(pyspark.__path__[0])')
    export SPARK_HOME
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$python" -m wordvec_spark.cluster.packing package "$scratch/wordvec_spark.zip"
options+=(--py-files "$scratch/wordvec_spark.zip$py_files")
if $pack; then
    "$python" -m wordvec_spark.cluster.packing dependencies "$scratch/dependencies.tar"
    archives=,$scratch/dependencies.tar#wordvec-dependencies$archives
    options+=(--conf spark.executorEnv.PYTHONPATH=./wordvec-dependencies)
    options+=(--conf spark.yarn.appMasterEnv.PYTHONPATH=./wordvec-dependencies)
fi
[[ -z $archives ]] || options+=(--archives "${archives#,}")
if [[ -z ${JAVA_HOME:-} ]] && ! command -v java >/dev/null; then
    eval "$("$python" -m wordvec_spark.cluster.java "$scratch")"
fi

# In the background, so that a scheduler's SIGTERM can be passed on.
"$SPARK_HOME/bin/spark-submit" "${options[@]}" "$here/jobs/build.py" "$@" &
trap 'kill $!' TERM INT
wait $!
