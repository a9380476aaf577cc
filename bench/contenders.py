"""Kiln and PySpark, set up alike."""

import json
import os
import sys
import tempfile
from pathlib import Path

import psutil

from kiln_client import KILN, Kernel, register_kernel, service_pid

CORES = 2
HEAP = "2g"
JARS = KILN.parent.parent / "jars"
HERE = Path(__file__).parent
JAVA_BIN = f"{os.environ['JAVA_HOME']}/bin/" if os.environ.get("JAVA_HOME") else ""
DELTA = {
    "spark.driver.extraClassPath": os.pathsep.join(
        str(jar) for jar in JARS.glob("*") if jar.name.startswith(("io.delta.", "io.unitycatalog."))
    ),
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}


def pyspark_session(settings: dict[str, str] | None = None) -> str:
    own = {"spark.master": f"local[{CORES}]", "spark.driver.memory": HEAP, "spark.driver.host": "127.0.0.1"}
    return (
        "from pyspark.sql import SparkSession, Window, functions as F\n"
        f"spark = SparkSession.builder.config(map={own | (settings or {})!r}).getOrCreate()\n"
    )


def memory_of(kernel: Kernel) -> float:
    """The PSS of its process tree in MB, with the home's service if that runs."""
    root = psutil.Process(kernel.pid)
    service = [psutil.Process(pid) for pid in [service_pid(kernel.home)] if pid]
    return float(sum(each.memory_full_info().pss for each in {root, *root.children(recursive=True), *service}) / 2**20)


class Contenders:
    def __init__(self, folder: Path, data: Path) -> None:
        self.folder = folder
        self.data = data
        register_kernel(folder)
        spec = {"argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"], "language": "python"}
        (folder / "share/jupyter/kernels/pyspark").mkdir()
        (folder / "share/jupyter/kernels/pyspark/kernel.json").write_text(
            json.dumps(spec | {"display_name": "PySpark"})
        )
        os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")

    def home(self, master: str = f"local[{CORES}]", folder: Path | None = None) -> Path:
        """A home, new unless its folder is given, with all else at Kiln's defaults."""
        home = folder or Path(tempfile.mkdtemp(dir=self.folder))
        (home / "conf").mkdir(parents=True, exist_ok=True)
        (home / "conf/spark-defaults.conf").write_text(f"spark.master {master}\nspark.driver.memory {HEAP}\n")
        return home

    def kiln(self, home: Path | None = None) -> Kernel:
        return Kernel(home or self.home(), self.folder)

    def python(self) -> Kernel:
        return Kernel(self.folder, self.folder, kernel_name="pyspark")

    def pyspark(self, settings: dict[str, str] | None = None) -> Kernel:
        kernel = self.python()
        kernel.run(pyspark_session(settings))
        return kernel
