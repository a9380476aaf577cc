"""The names that every Python cell has, on the notebook's running session."""

import builtins
import os
import sys
import warnings
from types import ModuleType
from typing import Any

import IPython.display
import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.sql import Row, SparkSession, SQLContext
from pyspark.sql.classic.dataframe import DataFrame
from pyspark.sql.conf import RuntimeConfig
from pyspark.sql.functions import udf
from pyspark.sql.streaming import DataStreamWriter

from kiln_dbutils import dbutils_of
from kiln_shell import Shell

DEFAULT_ROWS = 1000


class ReadyNames:
    def __init__(self, gateway: Any, shell: Shell) -> None:
        self.gateway, self.bridge, self.shell = gateway, gateway.entry_point, shell
        self.spark: Any = None
        self.java_session: Any = None
        version = self.bridge.sparkVersion()
        if pyspark.__version__.split(".")[:2] != version.split(".")[:2]:
            sys.exit(f"Kiln has Spark {version}, and can't work with the PySpark {pyspark.__version__} in KILN_PYTHON.")
        dbutils = dbutils_of(self.bridge, shell.restart)
        shell.push(
            {
                "dbutils": dbutils,
                "getArgument": lambda name, *fallback: (
                    dbutils.widgets.getArgument(name, *fallback) if fallback else dbutils.widgets.get(name)
                ),
                "displayHTML": lambda html: self.bridge.displayHtml(str(html)),
                "udf": udf,
            }
        )
        module = sys.modules["pyspark.dbutils"] = ModuleType("pyspark.dbutils")
        vars(module)["DBUtils"] = lambda _=None: dbutils
        vars(builtins)["display"] = shell.user_ns["display"] = self.display
        sparks_set = RuntimeConfig.set

        def set_and_hide(conf: Any, key: str, value: Any) -> None:
            self.bridge.noteSetting(key, str(value))
            sparks_set(conf, key, value)

        RuntimeConfig.set = set_and_hide
        # Databricks' PySpark has these two.
        DataStreamWriter.table = DataStreamWriter.toTable
        DataFrame.display = lambda frame, *arguments, **options: self.display(frame, *arguments, **options)

    def refresh(self) -> None:
        """Spark may have been started again, and %sql may have a new result."""
        session = self.bridge.session()
        if self.java_session is None or not session.equals(self.java_session):
            self.join(session)
        if (result := self.bridge.newResult()) is not None:
            self.shell.user_ns["_sqldf"] = DataFrame(result, self.spark)

    def join(self, session: Any) -> None:
        context = self.gateway.jvm.JavaSparkContext(session.sparkContext())
        settings = SparkConf(_jconf=context.getConf())
        # Executors on this machine use the notebook's environment. Others need a Python of their own.
        is_here = settings.get("spark.master").startswith("local")
        own = os.path.join(sys.prefix, "bin/kiln-python") if is_here else os.environ.get("PYSPARK_PYTHON", "python3")
        os.environ["PYSPARK_PYTHON"] = settings.get("spark.pyspark.python", own)
        SparkContext._active_spark_context = None
        sc = SparkContext(gateway=self.gateway, jsc=context, conf=settings)
        sc.environment.setdefault("PYTHONPATH", os.getcwd())
        if self.bridge.isChild():
            # It would end the parent's work too.
            SparkContext.stop = SparkSession.stop = lambda _: None
        # Known as the active one before it is made, or it would become the JVM's default session.
        self.spark = SparkSession._instantiatedSession = SparkSession._activeSession = SparkSession.__new__(
            SparkSession
        )
        self.spark._sc = sc
        self.spark.__init__(sc, session)
        self.java_session = session
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)
            sql_context = SQLContext(sc, self.spark, session.sqlContext())
        self.shell.push(
            {"spark": self.spark, "sc": sc, "sqlContext": sql_context, "sql": self.spark.sql, "table": self.spark.table}
        )

    def display(self, value: Any = None, *more: Any, maxRows: int = DEFAULT_ROWS, **options: Any) -> Any:
        """Shows a Spark or pandas frame, or a list of rows, as a table, and all else as IPython does."""
        frame = None if more else self.frame_of(value, maxRows + 1)
        if frame is not None:
            if options:
                raise TypeError(f"Kiln's display has no option {', '.join(options)}. Use writeStream for a stream's.")
            return self.bridge.display(frame._jdf, maxRows)
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and ((value is None and pyplot.get_fignums()) or isinstance(value, pyplot.Figure)):
            # Closed, or the end of the cell would show it again.
            figure = value or pyplot.gcf()
            pyplot.close(figure)
            return IPython.display.display(figure, *more, **options)
        return IPython.display.display(*([] if value is None else [value]), *more, **options)

    def frame_of(self, value: Any, rows: int) -> Any:
        if isinstance(value, DataFrame):
            return value
        if type(value).__module__.startswith("pyspark.pandas") and hasattr(value, "to_spark"):
            value = value.head(rows)._to_pandas()
        pandas = sys.modules.get("pandas")
        is_pandas = pandas is not None and isinstance(value, pandas.DataFrame)
        is_rows = isinstance(value, list) and value and all(isinstance(row, tuple | dict) for row in value[:rows])
        if not (is_pandas or is_rows):
            return None
        import pyarrow

        try:
            table = table_of_pandas(value.head(rows)) if is_pandas else table_of_rows(value[:rows])
            return self.spark.createDataFrame(table)
        except (pyarrow.ArrowException, PySparkException, TypeError, ValueError, OverflowError):
            # Values that no column of Spark's can hold are shown as Python shows them.
            return None


def table_of_pandas(frame: Any) -> Any:
    """An index that says something comes first, as pandas shows it."""
    import pyarrow

    is_plain = frame.index.names == [None] and list(frame.index) == list(range(len(frame)))
    flat = (frame if is_plain else frame.reset_index()).copy(deep=False)
    flat.columns = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in flat.columns]
    return pyarrow.Table.from_pandas(flat, preserve_index=False)


def table_of_rows(rows: list[Any]) -> Any:
    import pyarrow

    named = [fields_of(row) for row in rows]
    columns = dict.fromkeys(name for row in named for name in row)
    return pyarrow.table({str(name): [row.get(name) for row in named] for name in columns})


def fields_of(row: Any) -> dict[Any, Any]:
    if isinstance(row, dict):
        return row
    if isinstance(row, Row) and hasattr(row, "__fields__"):
        return dict(row.asDict(recursive=True))
    return dict(zip(getattr(row, "_fields", None) or (f"_{n + 1}" for n in range(len(row))), row, strict=True))
