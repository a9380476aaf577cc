type NotebookPanel = import("@jupyterlab/notebook").NotebookPanel;
type NotebookTracker = import("@jupyterlab/notebook").INotebookTracker;
type CodeCell = import("@jupyterlab/cells").CodeCell;
type CellModel = import("@jupyterlab/cells").ICellModel;
type Kernel = import("@jupyterlab/services").Kernel.IKernelConnection;
type RenderMime = import("@jupyterlab/rendermime").IRenderMimeRegistry;
type MimeModel = import("@jupyterlab/rendermime").IRenderMime.IMimeModel;

/** A value is the kernel's exact text, or null. */
type Value = string | null;

interface Column {
  name: string;
  type: string;
  kind: "text" | "number" | "time" | "nested";
}

/** application/vnd.kiln.table+json */
interface TableData {
  columns: Column[];
  rows: Value[][];
  /** For each nested column, by its position: each row's value as JSON. */
  nested: Record<string, Value[]>;
  truncated: boolean;
  footer: string;
  /** The id of the streaming query that is updating it, while one is. */
  stream?: string;
  /** The id under which the kernel keeps its Dataset. */
  result?: string;
}

interface Filter {
  operator: string;
  operand: string;
}

/** The first rows of a file. */
interface Preview {
  table: TableData;
  format: string;
  notes: string[];
}

/** A file or folder in DBFS. */
interface Entry {
  path: string;
  name: string;
  isFolder: boolean;
  size: number;
}

interface WidgetDefinition {
  kind: "TEXT" | "DROPDOWN" | "COMBOBOX" | "MULTISELECT";
  name: string;
  label: string;
  /** The default. */
  value: string;
  choices: string[];
}

/** What the kernel tells of a widget, and a notebook's metadata keeps. */
interface WidgetInput {
  widget: WidgetDefinition;
  selected: string[];
  picked: boolean;
}

/** What a cell's metadata keeps of a chart. Columns go by name. */
interface ChartChoice {
  kind: string;
  x: string;
  y: string;
  series: string;
  aggregate: string;
  /** The table's, as typed. */
  filters?: Record<string, string>;
  search?: string;
}

/** An output, and where it is shown. */
interface Place {
  node: HTMLElement;
  model: MimeModel;
  rendermime: RenderMime;
  /** The notebook and cell, unless the output is in a console or a linked view of a closed one. */
  owner(): { panel: NotebookPanel; cell: CodeCell } | undefined;
  onDispose(action: () => void): void;
}

type DocumentContext = import("@jupyterlab/docregistry").DocumentRegistry.Context;
type Contents = import("@jupyterlab/services").Contents.IManager;

/** A workshop's seat. A reset gives it a new id. */
interface SeatStatus {
  seat: string;
  id: string;
  name: string;
  help: boolean;
}

interface ServerStatus {
  /** Differs each time that the server starts. */
  run: string;
  notices: { time: number; notice: string }[];
  seat?: SeatStatus;
}
