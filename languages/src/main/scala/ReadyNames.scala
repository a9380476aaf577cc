package dev.kiln.languages.scala

import _root_.scala.jdk.CollectionConverters._

import dev.kiln.display.Display
import dev.kiln.languages.Host
import dev.kiln.magics.dbutils.{DbUtils, Fs, Secrets, Widgets}
import dev.kiln.magics.notebooks.NotebookUtils
import org.apache.spark.SparkContext
import org.apache.spark.sql.{DataFrame, Dataset, SQLContext, SparkSession}
import org.apache.spark.sql.streaming.{DataStreamWriter, StreamingQuery}

/** The names that every Scala cell has. */
final class ReadyNames(host: Host) {
  val spark: SparkSession = host.spark.await()
  val sc: SparkContext with TakesArrays = spark.sparkContext.asInstanceOf[SparkContext with TakesArrays]
  val sqlContext: SQLContext = spark.sqlContext
  val dbutils: ScalaDbUtils = new ScalaDbUtils(host.dbutils)

  /** Methods that Databricks' Spark has. */
  implicit final class KilnStreamWriter[T](writer: DataStreamWriter[T]) {
    def table(name: String): StreamingQuery = writer.toTable(name)
  }

  implicit final class KilnDataset[T](data: Dataset[T]) {
    def display(): Unit = ReadyNames.this.display(data)
  }

  def _sqldf: DataFrame = host.spark.lastResult
  def table(name: String): DataFrame = spark.table(name)
  def getArgument(name: String, fallback: String): String = host.dbutils.widgets.getArgument(name, fallback)
  def getArgument(name: String): String = host.dbutils.widgets.get(name)
  def displayHTML(html: String): Unit = host.display.showHtml(html)

  def display(value: Any, maxRows: Int = Display.DEFAULT_ROWS): Unit = {
    val shown = value match {
      case entries: collection.Map[_, _] => entries.asJava
      case items: Iterable[_] => items.asJava
      case other => other
    }
    val _ = host.display.show(shown, maxRows)
  }
}

/**
 * Most notebooks were written for Scala 2.12, which took `sc.parallelize(Array("a"))`. 2.13 infers that array's type only
 * if the method is overloaded. These overloads can never be chosen, and nothing implements them.
 */
sealed trait TakesArrays {
  def parallelize(none: Nothing): Nothing
  def parallelize(none: Nothing, neither: Nothing): Nothing
}

final case class FileInfo(path: String, name: String, size: Long, modificationTime: Long) {
  def isDir: Boolean = name.endsWith("/")
  def isFile: Boolean = !isDir
}

final case class MountInfo(mountPoint: String, source: String, encryptionType: String)
final case class SecretMetadata(key: String)
final case class SecretScope(name: String)

/** Java's `dbutils`, with Scala's collections and default arguments. */
final class ScalaDbUtils(java: DbUtils) {
  val fs = new ScalaFs(java.fs)
  val secrets = new ScalaSecrets(java.secrets)
  val widgets = new ScalaWidgets(java.widgets)
  val notebook = new ScalaNotebookUtils(java.notebook)
  val data = java.data
  val jobs = java.jobs

  def help(module: String = "dbutils"): Unit = java.help(module)
}

final class ScalaFs(java: Fs) {
  def ls(dir: String): Seq[FileInfo] = java.ls(dir).asScala.toSeq.map(f => FileInfo(f.path, f.name, f.size, f.modificationTime))
  def head(file: String, maxBytes: Int = Fs.HEAD_BYTES): String = java.head(file, maxBytes)
  def put(file: String, contents: String, overwrite: Boolean = false): Boolean = java.put(file, contents, overwrite)
  def cp(from: String, to: String, recurse: Boolean = false): Boolean = java.cp(from, to, recurse)
  def mv(from: String, to: String, recurse: Boolean = false): Boolean = java.mv(from, to, recurse)
  def rm(dir: String, recurse: Boolean = false): Boolean = java.rm(dir, recurse)
  def mkdirs(dir: String): Boolean = java.mkdirs(dir)
  def unmount(mountPoint: String): Boolean = java.unmount(mountPoint)
  def mounts(): Seq[MountInfo] = java.mounts.asScala.toSeq.map(m => MountInfo(m.mountPoint, m.source, m.encryptionType))
  def refreshMounts(): Boolean = java.refreshMounts()
  def help(): Unit = java.help()
  def help(method: String): Unit = java.help(method)

  def mount(source: String, mountPoint: String, encryptionType: String = "", owner: String = null,
      extraConfigs: Map[String, String] = Map.empty): Boolean =
    java.mount(source, mountPoint, encryptionType, owner, extraConfigs.asJava)

  def updateMount(source: String, mountPoint: String, encryptionType: String = "", owner: String = null,
      extraConfigs: Map[String, String] = Map.empty): Boolean =
    java.updateMount(source, mountPoint, encryptionType, owner, extraConfigs.asJava)
}

final class ScalaSecrets(java: Secrets) {
  def get(scope: String, key: String): String = java.get(scope, key)
  def getBytes(scope: String, key: String): Array[Byte] = java.getBytes(scope, key)
  def list(scope: String): Seq[SecretMetadata] = java.list(scope).asScala.toSeq.map(each => SecretMetadata(each.key))
  def listScopes(): Seq[SecretScope] = java.listScopes.asScala.toSeq.map(each => SecretScope(each.name))
  def help(): Unit = java.help()
  def help(method: String): Unit = java.help(method)
}

final class ScalaWidgets(java: Widgets) {
  def get(name: String): String = java.get(name)
  def getArgument(name: String, fallback: String): String = java.getArgument(name, fallback)
  def getList(name: String): Seq[String] = java.getList(name).asScala.toSeq
  def getAll(): Map[String, String] = java.getAll.asScala.toMap
  def remove(name: String): Unit = java.remove(name)
  def removeAll(): Unit = java.removeAll()
  def help(): Unit = java.help()
  def help(method: String): Unit = java.help(method)

  def text(name: String, defaultValue: String, label: String = null): Unit =
    java.text(name, defaultValue, Option(label).getOrElse(name))

  def dropdown(name: String, defaultValue: String, choices: Seq[String], label: String = null): Unit =
    java.dropdown(name, defaultValue, choices.asJava, Option(label).getOrElse(name))

  def combobox(name: String, defaultValue: String, choices: Seq[String], label: String = null): Unit =
    java.combobox(name, defaultValue, choices.asJava, Option(label).getOrElse(name))

  def multiselect(name: String, defaultValue: String, choices: Seq[String], label: String = null): Unit =
    java.multiselect(name, defaultValue, choices.asJava, Option(label).getOrElse(name))
}

final class ScalaNotebookUtils(java: NotebookUtils) {
  def exit(value: String): Unit = java.exit(value)
  def help(): Unit = java.help()

  def run(path: String, timeoutSeconds: Int, arguments: collection.Map[String, String] = Map.empty): String =
    java.run(path, timeoutSeconds, arguments.asJava)
}
