package dev.kiln.magics.dbutils;

import dev.kiln.magics.help.Help;
import dev.kiln.magics.notebooks.NotebookUtils;

/** Databricks' utilities, as {@code dbutils}. */
public final class DbUtils {
  /** Files in DBFS and elsewhere, and mounts. */
  public final Fs fs;

  /** Passwords and keys, which never show in output. */
  public final Secrets secrets;

  /** The notebook's parameters. */
  public final Widgets widgets;

  /** A first look at a Dataset. */
  public final Data data;

  /** Other notebooks, as steps of this one. */
  public final NotebookUtils notebook;

  /** Values for the other notebooks of a run. */
  public final JobUtils jobs = new JobUtils();

  public DbUtils(Fs fs, Secrets secrets, Widgets widgets, Data data, NotebookUtils notebook) {
    this.notebook = notebook;
    this.data = data;
    this.fs = fs;
    this.secrets = secrets;
    this.widgets = widgets;
  }

  /** Lists the modules. */
  public void help() {
    System.out.println(Help.of("dbutils").summary());
  }

  /** Lists the methods of one module. */
  public void help(String module) {
    System.out.println(Help.of(module).summary());
  }

  @Override
  public String toString() {
    return "dbutils: fs, secrets, widgets, data, notebook, jobs. dbutils.help() tells more.";
  }
}
